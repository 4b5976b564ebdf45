//! Resources that are chosen at run time, which most targets cannot hold in a variable.

use rustc_hash::FxHashSet;
use semantics::binding::Storage;
use semantics::ir::{Callee, LocalId, LocalKind, NodeId, NodeKind};
use semantics::{Db, DefKey, DefRef, Scope, Ty};
use smallvec::SmallVec;

use super::declaration::may_be_inlined;
use super::{Builder, is_inlined};
use crate::fixes::source::ancestors;
use crate::needs::step::{Check, Effect, Place, Step, Value};

/// A value is one of two resources that are known to differ.
struct Choice {
    ty: Ty,
    /// The condition or the selector.
    decider: NodeId,
}

/// A choice in a function that is inlined, which a constant argument or an unused result removes.
#[derive(PartialEq)]
struct InlinedChoice {
    /// That of a `return`. The compiler blames the caller for any other choice.
    place: Option<Place>,
    ty: Ty,
    /// Those that decide it, by their positions.
    parameters: Vec<usize>,
}

/// One step on the way from a shader parameter to a resource in it.
#[derive(Clone, Copy, PartialEq)]
enum Segment {
    Member(DefRef),
    Element(i64),
    RunTimeElement,
    /// It may be any element, a constant one too.
    UnknownElement,
}

/// The query shields callers from other edits to the body.
#[salsa::tracked(returns(deref))]
fn inlined_choices(db: &dyn Db, key: DefKey) -> Vec<InlinedChoice> {
    let builder = Builder::new(Scope::of(db, key.def(db)), key.def(db));
    let mut choices = Vec::new();
    for node in builder.ir.ids().filter(|&node| builder.liveness.is_live(node)) {
        let Some(Choice { ty, decider }) = builder.choice(node) else { continue };
        let parameters = builder.deciding_parameters(decider);
        let place = (builder.ir[node].kind == NodeKind::Return).then(|| builder.place(node));
        if !parameters.is_empty() || place.is_some() {
            choices.push(InlinedChoice { place, ty, parameters });
        }
    }
    choices
}

