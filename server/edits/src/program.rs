//! Modules, each with the build that it is compiled in.

use portability::Build;
use rustc_hash::FxHashSet;
use semantics::{Db, ModuleId};
use syntax::FileId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Program<'a> {
    pub module: ModuleId,
    pub build: &'a Build,
}

impl<'a> Program<'a> {
    /// The roots, then all that they import, each in the build of its importer and each once.
    pub fn with_imports(db: &dyn Db, roots: &[Program<'a>]) -> Vec<Program<'a>> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<_> = roots.iter().copied().filter(|root| seen.insert(*root)).collect();
        let mut next = 0;
        while let Some(&importer) = found.get(next) {
            for module in importer.module.imports(db).iter().filter_map(|import| import.module) {
                let imported = Program { module, ..importer };
                if module.builtin().is_none() && seen.insert(imported) {
                    found.push(imported);
                }
            }
            next += 1;
        }
        found
    }
}

/// The files whose text makes up a module.
pub fn files_of(db: &dyn Db, module: ModuleId) -> impl Iterator<Item = FileId> {
    module.units(db).flat_map(move |unit| unit.preprocessed(db).files.iter().copied())
}
