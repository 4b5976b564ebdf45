//! Entry points against the requested targets: E36107, E41012 and E41013.

use capabilities::{AtomSet, CapabilitySet, EntryPointFit, Target};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::{Db, Def, ModuleId, Part, Scope, Site, Ty};
use syntax::ast::ItemKind;

use super::unavailable::Unavailable;
use super::{Report, Role};
use crate::entry_point::{self, EntryPoint};
use crate::explain::{Explanation, Limit, explain, follow, step};
use crate::finding::{Finding, Reason};
use crate::layouts::{self, Survey};
use crate::request::TargetRequest;
use crate::requires::declared::{attribute_site, declared, shader_attribute, shader_stage};
use crate::requires::{Cause, requires};
use crate::wording::{all, qualified_name, quoted};
use crate::{codes, fixes, rules};

/// The compiler's bound on how deeply types nest. It also ends the walk of a type that grows without end.
const DEEPEST_TYPE: usize = 128;
const MOST_TYPES: usize = 10_000;

pub(super) fn check(report: &mut Report<'_>, module: ModuleId, only: Option<EntryPoint>, role: Role) {
    let mut faults_of_names = Vec::new();
    let together = entry_point::find(report.db, module, report.build, &mut faults_of_names);
    if only.is_none() {
        report.findings.append(&mut faults_of_names);
    }
    let entry_points = only.map_or_else(|| together.clone(), |entry_point| vec![entry_point]);
    for EntryPoint { def, stage } in &entry_points {
        // The compiler counts its rules for system values among those for capabilities.
        let is_ignored = |code| {
            report.build.ignore_capabilities
                && matches!(code, codes::SYSTEM_VALUE_TYPE | codes::SYSTEM_VALUE_STAGE | codes::UNKNOWN_SYSTEM_VALUE)
        };
        let diagnostics = def.entry_point_diagnostics(report.db, *stage).iter().filter(|it| !is_ignored(it.code));
        diagnostics.collect_vec().into_iter().for_each(|diagnostic| report.diagnostic(diagnostic));
    }
    if report.build.ignore_capabilities || report.build.targets.is_empty() {
        return;
    }
    let survey = match role {
        Role::Root => Some(layouts::survey(report.db, module, together, &report.build.targets)),
        Role::Import => None,
    };
    for entry_point in entry_points {
        check_targets(report, entry_point, survey);
    }
}

/// Only a module for which code is generated has a survey.
fn check_targets(report: &mut Report<'_>, entry_point: EntryPoint, survey: Option<&Survey>) {
    let (db, EntryPoint { def, stage }) = (report.db, entry_point);
    let subject = Subject::new(db, entry_point);
    profile_stages(report, def);
    if subject.is_cut {
        let message = format!(
            "the types of {}'s parameters are not looked into past the limit of {MOST_TYPES}",
            report.name(def)
        );
        report.add(def.name_site(db), Finding::warning(codes::SPECIALISATION_LIMIT, message));
    }
    let (mut unavailable, mut for_rules) =
        (Unavailable::new(db, entry_point), Vec::with_capacity(report.build.targets.len()));
    let own = declared(db, def);
    for request in &report.build.targets {
        let has_stage = rules::has_stage(request.target, stage);
        match request.provides().check_entry_point(stage, subject.set, own) {
            EntryPointFit::Unavailable if !has_stage => unavailable.add_stage(request),
            EntryPointFit::Unavailable => {
                let limit = Limit::of_cell(subject.set, request.target, stage);
                for_rules.push((request, unavailable.add_causes(request, limit, subject.explain(limit))));
            }
            EntryPointFit::Exceeds(atoms) if has_stage => {
                exceeds(report, &subject, request, atoms);
                for_rules.push((request, Vec::new()));
            }
            EntryPointFit::Exceeds(_) | EntryPointFit::Fits => for_rules.push((request, Vec::new())),
        }
    }
    unavailable.report(report);
    if let Some(survey) = survey {
        let found = rules::check(db, report.build, survey, entry_point, &for_rules);
        report.findings.reserve(found.len());
        for (site, finding) in found {
            report.add(site, finding);
        }
    }
}

struct Subject<'db> {
    db: &'db dyn Db,
    entry_point: EntryPoint,
    /// The function's set, with those of the structs.
    set: CapabilitySet,
    /// Generic structs in the signature that require something, which inference alone does not see.
    structs: Vec<(Def, Site)>,
    /// There were too many types to find them all.
    is_cut: bool,
}

impl<'db> Subject<'db> {
    fn new(db: &'db dyn Db, entry_point: EntryPoint) -> Self {
        let def = entry_point.def;
        let scope = Scope::of(db, def);
        let signature = scope.signature(def);
        let params = signature.params.iter().zip(&def.item(db).params);
        let params = params.map(|(param, written)| (param.ty, Site::new(def, Part::Header, written.name.span())));
        let types = params.chain([(signature.result, def.name_site(db))]);
        let (mut structs, mut is_cut) = (Vec::new(), false);
        for (ty, site) in types {
            match generic_structs(scope, ty) {
                Some(found) => structs.extend(found.into_iter().map(|def| (def, site))),
                None => is_cut = true,
            }
        }
        let set = structs.iter().fold(requires(db, def), |set, (def, _)| set.soft_join(requires(db, *def)));
        Subject { db, entry_point, set, structs, is_cut }
    }

