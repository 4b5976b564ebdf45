//! Entry points by targets, with what keeps each from a target and how to mend that.

use itertools::Itertools;
use portability::{Finding, Fix, Note, Question, Subject, TargetVerdict, Verdict, Verdicts, qualified_name};
use project::Context;
use project::settings::SETTINGS_FILE;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use syntax::Severity;
use tower_lsp::lsp_types::{Location, TextDocumentIdentifier, Url, WorkspaceEdit};

use super::TargetInfo;
use crate::lsp::snapshot::{Places, Snapshot};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Params {
    /// Narrows the answer from the workspace to this document's module.
    text_document: Option<TextDocumentIdentifier>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Matrix {
    entry_points: Vec<Row>,
    /// Each that some cell is for.
    targets: Vec<Column>,
    unmarked: Vec<Unmarked>,
}

/// A function that looks like an entry point, though nothing marks it.
#[derive(Serialize)]
struct Unmarked {
    name: String,
    location: Location,
}

#[derive(Clone, Serialize)]
struct Column {
    /// It differs for two projects' targets of one name.
    id: String,
    #[serde(flatten)]
    target: TargetInfo,
    /// None for a target that no settings file names.
    project: Option<ProjectInfo>,
}

#[derive(Clone, Serialize)]
struct ProjectInfo {
    /// Its folder, from the workspace's.
    name: String,
    /// Of its settings file.
    uri: Url,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    /// No other row has it, and edits elsewhere leave it as it is.
    id: String,
    name: String,
    qualified_name: String,
    stage: &'static str,
    location: Location,
    /// One for each of its file's targets, or for every target if none is set.
    cells: Vec<Cell>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cell {
    target: TargetInfo,
    target_id: String,
    verdict: Verdict,
    /// That of the first problem. None if it runs.
    cause: Option<Cause>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Cause {
    code: String,
    /// Equal for all the cells that have this cause.
    summary: String,
    location: Option<Location>,
}

#[derive(Serialize)]
struct Problem {
    code: String,
    severity: &'static str,
    message: String,
    /// The message without the entry point and the targets.
    cause: String,
    location: Option<Location>,
    /// The calls down to the cause.
    chain: Vec<Step>,
    fixes: Vec<Repair>,
}

#[derive(Serialize)]
struct Step {
    message: String,
    location: Option<Location>,
}

#[derive(Serialize)]
struct Repair {
    title: String,
    exact: bool,
    edit: WorkspaceEdit,
}

pub(super) fn matrix(snapshot: &Snapshot, params: &Params) -> Matrix {
    let contexts = match &params.text_document {
        Some(document) => snapshot.view(&document.uri).map(|view| view.context).into_iter().collect(),
        None => snapshot.root_contexts(),
    };
    let (places, mut matrix) =
        (snapshot.places(), Matrix { entry_points: Vec::new(), targets: Vec::new(), unmarked: Vec::new() });
    for context in &contexts {
        add_rows(&mut matrix, &places, context);
    }
    matrix.entry_points.sort_by(|a, b| a.location.uri.cmp(&b.location.uri));
    matrix
}

fn add_rows(matrix: &mut Matrix, places: &Places<'_>, context: &Context) {
    let (db, project) = (places.snapshot.db(), &places.snapshot.project);
    if project.excludes(db, db.path(context.root)) {
        return;
    }
    for def in ide::unmarked_entry_points(db, context.module, &context.configuration.build) {
        let location = def.name_location(db).and_then(|name| places.location(name));
        matrix.unmarked.extend(location.map(|location| Unmarked { name: def.name(db).to_string(), location }));
    }
    let question = Question::about(Subject::EntryPoints).with_fixes();
    let entry_points = project.verdicts(db, context, &context.configuration.build, question);
    let (Some(first), Some(root)) = (entry_points.first(), places.uri(context.root)) else { return };
    let owner = project_info(places, context);
    let columns = first.targets.iter().map(|cell| column(cell, owner.as_ref())).collect_vec();
    for column in &columns {
        if matrix.targets.iter().all(|known| known.id != column.id) {
            matrix.targets.push(column.clone());
        }
    }
    let mut namesakes = FxHashMap::<_, usize>::default();
    for Verdicts { def, stage, targets } in &entry_points {
        let location = def.name_location(db).and_then(|name| places.location(name));
        let (Some(location), Some(stage)) = (location, stage) else { continue };
        let qualified_name = qualified_name(db, *def);
        let ordinal = namesakes.entry(qualified_name.clone()).and_modify(|count| *count += 1).or_default();
        matrix.entry_points.push(Row {
            id: format!("{root}#{qualified_name}#{ordinal}"),
            name: def.name(db).to_string(),
            qualified_name,
            stage: stage.name(),
            location,
            cells: targets.iter().zip(&columns).map(|(verdict, column)| cell(places, verdict, column)).collect(),
        });
    }
}

fn project_info(places: &Places<'_>, context: &Context) -> Option<ProjectInfo> {
    let (db, project) = (places.snapshot.db(), &places.snapshot.project);
    let folder = &project.settings_file(db, db.path(context.root))?.folder;
    let below = project.invocation.folders.iter().filter_map(|workspace| folder.strip_prefix(workspace).ok());
    let name = match below.min_by_key(|path| path.as_str().len()) {
        Some(path) if !path.as_str().is_empty() => path.iter().join("/"),
        _ => folder.file_name().unwrap_or_default().to_owned(),
    };
    Some(ProjectInfo { name, uri: places.uri(db.file(&folder.join(SETTINGS_FILE)))? })
}

fn column(cell: &TargetVerdict, owner: Option<&ProjectInfo>) -> Column {
    let project = cell.request.name.as_ref().and(owner).cloned();
    let id = project.iter().map(|project| project.uri.as_str()).chain([cell.label.as_str()]).join("#");
    Column { id, target: TargetInfo::new(&cell.request), project }
}

fn cell(places: &Places<'_>, verdict: &TargetVerdict, column: &Column) -> Cell {
    let cause = |finding: &Finding| Cause {
        code: finding.code.to_string(),
        summary: finding.cause().to_owned(),
        location: finding.cause_location().and_then(|location| places.location(location)),
    };
    Cell {
        target: column.target.clone(),
        target_id: column.id.clone(),
        verdict: verdict.verdict,
        cause: verdict.findings.first().map(cause),
        problems: verdict.findings.iter().map(|finding| problem(places, finding)).collect(),
    }
}

fn problem(places: &Places<'_>, finding: &Finding) -> Problem {
    let place = |location: Option<ide::Location>| places.location(location?);
    let step = |note: &Note| Step { message: note.message.clone(), location: place(note.location) };
    let repair =
        |fix: &Fix| Repair { title: fix.title.clone(), exact: fix.is_exact(), edit: places.workspace_edit(&fix.edits) };
    Problem {
        code: finding.code.to_string(),
        severity: if finding.severity == Severity::Error { "error" } else { "warning" },
        message: finding.message.clone(),
        cause: finding.cause().to_owned(),
        location: place(finding.location),
        chain: finding.related.iter().map(step).collect(),
        fixes: finding.fixes.iter().map(|fix| repair(fix)).collect(),
    }
}
