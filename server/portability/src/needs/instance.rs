//! One declaration, specialised for its generic arguments and for a target.

use std::sync::LazyLock;

use capabilities::{Capability, CaseChoice, Stage, Target, TargetCapabilities};
use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use semantics::ir::NodeId;
use semantics::resource::TypeClass;
use semantics::{Db, Def, DefRef, Known, ModuleId, Part, Scope, Site, Ty, TyKind};
use smallvec::{SmallVec, smallvec};
use syntax::Name;
use syntax::ast::{ItemKind, Keyword};

use super::linkage::{Definition, Linkage, linked_in};
use super::step::{Access, Case, Class, Direction, Effect, Flags, Operation, Place, ResourceDeclaration, Step, Value};
use super::summary::summary;
use super::types;
use super::{Limit, MOST_INSTANCES, index, paths};
use crate::requires::{deeper, recorded};

/// Tests call one another only a few levels deep.
const DEEPEST_TEST: u32 = 8;
/// The lists of so short a body have little room to spare.
const FEW_STEPS: usize = 16;
const RECENT_CALLEES: usize = 12;

/// What code is generated for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Context {
    pub(crate) provides: TargetCapabilities,
    /// None for a function that is looked at apart from any entry point.
    pub(crate) stage: Option<Stage>,
    /// None for a program without `extern` declarations, so that all such share their instances.
    pub(crate) linkage: Option<Linkage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub(crate) target: DefRef,
    /// The module in which the arguments were chosen, and whose extensions therefore apply to them.
    viewer: ModuleId,
    pub(super) derivative: Option<Direction>,
    flags: Flags,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Use {
    pub(crate) effect: Effect,
    pub(crate) place: Place,
    /// The built-in that is called there.
    pub(crate) builtin: Option<DefRef>,
    /// No condition on the way to it may yet be decided against it.
    pub(crate) is_certain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Call<T> {
    pub(crate) callee: T,
    pub(crate) place: Place,
    pub(crate) is_certain: bool,
}

/// A requirement that is called on a value of an interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Dispatch {
    pub(super) requirement: DefRef,
    pub(super) interface: Ty,
    access: Access,
    derivative: Option<Direction>,
}

/// Built-ins are folded into their callers, so all that is called is the user's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Body {
    pub(crate) uses: Vec<Use>,
    pub(crate) calls: Vec<Call<Key>>,
    pub(super) dispatches: Vec<Call<Dispatch>>,
    pub(super) is_partial: bool,
    /// The first place at which a limit ended the analysis.
    pub(super) cut: Option<(Place, Limit)>,
}

// SAFETY: with `revisions = usize::MAX` salsa never frees a key, so none can outlive its slot.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub(crate) struct Key {
    #[returns(copy)]
    pub(crate) instance: Instance,
    #[returns(copy)]
    pub(crate) context: Context,
}

impl Body {
    /// For the arms of a branch: only what both have is certain whichever is taken.
    fn doubt_unless_in(&mut self, other: &Body) {
        let effects: FxHashSet<_> = other.uses.iter().filter(|it| it.is_certain).map(|it| it.effect).collect();
        let callees: FxHashSet<_> = other.calls.iter().filter(|it| it.is_certain).map(|it| it.callee).collect();
        self.uses.iter_mut().for_each(|it| it.is_certain &= effects.contains(&it.effect));
        self.calls.iter_mut().for_each(|it| it.is_certain &= callees.contains(&it.callee));
        self.dispatches.iter_mut().for_each(|it| it.is_certain = false);
    }

    fn append(&mut self, other: Body) {
        self.uses.extend(other.uses);
        self.calls.extend(other.calls);
        self.dispatches.extend(other.dispatches);
        self.is_partial |= other.is_partial;
        self.cut = self.cut.or(other.cut);
    }
}

