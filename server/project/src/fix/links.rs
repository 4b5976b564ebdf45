//! Files that have several names in a project. The database takes each name for a file of its own.

use itertools::Itertools;
use portability::{Edit, Fix};
use rustc_hash::FxHashMap;
use semantics::Db;
use syntax::{FileId, Location};

use crate::disk::is_same_file;
use crate::{Context, Project};

/// The other names of each file that has any.
pub(super) struct Links(FxHashMap<FileId, Vec<FileId>>);

impl Links {
    pub(super) fn among(db: &dyn Db, project: &Project, programs: &[Context]) -> Links {
        let modules = programs.iter().flat_map(|program| program.module.with_dependencies(db)).unique();
        let files = modules.flat_map(|module| module.files(db)).unique();
        let mut links = FxHashMap::<_, Vec<_>>::default();
        // Only those that are alike in size and time need be opened.
        for alike in files.into_group_map_by(|&file| project.host.files.metadata(db.path(file))).into_values() {
            for (first, second) in alike.into_iter().tuple_combinations() {
                if db.text(first) == db.text(second) && is_same_file(db.path(first), db.path(second)) {
                    links.entry(first).or_default().push(second);
                    links.entry(second).or_default().push(first);
                }
            }
        }
        Links(links)
    }

    /// The fix as saving it would turn out, so that it is judged in the programs that use the other names too.
    pub(super) fn under_every_name(&self, fix: &Fix) -> Fix {
        let mut whole = fix.clone();
        for edit in &fix.edits {
            for &file in self.0.get(&edit.location.file).into_iter().flatten() {
                whole.edits.push(Edit { location: Location { file, ..edit.location }, text: edit.text.clone() });
            }
        }
        whole
    }
}
