//! The conditions of `#if`s, as formulas over macros whose values can be chosen.

use std::cmp::Ordering;
use std::fmt;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use syntax::{FileId, Name, RawToken, TextRange, TokenKind};

use crate::directive::Directive;

/// A condition that nests deeper is one opaque test.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Macro(Name),
    /// A test that no single macro decides, such as `HAS(fog)` or `0`, by its text. It can be made true or false.
    Opaque(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Undefined,
    Number(i64),
    /// Another macro, plus a number.
    Relative(Name, i64),
}

pub(crate) type Assignment = FxHashMap<Variable, Value>;

impl Value {
    fn plus(self, step: i64) -> Value {
        match self {
            Value::Undefined => Value::Number(step),
            Value::Number(number) => Value::Number(number.saturating_add(step)),
            Value::Relative(name, offset) => Value::Relative(name, offset + step),
        }
    }

    /// Values that rest on different macros are taken to differ. If they do not, a branch merely stays unseen.
    fn compare(self, other: Value) -> Ordering {
        match (self.plus(0), other.plus(0)) {
            (Value::Number(left), Value::Number(right)) => left.cmp(&right),
            (Value::Relative(first, left), Value::Relative(second, right)) if first == second => left.cmp(&right),
            _ => Ordering::Greater,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Undefined => formatter.write_str("0"),
            Value::Number(number) => write!(formatter, "{number}"),
            Value::Relative(name, 0) => write!(formatter, "{name}"),
            Value::Relative(name, offset) => write!(formatter, "({name} + ({offset}))"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Test(Test),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    Defined(Name),
    /// The macro stands in this order to the value.
    Compares(Name, Ordering, Value),
    Opaque(Name, TextRange),
}

impl Test {
    pub(crate) fn variable(self) -> Variable {
        match self {
            Test::Defined(name) | Test::Compares(name, ..) => Variable::Macro(name),
            Test::Opaque(text, _) => Variable::Opaque(text),
        }
    }

    /// A value of its variable that passes, and one that fails.
    pub(crate) fn telling_values(self) -> [Value; 2] {
        match self {
            Test::Defined(_) => [Value::Number(1), Value::Undefined],
            Test::Compares(_, Ordering::Equal, value) => [value, value.plus(1)],
            Test::Compares(_, order, value) => [value.plus(order as i64), value],
            Test::Opaque(..) => [Value::Number(1), Value::Number(0)],
        }
    }
}

impl Condition {
    pub(crate) fn of(directive: &Directive<'_>, file: FileId) -> Condition {
        match (directive.name.text.as_str(), directive.operands.as_slice()) {
            (_, []) | ("else", _) => Condition::All(Vec::new()),
            ("ifdef", [name, ..]) => Condition::Test(Test::Defined(name.text)),
            ("ifndef", [name, ..]) => Condition::Test(Test::Defined(name.text)).negated(),
            (_, tokens) => parse(tokens, file, 0),
        }
    }

    pub(crate) fn negated(self) -> Condition {
        Condition::Not(Box::new(self))
    }

    /// Fails with the first variable that it needs and that has no value.
    pub(crate) fn holds(&self, values: &Assignment) -> Result<bool, Variable> {
        match self {
            Condition::Not(inner) => Ok(!inner.holds(values)?),
            Condition::All(parts) => parts.iter().try_fold(true, |so_far, part| Ok(so_far && part.holds(values)?)),
            Condition::Any(parts) => parts.iter().try_fold(false, |so_far, part| Ok(so_far || part.holds(values)?)),
            Condition::Test(test) => {
                let value = *values.get(&test.variable()).ok_or(test.variable())?;
                Ok(match *test {
                    Test::Defined(_) => value != Value::Undefined,
                    Test::Compares(_, order, operand) => value.compare(operand) == order,
                    Test::Opaque(..) => value == Value::Number(1),
                })
            }
        }
    }

    pub(crate) fn tests(&self) -> Vec<Test> {
        match self {
            Condition::Not(inner) => inner.tests(),
            Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(Condition::tests).collect(),
            Condition::Test(test) => vec![*test],
        }
    }
}

/// `tokens` is not empty.
fn parse(tokens: &[&RawToken], file: FileId, depth: usize) -> Condition {
    use TokenKind::*;
    if depth > MAX_DEPTH {
        return opaque(tokens, file);
    }
    for (operator, join) in [(PipePipe, Condition::Any as fn(_) -> _), (AmpAmp, Condition::All)] {
        let parts = split_outside_parentheses(tokens, operator);
        if parts.len() > 1 && parts.iter().all(|part| !part.is_empty()) {
            return join(parts.into_iter().map(|part| parse(part, file, depth + 1)).collect());
        }
    }
    match tokens {
        [word, name] | [word, _, name, _]
            if word.text == "defined" && name.kind == Identifier && is_operand(tokens) =>
        {
            Condition::Test(Test::Defined(name.text))
        }
        [name] if name.kind == Identifier => {
            Condition::Test(Test::Compares(name.text, Ordering::Equal, Value::Number(0))).negated()
        }
        [bang, operand @ ..] if bang.kind == Bang && is_operand(operand) => parse(operand, file, depth + 1).negated(),
        [open, inner @ .., _] if open.kind == OpenParen && !inner.is_empty() && is_operand(tokens) => {
            parse(inner, file, depth + 1)
        }
        _ => comparison(tokens).unwrap_or_else(|| opaque(tokens, file)),
    }
}

fn split_outside_parentheses<'a>(tokens: &'a [&'a RawToken], separator: TokenKind) -> Vec<&'a [&'a RawToken]> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += i32::from(token.kind == TokenKind::OpenParen) - i32::from(token.kind == TokenKind::CloseParen);
        depth == 0 && token.kind == separator
    });
    parts.collect()
}

/// Whether there are tokens, and no binary operator stands outside their parentheses.
fn is_operand(tokens: &[&RawToken]) -> bool {
    let mut depth = 0;
    for token in tokens {
        match token.kind {
            TokenKind::OpenParen => depth += 1,
            TokenKind::CloseParen => depth -= 1,
            TokenKind::Identifier | TokenKind::Integer | TokenKind::Bang => {}
            _ if depth == 0 => return false,
            _ => {}
        }
    }
    !tokens.is_empty() && depth == 0
}

/// A macro beside a number or another macro, as in `QUALITY >= 2`.
fn comparison(tokens: &[&RawToken]) -> Option<Condition> {
    let [left, operator @ .., right] = tokens else { return None };
    let (order, is_negated) = match operator.iter().map(|token| token.text).join("").as_str() {
        "==" => (Ordering::Equal, false),
        "!=" => (Ordering::Equal, true),
        "<" => (Ordering::Less, false),
        ">=" => (Ordering::Less, true),
        ">" => (Ordering::Greater, false),
        "<=" => (Ordering::Greater, true),
        _ => return None,
    };
    let test = match (left.kind, right.kind) {
        (TokenKind::Identifier, TokenKind::Identifier) => {
            Test::Compares(left.text, order, Value::Relative(right.text, 0))
        }
        (TokenKind::Identifier, _) => Test::Compares(left.text, order, Value::Number(right.text.parse().ok()?)),
        (_, TokenKind::Identifier) => {
            Test::Compares(right.text, order.reverse(), Value::Number(left.text.parse().ok()?))
        }
        _ => return None,
    };
    Some(if is_negated { Condition::Test(test).negated() } else { Condition::Test(test) })
}

fn opaque(tokens: &[&RawToken], file: FileId) -> Condition {
    let range = tokens[0].range.cover(tokens[tokens.len() - 1].range);
    let mut text = tokens.iter().map(|token| token.text).join(" ");
    // One `#if 0` has nothing to do with another.
    if tokens.iter().all(|token| token.kind != TokenKind::Identifier) {
        text = format!("{file:?} {range:?}");
    }
    Condition::Test(Test::Opaque(Name::new(&text), range))
}
