//! Macros that a host program defines when it compiles a shader. Without one, each use would be an error.

use portability::{Code, Finding, Note};
use rustc_hash::FxHashMap;
use semantics::Db;
use syntax::Severity;

use super::UNDEFINED_NAME;
use super::review::MISSING_FILE;

const ERROR_DIRECTIVE: Code = Code::Compiler(15900);
const UNDEFINED_IN_CONDITION: Code = Code::Compiler(15205);

/// Keeps the first of the gravest findings about each macro.
pub(super) fn fold(db: &dyn Db, findings: Vec<Finding>) -> Vec<Finding> {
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
pub(crate) fn missing_macro<'db>(db: &'db dyn Db, finding: &Finding) -> Option<&'db str> {
    let location = finding.location?;
    let text = db.text(location.file);
    let range = std::ops::Range::from(location.range);
    if finding.code == ERROR_DIRECTIVE {
        return guarded_macro(text.get(..range.start)?);
    }
    if ![Code::Compiler(UNDEFINED_NAME), UNDEFINED_IN_CONDITION, MISSING_FILE[0]].contains(&finding.code) {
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
    operand.split(|character: char| !character.is_alphanumeric() && character != '_').find(|word| !word.is_empty())
}

/// Capitals, digits and underscores, and too long to be a type parameter.
fn is_macro_name(name: &str) -> bool {
    let is_shouted = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    is_shouted && name.bytes().filter(u8::is_ascii_uppercase).count() > 2
}
