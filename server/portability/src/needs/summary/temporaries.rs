//! Whether the compiler gives a value a variable in the code that it writes, or puts it straight into its one use.
//!
//! It answers yes only where that is certain, apart from uses that the compiler removes as dead.

use itertools::Itertools;
use semantics::Ty;
use semantics::ir::{Callee, LocalId, NodeId, NodeKind};
use syntax::ast::ItemKind;

use super::{Builder, accesses, is_inlined};
use crate::needs::liveness::{assigned_variable, root};
use crate::needs::step::Access;
use crate::wording::is_operator;

impl Builder<'_> {
    /// Whether the scalar that a local starts with needs one. It does if it is used twice, or only after a branch or an
    /// effect.
    pub(super) fn keeps_first_value(&self, declaration: NodeId, local: LocalId) -> bool {
        let ir = self.ir;
        let later = || ir.ids().filter(|&node| node > declaration && self.liveness.is_live(node));
        let mentions = later().filter(|&node| ir[node].kind == NodeKind::Local(local)).collect_vec();
        let is_overwritten = |mention: NodeId| self.access_to(mention) == Access::Set;
        let Some((&first, rest)) = mentions.split_first() else { return false };
        if is_overwritten(first) {
            return rest.first().is_some_and(|&next| !is_overwritten(next) && self.may_be_skipped(first, next));
        }
        // In a loop, it may be another turn's value that is used twice.
        let is_loop = |node: NodeId| matches!(ir[node].kind, NodeKind::Loop | NodeKind::DoWhile);
        let may_have_changed = self.liveness.is_changed(local) && self.ancestors(first).any(is_loop);
        // Liveness does not tell which of a variable's later values are read.
        let mut others = rest.iter().copied().take_while(|&mention| !self.is_in_assignment_to(mention, local));
        if !may_have_changed
            && self.access_to(first) == Access::Get
            && others.any(|other| !self.are_merged(first, other))
        {
            return true;
        }
        let follows = |node: &NodeId| ir[*node].span.start >= ir[declaration].span.end;
        let mut statements = later().filter(follows);
        statements.any(|node| self.branches_before(node, first) || node < first && self.has_certain_effect(node))
    }

    fn is_in_assignment_to(&self, node: NodeId, local: LocalId) -> bool {
        self.ancestors(node).any(|outer| assigned_variable(self.scope, self.ir, outer) == Some(local))
    }

    /// Whether an `if` without an `else` holds an assignment, and ends before a later read.
    fn may_be_skipped(&self, target: NodeId, read: NodeId) -> bool {
        let ir = self.ir;
        self.ancestors(target).take_while(|&outer| outer < read).any(|outer| {
            match (ir[outer].kind, ir.operands(outer)) {
                (NodeKind::If, &[_, _, otherwise]) => {
                    ir[otherwise].kind == NodeKind::Absent && self.branches_before(outer, target)
                }
                _ => false,
            }
        })
    }

    /// Whether the compiler makes one use of two, since they compute the same.
    fn are_merged(&self, first: NodeId, second: NodeId) -> bool {
        let ir = self.ir;
        let (Some(one), Some(other)) = (self.ancestors(first).next(), self.ancestors(second).next()) else {
            return false;
        };
        if let (Some(one), Some(other)) = (self.converts_to(one), self.converts_to(other)) {
            // A vector of other elements is made from the converted scalar.
            let (from, to) = (ir[first].ty.as_scalar(), one.element_scalar());
            return one == other || to != from && to == other.element_scalar();
        }
        let parts = |user: NodeId| ir.descendants(user).map(|part| ir[part].kind);
        one != other && matches!(ir[one].kind, NodeKind::Operator(_)) && parts(one).eq(parts(other))
    }

    /// The type to which an expression first brings its scalar operand. An operator spreads it over a vector or matrix.
    fn converts_to(&self, user: NodeId) -> Option<Ty> {
        let ir = self.ir;
        let wider = || ir.operands(user).iter().map(|&operand| ir[operand].ty).find(|ty| ty.as_scalar().is_none());
        match (ir[user].kind, ir.operands(user)) {
            (NodeKind::Convert { .. } | NodeKind::Swizzle(_), _) => Some(ir[user].ty),
            (NodeKind::Call(callee), _) if !callee.target.def.is_builtin() => None,
            (NodeKind::Call(callee), [_]) if self.scope.kind(callee.target.def) == ItemKind::Constructor => {
                Some(ir[user].ty)
            }
            (NodeKind::Call(callee), _) if is_operator(&self.scope.name(callee.target.def)) => wider(),
            (NodeKind::Operator(_), _) => wider(),
            _ => None,
        }
    }

    /// Whether a statement or a `?:` takes a branch before a node is evaluated.
    fn branches_before(&self, statement: NodeId, node: NodeId) -> bool {
        let ir = self.ir;
        let condition = match (ir[statement].kind, ir.operands(statement)) {
            (NodeKind::If | NodeKind::Select | NodeKind::Switch, &[condition, ..]) => condition,
            (NodeKind::Loop, &[_, condition, ..]) if self.most_turns(statement).is_none() => condition,
            _ => return false,
        };
        ir[condition].kind != NodeKind::Absent
            && self.liveness.is_live(condition)
            && !self.liveness.is_constant(condition)
            && ir[condition].span.end <= ir[node].span.start
    }

    /// Whether it writes to a buffer, or calls a function for its effects alone.
    fn has_certain_effect(&self, node: NodeId) -> bool {
        let ir = self.ir;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Call(Callee { target, .. }), _) if !target.def.is_builtin() => {
                ir[node].ty.is_void() && !is_inlined(self.scope.item(target.def))
            }
            (_, &[target, ..]) => {
                self.access_to(target) != Access::Get && self.device_memory(root(ir, target)).is_some()
            }
            _ => false,
        }
    }

    /// What the expression around an operand does with it.
    fn access_to(&self, operand: NodeId) -> Access {
        let ir = self.ir;
        let Some(user) = self.ancestors(operand).next() else { return Access::Get };
        let position = ir.operands(user).iter().position(|&it| it == operand);
        match (ir[user].kind, position) {
            (NodeKind::Assign, Some(0)) => Access::Set,
            (NodeKind::Call(callee), Some(position)) => {
                accesses(self.scope, callee).nth(position).unwrap_or(Access::Get)
            }
            _ => Access::Get,
        }
    }
}
