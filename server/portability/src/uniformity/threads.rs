//! Barriers that a part of the group surely misses.
//!
//! A condition that is made of constants and the thread's position is worked out for each thread of the first group.
//! If the threads disagree, the branch diverges on every dispatch. Any other condition may well be the same for a
//! whole group, as `id.x < count` is when the host rounds `count` up, and is left alone.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::{Db, Def, Part, Scope, Site, Ty, fold_integers};
use syntax::Name;
use syntax::ast::Scalar;

use super::graph::{Function, Graph, Kind, Selector, VertexId, graph};
use super::spread::Spread;
use super::{Divergence, Link, LinkKind, Origin, OriginKind, builtins, site_of};
use crate::needs::Trace;
use crate::needs::interface::group_size;
use crate::needs::liveness::component;
use crate::needs::reach::Reach;
use crate::requires::deeper;

/// No API allows more.
const LARGEST_GROUP: i64 = 1024;
/// How many calls are followed from one entry point.
const MOST_CALLS: usize = 1000;

/// A value that is known for every thread.
#[derive(Clone)]
enum Known {
    Same(i64),
    /// By thread, with the input that it comes from.
    Each(Rc<[i64]>, Origin),
    Vector(Vec<Known>),
    Struct(Vec<(Def, Known)>),
}

/// How the group came to be divided.
#[derive(Clone)]
struct Division {
    links: Vec<Link>,
    origin: Origin,
}

struct Search<'a> {
    db: &'a dyn Db,
    /// The functions that lead to a barrier.
    synchronising: FxHashSet<Def>,
    calls: Vec<(Site, Def)>,
    followed: usize,
    found: Vec<Divergence>,
}

pub(super) fn divergences(reach: &Reach<'_>) -> Vec<Divergence> {
    let db = reach.db;
    let synchronising = synchronising(reach);
    if synchronising.is_empty() {
        return Vec::new();
    }
    let entry_point = Function::entry_point(db, reach.visits[0].key);
    let Some(arguments) = positions(db, entry_point.def(db)) else { return Vec::new() };
    let mut search = Search { db, synchronising, calls: Vec::new(), followed: 0, found: Vec::new() };
    search.visit(entry_point, &arguments, None);
    search.found.into_iter().unique_by(|divergence| divergence.call.site).collect()
}

fn synchronising(reach: &Reach<'_>) -> FxHashSet<Def> {
    let functions = || (0..reach.visits.len()).map(|visit| (visit, reach.function(visit).def));
    let mut pending =
        functions().map(|(_, def)| def).filter(|def| builtins::mentions(reach.scope(), *def).group_sync).collect_vec();
    if pending.is_empty() {
        return FxHashSet::default();
    }
    let edges = functions().flat_map(|(visit, caller)| reach.calls(visit).map(move |(callee, _)| (callee, caller)));
    let (callers, mut found) = (edges.into_group_map(), FxHashSet::default());
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(callers.get(&function).into_iter().flatten());
        }
    }
    found
}

/// The entry point's arguments, by position. None if the size of its group is not known.
fn positions(db: &dyn Db, entry_point: Def) -> Option<Vec<Option<Known>>> {
    let (scope, item) = (Scope::of(db, entry_point), entry_point.item(db));
    let size = group_size(db, entry_point)?;
    let count = size.into_iter().fold(1, i64::saturating_mul);
    if count > LARGEST_GROUP || size.iter().any(|extent| *extent < 1) {
        return None;
    }
    let position = |system_value: Option<Name>, ty: Ty, name: Name, site: Site| {
        let each = |of: &dyn Fn(i64) -> i64| {
            Known::Each((0..count).map(of).collect(), Origin { kind: OriginKind::Input, name, site })
        };
        match system_value?.as_str() {
            "sv_groupindex" => Some(each(&|index| index)),
            "sv_groupthreadid" | "sv_dispatchthreadid" if ty.as_scalar().is_some() => Some(each(&|it| it % size[0])),
            "sv_groupthreadid" | "sv_dispatchthreadid" => Some(Known::Vector(vec![
                each(&|index| index % size[0]),
                each(&|index| index / size[0] % size[1]),
                each(&|index| index / size[0] / size[1]),
            ])),
            _ => None,
        }
    };
    let mut arguments = vec![None];
    for (index, (param, written)) in scope.signature(entry_point).params.iter().zip(&item.params).enumerate() {
        let site = Site::new(entry_point, Part::Header, written.name.span());
        let own = position(scope.parameter_bindings(entry_point, index).system_value(), param.ty, param.name, site);
        let declared = scope.fields(param.ty);
        let fields = declared.iter().copied().filter_map(|(field, ty)| {
            let def = field.def;
            Some((def, position(scope.bindings(def).system_value(), ty, def.name(db), def.name_site(db))?))
        });
        arguments.push(own.or_else(|| Some(Known::Struct(fields.collect()))));
    }
    Some(arguments)
}

