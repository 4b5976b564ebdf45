//! Interned capability sets, and the memoised operations on them.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ptr;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::cells::{self, Group};
use crate::{Atom, AtomSet, Capability, Stage, StageSet, Target};

/// A map from (target, stage) cells to the atoms required there. A missing cell is unavailable.
///
/// This is one pointer to an interned value, so copying, comparing and hashing take constant time. `Display`,
/// `FromStr` and serde use the text form.
#[derive(Clone, Copy)]
pub struct CapabilitySet(&'static Interned);

struct Interned {
    /// Of the contents, so that hash maps iterate in the same order in every run.
    hash: u64,
    groups: &'static [Group],
}

static EMPTY: Interned = Interned { hash: 0, groups: &[] };
static INVALID: Interned = Interned { hash: 1, groups: &[] };

/// Never emptied: the sets of real programs are few, and an edit rarely makes a new one.
static INTERNER: LazyLock<Mutex<FxHashMap<&'static [Group], CapabilitySet>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Join,
    Union,
    SoftJoin,
}

thread_local! {
    /// Per thread, so that a repeated operation takes no lock.
    static RESULTS: RefCell<FxHashMap<(Operation, CapabilitySet, CapabilitySet), CapabilitySet>> = RefCell::default();
}

impl CapabilitySet {
    /// Unconstrained: neutral in a join.
    pub const EMPTY: Self = Self(&EMPTY);
    /// No cell survived: spreads through a join.
    pub const INVALID: Self = Self(&INVALID);

    /// The set of one `[require(A, B)]`, which joins its arguments. An invalid result is E36111.
    pub fn all_of(capabilities: impl IntoIterator<Item = Capability>) -> Self {
        capabilities.into_iter().fold(Self::EMPTY, |set, capability| set.join(capability.set()))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    #[inline]
    pub fn is_invalid(self) -> bool {
        self == Self::INVALID
    }

    /// Using both: the shared cells, with the atoms of both. When two valid sets give an invalid one, that is
    /// E36100 or E36101.
    #[inline]
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        if other.is_empty() || self.is_invalid() || self == other {
            self
        } else if self.is_empty() || other.is_invalid() {
            other
        } else {
            self.memoised(Operation::Join, other)
        }
    }

    /// Stacked `[require]` attributes: all cells, a shared one with the atoms of both. If either side is
    /// invalid, the result is `self`.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        self.lenient(Operation::Union, other)
    }

    /// A declaration within an enclosing one: a join per target, which leaves alone a target where `other` has
    /// none of its stages. An empty `self` takes `other`; if either side is invalid, the result is `self`.
    #[must_use]
    pub fn soft_join(self, other: Self) -> Self {
        self.lenient(Operation::SoftJoin, other)
    }

    /// Whether neither is empty and they share no cell.
    pub fn is_incompatible_with(self, other: Self) -> bool {
        !self.is_empty() && !other.is_empty() && self.join(other).is_invalid()
    }

    /// Whether this has every cell of `other`, with at least its atoms. Everything implies the empty set.
    pub fn implies(self, other: Self) -> bool {
        self == other
            || (!other.is_invalid()
                && cells::spans(self.groups(), other.groups())
                && cells::covers(self.groups(), other.groups()))
    }

    /// Whether in some shared cell this has at least the atoms of `other`, or `other` is empty.
    pub fn implies_somewhere(self, other: Self) -> bool {
        other.is_empty()
            || cells::overlaps(self.groups(), other.groups()).any(|(own, other, _)| other.atoms.is_subset(own.atoms))
    }

    /// The atoms required in a cell, or `None` if it is unavailable. The empty set has every cell.
    pub fn cell(self, target: Target, stage: Stage) -> Option<AtomSet> {
        if self.is_empty() { Some(AtomSet::EMPTY) } else { cells::cell(self.groups(), target.atom(), stage) }
    }

    /// The stages available on a target.
    pub fn stages(self, target: Target) -> StageSet {
        self.groups_on(target).fold(StageSet::EMPTY, |all, group| all | group.stages)
    }

    pub fn is_available_on(self, target: Target) -> bool {
        self.groups_on(target).next().is_some()
    }

    /// The targets on which some stage is available.
    pub fn targets(self) -> impl Iterator<Item = Target> {
        Target::ALL.into_iter().filter(move |&target| self.is_available_on(target))
    }

    /// A target's stages, grouped by their atoms. The empty set gives one group of all stages.
    pub fn groups_on(self, target: Target) -> impl Iterator<Item = Group> {
        let target = target.atom();
        let unconstrained = self.is_empty().then_some(Group { target, stages: StageSet::ALL, atoms: AtomSet::EMPTY });
        cells::on(self.groups(), target).iter().copied().chain(unconstrained)
    }

    /// The groups of all the compiler's targets. The empty and the invalid set have none.
    pub fn groups(self) -> &'static [Group] {
        self.0.groups
    }

    /// Only the cells of these targets; invalid if there are none.
    #[must_use]
    pub fn restricted_to(self, targets: impl IntoIterator<Item = Target>) -> Self {
        Self::from_groups(targets.into_iter().flat_map(|target| self.groups_on(target)))
    }

    pub(crate) fn target_atoms(self) -> impl Iterator<Item = Atom> {
        cells::by_target(self.groups()).map(|(target, _)| target)
    }

    /// The groups must not share a cell. No cell at all gives the invalid set.
    pub(crate) fn from_groups(groups: impl IntoIterator<Item = Group>) -> Self {
        let groups = cells::canonical(groups);
        if groups.is_empty() {
            return Self::INVALID;
        }
        let mut interner = INTERNER.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&set) = interner.get(groups.as_slice()) {
            return set;
        }
        let groups: &[Group] = Box::leak(groups.into_boxed_slice());
        let set = Self(Box::leak(Box::new(Interned { hash: FxBuildHasher.hash_one(groups), groups })));
        interner.insert(groups, set);
        set
    }

    fn lenient(self, operation: Operation, other: Self) -> Self {
        if other.is_empty() || other.is_invalid() || self.is_invalid() || self == other {
            self
        } else if self.is_empty() {
            other
        } else {
            self.memoised(operation, other)
        }
    }

    fn memoised(self, operation: Operation, other: Self) -> Self {
        RESULTS.with_borrow_mut(|results| {
            *results.entry((operation, self, other)).or_insert_with(|| operation.apply(self.groups(), other.groups()))
        })
    }
}

impl Operation {
    fn apply(self, left: &[Group], right: &[Group]) -> CapabilitySet {
        let shared = cells::shared(left, right);
        match self {
            Self::Join => CapabilitySet::from_groups(shared),
            Self::Union => {
                CapabilitySet::from_groups(shared.chain(cells::without(left, right)).chain(cells::without(right, left)))
            }
            Self::SoftJoin => {
                let untouched = cells::by_target(left).filter(|(_, row)| cells::overlaps(row, right).next().is_none());
                CapabilitySet::from_groups(shared.chain(untouched.flat_map(|(_, row)| row.iter().copied())))
            }
        }
    }
}

impl Default for CapabilitySet {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl PartialEq for CapabilitySet {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for CapabilitySet {}

impl Hash for CapabilitySet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}
