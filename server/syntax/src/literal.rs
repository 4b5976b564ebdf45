//! The values and types of literals.

use std::iter::Peekable;
use std::str::Chars;

use crate::ast::Scalar;
use crate::codes;
use crate::source::Fault;

/// A usable value, even when the literal is faulty.
pub(crate) type Decoded<T> = (T, Option<Fault>);

pub(crate) struct Digits<'a> {
    /// Absent if it does not fit.
    pub(crate) value: Option<u64>,
    radix: u32,
    suffix: &'a str,
}

pub(crate) fn digits(text: &str) -> Digits<'_> {
    let (radix, rest) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', b'0'..=b'9', ..] => (8, text),
        _ => (10, text),
    };
    let (digits, suffix) = split_while(rest, |c| c == '_' || c.is_digit(radix.max(10)));
    let value = digits
        .chars()
        .filter_map(|c| c.to_digit(16))
        .try_fold(0u64, |value, digit| value.checked_mul(radix.into())?.checked_add(digit.into()));
    Digits { value, radix, suffix }
}

fn split_while(text: &str, accepts: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !accepts(c)).unwrap_or(text.len()))
}

/// Whether a minus sign stands before a literal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Positive,
    Negative,
}

/// A decimal literal after a minus sign may be one greater than the largest value of its type.
pub(crate) fn integer(text: &str, sign: Sign) -> Decoded<(u64, Scalar)> {
    let Digits { value, radix, suffix } = digits(text);
    let Some(value) = value else {
        return (
            (u64::MAX, Scalar::UInt64),
            Some(Fault::error(codes::INTEGER_BEYOND_64_BITS, "this integer does not fit in 64 bits")),
        );
    };
    let width = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
    let (is_unsigned, is_decimal) = (width.is_some(), radix == 10);
    let candidates: &[Scalar] = match width.unwrap_or(suffix) {
        "" | "l" | "L" => &[Scalar::Int, Scalar::UInt, Scalar::Int64, Scalar::UInt64],
        "ll" | "LL" => &[Scalar::Int64, Scalar::UInt64],
        "z" | "Z" if !is_decimal && !is_unsigned => return ((value, Scalar::IntPtr), None),
        "z" | "Z" => &[Scalar::IntPtr, Scalar::UIntPtr],
        _ => {
            return (
                (value, Scalar::Int),
                Some(Fault::error(codes::GENERAL_ERROR, format!("'{suffix}' is not an integer suffix"))),
            );
        }
    };
    let fits = |scalar: &&Scalar| match scalar.is_signed() {
        true => !is_unsigned && value < (1 << (scalar.bits() - 1)) + u64::from(sign == Sign::Negative && is_decimal),
        false => (is_unsigned || !is_decimal) && value <= u64::MAX >> (64 - scalar.bits()),
    };
    match candidates.iter().find(fits) {
        Some(&scalar) => ((value, scalar), None),
        None => {
            let fault = Fault::warning(
                codes::INTEGER_BECOMES_UNSIGNED,
                "this integer is too large for a signed type, so it is unsigned",
            );
            ((value, candidates[candidates.len() - 1]), (value > 1 << 63).then_some(fault))
        }
    }
}

pub(crate) fn float(text: &str) -> Decoded<(f64, Scalar)> {
    let after_infinity = text.split_once('#').and_then(|(_, rest)| rest.strip_prefix("INF"));
    let (value, suffix) = if let Some(suffix) = after_infinity {
        (Some(f64::INFINITY), suffix)
    } else if let [b'0', b'x' | b'X', ..] = text.as_bytes() {
        hexadecimal_float(&text[2..])
    } else {
        let (number, suffix) = split_while(text, |c| matches!(c, '0'..='9' | 'e' | 'E' | '+' | '-' | '.'));
        (number.parse().ok(), suffix)
    };
    let scalar = match suffix {
        "" | "f" | "F" => Scalar::Float,
        "h" | "H" | "hf" | "HF" | "fh" | "FH" => Scalar::Half,
        "l" | "L" | "lf" | "LF" | "fl" | "FL" => Scalar::Double,
        _ => {
            let fault = Fault::error(codes::GENERAL_ERROR, format!("'{suffix}' is not a floating-point suffix"));
            return ((value.unwrap_or(0.0), Scalar::Float), Some(fault));
        }
    };
    let Some(value) = value else {
        return (
            (0.0, scalar),
            Some(Fault::error(codes::GENERAL_ERROR, format!("'{text}' is not a well-formed number"))),
        );
    };
    let (overflows, underflows) = match scalar {
        Scalar::Half => (value >= 65520.0, value <= 2f64.powi(-25)),
        Scalar::Float => ((value as f32).is_infinite(), value as f32 == 0.0),
        _ => (value.is_infinite(), false),
    };
    let fault = if overflows && after_infinity.is_none() {
        Some(Fault::warning(
            codes::FLOAT_BECOMES_INFINITY,
            format!("this number is too large for {}, and becomes infinity", scalar.name()),
        ))
    } else if underflows && value != 0.0 {
        Some(Fault::warning(
            codes::FLOAT_BECOMES_ZERO,
            format!("this number is too small for {}, and becomes zero", scalar.name()),
        ))
    } else {
        None
    };
    ((value, scalar), fault)
}

