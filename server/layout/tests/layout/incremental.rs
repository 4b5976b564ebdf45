//! Which edits lay a program out again.

use std::sync::Arc;

use semantics::Contents;
use semantics::fixture::Fixture;

use crate::support::lay_out;

const PROGRAM: &str =
    "[[vk::binding(1 + 1)]] Texture2D t; uniform float x; float4 fragment() : SV_Target { return x; }";

fn is_reused_after(old: &str, new: &str) -> bool {
    let mut fixture = Fixture::new(PROGRAM);
    let before = lay_out(&fixture, "spirv");
    fixture.db.set_contents("/main.slang".into(), Contents::Text(PROGRAM.replace(old, new).into()));
    Arc::ptr_eq(&before, &lay_out(&fixture, "spirv"))
}

#[test]
fn only_an_edit_to_a_declaration_does() {
    assert!(is_reused_after("return x;", "float y = x * 2; return y;"));
    assert!(is_reused_after("uniform float", "// A comment.\nuniform   float"));
    assert!(!is_reused_after("float x", "float2 x"));
}
