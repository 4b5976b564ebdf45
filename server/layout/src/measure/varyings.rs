//! What passes between stages. The rules are those of `slang-parameter-binding.cpp`.

use std::sync::Arc;

use capabilities::{Stage, Target};
use rustc_hash::FxHashMap;
use semantics::binding::Bindings;
use semantics::resource::{DataLayout, MatrixOrder, StageArray};
use semantics::{Known, Shape, Ty};
use syntax::Name;
use syntax::ast::{ItemKind, Scalar};

use super::structs::{StructBuilder, own_fields};
use super::{Data, MAX_DEPTH, MAX_TYPES, Measurer, Rules, assuming, unknown_type};
use crate::count::{Count, Dependency};
use crate::kind::{Kind, Start, Usage};
use crate::packing::{BlockKind, Extent, Packing};
use crate::program::Origin;
use crate::types::{Field, Form, TypeLayout, Varying};

/// Which way a value passes, and the semantic that the next scalar, vector or matrix in it gets.
#[derive(Clone, Copy)]
pub(crate) struct Flow {
    pub(crate) stage: Stage,
    pub(crate) varying: Varying,
}

impl Flow {
    fn has_semantic(self, name: &str) -> bool {
        self.varying.semantic.is_some_and(|(written, _)| written.eq_ignore_ascii_case(name))
    }

    fn is_system_value(self) -> bool {
        let prefix = self.varying.semantic.and_then(|(name, _)| name.as_str().get(..3));
        prefix.is_some_and(|prefix| prefix.eq_ignore_ascii_case("sv_") || prefix.eq_ignore_ascii_case("nv_"))
    }

    fn skip_semantics(&mut self, count: u64) {
        if let Some((_, index)) = &mut self.varying.semantic {
            *index = index.saturating_add(u32::try_from(count).unwrap_or(u32::MAX));
        }
    }
}

/// The varyings of one program, which most targets lay out alike.
pub(crate) type SharedVaryings = FxHashMap<(Origin, Stage, VaryingRules), Field>;

/// The targets with stages for which a varying's layout holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Validity {
    ThisTarget,
    SameRules,
    AllTargets,
}

/// All that a varying reads of a target with stages, unless it holds for [`Validity::ThisTarget`] alone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct VaryingRules {
    /// None for a varying that has no `[[vk::location]]` in it.
    has_locations: Option<bool>,
    matrices: MatrixOrder,
}

