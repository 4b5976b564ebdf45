//! Turns a root file, its includes and its defines into one list of expanded tokens.

mod comments;
mod condition;
mod define;
mod directive;
mod expand;
mod places;
mod pragma;

use std::collections::hash_map::Entry;
use std::num::NonZeroU32;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use text_size::{TextRange, TextSize};

use self::define::Macro;
use self::directive::Conditional;
use self::expand::Pending;
pub use self::pragma::Level;
use self::pragma::Warnings;
use crate::lexer::Scan;
use crate::source::{Fault, apply_level};
use crate::token::Flags;
use crate::word::Word;
use crate::{Code, FileId, Lexed, Location, Name, Problem, RawToken, TokenKind};

/// Few units look up more, so the table of them seldom grows.
const USUAL_NAMES: usize = 200;

/// What stands around the path of an `#include`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiters {
    Quotes,
    Angles,
}

/// The files that `#include` can reach.
pub trait Includes {
    fn resolve(&self, from: FileId, path: &str, delimiters: Delimiters) -> Option<(FileId, Arc<Lexed>)>;

    /// The value of `__FILE__`. The root's extension also chooses the [`Dialect`].
    fn path(&self, file: FileId) -> String;
}

/// A token after expansion. It is never a comment or white space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Name,
    /// For a pasted or predefined token, the invocation that made it. For a stringised one, the `#`.
    pub spelling: Location,
    /// The innermost expansion that it came from, as a replacement or as an argument.
    pub expansion: Option<ExpansionId>,
    pub(crate) word: Word,
    pub(crate) flags: Flags,
    pub(crate) indent: u8,
}

impl Token {
    fn new(raw: &RawToken, file: FileId) -> Token {
        let RawToken { kind, range, text, word, flags, indent } = *raw;
        Token { kind, text, spelling: Location { file, range }, expansion: None, word, flags, indent }
    }

    /// It comes from a macro's replacement, rather than from the file or a macro's argument.
    pub fn is_from_replacement(&self) -> bool {
        self.flags.contains(Flags::REPLACEMENT)
    }

