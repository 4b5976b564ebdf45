//! The sizes and counts of an entry point that some API limits. A number that is not known is left out.

use capabilities::Stage;
use itertools::Itertools;
use layout::{Binding, Block, BlockKind, Count, Form, Kind, LayoutTarget, Origin, Packing, ProgramLayout, Variable};
use semantics::ir::NodeKind;
use semantics::resource::{DataLayout, ResourceAccess, ResourceKind, StageArray};
use semantics::{Db, Part, Scope, Site, TyKind};
use syntax::ast::Modifiers;

use super::{Amount, THREADS_ALONG, THREADS_IN_GROUP};
use crate::layouts::origin_site;
use crate::needs::interface::{Role, Signature, attribute_numbers};
use crate::needs::liveness::Liveness;
use crate::needs::reach::Reach;
use crate::needs::step::Effect;
use crate::needs::usage::Usage;

pub(super) struct Measures<'a> {
    db: &'a dyn Db,
    reach: &'a Reach<'a>,
    pub(super) stage: Stage,
    program: &'a ProgramLayout,
    target: LayoutTarget,
    usage: Usage<'a>,
    /// The variables that are bound and used, as indices into the program's.
    bound: Vec<usize>,
}

/// A number, and the declaration that has most to do with it.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    pub(super) value: u64,
    site: Option<Site>,
}

/// What a binding of a set or group holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Descriptor {
    Sampler,
    SampledTexture,
    StorageTexture,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
}

/// The amount that a measure comes to under a limit.
pub(super) fn under(limit: &'static str, measure: Option<Measure>, unit: &'static str) -> Option<Amount> {
    let Measure { value, site } = measure?;
    Some(Amount { limit, value, unit, site, way_round: None })
}

impl Measure {
    fn of_entry_point(value: i64) -> Option<Measure> {
        Some(Measure { value: value.try_into().ok()?, site: None })
    }

    pub(super) fn map(self, change: impl FnOnce(u64) -> u64) -> Measure {
        Measure { value: change(self.value), ..self }
    }
}

fn greatest(measures: impl Iterator<Item = Measure>) -> Option<Measure> {
    measures.max_by_key(|measure| measure.value)
}

/// It has the site of the greatest part, and of equal ones the last.
pub(super) fn sum(measures: impl Iterator<Item = Measure>) -> Option<Measure> {
    let mut total = 0u64;
    let greatest = greatest(measures.inspect(|measure| total = total.saturating_add(measure.value)))?;
    Some(Measure { value: total, ..greatest })
}

impl<'a> Measures<'a> {
    pub(super) fn new(
        reach: &'a Reach<'a>,
        stage: Stage,
        program: &'a ProgramLayout,
        target: LayoutTarget,
        usage: Usage<'a>,
    ) -> Self {
        let is_bound = |&index: &usize| program.variables[index].bindings.iter().any(|it| it.kind.is_in_a_space());
        let bound = (0..program.variables.len()).filter(is_bound).filter(|&index| usage.has(program, index)).collect();
        Measures { db: reach.db, reach, stage, program, target, usage, bound }
    }

