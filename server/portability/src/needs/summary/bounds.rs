//! Indices that are known before the shader runs, and may lie outside their array, vector or matrix.

use semantics::ir::{LocalId, NodeId, NodeKind};
use semantics::{Shape, Ty, UNSIZED};

use super::Builder;
use super::counters::Test;
use crate::needs::step::Check;
use crate::requires::deeper;

/// The counter of a loop that is unrolled.
#[derive(Clone, Copy)]
struct Turns {
    counter: LocalId,
    /// Its value in the first turn and in the last.
    ends: [i64; 2],
    /// By `[ForceUnroll]`. Otherwise DXC does it.
    is_forced: bool,
}

impl Builder<'_> {
    pub(super) fn constant_index(&mut self, element: NodeId, index: NodeId) {
        if let Some(index) = self.liveness.fold(self.scope, index) {
            self.known_index(element, index);
        }
    }

    fn known_index(&mut self, element: NodeId, index: Ty) {
        let whole = self.ir.operands(element)[0];
        let check = if self.ir[whole].ty.as_array().is_some() { Check::Index } else { Check::Component };
        self.check_index(element, index, check);
    }

    fn check_index(&mut self, element: NodeId, index: Ty, check: Check) {
        let whole = self.ir.operands(element)[0];
        let Some(length) = self.length(whole) else { return };
        let is_doubtful = match (index.as_int(), length.as_int()) {
            (Some(index), Some(length)) => length != UNSIZED && !(0..length).contains(&index),
            (Some(0), None) => false,
            _ => index.has_params() || length.has_params(),
        };
        if is_doubtful {
            self.check(element, check, &[index, length, self.ir[whole].ty]);
        }
    }

    /// None for a vector that is made of one scalar, which the compiler takes for any index.
    fn length(&self, whole: NodeId) -> Option<Ty> {
        let ty = self.ir[whole].ty;
        match (ty.as_array(), ty.shape().1) {
            (Some((_, length)), _) => Some(length),
            (None, Shape::Vector(length)) if self.ir[self.liveness.source(whole)].ty.as_scalar().is_none() => {
                Some(length)
            }
            (None, Shape::Matrix { rows, .. }) => Some(rows),
            _ => None,
        }
    }

    /// For a loop: the indices in it that become constants when it is unrolled.
    pub(super) fn unrolled_indices(&mut self, node: NodeId) {
        self.indices_in(node, &mut Vec::new());
    }

    /// Looks only at what every turn of the `loops` around the node runs.
    fn indices_in(&mut self, node: NodeId, loops: &mut Vec<Turns>) {
        let ir = self.ir;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Loop, &[.., body]) => {
                let Some(turns) = self.unrolled_turns(node) else { return };
                loops.push(turns);
                deeper(|| self.indices_in(body, loops));
                loops.pop();
                return;
            }
            (NodeKind::Operator(operator), _) if operator == "&&" || operator == "||" => return,
            (NodeKind::If | NodeKind::IfLet(_) | NodeKind::Select | NodeKind::Switch | NodeKind::Lambda, _) => return,
            (NodeKind::DoWhile | NodeKind::ForEach(_) | NodeKind::TargetSwitch { .. }, _) => return,
            (NodeKind::Index, &[_, index]) if self.liveness.is_live(node) && !self.liveness.is_constant(index) => {
                self.unrolled_index(node, index, loops);
            }
            _ => {}
        }
        ir.operands(node).iter().for_each(|&operand| deeper(|| self.indices_in(operand, loops)));
    }

    fn unrolled_index(&mut self, element: NodeId, index: NodeId, loops: &[Turns]) {
        let forced: Vec<Turns> = loops.iter().copied().filter(|turns| turns.is_forced).collect();
        for end in [0, 1] {
            if let Some(index) = self.value_in_turn(index, &forced, end) {
                self.known_index(element, Ty::int(index));
            } else if let Some(index) = self.value_in_turn(index, loops, end) {
                self.check_index(element, Ty::int(index), Check::UnrolledIndex);
            }
        }
    }

    /// `end` picks one of [`Turns::ends`] for all the loops.
    fn value_in_turn(&self, value: NodeId, loops: &[Turns], end: usize) -> Option<i64> {
        let held = |read: NodeId| match loops.iter().find(|it| self.ir[read].kind == NodeKind::Local(it.counter)) {
            Some(turns) => Some(Ty::int(turns.ends[end])),
            None => self.liveness.fold(self.scope, read),
        };
        self.scope.fold_reads(self.ir, value, &held)?.as_int()
    }

    /// None unless the loop is unrolled, has a turn, and does the same in each.
    fn unrolled_turns(&self, node: NodeId) -> Option<Turns> {
        let (ir, is_forced) = (self.ir, self.most_turns(node).is_some());
        if !is_forced && !self.asks_to_unroll(node) {
            return None;
        }
        let Test { counted, comparison, limit, body } = self.loop_test(node)?;
        let counter = self.counter(node, counted)?;
        let number = |value: NodeId| i32::try_from(self.liveness.fold(self.scope, value)?.as_int()?).ok();
        let (first, limit, step) = (i64::from(number(counter.first)?), i64::from(number(limit)?), counter.step?);
        let distance = match (comparison, step > 0) {
            ("<", true) => limit - first - 1,
            ("<=", true) => limit - first,
            (">", false) => first - limit - 1,
            (">=", false) => first - limit,
            _ => return None,
        };
        let is_counter = |part: NodeId| ir[part].kind == NodeKind::Local(counter.local);
        let tells_turns_apart = |part: NodeId| match ir[part].kind {
            NodeKind::Break(_) | NodeKind::Continue | NodeKind::Return => true,
            NodeKind::Operator(_) if ir[part].ty == Ty::bool() => self.ingredients(part).into_iter().any(is_counter),
            _ => false,
        };
        // A negative start may be compared as unsigned.
        let is_misread = first < 0 && ir[counted].ty != ir[counter.local].ty;
        if distance < 0 || is_misread || ir.descendants(body).any(tells_turns_apart) {
            return None;
        }
        let last = first + distance / step.checked_abs()? * step;
        Some(Turns { counter: counter.local, ends: [first, last], is_forced })
    }
}
