//! Quick fixes for findings, and rewrites that need no finding.

mod add_import;
mod add_members;
mod make_public;

use camino::Utf8PathBuf;
use portability::{Finding, Fix, codes};
use semantics::Remedy;
use syntax::TextRange;

use crate::{CodeAction, Document, Edit};

pub(crate) fn code_actions(document: Document<'_>, range: TextRange, files: &[Utf8PathBuf]) -> Vec<CodeAction> {
    let Document { db, module, build, .. } = document;
    let findings = document.diagnostics();
    let touches =
        |finding: &&Finding| finding.location.is_some_and(|location| location.range.intersect(range).is_some());
    let mut actions: Vec<CodeAction> = Vec::new();
    let mut add = |fix: Fix, fixes: Option<&Finding>| {
        if actions.iter().all(|action| action.edits != fix.edits) {
            let is_preferred = fixes.is_some() && actions.iter().all(|action| action.fixes.as_ref() != fixes);
            actions.push(CodeAction { title: fix.title, fixes: fixes.cloned(), is_preferred, edits: fix.edits });
        }
    };
    for finding in findings.iter().filter(touches) {
        let mut fixes = finding.fixes.clone();
        if finding.code == codes::UNDEFINED_NAME {
            fixes.extend(add_import::fixes(document, finding, files));
        }
        fixes.extend(match finding.remedy {
            Some(Remedy::Respell(name)) => respell(document, finding, &name),
            Some(Remedy::Implement(_)) => add_members::fix(document, finding, &findings),
            Some(Remedy::Expose(def)) => make_public::fix(db, def),
            None => None,
        });
        fixes.into_iter().for_each(|fix| add(fix, Some(finding)));
    }
    portability::actions(db, module, build, document.at(range)).into_iter().for_each(|fix| add(fix, None));
    actions
}

/// The unknown name ends the finding's range, which may start with what qualifies it.
fn unknown_name<'db>(document: Document<'db>, finding: &Finding) -> Option<&'db syntax::RawToken> {
    document
        .raw_before(finding.location?.range.end())?
        .last()
        .filter(|token| token.kind == syntax::TokenKind::Identifier)
}

fn respell(document: Document<'_>, finding: &Finding, name: &str) -> Option<Fix> {
    let edit = Edit { location: document.at(unknown_name(document, finding)?.range), text: name.to_owned() };
    Some(Fix { title: format!("Change to `{name}`"), exact: false, edits: vec![edit] })
}
