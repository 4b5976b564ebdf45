//! Keeping a gradient that a struct loses, or saying that the loss is meant.

use semantics::{Db, Def, Part, Remedy, Site};
use syntax::Span;

use super::source::Written;
use crate::finding::{Edit, Finding, Fix, FixKind};

pub(super) fn attach(db: &dyn Db, finding: &mut Finding) {
    let Some(Remedy::KeepGradient { values, holder, filler }) = finding.remedy.as_deref() else { return };
    let fixes = [keep(db, *holder, *filler), detach(db, values)];
    finding.offer(fixes.into_iter().flatten());
}

fn keep(db: &dyn Db, holder: Def, filler: Option<Def>) -> Option<Fix> {
    let mut edits = vec![conformance(db, holder)?];
    if let Some(function) = filler {
        let start = Written::at(db, Site::new(function, Part::Header, Span::token(0)))?.start();
        let separator = match start.before().trim() {
            "" => format!("{}{}", start.line_end(), start.indentation()),
            _ => " ".to_owned(),
        };
        edits.push(start.edit(format!("[Differentiable]{separator}")));
    }
    let title = format!("Make `{}` differentiable, which changes the gradient", holder.name(db));
    Some(Fix { title, kind: FixKind::Approximate, edits })
}

fn conformance(db: &dyn Db, holder: Def) -> Option<Edit> {
    let (item, place) = (holder.item(db), holder.place(db)?);
    let token = |index: u32| Written::at(db, Site::new(holder, Part::Header, Span::token(index)));
    let brace = place.braces?.start - place.whole.start;
    let is_clause = |index: &u32| token(*index).is_some_and(|word| word.text() == "where");
    let end = (item.name.token..brace).find(is_clause).unwrap_or(brace);
    let text = if item.bases.is_empty() { " : IDifferentiable" } else { ", IDifferentiable" };
    Some(token(end.checked_sub(1)?)?.end().edit(text))
}

/// It hides the fault if the loss was not meant, so only the user may choose it.
fn detach(db: &dyn Db, values: &[Site]) -> Option<Fix> {
    let mut edits = Vec::new();
    for &value in values {
        let value = Written::at(db, value)?;
        edits.push(value.edit(format!("detach({})", value.text())));
    }
    Some(Fix { title: "Drop the gradient on purpose, with `detach`".to_owned(), kind: FixKind::DropsBehaviour, edits })
}
