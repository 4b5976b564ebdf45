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
use super::{Checker, Rule};
use crate::needs::reach::Reached;
use crate::needs::spirv::has_varying_offset;
use crate::needs::step::{Effect, Operation};
use crate::requires::requires;

pub(super) const RULE: Rule = Rule {
    name: "unsupported-on-target",
    compiler_codes: &[],
    explanation: "\
The compiler's front end accepts the shader for the target, but code generation then crashes, fails without a place in
your code, or writes output that the next tool rejects or that lacks part of your code. The finding stands at the cause,
with the chain of calls.

| Target | Not supported |
|---|---|
| All | A built-in with no code for the target, reached through an accessor or an interface; a built-in's own limits on its types; `spirv_asm` off spirv |
| spirv, glsl | `double` in `sin`, `exp`, `pow` and their like; matrices of 8-bit, 16-bit and 64-bit integers; compare-exchange on floats; textures of `double`, or with a `[format]` of the wrong kind; image atomics on a format that has none; `+=` on part of a texel; `groupshared` in vertex and fragment shaders; `SV_WaveLaneIndex` and its like |
| spirv | Atomic subtraction of floats; derivatives of `half` and `double`; a `sample` input without `SV_SampleIndex`; group barriers in stages that have no group |
| glsl | Atomic minimum and maximum on floats; atomics on `half`; `BFloat16` and 8-bit floats; assigning a number through a pointer; choosing a buffer at run time; `SV_CullDistance` and `SV_StencilRef`; `IsHelperLane`, `WaveMatch`, wave operations on integers other than 32-bit, and a few more built-ins |
| hlsl | `HitObject` with neither `hlsl_nvapi` nor `sm_6_9` |
| metal | `double`; stages other than vertex, fragment, compute, mesh and amplification; cooperative matrices other than 8×8; `+=` on part of a texel |
| wgsl | `double`; 8-bit and 16-bit integers; `BFloat16` and 8-bit floats; pointers; `bool` in buffers; `half` in byte buffers; push constants; arrays of textures; choosing a buffer at run time; most atomics on floats; comparing a texture that is not a depth texture; filtering integers; a gather offset that is not constant; writing part of a texel; read-write `rgba16f`; `out` parameters, matrices, arrays and interpolated integers between stages; stages other than vertex, fragment and compute |
| cuda, cpp | System values other than the thread and group ids; a struct of nothing but system values; an entry point that returns a value; mesh outputs, and on cuda streams and patches |
| cpp | Most atomics; append and consume buffers; multisampled textures; indexing a read-only texture; sampling with a bias, gradients or an offset; writing part of a texel; operators on vectors of `half`; `BFloat16` and 8-bit floats |

It is only a warning where some tools take the output:

- 64-bit integers and adding to an `Atomic<float>` in WGSL, which naga accepts and the specification does not;
- `printf` on cpp, whose header the compiler does not include;
- a built-in that the compiler leaves empty on metal, cuda or cpp, such as `Buffer.Load` on cuda.",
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

/// Whether a built-in claims the target. One with no code is then left empty, which the C++ compilers accept.
fn is_promised(checker: &Checker<'_>, reached: Reached) -> bool {
    reached.found.builtin.is_some_and(|builtin| requires(checker.db, builtin.def).is_available_on(checker.target))
}
