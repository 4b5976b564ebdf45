//! A file's own tokens, for what must work where the tree has nothing: in directives and unfinished code.

use syntax::{RawToken, TextSize, TokenKind};

use crate::Document;

impl<'db> Document<'db> {
    pub(crate) fn raw_tokens(self) -> &'db [RawToken] {
        semantics::lexed(self.db, self.file).tokens()
    }

    /// The tokens that start before an offset; none if that is no place in the text.
    pub(crate) fn raw_before(self, offset: TextSize) -> Option<&'db [RawToken]> {
        let tokens = self.raw_tokens();
        let count = tokens.partition_point(|token| token.range.start() < offset);
        self.text().is_char_boundary(offset.into()).then(|| &tokens[..count])
    }

    /// The token that a cursor means: a word on either side of it, or else what follows it.
    pub(crate) fn raw_at(self, offset: TextSize) -> Option<&'db RawToken> {
        let before = self.raw_before(offset)?;
        let around = before.last().filter(|token| token.range.contains(offset));
        let after = around.or(self.raw_tokens().get(before.len()));
        let is_word = |token: &&RawToken| token.kind == TokenKind::Identifier;
        after.filter(is_word).or(before.last().filter(is_word)).or(after).filter(|token| !token.kind.is_trivia())
    }
}

/// The tokens that are neither white space nor comments, last first.
pub(crate) fn backwards(tokens: &[RawToken]) -> impl Iterator<Item = &RawToken> + Clone {
    tokens.iter().rev().filter(|token| !token.kind.is_trivia())
}

/// A bracket that is still open at the end of some tokens.
#[derive(Clone, Copy)]
pub(crate) struct Opener<'a> {
    pub(crate) token: &'a RawToken,
    pub(crate) before: &'a [RawToken],
    /// The commas that stand directly in it.
    pub(crate) commas: usize,
}

impl Opener<'_> {
    /// The word or mark before it.
    pub(crate) fn follows(self) -> &'static str {
        backwards(self.before).next().map_or("", |token| token.text.as_str())
    }

    /// Whether it opens a list of attributes, rather than an index or an array's length.
    pub(crate) fn starts_attributes(self) -> bool {
        use TokenKind::*;
        let on_line = self.before.iter().rev().take_while(|token| token.kind != Newline);
        let mut on_line = on_line.filter(|token| !token.kind.is_trivia());
        self.token.kind == OpenBracket
            && match on_line.next().map(|token| token.kind) {
                None | Some(Semicolon | OpenBrace | CloseBrace | OpenParen | Comma | OpenBracket) => true,
                Some(CloseBracket) => on_line.last().is_some_and(|first| first.kind == OpenBracket),
                _ => false,
            }
    }
}

/// Innermost first.
pub(crate) fn openers(tokens: &[RawToken]) -> impl Iterator<Item = Opener<'_>> {
    use TokenKind::*;
    let (mut depth, mut commas, mut left_statement) = (0_usize, 0, false);
    tokens.iter().enumerate().rev().filter_map(move |(index, token)| {
        match token.kind {
            CloseParen | CloseBracket | CloseBrace => depth += 1,
            OpenParen | OpenBracket | OpenBrace if depth > 0 => depth -= 1,
            // An earlier statement's bracket was never closed.
            OpenParen | OpenBracket if left_statement => {}
            OpenParen | OpenBracket | OpenBrace => {
                left_statement = false;
                return Some(Opener { token, before: &tokens[..index], commas: std::mem::take(&mut commas) });
            }
            Comma if depth == 0 => commas += 1,
            Semicolon if depth == 0 => left_statement = true,
            _ => {}
        }
        None
    })
}
