//! `check --format json`.

use std::io::{self, Write};
use std::rc::Rc;

use capabilities::Target;
use itertools::Itertools;
use portability::{Edit, Finding, FixKind};
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use syntax::{Code, Location, Name};

use super::{Source, Sources, severity_name};
use crate::cli::baseline::Tally;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    diagnostics: Diagnostics<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Tally>,
}

/// Each is made as it is written, since a report can be far larger than its findings.
struct Diagnostics<'a> {
    sources: &'a Sources<'a>,
    findings: &'a [Finding],
}

impl Serialize for Diagnostics<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.findings.len()))?;
        // One long fix often mends many findings in a row.
        for run in self.findings.chunk_by(|first, second| first.fixes == second.fixes) {
            let fixes = match (run.len(), fixes(self.sources, &run[0])) {
                (1, fixes) => Fixes::Own(fixes),
                (_, fixes) => Fixes::Shared(to_raw_value(&fixes).map_err(S::Error::custom)?),
            };
            for finding in run {
                list.serialize_element(&diagnostic(self.sources, finding, &fixes))?;
            }
        }
        list.end()
    }
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    #[serde(serialize_with = "as_text")]
    code: Code,
    severity: &'static str,
    message: &'a str,
    #[serde(flatten)]
    place: MaybePlace,
    entry_point: Option<Name>,
    targets: Vec<&'static str>,
    target_names: Vec<&'static str>,
    related: Vec<Note<'a>>,
    fixes: &'a Fixes<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    variants: Option<&'a portability::InVariants>,
}

fn as_text<S: Serializer>(code: &Code, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(code)
}

#[derive(Serialize)]
#[serde(untagged)]
enum Fixes<'a> {
    Own(Vec<Fix<'a>>),
    /// The same, as text.
    Shared(Box<RawValue>),
}

/// The keys are there either way.
#[derive(Serialize)]
#[serde(untagged)]
enum MaybePlace {
    Place(super::Place),
    Nowhere { file: (), line: (), column: (), end_line: (), end_column: () },
}

#[derive(Serialize)]
struct Note<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: MaybePlace,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    exact: bool,
    /// What the host must do once the fix is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    host_step: Option<&'a str>,
    /// `--fix` never takes it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    drops_behaviour: bool,
    edits: Vec<FileEdit>,
}

/// The offsets count the bytes of the file as it is saved.
#[derive(Serialize)]
struct FileEdit {
    file: Rc<str>,
    start: usize,
    end: usize,
    text: String,
}

pub(crate) fn json<'a>(
    output: &mut impl Write,
    sources: &'a Sources<'a>,
    findings: &'a [Finding],
    baseline: Option<Tally>,
) -> io::Result<()> {
    let report = Report { version: 1, diagnostics: Diagnostics { sources, findings }, baseline };
    serde_json::to_writer(&mut *output, &report)?;
    writeln!(output)
}

fn fixes<'a>(sources: &Sources<'_>, finding: &'a Finding) -> Vec<Fix<'a>> {
    let fix = |fix: &'a portability::Fix| {
        let edits: Option<_> = fix.edits.iter().map(|edit| file_edit(sources, edit)).collect();
        let drops_behaviour = fix.kind == FixKind::DropsBehaviour;
        Some(Fix {
            title: &fix.title,
            exact: fix.is_exact(),
            host_step: fix.host_step(),
            drops_behaviour,
            edits: edits?,
        })
    };
    finding.fixes.iter().filter_map(|shared| fix(shared)).collect()
}

fn diagnostic<'a>(sources: &Sources<'_>, finding: &'a Finding, fixes: &'a Fixes<'a>) -> Diagnostic<'a> {
    let place = |location: Option<Location>| match location {
        Some(location) => MaybePlace::Place(sources.place(location)),
        None => MaybePlace::Nowhere { file: (), line: (), column: (), end_line: (), end_column: () },
    };
    Diagnostic {
        code: finding.code,
        severity: severity_name(finding.severity),
        message: &finding.message,
        place: place(finding.location),
        entry_point: finding.entry_point,
        variants: finding.variants.as_deref(),
        targets: finding.targets.iter().copied().map(Target::name).sorted().collect(),
        target_names: finding.labels.iter().map(|label| label.as_str()).sorted().collect(),
        related: finding
            .related
            .iter()
            .map(|note| Note { message: &note.message, place: place(note.location) })
            .collect(),
        fixes,
    }
}

/// None in a file whose bytes cannot be counted from its text.
fn file_edit(sources: &Sources<'_>, edit: &Edit) -> Option<FileEdit> {
    let Location { file, range } = edit.location;
    let Source { ref name, text, encoding, .. } = *sources.get(file);
    let offset = |offset: syntax::TextSize| Some(encoding.offset_after(text.get(..offset.into())?));
    let edit = FileEdit {
        file: name.clone(),
        start: offset(range.start())?,
        end: offset(range.end())?,
        text: project::source::with_line_ends_of(text, &edit.text),
    };
    (!encoding.is_lossy).then_some(edit)
}
