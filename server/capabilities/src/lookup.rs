//! What the names that users write have in common: an error with a suggestion, and their serialised form.

use std::fmt;

/// A name that is no target, stage, profile or capability.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    /// What was expected, such as `"profile"`.
    pub kind: &'static str,
    pub name: String,
    pub suggestion: Option<&'static str>,
}

impl UnknownName {
    pub fn new(kind: &'static str, name: &str, known: impl IntoIterator<Item = &'static str>) -> Self {
        Self { kind, name: name.to_owned(), suggestion: closest(name, known) }
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "unknown {} `{}`", self.kind, self.name)?;
        match self.suggestion {
            Some(suggestion) => write!(formatter, "; did you mean `{suggestion}`?"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for UnknownName {}

fn closest(name: &str, known: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
    let lowercase = name.to_lowercase();
    let limit = name.len().div_ceil(3);
    known
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= limit)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= limit)
        .min_by_key(|&(distance, candidate)| (distance, strsim::osa_distance(name, candidate)))
        .map(|(_, candidate)| candidate)
}

/// Gives a type that has `Display` and `FromStr` the same text as its `Debug` and serialised forms.
macro_rules! represent_as_text {
    ($type:ty) => {
        impl std::fmt::Debug for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, formatter)
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Implements the text traits of a type that has `name`, `named` and a list of names to suggest.
macro_rules! represent_by_name {
    ($type:ty, $kind:literal, $suggestions:expr) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::UnknownName;
            fn from_str(name: &str) -> Result<Self, Self::Err> {
                Self::named(name).ok_or_else(|| $crate::UnknownName::new($kind, name, $suggestions))
            }
        }

        $crate::lookup::represent_as_text!($type);
    };
}

pub(crate) use {represent_as_text, represent_by_name};
