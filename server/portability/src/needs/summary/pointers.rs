//! Uses of pointers, in the forms that some target treats apart.

use semantics::ir::{Callee, LocalKind, Node, NodeId, NodeKind};
use semantics::resource::AddressSpace;
use semantics::{DefRef, Known, Ty};
use syntax::ast::{ItemKind, Keyword, Literal};
use syntax::name;

use super::{Builder, is_inlined};
use crate::needs::step::{Access, Effect, Operation, Step};

impl Builder<'_> {
    /// For each live expression of the user's.
    pub(super) fn pointer_access(&mut self, node: NodeId, access: Access) {
        let ir = self.ir;
        let operation = match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Call(callee), &[pointer, _])
                if callee.target.def.is_builtin()
                    && self.addressed(pointer).is_some_and(|place| ir[place].ty.is_resource())
                    && self.scope.name(callee.target.def) == "__subscript" =>
            {
                Operation::ElementPointerOffset
            }
            (NodeKind::Assign, &[target, _]) if self.is_stored_whole(target) => Operation::PointerStore,
            (NodeKind::Call(callee), &[target, ..])
                if callee.target.def.is_builtin()
                    && self.is_stored_whole(target)
                    && matches!(super::accesses(self.scope, callee).next(), Some(Access::Update | Access::Ref)) =>
            {
                Operation::PointerStore
            }
            (NodeKind::Convert { .. } | NodeKind::Call(_), &[pointer]) if self.is_cast(node, pointer) => {
                Operation::PointerCast
            }
            // The compiler folds such a variable away.
            (NodeKind::Declare(local), _) if self.liveness.only_value(local).is_some() => return,
            (NodeKind::Field(_), &[base]) if self.is_inside_pointee(base) => Operation::NestedPointerAccess,
            (NodeKind::Index, &[base, _])
                if access != Access::Set
                    && (self.is_pointee(base) || self.is_inside_pointee(base))
                    && !self.is_assigned_in_part(node) =>
            {
                Operation::NestedPointerAccess
            }
            (NodeKind::Construct, given) if self.omits_pointer(node, given.len()) => Operation::NullPointer,
            (
                NodeKind::Declare(_) | NodeKind::Assign | NodeKind::Return | NodeKind::Construct | NodeKind::Aggregate,
                operands,
            ) if operands.iter().any(|&operand| self.is_null(operand)) => Operation::NullPointer,
            _ => return,
        };
        self.effect(node, Effect::Operation(operation));
    }

    /// For a call of the user's function.
    pub(super) fn passed_addresses(&mut self, call: NodeId, callee: Callee) {
        let (ir, scope) = (self.ir, self.scope);
        let is_of_struct = |&argument: &NodeId| {
            // A pointer that names the variable's own address space has the right type.
            ir[argument].ty.as_pointer().is_some_and(|pointer| pointer.space == AddressSpace::Device)
                && self.addressed(argument).is_some_and(|place| !ir[place].ty.is_resource())
                && scope.kind_of(ir[argument].ty.element()) == Some(ItemKind::Struct)
                && !ir[argument].ty.element().is_builtin()
        };
        if ir.arguments(call).iter().any(is_of_struct) && !is_inlined(scope.item(callee.target.def)) {
            self.effect(call, Effect::Operation(Operation::StructAddressArgument));
        }
    }

    fn is_cast(&self, node: NodeId, operand: NodeId) -> bool {
        let ir = self.ir;
        let (Some(to), Some(from)) = (ir[node].ty.as_pointer(), ir[operand].ty.as_pointer()) else { return false };
        let is_conversion = match ir[node].kind {
            NodeKind::Call(callee) => self.scope.kind(callee.target.def) == ItemKind::Constructor,
            _ => true,
        };
        is_conversion && to.pointee != from.pointee && !to.pointee.has_params() && !from.pointee.has_params()
    }

    /// Notes the type of `value` at `node`.
    pub(super) fn typed(&mut self, node: NodeId, value: NodeId, ty: Ty) {
        if self.def.is_builtin() || self.addressed(value).is_none() {
            return self.ty(node, ty);
        }
        // SPIR-V gives such a pointer the storage class of its variable, whatever its type says.
        let elsewhere = self.nested(|this| this.ty(node, ty));
        self.push(node, Step::Targets(vec![(vec![name!("spirv")], Vec::new()), (vec![name!("default")], elsewhere)]));
    }

    /// If a pointer is the address of a variable or of a buffer's element, that variable or buffer.
    fn addressed(&self, pointer: NodeId) -> Option<NodeId> {
        let ir = self.ir;
        if !ir[pointer].ty.is(Known::Ptr) {
            return None;
        }
        let address = self.liveness.source(pointer);
        let is_address = match ir[address].kind {
            NodeKind::Call(callee) => callee.target.def.is_builtin() && callee.target.def.name(self.scope.db) == "&",
            kind => kind == NodeKind::Keyword(Keyword::GetAddress),
        };
        let (true, &[mut place]) = (is_address, ir.operands(address)) else { return None };
        loop {
            match (ir[place].kind, ir.operands(place)) {
                _ if ir[place].ty.is(Known::Ptr) => return None,
                _ if ir[place].ty.is_resource() => return Some(place),
                (NodeKind::Variable(_), _) => return Some(place),
                (NodeKind::Local(local), _) if ir[local].kind == LocalKind::Variable => return Some(place),
                (NodeKind::Field(_) | NodeKind::Index | NodeKind::Deref, &[whole, ..]) => place = whole,
                (NodeKind::Call(_), &[whole, ..]) if self.is_built_in_step(place) => place = whole,
                _ => return None,
            }
        }
    }

    /// It is the `row` of `row.xy = value`.
    fn is_assigned_in_part(&self, row: NodeId) -> bool {
        let (ir, mut around) = (self.ir, self.ancestors(row));
        let (Some(swizzle), Some(user)) = (around.next(), around.next()) else { return false };
        matches!(ir[swizzle].kind, NodeKind::Swizzle(_))
            && ir[user].kind == NodeKind::Assign
            && ir.operands(user)[0] == swizzle
    }

    /// The compiler passes a synthesised constructor `nullptr` for each pointer that is not given. It calls none for a
    /// cast from zero, whose zero is no operand.
    fn omits_pointer(&self, construction: NodeId, given: usize) -> bool {
        let is_null = |(field, ty): &(DefRef, Ty)| ty.is(Known::Ptr) && self.scope.item(field.def).value.is_none();
        let Node { ty, span, .. } = self.ir[construction];
        let is_zero = |node: &Node| matches!(node.kind, NodeKind::Literal(_)) && span.contains(node.anchor);
        self.scope.constructor_fields(ty).iter().skip(given).any(is_null)
            && (given > 0 || !self.ir.nodes.iter().any(is_zero))
    }

    fn is_null(&self, node: NodeId) -> bool {
        self.ir[self.ir.written(node)].kind == NodeKind::Literal(Literal::NullPtr)
    }

    /// The whole of what a pointer points to, or some components of that.
    fn is_stored_whole(&self, target: NodeId) -> bool {
        match (self.ir[target].kind, self.ir.operands(target)) {
            (NodeKind::Swizzle(_), &[vector]) => self.is_pointee(vector),
            _ => self.is_pointee(target),
        }
    }

    /// `*p`, `p[i]`, or the step through `p` in `p.field`.
    pub(super) fn is_pointee(&self, mut node: NodeId) -> bool {
        let ir = self.ir;
        while let (NodeKind::Call(_) | NodeKind::Deref, &[base, ..]) = (ir[node].kind, ir.operands(node)) {
            if !ir[base].ty.is(Known::Ref) {
                let pointer = ir[base].ty.as_pointer();
                return pointer.is_some_and(|it| it.space == AddressSpace::Device) && self.is_built_in_step(node);
            }
            node = base;
        }
        false
    }

    /// The user's own function may take a pointer first too.
    fn is_built_in_step(&self, node: NodeId) -> bool {
        match self.ir[node].kind {
            NodeKind::Call(callee) => {
                let name = callee.target.def.name(self.scope.db);
                callee.target.def.is_builtin() && matches!(name.as_str(), "*" | "__subscript")
            }
            _ => true,
        }
    }

    /// A field or an element of a pointee.
    fn is_inside_pointee(&self, node: NodeId) -> bool {
        let whole = crate::needs::liveness::root(self.ir, node);
        whole != node && self.is_pointee(whole)
    }
}
