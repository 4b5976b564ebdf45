//! Where a declaration or a capability is available, in words.

use capabilities::{Capability, CapabilitySet, EntryPointFit, NamedRequirement, Stage, StageSet, Target};
use devices::{Api, Lack, Requirements};
use itertools::Itertools;
use portability::{Build, Explanation, Limit, TargetRequest};
use semantics::{Db, Def, DefRef};

use crate::markup::quoted_list;

/// The middle of a longer chain of calls is left out.
const LONGEST_CHAIN: usize = 4;

/// One bullet for each group of targets that have the same answer.
pub(crate) fn of_declaration(db: &dyn Db, def: Def, build: &Build) -> String {
    let subject = Subject { db, def, set: portability::requires(db, def) };
    let mut text = by_target(build, |target| subject.answer(target, build));
    if portability::is_partial(db, def) {
        text.push_str("\n\nPartial answer: some code that it reaches has errors, so it may require more.");
    }
    text
}

/// What the SPIR-V for a function declares, and what the host must request on each API, where that is more than usual.
pub(crate) fn of_generated_code(db: &dyn Db, function: DefRef, build: &Build) -> Option<String> {
    let def = function.def;
    if def.is_builtin() && def.name(db) == "abort" && !def.item(db).params.is_empty() {
        return Some(portability::ABORT_NOTE.to_owned());
    }
    let entry_points = if def.is_builtin() { Vec::new() } else { portability::entry_points(db, def.module, build) };
    let entry_point = entry_points.into_iter().find(|entry| entry.def == def);
    let mut paragraphs = Vec::new();
    for target in Api::ALL.map(Api::target) {
        let (configured, usual) = (build.targets.iter().find(|it| it.target == target), TargetRequest::new(target));
        let is_of_interest = target == Target::Spirv || configured.is_some() || build.targets.is_empty();
        if !is_of_interest || !portability::requires(db, def).is_available_on(target) {
            continue;
        }
        let request = configured.unwrap_or(&usual);
        let (emits, requirements) = match entry_point {
            Some(entry) => (
                portability::emits(db, def, Some(entry.stage), request),
                portability::requirements(db, build, entry, request),
            ),
            None => (
                portability::emits_of_call(db, function, request),
                portability::requirements_of_call(db, function, request),
            ),
        };
        if let Some(emits) = emits
            && let Some(declared) = emits.notable_capabilities()
        {
            paragraphs
                .push(format!("Its SPIR-V declares {}{declared}.", if emits.is_partial { "at least " } else { "" }));
        }
        paragraphs.extend(requirements.as_ref().and_then(of_device));
    }
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}

/// None if any device will do that takes the usual version of SPIR-V.
fn of_device(requirements: &Requirements) -> Option<String> {
    let (features, limits) = (requirements.features_to_request(), requirements.limits_to_request());
    if limits.is_empty() && features.iter().all(Lack::is_version) {
        return None;
    }
    let features = features.iter().map(|feature| match feature {
        Lack::Named(name) => format!("- `{name}`"),
        Lack::Vulkan(_) => device_bullet(&feature.to_string()),
    });
    let limits = limits.iter().map(|(limit, least)| format!("- `{limit}` of at least {least}"));
    let caveat = if requirements.api == Api::Metal { " (untested)" } else { "" };
    Some(format!("A {} device needs{caveat}:\n\n{}", requirements.api, features.chain(limits).join("\n")))
}

/// A feature's name is set as code, and the versions and extensions that bring it are not.
fn device_bullet(need: &str) -> String {
    let is_feature = |word: &str| word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase);
    let mut words = need.split(' ').map(|word| if is_feature(word) { format!("`{word}`") } else { word.to_owned() });
    format!("- {}", words.join(" "))
}

/// A bullet for the stages that read a system value, and one for those that write it.
pub(crate) fn of_semantic(db: &dyn Db, semantic: Def) -> String {
    let bullet = |(accessor, role): (&str, &str)| {
        let own = semantic.children(db).filter(|def| def.name(db) == accessor).collect_vec();
        let types = own.iter().map(|def| format!("`{}`", crate::render::detail(db, *def))).unique().join(", ");
        let cells = own.iter().cartesian_product(Target::ALL);
        let stages =
            cells.map(|(def, target)| portability::requires(db, *def).stages(target)).reduce(|all, more| all | more)?;
        Some(format!("- {role} in {stages}: {types}"))
    };
    [("get", "input"), ("set", "output")].into_iter().filter_map(bullet).join("\n")
}

pub(crate) fn of_capability(capability: Capability, build: &Build) -> String {
    by_target(build, |target| {
        let stages = capability.set().stages(target);
        if stages.is_empty() {
            return "does not exist".to_owned();
        }
        let implied = by_stage("implies", &capability.implications(target), |_, names| quoted_list(names));
        format!("exists {}{implied}", in_stages(stages))
    })
}

/// The configured targets on which none of the sets is available, as in "not on metal, wgsl".
pub(crate) fn limit(build: &Build, sets: impl Iterator<Item = CapabilitySet> + Clone) -> Option<String> {
    let lacks = |request: &&TargetRequest| !sets.clone().any(|set| set.is_available_on(request.target));
    let lacking = build.targets.iter().filter(lacks).map(TargetRequest::label).unique().join(", ");
    (!lacking.is_empty()).then(|| format!("not on {lacking}"))
}

