//! The roles of operators, and the brackets within a statement.

use syntax::TokenKind;

use super::scope::{Form, ScopeKind};
use super::{Analyser, Role};
use crate::angles::{self, Angle};
use crate::piece::next_code;

/// Words after which an operand starts.
const OPERATOR_WORDS: &[&str] = &["return", "case", "throw", "try", "no_diff", "is", "as", "expand", "each"];

impl Analyser<'_> {
    /// Whether the code so far cannot end here.
    pub(super) fn expects_operand(&self) -> bool {
        use TokenKind::*;
        let Some((previous, role)) = self.previous() else { return false };
        match previous.token() {
            _ if matches!(role, Role::Prefix | Role::Infix | Role::Annotation | Role::OpensGenerics) => true,
            Some(Comma | Dot | ColonColon | Arrow | OpenParen | OpenBracket) => true,
            Some(Identifier) => matches!(previous.text, "return" | "throw" | "where" | "throws"),
            Some(Greater) => false,
            _ => role == Role::Unsure,
        }
    }

    fn follows_operand(&self) -> bool {
        use TokenKind::*;
        let Some((previous, role)) = self.previous() else { return false };
        match previous.token() {
            Some(Identifier) => role == Role::Plain && !OPERATOR_WORDS.contains(&previous.text),
            Some(Integer | Float | String | Character | CloseParen | CloseBracket) => role == Role::Plain,
            _ => matches!(role, Role::Postfix | Role::ClosesGenerics | Role::ClosesList),
        }
    }

    /// Whether the last tokens are a name in parentheses, and no call.
    fn may_follow_cast(&self) -> bool {
        use TokenKind::*;
        let Some(closer) = self.state.previous else { return false };
        if !self.pieces[closer].is(CloseParen) {
            return false;
        }
        for index in (0..closer).rev() {
            let is_in_type = matches!(self.roles[index], Role::OpensGenerics | Role::ClosesGenerics | Role::Unsure);
            match self.pieces[index].token() {
                Some(OpenParen) => {
                    let callee = index.checked_sub(1).map(|callee| &self.pieces[callee]);
                    return !callee.is_some_and(|it| it.is(Identifier) && !OPERATOR_WORDS.contains(&it.text));
                }
                Some(Identifier | Integer | Comma | Dot | ColonColon) => {}
                _ if is_in_type => {}
                _ => return false,
            }
        }
        false
    }

    /// Gives a token its role, and opens or closes the scope that it delimits.
    pub(super) fn classify(&mut self, index: usize, kind: TokenKind) {
        use TokenKind::*;
        let names_operator = self.previous().is_some_and(|(previous, _)| previous.text == "operator");
        let continues_greater = self.previous_is(Greater) && !self.pieces[index].is_spaced();
        let role = match kind {
            OpenParen | OpenBracket => return self.open_bracket(index, kind),
            Identifier => {
                let follows_type = self.follows_operand() && !self.previous_is(CloseBracket);
                let is_first = self.scope().statement.start == Some(index);
                self.scope_mut().statement.is_declaration |= follows_type && !is_first;
                return;
            }
            _ if names_operator => Role::Unsure,
            Greater if self.scope().kind == ScopeKind::Generics => {
                self.close(index);
                Role::ClosesGenerics
            }
            Greater | Equal if continues_greater && self.roles[index - 1] != Role::ClosesGenerics => {
                self.roles[index - 1]
            }
            Greater if self.scope().unsure_greater == Some(index) => Role::Unsure,
            Less => self.less(index),
            Equal | PlusEqual | MinusEqual | StarEqual | SlashEqual | PercentEqual | AmpEqual | PipeEqual
            | CaretEqual | LessLessEqual => {
                self.scope_mut().statement.is_expression = true;
                Role::Infix
            }
            Question => {
                self.scope_mut().statement.open_questions += 1;
                Role::Infix
            }
            Colon => self.colon(index),
            Greater | LessEqual | LessLess | EqualEqual | BangEqual | AmpAmp | PipePipe | Slash | Percent | Pipe
            | Caret | FatArrow => Role::Infix,
            Bang | Tilde => Role::Prefix,
            PlusPlus | MinusMinus | Plus | Minus | Star | Amp => self.prefix_or_not(index, kind),
            _ => Role::Plain,
        };
        self.roles[index] = role;
    }

    fn open_bracket(&mut self, index: usize, bracket: TokenKind) {
        let outer = &self.scope().statement;
        let is_condition = matches!(outer.form, Form::Control(_));
        let holds_parameters = bracket == TokenKind::OpenParen && outer.is_declaration && !outer.is_expression;
        self.open(if is_condition { ScopeKind::Condition } else { ScopeKind::Brackets }, index, index);
        self.scope_mut().statement.is_expression = !holds_parameters;
    }

    fn less(&mut self, index: usize) -> Role {
        if !self.previous_is(TokenKind::Identifier) {
            return if self.follows_operand() { Role::Infix } else { Role::Unsure };
        }
        match angles::classify(self.pieces, index) {
            Angle::Comparison => Role::Infix,
            Angle::Generic => {
                self.open(ScopeKind::Generics, index, index);
                Role::OpensGenerics
            }
            Angle::Unsure(greater) => {
                self.scope_mut().unsure_greater = Some(greater);
                Role::Unsure
            }
        }
    }

    fn colon(&mut self, index: usize) -> Role {
        if self.scope().statement.open_questions > 0 {
            self.scope_mut().statement.open_questions -= 1;
            return Role::Infix;
        }
        if self.scope().kind.holds_statements() && self.colon_ends_label(index) {
            self.scope_mut().statement = Default::default();
            return Role::EndsLabel;
        }
        Role::Annotation
    }

    /// For the operators that can stand before an operand as well as after one.
    fn prefix_or_not(&self, index: usize, kind: TokenKind) -> Role {
        use TokenKind::*;
        if self.previous().is_some_and(|(_, role)| role == Role::Unsure) || self.may_follow_cast() {
            return Role::Unsure;
        }
        if !self.follows_operand() {
            return Role::Prefix;
        }
        match kind {
            PlusPlus | MinusMinus => Role::Postfix,
            Star | Amp if self.may_be_in_type(index) => Role::Unsure,
            _ => Role::Infix,
        }
    }

    /// Whether a `*` or `&` after an operand may make a pointer type.
    fn may_be_in_type(&self, index: usize) -> bool {
        use TokenKind::*;
        if !self.previous_is(Identifier) && !self.previous_is(Greater) {
            return false;
        }
        let Some(next) = next_code(self.pieces, index).map(|next| &self.pieces[next]) else { return true };
        if next.is_number() || next.is_sign() {
            return false;
        }
        let starts_operand = next.is(Identifier) || next.is(OpenParen);
        let is_evenly_spaced = self.pieces[index].is_spaced() == next.is_spaced();
        !(self.scope().statement.is_expression && starts_operand && is_evenly_spaced)
    }
}
