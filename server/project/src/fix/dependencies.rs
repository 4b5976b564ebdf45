//! Which files include or import which others.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::FileId;
use syntax::ast::ItemKind;

use crate::Batch;

pub(super) struct Dependencies {
    direct: FxHashMap<FileId, FxHashSet<FileId>>,
}

impl Dependencies {
    pub(super) fn of(batch: Batch<'_>) -> Dependencies {
        let db = batch.db.upcast();
        let mut direct = FxHashMap::<_, FxHashSet<_>>::default();
        for task in batch.tasks() {
            let module = task.context.module;
            for include in module.units(db).flat_map(|unit| &unit.preprocessed(db).includes) {
                direct.entry(include.location.file).or_default().extend(include.file);
            }
            for import in module.imports(db).iter().filter(|import| import.kind != ItemKind::Implementing) {
                if let Some(location) = import.def.name_location(db) {
                    direct.entry(location.file).or_default().extend(import.file);
                }
            }
        }
        Dependencies { direct }
    }

    /// Whether `file` reads `other`, directly or not, and is not read by it.
    pub(super) fn rests_on(&self, file: FileId, other: FileId) -> bool {
        self.read_by(file).contains(&other) && !self.read_by(other).contains(&file)
    }

    /// A file has more than each that it rests on.
    pub(super) fn count(&self, file: FileId) -> usize {
        self.read_by(file).len()
    }

    /// With the file itself.
    fn read_by(&self, file: FileId) -> FxHashSet<FileId> {
        let mut found = FxHashSet::default();
        let mut pending = vec![file];
        while let Some(file) = pending.pop() {
            if found.insert(file) {
                pending.extend(self.direct.get(&file).into_iter().flatten());
            }
        }
        found
    }
}
