//! Loops in a differentiable function, whose every turn must be stored, and so counted beforehand.

use rustc_hash::FxHashSet;
use syntax::ast::Stmt;

use super::Checker;
use crate::codes;
use crate::ir::{Ir, LocalId, NodeId, NodeKind};
use crate::memo::with_stack;

pub(super) fn check(checker: &mut Checker<'_>, reachable: &[NodeId]) {
    let ir = checker.ir;
    let is_bounded = |statement: &&Stmt| {
        statement.attributes.iter().any(|attribute| matches!(attribute.name.as_str(), "MaxIters" | "ForceUnroll"))
    };
    let bounded: FxHashSet<u32> =
        checker.code.stmts.iter().filter(is_bounded).map(|statement| statement.span.start).collect();
    for &node in reachable.iter().filter(|node| !bounded.contains(&ir[**node].span.start)) {
        let (condition, body) = match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Loop, &[_, condition, _, body]) | (NodeKind::DoWhile, &[body, condition]) => (condition, body),
            _ => continue,
        };
        if checker.constant(condition) != Some(0) && !always_leaves(checker, body) && !is_counted(checker, node) {
            let message = "a loop in a differentiable function needs `[MaxIters(n)]` or `[ForceUnroll]`";
            checker.error(codes::UNBOUNDED_DIFFERENTIABLE_LOOP, node, message);
        }
    }
}

/// Errs towards yes.
fn always_leaves(checker: &Checker<'_>, statement: NodeId) -> bool {
    let leaves = |statement: &NodeId| with_stack(|| always_leaves(checker, *statement));
    match (checker.ir[statement].kind, checker.ir.operands(statement)) {
        (NodeKind::Break(_) | NodeKind::Return | NodeKind::Throw, _) => true,
        (NodeKind::Block, statements) => statements.iter().any(leaves),
        (NodeKind::If, [condition, branches @ ..]) if checker.constant(*condition).is_some() => {
            branches.iter().any(leaves)
        }
        (NodeKind::If | NodeKind::IfLet(_), [_, branches @ ..]) => branches.iter().all(leaves),
        (NodeKind::Switch, &[_, body]) => {
            checker.ir.operands(body).last().is_some_and(|last| checker.ir[*last].kind == NodeKind::Return)
        }
        _ => false,
    }
}

/// It goes from one constant to another, and only its step assigns to its counter.
fn is_counted(checker: &Checker<'_>, node: NodeId) -> bool {
    let ir = checker.ir;
    let &[start, condition, _, body] = ir.operands(node) else { return false };
    let counter = match ir[start].kind {
        NodeKind::Declare(counter) => Some(counter),
        _ => assigned(ir, start),
    };
    let is_constant = |value: &NodeId| checker.constant(*value).is_some();
    (counter.is_none() || ir.operands(start).last().is_some_and(is_constant))
        && ir[start].kind != NodeKind::Absent
        && ir.operands(condition).iter().any(is_constant)
        && counter.is_none_or(|counter| ir.descendants(body).all(|node| assigned(ir, node) != Some(counter)))
}

fn assigned(ir: &Ir, node: NodeId) -> Option<LocalId> {
    match (ir[node].kind, ir[*ir.operands(node).first()?].kind) {
        (NodeKind::Assign, NodeKind::Local(local)) => Some(local),
        _ => None,
    }
}
