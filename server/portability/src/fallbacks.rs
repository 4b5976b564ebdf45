//! Emulations of what a target or device lacks, as fixes.
//!
//! Most write a helper with the built-in's own signature and rename the call to it. The arguments and the text
//! around them are then never touched, so they are evaluated as before, inside any expression.

mod arithmetic;
mod atomics;
mod call;
mod debugging;
mod emulation;
mod helper;
mod paired_half;
mod plan;
mod sampling;
mod typed_atomics;
mod waves;

use capabilities::{Stage, Target};
use itertools::Itertools;
use semantics::ir::{NodeId, NodeKind};
use semantics::{Db, Def, ModuleId, Part, Site};
use syntax::{Location, Severity};

use self::call::Call;
use crate::entry_point::entry_points;
use crate::finding::{Code, Finding, Fix};
use crate::request::Build;

/// Why fallbacks are looked for.
#[derive(Clone, Copy)]
struct Occasion<'a> {
    build: &'a Build,
    /// That of an entry point which reaches the call, if one is known.
    stage: Option<Stage>,
    /// The targets of the finding that is to be mended. None at a cursor.
    failing: Option<&'a [Target]>,
}

/// The fallbacks for a call under the cursor.
pub(crate) fn at_cursor(db: &dyn Db, def: Def, node: NodeId, build: &Build, stage: Option<Stage>) -> Vec<Fix> {
    // A call in a case is chosen for its target already, as those in our own helpers are.
    let call = Call::new(db, def, node).filter(|call| !call.is_inside(|kind| kind == NodeKind::TargetCase));
    call.map(|call| fixes(&call, Occasion { build, stage, failing: None })).unwrap_or_default()
}

/// Gives each finding about a target the fallbacks for the call that causes it, ahead of its other fixes.
pub(crate) fn attach(db: &dyn Db, module: ModuleId, build: &Build, findings: &mut [Finding]) {
    let is_about_a_target = |finding: &&mut Finding| {
        !finding.targets.is_empty() && (finding.severity == Severity::Error || matches!(finding.code, Code::Rule(_)))
    };
    let mut findings = findings.iter_mut().filter(is_about_a_target).peekable();
    if findings.peek().is_none() {
        return;
    }
    let (modules, entry_points) = (module.with_dependencies(db), entry_points(db, module, build));
    for finding in findings {
        let entry_point = entry_points.iter().find(|entry| Some(entry.def.name(db)) == finding.entry_point);
        let occasion = Occasion { build, stage: entry_point.map(|it| it.stage), failing: Some(&finding.targets) };
        // A finding stands at its cause, or else its notes lead there.
        let places = finding.location.into_iter().chain(finding.related.iter().rev().filter_map(|note| note.location));
        let Some(call) = places.take(3).find_map(|place| call_at(db, &modules, place)) else { continue };
        finding.fixes.splice(..0, fixes(&call, occasion));
    }
}

/// The innermost call around a place, if it is of a built-in.
fn call_at<'db>(db: &'db dyn Db, modules: &[ModuleId], place: Location) -> Option<Call<'db>> {
    let covers = |outer: Option<Location>| {
        outer.is_some_and(|outer| outer.file == place.file && outer.range.contains_range(place.range))
    };
    let has_file = |module: &&ModuleId| module.units(db).any(|unit| unit.preprocessed(db).files.contains(&place.file));
    let braces = |def: Def| Some(def.origin(db)?.0.preprocessed(db).location(def.place(db)?.braces?));
    let defs = modules.iter().filter(has_file).flat_map(|module| module.defs(db));
    let def = defs.filter(|&def| covers(braces(def)) && def.body(db).is_some()).last()?;
    let ir = def.body_ir(db);
    let mut calls = ir.ids().filter(|&node| matches!(ir[node].kind, NodeKind::Call(_)));
    Call::new(db, def, calls.find(|&node| covers(Site::new(def, Part::Body, ir[node].span).location(db)))?)
}

fn fixes(call: &Call<'_>, occasion: Occasion<'_>) -> Vec<Fix> {
    let families =
        [atomics::fixes, typed_atomics::fixes, debugging::fixes, sampling::fixes, waves::fixes, arithmetic::fixes];
    families.iter().flat_map(|family| family(call, occasion)).collect_vec()
}
