//! The stages, inputs and outputs that become invalid GLSL.

use capabilities::Stage;
use syntax::ast::Scalar;

use super::is_transposed;
use crate::needs::interface::{StageVariable, is_ray_tracing};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::varyings::{is_beside_primitive, is_matrix, scalar_of};
use crate::rules::unsupported_on_target::{Verdict, lacking, miscompiled};

pub(super) fn check(checker: &mut Checker<'_>) {
    checker.judge_entry_point(tessellation(checker));
    for variable in &checker.signature().variables {
        checker.judge_declaration(variable.declaration, varying(checker, variable));
    }
}

/// A patch constant function loses its `return`, and a domain shader is given no primitive.
fn tessellation(checker: &Checker<'_>) -> Option<Verdict> {
    let is_invalid = match checker.entry_point.stage {
        Stage::Hull => checker.reach.patch_function.is_some(),
        Stage::Domain => !checker.entry_point.def.module.primary_unit()?.is_glsl(checker.db),
        _ => false,
    };
    if !is_invalid {
        return None;
    }
    miscompiled(Obstacle::Stage, "is a tessellation shader, which becomes invalid code there: compile it to spirv")
}

fn varying(checker: &Checker<'_>, variable: &StageVariable) -> Option<Verdict> {
    let (stage, declaration) = (checker.entry_point.stage, variable.declaration);
    if stage == Stage::Fragment && variable.is_output && variable.has_location() {
        let is_wide = scalar_of(checker, variable).map(Scalar::bits) == Some(64);
        if is_wide || is_matrix(variable) {
            return lacking(Obstacle::VaryingType(declaration), "has a type that no render target holds there");
        }
    }
    if is_matrix(variable) && !is_ray_tracing(stage) && !scalar_of(checker, variable)?.is_float() {
        let predicate = "passes a matrix between stages, which must be of floats there: pass its rows";
        return lacking(Obstacle::CompositeVarying(declaration), predicate);
    }
    if stage == Stage::Vertex && !variable.is_output && variable.is_used && is_transposed(checker, variable.ty) {
        let predicate = "is a matrix that is not in the default order, which becomes invalid code there: pass its rows";
        return miscompiled(Obstacle::CompositeVarying(declaration), predicate);
    }
    if variable.is_used && variable.has_location() && is_beside_primitive(checker, variable) {
        return lacking(
            Obstacle::Signature,
            "is no system value, so it must be a part of the primitive's vertices there",
        );
    }
    let is_invalid = match variable.system_value()? {
        "instanceid" => variable.is_used && (variable.is_output || stage != Stage::Vertex),
        "culldistance" | "stencilref" => true,
        "shadingrate" => stage == Stage::Vertex && variable.is_output,
        // The compiler declares its extension only for the layer.
        "viewportarrayindex" => stage == Stage::Vertex && variable.is_output && !writes_layer(checker),
        _ => false,
    };
    if !is_invalid {
        return None;
    }
    let predicate = format!("has `{}`, which becomes invalid code there", variable.semantic?.text);
    miscompiled(Obstacle::InvalidSemantic(Some(declaration)), predicate)
}

fn writes_layer(checker: &Checker<'_>) -> bool {
    checker.signature().variables.iter().any(|it| it.is_output && it.system_value() == Some("rendertargetarrayindex"))
}