fn by_target(build: &Build, answer: impl Fn(Target) -> String) -> String {
    let mut groups: Vec<(Vec<Target>, String)> = Vec::new();
    for target in build.targets.iter().map(|request| request.target).chain(Target::ALL).unique() {
        let answer = answer(target);
        match groups.iter_mut().find(|(_, other)| *other == answer) {
            Some((targets, _)) => targets.push(target),
            None => groups.push((vec![target], answer)),
        }
    }
    let bullet = |(targets, answer): &(Vec<Target>, String)| match targets.len() == Target::ALL.len() {
        true => format!("- every target ({}): {answer}", targets.iter().join(", ")),
        false => format!("- {}: {answer}", targets.iter().join(", ")),
    };
    groups.iter().map(bullet).join("\n")
}

/// The names that all available stages share, then a bullet for each group of stages that has more.
fn by_stage(verb: &str, groups: &[NamedRequirement], list: impl Fn(StageSet, &[Capability]) -> String) -> String {
    let Some(first) = groups.first() else { return String::new() };
    let is_shared = |name: &Capability| groups.iter().all(|group| group.names.contains(name));
    let shared = first.names.iter().copied().filter(is_shared).collect_vec();
    let mut text = if shared.is_empty() { String::new() } else { format!("; {verb} {}", list(first.stages, &shared)) };
    let also = if shared.is_empty() { "" } else { "also " };
    for group in groups {
        let own = group.names.iter().copied().filter(|name| !is_shared(name)).collect_vec();
        if !own.is_empty() {
            text += &format!("\n  - in {}: {also}{verb} {}", group.stages, list(group.stages, &own));
        }
    }
    text
}

fn in_stages(stages: StageSet) -> String {
    format!("{}in {stages}", if stages.to_string().starts_with("all") { "" } else { "only " })
}

struct Subject<'db> {
    db: &'db dyn Db,
    def: Def,
    set: CapabilitySet,
}

impl Subject<'_> {
    fn answer(&self, target: Target, build: &Build) -> String {
        let stages = self.set.stages(target);
        if stages.is_empty() {
            return format!("unavailable{}", self.cause(Limit::Target(target)));
        }
        let mut answer = format!("available {}", in_stages(stages));
        if let Some(missing) = (StageSet::ALL - stages).first() {
            answer += &self.cause(Limit::Stage(target, missing));
        }
        let requests = build.targets.iter().filter(|request| request.target == target);
        answer.extend(requests.filter_map(|request| self.excess(request)));
        answer + &by_stage("requires", &self.set.describe(target), |stages, names| self.names(target, stages, names))
    }

    fn excess(&self, request: &TargetRequest) -> Option<String> {
        let (available, provided) = (self.set.stages(request.target), request.provides());
        let fit = |stage| provided.check_entry_point(stage, self.set, CapabilitySet::EMPTY);
        let exceeded: StageSet =
            available.iter().filter(|stage| matches!(fit(*stage), EntryPointFit::Exceeds(_))).collect();
        // The other stages raise the profile by themselves, so that they fit says little.
        let is_partly =
            [Stage::Vertex, Stage::Fragment, Stage::Compute].iter().any(|it| (available - exceeded).contains(*it));
        let stages = if is_partly { format!(" in {exceeded}") } else { String::new() };
        (!exceeded.is_empty()).then(|| format!("; needs more than is configured for {}{stages}", request.label()))
    }

    /// Some names, those with the same cause together.
    fn names(&self, target: Target, stages: StageSet, names: &[Capability]) -> String {
        let cause = |name: Capability| {
            let stage = stages.first()?;
            let brought = name.set().cell(target, stage)? & self.set.cell(target, stage)?;
            Some(self.cause(Limit::Atom(target, stage, brought.strongest().iter().next()?)))
        };
        let caused = names.iter().map(|&name| (cause(name).unwrap_or_default(), name)).collect_vec();
        let causes = caused.iter().map(|(cause, _)| cause).unique();
        let names_of = |cause| caused.iter().filter(move |(other, _)| other == cause).map(|(_, name)| name);
        causes.map(|cause| format!("{}{cause}", quoted_list(names_of(cause)))).join(", ")
    }

    /// In parentheses, after a space. A built-in is its own cause.
    fn cause(&self, limit: Limit) -> String {
        let explanation = (!self.def.is_builtin()).then(|| portability::explain(self.db, self.def, limit)).flatten();
        explanation.map(|explanation| format!(" ({})", self.chain(&explanation))).unwrap_or_default()
    }

    /// As in "via `shade` → `ddx`", with the last step in words unless that is a use of a built-in.
    fn chain(&self, explanation: &Explanation) -> String {
        let mut path = explanation.path(self.db).into_iter().map(|name| format!("`{name}`")).collect_vec();
        if path.len() > LONGEST_CHAIN {
            path.splice(LONGEST_CHAIN / 2..path.len() - LONGEST_CHAIN / 2, ["…".to_owned()]);
        }
        let last = explanation.steps.last().filter(|step| step.cause.declaration().is_none());
        match (path.join(" → "), last.map(|step| step.cause.predicate(self.db, step.user))) {
            (path, None) => format!("via {path}"),
            (path, Some(predicate)) if path.is_empty() => format!("it {predicate}"),
            (path, Some(predicate)) => format!("via {path}, which {predicate}"),
        }
    }
}
