//! Uses that would get E36107, in code that the compiler's capability check does not look into.
//!
//! That check misses the implementations of interfaces, accessors, and more: see `docs/capabilities.md`.

use capabilities::{Stage, Target};
use semantics::resource::ResourceKind;
use syntax::Severity;

use super::{Checker, Verdict, lacking};
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Operation};
use crate::refusal::Obstacle;
use crate::requires::{Cause, requires};

/// It runs after the other rules, which say more about the places that they judge.
pub(in crate::rules) fn check(checker: &mut Checker<'_>) {
    for &reached in checker.reach.uses.iter().filter(|reached| reached.found.is_certain) {
        if let Some(verdict) = verdict(checker, reached)
            && !is_reported(checker, reached)
        {
            checker.judge(reached, Some(verdict));
        }
    }
}

fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    let (db, stage, target) = (checker.db, checker.entry_point.stage, checker.target);
    match reached.found.effect {
        Effect::Operation(Operation::Discard) if stage != Stage::Fragment => {
            lacking(Obstacle::Construct, "discards, which only a fragment shader can do")
        }
        Effect::OutOfStage => {
            let builtin = reached.found.builtin?.def;
            let name = builtin.name(db);
            // The compiler allows these in fewer stages than the targets do.
            if matches!(
                (name.as_str(), target, stage),
                ("IsHelperLane", Target::Hlsl, _) | ("PrimitiveIndex", Target::Glsl, Stage::Fragment)
            ) {
                return None;
            }
            let stages = requires(db, builtin).stages(target);
            lacking(Obstacle::Call(name), format!("is only for {stages}, and this is the {stage} stage"))
        }
        // Other built-ins that a target lacks either have no code there, or work all the same.
        Effect::Operation(Operation::Print | Operation::Interlock | Operation::Derivatives) => {
            let builtin = reached.found.builtin?.def;
            if requires(db, builtin).is_available_on(target) {
                return None;
            }
            lacking(Obstacle::Call(builtin.name(db)), "does not exist there")
        }
        // Where the compiler sees it read, it reports that.
        Effect::Resource(resource)
            if target == Target::Wgsl
                && resource.ty.resource_kind() == Some(ResourceKind::SubpassInput)
                && checker.unavailable.is_empty() =>
        {
            lacking(Obstacle::Resource(resource.ty), "is a subpass input, which WebGPU lacks: use a texture")
        }
        _ => None,
    }
}

fn is_reported(checker: &Checker<'_>, reached: Reached) -> bool {
    let cause = reached.found.builtin.map_or(Cause::Discard, |builtin| Cause::Call(builtin.def));
    let site = reached.found.place.site;
    checker.unavailable.contains(&cause)
        || checker.faults.iter().any(|fault| fault.trace.site == site && fault.severity == Severity::Error)
}
