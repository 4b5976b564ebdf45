//! The tree: a flat list of items, each owning the arenas of its header and of its body.
//!
//! Types are expressions, as in the language. Spans are left out when a tree is serialised.

mod display;
mod expr;
mod item;
mod stmt;

use std::ops::Index;
use std::sync::Arc;

pub use expr::*;
pub use item::*;
use serde::{Deserialize, Serialize};
pub use stmt::*;

use crate::{Name, Problem, Span};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(pub u32);
    )*};
}
ids!(ItemId, ExprId, StmtId);

/// A name and the token that spells it. A missing name is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ident {
    pub name: Name,
    #[serde(skip)]
    pub token: u32,
}

impl Ident {
    pub fn span(self) -> Span {
        Span::token(self.token)
    }
}

/// The expressions and statements of one header or body. Children precede their parents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub exprs: Vec<Expr>,
    #[serde(skip)]
    pub stmts: Vec<Stmt>,
}

impl Index<ExprId> for Code {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Index<StmtId> for Code {
    type Output = Stmt;

    fn index(&self, id: StmtId) -> &Stmt {
        &self.stmts[id.0 as usize]
    }
}

/// The braces of a function, constructor or accessor.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    pub code: Code,
    pub root: StmtId,
    /// The parser recovered from an error here, so flow analysis would mislead.
    pub has_errors: bool,
}

/// Every declaration of a unit, without bodies or positions. Parents precede their children.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ItemTree {
    pub items: Vec<Item>,
    pub roots: Vec<ItemId>,
    /// From `#language slang 2026` and the like.
    pub language_version: Option<u32>,
    /// The unit has `#version` or `#language glsl`.
    pub is_glsl: bool,
}

impl Index<ItemId> for ItemTree {
    type Output = Item;

    fn index(&self, id: ItemId) -> &Item {
        &self.items[id.0 as usize]
    }
}

/// Where an item stands among the unit's expanded tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ItemPlace {
    /// From its first attribute to its last token. Header spans count from the start.
    pub whole: Span,
    /// Its braces, if it has any: a body, members or accessors. Body spans count from the start.
    pub braces: Option<Span>,
}

/// A parsed unit. `places` and `bodies` are indexed like the items.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parse {
    pub tree: Arc<ItemTree>,
    pub places: Vec<ItemPlace>,
    pub bodies: Vec<Option<Arc<Body>>>,
    pub problems: Vec<Problem>,
}
