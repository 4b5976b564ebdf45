//! All that a function reaches on one target, and the way to each part.

use capabilities::Stage;
use capabilities::vulkan::StorageClass;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use semantics::binding::Storage;
use semantics::{Db, Def, DefKey, DefRef, ModuleId, Scope, Ty};
use syntax::ast::ItemKind;

use super::instance::{Body, Call, Context, Dispatch, Instance, Key, Use, body, dispatched};
use super::linkage::{Linkage, OpenConstants};
use super::recursion::{Edge, closing_call};
use super::step::{Direction, Effect, Operation, Place};
use super::summary::{choices_of_entry_point, choices_of_function, is_inlined};
use super::{Limit, MOST_INSTANCES, Trace, interface, types};
use crate::link::{self, Specialised};
use crate::request::TargetRequest;
use crate::verdict::CallPlace;

/// Those of a small shader, for which the lists then never grow.
const USUAL_VISITS: usize = 7;
/// Beside the entry point, resources are followed from these functions above a choice.
const NEAREST_CALLERS: usize = 4;

pub(crate) struct Reach<'db> {
    pub(crate) db: &'db dyn Db,
    /// The top level of the root's module.
    scope: Scope<'db>,
    pub(crate) root: Def,
    /// That of a root which is a hull shader.
    pub(crate) patch_function: Option<Def>,
    pub(crate) context: Context,
    /// The root's, in the context's stage.
    signature: Option<&'db interface::Signature>,
    /// Nearest first, so that each is reached by a shortest chain of calls.
    pub(crate) visits: Vec<Visit>,
    pub(crate) uses: Vec<Reached>,
    pub(crate) is_partial: bool,
    /// The first place at which a limit ended the analysis, with the index of its visit.
    pub(crate) cut: Option<(usize, Place, Limit)>,
    /// The certain calls of functions, apart from those through an interface.
    edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub(crate) key: Key,
    /// The index of the caller, and the place of its call.
    caller: Option<(usize, Place)>,
    pub(crate) is_certain: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Reached {
    pub(crate) found: Use,
    /// The index of the visit that has it.
    pub(crate) visit: usize,
}

impl<'db> Reach<'db> {
    /// For a generic entry point, all that its specialisations reach together.
    pub(crate) fn new(db: &'db dyn Db, root: Def, stage: Option<Stage>, request: &TargetRequest) -> Self {
        let forms = link::forms(db, root, &request.specialising);
        Reach::linked(db, &forms, stage, request, OpenConstants::Defaults)
    }

    pub(crate) fn specialised(db: &'db dyn Db, called: DefRef, stage: Option<Stage>, request: &TargetRequest) -> Self {
        let form = Specialised { function: called, dynamic_types: Vec::new() };
        Reach::linked(db, &[form], stage, request, OpenConstants::Defaults)
    }

    /// `forms` are of one function, and there is at least one.
    pub(crate) fn linked(
        db: &'db dyn Db,
        forms: &[Specialised],
        stage: Option<Stage>,
        request: &TargetRequest,
        constants: OpenConstants,
    ) -> Self {
        let root = forms[0].function.def;
        let context = Context { provides: request.provides(), stage, linkage: Linkage::of(db, root.module, constants) };
        let scope = Scope::of_module(db, root.module);
        let names_patch_function =
            stage.is_some() && scope.item(root).decorations.attribute("patchconstantfunc").is_some();
        let patch_function = if names_patch_function { interface::patch_function(db, root) } else { None };
        let reach = Reach {
            db,
            scope,
            root,
            patch_function,
            context,
            signature: None,
            visits: Vec::with_capacity(USUAL_VISITS),
            uses: Vec::with_capacity(4 * USUAL_VISITS),
            edges: Vec::new(),
            is_partial: false,
            cut: None,
        };
        let mut walk = Walk {
            reach,
            seen: FxHashMap::with_capacity_and_hasher(USUAL_VISITS, FxBuildHasher),
            dispatches: Vec::new(),
            erased: Vec::new(),
            given: forms.iter().flat_map(|form| form.dynamic_types.iter().copied()).collect(),
            makes_dynamic_objects: false,
            tried: FxHashSet::default(),
        };
        let patch_function = patch_function.map(|def| scope.identity(def));
        for called in forms.iter().map(|form| form.function).chain(patch_function) {
            let (function, scope) = (called.def, scope.inside(called.def));
            let args = if scope.is_unspecialised(called) { scope.identity(function).args } else { called.args };
            let target = DefRef { def: scope.definition(function), args };
            let visit = walk.reach.visits.len();
            walk.visit(Key::new(db, Instance::new(target, root.module, None), context), None, true);
            if let Some(stage) = stage {
                let (signature, uses) = interface::with_uses(db, DefRef { def: function, args }, stage);
                let visit = visit.min(walk.reach.visits.len() - 1);
                walk.reach.signature.get_or_insert(signature);
                walk.reach.uses.extend(uses.iter().map(|&found| Reached { found, visit }));
            }
        }
        if let Some(site) = walk.reach.signature.and_then(|signature| signature.cut) {
            walk.reach.cut = Some((0, Place { site, node: None }, Limit::Varyings));
        }
        walk.run();
        if request.preserves_parameters && stage.is_some() {
            walk.reach.preserve_parameters();
        }
        walk.reach.gather_uniforms();
        walk.reach.settle_choices();
        walk.reach
    }

