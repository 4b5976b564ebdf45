//! Lists of declarations, and the variables and functions among them.

use std::sync::Arc;

use super::declarator::{Declarator, Naming, ParamStyle};
use super::decorations::Site;
use super::type_item::Declarators;
use super::{Draft, Frame, Parser};
use crate::ast::{Body, ExprId, ItemKind};
use crate::word::Word;
use crate::{Span, TokenKind, codes};

impl Parser<'_> {
    pub(super) fn file(&mut self) {
        let mut searched = 0;
        self.until_end(|parser| {
            let last_error = parser.last_error;
            parser.declaration();
            if parser.last_error == last_error || parser.position < searched {
                return;
            }
            // Indented lines that end in a stray `}` are the rest of a body that lost a `{`.
            searched = parser.position;
            while parser.token_at(searched).is_some_and(|token| token.indent > 0 && token.kind != TokenKind::CloseBrace)
            {
                searched = parser.after(searched);
            }
            if parser.kind_at(searched) == TokenKind::CloseBrace {
                parser.jump(searched + 1);
            }
        });
    }

    pub(super) fn declarations(&mut self) {
        self.until_end(|parser| _ = parser.nested(Self::declaration));
    }

    /// Repeats a parser to the end of the braces, skipping each token that it makes nothing of.
    pub(super) fn until_end(&mut self, mut element: impl FnMut(&mut Self)) {
        while !self.at(TokenKind::End) {
            let start = self.position;
            element(self);
            if self.position == start {
                self.skip();
            }
        }
    }

    pub(super) fn declaration(&mut self) {
        if self.eat(TokenKind::Semicolon) {
            self.is_recovering = false;
            return;
        }
        if self.allow_glsl && self.eat_text("precision") {
            self.jump(self.position + 2);
            return self.expect_semicolon();
        }
        if matches!(self.word(), Word::IgnoredBlock | Word::TransparentBlock)
            && self.next_kind() == TokenKind::OpenBrace
        {
            let is_ignored = self.word() == Word::IgnoredBlock;
            self.bump();
            return if is_ignored { self.skip() } else { self.braced(Self::declarations) };
        }
        let mut draft = self.open_item(self.position);
        self.add_decorations(Site::Item, &mut draft.item.decorations);
        while self.eat_word(Word::Generic) {
            self.generic_params(&mut draft);
            self.add_decorations(Site::Item, &mut draft.item.decorations);
        }
        let word = self.word();
        match self.kind() {
            _ if word.starts_type_definition() => self.type_definition(draft, Declarators::Variables),
            _ if self.at_block(&draft) => self.buffer_block(draft),
            _ if word.starts_item() && !self.is_declared_type() => self.keyword_item(draft, word),
            TokenKind::Identifier | TokenKind::ColonColon => self.typed_declaration(draft),
            TokenKind::Semicolon => {
                self.set_kind(&mut draft, ItemKind::Empty);
                self.expect_semicolon();
                self.close_item(draft);
            }
            kind => {
                let is_bracket = matches!(kind, TokenKind::OpenBrace | TokenKind::OpenParen);
                self.expected(
                    if is_bracket { codes::EXPECTED_CONSTRUCT } else { codes::EXPECTED_TOKEN },
                    "a declaration",
                );
                self.close_unfinished(draft);
            }
        }
    }

    pub(super) fn is_declared_type(&self) -> bool {
        self.scopes.meaning(self.text()) == Some(super::scope::Meaning::Type)
    }

    /// Keeps whatever was written of a declaration without a name, for the editor's sake.
    fn close_unfinished(&mut self, mut draft: Draft) {
        if self.position == self.frame.base {
            return self.abandon_item(draft);
        }
        self.set_kind(&mut draft, ItemKind::Empty);
        self.close_item(draft);
    }

    /// Variables or a function, with the type first.
    fn typed_declaration(&mut self, mut draft: Draft) {
        let start = self.position;
        let simple = self.simple_type();
        let ty = self.array_suffixes(start, simple);
        if self.at(TokenKind::Semicolon) {
            self.error(start, codes::GENERAL_ERROR, "this declaration has a type but no name");
            (draft.item.ty, self.frame.has_errors) = (Some(ty), true);
            self.expect_semicolon();
            return self.close_unfinished(draft);
        }
        self.declarators(draft, ty);
    }

    /// What follows the shared type `ty`: one function, or an item for each variable.
    pub(super) fn declarators(&mut self, mut draft: Draft, shared_ty: ExprId) {
        let (start, shared_exprs) = (self.frame.base, self.frame.code.exprs.len());
        let (shared_attributes, shared_stmts) = (draft.item.decorations.attributes.len(), self.frame.code.stmts.len());
        let mut is_first = true;
        loop {
            let Declarator { name, ty } = self.declarator(shared_ty, Naming::Required);
            (draft.item.name, draft.item.ty) = (name, Some(ty));
            if is_first && matches!(self.kind(), TokenKind::OpenParen | TokenKind::Less) {
                self.function(&mut draft, ParamStyle::Traditional);
                return self.close_item(draft);
            }
            is_first = false;
            draft.item.value = self.variable_tail(name, Some(ty), &mut draft.item.decorations);
            if !self.at(TokenKind::Comma) {
                break;
            }
            let mut decorations = draft.item.decorations.clone();
            decorations.attributes.truncate(shared_attributes);
            let exprs = self.frame.code.exprs[..shared_exprs].to_vec();
            let stmts = self.frame.code.stmts[..shared_stmts].to_vec();
            self.close_item(draft);
            self.bump();
            draft = self.open_item(start);
            (draft.item.decorations, self.frame.code.exprs, self.frame.code.stmts) = (decorations, exprs, stmts);
        }
        if self.at(TokenKind::OpenBrace) {
            self.syntax_error(codes::EXPECTED_TOKEN, |_| {
                "expected ';': a variable takes no block, not even of sampler states".into()
            });
            self.skip();
            self.eat(TokenKind::Semicolon);
        } else {
            self.expect_semicolon();
        }
        if draft.item.name.name.is_empty() {
            self.set_kind(&mut draft, ItemKind::Empty);
        }
        self.close_item(draft);
    }

    pub(super) fn function(&mut self, draft: &mut Draft, style: ParamStyle) {
        self.set_kind(draft, ItemKind::Function);
        self.scopes.declare_item(&draft.item);
        self.optional_generic_params(draft);
        self.signature_and_body(draft, style);
    }

    pub(super) fn signature_and_body(&mut self, draft: &mut Draft, style: ParamStyle) {
        draft.item.params = self.params(style);
        if self.eat_text("throws") {
            draft.item.throws = Some(self.ty());
        }
        match style {
            ParamStyle::Modern => draft.item.ty = self.type_after(TokenKind::Arrow),
            ParamStyle::Traditional => self.semantics(&mut draft.item.decorations),
        }
        self.where_clauses(draft);
        self.body_or_semicolon(draft);
    }

    pub(super) fn body_or_semicolon(&mut self, draft: &Draft) {
        if self.at(TokenKind::Semicolon) && self.next_kind() == TokenKind::OpenBrace {
            let message = "this ';' ends the declaration, but a body follows";
            self.error(self.position, codes::SEMICOLON_BEFORE_BODY, message);
            self.bump();
        }
        if !self.find_braces() {
            return self.expect_semicolon();
        }
        let start = self.position;
        let header =
            std::mem::replace(&mut self.frame, Frame { base: start, owner: Some(draft.id), ..Frame::default() });
        let tokens = (self.after(start) - start).min(4096) as usize;
        self.frame.code.exprs.reserve(tokens * 2 / 3);
        self.frame.code.stmts.reserve(tokens / 8);
        let block = self.block();
        let root = self.stmt_from(start, block);
        let Frame { mut code, has_errors, .. } = std::mem::replace(&mut self.frame, header);
        crate::compact(&mut code.exprs);
        crate::compact(&mut code.stmts);
        self.bodies[draft.id.0 as usize] = Some(Arc::new(Body { code, root, has_errors }));
        self.end_braces(draft, start);
    }

    /// Whether a declaration's braces open here, or after debris that is reported and skipped.
    pub(super) fn find_braces(&mut self) -> bool {
        if !matches!(self.kind(), TokenKind::OpenBrace | TokenKind::Semicolon) {
            let was_recovering = self.is_recovering;
            self.expected(codes::EXPECTED_TOKEN, "'{' or ';'");
            let start = self.position;
            self.jump(self.braces_after_debris().unwrap_or(start));
            while !matches!(self.kind(), TokenKind::OpenBrace | TokenKind::Semicolon | TokenKind::End)
                && !self.starts_line(self.position)
            {
                self.skip();
            }
            self.is_recovering = was_recovering || self.position > start;
        }
        if self.at(TokenKind::OpenBrace) {
            self.is_recovering = false;
        }
        self.at(TokenKind::OpenBrace)
    }

    /// A nearby `{` with nothing before it that could be another declaration.
    fn braces_after_debris(&self) -> Option<u32> {
        use TokenKind::*;
        let is_debris = |position| {
            !matches!(self.kind_at(position), OpenBrace | OpenParen | Semicolon | Equal | End)
                && !self.word_at(position).starts_item()
        };
        (self.position..)
            .take(32)
            .find(|&position| !is_debris(position))
            .filter(|&position| self.kind_at(position) == OpenBrace)
    }

    /// Parses the braces that hold an item's members, accessors or cases.
    pub(super) fn members(&mut self, draft: &Draft, content: impl FnOnce(&mut Self)) {
        if self.at(TokenKind::Semicolon) {
            self.expected(codes::EXPECTED_TOKEN, "'{'");
        }
        if self.find_braces() {
            let start = self.position;
            self.braced(content);
            self.end_braces(draft, start);
        }
    }

    fn end_braces(&mut self, draft: &Draft, start: u32) {
        self.places[draft.id.0 as usize].braces = Some(Span { start, end: self.position });
        self.is_recovering = false;
    }
}