/// What becomes of a `__target_switch` or `__stage_switch`.
pub(crate) enum Choice<T> {
    Case(T),
    /// The stage has no case, and goes on.
    Skipped,
    /// The target has no case, or none that is requested.
    Fails(Effect),
    /// A label or the stage is not known.
    Unknown,
}

impl Context {
    /// Each label is given with its case.
    pub(crate) fn target_case<T: Copy>(self, labels: &[(Name, T)]) -> Choice<T> {
        let target = self.provides.target();
        let names = || labels.iter().map(|(label, _)| *label);
        let position = |name: &str| names().position(|label| label == name);
        let is_plain =
            |label: Name| label == "default" || label == "llvm" || Target::ALL.iter().any(|it| label == it.name());
        let choice = if names().all(is_plain) {
            position(target.name()).or_else(|| position("default")).map_or(CaseChoice::Missing, CaseChoice::Case)
        } else if names().any(|label| label != "default" && Capability::named(&label).is_none()) {
            return Choice::Unknown;
        } else {
            let capability = |label: Name| if label == "default" { None } else { Capability::named(&label) };
            self.provides.choose_case(names().map(capability))
        };
        let is_for_target = |label: &Name| Capability::named(label).is_some_and(|it| it.set().is_available_on(target));
        match choice {
            CaseChoice::Case(index) => Choice::Case(labels[index].1),
            CaseChoice::Missing => Choice::Fails(Effect::NoCase),
            CaseChoice::Unsatisfied => {
                Choice::Fails(names().find(is_for_target).map_or(Effect::NoCase, Effect::UnrequestedCase))
            }
        }
    }

    pub(crate) fn stage_case<T: Copy>(self, labels: &[(Name, T)]) -> Choice<T> {
        let Some(stage) = self.stage else { return Choice::Unknown };
        let is_own = |label: &Name| Capability::named(label).and_then(Capability::stage_label) == Some(stage);
        let own = labels.iter().find(|(label, _)| is_own(label));
        match own.or_else(|| labels.iter().find(|(label, _)| *label == "default")) {
            Some(&(_, case)) => Choice::Case(case),
            None => Choice::Skipped,
        }
    }

    pub(crate) fn requests(self, capability: &str) -> bool {
        Capability::named(capability).is_some_and(|it| self.provides.set().implies_somewhere(it.set()))
    }
}

impl Instance {
    pub(super) fn new(target: DefRef, viewer: ModuleId, derivative: Option<Direction>) -> Instance {
        // Whatever the viewer cannot affect is shared by all viewers.
        let is_shared =
            target.args.is_empty() || target.def.is_builtin() && target.args.iter().all(|it| it.is_builtin());
        let derivative = if target.def.is_builtin() { None } else { derivative };
        Instance {
            target,
            viewer: if is_shared { target.def.module } else { viewer },
            derivative,
            flags: Flags::default(),
        }
    }
}

semantics::query!(pub(crate) fn body(Key) -> Body = evaluate);

/// With built-in arguments alone, it rests on no file and calls nothing, so it is worked out once for the process.
fn body_of_builtin(db: &dyn Db, instance: Instance, context: Context) -> &Body {
    static BODIES: LazyLock<DashMap<(Instance, Context), &'static Body, FxBuildHasher>> =
        LazyLock::new(DashMap::default);
    if !instance.target.args.iter().all(|it| it.is_builtin()) {
        return body(db, Key::new(db, instance, context));
    }
    if let Some(known) = BODIES.get(&(instance, context)) {
        return *known;
    }
    let body = evaluate(db, Key::new(db, instance, context));
    debug_assert!(body.calls.is_empty(), "a key belongs to one database");
    *BODIES.entry((instance, context)).or_insert_with(|| Box::leak(Box::new(body)))
}

