//! `slang-analyzer caps`.

mod table;

use std::collections::BTreeMap;

use capabilities::vulkan::{SpirvCapability, write_profile};
use capabilities::{RequiresRecord, Stage, Target};
use itertools::Itertools;
use portability::{Emits, Function, TargetRequest};
use project::Task;
use serde::Serialize;
use syntax::{Name, Severity};

use super::report::Sources;
use super::session::Session;
use super::slangc_flags::SlangcFlags;
use super::{CapsArguments, CapsFormat, Outcome, counted, has_colours, log, print};

/// A function, and the targets that it is reported for.
struct Entry {
    function: Function,
    targets: Vec<Target>,
    /// For the first request of spirv, where the function is available on that.
    emits: Option<Emits>,
}

pub(super) fn run(arguments: &CapsArguments, flags: SlangcFlags) -> anyhow::Result<Outcome> {
    let session = Session::open(&arguments.inputs, flags)?;
    let db = session.db.upcast();
    let batch = session.batch();
    let tasks = batch.tasks();
    let named = tasks.iter().filter(|task| !task.named.is_empty()).collect_vec();
    let entries = batch.map("Analysing", &named, |db, task| entries(db, task));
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
        CapsFormat::Human => tables().iter().map(|table| table.for_terminal(has_colours())).join("\n"),
        CapsFormat::Markdown => tables().iter().map(table::Table::markdown).join("\n"),
        CapsFormat::Concise => tables().iter().map(table::Table::concise).join(""),
        CapsFormat::Json => json(&sources, &entries),
        CapsFormat::VulkanProfile => vulkan_profile(&entries)?,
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

/// The functions of the named files, and the entry points that those include.
fn entries(db: &dyn semantics::Db, task: &Task) -> Vec<Entry> {
    let build = task.build();
    let targets = match build.targets.as_slice() {
        [] => Target::ALL.to_vec(),
        requests => requests.iter().map(|request| request.target).unique().collect(),
    };
    let is_listed = |function: &Function| {
        task.named.contains(&function.location.file) || (function.stage.is_some() && task.is_whole())
    };
    let functions = portability::functions(db, task.context.module, &build).into_iter().filter(is_listed);
    let spirv = match build.targets.as_slice() {
        [] => Some(TargetRequest::new(Target::Spirv)),
        requests => requests.iter().find(|request| request.target == Target::Spirv).cloned(),
    };
    let entry = |function: Function| {
        let emits = match &spirv {
            Some(request) if function.requires.is_available_on(Target::Spirv) => {
                portability::emits(db, function.def, function.stage, request)
            }
            _ => None,
        };
        Entry { function, targets: targets.clone(), emits }
    };
    functions.map(entry).collect()
}

fn vulkan_profile(entries: &[Entry]) -> anyhow::Result<String> {
    let entry_points = entries.iter().filter(|entry| entry.function.stage.is_some());
    let emitted = entry_points.filter_map(|entry| Some((entry.function.name, entry.emits.as_ref()?))).collect_vec();
    anyhow::ensure!(!emitted.is_empty(), "there is no profile to write: no entry point runs on spirv");
    for (name, _) in emitted.iter().filter(|(_, emits)| emits.is_partial) {
        log(&format!("warning: `{name}` may need more, since not all that it reaches is known"));
    }
    Ok(write_profile("VP_SLANG_shaders", emitted.iter().flat_map(|(_, emits)| &emits.needs)))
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
}

#[derive(Serialize)]
struct TargetRecord<'a> {
    requires: Vec<RequiresRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    emits: Option<EmitsRecord<'a>>,
}

#[derive(Serialize)]
struct EmitsRecord<'a> {
    capabilities: Vec<SpirvCapability>,
    extensions: Vec<&'a str>,
    vulkan: Vec<String>,
    partial: bool,
}

impl<'a> EmitsRecord<'a> {
    fn new(emits: &'a Emits) -> Self {
        EmitsRecord {
            capabilities: emits.capabilities().collect(),
            extensions: emits.extensions().collect(),
            vulkan: emits.vulkan().iter().map(ToString::to_string).collect(),
            partial: emits.is_partial,
        }
    }
}

fn json<'a>(sources: &Sources<'_>, entries: &'a [Entry]) -> String {
    let record = |Entry { function, targets, emits }: &'a Entry| {
        let place = sources.place(function.location);
        let on = |&target| {
            let emits = if target == Target::Spirv { emits.as_ref().map(EmitsRecord::new) } else { None };
            (target, function.requires.requires(target).map(|requires| TargetRecord { requires, emits }))
        };
        FunctionRecord {
            name: function.name,
            container: function.container.as_deref(),
            file: place.file,
            line: place.line,
            stage: function.stage,
            partial: function.is_partial,
            targets: targets.iter().map(on).collect(),
        }
    };
    let report = Report { version: 1, functions: entries.iter().map(record).collect() };
    serde_json::to_string(&report).expect("its keys are names") + "\n"
}
