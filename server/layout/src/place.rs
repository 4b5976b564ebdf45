//! Walks down from each bound parameter, and sums the relative numbers on the way.

use std::sync::Arc;

use capabilities::Target;
use compact_str::CompactString;
use rustc_hash::FxHashSet;
use semantics::resource::DataLayout;
use semantics::{Def, ModuleId, Ty};
use smallvec::SmallVec;
use syntax::{Name, name};

use crate::bind::{BoundProgram, EntryPoint, ImplicitBuffer};
use crate::count::Count;
use crate::declarations::{Declaration, declarations};
use crate::kind::{Binding, Kind, Start, Starts, Usage};
use crate::measure::{Matrices, Measurer, Rules};
use crate::packing::{BlockKind, Packing};
use crate::program::{Block, Bytes, Origin, ProgramLayout, Variable};
use crate::types::{Buffer, Field, Form, TypeLayout};

/// Twenty structs that each hold two of the last have a million fields.
const MAX_VARIABLES: usize = 100_000;
/// Those of a small shader, for which the list then never grows.
const USUAL_VARIABLES: usize = 32;
/// A generic struct can point at ever new instances of itself.
const MAX_POINTER_DEPTH: usize = 16;

pub(crate) fn place(measurer: &mut Measurer<'_>, modules: &[ModuleId], bound: BoundProgram) -> ProgramLayout {
    let program = ProgramLayout { variables: Vec::with_capacity(USUAL_VARIABLES), ..ProgramLayout::default() };
    let mut placer = Placer { measurer, program, pointees: FxHashSet::default() };
    let mut top = Place::default();
    if let Some(buffer) = &bound.global_buffer {
        top.block = Some(placer.implicit_buffer("$Globals".into(), buffer, None));
    }
    for global in &bound.globals {
        let name = global.field.name;
        let index = placer.parameter(name.as_str().into(), Origin::Declaration(global.def), &global.field, &top);
        if let (Some(start), Some(index)) = (global.reflected_only, index) {
            placer.program.variables[index].reflected_only.push(binding(start, start.kind, Count::ONE));
        }
    }
    for entry_point in &bound.entry_points {
        placer.entry_point(entry_point);
    }
    let db = placer.measurer.scope.db;
    for declared in modules.iter().flat_map(|module| &declarations(db, *module).group_shared) {
        placer.group_shared(declared);
    }
    ProgramLayout { claims: bound.claims, ..placer.program }
}

/// Where the walk stands.
#[derive(Clone)]
struct Place {
    parent: Option<usize>,
    entry_point: Option<Def>,
    block: Option<usize>,
    offset: Count,
    starts: Starts,
    /// For each kind that is in a space, the start of the innermost variable that takes it. A parameter block in one
    /// should count from zero, but in the generated code its resources count from there (`slang-ir-legalize-types.cpp`).
    outer_starts: Starts,
    /// The space of the kinds that `starts` lacks, and whether it was asked for.
    space: Count,
    is_space_explicit: bool,
    /// The product of the lengths of the arrays around.
    repeats: Count,
    /// False in a structured buffer and behind a pointer, where nothing is bound.
    binds: bool,
    /// It is in a parameter block that has a space.
    is_in_block_space: bool,
    pointer_depth: usize,
}

impl Default for Place {
    fn default() -> Place {
        Place {
            parent: None,
            entry_point: None,
            block: None,
            offset: Count::ZERO,
            starts: Starts::default(),
            outer_starts: Starts::default(),
            space: Count::ZERO,
            is_space_explicit: false,
            repeats: Count::ONE,
            binds: true,
            is_in_block_space: false,
            pointer_depth: 0,
        }
    }
}

impl Place {
    fn start(&self, kind: Kind) -> Start {
        match self.starts.find(kind) {
            Some(start) => start,
            None if kind.is_in_a_space() => {
                Start { kind, space: self.space, index: Count::ZERO, is_explicit: self.is_space_explicit }
            }
            None => Start::at(kind, Count::ZERO),
        }
    }