fn evaluate(db: &dyn Db, key: Key) -> Body {
    let instance = key.instance(db);
    let mut run = Run::new(db, instance, key.context(db));
    // Attributes are lost too, so not even a variable's declaration can be judged.
    if run.scope.is_precompiled(instance.target.def) {
        return Body { is_partial: true, ..Body::default() };
    }
    let (has_body, steps) = (run.scope.item(instance.target.def).has_body, summary(db, instance.target.def));
    run.body.uses.reserve_exact(steps.len() / 2);
    run.steps(steps);
    let mut body = run.body;
    if !instance.target.def.is_builtin() {
        body.is_partial |= has_body && instance.target.def.body_ir(db).is_partial;
        if steps.len() > FEW_STEPS {
            syntax::compact(&mut body.uses);
            syntax::compact(&mut body.calls);
        }
        return body;
    }
    // Built-ins may call each other in a circle, which queries must not.
    let (mut pending, mut seen) = (std::mem::take(&mut body.calls), FxHashSet::from_iter([(key, true)]));
    while let Some(call) = pending.pop() {
        let callee = call.callee.instance(db);
        if !callee.target.def.is_builtin() {
            body.calls.push(call);
        } else if seen.len() < MOST_INSTANCES && seen.insert((call.callee, call.is_certain)) {
            let mut run = Run { is_certain: call.is_certain, body, ..Run::new(db, callee, key.context(db)) };
            run.steps(summary(db, callee.target.def));
            body = run.body;
            pending.extend(body.calls.extract_if(.., |call| call.callee.instance(db).target.def.is_builtin()));
        }
    }
    let mut seen = FxHashSet::default();
    body.uses.retain(|it| seen.insert((it.effect, it.is_certain)));
    syntax::compact(&mut body.uses);
    body
}

/// What a call on a value of an interface comes to when the value holds `concrete`.
pub(super) fn dispatched(db: &dyn Db, viewer: ModuleId, context: Context, call: Call<Dispatch>, concrete: Ty) -> Body {
    let Dispatch { requirement, interface, access, derivative } = call.callee;
    let args =
        requirement.args.iter().map(|&argument| if argument == interface { concrete } else { argument }).collect();
    let mut run = Run::new(db, Instance { target: requirement, viewer, derivative, flags: Flags::default() }, context);
    (run.place, run.is_certain) = (call.place, call.is_certain);
    run.call(DefRef { args, ..requirement }, access, derivative);
    run.body
}

/// The user's functions and accessors that a node of `caller` runs, when its receiver holds `concrete`.
pub(crate) fn implementations(db: &dyn Db, caller: Key, node: NodeId, concrete: Ty) -> Vec<Key> {
    let (viewer, context) = (caller.instance(db).viewer, caller.context(db));
    let dispatches = body(db, caller).dispatches.iter().filter(|call| call.place.node == Some(node));
    dispatches.flat_map(|&call| dispatched(db, viewer, context, call, concrete).calls).map(|call| call.callee).collect()
}

// SAFETY: with `revisions = usize::MAX` salsa never frees a key, so none can outlive its slot.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
struct Requirement {
    #[returns(copy)]
    target: DefRef,
    #[returns(copy)]
    viewer: ModuleId,
}

/// Resolving overloads is too slow to repeat for each target.
#[salsa::tracked(returns(copy))]
fn implementation(db: &dyn Db, requirement: Requirement) -> Option<DefRef> {
    Scope::of_module(db, requirement.viewer(db)).implementation(requirement.target(db))
}

#[derive(Clone, Copy, PartialEq)]
enum Truth {
    Known(bool),
    /// It is decided later than here: at link time, by inlining or at run time.
    Unknown,
    /// It may be either, and the code for both is generated.
    Either,
    /// It rests on a generic parameter that has no argument.
    Open,
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break,
    Return(Truth),
}

