//! `abort`, whose two overloads have different targets.

use capabilities::Target;
use semantics::Shape;

use super::Checker;
use crate::codes;
use crate::needs::reach::Reached;
use crate::needs::step::{Direction, Effect, Operation};
use crate::wording::quoted;

/// What a user of `abort(format, …)` should know, in Markdown.
pub const ABORT_NOTE: &str =
    "Needs `VK_KHR_shader_abort`, and loses the device. The host needs `VK_KHR_device_fault` to read the message.";

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    let is_abort = || reached.found.builtin.is_some_and(|builtin| builtin.def.name(checker.db) == "abort");
    match (reached.found.effect, checker.target) {
        (Effect::Abort(_), Target::Spirv | Target::Glsl)
            if checker.reach.differentiation(reached.visit) == Some(Direction::Backward) =>
        {
            let reason = "`bwd_diff` cannot pass through `abort`: call it in a function that is not differentiable";
            checker.error(codes::ABORT_IN_BACKWARD_DERIVATIVE, reached, reason.into());
        }
        (Effect::Abort(arguments), Target::Spirv | Target::Glsl) => {
            let is_printable =
                |ty: &&semantics::Ty| ty.element_scalar().is_some() && !matches!(ty.shape().1, Shape::Matrix { .. });
            let is_known = |ty: &&semantics::Ty| {
                let scope = checker.reach.scope();
                !ty.has_errors() && !ty.has_params() && scope.enum_tag(**ty).is_none() && !scope.is_interface(**ty)
            };
            if let Some(ty) = arguments.pack_elements().iter().filter(is_known).find(|ty| !is_printable(ty)) {
                let reason = format!("`abort` takes only scalars and vectors, not {}", quoted(ty.display(checker.db)));
                checker.error(codes::ABORT_ARGUMENT_TYPE, reached, reason);
            }
        }
        (Effect::Abort(_), _) => {
            checker.error(
                codes::UNSUPPORTED_ON_TARGET,
                reached,
                "`abort` with a message is only for spirv and glsl".into(),
            );
        }
        (Effect::Operation(Operation::PassedOn), Target::Spirv | Target::Glsl) if is_abort() => {
            let reason = "`abort()` is HLSL's function; here `abort` needs a message".into();
            checker.error(codes::UNSUPPORTED_ON_TARGET, reached, reason);
        }
        _ => {}
    }
}
