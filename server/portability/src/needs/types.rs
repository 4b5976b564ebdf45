//! What a type holds that a target or a device may not have.

use capabilities::vulkan::StorageClass;
use rustc_hash::FxHashSet;
use semantics::{Db, Known, ModuleId, Scope, Ty, TyKind, UNSIZED};
use syntax::ast::{ItemKind, Scalar};

use super::step::{Effect, Resource};

/// A type that grows without end is looked into this far.
const MOST_PARTS: usize = 4096;
/// Values of `AddressSpace`, a pointer's third argument.
pub(super) const GROUP_SHARED: i64 = 3;
pub(super) const DEVICE_MEMORY: i64 = 0x1_0000_0001;

/// What the compiler makes of a built-in type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Texture,
    Sampler,
    SubpassInput,
    AccelerationStructure,
    ConstantBuffer,
    ParameterBlock,
    StructuredBuffer,
    ByteBuffer,
    /// A GLSL `buffer` block.
    StorageBlock,
    /// A binding that is given its type where it is used.
    Untyped,
    Pointer,
    Atomic,
    RayQuery,
    HitObject,
    CooperativeMatrix,
    CooperativeVector,
    TensorAddressing,
    BFloat16,
    Float8,
    String,
    Handle,
    /// It holds values of its type arguments.
    Container,
    /// The inputs or outputs of several vertices or primitives.
    Stream,
}

impl Kind {
    pub(crate) fn of(db: &dyn Db, ty: Ty) -> Option<Kind> {
        let def = ty.as_named().map(|named| named.def).filter(|def| def.module == ModuleId::Core)?;
        Some(match def.name(db).as_str() {
            "_Texture" => Kind::Texture,
            "SamplerState" | "SamplerComparisonState" => Kind::Sampler,
            "__SubpassImpl" => Kind::SubpassInput,
            "RaytracingAccelerationStructure" => Kind::AccelerationStructure,
            "ConstantBuffer" | "TextureBuffer" => Kind::ConstantBuffer,
            "ParameterBlock" => Kind::ParameterBlock,
            name if name.ends_with("StructuredBuffer") => Kind::StructuredBuffer,
            name if name.ends_with("ByteAddressBuffer") => Kind::ByteBuffer,
            "GLSLShaderStorageBuffer" => Kind::StorageBlock,
            "__DynamicResource" => Kind::Untyped,
            "Ptr" => Kind::Pointer,
            "Atomic" => Kind::Atomic,
            "RayQuery" => Kind::RayQuery,
            "HitObject" => Kind::HitObject,
            "CoopMat" => Kind::CooperativeMatrix,
            "CoopVec" => Kind::CooperativeVector,
            "TensorLayout" | "TensorView" if def.parent(db).is_some() => Kind::TensorAddressing,
            "BFloat16" => Kind::BFloat16,
            "FloatE4M3" | "FloatE5M2" => Kind::Float8,
            "String" => Kind::String,
            "DescriptorHandle" => Kind::Handle,
            "Array" | "vector" | "matrix" | "Tuple" | "Optional" | "DifferentialPair" | "Ref" => Kind::Container,
            "InputPatch" | "OutputPatch" | "PointStream" | "LineStream" | "TriangleStream" | "OutputVertices"
            | "OutputIndices" | "OutputPrimitives" => Kind::Stream,
            _ => return None,
        })
    }

    /// It is bound by a descriptor, and so is no part of the data around it.
    pub(crate) fn is_resource(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Texture
                | Sampler
                | SubpassInput
                | AccelerationStructure
                | ConstantBuffer
                | ParameterBlock
                | StructuredBuffer
                | ByteBuffer
                | StorageBlock
                | Untyped
        )
    }
}

/// The first type argument of a built-in type.
pub(crate) fn element(ty: Ty) -> Ty {
    ty.as_named().and_then(|named| named.args.first().copied()).unwrap_or(Ty::error())
}

pub(super) fn address_space(pointer: Ty) -> Option<i64> {
    pointer.args_of(Known::Ptr)?.get(2)?.as_int()
}

pub(crate) fn without_arrays(mut ty: Ty) -> Ty {
    while let Some((element, _)) = ty.as_array() {
        ty = element;
    }
    ty
}

pub(crate) fn is_unsized(ty: Ty) -> bool {
    ty.as_array().is_some_and(|(_, length)| length.as_int() == Some(UNSIZED))
}

/// Whether it is a resource, or an array of them.
pub(crate) fn is_resource(scope: Scope<'_>, ty: Ty) -> bool {
    Kind::of(scope.db, without_arrays(ty)).is_some_and(Kind::is_resource)
}

fn is_unusual(scalar: Scalar) -> bool {
    !matches!(scalar.bits(), 0 | 32)
}