struct Run<'db> {
    scope: Scope<'db>,
    instance: Instance,
    context: Context,
    body: Body,
    place: Place,
    is_certain: bool,
    depth: u32,
    /// A body often calls one function, or reads one variable, many times. The latest is last.
    recent_callees: SmallVec<[(Instance, Callee<'db>); RECENT_CALLEES]>,
}

#[derive(Clone, Copy)]
enum Callee<'db> {
    Called(Key),
    /// A built-in that the user's code calls.
    Folded(&'db Body),
}

impl<'db> Run<'db> {
    fn new(db: &'db dyn Db, instance: Instance, context: Context) -> Self {
        let (scope, def) = (Scope::of_module(db, instance.viewer), instance.target.def);
        let place = Place { site: Site::new(def, Part::Header, scope.item(def).name.span()), node: None };
        Run {
            scope,
            instance,
            context,
            body: Body::default(),
            place,
            is_certain: true,
            depth: 0,
            recent_callees: SmallVec::new(),
        }
    }

    fn subst(&self, ty: Ty) -> Ty {
        linked_in(self.scope, self.context.linkage, self.scope.subst(ty, &self.instance.target.args))
    }

    fn subst_ref(&self, target: DefRef) -> DefRef {
        if self.context.linkage.is_none() && !target.args.iter().any(|argument| argument.has_params()) {
            return target;
        }
        DefRef { args: target.args.iter().map(|argument| self.subst(*argument)).collect(), ..target }
    }

    /// Whether a value rests on a constant for which every value is tried.
    fn takes_any_value(&self, value: Ty) -> bool {
        let is_any =
            |def| self.context.linkage.and_then(|it| it.definition(self.scope.db, def)) == Some(Definition::Any);
        value.walk().any(|part| matches!(part.kind(), TyKind::Constant(constant) if is_any(constant.def)))
    }

    fn steps(&mut self, steps: &[Step]) -> Flow {
        steps.iter().map(|step| self.step(step)).find(|flow| *flow != Flow::Next).unwrap_or(Flow::Next)
    }

    fn nested(&mut self, steps: &[Step]) -> Flow {
        deeper(|| self.steps(steps))
    }

    fn step(&mut self, step: &Step) -> Flow {
        match *step {
            Step::At(place) => self.place = place,
            Step::Has(effect) => self.effect(effect),
            Step::MayHave(effect) => {
                let was_certain = std::mem::replace(&mut self.is_certain, false);
                self.effect(effect);
                self.is_certain = was_certain;
            }
            Step::Call(target, access) => self.call(self.subst_ref(target), access, self.instance.derivative),
            Step::Direct(target) if self.instance.derivative.is_none() => self.call_directly(target),
            Step::Direct(target) => self.call(target, Access::Get, self.instance.derivative),
            Step::Inlined(target, flags) => self.call_inlined(self.subst_ref(target), flags),
            Step::Derivative(target, direction) => self.call(self.subst_ref(target), Access::Get, Some(direction)),
            Step::If(ref condition, ref then, ref otherwise) => return self.branch(condition, then, otherwise),
            Step::Targets(ref cases) => return self.target_switch(cases),
            Step::Stages(ref cases) => return self.stage_switch(cases),
            Step::Assert(ref condition) if self.truth(condition) == Truth::Known(false) => {
                self.add(Effect::FailedAssertion)
            }
            Step::Assert(_) => {}
            Step::Breakable(ref steps) => return self.breakable(steps),
            Step::Optional(ref steps) => _ = self.nested(steps),
            Step::Break => return Flow::Break,
            Step::Return(ref value) => return Flow::Return(self.truth(value)),
        }
        Flow::Next
    }

    fn breakable(&mut self, steps: &[Step]) -> Flow {
        match self.nested(steps) {
            Flow::Break => Flow::Next,
            flow => flow,
        }
    }

    fn branch(&mut self, condition: &Value, then: &[Step], otherwise: &[Step]) -> Flow {
        match self.truth(condition) {
            Truth::Known(is_true) => self.nested(if is_true { then } else { otherwise }),
            Truth::Open => {
                (self.body.is_partial, self.is_certain) = (true, false);
                Flow::Next
            }
            Truth::Either => {
                let was_certain = self.is_certain;
                let first = self.nested(then);
                let stays_certain = std::mem::replace(&mut self.is_certain, was_certain);
                let second = self.nested(otherwise);
                self.is_certain &= stays_certain;
                after_branch([first, second])
            }
            Truth::Unknown => {
                let was_certain = self.is_certain;
                let [mut first, mut second] = [then, otherwise].map(|steps| {
                    let outer = std::mem::take(&mut self.body);
                    self.is_certain = was_certain;
                    (self.nested(steps), std::mem::replace(&mut self.body, outer))
                });
                first.1.doubt_unless_in(&second.1);
                second.1.doubt_unless_in(&first.1);
                let flows = [first.0, second.0];
                self.body.append(first.1);
                self.body.append(second.1);
                self.is_certain = was_certain && flows == [Flow::Next; 2];
                after_branch(flows)
            }
        }
    }

    fn target_switch(&mut self, cases: &[Case]) -> Flow {
        match self.context.target_case(&labels(cases)) {
            Choice::Case(steps) => self.breakable(steps),
            Choice::Skipped | Choice::Unknown => Flow::Next,
            Choice::Fails(effect) => {
                self.add(effect);
                Flow::Return(Truth::Unknown)
            }
        }
    }

    fn stage_switch(&mut self, cases: &[Case]) -> Flow {
        match self.context.stage_case(&labels(cases)) {
            Choice::Case(steps) => self.breakable(steps),
            Choice::Skipped | Choice::Fails(_) => Flow::Next,
            Choice::Unknown => {
                (self.body.is_partial, self.is_certain) = (true, false);
                Flow::Next
            }
        }
    }

    fn truth(&self, value: &Value) -> Truth {
        let about = |types: &[Ty], test: &dyn Fn() -> bool| match types {
            _ if types.iter().any(|ty| ty.has_params()) => Truth::Open,
            [subject, ..] if self.scope.is_interface(*subject) => Truth::Unknown,
            _ if types.iter().any(|ty| {
                !matches!(ty.kind(), TyKind::Scalar(_) | TyKind::Named(_) | TyKind::Int(_)) || ty.has_errors()
            }) =>
            {
                Truth::Unknown
            }
            _ => Truth::Known(test()),
        };
        let joined = |parts: &[Value], decisive: bool| {
            let parts: Vec<Truth> = parts.iter().map(|part| deeper(|| self.truth(part))).collect();
            [Truth::Known(decisive), Truth::Open, Truth::Unknown, Truth::Either]
                .into_iter()
                .find(|it| parts.contains(it))
                .unwrap_or(Truth::Known(!decisive))
        };
        match *value {
            // A built-in's condition may rest on an argument that is constant where it is inlined.
            Value::Unknown if self.instance.target.def.is_builtin() => Truth::Unknown,
            Value::Unknown => Truth::Either,
            Value::Constant(value) => {
                let value = self.subst(value);
                match about(&[value], &|| value.as_int() != Some(0)) {
                    Truth::Unknown if self.takes_any_value(value) => Truth::Either,
                    truth => truth,
                }
            }
            Value::Is(subject, tested) => {
                let (subject, tested) = (self.subst(subject), self.subst(tested));
                about(&[subject, tested], &|| subject == tested || self.scope.conforms(subject, tested))
            }
            Value::InClass(subject, class) => {
                let subject = self.subst(subject);
                about(&[subject], &|| is_in_class(subject, class))
            }
            Value::Result(function) if self.depth < DEEPEST_TEST => {
                let target = self.subst_ref(function);
                let mut run = Run {
                    depth: self.depth + 1,
                    ..Run::new(self.scope.db, Instance { target, ..self.instance }, self.context)
                };
                match run.steps(summary(self.scope.db, target.def)) {
                    Flow::Return(truth) if run.is_certain => truth,
                    _ => Truth::Unknown,
                }
            }
            Value::Result(_) => Truth::Unknown,
            Value::Flag(position) => self.instance.flags.get(position).map_or(Truth::Either, Truth::Known),
            Value::Not(ref inner) => match deeper(|| self.truth(inner)) {
                Truth::Known(is_true) => Truth::Known(!is_true),
                other => other,
            },
            Value::All(ref parts) => joined(parts, false),
            Value::Any(ref parts) => joined(parts, true),
        }
    }

    fn add(&mut self, effect: Effect) {
        self.body.uses.push(Use { effect, place: self.place, builtin: None, is_certain: self.is_certain });
    }

    #[cold]
    fn cut(&mut self, limit: Limit) {
        self.body.is_partial = true;
        if self.body.cut.is_none() && !self.place.site.def.is_builtin() {
            self.body.cut = Some((self.place, limit));
        }
    }

    /// What stands for the effects of a type's parts.
    fn parts(&mut self, ty: Ty, effects: impl IntoIterator<Item = Effect>) {
        if types::has_too_many_parts(self.scope, ty) {
            self.cut(Limit::TypeParts);
        }
        effects.into_iter().for_each(|effect| self.add(effect));
    }

    fn effect(&mut self, effect: Effect) {
        let scope = self.scope;
        match effect {
            Effect::Type(ty) => {
                let ty = self.subst(ty);
                self.parts(ty, types::notable_parts(scope, ty).iter().copied().map(Effect::Type));
            }
            Effect::Buffered(ty) => self.parts(self.subst(ty), types::buffered(scope, self.subst(ty))),
            Effect::Resource(resource) => {
                let resource = ResourceDeclaration { ty: self.subst(resource.ty), ..resource };
                let contents = types::contents(resource).map_or(Ty::void(), |(contents, _)| contents);
                self.parts(contents, types::declared(scope, resource));
            }
            Effect::Intrinsic(name, operands) => self.add(Effect::Intrinsic(name, self.subst(operands))),
            Effect::Atomic(operation, ty) => self.add(Effect::Atomic(operation, self.subst(ty))),
            Effect::Abort(ty) => self.add(Effect::Abort(self.subst(ty))),
            Effect::Checked(check, operands) => self.add(Effect::Checked(check, self.subst(operands))),
            Effect::Transcendental(ty) => self.add(Effect::Transcendental(self.subst(ty))),
            Effect::NonUniform(ty) => self.add(Effect::NonUniform(self.subst(ty))),
            Effect::Indexed(ty) => self.add(Effect::Indexed(self.subst(ty))),
            Effect::Erased(ty) => self.add(Effect::Erased(self.subst(ty))),
            // The path to the end may lie in another target's case.
            Effect::Operation(Operation::MissingReturn)
                if !paths::reaches_end(scope.db, self.instance.target.def, self.context) => {}
            other => self.add(other),
        }
    }

    fn call(&mut self, target: DefRef, access: Access, derivative: Option<Direction>) {
        let (db, scope) = (self.scope.db, self.scope);
        let is_bounded = target.args.iter().all(|it| types::is_bounded(*it));
        if scope.is_unspecialised(target) || !is_bounded {
            self.body.is_partial = true;
            if !is_bounded {
                self.cut(Limit::Specialisations);
            }
            return;
        }
        let Some(target) = self.resolve(target, access, derivative) else { return };
        let kind = scope.kind(target.def);
        if derivative.is_none() && !matches!(kind, ItemKind::Property | ItemKind::Subscript) {
            return self.call_directly(target);
        }
        self.note_if_out_of_stage(target);
        let own = derivative.map(|direction| own_derivatives(scope, target, direction)).unwrap_or_default();
        let (runs, derivative) = match (kind, derivative) {
            (ItemKind::Property | ItemKind::Subscript, _) => (accessors(db, target.def, access), derivative),
            _ if own.is_empty() => (smallvec![scope.definition(target.def)], derivative),
            (_, Some(Direction::Forward)) => (own.into(), None),
            _ => (own.into_iter().chain([scope.definition(target.def)]).collect(), None),
        };
        for def in runs.into_iter().filter(|def| !index::is_inert(*def)) {
            self.enter(Instance::new(DefRef { def, ..target }, self.instance.viewer, derivative), target);
        }
    }

    /// With no accessor or derivative in its place.
    fn call_directly(&mut self, target: DefRef) {
        self.note_if_out_of_stage(target);
        let def = self.scope.definition(target.def);
        if !index::is_inert(def) {
            self.enter(Instance::new(DefRef { def, ..target }, self.instance.viewer, None), target);
        }
    }

    /// For a built-in that the user's code calls.
    fn note_if_out_of_stage(&mut self, builtin: DefRef) {
        if !builtin.def.is_builtin() || self.place.site.def.is_builtin() {
            return;
        }
        let Some((stage, set)) = self.context.stage.zip(recorded(builtin.def)) else { return };
        let stages = set.stages(self.context.provides.target());
        if !stages.is_empty() && !stages.contains(stage) {
            let (place, is_certain) = (self.place, self.is_certain);
            self.body.uses.push(Use { effect: Effect::OutOfStage, place, builtin: Some(builtin), is_certain });
        }
    }

    fn call_inlined(&mut self, target: DefRef, flags: Flags) {
        let (db, earlier) = (self.scope.db, self.body.calls.len());
        self.call(target, Access::Get, self.instance.derivative);
        for call in &mut self.body.calls[earlier..] {
            let instance = call.callee.instance(db);
            // A derivative or an implementation may run in its place.
            if instance.target.def == target.def {
                call.callee = Key::new(db, Instance { flags, ..instance }, call.callee.context(db));
            }
        }
    }

    /// The declaration that does the work of a requirement; none if it is not known here.
    fn resolve(&mut self, target: DefRef, access: Access, derivative: Option<Direction>) -> Option<DefRef> {
        let (db, scope) = (self.scope.db, self.scope);
        let Some(interface) = scope.parent(target.def).filter(|parent| scope.kind(*parent) == ItemKind::Interface)
        else {
            return Some(target);
        };
        let this = *target.args.get(
            scope.own_params(interface).len() + interface.parent(db).map_or(0, |it| scope.identity(it).args.len()),
        )?;
        if scope.is_interface(this) {
            let callee = Dispatch { requirement: target, interface: this, access, derivative };
            self.body.dispatches.push(Call { callee, place: self.place, is_certain: self.is_certain });
            return None;
        }
        if matches!(this.kind(), TyKind::Param(_) | TyKind::Associated(_) | TyKind::Each(_) | TyKind::Error) {
            self.body.is_partial = true;
            return None;
        }
        let has_default = || target.def.body(db).is_some() || target.def.is_builtin();
        implementation(db, Requirement::new(db, target, self.instance.viewer))
            .or_else(|| has_default().then_some(target))
    }

    /// Without what the callee cannot depend on, so that more callers share its body.
    fn context_for(&self, callee: DefRef) -> Context {
        static ANY_TARGET: LazyLock<TargetCapabilities> =
            LazyLock::new(|| TargetCapabilities::new(Target::Spirv, None, &[]));
        if callee.def.is_builtin() {
            let is_linked = !callee.args.iter().all(|it| it.is_builtin());
            return if is_linked { self.context } else { Context { linkage: None, ..self.context } };
        }
        // A variable with no initialiser runs no code.
        let item = self.scope.item(callee.def);
        if item.kind == ItemKind::Variable && item.value.is_none() {
            return Context { provides: *ANY_TARGET, stage: None, ..self.context };
        }
        self.context
    }

    fn callee(&mut self, instance: Instance) -> Callee<'db> {
        if let Some(&(_, callee)) = self.recent_callees.iter().rfind(|(recent, _)| *recent == instance) {
            return callee;
        }
        if self.recent_callees.len() == RECENT_CALLEES {
            self.recent_callees.remove(0);
        }
        let (db, context) = (self.scope.db, self.context_for(instance.target));
        let callee = if instance.target.def.is_builtin() && !self.place.site.def.is_builtin() {
            Callee::Folded(body_of_builtin(db, instance, context))
        } else {
            Callee::Called(Key::new(db, instance, context))
        };
        self.recent_callees.push((instance, callee));
        callee
    }

    fn enter(&mut self, instance: Instance, named: DefRef) {
        let (place, is_certain) = (self.place, self.is_certain);
        let inner = match self.callee(instance) {
            Callee::Called(callee) => return self.body.calls.push(Call { callee, place, is_certain }),
            Callee::Folded(body) => body,
        };
        let uses = inner.uses.iter().map(|it| Use {
            place,
            builtin: Some(named),
            is_certain: is_certain && it.is_certain,
            ..*it
        });
        self.body.uses.extend(uses);
        self.body.calls.extend(inner.calls.iter().map(|it| it.made_at(place, is_certain)));
        self.body.dispatches.extend(inner.dispatches.iter().map(|it| it.made_at(place, is_certain)));
        self.body.is_partial |= inner.is_partial;
    }
}

