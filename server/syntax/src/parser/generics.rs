//! Generic parameters and `where` clauses.

use super::expr::Precedence;
use super::scope::Meaning;
use super::{Draft, Parser};
use crate::ast::{Constraint, ConstraintKind, ExprId, GenericParam, Item, Keyword};
use crate::word::Word;
use crate::{TokenKind, codes};

const COUNT_OF: Word = Word::Form(Keyword::CountOf);

impl Parser<'_> {
    pub(super) fn optional_generic_params(&mut self, draft: &mut Draft) {
        if self.at(TokenKind::Less) {
            self.generic_params(draft);
        }
    }

    pub(super) fn generic_params(&mut self, draft: &mut Draft) {
        draft.is_generic = true;
        self.angled(codes::EXPECTED_TOKEN, |parser| parser.generic_param(&mut draft.item));
    }

    fn generic_param(&mut self, item: &mut Item) {
        use TokenKind::*;
        let has_let = self.eat_word(Word::Let);
        let is_pack = self.eat_word(Word::Form(Keyword::Each));
        let is_type = !has_let
            && (self.eat_word(Word::FuncType)
                || self.eat_text("typename")
                || matches!(self.next_kind(), Colon | Comma | Greater | Equal | OpenParen | OpenBrace | End));
        let mut ty = (!has_let && !is_type).then(|| self.ty());
        let name = self.expect_name("the name of a generic parameter");
        self.scopes.declare(name.name, if is_type { Meaning::Type } else { Meaning::Value });
        if has_let {
            ty = self.type_after(Colon);
        } else if is_type && self.eat(Colon) {
            let (subject, bound) = (self.name_expr(name), Some(self.ty()));
            item.constraints.push(Constraint { kind: ConstraintKind::Conforms, subject, bound, is_optional: false });
        }
        let default = match (is_pack, is_type) {
            (true, _) => None,
            (false, true) => self.type_after(Equal),
            (false, false) => self.initializer(),
        };
        item.generics.push(GenericParam { name, is_value: !is_type, is_pack, ty, default });
    }

    pub(super) fn where_clauses(&mut self, draft: &mut Draft) {
        if self.word() == Word::Where && !draft.is_generic {
            self.error(self.position, codes::EXPECTED_TOKEN, "'where' needs a declaration with generic parameters");
        }
        while self.eat_word(Word::Where) {
            let is_optional = self.eat_text("optional");
            let (kind, subject, bounds) = self.where_clause(is_optional);
            let constraints = bounds.into_iter().map(|bound| Constraint { kind, subject, bound, is_optional });
            draft.item.constraints.extend(constraints);
        }
    }

    fn where_clause(&mut self, is_optional: bool) -> (ConstraintKind, ExprId, Vec<Option<ExprId>>) {
        let start = self.position;
        if self.eat_text("nonempty") {
            return (ConstraintKind::NonEmpty, self.enclosed(TokenKind::OpenParen, Self::expression), vec![None]);
        }
        if self.eat_text("__hasDiffTypeInfo") {
            if is_optional {
                self.error(start, codes::OPTIONAL_DIFF_TYPE_INFO, "a __hasDiffTypeInfo constraint cannot be optional");
            }
            return (ConstraintKind::HasDiffTypeInfo, self.enclosed(TokenKind::OpenParen, Self::ty), vec![None]);
        }
        if self.word() == COUNT_OF {
            let count = self.primary();
            if !self.at(TokenKind::EqualEqual) {
                let message = "the size of a pack can only be constrained with '=='";
                self.error(self.position, codes::PACK_LENGTH_OPERATOR, message);
            }
            return (ConstraintKind::Equals, count, vec![Some(self.comparand())]);
        }
        if let Some(count) = self.count_on_the_right() {
            self.error(count, codes::PACK_LENGTH_ON_RIGHT, "write countof(…) on the left of the constraint");
            let expected = self.binary(Precedence::Comparison);
            self.frame.has_errors = true;
            return (ConstraintKind::Equals, self.comparand(), vec![Some(expected)]);
        }
        let first = self.ty();
        if self.eat(TokenKind::EqualEqual) {
            return (ConstraintKind::Equals, first, vec![Some(self.ty())]);
        }
        if self.at(TokenKind::OpenParen) {
            let subject = self.enclosed(TokenKind::OpenParen, Self::ty);
            let kind =
                if self.eat_text("implicit") { ConstraintKind::ConvertsImplicitly } else { ConstraintKind::Converts };
            return (kind, subject, vec![Some(first)]);
        }
        let bounds = if self.eat(TokenKind::Colon) { self.types() } else { Vec::new() };
        (ConstraintKind::Conforms, first, bounds.into_iter().map(Some).collect())
    }

    /// Skips a comparison operator, and parses its right side.
    fn comparand(&mut self) -> ExprId {
        if matches!(self.infix_precedence(), Precedence::Equality | Precedence::Comparison) {
            self.position += self.joined_operator().1;
        }
        self.argument()
    }

    /// The position of `countof` in a clause such as `N == countof(T)`.
    fn count_on_the_right(&self) -> Option<u32> {
        use TokenKind::*;
        let mut position = self.position;
        loop {
            match self.kind_at(position) {
                End | OpenBrace | Semicolon | Colon => return None,
                _ if self.word_at(position) == Word::Where => return None,
                EqualEqual | BangEqual | Less | LessEqual | Greater => {
                    let right = position + 1 + u32::from(self.kind_at(position + 1) == Equal);
                    return (self.word_at(right) == COUNT_OF).then_some(right);
                }
                _ => position = self.after(position),
            }
        }
    }
}
