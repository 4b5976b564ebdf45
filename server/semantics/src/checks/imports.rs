//! References to other files that lead nowhere, or in a circle.

use crate::db::Db;
use crate::def::{Def, ModuleId};
use crate::diagnostic::{Diagnostic, Part, Site};
use crate::layout::file_names;
use crate::unit::Unit;

#[salsa::tracked(returns(ref))]
pub(super) fn check(db: &dyn Db, primary: Unit) -> Vec<Diagnostic> {
    let module = ModuleId::Source(primary);
    let site = |def: Def| {
        let item = def.item(db);
        Site::new(def, Part::Header, item.value.map_or(item.name.span(), |name| item.code[name].span))
    };
    let missing = module.imports(db).iter().filter(|import| import.is_missing() && import.kind != syntax::ast::ItemKind::Implementing && !import.def.item(db).has_errors);
    let missing = missing.filter_map(|import| {
        let path = file_names(import.def.item(db)).into_iter().next()?;
        let message = format!("cannot find `{path}` beside this file or in the search paths");
        Some(Diagnostic::error(1, site(import.def), message))
    });
    let cyclic = module.data(db).cyclic_imports.iter().map(|import| {
        Diagnostic::error(38200, site(*import), format!("`{}` imports this module, directly or not", import.name(db)))
    });
    missing.chain(cyclic).collect()
}