impl<T: Copy> Call<T> {
    fn made_at(&self, place: Place, is_certain: bool) -> Self {
        Call { callee: self.callee, place, is_certain: is_certain && self.is_certain }
    }
}

/// For a branch of which either arm may be taken.
fn after_branch(flows: [Flow; 2]) -> Flow {
    match flows {
        _ if flows.contains(&Flow::Next) => Flow::Next,
        [Flow::Return(_), Flow::Return(_)] => Flow::Return(Truth::Unknown),
        _ => Flow::Break,
    }
}

fn labels(cases: &[Case]) -> SmallVec<[(Name, &[Step]); 12]> {
    cases.iter().flat_map(|(labels, steps)| labels.iter().map(|label| (*label, steps.as_slice()))).collect()
}

fn accessors(db: &dyn Db, owner: Def, access: Access) -> SmallVec<[Def; 2]> {
    let named = |name: &str| owner.children(db).find(|accessor| accessor.name(db) == name);
    let (get, set, reference) = (named("get"), named("set"), named("ref"));
    let chosen = match access {
        Access::Get => [get.or(reference), None],
        Access::Set => [set.or(reference).or(get), None],
        Access::Ref if reference.is_some() => [reference, None],
        Access::Update if set.is_none() && reference.is_some() => [reference, None],
        Access::Update | Access::Ref => [get.or(reference), set],
    };
    chosen.into_iter().flatten().collect()
}

