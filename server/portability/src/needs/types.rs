//! What a type holds that a target or a device may not have.

use capabilities::vulkan::StorageClass;
use rustc_hash::FxHashSet;
use semantics::binding::Bindings;
use semantics::resource::{ResourceKind, TypeClass};
use semantics::{Db, Known, ModuleId, Scope, Shape, Ty, TyKind};
use smallvec::{SmallVec, smallvec};
use syntax::ast::{ItemKind, Scalar};

use super::step::{Check, Effect, ResourceDeclaration};
use super::{LARGEST_TYPE, MOST_PARTS};

/// Those of a small struct, for which the lists then never grow.
const USUAL_PARTS: usize = 14;

/// Whether the values behind a pointer count as parts of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pointees {
    Included,
    Excluded,
}

/// A type, and those of the values in it. Resources are listed, but not looked into.
pub(crate) fn parts(scope: Scope<'_>, ty: Ty, pointees: Pointees) -> Vec<Ty> {
    let (mut found, mut seen) = (Vec::with_capacity(USUAL_PARTS), FxHashSet::default());
    seen.reserve(USUAL_PARTS);
    found.push(ty);
    seen.insert(ty);
    for next in 0..MOST_PARTS {
        let Some(&ty) = found.get(next) else { break };
        for part in direct_parts(scope, ty, pointees) {
            if seen.insert(part) {
                found.push(part);
            }
        }
    }
    found
}

fn direct_parts(scope: Scope<'_>, ty: Ty, pointees: Pointees) -> SmallVec<[Ty; 8]> {
    use TypeClass::*;
    if let TyKind::Pack(parts) = ty.kind() {
        return parts.as_slice().into();
    }
    match (ty.class(), scope.kind_of(ty)) {
        (Some(Pointer), _) if pointees == Pointees::Included => smallvec![ty.element()],
        (Some(Container | StageArray(_) | Atomic | CooperativeMatrix | CooperativeVector), _) => {
            smallvec![ty.element()]
        }
        (None, Some(ItemKind::Struct)) if is_bounded(ty) => {
            scope.fields(ty).iter().copied().map(|(_, field)| field).collect()
        }
        (None, Some(ItemKind::Enum)) => scope.enum_tag(ty).into_iter().collect(),
        _ => SmallVec::new(),
    }
}

/// Whether a type is small enough to be worth specialising for. Recursive generics make ever larger ones.
pub(crate) fn is_bounded(ty: Ty) -> bool {
    ty.part_count() <= LARGEST_TYPE
}

/// A constant buffer or a storage buffer, as opposed to a texture or a sampler.
pub(crate) fn is_buffer(ty: Ty) -> bool {
    ty.resource_kind().is_some_and(|kind| kind.is_storage_buffer() || kind == ResourceKind::ConstantBuffer)
}

/// A `ConstantBuffer` or a `ParameterBlock`, which stands for its contents.
pub(crate) fn is_block(ty: Ty) -> bool {
    matches!(ty.resource_kind(), Some(ResourceKind::ConstantBuffer | ResourceKind::ParameterBlock))
}

fn is_unusual(scalar: Scalar) -> bool {
    !matches!(scalar.bits(), 0 | 32)
}

/// Whether some target or device lacks the type itself.
fn is_notable(ty: Ty) -> bool {
    use TypeClass::*;
    if ty.element_scalar().is_some_and(is_unusual) {
        return true;
    }
    !matches!(ty.class(), None | Some(Resource(_) | Container | StageArray(_)))
}

/// A matrix of one row or column, a vector of more than four elements, or either of a struct or the like.
pub(crate) fn has_odd_shape(ty: Ty) -> bool {
    match ty.shape().1 {
        Shape::Scalar => false,
        _ if has_odd_element(ty) => true,
        Shape::Vector(length) => length.as_int() > Some(4),
        Shape::Matrix { rows, columns, .. } => rows.as_int() == Some(1) || columns.as_int() == Some(1),
    }
}

/// For a vector or a matrix: its elements are structs, enums or vectors themselves.
pub(crate) fn has_odd_element(ty: Ty) -> bool {
    let element = ty.shape().0;
    element.as_named().is_some() && !matches!(element.class(), Some(TypeClass::BFloat16 | TypeClass::Float8))
}

/// Whether a value rests on a specialisation constant.
pub(super) fn is_specialised(scope: Scope<'_>, value: Ty) -> bool {
    let is_constant = |part: Ty| match part.kind() {
        TyKind::Constant(constant) => scope.bindings(constant.def).specialization_constant().is_some(),
        _ => false,
    };
    value.as_int().is_none() && value.walk().any(is_constant)
}

pub(super) fn has_specialised_length(scope: Scope<'_>, array: Ty) -> bool {
    array.as_array().is_some_and(|(_, length)| is_specialised(scope, length))
}

