//! The built-in types that are more than plain data: resources, pointers, and the arrays that pass between stages.
//!
//! [`Ty::class`] is the one classifier. The other methods read the arguments of a type of one class. What a
//! declaration adds to its type, such as a register or a format, is in [`crate::binding`].

mod format;
mod texture;

use syntax::ast::{ExprKind, Item, ItemId};

pub use self::format::ImageFormat;
pub use self::texture::{Dimension, Norm, Texture};
use crate::def::Def;
use crate::known::Known;
use crate::ty::Ty;

/// What the compiler makes of a built-in struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeClass {
    Resource(ResourceKind),
    StageArray(StageArray),
    Pointer,
    Atomic,
    DescriptorHandle,
    RayQuery,
    HitObject,
    CooperativeMatrix,
    CooperativeVector,
    TensorAddressing,
    BFloat16,
    Float8,
    String,
    /// It holds values of its first argument: an array, vector, matrix, tuple, optional, pair or reference.
    Container,
}

/// Something that the host binds, and that is no part of the data around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResourceKind {
    /// Texel buffers and combined samplers too.
    Texture,
    Sampler,
    SubpassInput,
    AccelerationStructure,
    ConstantBuffer,
    TextureBuffer,
    ParameterBlock,
    StructuredBuffer,
    ByteAddressBuffer,
    /// GLSL's `buffer` block.
    StorageBlock,
    /// `__DynamicResource`, which is given its type where it is used.
    Dynamic,
    /// GLSL's `atomic_uint`.
    AtomicCounter,
}

/// The inputs or outputs of several vertices or primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StageArray {
    /// A geometry shader's output.
    Stream,
    InputPatch,
    OutputPatch,
    Vertices,
    Indices,
    Primitives,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    pub kind: ResourceKind,
    pub access: ResourceAccess,
    /// The texel, the element of a structured buffer, or the contents of a constant buffer or block.
    pub element: Option<Ty>,
    pub layout: DataLayout,
    /// The sampler that it is, or that is combined with it.
    pub sampler: Option<SamplerKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResourceAccess {
    Read,
    ReadWrite,
    Write,
    RasterizerOrdered,
    Feedback,
    Append,
    Consume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SamplerKind {
    Plain,
    Comparison,
}

/// The letter of a Direct3D register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegisterClass {
    /// Constant buffers.
    B,
    /// What a shader only reads.
    T,
    /// What a shader may write.
    U,
    /// Samplers.
    S,
    /// A row of 16 bytes in a constant buffer.
    C,
    /// A whole space, as a parameter block takes.
    Space,
}

/// The rules by which a buffer's or a pointer's type says that its data lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataLayout {
    /// The target and the compiler's flags decide.
    Default,
    /// The same, for push constants.
    DefaultPushConstant,
    Std140,
    Std430,
    Scalar,
    C,
    /// A generic parameter, or a type with an error.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixOrder {
    RowMajor,
    ColumnMajor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub pointee: Ty,
    pub space: AddressSpace,
    pub layout: DataLayout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    Device,
    GroupShared,
    /// One that only the built-ins use, or a generic parameter.
    Other,
}

impl Ty {
    pub fn resource_kind(self) -> Option<ResourceKind> {
        match self.class()? {
            TypeClass::Resource(kind) => Some(kind),
            _ => None,
        }
    }

    /// Whether it is a resource, or an array of them.
    pub fn is_resource(self) -> bool {
        self.without_arrays().resource_kind().is_some()
    }

    /// It is a resource that the language's rules against storing, returning or zeroing one apply to.
    pub(crate) fn is_opaque(self) -> bool {
        use ResourceKind::*;
        !matches!(
            self.resource_kind(),
            None | Some(ParameterBlock | SubpassInput | StorageBlock | Dynamic | AtomicCounter)
        )
    }

    /// None also for a texture whose shape or access is generic.
    pub fn as_resource(self) -> Option<Resource> {
        let kind = self.resource_kind()?;
        let plain = Resource::new(kind);
        let name = builtin_item(self)?.name.name;
        Some(match kind {
            ResourceKind::Texture => self.as_texture()?.resource(),
            ResourceKind::Sampler if name == "SamplerComparisonState" => {
                Resource { sampler: Some(SamplerKind::Comparison), ..plain }
            }
            ResourceKind::Sampler => Resource { sampler: Some(SamplerKind::Plain), ..plain },
            ResourceKind::Dynamic if self.element().as_int() == Some(1) => {
                Resource { sampler: Some(SamplerKind::Plain), ..plain }
            }
            ResourceKind::Dynamic | ResourceKind::AccelerationStructure | ResourceKind::AtomicCounter => plain,
            ResourceKind::SubpassInput | ResourceKind::TextureBuffer | ResourceKind::ParameterBlock => {
                Resource { element: Some(self.element()), ..plain }
            }
            ResourceKind::ConstantBuffer | ResourceKind::StorageBlock => {
                Resource { element: Some(self.element()), layout: self.layout_argument(1), ..plain }
            }
            ResourceKind::StructuredBuffer => Resource {
                access: buffer_access(&name),
                element: Some(self.element()),
                layout: self.layout_argument(1),
                ..plain
            },
            ResourceKind::ByteAddressBuffer => Resource { access: buffer_access(&name), ..plain },
        })
    }

