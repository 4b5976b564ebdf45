//! A declaration as an entry of an outline, a search or a call hierarchy.

use semantics::{Db, Def};
use syntax::Location;

use crate::kinds::symbol_kind;
use crate::render::{container, detail};
use crate::view::View;
use crate::{Symbol, SymbolKind};

/// None for a built-in, and for what has no name to show.
pub(crate) fn symbol(db: &dyn Db, def: Def) -> Option<Symbol> {
    let kind = symbol_kind(db, def)?;
    let view = View::of(db, def)?;
    let item = def.item(db);
    let name = match (kind, item.ty) {
        (SymbolKind::Extension, Some(target)) => format!("extension {}", item.code.display(target)),
        (SymbolKind::Operator, _) if !item.name.name.starts_with('_') => format!("operator{}", item.name.name),
        _ if item.name.name.is_empty() => return None,
        _ => item.name.name.to_string(),
    };
    let Location { file, range: name_range } = def.name_location(db)?;
    let whole = view.source.location(def.place(db)?.whole);
    let range = if whole.file == file { whole.range.cover(name_range) } else { name_range };
    Some(Symbol { name, kind, container: container(db, def), detail: detail(db, def), file, range, name_range })
}
