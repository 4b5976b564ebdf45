//! A text as pieces that formatting never splits, and the gaps between them.

use std::ops::Range;

use syntax::TokenKind;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Code(TokenKind),
    LineComment,
    BlockComment,
    /// From its `#` to the end of its last line, comments included.
    Directive,
    /// An empty piece that closes every list, so that the last gap has an owner.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    /// The white space before it.
    pub(crate) gap: &'a str,
    pub(crate) start: usize,
    pub(crate) starts_line: bool,
    /// Where the author put it, in columns from 0.
    pub(crate) column: usize,
    /// The columns that its gap takes on its line.
    pub(crate) gap_width: usize,
    /// The index of the first piece of its line.
    pub(crate) line_start: usize,
}

impl<'a> Piece<'a> {
    pub(crate) fn token(&self) -> Option<TokenKind> {
        match self.kind {
            Kind::Code(kind) => Some(kind),
            _ => None,
        }
    }

    pub(crate) fn is(&self, kind: TokenKind) -> bool {
        self.kind == Kind::Code(kind)
    }

    pub(crate) fn is_code(&self) -> bool {
        self.token().is_some()
    }

    pub(crate) fn is_comment(&self) -> bool {
        matches!(self.kind, Kind::LineComment | Kind::BlockComment)
    }

    pub(crate) fn is_number(&self) -> bool {
        self.is(TokenKind::Integer) || self.is(TokenKind::Float)
    }

    pub(crate) fn is_sign(&self) -> bool {
        self.is(TokenKind::Minus) || self.is(TokenKind::Plus)
    }

    pub(crate) fn is_spaced(&self) -> bool {
        !self.gap.is_empty()
    }

    pub(crate) fn gap_range(&self) -> Range<usize> {
        self.start - self.gap.len()..self.start
    }

    /// The white space between the start of its line, or the piece before it, and itself.
    pub(crate) fn indentation(&self) -> &'a str {
        last_line(self.gap)
    }

    /// The word after a directive's `#`, and what follows that.
    pub(crate) fn directive(&self) -> Option<(&'a str, &'a str)> {
        if self.kind != Kind::Directive {
            return None;
        }
        let rest = self.text[1..].trim_start();
        let end = rest.find(|character: char| !character.is_ascii_alphabetic()).unwrap_or(rest.len());
        Some((&rest[..end], rest[end..].trim()))
    }
}

pub(crate) fn split(text: &str, tab_width: usize) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece<'_>> = Vec::new();
    let (mut end, mut column, mut line_start) = (0, 0, 0);
    for (kind, range) in extents(text) {
        let gap = &text[end..range.start];
        let starts_line = pieces.is_empty() || gap.contains(['\r', '\n']);
        if starts_line {
            (column, line_start) = (0, pieces.len());
        }
        let gap_width = column_after(column, gap, tab_width) - column;
        column += gap_width;
        end = range.end;
        let (start, text) = (range.start, &text[range]);
        pieces.push(Piece { kind, text, gap, start, starts_line, column, gap_width, line_start });
        column = column_after(column, text, tab_width);
    }
    pieces
}

fn extents(text: &str) -> Vec<(Kind, Range<usize>)> {
    let lexed = syntax::lex(text.into());
    let mut extents: Vec<(Kind, Range<usize>)> = Vec::with_capacity(lexed.tokens().len());
    let (mut line_has_code, mut in_directive) = (false, false);
    for token in lexed.tokens() {
        let range = Range::<usize>::from(token.range);
        if token.kind == TokenKind::Newline {
            (line_has_code, in_directive) = (false, false);
            continue;
        }
        if in_directive && let Some((_, directive)) = extents.last_mut() {
            directive.end = range.end;
            continue;
        }
        let kind = match token.kind {
            TokenKind::Space => continue,
            TokenKind::LineComment => Kind::LineComment,
            TokenKind::BlockComment => Kind::BlockComment,
            TokenKind::Hash if !line_has_code => Kind::Directive,
            kind => Kind::Code(kind),
        };
        in_directive = kind == Kind::Directive;
        line_has_code |= !token.kind.is_trivia();
        extents.push((kind, range));
    }
    extents.push((Kind::End, text.len()..text.len()));
    extents
}

fn last_line(text: &str) -> &str {
    match text.rfind(['\r', '\n']) {
        Some(line_end) => &text[line_end + 1..],
        None => text,
    }
}

/// The column at which a text ends, if it starts at `column`.
pub(crate) fn column_after(column: usize, text: &str, tab_width: usize) -> usize {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return column + text.len();
    }
    let line = last_line(text);
    let mut column = if line.len() == text.len() { column } else { 0 };
    for (index, part) in line.split('\t').enumerate() {
        if index > 0 {
            column += tab_width - column % tab_width;
        }
        column += part.width();
    }
    column
}

/// The index of the first token of code after `index`.
pub(crate) fn next_code(pieces: &[Piece<'_>], index: usize) -> Option<usize> {
    (index + 1..pieces.len()).find(|&next| pieces[next].is_code())
}

/// Whether only comments follow the piece on its line.
pub(crate) fn ends_line(pieces: &[Piece<'_>], index: usize) -> bool {
    pieces[index + 1..].iter().take_while(|piece| !piece.starts_line).all(|piece| !piece.is_code())
}

/// The pieces of each line, by their indices.
pub(crate) fn lines(pieces: &[Piece<'_>]) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        match lines.last_mut() {
            Some(line) if !piece.starts_line => line.end = index + 1,
            _ => lines.push(index..index + 1),
        }
    }
    lines
}
