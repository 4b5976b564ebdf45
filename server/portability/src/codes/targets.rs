use syntax::{Example, declare_codes};

declare_codes! {
    subject "targets", "What a target lacks";

    /// The compiler's front end accepts the shader for the target, but code generation then crashes, fails without a
    /// place in your code, or writes output that the next tool rejects or that lacks part of your code. The finding
    /// stands at the cause, with the chain of calls.
    ///
    /// | Target | Not supported |
    /// |---|---|
    /// | All | A built-in with no code for the target, reached through an accessor or an interface; a built-in's own limits on its types; `spirv_asm` off spirv |
    /// | spirv, glsl | `double` in `sin`, `exp`, `pow` and their like; matrices of 8-bit, 16-bit and 64-bit integers; compare-exchange on floats; textures of `double`, or with a `[format]` of the wrong kind; image atomics on a format that has none; `+=` on part of a texel; `groupshared` in vertex and fragment shaders; `SV_WaveLaneIndex` and its like |
    /// | spirv | Atomic subtraction of floats; derivatives of `half` and `double`; a `sample` input without `SV_SampleIndex`; group barriers in stages that have no group |
    /// | glsl | Atomic minimum and maximum on floats; atomics on `half`; `BFloat16` and 8-bit floats; assigning a number through a pointer; choosing a buffer at run time; `SV_CullDistance` and `SV_StencilRef`; `IsHelperLane`, `WaveMatch`, wave operations on integers other than 32-bit, and a few more built-ins |
    /// | hlsl | `HitObject` with neither `hlsl_nvapi` nor `sm_6_9` |
    /// | metal | `double`; stages other than vertex, fragment, compute, mesh and amplification; cooperative matrices other than 8×8; `+=` on part of a texel |
    /// | wgsl | `double`; 8-bit and 16-bit integers; `BFloat16` and 8-bit floats; pointers; `bool` in buffers; `half` in byte buffers; push constants; arrays of textures; choosing a buffer at run time; most atomics on floats; comparing a texture that is not a depth texture; filtering integers; a gather offset that is not constant; writing part of a texel; read-write `rgba16f`; `out` parameters, matrices, arrays and interpolated integers between stages; stages other than vertex, fragment and compute |
    /// | cuda, cpp | System values other than the thread and group ids; a struct of nothing but system values; an entry point that returns a value; mesh outputs, and on cuda streams and patches |
    /// | cpp | Most atomics; append and consume buffers; multisampled textures; indexing a read-only texture; sampling with a bias, gradients or an offset; writing part of a texel; operators on vectors of `half`; `BFloat16` and 8-bit floats |
    ///
    /// It is only a warning where some tools take the output:
    ///
    /// - 64-bit integers and adding to an `Atomic<float>` in WGSL, which naga accepts and the specification does not;
    /// - `printf` on cpp, whose header the compiler does not include;
    /// - a built-in that the compiler leaves empty on metal, cuda or cpp, such as `Buffer.Load` on cuda.
    UNSUPPORTED_ON_TARGET = Rule("unsupported-on-target"), Error, Example::new(r#"
        RWStructuredBuffer<float> samples;

        [shader("compute")]
        [numthreads(1, 1, 1)]
        void run()
        {
            double total = double(samples[0]) + double(samples[1]);
            samples[0] = float(total / 2);
        }
    "#).flags("-target wgsl");

    /// `Sample` and its like choose a mip level from derivatives, which come from neighbouring invocations. The
    /// compiler lets them into any stage, and writes code that the next tool rejects.
    ///
    /// | Target | Stages with derivatives |
    /// |---|---|
    /// | spirv | fragment, and compute with derivative groups |
    /// | glsl | The same, for `SampleBias` and `CalculateLevelOfDetail` |
    /// | hlsl | fragment, compute, mesh and amplification |
    /// | wgsl | fragment |
    ///
    /// Elsewhere level 0 is sampled. Name the level with `SampleLevel`, or pass gradients to `SampleGrad`.
    IMPLICIT_DERIVATIVES = Rule("implicit-derivatives"), Error, Example::new(r#"
        Sampler2D<float> heights;

        [shader("vertex")]
        float4 lift(float2 at : POSITION) : SV_Position
        {
            return float4(at.x, heights.Sample(at), at.y, 1);
        }
    "#).flags("-target spirv");

    /// CUDA addresses a surface in bytes, so the compiler multiplies the x coordinate by the size of a texel. It takes
    /// that size from `[format]`, but only where the access names the variable, a local copy of it, or a field of a
    /// parameter block or constant buffer. Through a parameter, an array element, a return value, `?:` or a struct that
    /// is itself a shader parameter, it silently uses the size of the element type, and the access corrupts memory.
    ///
    /// A format of the element's own size is not reported. For a parameter or a return value, a fix adds
    /// `[ForceInline]`.
    CUDA_SURFACE_FORMAT = Rule("cuda-surface-format"), Error, Example::new(r#"
        [format("r16f")] RWTexture2D<float> heat;

        void warm(RWTexture2D<float> map, uint2 at) { map[at] = map[at] + 0.5; }

        [shader("compute")]
        [numthreads(8, 8, 1)]
        void run(uint3 id : SV_DispatchThreadID)
        {
            warm(heat, id.xy);
        }
    "#).flags("-target cuda");

    /// An entry point reaches more specialisations than are followed, or a generic argument that is too large. What
    /// lies beyond is not checked against the targets and devices. The usual cause is a generic function that calls
    /// itself with ever new arguments, which the compiler cannot finish either.
    SPECIALISATION_LIMIT = Rule("specialisation-limit"), Warning, Example::new(r#"
        RWStructuredBuffer<int> counts;

        void count<let N : int>()
        {
            counts[N] = N;
            count<N + 1>();
        }

        [shader("compute")]
        [numthreads(1, 1, 1)]
        void run() { count<0>(); }
    "#).flags("-target spirv");
}
