//! Loops that `[ForceUnroll]` or `[unroll]` cannot unroll.

use semantics::Ty;
use semantics::ir::{LocalId, LocalKind, NodeId, NodeKind};
use syntax::ast::{Attribute, Code, Modifiers};

use super::counters::{Counter, Test};
use super::{Builder, integer_argument};
use crate::needs::step::{Check, Effect};

/// The compiler gives up after these, whatever the attribute allows.
const MOST_TURNS: u32 = 4095;

/// What a loop counts from, what it compares its counter with, and what it counts by.
pub(super) struct Bounds {
    pub(super) first: NodeId,
    pub(super) limit: NodeId,
    pub(super) includes_limit: bool,
    /// What each turn adds, multiplies or shifts by.
    pub(super) stride: Option<NodeId>,
    /// Each turn adds or subtracts.
    pub(super) is_linear: bool,
}

impl Builder<'_> {
    /// For a loop.
    pub(super) fn unrolling(&mut self, node: NodeId) {
        let ir = self.ir;
        if self.open_bounds(node).is_some() {
            self.effect(node, Effect::MayChoose);
        }
        self.unrolled_indices(node);
        let Some(most_turns) = self.most_turns(node) else { return };
        let Some(Test { counted, comparison, limit, body }) = self.loop_test(node) else { return };
        let leaves = |inner: NodeId| matches!(ir[inner].kind, NodeKind::Break(_) | NodeKind::Return);
        if ir.descendants(body).any(leaves) || !self.has_lasting_effect(node) {
            return;
        }
        let counter = self.counter(node, counted);
        let start = counter.map_or(counted, |counter| counter.first);
        let is_open = |bound: NodeId| {
            self.varies_at_run_time(bound) || self.is_known_too_late(node, bound) || self.is_left_to_the_target(bound)
        };
        let stride = counter.and_then(|counter| counter.stride);
        if is_open(start) || is_open(limit) || stride.is_some_and(|stride| self.varies_at_run_time(stride)) {
            return self.check(node, Check::RunTimeUnrolling, &[]);
        }
        if let Some(Counter { first, step: Some(step), .. }) = counter
            && comparison.starts_with(if step > 0 { '<' } else { '>' })
            && let (Some(first), Some(limit)) = (self.scope.fold(ir, first), self.scope.fold(ir, limit))
        {
            let [step, includes_limit, most_turns] =
                [step, i64::from(comparison.ends_with('=')), i64::from(most_turns)].map(Ty::int);
            self.check(node, Check::Turns, &[first, limit, step, includes_limit, most_turns]);
        }
    }

    /// Those of a loop with `[unroll]` that counts and has an effect, unless all are constants.
    pub(super) fn open_bounds(&self, node: NodeId) -> Option<Bounds> {
        let ir = self.ir;
        if ir[node].kind != NodeKind::Loop || !self.asks_to_unroll(node) {
            return None;
        }
        let Test { counted, comparison, limit, body } = self.loop_test(node)?;
        let Counter { first, stride, is_linear, .. } =
            self.counter(node, counted).or_else(|| self.earlier_counter(node, counted))?;
        // DXC lets a loop pass whose test itself reads a resource or calls a function.
        let is_call = |part: NodeId| match ir[part].kind {
            NodeKind::Call(callee) => {
                !matches!(self.scope.name(callee.target.def).as_str(), "__init" | "min" | "max" | ">>")
            }
            _ => false,
        };
        let is_open = [first, limit].into_iter().chain(stride).any(|bound| !self.liveness.is_constant(bound))
            && !ir.descendants(limit).any(is_call)
            && !self.leaves(body)
            && self.has_lasting_effect(node);
        is_open.then_some(Bounds { first, limit, includes_limit: matches!(comparison, "<=" | ">="), stride, is_linear })
    }

    /// The loop has `[unroll]`, which the compiler passes on.
    pub(super) fn asks_to_unroll(&self, node: NodeId) -> bool {
        self.loop_attribute(node, "unroll").is_some()
    }

    /// None for a loop without `[ForceUnroll]`.
    pub(super) fn most_turns(&self, node: NodeId) -> Option<u32> {
        let (code, attribute) = self.loop_attribute(node, "ForceUnroll")?;
        match integer_argument(code, attribute) {
            None | Some(0) => Some(MOST_TURNS),
            Some(turns) => Some(turns.min(MOST_TURNS)),
        }
    }

    fn loop_attribute(&self, node: NodeId, name: &str) -> Option<(&Code, &Attribute)> {
        let (span, code) = (self.ir[node].span, &self.def.body(self.scope.db)?.code);
        // Statements are stored in the order in which they end.
        let first = code.stmts.partition_point(|statement| statement.span.end < span.end);
        let mut ending_here = code.stmts[first..].iter().take_while(|it| it.span.end == span.end);
        let statement = ending_here.find(|it| it.span == span)?;
        Some((code, statement.attributes.iter().find(|attribute| attribute.name == name)?))
    }

    /// The compiler unrolls a loop before it inlines the function, and before it unrolls the loops around it.
    fn is_known_too_late(&self, node: NodeId, bound: NodeId) -> bool {
        let (ir, value) = (self.ir, self.without_offset(bound));
        if let NodeKind::Local(local) = ir[ir.written(value)].kind
            && matches!(ir[local].kind, LocalKind::Param(..))
        {
            let is_inlined_first =
                self.scope.item(self.def).decorations.attribute("__unsafeForceInlineEarly").is_some();
            return !is_inlined_first && !self.liveness.is_changed(local);
        }
        self.loop_counted_by(node, value).is_some()
    }

    /// A value without the constant that is added to it, or taken from it.
    pub(super) fn without_offset(&self, bound: NodeId) -> NodeId {
        let (ir, bound) = (self.ir, self.liveness.source(bound));
        match (ir[bound].kind, ir.operands(bound)) {
            (NodeKind::Operator(operator), &[value, offset])
                if matches!(operator.as_str(), "+" | "-") && self.liveness.is_constant(offset) =>
            {
                value
            }
            _ => bound,
        }
    }

    /// When DXC acts on `[unroll]`, the counter of an outer loop without it is still a variable.
    pub(super) fn is_counter_of_rolled_loop(&self, node: NodeId, value: NodeId) -> bool {
        let is_rolled = |outer| !self.asks_to_unroll(outer) && self.most_turns(outer).is_none();
        self.loop_counted_by(node, value).is_some_and(is_rolled)
    }

    /// The compiler removes a loop that has none before it unrolls.
    fn has_lasting_effect(&self, node: NodeId) -> bool {
        let ir = self.ir;
        let lasts = |place: &NodeId| match ir[*place].kind {
            NodeKind::Local(local) => self.outlasts(local, node),
            _ => true,
        };
        ir.descendants(node).filter(|&part| self.liveness.is_live(part)).any(|part| {
            let changed = self.changed_by(part);
            let is_command = matches!(ir[part].kind, NodeKind::Call(_)) && ir[part].ty.is_void() && changed.is_empty();
            is_command || ir[part].kind == NodeKind::Discard || changed.iter().any(lasts)
        })
    }

    /// Whether the caller sees the variable, or it is used after the loop.
    fn outlasts(&self, local: LocalId, node: NodeId) -> bool {
        let ir = self.ir;
        let is_output = match ir[local].kind {
            LocalKind::Param(def, index) => self.scope.signature(def).params[index as usize].direction.writes(),
            _ => ir[local].modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED),
        };
        let mut later = ir.ids().skip(node.0 as usize);
        is_output || later.any(|user| ir[user].kind == NodeKind::Local(local) && self.liveness.is_live(user))
    }
}
