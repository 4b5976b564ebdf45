//! What goes wrong when the compiler joins a hull shader and its patch constant function into one.

use semantics::Direction;
use semantics::resource::StageArray;

use crate::needs::interface::{Parameter, Role, Signature, StageVariable, attribute_number};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, lacking, miscompiled};

pub(super) fn check(checker: &mut Checker<'_>) {
    let signatures = checker.signatures();
    let &[own, of_constants] = signatures.as_slice() else { return };
    for parameter in &own.parameters {
        checker.judge_declaration(parameter.declaration, control_point(checker, parameter));
    }
    for variable in own.variables.iter().filter(|variable| variable.is_output) {
        if matches!(variable.system_value(), Some("rendertargetarrayindex" | "viewportarrayindex")) {
            let verdict = lacking(Obstacle::Signature, "has a system value that a hull shader cannot write there");
            checker.judge_declaration(variable.declaration, verdict);
        }
    }
    for parameter in &of_constants.parameters {
        checker.judge_declaration(parameter.declaration, shared_patch(checker, own, parameter));
    }
    patch_constants(checker, own, of_constants);
}

fn control_point(checker: &Checker<'_>, parameter: &Parameter) -> Option<Verdict> {
    let (db, def) = (checker.db, checker.entry_point.def);
    match (parameter.role, parameter.direction) {
        (Role::Varying, Direction::Out) => miscompiled(
            Obstacle::Signature,
            "is an `out` parameter of a hull shader, which becomes invalid code there: return the control point",
        ),
        (Role::Result, _)
            if def.item(db).decorations.attribute("outputcontrolpoints").is_none()
                || attribute_number(db, def, "outputcontrolpoints") == Some(0) =>
        {
            lacking(Obstacle::Signature, "is a control point, so `[outputcontrolpoints]` must give at least one")
        }
        _ => None,
    }
}

/// The patch constant function is handed the entry point's patches as they are.
fn shared_patch(checker: &Checker<'_>, own: &Signature, patch: &Parameter) -> Option<Verdict> {
    let (given, taken) = match patch.role {
        Role::Array(StageArray::InputPatch) => (own.input_patch()?.ty, patch.ty),
        Role::Array(StageArray::OutputPatch) if patch.is_used => {
            (own.parameters.iter().find(|it| it.role == Role::Result)?.ty, patch.ty.element())
        }
        _ => return None,
    };
    if given == taken || [given, taken].iter().any(|ty| ty.has_errors() || ty.has_params()) {
        return None;
    }
    let predicate = format!("must have the hull shader's own type there, `{}`", given.display(checker.db));
    lacking(Obstacle::Signature, predicate)
}

/// The compiler numbers those with a semantic from zero, whatever locations the control points have.
fn patch_constants(checker: &mut Checker<'_>, own: &Signature, of_constants: &Signature) {
    let is_numbered = |it: &&StageVariable| it.is_output && it.has_location() && it.semantic.is_some();
    let mut constants = of_constants.variables.iter().filter(is_numbered).peekable();
    if constants.peek().is_none() {
        return;
    }
    let points = checker.locations().into_iter().zip(&own.variables).filter(|(_, variable)| variable.is_output);
    let Some(first_taken) = points.filter_map(|(locations, _)| Some(locations?.start)).min() else { return };
    if let Some(constant) = constants.nth(first_taken as usize) {
        let predicate = format!(
            "is a patch constant with a semantic, so it shares location {first_taken} with a control point there: \
             give the control points later ones with `[[vk::location]]`"
        );
        checker.judge_declaration(constant.declaration, miscompiled(Obstacle::Signature, predicate));
    }
}
