//! What decides whether each block runs. This completes a function's graph.
//!
//! Invocations that part within a construct meet again at its end, unless a jump can leave it. WGSL then counts all
//! that happened in the construct, and takes a `continue` to part them for the rest of the loop. A GPU loses only
//! the invocations that jump, and only until they reach their target.

use capabilities::Target;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::cfg::{BlockId, Cfg, Construct, ConstructKind, Terminator};
use semantics::dataflow::Solution;
use semantics::ir::NodeId;

use super::graph::{CallSite, Graph, Kind, VertexId};
use super::values::{State, Values};

/// The target of a jump out of the function.
const OUTSIDE: BlockId = BlockId(u32::MAX);

/// Jumps whose target has not come yet.
#[derive(Clone, Copy)]
struct Jump {
    source: BlockId,
    target: BlockId,
    /// The first of them.
    node: NodeId,
    control: VertexId,
}

struct Builder<'a> {
    cfg: &'a Cfg,
    solution: &'a Solution<State>,
    values: Values<'a>,
    graph: Graph,
    /// In the order of their sources.
    jumps: Vec<Jump>,
    /// The constructs that branch on a constant whose value we do not know. The compiler keeps one arm of each, so
    /// nothing in them can be counted on.
    undecided: FxHashSet<NodeId>,
    is_doubtful: Vec<bool>,
}

pub(super) fn complete<'a>(cfg: &'a Cfg, solution: &'a Solution<State>, values: Values<'a>) -> Graph {
    let mut builder = Builder {
        cfg,
        solution,
        values,
        graph: Graph::default(),
        jumps: Vec::new(),
        undecided: FxHashSet::default(),
        is_doubtful: vec![false; cfg.block_count()],
    };
    builder.dissolve_idle_branches();
    for block in cfg.ids() {
        builder.block(block);
    }
    builder.gather_facts();
    builder.connect_users();
    syntax::compact(&mut builder.values.arena.vertices);
    Graph { vertices: builder.values.arena.vertices, ..builder.graph }
}

impl<'a> Builder<'a> {
    fn control(&mut self, block: BlockId) -> VertexId {
        self.values.arena.add(Kind::Control(block), &[])
    }

    fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + use<'a> {
        let solution = self.solution;
        self.cfg[block].predecessors.iter().copied().filter(move |from| solution.follows(*from, block))
    }

    /// The compiler removes a branch whose ways lead to one place and do nothing, as that of `x` in `x || true`.
    fn dissolve_idle_branches(&mut self) {
        let (cfg, solution) = (self.cfg, self.solution);
        // Where each block leads before anything happens.
        let mut ends = cfg.ids().collect_vec();
        for block in cfg.ids().rev() {
            let facts = &mut self.values.blocks[block.index()];
            let followed = cfg[block].successors.iter().filter(|to| solution.follows(block, **to));
            if let Terminator::Next | Terminator::Branch { .. } = cfg[block].terminator
                && let Ok(end) = followed.map(|to| ends[to.index()]).all_equal_value()
            {
                facts.condition = None;
                if facts.is_idle() {
                    ends[block.index()] = end;
                }
            }
        }
    }

    /// What decides whether an edge from this block is taken.
    fn leaving(&mut self, block: BlockId) -> VertexId {
        let control = self.control(block);
        match (self.cfg[block].terminator, self.values.blocks[block.index()].condition) {
            (Terminator::Branch { construct, .. } | Terminator::Switch(construct), Some((condition, value))) => {
                self.values.arena.add(Kind::Branch { construct, condition }, &[control, value])
            }
            _ => control,
        }
    }

    fn block(&mut self, block: BlockId) {
        let mut operands = self.predecessors(block).map(|from| self.leaving(from)).collect_vec();
        if let Some(construct) = self.cfg[block].merges {
            operands = self.merge(construct, block, operands);
        }
        if !self.solution.is_reached(block) {
            return;
        }
        let control = self.control(block);
        self.values.arena.vertices[control.index()].operands = operands.into();

        match (self.cfg[block].terminator, self.values.blocks[block.index()].condition) {
            (Terminator::Jump(node), _) => {
                self.jumps.push(Jump { source: block, target: self.cfg[block].successors[0], node, control });
            }
            (Terminator::Return(Some(node)) | Terminator::Throw(node), _) => {
                self.jumps.push(Jump { source: block, target: OUTSIDE, node, control });
            }
            (Terminator::Branch { construct, .. } | Terminator::Switch(construct), Some((_, value))) => {
                let branch = self.leaving(block);
                self.graph.branches.push(branch);
                if self.values.arena[value].is_constant {
                    self.undecided.insert(construct);
                }
            }
            _ => {}
        }
    }

    /// The operands of the control at a construct's end, given what arrives there.
    fn merge(&mut self, construct: Construct, merge: BlockId, arriving: Vec<VertexId>) -> Vec<VertexId> {
        let inside = self.jumps.split_off(self.jumps.partition_point(|jump| jump.source < construct.header));
        let before = self.control(construct.header);
        if self.undecided.contains(&construct.node) {
            self.is_doubtful[construct.header.index() + 1..merge.index()].fill(true);
            return vec![before];
        }
        let leaving = self.pass_on(construct, inside.into_iter().filter(|jump| jump.target > merge).collect());
        let is_wgsl = self.values.context.provides.target() == Target::Wgsl;
        let mut operands = match construct.kind {
            ConstructKind::Attempt => return arriving,
            ConstructKind::LoopBody if is_wgsl => arriving,
            // The compiler dissolves a loop that never repeats, and moves what follows to its only way out.
            ConstructKind::Loop if arriving.len() == 1 && !self.repeats(construct) => return arriving,
            _ if is_wgsl && !leaving.is_empty() => arriving,
            _ => vec![before],
        };
        let Some(first) = leaving.iter().min_by_key(|jump| jump.node) else { return operands };
        operands.extend(leaving.iter().map(|jump| jump.control));
        vec![self.values.arena.add(Kind::Exit { construct: construct.node, jump: first.node }, &operands)]
    }

    fn repeats(&self, construct: Construct) -> bool {
        self.predecessors(BlockId(construct.header.0 + 1)).count() > 1
    }

    /// Hands the jumps that leave a construct to the one around it, joined by target.
    fn pass_on(&mut self, construct: Construct, mut jumps: Vec<Jump>) -> Vec<Jump> {
        jumps.sort_by_key(|jump| jump.target);
        let mut joined = Vec::new();
        for same in jumps.chunk_by(|left, right| left.target == right.target) {
            let control = self.values.arena.add(Kind::Jumps, &same.iter().map(|jump| jump.control).collect_vec());
            joined.push(Jump { source: construct.header, control, ..same[0] });
        }
        self.jumps.extend(&joined);
        joined
    }

    fn gather_facts(&mut self) {
        let dominators = Dominators::new(self);
        let mut last_made: FxHashMap<VertexId, BlockId> = FxHashMap::default();
        for block in self.cfg.ids().filter(|block| self.solution.is_reached(*block)) {
            let (facts, control) = (std::mem::take(&mut self.values.blocks[block.index()]), self.control(block));
            self.values.blocks[block.index()].condition = facts.condition;
            if self.is_doubtful[block.index()] {
                continue;
            }
            for (node, vertex) in facts.calls {
                let control = match facts.dispatches.iter().find(|(call, _)| *call == node) {
                    Some(&(_, (condition, tag))) => {
                        self.values.arena.add(Kind::Branch { construct: node, condition }, &[control, tag])
                    }
                    None => control,
                };
                let is_repeated = last_made.get(&vertex).is_some_and(|earlier| dominators.dominates(*earlier, block));
                if !is_repeated {
                    last_made.insert(vertex, block);
                }
                self.graph.calls.push(CallSite { node, vertex, control, is_repeated });
            }
            self.graph.outputs.extend(facts.outputs);
            if !facts.effects.is_empty() {
                self.graph.effects.extend(facts.effects);
                self.graph.effects.push(control);
            }
        }
    }

    /// Earlier turns of the solver left vertices that nothing uses. Only the others' `Phi`s are worth filling in.
    fn connect_users(&mut self) {
        let graph = &self.graph;
        let mut pending = graph.calls.iter().flat_map(|call| [call.vertex, call.control]).collect_vec();
        pending.extend(graph.outputs.iter().map(|(_, value)| value).chain(&graph.effects).chain(&graph.branches));
        let mut is_seen = vec![false; self.values.arena.vertices.len()];
        self.graph.users = vec![Default::default(); is_seen.len()];
        while let Some(vertex) = pending.pop() {
            if std::mem::replace(&mut is_seen[vertex.index()], true) {
                continue;
            }
            if let Kind::Phi(block, slot) = self.values.arena[vertex].kind {
                self.values.arena.vertices[vertex.index()].operands = self.phi_operands(block, slot).into();
            }
            for &operand in &self.values.arena[vertex].operands {
                self.graph.users[operand.index()].push(vertex);
                pending.push(operand);
            }
        }
    }

    /// The compiler assigns a variable in SSA form at the end of each predecessor. One in memory is assigned where
    /// the source says, and its stores depend on the control there.
    fn phi_operands(&mut self, block: BlockId, slot: usize) -> Vec<VertexId> {
        if self.cfg[block].merges.is_some_and(|construct| self.undecided.contains(&construct.node)) {
            return Vec::new();
        }
        let mut operands = Vec::new();
        for from in self.predecessors(block) {
            operands.extend(self.solution.after(from).and_then(|state| state.get(slot)));
            if !self.values.is_in_memory[slot] {
                operands.push(self.control(from));
            }
        }
        operands
    }
}

/// The dominator tree of the reached blocks, with each block's range in a preorder of it.
struct Dominators {
    first: Vec<usize>,
    size: Vec<usize>,
}

impl Dominators {
    fn new(builder: &Builder<'_>) -> Dominators {
        let count = builder.cfg.block_count();
        let mut parent = vec![0; count];
        for block in builder.cfg.ids() {
            // A parent precedes its children, so the later of two blocks cannot be their common ancestor.
            let common_ancestor = |mut left: usize, mut right: usize| {
                while left != right {
                    (left, right) = (left.min(right), parent[left.max(right)]);
                }
                left
            };
            let earlier = builder.predecessors(block).filter(|from| *from < block).map(BlockId::index);
            parent[block.index()] = earlier.tree_reduce(common_ancestor).unwrap_or(0);
        }
        let mut size = vec![1; count];
        for block in (1..count).rev() {
            size[parent[block]] += size[block];
        }
        let (mut first, mut next_free) = (vec![0; count], vec![1; count]);
        for block in 1..count {
            first[block] = next_free[parent[block]];
            next_free[parent[block]] += size[block];
            next_free[block] = first[block] + 1;
        }
        Dominators { first, size }
    }

    fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let start = self.first[dominator.index()];
        (start..start + self.size[dominator.index()]).contains(&self.first[block.index()])
    }
}
