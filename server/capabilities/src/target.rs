//! The targets that users compile for.

use crate::lookup::represent_by_name;
use crate::table::{TABLE, lists};
use crate::{Atom, CapabilitySet};

/// The compiler also has `c`, `llvm` and `slangvm`. Sets keep their cells, under those atoms, because they
/// decide whether a set is invalid and whether a declaration holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Hlsl,
    Glsl,
    Spirv,
    Metal,
    Wgsl,
    Cuda,
    Cpp,
}

impl Target {
    pub const ALL: [Self; 7] = [Self::Hlsl, Self::Glsl, Self::Spirv, Self::Metal, Self::Wgsl, Self::Cuda, Self::Cpp];

    /// The target that a value of `-target` selects: `dxil` selects hlsl, and implies nothing more.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|target| lists(target.spelling_list(), name))
    }

    pub fn name(self) -> &'static str {
        ["hlsl", "glsl", "spirv", "metal", "wgsl", "cuda", "cpp"][self as usize]
    }

    /// Every value of `-target` that selects this target.
    pub fn spellings(self) -> impl Iterator<Item = &'static str> {
        self.spelling_list().split_ascii_whitespace()
    }

    pub fn atom(self) -> Atom {
        TABLE.user_targets[self as usize]
    }

    pub fn from_atom(atom: Atom) -> Option<Self> {
        Self::ALL.into_iter().find(|target| target.atom() == atom)
    }

    /// The set of `[require(TARGET)]`.
    pub fn set(self) -> CapabilitySet {
        self.atom().capability().set()
    }

    fn spelling_list(self) -> &'static str {
        TABLE.targets.iter().find(|&&(atom, _)| atom == self.atom()).map_or("", |&(_, names)| names)
    }
}

represent_by_name!(Target, "target", Target::ALL.into_iter().flat_map(Target::spellings));
