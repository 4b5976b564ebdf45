//! Moves the braces of blocks that span lines. No other line break is added or removed.

use syntax::TokenKind;

use crate::piece::ends_line;
use crate::protection::Protection;
use crate::structure::Role;
use crate::{Braces, Edit, Source, apply};

/// None if every brace is in its place. The lines that result are not indented yet.
pub(crate) fn moved(source: &Source<'_>) -> Option<String> {
    let (must_start_line, gap) = match source.style.braces {
        Braces::Allman => (true, syntax::line_ending(source.text)),
        Braces::Attach => (false, " "),
        Braces::Keep => return None,
    };
    let mut edits = Vec::new();
    for index in 1..source.structure.balanced_until {
        let piece = &source.pieces[index];
        if piece.starts_line != must_start_line && is_movable(source, index) {
            edits.push(Edit { range: piece.gap_range(), text: gap.to_owned() });
        }
    }
    (!edits.is_empty()).then(|| apply(source.text, &edits))
}

fn is_movable(source: &Source<'_>, index: usize) -> bool {
    let previous = &source.pieces[index - 1];
    if source.protection[index] != Protection::None || !previous.is_code() || previous.is(TokenKind::String) {
        return false;
    }
    match source.structure.roles[index] {
        Role::OpensBody => ends_line(&source.pieces, index),
        Role::Alternative => previous.is(TokenKind::CloseBrace) && previous.starts_line,
        _ => false,
    }
}
