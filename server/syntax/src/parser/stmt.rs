//! Statements.

use super::Parser;
use super::declarator::ParamStyle;
use super::decorations::Site;
use super::scope::Meaning;
use crate::ast::{ExprId, Ident, Stmt, StmtId, StmtKind, TargetCase};
use crate::source::Fault;
use crate::word::Word;
use crate::{TokenKind, codes};

/// An `if` up to its `else`.
struct Branch {
    start: u32,
    binding: Option<Ident>,
    condition: ExprId,
    then: StmtId,
}

impl Parser<'_> {
    pub(super) fn stmt_from(&mut self, start: u32, kind: StmtKind) -> StmtId {
        let span = self.span_from(start);
        self.frame.code.stmts.push(Stmt { kind, attributes: Vec::new(), span });
        StmtId(self.frame.code.stmts.len() as u32 - 1)
    }

    pub(super) fn block(&mut self) -> StmtKind {
        if !self.at(TokenKind::OpenBrace) {
            self.expect(TokenKind::OpenBrace);
            return StmtKind::Empty;
        }
        let mut statements = Vec::new();
        self.scoped(|parser| parser.braced(|parser| parser.until_end(|parser| statements.push(parser.statement()))));
        StmtKind::Block(statements)
    }

    fn statement(&mut self) -> StmtId {
        self.nested(Self::decorated_statement).unwrap_or_else(|| self.stmt_from(self.position, StmtKind::Empty))
    }

    fn decorated_statement(&mut self) -> StmtId {
        let start = self.position;
        if let Some(kind) = self.local_item() {
            return self.stmt_from(start, kind);
        }
        let decorations = self.decorations(Site::Statement);
        if self.at_local_variables() {
            let kind = self.local_variables(decorations);
            return self.stmt_from(start, kind);
        }
        let start = self.position;
        let kind = self.undecorated_statement();
        let id = self.stmt_from(start, kind);
        self.frame.code.stmts[id.0 as usize].attributes = decorations.attributes;
        id
    }

    fn undecorated_statement(&mut self) -> StmtKind {
        let word = self.word();
        let kind = match self.kind() {
            TokenKind::OpenBrace => return self.block(),
            TokenKind::Dollar => return self.compile_time_for(),
            TokenKind::Semicolon => StmtKind::Empty,
            TokenKind::Identifier if word.starts_statement() => return self.keyword_statement(word),
            TokenKind::Identifier if self.next_kind() == TokenKind::Colon => {
                let label = self.bump();
                self.bump();
                return StmtKind::Labelled { label, body: self.statement() };
            }
            _ => StmtKind::Expr(self.expression()),
        };
        self.expect_semicolon();
        kind
    }

    fn keyword_statement(&mut self, word: Word) -> StmtKind {
        if word == Word::If {
            return self.if_chain();
        }
        self.bump();
        let kind = match word {
            Word::For => return self.scoped(Self::for_loop),
            Word::While => return StmtKind::While { condition: self.condition(), body: self.statement() },
            Word::Do => return self.do_statement(),
            Word::Defer => return StmtKind::Defer(self.statement()),
            Word::Switch => {
                let (value, start) = (self.condition(), self.position);
                let block = self.block();
                return StmtKind::Switch { value, body: self.stmt_from(start, block) };
            }
            Word::Case | Word::Default => {
                let kind = if word == Word::Case { StmtKind::Case(self.expression()) } else { StmtKind::Default };
                self.expect(TokenKind::Colon);
                return kind;
            }
            Word::TargetSwitch | Word::StageSwitch => {
                return StmtKind::TargetSwitch { by_stage: word == Word::StageSwitch, cases: self.target_cases() };
            }
            Word::Throw => {
                // The compiler reads the semicolon as a statement of its own, so it may be absent.
                let kind = StmtKind::Throw(self.expression());
                self.eat(TokenKind::Semicolon);
                return kind;
            }
            Word::Break => {
                let has_label = self.at(TokenKind::Identifier) && !self.at_next_statement();
                StmtKind::Break(has_label.then(|| self.bump()))
            }
            Word::Continue => StmtKind::Continue,
            Word::Discard => StmtKind::Discard,
            Word::Return => StmtKind::Return(self.expression_before(TokenKind::Semicolon)),
            Word::IntrinsicAsm => self.intrinsic_asm(),
            Word::GpuForeach => self.scoped(Self::gpu_foreach),
            _ => StmtKind::RequireCapability(self.enclosed(TokenKind::OpenParen, Self::capability_names)),
        };
        self.expect_semicolon();
        kind
    }

    fn condition(&mut self) -> ExprId {
        self.enclosed(TokenKind::OpenParen, Self::expression)
    }

    fn expression_before(&mut self, end: TokenKind) -> Option<ExprId> {
        (!self.at(end)).then(|| self.expression())
    }

    /// A chain of `else if` is read in a loop, so that its length does not count as nesting.
    fn if_chain(&mut self) -> StmtKind {
        let first = self.scoped(Self::branch);
        let (mut later, mut otherwise) = (Vec::new(), None);
        while otherwise.is_none() && self.eat_word(Word::Else) {
            match self.word() {
                Word::If => later.push(self.scoped(Self::branch)),
                _ => otherwise = Some(self.branch_body()),
            }
        }
        let kind = |Branch { binding, condition, then, .. }, otherwise| match binding {
            Some(name) => StmtKind::IfLet { name, value: condition, then, otherwise },
            None => StmtKind::If { condition, then, otherwise },
        };
        for branch in later.into_iter().rev() {
            otherwise = Some(self.stmt_from(branch.start, kind(branch, otherwise)));
        }
        kind(first, otherwise)
    }

    fn branch(&mut self) -> Branch {
        let start = self.position;
        self.bump();
        let (binding, condition) = self.enclosed(TokenKind::OpenParen, |parser| {
            if !parser.eat_word(Word::Let) {
                return (None, parser.expression());
            }
            let name = parser.expect_name("a name");
            parser.expect(TokenKind::Equal);
            let value = parser.argument();
            parser.scopes.declare(name.name, Meaning::Value);
            (Some(name), value)
        });
        Branch { start, binding, condition, then: self.branch_body() }
    }

    fn branch_body(&mut self) -> StmtId {
        if self.at(TokenKind::Semicolon) && !self.is_recovering {
            self.report(
                self.position,
                Fault::warning(codes::SEMICOLON_AS_BRANCH, "this ';' is the whole branch; write '{}' if that is meant"),
            );
        }
        self.statement()
    }

    fn for_loop(&mut self) -> StmtKind {
        let (init, condition, step) = self.enclosed(TokenKind::OpenParen, |parser| {
            if parser.word().starts_statement() || parser.at(TokenKind::OpenBrace) {
                parser.expected(codes::EXPECTED_TOKEN, "a declaration or an expression");
                return (None, None, None);
            }
            let init = (!parser.eat(TokenKind::Semicolon)).then(|| parser.for_initializer());
            let condition = parser.expression_before(TokenKind::Semicolon);
            let has_step = parser.expect(TokenKind::Semicolon);
            (init, condition, if has_step { parser.expression_before(TokenKind::CloseParen) } else { None })
        });
        StmtKind::For { init, condition, step, body: self.statement() }
    }

    fn for_initializer(&mut self) -> StmtId {
        // Recovery from an error in the statement must stop at the loop's own parenthesis.
        let (outer, open) = (self.tokens, self.position.saturating_sub(1));
        if let Some(closer) = self.brackets.closer(open)
            && self.kind_at(open) == TokenKind::OpenParen
        {
            self.tokens = outer.get(..closer as usize).unwrap_or(outer);
        }
        let errors = self.last_error;
        let init = self.statement();
        self.tokens = outer;
        self.is_recovering |= self.last_error != errors;
        init
    }

    fn do_statement(&mut self) -> StmtKind {
        let start = self.position - 1;
        let mut body = self.statement();
        if self.eat_word(Word::While) {
            let condition = self.condition();
            self.expect_semicolon();
            return StmtKind::DoWhile { body, condition };
        }
        if !self.eat_word(Word::Catch) {
            self.expected(codes::EXPECTED_KEYWORD, "'while' or 'catch'");
            return StmtKind::Block(vec![body]);
        }
        loop {
            let kind = self.scoped(|parser| {
                let has_param = parser.at(TokenKind::OpenParen);
                let param =
                    has_param.then(|| parser.enclosed(TokenKind::OpenParen, |parser| parser.param(ParamStyle::Modern)));
                param.iter().for_each(|param| parser.scopes.declare(param.name.name, Meaning::Value));
                StmtKind::Catch { body, param: param.map(Box::new), handler: parser.statement() }
            });
            if self.word() != Word::Catch {
                return kind;
            }
            body = self.stmt_from(start, kind);
            self.bump();
        }
    }

    fn compile_time_for(&mut self) -> StmtKind {
        self.bump();
        if !self.eat_word(Word::For) {
            self.expected(codes::EXPECTED_CONSTRUCT, "'for' after '$'");
            return StmtKind::Empty;
        }
        let (name, (start, end)) = self.enclosed(TokenKind::OpenParen, |parser| {
            let name = parser.expect_name("a name");
            parser.expect_text("in");
            parser.expect_text("Range");
            let range = parser.enclosed(TokenKind::OpenParen, |parser| {
                let first = parser.argument();
                if parser.eat(TokenKind::Comma) { (Some(first), parser.argument()) } else { (None, first) }
            });
            (name, range)
        });
        self.scoped(|parser| {
            parser.scopes.declare(name.name, Meaning::Value);
            StmtKind::CompileTimeFor { name, start, end, body: parser.statement() }
        })
    }

    fn gpu_foreach(&mut self) -> StmtKind {
        self.enclosed(TokenKind::OpenParen, |parser| {
            let [device, size] = [(); 2].map(|()| {
                let argument = parser.argument();
                parser.expect(TokenKind::Comma);
                argument
            });
            parser.expect_text("LAMBDA");
            let param = parser.enclosed(TokenKind::OpenParen, |parser| parser.param(ParamStyle::Traditional));
            parser.scopes.declare(param.name.name, Meaning::Value);
            StmtKind::GpuForeach { device, size, param: Box::new(param), body: parser.statement() }
        })
    }

    fn intrinsic_asm(&mut self) -> StmtKind {
        if !self.at(TokenKind::String) {
            self.expected(codes::EXPECTED_TOKEN, "a string");
        }
        let (text, mut args) = (self.strings(), Vec::new());
        while self.eat(TokenKind::Comma) {
            args.push(self.argument());
        }
        StmtKind::IntrinsicAsm { text, args }
    }

    fn capability_names(&mut self) -> Vec<Ident> {
        let mut names = vec![self.expect_name("a capability")];
        while self.eat(TokenKind::Comma) {
            names.push(self.expect_name("a capability"));
        }
        names
    }

    fn target_cases(&mut self) -> Vec<TargetCase> {
        let mut cases = Vec::new();
        if self.at(TokenKind::OpenBrace) {
            self.braced(|parser| parser.until_end(|parser| cases.extend(parser.scoped(Self::target_case))));
        } else {
            self.expect(TokenKind::OpenBrace);
        }
        cases
    }

    fn target_case(&mut self) -> Option<TargetCase> {
        let at_label = |parser: &Self| matches!(parser.word(), Word::Case | Word::Default);
        let (start, mut labels) = (self.position, Vec::new());
        while at_label(self) {
            self.eat_word(Word::Case);
            labels.push(self.expect_name("a target or a capability"));
            self.expect(TokenKind::Colon);
        }
        if labels.is_empty() {
            self.expected(codes::EXPECTED_TOKEN, "'case' or 'default'");
            return None;
        }
        let (body_start, mut statements) = (self.position, Vec::new());
        while !at_label(self) && !self.at(TokenKind::End) {
            let before = self.position;
            statements.push(self.statement());
            if self.position == before {
                self.skip();
            }
        }
        let body = self.stmt_from(body_start, StmtKind::Block(statements));
        Some(TargetCase { labels, body, span: self.span_from(start) })
    }
}
