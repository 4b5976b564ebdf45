//! Stores to several components of a vector, and tests of them all, in the forms that the compiler gets wrong.

use semantics::Known;
use semantics::ir::{LocalKind, NodeId, NodeKind};
use semantics::resource::ResourceKind;
use syntax::ast::{ItemKind, Modifiers};

use super::{Builder, is_inlined};
use crate::needs::step::{Access, DeviceMemory, Effect, Operation};

impl Builder<'_> {
    /// For a swizzle of `vector`.
    pub(super) fn swizzled_store(&mut self, node: NodeId, vector: NodeId, access: Access) {
        let ir = self.ir;
        if access == Access::Get || self.def.is_builtin() || !ir[node].ty.is(Known::Vector) {
            return;
        }
        match (ir[vector].kind, ir.operands(vector)) {
            (NodeKind::Swizzle(_), &[whole]) if ir[whole].ty.is(Known::Vector) => {
                self.effect(node, Effect::Operation(Operation::NestedSwizzleStore));
            }
            (NodeKind::Index, &[matrix, _]) if ir[matrix].ty.is(Known::Matrix) => {
                if let Some(memory) = self.device_memory(matrix) {
                    self.effect(node, Effect::RowPartStore(ir[matrix].ty, memory));
                }
            }
            _ => {}
        }
    }

    /// Where a place lies, unless that is in a variable.
    pub(super) fn device_memory(&self, mut place: NodeId) -> Option<DeviceMemory> {
        let ir = self.ir;
        loop {
            if ir[place].ty.resource_kind() == Some(ResourceKind::StructuredBuffer) {
                return Some(DeviceMemory::StructuredBuffer);
            }
            if self.is_pointee(place) {
                return Some(DeviceMemory::Pointee);
            }
            match ir[place].kind {
                NodeKind::Field(_) | NodeKind::Index | NodeKind::Deref => {}
                NodeKind::Call(callee) if callee.target.def.is_builtin() => {}
                _ => return None,
            }
            place = *ir.operands(place).first()?;
        }
    }

    /// For `&&`, `||`, `and` or `or`. The compiler writes both operands as arguments, the second first. WGSL then reads
    /// `v < high, v > low` as a name with generic arguments.
    pub(super) fn range_test(&mut self, node: NodeId, operands: [NodeId; 2]) {
        let ir = self.ir;
        let comparison = |operand: NodeId| match (ir[operand].kind, ir.operands(operand)) {
            (NodeKind::Operator(operator), &[value, _]) => Some((operator.as_str(), value)),
            _ => None,
        };
        if ir[node].ty.is(Known::Vector)
            && let [Some((">" | ">=", first)), Some(("<", second))] = operands.map(comparison)
            && ir.descendants(first).map(|it| ir[it].kind).eq(ir.descendants(second).map(|it| ir[it].kind))
            && self.is_named_when_shared(second)
        {
            self.effect(node, Effect::Operation(Operation::VectorRangeTest));
        }
    }

    /// The compiler gives a name to a value that it computes once and uses twice. It repeats a load, in parentheses.
    fn is_named_when_shared(&self, value: NodeId) -> bool {
        let (ir, scope, source) = (self.ir, self.scope, self.liveness.source(value));
        match ir[source].kind {
            _ if self.liveness.is_constant(source) || ir[source].ty != ir[value].ty => false,
            NodeKind::Local(local) => match ir[local].kind {
                LocalKind::Param(function, index) if self.is_entry_point() => {
                    scope.parameter_bindings(function, index as usize).system_value().is_some()
                }
                LocalKind::Param(function, index) => {
                    scope.parameter_bindings(function, index as usize).semantic().is_none()
                        && !ir[local].modifiers.intersects(Modifiers::OUT | Modifiers::INOUT | Modifiers::UNIFORM)
                        && !is_inlined(scope.item(function))
                }
                _ => true,
            },
            NodeKind::Call(callee) => {
                scope.kind(callee.target.def) != ItemKind::Subscript
                    && callee.target.def.is_builtin()
                    && !ir.operands(source).iter().any(|&operand| ir[operand].ty.is_resource())
            }
            NodeKind::Operator(_) | NodeKind::Swizzle(_) | NodeKind::Convert { .. } => true,
            _ => false,
        }
    }
}
