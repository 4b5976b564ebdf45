//! Keeps what the author lined up across lines: tables, declarations and trailing comments.

use std::ops::Range;

use rustc_hash::FxHashMap;
use syntax::TokenKind;

use crate::Source;
use crate::indentation::Columns;
use crate::piece::{self, Piece};

/// Pieces of successive lines that start in one column, at least one of them after several spaces.
pub(crate) struct AlignedColumn(Vec<usize>);

/// Restores the author's padding in `widths`, and gives the columns that it keeps aligned, from left to right.
pub(crate) fn keep_padding(source: &Source<'_>, widths: &mut [Option<usize>]) -> Vec<AlignedColumn> {
    let pieces = &source.pieces;
    let lines = piece::lines(pieces);
    for pair in lines.windows(2) {
        keep_numbers_aligned(source, [pair[0].clone(), pair[1].clone()], widths);
    }
    let aligned = aligned_columns(source, &lines, widths);
    for &index in aligned.iter().flat_map(|column| &column.0) {
        if is_padded(&pieces[index]) {
            widths[index] = Some(pieces[index].gap_width);
        }
    }
    aligned
}

fn is_padded(piece: &Piece<'_>) -> bool {
    piece.gap_width > 1 || piece.gap == "\t"
}

fn aligned_columns(source: &Source<'_>, lines: &[Range<usize>], widths: &[Option<usize>]) -> Vec<AlignedColumn> {
    let pieces = &source.pieces;
    let mut runs: Vec<Vec<usize>> = Vec::new();
    // By column, the runs that reach the last line of code.
    let mut open = FxHashMap::<usize, Vec<usize>>::default();
    for line in lines {
        // A table goes on across comments and directives.
        if !pieces[line.start].is_code() && line.len() == 1 {
            continue;
        }
        let mut continued = FxHashMap::default();
        for index in line.clone().skip(1) {
            let piece = &pieces[index];
            if !piece.is_spaced() || widths[index].is_none() {
                continue;
            }
            let mut run = open.remove(&piece.column).unwrap_or_default();
            if run.last().is_some_and(|&above| !are_alike(&pieces[above], piece)) {
                runs.push(std::mem::take(&mut run));
            }
            run.push(index);
            continued.insert(piece.column, run);
        }
        runs.extend(std::mem::replace(&mut open, continued).into_values().filter(|run| run.len() > 1));
    }
    runs.extend(open.into_values());
    runs.retain(|run| run.len() > 1 && run.iter().any(|&index| is_padded(&pieces[index])));
    runs.sort_by_key(|run| (pieces[run[0]].column, run[0]));
    runs.into_iter().map(AlignedColumn).collect()
}

/// A comment under a name, or an `=` under a number, is there by chance.
fn are_alike(above: &Piece<'_>, below: &Piece<'_>) -> bool {
    let class = |piece: &Piece<'_>| (piece.is_comment(), piece.text.ends_with('='), piece.is(TokenKind::Colon));
    class(above) == class(below)
}

/// Numbers are aligned by their ends, or with room for a sign, so that their starts differ.
fn keep_numbers_aligned(source: &Source<'_>, lines: [Range<usize>; 2], widths: &mut [Option<usize>]) {
    let pieces = &source.pieces;
    let separators = |line: &Range<usize>| -> Vec<usize> {
        let ends_number = |&index: &usize| pieces[index - 1].is_number() && ends_cell(&pieces[index]);
        line.clone().skip(1).filter(ends_number).map(|index| pieces[index].column).collect()
    };
    let (above, below) = (separators(&lines[0]), separators(&lines[1]));
    let is_table = !above.is_empty() && !below.is_empty() && above.iter().zip(&below).all(|(a, b)| a == b);
    let cells = || lines.iter().flat_map(|line| line.clone().skip(1)).filter(|&index| starts_number(pieces, index));
    // Cells that are all spaced alike are aligned by chance, and stay so when they are spaced anew.
    let gaps_after = |kind| cells().filter(move |&index| pieces[index - 1].is(kind)).map(|index| pieces[index].gap);
    let is_uneven = |kind| gaps_after(kind).min() != gaps_after(kind).max();
    if !is_table || !CELL_OPENERS.into_iter().any(is_uneven) {
        return;
    }
    for index in cells() {
        if widths[index].is_some() {
            widths[index] = Some(pieces[index].gap_width);
        }
    }
}

const CELL_OPENERS: [TokenKind; 5] =
    [TokenKind::Comma, TokenKind::Equal, TokenKind::OpenParen, TokenKind::OpenBracket, TokenKind::OpenBrace];

fn starts_number(pieces: &[Piece<'_>], index: usize) -> bool {
    let is_number = pieces[index].is_number() || pieces[index].is_sign() && pieces[index + 1].is_number();
    is_number && CELL_OPENERS.into_iter().any(|kind| pieces[index - 1].is(kind))
}

fn ends_cell(piece: &Piece<'_>) -> bool {
    use TokenKind::*;
    matches!(piece.token(), Some(Comma | Semicolon | CloseParen | CloseBracket | CloseBrace))
}

/// Widens gaps until the pieces of each aligned column, which new spacing may have moved, start together again.
pub(crate) fn realign(source: &Source<'_>, aligned: &[AlignedColumn], columns: &Columns, widths: &mut [Option<usize>]) {
    // By the first piece of a line, the spaces that the columns further left have added to it.
    let mut added = FxHashMap::<usize, usize>::default();
    for AlignedColumn(members) in aligned {
        let start = |added: &FxHashMap<usize, usize>, index: usize| {
            columns.starts[index] + added.get(&source.pieces[index].line_start).unwrap_or(&0)
        };
        let rightmost = members.iter().map(|&index| start(&added, index)).max().unwrap_or(0);
        for &index in members {
            let missing = rightmost - start(&added, index);
            widths[index] = widths[index].map(|width| width + missing);
            *added.entry(source.pieces[index].line_start).or_default() += missing;
        }
    }
}