    fn explain(&self, limit: Limit) -> Option<Explanation> {
        let (db, user) = (self.db, self.entry_point.def);
        explain(db, user, limit).or_else(|| {
            let &(def, site) = self.structs.iter().find(|(def, _)| limit.holds_for(requires(db, *def)))?;
            Some(follow(db, step(db, user, Cause::Type(def), site), limit))
        })
    }
}

/// None past [`MOST_TYPES`].
fn generic_structs(scope: Scope<'_>, ty: Ty) -> Option<Vec<Def>> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![(ty, 0)]);
    while let Some((ty, depth)) = pending.pop() {
        let Some(named) = ty.as_named() else { continue };
        if depth >= DEEPEST_TYPE || ty.element_scalar().is_some() || !seen.insert(ty) {
            continue;
        }
        if seen.len() > MOST_TYPES {
            return None;
        }
        pending.extend(named.args.iter().map(|&argument| (argument, depth + 1)));
        let item = scope.item(named.def);
        let is_opaque =
            ["__magic_type", "__intrinsic_type"].iter().any(|name| item.decorations.attribute(name).is_some());
        if item.kind == ItemKind::Struct && !is_opaque {
            pending.extend(scope.fields(ty).iter().map(|&(_, field)| (field, depth + 1)));
            if !item.generics.is_empty() && !requires(scope.db, named.def).is_empty() {
                found.push(named.def);
            }
        }
    }
    Some(found)
}

fn exceeds(report: &mut Report<'_>, subject: &Subject<'_>, request: &TargetRequest, atoms: AtomSet) {
    let (db, EntryPoint { def, stage }, target) = (report.db, subject.entry_point, request.target);
    let mut causes: Vec<(Explanation, AtomSet)> = Vec::new();
    for atom in atoms.strongest().iter() {
        let Some(why) = subject.explain(Limit::Atom(target, stage, atom)) else { continue };
        match causes.iter_mut().find(|(other, _)| *other == why) {
            Some((_, atoms)) => *atoms = atoms.with(atom),
            None => causes.push((why, AtomSet::EMPTY.with(atom))),
        }
    }
    let names = |atoms: AtomSet| atoms.iter().map(|atom| quoted(atom.name().trim_start_matches('_'))).collect_vec();
    let mut related = Vec::new();
    for (why, atoms) in &causes {
        related.extend(why.notes(db));
        if let Some(last) = related.last_mut()
            && why.builtin().is_some()
        {
            last.message += &format!(", which requires {}", all(names(*atoms)));
        }
    }
    let mut missing = names(atoms.strongest());
    if missing.len() > 3 {
        let rest = missing.split_off(2);
        missing.push(format!("{} more", rest.len()));
    }
    let provider = match request.profile {
        Some(profile) if request.name.is_none() => format!("the profile `{profile}` on {target}"),
        _ => format!("what is requested for {}", request.label()),
    };
    let reason = causes.first().map(|(why, _)| format!(": {}", why.reason(db))).unwrap_or_default();
    let excess = format!("requires {} beyond {provider}{reason}", all(missing));
    let message = format!("{} {excess}", quoted(qualified_name(db, def)));
    let through = causes.iter().flat_map(|(why, _)| why.as_reason(db).through).unique().collect();
    let is_error = report.build.restrictive_capability_check;
    let finding = Finding {
        entry_point: Some(def.name(db)),
        targets: vec![target],
        labels: vec![request.target_label()],
        related,
        reason: Some(Reason { text: format!("it {excess}"), through }),
        ..if is_error {
            Finding::error(codes::PROFILE_EXCEEDED, message)
        } else {
            Finding::warning(codes::PROFILE_RAISED, message)
        }
    };
    report.add(def.name_site(db), finding.with_fixes(fixes::declare_requirements(db, def)));
}

fn profile_stages(report: &mut Report<'_>, def: Def) {
    let item = def.item(report.db);
    let (Some(attribute), Some(stage)) = (shader_attribute(item), shader_stage(item)) else { return };
    for request in &report.build.targets {
        // For the other targets, the compiler reports only that the stage is overridden.
        if !matches!(request.target, Target::Spirv | Target::Metal | Target::Cuda) {
            continue;
        }
        if let Some(profile) = request.profile
            && profile.stage().is_some_and(|own| own != stage)
        {
            let message = format!("{} is a {stage} shader, which the profile `{profile}` is not for", report.name(def));
            let (entry_point, targets) = (Some(item.name.name), vec![request.target]);
            report.add(
                attribute_site(def, attribute),
                Finding { entry_point, targets, ..Finding::warning(codes::PROFILE_STAGE_MISMATCH, message) },
            );
        }
    }
}
