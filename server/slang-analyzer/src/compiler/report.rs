//! slangc's diagnostics, read from their machine-readable form, or from the prose of a release that has none.

use std::fmt;

use camino::Utf8PathBuf;
use itertools::Itertools;
use portability::Code;
use project::source::Lines;
use semantics::Db;
use syntax::{Location, Severity, TextRange};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Report {
    pub(super) code: Code,
    pub(super) severity: Severity,
    pub(super) remark: Remark,
    pub(super) notes: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Remark {
    pub(super) text: String,
    pub(super) place: Option<Place>,
}

/// Lines and columns count from 1, columns in characters. Column 0 stands for the whole line.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Place {
    path: Utf8PathBuf,
    start: (usize, usize),
    end: (usize, usize),
}

impl Report {
    pub(super) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { path, start: (line, _), .. }) = &self.remark.place {
            write!(formatter, "{}:{line}: ", path.file_name().unwrap_or_default())?;
        }
        write!(formatter, "{} ({})", self.remark.text.trim_end_matches('.'), self.code)
    }
}

impl Place {
    pub(super) fn location(&self, db: &dyn Db) -> Location {
        let file = db.file(&self.path);
        let lines = Lines::new(db.text(file));
        let (mut start, mut end) = (self.start, self.end);
        if start.1 == 0 {
            let indentation = lines.line(start.0 - 1).chars().take_while(|it| it.is_whitespace()).count();
            (start.1, end) = (1 + indentation, (start.0, usize::MAX));
        }
        let offset = |(line, column): (usize, usize)| {
            (lines.offset(line.saturating_sub(1), column.saturating_sub(1), |_| 1) as u32).into()
        };
        Location { file, range: TextRange::new(offset(start), offset(end.max(start))) }
    }
}

/// A diagnostic is a row of tab-separated cells, then `span` rows, of which the first has the detail, then its notes.
pub(super) fn read(output: &str, file_named: &dyn Fn(&str) -> Option<Utf8PathBuf>) -> Vec<Report> {
    let mut reports: Vec<Report> = Vec::new();
    let mut awaits_detail = false;
    for row in output.lines() {
        let Some((code, kind, file, line, column, end_line, end_column, text)) = row.splitn(8, '\t').collect_tuple()
        else {
            continue;
        };
        let place = || {
            let position = |line: &str, column: &str| Some((line.parse().ok()?, column.parse().ok()?));
            let start = position(line, column).filter(|&(line, _)| line > 0)?;
            Some(Place { path: file_named(file)?, start, end: position(end_line, end_column)? })
        };
        let remark = || Remark { text: text.trim().to_owned(), place: place() };
        let number = code.strip_prefix('E').and_then(|number| number.parse().ok());
        match (kind, reports.last_mut(), number) {
            ("span", Some(last), _) if awaits_detail && !text.trim().is_empty() => {
                last.notes.last_mut().unwrap_or(&mut last.remark).text = text.trim().to_owned();
            }
            ("note", Some(last), _) => last.notes.push(remark()),
            (_, _, Some(number)) if kind == "warning" || kind.ends_with("error") => {
                let severity = if kind == "warning" { Severity::Warning } else { Severity::Error };
                reports.push(Report { code: Code::Compiler(number), severity, remark: remark(), notes: Vec::new() });
            }
            _ => {}
        }
        awaits_detail = kind != "span";
    }
    // After an error, the rest that have no place say only that it stopped, or what it could not go on to do.
    let first_error = reports.iter().position(Report::is_error).unwrap_or(reports.len());
    let is_telling = |(index, report): &(usize, Report)| *index <= first_error || report.remark.place.is_some();
    reports.into_iter().enumerate().filter(is_telling).map(|(_, report)| report).collect()
}

/// Rewrites each line such as `a.slang(3): error 30015: text` as a row for [`read`].
pub(super) fn rows_from_prose(output: &str) -> String {
    let row = |line: &str| {
        let (place, rest) = line.split_once("): ")?;
        let ((file, number), (heading, text)) = (place.rsplit_once('(')?, rest.split_once(": ")?);
        let (kind, code) = heading.rsplit_once(' ').unwrap_or((heading, ""));
        Some(format!("E{code}\t{kind}\t{file}\t{number}\t0\t{number}\t0\t{text}"))
    };
    output.lines().filter_map(row).join("\n")
}
