//! What the unit has declared so far, which settles `a < b > (c)` and `(T)-x`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Parser;
use crate::Name;
use crate::ast::{Item, ItemKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Value,
    Type,
    Function,
}

#[derive(Default)]
pub(super) struct Scopes {
    visible: FxHashMap<Name, Meaning>,
    /// Each declaration, with the meaning that it hid.
    hidden: Vec<(Name, Option<Meaning>)>,
    /// The types of every scope, for names that are reached through `::`.
    types: FxHashSet<Name>,
}

impl Scopes {
    pub(super) fn meaning(&self, name: Name) -> Option<Meaning> {
        self.visible.get(&name).copied()
    }

    pub(super) fn has_type_anywhere(&self, name: Name) -> bool {
        self.types.contains(&name)
    }

    pub(super) fn declare(&mut self, name: Name, meaning: Meaning) {
        self.hidden.push((name, self.visible.insert(name, meaning)));
    }

    pub(super) fn declare_item(&mut self, item: &Item) {
        use ItemKind::*;
        let meaning = match item.kind {
            Variable | Property | EnumCase => Meaning::Value,
            Function | AssociatedFunction => Meaning::Function,
            Struct | Class | Interface | Enum | Alias | AssociatedType | GlobalTypeParam => Meaning::Type,
            _ => return,
        };
        if meaning == Meaning::Type {
            self.types.insert(item.name.name);
        }
        self.declare(item.name.name, meaning);
    }

    pub(super) fn mark(&self) -> usize {
        self.hidden.len()
    }

    pub(super) fn leave(&mut self, mark: usize) {
        for (name, hidden) in self.hidden.drain(mark..).rev() {
            match hidden {
                Some(meaning) => self.visible.insert(name, meaning),
                None => self.visible.remove(&name),
            };
        }
    }
}

impl Parser<'_> {
    pub(super) fn scoped<T>(&mut self, content: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scopes.mark();
        let result = content(self);
        self.scopes.leave(mark);
        result
    }

    /// The unit's own meaning of a name, or else that of the built-in modules.
    pub(super) fn meaning(&self, name: Name) -> Option<Meaning> {
        self.scopes.meaning(name).or_else(|| (self.is_builtin_type)(name).then_some(Meaning::Type))
    }
}
