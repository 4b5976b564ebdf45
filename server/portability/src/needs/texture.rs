//! The shape, access and format of a texture.

use capabilities::vulkan::SpirvUse;
use semantics::{Db, Known, Shape, Ty};
use syntax::ast::Scalar;

use super::step::{Norm, Resource};
use super::types::without_arrays;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Texture {
    pub(crate) texel: Ty,
    pub(crate) dimension: Dimension,
    pub(crate) is_array: bool,
    pub(crate) is_multisampled: bool,
    pub(crate) is_depth: bool,
    pub(crate) usage: Usage,
    pub(crate) norm: Option<Norm>,
    /// As an attribute or the type states it.
    pub(crate) format: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    One,
    Two,
    Three,
    Cube,
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    Sampled,
    ReadWrite,
    Write,
    RasterizerOrdered,
    Feedback,
}

impl Texture {
    pub(crate) fn of(db: &dyn Db, resource: Resource) -> Option<Texture> {
        let &[texel, shape, is_array, is_multisampled, _, usage, is_depth, _, format] =
            without_arrays(resource.ty).args_of(Known::Texture)?
        else {
            return None;
        };
        let dimension = match shape.as_named()?.def.name(db).strip_prefix("__Shape")? {
            "1D" => Dimension::One,
            "2D" => Dimension::Two,
            "3D" => Dimension::Three,
            "Cube" => Dimension::Cube,
            _ => Dimension::Buffer,
        };
        let usages = [Usage::Sampled, Usage::ReadWrite, Usage::Write, Usage::RasterizerOrdered, Usage::Feedback];
        let numbered = |value: Ty| usize::try_from(value.as_int()?).ok();
        let in_type =
            numbered(format).and_then(|number| FORMATS.split_whitespace().nth(number.checked_sub(1)?)).map(Format);
        Some(Texture {
            texel,
            dimension,
            is_array: is_array.as_int()? != 0,
            is_multisampled: is_multisampled.as_int()? != 0,
            is_depth: is_depth.as_int()? != 0,
            norm: resource.norm,
            usage: *usages.get(numbered(usage)?)?,
            format: in_type.or_else(|| resource.format.map(|name| Format::named(&name).unwrap_or(Format::UNKNOWN))),
        })
    }

    pub(crate) fn is_storage(self) -> bool {
        matches!(self.usage, Usage::ReadWrite | Usage::Write | Usage::RasterizerOrdered)
    }

    /// The scalar of a texel, and how many it has.
    pub(crate) fn channels(self) -> Option<(Scalar, u32)> {
        match self.texel.shape() {
            (element, Shape::Vector(count)) => Some((element.as_scalar()?, count.as_int()?.try_into().ok()?)),
            (element, _) => Some((element.as_scalar()?, 1)),
        }
    }

    /// The format in the generated code. The compiler infers one from any texel but `float`.
    pub(crate) fn effective_format(self) -> Option<Format> {
        let inferred = || {
            let (scalar, count) = self.channels()?;
            if let Some(norm) = self.norm {
                let channels = *["r", "rg", "rgba", "rgba"].get(count.checked_sub(1)? as usize)?;
                return Format::named(&format!("{channels}8{}", if norm == Norm::Signed { "_snorm" } else { "" }));
            }
            let channels = *["r", "rg", "", "rgba"].get(count.checked_sub(1)? as usize)?;
            let kind = match scalar {
                Scalar::Half => "f",
                _ if scalar.is_signed() => "i",
                _ if scalar.is_integer() => "ui",
                _ => return None,
            };
            Format::named(&format!("{channels}{}{kind}", scalar.bits()))
        };
        self.format.or_else(inferred).filter(|format| *format != Format::UNKNOWN)
    }
}

/// GLSL's names of the image formats, in the order in which a texture type numbers them from 1.
const FORMATS: &str = "rgba32f rgba16f rg32f rg16f r11f_g11f_b10f r32f r16f rgba16 rgb10_a2 rgba8 rg16 rg8 r16 r8 \
    rgba16_snorm rgba8_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i rg32i rg16i rg8i r32i r16i \
    r8i rgba32ui rgba16ui rgb10_a2ui rgba8ui rg32ui rg16ui rg8ui r32ui r16ui r8ui r64ui r64i bgra8";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Format(pub(crate) &'static str);

impl Format {
    const UNKNOWN: Format = Format("unknown");

    /// By GLSL's name, or by DXC's, which has no underscores.
    pub(crate) fn named(name: &str) -> Option<Format> {
        let name = if name == "r11g11b10f" { "r11f_g11f_b10f" } else { name };
        let letters = |name: &'static str| name.bytes().filter(|letter| *letter != b'_');
        FORMATS.split_whitespace().find(|known| *known == name || letters(known).eq(name.bytes())).map(Format)
    }

    pub(crate) fn is_integer(self) -> bool {
        self.0.ends_with('i')
    }

    /// The size of a texel in bytes.
    pub(crate) fn size(self) -> Option<u32> {
        let (channels, rest) = self.0.split_at(self.0.find(|it: char| it.is_ascii_digit())?);
        let bits: u32 = rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()?;
        Some(if bits.is_multiple_of(8) { channels.len() as u32 * bits / 8 } else { 4 })
    }

    /// None for a format that SPIR-V has no name for.
    pub(crate) fn in_spirv(self) -> Option<SpirvUse> {
        let name = match self.0 {
            "rgb10_a2ui" => "Rgb10a2ui".to_owned(),
            name => name.split('_').map(|part| part[..1].to_uppercase() + &part[1..]).collect(),
        };
        SpirvUse::find("ImageFormat", &name)
    }
}
