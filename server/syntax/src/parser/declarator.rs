//! Declarators in the style of C, and parameters in both styles.

use super::Parser;
use super::decorations::Site;
use super::scope::Meaning;
use crate::ast::{Decorations, ExprId, ExprKind, Ident, Modifiers, Param};
use crate::source::Fault;
use crate::word::Word;
use crate::{Name, TokenKind, codes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ParamStyle {
    /// `int a`, or just `int`.
    Traditional,
    /// `a : int`, or `int a`.
    Modern,
}

pub(super) struct Declarator {
    pub(super) name: Ident,
    pub(super) ty: ExprId,
}

enum Wrapper {
    Pointer { star: u32 },
    Array { args: Vec<ExprId>, open: u32, end: u32 },
}

/// Whether a declarator must have a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Required,
    Optional,
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, mut ty: ExprId, naming: Naming) -> Declarator {
        let mut wrappers = Vec::new();
        let name = self.wrapped_name(&mut wrappers, naming);
        for wrapper in wrappers {
            let (kind, end) = match wrapper {
                Wrapper::Pointer { star } => (ExprKind::PointerType(ty), star + 1),
                Wrapper::Array { args, open, end } => (ExprKind::Index { base: ty, args, open }, end),
            };
            let inner = self.frame.code[ty].span;
            ty = self.push_expr(kind, crate::Span { start: inner.start, end: inner.end.max(end) });
        }
        Declarator { name, ty }
    }

    /// Appends the stars and array lengths around a name, in the order that they apply to the type.
    fn wrapped_name(&mut self, wrappers: &mut Vec<Wrapper>, naming: Naming) -> Ident {
        while self.at(TokenKind::Star) {
            wrappers.push(Wrapper::Pointer { star: self.bump().token });
        }
        let first_array = wrappers.len();
        let name = match self.kind() {
            TokenKind::OpenParen => self.enclosed(TokenKind::OpenParen, |parser| {
                parser.nested(|parser| parser.wrapped_name(wrappers, naming)).unwrap_or_default()
            }),
            TokenKind::Identifier if self.word() == Word::Operator => self.name_or_operator("a name"),
            TokenKind::Identifier => self.declared_name(),
            _ if naming == Naming::Required => return self.missing_name("a name"),
            _ => return self.ident_at(Name::default(), self.position.saturating_sub(1)),
        };
        let inner = wrappers.len() - first_array;
        while self.at(TokenKind::OpenBracket) {
            let open = self.relative(self.position);
            wrappers.push(Wrapper::Array { args: self.array_length(), open, end: self.relative(self.position) });
        }
        wrappers[first_array + inner..].reverse();
        wrappers[first_array..].rotate_left(inner);
        if self.at_annotations() {
            self.jump(self.annotation_end() + 1);
        }
        name
    }

    /// `<string label = "a";>` rather than generic parameters.
    fn at_annotations(&self) -> bool {
        let kinds = [0, 1, 2, 3].map(|offset| self.kind_at(self.position + offset));
        kinds == [TokenKind::Less, TokenKind::Identifier, TokenKind::Identifier, TokenKind::Equal]
            && self.brackets.closer(self.position).is_none()
            && self.kind_at(self.annotation_end() - 1) == TokenKind::Semicolon
    }

    /// The name of a declaration, unless that is unfinished and the next one starts on this line.
    pub(super) fn declared_name(&mut self) -> Ident {
        let word = self.word();
        let is_reserved = word.starts_type_definition() || matches!(word, Word::Typedef | Word::Typealias);
        let is_followed_by_name = self.next_kind() == TokenKind::Identifier && !self.starts_line(self.position + 1);
        if self.at_next_statement() || self.starts_line(self.position) && is_followed_by_name {
            return self.missing_name("a name");
        }
        if is_reserved {
            let message = format!("'{}' is a keyword, so this name cannot be used everywhere", self.text());
            self.report(self.position, Fault::warning(codes::KEYWORD_AS_NAME, message));
        }
        self.expect_name("a name")
    }

    /// Reports a variable, parameter or alias that is named like an operator.
    pub(super) fn reject_operator_name(&mut self, name: Ident) {
        if name.name.starts_with(|c: char| c.is_ascii_punctuation() && c != '_') {
            let message = "only a function can be named as an operator";
            self.error(self.frame.base + name.token, codes::OPERATOR_NAME_ON_VARIABLE, message);
        }
    }

    pub(super) fn params(&mut self, style: ParamStyle) -> Vec<Param> {
        let is_void =
            self.text_at(self.position + 1) == "void" && self.kind_at(self.position + 2) == TokenKind::CloseParen;
        if self.at(TokenKind::OpenParen) && is_void {
            self.skip();
            return Vec::new();
        }
        let params = self.list(TokenKind::OpenParen, |parser| parser.param(style));
        params.iter().for_each(|param| self.scopes.declare(param.name.name, Meaning::Value));
        params
    }

    pub(super) fn param(&mut self, style: ParamStyle) -> Param {
        let start = self.position;
        let mut decorations = self.decorations(Site::Param);
        let (name, ty) = if style == ParamStyle::Modern && self.at_modern_name() {
            (self.declared_name(), self.type_after(TokenKind::Colon))
        } else {
            let ty = self.ty();
            let naming = if style == ParamStyle::Modern { Naming::Required } else { Naming::Optional };
            let Declarator { name, ty } = self.declarator(ty, naming);
            (name, Some(ty))
        };
        let default = self.variable_tail(name, ty, &mut decorations);
        Param { name, decorations, ty, default, span: self.span_from(start) }
    }

    /// Whether a name comes first, with no type before it.
    pub(super) fn at_modern_name(&self) -> bool {
        use TokenKind::*;
        self.at(Identifier) && matches!(self.next_kind(), Colon | Comma | CloseParen | CloseBracket | OpenBrace | End)
    }

    /// The semantics and the initialiser of a variable or parameter.
    pub(super) fn variable_tail(
        &mut self,
        name: Ident,
        ty: Option<ExprId>,
        decorations: &mut Decorations,
    ) -> Option<ExprId> {
        self.reject_operator_name(name);
        if decorations.modifiers.contains(Modifiers::CONST)
            && ty.is_some_and(|ty| matches!(self.frame.code[ty].kind, ExprKind::PointerType(_)))
        {
            let message = "'const' cannot go with '*'; write Ptr<T, Access.Read> for a read-only target, or use 'let'";
            self.error(self.frame.base + name.token, codes::CONST_POINTER_DECLARATOR, message);
        }
        self.semantics(decorations);
        self.initializer()
    }
}
