//! Search for a declaration by name.

use itertools::Itertools;
use semantics::{Db, ModuleId};
use syntax::ast::ItemKind;

use crate::symbol::symbol;
use crate::view::modules;
use crate::{Symbol, matching};

pub(crate) fn workspace_symbols(db: &dyn Db, roots: &[ModuleId], query: &str, limit: usize) -> Vec<Symbol> {
    let (container, query) = query.trim().rsplit_once(['.', ':']).unwrap_or(("", query.trim()));
    let container = container.trim_end_matches(':').replace("::", ".");
    let defs = modules(db, roots.iter().copied()).into_iter().flat_map(|module| module.defs(db));
    let ranked =
        defs.filter(|def| !matches!(def.kind(db), ItemKind::Accessor | ItemKind::Extension)).filter_map(|def| {
            let name = def.name(db);
            Some(((matching::rank(query, &name)?, name.len(), name), def))
        });
    let symbols = ranked.sorted_by_key(|(rank, _)| *rank).filter_map(|(_, def)| symbol(db, def));
    let within = symbols.filter(|symbol| symbol.container.contains(&container));
    within.unique_by(|symbol| (symbol.file, symbol.name_range, symbol.name.clone())).take(limit).collect()
}
