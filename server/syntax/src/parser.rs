//! A recursive-descent parser that yields a tree for any tokens.
//!
//! Brackets are paired beforehand, and nothing inside braces can read past their end, so a
//! mistake never damages more than its own block.

mod asm;
mod brackets;
mod captures;
mod cursor;
mod declarator;
mod decorations;
mod expr;
mod generics;
mod item;
mod keyword_item;
mod local;
mod nesting;
mod primary;
mod scope;
mod stmt;
mod ty;
mod type_item;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::brackets::Brackets;
use self::scope::Scopes;
use crate::ast::{
    Body, Code, Expr, ExprId, ExprKind, Ident, Item, ItemId, ItemKind, ItemPlace, ItemTree, Keyword, Parse, Scalar,
};
use crate::word::Word;
use crate::{
    Delimiters, Dialect, FileId, Includes, Lexed, Name, Preprocessed, Problem, Span, Token, TokenKind, lex, preprocess,
};

/// Few files declare more, so the list, whose elements are large, is seldom moved.
const USUAL_ITEMS: usize = 64;

pub struct ParseOptions<'a> {
    /// Used unless the unit has a `#language` directive.
    pub language_version: Option<u32>,
    pub allow_glsl: bool,
    /// Whether the built-in modules declare a type of that name.
    pub is_builtin_type: &'a dyn Fn(Name) -> bool,
}

pub fn parse(unit: &Preprocessed, options: &ParseOptions<'_>) -> Parse {
    let mut parser = Parser::new(unit, options);
    parser.tree.items.reserve(USUAL_ITEMS.min(unit.tokens.len() / 8));
    parser.file();
    parser.copy_captured_locals();
    crate::compact(&mut parser.tree.items);
    Parse { tree: Arc::new(parser.tree), places: parser.places, bodies: parser.bodies, problems: parser.problems }
}

/// Parses a type or an expression into an arena, which is left alone if the text is neither.
pub fn parse_expression(text: &str, code: &mut Code) -> Option<ExprId> {
    struct NoFiles;
    impl Includes for NoFiles {
        fn resolve(&self, _: FileId, _: &str, _: Delimiters) -> Option<(FileId, Arc<Lexed>)> {
            None
        }

        fn path(&self, _: FileId) -> String {
            String::new()
        }
    }

    let unit = preprocess(FileId(0), &Arc::new(lex(text.into())), &[], &NoFiles);
    let is_scalar = |name: Name| Scalar::ALL.iter().any(|scalar| name == scalar.name());
    let options = ParseOptions { language_version: Some(2026), allow_glsl: false, is_builtin_type: &is_scalar };
    let mut parser = Parser::new(&unit, &options);
    std::mem::swap(&mut parser.frame.code, code);
    let is_value = matches!(
        parser.word(),
        Word::This
            | Word::True
            | Word::False
            | Word::NullPtr
            | Word::None
            | Word::Operator
            | Word::Form(Keyword::ReturnVal)
    );
    let readings = [Parser::ty, Parser::expression];
    let id = readings[usize::from(is_value)..].iter().find_map(|read| {
        parser.speculate(|parser| {
            let id = read(parser);
            parser.at(TokenKind::End).then_some(id)
        })
    });
    std::mem::swap(&mut parser.frame.code, code);
    id
}

/// The header or body being built.
#[derive(Default)]
struct Frame {
    code: Code,
    /// The token that its spans count from.
    base: u32,
    has_errors: bool,
    /// The parent of the items that are declared here.
    owner: Option<ItemId>,
    /// The item being read is one of this frame's statements.
    in_statement: bool,
}

struct Parser<'a> {
    unit: &'a Preprocessed,
    is_builtin_type: &'a dyn Fn(Name) -> bool,
    allow_glsl: bool,
    /// Declaring a module or a visibility raises the legacy version to 2025.
    version: u32,
    brackets: Brackets,

    /// The tokens up to the end of the innermost braces.
    tokens: &'a [Token],
    position: u32,
    frame: Frame,
    scopes: Scopes,
    /// The keywords that `syntax` declarations add.
    custom_words: FxHashMap<Name, Word>,
    depth: u32,
    /// The current statement has met the limit of nesting.
    is_too_deep: bool,
    /// `>` ends a list here, instead of comparing.
    in_angles: bool,
    in_parentheses: bool,
    /// An error has been reported, and no more are until a statement or declaration ends well.
    is_recovering: bool,
    last_error: Option<u32>,
    /// While a guess is tried: whether it has met an error.
    guess_failed: Option<bool>,
    /// How many more tokens may be read again, which keeps the time linear.
    rereads_left: u32,
    anonymous_types: u32,

    tree: ItemTree,
    places: Vec<ItemPlace>,
    bodies: Vec<Option<Arc<Body>>>,
    problems: Vec<Problem>,
}

