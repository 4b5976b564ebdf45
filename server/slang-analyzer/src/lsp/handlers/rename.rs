//! Renaming names, and following files that move.

use std::collections::HashMap;

use ide::{Edit, Move, Refusal, Rename, TextSize, UnsureUse};
use itertools::Itertools;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::failure;
use crate::lsp::documents::file_path;
use crate::lsp::snapshot::{Places, Snapshot, View};
use crate::lsp::workspace::Workspace;

/// An edit, and what the user must be told beside it.
pub(crate) struct Announced {
    pub(crate) edit: WorkspaceEdit,
    pub(crate) warnings: Vec<String>,
}

pub(crate) fn prepare_rename(view: &View<'_>, offset: TextSize) -> Result<PrepareRenameResponse> {
    let range = view.document().prepare_rename(offset).map_err(|Refusal(reason)| failure(reason))?;
    Ok(PrepareRenameResponse::Range(view.range(range)))
}

pub(crate) fn rename(view: &View<'_>, offset: TextSize, new_name: &str) -> Result<Announced> {
    let workspace = Workspace::new(view.snapshot(), Some(view.file));
    let rename = view.document().rename(offset, new_name, &workspace).map_err(|Refusal(reason)| failure(reason))?;
    if !rename.moves.is_empty() && !view.snapshot().features.renames_files {
        return Err(failure("This names a file, and the editor does not let a rename move one.".to_owned()));
    }
    Ok(announce(&view.places, rename))
}

pub(crate) fn will_rename_files(snapshot: &Snapshot, params: &RenameFilesParams) -> Announced {
    let path = |uri: &str| Some(snapshot.project.host.files.canonical(&file_path(&Url::parse(uri).ok()?)?));
    let moves = params.files.iter().filter_map(|it| Some(Move { from: path(&it.old_uri)?, to: path(&it.new_uri)? }));
    let rename = ide::follow_moves(snapshot.db(), &moves.collect_vec(), &Workspace::new(snapshot, None));
    announce(&snapshot.places(), rename)
}

fn announce(places: &Places<'_>, rename: Rename) -> Announced {
    let Rename { edits, moves, unsure, notes: mut warnings } = rename;
    let confirms = places.snapshot.features.confirms_each_edit;
    let (offered, left): (Vec<_>, Vec<_>) = unsure.into_iter().partition(|it| confirms && it.edit.is_some());
    if !left.is_empty() {
        warnings.push(list_unsure(places, &left));
    }
    if moves.is_empty() && offered.is_empty() {
        return Announced { edit: places.workspace_edit(&edits), warnings };
    }

    let mut operations = document_edits(places, &edits, &offered);
    for Move { from, to } in &moves {
        let documents = &places.snapshot.documents;
        if let (Some(old_uri), Some(new_uri)) = (documents.uri(from), documents.uri(to)) {
            let rename = RenameFile { old_uri, new_uri, options: None, annotation_id: None };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Rename(rename)));
        }
    }
    let annotation = |unsure: &UnsureUse| ChangeAnnotation {
        label: "Possibly another use".to_owned(),
        needs_confirmation: Some(true),
        description: Some(unsure.reason.to_owned()),
    };
    let annotations: HashMap<_, _> = offered.iter().map(|it| (it.reason.to_owned(), annotation(it))).collect();
    let edit = WorkspaceEdit {
        changes: None,
        document_changes: Some(DocumentChanges::Operations(operations)),
        change_annotations: (!annotations.is_empty()).then_some(annotations),
    };
    Announced { edit, warnings }
}

/// The edit of an unsure use has its reason as its annotation's id.
fn document_edits(places: &Places<'_>, sure: &[Edit], unsure: &[UnsureUse]) -> Vec<DocumentChangeOperation> {
    let unsure = unsure.iter().filter_map(|it| Some((it.edit.as_ref()?, Some(it.reason))));
    let all = sure.iter().map(|edit| (edit, None)).chain(unsure);
    let sorted = all.sorted_by_key(|(edit, _)| (edit.location.file, edit.location.range.start()));
    let mut operations = Vec::new();
    for (file, edits) in &sorted.chunk_by(|(edit, _)| edit.location.file) {
        let Some(uri) = places.uri(file) else { continue };
        let version = places.snapshot.documents.open.get(places.snapshot.db().path(file)).map(|it| it.version);
        let edits = edits.map(|(edit, reason)| {
            let text_edit = TextEdit::new(places.range(file, edit.location.range), edit.text.clone());
            match reason {
                Some(reason) => OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id: reason.to_owned() }),
                None => OneOf::Left(text_edit),
            }
        });
        let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
        operations.push(DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits: edits.collect() }));
    }
    operations
}

fn list_unsure(places: &Places<'_>, unsure: &[UnsureUse]) -> String {
    let mut text = match unsure.len() {
        1 => "The rename left 1 place that may be a use.".to_owned(),
        count => format!("The rename left {count} places that may be uses."),
    };
    for reason in unsure.iter().map(|it| it.reason).unique() {
        let alike = unsure.iter().filter(|it| it.reason == reason);
        let names = alike.map(|it| ide::describe(places.snapshot.db(), it.location)).dedup().join(", ");
        text += &format!("\n{names}: {reason}.");
    }
    text
}
