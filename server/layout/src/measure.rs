//! From a type to its [`TypeLayout`]. The rules are those of `slang-type-layout.cpp` and `slang-ir-layout.cpp`.

mod resources;
mod structs;
mod varyings;

use std::cell::RefCell;
use std::sync::Arc;

use capabilities::Target;
use rustc_hash::{FxBuildHasher, FxHashMap};
use semantics::resource::{MatrixOrder, TypeClass};
use semantics::{Db, Known, ModuleId, Scope, Shape, Ty, TyKind, UNSIZED};
use syntax::Name;
use syntax::ast::{ItemKind, Scalar};

pub(crate) use self::resources::Contents;
pub(crate) use self::structs::StructBuilder;
pub use self::structs::has_semantics_throughout;
use self::varyings::Validity;
pub(crate) use self::varyings::{Flow, SharedVaryings};
use crate::count::{Assumption, Count, Dependency};
use crate::kind::{Kind, Usage};
use crate::options::LayoutTarget;
use crate::packing::{BlockKind, Extent, POINTER_BYTES, Packing, dxc_matrix};
use crate::types::{Field, Form, Number, TypeLayout};

/// The compiler's own limit. A generic struct can hold ever new instances of itself.
const MAX_DEPTH: usize = 128;
/// Such a struct can also hold two of them, and so more types than there is time for.
const MAX_TYPES: usize = 1 << 16;
/// Those of a small shader, for which the table then never grows.
const USUAL_TYPES: usize = 14;
/// No vector or matrix that a target accepts comes near it.
const MAX_COMPONENTS: u64 = 1 << 16;

/// A type and its rules, whether the target is HLSL, and its order of matrices.
type NumberKey = (Ty, Rules, bool, MatrixOrder);

thread_local! {
    /// Most fields are of a few such types, which lie alike in every program.
    static PLAIN_NUMBERS: RefCell<FxHashMap<NumberKey, Arc<TypeLayout>>> = RefCell::default();
}

/// How a type lies under a packing, with `extern` declarations as `module`'s program defines them.
pub fn type_layout(db: &dyn Db, module: ModuleId, ty: Ty, packing: Packing, target: &LayoutTarget) -> Arc<TypeLayout> {
    let mut measurer = Measurer::new(db, module, target);
    measurer.measure(ty, measurer.rules(packing))
}

/// A struct with no name, whose fields have these layouts: for trying out another order or more padding.
pub fn arrange(packing: Packing, fields: impl IntoIterator<Item = Arc<TypeLayout>>) -> TypeLayout {
    let fields = fields.into_iter();
    let mut builder = StructBuilder::new(packing, fields.size_hint().0);
    for layout in fields {
        builder.push(Field::new(Name::default(), None, layout));
    }
    builder.finish(Ty::void())
}

/// All that a type's layout depends on, besides the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rules {
    pub(crate) packing: Packing,
    pub(crate) matrices: Matrices,
    pub(crate) data: Data,
    pub(crate) within: Within,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Matrices {
    /// The order of those that name none.
    Default(MatrixOrder),
    /// Memory that the host never sees keeps the language's own order, whatever is asked for.
    AlwaysRows,
}

/// What numbers take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Data {
    Bytes,
    /// As in a specialisation constant, or a global `in` or `out` variable.
    Slots(Kind),
}

/// What surrounds a resource, where that changes what it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Within {
    Program,
    /// On Metal, a resource in a parameter block is a handle in its bytes.
    ArgumentBuffer,
    /// Inside a parameter block or push constants, slangc numbers WGSL's resources as Vulkan's. A combined sampler
    /// then gets one binding, though it takes two.
    VulkanBlock,
}

pub(crate) struct Measurer<'a> {
    pub(crate) scope: Scope<'a>,
    pub(crate) target: &'a LayoutTarget,
    /// None while the type is being measured.
    layouts: FxHashMap<(Ty, Rules), Option<Arc<TypeLayout>>>,
    depth: usize,
    /// The types of the varyings around the current one.
    open_varyings: Vec<Ty>,
    varyings_measured: usize,
    pub(crate) shared_varyings: SharedVaryings,
    /// Of the varying that is being measured.
    validity: Validity,
    /// It has met something that those two targets lay out differently.
    pub(crate) tells_glsl_from_spirv: bool,
}

