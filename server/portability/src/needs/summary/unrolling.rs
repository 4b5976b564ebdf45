//! Loops that `[ForceUnroll]` cannot unroll.

use itertools::Itertools;
use semantics::Ty;
use semantics::ir::{LocalId, LocalKind, NodeId, NodeKind};
use smallvec::SmallVec;
use syntax::ast::{Attribute, Code, Modifiers};

use super::{Builder, accesses, integer_argument};
use crate::needs::liveness::root;
use crate::needs::step::{Access, Check, Effect};

/// The compiler gives up after these, whatever the attribute allows.
const MOST_TURNS: u32 = 4095;

/// The variable that a `for` declares and compares, and that only its step changes.
struct Counter {
    first: NodeId,
    /// None unless each turn adds one constant.
    step: Option<i64>,
}

/// What a loop counts from, what it compares its counter with, and what it counts by.
pub(super) struct Bounds {
    pub(super) first: NodeId,
    pub(super) limit: NodeId,
    pub(super) includes_limit: bool,
    /// What `+=` or `-=` takes.
    pub(super) stride: Option<NodeId>,
}

impl Builder<'_> {
    /// For a loop.
    pub(super) fn unrolling(&mut self, node: NodeId) {
        let ir = self.ir;
        if self.open_bounds(node).is_some() {
            self.effect(node, Effect::MayChoose);
        }
        let Some(most_turns) = self.most_turns(node) else { return };
        let (condition, body) = match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Loop, &[_, condition, _, body]) | (NodeKind::DoWhile, &[body, condition]) => (condition, body),
            _ => return,
        };
        let (NodeKind::Operator(comparison), &[left, limit]) = (ir[condition].kind, ir.operands(condition)) else {
            return;
        };
        let leaves = |inner: NodeId| matches!(ir[inner].kind, NodeKind::Break(_) | NodeKind::Return);
        if !matches!(comparison.as_str(), "<" | "<=" | ">" | ">=" | "!=")
            || ir.descendants(body).any(leaves)
            || !self.has_lasting_effect(node)
        {
            return;
        }
        let counter = self.counter(node, left);
        let start = counter.as_ref().map_or(left, |counter| counter.first);
        let is_open = |bound: NodeId| self.varies_at_run_time(bound) || self.is_known_too_late(node, bound);
        let stride = counter.as_ref().and_then(|_| ir.operands(ir.operands(node)[2]).get(1));
        if is_open(start) || is_open(limit) || stride.is_some_and(|&stride| self.varies_at_run_time(stride)) {
            return self.check(node, Check::RunTimeUnrolling, &[]);
        }
        if let Some(Counter { first, step: Some(step) }) = counter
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
        let (NodeKind::Loop, &[_, condition, step, body]) = (ir[node].kind, ir.operands(node)) else { return None };
        let (NodeKind::Operator(comparison), &[counted, limit]) = (ir[condition].kind, ir.operands(condition)) else {
            return None;
        };
        self.loop_attribute(node, "unroll")?;
        let (first, step) = match self.counter(node, counted) {
            Some(counter) => (counter.first, step),
            None => self.earlier_counter(node, counted)?,
        };
        let stride = ir.operands(step).get(1).copied();
        // DXC lets a loop pass whose test itself reads a resource or calls a function.
        let is_call = |part: NodeId| matches!(ir[part].kind, NodeKind::Call(it) if !matches!(self.scope.name(it.target.def).as_str(), "__init" | "min" | "max"));
        let is_open = matches!(comparison.as_str(), "<" | "<=" | ">" | ">=" | "!=")
            && [first, limit].into_iter().chain(stride).any(|bound| !self.liveness.is_constant(bound))
            && !ir.descendants(limit).any(is_call)
            && !self.leaves(body)
            && self.has_lasting_effect(node);
        is_open.then_some(Bounds { first, limit, includes_limit: matches!(comparison.as_str(), "<=" | ">="), stride })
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

    fn counter(&self, node: NodeId, compared: NodeId) -> Option<Counter> {
        let ir = self.ir;
        let (&[start, _, step, body], NodeKind::Local(local)) = (ir.operands(node), ir[ir.written(compared)].kind)
        else {
            return None;
        };
        let changes_it = |part: NodeId| self.changes(part, local);
        let NodeKind::Call(operator) = ir[step].kind else { return None };
        if ir[start].kind != NodeKind::Declare(local) || !changes_it(step) || ir.descendants(body).any(changes_it) {
            return None;
        }
        let amount = || self.scope.fold(ir, *ir.operands(step).last()?)?.as_int();
        let step = match self.scope.name(operator.target.def).as_str() {
            "++" => Some(1),
            "--" => Some(-1),
            "+=" => amount(),
            "-=" => amount().and_then(i64::checked_neg),
            _ => None,
        };
        Some(Counter { first: *ir.operands(start).first()?, step: step.filter(|step| *step != 0) })
    }

    /// The first value and the step of a counter that is declared before its loop, as that of a `while` is. The step
    /// runs in every turn, and nothing else changes the counter.
    fn earlier_counter(&self, node: NodeId, compared: NodeId) -> Option<(NodeId, NodeId)> {
        let ir = self.ir;
        let (&[_, _, last, body], NodeKind::Local(local)) = (ir.operands(node), ir[ir.written(compared)].kind) else {
            return None;
        };
        let siblings = ir.operands(self.ancestors(node).next()?);
        let declaration = siblings.iter().find(|&&it| ir[it].kind == NodeKind::Declare(local))?;
        let step = ir.ids().filter(|&part| self.changes(part, local)).exactly_one().ok()?;
        let is_in_every_turn = step == last
            || ir[body].kind == NodeKind::Block
                && ir.operands(body).contains(&step)
                && ir.descendants(body).all(|part| ir[part].kind != NodeKind::Continue);
        let counts = matches!(self.scope.name(ir.callee(step)?.target.def).as_str(), "++" | "--" | "+=" | "-=");
        (is_in_every_turn && counts).then_some((*ir.operands(*declaration).first()?, step))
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
        let is_rolled = |outer| self.loop_attribute(outer, "unroll").is_none() && self.most_turns(outer).is_none();
        self.loop_counted_by(node, value).is_some_and(is_rolled)
    }

    /// The loop around `node` whose counter `value` is.
    pub(super) fn loop_counted_by(&self, node: NodeId, value: NodeId) -> Option<NodeId> {
        self.ancestors(node)
            .find(|&outer| self.ir[outer].kind == NodeKind::Loop && self.counter(outer, value).is_some())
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

    fn changes(&self, node: NodeId, local: LocalId) -> bool {
        self.changed_by(node).iter().any(|&place| self.ir[place].kind == NodeKind::Local(local))
    }

    /// The whole values of which an assignment or a call changes a part.
    fn changed_by(&self, node: NodeId) -> SmallVec<[NodeId; 2]> {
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
