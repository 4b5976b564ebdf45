//! The values that the generated code keeps whole, where the compiler dissolves most into their parts.

use semantics::binding::Storage;
use semantics::ir::{Callee, NodeId, NodeKind};

use super::{Builder, accesses, is_inlined};
use crate::needs::liveness::root;
use crate::needs::step::{Access, Effect, Operation};
use crate::needs::types;

/// No target refuses a variable of this many bytes.
const SMALL_VARIABLE: i64 = 1 << 16;

impl Builder<'_> {
    /// For a call of the user's function.
    pub(super) fn passed_structs(&mut self, call: NodeId, callee: Callee) {
        let ir = self.ir;
        let mut effects = Vec::new();
        for (&value, access) in ir.operands(call).iter().chain([&call]).zip(accesses(self.scope, callee)) {
            effects.extend(types::stage_structs(self.scope, ir[value].ty).iter().copied().map(Effect::StageStruct));
            if access == Access::Get && self.is_struct_with_atomic(value) {
                effects.push(Effect::Operation(Operation::AtomicCopy));
            }
        }
        if effects.is_empty() || is_inlined(self.scope.item(callee.target.def)) {
            return;
        }
        // The compiler may find that the function has no effect.
        let is_used = |user: NodeId| self.liveness.is_live(user) && ir[user].kind != NodeKind::Block;
        if ir[call].ty.is_void() || self.ancestors(call).next().is_some_and(is_used) {
            effects.into_iter().for_each(|effect| self.effect(call, effect));
        }
    }

    /// For an assignment.
    pub(super) fn assigned_struct(&mut self, node: NodeId, target: NodeId) {
        if self.is_struct_with_atomic(target) && !self.is_in_local(target) {
            self.effect(node, Effect::Operation(Operation::AtomicCopy));
        }
    }

    fn is_struct_with_atomic(&self, value: NodeId) -> bool {
        let ty = self.ir[value].ty;
        !self.def.is_builtin()
            && ty.as_named().is_some_and(|named| !named.def.is_builtin())
            && types::holds_atomic(self.scope, ty)
    }

    /// For a call of a synthesised constructor, which is not inlined.
    pub(super) fn constructed_struct(&mut self, node: NodeId) {
        self.kept_struct(node, node);
    }

    /// For a field. A variable stays whole if a part of it is changed.
    pub(super) fn changed_struct(&mut self, field: NodeId, access: Access) {
        let whole = root(self.ir, field);
        if access != Access::Get && matches!(self.ir[whole].kind, NodeKind::Local(_) | NodeKind::Variable(_)) {
            self.kept_struct(field, whole);
        }
    }

    fn kept_struct(&mut self, node: NodeId, value: NodeId) {
        if self.def.is_builtin() || self.kept_types.contains(&self.ir[value].ty) {
            return;
        }
        self.kept_types.push(self.ir[value].ty);
        for &ty in types::stage_structs(self.scope, self.ir[value].ty) {
            self.effect(node, Effect::StageStruct(ty));
        }
    }

    /// For an element. An array stays whole if its index is no constant.
    pub(super) fn large_variable(&mut self, element: NodeId, [array, index]: [NodeId; 2]) {
        let (ir, whole) = (self.ir, root(self.ir, array));
        if self.def.is_builtin() || ir[array].ty.as_array().is_none() || self.liveness.is_constant(index) {
            return;
        }
        let is_private = match ir[whole].kind {
            NodeKind::Variable(variable) => self.scope.storage(variable.def) == Storage::Private,
            _ => self.is_in_local(whole),
        };
        if is_private
            && let Some((bytes, _)) = self.scope.natural_layout(ir[whole].ty)
            && bytes > SMALL_VARIABLE
        {
            self.effect(element, Effect::LargeVariable(bytes.try_into().unwrap_or(u32::MAX)));
        }
    }
}
