//! `[ForceInline]` for a function whose call the compiler gets wrong.

use semantics::{Def, Scope, Ty};

use crate::finding::{Fix, FixKind};
use crate::fixes::source::attributes_before;
use crate::ports::Case;

pub(super) fn fix(case: Case<'_>) -> Option<Fix> {
    let (db, function) = (case.db, called(case)?);
    let item = function.item(db);
    if !item.has_body || item.decorations.attribute("noinline").is_some() {
        return None;
    }
    let title = format!("Mark `{}` as `[ForceInline]` (exact)", item.name.name);
    Some(Fix { title, kind: FixKind::Exact, edits: vec![attributes_before(db, function, &["[ForceInline]"])?] })
}

/// For a function that takes a stage's input as a whole. Once it is inlined, the compiler takes the struct apart.
pub(super) fn fix_for_input(case: Case<'_>, input: Ty) -> Option<Fix> {
    let (scope, function) = (Scope::of(case.db, case.refusal.site.def), called(case)?);
    let is_input = scope.signature(case.entry_point.def).params.iter().any(|param| param.ty == input);
    let changes_it = scope.signature(function).params.iter().any(|param| param.ty == input && param.direction.writes());
    if !is_input || changes_it || scope.item(function).decorations.attribute("mutating").is_some() {
        return None;
    }
    fix(case)
}

fn called(case: Case<'_>) -> Option<Def> {
    let (db, site) = (case.db, case.refusal.site);
    let callee = site.def.ir(db, site.part).callee(case.refusal.node?)?;
    Some(Scope::of(db, site.def).definition(callee.target.def))
}
