//! The check that every formatting passes before it reaches a file.

use crate::piece::{self, Piece};
use crate::protection::{self, Protection};
use crate::{Edit, Macros, Refusal, line_at};

/// The edits that turn one text into the other, if they differ only in white space that means nothing.
pub(crate) fn edits_between(before: &str, after: &str, macros: &Macros) -> Result<Vec<Edit>, Refusal> {
    let (old_pieces, new_pieces) = (piece::split(before, 1), piece::split(after, 1));
    let protection = protection::of(&old_pieces, macros);
    let mut edits = Vec::new();
    // Both lists close with an end piece, so a difference in length shows as one in kind.
    for ((old, new), protection) in old_pieces.iter().zip(&new_pieces).zip(protection) {
        if !is_same_piece(old, new) || !may_replace_gap(old, new.gap, protection) {
            return Err(Refusal::ChangesMeaning { line: line_at(before, old.start) });
        }
        push_edits(&mut edits, old.gap_range().start, old.gap, new.gap);
        push_edits(&mut edits, old.start, old.text, new.text);
    }
    Ok(edits)
}

fn is_same_piece(old: &Piece<'_>, new: &Piece<'_>) -> bool {
    if old.kind != new.kind {
        return false;
    }
    old.text == new.text || old.is_comment() && old.text.split_whitespace().eq(new.text.split_whitespace())
}

pub(crate) fn may_replace_gap(piece: &Piece<'_>, gap: &str, protection: Protection) -> bool {
    let is_outside_code = piece.gap_range().start == 0 || piece.kind == piece::Kind::End;
    match protection {
        Protection::None => true,
        Protection::Significant => piece.gap.is_empty() == gap.is_empty() || is_outside_code,
        Protection::Verbatim => piece.gap == gap,
    }
}

/// One edit for each line that differs, so that a range of lines can be formatted alone.
fn push_edits(edits: &mut Vec<Edit>, mut start: usize, old: &str, new: &str) {
    if old == new {
        return;
    }
    if old.matches('\n').count() != new.matches('\n').count() {
        edits.push(Edit { range: start..start + old.len(), text: new.to_owned() });
        return;
    }
    for (old_line, new_line) in old.split('\n').zip(new.split('\n')) {
        // No edit may end between the two characters of a line end.
        let (old_text, new_text) = match (old_line.strip_suffix('\r'), new_line.strip_suffix('\r')) {
            (Some(old_text), Some(new_text)) => (old_text, new_text),
            _ => (old_line, new_line),
        };
        if old_text != new_text {
            edits.push(Edit { range: start..start + old_text.len(), text: new_text.to_owned() });
        }
        start += old_line.len() + 1;
    }
}
