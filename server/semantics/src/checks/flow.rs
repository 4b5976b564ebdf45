//! What follows from the paths through a body: missing returns, dead code, and divisions by zero that are reached.

use itertools::Itertools;
use syntax::ast::{ItemKind, Keyword, Literal, Scalar};

use super::Checker;
use crate::cfg::{Cfg, Terminator};
use crate::codes;
use crate::ir::{Ir, NodeId, NodeKind};

pub(super) fn check(checker: &mut Checker<'_>, cfg: &Cfg) {
    let ir = checker.ir;
    for &statement in &cfg.stranded {
        checker.warning(codes::UNREACHABLE_CODE, statement, "this can never run");
    }
    let reached = cfg.reachable().flat_map(|block| cfg.nodes(block)).copied();
    for division in reached.filter(|node| divides_by_zero(ir, *node)).unique() {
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

fn divides_by_zero(ir: &Ir, node: NodeId) -> bool {
    let (NodeKind::Operator(operator), &[_, divisor]) = (ir[node].kind, ir.operands(node)) else { return false };
    matches!(ir[ir.written(divisor)].kind, NodeKind::Literal(Literal::Int(0, _)))
        && matches!(operator.as_str(), "/" | "%")
        && ir[node].ty.as_scalar().is_some_and(Scalar::is_integer)
}
