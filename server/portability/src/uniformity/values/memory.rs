//! Reading and writing variables.
//!
//! A variable that the compiler cannot keep in SSA form stays one in the output, where WGSL sees no difference between
//! its parts. The compiler only passes a stored value on to the reads in the same block
//! (`slang-ir-redundancy-removal.cpp`).

use rustc_hash::FxHashMap;
use semantics::binding::Storage;
use semantics::cfg::BlockId;
use semantics::ir::{Ir, LocalId, NodeId, NodeKind};
use semantics::resource::ResourceAccess;
use semantics::{Def, DefRef};
use syntax::ast::{ItemKind, Modifiers};

use super::{BlockFacts, State, Values};
use crate::needs::step::Access;
use crate::needs::summary::{accesses, is_inlined};
use crate::uniformity::graph::{Kind, Selector, VertexId};
use crate::uniformity::{OriginKind, builtins};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Slot(usize),
    Global(Def),
}

/// The stores since the start of the compiler's block, which may span several of ours.
#[derive(Default)]
pub(super) struct RecentStores {
    /// For each variable, the value at each path into it.
    values: FxHashMap<Variable, FxHashMap<Vec<Selector>, VertexId>>,
    /// Nothing has happened since the entry point began, and gave the `static` variables their first values.
    may_follow_initialisers: bool,
}

impl RecentStores {
    pub(super) fn forget_globals(&mut self) {
        self.values.retain(|variable, _| matches!(variable, Variable::Slot(_)));
        self.may_follow_initialisers = false;
    }
}

/// The expression that a place is a part of.
fn whole(ir: &Ir, mut place: NodeId) -> NodeId {
    while let (NodeKind::Field(_) | NodeKind::Swizzle(_) | NodeKind::Index | NodeKind::Convert { .. }, [base, ..]) =
        (ir[place].kind, ir.operands(place))
    {
        place = *base;
    }
    place
}

/// Whether a store may also change what is remembered of other paths.
#[derive(Clone, Copy, PartialEq)]
enum Stored {
    Scalar,
    Composite,
}

