//! `slang-analyzer caps`.

mod table;

use std::collections::BTreeMap;

use capabilities::{RequiresRecord, Stage, Target};
use itertools::Itertools;
use portability::Function;
use serde::Serialize;
use syntax::{Name, Severity};

use super::analysis::{self, Task};
use super::report::Sources;
use super::session::Session;
use super::slangc_flags::SlangcFlags;
use super::{CapsArguments, CapsFormat, Outcome, counted, has_colours, log, parallel, print};

/// A function, and the targets that it is reported for.
struct Entry {
    function: Function,
    targets: Vec<Target>,
}

pub(super) fn run(arguments: &CapsArguments, flags: SlangcFlags) -> anyhow::Result<Outcome> {
    let session = Session::open(&arguments.inputs, flags)?;
    let db = session.db.upcast();
    let tasks = analysis::with_imports(&session, analysis::named_tasks(&session));
    let named = tasks.iter().filter(|task| !task.named.is_empty()).collect_vec();
    let entries = parallel::map(&session.db, "Analysing", &named, |db, task| entries(db, task));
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
    })?;

    // That a target is unavailable is the answer here, and no fault.
    let findings = analysis::findings(&session, &tasks);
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
    functions.map(|function| Entry { function, targets: targets.clone() }).collect()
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
    targets: BTreeMap<Target, Option<TargetRecord>>,
}

#[derive(Serialize)]
struct TargetRecord {
    requires: Vec<RequiresRecord>,
}

fn json<'a>(sources: &Sources<'_>, entries: &'a [Entry]) -> String {
    let record = |Entry { function, targets }: &'a Entry| {
        let place = sources.place(function.location);
        let on = |&target| (target, function.requires.requires(target).map(|requires| TargetRecord { requires }));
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
