//! The one model of a diagnostic, behind every output format and the editor.

use std::fmt;

use capabilities::Target;
use semantics::Remedy;
use syntax::{Location, Name, Severity};

/// Displays as `E36107` or `incompatible-capability`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Code {
    /// The number under which slangc reports the same fault.
    Compiler(u32),
    /// A finding of our own, named in kebab case.
    Rule(&'static str),
}

impl Code {
    pub const INCOMPATIBLE_CAPABILITY: Code = Code::Rule("incompatible-capability");

    /// The name of every rule, by which the settings may set its level.
    pub const RULES: &[&str] = &[
        "cuda-surface-format",
        "device-lacks-feature",
        "dxc-attribute-ignored",
        "implicit-derivatives",
        "incompatible-capability",
        "specialisation-limit",
        "undeclared-spirv-capability",
        "unsupported-on-target",
    ];

    /// Whether a user means this code by `text`: `E41012`, `41012` or a rule's name.
    pub fn is_named(self, text: &str) -> bool {
        match self {
            Code::Compiler(number) => text.strip_prefix('E').unwrap_or(text).parse() == Ok(number),
            Code::Rule(name) => name == text,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Code::Compiler(number) => write!(formatter, "E{number:05}"),
            Code::Rule(name) => formatter.write_str(name),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// One line of plain text, with names between backticks.
    pub message: String,
    /// None for a fault in a flag.
    pub location: Option<Location>,
    pub entry_point: Option<Name>,
    /// In order, each once. Empty if the finding holds whatever the target.
    pub targets: Vec<Target>,
    /// For a capability finding, the chain of calls down to the cause.
    pub related: Vec<Note>,
    pub fixes: Vec<Fix>,
    /// What the editor needs to build a fix for a fault of meaning.
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    pub message: String,
    /// None if it speaks of a built-in, or of nothing in particular.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    /// Says what an inexact fix trades.
    pub title: String,
    /// The program computes what it did before, so the fix may be applied unasked.
    pub exact: bool,
    /// They do not overlap.
    pub edits: Vec<Edit>,
}

/// Replaces bytes of the text that the database holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub location: Location,
    pub text: String,
}

impl Finding {
    pub fn new(code: Code, severity: Severity, message: impl Into<String>, location: Option<Location>) -> Finding {
        Finding {
            code,
            severity,
            message: message.into(),
            location,
            entry_point: None,
            targets: Vec::new(),
            related: Vec::new(),
            fixes: Vec::new(),
            remedy: None,
        }
    }

    pub(crate) fn error(code: u32, message: impl Into<String>) -> Finding {
        Finding::new(Code::Compiler(code), Severity::Error, message, None)
    }

    pub(crate) fn warning(code: u32, message: impl Into<String>) -> Finding {
        Finding::new(Code::Compiler(code), Severity::Warning, message, None)
    }

    pub(crate) fn at(self, location: Option<Location>) -> Finding {
        Finding { location, ..self }
    }

    pub(crate) fn with_note(mut self, location: Option<Location>, message: impl Into<String>) -> Finding {
        self.related.push(Note { message: message.into(), location });
        self
    }
}
