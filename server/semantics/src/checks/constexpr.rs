//! Arguments that must be known at compile time.

use rustc_hash::FxHashSet;
use syntax::ast::{ItemKind, Modifiers};

use super::Checker;
use crate::codes;
use crate::ir::{LocalKind, NodeId, NodeKind};

/// Why a value is certainly not known until the shader runs.
#[derive(Clone, Copy)]
enum Origin {
    /// It is a parameter of the function or of the shader.
    Input,
    /// It derives from this operation on one, which is where the compiler reports it.
    Operation(NodeId),
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let (scope, ir) = (checker.scope, checker.ir);
    let (mut origins, mut reported) = (None, FxHashSet::default());
    for node in ir.ids() {
        let NodeKind::Call(callee) = ir[node].kind else { continue };
        let item = scope.item(callee.target.def);
        let pairs = checker.arguments(node).zip(&item.params);
        for ((_, argument), param) in
            pairs.filter(|(_, param)| param.decorations.modifiers.contains(Modifiers::CONSTEXPR))
        {
            let (code, culprit) = match origins.get_or_insert_with(|| origins_of_nodes(checker))[argument.0 as usize] {
                Some(Origin::Input) => (codes::CONSTEXPR_ARGUMENT, node),
                Some(Origin::Operation(operation)) => (codes::CONSTEXPR_OPERATION, operation),
                None => continue,
            };
            if reported.insert(culprit) {
                checker.error(
                    code,
                    culprit,
                    format!("`{}` of `{}` must be known at compile time", param.name.name, item.name.name),
                );
            }
        }
    }
}

fn origins_of_nodes(checker: &Checker<'_>) -> Vec<Option<Origin>> {
    let (scope, ir) = (checker.scope, checker.ir);
    let mut locals: Vec<Option<Option<Origin>>> = vec![None; ir.locals.len()];
    let mut nodes: Vec<Option<Origin>> = vec![None; ir.nodes.len()];
    for node in ir.ids() {
        let operands = ir.operands(node);
        let first = |operands: &[NodeId]| operands.iter().find_map(|operand| nodes[operand.0 as usize]);
        let derived = |operands: &[NodeId]| {
            first(operands).map(|origin| if matches!(origin, Origin::Input) { Origin::Operation(node) } else { origin })
        };
        let input = || checker.is_input(node).then_some(Origin::Input);
        let origin = match ir[node].kind {
            NodeKind::Local(local) => locals[local.0 as usize].unwrap_or_else(input),
            NodeKind::Variable(target)
                if scope.parent(target.def).is_some_and(|it| scope.kind(it) == ItemKind::Buffer) =>
            {
                input().map(|_| Origin::Operation(node))
            }
            NodeKind::Variable(_) => input(),
            NodeKind::Declare(local) => {
                locals[local.0 as usize] = Some(first(operands));
                None
            }
            NodeKind::Assign => {
                if let NodeKind::Local(local) = ir[checker.whole(operands[0])].kind {
                    locals[local.0 as usize] = Some(None);
                }
                None
            }
            NodeKind::Call(callee)
                if callee.target.def.is_builtin() && scope.kind(callee.target.def) == ItemKind::Constructor =>
            {
                derived(operands)
            }
            NodeKind::Field(_) | NodeKind::Swizzle(_) | NodeKind::Index => match ir[checker.whole(node)].kind {
                // One part of something that was just put together may be a constant.
                NodeKind::Call(_) | NodeKind::Aggregate => None,
                NodeKind::Local(local) if ir[local].kind == LocalKind::Variable => None,
                _ => derived(&operands[..1]),
            },
            NodeKind::Operator(_) | NodeKind::Convert { .. } | NodeKind::Deref | NodeKind::Aggregate => {
                derived(operands)
            }
            _ => None,
        };
        nodes[node.0 as usize] = origin;
    }
    nodes
}
