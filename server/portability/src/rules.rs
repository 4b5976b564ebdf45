//! Faults that the compiler's front end lets through, found in what each entry point reaches on each target.
//!
//! Each rule has one file. Its code is declared under `codes`, with its explanation and its example.

mod abort;
mod binding_clash;
mod cuda_surface_format;
mod device_lacks_feature;
mod device_limit;
mod dxc_attribute_ignored;
mod implicit_derivatives;
mod inline_spirv;
mod late_checks;
mod late_errors;
mod late_interfaces;
mod non_uniform_control_flow;
mod open_constants;
mod specialisation_limit;
mod unbound_resource;
mod undeclared_spirv_capability;
mod unsupported_on_target;

use std::borrow::Cow;
use std::sync::Arc;

use capabilities::{Stage, Target};
use layout::ProgramLayout;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::{Db, Def, Site};
use smallvec::{SmallVec, smallvec};
use syntax::ast::ItemKind;
use syntax::{Code, Name, Severity};

pub use self::abort::ABORT_NOTE;
pub(crate) use self::dxc_attribute_ignored::replace_unknown_attributes;
pub(crate) use self::unsupported_on_target::{has_stage, is_watched};
use crate::codes;
use crate::entry_point::{EntryPoint, entry_points};
use crate::finding::{Finding, Fix, Note, Reason};
use crate::layouts::{Survey, TargetLayout};
use crate::needs::Trace;
use crate::needs::demands::Shader;
use crate::needs::instance::Use;
use crate::needs::linkage::OpenConstants;
use crate::needs::reach::{Reach, Reached};
use crate::needs::step::{Effect, Passing, Place};
use crate::refusal::{Blame, Obstacle, Refusal};
use crate::request::{Build, TargetRequest};
use crate::requires::Cause;
use crate::wording::{distinct, either, name_of, qualified_name, quoted};

/// What a rule finds for one entry point and one target.
struct Fault {
    code: Code,
    severity: Severity,
    /// It completes "`run` cannot run on wgsl: ".
    reason: String,
    trace: Trace,
    notes: Vec<(Site, String)>,
    fixes: Vec<Fix>,
    obstacle: Option<Obstacle>,
    blame: Blame,
}

impl Fault {
    fn new(code: Code, severity: Severity, trace: Trace, reason: String) -> Fault {
        let (notes, fixes) = (Vec::new(), Vec::new());
        Fault { code, severity, reason, trace, notes, fixes, obstacle: None, blame: Blame::Target }
    }

    /// Whether one finding can stand for both. The same cause may stop one target, and only endanger another.
    fn reads_like(&self, other: &Fault) -> bool {
        self.severity == other.severity && self.reason == other.reason
    }
}

/// One entry point on one target.
struct Checker<'a> {
    db: &'a dyn Db,
    build: &'a Build,
    request: &'a TargetRequest,
    target: Target,
    entry_point: EntryPoint,
    survey: &'a Survey,
    reach: &'a Reach<'a>,
    /// What the compiler's own check has found unavailable, and is therefore reported already.
    unavailable: &'a [Cause],
    faults: Vec<Fault>,
}

/// The findings for an entry point on some requests, each of which comes with the causes of its E36107. Each finding is
/// given with its site, to be placed.
pub(crate) fn check<'a>(
    db: &'a dyn Db,
    build: &Build,
    survey: &Survey,
    entry_point: EntryPoint,
    requests: &[(&'a TargetRequest, Vec<Cause>)],
) -> impl ExactSizeIterator<Item = (Site, Finding)> + use<'a> {
    let mut merged: Vec<(Fault, SmallVec<[&TargetRequest; 4]>)> = Vec::new();
    let mut positions = FxHashMap::<_, SmallVec<[usize; 2]>>::default();
    for &(request, ref unavailable) in requests {
        let faults = if has_stage(request.target, entry_point.stage) {
            faults_on(db, build, survey, entry_point, request, unavailable)
        } else {
            vec![unsupported_on_target::missing_stage(db, entry_point)]
        };
        merged.reserve(faults.len());
        positions.reserve(faults.len());
        for fault in faults {
            let alike = positions.entry((fault.code, fault.trace.site, request.level_key(fault.code))).or_default();
            match alike.iter().find(|&&position| merged[position].0.reads_like(&fault)) {
                Some(&position) => merged[position].1.push(request),
                None => {
                    alike.push(merged.len());
                    merged.push((fault, smallvec![request]));
                }
            }
        }
    }
    let subject = Subject::new(db, entry_point.def);
    merged.into_iter().map(move |(fault, requests)| (fault.trace.site, finding(db, &subject, fault, &requests)))
}

