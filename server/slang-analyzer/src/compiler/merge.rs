//! Telling which of the compiler's findings are news.

use std::ops::Range;

use portability::{Code, Finding, codes};
use semantics::Db;
use syntax::Severity;

const SYNTAX_ERRORS: Range<u32> = 20000..30000;

/// Those of `theirs` that neither `ours` nor an earlier one of them accounts for.
pub(crate) fn unreported(db: &dyn Db, ours: &[Finding], theirs: Vec<Finding>) -> Vec<Finding> {
    let mut news: Vec<Finding> = Vec::new();
    for finding in theirs {
        let same = ours.iter().filter(|own| is_same_fault(db, own, &finding));
        let is_covered = |target| same.clone().any(|own| own.targets.is_empty() || own.targets.contains(target));
        let is_known = same.clone().next().is_some() && finding.targets.iter().all(is_covered);
        if !is_known && !news.contains(&finding) {
            news.push(finding);
        }
    }
    news
}

fn is_same_fault(db: &dyn Db, ours: &Finding, theirs: &Finding) -> bool {
    let are_errors = ours.severity == Severity::Error && theirs.severity == Severity::Error;
    match (ours.code, theirs.code) {
        // Ours stand at the cause, where the compiler fails somewhere else, or nowhere.
        (codes::UNSUPPORTED_ON_TARGET, _) if are_errors && !theirs.targets.is_empty() => {
            theirs.entry_point.is_none_or(|_| ours.entry_point == theirs.entry_point)
        }
        (codes::DXC_ATTRIBUTE_IGNORED, codes::MISSING_BODY) => are_errors,
        (_, codes::COMPILER_FAILED) => false,
        // Each parser recovers in its own way.
        (Code::Compiler(code), _) if are_errors && SYNTAX_ERRORS.contains(&code) => {
            ours.location.map(|location| location.file) == theirs.location.map(|location| location.file)
        }
        (codes::DXC_ATTRIBUTE_IGNORED, codes::UNKNOWN_ATTRIBUTE) => share_a_line(db, ours, theirs),
        // The compiler often gives one fault several errors.
        (own, other) => {
            let is_as_wide = ours.targets.is_empty() || !theirs.targets.is_empty();
            (own == other || are_errors && is_as_wide) && share_a_line(db, ours, theirs)
        }
    }
}

fn share_a_line(db: &dyn Db, first: &Finding, second: &Finding) -> bool {
    let Some((first, second)) = first.location.zip(second.location) else { return false };
    let (start, end) = (first.range.start(), second.range.start());
    let between = usize::from(start.min(end))..usize::from(start.max(end));
    first.file == second.file && db.text(first.file).get(between).is_some_and(|text| !text.contains(['\n', '\r']))
}
