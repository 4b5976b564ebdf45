//! Entry points by targets, with what keeps each from a target and how to mend that.

use itertools::Itertools;
use portability::{EntryPoint, Finding, Fix, Note, TargetVerdict, Verdict};
use semantics::ModuleId;
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Location, TextDocumentIdentifier, WorkspaceEdit};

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
}

#[derive(Serialize)]
struct Row {
    name: String,
    stage: &'static str,
    location: Location,
    /// One for each of its file's targets, or for every target if none is set.
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    target: TargetInfo,
    verdict: Verdict,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Problem {
    code: String,
    message: String,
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
    edit: WorkspaceEdit,
}

pub(super) fn matrix(snapshot: &Snapshot, params: &Params) -> Matrix {
    let modules = match &params.text_document {
        Some(document) => snapshot.view(&document.uri).map(|view| view.context.module).into_iter().collect(),
        None => snapshot.roots(),
    };
    let places = snapshot.places();
    let mut entry_points = modules.into_iter().filter_map(|module| rows(&places, module)).flatten().collect_vec();
    entry_points.sort_by(|a, b| a.location.uri.cmp(&b.location.uri));
    Matrix { entry_points }
}

fn rows(places: &Places<'_>, module: ModuleId) -> Option<Vec<Row>> {
    let (db, project) = (places.snapshot.db(), &places.snapshot.project);
    let file = module.primary_unit()?.file(db);
    if project.excludes(db, db.path(file)) {
        return None;
    }
    let cell = |cell: &TargetVerdict| Cell {
        target: TargetInfo::new(&cell.request),
        verdict: cell.verdict,
        problems: cell.findings.iter().map(|finding| problem(places, finding)).collect(),
    };
    let row = |(EntryPoint { def, stage }, cells): (EntryPoint, Vec<TargetVerdict>)| {
        Some(Row {
            name: def.name(db).to_string(),
            stage: stage.name(),
            location: places.location(def.name_location(db)?)?,
            cells: cells.iter().map(cell).collect(),
        })
    };
    let verdicts = portability::verdicts(db, module, &project.configuration(db, file).build);
    Some(verdicts.into_iter().filter_map(row).collect())
}

fn problem(places: &Places<'_>, finding: &Finding) -> Problem {
    let place = |location: Option<ide::Location>| places.location(location?);
    let step = |note: &Note| Step { message: note.message.clone(), location: place(note.location) };
    let repair = |fix: &Fix| Repair { title: fix.title.clone(), edit: places.workspace_edit(&fix.edits) };
    Problem {
        code: finding.code.to_string(),
        message: finding.message.clone(),
        location: place(finding.location),
        chain: finding.related.iter().map(step).collect(),
        fixes: finding.fixes.iter().map(repair).collect(),
    }
}