fn hexadecimal_float(text: &str) -> (Option<f64>, &str) {
    let (significand, rest) = split_while(text, |c| c.is_ascii_hexdigit() || c == '.');
    let (exponent, suffix) = match rest.strip_prefix(['p', 'P']) {
        Some(rest) => split_while(rest, |c| c.is_ascii_digit() || c == '+' || c == '-'),
        None => ("0", rest),
    };
    let fraction_digits = significand.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let whole =
        significand.chars().filter_map(|c| c.to_digit(16)).fold(0.0, |sum, digit| sum * 16.0 + f64::from(digit));
    // Scaled in two steps, since the whole factor may be out of range where the product is not.
    let scale = |power: f64| whole * (power / 2.0).floor().exp2() * (power / 2.0).ceil().exp2();
    let value = exponent.parse::<f64>().ok().map(|exponent| scale(exponent - 4.0 * fraction_digits as f64));
    (value.map(|value| if value.is_nan() { 0.0 } else { value }), suffix)
}

/// The text between the quotes, with escapes left alone, as a path is read.
pub(crate) fn unquoted(text: &str) -> &str {
    let (quote, rest) = text.split_at_checked(1).unwrap_or_default();
    rest.strip_suffix(quote).unwrap_or(rest)
}

pub(crate) fn string(text: &str) -> Decoded<String> {
    if let Some(raw) = text.strip_prefix("R\"") {
        let (delimiter, rest) = raw.split_once('(').unwrap_or_default();
        let content = rest.get(..rest.len().saturating_sub(delimiter.len() + 2)).unwrap_or(rest);
        return (content.replace("\r\n", "\n"), None);
    }
    let (mut bytes, mut fault) = (Vec::new(), None);
    let mut characters = unquoted(text).chars().peekable();
    while let Some(unit) = next_unit(&mut characters) {
        match unit {
            Ok(Unit::Byte(value)) => match u8::try_from(value) {
                Ok(byte) => bytes.push(byte),
                Err(_) => fault = Some(Fault::error(codes::ESCAPE_BEYOND_BYTE, "this escape does not fit in one byte")),
            },
            Ok(Unit::CodePoint(value)) => match char::from_u32(value) {
                Some(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                // The compiler encodes whatever four bytes of UTF-8 can hold (slang-char-encode.h).
                None if value < 1 << 21 => bytes.push(b'?'),
                None => {
                    fault = Some(Fault::error(
                        codes::ESCAPE_BEYOND_UNICODE,
                        "this escape is beyond the last Unicode character",
                    ))
                }
            },
            Err(error) => fault = Some(error),
        }
    }
    (String::from_utf8_lossy(&bytes).into_owned(), fault)
}

pub(crate) fn character(text: &str) -> Decoded<u64> {
    let mut characters = unquoted(text).chars().peekable();
    match (next_unit(&mut characters), characters.next()) {
        (Some(Ok(Unit::Byte(value) | Unit::CodePoint(value))), None) => (value.into(), None),
        (Some(Err(fault)), _) => (0, Some(fault)),
        _ => (0, Some(Fault::error(codes::CHARACTER_LITERAL_LENGTH, "single quotes must hold exactly one character"))),
    }
}

enum Unit {
    Byte(u32),
    CodePoint(u32),
}

fn next_unit(characters: &mut Peekable<Chars<'_>>) -> Option<Result<Unit, Fault>> {
    let first = characters.next()?;
    if first != '\\' {
        return Some(Ok(Unit::CodePoint(first.into())));
    }
    if characters.peek().is_some_and(|c| c.is_digit(8)) {
        return escape_digits(characters, 8, 3).0.map(|value| Ok(Unit::Byte(value)));
    }
    let letter = characters.next().unwrap_or(' ');
    let invalid = || Fault::error(codes::UNKNOWN_ESCAPE, format!("'\\{letter}' does not start a valid escape here"));
    let unit = if letter == 'x' { Unit::Byte } else { Unit::CodePoint };
    Some(match letter {
        'x' | 'u' if characters.next_if_eq(&'{').is_some() => {
            let (value, _) = escape_digits(characters, 16, usize::MAX);
            characters.next_if_eq(&'}').and(value).map(unit).ok_or_else(invalid)
        }
        'x' => escape_digits(characters, 16, usize::MAX).0.map(unit).ok_or_else(invalid),
        'u' | 'U' => {
            let wanted = if letter == 'u' { 4 } else { 8 };
            match escape_digits(characters, 16, wanted) {
                (Some(value), count) if count == wanted => Ok(unit(value)),
                _ => Err(Fault::error(
                    codes::ESCAPE_DIGIT_COUNT,
                    format!("'\\{letter}' takes exactly {wanted} hexadecimal digits"),
                )),
            }
        }
        '\'' | '"' | '\\' | '?' => Ok(unit(letter.into())),
        // In the order of their ASCII codes, which start at 7.
        _ => "abtnvfr".find(letter).map(|index| unit(7 + index as u32)).ok_or_else(invalid),
    })
}

/// The value, unless there is none or it overflows, and the number of digits.
fn escape_digits(characters: &mut Peekable<Chars<'_>>, radix: u32, most: usize) -> (Option<u32>, usize) {
    let digits: String = std::iter::from_fn(|| characters.next_if(|c| c.is_digit(radix))).take(most).collect();
    (u32::from_str_radix(&digits, radix).ok(), digits.len())
}

/// A string literal that [`string`] decodes to the text.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            _ if character.is_ascii_control() => quoted += &format!("\\{:03o}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
