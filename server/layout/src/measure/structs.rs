//! Structs: one field after another, unless an attribute says where.

use std::sync::Arc;

use capabilities::Target;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::{Def, Scope, Ty};
use smallvec::SmallVec;
use syntax::Name;
use syntax::ast::{ItemKind, Modifiers, Scalar};

use super::{MAX_TYPES, Measurer, Rules};
use crate::count::Count;
use crate::kind::{Kind, Start, Usage};
use crate::packing::{Extent, Packing};
use crate::types::{Field, Form, TypeLayout};

/// Gathers fields into a struct.
pub(crate) struct StructBuilder {
    packing: Packing,
    /// Where the next field may start.
    next: Count,
    /// The end of the field that ends last.
    end: Count,
    alignment: Count,
    usage: Usage,
    fields: Vec<Field>,
}

impl StructBuilder {
    pub(crate) fn new(packing: Packing, field_count: usize) -> StructBuilder {
        let alignment = packing.least_aggregate_alignment();
        StructBuilder {
            packing,
            next: Count::ZERO,
            end: Count::ZERO,
            alignment,
            usage: Usage::default(),
            fields: Vec::with_capacity(field_count),
        }
    }

    fn next_offset(&self, layout: &TypeLayout) -> Count {
        if layout.has_bytes() { self.packing.offset_after(self.next, layout.extent()) } else { self.next }
    }

    /// Gives the field its bytes, and the next free slots of each kind.
    pub(super) fn push(&mut self, field: Field) {
        let offset = self.next_offset(&field.layout);
        self.push_at(field, offset);
    }

    fn push_at(&mut self, mut field: Field, offset: Count) {
        for (kind, count) in field.layout.usage.iter() {
            if count == Count::Unbounded {
                field.own_space = Some(self.usage.get(Kind::Space));
                self.usage.add(Kind::Space, Count::ONE);
            } else {
                field.starts.set(Start::at(kind, self.usage.get(kind)));
                self.usage.add(kind, count);
            }
        }
        self.put(field, offset);
    }

    /// Gives its bytes to a field that already has its slots.
    pub(crate) fn push_bound(&mut self, field: Field) {
        for start in field.starts.iter() {
            let end = start.index + field.layout.usage.least(start.kind);
            self.usage.set(start.kind, self.usage.least(start.kind).max(end));
        }
        let offset = self.next_offset(&field.layout);
        self.put(field, offset);
    }

    fn put(&mut self, field: Field, offset: Count) {
        if field.layout.has_bytes() {
            // DXC keeps the padding at the end of a nested struct, which slangc's reflection fills.
            let taken = if self.packing == Packing::D3dStructured { field.layout.stride() } else { field.layout.size };
            self.next = offset + taken;
            self.end = self.end.max(offset + field.layout.size);
            self.alignment = self.alignment.max(field.layout.alignment);
        }
        self.usage.inherit(&field.layout.usage);
        self.fields.push(Field { offset, ..field });
    }

    pub(crate) fn usage(&self) -> &Usage {
        &self.usage
    }

    pub(crate) fn finish(mut self, ty: Ty) -> TypeLayout {
        let mut end = Count::ZERO;
        let mut with_bytes: SmallVec<[_; 16]> =
            self.fields.iter_mut().filter(|field| field.layout.has_bytes()).collect();
        with_bytes.sort_by_key(|field| field.offset.known().unwrap_or(u64::MAX));
        for field in with_bytes {
            field.padding = field.offset.less(end);
            end = end.max(field.offset + field.layout.size);
        }
        let size = if self.packing.pads_structs() { self.end.aligned(self.alignment) } else { self.end };
        let assumes = self.fields.iter().find_map(|field| field.layout.assumes);
        let register_fields = self.fields.iter().fold(Count::ZERO, |sum, field| sum + field.layout.register_fields);
        let is_pointers_or_empty = |field: &Field| field.layout.is_all_pointers || !field.layout.has_bytes();
        let is_all_pointers = !size.is_zero() && self.fields.iter().all(is_pointers_or_empty);
        let layout = TypeLayout::new(ty, Extent { size, alignment: self.alignment }, Form::Struct(self.fields));
        TypeLayout { usage: self.usage, assumes, register_fields, is_all_pointers, ..layout }
    }
}

/// Whether a struct's fields become the members of a constant buffer in the generated code, or of a plain struct.
/// HLSL and GLSL can give offsets only to the former.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Members {
    OfBlock,
    OfStruct,
}

