//! The gaps that formatting must leave alone.

use rustc_hash::FxHashSet;
use syntax::TokenKind;

use crate::Macros;
use crate::piece::{Piece, next_code};

/// Of the gap before a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Protection {
    None,
    /// Whether it is empty means something, so only the indentation of a line may change.
    Significant,
    Verbatim,
}

pub(crate) fn of(pieces: &[Piece<'_>], macros: &Macros) -> Vec<Protection> {
    let mut protection = vec![Protection::None; pieces.len()];
    protect_stringified_arguments(pieces, macros, &mut protection);
    protect_parser_hints(pieces, &mut protection);
    protect_verbatim(pieces, &mut protection);
    protection
}

fn protect_stringified_arguments(pieces: &[Piece<'_>], macros: &Macros, protection: &mut [Protection]) {
    let functions = declared_functions(pieces);
    // A name in capitals that nothing in sight defines may be a macro from a header that was not found.
    let may_stringify =
        |name| macros.stringifies(name) || is_in_capitals(name) && !macros.defines(name) && !functions.contains(name);
    let mut open_parentheses = 0_usize;
    let mut callee = None;
    for (index, piece) in pieces.iter().enumerate() {
        if open_parentheses > 0 {
            protection[index] = Protection::Significant;
        }
        match piece.token() {
            Some(TokenKind::OpenParen) if open_parentheses > 0 || callee.is_some_and(may_stringify) => {
                open_parentheses += 1;
            }
            Some(TokenKind::CloseParen) => open_parentheses = open_parentheses.saturating_sub(1),
            Some(_) => {}
            None => continue,
        }
        callee = piece.is(TokenKind::Identifier).then_some(piece.text);
    }
}

/// Shorter names are mostly from formulas, as `G2` is.
pub(crate) fn is_in_capitals(name: &str) -> bool {
    name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// The names that stand between a type and a parenthesis.
fn declared_functions<'a>(pieces: &[Piece<'a>]) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    for window in pieces.windows(3) {
        let [result, name, parenthesis] = window else { continue };
        let follows_type = result.is(TokenKind::Identifier) && !name.starts_line && !syntax::is_keyword(result.text);
        if follows_type && parenthesis.is(TokenKind::OpenParen) && is_in_capitals(name.text) {
            names.insert(name.text);
        }
    }
    names
}

/// The places where the parser looks at white space.
fn protect_parser_hints(pieces: &[Piece<'_>], protection: &mut [Protection]) {
    use TokenKind::*;
    let mut before = [None; 3];
    for (index, piece) in pieces.iter().enumerate() {
        let Some(kind) = piece.token() else { continue };
        match (before, kind) {
            // `>>` and `>=` are tokens that touch.
            ([.., Some(Greater)], Greater | Equal) => protection[index] = Protection::Significant,
            // `const ::T` is not `const::T`.
            (_, ColonColon) => protection[index] = Protection::Significant,
            // slangc takes `(a::B) -x` for a cast and `(a::B) - x` for a difference (slang-parser.cpp).
            ([Some(ColonColon | Dot), Some(Identifier), Some(CloseParen)], Plus | Minus | Star | Amp) => {
                let operand = next_code(pieces, index).unwrap_or(index);
                protection[index..=operand].fill(Protection::Significant);
            }
            _ => {}
        }
        before = [before[1], before[2], Some(kind)];
    }
}

fn protect_verbatim(pieces: &[Piece<'_>], protection: &mut [Protection]) {
    let mut is_off = false;
    let mut follows_invalid = false;
    for (index, piece) in pieces.iter().enumerate() {
        let is_invalid = piece.is(TokenKind::Invalid);
        // A backslash that continues the line, or a byte order mark.
        let has_more_than_blanks = !piece.gap.bytes().all(|byte| byte.is_ascii_whitespace());
        if is_off || is_invalid || follows_invalid || has_more_than_blanks {
            protection[index] = Protection::Verbatim;
        }
        follows_invalid = is_invalid;
        match switch_in(piece) {
            Some("off") => is_off = true,
            Some("on") => is_off = false,
            _ => {}
        }
    }
}

/// The word after `slang-analyzer: format` or `clang-format` at the start of a comment.
fn switch_in<'a>(piece: &Piece<'a>) -> Option<&'a str> {
    if !piece.is_comment() {
        return None;
    }
    let comment = piece.text.trim_start_matches(['/', '*']).trim_start();
    let rest = comment.strip_prefix("clang-format").or_else(|| comment.strip_prefix("slang-analyzer: format"))?;
    rest.trim_start().split(|character: char| !character.is_alphabetic()).next()
}
