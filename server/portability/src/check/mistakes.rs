//! Fixes for everyday mistakes: a missing `;`, a misspelt word, a method that lacks `[mutating]`.
//!
//! Each is a guess at what was meant. The finding keeps the compiler's code and place.

use semantics::mistakes::{Reported, closest_directive, misspelt_keyword};
use semantics::{Db, Def, ModuleId, Part, Remedy, Site};
use syntax::{Location, Missing, Name, Severity, Span};

use crate::codes;
use crate::finding::{Finding, Fix};
use crate::fixes::source::Written;

/// After so many errors nobody reads the advice.
const MOST_ADVISED: usize = 50;

pub(super) fn advise(db: &dyn Db, module: ModuleId, findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|finding| finding.severity == Severity::Error).take(MOST_ADVISED) {
        let Some(location) = finding.location else { continue };
        let keyword = match finding.code {
            codes::UNDEFINED_NAME => misspelt_keyword(db, module, location, Reported::OnTheWord),
            codes::EXPECTED_TOKEN | codes::EXPECTED_CONSTRUCT | codes::SYNTAX_ERROR => {
                misspelt_keyword(db, module, location, Reported::AfterTheWord)
            }
            _ => None,
        };
        match (keyword, finding.missing) {
            (Some((word, keyword)), _) => respell_keyword(db, finding, word, keyword),
            (None, Some(Missing::Semicolon(previous))) => add_semicolon(db, finding, previous),
            _ if finding.code == codes::UNKNOWN_DIRECTIVE => respell_directive(db, finding, location),
            _ => {}
        }
    }
}

/// Adds the fix for a remedy that needs nothing but the text. The editor builds the others.
pub(super) fn add_remedy(db: &dyn Db, finding: &mut Finding) {
    match finding.remedy.as_deref() {
        Some(&Remedy::Respell(site, name)) => {
            let Some(word) = as_spelled(db, site) else { return };
            // The compiler reports an unknown semantic on what has it.
            if finding.location.is_some_and(|own| own.file == word.file && !own.range.contains_range(word.range)) {
                finding.mark = Some(word);
            }
            finding.offer([Fix::respelling(word, &name)]);
        }
        Some(&Remedy::MarkMutating(method)) => finding.offer(mark_mutating(db, method)),
        Some(Remedy::Implement(_) | Remedy::Expose(_) | Remedy::KeepGradient { .. }) | None => {}
    }
}

/// None in a macro's replacement, which serves its other uses too.
fn as_spelled(db: &dyn Db, site: Site) -> Option<Location> {
    let shown = site.location(db)?;
    let spelled = site.def.origin(db)?.0.preprocessed(db).spelling(site.base(db)? + site.span.start);
    (shown.file == spelled.file && shown.range.start() == spelled.range.start()).then_some(shown)
}

fn respell_keyword(db: &dyn Db, finding: &mut Finding, word: Location, keyword: Name) {
    let written = Written::of(db, word).text();
    if finding.code == codes::UNDEFINED_NAME {
        // A name of the program that is as close may be the one that was meant, so its fix stays.
        finding.message = format!("cannot find `{written}`; did you mean `{keyword}`?");
    } else {
        finding.message += &format!("; did you mean `{keyword}` for `{written}`?");
        finding.mark = Some(word);
    }
    finding.fixes.insert(0, Fix::respelling(word, &keyword).into());
}

fn respell_directive(db: &dyn Db, finding: &mut Finding, name: Location) {
    if let Some(directive) = closest_directive(Written::of(db, name).text()) {
        finding.message += &format!("; did you mean `#{directive}`?");
        finding.offer([Fix::respelling(name, &directive)]);
    }
}

/// Within a line, the parser expects a `;` after any fault, so it must look as if a statement ends and another starts.
fn add_semicolon(db: &dyn Db, finding: &mut Finding, previous: Location) {
    let Some(next) = finding.location.filter(|next| next.file == previous.file) else { return };
    let (before, after) = (Written::of(db, previous), Written::of(db, next));
    let between = usize::from(previous.range.end())..usize::from(next.range.start());
    let Some(gap) = db.text(next.file).get(between) else { return };
    let is_word = |text: &str| text.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let ends_statement = gap.contains(['\n', '\r'])
        || matches!(after.text(), "}" | "")
        || is_word(after.text()) && !is_word(before.text());
    if !ends_statement {
        return;
    }
    if !before.text().contains(['\n', '"']) {
        finding.message = format!("expected ';' after '{}'", before.text());
    }
    finding.mark = Some(previous);
    finding.related.push(crate::Note { message: "the ';' belongs after this".to_owned(), location: Some(previous) });
    finding.offer([Fix::guess("Add the missing `;`".to_owned(), before.end().edit(";"))]);
}

fn mark_mutating(db: &dyn Db, method: Def) -> Option<Fix> {
    let start = Written::at(db, Site::new(method, Part::Header, Span::token(0)))?;
    let separator = match start.before().trim() {
        "" => format!("{}{}", start.line_end(), start.indentation()),
        _ => " ".to_owned(),
    };
    let title = format!("Mark `{}` as `[mutating]`", method.name(db));
    Some(Fix::guess(title, start.start().edit(format!("[mutating]{separator}"))))
}
