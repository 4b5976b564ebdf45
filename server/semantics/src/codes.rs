//! The codes for faults of meaning, and those of `syntax`.

mod attributes;
mod derivatives;
mod entry_points;
mod expressions;
mod flow;
mod functions;
mod generics;
mod inheritance;
mod interfaces;
mod modules;
mod names;
mod packs;
mod statements;
mod types;
mod variables;

use syntax::Subject;
pub use syntax::codes::*;

pub use self::attributes::*;
pub use self::derivatives::*;
pub use self::entry_points::*;
pub use self::expressions::*;
pub use self::flow::*;
pub use self::functions::*;
pub use self::generics::*;
pub use self::inheritance::*;
pub use self::interfaces::*;
pub use self::modules::*;
pub use self::names::*;
pub use self::packs::*;
pub use self::statements::*;
pub use self::types::*;
pub use self::variables::*;

/// This crate's own, in the order of the reference.
pub const SUBJECTS: &[Subject] = &[
    modules::SUBJECT,
    names::SUBJECT,
    types::SUBJECT,
    expressions::SUBJECT,
    variables::SUBJECT,
    functions::SUBJECT,
    statements::SUBJECT,
    flow::SUBJECT,
    generics::SUBJECT,
    packs::SUBJECT,
    interfaces::SUBJECT,
    inheritance::SUBJECT,
    attributes::SUBJECT,
    derivatives::SUBJECT,
    entry_points::SUBJECT,
];
