//! Where each node stands: whether constants let it run, and which `if` it depends on.

use semantics::ir::{Ir, NodeId, NodeKind};

use super::Life;

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// The node that it is an operand of. None for the root, and for what can never run.
    pub(super) user: Option<NodeId>,
    /// The innermost `if` that has it in an arm.
    pub(super) guard: Option<NodeId>,
}

pub(super) struct Control<'a> {
    ir: &'a Ir,
    /// By node.
    nodes: &'a [Life],
}

impl<'a> Control<'a> {
    pub(super) fn new(ir: &'a Ir, nodes: &'a [Life]) -> Self {
        Control { ir, nodes }
    }

    /// By node.
    pub(super) fn positions(&self, root: NodeId) -> Vec<Position> {
        let ir = self.ir;
        let mut positions = vec![Position::default(); ir.nodes.len()];
        // Users follow their operands.
        for node in (0..=root.0).rev().map(NodeId) {
            let Position { user, guard } = positions[node.0 as usize];
            if user.is_none() && node != root {
                continue;
            }
            let mut place =
                |operand: NodeId, guard| positions[operand.0 as usize] = Position { user: Some(node), guard };
            match (ir[node].kind, ir.operands(node)) {
                (kind @ (NodeKind::If | NodeKind::Select), &[condition, then, otherwise]) => {
                    place(condition, guard);
                    match self.decided(condition) {
                        Some(holds) => place(if holds { then } else { otherwise }, guard),
                        None => {
                            let guard = if kind == NodeKind::If { Some(node) } else { guard };
                            place(then, guard);
                            place(otherwise, guard);
                        }
                    }
                }
                (NodeKind::Operator(_), &[left, _]) if self.is_cut_short(node) => place(left, guard),
                (NodeKind::Block, statements) => {
                    let mut is_reached = true;
                    for &statement in statements {
                        is_reached |= ir[statement].kind == NodeKind::Case;
                        if is_reached {
                            place(statement, guard);
                            is_reached = !self.leaves(statement);
                        }
                    }
                }
                (_, operands) => operands.iter().for_each(|&operand| place(operand, guard)),
            }
        }
        positions
    }

    fn decided(&self, condition: NodeId) -> Option<bool> {
        self.nodes[condition.0 as usize].truth
    }

    /// Whether one case in the body of a `switch` may run on into the next.
    pub(super) fn falls_through(&self, body: NodeId) -> bool {
        let ir = self.ir;
        let is_label = |statement: NodeId| ir[statement].kind == NodeKind::Case;
        ir.operands(body).windows(2).any(|pair| is_label(pair[1]) && !is_label(pair[0]) && !self.leaves(pair[0]))
    }

    fn is_cut_short(&self, node: NodeId) -> bool {
        logical(self.ir, node).is_some_and(|(decisive, [left, _])| self.decided(left) == Some(decisive))
    }

    /// Whether nothing after a statement runs.
    fn leaves(&self, mut node: NodeId) -> bool {
        loop {
            node = match (self.ir[node].kind, self.ir.operands(node)) {
                (NodeKind::Return | NodeKind::Break(_) | NodeKind::Continue, _) => return true,
                (NodeKind::Block, &[.., last]) => last,
                (NodeKind::If, &[condition, then, otherwise]) => match self.decided(condition) {
                    Some(true) => then,
                    Some(false) => otherwise,
                    None => return false,
                },
                _ => return false,
            }
        }
    }
}

/// For `&&` and `||`: the value of an operand that decides them, and the operands.
pub(super) fn logical(ir: &Ir, node: NodeId) -> Option<(bool, [NodeId; 2])> {
    let (NodeKind::Operator(operator), &[left, right]) = (ir[node].kind, ir.operands(node)) else { return None };
    let is_logical = matches!(operator.as_str(), "&&" | "||") && ir[node].ty.as_scalar().is_some();
    is_logical.then(|| (operator == "||", [left, right]))
}
