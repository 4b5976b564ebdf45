//! What helps to write the text.

use ide::{TextRange, TextSize};
use tower_lsp::lsp_types::*;

use super::{documentation, kinds};
use crate::lsp::snapshot::View;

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