    pub fn stage_array(self) -> Option<StageArray> {
        match self.class()? {
            TypeClass::StageArray(array) => Some(array),
            _ => None,
        }
    }

    pub fn as_pointer(self) -> Option<Pointer> {
        // The numbers are those of `AddressSpace` in `slang-type-system-shared.h`.
        let space = match self.args_of(Known::Ptr)?.get(2)?.as_int() {
            Some(0x1_0000_0001) => AddressSpace::Device,
            Some(3) => AddressSpace::GroupShared,
            _ => AddressSpace::Other,
        };
        Some(Pointer { pointee: self.element(), space, layout: self.layout_argument(3) })
    }

    /// None if it is no matrix, or leaves its order to the compiler's flags.
    pub fn matrix_order(self) -> Option<MatrixOrder> {
        let number = self.args_of(Known::Matrix)?.get(3)?.as_int()?;
        MatrixOrder::ALL.into_iter().find(|order| order.number() == number)
    }

    /// Any type but a matrix stays as it is. So does an array of matrices, as in `slang-check-decl.cpp`.
    pub(crate) fn with_matrix_order(self, order: Option<MatrixOrder>) -> Ty {
        match (order, self.args_of(Known::Matrix)) {
            (Some(order), Some(&[element, rows, columns, _])) => {
                Known::Matrix.of(&[element, rows, columns, Ty::int(order.number())])
            }
            _ => self,
        }
    }

    fn layout_argument(self, position: usize) -> DataLayout {
        let argument = self.as_named().and_then(|named| named.args.get(position).copied());
        argument.map_or(DataLayout::Default, DataLayout::of)
    }
}

impl Resource {
    pub(crate) fn new(kind: ResourceKind) -> Resource {
        let access = match kind {
            ResourceKind::StorageBlock | ResourceKind::AtomicCounter => ResourceAccess::ReadWrite,
            _ => ResourceAccess::Read,
        };
        Resource { kind, access, element: None, layout: DataLayout::Default, sampler: None }
    }

    /// A texture that brings its own sampler, such as `Sampler2D`.
    pub fn is_combined(self) -> bool {
        self.kind == ResourceKind::Texture && self.sampler.is_some()
    }

    /// Where Direct3D binds it. A combined sampler takes an `s` register besides.
    pub fn register_class(self) -> RegisterClass {
        match self.kind {
            ResourceKind::ConstantBuffer => RegisterClass::B,
            ResourceKind::ParameterBlock => RegisterClass::Space,
            ResourceKind::Sampler | ResourceKind::Dynamic if self.sampler.is_some() => RegisterClass::S,
            _ if self.access == ResourceAccess::Read => RegisterClass::T,
            _ => RegisterClass::U,
        }
    }
}

impl ResourceKind {
    /// SPIR-V, GLSL and WGSL make a storage buffer of it.
    pub fn is_storage_buffer(self) -> bool {
        matches!(self, ResourceKind::StructuredBuffer | ResourceKind::ByteAddressBuffer | ResourceKind::StorageBlock)
    }
}

impl StageArray {
    pub fn is_mesh_output(self) -> bool {
        matches!(self, StageArray::Vertices | StageArray::Indices | StageArray::Primitives)
    }

    /// A patch is an input, whatever its name.
    pub fn is_output(self) -> bool {
        self == StageArray::Stream || self.is_mesh_output()
    }
}

impl RegisterClass {
    const ALL: [RegisterClass; 6] = {
        use RegisterClass::*;
        [B, T, U, S, C, Space]
    };

    pub fn named(prefix: &str) -> Option<RegisterClass> {
        RegisterClass::ALL.into_iter().find(|class| class.prefix() == prefix)
    }

    /// What stands before a register's number.
    pub fn prefix(self) -> &'static str {
        match self {
            RegisterClass::B => "b",
            RegisterClass::T => "t",
            RegisterClass::U => "u",
            RegisterClass::S => "s",
            RegisterClass::C => "c",
            RegisterClass::Space => "space",
        }
    }
}

impl DataLayout {
    /// The layout that a type such as `Std430DataLayout` stands for.
    pub fn of(ty: Ty) -> DataLayout {
        match builtin_item(ty).map(|item| item.name.name.as_str()) {
            Some("DefaultDataLayout") => DataLayout::Default,
            Some("DefaultPushConstantDataLayout") => DataLayout::DefaultPushConstant,
            Some("Std140DataLayout") => DataLayout::Std140,
            Some("Std430DataLayout") => DataLayout::Std430,
            Some("ScalarDataLayout") => DataLayout::Scalar,
            Some("CDataLayout") => DataLayout::C,
            _ => DataLayout::Unknown,
        }
    }

    /// The built-in type of a layout that GLSL can name.
    pub fn glsl_type(self) -> Option<Ty> {
        let known = match self {
            DataLayout::Std140 => Known::Std140Layout,
            DataLayout::Std430 => Known::Std430Layout,
            DataLayout::Scalar => Known::ScalarLayout,
            _ => return None,
        };
        Some(known.of(&[]))
    }
}

