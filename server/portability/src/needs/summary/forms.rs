//! Forms of expression that some target treats apart, noted where the user writes them.

use itertools::Itertools;
use semantics::ir::{Callee, LocalKind, NodeId, NodeKind};
use semantics::resource::{ResourceKind, TypeClass};
use semantics::{Known, List, Shape, Ty, TyKind};
use smallvec::SmallVec;
use syntax::Name;
use syntax::ast::{Keyword, Modifiers, Scalar};

use super::{Builder, accesses, is_inlined};
use crate::needs::liveness::root;
use crate::needs::step::{Access, Effect, Operation, ResourceDeclaration, Step};
use crate::needs::types;

impl Builder<'_> {
    pub(super) fn operator(&mut self, node: NodeId, operator: &str, operands: &[NodeId]) {
        let ir = self.ir;
        if self.def.is_builtin() {
            return;
        }
        let Some(&last) = operands.last() else { return };
        self.normalised_operand(node, operator, operands);
        let is_half_vector = |ty: Ty| ty.is(Known::Vector) && ty.element_scalar() == Some(Scalar::Half);
        let is_matrix = |operand: NodeId| matches!(ir[operand].ty.shape().1, Shape::Matrix { .. });
        let is_written_as_scalar = |operand: &NodeId| ir[ir.written(*operand)].ty.as_scalar().is_some();
        let operation = match operator {
            "&&" | "||" | "and" | "or" => return self.range_test(node, [operands[0], last]),
            "/" | "/=" if is_matrix(ir.written(last)) => Operation::MatrixDivision,
            "==" | "!=" | "<" | "<=" | ">" | ">="
                if operands.iter().copied().any(is_matrix) && operands.iter().any(is_written_as_scalar) =>
            {
                Operation::MatrixScalarComparison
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

    /// For a call of a built-in, or an operator.
    pub(super) fn intrinsic(&mut self, node: NodeId, name: Name, operands: &[NodeId]) {
        if self.def.is_builtin() {
            return;
        }
        let ir = self.ir;
        let written = operands.iter().filter(|&&operand| ir[operand].kind != NodeKind::Absent);
        let types: SmallVec<[Ty; 8]> = written.map(|&operand| ir[operand].ty).collect();
        if crate::rules::is_watched(name, &types) {
            self.effect(node, Effect::Intrinsic(name, Ty::new(TyKind::Pack(List::new(&types)))));
        }
        self.constant_operands(node, name, operands);
        self.bit_fields(node, &name, operands);
    }

    /// For a declaration, an assignment or a `return`.
    pub(super) fn copied_query(&mut self, node: NodeId) {
        let Some(value) = self.ir.operands(node).last().map(|&value| self.ir[value]) else { return };
        if value.ty.class() == Some(TypeClass::RayQuery)
            && matches!(value.kind, NodeKind::Local(_) | NodeKind::Variable(_))
            && !self.def.is_builtin()
        {
            self.effect(node, Effect::Operation(Operation::CopiedQuery));
        }
    }

    /// For a call of the user's function.
    pub(super) fn aliased_arguments(&mut self, node: NodeId, callee: Callee) {
        let ir = self.ir;
        let operands = ir.operands(node).iter().zip(accesses(self.scope, callee));
        let written = operands.filter(|(_, access)| *access != Access::Get).map(|(&operand, _)| ir[operand].kind);
        let mut variables =
            written.filter_map(|kind| if let NodeKind::Local(local) = kind { Some(local) } else { None });
        if !variables.all_unique() && !is_inlined(self.scope.item(callee.target.def)) {
            self.effect(node, Effect::Operation(Operation::AliasedArguments));
        }
    }

    /// For a call of the user's function.
    pub(super) fn shared_arguments(&mut self, node: NodeId, callee: Callee) {
        let (db, ir, item) = (self.scope.db, self.ir, self.scope.item(callee.target.def));
        for (&argument, param) in ir.arguments(node).iter().zip(&item.params) {
            if param.decorations.modifiers.contains(Modifiers::GROUPSHARED)
                && param.decorations.modifiers.intersects(Modifiers::OUT | Modifiers::INOUT)
                && matches!(ir[argument].kind, NodeKind::Variable(_))
                && !is_inlined(item)
            {
                self.effect(node, Effect::Operation(Operation::WrittenSharedParameter));
            }
        }
        if item.decorations.attribute("noinline").is_none() {
            return;
        }
        for (&operand, access) in ir.operands(node).iter().zip(accesses(self.scope, callee)) {
            if let NodeKind::Variable(variable) = ir[root(ir, operand)].kind
                && access != Access::Get
                && variable.def.has(db, Modifiers::GROUPSHARED)
            {
                self.effect(node, Effect::Operation(Operation::SharedArgument));
            }
        }
    }

    /// The loops and switches of the user's body that some target refuses.
    pub(super) fn statement_form(&mut self, node: NodeId) {
        let ir = self.ir;
        let is_true = |condition: NodeId| {
            ir[condition].kind == NodeKind::Absent || self.scope.fold(ir, condition).and_then(Ty::as_int) == Some(1)
        };
        let is_exit = |node: NodeId| {
            matches!(ir[node].kind, NodeKind::Break(_) | NodeKind::Return | NodeKind::Throw | NodeKind::Error)
                || matches!(ir[node].kind, NodeKind::Keyword(Keyword::Try))
        };
        // The compiler removes a loop that does nothing.
        let has_effect = |node: NodeId| {
            self.liveness.is_live(node)
                && matches!(ir[node].kind, NodeKind::Assign | NodeKind::Call(_) | NodeKind::Discard)
        };
        let operation = match (ir[node].kind, ir.operands(node)) {
            _ if self.def.is_builtin() => return,
            (NodeKind::Loop, &[_, condition, _, body]) | (NodeKind::DoWhile, &[body, condition])
                if is_true(condition) && !ir.descendants(body).any(is_exit) && ir.descendants(body).any(has_effect) =>
            {
                Operation::EndlessLoop
            }
            (NodeKind::Switch, &[value, _]) if !self.liveness.is_constant(value) => {
                match self.scope.enum_tag(ir[value].ty).unwrap_or(ir[value].ty).as_scalar() {
                    Some(Scalar::Bool) => Operation::BoolSwitch,
                    Some(scalar) if scalar.is_float() => Operation::FloatSwitch,
                    Some(scalar) if scalar.bits() != 32 => Operation::SizedSwitch,
                    _ => return,
                }
            }
            _ => return,
        };
        self.effect(node, Effect::Operation(operation));
    }

    /// A resource in an array of structs becomes an array of its own.
    pub(super) fn split_off(&self, mut base: NodeId, mut ty: Ty) -> Ty {
        while let (NodeKind::Field(_) | NodeKind::Index, &[outer, ..]) = (self.ir[base].kind, self.ir.operands(base)) {
            ty = self.ir[outer].ty.as_array().map_or(ty, |(_, length)| Ty::array(ty, length));
            base = outer;
        }
        ty
    }

    /// `node` may be a resource that is made of `value`.
    pub(super) fn typed_resource(&mut self, node: NodeId, value: NodeId) {
        if !self.def.is_builtin() && self.ir[value].ty.resource_kind() == Some(ResourceKind::Dynamic) {
            self.effect(node, Effect::Resource(ResourceDeclaration::of_type(self.ir[node].ty)));
            self.non_uniform_resource(node, value);
            let element = self.liveness.source(value);
            if let (NodeKind::Index, &[heap, _]) = (self.ir[element].kind, self.ir.operands(element))
                && self.ir[heap].ty.is_unsized_array()
            {
                self.buffer_index(node, value);
            }
            self.array_element(node, value);
        }
    }

    pub(super) fn is_in_local(&self, place: NodeId) -> bool {
        let NodeKind::Local(local) = self.ir[root(self.ir, place)].kind else { return false };
        let local = &self.ir[local];
        local.kind == LocalKind::Variable && !local.modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED)
    }

    pub(super) fn indexed(&mut self, node: NodeId, index: NodeId) {
        self.non_uniform_resource(node, index);
        self.buffer_index(node, index);
    }

    fn non_uniform_resource(&mut self, node: NodeId, index: NodeId) {
        let ty = self.ir[node].ty;
        if !self.def.is_builtin() && (ty.has_params() || ty.is_resource()) && self.is_non_uniform(index) {
            self.effect(node, Effect::NonUniform(ty));
        }
    }

    /// `node` may be a buffer that `index` picks from an array or a heap.
    pub(super) fn buffer_index(&mut self, node: NodeId, index: NodeId) {
        let ty = self.ir[node].ty;
        let is_bounded = |base: &NodeId| {
            let base = self.ir[*base].ty;
            base.as_array().is_some() && !base.is_unsized_array()
        };
        if self.def.is_builtin() || !types::is_buffer(ty) {
            return;
        }
        if !self.ir.operands(node).first().is_some_and(is_bounded) && self.varies(index) {
            self.effect(node, Effect::Operation(Operation::RunTimeBufferIndex));
        }
        let is_from_heap = self.ir[index].ty.element_scalar().is_none();
        if is_from_heap && types::is_block(ty) && ty.element().without_arrays().element_scalar().is_some() {
            self.effect(node, Effect::Operation(Operation::BareBlockFromHeap));
        }
    }

    /// Whether a value is computed from a variable of the user's that is not constant.
    fn varies(&self, value: NodeId) -> bool {
        self.ir.descendants(self.liveness.source(value)).any(|node| match self.ir[node].kind {
            NodeKind::Local(_) | NodeKind::This => !self.liveness.is_constant(node),
            NodeKind::Variable(variable) => !variable.def.is_builtin() && !self.liveness.is_constant(node),
            _ => false,
        })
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
