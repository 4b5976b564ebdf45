//! Textures and buffers that a target cannot declare, or cannot choose between.

use capabilities::Target::{Cpp, Glsl, Spirv, Wgsl};
use semantics::Ty;
use semantics::resource::{ImageFormat, ResourceAccess, Texture};
use syntax::ast::Scalar;

use super::{Checker, Verdict, error};
use crate::needs::step::ResourceDeclaration;

pub(super) fn declared(checker: &Checker<'_>, resource: ResourceDeclaration) -> Verdict {
    match checker.target {
        Wgsl if resource.ty.is_unsized_array() => {
            error("needs an unbounded array of resources, which does not exist there")
        }
        Wgsl if resource.is_push_constant => error("is a push constant, which does not exist there"),
        _ => texture(checker, resource.texture()?, resource.ty.as_array().is_some()),
    }
}

fn texture(checker: &Checker<'_>, texture: Texture, is_in_array: bool) -> Verdict {
    let (scalar, _) = texture.channels()?;
    let lacks = || error(format!("is a texture of `{}`, which does not exist there", scalar.name()));
    let is_mismatched = texture.format.is_some_and(|it| it.size().is_some() && it.is_integer() != scalar.is_integer());
    match checker.target {
        Wgsl if is_in_array => error("is an array of textures, which does not exist there"),
        Wgsl if texture.access == ResourceAccess::ReadWrite
            && texture.effective_format() == ImageFormat::named("rgba16f") =>
        {
            error("both reads and writes `rgba16f`, which is not allowed there")
        }
        Wgsl | Cpp if texture.norm.is_some() => error("has `unorm` or `snorm` texels, which do not exist there"),
        Cpp if texture.is_multisampled => error("is a multisampled texture, which does not exist there"),
        Spirv | Glsl if scalar == Scalar::Double => lacks(),
        Glsl if scalar.is_integer() && (scalar.bits() < 32 || scalar.bits() == 64 && !texture.is_storage()) => lacks(),
        Spirv | Glsl | Wgsl if is_mismatched && texture.is_storage() => {
            error(format!("has a `[format]` that cannot be read as `{}`", scalar.name()))
        }
        _ => None,
    }
}

pub(super) fn chosen(checker: &Checker<'_>, ty: Ty) -> Verdict {
    if ty.resource_kind()?.is_storage_buffer() && matches!(checker.target, Glsl | Wgsl) {
        return error("chooses between buffers at run time, which is not possible there");
    }
    None
}
