//! Which resources an expression yields, and where a chosen one is used.

use semantics::binding::Storage;
use semantics::ir::{Callee, NodeId, NodeKind};
use semantics::{DefRef, List, Scope, Ty, TyKind};
use syntax::ast::ItemKind;

use super::{Body, Slot, Variable};
use crate::needs::step::{Access, Effect, Selection};
use crate::needs::summary::accesses;
use crate::needs::summary::choice::conditions::Inputs;
use crate::needs::summary::choice::held::{Compilers, Fork, Held, Segment};
use crate::needs::summary::choice::walk::{Call, Outcome, open_in};
use crate::needs::types;
use crate::requires::deeper;

impl Body<'_, '_> {
    pub(super) fn value(&mut self, node: NodeId) -> Held {
        if self.builder.liveness.is_constant(node) {
            return Held::Unknown;
        }
        let held = deeper(|| self.evaluate(node));
        if held != Held::Unknown && self.holds_resource(node) { held } else { Held::Unknown }
    }

    fn evaluate(&mut self, node: NodeId) -> Held {
        let (ir, scope) = (self.builder.ir, self.builder.scope);
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Local(local), _) => self.held_in(Slot::Local(local)),
            (NodeKind::This, _) => self.held_in(Slot::This),
            (NodeKind::Variable(variable), _) if scope.storage(variable.def) != Storage::Private => {
                Held::Bound([Segment::Member(variable.def)].into())
            }
            (NodeKind::Field(field), &[base]) => self.value(base).part(Segment::Member(field.def)),
            (NodeKind::Index, &[array, index]) => self.element(node, array, index),
            (NodeKind::Deref | NodeKind::Convert { .. }, &[block]) if types::is_block(ir[block].ty) => {
                let held = self.value(block);
                self.use_resource(node, ir[block].ty, &held, Compilers::all());
                held
            }
            (NodeKind::Assign, &[target, value]) => {
                let held = self.value(value);
                self.store(node, target, held.clone());
                held
            }
            (NodeKind::Select, &[condition, then, otherwise]) => {
                let (mut first, mut second) = (None, None);
                let open_for = self.branch(
                    condition,
                    |this| first = Some(this.value(then)),
                    |this| second = Some(this.value(otherwise)),
                );
                match (first, second) {
                    (Some(first), Some(second)) => {
                        first.or(&second, Fork { place: self.builder.place(node), open_for })
                    }
                    (first, second) => first.or(second).unwrap_or_default(),
                }
            }
            (NodeKind::Construct | NodeKind::Aggregate, parts) => self.assembled(ir[node].ty, parts),
            (NodeKind::Call(callee), operands) => self.invocation(node, callee, operands),
            (NodeKind::Lambda, _) => Held::Unknown,
            (_, operands) => {
                operands.iter().for_each(|&operand| _ = self.value(operand));
                Held::Unknown
            }
        }
    }

    fn element(&mut self, node: NodeId, array: NodeId, index: NodeId) -> Held {
        let held = self.value(array);
        self.value(index);
        let (Held::Assembled { parts, .. }, true) = (&held, self.segment(index).is_open_element()) else {
            return held.part(self.segment(index));
        };
        let open_for = self.builder.open_for(index, &self.call.inputs) & self.position.kept_by;
        let (place, ty) = (self.builder.place(node), self.builder.ir[node].ty);
        // slangc keeps the array even if its elements are all the same.
        if open_for.contains(Compilers::SLANGC) && ty.resource_kind().is_some() {
            self.note(node, place, Effect::Chosen(self.specialised(ty), Selection::LocalArray));
        }
        let fork = Fork { place, open_for: open_for & Compilers::DXC };
        parts.iter().map(|(_, part)| part.clone()).reduce(|first, second| first.or(&second, fork)).unwrap_or_default()
    }

    fn segment(&self, index: NodeId) -> Segment {
        match self.builder.scope.fold(self.builder.ir, self.builder.liveness.source(index)).and_then(Ty::as_int) {
            Some(index) => Segment::Element(index),
            None if self.builder.is_run_time(index) => Segment::RunTimeElement,
            None => Segment::UnknownElement,
        }
    }

    fn assembled(&mut self, ty: Ty, parts: &[NodeId]) -> Held {
        let (ir, scope) = (self.builder.ir, self.builder.scope);
        let values: Vec<Held> = parts.iter().map(|&part| self.value(part)).collect();
        if values.iter().all(|value| *value == Held::Unknown) {
            return Held::Unknown;
        }
        if ty.as_array().is_some() {
            return Held::assembled((0..).map(Segment::Element).zip(values));
        }
        // A constructor may leave out the fields that are less visible than their struct.
        let fields = scope.fields(ty);
        if fields.len() != parts.len() || fields.iter().zip(parts).any(|((_, ty), part)| *ty != ir[*part].ty) {
            return Held::Unknown;
        }
        Held::assembled(fields.iter().map(|(field, _)| Segment::Member(field.def)).zip(values))
    }

    /// `node` gives `target` a new value.
    fn store(&mut self, node: NodeId, mut target: NodeId, held: Held) {
        let (ir, mut path) = (self.builder.ir, Vec::new());
        let is_tracked = self.holds_resource(target);
        let slot = loop {
            match (ir[target].kind, ir.operands(target)) {
                (NodeKind::Local(local), _) => break Slot::Local(local),
                (NodeKind::This, _) => break Slot::This,
                (NodeKind::Field(field), [_]) => path.push(Segment::Member(field.def)),
                (NodeKind::Index, &[_, index]) => {
                    self.value(index);
                    path.push(self.segment(index));
                }
                (NodeKind::Swizzle(_), [_]) => {}
                _ => {
                    self.value(target);
                    return;
                }
            }
            target = ir.operands(target)[0];
        };
        if is_tracked {
            path.reverse();
            self.set(slot, Variable { held: self.held_in(slot).with(&path, held), store: Some(node) });
        }
    }

    fn invocation(&mut self, node: NodeId, callee: Callee, operands: &[NodeId]) -> Held {
        let (ir, scope) = (self.builder.ir, self.builder.scope);
        let mut values: Vec<Held> = operands.iter().map(|&operand| self.value(operand)).collect();
        // DXC inlines the user's function, and so sees whether that uses it.
        let users = if callee.target.def.is_builtin() { Compilers::all() } else { Compilers::SLANGC };
        for ((&operand, held), access) in operands.iter().zip(&values).zip(accesses(scope, callee)) {
            if access != Access::Set {
                self.use_resource(node, ir[operand].ty, held, users);
            }
        }
        let receivers = operands.len() - ir.arguments(node).len();
        let mut outcome = Outcome::default();
        if let Some(function) = self.body_run_by(callee) {
            let at_least = open_in(scope.db, function.def);
            let open_for = |value: NodeId| self.builder.varies_for(value, &self.call.inputs) | at_least;
            let inputs = Inputs {
                receiver: ir.receiver(node).map_or(at_least, open_for),
                arguments: ir.arguments(node).iter().copied().map(open_for).collect(),
            };
            if receivers == 0 {
                values.insert(0, Held::Unknown);
            }
            let kept_by = if self.counts(node) { self.position.kept_by } else { Compilers::empty() };
            outcome = self.walk.call(Call { function, operands: values, inputs, kept_by });
        }
        for (position, (&operand, access)) in operands.iter().zip(accesses(scope, callee)).enumerate() {
            let held = outcome.operands.get(position + 1 - receivers).cloned().unwrap_or_default();
            if access != Access::Get && self.holds_resource(operand) && !callee.target.def.is_builtin() {
                self.store(node, operand, held);
            }
        }
        outcome.result
    }

    fn use_resource(&mut self, user: NodeId, ty: Ty, held: &Held, users: Compilers) {
        let Held::Either(fork) = held else { return };
        let ty = self.specialised(ty);
        if ty.resource_kind().is_none() {
            return;
        }
        let open_for = fork.open_for & self.position.kept_by & users;
        if open_for.contains(Compilers::SLANGC) {
            self.note(user, fork.place, Effect::Chosen(ty, Selection::Variable));
        }
        if open_for.contains(Compilers::DXC) {
            self.note(user, fork.place, Effect::Chosen(ty, Selection::Declaration));
        }
    }

    pub(super) fn moves_resource(&self, node: NodeId) -> bool {
        let ir = self.builder.ir;
        matches!(ir[node].kind, NodeKind::Assign | NodeKind::Select | NodeKind::Return)
            && ir.operands(node).last().is_some_and(|&value| self.holds_resource(value))
    }

    fn holds_resource(&self, node: NodeId) -> bool {
        types::holds_resource(self.builder.scope, self.specialised(self.builder.ir[node].ty))
    }

    /// The user's body that a call runs, if that is known and takes its arguments one by one.
    fn body_run_by(&self, callee: Callee) -> Option<DefRef> {
        let scope = self.builder.scope;
        if callee.target.def.is_builtin() {
            return None;
        }
        let args: List = callee.target.args.iter().map(|argument| self.specialised(*argument)).collect();
        if args.iter().any(|argument| matches!(argument.kind(), TyKind::Pack(_)) || !types::is_bounded(*argument)) {
            return None;
        }
        let mut target = DefRef { args, ..callee.target };
        if scope.parent(target.def).is_some_and(|parent| scope.kind(parent) == ItemKind::Interface) {
            if args.iter().any(|argument| argument.has_params() || scope.is_interface(*argument)) {
                return None;
            }
            target = Scope::of_module(scope.db, self.walk.module).implementation(target)?;
        }
        target.def = scope.definition(target.def);
        (!target.def.is_builtin() && scope.item(target.def).has_body).then_some(target)
    }
}
