//! Marking what a body's effects need.

use rustc_hash::FxHashMap;
use semantics::ir::{Ir, LocalId, NodeId, NodeKind};
use semantics::{Db, Def, Scope};
use smallvec::SmallVec;
use syntax::ast::Keyword;

use super::control::{Control, Position};
use super::folding::Folding;
use super::propagation::propagate;
use super::removable::{assigned_variable, is_removable};
use super::{Found, Life, Local, Stores, root};
use crate::needs::step::Access;
use crate::needs::summary::accesses;

/// What a node's user needs of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    Value,
    Effects,
}

pub(super) struct Analysis<'db> {
    scope: Scope<'db>,
    ir: &'db Ir,
    found: Found,
    /// By local. They matter only once it is read.
    stores: Vec<Stores>,
    /// By local: the last node that changes it.
    last_changes: Vec<Option<NodeId>>,
    /// By node. Empty for a built-in, whose branches the steps of its instance decide.
    positions: Vec<Position>,
}

impl<'db> Analysis<'db> {
    pub(super) fn run(db: &'db dyn Db, def: Def, ir: &'db Ir) -> Found {
        let (nodes, locals) = (vec![Life::default(); ir.nodes.len()], vec![Local::default(); ir.locals.len()]);
        let (scope, stores) = (Scope::of(db, def), vec![SmallVec::new(); ir.locals.len()]);
        let last_changes = vec![None; ir.locals.len()];
        let found = Found { nodes, locals, constants: FxHashMap::default() };
        let mut this = Analysis { scope, ir, found, stores, last_changes, positions: Vec::new() };
        ir.ids().for_each(|node| this.note_stores(node));
        let has_replacement =
            !def.is_builtin() && this.stores.iter().flatten().any(|&it| this.replaced_by(it).is_some());
        if has_replacement {
            this.settle_variables();
        }
        let mut folding = Folding { scope, ir, found: &mut this.found };
        folding.mark_all();
        if let Some(root) = ir.root {
            if !def.is_builtin() && ir[root].kind == NodeKind::Block {
                propagate(folding, &this.stores);
                this.positions = Control::new(ir, &this.found.nodes).positions(root);
                if has_replacement {
                    this.drop_overwritten_stores();
                }
            }
            this.mark(root);
        }
        this.found
    }

    /// Treats `T x = a; x = b;` as `T x = b;`, where nothing reads `x` in between or changes it later.
    fn settle_variables(&mut self) {
        let ir = self.ir;
        if self.stores.iter().all(|stores| stores.len() < 2) {
            return;
        }
        // By local: how often it has been named so far, other than as the target of a finished assignment.
        let mut uses = vec![0; ir.locals.len()];
        // By local: an assignment that nothing read before, and that no other change follows.
        let mut settled_by = vec![None; ir.locals.len()];
        for node in ir.ids() {
            match ir[node].kind {
                NodeKind::Local(local) => uses[local.0 as usize] += 1,
                NodeKind::Assign => {
                    let Some(local) = self.replaced_by(node).map(|local| local.0 as usize) else { continue };
                    uses[local] -= 1;
                    if uses[local] == 0 && self.last_changes[local] == Some(node) {
                        settled_by[local] = Some(node);
                    }
                }
                NodeKind::Block => self.settle_in_block(ir.operands(node), &settled_by),
                _ => {}
            }
        }
    }

    /// The assignment must stand in the block of the declaration, so that it runs before every read.
    fn settle_in_block(&mut self, statements: &[NodeId], settled_by: &[Option<NodeId>]) {
        let ir = self.ir;
        // A later case may be entered past the assignment.
        if statements.iter().any(|&statement| ir[statement].kind == NodeKind::Case) {
            return;
        }
        for &statement in statements {
            if let NodeKind::Declare(local) = ir[statement].kind
                && let Some(assignment) = settled_by[local.0 as usize]
                && statements.binary_search(&assignment).is_ok()
            {
                let initialiser = ir.operands(assignment).last().copied();
                self.found.locals[local.0 as usize] = Local { initialiser, ..Local::default() };
            }
        }
    }

    /// Those that the same block replaces before any use or jump.
    fn drop_overwritten_stores(&mut self) {
        let ir = self.ir;
        if self.stores.iter().all(|stores| stores.len() < 2) {
            return;
        }
        let (mut unread, mut last_jump) = (vec![None::<NodeId>; ir.locals.len()], NodeId(0));
        for node in ir.ids() {
            let user = self.positions[node.0 as usize].user;
            match ir[node].kind {
                NodeKind::Local(local)
                    if user.is_none_or(|user| self.replaced_by(user).is_none() || ir.operands(user)[0] != node) =>
                {
                    unread[local.0 as usize] = None;
                }
                NodeKind::Declare(local) => unread[local.0 as usize] = Some(node),
                NodeKind::Break(_) | NodeKind::Continue | NodeKind::Return | NodeKind::Throw | NodeKind::Keyword(_) => {
                    last_jump = node;
                }
                NodeKind::Assign => {
                    let Some(local) = self.replaced_by(node) else { continue };
                    if let Some(earlier) = unread[local.0 as usize].replace(node).filter(|earlier| *earlier > last_jump)
                        && user.is_some_and(|user| ir[user].kind == NodeKind::Block)
                        && self.positions[earlier.0 as usize].user == user
                    {
                        self.stores[local.0 as usize].retain(|store| *store != earlier);
                    }
                }
                _ => {}
            }
        }
    }

