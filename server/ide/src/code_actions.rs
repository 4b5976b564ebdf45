//! Quick fixes for findings, and rewrites that need no finding. Each passes the gate before it is offered.

mod add_import;
mod add_members;
mod glsl_names;
mod make_public;
mod placeholder;

use edits::{Change, Gate, Intent};
use portability::{Finding, Fix, FixKind, codes};
use semantics::Remedy;
use syntax::TextRange;

use crate::{CodeAction, Document, Edit, Judging, Outcome, Workspace};

struct Proposal<'a> {
    fix: Fix,
    finding: Option<&'a Finding>,
}

pub(crate) fn code_actions(
    document: Document<'_>,
    range: TextRange,
    workspace: &dyn Workspace,
    judging: Judging<'_>,
) -> Vec<CodeAction> {
    let mut findings = document.diagnostics();
    if findings.iter().any(|finding| !finding.targets.is_empty() && touches(finding, range)) {
        findings = crate::diagnostics::with_fixes(document);
    }
    let findings = document.judge.review(findings);
    let mut gate = None;
    let mut actions: Vec<CodeAction> = Vec::new();
    for Proposal { fix, finding } in proposals(document, range, &findings, workspace) {
        let is_judged = match judging {
            Judging::All => true,
            Judging::QuickFixes => finding.is_some(),
            Judging::Titled(title) => fix.title == title,
        };
        let outcome = if is_judged {
            let gate = gate.get_or_insert_with(|| Gate::new(document.db, &document.programs(workspace)));
            judge(document, gate, &fix, finding, workspace)
        } else {
            Outcome::Unjudged
        };
        let is_first = actions.iter().all(|it| it.fixes.as_ref() != finding || !it.is_preferred);
        let is_a_cure = finding.is_some() && fix.kind != FixKind::DropsBehaviour;
        let is_preferred = is_a_cure && is_first && matches!(outcome, Outcome::Edits(_));
        actions.push(CodeAction { title: fix.title, fixes: finding.cloned(), is_preferred, outcome });
    }
    actions.sort_by_key(|action| matches!(action.outcome, Outcome::Withheld(_)));
    actions
}

pub(crate) fn judge_fix(document: Document<'_>, edits: &[Edit], workspace: &dyn Workspace) -> Outcome {
    let fix = Fix { title: String::new(), kind: FixKind::Approximate, edits: edits.to_vec() };
    judge(document, &mut Gate::new(document.db, &document.programs(workspace)), &fix, None, workspace)
}

fn touches(finding: &Finding, range: TextRange) -> bool {
    [finding.location, finding.mark].iter().flatten().any(|location| location.range.intersect(range).is_some())
}

/// Each set of edits once.
fn proposals<'a>(
    document: Document<'_>,
    range: TextRange,
    findings: &'a [Finding],
    workspace: &dyn Workspace,
) -> Vec<Proposal<'a>> {
    let mut proposals: Vec<Proposal<'a>> = Vec::new();
    let mut add = |fixes: Vec<Fix>, finding| {
        for fix in fixes {
            if proposals.iter().all(|known| known.fix.edits != fix.edits) {
                proposals.push(Proposal { fix, finding });
            }
        }
    };
    for finding in findings {
        if touches(finding, range) {
            add(quick_fixes(document, finding, findings, workspace), Some(finding));
        }
    }
    add(portability::actions(document.db, document.module, document.build, document.at(range)), None);
    add(Vec::from_iter(glsl_names::at_cursor(document, range.start())), None);
    proposals.sort_by_key(|proposal| proposal.fix.kind == FixKind::DropsBehaviour);
    proposals
}

fn quick_fixes(document: Document<'_>, finding: &Finding, all: &[Finding], workspace: &dyn Workspace) -> Vec<Fix> {
    let mut fixes = Vec::new();
    if finding.code == codes::UNDEFINED_NAME {
        fixes.extend(add_import::fixes(document, finding, workspace.files()));
    }
    fixes.extend(finding.fixes.iter().map(|fix| Fix::clone(fix)));
    fixes.extend(match finding.remedy.as_deref() {
        Some(Remedy::Implement(_)) => add_members::fix(document, finding, all),
        Some(&Remedy::Expose(def)) => make_public::fix(document, def),
        Some(Remedy::Respell(..) | Remedy::MarkMutating(_) | Remedy::KeepGradient { .. }) | None => None,
    });
    fixes.extend(glsl_names::all_in_file(finding, all));
    fixes
}

fn judge(
    document: Document<'_>,
    gate: &mut Gate<'_>,
    fix: &Fix,
    finding: Option<&Finding>,
    workspace: &dyn Workspace,
) -> Outcome {
    let edits = &fix.edits;
    for file in edits.iter().map(|edit| edit.location.file) {
        if let Some(reason) = workspace.protection(file) {
            let name = document.db.path(file).file_name().unwrap_or_default();
            return Outcome::Withheld(format!("`{name}` cannot be changed: {reason}"));
        }
    }
    let judged = match finding {
        // What the targets then say of the entry point is no harm, but the purpose of marking it.
        Some(finding) if finding.code == codes::UNMARKED_ENTRY_POINT => {
            let build = &portability::Build { targets: Vec::new(), ..document.build.clone() };
            Gate::new(document.db, &[edits::Program { module: document.module, build }]).mend(edits)
        }
        Some(finding) if finding.targets.is_empty() => {
            gate.judge_change(Change { edits, moves: &[], intent: Intent::Mend(finding) }).map(|()| edits.to_vec())
        }
        _ => gate.judge_fix(fix),
    };
    match judged {
        Ok(edits) => Outcome::Edits(edits),
        Err(harm) => Outcome::Withheld(harm.reason),
    }
}

/// The unknown name ends the finding's range, which may start with what qualifies it.
fn unknown_name<'db>(document: Document<'db>, finding: &Finding) -> Option<&'db syntax::RawToken> {
    let last = document.raw_before(finding.location?.range.end())?.last()?;
    (last.kind == syntax::TokenKind::Identifier).then_some(last)
}
