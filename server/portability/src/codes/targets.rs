use syntax::{Example, declare_codes};

declare_codes! {
    subject "targets", "What a target lacks";

    /// The compiler's front end accepts the shader for the target. Code generation then crashes or fails with no place
    /// in your code, or the next program refuses the output: Dawn, DXC, Vulkan's validation, glslang or NVRTC. The
    /// finding stands at the cause, with the chain of calls. It ends in "slangc is at fault" where the target could run
    /// what you wrote, and a later compiler may.
    ///
    /// | Target | Subject | Not supported |
    /// |---|---|---|
    /// | All | Code | A built-in with no code for the target, reached through an accessor or an interface; a built-in's own limits on its types; `spirv_asm` off spirv; `[vk::spirv_instruction]` on hlsl, metal and wgsl |
    /// | | Calls | Passing what a byte buffer's `Load<T>` gives to a function that is not inlined, if it has over 128 bytes, or over 16 and an array |
    /// | | Swizzles | Writing several components of a swizzle, as in `v.xyz.xy = w`, which is only a warning on hlsl and metal; writing several of a row of a matrix in a buffer, on most targets |
    /// | | Derivatives | `discard` in a function that is differentiated |
    /// | | Types | A vector or a matrix of structs |
    /// | All but spirv and glsl | Names | An entry point whose name is a reserved word there, such as `filter` on wgsl or `vertex` on metal |
    /// | | Copies | A struct that goes whole from uniform data to a structured buffer: any on wgsl, and elsewhere one with a matrix that is not in the target's own order |
    /// | All but spirv | Arrays | A length that rests on a specialisation constant |
    /// | All but cuda and cpp | Resources | An array of constant buffers that hold resources |
    /// | | Code | A `ref` accessor that is not inlined; except on metal, `new` |
    /// | All but metal and cpp | Code | Passing an object of a `class` to a function or a method that is not inlined |
    /// | hlsl, spirv, glsl | Varyings | `EvaluateAttributeAtSample` and its like, on anything but an input or one component of it, or in a helper that is not inlined |
    /// | | `packoffset` | Members that overlap, on hlsl and spirv; a vector across two registers, on hlsl; a member off its alignment, on glsl |
    /// | | `[[vk::offset]]` | Members that overlap, on spirv; a member off its alignment, on glsl |
    /// | | Ray tracing | An empty struct as a payload, in `CallShader` and in some other calls; a payload that holds a resource |
    /// | | Meshes | An empty struct in `DispatchMesh`; indices that do not fit the topology; more or fewer primitives than indices |
    /// | spirv, glsl, metal, wgsl | Code | Comparing a matrix with a scalar |
    /// | | Varyings | A struct with a base struct; on metal and wgsl, only as an input |
    /// | metal, wgsl | Varyings | Some outputs with no semantic, in or after a nested struct: see `missing-semantic` |
    /// | spirv, glsl, wgsl | Resources | A local array of them that is indexed at run time; one in `groupshared` memory, or, except on spirv, in a `static` variable; an append or consume buffer that is not a single global |
    /// | hlsl, glsl | Coherence | `globallycoherent` on a read-only texture; on hlsl on anything but an `RW` resource, and on glsl on data in a buffer |
    /// | | Varyings | An input of a geometry shader beside its primitive, unless it is a system value |
    /// | hlsl, spirv | Groups | A `groupshared` parameter that is written, of a function that is not inlined; on hlsl also one that is a number |
    /// | glsl, metal | Types | A pointer to a struct that points to its own type |
    /// | wgsl, hlsl, spirv, glsl | Textures | Fetching from a read-only cube; comparing a 3D texture; the mip levels of a writable texture |
    /// | | Groups | `groupshared` and group barriers in a stage that has no group |
    /// | | Atomics | An atomic operation on an `inout` parameter of a function that is not inlined, unless its argument lies in a buffer; on spirv only a warning, and none for a whole `groupshared` variable |
    /// | wgsl, hlsl, glsl | Indices | A constant index outside a vector or a matrix |
    /// | spirv, glsl, wgsl | | An index that is a `bool`; on glsl, one of 64 bits |
    /// | spirv, glsl, wgsl, cuda | Code | `switch` on a `float` |
    /// | glsl, wgsl | Constants | Two specialisation constants with one id; on wgsl, an id over 65,535 |
    /// | All | Stages | `discard` or a built-in of another stage, where slangc's own check does not look, as behind an interface |
    /// | hlsl, spirv | | On hlsl, quads or `GetRenderTargetSampleCount` in a stage that has none; on spirv, `QuadAny` and `QuadAll` there |
    /// | spirv, glsl, hlsl, wgsl | Ray tracing | A payload in a ray-generation or intersection shader; except on hlsl, a shader record in another stage; on spirv, two types in `ReportHit`; on glsl, a shader record beside `uniform` parameters |
    /// | All but spirv and glsl | Resources | `__DynamicResource` |
    /// | wgsl | Stages | All but vertex, fragment and compute |
    /// | | Varyings | `out` parameters; matrices, arrays, `bool` and `Optional`; integers without `nointerpolation`; a system value twice; outputs with and without semantics that meet at one location; a vertex shader with no position |
    /// | | Structs | Passing whole, or changing, an input that has `nointerpolation`, `linear` or `noperspective` fields; such fields, or several semantics, in a struct or `cbuffer` that passes between no stages, or on loose globals; copying one that holds an `Atomic`, or keeping it in a read-only buffer |
    /// | | Resources | Push constants; arrays of textures or samplers; a combined sampler that is not itself a global; `DescriptorHandle`; anything writable in a vertex shader; a storage format that no device has with that access; 1D and multisampled arrays; choosing a buffer at run time |
    /// | | Types | `double`; integers other than 32-bit; pointers; `bool` and `Optional` in buffers; `half` in byte buffers, and an array at a constant address of one; atomics on floats; `__atomic_add` and its kin |
    /// | | Textures | `GetDimensions`, `Load` and `[]` on a combined sampler; comparing a texture that is not a depth texture; filtering integers; a gather offset that is not constant; writing part of a texel, or to an array of textures of `int` |
    /// | | Code | Negating a `uint` or a matrix; `bitfieldInsert` as an operand; `v > low && v < high` on a vector; `precise`; a loop with no way out; one variable for two `inout` parameters; wave operations in a vertex shader; `select` on matrices, arrays or structs; copying an array of scalars out of a constant buffer, passing one of its elements to a function, or keeping one in a variable; indexing a variable of over 64 KiB |
    /// | | Constants | `asfloat` of an infinity or a NaN; `sqrt(-1.0)` and its like; `clamp` with reversed bounds; a shift by 32; dividing a vector by zero; a texel offset beyond -8 to 7; a variable or `static const` that is computed from a specialisation constant; a specialisation constant whose default is another |
    /// | hlsl | Varyings | Vulkan's system values, such as `SV_PointSize`; a semantic twice; an array of over two clip or cull distances; `int` for a system value that is `uint`; 64-bit types; a position that has under four components, is `nointerpolation`, or is never written; taking the position beside a conservative depth. See also `missing-semantic` |
    /// | | Stages | Ray-tracing parameters other than a payload struct and an attribute struct; a missing tessellation attribute, an unknown domain or partitioning, or factors that do not fit the domain; over 32 control points; a hull shader's input outside its patch; a patch constant function whose patches differ from the hull shader's; `SetMeshOutputCounts` or `DispatchMesh` other than once; a path without `DispatchMesh`; mesh outputs passed to a helper; a mesh's payload that is no struct; from `sm_6_7` on, a payload without `[raypayload]`, or with a `read` or `write` that no other stage answers |
    /// | | Types | Pointers; 8-bit integers; subpass inputs; writable cubes; a number of samples on a plain texture; sampling `unorm` or `snorm` texels, and such texels of other types than `float`; a `RayQuery` as an `out` parameter; most atomics on floats; choosing a resource at run time; a constant buffer of no struct from a heap; a cooperative matrix wider than a group; `bit_cast` of a matrix; `HitObject` with neither `hlsl_nvapi` nor `sm_6_9` |
    /// | | Code | `abort()`; `printf`; `fma` on vectors of `float`; `Append` and `Consume` of a matrix outside a struct; `WaveActiveBitOr` and its like on `int` or `bool`; `GetDimensions`, `Load` and `[]` on a combined sampler; a missing `return`; a loop with no way out; `[noinline]` on a function of vectors or textures, outside ray tracing; `[unroll]` on a loop with a bound or a step that is known only at run time, or that is the counter of a loop without it; `select` on arrays, structs or resources; a `static` array that is not `const`, and starts with structs, arrays or computed values; storing a number that is never set, or computing a result from one; a specialisation constant whose default is computed from another |
    /// | | Limits | Those that DXC sets for every device: threads in a group, shared memory, 32 registers of varyings, the sizes of constant buffers and of structured elements, and the payloads, instances and outputs of mesh and geometry shaders |
    /// | | Shader models | With `-profile`, what a later model brought: 16-bit integers, 64-bit atomics, `RayQuery`, `SampleCmpLevel`, newer stages and system values |
    /// | spirv, glsl | Varyings | A mode of interpolation on a vertex attribute or a render target; `double` without `nointerpolation`; a location twice, also by an `SV_Target` that is no render target; `SV_WaveLaneIndex` and its like; reading the layer, viewport or instance in a geometry shader |
    /// | | Resources | Two blocks of push constants; textures of `double`, or with a `[format]` of the wrong kind; image atomics on a format that has none; `+=` on one channel of a texel; writing a swizzle of a `unorm` or `snorm` texel; `select` on textures or samplers |
    /// | | Types | `double` in `sin`, `exp`, `pow` and their like; matrices of integers other than 32-bit; compare-exchange on floats; `mad` and `cross` on integers; `clip` on a matrix |
    /// | spirv | | Matrices between stages; a `sample` input without `SV_SampleIndex`; arrays of arrays of resources; atomic subtraction of floats; derivatives of `half` and `double`; `WaveActiveBitOr` and its like on `bool`; `intptr_t`; passing the address of a struct in a variable to a function that is not inlined; choosing a parameter block at run time; a parameter of a patch constant function that is not one of the hull shader's patches; patch constants at the locations of control points; an `out` parameter of a hull shader; a lambda that captures a value, in `MapElement`; `tbuffer`; converting a `unorm float` or `snorm float` texel, or computing with it as the first operand; `[numthreads]` on a function that is called, or on a stage that has no group |
    /// | glsl | | Hull and domain shaders; most stores through a pointer, nested accesses, casts between pointers, `void*` and `nullptr`; `switch` on other than 32 bits; a specialisation constant with no default, or with another as that; copying a `RayQuery`; copying a `unorm float` from texel to texel; reading an `RWBuffer` of `half`; built-ins whose extension the compiler does not declare; `SV_CullDistance` and `SV_StencilRef`; matrices of integers between stages; a constant buffer of a bare array; a `StructuredBuffer` of structs with a matrix that is not in the default order; `%` on matrices; `InterlockedAddF32` on a texture; `[]` on a read-only texture in a derivative; choosing a buffer at run time; more than 1,024 threads along x or y, or 64 along z; a vertex attribute that is a matrix in the other order; `Optional` between stages; ray tracing beside a `DescriptorHandle`; printing a string; indexing a constant array that calls `saturate`, `rcp` or your own function |
    /// | metal | | `double`; stages other than vertex, fragment, compute, mesh and amplification; cooperative matrices other than 8×8; `+=` on one channel of a texel; writing a multisampled texture |
    /// | cuda, cpp | Kernels | System values other than the thread and group ids; a struct of nothing but system values; a result; global varyings; mesh outputs; on cuda streams, patches and the parameter of a callable shader; on cpp a payload |
    /// | cuda | | Textures of three channels; gathering from fewer than four; atomics on textures; writing part of a texel; reading an array, or anything but `float`, through another `[format]`; comparison samplers, multisampled textures and ordered buffers, even unused; `%` on vectors of `half`; `precise`; cooperative matrices other than 16×16, or of elements that their use or their product does not take |
    /// | | Constants | A `static const` vector that is computed with a scalar, as in `float3(1, 2, 3) / 255.0`, or is converted, as in `float3(0)`; indexing a constant array that is nested, of `half`, or computed |
    /// | cpp | | Most atomics; append and consume buffers; multisampled textures; indexing a read-only texture; sampling with a bias, gradients or an offset; writing part of a texel; operators on vectors of `half` |
    ///
    /// It is only a warning where some tools take the output:
    ///
    /// - 64-bit integers and adding to an `Atomic<float>` in WGSL, which only wgpu accepts, unless a device is named;
    /// - an element of a uniform array of scalars that goes to a function with side effects, in WGSL;
    /// - a storage format that the compiler replaces with `rgba32float` in WGSL;
    /// - a resource that the compiler gives no binding on hlsl and metal, where it then lands in another slot than
    ///   `layout` and reflection say: a combined sampler that is not itself a global, or on metal an array;
    /// - a fragment shader's depth that is returned outside a struct, which becomes a colour on metal and wgsl;
    /// - a payload without `[raypayload]`, if the file also has a shader that generates rays;
    /// - a constant index outside a vector or a matrix on spirv; on hlsl, one outside the rows of a matrix, or one that
    ///   a turn of a loop with `[unroll]` puts out of bounds;
    /// - `bitfieldInsert` as an operand, and `&`, `|` or `^` in an argument that it or `bitfieldExtract` shifts, which lose
    ///   their brackets on hlsl, metal, cuda and cpp; arithmetic in such an argument on wgsl;
    /// - a texel offset that is computed or converted whole, such as `-step` or `0.0`, which is invalid on spirv with `-O0`;
    /// - `bit_cast` of a matrix on spirv, glsl and wgsl, which is valid while only the first row is used;
    /// - a write to a multisampled texture on hlsl, which is lost;
    /// - reading a depth texture on glsl without comparing, where it gives a vector;
    /// - `abs` of a `uint` on glsl, where it gives a `float`;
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

    /// Direct3D matches the inputs and outputs of its stages by semantic, so DXC demands one on each. Vulkan and WebGPU
    /// go by location, and the compiler lets a missing semantic through to HLSL. A semantic on a struct covers all of
    /// its fields. `[[vk::location]]` is no semantic. On metal and wgsl, the compiler crashes on some outputs without one
    /// if the result has a nested struct.
    ///
    /// Give a vertex shader's output and the fragment shader's input the same one, such as `TEXCOORD0`. A fragment
    /// shader's colour is `SV_Target`.
    MISSING_SEMANTIC = Rule("missing-semantic"), Error, Example::new(r#"
        [shader("fragment")]
        float4 tint(float2 uv) : SV_Target
        {
            return float4(uv, 0, 1);
        }
    "#).flags("-target hlsl");

    /// `Sample` and its like choose a mip level from derivatives, which come from neighbouring invocations. The
    /// compiler lets them into any stage, and writes code that the next tool rejects.
    ///
    /// | Target | Stages with derivatives |
    /// |---|---|
    /// | spirv | fragment, and compute with derivative groups |
    /// | glsl | The same, for `SampleBias`, `CalculateLevelOfDetail`, `ddx`, `ddy` and `fwidth` |
    /// | hlsl | fragment; from Shader Model 6.6 also compute, mesh and amplification, if the group divides into quads |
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

    /// An entry point reaches more specialisations than are followed, or a type that is too large to look into. What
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
