//! The bindings that WGSL cannot declare, or cannot choose between.

use capabilities::Stage;
use semantics::Ty;
use semantics::resource::{Dimension, ResourceAccess, ResourceKind, Texture};

use crate::needs::step::{Place, ResourceDeclaration};
use crate::needs::types;
use crate::needs::wgsl::{StorageFormat, Support};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, as_warning, lacking, miscompiled};

pub(super) fn declared(checker: &Checker<'_>, declaration: ResourceDeclaration, place: Place) -> Option<Verdict> {
    if declaration.is_push_constant {
        return lacking(
            Obstacle::PushConstant,
            "is a push constant, which does not exist there: use a constant buffer",
        );
    }
    let ty = declaration.ty;
    let resource = ty.without_arrays().as_resource()?;
    let array = |what: &str| lacking(Obstacle::ResourceArray(ty), format!("needs {what}, which does not exist there"));
    match resource.kind {
        _ if ty.is_unsized_array() => return array("an unbounded array of resources"),
        ResourceKind::Texture if ty.as_array().is_some() => return array("an array of textures"),
        ResourceKind::Sampler if ty.as_array().is_some() => return array("an array of samplers"),
        ResourceKind::ByteAddressBuffer if resource.access == ResourceAccess::RasterizerOrdered => {
            return lacking(Obstacle::Resource(ty), "is a rasterizer-ordered byte buffer, which does not exist there");
        }
        _ => {}
    }
    if checker.entry_point.stage == Stage::Vertex && resource.access != ResourceAccess::Read {
        return lacking(
            Obstacle::WritableInVertexStage,
            "is writable, but a vertex shader can use only read-only resources there",
        );
    }
    if resource.access == ResourceAccess::Read
        && types::contents(declaration)
            .is_some_and(|(contents, _)| types::holds_atomic(checker.reach.scope(), contents))
    {
        return lacking(Obstacle::Resource(ty), "holds an `Atomic`, so it must be a writable buffer there");
    }
    if resource.is_combined() && checker.is_nested(ty, place) {
        return miscompiled(
            Obstacle::Resource(ty),
            "has a combined sampler that gets no binding there: only a global does",
        );
    }
    texture(ty, declaration.texture()?)
}

fn texture(ty: Ty, texture: Texture) -> Option<Verdict> {
    let absent = |what: &str| lacking(Obstacle::Resource(ty), format!("is {what}, which does not exist there"));
    match texture.dimension {
        _ if texture.norm.is_some() => absent("a texture of `unorm` or `snorm` texels"),
        _ if texture.channels()?.0.bits() != 32 => absent("a texture whose channels are not read in 32 bits"),
        Dimension::One if texture.is_array => absent("an array texture of one dimension"),
        Dimension::One | Dimension::Three if texture.is_depth => absent("a depth texture that is not 2D or a cube"),
        _ if texture.is_multisampled && texture.is_array => absent("a multisampled array texture"),
        _ if texture.is_multisampled && texture.is_storage() => absent("a writable multisampled texture"),
        _ if texture.is_storage() => storage_format(texture),
        _ => None,
    }
}

fn storage_format(texture: Texture) -> Option<Verdict> {
    let (format, obstacle) = (StorageFormat::of(texture), Obstacle::StorageFormat(texture));
    let (name, (scalar, _)) = (format.name, texture.channels()?);
    let stated = texture.effective_format().map(|stated| stated.name());
    let is_replaced = stated.is_some_and(|stated| StorageFormat::translated(stated).is_none());
    if format.channel() != scalar {
        return lacking(
            obstacle,
            format!("has the format `{name}` there, which cannot be read as `{}`", scalar.name()),
        );
    }
    // The compiler refuses `rgba16f` itself, which the second tier of texture formats allows.
    let is_read_write = texture.access != ResourceAccess::Write;
    if format.support(texture.access) == Support::Never || is_read_write && name == "rgba16float" {
        return lacking(
            obstacle,
            format!("both reads and writes `{name}`, which is not allowed there: use `WTexture`"),
        );
    }
    if is_replaced {
        let predicate = format!("becomes `{name}` there, so a texture of `{}` cannot be bound to it", stated?);
        return as_warning(miscompiled(obstacle, predicate));
    }
    None
}

pub(super) fn chosen(ty: Ty) -> Option<Verdict> {
    if !ty.resource_kind()?.is_storage_buffer() {
        return None;
    }
    lacking(Obstacle::Resource(ty), "chooses between buffers at run time, which is not possible there")
}
