//! Checking files a portion at a time, and forgetting the results of each.
//!
//! Large portions bound the memory of a large project. Neighbours mostly import the same modules, so little is analysed
//! twice. Files that share nothing are taken in small portions, since memory is faster to use again than to get anew.

use camino::Utf8PathBuf;
use itertools::Itertools;
use portability::Finding;
use rustc_hash::FxHashSet;
use semantics::{Database, Db};
use syntax::FileId;

use crate::parallel::{self, NoProgress, Progress};
use crate::{Batch, Project, Task, internal_error, is_header};

/// The bytes of text in one portion. Its analysis takes fifty to a hundred times as many, by the number of targets.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// For files that may import the same modules.
    pub shared: usize,
    /// For files that import nothing, and that no other imports.
    pub apart: usize,
}

impl Sizes {
    pub const USUAL: Sizes = Sizes { shared: 6 << 20, apart: 14 << 10 };
}

/// As [`Batch::check`] with no `-entry`. The findings are only to be shown: what they say of declarations may be lost.
pub fn check(
    db: &mut Database,
    project: &Project,
    paths: &[Utf8PathBuf],
    progress: &dyn Progress,
    sizes: Sizes,
) -> Vec<Finding> {
    // Whether a linked name exists, and in which variants a finding holds, are questions about all the files.
    if project.has_linked_names() || project.has_variants() {
        return Batch { db, project, paths, entry_points: &[], progress }.check();
    }
    let named: FxHashSet<_> = paths.iter().map(|path| db.upcast().file(path)).collect();
    let portions = split(db.upcast(), paths, sizes.shared);
    let mut findings = Vec::new();
    for (index, &paths) in portions.iter().enumerate() {
        if index > 0 {
            db.forget_results();
            project.forget_configurations();
        }
        let batch = Batch { db, project, paths, entry_points: &[], progress };
        let (apart, mut tasks) = set_apart(batch, sizes.apart);
        let is_of_another_portion = |task: &Task| {
            let root = task.context.root;
            portions.len() > 1
                && task.named.is_empty()
                && named.contains(&root)
                && project.context(db.upcast(), root).module == task.context.module
        };
        tasks.retain(|task| !is_of_another_portion(task));
        // These go first, since they give their memory back.
        let mut lists = check_apart(Batch { paths: &apart, ..batch }, sizes.apart);
        lists.push(check_together(batch, &tasks, sizes.apart));
        findings.reserve(lists.iter().map(Vec::len).sum());
        for mut list in lists {
            list.iter_mut().for_each(keep_what_is_shown);
            findings.append(&mut list);
        }
    }
    Batch { db, project, paths, entry_points: &[], progress }.arranged(findings)
}

/// The rest speaks of declarations, which do not outlast their database.
fn keep_what_is_shown(finding: &mut Finding) {
    (finding.remedy, finding.refusal, finding.reason) = (None, None, None);
}

/// The files that share no analysis with any other, if they fill several portions, and then the tasks of the rest.
fn set_apart(batch: Batch<'_>, portion_bytes: usize) -> (Vec<Utf8PathBuf>, Vec<Task>) {
    let db = batch.db.upcast();
    let stands_alone = |path: &Utf8PathBuf| !is_header(path) && !may_name_files(db.text(db.file(path)));
    let (mut apart, others): (Vec<_>, Vec<_>) = batch.paths.iter().cloned().partition(stands_alone);
    let fill_portions = |paths: &[Utf8PathBuf]| split(db, paths, portion_bytes).len() > 1;
    if batch.db.is_frozen() && fill_portions(&apart) {
        let tasks = Batch { paths: &others, ..batch }.tasks();
        let needed: FxHashSet<_> = files_of(batch, &tasks).collect();
        apart.retain(|path| !needed.contains(&db.file(path)));
        if fill_portions(&apart) {
            if apart.len() + others.len() == batch.paths.len() {
                return (apart, tasks);
            }
            let taken: FxHashSet<_> = apart.iter().map(|path| path.as_str()).collect();
            let together = batch.paths.iter().filter(|path| !taken.contains(path.as_str())).cloned().collect_vec();
            return (apart, parallel::on_this_thread(|| Batch { paths: &together, ..batch }.tasks()));
        }
    }
    (Vec::new(), batch.tasks())
}

/// Each as often as it is a part of a module. They were read as the tasks were found, so this is quick.
fn files_of(batch: Batch<'_>, tasks: &[Task]) -> impl Iterator<Item = FileId> {
    let files = |db: &dyn Db, task: &Task| task.context.module.files(db).collect_vec();
    parallel::on_this_thread(|| batch.map("Reading", tasks, files)).into_iter().flatten().flatten()
}

/// It may take a comment for code, which costs only time.
fn may_name_files(text: &str) -> bool {
    ["import", "include", "implementing"].iter().any(|keyword| text.contains(keyword))
}

/// With no more text than two small portions, it is over before more threads would pay.
fn check_together(batch: Batch<'_>, tasks: &[Task], portion_bytes: usize) -> Vec<Finding> {
    let bytes: usize = files_of(batch, tasks).map(|file| batch.db.upcast().text(file).len()).sum();
    if bytes / 2 <= portion_bytes { parallel::on_this_thread(|| batch.findings(tasks)) } else { batch.findings(tasks) }
}

/// Each portion has one core and a database of its own, whose memory the next one takes over.
fn check_apart(batch: Batch<'_>, portion_bytes: usize) -> Vec<Vec<Finding>> {
    if batch.paths.is_empty() {
        return Vec::new();
    }
    let portions = split(batch.db.upcast(), batch.paths, portion_bytes);
    let project = batch.project;
    let results = parallel::map(batch.db, batch.progress, "Checking", &portions, |db, paths| {
        let batch = Batch { db: &db.fork(), project: &project.fork(), paths, entry_points: &[], progress: &NoProgress };
        // As in a check's passes, all the files go through one part of the code before the next.
        let fork = batch.db.upcast();
        for unit in paths.iter().filter_map(|path| batch.project.alone(fork, fork.file(path)).module.primary_unit()) {
            unit.preprocessed(fork);
        }
        let mut findings = batch.findings(&batch.tasks());
        findings.iter_mut().for_each(keep_what_is_shown);
        findings
    });
    let or_panic = |(paths, result): (&[Utf8PathBuf], Result<_, String>)| {
        result.unwrap_or_else(|panic| vec![internal_error(batch.db.upcast().file(&paths[0]), &panic)])
    };
    portions.into_iter().zip(results).map(or_panic).collect()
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
