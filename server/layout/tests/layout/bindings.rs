//! Registers, sets and constant ids.

use expect_test::expect;

use crate::support::check_bindings;

#[test]
fn the_global_buffer_comes_first_and_explicit_slots_are_skipped() {
    let text = "Texture2D a; [[vk::binding(1)]] Texture2D b : register(t0); SamplerState s; uniform float gain; Sampler2D c[2];";
    check_bindings(
        text,
        &["hlsl", "spirv", "wgsl", "metal"],
        expect![[r#"
        hlsl: $Globals b0; a t1; b t0; s s0; c t2-t3 + s1-s2
        spirv: $Globals set 0, binding 0; a set 0, binding 2; b set 0, binding 1; s set 0, binding 3; c set 0, binding 4
        wgsl: $Globals group 0, binding 0; a group 0, binding 2; b group 0, binding 1; s group 0, binding 3; c group 0, binding 4-5
        metal: $Globals buffer(0); a texture(1); b texture(0); s sampler(0); c texture(2-3) + sampler(1-2)
    "#]],
    );
}

#[test]
fn a_parameter_block_gets_a_space_only_where_there_are_spaces() {
    let text = "struct Inner { Texture2D t; }; struct Outer { float x; ParameterBlock<Inner> inner; SamplerState s; };
        ParameterBlock<Outer> p; ParameterBlock<Inner> q;";
    check_bindings(
        text,
        &["hlsl", "hlsl -profile sm_6_0", "spirv", "metal"],
        expect![[r#"
        hlsl: p b0; p.inner.t t0; p.s s0; q.t t1
        hlsl -profile sm_6_0: p b0; p.inner.t t0, space1; p.s s0; q.t t0, space2
        spirv: p set 0, binding 0; p.inner.t set 1, binding 0; p.s set 0, binding 1; q.t set 2, binding 0
        metal: p buffer(0); q buffer(1)
    "#]],
    );
}

#[test]
fn an_array_of_structs_is_an_array_for_each_field() {
    let text = "struct S { Texture2D a; Texture2D b; }; S some[3]; S all[]; Texture2D after;";
    check_bindings(
        text,
        &["hlsl", "spirv"],
        expect![[r#"
        hlsl: some[].a t0-t2; some[].b t3-t5; all[].a t0.., space1; all[].b t0.., space2; after t6
        spirv: some[].a set 0, binding 0; some[].b set 0, binding 1; all[].a set 0, binding 2; all[].b set 0, binding 3; after set 0, binding 4
    "#]],
    );
}

#[test]
fn a_register_is_a_vulkan_binding_unless_it_is_of_a_combined_sampler() {
    let text = "Texture2D t : register(t3, space1); RWTexture2D u : register(u3, space1); Sampler2D c : register(t7);";
    check_bindings(
        text,
        &["spirv", "metal", "spirv -fvk-t-shift 10 1 -fvk-u-shift 20 all"],
        expect![[r#"
        spirv: t set 1, binding 3; u set 1, binding 3; c set 0, binding 0
        metal: t texture(3); u texture(0); c texture(7) + sampler(0)
        spirv -fvk-t-shift 10 1 -fvk-u-shift 20 all: t set 1, binding 13; u set 1, binding 23; c set 0, binding 0
    "#]],
    );
}

#[test]
fn the_global_buffer_can_be_placed() {
    check_bindings(
        "uniform float x; Texture2D t;",
        &["spirv -fvk-bind-globals 4 2"],
        expect![[r#"
        spirv -fvk-bind-globals 4 2: $Globals set 2, binding 4; t set 0, binding 0
    "#]],
    );
}

#[test]
fn constants_that_are_not_in_a_set() {
    let text = "struct P { float x; }; [[vk::push_constant]] P p;
        [SpecializationConstant] const int a = 1; [[vk::constant_id(0)]] const int b = 2;";
    check_bindings(
        text,
        &["spirv", "hlsl"],
        expect![[r#"
        spirv: p push constants; a constant id 1; b constant id 0
        hlsl: $Globals b0; p b1
    "#]],
    );
}

#[test]
fn entry_points_follow_the_globals_and_each_other() {
    let text = "Texture2D g; void compute(uniform float x, Texture2D a) {} void raygeneration(float y, Texture2D b) {}";
    check_bindings(
        text,
        &["spirv", "wgsl", "hlsl"],
        expect![[r#"
        spirv: g set 0, binding 0; compute:$Params push constants; compute:a set 0, binding 1; raygeneration:$Params shader record; raygeneration:b set 0, binding 2
        wgsl: g group 0, binding 0; compute:$Params group 0, binding 1; compute:a group 0, binding 2; raygeneration:$Params group 0, binding 3; raygeneration:b group 0, binding 4
        hlsl: g t0; compute:$Params b0; compute:a t1; raygeneration:$Params b1; raygeneration:b t2
    "#]],
    );
}

#[test]
fn render_targets_take_u_registers_before_shader_model_5_1() {
    let text = "RWTexture2D u; float4 fragment() : SV_Target { return 0; }";
    check_bindings(
        text,
        &["hlsl", "hlsl -profile sm_5_1"],
        expect![[r#"
        hlsl: u u1; fragment:return location 0
        hlsl -profile sm_5_1: u u0; fragment:return location 0
    "#]],
    );
}

#[test]
fn imports_and_namespaces_come_after_the_top_level() {
    let text = "import other; namespace n { Texture2D b; } Texture2D a;\n//- /other.slang\nTexture2D c;";
    check_bindings(
        text,
        &["spirv"],
        expect![[r#"
        spirv: a set 0, binding 0; b set 0, binding 1; c set 0, binding 2
    "#]],
    );
}

#[test]
fn nothing_automatic_is_known_after_a_type_that_is_not() {
    let text = "Texture2D a; uniform float x; Textur2D b; Texture2D c; [[vk::binding(9)]] Texture2D d;";
    check_bindings(
        text,
        &["spirv"],
        expect![[r#"
        spirv: $Globals set 0, binding 0; a set 0, binding 1; c set 0, binding ?; d set 0, binding 9
    "#]],
    );
    check_bindings(
        "import missing; Texture2D a; [[vk::binding(9)]] Texture2D d;",
        &["spirv"],
        expect![[r#"
        spirv: a set 0, binding ?; d set 0, binding 9
    "#]],
    );
}

#[test]
fn a_nested_parameter_block_counts_from_where_its_holder_starts() {
    let text =
        "struct P { float x; Texture2D t; }; Texture2D a; Texture2D b; cbuffer c { float y; ParameterBlock<P> p; }";
    let expected = expect![[r#"
        spirv: a set 0, binding 0; b set 0, binding 1; c set 0, binding 2; c.p set 1, binding 0; c.p.t set 1, binding 3
    "#]];
    check_bindings(text, &["spirv"], expected);
}

#[test]
fn nvapi_keeps_its_register() {
    let expected = expect![[r#"
        hlsl: a u0; b u2
    "#]];
    check_bindings("#define NV_SHADER_EXTN_SLOT u1\nRWTexture2D a; RWTexture2D b;", &["hlsl"], expected);
}

#[test]
fn a_lone_pointer_gets_no_buffer_under_the_rules_of_direct3d() {
    let expected = expect![[r#"
        spirv: $Globals set 0, binding 0; t set 0, binding 1
        spirv -fvk-use-dx-layout: t set 0, binding 0
    "#]];
    check_bindings("uniform float* p; Texture2D t;", &["spirv", "spirv -fvk-use-dx-layout"], expected);
}