    /// The variable that an assignment gives a whole new value.
    fn replaced_by(&self, node: NodeId) -> Option<LocalId> {
        match (self.ir[node].kind, self.ir.operands(node)) {
            (NodeKind::Assign, &[target, _]) if target == root(self.ir, target) => {
                assigned_variable(self.scope, self.ir, node)
            }
            _ => None,
        }
    }

    fn note_stores(&mut self, node: NodeId) {
        let (ir, operands) = (self.ir, self.ir.operands(node));
        let mut changed = SmallVec::<[NodeId; 2]>::new();
        match ir[node].kind {
            NodeKind::Declare(local) => {
                self.found.locals[local.0 as usize].initialiser = operands.first().copied();
                self.stores[local.0 as usize].push(node);
                return;
            }
            NodeKind::Assign => changed.extend(operands.first().copied()),
            NodeKind::Call(callee) | NodeKind::DerivativeCall(_, callee) => {
                for (&operand, access) in operands.iter().zip(accesses(self.scope, callee)) {
                    if access != Access::Get {
                        changed.push(operand);
                    }
                }
            }
            NodeKind::Keyword(Keyword::GetAddress) | NodeKind::AsmInstruction(_) => changed.extend_from_slice(operands),
            _ => return,
        }
        let assigned = if changed.is_empty() { None } else { assigned_variable(self.scope, ir, node) };
        if let Some(local) = assigned {
            self.stores[local.0 as usize].push(node);
        }
        for target in changed {
            let whole = self.changed_whole(target);
            if let NodeKind::Local(local) = ir[whole].kind {
                self.found.nodes[whole.0 as usize].is_target = true;
                self.found.locals[local.0 as usize].escapes |= assigned != Some(local);
                self.found.locals[local.0 as usize].is_changed = true;
                self.last_changes[local.0 as usize] = Some(node);
            }
        }
    }

    /// As [`root`], and also through a property or a subscript that an extension gives to a number.
    fn changed_whole(&self, target: NodeId) -> NodeId {
        let (ir, mut whole) = (self.ir, root(self.ir, target));
        while let (NodeKind::Property(_) | NodeKind::Call(_), &[base, ..]) = (ir[whole].kind, ir.operands(whole))
            && self.scope.enum_tag(ir[base].ty).unwrap_or(ir[base].ty).element_scalar().is_some()
        {
            whole = root(ir, base);
        }
        whole
    }

    /// The order of the visits does not matter: each node is visited at most once for each demand.
    fn mark(&mut self, root: NodeId) {
        let ir = self.ir;
        let mut pending = Vec::with_capacity(ir.nodes.len().min(64));
        pending.push((root, Demand::Value));
        // Most results turn out to be needed, which spares a look into the function.
        let mut calls = Vec::new();
        loop {
            while let Some((node, demand)) = pending.pop() {
                let is_users_call = matches!(ir[node].kind, NodeKind::Call(callee) if !callee.target.def.is_builtin());
                if demand == Demand::Effects && is_users_call {
                    calls.push(node);
                } else if node == root || self.can_run(node) {
                    self.visit(node, demand, &mut pending);
                }
            }
            let Some(call) = calls.pop() else { return };
            if self.can_run(call) {
                self.visit(call, Demand::Effects, &mut pending);
            }
        }
    }

    fn can_run(&self, node: NodeId) -> bool {
        self.positions.get(node.0 as usize).is_none_or(|position| position.user.is_some())
    }

    fn visit(&mut self, node: NodeId, demand: Demand, pending: &mut Vec<(NodeId, Demand)>) {
        let (ir, life) = (self.ir, self.found.nodes[node.0 as usize]);
        if life.is_live || life.is_visited && demand == Demand::Effects {
            return;
        }
        let is_live = demand == Demand::Value || !is_removable(self.scope, ir, node);
        self.found.nodes[node.0 as usize] = Life { is_visited: true, is_live, ..life };
        match ir[node].kind {
            _ if !is_live => {}
            NodeKind::Block | NodeKind::If | NodeKind::Absent => {}
            NodeKind::Local(local) => {
                self.found.locals[local.0 as usize].is_read = true;
                pending.extend(self.stores[local.0 as usize].drain(..).map(|store| (store, Demand::Value)));
                self.demand_guard(node, pending);
            }
            _ => self.demand_guard(node, pending),
        }
        for (position, &operand) in ir.operands(node).iter().enumerate() {
            let is_statement = match ir[node].kind {
                NodeKind::Block | NodeKind::Labelled(_) | NodeKind::Defer => true,
                // The condition is needed once something in an arm is.
                NodeKind::If => position > 0 || !self.positions.is_empty(),
                NodeKind::IfLet(_) => position > 0,
                NodeKind::Loop => position != 1,
                _ => false,
            };
            pending.push((operand, if is_live && !is_statement { Demand::Value } else { Demand::Effects }));
        }
    }

    fn demand_guard(&self, node: NodeId, pending: &mut Vec<(NodeId, Demand)>) {
        if let Some(guard) = self.positions.get(node.0 as usize).and_then(|position| position.guard) {
            let condition = self.ir.operands(guard)[0];
            if !self.found.nodes[condition.0 as usize].is_live {
                pending.push((condition, Demand::Value));
            }
        }
    }
}