fn faults_on(
    db: &dyn Db,
    build: &Build,
    survey: &Survey,
    entry_point: EntryPoint,
    request: &TargetRequest,
    unavailable: &[Cause],
) -> Vec<Fault> {
    let mut faults = Vec::new();
    for form in crate::link::forms(db, entry_point.def, &request.specialising).chunks(1) {
        let run = |constants: OpenConstants| {
            let (reach, target) =
                (&Reach::linked(db, form, Some(entry_point.stage), request, constants), request.target);
            let mut checker =
                Checker { db, build, request, target, entry_point, survey, reach, unavailable, faults: Vec::new() };
            checker.run();
            checker.faults
        };
        let mut own = open_constants::faults(db, entry_point.def.module, run);
        if faults.is_empty() {
            faults = own;
        } else {
            faults.append(&mut own);
        }
    }
    faults
}

/// What is wrong with a helper in every one of `stages`, whichever entry point calls it. The first gives the wording.
pub(crate) fn check_helper(
    build: &Build,
    reach: &Reach<'_>,
    request: &TargetRequest,
    stages: &[Stage],
) -> Vec<Finding> {
    let (db, def, target) = (reach.db, reach.root, request.target);
    let survey = &Survey::default();
    let faults_in = |stage| {
        let entry_point = EntryPoint { def, stage };
        let mut checker =
            Checker { db, build, request, target, entry_point, survey, reach, unavailable: &[], faults: Vec::new() };
        checker.check_uses();
        if let Some((device, shader)) = request.device.as_deref().zip(Shader::of_helper(reach, request)) {
            device_lacks_feature::check(&mut checker, &shader, device);
        }
        checker.faults
    };
    let Some((&first, others)) = stages.split_first() else { return Vec::new() };
    let mut faults = faults_in(first);
    // The program that it is linked into may have the body.
    faults.retain(|fault| fault.code != codes::MISSING_BODY);
    for &stage in others {
        if faults.is_empty() {
            break;
        }
        let there: FxHashSet<_> = faults_in(stage).iter().map(|fault| (fault.code, fault.trace.site)).collect();
        faults.retain(|fault| there.contains(&(fault.code, fault.trace.site)));
    }
    let subject = Subject::new(db, def);
    let placed = |fault: Fault| {
        let location = fault.trace.site.reported_location(db);
        Finding { location, entry_point: None, ..finding(db, &subject, fault, &[request]) }
    };
    faults.into_iter().map(placed).collect()
}

/// The function that some findings are about.
struct Subject {
    name: Name,
    /// As messages begin.
    quoted: String,
}

impl Subject {
    fn new(db: &dyn Db, def: Def) -> Subject {
        Subject { name: def.name(db), quoted: quoted(qualified_name(db, def)) }
    }
}

fn finding(db: &dyn Db, subject: &Subject, fault: Fault, requests: &[&TargetRequest]) -> Finding {
    let name = |def| quoted(name_of(db, def));
    let labels = match requests {
        [only] => Cow::Borrowed(only.label()),
        _ => Cow::Owned(either(distinct(requests.iter().map(|request| request.label())))),
    };
    let verdict = if fault.severity == Severity::Error { " cannot run on " } else { " may not run on " };
    let mut text = fault.reason;
    if fault.blame == Blame::Compiler {
        text += " (slangc is at fault)";
    }
    let message = [&subject.quoted, verdict, &labels, ": ", &text].concat();
    let through = fault.trace.calls.iter().map(|&(_, callee)| callee).collect();
    let mut targets = distinct(requests.iter().map(|request| request.target));
    targets.sort_unstable_by_key(|target| target.name());
    let Trace { site, node, .. } = fault.trace;
    let calls = fault.trace.calls.iter().map(|&(site, callee)| {
        let verb = if callee.kind(db) == ItemKind::Variable { "uses" } else { "calls" };
        (site, format!("{} {verb} {}", name(site.def), name(callee)))
    });
    Finding {
        entry_point: Some(subject.name),
        targets,
        labels: distinct(requests.iter().map(|request| request.target_label())),
        related: calls
            .chain(fault.notes)
            .map(|(site, message)| Note { message, location: site.location(db) })
            .collect(),
        fixes: fault.fixes.into_iter().map(Arc::new).collect(),
        reason: Some(Reason { text, through }),
        refusal: fault.obstacle.map(|obstacle| Box::new(Refusal { obstacle, blame: fault.blame, site, node })),
        ..Finding::new(fault.code, fault.severity, message, None)
    }
}

