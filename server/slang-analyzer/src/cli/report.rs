//! Findings as text, in each format.

mod human;
mod json;
pub(super) mod markdown;
mod sarif;
pub(super) mod summary;

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use camino::Utf8Path;
pub(super) use human::human;
pub(super) use json::json;
use portability::Finding;
use project::ProjectFiles;
use project::source::{Encoding, Lines, relative};
use rustc_hash::FxHashMap;
pub(super) use sarif::sarif;
use semantics::Db;
use serde::Serialize;
use syntax::{FileId, Location, Severity};

/// Names files and places as the user sees them.
pub(super) struct Sources<'a> {
    db: &'a dyn Db,
    system: &'a dyn ProjectFiles,
    working_folder: &'a Utf8Path,
    files: RefCell<FxHashMap<FileId, Rc<Source<'a>>>>,
}

pub(super) struct Source<'a> {
    pub(super) name: Rc<str>,
    text: &'a str,
    encoding: Encoding,
    lines: Lines<'a>,
}

/// Lines and columns count from 1, columns in characters.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Place {
    pub(super) file: Rc<str>,
    pub(super) line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl<'a> Sources<'a> {
    pub(super) fn new(db: &'a dyn Db, system: &'a dyn ProjectFiles, working_folder: &'a Utf8Path) -> Self {
        Sources { db, system, working_folder, files: RefCell::default() }
    }

    pub(super) fn get(&self, file: FileId) -> Rc<Source<'a>> {
        let load = || {
            let (path, text) = (self.db.path(file), self.db.text(file));
            let (name, encoding) = (relative(path, self.working_folder).into(), self.system.encoding(path));
            Rc::new(Source { name, text, encoding, lines: Lines::new(text) })
        };
        self.files.borrow_mut().entry(file).or_insert_with(load).clone()
    }

    pub(super) fn place(&self, location: Location) -> Place {
        let source = self.get(location.file);
        let (line, column) = source.lines.position(location.range.start().into(), |_| 1);
        let (end_line, end_column) = source.lines.position(location.range.end().into(), |_| 1);
        let file = source.name.clone();
        Place { file, line: line + 1, column: column + 1, end_line: end_line + 1, end_column: end_column + 1 }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The text with nothing in it that a terminal would obey.
pub(super) fn printable(text: &str) -> String {
    let is_command = |character: char| {
        (character.is_control() && character != '\t')
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_command, "\u{fffd}")
}

fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

pub(super) fn concise(sources: &Sources<'_>, findings: &[Finding]) -> String {
    let line = |finding: &Finding| {
        let place = finding.location.map(|location| format!("{}: ", sources.place(location))).unwrap_or_default();
        printable(&format!("{place}{}[{}]: {}", severity_name(finding.severity), finding.code, finding.message)) + "\n"
    };
    findings.iter().map(line).collect()
}

/// Workflow commands, which GitHub Actions shows on the lines of a pull request.
pub(super) fn github(sources: &Sources<'_>, findings: &[Finding]) -> String {
    let data = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |finding: &Finding| {
        let level = if finding.severity == Severity::Note { "notice" } else { severity_name(finding.severity) };
        let mut command = format!("::{level} title={}", finding.code);
        if let Some(place) = finding.location.map(|location| sources.place(location)) {
            command += &format!(",file={},line={},endLine={}", property(&place.file), place.line, place.end_line);
            // GitHub refuses columns in an annotation of several lines.
            if place.line == place.end_line {
                command += &format!(",col={},endColumn={}", place.column, place.end_column);
            }
        }
        command += &format!("::{}", data(&finding.message));
        for note in &finding.related {
            let place = note.location.map(|location| format!("{}: ", sources.place(location))).unwrap_or_default();
            command += &format!("%0A{}", data(&format!("{place}{}", note.message)));
        }
        command + "\n"
    };
    findings.iter().map(command).collect()
}
