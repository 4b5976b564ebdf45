//! What the compiler declares in WGSL.

use semantics::resource::{ResourceAccess, Texture};
use syntax::ast::Scalar;

/// The formats that the compiler translates, by GLSL's name (`getWgslImageFormat` in `slang-emit-wgsl.cpp`).
const FORMATS: [(&str, StorageFormat); 17] = {
    use Support::{Always, Never, WithFeature};
    const TIER_2: Support = WithFeature("texture-formats-tier2");
    const fn format(name: &'static str, write: Support, read_write: Support) -> StorageFormat {
        StorageFormat { name, write, read_write }
    }
    [
        ("r32f", format("r32float", Always, Always)),
        ("r32i", format("r32sint", Always, Always)),
        ("r32ui", format("r32uint", Always, Always)),
        ("rg32f", format("rg32float", Always, Never)),
        ("rg32i", format("rg32sint", Always, Never)),
        ("rg32ui", format("rg32uint", Always, Never)),
        ("rgba8", format("rgba8unorm", Always, TIER_2)),
        ("rgba8_snorm", format("rgba8snorm", Always, Never)),
        ("rgba8i", format("rgba8sint", Always, TIER_2)),
        ("rgba8ui", format("rgba8uint", Always, TIER_2)),
        ("rgba16f", format("rgba16float", Always, TIER_2)),
        ("rgba16i", format("rgba16sint", Always, TIER_2)),
        ("rgba16ui", format("rgba16uint", Always, TIER_2)),
        ("rgba32f", format("rgba32float", Always, TIER_2)),
        ("rgba32i", format("rgba32sint", Always, TIER_2)),
        ("rgba32ui", format("rgba32uint", Always, TIER_2)),
        ("bgra8", format("bgra8unorm", WithFeature("bgra8unorm-storage"), Never)),
    ]
};

/// A format, with its row of WebGPU's table of plain colour formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StorageFormat {
    pub(crate) name: &'static str,
    write: Support,
    read_write: Support,
}

/// Which WebGPU devices have something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Support {
    Always,
    WithFeature(&'static str),
    Never,
}

impl StorageFormat {
    /// None for a format that the compiler replaces.
    pub(crate) fn translated(name: &str) -> Option<StorageFormat> {
        FORMATS.iter().find(|(own, _)| *own == name).map(|(_, format)| *format)
    }

    /// The format that a storage texture has in the output. What the compiler cannot translate becomes `rgba32float`.
    pub(crate) fn of(texture: Texture) -> StorageFormat {
        let name = match (texture.effective_format(), texture.channels()) {
            (Some(format), _) => format.name(),
            (None, Some((Scalar::Float, 1))) => "r32f",
            (None, Some((Scalar::Float, 2))) => "rg32f",
            (None, _) => "rgba32f",
        };
        StorageFormat::translated(name).or(StorageFormat::translated("rgba32f")).expect("it is in the table")
    }

    pub(crate) fn support(self, access: ResourceAccess) -> Support {
        if access == ResourceAccess::Write { self.write } else { self.read_write }
    }

    /// The scalar in which a shader reads and writes it.
    pub(crate) fn channel(self) -> Scalar {
        if self.name.ends_with("uint") {
            Scalar::UInt
        } else if self.name.ends_with("sint") {
            Scalar::Int
        } else {
            Scalar::Float
        }
    }
}