/// Whether a value of this type comes from a specialisation constant by an operator or a conversion.
pub(super) fn is_derived_constant(scope: Scope<'_>, value: Ty, ty: Ty) -> bool {
    is_specialised(scope, value)
        && match *value.kind() {
            TyKind::Constant(constant) => scope.type_of(constant) != ty,
            TyKind::Operation(operator, _) => operator.starts_with(|first: char| "+-*/%<>=!&|^~".contains(first)),
            _ => false,
        }
}

/// A scalar, vector or matrix that every target and device has.
pub(crate) fn is_ordinary_number(ty: Ty) -> bool {
    ty.element_scalar().is_some_and(|scalar| !is_unusual(scalar)) && !has_odd_shape(ty)
}

/// The types in a value that not every target and device has.
pub(super) fn notable_parts<'db>(scope: Scope<'db>, ty: Ty) -> &'db [Ty] {
    if is_ordinary_number(ty) {
        return &[];
    }
    &notable(scope.db, TypeKey::new(scope.db, ty)).parts
}

/// Whether a limit kept some of the types in a value from being looked at.
pub(super) fn has_too_many_parts(scope: Scope<'_>, ty: Ty) -> bool {
    !ty.is_builtin() && notable(scope.db, TypeKey::new(scope.db, ty)).is_cut
}

/// None unless it is a type of the user's, or an array of them.
fn of_users_type<'db>(scope: Scope<'db>, ty: Ty) -> Option<&'db Notable> {
    let ty = ty.without_arrays();
    ty.as_named().filter(|named| !named.def.is_builtin())?;
    Some(notable(scope.db, TypeKey::new(scope.db, ty)))
}

/// Whether a value is a resource, or has one among its fields and elements.
pub(crate) fn holds_resource(scope: Scope<'_>, ty: Ty) -> bool {
    of_users_type(scope, ty).map_or_else(|| ty.is_resource(), |notable| notable.has_resource)
}

/// Whether a struct in a value has a field with `[[vk::offset]]`.
pub(crate) fn holds_offsets(scope: Scope<'_>, ty: Ty) -> bool {
    of_users_type(scope, ty).is_some_and(|notable| notable.has_offsets)
}

/// Whether a struct in a value has a field that is marked as coherent, and is no resource.
pub(super) fn holds_coherent_data(scope: Scope<'_>, ty: Ty) -> bool {
    of_users_type(scope, ty).is_some_and(|notable| notable.has_coherent_field && !notable.has_resource)
}

pub(crate) fn holds_atomic(scope: Scope<'_>, ty: Ty) -> bool {
    let parts = notable_parts(scope, ty);
    // What a pointer leads to is among the parts, but is not held.
    parts.iter().any(|part| part.class() == Some(TypeClass::Atomic)) && parts.iter().all(|part| !part.is(Known::Ptr))
}

/// The structs in a value that have fields with semantics or modes of interpolation.
pub(super) fn stage_structs<'db>(scope: Scope<'db>, ty: Ty) -> &'db [Ty] {
    of_users_type(scope, ty).map_or(&[], |notable| &notable.stage_structs)
}

/// The outermost struct in a value that has a base struct.
pub(crate) fn derived_struct(scope: Scope<'_>, ty: Ty) -> Option<Ty> {
    of_users_type(scope, ty)?.derived_struct
}

/// A built-in's generic arguments have been seen by its caller, and its pointers mostly stand for references.
pub(super) fn is_notable_in_builtin(ty: Ty) -> bool {
    !ty.is(Known::Ptr) && !ty.is(Known::DescriptorHandle) && is_notable(ty)
}

// SAFETY: with `revisions = usize::MAX` salsa never frees a key, so none can outlive its slot.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
struct TypeKey {
    #[returns(copy)]
    ty: Ty,
}

#[derive(PartialEq)]
struct Notable {
    parts: Vec<Ty>,
    is_cut: bool,
    has_resource: bool,
    has_offsets: bool,
    has_coherent_field: bool,
    stage_structs: Vec<Ty>,
    derived_struct: Option<Ty>,
}

semantics::query!(fn notable(TypeKey) -> Notable = find_notable);

fn find_notable(db: &dyn Db, key: TypeKey) -> Notable {
    let ty = key.ty(db);
    let scope = home(db, ty);
    let all = parts(scope, ty, Pointees::Included);
    let is_cut = all.len() > MOST_PARTS || !all.iter().all(|part| is_bounded(*part));
    let has_resource = all.iter().any(|part| part.resource_kind().is_some());
    let has_offsets = all.iter().any(|part| has_marked_field(scope, *part, |bindings| bindings.offset().is_some()));
    let has_coherent_field = all.iter().any(|part| has_marked_field(scope, *part, |bindings| bindings.is_coherent()));
    let stage_structs = all.iter().copied().filter(|part| is_stage_struct(scope, *part)).collect();
    let derived_struct =
        all.iter().copied().find(|part| !part.is_builtin() && scope.with_base_structs(*part).len() > 1);
    let parts = all.into_iter().filter(|part| is_notable(*part) || has_odd_shape(*part)).collect();
    Notable { parts, is_cut, has_resource, has_offsets, has_coherent_field, stage_structs, derived_struct }
}

