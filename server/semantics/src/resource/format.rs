//! The formats of storage images.

use capabilities::vulkan::SpirvUse;

/// GLSL's names, in the order in which a texture type numbers them from 1.
const NAMES: &str = "rgba32f rgba16f rg32f rg16f r11f_g11f_b10f r32f r16f rgba16 rgb10_a2 rgba8 rg16 rg8 r16 r8 \
    rgba16_snorm rgba8_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i rg32i rg16i rg8i r32i r16i \
    r8i rgba32ui rgba16ui rgb10_a2ui rgba8ui rg32ui rg16ui rg8ui r32ui r16ui r8ui r64ui r64i bgra8";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat(&'static str);

impl ImageFormat {
    /// `[format("unknown")]`, which stops the compiler from inferring one.
    pub const UNKNOWN: ImageFormat = ImageFormat("unknown");

    fn all() -> impl Iterator<Item = ImageFormat> {
        NAMES.split_whitespace().map(ImageFormat)
    }

    /// By GLSL's name, or by DXC's, which has no underscores.
    pub fn named(name: &str) -> Option<ImageFormat> {
        let name = match name {
            "unknown" => return Some(ImageFormat::UNKNOWN),
            "r11g11b10f" => "r11f_g11f_b10f",
            name => name,
        };
        ImageFormat::all().find(|format| {
            let without_underscores = format.0.bytes().filter(|letter| *letter != b'_');
            format.0 == name || without_underscores.eq(name.bytes())
        })
    }

    pub(super) fn numbered(number: i64) -> Option<ImageFormat> {
        ImageFormat::all().nth(usize::try_from(number).ok()?.checked_sub(1)?)
    }

    /// As GLSL spells it.
    pub fn name(self) -> &'static str {
        self.0
    }

    pub fn is_integer(self) -> bool {
        self.0.ends_with('i')
    }

    /// The size of a texel in bytes.
    pub fn size(self) -> Option<u32> {
        let (channels, rest) = self.0.split_at(self.0.find(|letter: char| letter.is_ascii_digit())?);
        let bits: u32 = rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()?;
        let is_packed = !bits.is_multiple_of(8);
        Some(if is_packed { 4 } else { channels.len() as u32 * bits / 8 })
    }

    /// None for a format that SPIR-V has no name for.
    pub fn in_spirv(self) -> Option<SpirvUse> {
        let name = match self.0 {
            "rgb10_a2ui" => "Rgb10a2ui".to_owned(),
            name => name.split('_').map(|part| part[..1].to_uppercase() + &part[1..]).collect(),
        };
        SpirvUse::find("ImageFormat", &name)
    }
}
