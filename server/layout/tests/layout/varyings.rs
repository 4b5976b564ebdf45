//! Locations.

use expect_test::expect;

use crate::support::check_bindings;

#[test]
fn wgsl_numbers_by_the_index_in_a_semantic() {
    let text = "struct In { float3 a : POSITION; float3 b : NORMAL; float2 c : TEXCOORD0; float2 d : TEXCOORD1; };
        float4 vertex(In i, uint id : SV_VertexID) : SV_Position { return 0; }";
    check_bindings(
        text,
        &["spirv", "wgsl"],
        expect![[r#"
        spirv: vertex:i.a location 0; vertex:i.b location 1; vertex:i.c location 2; vertex:i.d location 3
        wgsl: vertex:i.a location 0; vertex:i.b location 2; vertex:i.c location 3; vertex:i.d location 1
    "#]],
    );
}

#[test]
fn explicit_locations_are_set_aside_first() {
    let text = "void vertex(float a, [[vk::location(0)]] float b, float4x3 m, float c[2], float d) {}";
    check_bindings(
        text,
        &["spirv", "spirv -matrix-layout-row-major", "hlsl"],
        expect![[r#"
        spirv: vertex:a location 1; vertex:b location 0; vertex:m location 2-4; vertex:c location 5-6; vertex:d location 7
        spirv -matrix-layout-row-major: vertex:a location 1; vertex:b location 0; vertex:m location 2-5; vertex:c location 6-7; vertex:d location 8
        hlsl: vertex:a location 0; vertex:b location 1; vertex:m location 2-4; vertex:c location 5-6; vertex:d location 7
    "#]],
    );
}

#[test]
fn render_targets_are_in_order_on_vulkan_and_by_index_elsewhere() {
    let text = "struct Out { float4 a : SV_Target2; float4 b : SV_Target0; }; Out fragment() { return {}; }";
    check_bindings(
        text,
        &["spirv", "wgsl", "metal"],
        expect![[r#"
        spirv: fragment:return.a location 0; fragment:return.b location 1
        wgsl: fragment:return.a location 2; fragment:return.b location 0
        metal: fragment:return.a location 2; fragment:return.b location 0
    "#]],
    );
}

#[test]
fn each_vertex_of_a_mesh_has_the_same_locations() {
    let text = "struct V { float4 p : SV_Position; float x; float y; }; struct P { float z; };
        void mesh(out indices uint3 t[1], out vertices V v[3], out primitives P p[1]) {}";
    check_bindings(
        text,
        &["spirv"],
        expect![[r#"
        spirv: mesh:v[].x location 0; mesh:v[].y location 1; mesh:p[].z location 2
    "#]],
    );
}
