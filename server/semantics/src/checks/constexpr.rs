//! Arguments that must be known at compile time.

use syntax::ast::{ItemKind, Modifiers};

use super::variables::SPECIALISATION;
use super::{Checker, any_attribute};
use crate::ir::{LocalKind, NodeId, NodeKind};
use crate::ty::Ty;

pub(super) fn check(checker: &mut Checker<'_>) {
    let (scope, ir) = (checker.scope, checker.ir);
    let mut run_time = None;
    for node in ir.ids() {
        let NodeKind::Call(callee) = ir[node].kind else { continue };
        let item = scope.item(callee.target.def);
        for ((_, argument), param) in checker.arguments(node).zip(&item.params) {
            if param.decorations.modifiers.contains(Modifiers::CONSTEXPR)
                && scope.fold(ir, argument).and_then(Ty::as_int).is_none()
                && run_time.get_or_insert_with(|| run_time_values(checker))[argument.0 as usize]
            {
                let code = if callee.target.def.is_builtin() { 40012 } else { 40013 };
                checker.error(
                    code,
                    node,
                    format!("`{}` of `{}` must be known at compile time", param.name.name, item.name.name),
                );
            }
        }
    }
}

/// For each node, whether its value certainly comes from the host or the pipeline. A parameter of an ordinary function
/// does not: the compiler passes the demand on to its callers.
fn run_time_values(checker: &Checker<'_>) -> Vec<bool> {
    let (scope, ir) = (checker.scope, checker.ir);
    let is_entry_point = any_attribute(&checker.item.decorations, &["shader", "numthreads"]).is_some();
    let mut locals: Vec<bool> = ir
        .locals
        .iter()
        .map(|local| {
            is_entry_point
                && matches!(local.kind, LocalKind::Param(..))
                && !local.modifiers.contains(Modifiers::CONSTEXPR)
        })
        .collect();
    let mut nodes = vec![false; ir.nodes.len()];
    for node in ir.ids() {
        let operands = ir.operands(node);
        let any = |operands: &[NodeId]| operands.iter().any(|operand| nodes[operand.0 as usize]);
        nodes[node.0 as usize] = match ir[node].kind {
            NodeKind::Local(local) => locals[local.0 as usize],
            NodeKind::Variable(target) if !target.def.is_builtin() => {
                let item = scope.item(target.def);
                item.kind == ItemKind::Variable
                    && item.value.is_none()
                    && !item.decorations.modifiers.intersects(Modifiers::STATIC | Modifiers::CONST)
                    && any_attribute(&item.decorations, SPECIALISATION).is_none()
            }
            NodeKind::Declare(local) => {
                locals[local.0 as usize] = any(operands);
                false
            }
            NodeKind::Assign => {
                if let NodeKind::Local(local) = ir[checker.whole(operands[0])].kind {
                    locals[local.0 as usize] = false;
                }
                false
            }
            NodeKind::Call(callee) => {
                callee.target.def.is_builtin()
                    && scope.kind(callee.target.def) == ItemKind::Constructor
                    && any(operands)
            }
            // One part of something that was just put together may be a constant.
            NodeKind::Field(_) | NodeKind::Swizzle(_) | NodeKind::Index => {
                let whole = ir[checker.whole(node)].kind;
                any(&operands[..1])
                    && !matches!(whole, NodeKind::Call(_) | NodeKind::Aggregate)
                    && !matches!(whole, NodeKind::Local(local) if ir[local].kind == LocalKind::Variable)
            }
            NodeKind::Operator(_) | NodeKind::Convert { .. } | NodeKind::Deref | NodeKind::Aggregate => any(operands),
            _ => false,
        };
    }
    nodes
}
