//! Signatures that a CUDA or C++ kernel cannot have.
//!
//! A kernel knows its place in the grid. A parameter that holds any ordinary data is a plain argument as a whole, and
//! the semantics of its fields are ignored.

use capabilities::{Stage, Target};

use super::{Checker, Verdict, error};
use crate::needs::interface::is_ray_tracing;
use crate::needs::step::{Effect, Operation, Varying};

pub(super) fn verdict(checker: &Checker<'_>, effect: Effect) -> Verdict {
    let (stage, is_cuda) = (checker.entry_point.stage, checker.target == Target::Cuda);
    match effect {
        _ if is_cuda && is_ray_tracing(stage) => None,
        Effect::Varying(varying) => system_value(varying),
        Effect::Operation(Operation::EntryResult) => error("returns a value, which a kernel cannot"),
        Effect::Operation(Operation::SystemValueStruct) => {
            error("takes system values in a struct, but a kernel takes each as a parameter of its own")
        }
        Effect::Operation(Operation::StreamParameter) if is_cuda || stage == Stage::Mesh => {
            error(format!("has a parameter that only a {stage} shader can have, and a kernel cannot"))
        }
        _ => None,
    }
}

fn system_value(varying: Varying) -> Verdict {
    let (name, passing) = (varying.system_value?, varying.passing?);
    let is_result = varying.is_output && !passing.is_out_parameter;
    match name.as_str().trim_start_matches("sv_") {
        _ if passing.is_field || is_result => None,
        "groupid" | "groupthreadid" | "groupindex" | "dispatchthreadid" => None,
        name => error(format!("has `SV_{}`, which a kernel does not have", name.to_uppercase())),
    }
}
