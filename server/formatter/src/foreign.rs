//! The edits of a formatter that does not know Slang.

use syntax::TokenKind;

use crate::check::{edits_between, may_replace_gap};
use crate::piece::Kind;
use crate::structure::Role;
use crate::{Edit, Macros, Refusal, Source, Style, apply};

/// Of another formatter's edits, those that change only white space that means nothing.
pub fn harmless_edits(text: &str, mut edits: Vec<Edit>, macros: &Macros) -> Result<Vec<Edit>, Refusal> {
    let style = Style::default();
    let source = Source::new(text, &style, macros)?;
    edits.retain(|edit| is_harmless(&source, edit));
    edits.sort_by_key(|edit| edit.range.start);
    edits.dedup_by(|later, earlier| later.range.start <= earlier.range.end);
    edits_between(text, &apply(text, &edits), macros)
}

fn is_harmless(source: &Source<'_>, edit: &Edit) -> bool {
    let index = source.pieces.partition_point(|piece| piece.start < edit.range.end);
    let Some(piece) = source.pieces.get(index) else { return false };
    let (Some(before), Some(after)) =
        (source.text.get(piece.gap_range().start..edit.range.start), source.text.get(edit.range.end..piece.start))
    else {
        return false;
    };
    if !edit.text.bytes().all(|byte| byte.is_ascii_whitespace()) {
        return false;
    }
    let gap = format!("{before}{}{after}", edit.text);
    let previous = index.checked_sub(1).map(|previous| &source.pieces[previous]);
    let needs_its_line = piece.kind == Kind::Directive
        || previous.is_some_and(|previous| matches!(previous.kind, Kind::Directive | Kind::LineComment));
    // To a formatter of C++ or C#, a function's semantic looks like a constructor's initialiser.
    let is_semantic = source.structure.roles[index] == Role::Annotation;
    if (needs_its_line || is_semantic) && gap.contains(['\r', '\n']) != piece.starts_line {
        return false;
    }
    // C# has no semicolon after a struct, so its formatter takes one for an empty statement.
    if piece.is(TokenKind::Semicolon) && previous.is_some_and(|previous| previous.is(TokenKind::CloseBrace)) {
        return false;
    }
    source.structure.roles[index] != Role::Assembly && may_replace_gap(piece, &gap, source.protection[index])
}
