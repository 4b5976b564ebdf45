use syntax::{Example, declare_codes};

declare_codes! {
    subject "entry-points", "Entry points";

    /// Each system value has a few types that it can be declared with, and this is not one of them.
    SYSTEM_VALUE_TYPE = Compiler(30701), Error, Example::new(r#"
        [shader("vertex")]
        float4 place(float id : SV_InstanceID) : SV_Position { return id; }
    "#);

    /// This stage has no such system value, or not in this direction. Pass it on from a stage that has it, under a
    /// semantic of your own.
    SYSTEM_VALUE_STAGE = Compiler(30702), Error, Example::new(r#"
        [shader("fragment")]
        float4 shade(uint vertex : SV_VertexID) : SV_Target { return vertex; }
    "#);

    /// In a mesh shader, this system value belongs to a primitive. Move it from the struct of the vertices to that of
    /// the primitives.
    PRIMITIVE_VALUE_ON_VERTEX = Compiler(30703), Error, Example::new(r#"
        struct Vertex { float4 position : SV_Position; uint id : SV_PrimitiveID; }
        [shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("triangle")]
        void build(out vertices Vertex corners[3], out indices uint3 triangles[1])
        {
            corners[0] = {};
            triangles[0] = 0;
        }
    "#);

    /// A fragment shader writes one depth at most. Choose one of `SV_Depth`, `SV_DepthLessEqual` and
    /// `SV_DepthGreaterEqual`.
    SEVERAL_DEPTH_OUTPUTS = Compiler(30705), Error, Example::new(r#"
        [shader("fragment")]
        float shade(out float nearer : SV_DepthLessEqual) : SV_Depth { nearer = 0; return 0; }
    "#);

    /// `[patchconstantfunc]` names a function that does not exist, or a name that several have, built-in ones included.
    UNKNOWN_PATCH_FUNCTION = Compiler(31006), Error, Example::new(r#"
        [shader("hull")] [patchconstantfunc("factors")]
        void control() {}
    "#);

    /// A node that is launched by thread runs one thread for each record, so it has no `[numthreads]`. `[NodeLaunch]`
    /// comes from the module `experimental.workgraph`.
    THREAD_NODE_WITH_GROUP = Compiler(31119), Error, Example::new(r#"
        [shader("node")] [NodeLaunch("thread")] [numthreads(8, 1, 1)]
        void visit() {}
    "#);

    /// A node shader must say how it is launched: `[NodeLaunch]` takes `"broadcasting"`, `"coalescing"` or `"thread"`.
    MISSING_NODE_LAUNCH = Compiler(31127), Error, Example::new(r#"
        [shader("node")]
        void visit() {}
    "#);

    /// Derivatives in a compute shader come from quads of 2×2 threads, so the group needs an even size in x and in y.
    /// That holds with `[DerivativeGroupQuad]`, and on spirv wherever derivatives are taken.
    DERIVATIVE_QUADS_GROUP_SIZE = Compiler(31210), Error, Example::new(r#"
        [shader("compute")] [DerivativeGroupQuad] [numthreads(3, 2, 1)]
        void run() {}
    "#);

    /// With `[DerivativeGroupLinear]`, derivatives come from runs of four threads, so the size of the group must be a
    /// multiple of four.
    DERIVATIVE_LINES_GROUP_SIZE = Compiler(31211), Error, Example::new(r#"
        [shader("compute")] [DerivativeGroupLinear] [numthreads(3, 2, 1)]
        void run() {}
    "#);

    /// Derivatives come from quads or from runs of threads. Keep one of the two attributes.
    TWO_DERIVATIVE_GROUPS = Compiler(31212), Error, Example::new(r#"
        [shader("compute")] [DerivativeGroupQuad] [DerivativeGroupLinear] [numthreads(2, 2, 1)]
        void run() {}
    "#);

    /// A binding on this parameter of an entry point is ignored. To choose where a resource is bound, make it a global.
    IGNORED_BINDING = Compiler(38010), Warning, Example::new(r#"
        [shader("compute")] [numthreads(1, 1, 1)]
        void run([vk::push_constant] uniform uint count) {}
    "#);

    /// What an entry point returns passes to the next stage, so it cannot be a resource, or an array with no length.
    RETURNS_RESOURCE = Compiler(38011), Error, Example::new(r#"
        Texture2D image;
        [shader("fragment")]
        Texture2D shade() { return image; }
    "#);

    /// An entry point cannot return an array. Return a struct that holds it.
    RETURNS_ARRAY = Compiler(38012), Error, Example::new(r#"
        [shader("fragment")]
        float4[2] shade() : SV_Target { return {}; }
    "#);

    /// The id of a thread or a group is an `int` or a `uint`, or a vector of up to three. Convert it in the body.
    THREAD_ID_TYPE = Compiler(38024), Error, Example::new(r#"
        [shader("compute")] [numthreads(1, 1, 1)]
        void run(float3 id : SV_DispatchThreadID) {}
    "#);

    /// No earlier stage supplies this parameter, so it is taken as `uniform`, and the host must set it. Write
    /// `uniform`, or add the semantic that is missing.
    IMPLICIT_UNIFORM = Compiler(38040), Warning, Example::new(r#"
        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id) {}
    "#);

    /// A geometry shader writes to a stream. Add an `inout` parameter of `PointStream`, `LineStream` or
    /// `TriangleStream`.
    MISSING_OUTPUT_STREAM = Compiler(38045), Error, Example::new(r#"
        [shader("geometry")] [maxvertexcount(1)]
        void emit() {}
    "#);

    /// A geometry shader must say how many vertices it writes at most, with `[maxvertexcount(n)]`.
    MISSING_MAX_VERTEX_COUNT = Compiler(38046), Error, Example::new(r#"
        [shader("geometry")]
        void emit(inout PointStream<float4> points) {}
    "#);

    /// A mesh shader must say what its primitives are, as with `[outputtopology("triangle")]`.
    MISSING_OUTPUT_TOPOLOGY = Compiler(38047), Error, Example::new(r#"
        struct Vertex { float4 position : SV_Position; }
        [shader("mesh")] [numthreads(1, 1, 1)]
        void build(out vertices Vertex corners[3], out indices uint3 triangles[1])
        {
            corners[0] = {};
            triangles[0] = 0;
        }
    "#);

    /// A mesh shader needs an output for its vertices, and one for its indices.
    MISSING_MESH_OUTPUTS = Compiler(38048), Error, Example::new(r#"
        [shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("triangle")]
        void build() {}
    "#);

    /// A value of this type cannot pass into or out of this stage. The message says why.
    INVALID_VARYING_TYPE = Compiler(38050), Error, Example::new(r#"
        [shader("vertex")]
        float4 place(inout PointStream<float4> points) : SV_Position { return 0; }
    "#);

    /// Semantics that start with `SV_` are reserved for system values, and there is none of this name.
    UNKNOWN_SYSTEM_VALUE = Compiler(49999), Error, Example::new(r#"
        [shader("fragment")]
        float4 shade() : SV_Colour { return 0; }
    "#);

    /// A `vertices`, `indices` or `primitives` parameter is an array, with one element for each that the group can
    /// write.
    MESH_OUTPUT_NOT_ARRAY = Compiler(54002), Error, Example::new(r"
        void build(out indices uint3 triangles) { triangles = 0; }
    ");

    /// The array of a mesh output needs a length, which is the most that the group can write.
    MESH_OUTPUT_UNSIZED = Compiler(54003), Error, Example::new(r"
        void build(out indices uint3 triangles[]) { triangles[0] = 0; }
    ");

    /// The outputs of a mesh shader can only be written. Build the value in a variable, and then assign it.
    MESH_OUTPUT_READ = Compiler(54005), Error, Example::new(r"
        struct Vertex { float4 position : SV_Position; [mutating] void lift() { position.y += 1; } }
        void build(out vertices Vertex corners[3]) { corners[0].lift(); }
    ");
}
