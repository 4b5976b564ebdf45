//! Hover.

use expect_test::{Expect, expect};

use crate::project::Project;

fn check(text: &str, expected: Expect) {
    let project = Project::new(text);
    expected
        .assert_eq(&project.document().hover(project.offset).map_or_else(String::new, |hover| hover.markdown + "\n"));
}

#[test]
fn function_names_the_call_behind_each_limit() {
    check(
        "
//targets wgsl
RWByteAddressBuffer sums;
void add(half value) { half old; sums.InterlockedAddF16(0, value, old); }
/// Adds the slope.
/// @param[in] value What to differentiate.
void accu$0mulate(float value) { add(half(ddx(value))); }",
        expect![[r#"
            ```slang
            void accumulate(float value)
            ```

            Adds the slope.
            - `value`: What to differentiate.

            ---

            - wgsl, glsl, metal, cpp: unavailable (via `add` → `InterlockedAddF16`)
            - hlsl: available only in fragment, compute, mesh, amplification and ray tracing stages (via `ddx`)
              - in fragment: requires `sm_5_0` (via `add` → `InterlockedAddF16`)
              - in compute, mesh, amplification and ray tracing stages: requires `sm_6_6` (via `ddx`)
            - spirv: available only in fragment, compute, mesh, amplification and ray tracing stages (via `ddx`); requires `sm_5_0` (via `add` → `InterlockedAddF16`)
              - in compute: also requires `SPV_KHR_compute_shader_derivatives` (via `ddx`)
              - in mesh, amplification and ray tracing stages: also requires `fragmentprocessing` (via `ddx`)
            - cuda: available only in fragment (via `ddx`); requires `cuda_sm_6_0` (via `add` → `InterlockedAddF16`)

            Its SPIR-V declares `Float16`, `UniformAndStorageBuffer16BitAccess`, `AtomicFloat16AddEXT`.

            A Vulkan device needs:

            - `shaderFloat16` (Vulkan 1.2 or VK_KHR_shader_float16_int8) or VK_AMD_gpu_shader_half_float
            - `uniformAndStorageBuffer16BitAccess` (Vulkan 1.2)
            - `shaderBufferFloat16AtomicAdd` (VK_EXT_shader_atomic_float2)
            - `storageBuffer16BitAccess` (Vulkan 1.2)
        "#]],
    );
}

#[test]
fn builtin_at_a_call() {
    check(
        "float3 f(float3 v) { return WaveActive$0Sum(v); }",
        expect![[r#"
            ```slang
            float3 WaveActiveSum(float3 expr)
            ```

            The sum over the wave's active lanes.
            - `expr`: this thread's value

            ---

            - hlsl: available in all stages; requires `sm_6_0`
            - glsl: available in all stages; requires `GL_KHR_shader_subgroup_arithmetic`
            - spirv: available in all stages; requires `spvGroupNonUniformArithmetic`
            - metal, wgsl: available in all stages
            - cuda: available in all stages; requires `cuda_sm_7_0`
            - cpp: unavailable

            Its SPIR-V declares `GroupNonUniformArithmetic`.

            A Vulkan device needs:

            - VK_SUBGROUP_FEATURE_ARITHMETIC_BIT (Vulkan 1.1)

            A WebGPU device needs:

            - `subgroups`

            A Direct3D 12 device needs:

            - `WaveOps`

            A Metal device needs (untested):

            - `simd-scoped-reduction-operations`
        "#]],
    );
    check(
        "Texture2D t; SamplerState s; float4 f() { return t.Sam$0ple(s, float2(0)); }",
        expect![[r#"
            ```slang
            float4 Texture2D<float4>.Sample(SamplerState s, float2 location)
            ```

            Reads a filtered value. The mip level follows from neighbouring pixels, so they must all make the call.
            - `s`: the sampler, which sets filtering and wrapping
            - `location`: where to sample, from 0 to 1 or as a cube's direction; an array's layer comes last

            ---

            - hlsl: available in all stages; requires `sm_4_0`
            - glsl: available in all stages; requires `GLSL_150`
            - spirv: available in all stages; requires `spirv_1_0`
            - metal, wgsl, cpp: available in all stages
            - cuda: available in all stages; requires `cuda_sm_2_0`
        "#]],
    );
}

#[test]
fn function_without_limits() {
    check(
        "T pi$0ck<T : IComparable>(T a, T b, bool first = true) { return first ? a : b; }",
        expect![[r#"
        ```slang
        T pick<T>(T a, T b, bool first = true) where T : IComparable
        ```

        ---

        - every target (hlsl, glsl, spirv, metal, wgsl, cuda, cpp): available in all stages
    "#]],
    );
}

#[test]
fn limit_from_a_statement_or_attribute() {
    check(
        "void cut() { discard; } void f$0() { cut(); }",
        expect![[r#"
        ```slang
        void f()
        ```

        ---

        - every target (hlsl, glsl, spirv, metal, wgsl, cuda, cpp): available only in fragment (via `cut`, which uses `discard`)
    "#]],
    );
    check(
        "[require(spirv, spirv_1_4)] void f$0() {}",
        expect![[r#"
        ```slang
        void f()
        ```

        ---

        - hlsl, glsl, metal, wgsl, cuda, cpp: unavailable (it is declared `[require(spirv, spirv_1_4)]`)
        - spirv: available in all stages; requires `spirv_1_4` (it is declared `[require(spirv, spirv_1_4)]`)
    "#]],
    );
}

#[test]
fn partial_answer() {
    check(
        "void f$0() { unknown(); }",
        expect![[r#"
        ```slang
        void f()
        ```

        ---

        - every target (hlsl, glsl, spirv, metal, wgsl, cuda, cpp): available in all stages

        Partial answer: some code that it reaches has errors, so it may require more.
    "#]],
    );
}

#[test]
fn capability() {
    check(
        "[require(spvAtomicFloat16$0AddEXT)] void f() {}",
        expect![[r#"
        ```slang
        capability spvAtomicFloat16AddEXT
        ```

        - hlsl, glsl, metal, wgsl, cuda, cpp: does not exist
        - spirv: exists in all stages; implies `SPV_EXT_shader_atomic_float16_add`
    "#]],
    );
}

#[test]
fn variables() {
    check(
        "void f() { let v = float3(1); v$0; }",
        expect![[r#"
        ```slang
        let v: float3
        ```
    "#]],
    );
    check(
        "void f(inout uint3 id) { id.x$0y; }",
        expect![[r#"
        ```slang
        uint2 xy
        ```
    "#]],
    );
    check(
        "void f(uint3 i$0d : SV_DispatchThreadID) {}",
        expect![[r#"
        ```slang
        uint3 id : SV_DispatchThreadID
        ```

        Parameter of `f`.
    "#]],
    );
    check(
        "struct Box<T> { T item; ///< The contents.
}; void f(Box<half> b) { b.it$0em; }",
        expect![[r#"
    ```slang
    half Box<half>.item
    ```

    The contents.
"#]],
    );
}

#[test]
fn constants() {
    check(
        "static const uint A = 3; static const uint B$0 = A << 2;",
        expect![[r#"
        ```slang
        static const uint B = 12
        ```
    "#]],
    );
    check(
        "static const float P$0I = 3.14;",
        expect![[r#"
        ```slang
        static const float PI = 3.14
        ```
    "#]],
    );
    check(
        "enum E { A = 4, B }; E e = E.B$0;",
        expect![[r#"
        ```slang
        E.B = 5
        ```
    "#]],
    );
    check(
        "void f() { const int n$0 = 2 + 3; }",
        expect![[r#"
        ```slang
        const int n = 5
        ```
    "#]],
    );
}

#[test]
fn types() {
    check(
        "interface I {} struct S<T> : I {}; S$0<int> s;",
        expect![[r#"
        ```slang
        struct S<int> : I
        ```
    "#]],
    );
    check(
        "interface I {} void f<T : I>(T$0 t) {}",
        expect![[r#"
        ```slang
        T where T : I
        ```

        Generic parameter of `f`.
    "#]],
    );
    check(
        "typedef float3 Colour; Col$0our c;",
        expect![[r#"
        ```slang
        typealias Colour = float3
        ```
    "#]],
    );
    check(
        "struct S { __init(int a) {} }; S s = S$0(1);",
        expect![[r#"
        ```slang
        S.__init(int a)
        ```

        ---

        - every target (hlsl, glsl, spirv, metal, wgsl, cuda, cpp): available in all stages
    "#]],
    );
}

#[test]
fn macros() {
    check(
        "#define TWICE(x) (2 * x)
int a = TW$0ICE(4);",
        expect![[r#"
    ```slang
    #define TWICE(x) (2 * x)
    ```

    Expands to:

    ```slang
    (2 * 4)
    ```
"#]],
    );
    check(
        "#define N 4
#if N$0 > 2
#endif",
        expect![[r#"
    ```slang
    #define N 4
    ```
"#]],
    );
    check(
        "#define ID(x) x
int a; int b = ID(a$0);",
        expect![[r#"
            ```slang
            int a
            ```

            ---

            In a constant buffer (the loose globals):

            - hlsl, glsl, spirv, metal, wgsl, cuda, cpp: offset 0, size 4
        "#]],
    );
}

#[test]
fn attributes_and_semantics() {
    check(
        "[numth$0reads(1, 1, 1)] void f() {}",
        expect![[r#"
            ```slang
            attribute numthreads(int x, int y = 1, int z = 1)
            ```

            Sets the number of threads in each group, along three axes.
            - `x`: threads along this axis
            - `y`: threads along this axis
            - `z`: threads along this axis
        "#]],
    );
    check(
        "float4 f() : SV_Posi$0tion { return 0; }",
        expect![[r#"
            ```slang
            semantic sv_position
            ```

            A vertex's position in clip space. In a fragment shader, the pixel's coordinates and depth.

            - input in geometry and fragment: `float4`, `float3`, `float2`
            - output in vertex, hull, domain, geometry and mesh: `float4`, `float3`, `float2`
        "#]],
    );
}

#[test]
fn comments_stay_text() {
    check(
        "/// [run](command:x) <img src=x> a*b*c snake_case `a<b>`
/// # ` [x](y)
/// ```
/// f([1]);
struct S$0 {}",
        expect![[r#"
    ```slang
    struct S
    ```

    \[run](command:x) \<img src=x> a\*b\*c snake_case `a<b>`
    \# \` \[x](y)

    ```slang
    f([1]);
    ```
"#]],
    );
}

#[test]
fn nothing_in_a_comment() {
    check("int a; // a$0", expect![[r#""#]]);
}

#[test]
fn profile_that_provides_too_little() {
    let mut project = Project::new("//targets hlsl\nfloat f$0(float a) { return WaveActiveSum(a); }");
    let mut says_so = |profile: &str| {
        project.build.targets[0].profile = profile.parse().ok();
        project.document().hover(project.offset).unwrap().plain.contains("needs more than is configured for hlsl")
    };
    assert!(says_so("sm_5_0"));
    assert!(!says_so("sm_6_0"));
}

#[test]
fn generated_code_is_described_for_helpers_built_ins_and_abort() {
    let needs = |text: &str| {
        let project = Project::new(text);
        let markdown = project.document().hover(project.offset).unwrap().markdown;
        markdown[markdown.find("Its SPIR-V").or(markdown.find("Needs `")).unwrap()..].to_owned() + "\n"
    };
    let texts = [
        "RWByteAddressBuffer sums;\nvoid a$0dd(float value) { sums.InterlockedAddF32(0, value); }",
        "uint sum(uint x) { return WaveActive$0Sum(x); }",
        "void stop() { abo$0rt(\"no\"); }",
    ];
    expect![[r#"
        Its SPIR-V declares `AtomicFloat32AddEXT`.

        A Vulkan device needs:

        - `shaderBufferFloat32AtomicAdd` (VK_EXT_shader_atomic_float)

        A Metal device needs (untested):

        - `floating-point-atomics`
        Its SPIR-V declares `GroupNonUniformArithmetic`.

        A Vulkan device needs:

        - VK_SUBGROUP_FEATURE_ARITHMETIC_BIT (Vulkan 1.1)

        A WebGPU device needs:

        - `subgroups`

        A Direct3D 12 device needs:

        - `WaveOps`

        A Metal device needs (untested):

        - `simd-scoped-reduction-operations`
        Needs `VK_KHR_shader_abort`, and loses the device. The host needs `VK_KHR_device_fault` to read the message.
    "#]]
    .assert_eq(&texts.map(needs).concat());
}
