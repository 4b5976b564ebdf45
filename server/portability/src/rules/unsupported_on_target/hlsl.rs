//! What HLSL and DXIL's validation rule out on every device, and what the compiler gets wrong in HLSL.

mod calls;
mod limits;
mod payloads;
mod resources;
mod stages;
mod tessellation;
mod unset;
mod values;
mod varyings;

use semantics::Def;

use super::{Call, Checker, Verdict, as_warning, has_group, lacking, member_offsets, miscompiled};
use crate::needs::reach::Reached;
use crate::needs::step::{ConstantFault, Effect, Operation, Selection};
use crate::refusal::{Obstacle, ShaderModel};

pub(super) fn check(checker: &mut Checker<'_>) {
    varyings::check(checker);
    stages::check(checker);
    payloads::check(checker);
    unset::check(checker);
    limits::check(checker);
}

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    match reached.found.effect {
        Effect::Type(ty) => values::value(checker, ty, reached.found.place),
        Effect::Atomic(operation, ty) => values::atomic(checker, operation, ty, reached.found.place),
        Effect::Resource(declaration) => {
            resources::declared(checker, declaration).or_else(|| limits::buffer(checker, declaration.ty))
        }
        Effect::Chosen(ty, Selection::Declaration) => resources::chosen(ty),
        Effect::Varying(varying) => varyings::of_global(checker, varying),
        Effect::Intrinsic(..) => calls::verdict(checker, Call::of(reached.found.effect)?),
        Effect::Constant(name, ConstantFault::WideOffset) if !name.starts_with("Gather") => {
            from_model(checker, 7, &format!("gives `{name}` an offset outside the range from -8 to 7, which"))
        }
        Effect::Operation(operation) => construct(checker, operation, reached.found.place.site.def),
        _ => None,
    }
}

fn construct(checker: &Checker<'_>, operation: Operation, declaration: Def) -> Option<Verdict> {
    use Obstacle::Construct;
    let scope = checker.reach.scope();
    let is_array = || scope.type_of(scope.identity(declaration)).as_array().is_some();
    match operation {
        Operation::MissingReturn => lacking(Construct, "must return a value on every path"),
        Operation::EndlessLoop => lacking(Construct, "has a loop with no way out, which is not allowed there"),
        Operation::OpenUnrolling => lacking(
            Construct,
            "has `[unroll]` on a loop with a bound that is known only at run time, which DXC refuses: use `[loop]`",
        ),
        // The stages of ray tracing are compiled as a library, whose functions may take anything.
        Operation::OutlinedAggregate
            if declaration != checker.entry_point.def && varyings::has_signature(checker.entry_point.stage) =>
        {
            lacking(Construct, "is `[noinline]`, so it can take and return only scalars there")
        }
        Operation::ComputedArray => miscompiled(
            Construct,
            "is a `static` array with a first value that becomes invalid code there: make it `static const`, \
             or fill it in the entry point",
        ),
        Operation::PackOffsets => member_offsets::verdict(checker, declaration),
        Operation::SharedParameter => {
            lacking(Construct, "has a `groupshared` parameter that DXC refuses: mark the function `[ForceInline]`")
        }
        Operation::CoherentVariable => resources::not_coherent(Construct),
        Operation::BareBlockFromHeap => {
            miscompiled(Construct, "takes a constant buffer from a heap, which must hold a struct there")
        }
        Operation::SampleStore => {
            as_warning(miscompiled(Construct, "writes to a multisampled texture, and the write is lost there"))
        }
        Operation::SampledNormalised => miscompiled(
            Construct,
            "samples a texture of `unorm` or `snorm` texels, which fails there: leave that word out of its type",
        ),
        Operation::QueryOutParameter => {
            lacking(Construct, "has a `RayQuery` as an `out` parameter, which DXC refuses: make it `inout`")
        }
        Operation::Print => lacking(Construct, "does not exist in DXIL"),
        Operation::StreamByValue => lacking(Construct, "must take its stream as an `inout` parameter"),
        Operation::MeshOutputParameter => {
            miscompiled(Construct, "loses what it writes to a mesh's outputs there, unless it is `[ForceInline]`")
        }
        // DXC may fold a single value away before it validates.
        Operation::GroupShared if !has_group(checker.entry_point.stage) && is_array() => {
            lacking(Construct, "is `groupshared`, but this stage has no group of threads")
        }
        _ => None,
    }
}

/// For what Shader Model 6.`minor` brought. `lead` stands between the subject and "needs".
fn from_model(checker: &Checker<'_>, minor: u8, lead: &str) -> Option<Verdict> {
    let model = ShaderModel(minor);
    if !checker.request.is_before(model) {
        return None;
    }
    let predicate = format!("{lead} needs {model}, but the profile is `{}`", checker.request.profile?);
    lacking(Obstacle::ShaderModel(model), predicate.trim_start())
}
