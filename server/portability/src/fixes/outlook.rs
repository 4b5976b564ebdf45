//! Which entry points the fixes cannot get to run on a target.

use rustc_hash::FxHashMap;
use semantics::resource::TypeClass;
use semantics::{Db, Scope, Ty};
use syntax::Severity;

use crate::finding::{Finding, FixKind, Outlook};
use crate::refusal::Obstacle;
use crate::requires::Cause;

/// `findings` are those of one module, with their fixes.
pub(super) fn mark(db: &dyn Db, findings: &mut [Finding]) {
    let mut worst = FxHashMap::default();
    for finding in findings.iter() {
        let own = left_by(db, finding);
        for &target in &finding.targets {
            let known = worst.entry((finding.entry_point, target)).or_insert(own);
            *known = own.max(*known);
        }
    }
    for finding in findings {
        let on_targets = finding.targets.iter().map(|&target| worst[&(finding.entry_point, target)]);
        finding.outlook = on_targets.min().unwrap_or(Outlook::Open);
    }
}

/// An entry point can never run if the target lacks the stage or a whole kind of object, or if the author has ruled the
/// target out. A missing function or scalar type says nothing, since the fix of another finding may do away with it.
fn left_by(db: &dyn Db, finding: &Finding) -> Outlook {
    let Some(refusal) = &finding.refusal else { return Outlook::Open };
    if finding.severity != Severity::Error || finding.fixes.iter().any(|fix| fix.kind != FixKind::DropsBehaviour) {
        return Outlook::Open;
    }
    match refusal.obstacle {
        Obstacle::Stage => Outlook::Never,
        Obstacle::Type(ty) if is_foreign(ty) => Outlook::Never,
        Obstacle::ResourceArray(ty) if ty.is_unsized_array() => Outlook::Never,
        Obstacle::Unavailable(Cause::Declared(def)) if !def.is_builtin() => Outlook::Never,
        Obstacle::Unavailable(Cause::Call(def) | Cause::Type(def) | Cause::Member(def) | Cause::Declared(def))
            if is_foreign(Scope::of(db, def).self_type(def).unwrap_or(Ty::named(def, &[]))) =>
        {
            Outlook::Never
        }
        Obstacle::ResourceArray(_) | Obstacle::InvalidSemantic(_) | Obstacle::MissingPosition => Outlook::Blocked,
        _ => Outlook::Open,
    }
}

fn is_foreign(ty: Ty) -> bool {
    use TypeClass::*;
    matches!(ty.class(), Some(Pointer | RayQuery | HitObject | DescriptorHandle))
}
