//! Structs and arrays that are copied whole out of a buffer, where they have a layout of their own.

use semantics::binding::Storage;
use semantics::ir::{Callee, LocalKind, NodeId, NodeKind};
use semantics::resource::ResourceKind;
use semantics::{Db, DefKey, Direction, Known, Scope, Ty};
use syntax::ast::{ItemKind, Modifiers};

use super::{Builder, is_inlined};
use crate::needs::step::{DeviceMemory, Effect, Operation, UniformBuffer};
use crate::needs::types::{self, Pointees};

/// The compiler converts a longer array in a loop, and a shorter one element by element.
const LONGEST_UNROLLED_ARRAY: i64 = 32;
/// The compiler loads an argument of more bytes than these in the callee.
const LARGEST_ARGUMENT: i64 = 128;
/// The same for an argument with an array in it.
const LARGEST_ARGUMENT_WITH_ARRAY: i64 = 16;

impl Builder<'_> {
    /// For an assignment, a declaration or a `return`.
    pub(super) fn copied_value(&mut self, node: NodeId) {
        let ir = self.ir;
        let Some(&value) = ir.operands(node).last().filter(|_| !self.def.is_builtin()) else { return };
        if self.value_stored_in_buffer(node).is_some() {
            self.stored_value(node, value);
        } else if has_padded_elements(ir[value].ty)
            && self.is_kept_in_memory(node)
            && self.uniform_buffer(value).is_some()
        {
            self.effect(node, Effect::Operation(Operation::PaddedArrayCopy));
        }
    }

    /// For a call.
    pub(super) fn copied_arguments(&mut self, call: NodeId, callee: Callee) {
        let (db, ir, function) = (self.scope.db, self.ir, callee.target.def);
        if self.def.is_builtin() {
            return;
        }
        if function.is_builtin() {
            if let Some(value) = self.value_stored_in_buffer(call) {
                self.stored_value(call, value);
            }
            return;
        }
        for (position, &argument) in (0..).zip(ir.arguments(call)) {
            if self.is_composite(argument)
                && self.uniform_buffer(argument).is_some()
                && stored_parameters(db, DefKey::new(db, function)).contains(&position)
            {
                self.stored_value(call, argument);
            }
        }
        let signature = self.scope.signature(function);
        let by_value = ir.arguments(call).iter().zip(&signature.params).filter(|(_, it)| it.direction == Direction::In);
        if !is_inlined(self.scope.item(function)) {
            self.passed_values(call, ir.receiver(call).into_iter().chain(by_value.map(|(&argument, _)| argument)));
        }
    }

    /// For the operands that a function of the user's, or a synthesised constructor, takes by value.
    pub(super) fn passed_values(&mut self, call: NodeId, mut values: impl Iterator<Item = NodeId>) {
        if values.any(|value| self.is_loaded_from_bytes(value) && self.is_large(value)) {
            self.effect(call, Effect::Operation(Operation::LargeLoadedArgument));
        }
    }

    fn stored_value(&mut self, node: NodeId, value: NodeId) {
        if let Some(buffer) = self.uniform_buffer(value) {
            self.effect(node, Effect::UniformStore(self.ir[value].ty, buffer));
        }
    }

    /// The struct or array that an assignment or `Append` writes to a structured buffer.
    fn value_stored_in_buffer(&self, node: NodeId) -> Option<NodeId> {
        let ir = self.ir;
        let &[target, value] = ir.operands(node) else { return None };
        let is_store = match ir[node].kind {
            NodeKind::Call(callee) => callee.target.def.is_builtin() && self.scope.name(callee.target.def) == "Append",
            kind => kind == NodeKind::Assign,
        };
        let is_buffered = || self.device_memory(target) == Some(DeviceMemory::StructuredBuffer);
        (is_store && self.is_composite(value) && is_buffered()).then_some(value)
    }

    /// The compiler dissolves a variable that has one value only.
    fn is_kept_in_memory(&self, copy: NodeId) -> bool {
        let ir = self.ir;
        match (ir[copy].kind, ir.operands(copy)) {
            (NodeKind::Declare(local), _) => self.liveness.only_value(local).is_none(),
            (NodeKind::Assign, &[target, _]) => match ir[target].kind {
                NodeKind::Local(local) => self.liveness.only_value(local).is_none(),
                _ => true,
            },
            _ => !is_inlined(self.scope.item(self.def)),
        }
    }

    /// It is a struct of the user's that has fields, or an array of those or of matrices.
    fn is_composite(&self, value: NodeId) -> bool {
        let (ty, element) = (self.ir[value].ty, self.ir[value].ty.without_arrays());
        match element.as_named() {
            Some(named) if named.def.is_builtin() => element != ty && element.is(Known::Matrix),
            Some(named) => {
                !self.scope.instance_variables(named.def).is_empty() && self.scope.kind(named.def) == ItemKind::Struct
            }
            None => false,
        }
    }

    fn is_large(&self, value: NodeId) -> bool {
        let ty = self.ir[value].ty;
        let Some((bytes, _)) = self.scope.natural_layout(ty) else { return false };
        let has_array =
            || types::parts(self.scope, ty, Pointees::Excluded).iter().any(|part| part.as_array().is_some());
        bytes > LARGEST_ARGUMENT || bytes > LARGEST_ARGUMENT_WITH_ARRAY && has_array()
    }

    /// The value of which a node is a field or an element, through the variables that have one value only.
    pub(super) fn whole(&self, node: NodeId) -> NodeId {
        let mut part = self.liveness.source(node);
        while let (NodeKind::Field(_) | NodeKind::Index, &[whole, ..]) = (self.ir[part].kind, self.ir.operands(part)) {
            part = self.liveness.source(whole);
        }
        part
    }

    /// It is what `Load<T>` gives of a global byte buffer, or a part of that.
    fn is_loaded_from_bytes(&self, value: NodeId) -> bool {
        let ir = self.ir;
        if ir[value].ty.element_scalar().is_some() {
            return false;
        }
        let load = self.whole(value);
        let (Some(callee), Some(buffer)) = (ir.callee(load), ir.receiver(load)) else { return false };
        if !callee.target.def.is_builtin() || ir[buffer].ty.resource_kind() != Some(ResourceKind::ByteAddressBuffer) {
            return false;
        }
        let mut holder = self.whole(buffer);
        if let (NodeKind::Deref, &[block]) = (ir[holder].kind, ir.operands(holder)) {
            holder = block;
        }
        matches!(ir[holder].kind, NodeKind::Variable(it) if self.scope.storage(it.def) != Storage::Private)
            && !ir[holder].ty.is(Known::DescriptorHandle)
    }

    /// None unless the value is uniform data as it lies in its buffer.
    pub(super) fn uniform_buffer(&self, value: NodeId) -> Option<UniformBuffer> {
        let (ir, scope, whole) = (self.ir, self.scope, self.whole(value));
        let kind = match (ir[whole].kind, ir.operands(whole)) {
            _ if types::holds_resource(scope, ir[value].ty) => return None,
            _ if types::is_block(ir[whole].ty) => ir[whole].ty.resource_kind()?,
            (NodeKind::Deref, &[block]) => ir[block].ty.resource_kind()?,
            (NodeKind::Variable(variable), _) => match scope.storage(variable.def) {
                Storage::BlockMember(block) => scope.implicit_buffer(block)?.kind,
                Storage::Uniform => {
                    scope.implicit_buffer(variable.def).map_or(ResourceKind::ConstantBuffer, |it| it.kind)
                }
                _ => return None,
            },
            (NodeKind::Local(local), _) if self.liveness.is_changed(local) => return None,
            (NodeKind::Local(local), _)
                if ir[local].modifiers.contains(Modifiers::UNIFORM) && self.is_entry_point() =>
            {
                ResourceKind::ConstantBuffer
            }
            _ => return None,
        };
        match kind {
            ResourceKind::ConstantBuffer => Some(UniformBuffer::Constant),
            ResourceKind::ParameterBlock => Some(UniformBuffer::ParameterBlock),
            _ => None,
        }
    }
}

/// The positions of those that a function writes to a structured buffer unchanged. The query shields callers from other
/// edits to its body.
#[salsa::tracked(returns(deref))]
fn stored_parameters(db: &dyn Db, key: DefKey) -> Vec<u32> {
    let builder = Builder::new(Scope::of(db, key.def(db)), key.def(db));
    let (ir, liveness) = (builder.ir, builder.liveness);
    let mut positions = Vec::new();
    for node in ir.ids().filter(|&node| liveness.is_live(node)) {
        if let Some(value) = builder.value_stored_in_buffer(node)
            && let NodeKind::Local(local) = ir[liveness.source(value)].kind
            && let LocalKind::Param(_, position) = ir[local].kind
            && !liveness.is_changed(local)
        {
            positions.push(position);
        }
    }
    positions
}

/// Whether the compiler widens each element of an array to a row of a constant buffer, and narrows them one by one.
fn has_padded_elements(ty: Ty) -> bool {
    let Some((element, length)) = ty.as_array() else { return false };
    element.as_scalar().is_some()
        && length.as_int().is_some_and(|length| (2..=LONGEST_UNROLLED_ARRAY).contains(&length))
}
