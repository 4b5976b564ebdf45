//! Which macros turn an argument into a string, in which its spacing shows.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::TokenKind;

use crate::piece;

/// The macros of some files, from every `#if` branch.
#[derive(Debug, Default)]
pub struct Macros {
    defined: FxHashSet<String>,
    /// For each name, the macros whose replacements mention it.
    users: FxHashMap<String, Vec<String>>,
    stringifying: FxHashSet<String>,
}

impl Macros {
    /// Adds the definitions in a file.
    pub fn read(&mut self, text: &str) {
        if !text.contains("define") {
            return;
        }
        for piece in piece::split(text, 1) {
            if let Some(("define", definition)) = piece.directive() {
                self.define(definition);
            }
        }
    }

    fn define(&mut self, definition: &str) {
        let lexed = syntax::lex(definition.into());
        let mut tokens = lexed.tokens().iter().filter(|token| !token.kind.is_trivia());
        let Some(name) = tokens.next().map(|name| name.text.to_string()) else { return };
        let mut stringifies = false;
        for token in tokens {
            if token.kind == TokenKind::Hash {
                stringifies = true;
            } else if token.kind == TokenKind::Identifier {
                stringifies |= self.stringifying.contains(token.text.as_str());
                self.users.entry(token.text.to_string()).or_default().push(name.clone());
            }
        }
        if stringifies {
            self.mark_stringifying(name.clone());
        }
        self.defined.insert(name);
    }

    /// A macro that mentions a stringifying one may pass its arguments on.
    fn mark_stringifying(&mut self, name: String) {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            pending.extend(self.users.remove(&name).unwrap_or_default());
            self.stringifying.insert(name);
        }
    }

    pub(crate) fn stringifies(&self, name: &str) -> bool {
        self.stringifying.contains(name)
    }

    pub(crate) fn defines(&self, name: &str) -> bool {
        self.defined.contains(name)
    }
}

/// What a file's `#include`s name, in every `#if` branch.
pub fn included_paths(text: &str) -> Vec<&str> {
    let mut paths = Vec::new();
    if !text.contains("include") {
        return paths;
    }
    for piece in piece::split(text, 1) {
        if let Some(("include", rest)) = piece.directive() {
            paths.extend(rest.split(['"', '<', '>']).nth(1));
        }
    }
    paths
}
