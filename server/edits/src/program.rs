//! Modules, each with the build that it is compiled in.

use portability::Build;
use rustc_hash::FxHashSet;
use semantics::{Db, ModuleId};
use syntax::{FileId, Location, Name};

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

/// Whether a file has one of the names as a token, skipped or not.
pub fn spells_any(db: &dyn Db, file: FileId, names: &[Name]) -> bool {
    let may_spell = names.iter().any(|name| db.text(file).contains(name.as_str()));
    may_spell && semantics::lexed(db, file).tokens().iter().any(|token| names.contains(&token.text))
}

pub fn spells_any_within(db: &dyn Db, Location { file, range }: Location, names: &[Name]) -> bool {
    let tokens = semantics::lexed(db, file).tokens();
    let first = tokens.partition_point(|token| token.range.start() < range.start());
    let mut inside = tokens[first..].iter().take_while(|token| token.range.end() <= range.end());
    inside.any(|token| names.contains(&token.text))
}
