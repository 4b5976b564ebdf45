//! Types, in the places where nothing else can stand.

use super::Parser;
use super::decorations::Site;
use crate::TokenKind;
use crate::ast::{AttributeStyle, Decorations, ExprId, ExprKind, Keyword, Modifiers};
use crate::word::Word;
use crate::{Code, codes};

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> ExprId {
        self.nested_expr(|parser| {
            let start = parser.position;
            let mut left = parser.suffixed_type();
            while parser.at(TokenKind::Amp) {
                let kind = ExprKind::Binary { op: parser.bump(), left, right: parser.suffixed_type() };
                left = parser.expr_from(start, kind);
            }
            left
        })
    }

    pub(super) fn types(&mut self) -> Vec<ExprId> {
        let mut types = vec![self.ty()];
        while self.eat(TokenKind::Comma) {
            types.push(self.ty());
        }
        types
    }

    /// The type after a token such as `:` or `->`, if that is there.
    pub(super) fn type_after(&mut self, introducer: TokenKind) -> Option<ExprId> {
        self.eat(introducer).then(|| self.ty())
    }

    pub(super) fn type_or_argument(&mut self) -> ExprId {
        if self.at_qualifier() { self.ty() } else { self.argument() }
    }

    pub(super) fn at_qualifier(&self) -> bool {
        self.is_modifier(self.position, Site::Type)
    }

    fn suffixed_type(&mut self) -> ExprId {
        let start = self.position;
        let mut ty = if self.at_qualifier() || self.at(TokenKind::OpenBracket) {
            let decorations = self.decorations(Site::Type);
            self.reject_storage_qualifiers(start, &decorations);
            let keywords = decorations.attributes.iter().filter(|attribute| attribute.style == AttributeStyle::Keyword);
            let keywords = keywords.map(|attribute| attribute.name).collect();
            let kind = ExprKind::Qualified { modifiers: decorations.modifiers, keywords, ty: self.simple_type() };
            self.expr_from(start, kind)
        } else {
            self.simple_type()
        };
        loop {
            ty = self.array_suffixes(start, ty);
            if !self.eat(TokenKind::Star) {
                return ty;
            }
            ty = self.expr_from(start, ExprKind::PointerType(ty));
        }
    }

    pub(super) fn reject_storage_qualifiers(&mut self, start: u32, decorations: &Decorations) {
        if decorations.modifiers.contains(Modifiers::CONST) {
            self.error(start, codes::CONST_IN_TYPE, "'const' qualifies a declaration, not a type");
        } else if decorations.attribute("volatile").is_some() {
            self.error(start, codes::VOLATILE_IN_TYPE, "'volatile' qualifies a declaration, not a type");
        }
    }

    pub(super) fn array_suffixes(&mut self, start: u32, mut ty: ExprId) -> ExprId {
        while self.at(TokenKind::OpenBracket) {
            let open = self.relative(self.position);
            let kind = ExprKind::Index { base: ty, args: self.array_length(), open };
            ty = self.expr_from(start, kind);
        }
        ty
    }

    /// `[]` or `[length]`.
    pub(super) fn array_length(&mut self) -> Vec<ExprId> {
        self.enclosed(TokenKind::OpenBracket, |parser| match parser.kind() {
            TokenKind::CloseBracket => Vec::new(),
            _ => vec![parser.expression()],
        })
    }

    /// A type without qualifiers, array lengths or stars.
    pub(super) fn simple_type(&mut self) -> ExprId {
        use Keyword::*;
        let start = self.position;
        let mut ty = match (self.kind(), self.word()) {
            (_, Word::Form(Each | Expand)) if self.at_prefix_keyword() => self.prefix(),
            (_, Word::Form(keyword)) if is_type_form(keyword) => {
                let kind = self.keyword_form(keyword);
                self.expr_from(start, kind)
            }
            (_, Word::FuncType) => {
                let kind = self.function_type();
                return self.expr_from(start, kind);
            }
            (_, word) if word.starts_type_definition() => return self.misplaced_type_definition(),
            (TokenKind::ColonColon, _) => {
                let kind = self.global_name();
                self.expr_from(start, kind)
            }
            (TokenKind::Identifier, _) => {
                let name = self.bump().name;
                self.expr_from(start, ExprKind::Name(name))
            }
            _ => {
                self.expected(codes::EXPECTED_TOKEN, "a type");
                return self.missing_expr();
            }
        };
        loop {
            let kind = match self.kind() {
                TokenKind::Less => ExprKind::Generic { base: ty, args: self.generic_arguments() },
                TokenKind::Dot | TokenKind::ColonColon => self.member(ty),
                _ => return ty,
            };
            ty = self.expr_from(start, kind);
        }
    }

    fn misplaced_type_definition(&mut self) -> ExprId {
        let keyword = self.bump().name;
        let name = self.position;
        self.eat(TokenKind::Identifier);
        if self.at(TokenKind::OpenBrace) {
            let message = format!("a type cannot be defined here; declare the {keyword} on its own");
            self.error(name, codes::MISPLACED_DECLARATION, message);
            self.frame.has_errors = true;
            self.skip();
        } else {
            self.syntax_error(codes::EXPECTED_TOKEN, |_| {
                format!("a type is named without '{keyword}', unless '{{' follows to define it")
            });
        }
        self.missing_expr()
    }

    pub(super) fn function_type(&mut self) -> ExprKind {
        self.bump();
        let params = self.list(TokenKind::OpenParen, Self::ty);
        self.expect(TokenKind::Arrow);
        ExprKind::FunctionType { params, result: self.ty() }
    }

    pub(super) fn generic_arguments(&mut self) -> Vec<ExprId> {
        self.angled(codes::UNCLOSED_GENERIC_ARGUMENTS, Self::type_or_argument)
    }

    /// A list between angle brackets. `code` is that of the error if the `>` is missing.
    pub(super) fn angled<T>(&mut self, code: Code, mut element: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let open = self.position;
        let mut elements = Vec::new();
        if !self.expect(TokenKind::Less) {
            return elements;
        }
        let outer = std::mem::replace(&mut self.in_angles, true);
        while !self.at(TokenKind::Greater) {
            elements.push(element(self));
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.in_angles = outer;
        if !self.eat(TokenKind::Greater) {
            self.expected(code, "',' or '>'");
            self.jump(self.brackets.closer(open).map_or(self.position, |closer| self.position.max(closer + 1)));
        }
        elements
    }

    /// The position after the type that could start at `position`, judged by brackets alone.
    pub(super) fn after_type(&self, mut position: u32) -> Option<u32> {
        use TokenKind::*;
        position += u32::from(self.kind_at(position) == ColonColon);
        let mut can_have_member = true;
        position = match (self.kind_at(position), self.word_at(position)) {
            (_, Word::Form(keyword)) if is_type_form(keyword) => self.after(position + 1),
            (_, Word::FuncType) => self.after(position + 1) + 2,
            (_, Word::Form(Keyword::Each | Keyword::Expand))
                if self.scopes.meaning(self.text_at(position)).is_none() =>
            {
                let mut operand = position;
                while matches!(self.word_at(operand), Word::Form(Keyword::Each | Keyword::Expand)) {
                    operand += 1;
                }
                self.after(operand)
            }
            (_, Word::Form(Keyword::Try | Keyword::New)) => return None,
            (Identifier, _) => position + 1,
            _ => return None,
        };
        loop {
            position = match self.kind_at(position) {
                Dot | ColonColon if self.is_dangling_access(position) => return None,
                Dot | ColonColon if can_have_member && self.kind_at(position + 1) == Identifier => position + 2,
                Less if can_have_member => self.brackets.closer(position)? + 1,
                Amp if self.kind_at(position + 1) == Identifier => {
                    can_have_member = true;
                    position + 2
                }
                OpenBracket | Star => {
                    can_have_member = false;
                    self.after(position)
                }
                _ => return Some(position),
            };
        }
    }
}

fn is_type_form(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, First | Last | TrimFirst | TrimLast | PackBranch | FuncAsType)
        || matches!(keyword, ShapeConcat | ShapePermute | ShapeSwap | ShapeReduce)
}
