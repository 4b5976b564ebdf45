//! The codes of the lexer, the preprocessor and the parser.

mod grammar;
mod preprocessor;
mod text;

use crate::Subject;

pub use self::grammar::*;
pub use self::preprocessor::*;
pub use self::text::*;

/// This crate's own, in the order of the reference.
pub const SUBJECTS: &[Subject] = &[text::SUBJECT, preprocessor::SUBJECT, grammar::SUBJECT];