    /// What one call of a built-in does, and nothing else of its caller.
    pub(crate) fn of_call(db: &'db dyn Db, call: CallPlace, request: &TargetRequest) -> Self {
        let (root, context) = (call.caller, Context { provides: request.provides(), stage: None, linkage: None });
        let key = Key::new(db, Instance::new(Scope::of(db, root).identity(root), root.module, None), context);
        let is_own = |found: &&Use| {
            (found.place.site.def, found.place.site.part, found.place.node) == (root, call.part, Some(call.node))
        };
        let (ir, scope) = (root.ir(db, call.part), Scope::of(db, root));
        let place = Place { site: ir[call.node].site(root, call.part), node: Some(call.node) };
        // A body notes a type only where it first meets it.
        let values = ir.arguments(call.node).iter().chain([&call.node]).map(|&node| ir[node].ty);
        let of_types = values.flat_map(|ty| types::notable_parts(scope, ty)).map(|&ty| Effect::Type(ty));
        let builtin = ir.callee(call.node).map(|callee| callee.target);
        let of_types = of_types.map(|effect| Use { effect, place, builtin, is_certain: true });
        let uses = body(db, key).uses.iter().filter(is_own).copied().chain(of_types);
        let uses = uses.map(|found| Reached { found, visit: 0 }).collect();
        let visits = vec![Visit { key, caller: None, is_certain: true }];
        Reach {
            db,
            root,
            patch_function: None,
            scope: Scope::of_module(db, root.module),
            context,
            signature: None,
            visits,
            uses,
            is_partial: false,
            cut: None,
            edges: Vec::new(),
        }
    }

