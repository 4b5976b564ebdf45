//! Applying the findings' fixes in memory, round by round, until none is left. Nothing is saved here.

mod dependencies;
mod editor;
mod history;
mod links;
mod union;

use std::collections::BTreeMap;
use std::sync::Arc;

use camino::Utf8PathBuf;
use edits::{Gate, Program, Ruling};
use itertools::Itertools;
use portability::{Edit, Finding, Fix, FixKind, NamedEntryPoint, codes};
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::{Contents, Database, Db};
use syntax::{FileId, Location};

use self::dependencies::Dependencies;
use self::editor::EditorScope;
use self::history::{History, Origin};
use self::links::Links;
use crate::disk::real_path;
use crate::parallel::Progress;
use crate::write::{FileChange, NotText, protection};
use crate::{Batch, Context, Project, is_header, is_settings_file, is_source};

/// A finding shows one cause at a time, so an entry point takes a round for each call that it needs mended.
const MAX_ROUNDS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applicability {
    Exact,
    /// Also the fixes that change what a shader computes.
    Approximate,
}

/// The parts of a [`Batch`], with the right to change the database's files.
pub struct Fixer<'a> {
    pub db: &'a mut Database,
    pub project: &'a mut Project,
    pub paths: &'a [Utf8PathBuf],
    pub entry_points: &'a [NamedEntryPoint],
    pub progress: &'a dyn Progress,
    pub applicability: Applicability,
}

/// The database is left with the new text, to which all the places here refer.
pub struct Fixed {
    pub changes: Vec<FileChange>,
    /// How many fixes the changes are made of.
    pub applied: usize,
    pub remaining: Vec<Finding>,
    /// The fixes of the remaining findings.
    pub withheld: Vec<Withheld>,
    /// What the applied fixes ask of the host, in order of path.
    pub host_steps: Vec<HostStep>,
    /// The remaining findings, by index, whose fixes would not have got their entry points to run.
    pub passed_over: Vec<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HostStep {
    pub file: FileId,
    /// An imperative clause.
    pub text: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Withheld {
    pub title: String,
    pub location: Location,
    pub obstacle: Obstacle,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// This file may not be changed, for this reason.
    File(FileId, String),
    /// What is wrong with the fix's result.
    Harm(String),
}

/// One attempt, from the saved text to where no fix is left.
#[derive(Default)]
struct Pass {
    /// None on the command line.
    editor: Option<EditorScope>,
    host_steps: Vec<HostStep>,
    originals: BTreeMap<FileId, Arc<str>>,
    history: History,
    obstacles: FxHashMap<Fix, Obstacle>,
    /// Each fix that was applied, in order.
    applied: Vec<Applied>,
}

impl Pass {
    fn withhold(&mut self, fixes: &[&Fix], obstacle: &Obstacle) {
        self.obstacles.extend(fixes.iter().map(|&fix| (fix.clone(), obstacle.clone())));
    }
}

struct Applied {
    title: String,
    /// Its first edit, placed in the saved text. None if another fix wrote the text that it changes.
    anchor: Option<Edit>,
}

impl Fixer<'_> {
    /// `findings` are those of the saved text.
    pub fn run(self, findings: Vec<Finding>) -> Fixed {
        self.run_within(None, findings)
    }

    fn run_within(mut self, editor: Option<EditorScope>, findings: Vec<Finding>) -> Fixed {
        let mut pass = Pass { editor: editor.clone(), ..Pass::default() };
        let mut remaining = self.exhaust(&mut pass, findings);

        // A file gets a helper of its own only if none that it reads has one. So where a call in such a file came to
        // light too late, it is all done again, starting with that call.
        let late = self.late_calls(&pass);
        if !late.is_empty() {
            self.set_texts(std::mem::replace(&mut pass, Pass { editor, ..Pass::default() }).originals);
            for anchor in late {
                let fix = self.fix_like(&anchor);
                self.round(&mut pass, fix.iter().collect());
            }
            let findings = self.batch().check();
            remaining = self.exhaust(&mut pass, findings);
        }

        let withheld = self.withheld(&pass, &remaining);
        let db = self.db.upcast();
        let host_steps = pass.host_steps.iter().unique().sorted_by_key(|step| db.path(step.file)).cloned().collect();
        let is_passed_over =
            |finding: &Finding| finding.fixes.iter().any(|fix| self.is_wanted(fix) && !finding.outlook.warrants(fix));
        let passed_over = remaining.iter().positions(is_passed_over).collect();
        Fixed {
            changes: self.changes(&pass),
            applied: pass.applied.len(),
            remaining,
            withheld,
            host_steps,
            passed_over,
        }
    }

    fn batch(&self) -> Batch<'_> {
        let Fixer { db, project, paths, entry_points, progress, .. } = self;
        Batch { db, project, paths, entry_points, progress: *progress }
    }

