//! One solver for every analysis that carries a state along a [`Cfg`].
//!
//! It visits the blocks in order, and goes round each loop until the state at its start stands still. So the last
//! visit to a block sees its final state, and an analysis can note its results by overwriting them. With states in
//! [`Slots`], the cost is the size of the body times the depth of its loops.

mod slots;

use itertools::Itertools;

pub use self::slots::Slots;
use crate::cfg::{BlockId, Cfg};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Forward,
    Backward,
}

pub trait Analysis {
    /// It is cloned for every block.
    type State: Clone + PartialEq;

    const ORDER: Order = Order::Forward;

    /// The state at the entry; going backward, at every block that nothing follows.
    fn initial(&mut self) -> Self::State;

    /// The state where two paths meet at `block`.
    fn join(&mut self, block: BlockId, left: &Self::State, right: &Self::State) -> Self::State;

    /// The state at the start of a loop. The last turn started with `previous`, and came back with `returning`.
    fn next_turn(
        &mut self,
        block: BlockId,
        entering: &Self::State,
        _previous: &Self::State,
        returning: &Self::State,
    ) -> Self::State {
        self.join(block, entering, returning)
    }

    fn transfer(&mut self, block: BlockId, state: &mut Self::State);

    /// Going forward, the only successor that can be taken, given what `transfer` has just seen.
    fn taken(&mut self, _block: BlockId) -> Option<BlockId> {
        None
    }
}

pub struct Solution<State> {
    visits: Vec<Option<Visit<State>>>,
}

struct Visit<State> {
    before: State,
    after: State,
    taken: Option<BlockId>,
}

impl<State> Solution<State> {
    /// What `transfer` made of the block's state. None if no path leads there.
    pub fn after(&self, block: BlockId) -> Option<&State> {
        Some(&self.visits[block.index()].as_ref()?.after)
    }

    pub fn is_reached(&self, block: BlockId) -> bool {
        self.visits[block.index()].is_some()
    }

    /// Whether a state flows along this edge of the graph.
    pub fn follows(&self, from: BlockId, to: BlockId) -> bool {
        self.visits[from.index()].as_ref().is_some_and(|visit| visit.taken.is_none_or(|taken| taken == to))
    }
}

pub fn solve<A: Analysis>(cfg: &Cfg, analysis: &mut A) -> Solution<A::State> {
    let mut blocks = cfg.reachable().collect_vec();
    if A::ORDER == Order::Backward {
        blocks.reverse();
    }
    let mut solver = Solver { cfg, analysis, solution: Solution { visits: cfg.ids().map(|_| None).collect() } };
    let mut position = 0;
    while let Some(&block) = blocks.get(position) {
        solver.visit(block);
        position = match solver.unsettled_loop(block) {
            Some(start) => blocks.partition_point(|other| precedes::<A>(*other, start)),
            None => position + 1,
        };
    }
    solver.solution
}

fn precedes<A: Analysis>(first: BlockId, second: BlockId) -> bool {
    match A::ORDER {
        Order::Forward => first < second,
        Order::Backward => first > second,
    }
}

struct Solver<'a, A: Analysis> {
    cfg: &'a Cfg,
    analysis: &'a mut A,
    solution: Solution<A::State>,
}

impl<'a, A: Analysis> Solver<'a, A> {
    /// The blocks whose states flow into this one, and those that its own flows into.
    fn neighbours(&self, block: BlockId) -> (&'a [BlockId], &'a [BlockId]) {
        let block = &self.cfg[block];
        match A::ORDER {
            Order::Forward => (&block.predecessors, &block.successors),
            Order::Backward => (&block.successors, &block.predecessors),
        }
    }

    fn visit(&mut self, block: BlockId) {
        self.solution.visits[block.index()] = self.state_before(block).map(|before| {
            let mut after = before.clone();
            self.analysis.transfer(block, &mut after);
            Visit { before, after, taken: self.analysis.taken(block) }
        });
    }

    fn state_before(&mut self, block: BlockId) -> Option<A::State> {
        let (sources, _) = self.neighbours(block);
        let (solution, analysis) = (&self.solution, &mut *self.analysis);
        let flowing = || sources.iter().copied().filter(|source| solution.follows(*source, block));

        // Neighbouring paths differ little, so joining them in pairs is cheap however many there are.
        let earlier = flowing().filter(|source| precedes::<A>(*source, block));
        let states = earlier.filter_map(|source| solution.after(source).cloned());
        let entering = match states.tree_reduce(|left, right| analysis.join(block, &left, &right)) {
            Some(state) => state,
            None if block == BlockId::ENTRY || A::ORDER == Order::Backward => analysis.initial(),
            None => return None,
        };
        let returning = flowing().find(|source| !precedes::<A>(*source, block)).and_then(|it| solution.after(it));
        match (&solution.visits[block.index()], returning) {
            (Some(previous), Some(returning)) => {
                Some(analysis.next_turn(block, &entering, &previous.before, returning))
            }
            _ => Some(entering),
        }
    }

    /// The start of the loop that `block` closes, if another turn would start with a new state.
    fn unsettled_loop(&mut self, block: BlockId) -> Option<BlockId> {
        let (_, targets) = self.neighbours(block);
        let start = *targets.iter().find(|target| !precedes::<A>(block, **target))?;
        let state = self.state_before(start)?;
        let previous = self.solution.visits[start.index()].as_ref()?;
        (state != previous.before).then_some(start)
    }
}
