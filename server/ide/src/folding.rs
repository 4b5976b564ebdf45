//! Folds, from the file's own tokens, so that skipped and unfinished code has them too.

use syntax::{RawToken, TextRange, TextSize, TokenKind};

use crate::view::line_start;
use crate::{Document, Fold, FoldKind};

pub(crate) fn folding_ranges(document: Document<'_>) -> Vec<Fold> {
    let mut folder = Folder { text: document.text(), folds: Vec::new() };
    folder.braces(document.raw_tokens());
    let lines = document.raw_tokens().split(|token| token.kind == TokenKind::Newline);
    let lines: Vec<Vec<_>> = lines.map(|line| line.iter().filter(|it| it.kind != TokenKind::Space).collect()).collect();
    folder.runs(&lines);
    folder.directives(&lines);
    folder.folds.sort_by_key(|fold| fold.range.start());
    folder.folds
}

type Line<'a> = Vec<&'a RawToken>;

struct Folder<'a> {
    text: &'a str,
    folds: Vec<Fold>,
}

impl Folder<'_> {
    fn add(&mut self, start: TextSize, end: TextSize, kind: FoldKind) {
        if start < end && self.text[TextRange::new(start, end)].contains(['\n', '\r']) {
            self.folds.push(Fold { range: TextRange::new(start, end), kind });
        }
    }

    /// Leaves the closer's line visible.
    fn add_before(&mut self, start: TextSize, closer: &RawToken, kind: FoldKind) {
        let above = &self.text[..line_start(self.text, closer.range.start()).into()];
        let above = above.strip_suffix('\n').unwrap_or(above);
        self.add(start, TextSize::of(above.strip_suffix('\r').unwrap_or(above)), kind);
    }

    fn braces(&mut self, tokens: &[RawToken]) {
        let (mut open, mut previous, mut line) = (Vec::new(), None, 0);
        for token in tokens {
            match token.kind {
                TokenKind::Newline => line += 1,
                // A brace on a line of its own folds into the line above.
                TokenKind::OpenBrace => open.push((previous.unwrap_or(token.range.end()), line)),
                TokenKind::CloseBrace => {
                    if let Some((start, _)) = open.pop().filter(|(_, first)| *first != line) {
                        self.add_before(start, token, FoldKind::Code);
                    }
                }
                _ => {}
            }
            if !token.kind.is_trivia() {
                let ends_statement = matches!(token.text.as_str(), ";" | "{" | "}" | ",");
                previous = (!ends_statement).then_some(token.range.end());
            }
        }
    }

    /// Consecutive lines of comments, or of imports.
    fn runs(&mut self, lines: &[Line<'_>]) {
        let kind = |line: &Line<'_>| match line.iter().map(|token| token.text.as_str()).take(2).collect::<Vec<_>>()[..]
        {
            _ if !line.is_empty() && line.iter().all(|token| token.kind.is_comment()) => Some(FoldKind::Comment),
            ["import" | "__import" | "__include", ..] | ["__exported", "import"] | ["#", "include"] => {
                Some(FoldKind::Imports)
            }
            _ => None,
        };
        for run in lines.chunk_by(|above, below| kind(above) == kind(below)) {
            if let (Some(kind), Some(first), Some(last)) = (kind(&run[0]), run[0].first(), run[run.len() - 1].last()) {
                self.add(first.range.start(), last.range.end(), kind);
            }
        }
    }

    fn directives(&mut self, lines: &[Line<'_>]) {
        let (mut branches, mut regions) = (Vec::new(), Vec::new());
        for line in lines.iter().filter(|line| line.first().is_some_and(|first| first.kind == TokenKind::Hash)) {
            let word = |index: usize| line.get(index).map_or("", |token| token.text.as_str());
            let (open, closes, opens) = match (word(1), word(2)) {
                ("if" | "ifdef" | "ifndef", _) => (&mut branches, false, true),
                ("elif" | "else", _) => (&mut branches, true, true),
                ("endif", _) => (&mut branches, true, false),
                ("pragma", "region") => (&mut regions, false, true),
                ("pragma", "endregion") => (&mut regions, true, false),
                _ => continue,
            };
            if closes && let Some(start) = open.pop() {
                self.add_before(start, line[0], FoldKind::Region);
            }
            open.extend(opens.then_some(line[0].range.start()));
        }
    }
}
