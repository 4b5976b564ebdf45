//! How a loop counts its turns.

use itertools::Itertools;
use semantics::Ty;
use semantics::ir::{LocalId, NodeId, NodeKind};
use smallvec::SmallVec;

use super::{Builder, accesses};
use crate::needs::liveness::root;
use crate::needs::step::Access;

/// Each comparison, and the one that says the same with its sides swapped.
const COMPARISONS: [(&str, &str); 5] = [("<", ">"), ("<=", ">="), (">", "<"), (">=", "<="), ("!=", "!=")];

/// A loop's condition, with the side that changes on the left.
pub(super) struct Test {
    pub(super) counted: NodeId,
    pub(super) comparison: &'static str,
    pub(super) limit: NodeId,
    pub(super) body: NodeId,
}

/// A variable that a loop changes once in each turn.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub(super) local: LocalId,
    pub(super) first: NodeId,
    /// What each turn adds, multiplies or shifts by. None for `++` and `--`.
    pub(super) stride: Option<NodeId>,
    /// Each turn adds or subtracts.
    pub(super) is_linear: bool,
    /// None unless each turn adds one constant.
    pub(super) step: Option<i64>,
}

impl Builder<'_> {
    pub(super) fn loop_test(&self, node: NodeId) -> Option<Test> {
        let ir = self.ir;
        let ((NodeKind::Loop, &[_, condition, _, body]) | (NodeKind::DoWhile, &[body, condition])) =
            (ir[node].kind, ir.operands(node))
        else {
            return None;
        };
        let (NodeKind::Operator(operator), &[left, right]) = (ir[condition].kind, ir.operands(condition)) else {
            return None;
        };
        let (comparison, swapped) = COMPARISONS.into_iter().find(|(comparison, _)| operator == *comparison)?;
        let changes = |side: NodeId| self.named_local(side).is_some_and(|local| self.liveness.is_changed(local));
        if changes(right) && !changes(left) {
            Some(Test { counted: right, comparison: swapped, limit: left, body })
        } else {
            Some(Test { counted: left, comparison, limit: right, body })
        }
    }

    /// The variable that `value` names, if a `for` declares it and only its step changes it.
    pub(super) fn counter(&self, node: NodeId, value: NodeId) -> Option<Counter> {
        let ir = self.ir;
        let (&[start, _, step, body], local) = (ir.operands(node), self.named_local(value)?) else { return None };
        let declaration = ir.descendants(start).find(|&part| ir[part].kind == NodeKind::Declare(local))?;
        let change = ir.descendants(step).filter(|&part| self.changes(part, local)).exactly_one().ok()?;
        if ir.descendants(body).any(|part| self.changes(part, local)) {
            return None;
        }
        self.counted(local, declaration, change)
    }

    /// A linear counter that is declared before its loop, as that of a `while` is. Its step runs in every turn, and
    /// nothing else changes it.
    pub(super) fn earlier_counter(&self, node: NodeId, value: NodeId) -> Option<Counter> {
        let ir = self.ir;
        let (&[_, _, last, body], local) = (ir.operands(node), self.named_local(value)?) else { return None };
        let siblings = ir.operands(self.ancestors(node).next()?);
        let declaration = siblings.iter().find(|&&it| ir[it].kind == NodeKind::Declare(local))?;
        let change = ir.ids().filter(|&part| self.changes(part, local)).exactly_one().ok()?;
        let is_in_every_turn = change == last
            || ir[body].kind == NodeKind::Block
                && ir.operands(body).contains(&change)
                && ir.descendants(body).all(|part| ir[part].kind != NodeKind::Continue);
        self.counted(local, *declaration, change).filter(|counter| is_in_every_turn && counter.is_linear)
    }

    fn counted(&self, local: LocalId, declaration: NodeId, change: NodeId) -> Option<Counter> {
        let (ir, first) = (self.ir, *self.ir.operands(declaration).first()?);
        let is_counter = |side: NodeId| self.named_local(side) == Some(local);
        let operation = if ir[change].kind == NodeKind::Assign { ir.written(ir.operands(change)[1]) } else { change };
        let operator = match ir[operation].kind {
            NodeKind::Operator(operator) => operator,
            NodeKind::Call(callee) => self.scope.name(callee.target.def),
            _ => return None,
        };
        let stride = match *ir.operands(operation) {
            [left, right] if is_counter(left) => Some(right),
            [left, right] if is_counter(right) && (operator == "+" || operator == "*") => Some(left),
            _ if operation == change => None,
            _ => return None,
        };
        let sign = match operator.as_str() {
            "++" | "+=" | "+" => Some(1),
            "--" | "-=" | "-" => Some(-1),
            _ => None,
        };
        let amount = stride.map_or(Some(1), |stride| self.liveness.fold(self.scope, stride).and_then(Ty::as_int));
        let step = sign.zip(amount).and_then(|(sign, amount)| amount.checked_mul(sign)).filter(|&step| step != 0);
        Some(Counter { local, first, stride, is_linear: sign.is_some(), step })
    }

    fn named_local(&self, value: NodeId) -> Option<LocalId> {
        match self.ir[self.ir.written(value)].kind {
            NodeKind::Local(local) => Some(local),
            _ => None,
        }
    }

    /// The loop around `node` whose counter `value` is.
    pub(super) fn loop_counted_by(&self, node: NodeId, value: NodeId) -> Option<NodeId> {
        self.ancestors(node)
            .find(|&outer| self.ir[outer].kind == NodeKind::Loop && self.counter(outer, value).is_some())
    }

    fn changes(&self, node: NodeId, local: LocalId) -> bool {
        self.changed_by(node).iter().any(|&place| self.ir[place].kind == NodeKind::Local(local))
    }

    /// The whole values of which an assignment or a call changes a part.
    pub(super) fn changed_by(&self, node: NodeId) -> SmallVec<[NodeId; 2]> {
        let (ir, operands) = (self.ir, self.ir.operands(node));
        match ir[node].kind {
            NodeKind::Assign => operands.iter().take(1).map(|&target| root(ir, target)).collect(),
            NodeKind::Call(callee) | NodeKind::DerivativeCall(_, callee) => {
                let written = operands.iter().zip(accesses(self.scope, callee)).filter(|it| it.1 != Access::Get);
                written.map(|(&operand, _)| root(ir, operand)).collect()
            }
            _ => SmallVec::new(),
        }
    }
}