impl Checker<'_> {
    fn run(&mut self) {
        self.check_uses();
        unsupported_on_target::check_entry_point(self);
        late_errors::check_attributes(self);
        late_errors::check_recursion(self);
        late_interfaces::check(self);
        binding_clash::check(self);
        unbound_resource::check(self);
        cuda_surface_format::check(self);
        non_uniform_control_flow::check(self);
        undeclared_spirv_capability::check(self);
        self.check_device();
        specialisation_limit::check(self);
        unsupported_on_target::unseen_uses::check(self);
    }

    fn check_device(&mut self) {
        let (reach, request) = (self.reach, self.request);
        let Some(device) = request.device.as_deref() else { return };
        let Some(shader) = Shader::new(reach, self.build, request) else { return };
        device_lacks_feature::check(self, &shader, device);
        device_limit::check(self, &shader, device);
    }

    /// A use is given the fault of the first rule that finds one.
    fn check_uses(&mut self) {
        let rules = [
            abort::check,
            implicit_derivatives::check,
            dxc_attribute_ignored::check,
            late_checks::check,
            late_errors::check,
            unsupported_on_target::check,
        ];
        let mut at_fault = FxHashSet::default();
        let reported = self.unavailable_places();
        for &reached in self.reach.uses.iter().filter(|reached| reached.found.is_certain) {
            let (effect, place) = (reached.found.effect, reached.found.place);
            // It is judged with the rest of its signature.
            if matches!(effect, Effect::Varying(it) if it.system_value.is_none() && it.passing != Passing::Global) {
                continue;
            }
            // A type is at fault once, where it is first met; anything else at each of its places.
            let key = (effect, if matches!(effect, Effect::Type(_)) { None } else { Some(place) });
            if reported.contains(&place) || at_fault.contains(&key) {
                continue;
            }
            let before = self.faults.len();
            for rule in rules {
                rule(self, reached);
                if self.faults.len() > before {
                    at_fault.insert(key);
                    break;
                }
            }
        }
    }

    /// That of the whole program, on this target.
    fn layout(&self) -> Arc<ProgramLayout> {
        let (db, module) = (self.db, self.entry_point.def.module);
        self.survey.kept(&self.request.layout_target()).unwrap_or_else(|| {
            TargetLayout::of_request(db, module, &entry_points(db, module, self.build), self.request).program
        })
    }

    /// The calls and switches that are reported as unavailable.
    fn unavailable_places(&self) -> FxHashSet<Place> {
        if self.unavailable.is_empty() {
            return FxHashSet::default();
        }
        let is_reported = |found: &&Use| match found.builtin {
            Some(builtin) => self.unavailable.contains(&Cause::Call(builtin.def)),
            None => found.effect == Effect::NoCase && self.unavailable.contains(&Cause::MissingCase),
        };
        self.reach.uses.iter().map(|reached| &reached.found).filter(is_reported).map(|found| found.place).collect()
    }

    #[cold]
    fn fault(&mut self, code: Code, severity: Severity, trace: Trace, reason: String) -> &mut Fault {
        self.faults.push(Fault::new(code, severity, trace, reason));
        self.faults.last_mut().expect("it was just added")
    }

    #[cold]
    fn error(&mut self, code: Code, reached: Reached, reason: String) -> &mut Fault {
        self.fault(code, Severity::Error, self.reach.trace(reached), reason)
    }

    /// A fault of the entry point's own declaration.
    #[cold]
    fn error_at(&mut self, code: Code, site: Site, reason: String) {
        self.fault(code, Severity::Error, Trace::at(site), reason);
    }

    /// What has the effect, as the subject of a reason.
    fn culprit(&self, reached: Reached) -> String {
        match reached.found.effect {
            Effect::Intrinsic(name, _) if name != "__subscript" => quoted(name),
            _ => self.subject(self.culprit_def(reached)),
        }
    }

    /// The built-in that is called, or else the declaration around the effect.
    fn culprit_def(&self, reached: Reached) -> Def {
        let around = reached.found.place.site.def;
        let Some(builtin) = reached.found.builtin else { return around };
        match builtin.def.kind(self.db) {
            ItemKind::Subscript | ItemKind::Constructor if builtin.def.is_builtin() => around,
            _ => builtin.def,
        }
    }

    /// What a reason calls a declaration. The message has just named the entry point, so that is "it".
    fn subject(&self, def: Def) -> String {
        if def == self.entry_point.def { "it".to_owned() } else { quoted(name_of(self.db, def)) }
    }
}
