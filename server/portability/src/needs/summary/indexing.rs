//! Indices: their types, and the resources that they pick from an array at run time, which Vulkan has a feature for.

use semantics::ir::{LocalId, LocalKind, NodeId, NodeKind};
use syntax::ast::{Modifiers, Scalar};

use super::Builder;
use crate::needs::step::{Effect, Operation, Step};

/// Variables that are made of other variables are followed this far.
const DEEPEST_VARIABLE: u32 = 8;

/// What an index is in the generated code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Index {
    Constant,
    /// Inlining or folding may yet make it a constant.
    Undecided,
    Variable,
}

impl Builder<'_> {
    pub(super) fn index_type(&mut self, node: NodeId, index: NodeId) {
        let ty = self.ir[self.ir.written(index)].ty;
        let operation = match ty.as_scalar().or_else(|| self.scope.enum_tag(ty)?.as_scalar()) {
            _ if self.def.is_builtin() => return,
            Some(Scalar::Bool) => Operation::BoolIndex,
            // A constant one may be folded away with its array.
            Some(scalar) if scalar.is_integer() && scalar.bits() == 64 && !self.liveness.is_constant(index) => {
                Operation::WideIndex
            }
            _ => return,
        };
        self.effect(node, Effect::Operation(operation));
    }

    /// `node` is `element`, or the resource that this is cast to. A field of an array of structs becomes an array too.
    pub(super) fn array_element(&mut self, node: NodeId, element: NodeId) {
        let (ir, ty) = (self.ir, self.ir[node].ty);
        if self.def.is_builtin() || !ty.has_params() && !ty.is_resource() {
            return;
        }
        let (mut part, mut index) = (self.liveness.source(element), Index::Constant);
        while let (NodeKind::Field(_) | NodeKind::Index, [whole, indices @ ..]) = (ir[part].kind, ir.operands(part)) {
            index = indices.iter().map(|&it| self.index(it, 0)).fold(index, Index::max);
            part = self.liveness.source(*whole);
        }
        match index {
            Index::Constant => {}
            Index::Undecided => self.push(node, Step::MayHave(Effect::Indexed(ty))),
            Index::Variable => self.effect(node, Effect::Indexed(ty)),
        }
    }

    fn index(&self, value: NodeId, depth: u32) -> Index {
        let (ir, db) = (self.ir, self.scope.db);
        let of_part = |node: NodeId| match ir[node].kind {
            _ if self.liveness.is_constant(node) => Index::Constant,
            NodeKind::Local(local) => self.local_index(local, depth),
            NodeKind::Variable(it) if self.scope.bindings(it.def).specialization_constant().is_some() => {
                Index::Constant
            }
            NodeKind::Variable(it) if it.def.has(db, Modifiers::STATIC) => Index::Undecided,
            NodeKind::Variable(_) => Index::Variable,
            NodeKind::This | NodeKind::Call(_) | NodeKind::Property(_) => Index::Undecided,
            _ => Index::Constant,
        };
        ir.descendants(value).map(of_part).max().unwrap_or(Index::Constant)
    }

    fn local_index(&self, local: LocalId, depth: u32) -> Index {
        let ir = self.ir;
        if ir[local].kind != LocalKind::Variable {
            return if self.is_entry_point() { Index::Variable } else { Index::Undecided };
        }
        if let Some(value) = self.liveness.only_value(local)
            && depth < DEEPEST_VARIABLE
        {
            return self.index(value, depth + 1);
        }
        // It may count a loop that is unrolled, or hold a constant at this point.
        Index::Undecided
    }
}
