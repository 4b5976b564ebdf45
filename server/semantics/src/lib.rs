//! What a Slang program means: modules, names, types and overloads, with each body lowered to one typed IR.
//!
//! Start from a [`Unit`], take its [`ModuleId`], walk its [`Def`]s and read their [`ir::Ir`].
//! A [`Scope`] answers questions about types.
//!
//! Invariants: no I/O; an edit in a body reruns that body alone; a fault is reported once and
//! leaves an error type, which silences what follows from it. Internal to slang-analyzer.

mod access;
pub mod binding;
pub mod cfg;
mod checks;
pub mod codes;
mod composition;
pub mod dataflow;
mod db;
mod def;
mod diagnostic;
pub mod fixture;
mod frozen;
pub mod ir;
mod known;
mod limits;
mod locate;
mod lower;
mod memo;
pub mod mistakes;
mod module;
mod options;
pub mod resource;
mod scope;
mod sharing;
mod solve;
mod ty;
mod unit;

pub use composition::{Import, read_ahead};
pub use db::{Contents, Database, Db, FileSystem, Files};
pub use def::{Def, DefKey, DefRef, ModuleId, Visibility};
pub use diagnostic::{Diagnostic, Part, Remedy, Site};
pub use frozen::Column;
pub use known::{Known, scalar_def};
pub use locate::{PRECOMPILED_EXTENSION, PathForm, is_precompiled, locate};
pub use options::{CompileOptions, Options, unqualified};
pub use scope::Scope;
pub use solve::{Bound, Candidates, Direction, Facet, Misfit, Parameter, Signature, fold_integers};
pub use ty::{List, Param, Shape, Ty, TyKind, UNSIZED};
pub use unit::{Unit, lexed};
