//! Calls whose function the callee's name does not give: through an interface, of a lambda, and of a derivative.
//!
//! The compiler follows which types reach each value of an interface. Where there are several, it keeps a tag beside
//! the data, in one struct, and switches on that.

use std::ops::Range;

use semantics::ir::{Callee, LocalId, NodeId, NodeKind};
use semantics::{Known, Part, TyKind};
use syntax::ast::Keyword;

use super::calls::Role;
use super::{State, Values};
use crate::needs::instance::{Key, implementations};
use crate::needs::liveness::Liveness;
use crate::uniformity::graph::{Function, Held, Kind, Output, VertexId};

impl Values<'_> {
    pub(super) fn hold(&mut self, value: VertexId, held: Held) {
        let all = self.held.entry(value).or_default();
        if !all.contains(&held) {
            all.push(held);
        }
    }

    pub(super) fn inherit_held(&mut self, value: VertexId, sources: &[VertexId]) {
        for (_, held) in self.held_by(sources) {
            self.hold(value, held);
        }
    }

    /// Each with the position of its value.
    pub(super) fn held_by(&self, values: &[VertexId]) -> Vec<(usize, Held)> {
        let mut all = Vec::new();
        for (position, value) in values.iter().enumerate() {
            all.extend(self.held.get(value).into_iter().flatten().map(|&held| (position, held)));
        }
        all
    }

    /// A conversion to an interface.
    pub(super) fn erase(&mut self, node: NodeId, value: VertexId) -> VertexId {
        let erased = self.arena.add(Kind::Mixture(node), &[value]);
        let ty = self.specialised(self.ir[self.ir.operands(node)[0]].ty);
        if ty.as_named().is_some() && !self.scope.is_interface(ty) {
            self.hold(erased, Held::Type(ty));
        } else {
            self.inherit_held(erased, &[value]);
        }
        erased
    }

    /// The types that a function's `return` statements convert to an interface. A constant may rule one out if the
    /// function is generic.
    pub(super) fn hold_results_of(&mut self, result: VertexId, call: NodeId, callee: Key) {
        let (db, target) = (self.scope.db, callee.instance(self.scope.db).target);
        if !self.scope.is_interface(self.ir[call].ty) || !target.args.is_empty() {
            return;
        }
        let ir = target.def.body_ir(db);
        let liveness = Liveness::of(db, target.def, Part::Body);
        for statement in ir.ids().filter(|&node| ir[node].kind == NodeKind::Return) {
            let Some(&value) = ir.operands(statement).first() else { continue };
            let ty = ir[liveness.source(value)].ty;
            if ty.as_named().is_some() && !self.scope.is_interface(ty) && self.scope.conforms(ty, self.ir[call].ty) {
                self.hold(result, Held::Type(ty));
            }
        }
    }

    /// The compiler copies all that it captures into one struct.
    pub(super) fn lambda(&mut self, node: NodeId, state: &State) -> VertexId {
        let (ir, mut captured) = (self.ir, Vec::new());
        for part in ir.captures(node) {
            match ir[part].kind {
                NodeKind::Local(local) => captured.extend(state.get(local.0 as usize)),
                _ => captured.extend(state.get(self.this_slot())),
            }
        }
        let closure = self.arena.add(Kind::Mixture(node), &captured);
        self.hold(closure, Held::Lambda(self.function.key(self.scope.db), node));
        closure
    }

    /// They are the first locals that it declares.
    pub(super) fn parameters_of_lambda(&self, lambda: NodeId) -> Range<usize> {
        let (ir, count) = (self.ir, self.ir.locals.len());
        let is_own = |slot: &usize| ir.declares(lambda, LocalId(*slot as u32));
        match ((0..count).find(is_own), ir[lambda].ty.kind()) {
            (Some(first), TyKind::Lambda { params, .. }) => first..count.min(first + params.len()),
            _ => count..count,
        }
    }

    pub(super) fn call_indirectly(&mut self, node: NodeId, state: &mut State) -> VertexId {
        let unknown = self.arena.add(Kind::Opaque(node), &self.values_of(self.ir.operands(node)));
        self.dispatch(node, &[], state).unwrap_or(unknown)
    }

    /// Calls the function of all that the first operand may hold. None if nothing is known of that.
    pub(super) fn dispatch(
        &mut self,
        node: NodeId,
        written: &[(usize, NodeId)],
        state: &mut State,
    ) -> Option<VertexId> {
        let (db, operands) = (self.scope.db, self.ir.operands(node));
        let (receiver, arguments) = (*operands.first()?, self.values_of(operands));
        let (candidates, mut calls) = (self.held.get(&arguments[0])?.clone(), Vec::new());
        for &held in &candidates {
            match held {
                Held::Type(ty) => {
                    let key = self.in_role(&implementations(db, self.function.key(db), node, ty), Role::Reader);
                    calls.extend(key.map(|key| self.invoke(node, key, &arguments)));
                }
                Held::Lambda(key, lambda) => {
                    let mut held = self.held_by(&arguments);
                    held.retain(|(position, _)| *position > 0);
                    calls.push(self.enter_function(node, Function::new(db, key, None, held, Some(lambda)), &arguments));
                }
            }
        }
        if calls.is_empty() {
            return None;
        }
        let tag = (candidates.len() > 1).then_some(arguments[0]);
        self.facts().dispatches.extend(tag.map(|tag| (node, (receiver, tag))));
        for &(position, place) in written {
            let value = self.either_output(node, &calls, Output::Argument(position), tag);
            self.inherit_held(value, &[self.value(place)]);
            self.assign(place, value, state);
        }
        Some(self.either_output(node, &calls, Output::Result, tag))
    }

    fn either_output(&mut self, node: NodeId, calls: &[VertexId], output: Output, tag: Option<VertexId>) -> VertexId {
        let mut values: Vec<VertexId> =
            calls.iter().map(|&call| self.arena.add(Kind::Output(output), &[call])).collect();
        values.extend(tag);
        self.arena.add(Kind::Mixture(node), &values)
    }

    /// A forward derivative does all that its function does, on pairs. A backward one that the compiler derives keeps
    /// only what the gradients need, so its body is not followed.
    pub(super) fn call_derivative(
        &mut self,
        node: NodeId,
        keyword: Keyword,
        callee: Callee,
        state: &mut State,
    ) -> VertexId {
        let (db, ir, operands) = (self.scope.db, self.ir, self.ir.operands(node));
        let keys = self.callees.get(&node).cloned().unwrap_or_default();
        if let (Keyword::FwdDiff, Some(&key)) = (keyword, keys.first()) {
            return self.call_function(node, callee.style, &self.written_operands(node, callee), key, state);
        }
        let first = usize::from(ir.receiver(node).is_none());
        let is_pair =
            |(_, operand): &(usize, NodeId)| ir[*operand].ty.is(Known::DifferentialPair) && ir[*operand].is_place;
        let pairs: Vec<(usize, NodeId)> = (first..).zip(operands.iter().copied()).filter(is_pair).collect();
        let primal = self.scope.definition(callee.target.def);
        match (keyword, keys.into_iter().find(|key| key.instance(db).target.def != primal)) {
            (Keyword::BwdDiff, Some(own)) => return self.call_function(node, callee.style, &pairs, own, state),
            (Keyword::BwdDiff, None) => {
                let has_result = !self.scope.signature(callee.target.def).result.is_void();
                let seed = Vec::from_iter(
                    operands.last().copied().filter(|last| has_result && !ir[*last].ty.is(Known::DifferentialPair)),
                );
                for (_, pair) in pairs {
                    let value = self.arena.add(Kind::Mixture(pair), &self.values_of(&[&[pair], &seed[..]].concat()));
                    self.assign(pair, value, state);
                }
            }
            _ => {}
        }
        self.arena.add(Kind::Opaque(node), &self.values_of(operands))
    }
}
