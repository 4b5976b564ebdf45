//! Numbers a function's values, and decides its constant branches, as the compiler's SSA form, constant propagation
//! and removal of redundant code do between them.
//!
//! The state gives each variable's vertex. Where paths that disagree meet, that is a `Phi`, whose operands are filled
//! in once the states stand still.

mod calls;
mod folding;
mod indirect;
mod memory;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use semantics::cfg::{BlockId, Cfg, Terminator};
use semantics::dataflow::{Analysis, Slots};
use semantics::ir::{Ir, LocalKind, NodeId, NodeKind};
use semantics::{Db, Scope, Ty};
use syntax::ast::{ItemKind, Keyword, Literal, Modifiers};

use self::memory::RecentStores;
use super::graph::{Arena, Function, Held, Kind, Output, RECEIVER, Selector, VertexId, Vertices};
use crate::needs::instance::{Context, Key, body};
use crate::needs::paths::chosen_case;
use crate::needs::step::{Effect, Operation};

/// After a loop's start has changed this often, all that the loop writes is taken to vary. Else a chain of
/// assignments could take a turn for each.
const MOST_TURNS: u32 = 32;

pub(super) type State = Slots<VertexId>;

/// What a block was last seen to do.
#[derive(Clone, Default)]
pub(super) struct BlockFacts {
    pub(super) calls: Vec<(NodeId, VertexId)>,
    /// The calls that choose among several functions, each with its receiver.
    pub(super) dispatches: Vec<(NodeId, (NodeId, VertexId))>,
    pub(super) outputs: Vec<(Output, VertexId)>,
    pub(super) effects: Vec<VertexId>,
    /// What its branch or switch tests, unless that is decided.
    pub(super) condition: Option<(NodeId, VertexId)>,
    taken: Option<BlockId>,
    written: Vec<usize>,
}

impl BlockFacts {
    pub(super) fn is_idle(&self) -> bool {
        self.calls.is_empty() && self.effects.is_empty() && self.written.is_empty()
    }
}

pub(super) struct Values<'a> {
    scope: Scope<'a>,
    function: Function,
    pub(super) context: Context,
    ir: &'a Ir,
    cfg: &'a Cfg,
    /// The user's functions and accessors that each node runs.
    callees: FxHashMap<NodeId, Vec<Key>>,
    takes_derivatives: FxHashSet<NodeId>,
    /// By slot: it stays a variable in the output, since a part of it is written or its address is passed.
    pub(super) is_in_memory: Vec<bool>,
    /// Each parameter that the function can write: its position and its slot.
    written_parameters: Vec<(usize, usize)>,

    pub(super) arena: Arena,
    /// By node.
    values: Vec<VertexId>,
    /// The least that each value may hold. Nothing for most.
    held: FxHashMap<VertexId, Vec<Held>>,
    pub(super) blocks: Vec<BlockFacts>,
    turns: FxHashMap<BlockId, u32>,
    block: BlockId,
    recent: RecentStores,
}

