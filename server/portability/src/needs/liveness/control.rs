//! Where each node stands: whether constants let it run, and which `if` it depends on.

use semantics::Ty;
use semantics::ir::{Ir, NodeId, NodeKind};

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// The node that it is an operand of. None for the root, and for what can never run.
    pub(super) user: Option<NodeId>,
    /// The innermost `if` that has it in an arm.
    pub(super) guard: Option<NodeId>,
}

pub(super) struct Control<'a> {
    ir: &'a Ir,
    /// By node: the value of a condition that constants decide.
    truths: Vec<Option<bool>>,
}

impl<'a> Control<'a> {
    /// `constant` gives the value of a `bool`, if that is a constant.
    pub(super) fn new(ir: &'a Ir, constant: impl Fn(NodeId) -> Option<bool>) -> Self {
        let mut control = Control { ir, truths: vec![None; ir.nodes.len()] };
        let boolean = Ty::bool();
        for node in ir.ids().filter(|&node| ir[node].ty == boolean) {
            control.truths[node.0 as usize] = match control.logical(node) {
                Some((decisive, operands)) => match operands.map(|operand| control.decided(operand)) {
                    truths if truths.contains(&Some(decisive)) => Some(decisive),
                    [left, right] => left.and(right),
                },
                None => constant(node),
            };
        }
        control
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
        self.truths[condition.0 as usize]
    }

    /// For `&&` and `||`: the value of an operand that decides them, and the operands.
    fn logical(&self, node: NodeId) -> Option<(bool, [NodeId; 2])> {
        let (NodeKind::Operator(operator), &[left, right]) = (self.ir[node].kind, self.ir.operands(node)) else {
            return None;
        };
        let is_logical = matches!(operator.as_str(), "&&" | "||") && self.ir[node].ty.as_scalar().is_some();
        is_logical.then(|| (operator == "||", [left, right]))
    }

    fn is_cut_short(&self, node: NodeId) -> bool {
        self.logical(node).is_some_and(|(decisive, [left, _])| self.decided(left) == Some(decisive))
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
