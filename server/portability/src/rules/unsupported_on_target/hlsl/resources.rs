//! The resources that HLSL cannot declare, or cannot choose between.

use capabilities::Stage;
use semantics::Ty;
use semantics::resource::{Dimension, ResourceAccess, ResourceKind, Texture};
use syntax::ast::Scalar;

use crate::needs::step::ResourceDeclaration;
use crate::needs::types;
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, lacking, miscompiled};

pub(super) fn declared(checker: &Checker<'_>, declaration: ResourceDeclaration) -> Option<Verdict> {
    let (ty, obstacle) = (declaration.ty, Obstacle::Resource(declaration.ty));
    let resource = ty.without_arrays().as_resource()?;
    if resource.access == ResourceAccess::RasterizerOrdered && checker.entry_point.stage != Stage::Fragment {
        return lacking(obstacle, "is rasterizer-ordered, which is only for the fragment stage there");
    }
    // A constant buffer and a combined sampler lose the mark.
    if declaration.is_coherent
        && matches!(resource.access, ResourceAccess::Read | ResourceAccess::Append | ResourceAccess::Consume)
        && !types::is_block(ty.without_arrays())
        && !resource.is_combined()
    {
        return not_coherent(obstacle);
    }
    match resource.kind {
        ResourceKind::Texture => texture(obstacle, declaration.texture()?),
        ResourceKind::SubpassInput => lacking(obstacle, "is a subpass input, which Direct3D lacks: use a texture"),
        // A single one becomes a `cbuffer`, which takes any type.
        ResourceKind::ConstantBuffer if ty.as_array().is_some() && resource.element?.element_scalar().is_some() => {
            miscompiled(obstacle, "is an array of constant buffers, which must hold structs there")
        }
        _ => None,
    }
}

pub(super) fn not_coherent(obstacle: Obstacle) -> Option<Verdict> {
    lacking(obstacle, "is marked as coherent, which only an `RW` texture or buffer can be there")
}

fn texture(obstacle: Obstacle, texture: Texture) -> Option<Verdict> {
    if texture.is_storage() && texture.dimension == Dimension::Cube {
        lacking(obstacle, "is a writable cube, which Direct3D lacks: use `RWTexture2DArray`")
    } else if texture.norm.is_some() && texture.channels().is_some_and(|(scalar, _)| scalar != Scalar::Float) {
        lacking(obstacle, "has `unorm` or `snorm` texels, which must be of `float` there")
    } else if !texture.is_multisampled && texture.sample_count? != 0 {
        lacking(obstacle, "has a second generic argument, the number of samples, which must be 0 there")
    } else {
        None
    }
}

/// DXIL must know the declaration behind each access. The elements of one array share theirs.
pub(super) fn chosen(ty: Ty) -> Option<Verdict> {
    lacking(Obstacle::Resource(ty), "chooses between resources at run time: put them in an array, and index that")
}
