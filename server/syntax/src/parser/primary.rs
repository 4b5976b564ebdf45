//! Operands: names, literals, keyword forms, and whatever starts with a bracket.

use super::Parser;
use super::declarator::ParamStyle;
use super::scope::Meaning;
use crate::ast::{Access, ExprId, ExprKind, Keyword, Literal, Scalar, StmtKind};
use crate::literal::{self, Decoded, Sign};
use crate::token::Flags;
use crate::word::Word;
use crate::{Dialect, Name, TokenKind, codes};

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> ExprId {
        let start = self.position;
        let kind = match self.kind() {
            TokenKind::Integer | TokenKind::Float | TokenKind::String | TokenKind::Character => {
                return self.literal_expr(Sign::Positive);
            }
            TokenKind::Identifier if self.word() == Word::Plain => ExprKind::Name(self.bump().name),
            TokenKind::Identifier if !self.at_next_statement() => self.word_operand(),
            TokenKind::ColonColon => self.global_name(),
            TokenKind::OpenParen if self.kind_at(self.after(start)) == TokenKind::FatArrow => self.lambda(),
            TokenKind::OpenParen => self.parenthesized(),
            TokenKind::OpenBrace => ExprKind::InitList(self.braced(Self::initializer_elements)),
            _ => {
                // The compiler reads faulty parentheses again as a type, and reports that failure.
                self.expected(
                    if self.in_parentheses { codes::EXPECTED_TOKEN } else { codes::SYNTAX_ERROR },
                    "an expression",
                );
                ExprKind::Missing
            }
        };
        self.expr_from(start, kind)
    }

    pub(super) fn global_name(&mut self) -> ExprKind {
        self.bump();
        ExprKind::GlobalName(self.expect_name("a name"))
    }

    fn initializer_elements(&mut self) -> Vec<ExprId> {
        let mut elements = Vec::new();
        while !self.at(TokenKind::End) {
            elements.push(self.argument());
            if !self.at(TokenKind::End) && !self.eat(TokenKind::Comma) {
                self.expected(codes::EXPECTED_TOKEN, "',' or '}'");
                break;
            }
        }
        elements
    }

    fn word_operand(&mut self) -> ExprKind {
        let word = if self.scopes.meaning(self.text()).is_some() { Word::Plain } else { self.word() };
        let kind = match word {
            Word::This => ExprKind::This,
            Word::True | Word::False => ExprKind::Literal(Literal::Bool(word == Word::True)),
            Word::NullPtr => ExprKind::Literal(Literal::NullPtr),
            Word::None => ExprKind::Literal(Literal::None),
            Word::Form(keyword @ Keyword::ReturnVal) => ExprKind::Keyword { keyword, args: Vec::new() },
            Word::Form(Keyword::New | Keyword::Each | Keyword::Expand | Keyword::Try | Keyword::NoDiff) => {
                ExprKind::Name(self.text())
            }
            Word::Form(keyword) => return self.keyword_form(keyword),
            Word::FuncType if self.next_kind() == TokenKind::OpenParen => return self.function_type(),
            _ => return ExprKind::Name(self.name_or_operator("a name").name),
        };
        self.bump();
        kind
    }

    /// A keyword with its arguments in parentheses.
    pub(super) fn keyword_form(&mut self, keyword: Keyword) -> ExprKind {
        use Keyword::*;
        self.bump();
        let (least, most) = match keyword {
            SizeOf | AlignOf => (1, 2),
            ShapePermute | ShapeReduce => (2, 2),
            DispatchKernel | ShapeConcat | ShapeSwap | PackBranch => (3, 3),
            _ => (1, 1),
        };
        let element = if keyword == PackBranch { Self::ty } else { Self::type_or_argument };
        let args = self.enclosed(TokenKind::OpenParen, |parser| {
            let mut args = vec![element(parser)];
            while args.len() < least || args.len() < most && parser.at(TokenKind::Comma) {
                parser.expect(TokenKind::Comma);
                args.push(element(parser));
            }
            args
        });
        ExprKind::Keyword { keyword, args }
    }

    pub(super) fn literal_expr(&mut self, sign: Sign) -> ExprId {
        let start = self.position;
        let literal = self.literal(sign);
        self.expr_from(start, ExprKind::Literal(literal))
    }

    pub(super) fn literal(&mut self, sign: Sign) -> Literal {
        match self.kind() {
            TokenKind::Integer => {
                let (value, scalar) = self.decode(|text| literal::integer(text, sign));
                Literal::Int(value, scalar)
            }
            TokenKind::Float => {
                let (value, scalar) = self.decode(literal::float);
                Literal::Float(value, scalar)
            }
            TokenKind::Character => Literal::Int(self.decode(literal::character), Scalar::UInt),
            _ => Literal::String(self.strings()),
        }
    }

    /// Adjacent string literals, joined.
    pub(super) fn strings(&mut self) -> Name {
        let mut text = String::new();
        while self.at(TokenKind::String) {
            text += &self.decode(literal::string);
        }
        Name::new(&text)
    }

    pub(super) fn decode<T>(&mut self, decode: impl FnOnce(&str) -> Decoded<T>) -> T {
        let (value, fault) = decode(&self.text());
        if let Some(fault) = fault
            && !self.has_flag(self.position, Flags::FAULTY)
        {
            self.report(self.position, fault);
        }
        self.bump();
        value
    }

    fn lambda(&mut self) -> ExprKind {
        self.scoped(|parser| {
            let params = parser.params(ParamStyle::Traditional);
            parser.expect(TokenKind::FatArrow);
            let start = parser.position;
            let kind = match parser.kind() {
                TokenKind::OpenBrace => parser.block(),
                _ => StmtKind::Return(Some(parser.argument())),
            };
            ExprKind::Lambda { params, body: parser.stmt_from(start, kind) }
        })
    }

    fn parenthesized(&mut self) -> ExprKind {
        let open = self.position;
        let has_tuples = self.version >= 2026 && self.unit.dialect == Dialect::Slang;
        let outer = std::mem::replace(&mut self.in_parentheses, true);
        let kind = self.enclosed(TokenKind::OpenParen, |parser| {
            if parser.at(TokenKind::CloseParen) {
                if has_tuples {
                    return ExprKind::Tuple(Vec::new());
                }
                let message = "empty parentheses are not an expression before Slang 2026";
                parser.error(open, codes::EMPTY_PARENTHESES, message);
                return ExprKind::Missing;
            }
            let first = match parser.at_qualifier() && parser.word() != Word::Form(Keyword::NoDiff) {
                true => parser.ty(),
                false if has_tuples => parser.argument(),
                false => parser.expression(),
            };
            if !parser.at(TokenKind::Comma) {
                return ExprKind::Paren(first);
            }
            let mut elements = vec![first];
            while parser.eat(TokenKind::Comma) && !parser.at(TokenKind::CloseParen) {
                elements.push(parser.argument());
            }
            ExprKind::Tuple(elements)
        });
        self.in_parentheses = outer;
        match kind {
            ExprKind::Paren(ty) if self.kind_at(self.position - 1) == TokenKind::CloseParen && self.is_cast(ty) => {
                ExprKind::Cast { ty, operand: self.nested_expr(Self::prefix) }
            }
            kind => kind,
        }
    }

    /// Whether what stood in the parentheses just read is the type of a cast.
    fn is_cast(&self, inner: ExprId) -> bool {
        use TokenKind::*;
        let inner = &self.frame.code[inner].kind;
        let starts_operand = |kind| matches!(kind, Identifier | Integer | Float | Character | Bang | Tilde);
        match (inner, self.kind()) {
            (ExprKind::PointerType(_) | ExprKind::Qualified { .. }, _) => true,
            (_, Identifier) if matches!(self.word(), Word::Is | Word::As) => self.next_kind() != Identifier,
            (_, kind) if starts_operand(kind) => !self.at_next_statement(),
            (&ExprKind::Name(name), kind) => match (self.meaning(name), kind) {
                (Some(Meaning::Type), Plus | Minus | Star | Amp | OpenParen | PlusPlus | MinusMinus | ColonColon) => {
                    true
                }
                (Some(Meaning::Type) | None, OpenBrace | String) => {
                    self.brackets.closer(self.position).is_some() || kind == String
                }
                (None, PlusPlus | MinusMinus) => self.next_kind() == Identifier,
                _ => false,
            },
            (&ExprKind::Member { base, member, access: Access::Static }, Plus | Minus | Star | Amp) => {
                let is_spaced = |position| self.has_flag(position, Flags::AFTER_SPACE);
                let is_in_type = matches!(self.frame.code[base].kind, ExprKind::Name(name) if self.meaning(name) == Some(Meaning::Type));
                // Where the compiler cannot resolve the name, uneven spacing makes the operator a prefix.
                match is_in_type {
                    true => self.scopes.has_type_anywhere(member.name),
                    false => is_spaced(self.position) != is_spaced(self.position + 1),
                }
            }
            _ => false,
        }
    }
}
