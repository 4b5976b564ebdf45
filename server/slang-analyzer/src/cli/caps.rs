//! `slang-analyzer caps`.

mod table;

use std::collections::BTreeMap;

use capabilities::vulkan::SpirvCapability;
use capabilities::{RequiresRecord, Stage, Target};
use devices::{Api, Requirements};
use itertools::Itertools;
use portability::{Emits, EntryPoint, Function, Question, Subject, TargetVerdict, Verdict};
use project::{Project, Task};
use rustc_hash::FxHashMap;
use serde::Serialize;
use syntax::{Name, Severity};

use super::report::Sources;
use super::session::Session;
use super::slangc_flags::SlangcFlags;
use super::{CapsArguments, CapsFormat, Outcome, counted, log, print};
use crate::cli::colours::Colours;

/// A function, and the targets that it is reported for.
struct Entry {
    function: Function,
    targets: Vec<Target>,
    /// Empty if the format does not show them.
    verdicts: Vec<TargetVerdict>,
    /// For the first request of spirv, where the function is available on that.
    emits: Option<Emits>,
    /// For the first request of each target that has devices, where the function is available on that. A helper has
    /// only those of spirv.
    requirements: BTreeMap<Target, Requirements>,
}

pub(super) fn run(arguments: &CapsArguments, flags: SlangcFlags) -> anyhow::Result<Outcome> {
    let session = Session::open(&arguments.inputs, flags)?;
    session.check_variants()?;
    let db = session.db.upcast();
    let batch = session.batch();
    let tasks = batch.tasks();
    let named = tasks.iter().filter(|task| !task.named.is_empty()).collect_vec();
    let entries = batch.map("Analysing", &named, |db, task| entries(db, batch.project, task, &arguments.format));
    let mut entries = entries
        .into_iter()
        .flatten()
        .flatten()
        .unique_by(|entry| (entry.function.location, entry.function.name))
        .collect_vec();
    entries.sort_by_key(|entry| (db.path(entry.function.location.file), entry.function.location.range.start()));

    let sources = session.sources();
    let tables = || table::tables(db, &sources, &entries);
    print(&match arguments.format {
        CapsFormat::Human => tables().iter().map(|table| table.for_terminal(Colours::of_stdout())).join("\n"),
        CapsFormat::Markdown => tables().iter().map(table::Table::markdown).join("\n"),
        CapsFormat::Concise => tables().iter().map(table::Table::concise).join(""),
        CapsFormat::Json => json(&sources, &entries),
        CapsFormat::VulkanProfile => of_all(&entries, Api::Vulkan)?.vulkan_profile("VP_SLANG_shaders"),
        CapsFormat::Webgpu => of_all(&entries, Api::WebGpu)?.webgpu_descriptor(),
    })?;

    // That a target is unavailable is the answer here, and no fault.
    let findings = batch.arranged(batch.findings(&tasks));
    match findings.iter().filter(|finding| finding.severity == Severity::Error && finding.entry_point.is_none()).count()
    {
        0 => Ok(Outcome::Clean),
        errors => {
            log(&format!("This may be incomplete: `slang-analyzer check` reports {}.", counted(errors, "error")));
            Ok(Outcome::ErrorsFound)
        }
    }
}

/// A function that several variants have stands once, with all that any of them needs.
fn entries(db: &dyn semantics::Db, project: &Project, task: &Task, format: &CapsFormat) -> Vec<Entry> {
    let mut all: Vec<Entry> = Vec::new();
    for variant in task.in_each_variant(db) {
        let mut new = Vec::new();
        for entry in entries_of_variant(db, project, &variant, format, &all) {
            match all.iter_mut().find(|known| known.is_of(&entry.function)) {
                Some(known) => known.add(entry),
                None => new.push(entry),
            }
        }
        all.extend(new);
    }
    all
}

impl Entry {
    /// An entry point may be written once for each branch of an `#if`.
    fn is_of(&self, other: &Function) -> bool {
        let own = &self.function;
        let is_alike = own.stage.is_some() && own.stage == other.stage && own.container == other.container;
        own.name == other.name && (own.location == other.location || is_alike)
    }

    fn add(&mut self, other: Entry) {
        if let Some(emits) = other.emits {
            self.emits.get_or_insert_default().add(emits);
        }
        for (target, required) in other.requirements {
            self.requirements.entry(target).and_modify(|own| own.add(&required)).or_insert(required);
        }
    }
}

