//! Marking the nodes that the compiler folds to constants, and the conditions that this decides.

use semantics::ir::{Callee, Ir, LocalId, NodeId, NodeKind};
use semantics::{Scope, Ty};
use syntax::ast::{ItemKind, Modifiers};

use super::control::logical;
use super::{Constant, Found, Life};

pub(super) struct Folding<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) ir: &'a Ir,
    pub(super) found: &'a mut Found,
}

impl Folding<'_> {
    pub(super) fn mark_all(&mut self) {
        self.ir.ids().for_each(|node| self.mark(node));
    }

    /// Its operands must have been marked.
    pub(super) fn mark(&mut self, node: NodeId) {
        let is_constant = match self.ir[node].kind {
            NodeKind::Local(local) => self.read(node, local),
            _ => self.folds(node),
        };
        self.found.nodes[node.0 as usize].is_constant = is_constant;
        if self.ir[node].ty == Ty::bool() {
            self.found.nodes[node.0 as usize].truth = self.truth(node);
        }
    }

    pub(super) fn life(&self, node: NodeId) -> Life {
        self.found.nodes[node.0 as usize]
    }

    pub(super) fn constant(&self, value: NodeId) -> Option<Constant> {
        self.life(value).is_constant.then(|| Constant::new(value, self.number(value), self.ir[value].ty))
    }

    pub(super) fn number(&self, node: NodeId) -> Option<i64> {
        self.found.fold(self.scope, self.ir, node)?.as_int()
    }

    /// Returns whether it gives a constant.
    fn read(&mut self, node: NodeId, local: LocalId) -> bool {
        if let Some(value) = self.found.locals[local.0 as usize].only_value() {
            let constant = if self.life(node).is_target { None } else { self.constant(value) };
            self.found.set_constant(node, constant);
        }
        self.found.constants.contains_key(&node)
    }

    fn truth(&self, node: NodeId) -> Option<bool> {
        match logical(self.ir, node) {
            Some((decisive, operands)) => match operands.map(|operand| self.life(operand).truth) {
                truths if truths.contains(&Some(decisive)) => Some(decisive),
                [left, right] => left.and(right),
            },
            None if self.life(node).is_constant => Some(self.number(node)? != 0),
            None => None,
        }
    }

    fn folds(&self, node: NodeId) -> bool {
        let all = || self.ir.operands(node).iter().all(|&operand| self.life(operand).is_constant);
        match self.ir[node].kind {
            NodeKind::Literal(_) | NodeKind::GenericValue(_) | NodeKind::Measure(..) => true,
            NodeKind::Variable(variable) => {
                let item = self.scope.item(variable.def);
                let modifiers = item.decorations.modifiers;
                let is_constant = modifiers.intersects(Modifiers::CONSTANT) && modifiers.contains(Modifiers::STATIC);
                item.kind == ItemKind::EnumCase || is_constant
            }
            NodeKind::Operator(_) | NodeKind::Select | NodeKind::Aggregate | NodeKind::Convert { via: None, .. } => {
                all()
            }
            NodeKind::Call(_) if self.found.constants.contains_key(&node) => true,
            NodeKind::Convert { via: Some(target), .. } | NodeKind::Call(Callee { target, .. }) => {
                let (item, is_numeric) = (self.scope.item(target.def), self.ir[node].ty.element_scalar().is_some());
                // A shift is a call where its operands differ in type.
                let is_folded = item.kind == ItemKind::Constructor || matches!(item.name.name.as_str(), "<<" | ">>");
                target.def.is_builtin() && is_numeric && is_folded && all()
            }
            _ => false,
        }
    }
}
