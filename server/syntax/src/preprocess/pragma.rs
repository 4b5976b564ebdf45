//! `#pragma once` and `#pragma warning`.

use std::collections::BTreeMap;

use super::expand::ListKind;
use super::{Line, Preprocessor, Token};
use crate::{Code, codes};
use crate::{Location, TokenKind, literal};

/// What `#pragma warning` can make of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Disabled,
    Error,
    /// Only the first occurrence is reported.
    Once,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Warnings {
    /// For each code, the expanded token from which each level holds.
    changes: BTreeMap<Code, Vec<(u32, Option<Level>)>>,
    /// Each change's code and the level before it, so that `pop` can undo it.
    history: Vec<(Code, Option<Level>)>,
    /// Each open `push`, and the length of the history at it.
    pushes: Vec<(Location, usize)>,
    /// The line that `suppress` covers, and the length of the history before it.
    suppression: Option<(Location, usize)>,
}

impl Warnings {
    pub(super) fn level(&self, code: Code, token: u32) -> Option<Level> {
        let changes = self.changes.get(&code)?;
        changes[..changes.partition_point(|&(start, _)| start <= token)].last()?.1
    }

    fn set(&mut self, code: Code, level: Option<Level>, token: usize) {
        self.history.push((code, self.level(code, u32::MAX)));
        self.changes.entry(code).or_default().push((token as u32, level));
    }

    fn undo(&mut self, length: usize, token: usize) {
        for (code, level) in self.history.drain(length.min(self.history.len())..).rev() {
            self.changes.entry(code).or_default().push((token as u32, level));
        }
    }

    pub(super) fn is_suppressing(&self) -> bool {
        self.suppression.is_some()
    }

    pub(super) fn end_suppression(&mut self, next: &Token, token: usize) {
        if let Some((line, length)) = self.suppression
            && (next.spelling.file != line.file || next.spelling.range.start() >= line.range.end())
        {
            self.suppression = None;
            self.undo(length, token);
        }
    }
}

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, directive: &Token, mut line: Line) {
        let Some(name) = line.eat(TokenKind::Identifier) else {
            return self.error(directive.spelling, codes::MISSING_PRAGMA, "expected a name after #pragma");
        };
        match &*name.text {
            "once" => {
                self.included_once.insert(self.file.id);
                self.expect_end(directive, &line);
            }
            "warning" => {
                let mut line = self.expanded_line(&line, ListKind::Plain);
                match self.pragma_warning(&mut line) {
                    Some(()) => self.expect_end(directive, &line),
                    None => self.error(
                        line.here(),
                        codes::SYNTAX_ERROR,
                        "expected '(push)', '(pop)' or a list such as '(disable: 30081)'",
                    ),
                }
            }
            unknown => self.warn(
                name.spelling,
                codes::UNKNOWN_PRAGMA,
                format!("'#pragma {unknown}' is unknown, and has no effect"),
            ),
        }
    }

    /// Nothing if it is malformed.
    fn pragma_warning(&mut self, line: &mut Line) -> Option<()> {
        line.eat(TokenKind::OpenParen)?;
        let token = self.output.tokens.len();
        loop {
            let action = line.eat(TokenKind::Identifier)?;
            self.output.warnings.end_suppression(&action, token);
            let warnings = &mut self.output.warnings;
            let level = match &*action.text {
                "push" => {
                    warnings.pushes.push((action.spelling, warnings.history.len()));
                    break;
                }
                "pop" => {
                    match warnings.pushes.pop() {
                        Some((_, length)) => warnings.undo(length, token),
                        None => self.warn(action.spelling, codes::POP_WITHOUT_PUSH, "this 'pop' has no 'push'"),
                    }
                    break;
                }
                "default" => None,
                "disable" => Some(Level::Disabled),
                "error" => Some(Level::Error),
                "once" => Some(Level::Once),
                "suppress" => {
                    let (all, start) = (self.file.lexed.tokens(), self.file.offset());
                    let mut rest = all[all.partition_point(|raw| raw.range.start() < start)..].iter();
                    let newline = rest.clone().find(|raw| raw.kind == TokenKind::Newline).or(rest.next_back());
                    let range = newline.map_or(line.end.range, |raw| raw.range);
                    warnings.suppression.get_or_insert((Location { range, ..line.end }, warnings.history.len()));
                    Some(Level::Disabled)
                }
                unknown => {
                    let message = format!("#pragma warning has no action '{unknown}'");
                    self.warn(action.spelling, codes::UNKNOWN_WARNING_ACTION, message);
                    line.tokens = Vec::new().into_iter();
                    return Some(());
                }
            };
            line.eat(TokenKind::Colon)?;
            while let Some(number) = line.eat(TokenKind::Integer) {
                let code = Code::Compiler(literal::digits(&number.text).value? as u32);
                self.output.warnings.set(code, level, token);
            }
            if line.eat(TokenKind::Semicolon).is_none() {
                break;
            }
        }
        line.eat(TokenKind::CloseParen).map(drop)
    }

    pub(super) fn finish_warnings(&mut self) {
        for (location, _) in std::mem::take(&mut self.output.warnings.pushes) {
            self.warn(location, codes::PUSH_WITHOUT_POP, "this 'push' has no 'pop'");
        }
    }
}
