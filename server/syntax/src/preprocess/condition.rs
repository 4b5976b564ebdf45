//! The conditions of `#if` and `#elif`, which the compiler evaluates in 32 signed bits.

use super::expand::ListKind;
use super::{Line, Preprocessor, Token};
use crate::source::Fault;
use crate::token::Flags;
use crate::{Code, Location, Missing, TokenKind, codes, literal};

const MAX_DEPTH: u32 = 256;

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, line: &Line) -> bool {
        let line = self.expanded_line(line, ListKind::Condition);
        let mut evaluator = Evaluator { preprocessor: self, line };
        let Some(value) = evaluator.binary(0, 0) else { return false };
        if !evaluator.line.rest().is_empty() {
            evaluator.fail(codes::TEXT_AFTER_DIRECTIVE, "expected an operator or the end of the condition");
        }
        value != 0
    }
}

/// Its methods give nothing once they have reported an error.
struct Evaluator<'a, 'b> {
    preprocessor: &'a mut Preprocessor<'b>,
    line: Line,
}

impl Evaluator<'_, '_> {
    fn fail(&mut self, code: Code, message: &str) -> Option<i32> {
        self.preprocessor.error(self.line.here(), code, message);
        None
    }

    /// The next operator, its number of tokens and its precedence.
    fn operator(&self) -> Option<(&'static str, usize, u8)> {
        let (text, length) = match self.line.rest() {
            [first, second, ..] if first.flags.contains(Flags::JOINT) => {
                (if second.kind == TokenKind::Greater { ">>" } else { ">=" }, 2)
            }
            tokens => (tokens.first()?.kind.punctuation()?, 1),
        };
        let precedence = match text {
            "||" => 1,
            "&&" => 2,
            // The compiler binds `|` tighter than `^` here, unlike in code.
            "^" => 3,
            "|" => 4,
            "&" => 5,
            "==" | "!=" => 6,
            "<" | ">" | "<=" | ">=" => 7,
            "<<" | ">>" => 8,
            "+" | "-" => 9,
            "*" | "/" | "%" => 10,
            _ => return None,
        };
        Some((text, length, precedence))
    }

    fn binary(&mut self, outer_precedence: u8, depth: u32) -> Option<i32> {
        let mut left = self.unary(depth)?;
        while let Some((operator, length, precedence)) = self.operator().filter(|found| found.2 > outer_precedence) {
            let location = self.line.here();
            self.line.tokens.nth(length - 1);
            let right = self.binary(precedence, depth + 1)?;
            left = self.apply(operator, location, left, right);
        }
        Some(left)
    }

    fn apply(&mut self, operator: &str, location: Location, left: i32, right: i32) -> i32 {
        match operator {
            "/" | "%" if right == 0 => {
                self.preprocessor.error(location, codes::CONDITION_DIVIDES_BY_ZERO, "the condition divides by zero");
                0
            }
            "/" => left.wrapping_div(right),
            "%" => left.wrapping_rem(right),
            "*" => left.wrapping_mul(right),
            "+" => left.wrapping_add(right),
            "-" => left.wrapping_sub(right),
            "<<" => left.wrapping_shl(right as u32),
            ">>" => left.wrapping_shr(right as u32),
            "&" => left & right,
            "|" => left | right,
            "^" => left ^ right,
            "<" => (left < right).into(),
            ">" => (left > right).into(),
            "<=" => (left <= right).into(),
            ">=" => (left >= right).into(),
            "==" => (left == right).into(),
            "!=" => (left != right).into(),
            "&&" => (left != 0 && right != 0).into(),
            _ => (left != 0 || right != 0).into(),
        }
    }

    fn unary(&mut self, depth: u32) -> Option<i32> {
        use TokenKind::*;
        if depth > MAX_DEPTH {
            return self.fail(
                codes::MALFORMED_CONDITION,
                &format!("the condition nests deeper than the limit of {MAX_DEPTH}"),
            );
        }
        let starts = [Minus, Bang, Tilde, OpenParen, Integer, Identifier];
        let Some(token) = starts.into_iter().find_map(|kind| self.line.eat(kind)) else {
            return self.fail(codes::MALFORMED_CONDITION, "expected an integer, a name or '(' in the condition");
        };
        match token.kind {
            Minus => self.unary(depth + 1).map(i32::wrapping_neg),
            Bang => self.unary(depth + 1).map(|value| (value == 0).into()),
            Tilde => self.unary(depth + 1).map(|value| !value),
            Integer => {
                // The compiler knows only decimal and hexadecimal here, so `010` is ten.
                let is_hexadecimal = token.text.starts_with("0x") || token.text.starts_with("0X");
                let text = if is_hexadecimal { &token.text } else { token.text.trim_start_matches('0') };
                Some(literal::digits(text).value.unwrap_or(u64::MAX) as i32)
            }
            OpenParen => {
                let value = self.binary(0, depth + 1)?;
                self.line
                    .eat(CloseParen)
                    .map(|_| value)
                    .or_else(|| self.fail(codes::UNCLOSED_CONDITION, "expected ')' in the condition"))
            }
            _ => self.name(&token),
        }
    }

    fn name(&mut self, token: &Token) -> Option<i32> {
        if !matches!(&*token.text, "defined" | "__has_feature") {
            let message = format!("'{}' is not a macro, so it counts as 0", token.text);
            let fault = Fault::warning(codes::UNDEFINED_IN_CONDITION, message).lacking(Missing::Name(token.text));
            self.preprocessor.report(token.spelling, fault);
            return Some(0);
        }
        let has_parentheses = self.line.eat(TokenKind::OpenParen).is_some();
        let Some(operand) = self.line.eat(TokenKind::Identifier) else {
            return self.fail(codes::MALFORMED_DEFINED, &format!("expected a name after '{}'", token.text));
        };
        if has_parentheses && self.line.eat(TokenKind::CloseParen).is_none() {
            return self.fail(codes::MALFORMED_DEFINED, &format!("expected ')' after '{}'", operand.text));
        }
        Some(match &*token.text {
            "defined" => self.preprocessor.use_macro(&operand).is_some().into(),
            _ => (operand.text == "hlsl_vk_buffer_pointer").into(),
        })
    }
}