impl<'a> Values<'a> {
    pub(super) fn new(db: &'a dyn Db, function: Function, cfg: &'a Cfg) -> Values<'a> {
        let (key, def) = (function.key(db), function.def(db));
        let (scope, ir, body) = (Scope::of(db, def), def.body_ir(db), body(db, key));
        let mut callees: FxHashMap<NodeId, Vec<Key>> = FxHashMap::default();
        for call in &body.calls {
            if let Some(node) = call.place.node {
                callees.entry(node).or_default().push(call.callee);
            }
        }
        let derivatives = body.uses.iter().filter(|it| it.effect == Effect::Operation(Operation::Derivatives));
        let mut values = Values {
            scope,
            function,
            context: key.context(db),
            ir,
            cfg,
            callees,
            takes_derivatives: derivatives.filter_map(|it| it.place.node).collect(),
            is_in_memory: vec![false; ir.locals.len() + 1],
            written_parameters: Vec::new(),
            arena: Arena::with_capacity(ir.nodes.len()),
            values: vec![VertexId::UNDEFINED; ir.nodes.len()],
            held: FxHashMap::default(),
            blocks: vec![BlockFacts::default(); cfg.block_count()],
            turns: FxHashMap::default(),
            block: BlockId::ENTRY,
            recent: RecentStores::default(),
        };
        values.find_written_parameters();
        values.find_variables_in_memory();
        values
    }

    /// A local's slot is its number. This one follows them.
    fn this_slot(&self) -> usize {
        self.ir.locals.len()
    }

    /// Their slots.
    fn parameters(&self) -> Range<usize> {
        match self.function.lambda(self.scope.db) {
            Some(lambda) => self.parameters_of_lambda(lambda),
            None => {
                0..self
                    .ir
                    .locals
                    .iter()
                    .take_while(|it| matches!(it.kind, LocalKind::Param(..) | LocalKind::Implicit))
                    .count()
            }
        }
    }

    fn find_written_parameters(&mut self) {
        let item = self.scope.item(self.function.def(self.scope.db));
        let is_setter = item.kind == ItemKind::Accessor && item.name.name == "set";
        let is_mutating = is_setter || item.decorations.attribute("mutating").is_some();
        if is_mutating && self.function.lambda(self.scope.db).is_none() {
            self.written_parameters.push((RECEIVER, self.this_slot()));
        }
        for (position, slot) in (1..).zip(self.parameters()) {
            if self.ir.locals[slot].modifiers.intersects(Modifiers::OUT | Modifiers::INOUT | Modifiers::REF) {
                self.written_parameters.push((position, slot));
            }
        }
    }

    fn specialised(&self, ty: Ty) -> Ty {
        let db = self.scope.db;
        if ty.has_params() { self.scope.subst(ty, &self.function.key(db).instance(db).target.args) } else { ty }
    }

    fn value(&self, node: NodeId) -> VertexId {
        self.values[node.0 as usize]
    }

    fn values_of(&self, nodes: &[NodeId]) -> Vertices {
        nodes.iter().map(|node| self.value(*node)).collect()
    }

    fn facts(&mut self) -> &mut BlockFacts {
        &mut self.blocks[self.block.index()]
    }

    /// A value that also depends on whether the current block runs.
    fn stored(&mut self, values: &[VertexId]) -> VertexId {
        let control = self.arena.add(Kind::Control(self.block), &[]);
        self.arena.add(Kind::Stored, &Vertices::from_iter([control].into_iter().chain(values.iter().copied())))
    }

    fn evaluate(&mut self, node: NodeId, state: &mut State) -> VertexId {
        let ir = self.ir;
        let operands = ir.operands(node);
        let values = self.values_of(operands);
        if let Some(value) = self.forwarded(node) {
            return value;
        }
        match (ir[node].kind, &values[..]) {
            (NodeKind::Literal(Literal::Float(value, _)), _) => self.arena.add(Kind::Float(value.to_bits()), &[]),
            (NodeKind::Literal(_) | NodeKind::GenericValue(_) | NodeKind::Measure(..), _) => self.constant(node, None),
            (NodeKind::Is(tested), _) => self.type_test(node, tested),
            (NodeKind::Local(local), _) => self.read_local(node, local, state),
            (NodeKind::This, _) => state.get(self.this_slot()).unwrap_or(VertexId::UNDEFINED),
            (NodeKind::Variable(variable), _) => self.read_global(node, variable),
            // The compiler takes resources out of the structs that hold them.
            (NodeKind::Field(field), _) if ir[node].ty.is_resource() => self.arena.add(Kind::Uniform(field.def), &[]),
            (NodeKind::Field(field), &[whole]) => self.part(whole, Selector::Field(field.def)),
            (NodeKind::Swizzle(letters), &[whole]) => self.part(whole, Selector::Swizzle(letters)),
            (NodeKind::Index, &[whole, index]) => self.part(whole, Selector::Element(index)),
            (NodeKind::Deref | NodeKind::Keyword(Keyword::Try | Keyword::NoDiff), &[value]) => value,
            (NodeKind::Operator(operator), _) => self.operator(operator, &values, ir[node].ty),
            (NodeKind::Select, &[condition, then, otherwise]) => {
                let value = self.select(node, condition, then, otherwise);
                if self.arena[value].kind == Kind::Mixture(node) {
                    self.inherit_held(value, &[then, otherwise]);
                }
                value
            }
            (NodeKind::Lambda, _) => self.lambda(node, state),
            (NodeKind::IndirectCall, _) => self.call_indirectly(node, state),
            (NodeKind::DerivativeCall(keyword, callee), _) => self.call_derivative(node, keyword, callee, state),
            (NodeKind::Convert { .. }, &[value]) if self.scope.is_interface(ir[node].ty) => self.erase(node, value),
            (NodeKind::Aggregate, _) => self.composite(&values, ir[node].ty),
            (NodeKind::Convert { via: Some(via), .. }, &[value]) if !via.def.is_builtin() => {
                self.call_reader(node, &[VertexId::UNDEFINED, value])
            }
            (NodeKind::Convert { .. }, &[value]) => self.convert(value, ir[node].ty),
            (NodeKind::Call(callee), _) => self.call(node, callee, state),
            (NodeKind::Property(property), _) => self.read_property(node, property, &values),
            (NodeKind::Assign, &[_, value]) => {
                self.assign(operands[0], value, state);
                value
            }
            (NodeKind::Declare(local), _) => {
                if !ir[local].modifiers.intersects(Modifiers::GROUPSHARED) {
                    self.write_slot(local.0 as usize, values.first().copied().unwrap_or(VertexId::UNDEFINED), state);
                }
                VertexId::UNDEFINED
            }
            (NodeKind::IfLet(local), &[optional, ..]) => {
                let value = self.arena.add(Kind::Mixture(node), &[optional]);
                self.write_slot(local.0 as usize, value, state);
                VertexId::UNDEFINED
            }
            (NodeKind::Discard, _) => {
                self.facts().effects.push(VertexId::UNDEFINED);
                VertexId::UNDEFINED
            }
            (NodeKind::Construct | NodeKind::As(_), _) => self.arena.add(Kind::Mixture(node), &values),
            (NodeKind::Case | NodeKind::TargetCase | NodeKind::Absent, _) => VertexId::UNDEFINED,
            _ => self.arena.add(Kind::Opaque(node), &values),
        }
    }

    fn leave(&mut self, statement: Option<NodeId>, state: &State) {
        let is_constructor = self.function.def(self.scope.db).kind(self.scope.db) == ItemKind::Constructor;
        let result = match statement.and_then(|statement| self.ir.operands(statement).first()) {
            Some(&value) => Some(self.value(value)),
            None if is_constructor => state.get(self.this_slot()),
            None => None,
        };
        if let Some(result) = result {
            let result = self.stored(&[result]);
            self.facts().outputs.push((Output::Result, result));
        }
        for &(position, slot) in &self.written_parameters {
            if let Some(value) = state.get(slot) {
                self.blocks[self.block.index()].outputs.push((Output::Argument(position), value));
            }
        }
    }

    fn branch(&mut self, condition: NodeId) {
        let (successors, value) = (&self.cfg[self.block].successors, self.value(condition));
        match self.arena.integer(value) {
            Some(truth) => self.facts().taken = Some(successors[usize::from(truth == 0)]),
            None => self.facts().condition = Some((condition, value)),
        }
    }

    fn switch(&mut self, selector: NodeId) {
        let value = self.value(selector);
        match self.arena.integer(value).and_then(|value| self.case_for(value)) {
            Some(case) => self.facts().taken = Some(case),
            None => self.facts().condition = Some((selector, value)),
        }
    }

    fn case_for(&self, value: i64) -> Option<BlockId> {
        let mut default = None;
        for &successor in &self.cfg[self.block].successors {
            match self.cfg.nodes(successor).first().and_then(|case| self.ir.operands(*case).first()) {
                Some(&label) if self.specialised(self.scope.fold(self.ir, label)?).as_int()? == value => {
                    return Some(successor);
                }
                Some(_) => {}
                None => default = Some(successor),
            }
        }
        default
    }

    fn target_switch(&mut self, node: NodeId) {
        match chosen_case(self.context, self.ir, self.cfg, self.block) {
            Some(case) => self.facts().taken = Some(case),
            None => self.facts().condition = Some((node, self.arena.add(Kind::Constant(None), &[]))),
        }
    }

    fn widen(&mut self, head: BlockId, state: &mut State) {
        let last = self.cfg[head].predecessors.last().copied().unwrap_or(head);
        for facts in &self.blocks[head.index()..=last.index()] {
            for &slot in &facts.written {
                if state.get(slot).is_some() {
                    state.insert(slot, self.arena.add(Kind::Phi(head, slot), &[]));
                }
            }
        }
    }
}

