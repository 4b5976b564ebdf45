//! The control-flow graph of a body, on which [`dataflow`](crate::dataflow) analyses run.
//!
//! It has the shape that the compiler gives a function (`slang-lower-to-ir.cpp`): `&&`, `||` and `?:` branch, a
//! deferred statement is copied to each way out of its scope, and `discard` does not leave. A constant condition
//! leaves one edge. A lambda's body is no part of the graph.
//!
//! Invariants: blocks are numbered in source order, so that every edge leads to a later block, but for the one
//! [`Terminator::Repeat`] of each loop. A block with several successors is the only predecessor of each.

mod build;

use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::{Ir, NodeId};
use crate::scope::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct Cfg {
    blocks: Vec<Block>,
    nodes: Vec<NodeId>,
    /// The statements that directly follow a jump.
    pub stranded: Vec<NodeId>,
    /// Some copies of deferred statements were left out, to keep the graph's size linear. The edges still hold.
    pub omits_deferred: bool,
}

#[derive(Debug)]
pub struct Block {
    nodes: Range<u32>,
    pub terminator: Terminator,
    pub successors: SmallVec<[BlockId; 2]>,
    /// Only those that are reachable, in order.
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub is_reachable: bool,
    /// The construct that ends where this block starts.
    pub merges: Option<Construct>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminator {
    /// On to the only successor.
    Next,
    /// To the merge block of an enclosing construct: `break`, `continue`, or an error that is caught.
    Jump(NodeId),
    /// Back to the head of this loop.
    Repeat(NodeId),
    /// To the first successor if the condition holds, else to the second. In a statement's condition, each operand
    /// of `&&`, `||` and `!` has a branch of its own, and those operators stand in no block.
    Branch { construct: NodeId, condition: NodeId },
    /// A `switch`, `__target_switch` or `__stage_switch`. Each successor holds its `Case` or `TargetCase` alone; an
    /// empty one is taken when no label matches.
    Switch(NodeId),
    /// To the first successor, or to the second if the call under this `try` throws.
    Try(NodeId),
    /// None for the end of the body.
    Return(Option<NodeId>),
    /// An error leaves the function.
    Throw(NodeId),
    /// `__intrinsic_asm` stands for the whole function.
    Intrinsic,
}

/// A structured statement or expression. It spans the blocks from its header up to its merge block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Construct {
    pub kind: ConstructKind,
    pub node: NodeId,
    /// The block in which it starts. A loop's head is the next.
    pub header: BlockId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstructKind {
    /// `if` and `?:`.
    Selection,
    /// `&&` or `||` as a value.
    ShortCircuit,
    Switch,
    TargetSwitch,
    Loop,
    /// One turn of a loop. `continue` leads to its merge block.
    LoopBody,
    /// The statement before a `catch`. Its merge block starts the handler.
    Attempt,
    /// That statement and the handler.
    Catch,
}

impl Cfg {
    pub fn new(scope: Scope<'_>, ir: &Ir) -> Cfg {
        build::build(scope, ir)
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn reachable(&self) -> impl Iterator<Item = BlockId> {
        self.ids().filter(|block| self[*block].is_reachable)
    }

    /// The expressions and declarations that a block evaluates, each after its operands. An `IfLet` stands where it
    /// binds its name.
    pub fn nodes(&self, block: BlockId) -> &[NodeId] {
        let range = &self[block].nodes;
        &self.nodes[range.start as usize..range.end as usize]
    }
}

impl std::ops::Index<BlockId> for Cfg {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}
