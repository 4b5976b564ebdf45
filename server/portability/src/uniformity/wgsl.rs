//! WGSL's analysis across the calls of an entry point.
//!
//! Non-uniformity has several ways into a function, and spreads from each on its own. So a function is analysed once
//! for each way in that some call takes, which is what the tags of the specification sum up.

mod inputs;
mod liveness;
pub(super) mod partings;

use std::cell::LazyCell;
use std::rc::Rc;

use capabilities::Stage;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::cfg::BlockId;
use semantics::ir::{NodeId, NodeKind};
use semantics::{Db, Def, Part};
use syntax::Name;

use self::liveness::Liveness;
use super::graph::{CallSite, Function, Graph, Kind, Output, VertexId, graph};
use super::spread::Spread;
use super::{Collective, Divergence, Link, LinkKind, Origin, OriginKind, builtins, site_of};
use crate::needs::Trace;
use crate::needs::reach::Reach;
use crate::needs::step::{Effect, Operation};
use crate::requires::deeper;

/// The invocations that must agree.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// A whole group or draw.
    All,
    Wave,
}

/// A way for non-uniformity into a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// What it, or a function that it calls, reads.
    Own,
    /// It is called under non-uniform control flow.
    Control,
    Argument(usize),
}

#[derive(Clone, Copy)]
struct Frame {
    function: Function,
    source: Source,
    /// The index of the calling frame, and its call.
    caller: Option<(usize, CallSite)>,
}

struct Analysis<'a> {
    db: &'a dyn Db,
    extent: Extent,
    entry_point: Function,
    /// The vertices of the entry point that are varying inputs.
    inputs: &'a [(VertexId, Origin)],
    liveness: &'a Liveness,
    spreads: FxHashMap<(Function, Source), Rc<Spread>>,
    frames: Vec<Frame>,
}

pub(super) fn divergences(reach: &Reach<'_>, stage: Stage) -> Vec<Divergence> {
    let db = reach.db;
    let mentions =
        (0..reach.visits.len()).map(|visit| builtins::mentions(reach.scope(), reach.function(visit).def)).collect_vec();
    // In another stage, the call is at fault wherever it stands.
    let needs_all = match stage {
        Stage::Fragment => may_branch_before_derivatives(reach),
        Stage::Compute => mentions.iter().any(|it| it.barrier),
        _ => return Vec::new(),
    };
    let needs_wave = mentions.iter().any(|it| it.wave);
    if !needs_all && !needs_wave || !mentions.iter().any(|it| it.branch) {
        return Vec::new();
    }

    let entry_point = Function::entry_point(db, reach.visits[0].key);
    let inputs = inputs::varying(db, entry_point, stage);
    let liveness = Liveness::new(db, entry_point);
    let analysis = |extent| {
        let (spreads, frames) = (FxHashMap::default(), Vec::new());
        Analysis { db, extent, entry_point, inputs: &inputs, liveness: &liveness, spreads, frames }
    };
    let mut found = Vec::new();
    if needs_all {
        let kind = if stage == Stage::Fragment { Collective::Derivative } else { Collective::Barrier };
        found.extend(analysis(Extent::All).run(&[kind]));
    }
    if needs_wave {
        found.extend(analysis(Extent::Wave).run(&[Collective::WaveReduction, Collective::WaveExchange]));
    }
    found
}

/// Many fragment shaders sample their textures outside all branches, which spares them the analysis.
fn may_branch_before_derivatives(reach: &Reach<'_>) -> bool {
    let ir = reach.function(0).def.body_ir(reach.db);
    let may_part = LazyCell::new(|| builtins::parting_code(ir));
    let mut derivatives = reach.uses.iter().filter(|it| it.found.effect == Effect::Operation(Operation::Derivatives));
    derivatives.any(|it| match it.found.place.node {
        Some(node) if it.visit == 0 && it.found.place.site.part == Part::Body => {
            may_part.iter().any(|code| code.start < ir[node].span.end && ir[node].span.start < code.end)
        }
        _ => true,
    })
}

