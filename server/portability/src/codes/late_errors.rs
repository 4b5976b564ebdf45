use syntax::{Example, declare_codes};

declare_codes! {
    /// The compiler finds these only when it generates code for a target.
    subject "late-errors", "Errors in code generation";

    /// WGSL has vectors of 32-bit integers only.
    INTEGER_VECTOR_WIDTH = Compiler(38203), Error, Example::new(r#"
        RWStructuredBuffer<uint2> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID) { results[0] = uint2(int64_t2(id.xy) * int64_t2(id.yx)); }
    "#).flags("-target wgsl");

    /// On spirv, a vector of `bool` or a matrix that is not of floats cannot pass into or out of a graphics stage.
    VARYING_TYPE_NOT_ON_TARGET = Compiler(38051), Error, Example::new(r#"
        [shader("fragment")]
        float4 shade(bool2 sides : SIDES) : SV_Target { return sides.x ? 1 : 0; }
    "#).flags("-target spirv");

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
    /// one thread, use a plain operation. An `Atomic` in a constant buffer or a read-only buffer cannot even be loaded.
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

    /// The entry point reaches a function that is declared, but has no body in any module of the program. For an `extern`
    /// function it is only a warning, since the host may link a module in, unless `--isolated` or the settings turn
    /// discovery off.
    MISSING_BODY = Compiler(45001), Error, Example::new(r#"
        RWStructuredBuffer<uint> results;

        uint seed();

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { results[0] = seed(); }
    "#).flags("-target spirv");

    /// A mesh shader makes a `point`, a `line` or a `triangle`, and in HLSL no points.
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
    /// each in its own branch, or index an array of them. The finding stands at the choice; slangc may name a call instead.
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

    /// A constant index lies outside its array. The counter of a loop with `[ForceUnroll]` is a constant in each turn.
    INDEX_OUT_OF_BOUNDS = Compiler(30029), Error, Example::new(r#"
        groupshared float weights[4];

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { weights[4] = 1; }
    "#).flags("-target spirv");

    /// A vector has at most four elements. Use an array, or a `CoopVec`.
    VECTOR_TOO_LONG = Compiler(38206), Error, Example::new(r#"
        RWStructuredBuffer<vector<float, 8>> features;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { features[0] = features[1]; }
    "#).flags("-target spirv");

    /// `[ForceUnroll]` copies a loop's body once for each turn, so the number of turns must be known at compile time.
    /// Make the limit a constant or a generic value, or write `[unroll]`, which is only a hint. A parameter will not do,
    /// nor will the counter of an outer loop, or a call, even of `min`. `[ForceUnroll(n)]` allows `n` turns, and no loop
    /// may have over 4,095.
    LOOP_CANNOT_BE_UNROLLED = Compiler(40020), Error, Example::new(r#"
        RWStructuredBuffer<uint> results;
        uniform uint count;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run()
        {
            [ForceUnroll(4)] for (uint i = 0; i < count; i++) results[i] = i;
        }
    "#).flags("-target spirv");

    /// A value of an interface is stored in place, so a type that is chosen at run time cannot hold another value of
    /// that interface. Hold an index or a pointer, or make the type generic.
    CONFORMANCE_HOLDS_ITSELF = Compiler(41003), Error, Example::new(r#"
        interface IShape { float area(); }
        struct Dot : IShape { float area() { return 0; } }
        struct Twice : IShape { IShape inner; float area() { return 2; } }
        IShape pick(uint kind) { if (kind > 0) return Twice(Dot()); return Dot(); }
        RWStructuredBuffer<float> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID) { results[0] = pick(id.x).area(); }
    "#).flags("-target spirv");

    /// A type that is chosen at run time as a value of an interface is packed into bytes. On hlsl, spirv, glsl and wgsl
    /// a resource has none. Hold an index or a `DescriptorHandle`.
    RESOURCE_IN_DYNAMIC_VALUE = Compiler(41014), Error, Example::new(r#"
        interface IShade { float value(); }
        struct Flat : IShade { float value() { return 1; } }
        struct Mapped : IShade { Texture2D<float> map; float value() { return map[uint2(0)]; } }
        Texture2D<float> albedo;
        IShade pick(uint kind) { if (kind > 0) return Mapped(albedo); return Flat(); }
        RWStructuredBuffer<float> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID) { results[0] = pick(id.x).value(); }
    "#).flags("-target spirv");

    /// A type that is chosen at run time is larger than its interface's `[anyValueSize]`. Raise that, or remove it and
    /// let the compiler find the size.
    TOO_LARGE_FOR_INTERFACE = Compiler(41019), Error, Example::new(r#"
        [anyValueSize(4)] interface IShape { float area(); }
        struct Dot : IShape { float area() { return 0; } }
        struct Box : IShape { float2 size; float area() { return size.x * size.y; } }
        IShape pick(uint kind) { if (kind > 0) return Box(float2(kind)); return Dot(); }
        RWStructuredBuffer<float> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID) { results[0] = pick(id.x).area(); }
    "#).flags("-target spirv");

    /// `value` is read of an `Optional` that is always `none`. Test `hasValue` first, or use `if (let …)`.
    VALUE_OF_NONE = Compiler(41027), Error, Example::new(r#"
        RWStructuredBuffer<float> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run()
        {
            Optional<float> depth = none;
            results[0] = depth.value;
        }
    "#).flags("-target spirv");

    /// `bit_cast` needs two types of one size. `reinterpret` takes any two.
    BIT_CAST_SIZES_DIFFER = Compiler(41202), Error, Example::new(r#"
        RWStructuredBuffer<float> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID) { results[0] = bit_cast<float>(id.xy); }
    "#).flags("-target spirv");

    /// The alignment that an access to a byte buffer promises is less than the size of the value's widest scalar.
    ALIGNMENT_TOO_SMALL = Compiler(41300), Error, Example::new(r#"
        RWByteAddressBuffer bytes;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID) { bytes.Store<float>(id.x, 1.0, 2); }
    "#).flags("-target spirv");

    /// The alignment that an access to a byte buffer promises is a power of two, or zero for no promise.
    ALIGNMENT_NOT_POWER_OF_TWO = Compiler(41301), Error, Example::new(r#"
        RWByteAddressBuffer bytes;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID) { bytes.Store<float3>(id.x, float3(1), 12); }
    "#).flags("-target spirv");

    /// The condition of a `static_assert` may use constants and generic arguments, but nothing that the host sets.
    ASSERTION_NOT_CONSTANT = Compiler(41402), Error, Example::new(r#"
        uniform uint count;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { static_assert(count > 0, "there must be work"); }
    "#).flags("-target spirv");

    /// Tessellation makes a `point`, a `line`, a `triangle_cw` or a `triangle_ccw`.
    INVALID_TESSELLATION_TOPOLOGY = Compiler(50061), Error, Example::new(r#"
        struct Corner { float4 position : SV_Position; }
        struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; }
        Factors factors() { return {}; }

        [shader("hull")] [domain("tri")] [partitioning("integer")] [outputcontrolpoints(3)]
        [patchconstantfunc("factors")] [outputtopology("triangle")]
        Corner subdivide(InputPatch<Corner, 3> patch) { return patch[0]; }
    "#).flags("-target spirv");

    /// Only the host knows how many elements an array with no length has. Pass the number as a parameter.
    LENGTH_OF_UNSIZED_ARRAY = Compiler(56002), Error, Example::new(r#"
        Texture2D maps[];
        RWStructuredBuffer<int> results;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { results[0] = maps.getCount(); }
    "#).flags("-target spirv");

    /// On Metal, a `ConstantBuffer` inside a `ParameterBlock` holds only data. Make it a `ParameterBlock` too.
    RESOURCE_IN_NESTED_BUFFER = Compiler(56101), Error, Example::new(r#"
        struct Material { Texture2D albedo; }
        struct Scene { ConstantBuffer<Material> material; }
        ParameterBlock<Scene> scene;

        [shader("fragment")]
        float4 shade() : SV_Target { return scene.material.albedo[uint2(0)]; }
    "#).flags("-target metal");

    /// On Metal, a subpass input is a parameter of the fragment shader, so no other function can name it or take it.
    /// Mark the function `[ForceInline]`, or pass it the colour.
    SUBPASS_INPUT_OUTSIDE_ENTRY_POINT = Compiler(56108), Error, Example::new(r#"
        [vk::input_attachment_index(0)] SubpassInput<float4> albedo;
        float4 lit() { return albedo.SubpassLoad(); }

        [shader("fragment")]
        float4 shade() : SV_Target { return lit(); }
    "#).flags("-target metal");

    /// On Metal, a `SubpassInput` is a global of its own, and not a part of a `ParameterBlock`.
    SUBPASS_INPUT_IN_BLOCK = Compiler(56109), Error, Example::new(r#"
        struct Inputs { [vk::input_attachment_index(0)] SubpassInput<float4> albedo; }
        ParameterBlock<Inputs> inputs;

        [shader("fragment")]
        float4 shade() : SV_Target { return inputs.albedo.SubpassLoad(); }
    "#).flags("-target metal");

    /// The function that `MapElement` applies cannot capture a buffer or a texture, nor have one as a field. It can
    /// name a global one.
    RESOURCE_IN_MAPPED_FUNCTION = Compiler(51701), Error, Example::new(r#"
        using namespace linalg;
        typealias Tile = CoopMat<float, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.MatrixAccumulator>;
        RWStructuredBuffer<float> results;

        [shader("compute")] [numthreads(32, 1, 1)]
        void run(uniform StructuredBuffer<float> biases)
        {
            let tile = Tile(1.0).MapElement((uint row, uint column, float value) => value + biases[row]);
            tile.Store<CoopMatMatrixLayout.RowMajor>(results, 0, 16);
        }
    "#).flags("-target spirv");

    /// SPIR-V partitions by `integer`, `fractional_even` or `fractional_odd`. It has no `pow2`.
    UNKNOWN_PARTITIONING = Compiler(57003), Error, Example::new(r#"
        struct Corner { float4 position : SV_Position; }
        struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; }
        Factors factors() { return {}; }

        [shader("hull")] [domain("tri")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
        [patchconstantfunc("factors")] [partitioning("pow2")]
        Corner subdivide(InputPatch<Corner, 3> patch) { return patch[0]; }
    "#).flags("-target spirv");

    /// An entry point gives its outputs either as GLSL's global `out` variables or as its result, not both.
    RESULT_BESIDE_GLOBAL_OUTPUT = Compiler(58001), Error, Example::new(r#"
        out float4 glow;

        [shader("fragment")]
        float4 shade() : SV_Target { glow = 1; return 1; }
    "#).flags("-target spirv");

    /// Outside spirv and glsl, a `buffer` block becomes a structured buffer. So it holds either one array with no
    /// length, or none. Put the other members in a block of their own.
    MIXED_STORAGE_BLOCK = Compiler(58002), Error, Example::new(r#"
        buffer Particles { uint count; float masses[]; } particles;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { particles.masses[0] = 1; }
    "#).flags("-allow-glsl -target hlsl");
}
