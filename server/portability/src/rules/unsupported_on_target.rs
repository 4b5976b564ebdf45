//! What passes the compiler's check, and then crashes it, fails with no place, or gives invalid output.

use capabilities::{Stage, Target};
use semantics::{Known, Ty};
use syntax::Severity;
use syntax::ast::Scalar;

use super::{Checker, Rule};
use crate::needs::interface::is_ray_tracing;
use crate::needs::reach::Reached;
use crate::needs::spirv::has_varying_offset;
use crate::needs::step::{AtomicOperation, Effect, Operation, Resource, Varying};
use crate::needs::texture::{Format, Texture, Usage};
use crate::needs::types::{self, Kind};
use crate::wording::quoted;

pub(super) const RULE: Rule = Rule {
    name: "unsupported-on-target",
    compiler_codes: &[],
    explanation: "\
The compiler's front end accepts the shader for the target, but code generation then crashes, fails without a place in
your code, or writes output that the next tool rejects. The finding stands at the cause, with the chain of calls.

| Target | Not supported |
|---|---|
| All | A built-in with no code for the target, reached through an accessor or an interface; a built-in's own limits on its types; `spirv_asm` off spirv |
| spirv | `double` in `sin`, `exp`, `pow` and their like; compare-exchange on floats |
| glsl | The same; atomic minimum and maximum on floats; atomics on `half`; `BFloat16` and 8-bit floats |
| metal | `double`; stages other than vertex, fragment, compute, mesh and amplification; cooperative matrices other than 8×8 |
| wgsl | `double`; 8-bit and 16-bit integers; vectors of 64-bit integers; `BFloat16` and 8-bit floats; pointers; push constants; unbounded arrays of resources; atomics on floats; a gather offset that is not constant; read-write `rgba16f`; stages other than vertex, fragment and compute |
| cuda, cpp | Inputs and outputs other than the thread and group ids; `String` |
| cpp | Most atomics; append and consume buffers; multisampled textures; `BFloat16` and 8-bit floats |

It is only a warning for 64-bit integers and for adding to an `Atomic<float>` in WGSL, which naga accepts and the
specification does not.",
    example: r#"RWStructuredBuffer<float> samples;

[shader("compute")]
[numthreads(1, 1, 1)]
void run()
{
    double total = double(samples[0]) + double(samples[1]);
    samples[0] = float(total / 2);
}
"#,
    flags: "-target wgsl",
};

type Verdict = Option<(Severity, String)>;

fn error(what: impl Into<String>) -> Verdict {
    Some((Severity::Error, what.into()))
}

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    use Target::*;
    let (db, target) = (checker.db, checker.target);
    let verdict = match (reached.found.effect, target) {
        (Effect::Type(ty), _) => value(checker, ty),
        (Effect::Atomic(operation, ty), _) => atomic(checker, operation, ty),
        (Effect::Resource(declared), _) => resource(checker, declared),
        (Effect::Varying(varying), Cuda | Cpp) => kernel_parameter(checker, varying),
        (Effect::NoCase, _) | (Effect::Operation(Operation::PassedOn), Spirv | Glsl | Metal | Wgsl) => {
            error("has no code there")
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
        checker.fault(RULE.code(), severity, checker.reach.trace(reached), reason);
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
            RULE.code(),
            checker.entry_point.def.name_site(checker.db),
            format!("it has no {stage} stage"),
        );
    }
}

fn value(checker: &Checker<'_>, ty: Ty) -> Verdict {
    use Target::*;
    let db = checker.db;
    let lacks = |severity| Some((severity, format!("uses {}, which does not exist there", quoted(ty.display(db)))));
    let is_wide = |scalar: Scalar| scalar.is_integer() && scalar.bits() == 64;
    let size = |position: usize| ty.as_named().and_then(|named| named.args.get(position)?.as_int());
    match (checker.target, ty.as_scalar(), Kind::of(db, ty)) {
        (Metal | Wgsl, Some(Scalar::Double), _) => lacks(Severity::Error),
        (Wgsl, Some(scalar), _) if is_wide(scalar) => {
            Some((Severity::Warning, format!("uses `{}`, which only some implementations accept", scalar.name())))
        }
        (Wgsl, Some(scalar), _) if scalar.is_integer() => lacks(Severity::Error),
        (Wgsl, None, _) if ty.is(Known::Vector) && ty.element_scalar().is_some_and(is_wide) => lacks(Severity::Error),
        (Glsl | Wgsl | Cpp, _, Some(Kind::BFloat16 | Kind::Float8))
        | (Wgsl, _, Some(Kind::Pointer))
        | (Cuda | Cpp, _, Some(Kind::String)) => lacks(Severity::Error),
        (Wgsl, _, Some(Kind::Atomic)) if types::element(ty).as_scalar() == Some(Scalar::Half) => lacks(Severity::Error),
        (Metal, _, Some(Kind::CooperativeMatrix)) if [size(2), size(3)].iter().flatten().any(|side| *side != 8) => {
            error("uses a cooperative matrix that is not 8×8, the only size there")
        }
        _ => None,
    }
}

fn atomic(checker: &Checker<'_>, operation: AtomicOperation, ty: Ty) -> Verdict {
    use AtomicOperation::*;
    use Target::*;
    let scalar = ty.as_scalar()?;
    let name = scalar.name();
    let is_missing = match (checker.target, scalar, operation) {
        (Wgsl, Scalar::Float, Load | Store | Exchange | Add | Subtract) => {
            return Some((Severity::Warning, "is atomic for `float` in only some implementations".to_owned()));
        }
        (Wgsl, ..) | (Spirv | Glsl, _, CompareExchange) | (Glsl, _, MinMax) => scalar.is_float(),
        (Glsl, Scalar::Half, _) => true,
        (Cpp, _, Add) => !scalar.is_integer(),
        (Cpp, ..) => true,
        _ => false,
    };
    is_missing.then(|| (Severity::Error, format!("is not atomic for `{name}` there")))
}

fn resource(checker: &Checker<'_>, resource: Resource) -> Verdict {
    let texture = Texture::of(checker.db, resource);
    let is_half_read_write =
        |it: Texture| it.usage == Usage::ReadWrite && it.effective_format() == Format::named("rgba16f");
    match checker.target {
        Target::Wgsl if types::is_unsized(resource.ty) => {
            error("needs an unbounded array of resources, which does not exist there")
        }
        Target::Wgsl if resource.is_push_constant => error("is a push constant, which does not exist there"),
        Target::Wgsl if texture.is_some_and(is_half_read_write) => {
            error("both reads and writes `rgba16f`, which is not allowed there")
        }
        Target::Cpp if texture.is_some_and(|it| it.is_multisampled) => {
            error("is a multisampled texture, which does not exist there")
        }
        _ => None,
    }
}

/// A kernel has only its place in the grid. OptiX also passes payloads and attributes.
fn kernel_parameter(checker: &Checker<'_>, varying: Varying) -> Verdict {
    match varying.system_value.map(|name| name.as_str()) {
        Some("sv_groupid" | "sv_groupthreadid" | "sv_groupindex" | "sv_dispatchthreadid") => None,
        _ if is_ray_tracing(checker.entry_point.stage) && checker.target == Target::Cuda => None,
        Some(name) => error(format!("has the system value `{}`, which a kernel does not have", name.to_uppercase())),
        None => error("is passed between stages, which a kernel does not have"),
    }
}