    pub(super) fn signature(&self) -> &'a Signature {
        self.reach.signature(self.stage)
    }

    /// The threads of a group in all, and along each axis.
    pub(super) fn group(&self, total: &'static str, axes: Option<[&'static str; 3]>) -> Vec<Option<Amount>> {
        let Some(size) = self.reach.group_size() else { return Vec::new() };
        let threads = Measure::of_entry_point(size.into_iter().fold(1, i64::saturating_mul));
        let mut amounts = vec![under(total, threads, THREADS_IN_GROUP)];
        for ((limit, threads), unit) in axes.into_iter().flatten().zip(size).zip(THREADS_ALONG) {
            amounts.push(under(limit, Measure::of_entry_point(threads), unit));
        }
        amounts
    }

    /// The first argument of one of the entry point's attributes.
    pub(super) fn attribute(&self, name: &str) -> Option<Measure> {
        Measure::of_entry_point(attribute_numbers(self.db, self.reach.root, name)?.first()?.as_int()?)
    }

    /// The length of a patch or of a mesh's outputs.
    pub(super) fn stage_array(&self, array: StageArray) -> Option<Measure> {
        let parameter = self.signature().parameters.iter().find(|parameter| parameter.role == Role::Array(array))?;
        let length = parameter.ty.as_named()?.args.get(1)?.as_int()?;
        Some(Measure { site: Some(parameter.site), ..Measure::of_entry_point(length)? })
    }

    /// The pieces of memory that are used. What pointers point at is not among them.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (&'a Block, Option<Site>)> {
        let is_used = |block: &&Block| block.kind != BlockKind::Pointee && self.usage.has(self.program, block.variable);
        self.program.blocks.iter().filter(is_used).map(|block| (block, self.site(block.variable)))
    }

    /// The bytes of each `groupshared` variable are rounded up to a multiple.
    pub(super) fn shared_memory(&self, multiple: u64) -> Option<Measure> {
        let rounded = |bytes: u64| bytes.checked_next_multiple_of(multiple).unwrap_or(u64::MAX);
        sum(self.sizes(BlockKind::GroupShared).chain(self.shared_locals()).map(|size| size.map(rounded)))
    }

    /// The bytes of each `groupshared` variable that a function declares and uses. The layout lists only globals.
    fn shared_locals(&self) -> Vec<Measure> {
        let (db, reach, mut sizes) = (self.db, self.reach, Vec::new());
        let packing = Packing::of(&self.target, BlockKind::GroupShared, DataLayout::Default);
        let certain = (0..reach.visits.len()).filter(|&visit| reach.visits[visit].is_certain);
        for function in certain.map(|visit| reach.function(visit)).unique() {
            let (scope, ir) = (Scope::of(db, function.def), function.def.body_ir(db));
            for node in &ir.nodes {
                if let NodeKind::Declare(local) = node.kind
                    && ir[local].modifiers.contains(Modifiers::GROUPSHARED)
                    && Liveness::of(db, function.def, Part::Body).is_read(local)
                {
                    let ty = scope.subst(ir[local].ty, &function.args);
                    let size = layout::type_layout(db, reach.root.module, ty, packing, &self.target).size;
                    let site = Some(node.site(function.def, Part::Body));
                    sizes.extend(size.known().map(|value| Measure { value, site }));
                }
            }
        }
        sizes
    }

    /// The bytes that `DispatchMesh` hands on.
    pub(super) fn task_payload(&self) -> Option<Measure> {
        let packing = Packing::of(&self.target, BlockKind::GroupShared, DataLayout::Default);
        greatest(self.reach.uses.iter().filter_map(|reached| {
            let Effect::Intrinsic(name, operands) = reached.found.effect else { return None };
            let (TyKind::Pack(operands), "DispatchMesh") = (operands.kind(), name.as_str()) else { return None };
            let payload =
                layout::type_layout(self.db, self.reach.root.module, *operands.last()?, packing, &self.target);
            Some(Measure { value: payload.size.known()?, site: Some(reached.found.place.site) })
        }))
    }

    /// The attachments, and the declarations of writable resources.
    pub(super) fn fragment_outputs(&self) -> Option<Measure> {
        let is_writable = |index: &&usize| {
            let ty = self.program.variables[**index].layout.without_arrays().ty;
            ty.as_resource().is_some_and(|resource| resource.access != ResourceAccess::Read)
        };
        let resources =
            self.bound.iter().filter(is_writable).map(|&index| Measure { value: 1, site: self.site(index) });
        // Attachments alone have a limit of their own.
        let resources = sum(resources)?;
        Some(resources.map(|count| count + self.locations_taken(Kind::VaryingOutput).map_or(0, |it| it.value)))
    }

    pub(super) fn largest_block(&self, kind: BlockKind) -> Option<Measure> {
        greatest(self.sizes(kind))
    }

    fn sizes(&self, kind: BlockKind) -> impl Iterator<Item = Measure> {
        let blocks = self.blocks().filter(move |(block, _)| block.kind == kind);
        blocks.filter_map(|(block, site)| Some(Measure { value: block.layout.size.known()?, site }))
    }

    /// A pipeline has every set up to the last that is used.
    pub(super) fn sets(&self) -> Option<Measure> {
        greatest(self.slots(Kind::Descriptor, |binding| binding.space + Count::ONE))
    }

    /// One more than the last index of a kind that is used.
    pub(super) fn end_of_slots(&self, kind: Kind) -> Option<Measure> {
        greatest(self.slots(kind, |binding| binding.index + binding.count))
    }

    pub(super) fn slots_taken(&self, kind: Kind) -> Option<Measure> {
        sum(self.slots(kind, |binding| binding.count))
    }

    /// What lies in one of Metal's argument buffers takes no slot of the pipeline.
    fn slots(&self, kind: Kind, number: fn(&Binding) -> Count) -> impl Iterator<Item = Measure> {
        let is_argument_buffer = |holder: &Variable| matches!(&holder.layout.form, Form::Buffer(buffer) if buffer.kind == BlockKind::Argument);
        self.bound.iter().filter_map(move |&index| {
            let binding = self.program.variables[index].bindings.iter().find(|binding| binding.kind == kind)?;
            if self.program.ancestors(index).skip(1).any(is_argument_buffer) {
                return None;
            }
            Some(Measure { value: number(binding).known()?, site: self.site(index) })
        })
    }

    /// How many resources of a kind are used, with all the elements of arrays.
    pub(super) fn descriptors(&self, wanted: Descriptor) -> Option<Measure> {
        sum(self.bound.iter().filter_map(|&index| {
            let variable = &self.program.variables[index];
            let is_combined = variable.layout.without_arrays().ty.as_texture().is_some_and(|it| it.is_combined);
            if descriptor(variable) != Some(wanted) && !(wanted == Descriptor::Sampler && is_combined) {
                return None;
            }
            let mut elements = Count::ONE;
            for holder in self.program.ancestors(index) {
                if let Form::Array { length, .. } = holder.layout.form {
                    elements = elements * length;
                }
            }
            Some(Measure { value: elements.known()?, site: self.site(index) })
        }))
    }

    /// One more than the last location of the inputs or the outputs.
    pub(super) fn end_of_locations(&self, kind: Kind) -> Option<Measure> {
        greatest(
            self.locations(kind)
                .filter_map(|(binding, site)| Some(Measure { value: (binding.index + binding.count).known()?, site })),
        )
    }

    /// As [`Self::end_of_locations`], without the inputs that nothing reads, which SPIR-V leaves out.
    pub(super) fn end_of_read_locations(&self) -> Option<Measure> {
        let variables = &self.signature().variables;
        let is_unread = |site: Option<Site>| variables.iter().any(|it| Some(it.site) == site && !it.is_used);
        let read = self.locations(Kind::VaryingInput).filter(|(_, site)| !is_unread(*site));
        greatest(
            read.filter_map(|(binding, site)| Some(Measure { value: (binding.index + binding.count).known()?, site })),
        )
    }

    pub(super) fn locations_taken(&self, kind: Kind) -> Option<Measure> {
        sum(self.locations(kind).filter_map(|(binding, site)| Some(Measure { value: binding.count.known()?, site })))
    }

    fn locations(&self, kind: Kind) -> impl Iterator<Item = (Binding, Option<Site>)> {
        self.program.variables.iter().enumerate().filter_map(move |(index, variable)| {
            let binding = *variable.bindings.iter().find(|binding| binding.kind == kind)?;
            let is_own = match variable.entry_point {
                Some(entry_point) => entry_point == self.reach.root,
                None => self.usage.has(self.program, index),
            };
            is_own.then(|| (binding, self.site(index)))
        })
    }

    /// The name of the variable, or of the nearest one around it that the user declared.
    fn site(&self, variable: usize) -> Option<Site> {
        self.program.ancestors(variable).find_map(|variable| match variable.origin {
            Origin::Declaration(def) if def.is_builtin() => None,
            origin => origin_site(self.db, origin),
        })
    }
}

fn descriptor(variable: &Variable) -> Option<Descriptor> {
    let layout = variable.layout.without_arrays();
    if let Form::Buffer(buffer) = &layout.form {
        return Some(if buffer.kind == BlockKind::Constant {
            Descriptor::UniformBuffer
        } else {
            Descriptor::StorageBuffer
        });
    }
    match layout.ty.resource_kind()? {
        ResourceKind::Sampler => Some(Descriptor::Sampler),
        ResourceKind::Texture if layout.ty.as_texture()?.is_storage() => Some(Descriptor::StorageTexture),
        ResourceKind::Texture => Some(Descriptor::SampledTexture),
        ResourceKind::SubpassInput => Some(Descriptor::InputAttachment),
        ResourceKind::AccelerationStructure => Some(Descriptor::AccelerationStructure),
        kind if kind.is_storage_buffer() => Some(Descriptor::StorageBuffer),
        _ => None,
    }
}
