//! Gives each parameter its first slot of every kind. The order is that of `slang-parameter-binding.cpp`: what is
//! explicit is set aside, then the rest take the first free slots in order of declaration.

mod allocator;
mod entry_points;
mod explicit;
mod globals;
mod nvapi;

use std::sync::Arc;

use capabilities::{Stage, Target};
use itertools::Itertools;
use semantics::resource::{DataLayout, RegisterClass};
use semantics::{Def, ModuleId, Ty};

use self::allocator::Allocator;
pub(crate) use self::entry_points::EntryPoint;
pub(crate) use self::globals::Global;
use crate::count::{Count, Dependency};
use crate::kind::{Kind, Start, Starts, Usage};
use crate::measure::{Measurer, StructBuilder};
use crate::options::LayoutTarget;
use crate::packing::{BlockKind, Packing};
use crate::program::Claim;
use crate::types::TypeLayout;

pub(crate) struct BoundProgram {
    /// Their fields' `starts` are absolute, and their offsets are those in `global_buffer`.
    pub(crate) globals: Vec<Global>,
    pub(crate) global_buffer: Option<ImplicitBuffer>,
    pub(crate) entry_points: Vec<EntryPoint>,
    pub(crate) claims: Vec<Claim>,
}

/// The buffer that the compiler makes for the loose data among the globals, or among an entry point's parameters.
pub(crate) struct ImplicitBuffer {
    pub(crate) kind: BlockKind,
    pub(crate) packing: Packing,
    pub(crate) contents: Arc<TypeLayout>,
    /// None on a target that binds nothing.
    pub(crate) slot: Option<Start>,
}

pub(crate) fn bind(measurer: &mut Measurer<'_>, modules: &[ModuleId], entry_points: &[(Def, Stage)]) -> BoundProgram {
    let (scope, target) = (measurer.scope, measurer.target);
    let mut globals = globals::collect(measurer, modules);
    let mut entry_points = entry_points.iter().map(|&(def, stage)| EntryPoint::new(measurer, def, stage)).collect_vec();

    let mut allocator = Allocator::default();
    if modules.iter().any(|module| module.is_incomplete(scope.db) || module.is_precompiled(scope.db)) {
        allocator.doubt(Some(Dependency::Error));
    }
    for global in &mut globals {
        explicit::bind(scope, target, global, &mut allocator);
    }
    for entry_point in &mut entry_points {
        entry_point.bind_explicit(scope, target, &mut allocator);
    }
    if target.target == Target::Hlsl {
        let units = modules.iter().flat_map(|module| module.units(scope.db));
        for start in units.filter_map(|unit| *nvapi::reserved_register(scope.db, unit)) {
            allocator.reserve(start, Count::ONE);
        }
    }

    let buffer_kind = measurer.slot_kind(Kind::ConstantBuffer);
    let mut buffer_slot = target.options.globals_binding.map(|(index, space)| {
        let start = Start { kind: buffer_kind, space: space.into(), index: index.into(), is_explicit: true };
        allocator.reserve(start, Count::ONE);
        start
    });
    let with_bytes =
        globals.iter().map(|global| &global.field.layout).filter(|it| target.sees_data_in(it)).collect_vec();
    let needs_buffer = buffer_slot.is_none() && !with_bytes.is_empty() && !target.is_kernel_language();
    if needs_buffer
        || globals.iter().any(Global::needs_default_space)
        || entry_points.iter().any(EntryPoint::needs_default_space)
    {
        allocator.reserve_space(Count::ZERO);
    }
    if needs_buffer {
        buffer_slot = Some(allocator.allocate(buffer_kind, Count::ONE));
        // A type that is not known may have no data, and then there is no buffer.
        if with_bytes.iter().all(|layout| layout.usage.doubt.is_some()) {
            allocator.doubt(with_bytes[0].usage.doubt);
        }
    }

    for global in &mut globals {
        allocator.complete(&global.field.layout.usage, &mut global.field.starts);
    }
    for entry_point in &mut entry_points {
        entry_point.bind_automatic(&mut allocator);
    }

    for global in &mut globals {
        for start in global.field.starts.clone().iter() {
            global.field.starts.set(shifted(target, start, start.kind.register_class()));
        }
    }
    let buffer_slot = match buffer_slot {
        _ if target.is_kernel_language() => None,
        Some(start) if !start.is_explicit => Some(shifted(target, start, Some(RegisterClass::B))),
        slot => slot,
    };
    let global_buffer = gather_data(target, &mut globals, buffer_slot);
    BoundProgram { globals, global_buffer, entry_points, claims: allocator.claims }
}

/// `-fvk-*-shift` moves the globals on every target, and never an entry point's parameters.
fn shifted(target: &LayoutTarget, start: Start, class: Option<RegisterClass>) -> Start {
    let shift = class.zip(start.space.known()).and_then(|(class, space)| target.options.shift(class, space));
    Start { index: start.index + shift.unwrap_or(0).into(), ..start }
}

/// Gives each global that has data its offset.
fn gather_data(target: &LayoutTarget, globals: &mut [Global], slot: Option<Start>) -> Option<ImplicitBuffer> {
    let kind = if target.is_kernel_language() { BlockKind::Kernel } else { BlockKind::Constant };
    let packing = Packing::of(target, kind, DataLayout::Default);
    let mut members = Vec::new();
    for global in globals {
        if target.sees_data_in(&global.field.layout) {
            members.push(global);
        } else if global.field.layout.has_bytes() {
            global.field.offset = Count::Unknown(Dependency::NotGenerated);
        }
    }
    if members.is_empty() {
        return None;
    }
    if target.target == Target::Cuda {
        // Its generated struct has them last (`slang-ir-collect-global-uniforms.cpp`).
        members.sort_by_key(|global| global.field.layout.ty.is_unsized_array());
    }
    let mut builder = StructBuilder::new(packing, members.len());
    for global in &members {
        builder.push_bound(global.field.clone());
    }
    let mut contents = builder.finish(Ty::void());
    contents.usage = Usage::default();
    for (global, field) in members.into_iter().zip(contents.fields()) {
        global.field = field.clone();
    }
    Some(ImplicitBuffer { kind, packing, contents: Arc::new(contents), slot })
}

/// The slots of `usage` that `starts` leaves open.
fn unbound<'a>(usage: &'a Usage, starts: &'a Starts) -> impl Iterator<Item = (Kind, Count)> + 'a {
    usage.iter().filter(|(kind, _)| starts.find(*kind).is_none())
}
