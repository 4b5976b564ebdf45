//! Formatting through clang-format, with slangd's settings.

use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use project::source::Lines;
use tower_lsp::lsp_types::{self, Position, TextEdit};

use super::features::ClientFeatures;
use super::snapshot::{View, range_in};
use crate::process::{self, Output};

const DEFAULT_STYLE: &str = "{BasedOnStyle: Microsoft, BreakBeforeBraces: Allman, ColumnLimit: 0}";
const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub(super) enum Scope {
    Document,
    Range(lsp_types::Range),
    /// The line up to the character just typed.
    Typed(Position),
}

/// Holds no snapshot, so that edits go on while the program runs.
pub(super) struct Job {
    path: Utf8PathBuf,
    text: String,
    scope: Scope,
    program: String,
    style: String,
    features: ClientFeatures,
}

impl Job {
    /// None if the settings say not to format.
    pub(super) fn new(view: &View<'_>, scope: Scope) -> Option<Job> {
        let (snapshot, settings) = (view.snapshot(), view.settings());
        if matches!(scope, Scope::Typed(_)) && settings.flag("slang.format.enableFormatOnType") == Some(false) {
            return None;
        }
        let fallback = settings.text("slang.format.clangFormatFallbackStyle").unwrap_or(DEFAULT_STYLE);
        let style = settings.text("slang.format.clangFormatStyle").unwrap_or("file");
        // Only the editor names the program: a project's files never do.
        let program = snapshot.project.invocation.editor.text("slang.format.clangFormatLocation");
        Some(Job {
            path: view.path().to_owned(),
            text: snapshot.db().text(view.file).to_owned(),
            scope,
            program: program.unwrap_or("clang-format").to_owned(),
            style: with_file_found(style, view.path()).unwrap_or_else(|| fallback.to_owned()),
            features: snapshot.features,
        })
    }

    pub(super) fn run(self) -> anyhow::Result<Vec<TextEdit>> {
        let mut command = Command::new(self.locate()?);
        // Of the languages that it knows, C# has Slang's attributes, generics and properties.
        command.arg(format!("--assume-filename={}.cs", self.path)).arg(format!("--style={}", self.style));
        command.arg("--output-replacements-xml");
        let lines = Lines::new(&self.text);
        let (limits, end) = match self.scope {
            Scope::Document => (None, self.text.len()),
            Scope::Range(range) => (Some((range.start.line, range.end.line)), self.text.len()),
            Scope::Typed(at) => {
                (Some((at.line, at.line)), lines.offset(at.line as usize, at.character as usize, self.features.width()))
            }
        };
        command.args(limits.map(|(a, b)| format!("--lines={}:{}", u64::from(a.min(b)) + 1, u64::from(a.max(b)) + 1)));

        let Output { status, stdout: output, stderr } = process::run("clang-format", command, &self.text, TIME_LIMIT)?;
        ensure!(status.success(), "clang-format failed ({status}): {}", stderr.trim());
        let assembly = assembly_blocks(&self.text);
        let is_wanted = |(range, _): &(Range<usize>, String)| {
            let parts_brace_and_semicolon = self.text.get(range.start.saturating_sub(1)..=range.end) == Some("};");
            range.end <= end && !parts_brace_and_semicolon && !assembly.iter().any(|block| block.contains(&range.start))
        };
        let edit = |(range, text)| TextEdit::new(range_in(&lines, range, self.features), text);
        Ok(output.lines().filter_map(replacement).filter(is_wanted).map(edit).collect())
    }

    /// Never relative to the working folder, which is the project's.
    fn locate(&self) -> anyhow::Result<PathBuf> {
        let found = which::which_global(&self.program).ok().filter(|path| path.is_absolute());
        found.with_context(|| {
            format!(
                "Formatting needs clang-format, and `{}` was not found. Install it, or give its full path in the \
                 editor's setting `slang.format.clangFormatLocation`.",
                self.program
            )
        })
    }
}

/// None if the style is to come from a file, and no folder above `path` has it.
fn with_file_found(style: &str, path: &Utf8Path) -> Option<String> {
    let find = |name: &str| path.ancestors().skip(1).map(|folder| folder.join(name)).find(|file| file.is_file());
    match style.strip_prefix("file") {
        Some("") => find(".clang-format").or_else(|| find("_clang-format")).map(|_| style.to_owned()),
        Some(named) => Some(format!("file:{}", find(named.trim_start_matches(':').trim_matches('"'))?)),
        None => Some(style.to_owned()),
    }
}

/// One line of the form `<replacement offset='3' length='1'>&#10;</replacement>`.
fn replacement(line: &str) -> Option<(Range<usize>, String)> {
    let (offset, rest) = line.strip_prefix("<replacement offset='")?.split_once("' length='")?;
    let (length, text) = rest.strip_suffix("</replacement>")?.split_once("'>")?;
    let (offset, length): (usize, usize) = (offset.parse().ok()?, length.parse().ok()?);
    let entities = [("&#10;", "\n"), ("&#13;", "\r"), ("&lt;", "<"), ("&amp;", "&")];
    let text = entities.iter().fold(text.to_owned(), |text, (entity, character)| text.replace(entity, character));
    Some((offset..offset.checked_add(length)?, text))
}

/// The insides of `spirv_asm` blocks, whose `%a` and `$b` would be spaced like operators.
fn assembly_blocks(text: &str) -> Vec<Range<usize>> {
    let block = |(start, keyword): (usize, &str)| {
        let inside = text[start + keyword.len()..].trim_start().strip_prefix('{')?;
        let start = text.len() - inside.len();
        Some(start..start + inside.find('}').unwrap_or(inside.len()))
    };
    text.match_indices("spirv_asm").filter_map(block).collect()
}
