//! Formats Slang by changing white space alone.
//!
//! It reads one file's tokens rather than a tree, so it sees every `#if` branch and takes unfinished code. Where tokens
//! do not tell what something is, as with `a * b` or `(T) - x`, the author's spacing stays.
//!
//! Invariants: no I/O; every result has passed [`check::edits_between`]. Internal to slang-analyzer.

mod alignment;
mod angles;
mod braces;
mod check;
mod foreign;
mod indentation;
mod macros;
mod piece;
mod print;
mod protection;
mod spacing;
mod structure;
mod style;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

pub use foreign::harmless_edits;
pub use macros::{Directives, Macros};
pub use style::{Braces, IndentStyle, Style};

use crate::piece::Piece;
use crate::protection::Protection;
use crate::structure::Structure;

/// Brackets nested deeper than this are refused, since the indentation would grow with the square of the input.
const MAX_NESTING: usize = 512;

/// Moving one line can bring two others into alignment, so formatting repeats until nothing moves.
const MAX_PASSES: usize = 8;

/// Replaces a range of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// Why a text is left as it is. Lines count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooDeep { line: usize },
    ChangesMeaning { line: usize },
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::TooDeep { line } => write!(formatter, "brackets nest more than {MAX_NESTING} deep on line {line}"),
            Refusal::ChangesMeaning { line } => {
                write!(formatter, "formatting would change more than white space on line {line}")
            }
        }
    }
}

impl std::error::Error for Refusal {}

/// The edits that format a text, in order. `macros` has read the text itself and the headers around it.
pub fn format(text: &str, style: &Style, macros: &Macros) -> Result<Vec<Edit>, Refusal> {
    let mut formatted = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let source = Source::new(&formatted, style, macros)?;
        let next = match braces::moved(&source) {
            Some(moved) => moved,
            None => print::print(&source),
        };
        if next == formatted {
            break;
        }
        formatted = Cow::Owned(next);
    }
    match formatted {
        Cow::Borrowed(_) => Ok(Vec::new()),
        Cow::Owned(formatted) => check::edits_between(text, &formatted, macros),
    }
}

/// The edits are in order, and do not overlap.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        result.push_str(&text[copied..edit.range.start]);
        result.push_str(&edit.text);
        copied = edit.range.end;
    }
    result.push_str(&text[copied..]);
    result
}

/// A text and what is known of it. Each list has one entry for each piece.
struct Source<'a> {
    text: &'a str,
    style: &'a Style,
    pieces: Vec<Piece<'a>>,
    protection: Vec<Protection>,
    structure: Structure,
}

impl<'a> Source<'a> {
    fn new(text: &'a str, style: &'a Style, macros: &Macros) -> Result<Source<'a>, Refusal> {
        let pieces = piece::split(text, style.tab_width);
        let protection = protection::of(&pieces, macros);
        let structure = structure::analyse(&pieces)
            .map_err(|too_deep| Refusal::TooDeep { line: line_at(text, pieces[too_deep].start) })?;
        Ok(Source { text, style, pieces, protection, structure })
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}
