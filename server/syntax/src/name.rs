//! Interned identifiers.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::Recent;

/// A string that is one word wide, and compares and hashes by address. It is never freed.
#[derive(Clone, Copy)]
pub struct Name(&'static &'static str);

/// Those of a small program with its built-ins. To grow, the table must read every name again.
const USUAL_NAMES: usize = 7_000;

static NAMES: LazyLock<DashMap<&'static str, Name, FxBuildHasher>> =
    LazyLock::new(|| DashMap::with_capacity_and_hasher(USUAL_NAMES, FxBuildHasher));

thread_local! {
    static RECENT: Recent<Name> = const { Recent::new() };
}

impl Name {
    pub fn new(text: &str) -> Name {
        RECENT.with(|recent| recent.get(FxBuildHasher.hash_one(text), |name| name == text, || Name::intern(text)))
    }

    fn intern(text: &str) -> Name {
        if let Some(known) = NAMES.get(text) {
            return *known;
        }
        let text: &'static str = Box::leak(text.into());
        *NAMES.entry(text).or_insert_with(|| Name(Box::leak(Box::new(text))))
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}

/// A [`Name`] for a literal, interned once.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::Name> = std::sync::LazyLock::new(|| $crate::Name::new($text));
        *NAME
    }};
}

/// The empty name, which anonymous and half-typed declarations have.
impl Default for Name {
    fn default() -> Name {
        name!("")
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.0 == other
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> Ordering {
        self.0.cmp(other.0)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0)
    }
}

impl<'de> serde::Deserialize<'de> for Name {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
        struct Interner;
        impl serde::de::Visitor<'_> for Interner {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name")
            }

            fn visit_str<E>(self, text: &str) -> Result<Name, E> {
                Ok(Name::new(text))
            }
        }
        deserializer.deserialize_str(Interner)
    }
}