impl Analysis for Values<'_> {
    type State = State;

    fn initial(&mut self) -> State {
        let known = self.function.inlined(self.scope.db).as_deref().unwrap_or_default();
        let mut state = Slots::new(self.this_slot() + 1);
        let (receiver, parameters) = (self.arena.add(Kind::Parameter(RECEIVER), &[]), self.parameters());
        // The locals before a lambda's parameters are those that it can capture.
        for slot in (0..parameters.start).chain([self.this_slot()]) {
            state.insert(slot, receiver);
        }
        for (position, slot) in (1usize..).zip(parameters) {
            let kind = known.get(position).copied().flatten().map_or(Kind::Parameter(position), Kind::Integer);
            state.insert(slot, self.arena.add(kind, &[]));
        }
        for &(position, held) in self.function.held(self.scope.db) {
            let parameter = self.arena.add(Kind::Parameter(position), &[]);
            self.hold(parameter, held);
        }
        state
    }

    fn join(&mut self, block: BlockId, left: &State, right: &State) -> State {
        left.intersection(right, |slot, left, right| {
            let phi = self.arena.add(Kind::Phi(block, slot), &[]);
            self.inherit_held(phi, &[left, right]);
            phi
        })
    }

    /// Only what a turn changes needs a `Phi`. The rest is as it enters, even if that changed since the last turn.
    fn next_turn(&mut self, head: BlockId, entering: &State, previous: &State, returning: &State) -> State {
        let carried = self.join(head, previous, returning);
        let mut state = entering.intersection(&carried, |slot, entering, carried| {
            if self.arena[carried].kind == Kind::Phi(head, slot) { carried } else { entering }
        });
        if state != *previous {
            let turns = self.turns.entry(head).or_default();
            *turns += 1;
            if *turns > MOST_TURNS {
                self.widen(head, &mut state);
            }
        }
        state
    }

    fn transfer(&mut self, block: BlockId, state: &mut State) {
        let cfg = self.cfg;
        self.enter(block);
        for &node in cfg.nodes(block) {
            self.arena.node = Some(node);
            self.values[node.0 as usize] = self.evaluate(node, state);
        }
        match cfg[block].terminator {
            Terminator::Branch { condition, .. } => self.branch(condition),
            Terminator::Switch(node) => match self.ir[node].kind {
                NodeKind::TargetSwitch { .. } => self.target_switch(node),
                _ => self.switch(self.ir.operands(node)[0]),
            },
            Terminator::Return(statement) => self.leave(statement, state),
            // Its text may do anything.
            Terminator::Intrinsic => self.facts().effects.push(VertexId::UNDEFINED),
            Terminator::Next | Terminator::Jump(_) | Terminator::Repeat(_) => {}
            Terminator::Try(_) | Terminator::Throw(_) => {}
        }
    }

    fn taken(&mut self, block: BlockId) -> Option<BlockId> {
        self.blocks[block.index()].taken
    }
}