    fn at_field(&self, field: &Field) -> Place {
        let mut place = self.clone();
        place.offset = self.offset + field.offset;
        for relative in field.starts.iter() {
            let base = self.start(relative.kind);
            // An array of structs becomes an array for each field, one after another.
            let is_split = relative.kind.register_class().is_some() && self.repeats != Count::Unbounded;
            let start = Start {
                kind: relative.kind,
                space: base.space + relative.space,
                index: base.index + if is_split { relative.index * self.repeats } else { relative.index },
                is_explicit: base.is_explicit || relative.is_explicit,
            };
            place.starts.set(start);
            if start.kind.is_in_a_space() {
                let space = self.outer_starts.get(start.kind).space + relative.space;
                place.outer_starts.set(Start { space, ..start });
            }
        }
        if let Some(own) = field.own_space {
            // In a parameter block, the generated code counts from the block's own space, not from the one after it.
            let first = self.start(Kind::Space).index.less(Count::Known(self.is_in_block_space.into()));
            let unbounded = field.layout.usage.iter().filter(|(_, count)| *count == Count::Unbounded);
            place.give_space(first + own, unbounded.map(|(kind, _)| kind));
        }
        place
    }

    fn give_space(&mut self, space: Count, kinds: impl Iterator<Item = Kind>) {
        for kind in kinds {
            self.starts.set(Start { space, ..Start::at(kind, Count::ZERO) });
        }
    }

    /// The start of memory that is no part of the pipeline's bindings.
    fn in_data(&self) -> Place {
        let Place { parent, entry_point, pointer_depth, .. } = *self;
        Place { parent, entry_point, pointer_depth, binds: false, ..Place::default() }
    }
}

struct Placer<'a, 'db> {
    measurer: &'a mut Measurer<'db>,
    program: ProgramLayout,
    /// What the current parameter's pointers have led to. Each is listed once, under the first pointer to it.
    pointees: FxHashSet<(Ty, Packing)>,
}

impl Placer<'_, '_> {
    fn entry_point(&mut self, entry_point: &EntryPoint) {
        let def = entry_point.def;
        let name = self.measurer.scope.name(def);
        let mut top = Place { entry_point: Some(def), starts: entry_point.first.clone(), ..Place::default() };
        top.outer_starts = entry_point.first.clone();
        if let Some(slot) = entry_point.buffer.as_ref().and_then(|buffer| buffer.slot) {
            top.outer_starts.set(slot);
        }
        if let Some(buffer) = &entry_point.buffer
            && !entry_point.parameters.iter().any(|parameter| has_varying_bytes(&parameter.layout))
        {
            top.block = Some(self.implicit_buffer(joined(&name, ":", "$Params"), buffer, Some(def)));
        }
        for (index, parameter) in entry_point.parameters.iter().enumerate() {
            self.parameter(joined(&name, ":", &parameter.name), Origin::Parameter(def, index), parameter, &top);
        }
        if let Some(result) = &entry_point.result {
            self.parameter(joined(&name, ":", "return"), Origin::Result(def), result, &Place { block: None, ..top });
        }
    }

    /// Returns its block. The parameters in it are not its parts: their paths and parents do not mention it.
    fn implicit_buffer(&mut self, path: CompactString, buffer: &ImplicitBuffer, entry_point: Option<Def>) -> usize {
        let ImplicitBuffer { kind, packing, slot, ref contents } = *buffer;
        let buffer = Buffer { kind, packing, element: contents.clone(), own: Usage::default(), has_space: false };
        let layout = TypeLayout { form: Form::Buffer(buffer), ..TypeLayout::of_slots(Ty::void(), Usage::default()) };
        let name = Name::new(path.rsplit(':').next().unwrap_or_default());
        let place = Place { entry_point, ..Place::default() };
        let index = self.push(path, name, Origin::Implicit, &Arc::new(layout), &place);
        let bindings = slot.map(|slot| self.binding(slot, Count::ONE));
        self.program.variables[index].bindings.extend(bindings);
        self.push_block(kind, packing, index, contents)
    }

    fn group_shared(&mut self, declared: &Declaration) {
        let Declaration { def, name, ty: Some(ty), .. } = *declared else { return };
        let kind = BlockKind::GroupShared;
        let packing = Packing::of(self.measurer.target, kind, DataLayout::Default);
        let rules = Rules { matrices: Matrices::AlwaysRows, ..self.measurer.rules(packing) };
        let layout = self.measurer.measure(ty, rules);
        if self.is_full() || !layout.has_bytes() {
            return;
        }
        let block = self.push_block(kind, packing, self.program.variables.len(), &layout);
        let field = Field::new(name, Some(def), layout);
        let place = Place { block: Some(block), binds: false, ..Place::default() };
        self.parameter(name.as_str().into(), Origin::Declaration(def), &field, &place);
    }

