//! What the `layout` crate computes, set side by side for a build's targets, and the faults in it.
//!
//! [`data`] lists each way in which a struct is used, for the findings here and for the editor. The findings come from
//! one [`Survey`], which reads declarations alone, so an edit in a body does not rerun it.

mod bindings;
mod clashes;
mod data;
mod difference;
mod differs;
mod header;
mod rearrange;
mod stages;
mod varyings;

use std::sync::Arc;

use capabilities::{CapabilitySet, Stage, Target};
use itertools::Itertools;
use layout::{BlockKind, LayoutTarget, Origin, ProgramLayout};
use semantics::binding::Bindings;
use semantics::{Db, Def, ModuleId, Part, Scope, Site};
use syntax::ast::ItemKind;
use syntax::{Code, Name, Severity};

pub(crate) use self::bindings::slots;
pub(crate) use self::clashes::{Run, clashes, runs};
use self::data::data_uses;
pub use self::data::{DataUse, Holder, Placement};
use self::rearrange::Rearrangement;
use crate::entry_point::{EntryPoint, entry_points};
use crate::finding::{Finding, Fix, FixKind, Note};
use crate::fixes::source::Written;
use crate::request::{Build, TargetLabel, TargetRequest};
use crate::requires::requires;

/// A program on one of a build's targets.
#[derive(Clone)]
pub struct TargetLayout {
    /// What messages call the target.
    pub label: &'static str,
    pub target: LayoutTarget,
    pub program: Arc<ProgramLayout>,
}

/// A program on each of a build's targets, or on every target if it names none.
pub struct Layouts {
    pub targets: Vec<TargetLayout>,
    pub uses: Vec<DataUse>,
}

pub fn layouts<'db>(db: &'db dyn Db, module: ModuleId, build: &Build) -> &'db Layouts {
    side_by_side(db, program(db, module, entry_points(db, module, build), &build.targets_or_all()))
}

/// The targets that take none of the entry points are left out, unless all are such.
#[salsa::tracked(returns(ref), no_eq)]
fn side_by_side(db: &dyn Db, program: Program) -> Layouts {
    let is_any_running = program.targets(db).iter().any(|requested| requested.can_run);
    let shown = program.targets(db).iter().filter(|requested| requested.can_run || !is_any_running);
    let targets = shown.map(|requested| program.on(db, requested)).collect_vec();
    Layouts { uses: data_uses(db, &targets), targets }
}

impl TargetLayout {
    pub(crate) fn of_request(
        db: &dyn Db,
        module: ModuleId,
        entry_points: &[EntryPoint],
        request: &TargetRequest,
    ) -> Self {
        TargetLayout::new(db, module, entry_points, request.target_label().as_str(), request.layout_target())
    }

    fn new(
        db: &dyn Db,
        module: ModuleId,
        entry_points: &[EntryPoint],
        label: &'static str,
        target: LayoutTarget,
    ) -> Self {
        let stages = entry_points.iter().map(|entry_point| (entry_point.def, entry_point.stage)).collect_vec();
        TargetLayout { label, program: layout::program_layout(db, module, &stages, &target), target }
    }
}

/// The name of what a variable was declared as.
pub(crate) fn origin_site(db: &dyn Db, origin: Origin) -> Option<Site> {
    match origin {
        Origin::Declaration(def) | Origin::Result(def) => Some(def.name_site(db)),
        Origin::Parameter(function, index) => {
            Some(Site::new(function, Part::Header, function.item(db).params.get(index)?.name.span()))
        }
        Origin::Implicit => None,
    }
}

fn origin_name(db: &dyn Db, origin: Origin) -> Name {
    match origin {
        Origin::Declaration(def) | Origin::Result(def) => def.name(db),
        Origin::Parameter(function, index) => function.item(db).params[index].name.name,
        Origin::Implicit => Name::default(),
    }
}

