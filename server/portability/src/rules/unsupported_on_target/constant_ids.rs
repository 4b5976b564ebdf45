//! The numbers of the specialisation constants that an entry point uses. SPIR-V takes any, and the same one twice.

use capabilities::Target;
use rustc_hash::FxHashMap;

use super::{Checker, lacking};
use crate::refusal::Obstacle;

const LAST_IN_WGSL: u32 = u16::MAX as u32;

pub(super) fn check(checker: &mut Checker<'_>) {
    if !matches!(checker.target, Target::Glsl | Target::Wgsl) {
        return;
    }
    let (db, reach) = (checker.db, checker.reach);
    let mut owners = FxHashMap::default();
    for (constant, _) in reach.variables().filter(|(def, _)| !def.is_builtin()) {
        let Some(id) = reach.scope().bindings(constant).constant_id().and_then(|written| written.value) else {
            continue;
        };
        let owner = *owners.entry(id).or_insert(constant);
        let predicate = if owner != constant {
            format!("has the constant id {id}, which {} has too", checker.subject(owner))
        } else if checker.target == Target::Wgsl && id > LAST_IN_WGSL {
            format!("has the constant id {id}, and they end at {LAST_IN_WGSL} there")
        } else {
            continue;
        };
        checker.judge_at(constant.name_site(db), &checker.subject(constant), lacking(Obstacle::Construct, predicate));
    }
}
