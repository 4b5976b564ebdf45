//! What follows from the paths through a body: missing returns, dead code, and divisions by zero that are reached.

use itertools::Itertools;
use syntax::ast::{ItemKind, Keyword, Scalar};

use super::Checker;
use crate::cfg::{Cfg, Terminator};
use crate::codes;
use crate::ir::{NodeId, NodeKind};

pub(super) fn check(checker: &mut Checker<'_>, cfg: &Cfg) {
    for &statement in &cfg.stranded {
        checker.warning(codes::UNREACHABLE_CODE, statement, "this can never run");
    }
    let reached = cfg.reachable().flat_map(|block| cfg.nodes(block)).copied();
    let divisions = reached.filter(|node| divides_by_zero(checker, *node)).collect_vec();
    for division in divisions.into_iter().unique() {
        checker.error(codes::DIVISION_BY_ZERO, division, "this divides an integer by zero");
    }
    let reaches_end = cfg.reachable().any(|block| cfg[block].terminator == Terminator::Return(None));
    if reaches_end && must_return_value(checker) {
        let message = format!("`{}` can reach its end without returning a value", checker.name());
        checker.warning(codes::MISSING_RETURN, checker.def, message);
    }
}

fn must_return_value(checker: &Checker<'_>) -> bool {
    let result = checker.scope.signature(checker.def).result;
    !result.is_void()
        && !result.has_errors()
        && checker.item.kind != ItemKind::Constructor
        && !checker.ir.nodes.iter().any(|node| node.kind == NodeKind::Keyword(Keyword::ReturnVal))
}

/// Only code generation looks into a constant that has a name, so that is left to the checks of each target.
fn divides_by_zero(checker: &Checker<'_>, node: NodeId) -> bool {
    let ir = checker.ir;
    let &[dividend, divisor] = ir.operands(node) else { return false };
    let is_spelled_out =
        |part: NodeId| matches!(ir[part].kind, NodeKind::Literal(_) | NodeKind::Operator(_) | NodeKind::Convert { .. });
    let operator = match ir[node].kind {
        NodeKind::Operator(operator) => operator,
        NodeKind::Call(callee) if callee.target.def.is_builtin() && is_spelled_out(divisor) => {
            checker.name_of(callee.target.def)
        }
        _ => return false,
    };
    matches!(operator.as_str(), "/" | "%" | "/=" | "%=")
        && ir[dividend].ty.as_scalar().is_some_and(Scalar::is_integer)
        && ir.descendants(divisor).all(is_spelled_out)
        && checker.constant(divisor) == Some(0)
}
