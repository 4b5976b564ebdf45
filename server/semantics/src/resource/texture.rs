//! The shape, access and format of a texture.

use syntax::ast::Scalar;

use super::{ImageFormat, Resource, ResourceAccess, ResourceKind, SamplerKind, builtin_item};
use crate::known::Known;
use crate::ty::{Shape, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub texel: Ty,
    pub dimension: Dimension,
    pub is_array: bool,
    pub is_multisampled: bool,
    /// Zero unless the type states one; none if it is generic.
    pub sample_count: Option<i64>,
    /// It is read by comparison.
    pub is_depth: bool,
    /// It brings its own sampler.
    pub is_combined: bool,
    pub access: ResourceAccess,
    /// As the type or the declaration states it. See [`Texture::effective_format`].
    pub format: Option<ImageFormat>,
    /// Only a declaration states this.
    pub norm: Option<Norm>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    One,
    Two,
    Three,
    Cube,
    Buffer,
}

/// `unorm` or `snorm` on a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Norm {
    Unsigned,
    Signed,
}

impl Norm {
    pub(crate) fn named(keyword: &str) -> Option<Norm> {
        match keyword {
            "unorm" => Some(Norm::Unsigned),
            "snorm" => Some(Norm::Signed),
            _ => None,
        }
    }
}

impl Ty {
    /// None also if its shape or access is generic.
    pub fn as_texture(self) -> Option<Texture> {
        let &[texel, shape, is_array, is_multisampled, sample_count, access, is_depth, is_combined, format] =
            self.args_of(Known::Texture)?
        else {
            return None;
        };
        let dimension = match builtin_item(shape)?.name.name.as_str() {
            "__Shape1D" => Dimension::One,
            "__Shape2D" => Dimension::Two,
            "__Shape3D" => Dimension::Three,
            "__ShapeCube" => Dimension::Cube,
            "__ShapeBuffer" => Dimension::Buffer,
            _ => return None,
        };
        let access = match access.as_int()? {
            0 => ResourceAccess::Read,
            1 => ResourceAccess::ReadWrite,
            2 => ResourceAccess::Write,
            3 => ResourceAccess::RasterizerOrdered,
            4 => ResourceAccess::Feedback,
            _ => return None,
        };
        Some(Texture {
            texel,
            dimension,
            is_array: is_array.as_int()? != 0,
            is_multisampled: is_multisampled.as_int()? != 0,
            sample_count: sample_count.as_int(),
            is_depth: is_depth.as_int()? != 0,
            is_combined: is_combined.as_int()? != 0,
            access,
            format: format.as_int().and_then(ImageFormat::numbered),
            norm: None,
        })
    }
}

impl Texture {
    pub(super) fn resource(self) -> Resource {
        let sampler = if self.is_depth { SamplerKind::Comparison } else { SamplerKind::Plain };
        Resource {
            access: self.access,
            element: Some(self.texel),
            sampler: self.is_combined.then_some(sampler),
            ..Resource::new(ResourceKind::Texture)
        }
    }

    /// With what its declaration adds. A format in the type goes before an attribute's.
    pub fn declared_with(self, format: Option<ImageFormat>, norm: Option<Norm>) -> Texture {
        Texture { format: self.format.or(format), norm, ..self }
    }

    pub fn is_storage(self) -> bool {
        matches!(self.access, ResourceAccess::ReadWrite | ResourceAccess::Write | ResourceAccess::RasterizerOrdered)
    }

    /// The scalar of a texel, and how many it has.
    pub fn channels(self) -> Option<(Scalar, u32)> {
        match self.texel.shape() {
            (element, Shape::Vector(count)) => Some((element.as_scalar()?, count.as_int()?.try_into().ok()?)),
            (element, _) => Some((element.as_scalar()?, 1)),
        }
    }

    /// The format in the generated code.
    pub fn effective_format(self) -> Option<ImageFormat> {
        match self.format {
            Some(ImageFormat::UNKNOWN) => None,
            Some(format) => Some(format),
            None => self.inferred_format(),
        }
    }

    /// The compiler infers one from any texel but `float` (`slang-check-decl.cpp`).
    fn inferred_format(self) -> Option<ImageFormat> {
        let (scalar, count) = self.channels()?;
        let channels = match count {
            1 => "r",
            2 => "rg",
            3 if self.norm.is_some() => "rgba",
            4 => "rgba",
            _ => return None,
        };
        let (bits, suffix) = match self.norm {
            Some(Norm::Unsigned) => (8, ""),
            Some(Norm::Signed) => (8, "_snorm"),
            None if scalar == Scalar::Half => (16, "f"),
            None if scalar.is_signed() => (scalar.bits(), "i"),
            None if scalar.is_integer() => (scalar.bits(), "ui"),
            None => return None,
        };
        ImageFormat::named(&format!("{channels}{bits}{suffix}"))
    }
}
