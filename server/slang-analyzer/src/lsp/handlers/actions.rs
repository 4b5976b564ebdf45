//! Code actions.

use ide::{Judging, Outcome, Workspace as _};
use itertools::Itertools;
use portability::Finding;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::failure;
use crate::lsp::diagnostics::to_diagnostic;
use crate::lsp::extensions::outputs;
use crate::lsp::features::FIX_ALL;
use crate::lsp::snapshot::Snapshot;
use crate::lsp::workspace::Workspace;

const FIX_ALL_TITLE: &str = "Apply all exact fixes in this file";

/// Where an action without an edit was offered, so that it can be found again when the user picks it.
#[derive(Serialize, Deserialize)]
struct Offer {
    uri: Url,
    range: Range,
}

pub(crate) fn code_actions(snapshot: &Snapshot, params: &CodeActionParams) -> Option<CodeActionResponse> {
    let is_wanted = |kind: &CodeActionKind| match &params.context.only {
        Some(only) => only.iter().any(|wanted| kind.as_str().starts_with(wanted.as_str())),
        None => true,
    };
    // Editors ask at every move of the cursor, and most places have a rewrite that nobody will pick.
    let can_wait = snapshot.features.resolves_actions || !is_wanted(&CodeActionKind::REFACTOR_REWRITE);
    let offer = Offer { uri: params.text_document.uri.clone(), range: params.range };
    let proposed = proposed(snapshot, &offer, if can_wait { Judging::QuickFixes } else { Judging::All });
    let has_exact_fix =
        proposed.iter().flat_map(|action| &action.fixes).any(|it| it.fixes.iter().any(|fix| fix.is_exact()));
    let mut actions = converted(snapshot, &offer, proposed);
    let is_asked_for = params.context.only.is_some() && is_wanted(&FIX_ALL);
    if is_asked_for || is_wanted(&FIX_ALL) && has_exact_fix {
        actions.extend(if is_asked_for || !snapshot.features.resolves_actions {
            fix_all(snapshot, &offer.uri)
        } else {
            Some(unresolved_fix_all(&offer))
        });
    }
    if !snapshot.features.disables_actions {
        actions.retain(|action| action.disabled.is_none());
    }
    if let Some(view) = snapshot.view(&offer.uri) {
        actions.extend(outputs::actions(&view, &params.text_document, params.range.start));
    }
    Some(actions.into_iter().filter(|action| action.kind.as_ref().is_none_or(is_wanted)).map_into().collect())
}

/// Fails with the reason if the gate withholds the edit.
pub(crate) fn resolve_code_action(snapshot: &Snapshot, action: &CodeAction) -> Result<CodeAction> {
    let Some(offer) = action.data.clone().and_then(|data| serde_json::from_value::<Offer>(data).ok()) else {
        return Ok(action.clone());
    };
    if action.kind == Some(FIX_ALL) {
        return fix_all(snapshot, &offer.uri)
            .ok_or_else(|| failure("No exact fix can be applied to this file.".to_owned()));
    }
    let mut actions =
        converted(snapshot, &offer, proposed(snapshot, &offer, Judging::Titled(&action.title))).into_iter();
    let resolved = actions.find(|other| other.title == action.title).ok_or_else(Error::content_modified)?;
    match resolved.disabled {
        Some(CodeActionDisabled { reason }) => Err(failure(format!("The action is withheld: {reason}"))),
        None => Ok(resolved),
    }
}

fn unresolved_fix_all(offer: &Offer) -> CodeAction {
    let data = serde_json::to_value(offer).ok();
    CodeAction { title: FIX_ALL_TITLE.to_owned(), kind: Some(FIX_ALL), data, ..CodeAction::default() }
}

/// None if there is nothing to fix.
fn fix_all(snapshot: &Snapshot, uri: &Url) -> Option<CodeAction> {
    let (db, view) = (snapshot.db(), snapshot.view(uri)?);
    let file = view.document().file;
    // Editors ask at every save, and most files have nothing to mend.
    if !view.document().has_exact_fix() {
        return None;
    }
    let workspace = Workspace::new(snapshot, Some(file));
    let read = view.document().module.with_dependencies(db).into_iter().flat_map(|module| module.files(db)).unique();
    let edits =
        snapshot.project.fix_all(db, file, &read.filter(|file| workspace.protection(*file).is_none()).collect_vec());
    if edits.is_empty() {
        return None;
    }
    let edit = Some(snapshot.places().workspace_edit(&edits));
    Some(CodeAction { title: FIX_ALL_TITLE.to_owned(), kind: Some(FIX_ALL), edit, ..CodeAction::default() })
}

fn proposed(snapshot: &Snapshot, offer: &Offer, judging: Judging<'_>) -> Vec<ide::CodeAction> {
    let file = snapshot.file(&offer.uri);
    let range = snapshot.places().text_range(file, offer.range);
    match snapshot.view(&offer.uri) {
        Some(view) => view.document().code_actions(range, &Workspace::new(snapshot, Some(file)), judging),
        None => settings_actions(snapshot, ide::Location { file, range }),
    }
}

fn converted(snapshot: &Snapshot, offer: &Offer, actions: Vec<ide::CodeAction>) -> Vec<CodeAction> {
    let places = snapshot.places();
    let convert = |action: ide::CodeAction| {
        let mut converted = CodeAction {
            title: action.title,
            kind: Some(if action.fixes.is_some() {
                CodeActionKind::QUICKFIX
            } else {
                CodeActionKind::REFACTOR_REWRITE
            }),
            diagnostics: action.fixes.map(|finding| vec![to_diagnostic(&places, &finding)]),
            is_preferred: action.is_preferred.then_some(true),
            ..CodeAction::default()
        };
        match action.outcome {
            Outcome::Edits(edits) => converted.edit = Some(places.workspace_edit(&edits)),
            Outcome::Withheld(reason) => converted.disabled = Some(CodeActionDisabled { reason }),
            Outcome::Unjudged => converted.data = serde_json::to_value(offer).ok(),
        }
        converted
    };
    actions.into_iter().map(convert).collect()
}

fn settings_actions(snapshot: &Snapshot, at: ide::Location) -> Vec<ide::CodeAction> {
    let (db, project) = (snapshot.db(), &snapshot.project);
    project.settings_file(db, db.path(at.file));
    let touches = |finding: &&Finding| {
        finding
            .location
            .is_some_and(|location| location.file == at.file && location.range.intersect(at.range).is_some())
    };
    let mut actions = Vec::new();
    for finding in project.settings_findings(db).iter().filter(touches) {
        actions.extend(finding.fixes.iter().map(|fix| ide::CodeAction {
            title: fix.title.clone(),
            fixes: Some(finding.clone()),
            is_preferred: true,
            outcome: Outcome::Edits(fix.edits.clone()),
        }));
    }
    actions
}
