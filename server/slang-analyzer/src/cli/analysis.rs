//! From the named files to their findings: each module checked once, each finding reported once, in a fixed order.

use std::borrow::Cow;

use itertools::Itertools;
use portability::{Build, Finding, NamedEntryPoint, check_module, check_request, codes};
use project::{Context, internal_error, is_header, module_files, unreadable};
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::{Db, ModuleId};
use syntax::{FileId, Location, Severity, TextRange};

use super::parallel;
use super::session::Session;
use crate::compiler::{Compiler, Job, Verification, unreported};

/// A module to analyse.
pub(super) struct Task {
    pub(super) context: Context,
    /// The named files that are part of it. With none, it is only imported.
    pub(super) named: Vec<FileId>,
    entry_points: Vec<NamedEntryPoint>,
}

impl Task {
    fn new(context: Context) -> Task {
        Task { context, named: Vec::new(), entry_points: Vec::new() }
    }

    pub(super) fn build(&self) -> Cow<'_, Build> {
        let build = &self.context.configuration.build;
        match self.entry_points.as_slice() {
            [] => Cow::Borrowed(build),
            entry_points => Cow::Owned(Build { entry_points: entry_points.to_vec(), ..build.clone() }),
        }
    }

    /// A module that is here only as a header's includer is not itself the subject.
    pub(super) fn is_whole(&self) -> bool {
        self.named.is_empty() || self.named.contains(&self.context.root)
    }
}

/// The modules of the named files.
pub(super) fn named_tasks(session: &Session) -> Vec<Task> {
    let (db, project) = (session.db.upcast(), &session.project);
    let contexts = parallel::map(&session.db, "Reading", &session.paths, |db, path| project.context(db, db.file(path)));
    let mut tasks = Vec::new();
    let mut positions = FxHashMap::default();
    for (path, context) in session.paths.iter().zip(contexts) {
        let file = db.file(path);
        // After a panic, checking the file alone reports it.
        let context = context.unwrap_or_else(|_| project.alone(db, file));
        let position = *positions.entry(context.module).or_insert_with(|| {
            tasks.push(Task::new(context));
            tasks.len() - 1
        });
        tasks[position].named.push(file);
    }
    share_entry_points(session, &mut tasks);
    tasks
}

/// Each `-entry` goes to the modules that declare it. If none does, the first is at fault.
fn share_entry_points(session: &Session, tasks: &mut [Task]) {
    for entry in &session.entry_points {
        let name = entry.name.split('<').next().and_then(|plain| plain.rsplit(['.', ':']).next()).unwrap_or_default();
        let declares = |db: &dyn Db, task: &Task| task.context.module.defs(db).any(|def| def.name(db) == name);
        let declared = parallel::map(&session.db, "Reading", tasks, declares);
        let owners = declared.iter().positions(|declared| *declared == Ok(true)).pad_using(1, |_| 0);
        for owner in owners.take(tasks.len()) {
            tasks[owner].entry_points.push(entry.clone());
        }
    }
}

/// Adds what the tasks import, a level at a time, so that the files are parsed in parallel too.
pub(super) fn with_imports(session: &Session, mut tasks: Vec<Task>) -> Vec<Task> {
    let db = session.db.upcast();
    let mut seen: FxHashSet<_> = tasks.iter().filter(|task| task.is_whole()).map(|task| task.context.module).collect();
    let mut done = 0;
    while done < tasks.len() {
        let level = &tasks[done..];
        let imports = parallel::map(&session.db, "Reading", level, |db, task| -> Vec<ModuleId> {
            let imports = task.context.module.imports(db).iter().filter(|_| task.is_whole());
            imports.filter_map(|import| import.module).collect()
        });
        let mut imported = Vec::new();
        for (importer, modules) in level.iter().zip(imports) {
            for module in modules.unwrap_or_default() {
                if let Some(unit) = module.primary_unit().filter(|_| seen.insert(module)) {
                    imported.push(Task::new(Context { module, root: unit.file(db), ..importer.context.clone() }));
                }
            }
        }
        done = tasks.len();
        tasks.extend(imported);
    }
    tasks
}

