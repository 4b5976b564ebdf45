//! What one target's layout lends to the next.

use std::sync::Arc;

use capabilities::Target;
use layout::{LayoutTarget, Program};
use semantics::fixture::Fixture;

use crate::support::{entry_points, lay_out};

/// Checks each target's layout against the one that it has alone. Returns whether GLSL and SPIR-V had the same one.
fn is_shared_by_vulkan(text: &str) -> bool {
    let fixture = Fixture::new(text);
    let entry_points = entry_points(&fixture);
    let mut program = Program::new(fixture.db.upcast(), fixture.module(), &entry_points);
    let layouts = Target::ALL.map(|target| program.lay_out(&LayoutTarget::plain(target)));
    for (target, layout) in Target::ALL.iter().zip(&layouts) {
        assert_eq!(format!("{layout:?}"), format!("{:?}", lay_out(&fixture, target.name())), "{target}");
    }
    Arc::ptr_eq(&layouts[Target::Glsl as usize], &layouts[Target::Spirv as usize])
}

#[test]
fn glsl_and_spirv_share_a_plain_layout() {
    assert!(is_shared_by_vulkan(
        "struct Light { float3 colour; float4x3 shadow; };
        ConstantBuffer<Light> light;
        StructuredBuffer<Light> lights;
        float4 vertex(float3 at : POSITION, [[vk::location(5)]] float2 uv) : SV_Position { return 0; }"
    ));
}

#[test]
fn they_share_none_with_something_that_they_treat_differently() {
    for text in [
        "struct Node { float weight; float3 at; }; uniform Node* first;",
        "struct Node { float weight; float3 at; }; StructuredBuffer<Node, CDataLayout> nodes;",
        "struct Node { [[vk::offset(32)]] float weight; }; StructuredBuffer<Node> nodes;",
        "cbuffer Frame { float time : packoffset(c1); float exposure; }",
        "float4 fragment(uint instance : SV_InstanceID) : SV_Target { return 0; }",
    ] {
        assert!(!is_shared_by_vulkan(text), "{text}");
    }
}
