//! `check --fix` and `--diff`. Fixes are applied in memory until none is left, and only then saved or shown.

use itertools::Itertools;
use portability::Finding;
use project::fix::{Fixed, Obstacle};

use super::report::printable;
use super::session::Session;
use super::{CheckArguments, counted, log, write};

/// Returns the findings that remain. The session then has the mended text.
pub(super) fn run(
    session: &mut Session,
    arguments: &CheckArguments,
    findings: Vec<Finding>,
) -> anyhow::Result<Vec<Finding>> {
    let fixed = session.fixer(arguments.applicability()).run(findings);
    let verb = if arguments.diff {
        write::print_diff(session, &fixed.changes)?;
        "Would apply"
    } else {
        write::save(session, &fixed.changes)?;
        "Applied"
    };
    for line in withheld_lines(session, &fixed) {
        log(&printable(&line));
    }
    log(&format!("{verb} {} to {}.", counted(fixed.applied, "fix"), counted(fixed.changes.len(), "file")));
    Ok(fixed.remaining)
}

/// One for each file that may not be changed, and for each fix that would do harm.
fn withheld_lines(session: &Session, fixed: &Fixed) -> Vec<String> {
    let sources = session.sources();
    let lines = fixed.withheld.iter().map(|withheld| match &withheld.obstacle {
        Obstacle::File(file, reason) => format!("note: `{}` is left as it is: {reason}", sources.get(*file).name),
        Obstacle::Harm(reason) => {
            format!("note: {}: the fix \"{}\" is withheld: {reason}", sources.place(withheld.location), withheld.title)
        }
    });
    lines.unique().collect()
}
