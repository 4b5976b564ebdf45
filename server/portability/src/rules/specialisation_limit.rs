//! An entry point whose generics are specialised past what is followed.

use syntax::Severity;

use super::Checker;
use crate::codes;
use crate::needs::{LARGEST_TYPE, MOST_INSTANCES};

pub(super) fn check(checker: &mut Checker<'_>) {
    let Some((visit, place)) = checker.reach.cut else { return };
    let reason = format!(
        "its generics are not followed past the limit of {MOST_INSTANCES} specialisations, or of {LARGEST_TYPE} parts \
         in an argument"
    );
    let mut trace = checker.reach.trace_to(visit, place);
    // The chain is as long as the limit, and its start shows the way in.
    trace.calls.truncate(8);
    checker.fault(codes::SPECIALISATION_LIMIT, Severity::Warning, trace, reason);
}
