//! What Vulkan rules out on every device, whether it is given SPIR-V or GLSL.

mod varyings;

use capabilities::Stage;
use itertools::Itertools;
use semantics::binding::Storage;
use semantics::resource::{ResourceKind, Texture};
use semantics::{Shape, Site, Ty};
use syntax::ast::Scalar;

use super::{Call, Checker, Verdict, has_group, lacking, miscompiled, missing_type};
use crate::needs::interface::{Role, is_ray_tracing};
use crate::needs::reach::Reached;
use crate::needs::step::{AtomicOperation, Effect, Operation, ResourceDeclaration};
use crate::needs::types::{self, Pointees};
use crate::refusal::Obstacle;

pub(super) fn check(checker: &mut Checker<'_>) {
    varyings::check(checker);
    push_constants(checker);
}

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    let stage = checker.entry_point.stage;
    match reached.found.effect {
        // Only matrices of 32-bit integers, which are not notable, are rewritten as arrays.
        Effect::Type(ty) if is_integer_matrix(ty) => missing_type(checker, ty),
        Effect::Transcendental(ty) if ty.element_scalar() == Some(Scalar::Double) => lacking(
            Obstacle::Call(reached.found.builtin?.def.name(checker.db)),
            "has no instruction for `double` there",
        ),
        Effect::Resource(declaration) => declared(declaration),
        Effect::Intrinsic(..) => selection(Call::of(reached.found.effect)?),
        Effect::Atomic(AtomicOperation::CompareExchange, ty) if ty.as_scalar()?.is_float() => {
            not_atomic(ty.as_scalar()?)
        }
        Effect::Operation(Operation::TexelPartUpdate) => {
            miscompiled(Obstacle::Construct, "changes a part of a texel, which must be written as a whole there")
        }
        Effect::Operation(Operation::GroupShared) if !has_group(stage) && stage != Stage::Hull => {
            lacking(Obstacle::Construct, "is `groupshared`, but this stage has no group of threads")
        }
        _ => None,
    }
}

/// Even a constant condition is not folded.
fn selection(call: Call) -> Option<Verdict> {
    let kind = call.operands.last()?.resource_kind()?;
    if call.name != "select" || !matches!(kind, ResourceKind::Texture | ResourceKind::Sampler) {
        return None;
    }
    lacking(Obstacle::Construct, "cannot choose between textures or samplers there: use each in a branch of its own")
}

fn is_integer_matrix(ty: Ty) -> bool {
    matches!(ty.shape().1, Shape::Matrix { .. }) && ty.element_scalar().is_some_and(Scalar::is_integer)
}

pub(super) fn not_atomic(scalar: Scalar) -> Option<Verdict> {
    lacking(Obstacle::Atomic, format!("is not atomic for `{}` there", scalar.name()))
}

pub(super) fn missing_texel(ty: Ty, scalar: Scalar) -> Option<Verdict> {
    lacking(Obstacle::Resource(ty), format!("is a texture of `{}`, which does not exist there", scalar.name()))
}

pub(super) fn image_atomic(texture: Texture) -> Option<Verdict> {
    let format = texture.effective_format();
    if format.is_some_and(|format| matches!(format.name(), "r32f" | "r32i" | "r32ui" | "r64i" | "r64ui")) {
        return None;
    }
    lacking(Obstacle::StorageFormat(texture), "needs a texture whose `[format]` has one channel of 32 or 64 bits")
}

fn declared(declaration: ResourceDeclaration) -> Option<Verdict> {
    let resource = declaration.ty.without_arrays().as_resource()?;
    if resource.kind == ResourceKind::SubpassInput && resource.element?.shape().1 != Shape::Vector(Ty::int(4)) {
        return miscompiled(
            Obstacle::Resource(declaration.ty),
            "is a subpass input, which must have four channels there",
        );
    }
    let texture = declaration.texture()?;
    let (scalar, _) = texture.channels()?;
    if scalar == Scalar::Double {
        return missing_texel(declaration.ty, scalar);
    }
    let format = texture.format.filter(|format| format.size().is_some())?;
    if texture.is_storage() && format.is_integer() != scalar.is_integer() {
        let predicate = format!("has a `[format]` that cannot be read as `{}`", scalar.name());
        return lacking(Obstacle::StorageFormat(texture), predicate);
    }
    None
}

/// An entry point may use one block. Its own uniform parameters make one too.
fn push_constants(checker: &mut Checker<'_>) {
    let (db, scope) = (checker.db, checker.reach.scope());
    let is_pushed = |reached: &&Reached| {
        reached.found.is_certain && matches!(reached.found.effect, Effect::Resource(it) if it.is_push_constant)
    };
    let block = |reached: &&Reached| match scope.storage(reached.found.place.site.def) {
        Storage::BlockMember(block) => block,
        _ => reached.found.place.site.def,
    };
    let blocks = checker.reach.uses.iter().filter(is_pushed).unique_by(block).copied().collect_vec();
    let Some(first) = blocks.first() else { return };
    let (first_site, others): (Site, &[Reached]) = match pushed_parameter(checker) {
        Some(site) => (site, &blocks),
        None => (first.found.place.site, &blocks[1..]),
    };
    for &other in others {
        let verdict =
            lacking(Obstacle::PushConstant, "is a second block of push constants, and a stage can use only one");
        if let Some(fault) = checker.judge(other, verdict) {
            let is_parameter = first_site.def.kind(db) == syntax::ast::ItemKind::Function;
            let note = if is_parameter { "uniform parameters are push constants too" } else { "this is the first" };
            fault.notes.push((first_site, note.to_owned()));
        }
    }
}

fn pushed_parameter(checker: &Checker<'_>) -> Option<Site> {
    if is_ray_tracing(checker.entry_point.stage) {
        return None;
    }
    // Only the resources of a struct may be read, which brings in none of its data.
    let is_data =
        |ty: Ty| !types::parts(checker.reach.scope(), ty, Pointees::Excluded).iter().any(|it| it.is_resource());
    let mut parameters = checker.signature().parameters.iter();
    Some(parameters.find(|it| it.role == Role::Uniform && it.is_used && is_data(it.ty))?.site)
}
