//! Code actions.

use ide::{Judging, Outcome};
use itertools::Itertools;
use portability::Finding;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::failure;
use crate::lsp::diagnostics::to_diagnostic;
use crate::lsp::extensions::outputs;
use crate::lsp::snapshot::Snapshot;
use crate::lsp::workspace::Workspace;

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
    let mut actions = own_actions(snapshot, &offer, if can_wait { Judging::QuickFixes } else { Judging::All });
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
    let Some(offer) = action.data.clone().and_then(|data| serde_json::from_value(data).ok()) else {
        return Ok(action.clone());
    };
    let mut actions = own_actions(snapshot, &offer, Judging::Titled(&action.title)).into_iter();
    let resolved = actions.find(|other| other.title == action.title).ok_or_else(Error::content_modified)?;
    match resolved.disabled {
        Some(CodeActionDisabled { reason }) => Err(failure(format!("The action is withheld: {reason}"))),
        None => Ok(resolved),
    }
}

fn own_actions(snapshot: &Snapshot, offer: &Offer, judging: Judging<'_>) -> Vec<CodeAction> {
    let (places, file) = (snapshot.places(), snapshot.file(&offer.uri));
    let range = places.text_range(file, offer.range);
    let actions = match snapshot.view(&offer.uri) {
        Some(view) => view.document().code_actions(range, &Workspace::new(snapshot, Some(file)), judging),
        None => settings_actions(snapshot, ide::Location { file, range }),
    };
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
