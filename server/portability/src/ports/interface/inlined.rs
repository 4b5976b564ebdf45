//! `[ForceInline]` for a function whose call the compiler gets wrong.

use semantics::ir::{Callee, NodeId, NodeKind};
use semantics::{Db, Def, Scope, Ty};

use crate::finding::{Fix, FixKind};
use crate::fixes::source::attributes_before;
use crate::ports::Case;

/// Not if the function hands more than numbers and resources to another, whose call would then fail in its place.
pub(super) fn fix(case: Case<'_>) -> Option<Fix> {
    let function = called(case)?;
    let ir = function.body_ir(case.db);
    let is_simple = |operand: &NodeId| ir[*operand].ty.element_scalar().is_some() || ir[*operand].ty.is_resource();
    let hands_on = |node: NodeId| {
        let is_call = match ir[node].kind {
            NodeKind::Call(Callee { target, .. }) | NodeKind::Property(target) => !target.def.is_builtin(),
            kind => kind == NodeKind::Construct,
        };
        is_call && !ir.operands(node).iter().all(is_simple)
    };
    if ir.ids().any(hands_on) { None } else { mark(case.db, function) }
}

fn mark(db: &dyn Db, function: Def) -> Option<Fix> {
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
    mark(case.db, function)
}

fn called(case: Case<'_>) -> Option<Def> {
    let (db, site) = (case.db, case.refusal.site);
    let callee = site.def.ir(db, site.part).callee(case.refusal.node?)?;
    Some(Scope::of(db, site.def).definition(callee.target.def))
}
