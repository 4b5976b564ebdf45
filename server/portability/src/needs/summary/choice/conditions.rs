//! Whether a condition is still there after a compiler has inlined, unrolled and folded.

use rustc_hash::FxHashSet;
use semantics::Ty;
use semantics::binding::Storage;
use semantics::ir::{Callee, LocalId, LocalKind, NodeId, NodeKind};
use syntax::ast::Modifiers;

use super::held::Compilers;
use crate::needs::step::Value;
use crate::needs::summary::unrolling::Bounds;
use crate::needs::summary::{Builder, is_inlined};

/// Only the first of a longer body are compared with a condition.
const MOST_COMPARED_BRANCHES: usize = 64;
/// Only the first of a variable are asked whether they vary.
const MOST_STORES: usize = 4;

/// For which compilers a function's receiver and each of its arguments is known only at run time.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Inputs {
    pub(super) receiver: Compilers,
    pub(super) arguments: Vec<Compilers>,
}

impl Builder<'_> {
    /// The compilers that cannot decide a condition.
    pub(super) fn open_for(&self, condition: NodeId, inputs: &Inputs) -> Compilers {
        let is_open = self.condition(condition) == Value::Unknown
            && !self.liveness.is_constant(condition)
            && !self.may_fold(condition);
        if !is_open {
            return Compilers::empty();
        }
        let mut open_for = self.varies_for(condition, inputs);
        if self.is_tested_twice(condition) {
            open_for.remove(Compilers::DXC);
        }
        open_for | (Compilers::SLANGC & self.undecided_by_callers(condition, inputs))
    }

    /// DXC carries the outcome of an `if` to the same test elsewhere.
    fn is_tested_twice(&self, condition: NodeId) -> bool {
        let (ir, own) = (self.ir, self.spelling(condition));
        let tests = ir.ids().filter(|&node| ir[node].kind == NodeKind::If).map(|branch| ir.operands(branch)[0]);
        tests.take(MOST_COMPARED_BRANCHES).any(|other| other != condition && self.spelling(other) == own)
    }

    /// What a condition has in common with its copies and its negation.
    pub(super) fn spelling(&self, condition: NodeId) -> Vec<NodeKind> {
        let ir = self.ir;
        let mut kinds = Vec::new();
        for part in self.ingredients(condition) {
            match ir[part].kind {
                _ if self.liveness.is_constant(part) => kinds.extend(ir.descendants(part).map(|it| ir[it].kind)),
                NodeKind::Operator(operator) if operator == "!" => {}
                NodeKind::Local(local) if self.liveness.only_value(local).is_some() => {}
                kind => kinds.push(kind),
            }
        }
        kinds
    }

    /// Whether a loop has `[unroll]`, and DXC can find no bound for its turns.
    pub(super) fn cannot_be_unrolled(&self, node: NodeId, inputs: &Inputs) -> bool {
        let Some(Bounds { first, limit, includes_limit, stride, is_linear }) = self.open_bounds(node) else {
            return false;
        };
        let has_constant_end = self.liveness.is_constant(first) || self.liveness.is_constant(limit);
        // It finds one where an operator narrows the range enough.
        let is_open = |bound: NodeId| {
            let narrows = |part: NodeId| match self.ir[part].kind {
                _ if has_constant_end && (is_linear || bound == first) && self.leaves_wide_range(part) => false,
                NodeKind::Operator(operator) => !matches!(operator.as_str(), "+" | "-" | "*"),
                NodeKind::Call(callee) => matches!(self.scope.name(callee.target.def).as_str(), "<<" | ">>"),
                _ => self.ir[part].ty.element_scalar().is_some_and(|scalar| scalar.bits() < 32),
            };
            self.varies_for(bound, inputs).contains(Compilers::DXC) && !self.ingredients(bound).into_iter().any(narrows)
        };
        match (self.liveness.is_constant(first), self.liveness.is_constant(limit)) {
            (true, true) => stride.is_some_and(is_open),
            // DXC manages `i < outer + 1` as a limit, but not `outer + 1` as a start.
            (true, false) => is_open(limit) || self.is_counter_of_rolled_loop(node, limit),
            (false, true) => is_open(first) || self.is_counter_of_rolled_loop(node, self.without_offset(first)),
            // With both bounds open, DXC manages only loops such as `for (i = id.x; i < id.x + 4; i++)`.
            (false, false) => is_open(limit) && (includes_limit || self.distance_varies(first, limit, inputs)),
        }
    }

    /// Whether it divides or shifts a 32-bit value by so little that the rest is still too many turns to unroll.
    fn leaves_wide_range(&self, node: NodeId) -> bool {
        let ir = self.ir;
        let operator = match ir[node].kind {
            NodeKind::Operator(operator) => operator,
            NodeKind::Call(callee) => self.scope.name(callee.target.def),
            _ => return false,
        };
        let amount = ir.operands(node).last().and_then(|&amount| self.constant(amount)?.as_int());
        matches!((operator.as_str(), amount), ("/", Some(1..=0x1000)) | (">>", Some(0..=12)))
    }

    /// Those for which no constant argument has a part in the value.
    pub(super) fn undecided_by_callers(&self, value: NodeId, inputs: &Inputs) -> Compilers {
        let of_part = |part: NodeId| match self.ir[part].kind {
            NodeKind::This => inputs.receiver,
            NodeKind::Local(local) => match self.ir[local].kind {
                LocalKind::Param(..) => inputs.arguments.get(local.0 as usize).copied().unwrap_or(Compilers::empty()),
                _ => Compilers::all(),
            },
            _ => Compilers::all(),
        };
        self.ingredients(value).into_iter().map(of_part).fold(Compilers::all(), Compilers::intersection)
    }

    /// Those for which the value certainly comes from the host or from the stage's inputs.
    pub(super) fn varies_for(&self, value: NodeId, inputs: &Inputs) -> Compilers {
        let ir = self.ir;
        let mut has_source = false;
        for part in self.ingredients(value) {
            let is_constant = |operand: &NodeId| self.liveness.is_constant(*operand);
            let is_zero = |operand: &NodeId| self.scope.fold(ir, *operand).and_then(|it| it.as_int()) == Some(0);
            let may_be_folded = match ir[part].kind {
                _ if self.liveness.is_constant(part) => false,
                NodeKind::Local(local) if self.liveness.is_changed(local) => true,
                NodeKind::Local(local) if ir[local].kind == LocalKind::Variable => false,
                NodeKind::Local(_) | NodeKind::This => {
                    has_source = true;
                    false
                }
                NodeKind::Variable(variable) => {
                    has_source = true;
                    !matches!(
                        self.scope.storage(variable.def),
                        Storage::Uniform
                            | Storage::PushConstant
                            | Storage::BlockMember(_)
                            | Storage::Input
                            | Storage::SpecializationConstant
                    ) || variable.def.has(self.scope.db, Modifiers::EXTERN)
                }
                NodeKind::Call(Callee { target, .. }) | NodeKind::Property(target) => !target.def.is_builtin(),
                NodeKind::Operator(operator) => match operator.as_str() {
                    "&&" | "||" | "," => ir.operands(part).iter().any(is_constant),
                    "*" | "&" => ir.operands(part).iter().any(is_zero),
                    // No unsigned number is less than zero.
                    "<" | ">=" => is_zero(&ir.operands(part)[1]) && is_unsigned(ir[ir.operands(part)[0]].ty),
                    _ => false,
                },
                NodeKind::Select | NodeKind::Construct | NodeKind::Aggregate | NodeKind::Is(_) => true,
                _ => false,
            };
            if may_be_folded {
                return Compilers::empty();
            }
        }
        if has_source { self.undecided_by_callers(value, inputs) } else { Compilers::empty() }
    }

    /// The nodes that a value is computed from, through the variables that have one value only.
    pub(in crate::needs::summary) fn ingredients(&self, value: NodeId) -> Vec<NodeId> {
        let (mut found, mut seen, mut next) = (vec![value], FxHashSet::default(), 0);
        while let Some(&node) = found.get(next) {
            next += 1;
            match self.ir[node].kind {
                _ if self.liveness.is_constant(node) => {}
                NodeKind::Local(local) if seen.insert(local) => found.extend(self.liveness.only_value(local)),
                _ => found.extend(self.ir.operands(node)),
            }
        }
        found
    }

    /// Whether inlining, unrolling or following the assignments may make a part of the condition a constant.
    fn may_fold(&self, condition: NodeId) -> bool {
        self.ingredients(condition).into_iter().any(|node| match self.ir[node].kind {
            NodeKind::Call(Callee { target, .. }) => {
                !target.def.is_builtin() && is_inlined(self.scope.item(target.def))
            }
            NodeKind::Local(local) => {
                self.ir[local].kind == LocalKind::Variable
                    && self.liveness.only_value(local).is_none()
                    && !self.changes_at_run_time(node, local)
            }
            _ => false,
        })
    }

    /// For a use of a variable that has several values.
    fn changes_at_run_time(&self, node: NodeId, local: LocalId) -> bool {
        let ir = self.ir;
        let varies = |store: NodeId| {
            let is_conditional = ir[store].kind == NodeKind::Assign
                && self.innermost_branch(store).is_some_and(|branch| self.varies_at_run_time(ir.operands(branch)[0]));
            is_conditional || ir.operands(store).last().is_some_and(|&value| self.varies_at_run_time(value))
        };
        self.loop_counted_by(node, node).is_some_and(|it| self.most_turns(it).is_none())
            || self.stores(local).take(MOST_STORES).any(varies)
    }

    fn innermost_branch(&self, node: NodeId) -> Option<NodeId> {
        self.ancestors(node).find(|&outer| matches!(self.ir[outer].kind, NodeKind::If | NodeKind::Switch))
    }

    fn stores(&self, local: LocalId) -> impl Iterator<Item = NodeId> {
        let ir = self.ir;
        ir.ids().filter(move |&node| match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Assign, &[target, _]) => ir[target].kind == NodeKind::Local(local),
            (kind, _) => kind == NodeKind::Declare(local),
        })
    }
}

fn is_unsigned(ty: Ty) -> bool {
    ty.element_scalar().is_some_and(|scalar| scalar.is_integer() && !scalar.is_signed())
}
