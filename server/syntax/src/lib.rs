//! Slang's lexer, preprocessor, parser and tree.
//!
//! Invariants: no I/O and no salsa; every input yields a tree. Internal to slang-analyzer.

pub mod ast;
mod code;
pub mod codes;
mod lexer;
mod literal;
mod name;
mod parser;
mod preprocess;
mod recent;
mod source;
mod token;
mod word;

pub use code::{Code, Declaration, Example, Input, Subject};
pub use lexer::{Lexed, lex};
pub use name::Name;
pub use parser::{ParseOptions, parse, parse_expression};
pub use preprocess::{
    Delimiters, Dialect, Expansion, ExpansionId, Include, Includes, Level, MacroDefinition, MacroId, MacroUse,
    Preprocessed, Token, preprocess,
};
pub use recent::Recent;
pub use source::{FileId, Location, Missing, Problem, Severity, Span, line_ending};
pub use text_size::{TextRange, TextSize};
pub use token::{RawToken, TokenKind};
pub use word::{DIRECTIVES, is_declared_keyword, is_keyword};

/// Gives a list that will be kept an allocation of its own size. `shrink_to_fit` lets an allocator keep up to half.
pub fn compact<T>(list: &mut Vec<T>) {
    // A long list would be there twice while it is copied, and the pages that it leaves untouched cost nothing.
    const LONG_LIST_BYTES: usize = 1 << 20;
    // An allocator rounds sizes up by as much.
    let is_nearly_full = list.capacity() - list.len() <= list.len() / 8;
    if !is_nearly_full && size_of_val(list.as_slice()) < LONG_LIST_BYTES {
        let mut exact = Vec::with_capacity(list.len());
        exact.append(list);
        *list = exact;
    }
}
