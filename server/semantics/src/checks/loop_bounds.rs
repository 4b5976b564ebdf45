//! Loops in a differentiable function, whose every turn must be stored, and so counted beforehand.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use syntax::ast::Stmt;

use super::Checker;
use crate::cfg::{Cfg, Terminator};
use crate::codes;
use crate::ir::{Ir, LocalId, NodeId, NodeKind};

pub(super) fn check(checker: &mut Checker<'_>, cfg: &Cfg) {
    let is_bounded = |statement: &&Stmt| {
        statement.attributes.iter().any(|attribute| matches!(attribute.name.as_str(), "MaxIters" | "ForceUnroll"))
    };
    let bounded: FxHashSet<u32> =
        checker.code.stmts.iter().filter(is_bounded).map(|statement| statement.span.start).collect();
    let repeating = cfg.reachable().filter_map(|block| match cfg[block].terminator {
        Terminator::Repeat(node) => Some(node),
        _ => None,
    });
    for node in repeating.unique() {
        if !bounded.contains(&checker.ir[node].span.start) && !is_counted(checker, node) {
            let message = "a loop in a differentiable function needs `[MaxIters(n)]` or `[ForceUnroll]`";
            checker.error(codes::UNBOUNDED_DIFFERENTIABLE_LOOP, node, message);
        }
    }
}

/// It goes from one constant to another, and only its step assigns to its counter.
fn is_counted(checker: &Checker<'_>, node: NodeId) -> bool {
    let ir = checker.ir;
    let &[start, condition, _, body] = ir.operands(node) else { return false };
    let is_constant = |value: &NodeId| checker.constant(*value).is_some();
    if ir[start].kind == NodeKind::Absent || !ir.operands(condition).iter().any(is_constant) {
        return false;
    }
    let counter = match ir[start].kind {
        NodeKind::Declare(counter) => Some(counter),
        _ => assigned(ir, start),
    };
    // With several counters, we cannot be sure that the compiler objects.
    let Some(counter) = counter else { return true };
    ir.operands(start).last().is_some_and(is_constant)
        && ir.descendants(body).all(|node| assigned(ir, node) != Some(counter))
}

fn assigned(ir: &Ir, node: NodeId) -> Option<LocalId> {
    match (ir[node].kind, ir[*ir.operands(node).first()?].kind) {
        (NodeKind::Assign, NodeKind::Local(local)) => Some(local),
        _ => None,
    }
}