fn is_stage_struct(scope: Scope<'_>, ty: Ty) -> bool {
    has_marked_field(scope, ty, |bindings| bindings.semantic().is_some() || bindings.interpolation().is_some())
}

fn has_marked_field(scope: Scope<'_>, ty: Ty, is_marked: impl Fn(Bindings<'_>) -> bool) -> bool {
    let Some(named) = ty.as_named().filter(|named| !named.def.is_builtin()) else { return false };
    scope.instance_variables(named.def).iter().any(|&field| is_marked(scope.bindings(field)))
}

#[derive(PartialEq)]
struct Storable {
    /// Those whose storage not every target and device has.
    narrow_scalars: Vec<Scalar>,
    has_specialised_length: bool,
    has_flag: bool,
}

semantics::query!(fn storable(TypeKey) -> Storable = find_storable);

fn find_storable(db: &dyn Db, key: TypeKey) -> Storable {
    let (ty, scope) = (key.ty(db), home(db, key.ty(db)));
    let parts = parts(scope, ty, Pointees::Excluded);
    let scalars = parts.iter().filter_map(|part| part.as_scalar());
    Storable {
        narrow_scalars: scalars.filter(|scalar| matches!(scalar.bits(), 8 | 16) || *scalar == Scalar::Bool).collect(),
        has_specialised_length: parts.iter().any(|part| has_specialised_length(scope, *part)),
        has_flag: parts.iter().any(|part| has_flag(scope, *part)),
    }
}

/// An `Optional` has a `bool` beside its value, unless that can be null.
fn has_flag(scope: Scope<'_>, ty: Ty) -> bool {
    ty.is(Known::Optional) && !ty.element().is(Known::Ptr) && !scope.is_interface(ty.element())
}

/// A module from which the type's fields can be seen.
fn home(db: &dyn Db, ty: Ty) -> Scope<'_> {
    let declaration = ty.walk().filter_map(Ty::as_named).find(|named| !named.def.is_builtin());
    Scope::of_module(db, declaration.map_or(ModuleId::CORE, |named| named.def.module))
}

/// What keeping a value in a storage class comes to.
pub(super) fn stored(scope: Scope<'_>, ty: Ty, storage: StorageClass) -> Vec<Effect> {
    if is_ordinary_number(ty) && ty.element_scalar() != Some(Scalar::Bool) {
        return Vec::new();
    }
    let types = notable_parts(scope, ty).iter().copied().map(Effect::Type);
    let storable = storable(scope.db, TypeKey::new(scope.db, ty));
    let scalars = storable.narrow_scalars.iter().map(|scalar| Effect::Stored(*scalar, storage));
    let length = storable.has_specialised_length.then(|| Effect::checked(Check::SpecialisedLength, &[]));
    let flag = storable.has_flag.then_some(Effect::StoredFlag(storage));
    types.chain(scalars).chain(length).chain(flag).collect()
}

/// What loading a value from a byte buffer, or storing it there, comes to.
pub(super) fn buffered(scope: Scope<'_>, ty: Ty) -> Vec<Effect> {
    let scalars = notable_parts(scope, ty).iter().filter_map(|part| part.as_scalar());
    let mut effects = stored(scope, ty, StorageClass::StorageBuffer);
    // In a byte buffer it becomes a word.
    effects.retain(|effect| !matches!(effect, Effect::StoredFlag(_)));
    effects.extend(scalars.map(Effect::Raw));
    effects
}

/// The value that a buffer or a push constant holds, and where.
pub(crate) fn contents(declaration: ResourceDeclaration) -> Option<(Ty, StorageClass)> {
    use ResourceKind::*;
    let ty = declaration.ty.without_arrays();
    match ty.resource_kind() {
        None if declaration.is_push_constant => Some((ty, StorageClass::PushConstant)),
        Some(ConstantBuffer) if declaration.is_push_constant => Some((ty.element(), StorageClass::PushConstant)),
        Some(ConstantBuffer | TextureBuffer | ParameterBlock) => Some((ty.element(), StorageClass::Uniform)),
        Some(StructuredBuffer | StorageBlock) => Some((ty.element(), StorageClass::StorageBuffer)),
        _ => None,
    }
}

/// What declaring a resource or a push constant comes to; nothing if it is neither.
pub(super) fn declared(scope: Scope<'_>, declaration: ResourceDeclaration) -> Vec<Effect> {
    if !declaration.is_push_constant && !declaration.ty.is_resource() {
        return Vec::new();
    }
    let mut effects = vec![Effect::Resource(declaration)];
    if let Some((ty, storage)) = contents(declaration) {
        effects.extend(stored(scope, ty, storage));
        effects.extend(stage_structs(scope, ty).iter().copied().map(Effect::StageStruct));
    }
    effects
}

/// A `__DynamicResource`, or an array of them.
pub(crate) fn is_dynamic(ty: Ty) -> bool {
    ty.without_arrays().resource_kind() == Some(ResourceKind::Dynamic)
}
