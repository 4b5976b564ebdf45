//! Signatures that a CUDA or C++ kernel cannot have.
//!
//! A kernel knows its place in the grid. A parameter that holds any ordinary data is a plain argument as a whole, and
//! the semantics of its fields are ignored.

use capabilities::{Stage, Target};
use smallvec::SmallVec;

use super::{Checker, Verdict, lacking, miscompiled};
use crate::needs::interface::{Parameter, Role, StageVariable, is_ray_tracing};
use crate::needs::step::{Passing, Place, Varying};
use crate::refusal::{Declaration, Obstacle};

pub(super) fn check(checker: &mut Checker<'_>) {
    if is_ray_tracing(checker.entry_point.stage) {
        for parameter in checker.signature().parameters.iter().filter(|parameter| parameter.role == Role::Varying) {
            checker.judge_at(parameter.site, "it", payload(checker, parameter));
        }
        if checker.target == Target::Cuda {
            return;
        }
    }
    for signature in checker.signatures() {
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let variables: SmallVec<[_; 16]> = signature.variables.iter().filter(|it| it.parameter == index).collect();
            checker.judge_at(parameter.site, "it", verdict(checker, parameter, &variables));
        }
    }
}

/// For a parameter of a stage of ray tracing.
fn payload(checker: &Checker<'_>, parameter: &Parameter) -> Option<Verdict> {
    match checker.target {
        Target::Cuda if checker.entry_point.stage == Stage::Callable => {
            miscompiled(Obstacle::Signature, "is a callable shader with a parameter, which crashes the compiler there")
        }
        Target::Cpp if parameter.is_used && parameter.direction.writes() => {
            lacking(Obstacle::Signature, "uses a payload, which a kernel does not have")
        }
        _ => None,
    }
}

/// For one of GLSL's global inputs and outputs.
pub(super) fn global(varying: Varying, place: Place) -> Option<Verdict> {
    if varying.passing != Passing::Global || varying.system_value.is_some() || place.site.def.is_builtin() {
        return None;
    }
    lacking(Obstacle::Signature, "passes between stages, which a kernel does not have")
}

fn verdict(checker: &Checker<'_>, parameter: &Parameter, variables: &[&StageVariable]) -> Option<Verdict> {
    let stage = checker.entry_point.stage;
    let is_struct = matches!(variables.first()?.declaration, Declaration::Field(_));
    let system_value = variables[0].system_value();
    match parameter.role {
        Role::Result => lacking(Obstacle::Signature, "returns a value, which a kernel cannot"),
        Role::Array(_) if checker.target == Target::Cuda || stage == Stage::Mesh => {
            let predicate = format!("has a parameter that only a {stage} shader can have, and a kernel cannot");
            lacking(Obstacle::Signature, predicate)
        }
        _ if is_struct && variables.iter().all(|variable| variable.system_value().is_some()) => miscompiled(
            Obstacle::Signature,
            "takes system values in a struct, but a kernel takes each as a parameter of its own",
        ),
        _ if is_struct => None,
        _ if matches!(system_value?, "groupid" | "groupthreadid" | "groupindex" | "dispatchthreadid") => None,
        _ => lacking(
            Obstacle::InvalidSemantic(Some(parameter.declaration)),
            format!("has `{}`, which a kernel does not have", variables[0].semantic?.text),
        ),
    }
}
