//! Declarations among statements.

use super::Parser;
use super::declarator::{Declarator, Naming};
use super::decorations::Site;
use super::scope::Meaning;
use crate::ast::{Decorations, ExprId, ExprKind, ItemKind, Local, Modifiers, StmtKind};
use crate::word::Word;
use crate::{TokenKind, codes};

impl Parser<'_> {
    fn after_decorations(&self, mut position: u32) -> u32 {
        loop {
            if self.is_modifier(position, Site::Statement) {
                position += 1;
                if self.kind_at(position) != TokenKind::OpenParen {
                    continue;
                }
            } else if self.kind_at(position) != TokenKind::OpenBracket {
                return position;
            }
            position = self.after(position);
        }
    }

    /// The position of the declared name, if a type and a name stand at `position`. That makes a
    /// declaration whatever the names mean, as in `a * b;`.
    fn declared_name_position(&self, position: u32) -> Option<u32> {
        if self.word_at(position).starts_statement() {
            return None;
        }
        let name = self.after_type(position).filter(|&name| self.kind_at(name) == TokenKind::Identifier)?;
        let (word, has_second_name) = (self.word_at(name), self.kind_at(name + 1) == TokenKind::Identifier);
        let is_operator = matches!(word, Word::Is | Word::As) && has_second_name;
        // A half-typed line must not swallow the start of the next statement.
        let is_next_statement = self.starts_line(name) && (word.starts_statement() || has_second_name);
        (!is_operator && !is_next_statement).then_some(name)
    }

    /// Parses the statement, if it declares anything but plain variables.
    pub(super) fn local_item(&mut self) -> Option<StmtKind> {
        let first = self.after_decorations(self.position);
        let (word, second) = (self.word_at(first), self.kind_at(first + 1));
        let is_item = match word {
            Word::Let | Word::Var => false,
            Word::Typedef if !self.word_at(self.after_decorations(first + 1)).starts_type_definition() => {
                self.jump(first + 1);
                return Some(self.local_alias(word));
            }
            Word::Typealias if self.kind_at(first + 2) != TokenKind::Less => {
                self.jump(first + 1);
                return Some(self.local_alias(word));
            }
            _ if word.starts_type_definition() => self.scopes.meaning(self.text_at(first)).is_none(),
            _ if word.starts_item() && self.scopes.meaning(self.text_at(first)).is_none() => {
                second == TokenKind::Identifier
            }
            _ => self.declared_name_position(first).is_some_and(|name| self.is_local_function(name)),
        };
        is_item.then(|| self.nested_items())
    }

    fn is_local_function(&self, name: u32) -> bool {
        let follower = self.kind_at(self.after(name + 1));
        let has_body = matches!(follower, TokenKind::OpenBrace | TokenKind::Colon);
        self.kind_at(name + 1) == TokenKind::OpenParen && (has_body || follower == TokenKind::Semicolon)
    }

    fn local_alias(&mut self, keyword: Word) -> StmtKind {
        let (name, ty) = if keyword == Word::Typedef {
            let ty = self.ty();
            self.typedef_declarator(ty)
        } else {
            let name = self.declared_name();
            let ty = if self.expect(TokenKind::Equal) { self.ty() } else { self.missing_expr() };
            self.expect_semicolon();
            (name, ty)
        };
        self.scopes.declare(name.name, Meaning::Type);
        StmtKind::Alias { name, ty }
    }

    /// Makes children of the body's item. Variables after a type's braces are locals all the same.
    fn nested_items(&mut self) -> StmtKind {
        if self.guess_failed.is_some() {
            self.expected(codes::SYNTAX_ERROR, "an expression");
            return StmtKind::Empty;
        }
        let (start, owner) = (self.position, self.frame.owner);
        let (first, errors) = (self.siblings(owner).len(), self.last_error);
        self.frame.in_statement = true;
        self.declaration();
        self.frame.in_statement = false;
        self.frame.has_errors |= self.last_error != errors;
        let declared = first as u32..self.siblings(owner).len() as u32;
        let last = if declared.is_empty() { None } else { self.siblings(owner).last().copied() };
        let mut kinds: Vec<_> = declared.map(StmtKind::Item).collect();
        if let Some(id) = last
            && matches!(self.tree[id].kind, ItemKind::Struct | ItemKind::Class | ItemKind::Enum)
            && self.has_declarators(self.frame.has_errors)
        {
            let decorations = self.reread(start, |parser| parser.decorations(Site::Statement));
            let ty = self.expr_from(self.position, ExprKind::Name(self.tree[id].name.name));
            kinds.push(self.local_declarators(decorations, ty));
        }
        match <[StmtKind; 1]>::try_from(kinds) {
            Ok([only]) => only,
            Err(kinds) => StmtKind::Sequence(kinds.into_iter().map(|kind| self.stmt_from(start, kind)).collect()),
        }
    }

    pub(super) fn at_local_variables(&self) -> bool {
        match self.word() {
            Word::Let | Word::Var if self.scopes.meaning(self.text()).is_none() => {
                matches!(self.next_kind(), TokenKind::Identifier | TokenKind::End)
            }
            // No statement starts with a comparison, so this is a generic type whose `>` is missing.
            Word::Plain
                if self.at(TokenKind::Identifier)
                    && self.next_kind() == TokenKind::Less
                    && self.brackets.closer(self.position + 1).is_none() =>
            {
                true
            }
            _ => self.declared_name_position(self.position).is_some(),
        }
    }

    pub(super) fn local_variables(&mut self, mut decorations: Decorations) -> StmtKind {
        let (start, word) = (self.position, self.word());
        if !matches!(word, Word::Let | Word::Var) || self.is_declared_type() {
            let simple = self.simple_type();
            let ty = self.array_suffixes(start, simple);
            return self.local_declarators(decorations, ty);
        }
        decorations.modifiers |= if word == Word::Let { Modifiers::LET } else { Modifiers::VAR };
        self.bump();
        let (name, ty) = (self.declared_name(), self.type_after(TokenKind::Colon));
        let value = self.variable_tail(name, ty, &mut decorations);
        self.scopes.declare(name.name, Meaning::Value);
        self.expect_semicolon();
        StmtKind::Variables(vec![Local { name, decorations, ty, value }])
    }

    fn local_declarators(&mut self, shared: Decorations, shared_ty: ExprId) -> StmtKind {
        let mut locals = Vec::with_capacity(1);
        loop {
            let Declarator { name, ty } = self.declarator(shared_ty, Naming::Required);
            let mut decorations = shared.clone();
            let value = self.variable_tail(name, Some(ty), &mut decorations);
            self.scopes.declare(name.name, Meaning::Value);
            locals.push(Local { name, decorations, ty: Some(ty), value });
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect_semicolon();
        StmtKind::Variables(locals)
    }
}