    pub fn starts_line(&self) -> bool {
        self.flags.contains(Flags::STARTS_LINE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExpansionId(NonZeroU32);

/// An index into [`Preprocessed::macros`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MacroId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expansion {
    pub definition: MacroId,
    /// The name and arguments, or the enclosing invocation if a replacement spells the name.
    pub invocation: Location,
    /// The expansion that the file itself asked for.
    pub outermost: ExpansionId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MacroDefinition {
    pub name: Name,
    /// Of the name. Predefined macros and those of the command line have none.
    pub location: Option<Location>,
    /// Absent unless it is function-like. A bare `...` is `__VA_ARGS__`.
    pub params: Option<Vec<Name>>,
    pub is_variadic: bool,
    /// Absent if it is empty or in no file.
    pub replacement: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MacroUse {
    /// Of the name.
    pub location: Location,
    pub definition: MacroId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    /// Of the path, with its quotes or angle brackets.
    pub location: Location,
    pub path: Name,
    pub file: Option<FileId>,
}

/// The language of a unit, by its root's extension unless a directive says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Slang,
    Hlsl,
    Glsl,
}

impl Dialect {
    fn of_path(path: &str) -> Dialect {
        match path.rsplit_once('.').unwrap_or_default().1 {
            "hlsl" | "fx" => Dialect::Hlsl,
            "glsl" | "vert" | "frag" | "geom" | "tesc" | "tese" | "comp" | "mesh" | "task" | "rgen" | "rint"
            | "rahit" | "rchit" | "rmiss" | "rcall" => Dialect::Glsl,
            _ => Dialect::Slang,
        }
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    /// The lexer's and the preprocessor's, with `#pragma warning` applied.
    pub problems: Vec<Problem>,
    /// The root, then each included file once.
    pub files: Vec<FileId>,
    /// Whole lines that every inclusion of their file skips.
    pub inactive: Vec<Location>,
    /// Of the host's macros, only those that the unit reads.
    pub macros: Vec<MacroDefinition>,
    /// Every name for which it mattered whether it is a macro. No other macro of the host's can change the result.
    pub names_looked_up: Arc<FxHashSet<Name>>,
    /// Invocations, and names in `defined`, `#ifdef`, `#ifndef` and `#undef`.
    pub macro_uses: Vec<MacroUse>,
    pub includes: Vec<Include>,
    pub dialect: Dialect,
    pub language_version: Option<u32>,
    expansions: Vec<Expansion>,
    /// Indexed like `files`.
    sources: Vec<Arc<Lexed>>,
    warnings: Warnings,
}

impl Preprocessed {
    pub fn expansion(&self, id: ExpansionId) -> &Expansion {
        &self.expansions[id.0.get() as usize - 1]
    }

    pub fn macro_definition(&self, id: MacroId) -> &MacroDefinition {
        &self.macros[id.0 as usize]
    }

    pub fn source(&self, file: FileId) -> Option<&Arc<Lexed>> {
        self.sources.get(self.files.iter().position(|&known| known == file)?)
    }

    /// What `#pragma warning` makes of a warning at a token, if it changes it.
    pub fn warning_level(&self, code: Code, token: u32) -> Option<Level> {
        self.warnings.level(code, token)
    }
}

pub fn preprocess(
    root: FileId,
    lexed: &Arc<Lexed>,
    defines: &[(String, String)],
    includes: &dyn Includes,
) -> Preprocessed {
    let file = OpenFile::new(root, lexed);
    let token_count = file.tokens().len();
    let mut preprocessor = Preprocessor {
        includes,
        output: Preprocessed { dialect: Dialect::of_path(&includes.path(root)), ..Preprocessed::default() },
        file,
        includers: Vec::new(),
        macros: Vec::new(),
        // The compiler keeps the first of two values for one name.
        host_macros: defines.iter().rev().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        defined: FxHashMap::with_capacity_and_hasher(USUAL_NAMES.min(token_count / 4), FxBuildHasher),
        pending: Vec::new(),
        outermost: None,
        argument_depth: 0,
        expanded_tokens: 0,
        seen_uses: FxHashSet::default(),
        seen_problems: FxHashSet::default(),
        seen_includes: FxHashSet::default(),
        branches: FxHashMap::default(),
        included_once: FxHashSet::default(),
        inclusions: 0,
    };
    preprocessor.output.tokens.reserve(token_count);
    preprocessor.output.files.push(root);
    preprocessor.output.sources.push(lexed.clone());
    preprocessor.predefine();
    preprocessor.run();
    crate::compact(&mut preprocessor.output.tokens);
    crate::compact(&mut preprocessor.output.macros);
    preprocessor.output
}

struct OpenFile {
    id: FileId,
    lexed: Arc<Lexed>,
    scan: Arc<Scan>,
    /// The index of the next significant token.
    next: usize,
    conditionals: Vec<Conditional>,
    /// An offset and its line, from which `__LINE__` counts on.
    known_line: (usize, u64),
}

impl OpenFile {
    fn new(id: FileId, lexed: &Arc<Lexed>) -> OpenFile {
        OpenFile {
            id,
            lexed: lexed.clone(),
            scan: lexed.significant(),
            next: 0,
            conditionals: Vec::new(),
            known_line: (0, 1),
        }
    }

    fn tokens(&self) -> &[RawToken] {
        &self.scan.tokens
    }

    fn peek(&self) -> Option<&RawToken> {
        self.tokens().get(self.next)
    }

    fn end(&self) -> TextSize {
        TextSize::of(&**self.lexed.text())
    }

    /// The end of what has been read.
    fn offset(&self) -> TextSize {
        match self.tokens()[..self.next].last() {
            Some(last) if last.kind == TokenKind::Newline || self.peek().is_some() => last.range.end(),
            Some(_) => self.end(),
            None => TextSize::new(0),
        }
    }

    fn at(&self, offset: TextSize) -> Location {
        Location { file: self.id, range: TextRange::empty(offset) }
    }
}

struct Preprocessor<'a> {
    includes: &'a dyn Includes,
    output: Preprocessed,
    file: OpenFile,
    includers: Vec<OpenFile>,
    /// Indexed like the output's definitions.
    macros: Vec<Macro>,
    /// Each is defined when its name is first looked up.
    host_macros: FxHashMap<&'a str, &'a str>,
    /// What each name that was looked up means now.
    defined: FxHashMap<Name, Option<MacroId>>,
    /// What is read before the file, last first.
    pending: Vec<Pending>,
    outermost: Option<ExpansionId>,
    argument_depth: u32,
    expanded_tokens: usize,
    seen_uses: FxHashSet<MacroUse>,
    seen_problems: FxHashSet<(Code, Location)>,
    seen_includes: FxHashSet<Location>,
    /// By the branch's directive: the lines it skipped, or nothing once it has been taken.
    branches: FxHashMap<Location, Option<Location>>,
    included_once: FxHashSet<FileId>,
    inclusions: usize,
}

impl Preprocessor<'_> {
    fn run(&mut self) {
        loop {
            while let Some(token) = self.next_expanded() {
                if token.kind != TokenKind::Invalid {
                    self.output.tokens.push(token);
                }
                self.copy_plain_tokens();
            }
            self.close_conditionals();
            let Some(includer) = self.includers.pop() else { break };
            self.file = includer;
        }
        self.finish_warnings();
        self.output.names_looked_up = Arc::new(self.defined.keys().copied().collect());
        self.output.inactive = self.branches.values().flatten().copied().collect();
        self.output.inactive.sort_by_key(|location| (location.file, location.range.start()));
    }

    /// Takes the file's tokens up to the first that may need more than a copy, which few do.
    fn copy_plain_tokens(&mut self) {
        if !self.pending.is_empty() || self.output.warnings.is_suppressing() {
            return;
        }
        let mut is_plain = |raw: &RawToken| match raw.kind {
            TokenKind::Identifier => match self.defined.entry(raw.text) {
                Entry::Occupied(known) => known.get().is_none(),
                Entry::Vacant(_) if self.host_macros.contains_key(raw.text.as_str()) => false,
                Entry::Vacant(unknown) => unknown.insert(None).is_none(),
            },
            TokenKind::Hash | TokenKind::Invalid => false,
            _ => !raw.flags.contains(Flags::FAULTY),
        };
        let rest = &self.file.tokens()[self.file.next..];
        let count = rest.iter().take_while(|raw| is_plain(raw)).count();
        self.output.tokens.extend(rest[..count].iter().map(|raw| Token::new(raw, self.file.id)));
        self.file.next += count;
    }

    /// The next token of the current file, once the directives before it have been obeyed.
    fn next_in_file(&mut self) -> Option<Token> {
        loop {
            let file = self.file.id;
            let token = Token::new(self.file.peek()?, file);
            self.file.next += 1;
            if token.kind == TokenKind::Hash && token.starts_line() {
                self.directive();
                continue;
            }
            self.report_lexer_fault(&token);
            self.output.warnings.end_suppression(&token, self.output.tokens.len());
            return Some(token);
        }
    }

    fn report_lexer_fault(&mut self, token: &Token) {
        if token.flags.contains(Flags::FAULTY)
            && let Some(fault) = self.file.scan.fault_at(token.spelling.range.start())
        {
            self.report(token.spelling, fault.clone());
        }
    }

    #[cold]
    fn report(&mut self, location: Location, fault: Fault) {
        let problem = fault.at(location);
        if self.seen_problems.insert((problem.code, location)) {
            let level = self.output.warnings.level(problem.code, self.output.tokens.len() as u32);
            self.output.problems.extend(apply_level(problem, level));
        }
    }

    #[cold]
    fn error(&mut self, location: Location, code: Code, message: impl Into<String>) {
        self.report(location, Fault::error(code, message));
    }

    #[cold]
    fn warn(&mut self, location: Location, code: Code, message: impl Into<String>) {
        self.report(location, Fault::warning(code, message));
    }

    /// The macro of that name, if any, with the name recorded as a use of it.
    fn use_macro(&mut self, name: &Token) -> Option<MacroId> {
        let definition = self.look_up(name.text)?;
        let macro_use = MacroUse { location: name.spelling, definition };
        if !name.flags.contains(Flags::GENERATED) && self.seen_uses.insert(macro_use) {
            self.output.macro_uses.push(macro_use);
        }
        Some(definition)
    }
}

/// The tokens of a directive that have not been read yet.
struct Line {
    tokens: std::vec::IntoIter<Token>,
    end: Location,
}

impl Line {
    fn rest(&self) -> &[Token] {
        self.tokens.as_slice()
    }

    fn next(&mut self) -> Option<Token> {
        self.tokens.next()
    }

    fn eat(&mut self, kind: TokenKind) -> Option<Token> {
        self.rest().first().filter(|token| token.kind == kind)?;
        self.next()
    }

    fn here(&self) -> Location {
        self.rest().first().map_or(self.end, |token| token.spelling)
    }
}

/// Both places and what lies between, or the first alone if they are in different files.
fn cover(first: Location, second: Location) -> Location {
    if first.file == second.file { Location { range: first.range.cover(second.range), ..first } } else { first }
}

/// The tokens' text, with one blank wherever there was white space.
fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if !text.is_empty() && token.flags.contains(Flags::AFTER_SPACE) {
            text.push(' ');
        }
        text += &token.text;
    }
    text
}
