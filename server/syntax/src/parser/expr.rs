//! Operators: infix, prefix and postfix.

use super::Parser;
use super::scope::Meaning;
use crate::ast::{Access, ExprId, ExprKind, Ident, Keyword};
use crate::literal::Sign;
use crate::token::Flags;
use crate::word::Word;
use crate::{Name, TokenKind, codes, name};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    None,
    Comma,
    Assignment,
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Shift,
    Sum,
    Product,
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> ExprId {
        self.binary(Precedence::None)
    }

    /// An expression that stops at a comma.
    pub(super) fn argument(&mut self) -> ExprId {
        self.binary(Precedence::Comma)
    }

    pub(super) fn initializer(&mut self) -> Option<ExprId> {
        self.eat(TokenKind::Equal).then(|| self.argument())
    }

    pub(super) fn missing_expr(&mut self) -> ExprId {
        self.expr_from(self.position, ExprKind::Missing)
    }

    pub(super) fn nested_expr(&mut self, content: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        self.nested(content).unwrap_or_else(|| self.missing_expr())
    }

    /// The operator that starts here, with adjacent `>` and `=` joined, and its number of tokens.
    pub(super) fn joined_operator(&self) -> (Name, u32) {
        let joins = |offset: u32, kind| {
            self.has_flag(self.position + offset, Flags::JOINT) && self.kind_at(self.position + offset + 1) == kind
        };
        match (joins(0, TokenKind::Greater), joins(0, TokenKind::Equal)) {
            (true, _) if joins(1, TokenKind::Equal) => (name!(">>="), 3),
            (true, _) => (name!(">>"), 2),
            (_, true) => (name!(">="), 2),
            _ => (self.text(), 1),
        }
    }

    pub(super) fn infix_precedence(&self) -> Precedence {
        use TokenKind::*;
        match self.kind() {
            Comma => Precedence::Comma,
            Equal | PlusEqual | MinusEqual | StarEqual | SlashEqual | PercentEqual | AmpEqual | PipeEqual
            | CaretEqual | LessLessEqual => Precedence::Assignment,
            Question => Precedence::Conditional,
            PipePipe => Precedence::Or,
            AmpAmp => Precedence::And,
            Pipe => Precedence::BitOr,
            Caret => Precedence::BitXor,
            Amp => Precedence::BitAnd,
            EqualEqual | BangEqual => Precedence::Equality,
            Less | LessEqual => Precedence::Comparison,
            Greater if !self.in_angles => match &*self.joined_operator().0 {
                ">>=" => Precedence::Assignment,
                ">>" => Precedence::Shift,
                _ => Precedence::Comparison,
            },
            LessLess => Precedence::Shift,
            Plus | Minus => Precedence::Sum,
            Star | Slash | Percent => Precedence::Product,
            Identifier if matches!(self.word(), Word::Is | Word::As) => Precedence::Comparison,
            _ => Precedence::None,
        }
    }

    /// An expression whose operators all bind tighter than `outer`.
    pub(super) fn binary(&mut self, outer: Precedence) -> ExprId {
        self.nested_expr(|parser| {
            let start = parser.position;
            let mut left = parser.prefix();
            loop {
                let precedence = parser.infix_precedence();
                if precedence <= outer {
                    return left;
                }
                let kind = parser.infix(left, precedence);
                left = parser.expr_from(start, kind);
            }
        })
    }

    fn infix(&mut self, left: ExprId, precedence: Precedence) -> ExprKind {
        let (kind, word, (name, length)) = (self.kind(), self.word(), self.joined_operator());
        let op = self.ident_at(name, self.position);
        self.position += length;
        match kind {
            TokenKind::Identifier if word == Word::Is => ExprKind::Is { value: left, ty: self.ty() },
            TokenKind::Identifier => ExprKind::As { value: left, ty: self.ty() },
            TokenKind::Question => {
                let then = self.binary(Precedence::Assignment);
                let has_colon = self.expect(TokenKind::Colon);
                let otherwise = if has_colon {
                    self.chained(|parser| parser.binary(Precedence::Assignment))
                } else {
                    self.missing_expr()
                };
                ExprKind::Conditional { condition: left, then, otherwise, op: op.token }
            }
            TokenKind::Equal => ExprKind::Assign { target: left, value: self.chained(Self::argument), op: op.token },
            _ if precedence == Precedence::Assignment => ExprKind::Binary { op, left, right: self.argument() },
            _ => ExprKind::Binary { op, left, right: self.binary(precedence) },
        }
    }

    pub(super) fn prefix(&mut self) -> ExprId {
        use TokenKind::*;
        let start = self.position;
        let kind = match (self.kind(), self.word()) {
            (Minus, _) if self.next_kind() == Integer && self.kind_at(start + 2) != Dot => {
                ExprKind::Prefix { op: self.bump(), operand: self.literal_expr(Sign::Negative) }
            }
            (Plus | Minus | Bang | Tilde | PlusPlus | MinusMinus | Star | Amp, _) => {
                ExprKind::Prefix { op: self.bump(), operand: self.nested_expr(Self::prefix) }
            }
            (_, Word::SpirvAsm) => self.spirv_asm(),
            (
                _,
                Word::Form(keyword @ (Keyword::New | Keyword::Each | Keyword::Expand | Keyword::Try | Keyword::NoDiff)),
            ) if self.at_prefix_keyword() => {
                self.bump();
                let operand = match keyword {
                    Keyword::Expand => self.argument(),
                    Keyword::New | Keyword::Each => self.nested_expr(Self::postfix),
                    _ => self.nested_expr(Self::prefix),
                };
                ExprKind::Keyword { keyword, args: vec![operand] }
            }
            _ => return self.postfix(),
        };
        self.expr_from(start, kind)
    }

    /// `each` and its like are plain names where the unit declares them, or where no operand follows.
    pub(super) fn at_prefix_keyword(&self) -> bool {
        use TokenKind::*;
        let is_name = matches!(self.next_kind(), Dot | Comma | Semicolon | CloseParen | Equal | OpenBracket);
        !is_name && self.scopes.meaning(self.text()).is_none()
    }

    pub(super) fn postfix(&mut self) -> ExprId {
        use TokenKind::*;
        let start = self.position;
        let mut base = self.primary();
        if self.position == start {
            return base;
        }
        loop {
            let open = self.relative(self.position);
            let kind = match self.kind() {
                PlusPlus | MinusMinus => ExprKind::Postfix { op: self.bump(), operand: base },
                OpenParen => ExprKind::Call { callee: base, args: self.list(OpenParen, Self::argument), open },
                OpenBracket => ExprKind::Index { base, args: self.list(OpenBracket, Self::argument), open },
                Dot | Arrow | ColonColon => self.member(base),
                Less => match self.generic_arguments_in_expression(base) {
                    Some(args) => ExprKind::Generic { base, args },
                    None => return base,
                },
                Star if self.is_pointer_star(self.position) => {
                    self.bump();
                    ExprKind::PointerType(base)
                }
                _ => return base,
            };
            base = self.expr_from(start, kind);
        }
    }

    /// A `*` with no operand after it makes a pointer type.
    fn is_pointer_star(&self, position: u32) -> bool {
        use TokenKind::*;
        let after = (position..).take(8).map(|position| self.kind_at(position)).find(|&kind| kind != Star);
        matches!(after, Some(Comma | CloseParen | Greater | Colon | Semicolon | OpenBracket | Dot))
    }

    pub(super) fn member(&mut self, base: ExprId) -> ExprKind {
        let access = match self.kind() {
            TokenKind::Dot => Access::Dot,
            TokenKind::Arrow => Access::Arrow,
            _ => Access::Static,
        };
        self.bump();
        let member = if self.is_dangling_access(self.position - 1) {
            self.missing_name("a member's name")
        } else {
            self.name_or_operator("a member's name")
        };
        ExprKind::Member { base, member, access }
    }

    /// Whether a `.` ends its line, and the next line is a statement or declaration of its own.
    pub(super) fn is_dangling_access(&self, dot: u32) -> bool {
        let (first, second) = (self.word_at(dot + 1), self.word_at(dot + 2));
        let declares = self.kind_at(dot + 2) == TokenKind::Identifier && !matches!(second, Word::Is | Word::As);
        self.starts_line(dot + 1) && (first.starts_statement() || declares && !self.starts_line(dot + 2))
    }

    pub(super) fn name_or_operator(&mut self, what: &str) -> Ident {
        use TokenKind::*;
        if !self.eat_word(Word::Operator) {
            return self.expect_name(what);
        }
        let in_angles = std::mem::take(&mut self.in_angles);
        let (name, length) = match (self.kind(), self.next_kind()) {
            (OpenParen, CloseParen) => (name!("()"), 2),
            (Question, Colon) => (name!("?:"), 2),
            (Bang | Tilde | PlusPlus | MinusMinus, _) => (self.text(), 1),
            (kind, _) if !matches!(kind, Question | Identifier) && self.infix_precedence() != Precedence::None => {
                self.joined_operator()
            }
            (kind, _) => {
                self.syntax_error(
                    if kind == OpenParen { codes::EXPECTED_TOKEN } else { codes::UNKNOWN_OPERATOR },
                    |parser| format!("'{}' is not an operator that can be declared", parser.text()),
                );
                (Name::default(), if kind == OpenParen { 0 } else { self.after(self.position) - self.position })
            }
        };
        self.in_angles = in_angles;
        let ident = self.ident_at(name, self.position - u32::from(length == 0));
        self.jump(self.position + length);
        ident
    }

    /// The arguments, if the `<` after `base` opens a list of them rather than compares.
    fn generic_arguments_in_expression(&mut self, base: ExprId) -> Option<Vec<ExprId>> {
        let meaning = match self.frame.code[base].kind {
            ExprKind::Name(name) => self.meaning(name),
            ExprKind::Member { .. } | ExprKind::GlobalName(_) => None,
            _ => return None,
        };
        match meaning {
            Some(Meaning::Value) => None,
            Some(Meaning::Type) if self.brackets.closer(self.position).is_some() => {
                self.speculate(|parser| Some(parser.generic_arguments()))
            }
            // A field that is declared further down may hide a function, so its follower is tested too.
            _ => self.guess_generic_arguments(meaning),
        }
    }

    fn guess_generic_arguments(&mut self, meaning: Option<Meaning>) -> Option<Vec<ExprId>> {
        use TokenKind::*;
        let follower = self.brackets.closer(self.position)? + 1;
        let can_follow = match self.kind_at(follower) {
            Greater | Amp => self.in_angles,
            Star => self.is_pointer_star(follower),
            Identifier | Integer | Float | String | Character => false,
            Plus | Minus | Bang | Tilde | PlusPlus | MinusMinus => false,
            _ => true,
        };
        if !can_follow {
            return None;
        }
        self.speculate(|parser| {
            let args = parser.generic_arguments();
            // `a.x < b && c > (d)` is far likelier than a generic argument with a bare `&&`.
            let is_logic = |&arg: &ExprId| match &parser.frame.code[arg].kind {
                ExprKind::Binary { op, .. } => matches!(&*op.name, "&&" | "||" | "==" | "!="),
                kind => matches!(kind, ExprKind::Conditional { .. }),
            };
            (meaning.is_some() || parser.in_angles || !args.iter().any(is_logic)).then_some(args)
        })
    }
}