impl<'a> Measurer<'a> {
    pub(crate) fn new(db: &'a dyn Db, module: ModuleId, target: &'a LayoutTarget) -> Measurer<'a> {
        let scope = Scope::of_module(db, module);
        let layouts = FxHashMap::with_capacity_and_hasher(USUAL_TYPES, FxBuildHasher);
        let shared_varyings = SharedVaryings::default();
        Measurer {
            scope,
            target,
            layouts,
            depth: 0,
            open_varyings: Vec::new(),
            varyings_measured: 0,
            shared_varyings,
            validity: Validity::AllTargets,
            tells_glsl_from_spirv: false,
        }
    }

    pub(crate) fn rules(&self, packing: Packing) -> Rules {
        let matrices = Matrices::Default(self.target.matrix_order());
        Rules { packing, matrices, data: Data::Bytes, within: Within::Program }
    }

    pub(crate) fn measure(&mut self, ty: Ty, rules: Rules) -> Arc<TypeLayout> {
        if self.depth < MAX_DEPTH && is_plain_number(ty) {
            let key = (ty, rules, self.target.target == Target::Hlsl, self.target.matrix_order());
            let measure = || Arc::new(self.numeric(ty, rules).expect("it is a number"));
            return PLAIN_NUMBERS.with_borrow_mut(|known| known.entry(key).or_insert_with(measure).clone());
        }
        match self.layouts.get(&(ty, rules)) {
            Some(Some(layout)) => return layout.clone(),
            Some(None) => return Arc::new(unknown_type(ty, Dependency::Error)),
            None if self.depth >= MAX_DEPTH || self.layouts.len() >= MAX_TYPES => {
                return Arc::new(unknown_type(ty, Dependency::TooLarge));
            }
            None => {}
        }
        self.layouts.insert((ty, rules), None);
        self.depth += 1;
        let layout = Arc::new(self.measure_anew(ty, rules));
        self.depth -= 1;
        self.layouts.insert((ty, rules), Some(layout.clone()));
        layout
    }

    fn measure_anew(&mut self, ty: Ty, rules: Rules) -> TypeLayout {
        if let Some((element, length)) = ty.as_array() {
            let element = self.measure(element, rules);
            let (length, assumes) = self.length(length);
            return assuming(self.array(ty, element, length, rules.packing), assumes);
        }
        if let Some(layout) = self.numeric(ty, rules) {
            return layout;
        }
        if let Some(resource) = ty.as_resource() {
            return self.resource(ty, resource, rules);
        }
        match (ty.kind(), self.scope.kind_of(ty)) {
            (_, Some(ItemKind::Interface)) => self.interface(ty),
            (_, Some(ItemKind::Enum)) => self.like(ty, self.scope.enum_tag(ty).unwrap_or(Ty::error()), rules),
            (TyKind::Named(named), Some(ItemKind::Struct)) if named.def.is_builtin() => self.builtin(ty, rules),
            (TyKind::Named(named), Some(ItemKind::Struct)) => match self.scope.linked_type(ty) {
                None => unknown_type(ty, Dependency::Type(ty)),
                Some(linked) if linked == ty => self.structure(ty, rules),
                Some(linked) => assuming(self.like(ty, linked, rules), Some(Assumption::Linked(named.def))),
            },
            (TyKind::Associated(_), _) if self.scope.primal_of(ty).is_some() => self.structure(ty, rules),
            (TyKind::Param(_) | TyKind::Associated(_), _) | (_, Some(ItemKind::GlobalTypeParam)) => {
                unknown_type(ty, Dependency::Type(ty))
            }
            (TyKind::Error, _) => unknown_type(ty, Dependency::Error),
            _ => unknown_size(ty, Dependency::Opaque(ty)),
        }
    }

    /// The layout of `ty`, which is stored as a `stored`.
    fn like(&mut self, ty: Ty, stored: Ty, rules: Rules) -> TypeLayout {
        TypeLayout { ty, ..TypeLayout::clone(&self.measure(stored, rules)) }
    }

    /// The value of an array's length or the like, once the program is linked.
    pub(crate) fn length(&self, value: Ty) -> (Count, Option<Assumption>) {
        if let Some(length @ 0..UNSIZED) = value.as_int() {
            return (Count::Known(length as u64), None);
        }
        let linked = self.scope.linked_value(value);
        let count = match linked.as_int() {
            Some(UNSIZED) => Count::Unbounded,
            Some(length) => u64::try_from(length).map_or(Count::Unknown(Dependency::Error), Count::Known),
            None if linked.has_errors() => Count::Unknown(Dependency::Error),
            None => {
                let is_open = |part: &Ty| matches!(part.kind(), TyKind::Constant(_) | TyKind::Param(_));
                Count::Unknown(Dependency::Value(linked.walk().find(is_open).unwrap_or(linked)))
            }
        };
        let constant = value.walk().find_map(|part| match part.kind() {
            TyKind::Constant(constant) => Some(constant.def),
            _ => None,
        });
        (count, count.known().and(constant).map(Assumption::Linked))
    }

    /// None unless it is a scalar, vector or matrix.
    fn numeric(&self, ty: Ty, rules: Rules) -> Option<TypeLayout> {
        let (element, shape) = ty.shape();
        let (rows, columns) = match shape {
            Shape::Scalar => (Ty::int(1), Ty::int(1)),
            Shape::Vector(length) => (Ty::int(1), length),
            Shape::Matrix { rows, columns, .. } => (rows, columns),
        };
        let scalar = match (element.as_scalar(), element.class()) {
            (Some(scalar), _) => scalar,
            (_, Some(TypeClass::BFloat16)) => Scalar::UInt16,
            (_, Some(TypeClass::Float8)) => Scalar::UInt8,
            _ if shape == Shape::Scalar => return None,
            _ => match self.scope.enum_tag(element).and_then(Ty::as_scalar) {
                Some(tag) => tag,
                None if element.has_errors() => return Some(unknown_size(ty, Dependency::Error)),
                None => return Some(unknown_size(ty, Dependency::Type(element))),
            },
        };
        let ((rows, assumed_rows), (columns, assumed_columns)) = (self.length(rows), self.length(columns));
        let (Count::Known(rows @ ..MAX_COMPONENTS), Count::Known(columns @ ..MAX_COMPONENTS)) = (rows, columns) else {
            return Some(unknown_size(ty, (rows + columns).dependency().unwrap_or(Dependency::TooLarge)));
        };

        let element = Number { scalar, bytes: rules.packing.scalar_bytes(scalar) };
        let order = match rules.matrices {
            Matrices::Default(default) => ty.matrix_order().unwrap_or(default),
            Matrices::AlwaysRows => MatrixOrder::RowMajor,
        };
        let (vectors, length) = match (shape, order) {
            (Shape::Matrix { .. }, MatrixOrder::ColumnMajor) => (columns, rows),
            _ => (rows, columns),
        };
        let vector = rules.packing.vector(scalar, length);
        let (extent, form) = match shape {
            Shape::Scalar => (vector, Form::Scalar(element)),
            Shape::Vector(_) => (vector, Form::Vector { element, length }),
            Shape::Matrix { .. } => {
                // A matrix of the other order becomes an array of vectors.
                let is_for_dxc = self.target.target == Target::Hlsl && order == self.target.matrix_order();
                let (extent, stride) = match rules.packing {
                    Packing::D3dConstant if is_for_dxc => dxc_matrix(scalar, vectors, length),
                    packing => packing.array(vector, Count::Known(vectors)),
                };
                (extent, Form::Matrix { element, rows, columns, order, stride })
            }
        };
        let layout = match rules.data {
            Data::Bytes => TypeLayout::new(ty, extent, form),
            Data::Slots(kind) => {
                let slots = match kind {
                    _ if extent.size.is_zero() => 0,
                    Kind::SpecializationConstant => vectors * length,
                    _ => vectors,
                };
                TypeLayout { form, ..TypeLayout::of_slots(ty, Usage::of(kind, Count::Known(slots))) }
            }
        };
        Some(assuming(layout, assumed_rows.or(assumed_columns)))
    }

    pub(crate) fn array(&self, ty: Ty, element: Arc<TypeLayout>, length: Count, packing: Packing) -> TypeLayout {
        let (mut extent, stride) = packing.array(element.extent(), length);
        if length == Count::Unbounded && self.target.is_kernel_language() {
            // An address and a count.
            extent = Extent::new(2 * POINTER_BYTES, POINTER_BYTES);
        }
        let is_of_structs = matches!(element.without_arrays().form, Form::Struct(_));
        let mut usage = Usage::default();
        usage.inherit(&element.usage);
        for (kind, count) in element.usage.iter() {
            if self.target.has_descriptor_sets() && kind.is_in_a_space() || kind == Kind::Descriptor {
                usage.add(kind, count);
            } else if !(length == Count::Unbounded && is_of_structs && kind.register_class().is_some()) {
                usage.add(kind, count * length);
            }
        }
        if length == Count::Unbounded && is_of_structs {
            usage.add(Kind::Space, element.register_fields);
        }
        let TypeLayout { assumes, register_fields, is_all_pointers, .. } = *element;
        let layout = TypeLayout::new(ty, extent, Form::Array { element, length, stride });
        TypeLayout { usage, assumes, register_fields, is_all_pointers, ..layout }
    }

    /// Two identifiers of eight bytes, then the value.
    fn interface(&self, ty: Ty) -> TypeLayout {
        const HEADER_BYTES: u64 = 16;
        const DEFAULT_VALUE_BYTES: u64 = 16;
        let value = self.scope.any_value_size(ty).map_or(DEFAULT_VALUE_BYTES, u64::from);
        let mut layout = TypeLayout::new(ty, Extent::new(HEADER_BYTES + value, 4), Form::Opaque);
        layout.usage.mentions_interface = true;
        layout.usage.holds_interface = true;
        assuming(layout, Some(Assumption::Interface(ty)))
    }

    fn builtin(&mut self, ty: Ty, rules: Rules) -> TypeLayout {
        if let Some(pointer) = ty.as_pointer() {
            self.tells_glsl_from_spirv = true;
            let packing = Packing::of(self.target, BlockKind::Pointee, pointer.layout);
            let address = self.like(ty, Ty::scalar(Scalar::UInt64), rules);
            return match self.target.target {
                // HLSL has no pointers, and slangc leaves no room for one in a constant buffer.
                Target::Hlsl if rules.packing == Packing::D3dConstant => TypeLayout::of_slots(ty, Usage::default()),
                Target::Hlsl | Target::Wgsl => address,
                _ => TypeLayout {
                    form: Form::Pointer { pointee: pointer.pointee, packing },
                    is_all_pointers: true,
                    ..address
                },
            };
        }
        if let Some(stored) = self.stored_as(ty) {
            return self.like(ty, stored, rules);
        }
        if let Some(parts) = self.parts(ty) {
            return self.tuple(ty, &parts, rules);
        }
        if let Some(&[value, has_value]) = ty.args_of(Known::Conditional) {
            let (has_value, assumes) = self.length(has_value);
            let layout = match has_value {
                Count::ZERO => TypeLayout::of_slots(ty, Usage::default()),
                Count::Unknown(dependency) => unknown_type(ty, dependency),
                _ => self.like(ty, value, rules),
            };
            return assuming(layout, assumes);
        }
        if ty.is(Known::TensorView) {
            // An address, five strides, five sizes and their count.
            return TypeLayout::new(ty, Extent::new(56, POINTER_BYTES), Form::Opaque);
        }
        let is_intrinsic = ty.as_named().is_some_and(|named| {
            let decorations = &self.scope.item(named.def).decorations;
            decorations.attribute("__intrinsic_type").is_some() || decorations.attribute("__magic_type").is_some()
        });
        if is_intrinsic && self.scope.fields(ty).is_empty() {
            return unknown_size(ty, Dependency::Opaque(ty));
        }
        self.structure(ty, rules)
    }

    /// The type that takes the place of a built-in wrapper.
    fn stored_as(&self, ty: Ty) -> Option<Ty> {
        if let Some(&[value]) = ty.args_of(Known::Atomic) {
            return Some(value);
        }
        if let Some(&[resource]) = ty.args_of(Known::DescriptorHandle) {
            return Some(match self.target.target {
                _ if self.target.has_wide_handles => Ty::scalar(Scalar::UInt64),
                Target::Metal | Target::Cuda | Target::Cpp => resource,
                _ => Ty::shaped(Ty::scalar(Scalar::UInt), Shape::Vector(Ty::int(2))),
            });
        }
        let &[value] = ty.args_of(Known::Optional)? else { return None };
        let has_null = value.as_pointer().is_some() || value.is(Known::Optional) || self.scope.is_interface(value);
        has_null.then_some(value)
    }

    /// The fields of a built-in type that becomes a struct, named as in the generated code.
    fn parts(&self, ty: Ty) -> Option<Vec<(Name, Ty)>> {
        if let Some(&[value]) = ty.args_of(Known::Optional) {
            return Some(vec![(Name::new("value"), value), (Name::new("hasValue"), Ty::bool())]);
        }
        if let Some(&[primal]) = ty.args_of(Known::DifferentialPair) {
            let differential = self.scope.differential(primal).unwrap_or(Ty::error());
            return Some(vec![(Name::new("primal"), primal), (Name::new("differential"), differential)]);
        }
        let elements = ty.args_of(Known::Tuple)?.first()?.pack_elements();
        Some(elements.iter().enumerate().map(|(index, ty)| (Name::new(&format!("_{index}")), *ty)).collect())
    }
}

/// A scalar, or a vector or matrix of them, with sizes that no program can change.
fn is_plain_number(ty: Ty) -> bool {
    let is_small = |size: Ty| matches!(size.as_int(), Some(1..=4));
    let (element, shape) = ty.shape();
    element.as_scalar().is_some()
        && match shape {
            Shape::Scalar => true,
            Shape::Vector(length) => is_small(length),
            Shape::Matrix { rows, columns, .. } => is_small(rows) && is_small(columns),
        }
}

fn assuming(layout: TypeLayout, assumption: Option<Assumption>) -> TypeLayout {
    TypeLayout { assumes: assumption.or(layout.assumes), ..layout }
}

/// Data, of a size that is not known.
#[cold]
fn unknown_size(ty: Ty, dependency: Dependency) -> TypeLayout {
    let unknown = Count::Unknown(dependency);
    TypeLayout::new(ty, Extent { size: unknown, alignment: unknown }, Form::Opaque)
}

/// Anything at all: it may hold resources too.
#[cold]
fn unknown_type(ty: Ty, dependency: Dependency) -> TypeLayout {
    let mut layout = unknown_size(ty, dependency);
    layout.usage.doubt = Some(dependency);
    layout
}
