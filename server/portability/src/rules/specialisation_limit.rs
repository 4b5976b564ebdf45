//! An entry point whose generics are specialised past what is followed.

use syntax::Severity;

use super::{Checker, Rule};
use crate::needs::{LARGEST_TYPE, MOST_INSTANCES};

pub(super) const RULE: Rule = Rule {
    name: "specialisation-limit",
    compiler_codes: &[],
    explanation: "\
An entry point reaches more specialisations than are followed, or a generic argument that is too large. What lies beyond
is not checked against the targets and devices. The usual cause is a generic function that calls itself with ever new
arguments, which the compiler cannot finish either.",
    example: r#"RWStructuredBuffer<int> counts;

void count<let N : int>()
{
    counts[N] = N;
    count<N + 1>();
}

[shader("compute")]
[numthreads(1, 1, 1)]
void run() { count<0>(); }
"#,
    flags: "-target spirv",
};

pub(super) fn check(checker: &mut Checker<'_>) {
    let Some((visit, place)) = checker.reach.cut else { return };
    let reason = format!(
        "its generics are not followed past the limit of {MOST_INSTANCES} specialisations, or of {LARGEST_TYPE} parts \
         in an argument"
    );
    let mut trace = checker.reach.trace_to(visit, place);
    // The chain is as long as the limit, and its start shows the way in.
    trace.calls.truncate(8);
    checker.fault(RULE.code(), Severity::Warning, trace, reason);
}
