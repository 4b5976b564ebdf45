//! Uses that leave a declaration no target and stage, and public functions that break their `[require]`.

use capabilities::{CapabilitySet, Mismatch, Target};
use semantics::{Db, Def, DefKey, Scope, Visibility};
use syntax::ast::ItemKind;

use super::Report;
use crate::explain::{Explanation, Limit, explain_uses, follow, step};
use crate::finding::Finding;
use crate::requires::declared::{declared, declared_in, own_require};
use crate::requires::evaluate::{Case, Joined, joined};
use crate::requires::{Cause, deeper, holds_only_numbers, is_function, requires};
use crate::wording::{all, atom_names, availability};
use crate::{codes, fixes};

/// What some uses are those of.
#[derive(Clone, Copy)]
enum Extent {
    Declaration,
    Case,
}

pub(super) fn check(report: &mut Report<'_>, scope: Scope<'_>, def: Def) {
    let (db, kind) = (report.db, scope.kind(def));
    if is_faulty(scope, def) {
        let uses = joined(db, def);
        conflicts(report, def, &uses, Extent::Declaration);
        if let Some(mismatch) = broken_promise(db, def, &uses) {
            mismatched(report, def, &uses, mismatch);
        }
    }
    if kind != ItemKind::Variable {
        extension(report, scope, def);
    }
}

pub(super) fn is_faulty(scope: Scope<'_>, def: Def) -> bool {
    let kind = scope.kind(def);
    let has_uses = is_function(kind) || kind == ItemKind::Variable && !holds_only_numbers(scope, def);
    has_uses && *has_faults(scope.db, DefKey::new(scope.db, def))
}

semantics::query! {
    /// Spares most functions a second evaluation after an edit.
    fn has_faults(DefKey) -> bool = find_faults
}

fn find_faults(db: &dyn Db, key: DefKey) -> bool {
    let uses = joined(db, key.def(db));
    uses.has_conflicts() || broken_promise(db, key.def(db), &uses).is_some()
}

fn broken_promise(db: &dyn Db, def: Def, uses: &Joined) -> Option<Mismatch> {
    let scope = Scope::of(db, def);
    let is_checked = is_function(scope.kind(def)) && scope.visibility(def) == Visibility::Public;
    if is_checked { declared_in(scope, def).check_declared(uses.set) } else { None }
}

fn conflicts(report: &mut Report<'_>, def: Def, uses: &Joined, extent: Extent) {
    let db = report.db;
    for part in &uses.parts {
        let mut previous_body = None;
        for case in &part.cases {
            if previous_body.replace(case.label.body) != Some(case.label.body) {
                deeper(|| conflicts(report, def, &case.body, Extent::Case));
            }
            case_faults(report, def, case);
        }
    }
    let Some((part, before)) = uses.conflict() else { return };
    let (code, what) = match part.cause {
        Cause::Call(used) | Cause::Type(used) | Cause::Member(used) => (codes::CONFLICTING_USE, report.name(used)),
        Cause::Discard => (codes::CONFLICTING_STATEMENT, "`discard`".to_owned()),
        Cause::GetAddress => (codes::CONFLICTING_STATEMENT, "`__getAddress`".to_owned()),
        _ => (codes::CONFLICTING_STATEMENT, "this switch".to_owned()),
    };
    let (owner, code) = match extent {
        Extent::Declaration => (report.name(def), code),
        Extent::Case => ("this case".to_owned(), codes::CONFLICT_WITH_CASE),
    };
    let message = format!(
        "{owner} can run nowhere: {what} is available {}, and what precedes it {}",
        availability(part.set),
        availability(before),
    );
    let mut finding = Finding::error(code, message);
    if part.cases.is_empty()
        && let Some(limit) = lacked_by(part.set, before)
    {
        finding.related.extend(follow(db, step(db, def, part.cause, part.site), limit).notes(db));
    }
    finding.related.extend(notes(db, lacked_by(before, part.set).and_then(|limit| explain_uses(db, def, uses, limit))));
    report.add(part.site, finding);
}

/// A limit of `set`, in a cell that `other` has.
fn lacked_by(set: CapabilitySet, other: CapabilitySet) -> Option<Limit> {
    let target = other.targets().next()?;
    Some(Limit::of_cell(set, target, other.stages(target).first()?))
}

fn notes(db: &dyn Db, explanation: Option<Explanation>) -> Vec<crate::Note> {
    explanation.map(|explanation| explanation.notes(db)).unwrap_or_default()
}