impl Analysis<'_> {
    fn run(&mut self, kinds: &[Collective]) -> Vec<Divergence> {
        let (db, liveness) = (self.db, self.liveness);
        let (mut found, mut reported, mut entered) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        self.frames.push(Frame { function: self.entry_point, source: Source::Own, caller: None });
        let mut index = 0;
        while let Some(&Frame { function, source, .. }) = self.frames.get(index) {
            let (graph, spread) = (graph(db, function), self.spread(function, source));
            for &call in liveness.calls(function) {
                match graph[call.vertex].kind {
                    Kind::Collective(kind, _) if kinds.contains(&kind) && spread.reaches(call.control) => {
                        let is_new = reported.insert((function.def(db), call.node));
                        if is_new {
                            found.extend(self.explain(index, call));
                        }
                    }
                    Kind::Call(callee) if liveness.knows(callee) => {
                        for entry in ways_in(graph, &spread, call, source) {
                            if entered.insert((callee, entry)) {
                                self.frames.push(Frame {
                                    function: callee,
                                    source: entry,
                                    caller: Some((index, call)),
                                });
                            }
                        }
                    }
                    _ => {}
                }
            }
            index += 1;
        }
        found
    }

    fn spread(&mut self, function: Function, source: Source) -> Rc<Spread> {
        if let Some(spread) = self.spreads.get(&(function, source)) {
            return spread.clone();
        }
        // Recursion is an error of its own. The inner call spreads nothing.
        self.spreads.insert((function, source), Rc::default());
        let mut spread = Spread::default();
        if self.liveness.knows(function) {
            let graph = graph(self.db, function);
            for seed in deeper(|| self.seeds(function, graph, source)) {
                spread.grow(graph, seed, |operand, user, affected| self.pass(graph, operand, user, affected));
            }
        }
        let spread = Rc::new(spread);
        self.spreads.insert((function, source), spread.clone());
        spread
    }

    /// Those that make the better explanation come first.
    fn seeds(&mut self, function: Function, graph: &Graph, source: Source) -> Vec<VertexId> {
        match source {
            Source::Control => return Vec::from_iter(graph.find(Kind::Control(BlockId::ENTRY))),
            Source::Argument(position) => return Vec::from_iter(graph.find(Kind::Parameter(position))),
            Source::Own => {}
        }
        let inputs = if function == self.entry_point { self.inputs } else { &[] };
        let (mut seeds, mut results) = (inputs.iter().map(|(vertex, _)| *vertex).collect_vec(), Vec::new());
        for (id, vertex) in graph.all() {
            match vertex.kind {
                Kind::Varying(..) => seeds.push(id),
                Kind::Collective(Collective::Derivative | Collective::WaveExchange, _) => results.push(id),
                Kind::Collective(Collective::WaveReduction, _) if self.extent == Extent::All => results.push(id),
                Kind::Output(output) => {
                    if let Kind::Call(callee) = graph[vertex.operands[0]].kind
                        && self.tainted_output(callee, Source::Own, output).is_some()
                    {
                        results.push(id);
                    }
                }
                _ => {}
            }
        }
        seeds.extend(results);
        seeds
    }

    fn pass(&mut self, graph: &Graph, operand: VertexId, user: VertexId, affected: &mut Vec<VertexId>) {
        match graph[user].kind {
            // `workgroupUniformLoad` gives all the same value.
            Kind::Opaque(_) | Kind::Collective(Collective::Barrier, _) => {}
            Kind::Call(callee) => {
                for position in graph[user].operands.iter().positions(|argument| *argument == operand) {
                    for &vertex in &graph.users[user.index()] {
                        if let Kind::Output(output) = graph[vertex].kind
                            && deeper(|| self.tainted_output(callee, Source::Argument(position), output)).is_some()
                        {
                            affected.push(vertex);
                        }
                    }
                }
            }
            _ => affected.push(user),
        }
    }

    /// A vertex of the callee by which the source reaches one of its outputs.
    fn tainted_output(&mut self, callee: Function, source: Source, output: Output) -> Option<VertexId> {
        if !self.liveness.knows(callee) {
            return None;
        }
        let spread = self.spread(callee, source);
        let mut outputs = graph(self.db, callee).outputs.iter();
        outputs.find(|(kind, vertex)| *kind == output && spread.reaches(*vertex)).map(|(_, vertex)| *vertex)
    }

    fn explain(&mut self, index: usize, call: CallSite) -> Option<Divergence> {
        let db = self.db;
        let mut frame = self.frames[index];
        let Kind::Collective(collective, builtin) = graph(db, frame.function)[call.vertex].kind else { return None };
        let site = site_of(db, frame.function.def(db), call.node);
        let trace = Trace { calls: self.calls_to(index), site, node: Some(call.node), builtin: Some(builtin) };

        let (mut links, mut vertex) = (Vec::new(), call.control);
        let origin = loop {
            let (function, graph) = (frame.function.def(db), graph(db, frame.function));
            let way = self.spread(frame.function, frame.source).way_back(vertex);
            links.extend(way.links.into_iter().map(|kind| Link { function, kind }));
            let seed = &graph[way.seed];
            match (frame.source, frame.caller, seed.kind) {
                (Source::Control, Some((caller, call)), _) => (frame, vertex) = (self.frames[caller], call.control),
                (Source::Argument(position), Some((caller, call)), _) => {
                    let is_named = frame.function.lambda(db).is_none();
                    frame = self.frames[caller];
                    vertex = super::graph::graph(db, frame.function)[call.vertex].operands[position];
                    let kind = LinkKind::Argument { call: call.node, callee: function };
                    links.extend(is_named.then(|| Link { function: frame.function.def(db), kind }));
                }
                (_, _, Kind::Output(output)) => {
                    let Kind::Call(callee) = graph[seed.operands[0]].kind else { return None };
                    if callee.lambda(db).is_none() {
                        links.push(Link {
                            function,
                            kind: LinkKind::Result { call: seed.node?, callee: callee.def(db) },
                        });
                    }
                    vertex = self.tainted_output(callee, Source::Own, output)?;
                    frame = Frame { function: callee, source: Source::Own, caller: None };
                }
                (_, _, Kind::Varying(kind, node)) => break read_origin(db, function, kind, node),
                (_, _, Kind::Collective(..)) => break read_origin(db, function, OriginKind::Builtin, seed.node?),
                _ => break self.inputs.iter().find(|(input, _)| *input == way.seed)?.1,
            }
        };
        Some(Divergence { collective, call: trace, links, origin })
    }

    fn calls_to(&self, mut index: usize) -> Vec<(semantics::Site, Def)> {
        let mut calls = Vec::new();
        while let Frame { function, caller: Some((caller, call)), .. } = self.frames[index] {
            let site = site_of(self.db, self.frames[caller].function.def(self.db), call.node);
            if function.lambda(self.db).is_none() {
                calls.push((site, function.def(self.db)));
            }
            index = caller;
        }
        calls.reverse();
        calls
    }
}

/// The ways into the callee that a call opens.
fn ways_in(graph: &Graph, spread: &Spread, call: CallSite, source: Source) -> Vec<Source> {
    let mut ways = Vec::new();
    if spread.reaches(call.control) {
        ways.push(Source::Control);
    }
    ways.extend(graph[call.vertex].operands.iter().positions(|it| spread.reaches(*it)).map(Source::Argument));
    if source == Source::Own {
        ways.push(Source::Own);
    }
    ways
}

/// Names what a node reads: the variable, the resource, or else the built-in.
fn read_origin(db: &dyn Db, function: Def, kind: OriginKind, node: NodeId) -> Origin {
    let ir = function.body_ir(db);
    let mut named = node;
    let name = loop {
        match (ir[named].kind, ir.operands(named).first()) {
            (NodeKind::Local(local), _) => break ir[local].name,
            (NodeKind::Variable(it) | NodeKind::Field(it) | NodeKind::Property(it), _) => break it.def.name(db),
            (NodeKind::Call(callee), _) if kind == OriginKind::Builtin => break callee.target.def.name(db),
            (_, Some(&base)) => named = base,
            (_, None) => break Name::default(),
        }
    };
    Origin { kind, name, site: site_of(db, function, node) }
}
