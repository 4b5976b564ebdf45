//! Differentiable functions whose result is `no_diff`.
//!
//! The compiler makes `no_diff` a part of that result's type (`slang-check-decl.cpp`), and has no conversion that adds
//! it (`slang-check-conversion.cpp`). A value of any other type is converted as usual.

use syntax::ast::{ExprKind, ItemKind, Modifiers};

use super::Checker;
use super::derivatives::{Modes, is_differentiable};
use crate::codes;
use crate::ir::{NodeId, NodeKind};

pub(super) fn check(checker: &mut Checker<'_>) {
    let (ir, item) = (checker.ir, checker.item);
    if item.kind != ItemKind::Function || !checker.has(Modifiers::NO_DIFF) {
        return;
    }
    let result = checker.scope.signature(checker.def).result;
    let is_marked = !Modes::marked(item).is_none() || checker.attribute("TreatAsDifferentiable").is_some();
    if !is_marked || !is_differentiable(checker.scope, result) || ir.ids().any(|node| obscures_types(checker, node)) {
        return;
    }
    for statement in ir.ids().filter(|&node| ir[node].kind == NodeKind::Return) {
        if let &[value] = ir.operands(statement)
            && ir[value].ty == result
            && !is_converted(checker, value)
        {
            let message = format!(
                "slangc does not take a `{}` for the `no_diff` result of a differentiable function; \
                 remove `no_diff`, and return `detach(…)`",
                checker.show(result)
            );
            checker.error(codes::TYPE_MISMATCH, value, message);
        }
    }
}

/// Our types leave `no_diff` out, so a value that may have it is not followed. A lambda has results of its own.
fn obscures_types(checker: &Checker<'_>, node: NodeId) -> bool {
    let source = match checker.ir[node].kind {
        NodeKind::Call(callee) => callee.target,
        NodeKind::Variable(target) | NodeKind::Field(target) | NodeKind::Property(target) => target,
        kind => return matches!(kind, NodeKind::Lambda | NodeKind::IndirectCall),
    };
    let item = checker.scope.item(source.def);
    match item.kind {
        ItemKind::Variable => item.ty.is_none(),
        _ => item.decorations.modifiers.contains(Modifiers::NO_DIFF),
    }
}

fn is_converted(checker: &Checker<'_>, value: NodeId) -> bool {
    let node = &checker.ir[value];
    matches!(node.kind, NodeKind::Convert { is_explicit: false, .. } | NodeKind::Deref)
        || checker.code.exprs.iter().any(|expr| expr.span == node.span && matches!(expr.kind, ExprKind::InitList(_)))
}
