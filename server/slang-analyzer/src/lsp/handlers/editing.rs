//! What helps to write and change the text.

use ide::{Refusal, TextRange, TextSize};
use itertools::Itertools;
use portability::Finding;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::{documentation, failure, kinds};
use crate::lsp::diagnostics::to_diagnostic;
use crate::lsp::extensions::outputs;
use crate::lsp::snapshot::{Snapshot, View};

const COMMIT_CHARACTERS: &str = ",.;:()[]<>{}*&^%!-=+|/? ";

pub(crate) fn completion(view: &View<'_>, offset: TextSize, trigger: Option<char>) -> Option<CompletionResponse> {
    let completions = view.with_files(|files| view.document().completions(offset, trigger, files))?;
    let range = view.range(completions.range);
    let is_member = view.places.lines(view.file).text()[..completions.range.start().into()].ends_with(['.', ':', '>']);
    let commits = match view.settings().text("slang.enableCommitCharactersInAutoCompletion") {
        Some("on") => true,
        Some("membersOnly") => is_member,
        _ => false,
    };
    let convert = |(rank, item): (usize, ide::Completion)| CompletionItem {
        kind: Some(kinds::completion(item.kind)),
        detail: Some(item.detail).filter(|detail| !detail.is_empty()),
        label_details: item.limit.map(|limit| CompletionItemLabelDetails { detail: None, description: Some(limit) }),
        documentation: item.documentation.map(documentation),
        tags: item.is_deprecated.then(|| vec![CompletionItemTag::DEPRECATED]),
        sort_text: Some(format!("{rank:05}")),
        text_edit: Some(TextEdit::new(range, item.label.clone()).into()),
        commit_characters: commits.then(|| COMMIT_CHARACTERS.chars().map(String::from).collect()),
        label: item.label,
        ..CompletionItem::default()
    };
    let items = completions.items.into_iter().enumerate().map(convert).collect();
    Some(CompletionList { is_incomplete: completions.is_incomplete, items }.into())
}

pub(crate) fn signature_help(view: &View<'_>, offset: TextSize) -> Option<SignatureHelp> {
    let help = view.document().signature_help(offset)?;
    let width = view.snapshot().features.width();
    let convert = |signature: ide::SignatureInfo| {
        let column = |offset: TextSize| signature.label[..offset.into()].chars().map(width).sum::<usize>() as u32;
        let parameter = |range: &TextRange| ParameterInformation {
            label: ParameterLabel::LabelOffsets([column(range.start()), column(range.end())]),
            documentation: None,
        };
        SignatureInformation {
            parameters: Some(signature.parameters.iter().map(parameter).collect()),
            documentation: signature.documentation.map(documentation),
            active_parameter: None,
            label: signature.label,
        }
    };
    Some(SignatureHelp {
        signatures: help.signatures.into_iter().map(convert).collect(),
        active_signature: Some(help.active_signature as u32),
        active_parameter: Some(help.active_parameter as u32),
    })
}

pub(crate) fn prepare_rename(view: &View<'_>, offset: TextSize) -> Result<PrepareRenameResponse> {
    let range = view.document().prepare_rename(offset).map_err(|Refusal(reason)| failure(reason))?;
    Ok(PrepareRenameResponse::Range(view.range(range)))
}

pub(crate) fn rename(view: &View<'_>, offset: TextSize, new_name: &str) -> Result<WorkspaceEdit> {
    let edits = view.document().rename(offset, new_name, &view.snapshot().roots());
    Ok(view.places.workspace_edit(&edits.map_err(|Refusal(reason)| failure(reason))?))
}

pub(crate) fn code_actions(snapshot: &Snapshot, params: &CodeActionParams) -> Option<CodeActionResponse> {
    let (places, file) = (snapshot.places(), snapshot.file(&params.text_document.uri));
    let range = places.text_range(file, params.range);
    let view = snapshot.view(&params.text_document.uri);
    let outputs = view.iter().flat_map(|view| outputs::actions(view, &params.text_document, params.range.start));
    let actions = match &view {
        Some(view) => view.with_files(|files| view.document().code_actions(range, files)),
        None => settings_actions(snapshot, ide::Location { file, range }),
    };
    let convert = |action: ide::CodeAction| CodeAction {
        title: action.title,
        kind: Some(if action.fixes.is_some() { CodeActionKind::QUICKFIX } else { CodeActionKind::REFACTOR_REWRITE }),
        diagnostics: action.fixes.map(|finding| vec![to_diagnostic(&places, &finding)]),
        edit: Some(places.workspace_edit(&action.edits)),
        is_preferred: action.is_preferred.then_some(true),
        ..CodeAction::default()
    };
    let is_wanted = |action: &CodeAction| match (&params.context.only, &action.kind) {
        (Some(only), Some(kind)) => only.iter().any(|wanted| kind.as_str().starts_with(wanted.as_str())),
        _ => true,
    };
    Some(actions.into_iter().map(convert).chain(outputs).filter(is_wanted).map_into().collect())
}

fn settings_actions(snapshot: &Snapshot, at: ide::Location) -> Vec<ide::CodeAction> {
    let (db, project) = (snapshot.db(), &snapshot.project);
    project.settings_file(db, db.path(at.file));
    let touches = |finding: &&Finding| {
        finding
            .location
            .is_some_and(|location| location.file == at.file && location.range.intersect(at.range).is_some())
    };
    let actions = |finding: &Finding| {
        let action = |fix: &portability::Fix| ide::CodeAction {
            title: fix.title.clone(),
            fixes: Some(finding.clone()),
            is_preferred: true,
            edits: fix.edits.clone(),
        };
        finding.fixes.iter().map(action).collect_vec()
    };
    project.settings_findings(db).iter().filter(touches).flat_map(actions).collect()
}
