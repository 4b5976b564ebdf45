//! Slang's lexer, preprocessor, parser and tree.
//!
//! Invariants: no I/O and no salsa; every input yields a tree. Internal to slang-analyzer.

pub mod ast;
mod name;
mod source;

pub use name::Name;
pub use source::{FileId, Location, Problem, Severity, Span};
pub use text_size::{TextRange, TextSize};