/// The functions of the named files, and the entry points that those include. The `known` ones get no verdicts.
fn entries_of_variant(
    db: &dyn semantics::Db,
    project: &Project,
    task: &Task,
    format: &CapsFormat,
    known: &[Entry],
) -> Vec<Entry> {
    let build = task.build();
    let requests = build.targets_or_all().into_iter().unique_by(|request| request.target).collect_vec();
    let targets = requests.iter().map(|request| request.target).collect_vec();
    let is_listed = |function: &Function| {
        task.named.contains(&function.location.file) || (function.stage.is_some() && task.is_whole())
    };
    let functions = portability::functions(db, task.context.module, &build).into_iter().filter(is_listed).collect_vec();
    let is_judged = |function: &&Function| match format {
        CapsFormat::Human | CapsFormat::Markdown | CapsFormat::Concise => true,
        CapsFormat::Json => function.stage.is_some(),
        CapsFormat::VulkanProfile | CapsFormat::Webgpu => false,
    };
    let is_new = |function: &&Function| !known.iter().any(|entry| entry.is_of(function));
    let judged = functions.iter().filter(is_judged).filter(is_new).map(|function| function.def).collect_vec();
    let question = Question::about(Subject::Declarations(&judged));
    let verdicts = if judged.is_empty() { Vec::new() } else { project.verdicts(db, &task.context, &build, question) };
    let mut verdicts: FxHashMap<_, _> = verdicts.into_iter().map(|it| (it.def, it.targets)).collect();
    let entry = |function: Function| {
        let (def, mut emits, mut requirements) = (function.def, None, BTreeMap::new());
        for request in requests.iter().filter(|request| function.requires.is_available_on(request.target)) {
            emits = emits.or_else(|| portability::emits(db, def, function.stage, request));
            let required = match function.stage {
                Some(stage) => portability::requirements(db, &build, EntryPoint { def, stage }, request),
                None if request.target == Target::Spirv => portability::requirements_of_helper(db, def, request),
                None => None,
            };
            requirements.extend(required.map(|required| (request.target, required)));
        }
        let verdicts = verdicts.remove(&def).unwrap_or_default();
        Entry { function, targets: targets.clone(), verdicts, emits, requirements }
    };
    functions.into_iter().map(entry).collect()
}

/// What all the entry points together take of a device.
fn of_all(entries: &[Entry], api: Api) -> anyhow::Result<Requirements> {
    let entry_points = entries.iter().filter(|entry| entry.function.stage.is_some());
    let each = entry_points.filter_map(|entry| Some((entry.function.name, entry.requirements.get(&api.target())?)));
    let each = each.collect_vec();
    anyhow::ensure!(!each.is_empty(), "there is no profile to write: no entry point runs on {}", api.target());
    let mut all = Requirements::new(api);
    for (name, requirements) in each {
        if requirements.is_partial {
            log(&format!("warning: `{name}` may need more, since not all that it reaches is known"));
        }
        all.add(requirements);
    }
    Ok(all)
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    functions: Vec<FunctionRecord<'a>>,
}

#[derive(Serialize)]
struct FunctionRecord<'a> {
    name: Name,
    container: Option<&'a str>,
    file: String,
    line: usize,
    stage: Option<Stage>,
    partial: bool,
    targets: BTreeMap<Target, Option<TargetRecord<'a>>>,
    /// For an entry point, by the name of each target.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    verdicts: BTreeMap<&'a str, Verdict>,
}

#[derive(Serialize)]
struct TargetRecord<'a> {
    requires: Vec<RequiresRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    emits: Option<EmitsRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<HostRecord>,
}

/// What the host must request, beyond what every device of the API has.
#[derive(Serialize)]
struct HostRecord {
    features: Vec<String>,
    limits: BTreeMap<&'static str, u64>,
}

impl HostRecord {
    fn new(requirements: &Requirements) -> Self {
        let features = requirements.features_to_request().iter().map(ToString::to_string).collect();
        HostRecord { features, limits: requirements.limits_to_request() }
    }
}

#[derive(Serialize)]
struct EmitsRecord<'a> {
    capabilities: Vec<SpirvCapability>,
    extensions: Vec<&'a str>,
    vulkan: Vec<String>,
    partial: bool,
}

impl<'a> EmitsRecord<'a> {
    fn new(emits: &'a Emits, host: &HostRecord) -> Self {
        EmitsRecord {
            capabilities: emits.capabilities().collect(),
            extensions: emits.extensions().collect(),
            vulkan: host.features.clone(),
            partial: emits.is_partial,
        }
    }
}

fn json<'a>(sources: &Sources<'_>, entries: &'a [Entry]) -> String {
    let record = |Entry { function, targets, verdicts, emits, requirements }: &'a Entry| {
        let place = sources.place(function.location);
        let on = |&target| {
            let host = requirements.get(&target).map(HostRecord::new);
            let emits = match (target, emits, &host) {
                (Target::Spirv, Some(emits), Some(host)) => Some(EmitsRecord::new(emits, host)),
                _ => None,
            };
            (target, function.requires.requires(target).map(|requires| TargetRecord { requires, emits, host }))
        };
        FunctionRecord {
            name: function.name,
            container: function.container.as_deref(),
            file: place.file.to_string(),
            line: place.line,
            stage: function.stage,
            partial: function.is_partial,
            targets: targets.iter().map(on).collect(),
            verdicts: by_name(verdicts),
        }
    };
    let report = Report { version: 1, functions: entries.iter().map(record).collect() };
    serde_json::to_string(&report).expect("its keys are names") + "\n"
}

/// Requests that share a name get the worst of their verdicts.
fn by_name(verdicts: &[TargetVerdict]) -> BTreeMap<&str, Verdict> {
    let mut worst = BTreeMap::new();
    for cell in verdicts {
        let known = worst.entry(cell.request.label()).or_insert(cell.verdict);
        *known = cell.verdict.max(*known);
    }
    worst
}