/// Bit fields that share one integer.
#[derive(Default)]
struct BitRun {
    first: Option<Def>,
    /// The width of the widest type among them.
    capacity: u64,
    used: u64,
    last_type_width: u64,
}

impl Measurer<'_> {
    pub(super) fn structure(&mut self, ty: Ty, rules: Rules) -> TypeLayout {
        let fields = self.fields_of(ty, rules);
        self.place_fields(fields, rules.packing, Members::OfStruct).finish(ty)
    }

    pub(super) fn tuple(&mut self, ty: Ty, parts: &[(Name, Ty)], rules: Rules) -> TypeLayout {
        let mut builder = StructBuilder::new(rules.packing, parts.len());
        for &(name, part) in parts {
            builder.push(Field::new(name, None, self.measure(part, rules)));
        }
        builder.finish(ty)
    }

    /// The members of a `cbuffer` or a GLSL block that has no instance name.
    pub(crate) fn block_members(&mut self, block: Def, rules: Rules) -> TypeLayout {
        let (scope, db) = (self.scope, self.scope.db);
        let is_member = |def: &Def| scope.kind(*def) == ItemKind::Variable && !def.has(db, Modifiers::STATIC);
        let members = block.children(db).filter(is_member).map(|def| (def, scope.type_of(scope.identity(def))));
        let fields = self.stored_fields(members.collect_vec().into_iter(), rules);
        self.place_fields(fields, rules.packing, Members::OfBlock).finish(Ty::void())
    }

    /// A type as the whole contents of a constant buffer.
    pub(super) fn block_contents(&mut self, ty: Ty, rules: Rules) -> Arc<TypeLayout> {
        let plain = self.measure(ty, rules);
        if !plain.fields().iter().any(|field| is_placed(self.scope, field)) {
            return plain;
        }
        let fields = self.fields_of(ty, rules);
        Arc::new(self.place_fields(fields, rules.packing, Members::OfBlock).finish(ty))
    }

    fn fields_of(&mut self, ty: Ty, rules: Rules) -> Vec<Field> {
        let mut fields = self.stored_fields(own_fields(self.scope, ty), rules);
        if let Some(base) = self.scope.base_struct(ty) {
            fields.insert(0, Field::new(Name::new("$base"), None, self.measure(base, rules)));
        }
        fields
    }

    /// Each declared field, but one integer for each run of bit fields.
    fn stored_fields(&mut self, declared: impl ExactSizeIterator<Item = (Def, Ty)>, rules: Rules) -> Vec<Field> {
        let mut fields = Vec::with_capacity(declared.len());
        let mut run = BitRun::default();
        for (def, ty) in declared {
            let width = self.scope.bindings(def).bit_width().and_then(|written| written.value);
            let (Some(width), Some(scalar)) = (width.map(u64::from), ty.as_scalar()) else {
                self.close_run(&mut run, &mut fields, rules);
                fields.push(Field::new(self.scope.name(def), Some(def), self.measure(ty, rules)));
                continue;
            };
            let type_width = 8 * Packing::Scalar.scalar_bytes(scalar);
            let changes_type = self.target.options.msvc_bit_fields && type_width != run.last_type_width;
            if width == 0 || changes_type || run.used + width > run.capacity.max(type_width) {
                self.close_run(&mut run, &mut fields, rules);
            }
            run = BitRun {
                first: run.first.or(Some(def)),
                capacity: run.capacity.max(type_width),
                used: run.used + width,
                last_type_width: type_width,
            };
        }
        self.close_run(&mut run, &mut fields, rules);
        fields
    }

    fn close_run(&mut self, run: &mut BitRun, fields: &mut Vec<Field>, rules: Rules) {
        const PREFIX: &str = "$bit_field_backing_";
        let BitRun { first: first @ Some(_), capacity, .. } = std::mem::take(run) else { return };
        let scalar = match capacity {
            ..=8 => Scalar::UInt8,
            16 => Scalar::UInt16,
            32 => Scalar::UInt,
            _ => Scalar::UInt64,
        };
        let earlier = fields.iter().filter(|field| field.name.starts_with(PREFIX)).count();
        fields.push(Field::new(
            Name::new(&format!("{PREFIX}{earlier}")),
            first,
            self.measure(Ty::scalar(scalar), rules),
        ));
    }

    /// Each target's code generator honours `packoffset` and `[[vk::offset]]` in its own way, or not at all.
    fn place_fields(&mut self, fields: Vec<Field>, packing: Packing, members: Members) -> StructBuilder {
        let scope = self.scope;
        let pack_offset = |field: &Field| Some(Count::from(scope.bindings(field.def?).pack_offset()?.value));
        let vulkan_offset = |field: &Field| Some(Count::from(scope.bindings(field.def?).offset()?.value));
        let mut builder = StructBuilder::new(packing, fields.len());
        self.tells_glsl_from_spirv |= self.target.is_khronos() && fields.iter().any(|field| is_placed(scope, field));
        match (self.target.target, members) {
            // The fields that are not placed follow all those that are.
            (Target::Hlsl, Members::OfBlock) => {
                let ends = fields.iter().filter_map(|field| Some(pack_offset(field)? + field.layout.size));
                let mut free = ends.fold(Count::ZERO, Count::max);
                for field in fields {
                    builder.next = free;
                    if let Some(offset) = pack_offset(&field) {
                        builder.push_at(field, offset);
                    } else {
                        builder.push(field);
                        free = builder.next;
                    }
                }
            }
            (Target::Glsl, Members::OfBlock) => {
                for field in fields {
                    match pack_offset(&field).or(vulkan_offset(&field)) {
                        Some(offset) => builder.push_at(field, offset),
                        None => builder.push(field),
                    }
                }
            }
            // `packoffset` moves only its own field, so others may overlap it (`slang-emit-spirv.cpp`).
            (Target::Spirv, _) => {
                for field in fields {
                    let natural = match vulkan_offset(&field) {
                        Some(offset) => offset.aligned(field.layout.alignment),
                        None => builder.next_offset(&field.layout),
                    };
                    let (offset, next) = (pack_offset(&field).unwrap_or(natural), natural + field.layout.size);
                    builder.push_at(field, offset);
                    builder.next = next;
                }
            }
            (Target::Wgsl, _) if fields.iter().any(|field| vulkan_offset(field).is_some()) => {
                let wanted = fields.iter().map(vulkan_offset).collect_vec();
                align_towards(&mut builder, fields, &wanted);
            }
            _ => fields.into_iter().for_each(|field| builder.push(field)),
        }
        builder
    }
}