    fn parameter(&mut self, path: CompactString, origin: Origin, field: &Field, top: &Place) -> Option<usize> {
        self.pointees.clear();
        self.variable(path, field.name, origin, &field.layout, &mut top.at_field(field))
    }

    fn is_full(&mut self) -> bool {
        self.program.is_truncated |= self.program.variables.len() >= MAX_VARIABLES;
        self.program.is_truncated
    }

    fn push(
        &mut self,
        path: CompactString,
        name: Name,
        origin: Origin,
        layout: &Arc<TypeLayout>,
        place: &Place,
    ) -> usize {
        let bytes = layout.has_bytes().then_some(Bytes { block: place.block, offset: place.offset, size: layout.size });
        self.program.variables.push(Variable {
            path,
            name,
            parent: place.parent,
            origin,
            entry_point: place.entry_point,
            layout: layout.clone(),
            bytes,
            bindings: SmallVec::new(),
            reflected_only: Vec::new(),
            is_left_unbound: false,
            varying: None,
        });
        self.program.variables.len() - 1
    }

    fn push_block(&mut self, kind: BlockKind, packing: Packing, variable: usize, layout: &Arc<TypeLayout>) -> usize {
        self.program.blocks.push(Block { kind, packing, variable, layout: layout.clone() });
        self.program.blocks.len() - 1
    }

    /// Lists a variable and all its parts. None if there is no more room.
    fn variable(
        &mut self,
        path: CompactString,
        name: Name,
        origin: Origin,
        layout: &Arc<TypeLayout>,
        place: &mut Place,
    ) -> Option<usize> {
        if self.is_full() {
            return None;
        }
        let index = self.push(path, name, origin, layout, place);
        place.parent = Some(index);
        match &layout.form {
            Form::Struct(fields) => self.fields(index, fields, place),
            Form::Array { element, length, .. } => {
                let inside = &mut Place { repeats: place.repeats * *length, ..place.clone() };
                if !matches!(element.form, Form::Struct(_) | Form::Array { .. }) {
                    self.leaf(index, element, inside);
                    return Some(index);
                }
                if layout.ty.stage_array().is_some() {
                    self.program.variables[index].reflected_only = self.bindings(&layout.usage, place).into_vec();
                }
                self.element(index, element, inside);
            }
            _ => self.leaf(index, layout, place),
        }
        Some(index)
    }

    fn fields(&mut self, parent: usize, fields: &[Field], place: &Place) {
        // In an array with no length, each field that takes registers has a space to itself.
        let mut space = place.start(Kind::Space).index;
        self.program.variables.reserve(fields.len());
        for field in fields {
            let mut inside = place.at_field(field);
            if place.repeats == Count::Unbounded && !self.measurer.target.has_descriptor_sets() {
                let registers = field.layout.usage.iter().map(|(kind, _)| kind).filter(|kind| kind.is_in_a_space());
                inside.give_space(space, registers);
                inside.starts.set(Start::at(Kind::Space, space));
                space = space + field.layout.register_fields;
            }
            let path = joined(&self.program.variables[parent].path, ".", &field.name);
            self.variable(
                path,
                field.name,
                field.def.map_or(Origin::Implicit, Origin::Declaration),
                &field.layout,
                &mut inside,
            );
        }
    }

    fn element(&mut self, parent: usize, layout: &Arc<TypeLayout>, place: &mut Place) {
        let path = joined(&self.program.variables[parent].path, "", "[]");
        self.variable(path, name!("[]"), Origin::Implicit, layout, place);
    }