    pub(crate) fn scope(&self) -> Scope<'db> {
        self.scope
    }

    /// The root's, with its arguments.
    pub(crate) fn signature(&self, stage: Stage) -> &'db interface::Signature {
        match self.signature {
            Some(signature) if self.context.stage == Some(stage) => signature,
            _ => interface::signature_of(self.db, DefRef { def: self.root, ..self.function(0) }, stage),
        }
    }

    pub(crate) fn group_size(&self) -> Option<[i64; 3]> {
        interface::group_size_of(self.db, DefRef { def: self.root, ..self.function(0) })
    }

    pub(crate) fn function(&self, visit: usize) -> DefRef {
        self.visits[visit].key.instance(self.db).target
    }

    /// How the compiler differentiates a visit's own code. It leaves alone what a plain function calls.
    pub(crate) fn differentiation(&self, mut visit: usize) -> Option<Direction> {
        let direction = self.visits[visit].key.instance(self.db).derivative?;
        while self.visits[visit].key.instance(self.db).derivative.is_some() {
            let item = self.scope.item(self.function(visit).def);
            let marks = ["Differentiable", "ForwardDifferentiable", "BackwardDifferentiable"];
            if !is_inlined(item) && marks.iter().all(|mark| item.decorations.attribute(mark).is_none()) {
                return None;
            }
            (visit, _) = self.visits[visit].caller?;
        }
        Some(direction)
    }

    /// The global and static variables that are certain to be used, with their types.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (Def, Ty)> {
        let certain = (0..self.visits.len()).filter(|&visit| self.visits[visit].is_certain);
        let variables =
            certain.map(|visit| self.function(visit)).filter(|it| self.scope.kind(it.def) == ItemKind::Variable);
        variables.map(|variable| (variable.def, self.scope().type_of(variable)))
    }

    /// The user's functions that a visit calls, with the place of each call.
    pub(crate) fn calls(&self, visit: usize) -> impl Iterator<Item = (Def, Place)> {
        body(self.db, self.visits[visit].key)
            .calls
            .iter()
            .map(|call| (call.callee.instance(self.db).target.def, call.place))
    }

    pub(crate) fn trace(&self, reached: Reached) -> Trace {
        let Use { place, builtin, .. } = reached.found;
        Trace { builtin, ..self.trace_to(reached.visit, place) }
    }

    pub(crate) fn trace_to(&self, mut visit: usize, place: Place) -> Trace {
        let mut calls = Vec::new();
        while let Some((caller, call)) = self.visits[visit].caller {
            calls.push((call.site, self.function(visit).def));
            visit = caller;
        }
        calls.reverse();
        Trace { calls, site: place.site, node: place.node, builtin: None }
    }

    /// A call by which a function comes back to itself, and that function.
    pub(crate) fn recursion(&self) -> Option<(Trace, Def)> {
        let roots = self.visits.iter().take_while(|visit| visit.caller.is_none()).count();
        let edge = closing_call(&self.edges, self.visits.len(), 0..roots)?;
        Some((self.trace_to(edge.caller, edge.place), self.function(edge.callee).def))
    }

    /// The unused parameters are declared, and their types must exist. They are no visits, since nothing binds them.
    fn preserve_parameters(&mut self) {
        let db = self.db;
        let used: FxHashSet<Def> = self.variables().map(|(def, _)| def).collect();
        for module in self.root.module.with_dependencies(db) {
            let scope = Scope::of_module(db, module);
            for def in module.defs(db) {
                if def.kind(db) == ItemKind::Variable && scope.storage(def).is_parameter() && !used.contains(&def) {
                    let key = Key::new(db, Instance::new(scope.identity(def), self.root.module, None), self.context);
                    self.uses.extend(body(db, key).uses.iter().map(|&found| Reached { found, visit: 0 }));
                }
            }
        }
    }

    /// Finds out which of the places that may leave a choice to run time do.
    fn settle_choices(&mut self) {
        let db = self.db;
        let candidates: Vec<Reached> =
            self.uses.extract_if(.., |it| matches!(it.found.effect, Effect::MayChoose)).collect();
        for Reached { found, visit } in candidates {
            let key = |visit: usize| DefKey::new(db, self.function(visit).def);
            // A call through an interface is not followed from the entry point, so each caller is a start too.
            let callers = std::iter::successors(Some(visit), |&visit| Some(self.visits[visit].caller?.0));
            let of_callers = callers.take(NEAREST_CALLERS).flat_map(|caller| choices_of_function(db, key(caller)));
            let of_root = self.context.stage.into_iter().flat_map(|_| choices_of_entry_point(db, key(0)));
            let choices: Vec<_> = of_root.chain(of_callers).filter(|choice| choice.place == found.place).collect();
            for (index, choice) in choices.iter().enumerate() {
                if !choices[..index].contains(choice) {
                    self.uses.push(Reached { found: Use { effect: choice.effect, ..found }, visit });
                }
            }
        }
    }

    /// The compiler gathers the ordinary data of all global parameters into one buffer.
    fn gather_uniforms(&mut self) {
        if !self.uses.iter().any(|it| matches!(it.found.effect, Effect::Operation(Operation::GlobalUniforms))) {
            return;
        }
        for module in self.root.module.with_dependencies(self.db) {
            let uses = uniforms(self.db, DefKey::new(self.db, Def { module, index: 0 }));
            self.uses.extend(uses.iter().map(|&found| Reached { found, visit: 0 }));
        }
    }
}

/// Works out the first two levels of bodies in each [`Reach`] of an entry point, unless the host specialises it.
pub(crate) fn instantiate<'a>(db: &dyn Db, root: Def, stage: Stage, requests: impl Iterator<Item = &'a TargetRequest>) {
    let linkage = Linkage::of(db, root.module, OpenConstants::Defaults);
    let instance = Instance::new(Scope::of(db, root).identity(root), root.module, None);
    for request in requests {
        let context = Context { provides: request.provides(), stage: Some(stage), linkage };
        for callee in body(db, Key::new(db, instance, context)).calls.iter().map(|call| call.callee).dedup() {
            body(db, callee);
        }
    }
}

#[salsa::tracked(returns(deref))]
fn uniforms(db: &dyn Db, module: DefKey) -> Vec<Use> {
    let module: ModuleId = module.def(db).module;
    let scope = Scope::of_module(db, module);
    let mut uses = Vec::new();
    for def in module.defs(db) {
        if def.kind(db) != ItemKind::Variable || scope.storage(def) != Storage::Uniform {
            continue;
        }
        let place = Place { site: def.name_site(db), node: None };
        let ty = scope.type_of(scope.identity(def));
        let mut effects = types::stored(scope, ty, StorageClass::Uniform);
        if scope.bindings(def).semantic().is_some() && !ty.is_resource() {
            effects.push(Effect::Operation(Operation::BlockSemantics));
        }
        uses.extend(effects.into_iter().map(|effect| Use { effect, place, builtin: None, is_certain: true }));
    }
    uses
}

