//! Which declarations may stand in which others.

use super::{Draft, Parser};
use crate::ast::ItemKind;
use crate::codes;
use crate::word::Word;

impl Parser<'_> {
    fn parent_kind(&self, draft: &Draft) -> ItemKind {
        draft.item.parent.map_or(ItemKind::Namespace, |parent| self.tree[parent].kind)
    }

    pub(super) fn check_nesting(&mut self, draft: &Draft) {
        use ItemKind::*;
        let kind = draft.item.kind;
        let is_type = matches!(kind, Struct | Class | Enum | Alias);
        let is_global =
            matches!(kind, Interface | Extension | Namespace | Using | Import | Include | Implementing | Module);
        let is_requirement = matches!(kind, AssociatedType | InterfaceConstraint);
        let (is_misplaced, place) = match self.parent_kind(draft) {
            _ if !draft.item.generics.is_empty() && matches!(kind, Variable | Property | AssociatedType) => {
                (true, "with generic parameters")
            }
            Namespace => (is_requirement || kind == Constructor, "outside a type"),
            Struct | Class | Extension | Buffer => (is_global || is_requirement, "inside this type"),
            Interface => (is_global || is_type, "inside an interface"),
            Subscript | Property | Semantic | Enum => (false, ""),
            // A `typedef` lets an enum or a class in.
            _ if matches!(kind, Enum | Class) => (self.word_at(self.frame.base) != Word::Typedef, "inside a function"),
            _ => (!matches!(kind, Struct | Alias | Variable | Using | Interface | Buffer | Empty), "inside a function"),
        };
        if is_misplaced && !self.frame.has_errors {
            let message = format!("{} cannot be declared {place}", description(kind));
            self.error(self.frame.base + draft.item.name.token, codes::MISPLACED_DECLARATION, message);
        }
    }

    /// In an interface, a subscript's accessors have default bodies either all or none.
    pub(super) fn check_default_accessors(&mut self, draft: &Draft) {
        if draft.item.kind != ItemKind::Subscript || self.parent_kind(draft) != ItemKind::Interface {
            return;
        }
        let accessors = &self.tree[draft.id].children;
        if let Some(&defined) = accessors.iter().find(|&&id| self.tree[id].has_body)
            && accessors.iter().any(|&id| !self.tree[id].has_body)
        {
            let token = self.places[defined.0 as usize].whole.start + self.tree[defined].name.token;
            let message = "give a default body to every accessor of this subscript, or to none";
            self.error(token, codes::PARTIAL_DEFAULT_ACCESSORS, message);
        }
    }
}

fn description(kind: ItemKind) -> &'static str {
    use ItemKind::*;
    match kind {
        Variable => "a variable",
        Function => "a function",
        Constructor => "a constructor",
        Subscript => "a subscript",
        Property => "a property",
        Struct | Alias => "a type",
        Class => "a class",
        Enum => "an enum",
        Interface => "an interface",
        AssociatedType => "an associated type",
        InterfaceConstraint => "an interface's constraint",
        Extension => "an extension",
        Namespace => "a namespace",
        Using => "a 'using'",
        Import => "an import",
        Include => "an include",
        Implementing | Module => "a module",
        _ => "this",
    }
}
