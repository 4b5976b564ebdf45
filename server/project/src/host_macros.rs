//! Macros that a host program defines when it compiles a shader. Without one, each use would be an error.

use std::cell::LazyCell;
use std::ops::Range;

use portability::{Finding, Note, codes};
use rustc_hash::FxHashMap;
use semantics::{Db, ModuleId};
use syntax::{Location, Preprocessed, Problem, Severity, TextSize};

use crate::review::MISSING_FILE;

/// Ends the note that ties an unknown name to a macro, on which the note stands.
const SKIPPED: &str = "is not defined, so text that has this name is skipped";

/// Ties each unknown name that appears under an `#if` on an undefined macro to that macro.
pub(crate) fn note_skipped_text(db: &dyn Db, module: ModuleId, findings: &mut [Finding]) {
    let is_unknown_name =
        |finding: &&mut Finding| matches!(finding.code, codes::UNDEFINED_NAME | codes::UNDEFINED_MEMBER);
    let skipped = LazyCell::new(|| {
        let units = module.with_dependencies(db).into_iter().flat_map(|module| module.units(db));
        units.flat_map(|unit| skipped_text(db, unit.preprocessed(db))).collect::<Vec<_>>()
    });
    for finding in findings.iter_mut().filter(is_unknown_name) {
        let Some(name) = finding.location.and_then(|location| words(text_at(db, location)).next_back()) else {
            continue;
        };
        let has_name = |text: &str| text.contains(name) && words(text).any(|word| word == name);
        if let Some(&(tested, _)) = skipped.iter().find(|(_, text)| !is_macro_name(name) && has_name(text)) {
            finding
                .related
                .push(Note { message: format!("`{}` {SKIPPED}", text_at(db, tested)), location: Some(tested) });
        }
    }
}

/// Each undefined name in a condition that failed, with the text that the condition guards.
fn skipped_text<'db>(db: &'db dyn Db, unit: &'db Preprocessed) -> impl Iterator<Item = (Location, &'db str)> {
    let undefined = unit.problems.iter().filter(|problem| problem.code == codes::UNDEFINED_IN_CONDITION);
    undefined.filter_map(move |&Problem { location: tested, .. }| {
        let end = usize::from(tested.range.end());
        let next_line = TextSize::try_from(end + db.text(tested.file).get(end..)?.find('\n')? + 1).ok()?;
        let guarded = unit.inactive.iter().find(|it| it.file == tested.file && it.range.contains(next_line))?;
        Some((tested, text_at(db, *guarded)))
    })
}

fn text_at(db: &dyn Db, location: Location) -> &str {
    db.text(location.file).get(Range::from(location.range)).unwrap_or_default()
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// Keeps the first of the gravest findings about each macro.
pub(crate) fn fold(db: &dyn Db, findings: Vec<Finding>) -> Vec<Finding> {
    let names: Vec<_> = findings.iter().map(|finding| missing_macro(db, finding)).collect();
    let mut about = FxHashMap::<_, Vec<(Severity, usize)>>::default();
    for (index, (finding, name)) in findings.iter().zip(&names).enumerate() {
        if let Some(name) = name {
            about.entry(*name).or_default().push((finding.severity, index));
        }
    }
    about.values_mut().for_each(|findings| findings.sort_unstable());

    let fold = |(index, (mut finding, name)): (usize, (Finding, Option<&str>))| {
        let Some(name) = name else { return Some(finding) };
        let [(_, first), others @ ..] = about[name].as_slice() else { return None };
        if *first != index {
            return None;
        }
        let mut note = |message| finding.related.push(Note { message, location: None });
        note(format!(
            "if the host defines `{name}`, pass `-D {name}=VALUE`, or set it under `[macros]` in slang-analyzer.toml"
        ));
        match others.len() {
            0 => {}
            1 => note("it is missing in 1 more place".to_owned()),
            count => note(format!("it is missing in {count} more places")),
        }
        Some(finding)
    };
    findings.into_iter().zip(names).enumerate().filter_map(fold).collect()
}

/// The macro whose absence a finding seems to be about.
pub fn missing_macro<'db>(db: &'db dyn Db, finding: &Finding) -> Option<&'db str> {
    let location = finding.location?;
    if let Some(note) = finding.related.iter().find(|note| note.message.ends_with(SKIPPED)) {
        return Some(text_at(db, note.location?));
    }
    if finding.code == codes::ERROR_DIRECTIVE {
        return guarded_macro(db.text(location.file).get(..location.range.start().into())?);
    }
    if ![codes::UNDEFINED_NAME, codes::UNDEFINED_IN_CONDITION, MISSING_FILE[0]].contains(&finding.code) {
        return None;
    }
    // Inside another macro's expansion, only the message has the name.
    let quoted = finding.message.split(['`', '\'']).nth(1).filter(|name| is_macro_name(name))?;
    Some(syntax::Name::new(quoted).as_str())
}

/// The `X` of an `#ifndef X` or `#if !defined(X)` on the line before the one in which `before` ends.
fn guarded_macro(before: &str) -> Option<&str> {
    let earlier = &before[..before.rfind('\n')?];
    let line = earlier.lines().rev().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("//"))?;
    let directive = line.strip_prefix('#')?.trim_start();
    let negated = || directive.strip_prefix("if")?.trim_start().strip_prefix('!')?.trim_start().strip_prefix("defined");
    let operand = directive.strip_prefix("ifndef").or_else(negated)?;
    words(operand).next()
}

/// Capitals, digits and underscores, and too long to be a type parameter.
fn is_macro_name(name: &str) -> bool {
    let is_shouted = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    is_shouted && name.bytes().filter(u8::is_ascii_uppercase).count() > 2
}
