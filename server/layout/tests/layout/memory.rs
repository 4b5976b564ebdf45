//! Offsets and sizes.

use expect_test::expect;
use layout::{Assumption, Count, Dependency};
use semantics::fixture::Fixture;

use crate::support::{check_bytes, lay_out};

const ALL: &[&str] = &["hlsl", "glsl", "spirv", "metal", "wgsl", "cuda", "cpp"];

#[test]
fn a_vector_after_a_scalar() {
    check_bytes(
        "struct S { float time; float3 eye; bool on; }; ConstantBuffer<S> c; StructuredBuffer<S> s;",
        ALL,
        expect![[r#"
        hlsl: c.time 0+4; c.eye 4+12; c.on 16+4; s[] 0+20; s[].time 0+4; s[].eye 4+12; s[].on 16+4
        glsl: c.time 0+4; c.eye 16+12; c.on 28+4; s[] 0+32; s[].time 0+4; s[].eye 16+12; s[].on 28+4
        spirv: c.time 0+4; c.eye 16+12; c.on 28+4; s[] 0+32; s[].time 0+4; s[].eye 16+12; s[].on 28+4
        metal: c.time 0+4; c.eye 16+16; c.on 32+1; s[] 0+20; s[].time 0+4; s[].eye 4+12; s[].on 16+1
        wgsl: c.time 0+4; c.eye 16+12; c.on 28+4; s[] 0+32; s[].time 0+4; s[].eye 16+12; s[].on 28+4
        cuda: c 0+8; c.time 0+4; c.eye 4+12; c.on 16+1; s 8+16; s[] 0+20; s[].time 0+4; s[].eye 4+12; s[].on 16+1
        cpp: c 0+8; c.time 0+4; c.eye 4+12; c.on 16+1; s 8+16; s[] 0+20; s[].time 0+4; s[].eye 4+12; s[].on 16+1
    "#]],
    );
}

#[test]
fn arrays_and_what_follows_them() {
    let text = "struct T { float2 v; float w; }; cbuffer c { float a[2]; float b; T t[2]; float d; }";
    check_bytes(
        text,
        &["hlsl", "spirv", "spirv -fvk-use-scalar-layout", "spirv -fvk-use-dx-layout"],
        expect![[r#"
        hlsl: c.a 0+20; c.b 20+4; c.t 32+28; c.t[] 32+12; c.t[].v 32+8; c.t[].w 40+4; c.d 60+4
        spirv: c.a 0+32; c.b 32+4; c.t 48+32; c.t[] 48+16; c.t[].v 48+8; c.t[].w 56+4; c.d 80+4
        spirv -fvk-use-scalar-layout: c.a 0+8; c.b 8+4; c.t 12+24; c.t[] 12+12; c.t[].v 12+8; c.t[].w 20+4; c.d 36+4
        spirv -fvk-use-dx-layout: c.a 0+20; c.b 20+4; c.t 32+28; c.t[] 32+12; c.t[].v 32+8; c.t[].w 40+4; c.d 60+4
    "#]],
    );
}

#[test]
fn matrix_order() {
    let text = "cbuffer c { float2x4 a; row_major float2x4 b; column_major float2x4 d; }";
    check_bytes(
        text,
        &["spirv", "spirv -matrix-layout-row-major", "hlsl"],
        expect![[r#"
        spirv: c.a 0+64; c.b 64+32; c.d 96+64
        spirv -matrix-layout-row-major: c.a 0+32; c.b 32+32; c.d 64+64
        hlsl: c.a 0+56; c.b 64+32; c.d 96+56
    "#]],
    );
}

#[test]
fn a_data_layout_argument_wins_over_a_flag() {
    let text = "struct S { bool a; float3 b; }; StructuredBuffer<S, Std430DataLayout> x; ConstantBuffer<S> y;";
    check_bytes(
        text,
        &["spirv -fvk-use-c-layout", "glsl -fvk-use-c-layout"],
        expect![[r#"
        spirv -fvk-use-c-layout: x[] 0+32; x[].a 0+4; x[].b 16+12; y.a 0+1; y.b 4+12
        glsl -fvk-use-c-layout: x[] 0+32; x[].a 0+4; x[].b 16+12; y.a 0+4; y.b 16+12
    "#]],
    );
}

#[test]
fn explicit_offsets_hold_only_where_the_generated_code_has_them() {
    let text = "cbuffer c { float a : packoffset(c1.y); float b; float2 d : packoffset(c0.z); }";
    check_bytes(
        text,
        &["hlsl", "spirv", "wgsl", "metal"],
        expect![[r#"
        hlsl: c.a 20+4; c.b 24+4; c.d 8+8
        spirv: c.a 20+4; c.b 4+4; c.d 8+8
        wgsl: c.a 0+4; c.b 4+4; c.d 8+8
        metal: c.a 0+4; c.b 4+4; c.d 8+8
    "#]],
    );
    let text = "struct S { float a; [[vk::offset(16)]] float b; float c; }; ConstantBuffer<S> s;";
    check_bytes(
        text,
        &["hlsl", "glsl", "spirv", "wgsl"],
        expect![[r#"
        hlsl: s.a 0+4; s.b 4+4; s.c 8+4
        glsl: s.a 0+4; s.b 16+4; s.c 20+4
        spirv: s.a 0+4; s.b 16+4; s.c 20+4
        wgsl: s.a 0+4; s.b 16+4; s.c 20+4
    "#]],
    );
}

#[test]
fn bases_bit_fields_and_built_in_structs() {
    check_bytes(
        "struct B { float x; }; struct D : B { float y; }; ConstantBuffer<D> d;",
        &["spirv", "cpp"],
        expect![[r#"
        spirv: d.$base 0+16; d.$base.x 0+4; d.y 16+4
        cpp: d 0+8; d.$base 0+4; d.$base.x 0+4; d.y 4+4
    "#]],
    );
    let text =
        "struct S { uint a : 30; uint b : 2; uint c : 1; Optional<float> o; DifferentialPair<float> p; float z; };
        StructuredBuffer<S> s;";
    check_bytes(
        text,
        &["spirv"],
        expect![[r#"
        spirv: s[] 0+28; s[].$bit_field_backing_0 0+4; s[].$bit_field_backing_1 4+4; s[].o 8+8; s[].o.value 8+4; s[].o.hasValue 12+4; s[].p 16+8; s[].p.primal 16+4; s[].p.differential 20+4; s[].z 24+4
    "#]],
    );
}

#[test]
fn a_pointer_leads_to_its_type_once() {
    let text = "struct Node { float weight; float3 at; Node* next; }; uniform Node* head;";
    check_bytes(
        text,
        &["spirv", "glsl"],
        expect![[r#"
        spirv: head 0+8; head[] 0+24; head[].weight 0+4; head[].at 4+12; head[].next 16+8
        glsl: head 0+8; head[] 0+48; head[].weight 0+4; head[].at 16+12; head[].next 32+8
    "#]],
    );
}

#[test]
fn resources_are_data_in_kernels_and_argument_buffers() {
    let text = "struct M { Sampler2D map; float gain; RWStructuredBuffer<uint> counts; }; Texture2D all[]; ParameterBlock<M> m;";
    check_bytes(
        text,
        &["metal", "cuda", "cpp"],
        expect![[r#"
        metal: m.map 0+16; m.gain 16+4; m.counts 24+8; m.counts[] 0+4
        cuda: all 8+16; m 0+8; m.map 0+8; m.gain 8+4; m.counts 16+16; m.counts[] 0+4
        cpp: all 0+16; m 16+8; m.map 0+16; m.gain 16+4; m.counts 24+16; m.counts[] 0+4
    "#]],
    );
}

#[test]
fn shared_memory_keeps_matrices_in_rows() {
    check_bytes(
        "groupshared float3 v[4]; groupshared float2x3 m;",
        &["hlsl", "spirv", "metal"],
        expect![[r#"
        hlsl: v 0+48; m 0+24
        spirv: v 0+64; m 0+32
        metal: v 0+64; m 0+32
    "#]],
    );
}

#[test]
fn what_is_not_known_is_not_guessed() {
    let text = "extern static const int N; type_param T;
        cbuffer a { float before; float sized[N]; float after; }
        cbuffer b { float first; T value; }
        cbuffer c { float kept; Misspelt lost; }";
    check_bytes(
        text,
        &["spirv"],
        expect![[r#"
        spirv: a.before 0+4; a.sized 16+?; a.after ?+4; b.first 0+4; b.value ?+?; c.kept 0+4; c.lost ?+?
    "#]],
    );
    let program = lay_out(&Fixture::new(text), "spirv");
    let offset = |path| program.variables.iter().find(|it| it.path == path).unwrap().bytes.unwrap().offset;
    assert!(matches!(offset("a.after"), Count::Unknown(Dependency::Value(_))));
    assert!(matches!(offset("b.value"), Count::Unknown(Dependency::Type(_))));
    assert_eq!(offset("c.lost"), Count::Unknown(Dependency::Error));
}

#[test]
fn an_extern_takes_its_export_or_its_default_and_says_so() {
    let text = "import config; interface IShape {}
        extern static const int N = 2; extern static const int M = 2; extern struct Shape : IShape;
        struct Ball : IShape { float3 centre; }; export struct Shape : IShape = Ball;
        struct S { float a[N + 1]; float b[M]; Shape shape; }; StructuredBuffer<S> s;
//- /config.slang
        export static const int N = 4;";
    check_bytes(
        text,
        &["spirv"],
        expect![[r#"
        spirv: s[] 0+48; s[].a 0+20; s[].b 20+8; s[].shape 32+16; s[].shape.centre 32+12
    "#]],
    );
    let program = lay_out(&Fixture::new(text), "spirv");
    assert!(matches!(program.blocks[0].layout.assumes, Some(Assumption::Linked(_))));
}

#[test]
fn endless_and_enormous_types_end() {
    let doubling: String = (1..40).map(|level| format!("struct S{level} {{ S{0} a; S{0} b; }};", level - 1)).collect();
    let program = lay_out(&Fixture::new(&format!("struct S0 {{ float x; }}; {doubling} uniform S39 s;")), "cpp");
    assert!(program.is_truncated);
    assert_eq!(program.blocks[0].layout.size, Count::Known(4 << 39));

    for text in [
        "struct A { A a; A b; }; uniform A x; float4 vertex(A a) {}",
        "struct G<T> { G<G<T>> a; G<T[2]> b; }; uniform G<int> x;",
        "uniform float4 x[0x7000000][0x7000000][0x7000000];",
    ] {
        let program = lay_out(&Fixture::new(text), "spirv");
        assert!(matches!(program.blocks[0].layout.size, Count::Unknown(_)), "{text}");
    }
}

#[test]
fn direct3d_follows_dxc() {
    let text = "struct T { double d; float f; }; struct S { T t; float g; }; StructuredBuffer<S> s;
        cbuffer c { half2x2 m; half h; float1x1 one; }";
    let expected = expect![[r#"
        hlsl: s[] 0+20; s[].t 0+12; s[].t.d 0+8; s[].t.f 8+4; s[].g 16+4; c.m 0+24; c.h 24+2; c.one 28+4
    "#]];
    check_bytes(text, &["hlsl"], expected);
}
