//! Emulations of what a target or device lacks, as fixes.
//!
//! Most write a helper with the built-in's own signature and rename the call to it. The arguments and the text
//! around them are then never touched, so they are evaluated as before, inside any expression.

mod arithmetic;
mod atomics;
mod bodies;
mod call;
mod debugging;
mod emulation;
mod formulas;
mod helper;
mod paired_half;
mod placement;
mod plan;
mod sampling;
mod typed_atomics;
mod waves;

use std::sync::Arc;

use capabilities::{Stage, Target};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use semantics::ir::{NodeId, NodeKind};
use semantics::{Db, Def, ModuleId};
use syntax::{Code, Severity};

use self::bodies::Bodies;
use self::call::Call;
pub(crate) use self::emulation::WEAK_EXCHANGE;
pub(crate) use self::placement::is_read_by_host;
use crate::entry_point::{EntryPoint, entry_points};
use crate::finding::{Finding, Fix};
use crate::refusal::Obstacle;
use crate::request::Build;

/// Why fallbacks are looked for.
#[derive(Clone, Copy)]
struct FixContext<'a> {
    build: &'a Build,
    /// One that reaches the call, if one is known.
    entry_point: Option<EntryPoint>,
    /// The targets of the finding that is to be mended. None at a cursor.
    failing: Option<&'a [Target]>,
}

impl FixContext<'_> {
    fn is_for(self, target: Target) -> bool {
        self.build.targets.iter().any(|request| request.target == target)
    }
}

/// The fallbacks for a call under the cursor. `stage` is that of `def`, if it is an entry point.
pub(crate) fn at_cursor(db: &dyn Db, def: Def, node: NodeId, build: &Build, stage: Option<Stage>) -> Vec<Fix> {
    // A call in a case is chosen for its target already, as those in our own helpers are.
    let call = Call::new(db, def, node).filter(|call| !call.is_inside(|kind| kind == NodeKind::TargetCase));
    let entry_point = stage.map(|stage| EntryPoint { def, stage });
    call.map(|call| fixes(&call, FixContext { build, entry_point, failing: None })).unwrap_or_default()
}

/// Gives each finding about a target the fallbacks for the call that causes it, ahead of its other fixes.
pub(crate) fn attach(db: &dyn Db, module: ModuleId, build: &Build, findings: &mut [Finding]) {
    let is_about_a_target = |finding: &&mut Finding| {
        !finding.targets.is_empty()
            && !is_about_a_declaration(finding)
            && (finding.severity == Severity::Error || matches!(finding.code, Code::Rule(_)))
    };
    let mut findings = findings.iter_mut().filter(is_about_a_target).peekable();
    if findings.peek().is_none() {
        return;
    }
    let entry_points = entry_points(db, module, build);
    let by_name: FxHashMap<_, _> = entry_points.iter().map(|entry| (entry.def.name(db), *entry)).collect();
    let mut bodies = Bodies::new(db, module);
    for finding in findings {
        let entry_point = finding.entry_point.and_then(|name| by_name.get(&name)).copied();
        let context = FixContext { build, entry_point, failing: Some(&finding.targets) };
        // A finding stands at its cause, or else its notes lead there.
        let places = finding.location.into_iter().chain(finding.related.iter().rev().filter_map(|note| note.location));
        let Some(call) = places.take(3).find_map(|place| bodies.call_at(place)) else { continue };
        finding.fixes.splice(..0, fixes(&call, context).into_iter().map(Arc::new));
    }
}

/// A call may use what is declared, but no emulation of the call mends that.
fn is_about_a_declaration(finding: &Finding) -> bool {
    let obstacle = finding.obstacle();
    matches!(obstacle, Some(Obstacle::ResourceArray(_) | Obstacle::PushConstant | Obstacle::BindingClash(_)))
        || matches!(obstacle, Some(Obstacle::MissingSemantic(_) | Obstacle::Signature))
}

fn fixes(call: &Call<'_>, context: FixContext<'_>) -> Vec<Fix> {
    let families = [
        atomics::fixes,
        typed_atomics::fixes,
        debugging::fixes,
        sampling::fixes,
        formulas::fixes,
        waves::fixes,
        arithmetic::fixes,
    ];
    families.iter().flat_map(|family| family(call, context)).collect_vec()
}
