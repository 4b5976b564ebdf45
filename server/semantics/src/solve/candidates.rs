//! The declarations that a name may mean.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::def::DefRef;

/// A list that is cheap to clone. Most names mean one thing, which then needs no allocation and no count of its users.
#[derive(Clone, Debug, Default)]
pub struct Candidates(Storage);

#[derive(Clone, Debug, Default)]
enum Storage {
    #[default]
    None,
    One(DefRef),
    Many(Arc<[DefRef]>),
}

impl Deref for Candidates {
    type Target = [DefRef];

    #[inline]
    fn deref(&self) -> &[DefRef] {
        match &self.0 {
            Storage::None => &[],
            Storage::One(only) => std::slice::from_ref(only),
            Storage::Many(all) => all,
        }
    }
}

impl From<&[DefRef]> for Candidates {
    fn from(all: &[DefRef]) -> Candidates {
        Candidates(match *all {
            [] => Storage::None,
            [only] => Storage::One(only),
            _ => Storage::Many(all.into()),
        })
    }
}

impl FromIterator<DefRef> for Candidates {
    fn from_iter<I: IntoIterator<Item = DefRef>>(all: I) -> Candidates {
        all.into_iter().collect::<SmallVec<[DefRef; 8]>>().as_slice().into()
    }
}

impl PartialEq for Candidates {
    fn eq(&self, other: &Candidates) -> bool {
        std::ptr::eq(&**self, &**other) || **self == **other
    }
}

impl Eq for Candidates {}

/// An operator has hundreds of overloads, and few lists agree in their length and both ends.
impl Hash for Candidates {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.len(), self.first(), self.last()).hash(state);
    }
}
