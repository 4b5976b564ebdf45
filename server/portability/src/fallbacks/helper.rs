//! Naming a helper, and finding it again.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::{Db, Def, Scope, Ty, Visibility};
use syntax::Name;

use super::call::Call;
use super::placement::{INDENT, append, is_always_visible, is_word, leading_word};
use crate::finding::Edit;
use crate::request::Build;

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
    pub(super) fn called_by(&self, call: &Call<'_>, build: &Build) -> Option<Vec<Edit>> {
        let (name, addition) = self.provide(call.db, call.user, build)?;
        Some([call.written_name.edit(name)].into_iter().chain(addition).collect())
    }

    /// The name by which `user` can reach the helper, and the edit that declares it if one is needed.
    pub(super) fn provide(&self, db: &dyn Db, user: Def, build: &Build) -> Option<(String, Option<Edit>)> {
        let defined = user.origin(db)?.0.preprocessed(db).macros.iter().map(|it| it.name.as_str());
        let macros = defined.chain(build.macros.iter().map(|(name, _)| name.as_str())).collect();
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
        let own: String = expand(&self.declaration, name, macros).split_whitespace().collect();
        let mut copies = Vec::new();
        for rival in rivals {
            // A module that says what is public keeps its helpers to itself.
            if rival.def.module != user.module && rival.def.visibility(db) != Visibility::Public {
                continue;
            }
            let spelling = spelling(db, rival.def);
            if spelling == own {
                copies.push(rival.def);
            } else if !self.is_overload(&own, &spelling) {
                return Availability::Taken;
            }
        }
        match copies[..] {
            [] if self.has_taken_global(scope, name, macros) || is_in_inactive_text(db, user, name) => {
                Availability::Taken
            }
            [] => Availability::Free,
            [copy] if is_always_visible(db, user, copy) => Availability::Declared,
            // A call of two copies is ambiguous.
            _ => Availability::Taken,
        }
    }

    /// Whether `rival` is the helper for another overload of the same built-in. Both are as [`spelling`] gives them.
    fn is_overload(&self, own: &str, rival: &str) -> bool {
        let Some(builtin) = self.wraps else { return false };
        let header = own.split_inclusive('{').next().unwrap_or_default();
        rival.contains("_switch{") && rival.contains(&format!("{builtin}(")) && !rival.starts_with(header)
    }

    /// Whether a name that begins with the helper's, such as that of its buffer, is in use.
    fn has_taken_global(&self, scope: Scope<'_>, name: &str, macros: &FxHashSet<&str>) -> bool {
        let mut suffixes = self.text.split('@').skip(1).map(leading_word).filter(|suffix| !suffix.is_empty());
        suffixes.any(|suffix| {
            let global = format!("{name}{suffix}");
            macros.contains(global.as_str()) || !scope.lookup(Name::new(&global)).is_empty()
        })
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
