//! Reading tokens, reporting errors and recovering from them.

use super::Parser;
use crate::ast::Ident;
use crate::source::{Fault, apply_level};
use crate::token::Flags;
use crate::word::Word;
use crate::{Code, codes};
use crate::{Missing, Name, Severity, Token, TokenKind};

/// How deep expressions, types, statements and declarations may nest, all told.
const MAX_DEPTH: u32 = 256;

impl<'a> Parser<'a> {
    pub(super) fn token_at(&self, position: u32) -> Option<&'a Token> {
        self.tokens.get(position as usize)
    }

    pub(super) fn kind_at(&self, position: u32) -> TokenKind {
        self.token_at(position).map_or(TokenKind::End, |token| token.kind)
    }

    pub(super) fn word_at(&self, position: u32) -> Word {
        match self.token_at(position) {
            Some(token) if token.word == Word::Plain && !self.custom_words.is_empty() => {
                self.custom_words.get(&token.text).copied().unwrap_or(Word::Plain)
            }
            Some(token) => token.word,
            None => Word::Plain,
        }
    }

    pub(super) fn text_at(&self, position: u32) -> Name {
        self.token_at(position).map_or_else(Name::default, |token| token.text)
    }

    pub(super) fn has_flag(&self, position: u32, flag: Flags) -> bool {
        self.token_at(position).is_some_and(|token| token.flags.contains(flag))
    }

    pub(super) fn starts_line(&self, position: u32) -> bool {
        self.has_flag(position, Flags::STARTS_LINE)
    }

    pub(super) fn kind(&self) -> TokenKind {
        self.kind_at(self.position)
    }

    pub(super) fn next_kind(&self) -> TokenKind {
        self.kind_at(self.position + 1)
    }

    pub(super) fn word(&self) -> Word {
        self.word_at(self.position)
    }

    pub(super) fn text(&self) -> Name {
        self.text_at(self.position)
    }

    pub(super) fn at(&self, kind: TokenKind) -> bool {
        self.kind() == kind
    }

    pub(super) fn bump(&mut self) -> Ident {
        let ident = self.ident_at(self.text(), self.position);
        self.jump(self.position + 1);
        ident
    }

    pub(super) fn jump(&mut self, position: u32) {
        self.position = position.min(self.tokens.len() as u32);
    }

    fn eat_if(&mut self, matches: bool) -> bool {
        self.position += u32::from(matches);
        matches
    }

    pub(super) fn eat(&mut self, kind: TokenKind) -> bool {
        self.eat_if(self.at(kind))
    }

    pub(super) fn eat_word(&mut self, word: Word) -> bool {
        self.eat_if(self.word() == word)
    }

    pub(super) fn eat_text(&mut self, text: &str) -> bool {
        self.eat_if(self.text() == text)
    }

    pub(super) fn expect(&mut self, kind: TokenKind) -> bool {
        let found = self.eat(kind);
        if !found && kind == TokenKind::Semicolon {
            self.expected_semicolon();
        } else if !found {
            self.expected(codes::EXPECTED_TOKEN, &format!("'{}'", kind.punctuation().unwrap_or_default()));
        }
        found
    }

    pub(super) fn expect_text(&mut self, text: &str) {
        if !self.eat_text(text) {
            self.expected(codes::EXPECTED_KEYWORD, &format!("'{text}'"));
        }
    }

    /// A missing name is empty, and stands on the token before the gap.
    pub(super) fn expect_name(&mut self, what: &str) -> Ident {
        if self.at(TokenKind::Identifier) {
            return self.bump();
        }
        self.missing_name(what)
    }

    pub(super) fn missing_name(&mut self, what: &str) -> Ident {
        self.expected(codes::EXPECTED_TOKEN, what);
        self.ident_at(Name::default(), self.position.saturating_sub(1))
    }

    /// Ends a statement or declaration, skipping what is left of it on this line after an error.
    pub(super) fn expect_semicolon(&mut self) {
        if !self.at(TokenKind::Semicolon) {
            let was_recovering = self.is_recovering;
            self.expected_semicolon();
            if !was_recovering && self.starts_line(self.position) && self.at(TokenKind::Identifier) {
                self.is_recovering = false;
            }
            while !matches!(self.kind(), TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::End)
                && !self.starts_line(self.position)
            {
                self.skip();
            }
        }
        if self.eat(TokenKind::Semicolon) {
            (self.is_recovering, self.is_too_deep) = (false, false);
        }
    }

    /// The position after a token, or after the brackets that it opens.
    pub(super) fn after(&self, position: u32) -> u32 {
        match self.brackets.closer(position) {
            Some(end) if self.brackets.is_unclosed(position) => end,
            Some(closer) if self.kind_at(position) != TokenKind::Less => closer + 1,
            _ => position + 1,
        }
    }

    pub(super) fn skip(&mut self) {
        self.jump(self.after(self.position));
    }

    /// Parses what follows `(` or `[`, then its closer. After an error, resumes past the closer.
    pub(super) fn enclosed<T>(&mut self, opener: TokenKind, content: impl FnOnce(&mut Self) -> T) -> T {
        let open = self.position;
        let is_open = self.expect(opener);
        let in_angles = std::mem::replace(&mut self.in_angles, false);
        let result = content(self);
        self.in_angles = in_angles;
        let closer = if opener == TokenKind::OpenParen { TokenKind::CloseParen } else { TokenKind::CloseBracket };
        if !self.expect(closer) && is_open {
            self.jump(self.position.max(self.after(open)));
        }
        result
    }

    /// Elements between parentheses or square brackets, with commas between and optionally after them.
    pub(super) fn list<T>(&mut self, opener: TokenKind, mut element: impl FnMut(&mut Self) -> T) -> Vec<T> {
        if !self.at(opener) {
            self.expect(opener);
            return Vec::new();
        }
        let is_paired = self.brackets.closer(self.position).is_some();
        self.enclosed(opener, |parser| {
            let mut elements = Vec::new();
            while !matches!(parser.kind(), TokenKind::CloseParen | TokenKind::CloseBracket)
                && (is_paired || !parser.at_next_statement())
            {
                elements.push(element(parser));
                if !parser.eat(TokenKind::Comma) {
                    break;
                }
            }
            elements
        })
    }

    /// Whether a new line starts with what can only be a statement, so that the code before it is unfinished.
    pub(super) fn at_next_statement(&self) -> bool {
        let word = self.word();
        self.starts_line(self.position) && word.starts_statement() && self.scopes.meaning(self.text()).is_none()
    }

    /// Parses the content of the braces that open here, seeing their closer as the end of the input.
    pub(super) fn braced<T>(&mut self, content: impl FnOnce(&mut Self) -> T) -> T {
        let (open, outer) = (self.position, self.tokens);
        let end = self.brackets.closer(open).map_or(outer.len(), |end| outer.len().min(end as usize));
        self.position += 1;
        self.tokens = &outer[..end];
        let context = (std::mem::take(&mut self.in_angles), std::mem::take(&mut self.in_parentheses));
        let result = content(self);
        if !self.at(TokenKind::End) {
            self.expected(codes::EXPECTED_TOKEN, "'}'");
        }
        (self.in_angles, self.in_parentheses) = context;
        self.tokens = outer;
        self.jump(self.after(open));
        if self.brackets.is_unclosed(open) {
            self.report_unclosed(open);
        }
        result
    }

    /// The error stands on the brace, unless all that is missing is a `}` at the very end.
    fn report_unclosed(&mut self, brace: u32) {
        let is_repeated = self.last_error == Some(self.position);
        if (self.position as usize) < self.unit.tokens.len() {
            self.report(
                brace,
                Fault::error(codes::EXPECTED_TOKEN, "this '{' is never closed: expected a matching '}'"),
            );
        } else if !is_repeated {
            let location = self.unit.spelling(brace);
            let text = self.unit.source(location.file).map_or("", |lexed| lexed.text());
            let line = text.bytes().take(location.range.start().into()).filter(|&byte| byte == b'\n').count() + 1;
            let message = format!("the '{{' on line {line} is never closed: expected '}}', but the file ends");
            self.report(self.position, Fault::error(codes::EXPECTED_TOKEN, message));
        }
        (self.frame.has_errors, self.is_recovering, self.last_error) = (true, true, Some(self.position));
    }

    /// Parses one level deeper. Past the limit, it skips the rest of the braces and gives nothing.
    pub(super) fn nested<T>(&mut self, content: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            self.is_too_deep = true;
            self.expected(codes::SYNTAX_ERROR, "less nesting");
            self.jump(u32::MAX);
            return None;
        }
        self.depth += 1;
        let result = content(self);
        self.depth -= 1;
        Some(result)
    }

    /// Parses the next link of a chain of `?:` or of assignments, which a reader does not take for nesting.
    pub(super) fn chained<T>(&mut self, link: impl FnOnce(&mut Self) -> T) -> T {
        self.depth -= 1;
        let result = stacker::maybe_grow(2 << 20, 8 << 20, || link(self));
        self.depth += 1;
        result
    }

    /// Tries a reading, and undoes it if it meets an error or gives nothing.
    pub(super) fn speculate<T>(&mut self, guess: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.rereads_left == 0 {
            // The guesses around this one end too, or each would read on to the end in turn.
            if self.guess_failed.is_some() {
                self.guess_failed = Some(true);
                self.jump(u32::MAX);
            }
            return None;
        }
        let (start, problems, is_recovering) = (self.position, self.problems.len(), self.is_recovering);
        let (exprs, stmts) = (self.frame.code.exprs.len(), self.frame.code.stmts.len());
        let (outer, has_errors) = (self.guess_failed.replace(false), self.frame.has_errors);
        let result = guess(self);
        let has_error = self.problems[problems..].iter().any(|problem| problem.severity == Severity::Error);
        if std::mem::replace(&mut self.guess_failed, outer) == Some(false) && !has_error && result.is_some() {
            return result;
        }
        self.rewind(start);
        self.problems.truncate(problems);
        self.frame.code.exprs.truncate(exprs);
        self.frame.code.stmts.truncate(stmts);
        (self.is_recovering, self.frame.has_errors) = (is_recovering, has_errors);
        None
    }

    pub(super) fn rewind(&mut self, start: u32) {
        self.rereads_left = self.rereads_left.saturating_sub(self.position - start);
        self.position = start;
    }

    /// Parses earlier tokens again for another item, without repeating their problems.
    pub(super) fn reread<T: Default>(&mut self, start: u32, content: impl FnOnce(&mut Self) -> T) -> T {
        if self.rereads_left == 0 {
            return T::default();
        }
        let (resume, problems, is_recovering) = (self.position, self.problems.len(), self.is_recovering);
        self.position = start;
        let result = content(self);
        self.rewind(start);
        self.problems.truncate(problems);
        (self.position, self.is_recovering) = (resume, is_recovering);
        result
    }

    #[cold]
    pub(super) fn expected(&mut self, code: Code, what: &str) {
        self.syntax_error(code, |parser| match parser.unit.tokens.get(parser.position as usize) {
            None => format!("expected {what}, but the file ends"),
            Some(token) if token.kind == TokenKind::String => format!("expected {what}, but found a string"),
            Some(token) => format!("expected {what}, but found '{}'", token.text),
        });
    }

    /// The compiler reports it at the next token, which may be lines away, so the problem also says where it belongs.
    pub(super) fn expected_semicolon(&mut self) {
        let earlier = self.problems.len();
        self.expected(codes::EXPECTED_TOKEN, "';'");
        if let (Some(problem), Some(previous)) = (self.problems.get_mut(earlier), self.position.checked_sub(1)) {
            problem.missing = Some(Missing::Semicolon(self.unit.in_file(&self.unit.tokens[previous as usize])));
        }
    }

    /// An error at the current token, after which the parser has lost its way.
    pub(super) fn syntax_error(&mut self, code: Code, message: impl FnOnce(&Self) -> String) {
        if let Some(failed) = &mut self.guess_failed {
            *failed = true;
            return;
        }
        self.frame.has_errors = true;
        // A quote that is never closed has taken the rest of its line, and the lexer has said so.
        let nearby = self.unit.tokens.iter().skip(self.position.saturating_sub(1) as usize).take(2);
        let is_at_open_quote = nearby
            .filter(|token| token.flags.contains(Flags::FAULTY))
            .any(|token| matches!(token.kind, TokenKind::String | TokenKind::Character));
        if !self.is_recovering && self.last_error != Some(self.position) && !is_at_open_quote {
            // A guess that met the limit was undone, and this error is what came of that.
            let fault = match std::mem::take(&mut self.is_too_deep) {
                true => Fault::error(
                    codes::SYNTAX_ERROR,
                    format!("the code nests deeper than the limit of {MAX_DEPTH} levels"),
                ),
                false => Fault::error(code, message(self)),
            };
            self.report(self.position, fault);
        }
        (self.is_recovering, self.last_error) = (true, Some(self.position));
    }

    /// An error in code that is nevertheless understood.
    #[cold]
    pub(super) fn error(&mut self, token: u32, code: Code, message: impl Into<String>) {
        if !self.is_recovering {
            self.report(token, Fault::error(code, message));
        }
    }

    #[cold]
    pub(super) fn report(&mut self, token: u32, fault: Fault) {
        let problem = fault.at(self.unit.reported_location(token));
        let level = self.unit.warning_level(problem.code, token);
        self.problems.extend(apply_level(problem, level));
    }
}
