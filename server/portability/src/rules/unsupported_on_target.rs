//! What passes the compiler's check, and then crashes it, fails with no place, or gives invalid output.

mod atomics;
mod calls;
mod kernels;
mod resources;
mod values;
mod varyings;

use capabilities::{Stage, Target};
use syntax::Severity;
use syntax::ast::Scalar;

pub(crate) use self::calls::is_watched;
use super::Checker;
use crate::codes;
use crate::needs::reach::Reached;
use crate::needs::spirv::has_varying_offset;
use crate::needs::step::{Effect, Operation};
use crate::requires::requires;

type Verdict = Option<(Severity, String)>;

fn error(what: impl Into<String>) -> Verdict {
    Some((Severity::Error, what.into()))
}

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    use Target::*;
    let (db, target) = (checker.db, checker.target);
    let verdict = match (reached.found.effect, target) {
        (Effect::Type(ty), _) => values::value(checker, ty),
        (Effect::Stored(scalar, storage), _) => values::stored(checker, scalar, storage),
        (Effect::Raw(scalar), _) => values::raw(checker, scalar),
        (Effect::Atomic(operation, ty), _) => atomics::verdict(checker, operation, ty, reached.found.place),
        (Effect::Resource(resource), _) => resources::declared(checker, resource),
        (Effect::Chosen(ty), _) => resources::chosen(checker, ty),
        (
            effect @ (Effect::Varying(_)
            | Effect::Operation(
                Operation::EntryResult | Operation::SystemValueStruct | Operation::StreamParameter,
            )),
            Cuda | Cpp,
        ) => kernels::verdict(checker, effect),
        (Effect::Varying(varying), _) => varyings::verdict(checker, varying),
        (Effect::Intrinsic(name, operands), _) => calls::verdict(checker, name, operands.pack_elements()),
        (Effect::NoCase, Metal | Cuda | Cpp) if is_promised(checker, reached) => {
            Some((Severity::Warning, "does nothing there, since the compiler has no code for it".to_owned()))
        }
        (Effect::NoCase, _) | (Effect::Operation(Operation::PassedOn), Spirv | Glsl | Metal | Wgsl) => {
            error("has no code there")
        }
        (Effect::Operation(Operation::PointerStore), Glsl) => {
            error("assigns through a pointer, which works only for the fields of a struct there")
        }
        (Effect::Operation(Operation::TexelPart), Wgsl | Cpp)
        | (Effect::Operation(Operation::TexelPartUpdate), Wgsl | Cpp | Spirv | Glsl | Metal) => {
            error("changes a part of a texel, which must be written as a whole there")
        }
        (Effect::Operation(Operation::HalfVectorOperator), Cpp) => {
            error("computes with vectors of `half`, which have no operators there")
        }
        (Effect::Operation(Operation::GroupShared), Spirv | Glsl)
            if matches!(checker.entry_point.stage, Stage::Vertex | Stage::Fragment) =>
        {
            error("is `groupshared`, but this stage has no group of threads")
        }
        (Effect::Transcendental(ty), Spirv | Glsl) if ty.element_scalar() == Some(Scalar::Double) => {
            error("has no instruction for `double` there")
        }
        (Effect::Operation(Operation::InlineSpirv), _) if target != Spirv => {
            error("has inline SPIR-V outside a `case spirv:`")
        }
        (Effect::Operation(Operation::Append), Cpp) => error("has no code there"),
        (Effect::Operation(Operation::GatherOffset), Wgsl) if has_varying_offset(db, reached.found.place) => {
            error("takes only a constant offset there")
        }
        _ => None,
    };
    if let Some((severity, what)) = verdict {
        let reason = format!("{} {what}", checker.culprit(reached));
        checker.fault(codes::UNSUPPORTED_ON_TARGET, severity, checker.reach.trace(reached), reason);
    }
}

pub(super) fn check_stage(checker: &mut Checker<'_>) {
    let stage = checker.entry_point.stage;
    let has_stage = match (checker.target, stage) {
        (_, Stage::Vertex | Stage::Fragment | Stage::Compute) | (Target::Metal, Stage::Mesh | Stage::Amplification) => {
            true
        }
        (target, _) => !matches!(target, Target::Metal | Target::Wgsl),
    };
    if !has_stage {
        checker.error_at(
            codes::UNSUPPORTED_ON_TARGET,
            checker.entry_point.def.name_site(checker.db),
            format!("it has no {stage} stage"),
        );
    }
}

/// Whether a built-in claims the target. One with no code is then left empty, which the C++ compilers accept.
fn is_promised(checker: &Checker<'_>, reached: Reached) -> bool {
    reached.found.builtin.is_some_and(|builtin| requires(checker.db, builtin.def).is_available_on(checker.target))
}