impl MatrixOrder {
    const ALL: [MatrixOrder; 2] = [MatrixOrder::RowMajor, MatrixOrder::ColumnMajor];

    pub fn keyword(self) -> &'static str {
        match self {
            MatrixOrder::RowMajor => "row_major",
            MatrixOrder::ColumnMajor => "column_major",
        }
    }

    pub(crate) fn named(keyword: &str) -> Option<MatrixOrder> {
        MatrixOrder::ALL.into_iter().find(|order| order.keyword() == keyword)
    }

    /// As the last argument of `matrix`.
    fn number(self) -> i64 {
        match self {
            MatrixOrder::RowMajor => 1,
            MatrixOrder::ColumnMajor => 2,
        }
    }
}

/// Is asked once for each type, when that is interned.
pub(crate) fn class_of(def: Def) -> Option<TypeClass> {
    let item = def.module.builtin()?.item(ItemId(def.index));
    match magic_class(item) {
        Some(magic) => class_by_magic(magic),
        None => class_by_name(&item.name.name),
    }
}

fn builtin_item(ty: Ty) -> Option<&'static Item> {
    let def = ty.as_named()?.def;
    Some(def.module.builtin()?.item(ItemId(def.index)))
}

/// The compiler's own class for a built-in type, which `__magic_type` names.
fn magic_class(item: &Item) -> Option<&'static str> {
    let argument = *item.decorations.attribute("__magic_type")?.args.first()?;
    match item.code[argument].kind {
        ExprKind::Name(class) => Some(class.as_str()),
        _ => None,
    }
}

fn class_by_magic(magic: &str) -> Option<TypeClass> {
    use TypeClass::Resource;
    Some(match magic.strip_suffix("Type")? {
        "Texture" => Resource(ResourceKind::Texture),
        "SamplerState" => Resource(ResourceKind::Sampler),
        "SubpassInput" => Resource(ResourceKind::SubpassInput),
        "RaytracingAccelerationStructure" => Resource(ResourceKind::AccelerationStructure),
        "ConstantBuffer" => Resource(ResourceKind::ConstantBuffer),
        "TextureBuffer" => Resource(ResourceKind::TextureBuffer),
        "ParameterBlock" => Resource(ResourceKind::ParameterBlock),
        "GLSLShaderStorageBuffer" => Resource(ResourceKind::StorageBlock),
        "DynamicResource" => Resource(ResourceKind::Dynamic),
        "GLSLAtomicUint" => Resource(ResourceKind::AtomicCounter),
        "HLSLPointStream" | "HLSLLineStream" | "HLSLTriangleStream" => TypeClass::StageArray(StageArray::Stream),
        "HLSLInputPatch" => TypeClass::StageArray(StageArray::InputPatch),
        "HLSLOutputPatch" => TypeClass::StageArray(StageArray::OutputPatch),
        "Vertices" => TypeClass::StageArray(StageArray::Vertices),
        "Indices" => TypeClass::StageArray(StageArray::Indices),
        "Primitives" => TypeClass::StageArray(StageArray::Primitives),
        "Ptr" => TypeClass::Pointer,
        "Atomic" => TypeClass::Atomic,
        "DescriptorHandle" => TypeClass::DescriptorHandle,
        "BFloat16" => TypeClass::BFloat16,
        "FloatE4M3" | "FloatE5M2" => TypeClass::Float8,
        "String" => TypeClass::String,
        "CoopVectorExpression" => TypeClass::CooperativeVector,
        "ArrayExpression" | "VectorExpression" | "MatrixExpression" | "Tuple" | "Optional" | "DifferentialPair"
        | "ExplicitRef" => TypeClass::Container,
        class if class.ends_with("StructuredBuffer") => Resource(ResourceKind::StructuredBuffer),
        class if class.ends_with("ByteAddressBuffer") => Resource(ResourceKind::ByteAddressBuffer),
        _ => return None,
    })
}

/// The types that only the compiler's back end knows. CUDA's `TensorView` is magic, so it does not come here.
fn class_by_name(name: &str) -> Option<TypeClass> {
    Some(match name {
        "RayQuery" => TypeClass::RayQuery,
        "HitObject" => TypeClass::HitObject,
        "CoopMat" => TypeClass::CooperativeMatrix,
        "CoopVec" => TypeClass::CooperativeVector,
        "TensorLayout" | "TensorView" => TypeClass::TensorAddressing,
        _ => return None,
    })
}

fn buffer_access(name: &str) -> ResourceAccess {
    let prefix = name.strip_suffix("StructuredBuffer").or_else(|| name.strip_suffix("ByteAddressBuffer"));
    match prefix.unwrap_or(name) {
        "RW" => ResourceAccess::ReadWrite,
        "RasterizerOrdered" => ResourceAccess::RasterizerOrdered,
        "Append" => ResourceAccess::Append,
        "Consume" => ResourceAccess::Consume,
        _ => ResourceAccess::Read,
    }
}
