//! Writes the pieces with their new gaps.

use crate::indentation::{self, Columns};
use crate::piece::{Kind, Piece, next_code};
use crate::protection::Protection;
use crate::{Source, alignment, spacing};

pub(crate) fn print(source: &Source<'_>) -> String {
    let pieces = &source.pieces;
    let mut widths: Vec<Option<usize>> = (pieces.iter().enumerate())
        .map(|(index, piece)| if piece.starts_line { None } else { spacing::width(source, index) })
        .collect();
    let aligned = alignment::keep_padding(source, &mut widths);
    let mut columns = indentation::columns(source, &widths);
    if !aligned.is_empty() {
        alignment::realign(source, &aligned, &columns, &mut widths);
        columns = indentation::columns(source, &widths);
    }

    let mut output = String::with_capacity(source.text.len());
    for (index, piece) in pieces.iter().enumerate() {
        if source.protection[index] == Protection::Verbatim {
            output.push_str(piece.gap);
            output.push_str(piece.text);
        } else if piece.starts_line {
            let indentation = indentation_of(source, &columns, index);
            output.extend(piece.gap.chars().filter(|character| matches!(character, '\r' | '\n')));
            output.push_str(&indentation);
            push_piece(&mut output, piece, &indentation);
        } else {
            match widths[index] {
                Some(width) => output.extend(std::iter::repeat_n(' ', width)),
                None => output.push_str(piece.gap),
            }
            push_piece(&mut output, piece, piece.indentation());
        }
    }
    if lacks_last_line_end(source) {
        output.push_str(syntax::line_ending(source.text));
    }
    output
}

fn indentation_of(source: &Source<'_>, columns: &Columns, index: usize) -> String {
    let piece = &source.pieces[index];
    // A directive that the author indented like the code after it moves with that code.
    let mut leader = index;
    if piece.kind == Kind::Directive
        && piece.column > 0
        && let Some(code) = next_code(&source.pieces, index)
        && source.pieces[code].indentation() == piece.indentation()
    {
        leader = code;
    }
    if piece.kind == Kind::End {
        String::new()
    } else if indentation::is_kept(source, leader) {
        piece.indentation().to_owned()
    } else {
        columns.indents[leader].text(source.style)
    }
}

/// The later lines of a block comment move with its first.
fn push_piece(output: &mut String, piece: &Piece<'_>, indentation: &str) {
    match piece.kind {
        Kind::LineComment => {
            let trimmed = piece.text.trim_end_matches([' ', '\t']);
            // A backslash at the very end would draw the next line into the comment.
            output.push_str(if trimmed.ends_with('\\') { piece.text } else { trimmed });
        }
        Kind::BlockComment if indentation != piece.indentation() => {
            for (number, line) in piece.text.split_inclusive('\n').enumerate() {
                match line.strip_prefix(piece.indentation()) {
                    Some(rest) if number > 0 && !rest.trim().is_empty() => output.extend([indentation, rest]),
                    _ => output.push_str(line),
                }
            }
        }
        _ => output.push_str(piece.text),
    }
}

/// False also where a line end would become part of an unfinished comment or string, or continue the line.
fn lacks_last_line_end(source: &Source<'_>) -> bool {
    let [.., last, end] = source.pieces.as_slice() else { return false };
    let may_be_unfinished = last.text.contains("/*") || last.text.contains(['"', '\'', '\\']);
    !end.starts_line && !may_be_unfinished && source.protection.last() != Some(&Protection::Verbatim)
}
