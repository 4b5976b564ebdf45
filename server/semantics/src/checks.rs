//! Rules that the program must obey beyond having types.

mod imports;

use crate::db::Db;
use crate::def::ModuleId;
use crate::diagnostic::Diagnostic;

pub(crate) fn module_diagnostics(db: &dyn Db, module: ModuleId) -> Vec<&Diagnostic> {
    let imports = module.primary_unit().into_iter().flat_map(|unit| imports::check(db, unit));
    let own = module.defs(db).flat_map(|def| {
        let body = def.body(db).map(|_| def.body_ir(db));
        std::iter::once(def.header_ir(db)).chain(body).flat_map(|ir| &ir.diagnostics)
    });
    imports.chain(own).collect()
}
