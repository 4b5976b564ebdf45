//! All declared codes in one list, and what `explain` and the reference say of them.

use std::fmt::Write;

use syntax::{Code, Declaration, Example, Input, Severity, Subject};

use crate::codes;

/// In the order of the reference.
pub fn subjects() -> impl Iterator<Item = &'static Subject> + Clone {
    [syntax::codes::SUBJECTS, semantics::codes::SUBJECTS, codes::SUBJECTS].into_iter().flatten()
}

pub fn declarations() -> impl Iterator<Item = &'static Declaration> + Clone {
    subjects().flat_map(|subject| subject.declarations)
}

/// None for a code that only slangc reports.
pub fn declaration(code: Code) -> Option<&'static Declaration> {
    declarations().find(|declaration| declaration.code == code)
}

/// The names of our own codes whose level the settings may set. Faults outside the shader cannot be turned off.
pub fn rule_names() -> impl Iterator<Item = &'static str> + Clone {
    declarations().filter_map(|declaration| match declaration.code {
        codes::INVALID_SETTINGS | codes::COMPILER_FAILED | codes::INTERNAL_ERROR => None,
        Code::Rule(name) => Some(name),
        Code::Compiler(_) => None,
    })
}

/// What `explain` prints for a code, in any spelling, or for the name of a code or a subject.
pub fn explain(wanted: &str) -> Option<String> {
    if let Some(declaration) = declarations().find(|it| it.code.is_named(wanted) || it.name() == wanted) {
        return Some(section(declaration));
    }
    let subject = subjects().find(|subject| subject.name == wanted)?;
    let mut text = format!("# {}\n\n{}\n", subject.title, subject.introduction());
    for declaration in subject.declarations {
        _ = write!(text, "\n{}", section(declaration));
    }
    Some(text)
}

/// A code's section of the reference, in Markdown.
pub fn section(declaration: &Declaration) -> String {
    let severity = match declaration.severity {
        Severity::Error => "Error",
        Severity::Warning => "Warning",
        Severity::Note => "Note",
    };
    let mut text = format!("## {}\n\n{severity}. {}\n", declaration.code, declaration.explanation());
    if let Some(Example { input, flags }) = declaration.example {
        let flags = if flags.is_empty() { String::new() } else { format!(", with `{flags}`") };
        match input {
            Input::Text(source) => _ = write!(text, "\nExample{flags}:\n\n```slang\n{}```\n", unindented(source)),
            Input::Generated { description, .. } => _ = writeln!(text, "\nExample{flags}: {description}."),
            Input::ProvokedBy(_) => {}
        }
    }
    text
}

/// An example's text, without the indentation that it has in its declaration.
pub fn unindented(source: &str) -> String {
    let lines = source.trim_end().trim_start_matches('\n').lines();
    let filled = lines.clone().filter(|line| !line.is_empty());
    let indentation = filled.map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    lines.map(|line| line.get(indentation..).unwrap_or_default().to_owned() + "\n").collect()
}
