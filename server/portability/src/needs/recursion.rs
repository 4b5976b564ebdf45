//! Cycles among the calls that an entry point is certain to make.

use super::step::Place;

/// A call from one visit to another, by their indices.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) caller: usize,
    pub(crate) callee: usize,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    New,
    OnPath,
    Done,
}

/// A call that closes a cycle, from one of the `roots`. `edges` are in the order of their callers.
pub(super) fn closing_call(edges: &[Edge], visits: usize, mut roots: impl Iterator<Item = usize>) -> Option<Edge> {
    if edges.iter().all(|edge| edge.caller < edge.callee) {
        return None;
    }
    let mut states = vec![State::New; visits];
    roots.find_map(|root| search(edges, &mut states, root))
}

fn search(edges: &[Edge], states: &mut [State], root: usize) -> Option<Edge> {
    let calls = |visit| {
        let first = edges.partition_point(|edge| edge.caller < visit);
        (visit, edges[first..].iter().take_while(move |edge| edge.caller == visit))
    };
    let mut path = vec![calls(root)];
    while let Some((visit, rest)) = path.last_mut() {
        states[*visit] = State::OnPath;
        match rest.next() {
            Some(&edge) if states[edge.callee] == State::OnPath => return Some(edge),
            Some(edge) if states[edge.callee] == State::New => path.push(calls(edge.callee)),
            Some(_) => {}
            None => {
                states[*visit] = State::Done;
                path.pop();
            }
        }
    }
    None
}
