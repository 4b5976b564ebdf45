//! Which resources a value holds.

use std::rc::Rc;

use semantics::Def;

use crate::needs::step::Place;

/// Nothing is known of a larger one. Structs that hold two of the last soon have more parts than there is time for.
const LARGEST_VALUE: usize = 256;

bitflags::bitflags! {
    /// The programs that must each know the declaration behind an access. DXC inlines and unrolls more than slangc.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub(super) struct Compilers: u8 {
        const SLANGC = 1;
        const DXC = 2;
    }
}

/// One step on the way from a shader parameter to a resource in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Segment {
    /// A global or a field.
    Member(Def),
    /// Of the entry point, by its position.
    Parameter(usize),
    Element(i64),
    RunTimeElement,
    /// It may be any element, a constant one too.
    UnknownElement,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) enum Held {
    #[default]
    Unknown,
    /// A shader parameter, or a part of one.
    Bound(Rc<[Segment]>),
    /// Some fields or elements were set one by one. The others are those of `rest`.
    Assembled {
        parts: Rc<[(Segment, Held)]>,
        rest: Rc<Held>,
        /// How many values it is made of, at every depth.
        size: usize,
    },
    Either(Fork),
}

/// Where two values meet, and for which compilers both remain.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fork {
    pub(super) place: Place,
    pub(super) open_for: Compilers,
}

impl Held {
    pub(super) fn assembled(parts: impl IntoIterator<Item = (Segment, Held)>) -> Held {
        Held::over(Held::Unknown, parts.into_iter().collect())
    }

    fn over(rest: Held, parts: Rc<[(Segment, Held)]>) -> Held {
        let size_of = |held: &Held| if let Held::Assembled { size, .. } = held { *size } else { 1 };
        let size = parts.iter().map(|(_, part)| size_of(part)).sum();
        if size > LARGEST_VALUE { Held::Unknown } else { Held::Assembled { parts, rest: Rc::new(rest), size } }
    }

    pub(super) fn part(&self, segment: Segment) -> Held {
        match self {
            Held::Unknown | Held::Either(_) => self.clone(),
            Held::Bound(path) => Held::Bound(path.iter().copied().chain([segment]).collect()),
            Held::Assembled { .. } if segment.is_open_element() => Held::Unknown,
            Held::Assembled { parts, rest, .. } => match parts.iter().find(|(own, _)| *own == segment) {
                Some((_, part)) => part.clone(),
                None => rest.part(segment),
            },
        }
    }

    /// After an assignment to the part at the end of `path`.
    pub(super) fn with(&self, path: &[Segment], value: Held) -> Held {
        let [segment, inner @ ..] = path else { return value };
        if segment.is_open_element() {
            return Held::Unknown;
        }
        let (parts, rest) = self.split();
        let others = parts.iter().filter(|(own, _)| own != segment).cloned();
        let changed = (*segment, self.part(*segment).with(inner, value));
        Held::over(rest.clone(), others.chain([changed]).collect())
    }

    /// A value that is this one on some paths, and `other` on the rest.
    pub(super) fn or(&self, other: &Held, fork: Fork) -> Held {
        let either = |fork: Fork| if fork.open_for.is_empty() { Held::Unknown } else { Held::Either(fork) };
        match (self, other) {
            _ if self == other => self.clone(),
            (Held::Assembled { .. }, _) | (_, Held::Assembled { .. }) => {
                let ((own, own_rest), (theirs, their_rest)) = (self.split(), other.split());
                let only_theirs = theirs.iter().filter(|(segment, _)| own.iter().all(|(it, _)| it != segment));
                let joined =
                    |&(segment, _): &(Segment, Held)| (segment, self.part(segment).or(&other.part(segment), fork));
                let parts = own.iter().chain(only_theirs).map(joined).collect();
                Held::over(own_rest.or(their_rest, fork), parts)
            }
            (Held::Either(earlier), _) | (_, Held::Either(earlier)) => {
                either(Fork { open_for: earlier.open_for & fork.open_for, ..*earlier })
            }
            (Held::Bound(first), Held::Bound(second)) => {
                either(Fork { open_for: fork.open_for & told_apart_by(first, second), ..fork })
            }
            _ => Held::Unknown,
        }
    }

    /// The parts that were set one by one, and what holds the others.
    fn split(&self) -> (&[(Segment, Held)], &Held) {
        match self {
            Held::Assembled { parts, rest, .. } => (parts, rest),
            _ => (&[], self),
        }
    }
}

impl Segment {
    pub(super) fn is_open_element(self) -> bool {
        matches!(self, Segment::RunTimeElement | Segment::UnknownElement)
    }
}

/// To DXC, the elements of one array are one declaration.
fn told_apart_by(first: &[Segment], second: &[Segment]) -> Compilers {
    let mut compilers = Compilers::empty();
    for pair in first.iter().zip(second).filter(|(first, second)| first != second) {
        compilers |= match pair {
            (Segment::UnknownElement, _) | (_, Segment::UnknownElement) => Compilers::empty(),
            (Segment::Element(_) | Segment::RunTimeElement, _) => Compilers::SLANGC,
            (Segment::Member(_) | Segment::Parameter(_), _) => Compilers::all(),
        };
    }
    compilers
}