/// Whether `packoffset` or `[[vk::offset]]` says where it goes.
fn is_placed(scope: Scope<'_>, field: &Field) -> bool {
    let Some(def) = field.def else { return false };
    let bindings = scope.bindings(def);
    !scope.item(def).decorations.attributes.is_empty() && bindings.pack_offset().or(bindings.offset()).is_some()
}

/// WGSL has no offsets. slangc gives each field the greatest `@align` that its intended offset and its struct allow,
/// which moves it only so far (`slang-emit-wgsl.cpp`).
fn align_towards(builder: &mut StructBuilder, fields: Vec<Field>, wanted: &[Option<Count>]) {
    let whole = fields.iter().fold(builder.alignment, |alignment, field| alignment.max(field.layout.alignment));
    let mut intended_end = Count::ZERO;
    for (field, wanted) in fields.into_iter().zip(wanted) {
        let intended = wanted.unwrap_or(intended_end).aligned(field.layout.alignment);
        intended_end = intended + field.layout.size;
        let alignment = match (intended, whole) {
            (Count::Known(intended), Count::Known(whole)) => Count::Known(1 << (intended | whole).trailing_zeros()),
            _ => intended + whole,
        };
        builder.push_at(field, builder.next.aligned(alignment));
    }
}

/// Without those that it inherits.
pub(super) fn own_fields(scope: Scope<'_>, ty: Ty) -> impl ExactSizeIterator<Item = (Def, Ty)> + use<> {
    let inherited = scope.base_struct(ty).map_or(0, |base| scope.fields(base).len());
    let fields = scope.fields(ty);
    (inherited..fields.len()).map(move |index| (fields[index].0.def, fields[index].1))
}

/// Whether it is a struct whose every field has a semantic, or is such a struct.
pub fn has_semantics_throughout(scope: Scope<'_>, ty: Ty) -> bool {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if !seen.insert(ty) {
            continue;
        }
        let fields = own_fields(scope, ty);
        if fields.len() == 0 || seen.len() > MAX_TYPES {
            return false;
        }
        let unmarked = fields.filter(|(def, _)| scope.bindings(*def).semantic().is_none());
        pending.extend(unmarked.map(|(_, ty)| ty));
    }
    true
}
