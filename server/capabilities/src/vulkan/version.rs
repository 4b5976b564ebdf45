//! Versions of Vulkan and of SPIR-V.

use std::fmt;

/// Major and minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u8, pub u8);

impl Version {
    /// Reads `1.3`, `1.3.204` and `VK_VERSION_1_3`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.trim_start_matches("VK_VERSION_").split(['.', '_']).map(str::parse);
        Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}
