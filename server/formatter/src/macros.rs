//! Which macros turn an argument into a string, in which its spacing shows.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Name, TokenKind};

use crate::piece;

/// What one file includes and defines, in every `#if` branch.
#[derive(Debug, Default)]
pub struct Directives {
    pub included_paths: Vec<String>,
    definitions: Vec<Definition>,
}

#[derive(Debug)]
struct Definition {
    name: Name,
    /// The names in its replacement.
    mentions: Vec<Name>,
    has_hash: bool,
}

impl Directives {
    pub fn of(text: &str) -> Directives {
        let mut directives = Directives::default();
        if !text.contains('#') {
            return directives;
        }
        for piece in piece::split(text, 1) {
            match piece.directive() {
                Some(("define", rest)) => directives.definitions.extend(Definition::parse(rest)),
                Some(("include", rest)) => {
                    directives.included_paths.extend(rest.split(['"', '<', '>']).nth(1).map(str::to_owned));
                }
                _ => {}
            }
        }
        directives
    }
}

impl Definition {
    fn parse(text: &str) -> Option<Definition> {
        let lexed = syntax::lex(text.into());
        let mut tokens = lexed.tokens().iter().filter(|token| !token.kind.is_trivia());
        let mut definition = Definition { name: tokens.next()?.text, mentions: Vec::new(), has_hash: false };
        for token in tokens {
            match token.kind {
                TokenKind::Hash => definition.has_hash = true,
                TokenKind::Identifier => definition.mentions.push(token.text),
                _ => {}
            }
        }
        Some(definition)
    }
}

/// The macros of some files.
#[derive(Debug, Default)]
pub struct Macros {
    defined: FxHashSet<Name>,
    /// For each name, the macros whose replacements mention it.
    users: FxHashMap<Name, Vec<Name>>,
    stringifying: FxHashSet<&'static str>,
}

impl Macros {
    /// Adds the definitions in a file's text.
    pub fn read(&mut self, text: &str) {
        self.add(&Directives::of(text));
    }

    pub fn add(&mut self, directives: &Directives) {
        for Definition { name, mentions, has_hash } in &directives.definitions {
            self.defined.insert(*name);
            for mentioned in mentions {
                self.users.entry(*mentioned).or_default().push(*name);
            }
            if *has_hash || mentions.iter().any(|mentioned| self.stringifies(mentioned)) {
                self.mark_stringifying(*name);
            }
        }
    }

    /// A macro that mentions a stringifying one may pass its arguments on.
    fn mark_stringifying(&mut self, name: Name) {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            pending.extend(self.users.remove(&name).unwrap_or_default());
            self.stringifying.insert(name.as_str());
        }
    }

    pub(crate) fn stringifies(&self, name: &str) -> bool {
        self.stringifying.contains(name)
    }

    pub(crate) fn defines(&self, name: &str) -> bool {
        self.defined.contains(&Name::new(name))
    }
}
