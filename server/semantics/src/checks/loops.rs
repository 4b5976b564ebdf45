//! Conditions that assign, and `for` loops whose three parts do not agree.

use syntax::ast::{ExprKind, StmtKind};

use super::Checker;
use crate::codes;
use crate::ir::{LocalId, NodeId, NodeKind};

pub(super) fn check(checker: &mut Checker<'_>) {
    for statement in &checker.code.stmts {
        if let StmtKind::If { condition, .. }
        | StmtKind::While { condition, .. }
        | StmtKind::DoWhile { condition, .. }
        | StmtKind::For { condition: Some(condition), .. } = statement.kind
            && let ExprKind::Assign { op, .. } = checker.code[condition].kind
        {
            let site = crate::Site { anchor: op, ..super::Subject::site(condition, checker) };
            let message = "this assigns; write `==` to compare, or put it in parentheses";
            checker.error(codes::ASSIGNMENT_AS_CONDITION, site, message);
        }
    }
    for node in checker.ir.ids().filter(|node| checker.ir[*node].kind == NodeKind::Loop) {
        check_counting(checker, node);
    }
}

fn local(checker: &Checker<'_>, node: NodeId) -> Option<LocalId> {
    match checker.ir[node].kind {
        NodeKind::Local(local) => Some(local),
        _ => None,
    }
}

fn check_counting(checker: &mut Checker<'_>, node: NodeId) -> Option<()> {
    let (scope, ir) = (checker.scope, checker.ir);
    let &[start, condition, step, _] = ir.operands(node) else { return None };
    let counter = match ir[start].kind {
        NodeKind::Declare(counter) => counter,
        NodeKind::Assign => local(checker, ir.operands(start)[0])?,
        _ => return None,
    };
    let (NodeKind::Operator(comparison), &[left, right]) = (ir[condition].kind, ir.operands(condition)) else {
        return None;
    };
    let NodeKind::Call(callee) = ir[step].kind else { return None };
    let sign = match checker.name_of(callee.target.def).as_str() {
        "++" | "+=" => 1,
        "--" | "-=" => -1,
        _ => return None,
    };
    let (tested, stepped) = (local(checker, left)?, local(checker, *ir.operands(step).first()?)?);
    if !matches!(comparison.as_str(), "<" | "<=" | ">" | ">=")
        || !ir[tested].is_mutable
        || ir.written(right) != right && local(checker, ir.written(right)) == Some(counter)
        || local(checker, right) == Some(counter)
    {
        return None;
    }
    let name = ir[counter].name;
    if stepped != counter {
        if tested == counter {
            let message = format!("this loop starts and tests `{name}`, but steps `{}`", ir[stepped].name);
            checker.warning(codes::LOOP_STEPS_ANOTHER_VARIABLE, step, message);
        }
        return None;
    }
    let amount = ir.operands(step).get(1).map_or(Some(1), |amount| scope.fold(ir, *amount)?.as_int())?.signum() * sign;
    if tested != counter {
        let message = format!("this loop starts and steps `{name}`, but tests `{}`", ir[tested].name);
        checker.warning(codes::LOOP_TESTS_ANOTHER_VARIABLE, condition, message);
    } else if amount == 0 {
        checker.warning(codes::LOOP_STEP_IS_ZERO, step, format!("this leaves `{name}` as it is"));
    } else if amount > 0 && comparison == ">" || amount < 0 && comparison == "<" {
        checker.warning(codes::LOOP_STEPS_AWAY, step, format!("this takes `{name}` away from the loop's end"));
    } else {
        let (first, limit) = (checker.constant(*ir.operands(start).last()?)?, checker.constant(right)?);
        let is_literal = |node: NodeId| matches!(ir[ir.written(node)].kind, NodeKind::Literal(_));
        if is_literal(right) && if comparison.starts_with('<') { first > limit } else { first < limit } {
            checker.warning(codes::LOOP_NEVER_RUNS, node, "this loop never runs");
        }
    }
    None
}