impl Measurer<'_> {
    /// A parameter or a result. Its `starts` hold only what `[[vk::location]]` asks for.
    pub(crate) fn whole_varying(
        &mut self,
        origin: Origin,
        name: Name,
        ty: Ty,
        bindings: Bindings<'_>,
        mut flow: Flow,
    ) -> Field {
        if self.target.is_kernel_language() {
            return self.varying_field(name, ty, bindings, &mut flow);
        }
        let (stage, matrices) = (flow.stage, self.target.matrix_order());
        let key = |has_locations| (origin, stage, VaryingRules { has_locations, matrices });
        let (for_all, for_these) = (key(None), key(Some(self.target.has_locations())));
        if let Some(field) = self.shared_varyings.get(&for_all).or_else(|| self.shared_varyings.get(&for_these)) {
            return field.clone();
        }
        self.validity = Validity::AllTargets;
        let field = self.varying_field(name, ty, bindings, &mut flow);
        match self.validity {
            Validity::AllTargets => _ = self.shared_varyings.insert(for_all, field.clone()),
            Validity::SameRules => _ = self.shared_varyings.insert(for_these, field.clone()),
            Validity::ThisTarget => {}
        }
        field
    }

    fn varying_field(&mut self, name: Name, ty: Ty, bindings: Bindings<'_>, flow: &mut Flow) -> Field {
        // A semantic further out wins.
        let layout = match (flow.varying.semantic, bindings.semantic()) {
            (None, Some(own)) => {
                let semantic = Some((own.value.name, own.value.index));
                self.varying(ty, &mut Flow { varying: Varying { semantic, ..flow.varying }, ..*flow })
            }
            _ => self.varying(ty, flow),
        };
        let mut field = Field::new(name, None, Arc::new(layout));
        let Some(location) = bindings.location() else { return field };
        self.validity = self.validity.min(Validity::SameRules);
        if self.target.has_locations() {
            let space = bindings.index().map_or(Count::ZERO, |index| index.value.into());
            for (kind, _) in field.layout.usage.iter() {
                field.starts.set(Start { kind, space, index: location.value.into(), is_explicit: true });
            }
        }
        field
    }

    /// These layouts are not shared, since each holds its semantics.
    fn varying(&mut self, ty: Ty, flow: &mut Flow) -> TypeLayout {
        self.varyings_measured += 1;
        // One missing brace can make a struct hold itself.
        if self.depth >= MAX_DEPTH || self.varyings_measured >= MAX_TYPES || self.open_varyings.contains(&ty) {
            return unknown_varying(ty, Dependency::TooLarge);
        }
        self.depth += 1;
        self.open_varyings.push(ty);
        let layout = TypeLayout { ty, ..self.varying_by_type(ty, flow) };
        self.open_varyings.pop();
        self.depth -= 1;
        layout
    }

    fn varying_by_type(&mut self, ty: Ty, flow: &mut Flow) -> TypeLayout {
        if let Some((element, length)) = ty.as_array() {
            let (length, assumes) = self.length(length);
            return assuming(self.varying_array(ty, element, length, flow), assumes);
        }
        if let Some(array) = ty.stage_array() {
            return self.stage_array(ty, array, ty.element(), flow);
        }
        if ty.element_scalar().is_some() || ty.as_pointer().is_some() || ty.is(Known::DescriptorHandle) {
            return self.varying_value(ty, flow);
        }
        if let Some(tag) = self.scope.enum_tag(ty) {
            return self.varying(tag, flow);
        }
        if let Some(&[value, has_value]) = ty.args_of(Known::Conditional) {
            return match self.length(has_value) {
                (Count::ZERO, assumes) => assuming(TypeLayout::of_slots(ty, Usage::default()), assumes),
                (Count::Unknown(dependency), _) => unknown_varying(ty, dependency),
                (_, assumes) => assuming(self.varying(value, flow), assumes),
            };
        }
        if let Some(parts) = self.parts(ty) {
            let fields = parts.into_iter().map(|(name, ty)| Field::new(name, None, Arc::new(self.varying(ty, flow))));
            return gather(ty, fields.collect());
        }
        match (self.scope.kind_of(ty), self.scope.linked_type(ty)) {
            _ if ty.has_errors() => unknown_varying(ty, Dependency::Error),
            (Some(ItemKind::Struct), Some(linked)) if linked != ty => self.varying(linked, flow),
            (Some(ItemKind::Struct), Some(_)) => {
                let declared = own_fields(self.scope, ty);
                let mut fields = Vec::with_capacity(declared.len());
                for (def, ty) in declared {
                    let field = self.varying_field(self.scope.name(def), ty, self.scope.bindings(def), flow);
                    fields.push(Field { def: Some(def), ..field });
                }
                gather(ty, fields)
            }
            _ => unknown_varying(ty, Dependency::Type(ty)),
        }
    }

    fn varying_array(&mut self, ty: Ty, element: Ty, length: Count, flow: &mut Flow) -> TypeLayout {
        let length = if length == Count::Unbounded { Count::ZERO } else { length };
        let first_index = flow.varying.semantic.map_or(0, |(_, index)| index);
        let element = self.varying(element, flow);
        let semantics_each = flow.varying.semantic.map_or(0, |(_, index)| index - first_index);
        flow.skip_semantics(length.known().unwrap_or(1).saturating_sub(1).saturating_mul(semantics_each.into()));
        repeated(ty, element, length, length)
    }

    /// Each vertex or primitive has the same locations.
    fn stage_array(&mut self, ty: Ty, array: StageArray, element: Ty, flow: &mut Flow) -> TypeLayout {
        if array == StageArray::Indices {
            self.validity = Validity::ThisTarget;
        }
        let element = match array {
            StageArray::Stream => {
                let varying = Varying { is_input: false, is_output: true, semantic: None };
                self.varying(element, &mut Flow { varying, ..*flow })
            }
            StageArray::Indices if self.target.is_khronos() => TypeLayout::of_slots(element, Usage::default()),
            _ => self.varying(element, flow),
        };
        let length = ty.as_named().and_then(|named| named.args.get(1).copied());
        repeated(ty, element, length.map_or(Count::Unbounded, |length| self.length(length).0), Count::ONE)
    }

    /// A scalar, vector or matrix.
    fn varying_value(&mut self, ty: Ty, flow: &mut Flow) -> TypeLayout {
        let Varying { mut is_input, mut is_output, .. } = flow.varying;
        if flow.is_system_value() {
            let is_target = flow.stage == Stage::Fragment && is_output && flow.has_semantic("sv_target");
            // Vulkan has no built-in for it there, so it passes as a plain value.
            let is_instance = flow.has_semantic("sv_instanceid")
                && (flow.stage == Stage::Fragment && is_input || flow.stage == Stage::Vertex && is_output);
            if is_instance {
                (self.validity, self.tells_glsl_from_spirv) = (Validity::ThisTarget, true);
            }
            let is_passed_on = is_instance && self.target.target == Target::Spirv;
            is_input &= is_passed_on;
            is_output &= is_passed_on || is_target;
        }

        // Only the default order counts here.
        let stored = match ty.shape() {
            (element, Shape::Matrix { rows, columns, .. }) => {
                Ty::shaped(element, Shape::Matrix { rows, columns, layout: Ty::int(0) })
            }
            _ if ty.element_scalar().is_some() || self.target.is_kernel_language() => ty,
            _ => Ty::scalar(Scalar::UInt64),
        };
        let mut layout = if self.target.is_kernel_language() {
            let rules = self.rules(Packing::of(self.target, BlockKind::Kernel, DataLayout::Default));
            // These targets have no stages, and slangc reflects a varying as bytes, with no padding.
            let bytes = self.like(ty, stored, rules);
            let copies = Count::Known(u64::from(is_input) + u64::from(is_output));
            let form =
                if matches!(bytes.form, Form::Pointer { .. } | Form::Buffer(_)) { Form::Opaque } else { bytes.form };
            TypeLayout::new(ty, Extent { size: bytes.size * copies, alignment: Count::ONE }, form)
        } else {
            let rules = Rules { data: Data::Slots(Kind::VaryingInput), ..self.rules(Packing::Scalar) };
            let slots = self.measure(stored, rules);
            let locations = slots.size.max(slots.usage.least(Kind::VaryingInput));
            let mut usage = Usage::default();
            usage.add(Kind::VaryingInput, locations * Count::Known(is_input.into()));
            usage.add(Kind::VaryingOutput, locations * Count::Known(is_output.into()));
            TypeLayout { form: slots.form.clone(), assumes: slots.assumes, ..TypeLayout::of_slots(ty, usage) }
        };
        layout.varying = Some(flow.varying);
        flow.skip_semantics(1);
        layout
    }
}

