//! `[ForceInline]` for a function that takes a stage's input as a whole.

use semantics::{Scope, Ty};

use crate::finding::{Fix, FixKind};
use crate::fixes::source::attributes_before;
use crate::ports::Case;

/// Once the function is inlined, the compiler takes the struct apart.
pub(super) fn fix(case: Case<'_>, input: Ty) -> Option<Fix> {
    let (db, site) = (case.db, case.refusal.site);
    let (scope, ir) = (Scope::of(db, site.def), site.def.ir(db, site.part));
    let function = scope.definition(ir.callee(case.refusal.node?)?.target.def);
    let is_input = scope.signature(case.entry_point.def).params.iter().any(|param| param.ty == input);
    let changes_it = scope.signature(function).params.iter().any(|param| param.ty == input && param.direction.writes());
    let item = scope.item(function);
    let has = |name| item.decorations.attribute(name).is_some();
    if !is_input || changes_it || !item.has_body || has("noinline") || has("mutating") {
        return None;
    }
    let title = format!("Mark `{}` as `[ForceInline]` (exact)", item.name.name);
    Some(Fix { title, kind: FixKind::Exact, edits: vec![attributes_before(db, function, &["[ForceInline]"])?] })
}
