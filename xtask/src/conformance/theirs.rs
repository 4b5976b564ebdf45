//! What the compiler's front end says of a file.

use std::path::Path;
use std::process::Command;

use camino::Utf8Path;
use capabilities::Target;
use semantics::CompileOptions;

use super::{Fault, Verdict};

/// None if the compiler crashed.
pub(super) fn verdict(slangc: &Path, file: &Utf8Path, options: &CompileOptions) -> anyhow::Result<Option<Verdict>> {
    let run = |targets: &[Target]| {
        let mut command = Command::new(slangc);
        command.arg(file).args(["-no-codegen", "-enable-machine-readable-diagnostics"]);
        command.args(options.search_paths.iter().map(|path| format!("-I{path}")));
        command.args(options.defines.iter().map(|(name, value)| format!("-D{name}={value}")));
        command.args(targets.iter().flat_map(|target| ["-target", target.name()]));
        let output = command.output()?;
        anyhow::Ok(output.status.code().map(|_| read(&String::from_utf8_lossy(&output.stderr))))
    };
    // Some faults appear only with a target, though they are no fault of any one of them.
    let Some(mut verdict) = run(&[])? else { return Ok(None) };
    if verdict.errors.is_empty() {
        verdict.unavailable = run(&Target::ALL)?.unwrap_or_default().unavailable;
    }
    Ok(Some(verdict))
}

/// A diagnostic is a row of tab-separated cells, followed by `span` rows with the detail.
fn read(output: &str) -> Verdict {
    let mut verdict = Verdict::default();
    for row in output.lines() {
        let &[code, severity, file, line, _, _, _, message, ..] = &row.split('\t').collect::<Vec<_>>()[..] else {
            continue;
        };
        let file = Utf8Path::new(file).canonicalize_utf8().unwrap_or_else(|_| file.into());
        let fault = Fault { file, line: line.parse().unwrap_or(0), code: code.to_owned(), target: None };
        match (code, severity) {
            ("E36107", "span") => {
                let target = Target::ALL.into_iter().find(|target| message.contains(&format!("for '{target}'")));
                verdict.unavailable.insert(Fault { target, ..fault });
            }
            (_, "warning") => verdict.warnings.push((fault, message.to_owned())),
            _ if severity.contains("error") => verdict.errors.push((fault, message.to_owned())),
            _ => {}
        }
    }
    verdict
}