/// A struct of varyings. A field with no location of its own follows the last one so far.
fn gather(ty: Ty, fields: Vec<Field>) -> TypeLayout {
    let mut builder = StructBuilder::new(Packing::Scalar, fields.len());
    for mut field in fields {
        for (kind, _) in field.layout.usage.iter() {
            if field.starts.find(kind).is_none() {
                field.starts.set(Start::at(kind, builder.usage().get(kind)));
            }
        }
        builder.push_bound(field);
    }
    builder.finish(ty)
}

/// An array that takes what its element does, `times` over.
fn repeated(ty: Ty, element: TypeLayout, length: Count, times: Count) -> TypeLayout {
    let mut usage = Usage::default();
    usage.inherit(&element.usage);
    element.usage.iter().for_each(|(kind, count)| usage.add(kind, count * times));
    let (stride, assumes, varying) = (element.size, element.assumes, element.varying);
    let form = Form::Array { element: Arc::new(element), length, stride };
    let layout = TypeLayout::new(ty, Extent { size: stride * times, alignment: Count::ONE }, form);
    TypeLayout { usage, assumes, varying, ..layout }
}

/// It takes locations, but no bytes.
fn unknown_varying(ty: Ty, dependency: Dependency) -> TypeLayout {
    TypeLayout::of_slots(ty, unknown_type(ty, dependency).usage)
}
