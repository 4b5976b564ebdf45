//! From the named files to their findings: each module checked once, each finding reported once, in a fixed order.

use std::borrow::Cow;
use std::sync::Mutex;

use camino::Utf8PathBuf;
use itertools::Itertools;
use portability::{
    Build, Finding, NamedEntryPoint, Pass, Role, attach_fixes, check_module_without_fixes, check_request, codes,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use semantics::{Database, Db, ModuleId};
use syntax::{FileId, Location, Severity, TextRange};

use crate::parallel::{self, Progress};
use crate::variants::{Coverage, Merger};
use crate::{Context, Project, internal_error, unreadable};

/// Some files of a project, to be analysed on all cores.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub db: &'a Database,
    pub project: &'a Project,
    pub paths: &'a [Utf8PathBuf],
    /// From `-entry`.
    pub entry_points: &'a [NamedEntryPoint],
    pub progress: &'a dyn Progress,
}

/// A module to analyse.
#[derive(Clone)]
pub struct Task {
    pub context: Context,
    /// The named files that are part of it. With none, it is only imported.
    pub named: Vec<FileId>,
    entry_points: Vec<NamedEntryPoint>,
}

impl Task {
    fn new(context: Context) -> Task {
        Task { context, named: Vec::new(), entry_points: Vec::new() }
    }

    pub fn build(&self) -> Cow<'_, Build> {
        let build = &self.context.configuration.build;
        match self.entry_points.as_slice() {
            [] => Cow::Borrowed(build),
            entry_points => Cow::Owned(Build { entry_points: entry_points.to_vec(), ..build.clone() }),
        }
    }

    fn role(&self) -> Role {
        if self.named.is_empty() { Role::Import } else { Role::Root }
    }

    /// Itself, and then the other distinct programs among its variants.
    pub fn in_each_variant(&self, db: &dyn Db) -> Vec<Task> {
        let contexts = self.context.clone().in_each_variant(db);
        contexts.into_iter().map(|context| Task { context, ..self.clone() }).collect()
    }

    /// A module that is here only as a header's includer is not itself the subject.
    pub fn is_whole(&self) -> bool {
        self.named.is_empty() || self.named.contains(&self.context.root)
    }
}

