//! Places in source text, and the faults found there.

use text_size::TextRange;

use crate::{Code, Name};

/// A file, as numbered by whoever supplies the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// Bytes of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: FileId,
    pub range: TextRange,
}

/// A half-open range of expanded tokens.
///
/// In the tree it counts from the first token of its item's header or body, so that an edit
/// elsewhere, or to white space and comments, leaves the item equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn token(index: u32) -> Span {
        Span { start: index, end: index + 1 }
    }

    pub fn cover(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn shifted(self, base: u32) -> Span {
        Span { start: self.start + base, end: self.end + base }
    }

    pub fn contains(self, token: u32) -> bool {
        self.start <= token && token < self.end
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// A fault found by the lexer, the preprocessor or the parser.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub location: Location,
    pub missing: Option<Missing>,
}

/// What a fault says is absent, so that a later stage can look for it elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Missing {
    /// A name that stands alone, in code or in the condition of an `#if`.
    Name(Name),
    /// A member of a type or a namespace.
    Member(Name),
    /// A macro that would have let in the text that declares what is absent.
    Macro(Name),
    /// The path that an import or an include stands for.
    File(Name),
    /// A `;` after this text.
    Semicolon(Location),
}

/// A [`Problem`] whose place is not known yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    code: Code,
    severity: Severity,
    message: String,
    missing: Option<Missing>,
}

impl Fault {
    #[cold]
    pub(crate) fn error(code: Code, message: impl Into<String>) -> Fault {
        Fault { code, severity: Severity::Error, message: message.into(), missing: None }
    }

    #[cold]
    pub(crate) fn warning(code: Code, message: impl Into<String>) -> Fault {
        Fault { code, severity: Severity::Warning, message: message.into(), missing: None }
    }

    pub(crate) fn lacking(self, missing: Missing) -> Fault {
        Fault { missing: Some(missing), ..self }
    }

    pub(crate) fn at(self, location: Location) -> Problem {
        Problem { code: self.code, severity: self.severity, message: self.message, location, missing: self.missing }
    }
}

/// Whether a warning is turned off or made an error is up to `#pragma warning`.
pub(crate) fn apply_level(mut problem: Problem, level: Option<crate::Level>) -> Option<Problem> {
    match (problem.severity, level) {
        (Severity::Warning, Some(crate::Level::Disabled)) => return None,
        (Severity::Warning, Some(crate::Level::Error)) => problem.severity = Severity::Error,
        _ => {}
    }
    Some(problem)
}

/// What to end new lines with in this text: its first line decides.
pub fn line_ending(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}
