//! Following resources through the statements of one call.

mod expression;

use rustc_hash::FxHashMap;
use semantics::ir::{LocalId, NodeId, NodeKind};
use semantics::{Direction, Scope, Ty};
use syntax::ast::ItemKind;

use super::{Call, Outcome, Walk};
use crate::needs::step::{Effect, Operation, Place, Value};
use crate::needs::summary::Builder;
use crate::needs::summary::choice::Choice;
use crate::needs::summary::choice::held::{Compilers, Fork, Held};
use crate::requires::deeper;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    This,
    Local(LocalId),
    Result,
}

#[derive(Clone, Default)]
struct Variable {
    held: Held,
    /// The assignment or `return` that last changed it.
    store: Option<NodeId>,
}

/// What the variables hold at one point. None where no path leads.
type State = Option<FxHashMap<Slot, Variable>>;

/// The paths that have left by a `break`, a `continue` or a `return`, each with those that cannot decide to take it.
type Exits = Vec<(State, Compilers)>;

#[derive(Clone, Copy)]
struct Position {
    /// Those that cannot remove this code for a constant argument.
    kept_by: Compilers,
    /// Those that can decide none of the conditions that lead here.
    open_for: Compilers,
}

struct Body<'a, 'db> {
    walk: &'a mut Walk<'db>,
    call: &'a Call,
    builder: Builder<'db>,
    state: State,
    position: Position,
    breaks: Exits,
    continues: Exits,
    returns: Exits,
    /// It assigns, selects or returns resources, so its conditions matter.
    moves_resources: bool,
    /// On the first way through a loop, which only finds what its next turn starts with.
    is_trial: bool,
}

pub(super) fn run(walk: &mut Walk<'_>, call: &Call) -> Outcome {
    let function = call.function.def;
    let scope = Scope::of(walk.db, function);
    let builder = Builder::new(scope, function);
    let Some(root) = builder.ir.root else { return Outcome::default() };
    let slots = || std::iter::once(Slot::This).chain((0..).map(LocalId).map(Slot::Local)).take(call.operands.len());
    let given = slots().zip(&call.operands).filter(|(_, held)| **held != Held::Unknown);
    let mut body = Body {
        walk,
        call,
        builder,
        state: Some(given.map(|(slot, held)| (slot, Variable { held: held.clone(), store: None })).collect()),
        position: Position { kept_by: call.kept_by, open_for: Compilers::all() },
        breaks: Vec::new(),
        continues: Vec::new(),
        returns: Vec::new(),
        moves_resources: false,
        is_trial: false,
    };
    body.moves_resources = body.builder.ir.ids().any(|node| body.moves_resource(node));
    body.statement(root);
    let returns = std::mem::take(&mut body.returns);
    body.rejoin(returns);
    let result = if scope.kind(function) == ItemKind::Constructor { Slot::This } else { Slot::Result };
    Outcome { result: body.held_in(result), operands: slots().map(|slot| body.held_in(slot)).collect() }
}

impl Body<'_, '_> {
    fn statement(&mut self, node: NodeId) {
        if self.state.is_some() || self.builder.ir[node].kind == NodeKind::Case {
            deeper(|| self.reached_statement(node));
        }
    }

