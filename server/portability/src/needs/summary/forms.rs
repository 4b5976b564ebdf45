//! Forms of expression that some target treats apart, noted where the user writes them.

use semantics::ir::{LocalKind, NodeId, NodeKind};
use semantics::resource::{AddressSpace, ResourceKind};
use semantics::{DefRef, Known, Shape, Ty, TyKind};
use syntax::ast::{ItemKind, Modifiers, Scalar};

use super::Builder;
use crate::needs::liveness::root;
use crate::needs::step::{Access, Effect, Operation, ResourceDeclaration, Step};

impl Builder<'_> {
    pub(super) fn operator(&mut self, node: NodeId, operator: &str, operands: &[NodeId]) {
        let ir = self.ir;
        let Some(&last) = operands.last().filter(|_| !self.def.is_builtin()) else { return };
        let is_half_vector = |ty: Ty| ty.is(Known::Vector) && ty.element_scalar() == Some(Scalar::Half);
        let operation = match operator {
            "/" | "/=" if matches!(ir[ir.written(last)].ty.shape().1, Shape::Matrix { .. }) => {
                Operation::MatrixDivision
            }
            "==" | "!=" | "<" | "<=" | ">" | ">=" if ir[last].ty.is(Known::Ptr) => Operation::PointerComparison,
            _ if operator.starts_with(['+', '-', '*', '/', '<', '>'])
                && is_half_vector(ir[last].ty)
                && is_half_vector(ir[operands[0]].ty) =>
            {
                Operation::HalfVectorOperator
            }
            _ => return,
        };
        self.effect(node, Effect::Operation(operation));
    }

    pub(super) fn texel_part(&mut self, node: NodeId, whole: NodeId, access: Access) {
        let operation = match access {
            Access::Set => Operation::TexelPart,
            Access::Update => Operation::TexelPartUpdate,
            Access::Get | Access::Ref => return,
        };
        if let (NodeKind::Call(callee), &[texture, ..]) = (self.ir[whole].kind, self.ir.operands(whole))
            && self.ir[texture].ty.is(Known::Texture)
            && self.ir[whole].ty.is(Known::Vector)
            && self.scope.item(callee.target.def).kind == ItemKind::Subscript
            && !self.def.is_builtin()
        {
            self.effect(node, Effect::Operation(operation));
        }
    }

    pub(super) fn intrinsic(&mut self, node: NodeId, target: DefRef, operands: &[NodeId]) {
        let (ir, name) = (self.ir, self.scope.item(target.def).name.name);
        if !self.def.is_builtin() && target.def.is_builtin() && crate::rules::is_watched(name) {
            let written = operands.iter().filter(|&&operand| ir[operand].kind != NodeKind::Absent);
            let types = Ty::new(TyKind::Pack(written.map(|&operand| ir[operand].ty).collect()));
            self.effect(node, Effect::Intrinsic(name, types));
        }
    }

    pub(super) fn pointer_store(&mut self, target: NodeId) {
        let ir = self.ir;
        let is_pointee = matches!(ir[target].kind, NodeKind::Call(_) | NodeKind::Deref)
            && std::iter::successors(Some(target), |&node| ir.operands(node).first().copied())
                .skip(1)
                .find(|&node| !ir[node].ty.is(Known::Ref))
                .and_then(|pointer| ir[pointer].ty.as_pointer())
                .is_some_and(|pointer| pointer.space == AddressSpace::Device);
        if is_pointee && !self.def.is_builtin() && ir[target].ty.element_scalar().is_some() {
            self.effect(target, Effect::Operation(Operation::PointerStore));
        }
    }

    /// A resource in an array of structs becomes an array of its own.
    pub(super) fn split_off(&self, mut base: NodeId, mut ty: Ty) -> Ty {
        while let (NodeKind::Field(_) | NodeKind::Index, &[outer, ..]) = (self.ir[base].kind, self.ir.operands(base)) {
            ty = self.ir[outer].ty.as_array().map_or(ty, |(_, length)| Ty::array(ty, length));
            base = outer;
        }
        ty
    }

    pub(super) fn typed_resource(&mut self, node: NodeId, value: NodeId) {
        if !self.def.is_builtin() && self.ir[value].ty.resource_kind() == Some(ResourceKind::Dynamic) {
            self.effect(node, Effect::Resource(ResourceDeclaration::of_type(self.ir[node].ty)));
            self.indexed(node, value);
        }
    }

    pub(super) fn is_in_local(&self, place: NodeId) -> bool {
        let NodeKind::Local(local) = self.ir[root(self.ir, place)].kind else { return false };
        let local = &self.ir[local];
        local.kind == LocalKind::Variable && !local.modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED)
    }

    pub(super) fn indexed(&mut self, node: NodeId, index: NodeId) {
        let ty = self.ir[node].ty;
        if !self.def.is_builtin() && (ty.has_params() || ty.is_resource()) && self.is_non_uniform(index) {
            self.effect(node, Effect::NonUniform(ty));
        }
    }

    /// Whether a value is computed from one that is marked as not uniform.
    fn is_non_uniform(&self, value: NodeId) -> bool {
        let is_mark = |node: NodeId| {
            let NodeKind::Call(callee) = self.ir[node].kind else { return false };
            callee.target.def.is_builtin()
                && crate::needs::summary::summary(self.scope.db, callee.target.def)
                    == [Step::Has(Effect::Operation(Operation::NonUniformIndex))]
        };
        self.ir.descendants(self.liveness.source(value)).any(|node| is_mark(self.liveness.source(node)))
    }
}
