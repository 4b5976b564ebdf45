//! A file's directives, read from its own tokens, so that those in skipped code count too.

use semantics::Db;
use syntax::{FileId, RawToken, TextRange, TokenKind};

pub struct Directive<'db> {
    /// From the `#` to the last operand.
    pub range: TextRange,
    /// As in `ifdef`.
    pub name: &'db RawToken,
    /// Without white space and comments.
    pub operands: Vec<&'db RawToken>,
}

impl Directive<'_> {
    /// For a `#define`, the tokens of its replacement that are no parameters.
    pub fn free_tokens(&self) -> Vec<&RawToken> {
        let ("define", [name, rest @ ..]) = (self.name.text.as_str(), self.operands.as_slice()) else {
            return Vec::new();
        };
        let parameter_count = match rest.first() {
            Some(open) if open.kind == TokenKind::OpenParen && open.range.start() == name.range.end() => {
                rest.iter().position(|token| token.kind == TokenKind::CloseParen).map_or(rest.len(), |close| close + 1)
            }
            _ => 0,
        };
        let (parameters, replacement) = rest.split_at(parameter_count);
        let is_free = |token: &&RawToken| parameters.iter().all(|parameter| parameter.text != token.text);
        replacement.iter().copied().filter(is_free).collect()
    }
}

/// In order.
pub fn directives(db: &dyn Db, file: FileId) -> Vec<Directive<'_>> {
    let mut found = Vec::new();
    for line in semantics::lexed(db, file).tokens().split(|token| token.kind == TokenKind::Newline) {
        let mut tokens = line.iter().filter(|token| !token.kind.is_trivia());
        let (Some(hash), Some(name)) = (tokens.next(), tokens.next()) else { continue };
        if hash.kind == TokenKind::Hash {
            let operands: Vec<_> = tokens.collect();
            let range = hash.range.cover(operands.last().unwrap_or(&name).range);
            found.push(Directive { range, name, operands });
        }
    }
    found
}