    fn reached_statement(&mut self, node: NodeId) {
        let ir = self.builder.ir;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Block, statements) => statements.iter().for_each(|&statement| self.statement(statement)),
            (NodeKind::Declare(local), initialiser) => {
                let held = initialiser.first().map(|&value| self.value(value)).unwrap_or_default();
                self.set(Slot::Local(local), Variable { held, store: None });
            }
            (NodeKind::If, &[condition, then, otherwise]) => {
                self.branch(condition, |this| this.statement(then), |this| this.statement(otherwise));
            }
            (NodeKind::Loop, &[start, condition, step, body]) => {
                self.statement(start);
                if self.builder.first_test(node) != Some(false) {
                    self.repeat(node, condition, [body, step]);
                }
            }
            (NodeKind::DoWhile, &[body, condition]) => self.repeat(node, condition, [body, condition]),
            (NodeKind::Switch, &[selector, cases]) => self.switch(selector, ir.operands(cases)),
            (NodeKind::Return, value) => {
                let held = value.first().map(|&value| self.value(value)).unwrap_or_default();
                self.set(Slot::Result, Variable { held, store: Some(node) });
                self.returns.push((self.state.take(), self.position.open_for));
            }
            (NodeKind::Break(None), _) => self.breaks.push((self.state.take(), self.position.open_for)),
            (NodeKind::Continue, _) => self.continues.push((self.state.take(), self.position.open_for)),
            // Their paths are not followed, so nothing is known after them.
            (NodeKind::Break(Some(_)) | NodeKind::Throw, _) => self.forget(),
            (
                NodeKind::IfLet(_)
                | NodeKind::ForEach(_)
                | NodeKind::TargetSwitch { .. }
                | NodeKind::TargetCase
                | NodeKind::Labelled(_)
                | NodeKind::Defer
                | NodeKind::Catch(_),
                parts,
            ) => {
                self.position.open_for = Compilers::empty();
                for &part in parts {
                    self.forget();
                    self.statement(part);
                }
                self.forget();
            }
            _ => _ = self.value(node),
        }
    }

    /// Returns those that cannot decide it.
    fn branch(
        &mut self,
        condition: NodeId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) -> Compilers {
        self.value(condition);
        match self.decided(condition) {
            Some(true) => then(self),
            Some(false) => otherwise(self),
            None => {
                let (before, exits) = (self.position, self.exit_count());
                let open_for = self.enter(condition);
                let skipped = self.state.clone();
                then(self);
                let taken = std::mem::replace(&mut self.state, skipped);
                otherwise(self);
                self.join(taken, open_for);
                // After an exit, the rest is a branch too.
                if self.exit_count() == exits {
                    self.position = before;
                }
                return open_for;
            }
        }
        Compilers::empty()
    }

    fn decided(&self, condition: NodeId) -> Option<bool> {
        let Value::Constant(value) = self.builder.condition(condition) else { return None };
        Some(self.specialised(value).as_int()? != 0)
    }

    fn specialised(&self, ty: Ty) -> Ty {
        self.builder.scope.subst(ty, &self.call.function.args)
    }

    /// Goes into code that a condition guards, and returns those that cannot decide it.
    fn enter(&mut self, condition: NodeId) -> Compilers {
        self.position.kept_by &= match self.builder.condition(condition) {
            Value::Unknown => self.builder.undecided_by_callers(condition, &self.call.inputs),
            _ => Compilers::empty(),
        };
        if !self.moves_resources {
            return Compilers::empty();
        }
        let open_for = self.builder.open_for(condition, &self.call.inputs) & self.position.kept_by;
        self.position.open_for &= open_for;
        open_for
    }

    fn switch(&mut self, selector: NodeId, statements: &[NodeId]) {
        let ir = self.builder.ir;
        self.value(selector);
        let (before, outer_breaks) = (self.position, std::mem::take(&mut self.breaks));
        let (exits, open_for, start) = (self.exit_count(), self.enter(selector), self.state.take());
        for &statement in statements {
            match ir[statement].kind {
                NodeKind::Case => self.join(start.clone(), open_for),
                _ => self.statement(statement),
            }
        }
        if !statements.iter().any(|&it| ir[it].kind == NodeKind::Case && ir.operands(it).is_empty()) {
            self.join(start, open_for);
        }
        let breaks = std::mem::take(&mut self.breaks);
        self.rejoin(breaks);
        if self.exit_count() == exits {
            self.position = before;
        }
        self.breaks = outer_breaks;
    }

    /// `turn` is a loop's body, and what runs after it or a `continue`.
    fn repeat(&mut self, node: NodeId, condition: NodeId, turn: [NodeId; 2]) {
        let ir = self.builder.ir;
        let (before, returns) = (self.position, self.returns.len());
        let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
        let is_once = self.decided(condition) == Some(false);
        let is_endless = ir[condition].kind == NodeKind::Absent || self.decided(condition) == Some(true);
        self.position.kept_by &= self.builder.undecided_by_callers(condition, &self.call.inputs);
        let open_for = self.rolled_for(node, condition) & self.position.kept_by;
        if self.position.kept_by.contains(Compilers::DXC) && self.builder.cannot_be_unrolled(node, &self.call.inputs) {
            self.note(node, self.builder.place(node), Effect::Operation(Operation::OpenUnrolling));
        }
        let (start, inside) = (self.state.clone(), self.position);
        // One turn shows which variables change. A loop in a trial needs no second one.
        if !is_once && !self.is_trial {
            self.is_trial = true;
            self.turn(turn);
            (self.is_trial, self.position) = (false, inside);
            self.breaks.clear();
            self.returns.truncate(returns);
            self.join(start, open_for);
        }
        let head = self.state.clone();
        self.value(condition);
        self.turn(turn);
        if is_endless {
            self.state = None;
        } else if ir[node].kind == NodeKind::Loop {
            self.join(head, open_for);
        }
        let breaks = std::mem::take(&mut self.breaks).into_iter();
        let open_for = if is_once { Compilers::all() } else { open_for };
        self.rejoin(breaks.map(|(state, own)| (state, own & open_for)).collect());
        (self.breaks, self.continues) = outer;
        if self.returns.len() == returns {
            self.position = before;
        }
    }

    fn turn(&mut self, [body, after]: [NodeId; 2]) {
        self.statement(body);
        let continues = std::mem::take(&mut self.continues);
        self.rejoin(continues);
        self.statement(after);
    }

    /// Those that keep a loop. slangc unrolls only where it is told to, and DXC wherever it knows the limit.
    fn rolled_for(&self, node: NodeId, condition: NodeId) -> Compilers {
        if self.builder.most_turns(node).is_some() {
            return Compilers::empty();
        }
        let limit = self.builder.ir.operands(condition).last();
        Compilers::SLANGC | limit.map_or(Compilers::empty(), |&limit| self.builder.varies_for(limit, &self.call.inputs))
    }

    fn exit_count(&self) -> usize {
        self.breaks.len() + self.continues.len() + self.returns.len()
    }

    /// Each exit parts from all that come after it.
    fn rejoin(&mut self, exits: Exits) {
        for (state, open_for) in exits.into_iter().rev() {
            self.join(state, open_for);
        }
    }

    /// Another path meets this one.
    fn join(&mut self, other: State, open_for: Compilers) {
        let Some(mut theirs) = other else { return };
        let Some(own) = &mut self.state else {
            self.state = Some(theirs);
            return;
        };
        for &slot in theirs.keys() {
            own.entry(slot).or_default();
        }
        for (slot, variable) in own {
            let other = theirs.remove(slot).unwrap_or_default();
            let open_for = if is_updated(&self.builder, *slot) { Compilers::empty() } else { open_for };
            // The last `return` stands in no branch, as the first assignment does not.
            let stores = variable.store.into_iter().chain(other.store);
            variable.store = if *slot == Slot::Result { stores.min() } else { stores.max() };
            variable.held = match variable.store {
                Some(store) => variable.held.or(&other.held, Fork { place: self.builder.place(store), open_for }),
                None if variable.held == other.held => other.held,
                None => Held::Unknown,
            };
        }
    }

    fn counts(&self, node: NodeId) -> bool {
        !self.is_trial && self.builder.liveness.is_live(node)
    }

    /// `user` needs the choice at `place` made.
    fn note(&mut self, user: NodeId, place: Place, effect: Effect) {
        let choice = Choice { place, effect };
        if self.counts(user) && !self.walk.choices.contains(&choice) {
            self.walk.choices.push(choice);
        }
    }

    fn forget(&mut self) {
        self.state = Some(FxHashMap::default());
    }

    fn held_in(&self, slot: Slot) -> Held {
        self.state.as_ref().and_then(|state| state.get(&slot)).map(|it| it.held.clone()).unwrap_or_default()
    }

    fn set(&mut self, slot: Slot, variable: Variable) {
        let Some(state) = &mut self.state else { return };
        if variable.held == Held::Unknown {
            state.remove(&slot);
        } else {
            state.insert(slot, variable);
        }
    }
}

/// Whether it is an `inout` parameter or the receiver of a method. Of the resources that branches store there, slangc
/// takes the last, and so leaves no choice.
fn is_updated(builder: &Builder<'_>, slot: Slot) -> bool {
    match slot {
        Slot::This => builder.scope.kind(builder.def) != ItemKind::Constructor,
        Slot::Local(local) => {
            let signature = builder.scope.signature(builder.def);
            let direction = signature.params.get(local.0 as usize).map(|param| param.direction);
            matches!(direction, Some(Direction::InOut | Direction::Ref))
        }
        Slot::Result => false,
    }
}
