//! What kind of thing a declaration or a word is.

use semantics::{Db, Def};
use syntax::ast::{ExprKind, ItemKind, Modifiers};

use crate::SymbolKind;

pub(crate) fn is_type_like(kind: ItemKind) -> bool {
    matches!(kind, ItemKind::Struct | ItemKind::Class | ItemKind::Enum | ItemKind::Extension)
}

pub(crate) fn is_callable(kind: ItemKind) -> bool {
    matches!(kind, ItemKind::Function | ItemKind::Constructor | ItemKind::Subscript)
}

/// Whether it is a member that a requirement could be, or be met by.
pub(crate) fn is_member(db: &dyn Db, def: Def) -> bool {
    def.parent(db).is_some_and(|parent| is_type_like(parent.kind(db)) || parent.kind(db) == ItemKind::Interface)
}

pub(crate) fn symbol_kind(db: &dyn Db, def: Def) -> Option<SymbolKind> {
    let item = def.item(db);
    Some(match item.kind {
        ItemKind::Variable if item.decorations.modifiers.contains(Modifiers::CONST | Modifiers::STATIC) => {
            SymbolKind::Constant
        }
        ItemKind::Variable if is_member(db, def) => SymbolKind::Field,
        ItemKind::Variable => SymbolKind::Variable,
        ItemKind::Function if !item.name.name.is_empty() && !is_identifier(&item.name.name) => SymbolKind::Operator,
        ItemKind::Function if is_member(db, def) => SymbolKind::Method,
        ItemKind::Function | ItemKind::AssociatedFunction => SymbolKind::Function,
        ItemKind::Constructor => SymbolKind::Constructor,
        ItemKind::Subscript => SymbolKind::Operator,
        ItemKind::Property => SymbolKind::Property,
        ItemKind::Accessor => SymbolKind::Method,
        ItemKind::Struct | ItemKind::Buffer => SymbolKind::Struct,
        ItemKind::Class => SymbolKind::Class,
        ItemKind::Interface => SymbolKind::Interface,
        ItemKind::Enum => SymbolKind::Enum,
        ItemKind::EnumCase => SymbolKind::EnumCase,
        ItemKind::Alias | ItemKind::AssociatedType => SymbolKind::Alias,
        ItemKind::GlobalTypeParam => SymbolKind::TypeParameter,
        ItemKind::Extension | ItemKind::FunctionExtension => SymbolKind::Extension,
        ItemKind::Namespace => SymbolKind::Namespace,
        ItemKind::AttributeSyntax => SymbolKind::Attribute,
        ItemKind::Semantic => SymbolKind::Semantic,
        ItemKind::InterfaceConstraint
        | ItemKind::Using
        | ItemKind::Import
        | ItemKind::Include
        | ItemKind::Implementing
        | ItemKind::Module
        | ItemKind::RequireCapability
        | ItemKind::Syntax
        | ItemKind::Empty => return None,
    })
}

/// A declaration's name; for an extension, that of the type that it extends.
pub(crate) fn declared_or_extended(db: &dyn Db, def: Def) -> &'static str {
    let item = def.item(db);
    let mut name = item.name.name;
    if let (ItemKind::Extension, Some(mut target)) = (item.kind, item.ty) {
        while let ExprKind::Generic { base, .. } = item.code[target].kind {
            target = base;
        }
        if let ExprKind::Name(extended) = item.code[target].kind {
            name = extended;
        }
    }
    name.as_str()
}

pub(crate) fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|letter: char| !letter.is_ascii_digit()) && text.chars().all(is_word_letter)
}

pub(crate) fn is_deprecated(db: &dyn Db, def: Def) -> bool {
    def.item(db).decorations.attribute("deprecated").is_some()
}