/// A type, and those of the values in it. Resources are listed, but not looked into.
pub(crate) fn parts(scope: Scope<'_>, ty: Ty, follows_pointers: bool) -> Vec<Ty> {
    let (mut found, mut seen, mut next) = (vec![ty], FxHashSet::from_iter([ty]), 0);
    while let Some(&ty) = found.get(next).filter(|_| next < MOST_PARTS) {
        next += 1;
        let inner = match (Kind::of(scope.db, ty), ty.kind()) {
            (_, TyKind::Pack(parts)) => parts.to_vec(),
            (Some(Kind::Pointer), _) if follows_pointers => vec![element(ty)],
            (
                Some(Kind::Container | Kind::Stream | Kind::Atomic | Kind::CooperativeMatrix | Kind::CooperativeVector),
                _,
            ) => {
                vec![element(ty)]
            }
            (None, TyKind::Named(_)) if is_bounded(ty) => match scope.kind_of(ty) {
                Some(ItemKind::Struct) => scope.fields(ty).into_iter().map(|(_, field)| field).collect(),
                Some(ItemKind::Enum) => scope.enum_tag(ty).into_iter().collect(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        found.extend(inner.into_iter().filter(|inner| seen.insert(*inner)));
    }
    found
}

/// Whether a type is small enough to be worth specialising for. Recursive generics make ever larger ones.
pub(crate) fn is_bounded(ty: Ty) -> bool {
    ty.walk().nth(crate::needs::LARGEST_TYPE).is_none()
}

fn is_notable(db: &dyn Db, ty: Ty) -> bool {
    let is_plain = |kind: Kind| kind.is_resource() || matches!(kind, Kind::Container | Kind::Stream | Kind::Handle);
    ty.element_scalar().is_some_and(is_unusual) || Kind::of(db, ty).is_some_and(|kind| !is_plain(kind))
}

/// The types in a value that not every target and device has.
pub(super) fn notable_parts<'db>(scope: Scope<'db>, ty: Ty) -> &'db [Ty] {
    if ty.element_scalar().is_some_and(|scalar| !is_unusual(scalar)) {
        return &[];
    }
    notable(scope.db, TypeKey::new(scope.db, ty))
}

/// A built-in's generic arguments have been seen by its caller, and its pointers mostly stand for references.
pub(super) fn is_notable_in_builtin(scope: Scope<'_>, ty: Ty) -> bool {
    !ty.is(Known::Ptr) && is_notable(scope.db, ty)
}

#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
struct TypeKey {
    #[returns(copy)]
    ty: Ty,
}

#[salsa::tracked(returns(deref))]
fn notable(db: &dyn Db, key: TypeKey) -> Vec<Ty> {
    let ty = key.ty(db);
    parts(home(db, ty), ty, true).into_iter().filter(|part| is_notable(db, *part)).collect()
}

/// The scalars in a value whose storage not every target and device has.
#[salsa::tracked(returns(deref))]
fn narrow_scalars(db: &dyn Db, key: TypeKey) -> Vec<Scalar> {
    let ty = key.ty(db);
    let scalars = parts(home(db, ty), ty, false).into_iter().filter_map(Ty::as_scalar);
    scalars.filter(|scalar| matches!(scalar.bits(), 8 | 16) || *scalar == Scalar::Bool).collect()
}

fn home(db: &dyn Db, ty: Ty) -> Scope<'_> {
    let module = ty.walk().filter_map(Ty::as_named).map(|named| named.def.module).find(|it| it.builtin().is_none());
    Scope::of_module(db, module.unwrap_or(ModuleId::Core))
}

/// What keeping a value in a storage class comes to.
pub(super) fn stored(scope: Scope<'_>, ty: Ty, storage: StorageClass) -> Vec<Effect> {
    let types = notable_parts(scope, ty).iter().copied().map(Effect::Type);
    let narrow = narrow_scalars(scope.db, TypeKey::new(scope.db, ty));
    types.chain(narrow.iter().map(|scalar| Effect::Stored(*scalar, storage))).collect()
}

/// What loading a value from a byte buffer, or storing it there, comes to.
pub(super) fn buffered(scope: Scope<'_>, ty: Ty) -> Vec<Effect> {
    let scalars = notable_parts(scope, ty).iter().filter_map(|part| part.as_scalar());
    stored(scope, ty, StorageClass::StorageBuffer).into_iter().chain(scalars.map(Effect::Raw)).collect()
}

/// What declaring a resource comes to; nothing if it is not one.
pub(super) fn declared(scope: Scope<'_>, resource: Resource) -> Vec<Effect> {
    let ty = without_arrays(resource.ty);
    let Some(kind) = Kind::of(scope.db, ty).filter(|kind| kind.is_resource()) else { return Vec::new() };
    let storage = match kind {
        Kind::ConstantBuffer if resource.is_push_constant => Some(StorageClass::PushConstant),
        Kind::ConstantBuffer | Kind::ParameterBlock => Some(StorageClass::Uniform),
        Kind::StructuredBuffer | Kind::StorageBlock => Some(StorageClass::StorageBuffer),
        _ => None,
    };
    let contents = storage.into_iter().flat_map(|storage| stored(scope, element(ty), storage));
    [Effect::Resource(resource)].into_iter().chain(contents).collect()
}
