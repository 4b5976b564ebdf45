//! What Direct3D and Vulkan both demand of a mesh shader's outputs.

use capabilities::{Stage, Target};
use semantics::Shape;
use semantics::resource::StageArray;

use super::{Checker, Verdict, lacking};
use crate::needs::interface::{Parameter, Role, attribute_text};
use crate::refusal::Obstacle;

pub(super) fn check(checker: &mut Checker<'_>) {
    if checker.entry_point.stage != Stage::Mesh
        || !matches!(checker.target, Target::Hlsl | Target::Spirv | Target::Glsl)
    {
        return;
    }
    let signature = checker.signature();
    let output = |array| signature.parameters.iter().find(|parameter| parameter.role == Role::Array(array));
    let Some(indices) = output(StageArray::Indices) else { return };
    checker.judge_declaration(indices.declaration, corners(checker, indices));

    if let Some(primitives) = output(StageArray::Primitives).filter(|parameter| parameter.is_used)
        && let (Some(count), Some(expected)) = (primitives.length(), indices.length())
        && count != expected
    {
        let predicate = format!("has {count} elements, and must have as many as the indices, which have {expected}");
        checker.judge_declaration(primitives.declaration, lacking(Obstacle::Signature, predicate));
    }
}

fn corners(checker: &Checker<'_>, indices: &Parameter) -> Option<Verdict> {
    let corners = match attribute_text(checker.db, checker.entry_point.def, "outputtopology")?.as_str() {
        "line" => 2,
        "triangle" => 3,
        _ => return None,
    };
    let Shape::Vector(count) = indices.ty.element().shape().1 else { return None };
    // Only DXC looks at indices that nothing writes.
    if count.as_int()? == corners || !indices.is_used && checker.target != Target::Hlsl {
        return None;
    }
    lacking(Obstacle::Signature, format!("must hold `uint{corners}` for this topology"))
}