/// The user's own derivatives of a function, which take its generic arguments.
fn own_derivatives(scope: Scope<'_>, function: DefRef, direction: Direction) -> Vec<Def> {
    if function.def.is_builtin() {
        return Vec::new();
    }
    let keyword = if direction == Direction::Forward { Keyword::FwdDiff } else { Keyword::BwdDiff };
    let all = scope.derivatives(function.def, keyword).into_iter();
    all.filter(|derivative| scope.identity(*derivative).args.len() == function.args.len()).collect()
}

fn is_in_class(ty: Ty, class: Class) -> bool {
    let Some(scalar) = ty.element_scalar() else {
        return match class {
            Class::Vector => ty.is(Known::Vector),
            _ => {
                class == Class::PackedFloat
                    && matches!(ty.shape().0.class(), Some(TypeClass::BFloat16 | TypeClass::Float8))
            }
        };
    };
    match class {
        Class::Bool => scalar == syntax::ast::Scalar::Bool,
        Class::Integer => scalar.is_integer(),
        Class::Signed => scalar.is_signed(),
        Class::Unsigned => scalar.is_integer() && !scalar.is_signed(),
        Class::Float | Class::PackedFloat => scalar.is_float(),
        Class::Half => scalar == syntax::ast::Scalar::Half,
        Class::Vector => ty.is(Known::Vector),
    }
}
