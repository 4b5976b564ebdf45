//! The classes of built-in types that are not data.

use syntax::ast::ExprKind;

use crate::scope::Scope;
use crate::ty::Ty;

/// The built-in types that stand for something bound to the pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handle {
    Texture,
    Sampler,
    Structured { is_writable: bool },
    Bytes { is_writable: bool },
    ConstantBuffer,
    TextureBuffer,
    ParameterBlock,
    Stream,
    Vertices,
    Indices,
    Primitives,
}

impl Handle {
    pub(crate) fn of(scope: Scope<'_>, ty: Ty) -> Option<Handle> {
        let item = scope.item(ty.as_named().filter(|named| named.def.is_builtin())?.def);
        let ExprKind::Name(class) = item.code[*item.decorations.attribute("__magic_type")?.args.first()?].kind else {
            return None;
        };
        Some(match class.as_str() {
            "TextureType" => Handle::Texture,
            "SamplerStateType" => Handle::Sampler,
            "HLSLStructuredBufferType" => Handle::Structured { is_writable: false },
            "HLSLByteAddressBufferType" | "RaytracingAccelerationStructureType" => Handle::Bytes { is_writable: false },
            "ConstantBufferType" => Handle::ConstantBuffer,
            "TextureBufferType" => Handle::TextureBuffer,
            "ParameterBlockType" => Handle::ParameterBlock,
            "VerticesType" => Handle::Vertices,
            "IndicesType" => Handle::Indices,
            "PrimitivesType" => Handle::Primitives,
            class if class.ends_with("StructuredBufferType") => Handle::Structured { is_writable: true },
            class if class.ends_with("ByteAddressBufferType") => Handle::Bytes { is_writable: true },
            class if class.ends_with("StreamType") => Handle::Stream,
            _ => return None,
        })
    }

    /// It has no value until the host binds one.
    pub(crate) fn is_resource(self) -> bool {
        !self.is_mesh_output() && !matches!(self, Handle::ParameterBlock | Handle::Stream)
    }

    pub(crate) fn is_mesh_output(self) -> bool {
        matches!(self, Handle::Vertices | Handle::Indices | Handle::Primitives)
    }
}
