//! Sizes, offsets and indices that need not be known.

use std::ops::{Add, Mul};

use semantics::{Db, Def, Ty};

/// A number of bytes, elements or slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Known(u64),
    /// That of an array with no length.
    Unbounded,
    Unknown(Dependency),
}

/// Why a number is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependency {
    /// An `extern` or specialisation constant, or a generic value, that has no value yet.
    Value(Ty),
    /// A generic parameter, or an `extern` type with no definition.
    Type(Ty),
    /// A built-in type for which the compiler states no layout.
    Opaque(Ty),
    /// The code has an error.
    Error,
    TooLarge,
    /// The generated code has no number here that a host could rely on.
    NotGenerated,
}

/// What a known number takes for granted, and the host may yet change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Assumption {
    /// An `extern` constant or type has the definition that this program gives it.
    Linked(Def),
    /// A value of this interface has the size that the compiler reserves before it is specialised.
    Interface(Ty),
}

impl Count {
    pub const ZERO: Count = Count::Known(0);
    pub const ONE: Count = Count::Known(1);

    pub fn known(self) -> Option<u64> {
        match self {
            Count::Known(value) => Some(value),
            Count::Unbounded | Count::Unknown(_) => None,
        }
    }

    pub fn dependency(self) -> Option<Dependency> {
        match self {
            Count::Unknown(dependency) => Some(dependency),
            Count::Known(_) | Count::Unbounded => None,
        }
    }

    pub fn is_zero(self) -> bool {
        self == Count::ZERO
    }

    pub(crate) fn max(self, other: Count) -> Count {
        self.combine(other, |left, right| Some(left.max(right)))
    }

    pub(crate) fn aligned(self, alignment: Count) -> Count {
        if self.is_zero() {
            return self;
        }
        self.combine(alignment, u64::checked_next_multiple_of)
    }

    /// Zero if `other` is the greater.
    pub(crate) fn less(self, other: Count) -> Count {
        self.combine(other, |left, right| Some(left.saturating_sub(right)))
    }

    fn combine(self, other: Count, operation: impl FnOnce(u64, u64) -> Option<u64>) -> Count {
        match (self, other) {
            (Count::Known(left), Count::Known(right)) => {
                operation(left, right).map_or(Count::Unknown(Dependency::TooLarge), Count::Known)
            }
            (unknown @ Count::Unknown(_), _) | (_, unknown @ Count::Unknown(_)) => unknown,
            _ => Count::Unbounded,
        }
    }
}

impl Add for Count {
    type Output = Count;

    fn add(self, other: Count) -> Count {
        self.combine(other, u64::checked_add)
    }
}

impl Mul for Count {
    type Output = Count;

    fn mul(self, other: Count) -> Count {
        if self.is_zero() || other.is_zero() {
            return Count::ZERO;
        }
        self.combine(other, u64::checked_mul)
    }
}

impl From<u32> for Count {
    fn from(value: u32) -> Count {
        Count::Known(value.into())
    }
}

/// An attribute's argument, which is missing if it is no constant.
impl From<Option<u32>> for Count {
    fn from(value: Option<u32>) -> Count {
        value.map_or(Count::Unknown(Dependency::Error), Count::from)
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Count::Known(value) => value.fmt(f),
            Count::Unbounded => f.pad("unbounded"),
            Count::Unknown(_) => f.pad("?"),
        }
    }
}

impl Dependency {
    /// Completes "the number is not known: …".
    pub fn describe(self, db: &dyn Db) -> String {
        match self {
            Dependency::Value(value) => format!("it depends on `{}`, which has no value yet", value.display(db)),
            Dependency::Type(ty) => format!("it depends on the type `{}`, which is not chosen yet", ty.display(db)),
            Dependency::Opaque(ty) => format!("the compiler states no layout for `{}`", ty.display(db)),
            Dependency::Error => "it depends on code that has an error".to_owned(),
            Dependency::TooLarge => "the type is too large, or nested too deeply".to_owned(),
            Dependency::NotGenerated => "the generated code fixes no number for it".to_owned(),
        }
    }
}

impl Assumption {
    /// Completes "this holds only while …".
    pub fn describe(self, db: &dyn Db) -> String {
        match self {
            Assumption::Linked(def) => format!("`{}` is not given another definition at link time", def.name(db)),
            Assumption::Interface(ty) => format!("`{}` is not specialised to a concrete type", ty.display(db)),
        }
    }
}
