//! Atoms, the indivisible requirements that capability names expand to.

use std::ops::{BitAnd, BitOr, Sub};
use std::{array, fmt, iter};

use crate::Capability;
use crate::table::TABLE;

/// One requirement, such as `_sm_6_5` or `spvImageQuery`. Ordered as the compiler orders them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(u16);

impl Atom {
    pub fn named(name: &str) -> Option<Self> {
        TABLE.atom_by_name.get(name).copied()
    }

    pub fn name(self) -> &'static str {
        TABLE.atoms[self.index()].name
    }

    /// Everything that requiring this atom also requires, its target included.
    pub fn implied(self) -> AtomSet {
        TABLE.atoms[self.index()].implied
    }

    /// The capability of exactly this name, which may be internal.
    pub fn capability(self) -> Capability {
        let named = || Capability::named(self.name()).expect("every atom is a capability name");
        *TABLE.atoms[usize::from(self.0)].capability.get_or_init(named)
    }

    /// `(1, 4)` for `_spirv_1_4`.
    pub(crate) fn spirv_version(self) -> Option<(u8, u8)> {
        let (major, minor) = self.name().strip_prefix("_spirv_")?.split_once('_')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    }

    /// Whether this stands for an extension or a capability of the SPIR-V specification.
    pub(crate) fn is_spirv_feature(self) -> bool {
        self.name().starts_with("SPV_") || self.name().starts_with("spv")
    }

    pub(crate) fn from_index(index: usize) -> Self {
        assert!(index < AtomSet::CAPACITY, "the compiler has more atoms than an `AtomSet` holds");
        Self(index as u16)
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Debug for Atom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

const WORDS: usize = 6;

/// A set of atoms, with `|`, `&` and `-`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AtomSet([u64; WORDS]);

impl AtomSet {
    pub const EMPTY: Self = Self([0; WORDS]);
    pub(crate) const CAPACITY: usize = WORDS * 64;

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn contains(self, atom: Atom) -> bool {
        self.0[atom.index() / 64] >> (atom.index() % 64) & 1 != 0
    }

    pub fn is_subset(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    #[must_use]
    pub fn with(mut self, atom: Atom) -> Self {
        self.0[atom.index() / 64] |= 1 << (atom.index() % 64);
        self
    }

    pub fn iter(self) -> impl Iterator<Item = Atom> {
        self.0.into_iter().enumerate().flat_map(|(index, mut word)| {
            iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
                word &= word - 1;
                Some(Atom::from_index(index * 64 + bit))
            })
        })
    }

    /// Without the atoms that others in the set imply. slangc reports E36104 once for each of these.
    #[must_use]
    pub fn strongest(self) -> Self {
        self.iter().fold(self, |left, atom| left - atom.implied())
    }

    /// With everything that its atoms imply.
    pub(crate) fn closure(self) -> Self {
        self.iter().fold(self, |all, atom| all | atom.implied())
    }

    pub(crate) fn sorted_names(self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.iter().map(Atom::name).collect();
        names.sort_unstable();
        names
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(array::from_fn(|index| combine(self.0[index], other.0[index])))
    }
}

impl BitOr for AtomSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |left, right| left | right)
    }
}

impl BitAnd for AtomSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |left, right| left & right)
    }
}

impl Sub for AtomSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.zip(other, |left, right| left & !right)
    }
}

impl FromIterator<Atom> for AtomSet {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        atoms.into_iter().fold(Self::EMPTY, Self::with)
    }
}

impl fmt::Debug for AtomSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}
