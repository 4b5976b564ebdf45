//! How likely the user is to want each name. `cargo xtask completion` measures the result.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use semantics::{Scope, Ty};
use syntax::ast::ItemKind;
use syntax::{RawToken, TokenKind};

use super::{Distance, Entry};
use crate::raw::backwards;

/// How many of a million words in real shaders are each built-in or keyword. A member's name starts with a dot.
static COUNTS: LazyLock<FxHashMap<&str, f32>> = LazyLock::new(|| {
    let rows = include_str!("../../data/name-counts.txt").lines().filter(|line| !line.starts_with('#'));
    rows.filter_map(|row| row.split_once(' ')).filter_map(|(name, count)| Some((name, count.parse().ok()?))).collect()
});

/// What a use of the same name adds if it stands right before the cursor.
const USE_WEIGHT: f32 = 10.0;
/// The distance, in tokens, at which a use adds half as much.
const USE_REACH: f32 = 50.0;
/// Uses that are more tokens away than this are not read.
const FARTHEST_USE: usize = 4000;
const EXPECTED_TYPE_FACTOR: f32 = 8.0;

pub(super) struct Ranking<'db> {
    scope: Scope<'db>,
    expected: Vec<Ty>,
    is_member: bool,
    /// The weight of each name's earlier uses: as a member if one is being typed, else as a free name.
    uses: FxHashMap<&'static str, f32>,
}

impl<'db> Ranking<'db> {
    /// `before` are the tokens before the word that is being typed.
    pub(super) fn new(scope: Scope<'db>, before: &[RawToken], expected: Vec<Ty>) -> Ranking<'db> {
        let is_access =
            |token: &RawToken| matches!(token.kind, TokenKind::Dot | TokenKind::ColonColon | TokenKind::Arrow);
        let is_member = backwards(before).next().is_some_and(is_access);
        let mut uses = FxHashMap::default();
        let pairs = backwards(before).zip(backwards(before).skip(1));
        for (distance, (token, previous)) in pairs.take(FARTHEST_USE).enumerate() {
            if token.kind == TokenKind::Identifier && is_access(previous) == is_member {
                *uses.entry(token.text.as_str()).or_default() += USE_WEIGHT / (1.0 + distance as f32 / USE_REACH);
            }
        }
        Ranking { scope, expected, is_member, uses }
    }

    /// Only the order of the results means anything.
    pub(super) fn likelihood(&self, entry: &Entry) -> f32 {
        let label = entry.item.label.as_str();
        let prior = match entry.distance {
            Distance::Local => 30.0,
            Distance::Member => 10.0,
            Distance::Module => 5.0,
            Distance::Imported => 1.5,
            Distance::Keyword | Distance::Builtin => (self.count(label) + 1.0).sqrt() / 10.0,
        };
        let likelihood = prior + self.uses.get(label).copied().unwrap_or_default();
        if self.has_expected_type(entry) { likelihood * EXPECTED_TYPE_FACTOR } else { likelihood }
    }

    fn count(&self, label: &str) -> f32 {
        let count = match label.strip_prefix("vk::") {
            Some(name) => COUNTS.get(format!(".{name}").as_str()),
            None if self.is_member => COUNTS.get(format!(".{label}").as_str()),
            None => COUNTS.get(label),
        };
        count.copied().unwrap_or_default()
    }

    /// Whether it is such a value, returns one, or is the type itself, which constructs one.
    fn has_expected_type(&self, entry: &Entry) -> bool {
        if self.expected.is_empty() {
            return false;
        }
        let is_expected = |ty: Ty| self.expected.contains(&ty);
        if let Some(ty) = entry.ty {
            return is_expected(ty);
        }
        let scope = self.scope;
        entry.defs.iter().any(|target| {
            let item = scope.item(target.def);
            match item.kind {
                // A generic declaration's type depends on arguments that are not written yet.
                _ if !item.generics.is_empty() => false,
                ItemKind::Function => is_expected(scope.signature_of(*target).result),
                ItemKind::Variable
                | ItemKind::Property
                | ItemKind::EnumCase
                | ItemKind::Alias
                | ItemKind::Struct
                | ItemKind::Enum => is_expected(scope.type_of(*target)),
                _ => false,
            }
        })
    }
}
