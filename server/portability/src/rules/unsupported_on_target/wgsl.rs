//! What the WGSL and WebGPU specifications rule out on every device, and what the compiler gets wrong in WGSL.

mod calls;
mod resources;
mod structs;
mod values;
mod varyings;

use semantics::Known;

use super::{Call, Checker, Verdict, as_warning, has_group, lacking, miscompiled};
use crate::needs::reach::Reached;
use crate::needs::spirv::has_varying_offset;
use crate::needs::step::{Effect, Operation, Passing, Selection};
use crate::refusal::Obstacle;

pub(super) fn check(checker: &mut Checker<'_>) {
    varyings::check(checker);
}

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    match reached.found.effect {
        Effect::Type(ty) => values::value(checker, ty),
        Effect::Stored(scalar, storage) => values::stored(scalar, storage),
        Effect::Raw(scalar) => values::in_byte_buffer(scalar),
        Effect::Atomic(..) if is_primitive_atomic(checker, reached) => lacking(
            Obstacle::Atomic,
            "is not atomic on plain memory there: declare that as `Atomic`, and use its methods",
        ),
        Effect::Atomic(operation, ty) => values::atomic(checker, operation, ty, reached.found.place),
        Effect::Constant(name, fault) => values::constant(name, fault),
        // The heap behind a handle is reported with the handle.
        Effect::Resource(_) if reached.found.builtin.is_some() && uses_handle(checker) => None,
        Effect::Resource(declaration) => resources::declared(checker, declaration, reached.found.place),
        Effect::Varying(varying) if varying.passing == Passing::Global => varyings::global(checker, varying, reached),
        Effect::Chosen(ty, Selection::Variable) => resources::chosen(ty),
        Effect::StageStruct(ty) => structs::kept(checker, ty),
        Effect::LargeVariable(bytes) => lacking(
            Obstacle::Limit,
            format!("indexes a variable of {bytes} bytes, and Dawn allows 65536: keep the data in a buffer"),
        ),
        Effect::Intrinsic(..) => calls::verdict(checker, Call::of(reached.found.effect)?),
        Effect::Operation(operation) => construct(checker, operation, reached),
        _ => None,
    }
}

/// `InterlockedAdd` and its kin require other targets, but the functions that they are built on do not.
fn is_primitive_atomic(checker: &Checker<'_>, reached: Reached) -> bool {
    reached.found.builtin.is_some_and(|builtin| builtin.def.name(checker.db).starts_with("__atomic_"))
}

fn uses_handle(checker: &Checker<'_>) -> bool {
    let is_handle = |effect| matches!(effect, Effect::Type(ty) if ty.is(Known::DescriptorHandle));
    checker.reach.uses.iter().any(|reached| reached.found.is_certain && is_handle(reached.found.effect))
}

fn construct(checker: &Checker<'_>, operation: Operation, reached: Reached) -> Option<Verdict> {
    use Obstacle::Construct;
    match operation {
        Operation::TexelPart | Operation::TexelPartUpdate => {
            miscompiled(Construct, "changes a part of a texel, which must be written as a whole there")
        }
        Operation::IntegerLayerStore => miscompiled(
            Construct,
            "writes to an array of textures of `int`, which becomes invalid code there: use `uint`",
        ),
        Operation::GatherOffset if has_varying_offset(checker.db, reached.found.place) => {
            lacking(Obstacle::Call(reached.found.builtin?.def.name(checker.db)), "takes only a constant offset there")
        }
        Operation::GroupShared if !has_group(checker.entry_point.stage) => {
            lacking(Construct, "is `groupshared`, but this stage has no group of threads")
        }
        Operation::PreciseVariable => {
            miscompiled(Construct, "has a `precise` variable, which becomes invalid code there")
        }
        Operation::DerivedConstant => miscompiled(
            Construct,
            "keeps a value that is computed from a specialisation constant, which crashes the compiler there: \
             use a local `let`",
        ),
        Operation::AtomicCopy => {
            lacking(Construct, "copies a struct that holds an `Atomic`, which is not allowed there: copy its fields")
        }
        Operation::BlockSemantics => structs::block_member(checker.reach.scope(), reached.found.place.site.def),
        Operation::PaddedArrayCopy => miscompiled(
            Construct,
            "copies a whole array out of a constant buffer, which becomes invalid code there: copy its elements",
        ),
        Operation::PaddedElementArgument => miscompiled(
            Obstacle::PaddedElement,
            "passes an element of a uniform array of scalars to a function, which crashes the compiler there: \
             use an array of vectors",
        ),
        Operation::PaddedElementOfEffect => as_warning(miscompiled(
            Obstacle::PaddedElement,
            "passes an element of a uniform array of scalars to a function, which may crash the compiler there: \
             use an array of vectors",
        )),
        Operation::PaddedElementVariable => miscompiled(
            Obstacle::PaddedElement,
            "keeps an element of a uniform array of scalars in a variable, which becomes invalid code there: \
             use an array of vectors",
        ),
        Operation::WholeArrayAccess => miscompiled(
            Construct,
            "loads or stores a whole array at a constant address of a byte buffer, which becomes invalid code there: \
             take its elements one by one",
        ),
        Operation::VectorRangeTest => miscompiled(
            Construct,
            "tests a vector with `>` and then with `<`, which WGSL reads as generic arguments: swap the two tests",
        ),
        Operation::BoolSwitch => miscompiled(Construct, "switches on a `bool`, where only integers can be cases"),
        Operation::EndlessLoop => lacking(Construct, "has a loop with no way out, which is not allowed there"),
        Operation::AliasedArguments => {
            lacking(Construct, "passes one variable to two `out` or `inout` parameters, which is not allowed there")
        }
        _ => None,
    }
}