impl Builder<'_> {
    /// For a `?:` or an assignment.
    pub(super) fn chosen(&mut self, node: NodeId) {
        if let Some(Choice { ty, decider }) = self.choice(node)
            && (!self.may_be_inlined() || self.deciding_parameters(decider).is_empty())
        {
            self.effect(node, Effect::Chosen(ty));
        }
    }

    /// For a call of the user's function.
    pub(super) fn chosen_by_callee(&mut self, call: NodeId, callee: Callee) {
        let (db, ir, def) = (self.scope.db, self.ir, callee.target.def);
        if !may_be_inlined(self.scope, def) {
            return;
        }
        for choice in inlined_choices(db, DefKey::new(db, def)) {
            let is_open =
                |&position: &usize| ir.arguments(call).get(position).is_some_and(|&it| self.varies_at_run_time(it));
            let is_used = |&user: &NodeId| self.liveness.is_live(user) && ir[user].kind != NodeKind::Block;
            if choice.parameters.iter().all(is_open)
                && (ir[call].ty.is_void() || ancestors(ir, call).get(1).is_some_and(is_used))
            {
                let chosen = Effect::Chosen(self.scope.subst(choice.ty, &callee.target.args));
                self.push_at(choice.place.unwrap_or(self.place(call)), Step::Has(chosen));
            }
        }
    }

    /// For a `?:`.
    pub(super) fn chosen_struct(&mut self, node: NodeId, [condition, then, otherwise]: [NodeId; 3]) {
        let ty = self.ir[node].ty;
        if !self.def.is_builtin()
            && !ty.is_builtin()
            && self.is_open(condition)
            && self.hold_other_resources(then, otherwise)
        {
            self.check(node, Check::ChosenStruct, &[ty]);
        }
    }

    fn choice(&self, node: NodeId) -> Option<Choice> {
        let (ir, operands) = (self.ir, self.ir.operands(node));
        let ty = ir[*operands.last()?].ty;
        if !self.is_users_resource(ty) {
            return None;
        }
        let decider = match (ir[node].kind, operands) {
            (NodeKind::Select, &[condition, then, otherwise]) if self.differ(then, otherwise) => condition,
            (NodeKind::Assign, &[target, value]) => self.decider_of_assignment(node, [target, value])?,
            (NodeKind::Return, &[value]) => self.decider_of_result(node, value)?,
            _ => return None,
        };
        let may_be_removed = self.may_be_inlined() && self.follows_other_branch(node, decider);
        (self.is_open(decider) && !may_be_removed).then_some(Choice { ty, decider })
    }

    /// A variable gets one resource in a branch and another elsewhere, and is read after the branch.
    fn decider_of_assignment(&self, node: NodeId, [target, value]: [NodeId; 2]) -> Option<NodeId> {
        let ir = self.ir;
        let NodeKind::Local(local) = ir[target].kind else { return None };
        let (branch, arm) = self.innermost_branch(node).filter(|_| ir[local].kind == LocalKind::Variable)?;
        let next_use = ir.ids().find(|&it| it > branch && ir[it].kind == NodeKind::Local(local))?;
        let is_read = self.liveness.is_live(next_use)
            && !self.stores(local).any(|store| ir.operands(store).first() == Some(&next_use));
        let leaves = match ir[branch].kind {
            NodeKind::If => self.leaves(arm),
            _ => ir.descendants(arm).any(|it| matches!(ir[it].kind, NodeKind::Return | NodeKind::Continue)),
        };
        let mut rivals = self.stores(local).filter(|&it| it < branch).filter_map(|it| ir.operands(it).last());
        (is_read && !leaves && rivals.any(|&rival| self.differ(value, rival))).then(|| ir.operands(branch)[0])
    }

    /// The first `return` stands in a branch, and a later one gives another resource.
    fn decider_of_result(&self, node: NodeId, value: NodeId) -> Option<NodeId> {
        let ir = self.ir;
        let (branch, _) = self.innermost_branch(node)?;
        let mut returns = ir.ids().filter(|&it| ir[it].kind == NodeKind::Return);
        let is_first = returns.next() == Some(node);
        let rival = *ir.operands(returns.next()?).first()?;
        (is_first && self.differ(value, rival)).then(|| ir.operands(branch)[0])
    }

    /// The `if` or `switch` around a node, and its arm or body.
    fn innermost_branch(&self, node: NodeId) -> Option<(NodeId, NodeId)> {
        let chain = ancestors(self.ir, node);
        let pair = chain.windows(2).find(|pair| matches!(self.ir[pair[1]].kind, NodeKind::If | NodeKind::Switch))?;
        Some((pair[1], pair[0]))
    }

    fn is_users_resource(&self, ty: Ty) -> bool {
        !self.def.is_builtin() && ty.is_resource()
    }

    fn is_open(&self, condition: NodeId) -> bool {
        self.condition(condition) == Value::Unknown
            && !self.liveness.is_constant(condition)
            && !self.may_fold(condition)
    }

    /// Whether inlining, unrolling or following the assignments may make a part of the condition a constant.
    fn may_fold(&self, condition: NodeId) -> bool {
        let ir = self.ir;
        let (mut pending, mut seen) = (vec![condition], FxHashSet::default());
        while let Some(node) = pending.pop() {
            match ir[node].kind {
                NodeKind::Call(Callee { target, .. })
                    if !target.def.is_builtin() && is_inlined(self.scope.item(target.def)) =>
                {
                    return true;
                }
                NodeKind::Local(local) if ir[local].kind == LocalKind::Variable && seen.insert(local) => {
                    match self.liveness.only_value(local) {
                        Some(value) => pending.push(value),
                        None if self.changes_at_run_time(node, local) => {}
                        None => return true,
                    }
                }
                _ => {}
            }
            pending.extend(ir.operands(node));
        }
        false
    }

    /// For a use of a variable that has several values.
    fn changes_at_run_time(&self, node: NodeId, local: LocalId) -> bool {
        let ir = self.ir;
        let varies = |store: NodeId| {
            let is_conditional = ir[store].kind == NodeKind::Assign
                && self
                    .innermost_branch(store)
                    .is_some_and(|(branch, _)| self.varies_at_run_time(ir.operands(branch)[0]));
            is_conditional || ir.operands(store).last().is_some_and(|&value| self.varies_at_run_time(value))
        };
        self.loop_counted_by(node, node).is_some_and(|it| self.most_turns(it).is_none())
            || self.stores(local).any(varies)
    }

    /// Whether another branch comes first, which inlining may decide against the choice.
    fn follows_other_branch(&self, node: NodeId, decider: NodeId) -> bool {
        let ir = self.ir;
        ir.ids().any(|other| {
            matches!(ir[other].kind, NodeKind::If | NodeKind::Switch | NodeKind::Select)
                && ir[other].span.start < ir[node].span.start
                && ir.operands(other)[0] != decider
        })
    }

    fn deciding_parameters(&self, decider: NodeId) -> Vec<usize> {
        let ir = self.ir;
        let position = |node: NodeId| match ir[self.liveness.source(node)].kind {
            NodeKind::Local(local) if ir[local].kind != LocalKind::Variable => Some(local.0 as usize),
            // The receiver has no position, so nothing is known of it.
            NodeKind::This => Some(usize::MAX),
            _ => None,
        };
        ir.descendants(self.liveness.source(decider)).filter_map(position).collect()
    }

    fn stores(&self, local: LocalId) -> impl Iterator<Item = NodeId> {
        let ir = self.ir;
        ir.ids().filter(move |&node| match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Assign, &[target, _]) => ir[target].kind == NodeKind::Local(local),
            (kind, _) => kind == NodeKind::Declare(local),
        })
    }

    fn differ(&self, first: NodeId, second: NodeId) -> bool {
        let (Some(first), Some(second)) = (self.path(first), self.path(second)) else { return false };
        let is_known = |segment: &Segment| *segment != Segment::UnknownElement;
        first.iter().zip(&second).any(|(first, second)| first != second && is_known(first) && is_known(second))
    }

    /// Two structs are made on the spot, and differ in each of their resources.
    fn hold_other_resources(&self, first: NodeId, second: NodeId) -> bool {
        let ir = self.ir;
        let parts = [first, second].map(|value| {
            let made = self.liveness.source(value);
            if matches!(ir[made].kind, NodeKind::Construct | NodeKind::Aggregate) { ir.operands(made) } else { &[] }
        });
        let mut resources = parts[0].iter().zip(parts[1]).filter(|(part, _)| ir[**part].ty.is_resource()).peekable();
        resources.peek().is_some() && resources.all(|(first, second)| self.differ(*first, *second))
    }

    /// None unless the value is a shader parameter, or a part of one.
    fn path(&self, value: NodeId) -> Option<SmallVec<[Segment; 4]>> {
        let (ir, mut node, mut path) = (self.ir, value, SmallVec::new());
        loop {
            node = self.liveness.source(node);
            match (ir[node].kind, ir.operands(node)) {
                (NodeKind::Variable(variable), _) if self.scope.storage(variable.def) != Storage::Private => {
                    path.push(Segment::Member(variable));
                    path.reverse();
                    return Some(path);
                }
                (NodeKind::Field(field), [_]) => path.push(Segment::Member(field)),
                (NodeKind::Index, &[_, index]) => path.push(match self.scope.fold(ir, index).and_then(Ty::as_int) {
                    Some(index) => Segment::Element(index),
                    None if self.is_run_time(index) => Segment::RunTimeElement,
                    None => Segment::UnknownElement,
                }),
                (NodeKind::Deref, &[block]) if ir[block].ty.is_resource() => {}
                _ => return None,
            }
            node = ir.operands(node)[0];
        }
    }
}
