use syntax::{Example, declare_codes};

declare_codes! {
    /// The compiler finds these only when it generates code for a target.
    subject "late-errors", "Errors in code generation";

    /// A local variable has an address only on cpp and cuda. Elsewhere, pass it as `inout`, or keep the data in a
    /// buffer.
    ADDRESS_OF_LOCAL = Compiler(31160), Error, Example::new(r#"
        RWStructuredBuffer<int> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run()
        {
            int total = 1;
            results[0] = *__getAddress(total);
        }
    "#).flags("-target spirv");

    /// WGSL has vectors of 32-bit integers only.
    INTEGER_VECTOR_WIDTH = Compiler(38203), Error, Example::new(r#"
        RWStructuredBuffer<uint2> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID) { results[0] = uint2(int64_t2(id.xy) * int64_t2(id.yx)); }
    "#).flags("-target wgsl");

    /// A structured buffer holds plain data, so its elements cannot hold a resource. Hold an index into an array of
    /// resources, or a `DescriptorHandle`.
    RESOURCE_IN_BUFFER = Compiler(38204), Error, Example::new(r#"
        struct Material { Texture2D<float> albedo; }
        StructuredBuffer<Material> materials;
        RWStructuredBuffer<float> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { results[0] = materials[0].albedo[uint2(0)]; }
    "#).flags("-target spirv");

    /// The compiler has no translation of this system value for Metal or WGSL.
    UNTRANSLATED_SYSTEM_VALUE = Compiler(40006), Error, Example::new(r#"
        [shader("fragment")]
        float4 shade(uint rate : SV_ShadingRate) : SV_Target { return rate; }
    "#).flags("-target wgsl");

    /// On spirv, glsl and wgsl, a function with a result must return a value on every path.
    MISSING_RETURN_ON_TARGET = Compiler(41009), Error, Example::new(r#"
        RWStructuredBuffer<uint> results;

        uint halve(uint x) { if (x > 1) return x / 2; }

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { results[0] = halve(results[0]); }
    "#).flags("-target spirv");

    /// A `__target_switch` has cases for the target, but each needs a capability that the build does not request.
    /// Request one with `-capability`, or add a plain case or a `default`.
    NO_REQUESTED_CASE = Compiler(41011), Error, Example::new(r#"
        void flush() { __target_switch { case hlsl_nvapi: break; } }

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { flush(); }
    "#).flags("-target hlsl");

    /// A `static_assert` fails, now that its generic arguments and its target are known.
    FAILED_ASSERTION = Compiler(41400), Error, Example::new(r#"
        void halve<int N>() { static_assert(N % 2 == 0, "N must be even"); }

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { halve<3>(); }
    "#).flags("-target spirv");

    /// An atomic operation works on memory that threads share: a buffer, a texture or `groupshared`. On a variable of
    /// one thread, use a plain operation.
    ATOMIC_ON_PRIVATE = Compiler(41403), Error, Example::new(r#"
        RWStructuredBuffer<uint> results;
        static uint total;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run()
        {
            InterlockedAdd(total, 1);
            results[0] = total;
        }
    "#).flags("-target spirv");

    /// The entry point reaches a function that is declared, but has no body in any module of the program.
    MISSING_BODY = Compiler(45001), Error, Example::new(r#"
        RWStructuredBuffer<uint> results;

        uint seed();

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { results[0] = seed(); }
    "#).flags("-target spirv");

    /// In HLSL, a mesh shader makes lines or triangles, and not points.
    MESH_OF_POINTS = Compiler(50060), Error, Example::new(r#"
        struct Vertex { float4 position : SV_Position; }

        [shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("point")]
        void build(out vertices Vertex corners[1], out indices uint points[1])
        {
            corners[0] = {};
            points[0] = 0;
        }
    "#).flags("-target hlsl");

    /// A function calls itself, directly or through others, and the target has no stack for that. Use a loop, with an
    /// array as its stack if need be.
    RECURSION = Compiler(55201), Error, Example::new(r#"
        RWStructuredBuffer<uint> results;

        uint depth(uint x) { return x > 0 ? depth(x / 2) + 1 : 0; }

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { results[0] = depth(results[0]); }
    "#).flags("-target spirv");

    /// Metal or WGSL has no such system value. For wgsl, `SV_Target` on an `out` parameter is reported under this code
    /// too: return the colour.
    SYSTEM_VALUE_NOT_ON_TARGET = Compiler(55202), Error, Example::new(r#"
        [shader("fragment")]
        float4 shade(uint view : SV_ViewID) : SV_Target { return view; }
    "#).flags("-target wgsl");

    /// For wgsl, depth and coverage cannot be `out` parameters. Return them, in a struct with the other outputs.
    SYSTEM_VALUE_AS_OUT_PARAMETER = Compiler(55203), Error, Example::new(r#"
        [shader("fragment")]
        void shade(out float depth : SV_Depth) { depth = 0; }
    "#).flags("-target wgsl");

    /// The target has no such atomic or texture operation for this type. Many have a fallback, which `check --fix` or
    /// the editor writes for you.
    OPERATION_NOT_ON_TARGET = Compiler(55204), Error, Example::new(r#"
        RWStructuredBuffer<Atomic<float>> sums;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { sums[0].add(1.0); }
    "#).flags("-target hlsl");

    /// Only Vulkan and Metal let a specialisation constant set the size of a group. Elsewhere, use a macro or a
    /// link-time constant.
    SPECIALISED_GROUP_SIZE = Compiler(55205), Error, Example::new(r#"
        [vk::constant_id(0)] const int width = 8;

        [shader("compute")] [numthreads(width, 1, 1)]
        void run() {}
    "#).flags("-target hlsl");

    /// On cpp, a function that takes a `String` must be inlined. Mark it `[ForceInline]`.
    STRING_PARAMETER = Compiler(55213), Error, Example::new(r#"
        RWStructuredBuffer<uint> results;

        uint hash(String text) { return getStringHash(text); }

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { results[0] = hash("sun"); }
    "#).flags("-target cpp");

    /// On spirv, glsl and wgsl, a variable cannot hold one texture or sampler on one path and another on the next. Use
    /// each in its own branch, or index an array of them.
    RESOURCE_CHOSEN_AT_RUN_TIME = Compiler(56004), Error, Example::new(r#"
        Texture2D<uint> near, far;
        RWStructuredBuffer<uint> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID) { results[0] = (id.x > 1 ? near : far)[id.xy]; }
    "#).flags("-target spirv");

    /// Metal and WGSL cannot divide by a matrix. Divide row by row.
    MATRIX_DIVISION = Compiler(56102), Error, Example::new(r#"
        RWStructuredBuffer<float2x2> matrices;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { matrices[0] = matrices[1] / matrices[2]; }
    "#).flags("-target wgsl");

    /// Metal sets each vertex and primitive of a mesh in one call. Build the value in a variable, and assign it as a
    /// whole.
    PARTIAL_MESH_OUTPUT = Compiler(56104), Error, Example::new(r#"
        struct Vertex { float4 position : SV_Position; }

        [shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("triangle")]
        void build(out vertices Vertex corners[3], out indices uint3 triangles[1])
        {
            corners[0].position = 0;
            triangles[0] = 0;
        }
    "#).flags("-target metal");

    /// WGSL has no arrays of buffers. Declare each by itself, or join them in one buffer with offsets.
    ARRAY_OF_BUFFERS = Compiler(56105), Error, Example::new(r#"
        RWStructuredBuffer<uint> layers[2];

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { layers[1][0] = 1; }
    "#).flags("-target wgsl");
}
