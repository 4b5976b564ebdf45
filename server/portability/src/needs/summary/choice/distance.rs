//! Whether two values that vary are more than a constant apart. `id * 4` and `(id + 1) * 4` are not.

use semantics::ir::{LocalKind, NodeId, NodeKind};
use syntax::ast::{ItemKind, Scalar};

use super::conditions::Inputs;
use super::held::Compilers;
use crate::needs::liveness::root;
use crate::needs::summary::Builder;

/// Longer sums are not judged.
const MOST_TERMS: usize = 64;

/// A multiple of a value.
#[derive(Clone, Copy)]
struct Term {
    value: NodeId,
    factor: i64,
    /// A variable holds what was computed from it, so it is evaluated once.
    is_stored: bool,
}

impl Builder<'_> {
    /// Whether it is certain that DXC finds no constant for their difference.
    pub(super) fn distance_varies(&self, first: NodeId, second: NodeId, inputs: &Inputs) -> bool {
        let Some(terms) = self.difference(first, second) else { return false };
        let varies = |value: NodeId| self.varies_for(value, inputs).contains(Compilers::DXC);
        // slangc loads a global anew at each use, and DXC takes two loads for two values.
        let loads = |term: &Term| self.ir.descendants(term.value).any(|part| self.is_load(part)) && varies(term.value);
        if terms.iter().any(|term| !term.is_stored && loads(term)) {
            return true;
        }
        let mut sums: Vec<(Vec<NodeKind>, Term)> = Vec::new();
        for term in terms {
            let spelling = self.spelling(term.value);
            match sums.iter_mut().find(|(other, _)| *other == spelling) {
                Some((_, sum)) => sum.factor = sum.factor.wrapping_add(term.factor),
                None => sums.push((spelling, term)),
            }
        }
        sums.retain(|(_, sum)| sum.factor != 0);
        match sums.as_slice() {
            [] => false,
            [(_, only)] => varies(only.value),
            several => several.iter().all(|(_, sum)| varies(sum.value) && self.hides_no_sum(sum.value)),
        }
    }

    /// The terms of `first - second` that are no constants.
    fn difference(&self, first: NodeId, second: NodeId) -> Option<Vec<Term>> {
        let whole = |value, factor| Term { value, factor, is_stored: false };
        let (mut pending, mut terms) = (vec![whole(first, 1), whole(second, -1)], Vec::new());
        for _ in 0..MOST_TERMS {
            let Some(term) = pending.pop() else { return Some(terms) };
            let value = self.liveness.source(term.value);
            if self.liveness.is_constant(value) {
                continue;
            }
            let is_named = value != self.ir.written(term.value);
            let is_computed = !self.is_load(value) || matches!(self.ir[value].kind, NodeKind::Swizzle(_));
            let is_stored = term.is_stored || is_named && is_computed;
            let part = |(value, by)| Term { value, factor: term.factor.wrapping_mul(by), is_stored };
            match self.summands(value) {
                Some(summands) => pending.extend(summands.into_iter().map(part)),
                None => terms.push(part((value, 1))),
            }
        }
        None
    }

    /// For a value that is a sum of multiples of its operands, each of those and its factor.
    fn summands(&self, value: NodeId) -> Option<Vec<(NodeId, i64)>> {
        let ir = self.ir;
        let number = |node: NodeId| self.constant(node)?.as_int();
        let is_integer = |node: NodeId| ir[node].ty.as_scalar().is_some_and(Scalar::is_integer);
        let operator = match ir[value].kind {
            NodeKind::Operator(operator) => operator.as_str(),
            NodeKind::Call(callee) if self.scope.kind(callee.target.def) == ItemKind::Constructor => "cast",
            NodeKind::Call(callee) => self.scope.name(callee.target.def).as_str(),
            NodeKind::Convert { .. } => "cast",
            _ => return None,
        };
        Some(match (operator, ir.operands(value)) {
            ("cast", &[operand]) if is_integer(value) && is_integer(operand) => vec![(operand, 1)],
            ("-", &[operand]) => vec![(operand, -1)],
            ("+", &[left, right]) => vec![(left, 1), (right, 1)],
            ("-", &[left, right]) => vec![(left, 1), (right, -1)],
            ("*", &[left, right]) if let Some(factor) = number(left) => vec![(right, factor)],
            ("*", &[left, right]) => vec![(left, number(right)?)],
            ("<<", &[left, right]) => vec![(left, 1_i64.checked_shl(u32::try_from(number(right)?).ok()?)?)],
            _ => return None,
        })
    }

    /// It is a global, or a part of one.
    fn is_load(&self, value: NodeId) -> bool {
        let (ir, mut whole) = (self.ir, root(self.ir, value));
        if let (NodeKind::Deref, &[block]) = (ir[whole].kind, ir.operands(whole)) {
            whole = block;
        }
        matches!(ir[whole].kind, NodeKind::Variable(_))
    }

    /// A helper's parameter, or a part of a vector, may turn out to be a sum of the other terms.
    fn hides_no_sum(&self, value: NodeId) -> bool {
        let whole = &self.ir[root(self.ir, value)];
        match whole.kind {
            NodeKind::Local(local) => matches!(self.ir[local].kind, LocalKind::Param(..)) && self.is_entry_point(),
            NodeKind::Operator(_) => whole.ty.as_scalar().is_some(),
            NodeKind::Call(callee) => self.scope.kind(callee.target.def) != ItemKind::Constructor,
            _ => self.is_load(value),
        }
    }
}
