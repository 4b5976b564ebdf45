//! Where non-uniformity spreads in one function, and by which way it got to each vertex.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::LinkKind;
use super::graph::{Graph, Kind, VertexId};

#[derive(Default)]
pub(super) struct Spread {
    /// For each vertex that is not uniform, the nearest on the way to it that is worth a note. None for a seed.
    causes: FxHashMap<VertexId, Option<VertexId>>,
    /// The vertices that are worth a note, other than the seeds.
    notable: FxHashMap<VertexId, LinkKind>,
}

/// The way back from a vertex.
pub(super) struct Way {
    pub(super) links: Vec<LinkKind>,
    pub(super) seed: VertexId,
}

impl Spread {
    pub(super) fn reaches(&self, vertex: VertexId) -> bool {
        self.causes.contains_key(&vertex)
    }

    /// Marks a seed, and breadth first all that follows from it. `passes_to` adds the vertices that a user's
    /// operand makes non-uniform.
    pub(super) fn grow(
        &mut self,
        graph: &Graph,
        seed: VertexId,
        mut passes_to: impl FnMut(VertexId, VertexId, &mut Vec<VertexId>),
    ) {
        if self.reaches(seed) {
            return;
        }
        self.causes.insert(seed, None);
        let (mut pending, mut affected) = (VecDeque::from([seed]), Vec::new());
        while let Some(operand) = pending.pop_front() {
            let cause = match self.causes[&operand] {
                Some(cause) if !self.notable.contains_key(&operand) => cause,
                _ => operand,
            };
            for &user in &graph.users[operand.index()] {
                passes_to(operand, user, &mut affected);
            }
            for vertex in affected.drain(..) {
                if !self.reaches(vertex) {
                    self.causes.insert(vertex, Some(cause));
                    self.notable.extend(link(graph, vertex, operand, cause).map(|link| (vertex, link)));
                    pending.push_back(vertex);
                }
            }
        }
    }

    /// The vertex must have been reached.
    pub(super) fn way_back(&self, mut vertex: VertexId) -> Way {
        let mut links = Vec::new();
        while let Some(cause) = self.causes[&vertex] {
            links.extend(self.notable.get(&vertex));
            vertex = cause;
        }
        Way { links, seed: vertex }
    }
}

/// What to say of a vertex that `operand` has just made non-uniform.
fn link(graph: &Graph, vertex: VertexId, operand: VertexId, cause: VertexId) -> Option<LinkKind> {
    match (graph[vertex].kind, graph[cause].kind) {
        (Kind::Branch { construct, condition }, _) if !graph[operand].kind.is_control() => {
            Some(LinkKind::Branch { construct, condition })
        }
        // A node's number is above those of the nodes in it. A branch around the construct is at fault without it.
        (Kind::Exit { construct, jump }, Kind::Branch { construct: branching, .. }) if branching <= construct => {
            Some(LinkKind::Exit { construct, jump })
        }
        _ => None,
    }
}
