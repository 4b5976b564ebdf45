//! The tokens of a macro's name. Every definition is renamed, since conditions choose among them.

use edits::{describe, directives};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::Db;
use syntax::{FileId, Location, Name};

use super::survey::Survey;
use crate::Refusal;
use crate::data::refuse;

pub(super) fn tokens(survey: &Survey<'_>, new: Name) -> Result<Vec<Location>, Refusal> {
    let (db, old) = (survey.db, survey.subject.name);
    let files = files_that_share_it(survey);
    if files.iter().any(|file| survey.files_with_predefined.contains(file)) {
        refuse!("`{old}` is also defined by the settings or by the compiler.");
    }
    if let Some(taken) = files.iter().flat_map(|file| spelled_in(db, *file, new)).next() {
        refuse!("`{new}` is already used at {}.", describe(db, taken));
    }
    let mut tokens = Vec::new();
    for token in files.iter().flat_map(|file| possible_macros(db, *file, old)) {
        match survey.tokens.get(&token) {
            Some(facts) if facts.is_macro && facts.is_resolved => {
                refuse!("The `{old}` at {} is a macro under some settings, and not under others.", describe(db, token))
            }
            Some(facts) if !facts.is_macro && (facts.is_resolved || facts.is_inert) => {}
            _ => tokens.push(token),
        }
    }
    Ok(tokens)
}

/// All the files of the units that the rename reaches. It spreads from one unit to another through a header that both
/// include, if that spells the name.
fn files_that_share_it(survey: &Survey<'_>) -> Vec<FileId> {
    let (db, subject) = (survey.db, survey.subject);
    let mut units = survey.units.iter().collect_vec();
    let mut files = FxHashSet::from_iter([subject.token.file, subject.declaration.file]);
    let mut pending = files.iter().copied().collect_vec();
    while let Some(file) = pending.pop() {
        if !possible_macros(db, file, subject.name).is_empty() {
            let reached = units.extract_if(.., |unit| unit.contains(&file)).flatten();
            pending.extend(reached.filter(|other| files.insert(**other)));
        }
    }
    files.into_iter().sorted_by_key(|file| db.path(*file)).collect()
}

fn spelled_in(db: &dyn Db, file: FileId, name: Name) -> impl Iterator<Item = Location> {
    let tokens = semantics::lexed(db, file).tokens().iter().filter(move |token| token.text == name);
    tokens.map(move |token| Location { file, range: token.range })
}

/// The tokens of the name, less a directive's own name, a macro's parameters, and words in a path or a message.
fn possible_macros(db: &dyn Db, file: FileId, name: Name) -> Vec<Location> {
    let mut tokens = spelled_in(db, file, name).collect_vec();
    if tokens.is_empty() {
        return tokens;
    }
    for directive in directives(db, file) {
        let expandable = match directive.name.text.as_str() {
            "define" => directive.operands.first().copied().into_iter().chain(directive.free_tokens()).collect(),
            "error" | "warning" | "pragma" => Vec::new(),
            "include" if directive.operands.first().is_some_and(|first| first.text == "<") => Vec::new(),
            _ => directive.operands.clone(),
        };
        tokens.retain(|token| {
            !directive.range.contains_range(token.range) || expandable.iter().any(|it| it.range == token.range)
        });
    }
    tokens
}