pub(super) fn findings(session: &Session, tasks: &[Task]) -> Vec<Finding> {
    arranged(session, own_findings(session, tasks))
}

/// Ours, and those that only the compiler has.
pub(super) fn verified_findings(session: &Session, compiler: &Compiler, layout_flags: &[String]) -> Vec<Finding> {
    let (db, project) = (session.db.upcast(), &session.project);
    let tasks = with_imports(session, named_tasks(session));
    let mut findings = own_findings(session, &tasks);
    // A header that nothing includes was not written to be compiled alone.
    let roots = tasks.iter().filter(|task| !task.named.is_empty() && !is_header(db.path(task.context.root)));
    let roots = roots.collect_vec();
    let results = parallel::map(&session.db, "Compiling", &roots, |db, task| {
        let mut job = Job::new(db, &task.context, &task.build());
        job.layout_flags = layout_flags.to_vec();
        let mut theirs = Verification::run(compiler, job).findings(db);
        // Of a header's includer, only the header is the subject.
        let is_elsewhere = |finding: &Finding| finding.location.is_some_and(|it| !task.named.contains(&it.file));
        theirs.retain(|finding| task.is_whole() || finding.code == codes::COMPILER_FAILED || !is_elsewhere(finding));
        project.wanted(db, task.context.root, theirs)
    });
    let results = roots.iter().zip(results);
    let theirs =
        results.flat_map(|(task, it)| it.unwrap_or_else(|panic| vec![internal_error(task.context.root, &panic)]));
    findings.extend(unreported(db, &findings, theirs.collect()));
    arranged(session, findings)
}

fn own_findings(session: &Session, tasks: &[Task]) -> Vec<Finding> {
    let (db, project) = (session.db.upcast(), &session.project);
    let results = parallel::map(&session.db, "Checking", tasks, |db, task| {
        let mut findings = check_module(db, task.context.module, &task.build(), !task.named.is_empty());
        if !task.is_whole() {
            findings.retain(|finding| finding.location.is_none_or(|location| task.named.contains(&location.file)));
        }
        findings.extend(module_files(db, task.context.module).filter_map(|file| unreadable(db, file)));
        project.review(db, &task.context, findings)
    });

    let mut findings =
        check_request(&project.invocation.flags.build()).into_iter().map(|fault| fault.finding).collect_vec();
    findings.extend(project.settings_findings(db));
    findings.extend(project.host.disk.lossy_files().iter().filter_map(|path| invalid_text(db, db.file(path))));
    for (task, result) in tasks.iter().zip(results) {
        findings.extend(result.unwrap_or_else(|panic| vec![internal_error(task.context.root, &panic)]));
    }
    findings
}

fn arranged(session: &Session, mut findings: Vec<Finding>) -> Vec<Finding> {
    let (db, project) = (session.db.upcast(), &session.project);
    let place = |location: Location| (db.path(location.file), location.range.start(), location.range.end());
    findings.sort_by_cached_key(|finding| (finding.location.map(place), finding.severity, finding.code));
    project.fold_host_macros(db, findings.into_iter().unique_by(identity).collect())
}

/// Entry points of the same name in different files are told apart by their chains of calls.
fn identity(finding: &Finding) -> impl Eq + std::hash::Hash + use<> {
    let entry_point = finding.entry_point.map(|name| (name, finding.related.clone()));
    (finding.location, finding.code, finding.message.clone(), finding.targets.clone(), entry_point)
}

fn invalid_text(db: &dyn Db, file: FileId) -> Option<Finding> {
    let offset = db.text(file).find(char::REPLACEMENT_CHARACTER)? as u32;
    let location = Location { file, range: TextRange::at(offset.into(), 3.into()) };
    let message = "this is neither UTF-8 nor UTF-16, so slangc rejects it: save the file as UTF-8";
    Some(Finding::new(codes::INVALID_TEXT, Severity::Error, message, Some(location)))
}
