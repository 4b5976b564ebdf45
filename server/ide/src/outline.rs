//! The declarations of a file, as a tree.

use semantics::Def;
use syntax::ast::ItemKind;

use crate::symbol::symbol;
use crate::{Document, OutlineSymbol, Symbol, SymbolKind};

pub(crate) fn outline(document: Document<'_>) -> Vec<OutlineSymbol> {
    let Some(view) = document.view() else { return Vec::new() };
    let roots = view.defs().map(|(def, _)| def).filter(|def| def.item(document.db).parent.is_none());
    let mut symbols = entries(document, roots);
    for definition in &view.source.macros {
        let Some(name_range) = definition.location.and_then(|location| document.own(location)) else { continue };
        let range =
            definition.replacement.and_then(|it| document.own(it)).map_or(name_range, |it| it.cover(name_range));
        let (name, container, detail) = (definition.name.to_string(), String::new(), String::new());
        let symbol =
            Symbol { name, kind: SymbolKind::Macro, container, detail, file: document.file, range, name_range };
        symbols.push(OutlineSymbol { symbol, children: Vec::new() });
    }
    symbols.sort_by_key(|entry| entry.symbol.name_range.start());
    // A header without a guard declares its contents once for each inclusion.
    symbols.dedup();
    symbols
}

/// A declaration with no entry of its own, such as an includer's namespace, gives way to its members.
fn entries(document: Document<'_>, defs: impl Iterator<Item = Def>) -> Vec<OutlineSymbol> {
    let db = document.db;
    let mut found = Vec::new();
    for def in defs.filter(|def| def.kind(db) != ItemKind::Accessor) {
        let children = entries(document, def.children(db));
        match symbol(db, def).filter(|symbol| symbol.file == document.file) {
            Some(symbol) => found.push(OutlineSymbol { symbol, children }),
            None => found.extend(children),
        }
    }
    found
}
