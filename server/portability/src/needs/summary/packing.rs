//! Where a value of an interface may hold one of several types, so that the compiler packs each into bytes.

use itertools::Itertools;
use semantics::Ty;
use semantics::ir::{Ir, LocalId, NodeId, NodeKind};

use super::{Builder, is_inlined};
use crate::fixes::source::ancestors;
use crate::needs::step::{Check, Effect, Place, Step, Value};

impl Builder<'_> {
    pub(super) fn packed_values(&mut self) {
        let (ir, scope) = (self.ir, self.scope);
        if self.def.is_builtin() || !crate::requires::is_function(scope.kind(self.def)) {
            return;
        }
        let result = scope.signature(self.def).result;
        if self.is_users_interface(result) && !is_inlined(scope.item(self.def)) {
            let returns = ir.ids().filter(|&node| ir[node].kind == NodeKind::Return && !self.may_be_removed(node));
            self.pack(result, returns.filter_map(|node| ir.operands(node).first().copied()).collect());
        }
        for local in (0..ir.locals.len() as u32).map(LocalId) {
            let ty = ir[local].ty;
            if self.is_users_interface(ty) && self.liveness.is_changed(local) {
                self.pack(ty, self.merged_values(local));
            } else if let Some((element, _)) = ty.as_array().filter(|(element, _)| self.is_users_interface(*element)) {
                self.pack(element, self.indexed_values(local));
            }
        }
    }

    fn is_users_interface(&self, ty: Ty) -> bool {
        !ty.is_builtin() && self.scope.is_interface(ty)
    }

    /// What a local may hold at its last read, if that follows branches which assign it.
    fn merged_values(&self, local: LocalId) -> Vec<NodeId> {
        let ir = self.ir;
        let is_local = |node: NodeId| ir[node].kind == NodeKind::Local(local);
        let assignments = ir.ids().filter(|&node| ir[node].kind == NodeKind::Assign);
        let targets = assignments.map(|node| ir.operands(node)[0]).filter(|&node| is_local(node)).collect_vec();
        let reads = ir.ids().filter(|node| is_local(*node) && !targets.contains(node));
        let Some(last_read) = reads.filter(|&node| !self.may_be_removed(node)).last() else { return Vec::new() };
        let around_read = ancestors(ir, last_read);
        let mut values = Vec::new();
        for store in (0..last_read.0).rev().map(NodeId) {
            let value = match (ir[store].kind, ir.operands(store)) {
                (NodeKind::Declare(declared), &[value]) if declared == local => value,
                (NodeKind::Assign, &[target, value]) if is_local(target) => value,
                _ => continue,
            };
            let mut around_store = ancestors(ir, store);
            around_store.retain(|node| !around_read.contains(node));
            if around_store.iter().any(|&node| may_leave(ir, node)) {
                continue;
            }
            values.push(value);
            if !around_store.iter().any(|&node| matches!(ir[node].kind, NodeKind::If | NodeKind::Switch)) {
                break;
            }
        }
        values
    }

    /// The elements that a local array starts with, if one is picked at run time.
    fn indexed_values(&self, local: LocalId) -> Vec<NodeId> {
        let ir = self.ir;
        let picks_one = |node: NodeId| match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Index, &[array, index]) => {
                ir[array].kind == NodeKind::Local(local) && self.varies_at_run_time(index) && !self.may_be_removed(node)
            }
            _ => false,
        };
        match self.liveness.only_value(local) {
            Some(list) if ir[list].kind == NodeKind::Aggregate && ir.ids().any(picks_one) => ir.operands(list).to_vec(),
            _ => Vec::new(),
        }
    }

    fn pack(&mut self, interface: Ty, values: Vec<NodeId>) {
        let (ir, scope) = (self.ir, self.scope);
        let is_decided = |node: NodeId| {
            matches!(ir[node].kind, NodeKind::If | NodeKind::Switch)
                && self.condition(ir.operands(node)[0]) != Value::Unknown
        };
        let types = values.into_iter().map(|value| ir[ir.written(value)].ty).filter(|ty| !scope.is_interface(*ty));
        let structs = types.filter(|ty| ty.as_named().is_some_and(|it| !it.def.is_builtin())).unique().collect_vec();
        if structs.len() < 2 || ir.ids().any(is_decided) {
            return;
        }
        let mut steps = Vec::new();
        for ty in structs {
            let Some(named) = ty.as_named() else { continue };
            steps.push(Step::At(Place { site: named.def.name_site(scope.db), node: None }));
            steps.push(Step::Has(Effect::checked(Check::Packed, &[ty, interface])));
        }
        // The steps after a `return` are not run.
        self.block.steps.splice(0..0, steps);
    }
}

/// Whether something in a statement jumps, other than to the end of a `switch`.
fn may_leave(ir: &Ir, statement: NodeId) -> bool {
    let kinds = || ir.descendants(statement).map(|node| ir[node].kind);
    let leaves_loop = ir[statement].kind == NodeKind::If && kinds().any(|kind| matches!(kind, NodeKind::Break(_)));
    leaves_loop || kinds().any(|kind| matches!(kind, NodeKind::Return | NodeKind::Continue | NodeKind::Throw))
}