impl Search<'_> {
    /// `outer` is given if only a part of the group makes the call.
    fn visit(&mut self, function: Function, arguments: &[Option<Known>], outer: Option<&Division>) {
        let (db, def) = (self.db, function.def(self.db));
        self.followed += 1;
        if self.followed > MOST_CALLS || !self.synchronising.contains(&def) {
            return;
        }
        let graph = graph(db, function);
        let mut threads = Threads { graph, arguments, known: FxHashMap::default() };
        let (mut spread, mut origins) = (Spread::default(), FxHashMap::default());
        for &branch in &graph.branches {
            if let Some(origin) = threads.divides(db, def, branch) {
                origins.insert(branch, origin);
                spread.grow(graph, branch, |_, user, affected| {
                    if graph[user].kind.is_control() {
                        affected.push(user);
                    }
                });
            }
        }
        for call in &graph.calls {
            let division = match outer {
                Some(outer) => Some(outer.clone()),
                None if spread.reaches(call.control) => division(graph, def, &spread, call.control, &origins),
                None => None,
            };
            let site = site_of(db, def, call.node);
            match (graph[call.vertex].kind, division) {
                (Kind::Collective(collective, builtin), Some(Division { links, origin })) => {
                    let call = Trace { calls: self.calls.clone(), site, node: Some(call.node), builtin: Some(builtin) };
                    self.found.push(Divergence { collective, call, links, origin });
                }
                (Kind::Call(callee), division)
                    if self.synchronising.contains(&callee.def(db)) && callee.lambda(db).is_none() =>
                {
                    let arguments = graph[call.vertex].operands.iter().map(|it| threads.value(*it)).collect_vec();
                    self.calls.push((site, callee.def(db)));
                    deeper(|| self.visit(callee, &arguments, division.as_ref()));
                    self.calls.pop();
                }
                _ => {}
            }
        }
    }
}

fn division(
    graph: &Graph,
    function: Def,
    spread: &Spread,
    control: VertexId,
    origins: &FxHashMap<VertexId, Origin>,
) -> Option<Division> {
    let way = spread.way_back(control);
    let Kind::Branch { construct, condition } = graph[way.seed].kind else { return None };
    let kinds = way.links.into_iter().chain([LinkKind::Branch { construct, condition }]);
    Some(Division { links: kinds.map(|kind| Link { function, kind }).collect(), origin: *origins.get(&way.seed)? })
}

/// Works out the values of one call of a function.
struct Threads<'a> {
    graph: &'a Graph,
    arguments: &'a [Option<Known>],
    known: FxHashMap<VertexId, Option<Known>>,
}

impl Threads<'_> {
    /// The input by which the threads take different ways at a branch.
    fn divides(&mut self, db: &dyn Db, function: Def, branch: VertexId) -> Option<Origin> {
        let Kind::Branch { construct, .. } = self.graph[branch].kind else { return None };
        let Known::Each(values, origin) = self.value(self.graph[branch].operands[1])? else { return None };
        // Different values may share a case.
        let is_switch = function.body_ir(db)[construct].kind == semantics::ir::NodeKind::Switch;
        (!is_switch && !values.iter().all_equal()).then_some(origin)
    }

    fn value(&mut self, vertex: VertexId) -> Option<Known> {
        if let Some(known) = self.known.get(&vertex) {
            return known.clone();
        }
        let known = deeper(|| self.compute(vertex));
        self.known.insert(vertex, known.clone());
        known
    }

    fn compute(&mut self, vertex: VertexId) -> Option<Known> {
        let operands = &self.graph[vertex].operands;
        match self.graph[vertex].kind {
            Kind::Integer(value) => Some(Known::Same(value)),
            Kind::Parameter(position) => self.arguments.get(position)?.clone(),
            Kind::Operator(operator, ty) => apply(&operator, &self.values(operands)?, ty.as_scalar()?),
            Kind::Convert(ty) => match self.value(operands[0])? {
                Known::Vector(parts) => {
                    let scalar = ty.element_scalar()?;
                    Some(Known::Vector(parts.into_iter().map(|it| apply("+", &[it], scalar)).collect::<Option<_>>()?))
                }
                value => apply("+", &[value], ty.as_scalar()?),
            },
            Kind::Part(selector) => match (self.value(operands[0])?, selector) {
                (Known::Struct(fields), Selector::Field(field)) => {
                    fields.into_iter().find(|(it, _)| *it == field).map(|(_, value)| value)
                }
                (Known::Vector(parts), Selector::Element(index)) => {
                    let Known::Same(index) = self.value(index)? else { return None };
                    parts.get(usize::try_from(index).ok()?).cloned()
                }
                (Known::Vector(parts), Selector::Swizzle(letters)) => {
                    let chosen = letters.chars().map(|letter| parts.get(component(letter)?).cloned());
                    let mut chosen: Vec<Known> = chosen.collect::<Option<_>>()?;
                    if chosen.len() == 1 { chosen.pop() } else { Some(Known::Vector(chosen)) }
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn values(&mut self, vertices: &[VertexId]) -> Option<Vec<Known>> {
        vertices.iter().map(|vertex| self.value(*vertex)).collect()
    }
}

fn apply(operator: &str, operands: &[Known], result: Scalar) -> Option<Known> {
    if result.is_float() {
        return None;
    }
    let for_thread = |thread: usize| {
        let values = operands.iter().map(|operand| match operand {
            Known::Same(value) => Some(*value),
            Known::Each(values, _) => Some(values[thread]),
            Known::Vector(_) | Known::Struct(_) => None,
        });
        fold_integers(operator, &values.collect::<Option<Vec<_>>>()?, result)
    };
    match operands.iter().find(|operand| matches!(operand, Known::Each(..))) {
        Some(Known::Each(values, origin)) => {
            Some(Known::Each((0..values.len()).map(for_thread).collect::<Option<_>>()?, *origin))
        }
        _ => for_thread(0).map(Known::Same),
    }
}
