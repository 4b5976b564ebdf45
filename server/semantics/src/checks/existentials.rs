//! Values of an interface, each of which may hold another type.
//!
//! The compiler gives each use of one a type of its own. Ours have the interface as their type, so the mismatches that
//! follow from that are found here.

use itertools::Itertools;

use super::Checker;
use crate::codes;
use crate::ir::{Callee, LocalId, NodeId, NodeKind};
use crate::ty::{Ty, TyKind};

pub(super) fn check_call(checker: &mut Checker<'_>, call: NodeId, callee: Callee) {
    let scope = checker.scope;
    if !callee.target.args.iter().any(|arg| scope.is_interface(*arg)) {
        return;
    }
    check_associated(checker, call);
    let (def, anchor) = (callee.target.def, checker.ir[call].anchor);
    let is_operator = callee.name().start == anchor;
    if is_operator || callee.name().end == anchor {
        for &generic in scope.own_params(def) {
            check_inferred(checker, call, callee, generic);
        }
    }
}

pub(super) fn check_choice(checker: &mut Checker<'_>, choice: NodeId, arms: [NodeId; 2]) {
    let ir = checker.ir;
    if let Some(interface) =
        arms.map(|arm| ir[ir.written(arm)].ty).into_iter().find(|ty| checker.scope.is_interface(*ty))
    {
        let interface = checker.show(interface);
        let message = format!("the sides of `?:` must have one type, and an `{interface}` may hold any; use `if`");
        checker.error(codes::GENERAL_ERROR, choice, message);
    }
}

fn check_inferred(checker: &mut Checker<'_>, call: NodeId, callee: Callee, generic: Ty) {
    let (scope, ir) = (checker.scope, checker.ir);
    let signature = scope.signature(callee.target.def);
    let pairs = ir.arguments(call).iter().copied().zip(&signature.params);
    let sources = pairs.filter(|(_, param)| param.ty.walk().any(|part| part == generic)).collect_vec();
    let is_opened = |argument: NodeId| {
        scope.is_interface(ir[argument].ty)
            && matches!(ir[argument].kind, NodeKind::Local(_) | NodeKind::Field(_) | NodeKind::Variable(_))
    };
    if generic.is_pack() || !sources.iter().all(|(argument, param)| param.ty == generic && is_opened(*argument)) {
        return;
    }
    match sources[..] {
        [(argument, param)] if param.direction.writes() => {
            let interface = checker.show(ir[argument].ty);
            let message = format!("this would be written as the type that it holds, which `{interface}` does not say");
            checker.error(codes::TYPE_MISMATCH, argument, message);
        }
        [(first, _), _, ..] => {
            let (generic, interface) = (checker.show(generic), checker.show(ir[first].ty));
            let message = format!("`{generic}` must be one type, and each `{interface}` may hold another");
            // A built-in has other overloads, and the compiler says only that none fits.
            let code = if callee.target.def.is_builtin() { codes::GENERAL_ERROR } else { codes::CONFLICTING_INFERENCE };
            checker.error(code, call, message);
        }
        _ => {}
    }
}

fn check_associated(checker: &mut Checker<'_>, call: NodeId) {
    let ir = checker.ir;
    let Some(receiver) = opened_variable(checker, call) else { return };
    for &argument in ir.arguments(call) {
        if matches!(ir[argument].ty.kind(), TyKind::Associated(it) if it.args.last() == Some(&ir[receiver].ty))
            && let Some(source) = opened_variable(checker, first_value(checker, argument))
            && source != receiver
            && ir[source].ty == ir[receiver].ty
        {
            let (source, receiver) = (ir[source].name, ir[receiver].name);
            let message = format!("this comes from `{source}`, which may hold another type than `{receiver}` does");
            checker.error(codes::TYPE_MISMATCH, argument, message);
        }
    }
}

/// The variable of an interface's type that a requirement is called on.
fn opened_variable(checker: &Checker<'_>, call: NodeId) -> Option<LocalId> {
    let (scope, ir) = (checker.scope, checker.ir);
    match ir[checker.receiver(call)?].kind {
        NodeKind::Local(local) if scope.is_interface(ir[local].ty) => Some(local),
        _ => None,
    }
}

/// The initialiser of the variable that a node names, or else the node.
pub(super) fn first_value(checker: &Checker<'_>, node: NodeId) -> NodeId {
    let ir = checker.ir;
    let NodeKind::Local(local) = ir[node].kind else { return node };
    let declaration = ir.ids().find(|it| ir[*it].kind == NodeKind::Declare(local));
    declaration.and_then(|it| ir.operands(it).first().copied()).unwrap_or(node)
}
