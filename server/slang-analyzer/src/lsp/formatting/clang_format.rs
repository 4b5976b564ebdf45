//! Formatting through clang-format, with slangd's settings.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use camino::Utf8PathBuf;
use formatter::Edit;
use project::{ClangFormatFile, ClangLanguage};

use crate::lsp::snapshot::View;
use crate::process::{self, Output};

const DEFAULT_STYLE: &str = "{BasedOnStyle: Microsoft, BreakBeforeBraces: Allman, ColumnLimit: 0}";
const TIME_LIMIT: Duration = Duration::from_secs(10);

pub(super) struct ClangFormat {
    program: PathBuf,
    path: Utf8PathBuf,
    style: String,
    language: ClangLanguage,
}

impl ClangFormat {
    /// If the settings ask for it, or if it is installed and the project has a style for it and none for ours.
    pub(super) fn if_wanted(view: &View<'_>) -> anyhow::Result<Option<ClangFormat>> {
        let (project, db, settings) = (&view.snapshot().project, view.snapshot().db(), view.settings());
        // Only the editor names the program: a project's files never do.
        let location = project.invocation.editor.text("slang.format.clangFormatLocation");
        let fallback = settings.text("slang.format.clangFormatFallbackStyle");
        let style = settings.text("slang.format.clangFormatStyle").unwrap_or("file");
        let is_asked_for = location.is_some() || fallback.is_some() || style != "file";
        if !is_asked_for && project.format_table(db, view.path()).is_some() {
            return Ok(None);
        }

        let (style, language) = match find_style(view, style).map_err(|reason| anyhow!(reason))? {
            Some(found) => found,
            None if is_asked_for => (fallback.unwrap_or(DEFAULT_STYLE).to_owned(), ClangLanguage::CSharp),
            None => return Ok(None),
        };
        let name = location.unwrap_or("clang-format");
        match which::which_global(name) {
            // Never relative to the working folder, which is the project's.
            Ok(program) if program.is_absolute() => {
                Ok(Some(ClangFormat { program, path: view.path().to_owned(), style, language }))
            }
            _ if is_asked_for => bail!(
                "The `slang.format` settings ask for clang-format, and `{name}` was not found. Give its full path in \
                 the editor's setting `slang.format.clangFormatLocation`, or clear those settings to use the built-in \
                 formatter."
            ),
            _ => Ok(None),
        }
    }

    /// Lines count from 0.
    pub(super) fn run(&self, text: &str, lines: Option<RangeInclusive<u32>>) -> anyhow::Result<Vec<Edit>> {
        let extension = match self.language {
            ClangLanguage::CSharp => "cs",
            ClangLanguage::Cpp => "cpp",
        };
        let mut command = Command::new(&self.program);
        command.arg(format!("--assume-filename={}.{extension}", self.path)).arg(format!("--style={}", self.style));
        command.args(["--sort-includes=false", "--output-replacements-xml"]);
        if let Some(lines) = lines {
            command.arg(format!("--lines={}:{}", u64::from(*lines.start()) + 1, u64::from(*lines.end()) + 1));
        }
        let Output { status, stdout, stderr } = process::run("clang-format", command, text, TIME_LIMIT)?;
        ensure!(status.success(), "clang-format failed ({status}): {}", stderr.trim());
        Ok(stdout.lines().filter_map(replacement).collect())
    }
}

/// The value of `--style`. None if the style is to come from a file, and no folder above the document has it.
fn find_style(view: &View<'_>, style: &str) -> Result<Option<(String, ClangLanguage)>, String> {
    let files = &*view.snapshot().project.host.files;
    let Some(name) = style.strip_prefix("file") else {
        let language = if style.contains("Cpp") { ClangLanguage::Cpp } else { ClangLanguage::CSharp };
        return Ok(Some((style.to_owned(), language)));
    };
    if name.is_empty() {
        return Ok(ClangFormatFile::above(files, view.path())?.map(|file| (style.to_owned(), file.language)));
    }
    let name = name.trim_start_matches(':').trim_matches('"');
    for folder in view.path().ancestors().skip(1) {
        let path = folder.join(name);
        if let Some(file) = ClangFormatFile::at(files, &path)? {
            return Ok(Some((format!("file:{path}"), file.language)));
        }
    }
    Ok(None)
}

/// One line of the form `<replacement offset='3' length='1'>&#10;</replacement>`. Other entities than line ends stay
/// as they are: an edit that holds more than white space is dropped anyway.
fn replacement(line: &str) -> Option<Edit> {
    let (offset, rest) = line.strip_prefix("<replacement offset='")?.split_once("' length='")?;
    let (length, text) = rest.strip_suffix("</replacement>")?.split_once("'>")?;
    let (offset, length): (usize, usize) = (offset.parse().ok()?, length.parse().ok()?);
    Some(Edit { range: offset..offset.checked_add(length)?, text: text.replace("&#10;", "\n").replace("&#13;", "\r") })
}
