//! Checking more files than should be in memory at once.
//!
//! The files are taken a portion at a time, and the results of each are forgotten before the next. Neighbours mostly
//! import the same modules, so little is analysed twice.

use camino::Utf8PathBuf;
use portability::Finding;
use rustc_hash::FxHashSet;
use semantics::{Database, Db};

use crate::parallel::Progress;
use crate::{Batch, Project, Task};

/// The text of one portion. Its analysis takes forty to fifty times as much memory, by the number of targets.
pub const PORTION_BYTES: usize = 6 << 20;

/// As [`Batch::check`] with no `-entry`. The findings are only to be shown: what they say of declarations may be lost.
pub fn check(
    db: &mut Database,
    project: &Project,
    paths: &[Utf8PathBuf],
    progress: &dyn Progress,
    portion_bytes: usize,
) -> Vec<Finding> {
    let portions = split(db.upcast(), paths, portion_bytes);
    // Whether a linked name exists, and in which variants a finding holds, are questions about all the files.
    if portions.len() < 2 || project.has_linked_names() || project.has_variants() {
        return Batch { db, project, paths, entry_points: &[], progress }.check();
    }
    let named: FxHashSet<_> = paths.iter().map(|path| db.upcast().file(path)).collect();
    let mut findings = Vec::new();
    for (index, paths) in portions.into_iter().enumerate() {
        if index > 0 {
            db.forget_results();
            project.forget_configurations();
        }
        let batch = Batch { db, project, paths, entry_points: &[], progress };
        let is_of_another_portion = |task: &Task| {
            let root = task.context.root;
            task.named.is_empty()
                && named.contains(&root)
                && project.context(db.upcast(), root).module == task.context.module
        };
        let mut tasks = batch.tasks();
        tasks.retain(|task| !is_of_another_portion(task));
        let found = batch.findings(&tasks).into_iter();
        findings.extend(found.map(|finding| Finding { remedy: None, refusal: None, reason: None, ..finding }));
    }
    Batch { db, project, paths, entry_points: &[], progress }.arranged(findings)
}

/// Into the fewest portions that are small enough, of about equal size.
fn split<'a>(db: &dyn Db, paths: &'a [Utf8PathBuf], portion_bytes: usize) -> Vec<&'a [Utf8PathBuf]> {
    let sizes: Vec<usize> = paths.iter().map(|path| db.text(db.file(path)).len()).collect();
    let total: usize = sizes.iter().sum();
    let share = total.div_ceil(total.div_ceil(portion_bytes).max(1));
    let (mut portions, mut start, mut filled) = (Vec::new(), 0, 0);
    for (index, size) in sizes.into_iter().enumerate() {
        if filled >= share.max(1) {
            portions.push(&paths[start..index]);
            (start, filled) = (index, 0);
        }
        filled += size;
    }
    portions.push(&paths[start..]);
    portions
}
