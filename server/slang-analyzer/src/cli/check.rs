//! `slang-analyzer check`.

use anyhow::Context;
use itertools::Itertools;
use portability::{Finding, Fix, Outlook};
use syntax::Severity;

use super::baseline::Tally;
use super::session::Session;
use super::slangc_flags::SlangcFlags;
use super::{CheckArguments, CheckFormat, Outcome, counted, fix, log, print, print_with, report, verify};
use crate::cli::colours::Colours;
use crate::compiler::{Search, version_in_use};

pub(super) fn run(arguments: &CheckArguments, flags: SlangcFlags) -> anyhow::Result<Outcome> {
    let inputs = &arguments.inputs;
    if arguments.fix && (inputs.stdin_filename.is_some() || inputs.paths.iter().any(|path| path == "-")) {
        anyhow::bail!("`--fix` cannot write to stdin: use `--diff`");
    }
    let compiler_flags = flags.compiler_flags.clone();
    let mut session = Session::open(inputs, flags)?;
    if !arguments.fix && !arguments.diff {
        session.db.freeze();
        session.project.forget_configurations();
    }
    session.check_variants()?;
    let stored = arguments.baseline.open(&session)?;
    session.project.note_used_suppressions();
    let compiler = if arguments.verify {
        let folders = session.paths.iter().filter_map(|path| path.as_std_path().parent()).unique();
        Some(Search::new(folders).and_then(|search| search.required()).context("cannot verify")?)
    } else {
        None
    };
    let is_summed_up = matches!(arguments.format, CheckFormat::Summary | CheckFormat::Markdown);
    let needs_analysis_again = arguments.fix || arguments.diff || arguments.verify || is_summed_up;
    let mut findings = if needs_analysis_again { session.batch().check() } else { session.check_in_portions() };

    if arguments.diff {
        let mut new = findings.clone();
        if let Some(stored) = &stored {
            arguments.baseline.apply(&session, stored, &mut new)?;
        }
        fix::run(&mut session, arguments, findings)?.1.log();
        return Ok(outcome(&new));
    }
    let mut host_steps = fix::HostSteps::default();
    if arguments.fix {
        (findings, host_steps) = fix::run(&mut session, arguments, findings)?;
    }

    if let Some(compiler) = &compiler {
        findings = verify::findings(session.batch(), compiler, &compiler_flags);
    }
    let unused = session.batch().unused_suppressions(arguments.unused_suppressions(), &findings);
    if !unused.is_empty() {
        findings.extend(unused);
        session.batch().sort(&mut findings);
    }
    session.batch().note_separate_files(&session.files, &mut findings);
    let tally = stored.map(|stored| arguments.baseline.apply(&session, &stored, &mut findings)).transpose()?;

    let sources = session.sources();
    match arguments.format {
        CheckFormat::Human => print(&report::human(&sources, &findings, Colours::of_stdout())),
        CheckFormat::Concise => print(&report::concise(&sources, &findings)),
        CheckFormat::Json => print_with(|stdout| report::json(stdout, &sources, &findings, tally)),
        CheckFormat::Sarif => print(&report::sarif(&session, &findings)),
        CheckFormat::Github => print(&report::github(&sources, &findings)),
        CheckFormat::Summary => print(&report::summary::text(&session.batch().summary())),
        CheckFormat::Markdown => {
            print(&report::summary::markdown(&sources, &session.batch().summary(), &findings, tally))
        }
    }?;
    if matches!(arguments.format, CheckFormat::Human | CheckFormat::Concise | CheckFormat::Summary) {
        let hint = if arguments.fix { String::new() } else { fix_hint(&session, &findings) };
        log(&(closing_line(&session, &findings, tally) + &hint));
    }
    if let Some(tally) = tally {
        log(&tally.sentence());
    }
    host_steps.log();
    // The process is about to end, which frees them faster.
    Ok(outcome(findings.leak()))
}

fn outcome(findings: &[Finding]) -> Outcome {
    let has_errors = findings.iter().any(|finding| finding.severity == Severity::Error);
    if has_errors { Outcome::ErrorsFound } else { Outcome::Clean }
}

fn closing_line(session: &Session, findings: &[Finding], tally: Option<Tally>) -> String {
    let db = session.db.upcast();
    let configurations =
        session.paths.iter().map(|path| session.project.configuration(db, db.file(path))).collect_vec();
    let targets = configurations.iter().flat_map(|configuration| &configuration.build.targets);
    let targets = targets.map(|request| request.label()).unique().join(", ");
    let subject = match (counted(session.paths.len(), "file"), targets.as_str()) {
        (files, "") => files,
        (files, targets) => format!("{files} for {}", report::printable(targets)),
    };

    let variants = configurations.iter().map(|it| it.variants.as_ref().map_or(1, |variants| variants.space.count()));
    let subject = match variants.minmax().into_option() {
        None | Some((_, 1)) => subject,
        Some((least, most)) => format!("{subject}, in {}{most} variants", if least < most { "up to " } else { "" }),
    };
    let subject = match version_in_use() {
        generator::EMBEDDED_VERSION => subject,
        version => format!("{subject}, with the built-ins of Slang {version}"),
    };

    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let counts =
        [(count(Severity::Error), "error"), (count(Severity::Warning), "warning"), (count(Severity::Note), "note")];
    let found = counts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).join(", ");
    let nothing = if tally.is_some() { "no new findings" } else { "no findings" };
    format!("Checked {subject}: {}.", if found.is_empty() { nothing } else { &found })
}

/// Counts the findings with an exact fix in files that may be changed. Only `--fix` itself tries them out.
fn fix_hint(session: &Session, findings: &[Finding]) -> String {
    let db = session.db.upcast();
    let is_allowed = |fix: &Fix| fix.is_exact() && session.project.unchangeable_file(db, fix).is_none();
    match findings
        .iter()
        .filter(|finding| finding.outlook != Outlook::Never && finding.fixes.iter().any(|fix| is_allowed(fix)))
        .count()
    {
        0 => String::new(),
        fixable => format!(" `--fix` mends {fixable}."),
    }
}