    /// A variable that is no struct. If it is an array, `layout` is that of its elements.
    fn leaf(&mut self, index: usize, layout: &TypeLayout, place: &mut Place) {
        self.program.variables[index].varying = self.program.variables[index].layout.varying;
        match &layout.form {
            Form::Buffer(buffer) => self.buffer(index, buffer, place),
            &Form::Pointer { pointee, packing } => {
                if place.pointer_depth < MAX_POINTER_DEPTH && self.pointees.insert((pointee, packing)) {
                    let layout = self.measurer.measure(pointee, self.measurer.rules(packing));
                    *place = Place { pointer_depth: place.pointer_depth + 1, ..place.in_data() };
                    place.block =
                        layout.has_bytes().then(|| self.push_block(BlockKind::Pointee, packing, index, &layout));
                    self.element(index, &layout, place);
                }
            }
            _ => {
                // Only registers and attachments are counted again for each array around.
                let is_repeated = layout.usage.iter().any(|(kind, _)| kind.is_in_a_space());
                let whole = &self.program.variables[index].layout;
                let mut bindings = self.bindings(if is_repeated { &layout.usage } else { &whole.usage }, place);
                let target = self.measurer.target.target;
                let is_combined =
                    layout.varying.is_none() && layout.ty.as_texture().is_some_and(|texture| texture.is_combined);
                if target == Target::Wgsl && is_combined {
                    bindings.iter_mut().for_each(|binding| binding.count = Count::Known(2));
                }
                let variable = &mut self.program.variables[index];
                // Only a global keeps its binding when it is split into a texture and a sampler.
                let loses_it_when_split = is_combined && (variable.parent.is_some() || variable.entry_point.is_some());
                let is_unbound = match target {
                    Target::Hlsl | Target::Wgsl => loses_it_when_split,
                    Target::Metal => loses_it_when_split || layout.ty.is_resource() && place.repeats != Count::ONE,
                    _ => false,
                };
                variable.is_left_unbound = is_unbound && !bindings.is_empty();
                variable.bindings = bindings;
            }
        }
    }

    fn buffer(&mut self, index: usize, buffer: &Buffer, place: &mut Place) {
        if buffer.has_space {
            let Start { index: space, is_explicit, .. } = place.start(Kind::Space);
            place.starts = Starts::default();
            place.starts.set(Start::at(Kind::Space, space + Count::ONE));
            (place.space, place.is_space_explicit) = (space, is_explicit);
            (place.is_in_block_space, place.repeats) = (true, Count::ONE);
        }
        self.program.variables[index].bindings = self.bindings(&buffer.own, place);
        if buffer.has_space {
            for outer in place.outer_starts.clone().iter().filter(|outer| outer.kind.is_in_a_space()) {
                let start = place.start(outer.kind);
                let space = if outer.space.is_zero() { start.space } else { outer.space };
                place.starts.set(Start { space, index: outer.index, ..start });
            }
        }
        for (kind, count) in buffer.own.iter() {
            let start = place.start(kind);
            place.starts.set(Start { index: start.index + count, ..start });
        }
        if matches!(buffer.kind, BlockKind::Structured | BlockKind::Storage) {
            *place = place.in_data();
        }
        let contents = &buffer.element;
        place.block = contents.has_bytes().then(|| self.push_block(buffer.kind, buffer.packing, index, contents));
        place.offset = Count::ZERO;
        match &contents.form {
            Form::Struct(fields) if buffer.kind != BlockKind::Structured => self.fields(index, fields, place),
            _ => self.element(index, contents, place),
        }
    }

    fn bindings(&self, usage: &Usage, place: &Place) -> SmallVec<[Binding; 1]> {
        let mut bindings = SmallVec::new();
        for (kind, count) in usage.iter().filter(|(kind, _)| place.binds && *kind != Kind::Space) {
            let is_repeated = kind == Kind::InputAttachment
                || kind.register_class().is_some() && !self.measurer.target.has_descriptor_sets();
            bindings.push(self.binding(place.start(kind), if is_repeated { count * place.repeats } else { count }));
        }
        bindings
    }

    fn binding(&self, start: Start, count: Count) -> Binding {
        let is_descriptor = start.kind.is_in_a_space() && self.measurer.target.has_descriptor_sets();
        binding(start, if is_descriptor { Kind::Descriptor } else { start.kind }, count)
    }
}

fn binding(start: Start, kind: Kind, count: Count) -> Binding {
    Binding {
        kind,
        reflected_kind: start.kind,
        space: start.space,
        index: start.index,
        count,
        is_explicit: start.is_explicit,
    }
}

/// Several times as fast as `format!`, and every field on every target has a path.
fn joined(outer: &str, separator: &str, name: &str) -> CompactString {
    let mut path = CompactString::with_capacity(outer.len() + separator.len() + name.len());
    path.push_str(outer);
    path.push_str(separator);
    path.push_str(name);
    path
}

fn has_varying_bytes(layout: &TypeLayout) -> bool {
    let layout = layout.without_arrays();
    let first = layout.fields().iter().find(|field| field.layout.has_bytes());
    layout.has_bytes() && (layout.varying.is_some() || first.is_some_and(|field| has_varying_bytes(&field.layout)))
}
