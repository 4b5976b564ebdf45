//! Naming a helper, finding it again, and adding it to a file.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::{Db, Def, Scope, Ty};
use syntax::{Location, Name, Span, TextRange, TextSize};

use super::call::Call;
use crate::finding::Edit;
use crate::fixes::source::Written;

/// One level of a template's indentation.
const INDENT: &str = "    ";
/// How many numbered names are tried.
const MOST_NAMES: usize = 50;

/// In its templates `@` is the helper's name, and `$` marks the other names that it declares.
pub(super) struct Helper {
    /// The name that it takes if that is free.
    pub(super) stem: String,
    /// The type that it extends.
    pub(super) receiver: Option<Ty>,
    /// The built-in that it stands for. Helpers for several overloads of that share their name.
    pub(super) wraps: Option<&'static str>,
    /// The declaration that has the name, without comments.
    pub(super) declaration: String,
    /// All that is added to the file.
    pub(super) text: String,
}

enum Availability {
    Free,
    /// This very helper has the name.
    Declared,
    Taken,
}

impl Helper {
    /// Renames the call, and adds the helper unless it is there.
    pub(super) fn called_by(&self, call: &Call<'_>) -> Option<Vec<Edit>> {
        let (name, addition) = self.provide(call.db, call.user)?;
        Some([call.written_name.edit(name)].into_iter().chain(addition).collect())
    }

    /// The name by which `user` can reach the helper, and the edit that declares it if one is needed.
    pub(super) fn provide(&self, db: &dyn Db, user: Def) -> Option<(String, Option<Edit>)> {
        let macros = user.origin(db)?.0.preprocessed(db).macros.iter().map(|it| it.name.as_str()).collect();
        numbered(&self.stem).find_map(|name| match self.availability(db, user, &name, &macros) {
            Availability::Taken => None,
            Availability::Declared => Some((name, None)),
            Availability::Free => {
                let addition = append(db, user, &expand(&self.text, &name, &macros))?;
                Some((name, Some(addition)))
            }
        })
    }

    fn availability(&self, db: &dyn Db, user: Def, name: &str, macros: &FxHashSet<&str>) -> Availability {
        let scope = Scope::of(db, user);
        let is_local = self.receiver.is_none() && user.body_ir(db).locals.iter().any(|local| local.name == name);
        if is_local || macros.contains(name) {
            return Availability::Taken;
        }
        let rivals = match self.receiver {
            Some(receiver) => scope.members_named(receiver, Name::new(name)).to_vec(),
            None => scope.lookup(Name::new(name)),
        };
        let rivals = rivals.iter().map(|rival| spelling(db, rival.def)).collect_vec();
        let own: String = expand(&self.declaration, name, macros).split_whitespace().collect();
        let header = own.split_inclusive('{').next().unwrap_or_default();
        let is_overload = |rival: &String| {
            let calls = |builtin| rival.contains("_switch{") && rival.contains(&format!("{builtin}("));
            self.wraps.is_some_and(calls) && !rival.starts_with(header)
        };
        // Names that begin with the helper's, such as that of its buffer.
        let has_global = || {
            let suffixes = self.text.split('@').skip(1).map(leading_word).filter(|suffix| !suffix.is_empty());
            suffixes
                .map(|suffix| format!("{name}{suffix}"))
                .any(|global| macros.contains(global.as_str()) || !scope.lookup(Name::new(&global)).is_empty())
        };
        if rivals.contains(&own) && rivals.iter().all(|rival| *rival == own || is_overload(rival)) {
            Availability::Declared
        } else if rivals.iter().all(is_overload) && !has_global() && !is_in_inactive_text(db, user, name) {
            Availability::Free
        } else {
            Availability::Taken
        }
    }
}

fn numbered(stem: &str) -> impl Iterator<Item = String> {
    [stem.to_owned()].into_iter().chain((2..=MOST_NAMES).map(move |number| format!("{stem}{number}")))
}

/// A declaration's tokens run together, so that reformatting and comments do not hide a helper.
fn spelling(db: &dyn Db, def: Def) -> String {
    let Some(((unit, _), place)) = def.origin(db).zip(def.place(db)) else { return String::new() };
    let tokens = unit.preprocessed(db).tokens.get(place.whole.start as usize..place.whole.end as usize);
    tokens.unwrap_or_default().iter().map(|token| token.text.as_str()).collect::<String>().trim_end_matches(';').into()
}

/// Other defines may declare the name.
fn is_in_inactive_text(db: &dyn Db, user: Def, name: &str) -> bool {
    let mut regions = user.module.units(db).flat_map(|unit| &unit.preprocessed(db).inactive);
    regions.any(|region| db.text(region.file)[region.range].split(|letter| !is_word(letter)).contains(&name))
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn leading_word(text: &str) -> &str {
    text.split(|letter| !is_word(letter)).next().unwrap_or_default()
}

/// Fills in the helper's name, and keeps the names that it declares clear of macros.
fn expand(template: &str, name: &str, macros: &FxHashSet<&str>) -> String {
    let named = template.replace('@', name);
    let mut pieces = named.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let word = leading_word(piece);
        text.extend(numbered(word).find(|candidate| !macros.contains(candidate.as_str())));
        text += &piece[word.len()..];
    }
    text
}

pub(super) fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { String::new() } else { format!("{INDENT}{line}") }).join("\n")
}

/// Adds a declaration at the end of the file, inside its include guard. There it is outside every `#if`, and
/// two fixes that are applied together collide, rather than add it twice.
fn append(db: &dyn Db, user: Def, text: &str) -> Option<Edit> {
    let outermost = user.ancestors(db).last()?;
    let tokens = user.origin(db)?.0.preprocessed(db);
    let file = tokens.location(Span::token(outermost.place(db)?.whole.start)).file;
    let old = db.text(file);
    let guard_end = include_guard_end(old);
    let offset = guard_end.unwrap_or(old.len());
    let place = Written::of(db, Location { file, range: TextRange::empty(TextSize::new(offset as u32)) });
    let (indent, line_end) = (place.indent(), place.line_end());

    let trailing_line_ends = old[..offset].chars().rev().take_while(|it| it.is_whitespace()).filter(|&it| it == '\n');
    let gap = line_end.repeat(2usize.saturating_sub(trailing_line_ends.count()));
    let lines = text.lines().map(|line| {
        let code = line.trim_start();
        format!("{}{code}{line_end}", indent.repeat((line.len() - code.len()) / INDENT.len()))
    });
    Some(place.edit(format!("{gap}{}{}", lines.format(""), if guard_end.is_some() { line_end } else { "" })))
}

/// Where the `#endif` starts that closes an `#ifndef` and `#define` at the top of the text.
fn include_guard_end(text: &str) -> Option<usize> {
    let starts =
        text.split_inclusive('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)));
    let directives = starts.filter_map(|(start, line)| Some((start, line.trim().strip_prefix('#')?.trim_start())));
    let mut directives = directives.filter(|(_, directive)| !directive.starts_with("pragma"));
    let guard = leading_word(directives.next()?.1.strip_prefix("ifndef")?.trim_start());
    if directives.next()?.1.strip_prefix("define")?.trim() != guard {
        return None;
    }
    let mut depth = 1;
    let (end, _) = directives.find(|(_, directive)| {
        depth += i32::from(directive.starts_with("if")) - i32::from(directive.starts_with("endif"));
        depth == 0
    })?;
    let is_last = text[end..].lines().skip(1).map(str::trim).all(|line| line.is_empty() || line.starts_with("//"));
    is_last.then_some(end)
}
