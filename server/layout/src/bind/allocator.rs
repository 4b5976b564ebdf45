//! Which slots and spaces are taken.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::unbound;
use crate::count::{Count, Dependency};
use crate::kind::{Kind, Start, Starts, Usage};
use crate::program::{Claim, Origin};

/// The numbers of one kind that are taken.
#[derive(Default)]
struct Ranges {
    /// Half-open and sorted, with a gap between each two.
    taken: SmallVec<[(u64, u64); 2]>,
    /// More are taken, but it is not known which.
    doubt: Option<Dependency>,
}

impl Ranges {
    fn reserve(&mut self, first: Count, count: Count) {
        let (start, end) = match (first, first + count) {
            (Count::Known(start), Count::Known(end)) => (start, end),
            (Count::Known(start), Count::Unbounded) => (start, u64::MAX),
            (_, end) => return self.doubt = self.doubt.or(end.dependency()),
        };
        if start == end {
            return;
        }
        let from = self.taken.partition_point(|range| range.1 < start);
        let to = self.taken.partition_point(|range| range.0 <= end);
        let merged = self.taken[from..to].iter().fold((start, end), |all, one| (all.0.min(one.0), all.1.max(one.1)));
        self.taken.drain(from..to);
        self.taken.insert(from, merged);
    }

    /// The start of the first gap that is wide enough.
    fn allocate(&mut self, count: Count) -> Count {
        let first = self.doubt.map_or_else(|| self.first_fit(count), Count::Unknown);
        self.reserve(first, count);
        first
    }

    fn first_fit(&self, count: Count) -> Count {
        let mut start = 0;
        for &(taken, end) in &self.taken {
            match count {
                _ if taken == start => {}
                Count::Known(count) if count <= taken - start => break,
                Count::Unknown(_) => return count,
                _ => {}
            }
            start = end;
        }
        if start == u64::MAX { Count::Unknown(Dependency::NotGenerated) } else { Count::Known(start) }
    }
}

#[derive(Default)]
pub(super) struct Allocator {
    /// By kind and space.
    slots: FxHashMap<(Kind, Count), Ranges>,
    spaces: Ranges,
    /// Something took slots of kinds that are not known.
    doubt: Option<Dependency>,
    pub(super) claims: Vec<Claim>,
}

impl Allocator {
    pub(super) fn note_claim(&mut self, origin: Origin, Start { kind, space, index, .. }: Start, count: Count) {
        self.claims.push(Claim { origin, kind, space, index, count });
    }

    /// From here on, no automatic slot is known.
    pub(super) fn doubt(&mut self, dependency: Option<Dependency>) {
        self.doubt = self.doubt.or(dependency);
    }

    pub(super) fn reserve_space(&mut self, space: Count) {
        self.spaces.reserve(space, Count::ONE);
    }

    /// Sets an explicit binding aside. Its space is then no longer free for a parameter block.
    pub(super) fn reserve(&mut self, start: Start, count: Count) {
        match start.kind {
            // slangc sets only the first aside, however many the parameter needs.
            Kind::Space => return self.reserve_space(start.index),
            Kind::InputAttachment => {}
            _ => self.reserve_space(start.space),
        }
        self.reserve_slots(start, count);
    }

    pub(super) fn reserve_slots(&mut self, start: Start, count: Count) {
        self.slots.entry((start.kind, start.space)).or_default().reserve(start.index, count);
    }

    /// In space 0.
    pub(super) fn allocate(&mut self, kind: Kind, count: Count) -> Start {
        let index = self.slots.entry((kind, Count::ZERO)).or_default().allocate(count);
        Start::at(kind, self.doubt.map_or(index, Count::Unknown))
    }

    /// Finds slots for each kind that a parameter takes and has no explicit start for.
    pub(super) fn complete(&mut self, usage: &Usage, starts: &mut Starts) {
        let open: SmallVec<[_; 2]> = unbound(usage, starts).collect();
        let spaces_for = |kind: Kind, count: Count| match count {
            _ if kind == Kind::Space => count,
            Count::Unbounded => Count::ONE,
            _ => Count::ZERO,
        };
        let spaces = open.iter().fold(Count::ZERO, |sum, &(kind, count)| sum + spaces_for(kind, count));
        let mut space = if spaces.is_zero() { Count::ZERO } else { self.spaces.allocate(spaces) };
        space = self.doubt.map_or(space, Count::Unknown);
        for (kind, count) in open {
            starts.set(match count {
                _ if kind == Kind::Space => Start::at(kind, space),
                Count::Unbounded => Start { space, ..Start::at(kind, Count::ZERO) },
                _ => self.allocate(kind, usage.get(kind)),
            });
            space = space + spaces_for(kind, count);
        }
        self.doubt(usage.doubt);
    }
}
