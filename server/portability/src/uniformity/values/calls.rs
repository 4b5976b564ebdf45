//! Calls of built-ins, which are inlined, and of the user's functions and accessors.

use capabilities::Target;
use semantics::ir::{CallStyle, Callee, NodeId, NodeKind};
use semantics::resource::{ResourceAccess, TypeClass};
use semantics::{DefRef, Known};
use syntax::ast::ItemKind;
use syntax::{Name, name};

use super::{State, Values};
use crate::needs::instance::Key;
use crate::needs::step::Access;
use crate::needs::summary::{accesses, is_inlined};
use crate::uniformity::graph::{Function, Kind, Output, RECEIVER, VertexId};
use crate::uniformity::{Collective, OriginKind, builtins};

/// Which of the functions that a node runs is meant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A function, constructor or getter.
    Reader,
    Setter,
}

impl Values<'_> {
    pub(super) fn call(&mut self, node: NodeId, callee: Callee, state: &mut State) -> VertexId {
        let (db, def) = (self.scope.db, callee.target.def);
        let is_requirement = def.parent(db).is_some_and(|parent| parent.kind(db) == ItemKind::Interface);
        if is_requirement
            && callee.style == CallStyle::Method
            && let Some(value) = self.dispatch(node, &self.written_operands(node, callee), state)
        {
            return value;
        }
        match self.callee(node, Role::Reader) {
            Some(key) if !def.is_builtin() || is_requirement => {
                self.call_function(node, callee.style, &self.written_operands(node, callee), key, state)
            }
            _ if def.is_builtin() => self.call_builtin(node, callee, state),
            // We do not know what its receiver holds, or only its setter runs.
            _ => {
                let value = self.arena.add(Kind::Opaque(node), &self.values_of(self.ir.operands(node)));
                if def.kind(db) != ItemKind::Subscript {
                    self.facts().effects.push(value);
                }
                let forgotten = self.arena.add(Kind::Opaque(node), &[]);
                for (_, place) in self.written_operands(node, callee) {
                    self.assign(place, forgotten, state);
                }
                value
            }
        }
    }

    fn callee(&self, node: NodeId, role: Role) -> Option<Key> {
        self.in_role(self.callees.get(&node)?, role)
    }

    pub(super) fn in_role(&self, keys: &[Key], role: Role) -> Option<Key> {
        let db = self.scope.db;
        keys.iter().copied().find(|key| {
            let item = key.instance(db).target.def.item(db);
            let is_setter = item.kind == ItemKind::Accessor && item.name.name == "set";
            item.kind != ItemKind::Variable && is_setter == (role == Role::Setter)
        })
    }

    /// Each with its position among the arguments.
    pub(super) fn written_operands(&self, node: NodeId, callee: Callee) -> Vec<(usize, NodeId)> {
        let first = usize::from(callee.style != CallStyle::Method);
        let operands = (first..).zip(self.ir.operands(node).iter().copied());
        operands.zip(accesses(self.scope, callee)).filter(|(_, access)| *access != Access::Get).map(|it| it.0).collect()
    }

    pub(super) fn call_function(
        &mut self,
        node: NodeId,
        style: CallStyle,
        written: &[(usize, NodeId)],
        key: Key,
        state: &mut State,
    ) -> VertexId {
        let is_inlined = self.is_inlined(key);
        let mut arguments = if style == CallStyle::Method { Vec::new() } else { vec![VertexId::UNDEFINED] };
        for &operand in self.ir.operands(node) {
            let value = self.value(operand);
            let is_taken_apart = is_inlined && self.has_known_parts(operand);
            arguments.push(if is_taken_apart { self.arena.add(Kind::Opaque(operand), &[value]) } else { value });
        }
        let call = self.invoke(node, key, &arguments);
        for &(position, place) in written {
            let value = self.arena.add(Kind::Output(Output::Argument(position)), &[call]);
            self.assign(place, value, state);
        }
        let result = self.arena.add(Kind::Output(Output::Result), &[call]);
        self.hold_results_of(result, node, key);
        result
    }

    fn is_inlined(&self, key: Key) -> bool {
        is_inlined(key.instance(self.scope.db).target.def.item(self.scope.db))
    }

    pub(super) fn invoke(&mut self, node: NodeId, key: Key, arguments: &[VertexId]) -> VertexId {
        let constants = self.is_inlined(key).then(|| arguments.iter().map(|it| self.arena.integer(*it)).collect());
        self.enter_function(
            node,
            Function::new(self.scope.db, key, constants, self.held_by(arguments), None),
            arguments,
        )
    }

    pub(super) fn enter_function(&mut self, node: NodeId, function: Function, arguments: &[VertexId]) -> VertexId {
        let call = self.arena.add(Kind::Call(function), arguments);
        self.facts().calls.push((node, call));
        self.recent.forget_globals();
        call
    }

    /// A getter, or the constructor of a conversion.
    pub(super) fn call_reader(&mut self, node: NodeId, arguments: &[VertexId]) -> VertexId {
        match self.callee(node, Role::Reader) {
            Some(key) => {
                let call = self.invoke(node, key, arguments);
                self.arena.add(Kind::Output(Output::Result), &[call])
            }
            None => self.arena.add(Kind::Opaque(node), arguments),
        }
    }

    pub(super) fn read_property(&mut self, node: NodeId, property: DefRef, receiver: &[VertexId]) -> VertexId {
        if !property.def.is_builtin() {
            self.call_reader(node, receiver)
        } else if builtins::is_varying(&property.def.name(self.scope.db)) {
            self.arena.add(Kind::Varying(OriginKind::Input, node), &[])
        } else {
            self.arena.add(Kind::Builtin(property), receiver)
        }
    }

    /// Writes a place that is no variable: a property, an element of a resource, or what a pointer leads to.
    pub(super) fn write_through(&mut self, place: NodeId, value: VertexId, state: &mut State) {
        let operands = self.ir.operands(place);
        let is_accessed = matches!(self.ir[place].kind, NodeKind::Property(_) | NodeKind::Call(_));
        match (self.callee(place, Role::Setter), operands.first()) {
            (Some(setter), Some(&receiver)) if is_accessed => {
                let arguments = [&self.values_of(operands), &[value][..]].concat();
                let call = self.invoke(place, setter, &arguments);
                let changed = self.arena.add(Kind::Output(Output::Argument(RECEIVER)), &[call]);
                crate::requires::deeper(|| self.assign(receiver, changed, state));
            }
            _ => self.write_outside(place, value),
        }
    }

    fn call_builtin(&mut self, node: NodeId, callee: Callee, state: &mut State) -> VertexId {
        let (ir, item) = (self.ir, self.scope.item(callee.target.def));
        let (name, ty, operands) = (item.name.name, ir[node].ty, ir.operands(node));
        let written = self.written_operands(node, callee);
        if item.kind == ItemKind::Function && name.starts_with(|it: char| it.is_ascii_punctuation() && it != '_') {
            return match written[..] {
                [(_, target)] => self.update(node, name, target, state),
                _ => self.operator(name, &self.values_of(operands), ty),
            };
        }
        match operands {
            &[value] if item.kind == ItemKind::Constructor => return self.convert(self.value(value), ty),
            _ if item.kind == ItemKind::Constructor && ty.is(Known::Vector) => return self.vector(operands, ty),
            _ => {}
        }

        let read = operands.iter().zip(accesses(self.scope, callee)).filter(|(_, access)| *access != Access::Set);
        let arguments: Vec<VertexId> = read.map(|(operand, _)| self.value(*operand)).collect();
        let collective = self.collective(node, callee.target);
        let touches_memory = self.touches_writable_memory(name, operands);
        let kind = match collective {
            Some(collective) => Kind::Collective(collective, callee.target),
            None if touches_memory => Kind::Varying(OriginKind::Writable, node),
            None if builtins::is_varying(&name) => Kind::Varying(OriginKind::Builtin, node),
            // A type test, or the size of an array.
            None if ty.as_scalar().is_some() && (name.starts_with("__is") || name == "getCount") => {
                return self.constant(node, Some(callee.target));
            }
            None => Kind::Builtin(callee.target),
        };
        let value = self.arena.add(kind, &arguments);
        if collective.is_some() {
            self.facts().calls.push((node, value));
        }
        let has_effect = collective.is_some_and(|it| it != Collective::Derivative)
            || touches_memory && item.kind != ItemKind::Subscript && !name.starts_with("Load")
            || ty.is_void() && written.is_empty();
        if has_effect {
            self.facts().effects.push(value);
        }
        if collective == Some(Collective::Barrier) {
            self.recent.forget_globals();
        } else if item.kind != ItemKind::Subscript {
            for (position, place) in written {
                let position = self.arena.add(Kind::Integer(position as i64), &[]);
                let output = self.arena.add(Kind::Builtin(callee.target), &[value, position]);
                self.assign(place, output, state);
            }
        }
        value
    }

    /// `+=`, `++` and their like.
    fn update(&mut self, node: NodeId, name: Name, target: NodeId, state: &mut State) -> VertexId {
        let ir = self.ir;
        let mut operands = self.values_of(ir.operands(node));
        let operator = match name.as_str() {
            "++" => name!("+"),
            "--" => name!("-"),
            name => Name::new(name.trim_end_matches('=')),
        };
        let is_step = operands.len() == 1;
        if is_step {
            operands.push(self.arena.add(Kind::Integer(1), &[]));
        }
        let value = self.operator(operator, &operands, ir[target].ty);
        self.assign(target, value, state);
        let is_postfix = is_step && ir[target].span.start == ir[node].span.start;
        if is_postfix { operands[0] } else { value }
    }

    fn collective(&self, node: NodeId, builtin: DefRef) -> Option<Collective> {
        let (db, target) = (self.scope.db, self.context.provides.target());
        let name = builtin.def.name(db);
        if target != Target::Wgsl {
            builtins::synchronises_group(&name).then_some(Collective::Barrier)
        } else if self.takes_derivatives.contains(&node) {
            Some(Collective::Derivative)
        } else {
            // One that WGSL lacks has an error of its own.
            let collective = builtins::collective(&name)?;
            crate::requires(db, builtin.def).is_available_on(target).then_some(collective)
        }
    }

    fn touches_writable_memory(&self, name: Name, operands: &[NodeId]) -> bool {
        let Some(&first) = operands.first() else { return false };
        let ty = self.specialised(self.ir[first].ty);
        let is_writable = ty.as_resource().is_some_and(|resource| resource.access != ResourceAccess::Read);
        let is_size = name == "GetDimensions" || name == "getCount" || name == "imageSize";
        is_writable && !is_size || ty.class() == Some(TypeClass::Atomic) || builtins::is_atomic(&name)
    }
}