fn origin_bindings(scope: Scope<'_>, origin: Origin) -> Option<Bindings<'_>> {
    match origin {
        Origin::Declaration(def) | Origin::Result(def) => Some(scope.bindings(def)),
        Origin::Parameter(function, index) => Some(scope.parameter_bindings(function, index)),
        Origin::Implicit => None,
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Fault {
    code: Code,
    severity: Severity,
    site: Site,
    message: String,
    notes: Vec<(Site, String)>,
    targets: Vec<Target>,
    /// With none, an error stops every entry point.
    entry_point: Option<Def>,
    mendings: Vec<Mending>,
}

/// A fix, in terms that no edit in a body changes.
#[derive(Clone, Debug, PartialEq)]
enum Mending {
    Rearrange(Rearrangement),
    /// Each semantic, and what takes its place.
    Renumber(Vec<(Site, Name)>),
}

impl Fault {
    #[cold]
    fn warning(code: Code, site: Site, message: String) -> Fault {
        Fault {
            code,
            severity: Severity::Warning,
            site,
            message,
            notes: Vec::new(),
            targets: Vec::new(),
            entry_point: None,
            mendings: Vec::new(),
        }
    }

    #[cold]
    fn error(code: Code, site: Site, message: String) -> Fault {
        Fault { severity: Severity::Error, ..Fault::warning(code, site, message) }
    }

    fn with_note(mut self, site: Site, message: String) -> Fault {
        self.notes.push((site, message));
        self
    }
}

/// The findings for a module that the build names. Each is given with its site, to be placed.
pub(crate) fn check(db: &dyn Db, module: ModuleId, build: &Build, only: Option<EntryPoint>) -> Vec<(Site, Finding)> {
    if build.targets.is_empty() {
        return Vec::new();
    }
    let entry_points = entry_points(db, module, build);
    let survey = survey(db, module, entry_points.clone(), &build.targets);
    let between_stages = stages::first_of_each_target(db, &entry_points, &survey.unsupplied);

    let mut findings = Vec::new();
    let entry_points = only.map_or(entry_points, |entry_point| vec![entry_point]);
    for fault in survey.faults.iter().chain(&between_stages) {
        if only.zip(fault.entry_point).is_some_and(|(wanted, own)| wanted.def != own) {
            continue;
        }
        let finding = finding(db, module, fault);
        let affected = match fault.entry_point {
            None if fault.severity == Severity::Error => entry_points.iter().map(|it| it.def).collect(),
            own => Vec::from_iter(own),
        };
        for entry_point in &affected {
            findings.push((fault.site, Finding { entry_point: Some(entry_point.name(db)), ..finding.clone() }));
        }
        if affected.is_empty() {
            findings.push((fault.site, finding));
        }
    }
    findings
}

fn can_run(db: &dyn Db, EntryPoint { def, stage }: EntryPoint, target: Target) -> bool {
    allows(requires(db, def), stage, target)
}

fn allows(required: CapabilitySet, stage: Stage, target: Target) -> bool {
    use Stage::*;
    let has_stage = match target {
        Target::Cpp => stage == Compute,
        Target::Cuda => matches!(stage, Compute | RayGeneration | Intersection | AnyHit | ClosestHit | Miss | Callable),
        Target::Wgsl => matches!(stage, Vertex | Fragment | Compute),
        _ => true,
    };
    has_stage && required.stages(target).contains(stage)
}

fn finding(db: &dyn Db, module: ModuleId, fault: &Fault) -> Finding {
    let note = |(site, message): &(Site, String)| Note { message: message.clone(), location: site.location(db) };
    let fix = |mending: &Mending| match mending {
        Mending::Rearrange(rearrangement) => rearrangement.fix(db, module),
        Mending::Renumber(semantics) => renumber(db, semantics),
    };
    Finding {
        targets: fault.targets.iter().copied().sorted_by_key(|target| target.name()).dedup().collect(),
        related: fault.notes.iter().map(note).collect(),
        fixes: fault.mendings.iter().filter_map(fix).map(Arc::new).collect(),
        ..Finding::new(fault.code, fault.severity, &fault.message, None)
    }
}

fn renumber(db: &dyn Db, semantics: &[(Site, Name)]) -> Option<Fix> {
    let edits = semantics.iter().map(|(site, text)| Some(Written::at(db, *site)?.edit(text.as_str())));
    Some(Fix {
        title: "Number each semantic by its location; a Direct3D host must use the new numbers".to_owned(),
        kind: FixKind::NeedsHost("use the new numbers in the input layouts of Direct3D".to_owned()),
        edits: edits.collect::<Option<_>>()?,
    })
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Requested {
    label: TargetLabel,
    target: LayoutTarget,
    /// No host writes data for a target that takes none of the entry points.
    can_run: bool,
}

// SAFETY: with `revisions = usize::MAX` salsa never frees a key, so none can outlive its slot.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX)]
struct Program {
    #[returns(copy)]
    module: ModuleId,
    #[returns(ref)]
    entry_points: Vec<EntryPoint>,
    #[returns(ref)]
    targets: Vec<Requested>,
}

fn program(db: &dyn Db, module: ModuleId, entry_points: Vec<EntryPoint>, requests: &[TargetRequest]) -> Program {
    let required = entry_points.iter().map(|it| (it.stage, requires(db, it.def))).collect_vec();
    let requested = |request: &TargetRequest| Requested {
        label: request.target_label(),
        target: request.layout_target(),
        can_run: required.is_empty() || required.iter().any(|&(stage, set)| allows(set, stage, request.target)),
    };
    let targets = requests.iter().map(requested).collect_vec();
    Program::new(db, module, entry_points, targets)
}

impl Program {
    fn on(self, db: &dyn Db, requested: &Requested) -> TargetLayout {
        TargetLayout::new(
            db,
            self.module(db),
            self.entry_points(db),
            requested.label.as_str(),
            requested.target.clone(),
        )
    }
}

/// A small program's layouts are kept with its survey, since its fixes and some rules ask for them again.
const MOST_KEPT_VARIABLES: usize = 64;

/// All that the checks need of a module's layouts, which are mostly too large to keep for every module and target.
#[derive(Default)]
pub(crate) struct Survey {
    faults: Vec<Fault>,
    /// For each target that has any, the fragment shader's inputs that the vertex shader does not supply.
    unsupplied: Vec<(Target, Vec<Fault>)>,
    /// The targets on which two parameters share a slot, whether or not they are used.
    with_clashes: Vec<LayoutTarget>,
    kept: Vec<TargetLayout>,
}

impl Survey {
    /// None if it has to be worked out again.
    pub(crate) fn kept(&self, target: &LayoutTarget) -> Option<Arc<ProgramLayout>> {
        self.kept.iter().find(|laid| laid.target == *target).map(|laid| laid.program.clone())
    }

    pub(crate) fn has_clashes(&self, request: &TargetRequest) -> bool {
        !self.with_clashes.is_empty() && self.with_clashes.contains(&request.layout_target())
    }
}

pub(crate) fn survey<'db>(
    db: &'db dyn Db,
    module: ModuleId,
    entry_points: Vec<EntryPoint>,
    requests: &[TargetRequest],
) -> &'db Survey {
    take_survey(db, program(db, module, entry_points, requests))
}

semantics::query!(fn take_survey(Program) -> Survey = survey_program, no_eq);

fn survey_program(db: &dyn Db, program: Program) -> Survey {
    let (module, entry_points) = (program.module(db), program.entry_points(db));
    let scope = Scope::of_module(db, module);
    let mut survey = Survey::default();
    // What a library imports is judged with the modules that declare it, or that run it.
    if entry_points.is_empty() && !declares_parameters(scope, module) {
        return survey;
    }
    let stages = entry_points.iter().map(|entry_point| (entry_point.def, entry_point.stage)).collect_vec();
    let mut whole = layout::Program::new(db, module, &stages);
    let (mut running, mut on_any_target) = (Vec::new(), None);
    for Requested { label, target, can_run } in program.targets(db) {
        // A kernel language binds nothing, so one that runs no entry point has no faults of its own.
        if let Some(common) = &on_any_target
            && target.is_kernel_language()
            && !can_run
        {
            add_for_target(&mut survey.faults, Vec::clone(common), target.target);
            continue;
        }
        let laid = TargetLayout { label: label.as_str(), target: target.clone(), program: whole.lay_out(target) };
        let common = on_any_target.get_or_insert_with(|| varyings::on_any_target(scope, entry_points, &laid.program));
        let found = bindings::check(scope, &laid).into_iter().chain(common.iter().cloned());
        add_for_target(&mut survey.faults, found.chain(varyings::locations(scope, entry_points, &laid)), target.target);
        if entry_points.iter().any(|it| clashes::has_any(&laid, it.def)) {
            survey.with_clashes.push(target.clone());
        }
        if *can_run {
            let unsupplied = stages::unsupplied(db, entry_points, &laid);
            if !unsupplied.is_empty() {
                survey.unsupplied.push((target.target, unsupplied));
            }
            running.push(laid);
        }
    }
    survey.faults.extend(differs::check(db, module, &running));
    survey.faults.extend(varyings::vertex_inputs(scope, entry_points, &running));
    // The fixes of varyings read only Vulkan's layout. Those of clashes and push constants read all.
    let needs_all = !survey.with_clashes.is_empty() || running.iter().any(|laid| has_push_constants(&laid.program));
    running.retain(|laid| {
        let is_read = laid.target.target == Target::Spirv || needs_all && !laid.target.is_kernel_language();
        is_read && laid.program.variables.len() <= MOST_KEPT_VARIABLES
    });
    survey.kept = running;
    survey
}

fn has_push_constants(program: &ProgramLayout) -> bool {
    program.blocks.iter().any(|block| block.kind == BlockKind::PushConstant)
}

fn declares_parameters(scope: Scope<'_>, module: ModuleId) -> bool {
    let mut variables =
        module.items(scope.db).filter(|(_, item)| matches!(item.kind, ItemKind::Variable | ItemKind::Buffer));
    variables.any(|(def, _)| scope.storage(def).is_parameter())
}

/// A fault that an earlier target has too stands once, for both.
fn add_for_target(faults: &mut Vec<Fault>, found: impl IntoIterator<Item = Fault>, target: Target) {
    for fault in found {
        let is_same = |other: &&mut Fault| {
            (other.site, other.code, other.entry_point) == (fault.site, fault.code, fault.entry_point)
                && other.severity == fault.severity
                && other.message == fault.message
        };
        match faults.iter_mut().find(is_same) {
            Some(earlier) => earlier.targets.push(target),
            None => faults.push(Fault { targets: vec![target], ..fault }),
        }
    }
}
