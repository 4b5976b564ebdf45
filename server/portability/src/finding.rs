//! The one model of a diagnostic, behind every output format and the editor.

use std::sync::Arc;

use capabilities::Target;
use semantics::{Def, Remedy};
use syntax::{Code, Location, Missing, Name, Severity};

use crate::codes;
use crate::refusal::{Obstacle, Refusal};
use crate::request::TargetLabel;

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
    /// The requests behind `targets`. A build may have several of one target.
    pub labels: Vec<TargetLabel>,
    /// For a capability finding, the chain of calls down to the cause.
    pub related: Vec<Note>,
    /// One fix may mend a hundred findings, which then share it.
    pub fixes: Vec<Arc<Fix>>,
    /// Where it was found, if it is shown elsewhere, as a header's finding is on the `#include`.
    pub origin: Option<Location>,
    /// Where an editor marks it, if the compiler's place is not where the mistake is.
    pub mark: Option<Location>,
    pub missing: Option<Missing>,
    /// What the editor needs to build a fix for a fault of meaning.
    pub remedy: Option<Box<Remedy>>,
    /// What a fix needs to know of a target's refusal.
    pub refusal: Option<Box<Refusal>>,
    /// It is set with the fixes.
    pub outlook: Outlook,
    pub reason: Option<Reason>,
    /// Set if it holds in only some of the project's variants. The message then ends with these, in parentheses.
    pub variants: Option<Box<InVariants>>,
}

/// Some of a file's variants.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct InVariants {
    pub count: u64,
    pub total: u64,
    /// Such as "USE_FOG is defined and QUALITY is 2".
    pub when: String,
    /// One of them, as `--variant` takes it.
    pub example: String,
}

impl std::fmt::Display for InVariants {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "in {} of {} variants, when {}", self.count, self.total, self.when)
    }
}

/// Why a function does not run, without its name and the targets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// As in "it calls `ddx`".
    pub text: String,
    /// The user's declarations through which the function reaches the cause, outermost first.
    pub through: Vec<Def>,
}

impl Reason {
    pub(crate) fn plain(text: impl Into<String>) -> Reason {
        Reason { text: text.into(), through: Vec::new() }
    }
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
    pub kind: FixKind,
    /// They do not overlap.
    pub edits: Vec<Edit>,
}

/// Whether a finding's entry point could come to run on the finding's targets. Worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outlook {
    Open,
    /// Only once another error has been mended by hand.
    Blocked,
    Never,
}

impl Outlook {
    /// Whether the fix is worth making in bulk. An approximate one has a price, which only a shader that runs repays.
    pub fn warrants(self, fix: &Fix) -> bool {
        self == Outlook::Open || self == Outlook::Blocked && fix.is_exact()
    }
}

/// What a fix costs, which decides who may apply it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FixKind {
    /// Where the program worked, its results and the host's interface stay as they were. It may be applied unasked.
    Exact,
    Approximate,
    /// Approximate, and right only once the host has taken this step. It is an imperative clause, with no full stop.
    NeedsHost(String),
    /// It leaves out what the shader was meant to do, so it is only ever chosen by hand.
    DropsBehaviour,
    /// It guesses what was meant, as for a misspelt name, so it too is only ever chosen by hand.
    Guess,
}

impl FixKind {
    pub fn exact_if(is_exact: bool) -> FixKind {
        if is_exact { FixKind::Exact } else { FixKind::Approximate }
    }
}

impl Fix {
    pub fn guess(title: String, edit: Edit) -> Fix {
        Fix { title, kind: FixKind::Guess, edits: vec![edit] }
    }

    pub fn respelling(location: Location, text: &str) -> Fix {
        Fix::guess(format!("Change to `{text}`"), Edit { location, text: text.to_owned() })
    }

    pub fn is_exact(&self) -> bool {
        self.kind == FixKind::Exact
    }

    /// What the host must do once the fix is made.
    pub fn host_step(&self) -> Option<&str> {
        match &self.kind {
            FixKind::NeedsHost(step) => Some(step),
            _ => None,
        }
    }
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
            labels: Vec::new(),
            related: Vec::new(),
            fixes: Vec::new(),
            origin: None,
            mark: None,
            missing: None,
            remedy: None,
            refusal: None,
            variants: None,
            outlook: Outlook::Open,
            reason: None,
        }
    }

    /// What is wrong, in words that are the same for all the entry points and targets that it affects.
    pub fn cause(&self) -> &str {
        self.reason.as_ref().map_or(&self.message, |reason| &reason.text)
    }

    /// Where the cause is written. The compiler's findings about capabilities stand on the entry point instead.
    pub fn cause_location(&self) -> Option<Location> {
        match self.code {
            codes::UNAVAILABLE_ON_TARGET | codes::PROFILE_RAISED | codes::PROFILE_EXCEEDED => {
                self.related.iter().rev().find_map(|note| note.location).or(self.location)
            }
            _ => self.mark.or(self.location),
        }
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        Some(self.refusal.as_ref()?.obstacle)
    }

    /// Adds them after the fixes that it has.
    pub fn offer(&mut self, fixes: impl IntoIterator<Item = Fix>) {
        self.fixes.extend(fixes.into_iter().map(Arc::new));
    }

    pub fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Finding {
        self.offer(fixes);
        self
    }

    pub fn only_in(mut self, variants: InVariants) -> Finding {
        let suffix = format!(" ({variants})");
        self.message += &suffix;
        if let Some(reason) = &mut self.reason {
            reason.text += &suffix;
        }
        Finding { variants: Some(Box::new(variants)), ..self }
    }

    pub fn bare_message(&self) -> &str {
        self.without_variants(&self.message)
    }

    pub fn bare_cause(&self) -> &str {
        self.without_variants(self.cause())
    }

    fn without_variants<'a>(&self, text: &'a str) -> &'a str {
        self.variants.as_ref().and_then(|variants| text.strip_suffix(&format!(" ({variants})"))).unwrap_or(text)
    }

    #[cold]
    pub(crate) fn error(code: Code, message: impl Into<String>) -> Finding {
        Finding::new(code, Severity::Error, message, None)
    }

    #[cold]
    pub(crate) fn warning(code: Code, message: impl Into<String>) -> Finding {
        Finding::new(code, Severity::Warning, message, None)
    }

    pub(crate) fn at(self, location: Option<Location>) -> Finding {
        Finding { location, ..self }
    }

    pub(crate) fn with_note(mut self, location: Option<Location>, message: impl Into<String>) -> Finding {
        self.related.push(Note { message: message.into(), location });
        self
    }
}