impl Values<'_> {
    pub(super) fn find_variables_in_memory(&mut self) {
        let (scope, ir) = (self.scope, self.ir);
        let this = self.this_slot();
        self.is_in_memory[this] = true;
        for &(_, slot) in &self.written_parameters {
            self.is_in_memory[slot] = true;
        }
        for node in ir.ids() {
            let operands = ir.operands(node);
            let (written, is_passed_by_address): (Vec<NodeId>, bool) = match ir[node].kind {
                NodeKind::Assign => (operands.iter().copied().take(1).collect(), false),
                NodeKind::Call(callee) => {
                    let written = operands.iter().zip(accesses(scope, callee)).filter(|it| it.1 != Access::Get);
                    let def = callee.target.def;
                    (written.map(|it| *it.0).collect(), !def.is_builtin() && !is_inlined(scope.item(def)))
                }
                _ => continue,
            };
            for place in written {
                let variable = whole(ir, place);
                if let NodeKind::Local(local) = ir[variable].kind {
                    self.is_in_memory[local.0 as usize] |= is_passed_by_address || variable != ir.written(place);
                }
            }
        }
    }

    pub(super) fn enter(&mut self, block: BlockId) {
        let previous = self.block;
        let goes_straight_on = self.cfg[block].predecessors[..] == [previous]
            && (self.cfg[previous].successors.len() == 1 || self.blocks[previous.index()].taken.is_some());
        if !goes_straight_on {
            let is_start = block == BlockId::ENTRY && self.function.inlined(self.scope.db).is_some();
            self.recent = RecentStores { values: FxHashMap::default(), may_follow_initialisers: is_start };
        }
        self.block = block;
        self.blocks[block.index()] = BlockFacts::default();
    }

    /// The steps from a variable to a part of it, innermost first.
    fn path(&self, mut place: NodeId) -> Vec<Selector> {
        let mut path = Vec::new();
        while let [base, rest @ ..] = self.ir.operands(place) {
            match (self.ir[place].kind, rest) {
                (NodeKind::Field(field), _) => path.push(Selector::Field(field.def)),
                (NodeKind::Swizzle(letters), _) => path.push(Selector::Swizzle(letters)),
                (NodeKind::Index, &[index]) => path.push(Selector::Element(self.value(index))),
                (NodeKind::Convert { .. }, _) => {}
                _ => break,
            }
            place = *base;
        }
        path
    }

    fn variable(&self, node: NodeId) -> Option<Variable> {
        match self.ir[node].kind {
            NodeKind::Local(local) => Some(Variable::Slot(local.0 as usize)),
            NodeKind::This => Some(Variable::Slot(self.this_slot())),
            NodeKind::Variable(global) => Some(Variable::Global(global.def)),
            _ => None,
        }
    }

    /// What was just stored in the place that a node reads.
    pub(super) fn forwarded(&self, node: NodeId) -> Option<VertexId> {
        if self.recent.values.is_empty() || matches!(self.ir[node].kind, NodeKind::Convert { .. }) {
            return None;
        }
        let stores = self.recent.values.get(&self.variable(whole(self.ir, node))?)?;
        stores.get(&self.path(node)).copied()
    }

    fn remember(&mut self, variable: Variable, path: Vec<Selector>, value: VertexId, stored: Stored) {
        let is_fixed = |selector: &Selector| match *selector {
            Selector::Field(_) => true,
            Selector::Element(index) => self.arena.integer(index).is_some(),
            Selector::Swizzle(_) => false,
        };
        let is_fixed = path.iter().all(is_fixed);
        let stores = self.recent.values.entry(variable).or_default();
        if !is_fixed || stored == Stored::Composite {
            stores.clear();
        }
        for start in 1..=path.len() {
            stores.remove(&path[start..]);
        }
        if is_fixed {
            stores.insert(path, value);
        }
    }

    pub(super) fn read_local(&mut self, node: NodeId, local: LocalId, state: &State) -> VertexId {
        let declared = &self.ir[local];
        if declared.modifiers.contains(Modifiers::GROUPSHARED) {
            self.arena.add(Kind::Varying(OriginKind::GroupShared, node), &[])
        } else if declared.modifiers.contains(Modifiers::STATIC) && declared.is_mutable {
            self.arena.add(Kind::Varying(OriginKind::Private, node), &[])
        } else if let Some(value) = state.get(local.0 as usize) {
            value
        } else {
            // The counter of a loop that the compiler unrolls.
            self.arena.add(Kind::Constant(None), &[])
        }
    }

    pub(super) fn read_global(&mut self, node: NodeId, global: DefRef) -> VertexId {
        let (scope, def) = (self.scope, global.def);
        let item = scope.item(def);
        let is_constant =
            item.decorations.modifiers.intersects(Modifiers::CONST | Modifiers::LET | Modifiers::CONSTEXPR);
        if def.is_builtin() && builtins::is_varying(&item.name.name) {
            return self.arena.add(Kind::Varying(OriginKind::Input, node), &[]);
        }
        if item.kind == ItemKind::EnumCase {
            return self.constant(node, Some(global));
        }
        let is_writable = |block| scope.implicit_buffer(block).is_some_and(|it| it.access != ResourceAccess::Read);
        let kind = match scope.storage(def) {
            _ if self.ir[node].ty.is_resource() => Kind::Uniform(def),
            Storage::Private | Storage::Field if is_constant => return self.constant(node, Some(global)),
            Storage::Private if self.recent.may_follow_initialisers && item.value.is_some() => Kind::Opaque(node),
            Storage::Private | Storage::Output => Kind::Varying(OriginKind::Private, node),
            Storage::GroupShared => Kind::Varying(OriginKind::GroupShared, node),
            Storage::Input if !def.is_builtin() => Kind::Varying(OriginKind::Input, node),
            Storage::BlockMember(block) if is_writable(block) => Kind::Varying(OriginKind::Writable, node),
            _ => Kind::Uniform(def),
        };
        self.arena.add(kind, &[])
    }

    /// Writes the whole of a variable.
    pub(super) fn write_slot(&mut self, slot: usize, value: VertexId, state: &mut State) {
        self.facts().written.push(slot);
        if self.is_in_memory[slot] {
            self.remember(Variable::Slot(slot), Vec::new(), value, Stored::Composite);
            let stored = self.stored(&[value]);
            self.inherit_held(stored, &[value]);
            state.insert(slot, stored);
        } else {
            state.insert(slot, value);
        }
    }

    /// The place has been evaluated, as if it were read.
    pub(super) fn assign(&mut self, place: NodeId, value: VertexId, state: &mut State) {
        let (root, path) = (whole(self.ir, place), self.path(place));
        let kind = if self.ir[place].ty.as_scalar().is_some() { Stored::Scalar } else { Stored::Composite };
        match self.variable(root) {
            Some(Variable::Slot(slot)) if path.is_empty() => self.write_slot(slot, value, state),
            Some(Variable::Slot(slot)) => {
                let mut operands = vec![value, state.get(slot).unwrap_or(VertexId::UNDEFINED)];
                operands.extend(path.iter().filter_map(|selector| match *selector {
                    Selector::Element(index) => Some(index),
                    _ => None,
                }));
                self.facts().written.push(slot);
                self.remember(Variable::Slot(slot), path, value, kind);
                state.insert(slot, self.stored(&operands));
            }
            Some(global) => {
                self.remember(global, path, value, kind);
                self.write_outside(place, value);
            }
            None if path.is_empty() => self.write_through(root, value, state),
            None => {
                let updated = self.arena.add(Kind::Mixture(place), &[value, self.value(place)]);
                self.write_through(root, updated, state);
            }
        }
        if matches!(self.ir[root].kind, NodeKind::Local(it) if self.ir[it].modifiers.intersects(SHARED)) {
            self.write_outside(place, value);
        }
    }

    pub(super) fn write_outside(&mut self, place: NodeId, value: VertexId) {
        let address = self.value(place);
        self.facts().effects.extend([value, address]);
    }

    /// Whether the compiler could tell the parts of an argument apart, were the callee inlined.
    pub(super) fn has_known_parts(&self, argument: NodeId) -> bool {
        let stores = self.variable(argument).and_then(|variable| self.recent.values.get(&variable));
        matches!(self.arena[self.value(argument)].kind, Kind::Composite(_))
            || stores.is_some_and(|stores| stores.keys().any(|path| !path.is_empty()))
    }
}

/// A local with one of these outlives its function.
const SHARED: Modifiers = Modifiers::STATIC.union(Modifiers::GROUPSHARED);