impl Batch<'_> {
    /// As [`parallel::map`].
    pub fn map<T: Sync, R: Send>(
        self,
        activity: &str,
        items: &[T],
        work: impl Fn(&dyn Db, &T) -> R + Sync,
    ) -> Vec<Result<R, String>> {
        parallel::map(self.db, self.progress, activity, items, |db, item| work(db, item))
    }

    /// The modules of the named files, then all that those import.
    pub fn tasks(self) -> Vec<Task> {
        self.with_imports(self.named_tasks())
    }

    /// The modules of the named files.
    pub fn named_tasks(self) -> Vec<Task> {
        let (db, project) = (self.db.upcast(), self.project);
        let contexts = self.map("Reading", self.paths, |db, path| project.context(db, db.file(path)));
        let mut tasks = Vec::new();
        let mut positions = FxHashMap::default();
        for (path, context) in self.paths.iter().zip(contexts) {
            let file = db.file(path);
            // After a panic, checking the file alone reports it.
            let context = context.unwrap_or_else(|_| project.alone(db, file));
            let position = *positions.entry(context.module).or_insert_with(|| {
                tasks.push(Task::new(context));
                tasks.len() - 1
            });
            tasks[position].named.push(file);
        }
        self.share_entry_points(&mut tasks);
        tasks
    }

    /// Each `-entry` goes to the modules that declare it. If none does, the first is at fault.
    fn share_entry_points(self, tasks: &mut [Task]) {
        for entry in self.entry_points {
            let qualified = entry.name.split('<').next().unwrap_or_default();
            let name = qualified.rsplit(['.', ':']).next().unwrap_or_default();
            let declares = |db: &dyn Db, task: &Task| task.context.module.defs(db).any(|def| def.name(db) == name);
            let declared = self.map("Reading", tasks, declares);
            let mut owners = declared.iter().positions(|declared| *declared == Ok(true)).collect_vec();
            if owners.is_empty() && !tasks.is_empty() {
                owners.push(0);
            }
            for owner in owners {
                tasks[owner].entry_points.push(entry.clone());
            }
        }
    }

    /// Adds what the tasks import, a level at a time, so that the files are parsed in parallel too.
    fn with_imports(self, mut tasks: Vec<Task>) -> Vec<Task> {
        let db = self.db.upcast();
        let mut seen: FxHashSet<_> =
            tasks.iter().filter(|task| task.is_whole()).map(|task| task.context.module).collect();
        let mut done = 0;
        while done < tasks.len() {
            let level = &tasks[done..];
            let imports = self.map("Reading", level, |db, task| -> Vec<ModuleId> {
                if !task.is_whole() {
                    return Vec::new();
                }
                task.context.module.imports(db).iter().filter_map(|import| import.module).collect()
            });
            let mut imported = Vec::new();
            for (importer, modules) in level.iter().zip(imports) {
                for module in modules.unwrap_or_default() {
                    if let Some(unit) = module.primary_unit()
                        && seen.insert(module)
                    {
                        imported.push(Task::new(Context { module, root: unit.file(db), ..importer.context.clone() }));
                    }
                }
            }
            done = tasks.len();
            tasks.extend(imported);
        }
        tasks
    }

    /// All that is wrong with the named files and what they import.
    pub fn check(self) -> Vec<Finding> {
        self.arranged(self.findings(&self.tasks()))
    }

    /// In no order, and maybe repeated: see [`Batch::arranged`]. The named modules are checked in all their variants.
    pub fn findings(self, tasks: &[Task]) -> Vec<Finding> {
        let (db, project) = (self.db.upcast(), self.project);
        let mut findings =
            check_request(&project.invocation.flags.build()).into_iter().map(|fault| fault.finding).collect_vec();
        findings.extend(project.settings_findings(db));
        let named = tasks.iter().filter(|task| !task.named.is_empty());
        if named.clone().any(|task| task.context.has_variants()) {
            findings.extend(self.findings_in_variants(&named.collect_vec()));
        } else {
            let of_each = self.findings_of_each(tasks);
            findings.reserve(of_each.iter().map(Vec::len).sum());
            for mut found in of_each {
                findings.append(&mut found);
            }
            findings.extend(project.unknown_linked_names(db, &named.map(|task| task.context.module).collect_vec()));
        }
        findings
    }

    /// The first finding that a named module has too many variants, before any is checked.
    pub fn too_many_variants(self) -> Option<Finding> {
        let db = self.db.upcast();
        if self.paths.iter().all(|path| self.project.settings_file(db, path).is_none_or(|it| !it.has_variants)) {
            return None;
        }
        let refusals = self.map("Reading", &self.named_tasks(), |db, task| task.context.programs(db).err());
        refusals.into_iter().flatten().flatten().next().map(|finding| *finding)
    }

    /// A module that several programs share is checked once, and its findings hold in the variants of them all.
    fn findings_in_variants(self, named: &[&Task]) -> Vec<Finding> {
        let db = self.db.upcast();
        let (mut findings, mut roots, mut own) = (Vec::new(), Vec::new(), Vec::new());
        let mut coverages = FxHashMap::<ModuleId, Vec<Coverage>>::default();
        for (&task, programs) in named.iter().zip(self.map("Reading", named, |db, task| task.context.programs(db))) {
            let programs = programs.unwrap_or_else(|panic| Err(Box::new(internal_error(task.context.root, &panic))));
            for program in programs.map_err(|fault| findings.push(*fault)).unwrap_or_default() {
                if task.is_whole() {
                    for module in program.context.module.with_dependencies(db) {
                        program.coverage.add_to(coverages.entry(module).or_default());
                    }
                }
                roots.push(Task { context: program.context, ..task.clone() });
                own.push(program.coverage);
            }
        }
        findings.extend(self.project.unknown_linked_names(db, &roots.iter().map(|it| it.context.module).collect_vec()));

        let tasks = self.with_imports(roots);
        let mut merger = Merger::default();
        for (index, (task, found)) in tasks.iter().zip(self.findings_of_each(&tasks)).enumerate() {
            let shared = coverages.get(&task.context.module).map_or(&[][..], Vec::as_slice);
            merger.add(task.context.root, found, |finding| match own.get(index) {
                // Code is generated only for the entry points of a root.
                Some(own) if finding.entry_point.is_some() || !task.is_whole() => std::slice::from_ref(own),
                _ => shared,
            });
        }
        findings.extend(merger.finish());
        findings
    }

    fn findings_of_each(self, tasks: &[Task]) -> Vec<Vec<Finding>> {
        let project = self.project;
        // A panic comes again below, where it is reported.
        parallel::in_rounds(self.db, self.progress, "Analysing", &Pass::ALL, tasks, |db, pass, task| {
            pass.run(db, task.context.module, &task.build(), task.role());
        });
        let found = self.map("Checking", tasks, |db, task| {
            Mutex::new(check_module_without_fixes(db, task.context.module, &task.build(), task.role()))
        });
        let results = self.map("Finding fixes", &tasks.iter().zip(found).collect_vec(), |db, (task, found)| {
            let found = found.as_ref().map_err(String::clone)?;
            let mut findings = std::mem::take(&mut *found.lock().expect("one thread takes it"));
            attach_fixes(db, task.context.module, &task.build(), &mut findings);
            if !task.is_whole() {
                findings.retain(|finding| finding.location.is_none_or(|location| task.named.contains(&location.file)));
            }
            for file in task.context.module.files(db) {
                findings.extend(unreadable(db, file));
                if project.host.files.encoding(db.path(file)).is_lossy {
                    findings.extend(invalid_text(db, file));
                }
            }
            for &file in &task.named {
                findings.extend(project.invalid_suppressions(db, file));
            }
            Ok(project.review(db, &task.context, findings))
        });
        let or_panic = |(task, result): (&Task, Result<Result<_, String>, String>)| {
            result.flatten().unwrap_or_else(|panic| vec![internal_error(task.context.root, &panic)])
        };
        tasks.iter().zip(results).map(or_panic).collect()
    }

    /// Each once, in order of file and position.
    pub fn arranged(self, mut findings: Vec<Finding>) -> Vec<Finding> {
        self.sort(&mut findings);
        let mut seen = FxHashSet::with_capacity_and_hasher(findings.len(), FxBuildHasher);
        let mut is_first = findings.iter().map(|finding| seen.insert(identity(finding))).collect_vec().into_iter();
        drop(seen);
        findings.retain(|_| is_first.next() == Some(true));
        self.project.fold_host_macros(self.db.upcast(), findings)
    }

    /// In order of file and position.
    pub fn sort(self, findings: &mut [Finding]) {
        let db = self.db.upcast();
        // Comparing paths is slow, and there are far fewer files than findings.
        let files = findings.iter().filter_map(|finding| Some(finding.location?.file)).dedup().unique();
        let ranks: FxHashMap<_, usize> =
            files.sorted_by_cached_key(|&file| db.path(file).components().collect_vec()).zip(0..).collect();
        let place = |location: Location| (ranks[&location.file], location.range.start(), location.range.end());
        findings.sort_by_cached_key(|finding| (finding.location.map(place), finding.severity, finding.code));
    }
}

/// Entry points of the same name in different files are told apart by their chains of calls.
fn identity(finding: &Finding) -> impl Eq + std::hash::Hash {
    let entry_point = finding.entry_point.map(|name| (name, &finding.related));
    // The modules that share a struct may run on different targets, and it is reported once for them all.
    let is_of_struct = matches!(finding.code, codes::LAYOUT_DIFFERS | codes::HOST_LAYOUT_MISMATCH);
    let particulars = (!is_of_struct).then_some((&finding.message, &finding.targets, &finding.labels));
    // That a module is opaque is said once, however many import it.
    let location = if finding.code == codes::OPAQUE_MODULE { None } else { finding.location };
    (location, finding.code, particulars, entry_point)
}

fn invalid_text(db: &dyn Db, file: FileId) -> Option<Finding> {
    let offset = db.text(file).find(char::REPLACEMENT_CHARACTER)? as u32;
    let location = Location { file, range: TextRange::at(offset.into(), 3.into()) };
    let message = "this is neither UTF-8 nor UTF-16, so slangc rejects it: save the file as UTF-8";
    Some(Finding::new(codes::INVALID_TEXT, Severity::Error, message, Some(location)))
}
