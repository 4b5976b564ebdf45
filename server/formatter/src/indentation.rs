//! The column of every piece, given the spaces between the pieces of each line.

use rustc_hash::FxHashMap;
use syntax::TokenKind;

use crate::piece::{Kind, column_after};
use crate::protection::Protection;
use crate::structure::Role;
use crate::{IndentStyle, Source, Style};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Indent {
    levels: usize,
    /// Spaces that line the text up with something above it.
    alignment: usize,
}

impl Indent {
    fn width(self, style: &Style) -> usize {
        self.levels * style.level_width() + self.alignment
    }

    fn to_column(column: usize, max_levels: usize, style: &Style) -> Indent {
        let levels = column.checked_div(style.level_width()).unwrap_or(0).min(max_levels);
        Indent { levels, alignment: column - levels * style.level_width() }
    }

    pub(crate) fn text(self, style: &Style) -> String {
        match style.indent_style {
            IndentStyle::Spaces => " ".repeat(self.width(style)),
            IndentStyle::Tabs => "\t".repeat(self.levels) + &" ".repeat(self.alignment),
        }
    }
}

/// Each list has one entry for each piece.
pub(crate) struct Columns {
    /// The indentation of its line.
    pub(crate) indents: Vec<Indent>,
    pub(crate) starts: Vec<usize>,
}

/// Whether a piece that starts its line stays where the author put it.
pub(crate) fn is_kept(source: &Source<'_>, index: usize) -> bool {
    source.protection[index] == Protection::Verbatim
        || index >= source.structure.balanced_until
        || source.pieces[index].kind == Kind::Directive
}

/// `widths` holds the spaces before each piece that does not start its line.
pub(crate) fn columns(source: &Source<'_>, widths: &[Option<usize>]) -> Columns {
    let (pieces, style) = (&source.pieces, source.style);
    let mut columns = Columns { indents: Vec::with_capacity(pieces.len()), starts: Vec::with_capacity(pieces.len()) };
    // By the author's column, the latest piece with which a line may be aligned.
    let mut anchors = FxHashMap::<usize, usize>::default();
    let (mut indent, mut column) = (Indent::default(), 0);
    for (index, piece) in pieces.iter().enumerate() {
        if piece.starts_line {
            indent = line_indent(source, index, &columns, &anchors);
            column = indent.width(style);
        } else {
            column = match widths[index] {
                Some(width) => column + width,
                None => column_after(column, piece.gap, style.tab_width),
            };
            if is_anchor(source, index) {
                anchors.insert(piece.column, index);
            }
        }
        columns.indents.push(indent);
        columns.starts.push(column);
        column = column_after(column, piece.text, style.tab_width);
    }
    columns
}

fn line_indent(source: &Source<'_>, index: usize, columns: &Columns, anchors: &FxHashMap<usize, usize>) -> Indent {
    let (piece, placement) = (&source.pieces[index], source.structure.placements[index]);
    if is_kept(source, index) {
        return Indent::to_column(piece.column, usize::MAX, source.style);
    }
    let anchor = if continues_trailing_comment(source, index) {
        Some(index - 1)
    } else {
        match (anchors.get(&piece.column), placement.aligns_from) {
            (Some(&anchor), Some(first)) if anchor >= first => Some(anchor),
            _ => None,
        }
    };
    if let Some(anchor) = anchor {
        return Indent::to_column(columns.starts[anchor], columns.indents[anchor].levels, source.style);
    }
    // A comment takes the placement of the token after it, which may refer to the comment's own line.
    let base = placement.base.and_then(|base| columns.indents.get(base).copied()).unwrap_or_default();
    Indent { levels: base.levels + placement.levels, ..base }
}

/// Whether a comment stands right under one that follows code.
fn continues_trailing_comment(source: &Source<'_>, index: usize) -> bool {
    let pieces = &source.pieces;
    let column = pieces[index].column;
    for above in pieces[..=index].iter().rev().take(MAX_TRAILING_COMMENT_LINES) {
        if !above.is_comment() || above.column != column {
            return false;
        }
        if !above.starts_line {
            return true;
        }
    }
    false
}

/// Keeps a long run of comments from taking quadratic time.
const MAX_TRAILING_COMMENT_LINES: usize = 64;

/// Whether authors align lines with such a piece: a first argument, a right-hand side, or the operator before one.
fn is_anchor(source: &Source<'_>, index: usize) -> bool {
    use TokenKind::*;
    let (previous, piece) = (&source.pieces[index - 1], &source.pieces[index]);
    let follows_opener = matches!(previous.token(), Some(OpenParen | OpenBracket | OpenBrace))
        || source.structure.roles[index - 1] == Role::OpensGenerics;
    let follows_operator = previous.text == "return"
        || matches!(previous.token(), Some(Question | Colon))
        || source.structure.roles[index - 1] == Role::Infix && previous.text.ends_with('=');
    follows_opener
        || follows_operator
        || matches!(piece.token(), Some(Equal | Question | Colon | Dot | OpenParen | OpenBrace | String))
}