    /// Returns the findings that remain.
    fn exhaust(&mut self, pass: &mut Pass, mut findings: Vec<Finding>) -> Vec<Finding> {
        for _ in 0..MAX_ROUNDS {
            let (applied, obstacles) = (pass.applied.len(), pass.obstacles.len());
            let fixes = self.choose(pass, &findings);
            self.round(pass, fixes);
            if pass.applied.len() > applied {
                findings = self.batch().check();
            } else if pass.obstacles.len() == obstacles {
                break;
            }
        }
        findings
    }

    /// A finding's fixes that the user has asked for, the exact ones first.
    fn candidates<'f>(&self, finding: &'f Finding) -> Vec<&'f Fix> {
        // These move data that the host writes, so only someone who changes the host too may apply them.
        let moves_data = matches!(finding.code, codes::LAYOUT_DIFFERS | codes::HOST_LAYOUT_MISMATCH);
        if moves_data {
            return Vec::new();
        }
        finding
            .fixes
            .iter()
            .map(|fix| &**fix)
            .filter(|fix| self.is_wanted(fix) && finding.outlook.warrants(fix))
            .sorted_by_key(|fix| !fix.is_exact())
            .collect()
    }

    fn is_wanted(&self, fix: &Fix) -> bool {
        let is_allowed = match fix.kind {
            FixKind::Exact => true,
            FixKind::Approximate | FixKind::NeedsHost(_) => self.applicability == Applicability::Approximate,
            FixKind::DropsBehaviour | FixKind::Guess => false,
        };
        is_allowed && !fix.edits.is_empty()
    }

    /// The fixes to try next: each finding's first that nothing is known to stand against.
    fn choose<'f>(&self, pass: &Pass, findings: &'f [Finding]) -> Vec<&'f Fix> {
        let db = self.db.upcast();
        let first = |finding| self.candidates(finding).into_iter().find(|fix| !pass.obstacles.contains_key(*fix));
        let shows = |finding: &&Finding| {
            let mut places =
                finding.location.into_iter().chain(finding.related.iter().filter_map(|note| note.location));
            pass.editor.as_ref().is_none_or(|editor| places.any(|place| place.file == editor.file))
        };
        let mut fixes = findings.iter().filter(shows).filter_map(first).unique().collect_vec();

        // The other fixes were made for the settings as they are.
        let changes_settings = |fix: &&Fix| is_settings_file(db.path(file_of(fix)));
        if fixes.iter().any(changes_settings) {
            fixes.retain(changes_settings);
        }

        // The exact ones go first: they may leave less to approximate, and the gate holds them to more.
        if fixes.iter().any(|fix| fix.is_exact()) {
            fixes.retain(|fix| fix.is_exact());
        }

        // One that can use the helper of a file that it reads waits until that is there.
        let places = fixes.iter().map(|fix| (&fix.title, file_of(fix))).unique().into_group_map();
        if places.values().any(|files| files.len() > 1) {
            let dependencies = Dependencies::of(self.batch());
            let waits = |fix: &Fix| places[&fix.title].iter().any(|&other| dependencies.rests_on(file_of(fix), other));
            return fixes.into_iter().filter(|fix| !waits(fix)).collect();
        }
        fixes
    }

    /// Applies those of the fixes that are harmless together, and notes why others cannot be.
    fn round(&mut self, pass: &mut Pass, fixes: Vec<&Fix>) {
        if fixes.is_empty() {
            return;
        }
        let db = self.db.upcast();
        let contexts = self.programs();
        let links = Links::among(db, self.project, &contexts);
        let mut proposed = Vec::new();
        for (parts, united) in union::unite(fixes) {
            let whole = links.under_every_name(&united);
            match self.obstacle(pass, &whole) {
                Some(obstacle) => pass.withhold(&parts, &obstacle),
                None => proposed.push((parts, whole)),
            }
        }

        let programs = contexts.iter().map(|it| Program { module: it.module, build: &it.configuration.build });
        let programs = programs.collect_vec();
        let rulings = Gate::new(db, &programs).admit(&proposed.iter().map(|(_, whole)| whole).collect_vec());
        let mut admitted = Vec::new();
        for ((parts, _), ruling) in proposed.into_iter().zip(rulings) {
            let fix = parts[0];
            match ruling {
                Ruling::Apply(edits) => {
                    pass.host_steps
                        .extend(fix.host_step().map(|text| HostStep { file: file_of(fix), text: text.to_owned() }));
                    pass.applied
                        .push(Applied { title: fix.title.clone(), anchor: pass.history.in_original(&fix.edits[0]) });
                    admitted.extend(edits.into_iter().map(|edit| (edit, &fix.title)));
                }
                Ruling::Later => {}
                Ruling::Withhold(harm) => pass.withhold(&parts, &Obstacle::Harm(harm.reason)),
            }
        }

        let mut texts = Vec::new();
        for (file, titled) in admitted.into_iter().into_group_map_by(|(edit, _)| edit.location.file) {
            let text = db.text(file);
            pass.originals.entry(file).or_insert_with(|| text.into());
            texts.push((file, pass.history.apply(file, text, &titled).into()));
        }
        self.set_texts(texts);
    }

    /// What stands against a fix before its result is analysed.
    fn obstacle(&self, pass: &Pass, fix: &Fix) -> Option<Obstacle> {
        let db = self.db.upcast();
        let unchangeable = match &pass.editor {
            Some(editor) => editor.unchangeable_file(fix),
            None => self.project.unchangeable_file(db, fix),
        };
        if let Some((file, reason)) = unchangeable {
            return Some(Obstacle::File(file, reason));
        }
        let changes_nothing =
            fix.edits.iter().all(|edit| db.text(edit.location.file)[edit.location.range] == edit.text);
        let repeats_itself = pass.history.origin(fix.edits[0].location) == Origin::WrittenBy(&fix.title);
        if changes_nothing || repeats_itself {
            return Some(Obstacle::Harm("it does not mend the finding".to_owned()));
        }
        None
    }

    fn set_texts(&mut self, texts: impl IntoIterator<Item = (FileId, Arc<str>)>) {
        for (file, text) in texts {
            let path = self.db.upcast().path(file).to_owned();
            self.db.set_contents(&path, Contents::Text(text));
            if is_settings_file(&path) {
                *self.project = self.project.reloaded(self.project.invocation.clone());
            }
        }
    }

    /// The modules of the named files, and of every other source in the project, which may read those too.
    fn programs(&self) -> Vec<Context> {
        let project = &*self.project;
        let tree = project.host.tree();
        let others = tree.iter().flat_map(|tree| &tree.files).filter(|path| is_source(path) && !is_header(path));
        let paths = self.paths.iter().chain(others).unique().collect_vec();
        let contexts = self.batch().map("Reading", &paths, |db, path| {
            let context = project.context(db, db.file(path));
            // Parsed here, on every core.
            context.module.with_dependencies(db);
            context.in_each_variant(db)
        });
        contexts.into_iter().flatten().flatten().unique_by(|context| context.module).collect()
    }

    /// The first edits of the fixes that were applied after a like one in a file that reads theirs. They are in an order
    /// in which each leaves the places of the later ones as they are.
    fn late_calls(&self, pass: &Pass) -> Vec<Edit> {
        let anchored = pass.applied.iter().filter_map(|applied| Some((&applied.title, applied.anchor.as_ref()?)));
        let by_title = anchored.unique_by(|(title, anchor)| (*title, anchor.location.file)).into_group_map();
        if by_title.values().all(|anchors| anchors.len() == 1) {
            return Vec::new();
        }
        let dependencies = Dependencies::of(self.batch());
        let mut late = Vec::new();
        for anchors in by_title.values() {
            for (earlier, later) in anchors.iter().tuple_combinations() {
                if dependencies.rests_on(earlier.location.file, later.location.file) {
                    late.push((*later).clone());
                }
            }
        }
        let db = self.db.upcast();
        late.sort_by_cached_key(|Edit { location, .. }| {
            (dependencies.count(location.file), db.path(location.file), std::cmp::Reverse(location.range.start()))
        });
        late.dedup();
        late
    }

    /// The fix at a call that renames it as `anchor` did, but for the helper's number.
    fn fix_like(&self, anchor: &Edit) -> Option<Fix> {
        let db = self.db.upcast();
        let stem = |edit: &Edit| edit.text.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_owned();
        let is_like = |edit: &Edit| edit.location == anchor.location && stem(edit) == stem(anchor);
        let tasks = self.batch().tasks();
        let task = tasks.iter().find(|task| task.context.module.files(db).contains(&anchor.location.file))?;
        let mut fixes = portability::actions(db, task.context.module, &task.build(), anchor.location).into_iter();
        fixes.find(|fix| self.is_wanted(fix) && fix.edits.first().is_some_and(is_like))
    }

    fn withheld(&self, pass: &Pass, remaining: &[Finding]) -> Vec<Withheld> {
        let mut withheld = Vec::new();
        for fix in remaining.iter().flat_map(|finding| self.candidates(finding)) {
            let unreached = || Obstacle::Harm(format!("the run ended after {MAX_ROUNDS} rounds"));
            let obstacle = pass.obstacles.get(fix).cloned().unwrap_or_else(unreached);
            withheld.push(Withheld { title: fix.title.clone(), location: fix.edits[0].location, obstacle });
        }
        withheld.into_iter().unique().collect()
    }

    /// In order of path. A file that symbolic links give several names stands once.
    fn changes(&self, pass: &Pass) -> Vec<FileChange> {
        let db = self.db.upcast();
        let mut seen = FxHashSet::default();
        let mut changes = Vec::new();
        for (&file, original) in pass.originals.iter().sorted_by_key(|(file, _)| db.path(**file)) {
            let (path, text) = (db.path(file), db.text(file));
            if **original != *text && seen.insert(real_path(path).unwrap_or_else(|| path.to_owned())) {
                let encoding = self.project.host.files.encoding(path);
                changes.push(FileChange {
                    path: path.to_owned(),
                    old: encoding.encode(original),
                    new: encoding.encode(text),
                });
            }
        }
        changes
    }
}

impl Project {
    /// The first file of a fix that `--fix` may not change, and why.
    pub fn unchangeable_file(&self, db: &dyn Db, fix: &Fix) -> Option<(FileId, String)> {
        for file in fix.edits.iter().map(|edit| edit.location.file).unique() {
            if let Some(protection) = protection(db, self, db.path(file)) {
                return Some((file, protection.to_string()));
            }
            if self.host.files.encoding(db.path(file)).is_lossy {
                return Some((file, NotText.to_string()));
            }
        }
        None
    }
}

fn file_of(fix: &Fix) -> FileId {
    fix.edits[0].location.file
}
