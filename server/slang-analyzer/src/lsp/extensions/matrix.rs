//! Entry points by targets, with what keeps each from a target and how to mend that.

use capabilities::Target;
use itertools::Itertools;
use portability::{Build, EntryPoint, Finding, Fix, NamedEntryPoint, Note, TargetRequest};
use semantics::{Db, ModuleId};
use serde::{Deserialize, Serialize};
use syntax::Severity;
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
#[serde(rename_all = "camelCase")]
enum Verdict {
    Runs,
    Warns,
    Fails,
    /// Some code has errors whatever the target, so what it needs is not fully known.
    Unknown,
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
    if project.settings_file(db, db.path(file)).is_some_and(|settings| settings.excludes(db.path(file))) {
        return None;
    }
    let mut build = project.configuration(db, file).build.clone();
    if build.targets.is_empty() {
        build.targets = Target::ALL.map(TargetRequest::new).into();
    }
    let entry_points = portability::entry_points(db, module, &build);
    if entry_points.is_empty() {
        return None;
    }
    let findings = findings_by_request(db, module, &build, &entry_points);
    let row = |EntryPoint { def, stage }: EntryPoint| {
        let is_partial = portability::is_partial(db, def);
        let cell = |(request, findings): (&TargetRequest, &Vec<Finding>)| {
            let own = findings.iter().filter(|finding| finding.entry_point.is_none_or(|name| name == def.name(db)));
            let (verdict, findings) = judge(own, request.target, is_partial);
            let problems = findings.into_iter().map(|finding| problem(places, finding)).collect();
            Cell { target: TargetInfo::new(request), verdict, problems }
        };
        Some(Row {
            name: def.name(db).to_string(),
            stage: stage.name(),
            location: places.location(def.name_location(db)?)?,
            cells: build.targets.iter().zip(&findings).map(cell).collect(),
        })
    };
    Some(entry_points.into_iter().filter_map(row).collect())
}

/// Each request is checked alone, so that a cell's message and fixes are for its own target and device.
fn findings_by_request(db: &dyn Db, module: ModuleId, build: &Build, entry_points: &[EntryPoint]) -> Vec<Vec<Finding>> {
    // Named, since a build for CUDA alone would find fewer.
    let name = |entry: &EntryPoint| NamedEntryPoint { name: entry.def.name(db).to_string(), stage: Some(entry.stage) };
    let named = Build { extra_entry_points: entry_points.iter().map(name).collect(), ..build.clone() };
    let alone = |request: &TargetRequest| Build { targets: vec![request.clone()], ..named.clone() };
    build.targets.iter().map(|request| portability::check_module(db, module, &alone(request), true)).collect()
}

/// The verdict, and the findings that account for it.
fn judge<'a>(
    findings: impl Iterator<Item = &'a Finding> + Clone,
    target: Target,
    is_partial: bool,
) -> (Verdict, Vec<&'a Finding>) {
    let on_target = |severity| {
        findings
            .clone()
            .filter(|finding| finding.severity == severity && finding.targets.contains(&target))
            .collect_vec()
    };
    let (errors, warnings) = (on_target(Severity::Error), on_target(Severity::Warning));
    let general = findings.clone().find(|finding| finding.severity == Severity::Error && finding.targets.is_empty());
    if !errors.is_empty() {
        (Verdict::Fails, errors)
    } else if general.is_some() || is_partial {
        (Verdict::Unknown, general.into_iter().collect())
    } else {
        (if warnings.is_empty() { Verdict::Runs } else { Verdict::Warns }, warnings)
    }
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