/// An item whose id is taken, and whose header is the current frame.
struct Draft {
    id: ItemId,
    item: Item,
    /// It has angle brackets, so it may have `where` clauses.
    is_generic: bool,
    outer: Frame,
    scope: usize,
}

impl<'a> Parser<'a> {
    fn new(unit: &'a Preprocessed, options: &ParseOptions<'a>) -> Parser<'a> {
        let language_version = unit.language_version.or(options.language_version);
        let is_glsl = unit.dialect == Dialect::Glsl;
        Parser {
            unit,
            is_builtin_type: options.is_builtin_type,
            allow_glsl: options.allow_glsl || is_glsl,
            version: language_version.unwrap_or(2018),
            brackets: Brackets::pair(&unit.tokens),
            tokens: &unit.tokens,
            position: 0,
            frame: Frame::default(),
            scopes: Scopes::default(),
            custom_words: FxHashMap::default(),
            depth: 0,
            is_too_deep: false,
            in_angles: false,
            in_parentheses: false,
            is_recovering: false,
            last_error: None,
            guess_failed: None,
            rereads_left: (unit.tokens.len() as u32).saturating_mul(4).saturating_add(1024),
            anonymous_types: 0,
            tree: ItemTree { language_version, is_glsl, ..ItemTree::default() },
            places: Vec::new(),
            bodies: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Tokens before the frame, as a variable after braces has in its header, collapse to its start.
    fn relative(&self, token: u32) -> u32 {
        token.saturating_sub(self.frame.base)
    }

    fn span_from(&self, start: u32) -> Span {
        Span { start: self.relative(start), end: self.relative(self.position.max(start)) }
    }

    fn ident_at(&self, name: Name, token: u32) -> Ident {
        Ident { name, token: self.relative(token) }
    }

    fn push_expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.frame.code.exprs.push(Expr { kind, span });
        ExprId(self.frame.code.exprs.len() as u32 - 1)
    }

    /// Adds an expression that reaches from `start` to the last token read.
    fn expr_from(&mut self, start: u32, kind: ExprKind) -> ExprId {
        self.push_expr(kind, self.span_from(start))
    }

    fn name_expr(&mut self, ident: Ident) -> ExprId {
        let kind = if ident.name.is_empty() { ExprKind::Missing } else { ExprKind::Name(ident.name) };
        self.push_expr(kind, ident.span())
    }

    fn open_item(&mut self, start: u32) -> Draft {
        let (id, parent) = (ItemId(self.tree.items.len() as u32), self.frame.owner);
        self.tree.items.push(Item::default());
        self.places.push(ItemPlace::default());
        self.bodies.push(None);
        self.siblings(parent).push(id);
        let outer = std::mem::replace(&mut self.frame, Frame { base: start, owner: Some(id), ..Frame::default() });
        // Most headers are those of fields, with a type and nothing else.
        self.frame.code.exprs.reserve_exact(1);
        Draft { id, item: Item { parent, ..Item::default() }, is_generic: false, outer, scope: self.scopes.mark() }
    }

    fn siblings(&mut self, parent: Option<ItemId>) -> &mut Vec<ItemId> {
        match parent {
            Some(parent) => &mut self.tree.items[parent.0 as usize].children,
            None => &mut self.tree.roots,
        }
    }

    /// Members need to know their parent's kind before it is closed.
    fn set_kind(&mut self, draft: &mut Draft, kind: ItemKind) {
        draft.item.kind = kind;
        self.tree.items[draft.id.0 as usize].kind = kind;
    }

    fn close_item(&mut self, draft: Draft) {
        self.check_nesting(&draft);
        let Draft { id, mut item, outer, scope, .. } = draft;
        let frame = std::mem::replace(&mut self.frame, outer);
        let index = id.0 as usize;
        self.places[index].whole = Span { start: frame.base, end: self.position.max(frame.base) };
        (item.code, item.has_errors) = (frame.code, frame.has_errors);
        crate::compact(&mut item.code.exprs);
        crate::compact(&mut item.params);
        crate::compact(&mut item.decorations.attributes);
        item.has_body = self.places[index].braces.is_some();
        item.children = std::mem::take(&mut self.tree.items[index].children);
        self.scopes.leave(scope);
        self.scopes.declare_item(&item);
        self.tree.items[index] = item;
    }

    /// Drops an item that turned out to declare nothing.
    fn abandon_item(&mut self, draft: Draft) {
        let count = draft.id.0 as usize;
        self.tree.items.truncate(count);
        self.places.truncate(count);
        self.bodies.truncate(count);
        self.siblings(draft.item.parent).pop();
        self.scopes.leave(draft.scope);
        let has_errors = draft.outer.has_errors || self.frame.has_errors;
        self.frame = Frame { has_errors, ..draft.outer };
    }
}