fn case_faults(report: &mut Report<'_>, def: Def, case: &Case) {
    let db = report.db;
    let label = if case.label.set.is_some() { format!("`case {}`", case.label.name) } else { "`default`".to_owned() };
    if case.faults.label_contradicts_require {
        let declared = availability(own_require(def.item(db)));
        let message = format!("{label} is never taken: `[require]` makes {} available {declared}", report.name(def));
        report.error(codes::CONFLICTING_STATEMENT, case.label.site, message);
    }
    if case.faults.body_contradicts_label {
        let explanation =
            lacked_by(case.body.set, case.cells).and_then(|limit| explain_uses(db, def, &case.body, limit));
        let message = if !case.cells.join(case.body.set).is_invalid() {
            "the `default` of a `__stage_switch` may use nothing that has a requirement; name its stages".to_owned()
        } else if let Some(explanation) = &explanation
            && !case.body.set.is_invalid()
        {
            format!("{label} cannot run where it is taken: {}", explanation.reason(db))
        } else {
            format!("{label} holds code that is available {}", availability(case.body.set))
        };
        report.add(
            case.body_site,
            Finding { related: notes(db, explanation), ..Finding::error(codes::CONFLICTING_STATEMENT, message) },
        );
    }
    if case.faults.incomparable {
        let message = format!("{label} needs neither more nor less than an earlier case for the same target");
        report.error(codes::AMBIGUOUS_CASES, case.label.site, message);
    }
}

fn mismatched(report: &mut Report<'_>, def: Def, uses: &Joined, mismatch: Mismatch) {
    let (db, name) = (report.db, report.name(def));
    let (code, fault, limit) = match mismatch {
        Mismatch::MissingTargets(targets) | Mismatch::ExtraTargets(targets) => {
            let fault =
                format!("is declared for {}, but cannot run there", all(targets.iter().map(|atom| atom.name())));
            (codes::TARGETS_DIFFER, fault, targets.iter().find_map(Target::from_atom).map(Limit::Target))
        }
        Mismatch::MissingStages { target, stages } | Mismatch::ExtraStages { target, stages } => {
            let fault = format!("is declared for the {stages} stage on {}, but cannot run there", target.name());
            (
                codes::STAGES_DIFFER,
                fault,
                Target::from_atom(target).zip(stages.first()).map(|(target, stage)| Limit::Stage(target, stage)),
            )
        }
        Mismatch::ExtraAtoms { target, stage, atoms } => {
            let fault =
                format!("needs {} on {}, which its `[require]` omits", atom_names(target, atoms), target.name());
            let cell = Target::from_atom(target).zip(atoms.strongest().iter().next());
            (codes::UNDECLARED_CAPABILITY, fault, cell.map(|(target, atom)| Limit::Atom(target, stage, atom)))
        }
        Mismatch::Invalid => {
            let limit = lacked_by(uses.set, declared(db, def));
            (codes::UNDECLARED_CAPABILITY, "can run nowhere, whatever its `[require]` says".to_owned(), limit)
        }
    };
    let explanation = limit.and_then(|limit| explain_uses(db, def, uses, limit));
    let reason = explanation.as_ref().map(|explanation| format!(": {}", explanation.reason(db))).unwrap_or_default();
    let finding = Finding {
        related: notes(db, explanation),
        ..Finding::error(code, format!("{name} {fault}{reason}")).with_fixes(fixes::declare_requirements(db, def))
    };
    report.add(def.name_site(db), finding);
}

/// An extension, and each member that it adds to instances, must share a cell with the extended type.
fn extension(report: &mut Report<'_>, scope: Scope<'_>, def: Def) {
    let db = report.db;
    let (extension, own) = match (scope.kind(def), scope.parent(def)) {
        (ItemKind::Extension, _) => (def, declared(db, def)),
        (ItemKind::Function, Some(_)) if def.is_static(db) => return,
        (ItemKind::Function | ItemKind::Constructor | ItemKind::Property | ItemKind::Subscript, Some(parent)) => {
            (parent, own_require(scope.item(def)))
        }
        _ => return,
    };
    if own.is_empty() || own.is_invalid() || extension.kind(db) != ItemKind::Extension {
        return;
    }
    let scope = Scope::of(db, extension);
    let Some(extended) = scope.type_of(scope.identity(extension)).as_named() else { return };
    let required = requires(db, extended.def);
    if !required.is_invalid() && own.is_incompatible_with(required) {
        let what = if def == extension { "this extension".to_owned() } else { report.name(def) };
        let (own, required, extended) = (availability(own), availability(required), report.name(extended.def));
        let message = format!("{what} is available {own}, but {extended} {required}");
        report.error(codes::CONFLICTING_USE, def.name_site(db), message);
    }
}
