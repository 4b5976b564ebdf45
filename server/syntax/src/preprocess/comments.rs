//! The comments that document a declaration.

use super::Preprocessed;
use crate::token::Flags;
use crate::{Lexed, RawToken, TokenKind};

impl Preprocessed {
    /// The comments directly above the declaration that starts at a token, without their markers.
    pub fn doc_comment(&self, token: u32) -> Option<String> {
        let location = self.visible(self.tokens.get(token as usize)?);
        let lexed = self.source(location.file)?;
        let before = lexed.tokens().partition_point(|raw| raw.range.start() < location.range.start());
        let (mut comments, mut newlines) = (Vec::new(), 0);
        for raw in lexed.tokens()[..before].iter().rev().filter(|raw| raw.kind != TokenKind::Space) {
            if raw.kind == TokenKind::Newline && newlines == 0 {
                newlines = 1;
            } else if raw.kind.is_comment() && raw.flags.contains(Flags::STARTS_LINE) && !is_trailing(lexed, raw) {
                comments.push(raw);
                newlines = 0;
            } else {
                break;
            }
        }
        join(lexed, comments.into_iter().rev())
    }

    /// The `///<` or `/**<` comments after the declaration that ends with a token.
    pub fn trailing_doc_comment(&self, token: u32) -> Option<String> {
        let location = self.visible(self.tokens.get(token as usize)?);
        let lexed = self.source(location.file)?;
        let after = lexed.tokens().partition_point(|raw| raw.range.start() < location.range.end());
        let comments = lexed.tokens()[after..]
            .iter()
            .filter(|raw| !matches!(raw.kind, TokenKind::Space | TokenKind::Newline))
            .skip_while(|raw| matches!(raw.kind, TokenKind::Comma | TokenKind::Semicolon))
            .take_while(|raw| raw.kind.is_comment() && is_trailing(lexed, raw));
        join(lexed, comments)
    }
}

fn is_trailing(lexed: &Lexed, comment: &RawToken) -> bool {
    ["///<", "//!<", "/**<", "/*!<"].iter().any(|marker| lexed.text()[comment.range].starts_with(marker))
}

fn join<'a>(lexed: &Lexed, comments: impl Iterator<Item = &'a RawToken>) -> Option<String> {
    let mut lines = Vec::new();
    for comment in comments {
        let mut text = &lexed.text()[comment.range][2..];
        if comment.kind == TokenKind::BlockComment {
            text = text.strip_suffix("*/").unwrap_or(text).trim_end_matches('*');
        }
        text = if is_trailing(lexed, comment) { &text[2..] } else { text.trim_start_matches(['/', '*', '!']) };
        let mut own_lines = text.lines();
        let first = own_lines.next().unwrap_or_default();
        lines.push(first.strip_prefix(' ').unwrap_or(first).trim_end());
        lines.extend(without_margin(own_lines.collect()));
    }
    let text = lines.join("\n");
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// Strips the column of stars, if every line has one, and the indentation that the lines share.
fn without_margin(mut lines: Vec<&str>) -> impl Iterator<Item = &str> {
    if lines.iter().all(|line| line.trim().is_empty() || line.trim_start().starts_with('*')) {
        lines.iter_mut().for_each(|line| *line = line.trim_start().trim_start_matches('*'));
    }
    let indent = |line: &&str| line.find(|c| c != ' ' && c != '\t');
    let margin = lines.iter().filter_map(indent).min().unwrap_or(0);
    lines.into_iter().map(move |line| line.get(margin..).unwrap_or_default().trim_end())
}
