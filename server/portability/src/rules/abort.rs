//! `abort`, whose two overloads have different targets.

use capabilities::Target;
use semantics::Shape;

use super::{Checker, Rule, unsupported_on_target};
use crate::finding::Code;
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Operation};
use crate::wording::quoted;

pub(super) const RULE: Rule = Rule {
    name: "abort",
    compiler_codes: &[55211],
    explanation: "\
`abort(format, …)` exists on spirv and glsl. It needs `VK_KHR_shader_abort` and loses the device, and the host
needs `VK_KHR_device_fault` to read the message. Its arguments must be scalars or vectors, which the compiler checks
only when it generates code (E55211).

`abort()` with no message is HLSL's function. The compiler accepts it for every target, but has no code for it on
spirv, glsl, metal or wgsl. That is reported as `unsupported-on-target`.",
    example: r#"struct Cell { uint x; uint y; }

[shader("compute")]
[numthreads(8, 8, 1)]
void run(uint3 id : SV_DispatchThreadID)
{
    Cell cell = { id.x, id.y };
    abort("bad cell %u", cell);
}
"#,
    flags: "-target spirv",
};

/// What a user of `abort(format, …)` should know, in Markdown.
pub const ABORT_NOTE: &str =
    "Needs `VK_KHR_shader_abort`, and loses the device. The host needs `VK_KHR_device_fault` to read the message.";

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    let is_abort = reached.found.builtin.is_some_and(|builtin| builtin.def.name(checker.db) == "abort");
    match (reached.found.effect, checker.target) {
        (Effect::Abort(arguments), Target::Spirv | Target::Glsl) => {
            let is_printable =
                |ty: &&semantics::Ty| ty.element_scalar().is_some() && !matches!(ty.shape().1, Shape::Matrix { .. });
            let is_known = |ty: &&semantics::Ty| {
                let scope = checker.reach.scope();
                !ty.has_errors() && !ty.has_params() && scope.enum_tag(**ty).is_none() && !scope.is_interface(**ty)
            };
            if let Some(ty) = arguments.pack_elements().iter().filter(is_known).find(|ty| !is_printable(ty)) {
                let reason = format!("`abort` takes only scalars and vectors, not {}", quoted(ty.display(checker.db)));
                checker.error(Code::Compiler(55211), reached, reason);
            }
        }
        (Effect::Abort(_), _) => {
            checker.error(
                unsupported_on_target::RULE.code(),
                reached,
                "`abort` with a message is only for spirv and glsl".into(),
            );
        }
        (Effect::Operation(Operation::PassedOn), Target::Spirv | Target::Glsl) if is_abort => {
            let reason = "`abort()` is HLSL's function; here `abort` needs a message".into();
            checker.error(unsupported_on_target::RULE.code(), reached, reason);
        }
        _ => {}
    }
}
