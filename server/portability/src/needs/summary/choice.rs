//! Choices that are left to run time where a compiler needs them made: of a resource, or of a loop's turns.
//!
//! A summary notes only where a choice may be. Whether two resources differ, and whether a condition stays open, rests
//! on the callers. So values are followed from a caller down, and only in a program that reaches such a place.

mod conditions;
mod distance;
mod held;
mod walk;

use semantics::ir::{NodeId, NodeKind};
use semantics::{Db, DefKey};

use super::Builder;
use crate::needs::step::{Effect, Place};
use crate::needs::types;

/// A choice whose result is used.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Choice {
    /// A summary has [`Effect::MayChoose`] there.
    pub(crate) place: Place,
    /// What it comes to.
    pub(crate) effect: Effect,
}

/// Those in an entry point and in what it calls. The query shields its users from other edits to the bodies.
#[salsa::tracked(returns(deref))]
pub(crate) fn choices_of_entry_point(db: &dyn Db, key: DefKey) -> Vec<Choice> {
    walk::choices(db, key.def(db), walk::Root::EntryPoint)
}

/// Those that are there whatever the function's arguments are.
#[salsa::tracked(returns(deref))]
pub(crate) fn choices_of_function(db: &dyn Db, key: DefKey) -> Vec<Choice> {
    walk::choices(db, key.def(db), walk::Root::Function)
}

impl Builder<'_> {
    /// For a `?:`, an assignment, a `return` or an element.
    pub(super) fn possible_choice(&mut self, node: NodeId) {
        let ir = self.ir;
        let ty = match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Return, &[value]) => ir[value].ty,
            _ => ir[node].ty,
        };
        if self.def.is_builtin() || !types::holds_resource(self.scope, ty) {
            return;
        }
        let is_branch = |outer: NodeId| {
            matches!(ir[outer].kind, NodeKind::If | NodeKind::Switch | NodeKind::Loop | NodeKind::DoWhile)
        };
        let may_choose = match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Select, _) => true,
            (NodeKind::Index, &[array, index]) => {
                !matches!(ir[array].kind, NodeKind::Variable(_) | NodeKind::Field(_))
                    && !self.liveness.is_constant(index)
            }
            _ => self.ancestors(node).any(is_branch),
        };
        if may_choose {
            self.effect(node, Effect::MayChoose);
        }
    }
}