struct Walk<'db> {
    reach: Reach<'db>,
    /// The index of each visit.
    seen: FxHashMap<(Key, bool), usize>,
    /// Each with the index of its visit.
    dispatches: Vec<(Call<Dispatch>, usize)>,
    /// The types that become values of an interface, and so may be dispatched to.
    erased: Vec<Ty>,
    /// The types that the host links in for values of an interface that come from outside the shader.
    given: Vec<Ty>,
    makes_dynamic_objects: bool,
    tried: FxHashSet<(Dispatch, Ty)>,
}

impl Walk<'_> {
    fn visit(&mut self, key: Key, caller: Option<(usize, Place)>, is_certain: bool) {
        if self.reach.visits.len() >= MOST_INSTANCES {
            self.reach.is_partial = true;
            self.reach.cut = self.reach.cut.or(caller.map(|(visit, place)| (visit, place, Limit::Specialisations)));
        } else if !self.seen.contains_key(&(key, true)) && !self.seen.contains_key(&(key, is_certain)) {
            self.seen.insert((key, is_certain), self.reach.visits.len());
            self.reach.visits.push(Visit { key, caller, is_certain });
        }
    }

    fn run(&mut self) {
        let (db, mut next) = (self.reach.db, 0);
        while next < self.reach.visits.len() {
            while let Some(visit) = self.reach.visits.get(next) {
                let body = body(db, visit.key);
                self.take(next, body);
                self.note_edges(next, body);
                next += 1;
            }
            self.dispatch();
        }
        let has_no_callee = |(call, _): &(Call<Dispatch>, usize)| {
            let mut types = self.erased.iter().chain(&self.given);
            !types.any(|ty| self.reach.scope().conforms(*ty, call.callee.interface))
        };
        let is_open = self.makes_dynamic_objects && self.given.is_empty() || self.dispatches.iter().any(has_no_callee);
        self.reach.is_partial |= is_open;
    }

    fn take(&mut self, visit: usize, body: &Body) {
        let is_certain = self.reach.visits[visit].is_certain;
        self.reach.is_partial |= body.is_partial;
        self.reach.cut = self.reach.cut.or(body.cut.map(|(place, limit)| (visit, place, limit)));
        self.reach.uses.reserve(body.uses.len());
        for &found in &body.uses {
            match found.effect {
                Effect::Erased(ty)
                    if self.erased.contains(&ty) || self.reach.scope().is_interface(ty) || ty.has_params() => {}
                Effect::Erased(ty) => self.erased.push(ty),
                Effect::Operation(Operation::DynamicObject) => self.makes_dynamic_objects = true,
                _ => self
                    .reach
                    .uses
                    .push(Reached { found: Use { is_certain: is_certain && found.is_certain, ..found }, visit }),
            }
        }
        for call in &body.calls {
            self.visit(call.callee, Some((visit, call.place)), is_certain && call.is_certain);
        }
        self.dispatches.extend(body.dispatches.iter().map(|call| (*call, visit)));
    }

    fn note_edges(&mut self, caller: usize, body: &Body) {
        if body.calls.is_empty() {
            return;
        }
        let (is_certain, scope) = (self.reach.visits[caller].is_certain, self.reach.scope());
        // A variable is initialised once, however often it is used.
        let is_call = |call: &&Call<Key>| {
            is_certain && call.is_certain && scope.kind(call.callee.instance(scope.db).target.def) != ItemKind::Variable
        };
        let edge =
            |call: &Call<Key>| Some(Edge { caller, callee: *self.seen.get(&(call.callee, true))?, place: call.place });
        self.reach.edges.extend(body.calls.iter().filter(is_call).filter_map(edge));
    }

    /// The compiler may prove that a type never reaches a call, so nothing found this way is certain unless it is
    /// the only candidate, or the host gives it for a value that comes from outside.
    fn dispatch(&mut self) {
        let (db, scope) = (self.reach.db, self.reach.scope());
        for (call, visit) in self.dispatches.clone() {
            let conforming = |types: &[Ty]| -> Vec<Ty> {
                types.iter().copied().filter(|ty| scope.conforms(*ty, call.callee.interface)).collect()
            };
            let (erased, given) = (conforming(&self.erased), conforming(&self.given));
            let is_from_outside = self.makes_dynamic_objects || erased.is_empty();
            let candidates = given.iter().map(|&ty| (ty, is_from_outside));
            for (concrete, is_certain) in candidates.chain(erased.iter().map(|&ty| (ty, erased.len() == 1))) {
                let call = Call { is_certain: call.is_certain && is_certain, ..call };
                if self.tried.insert((call.callee, concrete)) {
                    self.take(visit, &dispatched(db, self.reach.root.module, self.reach.context, call, concrete));
                }
            }
        }
    }
}
