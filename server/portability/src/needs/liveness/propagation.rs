//! Conditional constant propagation: which reads of a variable that is assigned again are sure to see a constant.

use semantics::cfg::{BlockId, Cfg, Terminator};
use semantics::dataflow::{Analysis, Slots, solve};
use semantics::ir::{Callee, LocalId, NodeId, NodeKind};

use super::control::Control;
use super::folding::Folding;
use super::removable::assigned_variable;
use super::{Constant, Stores, root};

/// After [`Folding::mark_all`]. `stores` is by local.
pub(super) fn propagate(mut folding: Folding<'_>, stores: &[Stores]) {
    let followed = followed_locals(&folding, stores);
    if !followed.contains(&true) {
        return;
    }
    let cfg = Cfg::new(folding.scope, folding.ir);
    solve(&cfg, &mut Propagation { folding: &mut folding, cfg: &cfg, followed: &followed });
    // Some operators of conditions stand in no block.
    folding.mark_all();
    mark_variables_that_fold_away(&mut folding, stores, &followed);
}

/// By local: whether it is a number that is given a constant, and that the compiler does not keep in memory.
fn followed_locals(folding: &Folding<'_>, stores: &[Stores]) -> Vec<bool> {
    let (scope, ir) = (folding.scope, folding.ir);
    let stores_constant = |store: &NodeId| ir.operands(*store).last().is_some_and(|&it| folding.life(it).is_constant);
    let mut followed = Vec::with_capacity(stores.len());
    for ((local, facts), stores) in ir.locals.iter().zip(&folding.found.locals).zip(stores) {
        followed.push(
            facts.is_changed
                && !facts.escapes
                && scope.enum_tag(local.ty).unwrap_or(local.ty).element_scalar().is_some()
                && stores.iter().any(stores_constant),
        );
    }
    if !followed.contains(&true) {
        return followed;
    }
    let control = Control::new(ir, &folding.found.nodes);
    for node in ir.ids() {
        match (ir[node].kind, ir.operands(node)) {
            // The graph has such a body once for each way out, or once for all its turns.
            (NodeKind::Defer | NodeKind::ForEach(_), _) => return Vec::new(),
            // The counter of a `for` is seldom constant, and would make every function with a loop build a graph.
            (NodeKind::Loop, &[start, ..]) => {
                if let NodeKind::Declare(counter) = ir[start].kind {
                    followed[counter.0 as usize] = false;
                }
            }
            (NodeKind::Switch, &[_, body]) if control.falls_through(body) => {
                for part in ir.descendants(body).filter(|&part| folding.life(part).is_target) {
                    if let NodeKind::Local(kept_in_memory) = ir[part].kind {
                        followed[kept_in_memory.0 as usize] = false;
                    }
                }
            }
            _ => {}
        }
    }
    followed
}

/// Those that are given only constants, and whose reads all see one.
fn mark_variables_that_fold_away(folding: &mut Folding<'_>, stores: &[Stores], followed: &[bool]) {
    let ir = folding.ir;
    for (index, stores) in stores.iter().enumerate() {
        let is_constant = |&store: &NodeId| match (ir[store].kind, ir.operands(store)) {
            (NodeKind::Declare(_), []) => true,
            (NodeKind::Declare(_) | NodeKind::Assign, &[.., value]) => folding.life(value).is_constant,
            _ => folding.life(store).is_constant,
        };
        folding.found.locals[index].is_always_constant = followed[index] && stores.iter().all(is_constant);
    }
    for node in ir.ids() {
        if let NodeKind::Local(local) = ir[node].kind {
            let life = folding.life(node);
            folding.found.locals[local.0 as usize].is_always_constant &= life.is_constant || life.is_target;
        }
    }
}

struct Propagation<'a, 'db> {
    folding: &'a mut Folding<'db>,
    cfg: &'a Cfg,
    /// By local.
    followed: &'a [bool],
}

/// By local: the constant that it is sure to hold.
type State = Slots<Option<Constant>>;

impl Analysis for Propagation<'_, '_> {
    type State = State;

    fn initial(&mut self) -> State {
        Slots::new(self.followed.len())
    }

    fn join(&mut self, _: BlockId, left: &State, right: &State) -> State {
        left.intersection(right, |_, left, right| {
            let number = left?.number?;
            left.filter(|_| right.is_some_and(|right| right.number == Some(number)))
        })
    }

    /// What one turn has changed stays unknown, so that the states settle.
    fn next_turn(&mut self, head: BlockId, entering: &State, previous: &State, returning: &State) -> State {
        let so_far = self.join(head, previous, entering);
        self.join(head, &so_far, returning)
    }

    fn transfer(&mut self, block: BlockId, state: &mut State) {
        for &node in self.cfg.nodes(block) {
            self.evaluate(node, state);
            self.folding.mark(node);
        }
    }

    fn taken(&mut self, block: BlockId) -> Option<BlockId> {
        let Terminator::Branch { condition, .. } = self.cfg[block].terminator else { return None };
        let holds = self.folding.life(condition).truth?;
        self.cfg[block].successors.get(usize::from(!holds)).copied()
    }
}

impl Propagation<'_, '_> {
    fn evaluate(&mut self, node: NodeId, state: &mut State) {
        let (ir, operands) = (self.folding.ir, self.folding.ir.operands(node));
        if let NodeKind::Local(local) = ir[node].kind
            && self.followed[local.0 as usize]
            && !self.folding.life(node).is_target
        {
            return self.folding.found.set_constant(node, state.get(local.0 as usize).flatten());
        }
        let Some(local) = self.stored_by(node) else { return };
        let constant = match (ir[node].kind, operands) {
            (NodeKind::Declare(_), &[value]) => self.folding.constant(value),
            (_, &[part, ..]) if part != root(ir, part) => None,
            (NodeKind::Assign, &[_, value]) => self.folding.constant(value),
            (NodeKind::Call(callee), _) => {
                let result = state.get(local.0 as usize).flatten().and_then(|it| self.updated(node, callee, it));
                self.folding.found.set_constant(node, result);
                result
            }
            _ => None,
        };
        state.insert(local.0 as usize, constant);
    }

    /// The followed variable that a node declares or assigns to.
    fn stored_by(&self, node: NodeId) -> Option<LocalId> {
        let ir = self.folding.ir;
        let local = match ir[node].kind {
            NodeKind::Declare(local) => local,
            NodeKind::Assign | NodeKind::Call(_) => assigned_variable(self.folding.scope, ir, node)?,
            _ => return None,
        };
        self.followed[local.0 as usize].then_some(local)
    }

    /// What `+=` or its like leaves in a scalar that held a constant.
    fn updated(&self, call: NodeId, callee: Callee, before: Constant) -> Option<Constant> {
        let ir = self.folding.ir;
        let (ty, amount) = match *ir.operands(call) {
            [target] => (ir[target].ty, Some(1)),
            [target, amount] => (ir[target].ty, self.folding.constant(amount)?.number),
            _ => return None,
        };
        let (scalar, name) = (ty.as_scalar()?, self.folding.scope.name(callee.target.def));
        // Without its last character, `+=` and `++` are both `+`.
        let operator = &name[..name.len() - 1];
        let number = match (before.number, amount) {
            (Some(before), Some(amount)) => semantics::fold_integers(operator, &[before, amount], scalar),
            _ => None,
        };
        Some(Constant::new(call, number, ty))
    }
}
