//! Whether a change keeps the bindings, offsets and locations that a host relies on.

use layout::{Binding, Count, Kind, ProgramLayout, Variable};
use portability::{Build, Finding, Role, TargetLayout, check_module_without_fixes, entry_points, layouts};
use rustc_hash::FxHashMap;
use semantics::{Db, ModuleId};
use syntax::Severity;

use crate::change::Harm;

/// Compares one program before and after. A target on which no entry point ran had no host, so anything may move there.
pub(crate) fn compare(before: (&dyn Db, ModuleId), after: (&dyn Db, ModuleId), build: &Build) -> Result<(), Harm> {
    let ((old_db, old_module), (new_db, new_module)) = (before, after);
    if build.targets.is_empty() {
        return Ok(());
    }
    let mut findings: Option<Vec<Finding>> = None;
    for old in &layouts(old_db, old_module, build).targets {
        let mut targets = layouts(new_db, new_module, build).targets.iter();
        let Some(new) = targets.find(|new| new.label == old.label && new.target == old.target) else { continue };
        for variable in moved(old, &new.program) {
            let findings =
                findings.get_or_insert_with(|| check_module_without_fixes(old_db, old_module, build, Role::Root));
            let has_failed = |name| {
                findings.iter().any(|finding| {
                    finding.severity == Severity::Error
                        && finding.entry_point == Some(name)
                        && finding.targets.contains(&old.target.target)
                })
            };
            let mut users = entry_points(old_db, old_module, build).into_iter().map(|entry_point| entry_point.def);
            if users.any(|def| variable.entry_point.is_none_or(|own| own == def) && !has_failed(def.name(old_db))) {
                return Err(Harm {
                    reason: format!("it would move `{}` on {}", variable.path, old.label),
                    location: None,
                });
            }
        }
    }
    Ok(())
}

fn moved<'a>(before: &'a TargetLayout, new: &ProgramLayout) -> Vec<&'a Variable> {
    let (old, has_locations) = (&before.program, before.target.has_locations());
    let by_path: FxHashMap<_, _> = new.variables.iter().map(|variable| (variable.path.as_str(), variable)).collect();
    let places = |variable: &Variable| -> Vec<(Kind, Count, Count)> {
        let counts = |it: &&Binding| it.index.known().is_some() && (has_locations || !it.kind.is_varying());
        variable.bindings.iter().filter(counts).map(|it| (it.kind, it.space, it.index)).collect()
    };
    let offset = |variable: &Variable| variable.bytes.and_then(|bytes| bytes.offset.known());
    let is_kept = |variable: &Variable| {
        let namesake = by_path.get(variable.path.as_str());
        let now = namesake.map(|namesake| places(namesake)).unwrap_or_default();
        // A varying may be renamed or split, as long as another takes its place.
        let keeps = |place: &(Kind, Count, Count)| {
            let is_gone = now.iter().all(|(kind, ..)| *kind != place.0);
            now.contains(place) || is_gone && new.variables.iter().any(|other| places(other).contains(place))
        };
        let keeps_offset = match (offset(variable), namesake) {
            (Some(old), Some(namesake)) => offset(namesake).is_none_or(|new| new == old),
            // Kernel targets list even a varying as bytes.
            (Some(_), None) => variable.entry_point.is_some(),
            (None, _) => true,
        };
        keeps_offset && places(variable).iter().all(keeps)
    };
    old.variables.iter().filter(|variable| !is_kept(variable)).collect()
}
