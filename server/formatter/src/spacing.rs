//! The space between two pieces of one line, alignment aside.

use syntax::TokenKind;

use crate::Source;
use crate::piece::{Kind, Piece};
use crate::protection::{Protection, is_in_capitals};
use crate::structure::Role;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spacing {
    Touching,
    Space,
    /// A space if the author wrote any.
    Either,
}

/// The number of spaces before a piece that does not start its line. None if the gap stays as it is.
pub(crate) fn width(source: &Source<'_>, index: usize) -> Option<usize> {
    let (left, right) = (&source.pieces[index - 1], &source.pieces[index]);
    let roles = (source.structure.roles[index - 1], source.structure.roles[index]);
    if source.protection[index] != Protection::None || roles.1 == Role::Assembly {
        return None;
    }
    let spacing = match (left.kind, right.kind) {
        (_, Kind::End) => Spacing::Touching,
        (_, Kind::LineComment) => return Some(right.gap_width.max(1)),
        (Kind::Code(left_kind), Kind::Code(right_kind)) => match by_role(left, right, roles) {
            _ if matches!(right_kind, TokenKind::Comma | TokenKind::Semicolon) => before_separator(left_kind),
            _ if matches!(left_kind, TokenKind::OpenParen | TokenKind::OpenBracket) => Spacing::Touching,
            _ if matches!(right_kind, TokenKind::CloseParen | TokenKind::CloseBracket) => before_separator(left_kind),
            Some(spacing) => spacing,
            None if roles.1 == Role::Annotation => before_annotation(&source.pieces[index + 1]),
            None => by_kind(left, left_kind, right_kind),
        },
        _ => return Some(right.gap_width),
    };
    Some(match spacing {
        Spacing::Touching => usize::from(right.is_spaced() && would_join(left, right)),
        Spacing::Space => 1,
        Spacing::Either => usize::from(right.is_spaced()),
    })
}

/// As `-` and `>` would.
fn would_join(left: &Piece<'_>, right: &Piece<'_>) -> bool {
    let lexed = syntax::lex([left.text, right.text].concat().into());
    usize::from(lexed.tokens()[0].range.len()) > left.text.len()
}

fn before_separator(left: TokenKind) -> Spacing {
    match left {
        // As in `for (int i = 0; ; )`, or where an operand is yet to be typed.
        TokenKind::Semicolon | TokenKind::Comma | TokenKind::Equal => Spacing::Either,
        _ => Spacing::Touching,
    }
}

fn by_role(left: &Piece<'_>, right: &Piece<'_>, roles: (Role, Role)) -> Option<Spacing> {
    let starts_operand = right.is(TokenKind::Identifier) || right.is(TokenKind::OpenParen) || right.is_number();
    Some(match roles {
        (Role::OpensList, _) | (_, Role::ClosesList) => Spacing::Either,
        (Role::OpensBody | Role::OpensBlock, Role::ClosesBlock) => Spacing::Either,
        (Role::OpensBody | Role::OpensBlock, _) | (_, Role::OpensBody | Role::OpensBlock | Role::ClosesBlock) => {
            Spacing::Space
        }
        (Role::Prefix, _) if starts_operand => Spacing::Touching,
        (Role::Prefix, _) => Spacing::Either,
        (Role::OpensGenerics, _) | (_, Role::OpensGenerics | Role::ClosesGenerics) if !right.is(TokenKind::Less) => {
            Spacing::Touching
        }
        (Role::Infix, _) | (_, Role::Infix) => Spacing::Space,
        (_, Role::Postfix | Role::EndsLabel) if !left.is_sign() && !left.is(TokenKind::Colon) => Spacing::Touching,
        (Role::EndsLabel | Role::Annotation | Role::EndsCondition, _) => Spacing::Space,
        (Role::Unsure, _) | (_, Role::Unsure) if !left.is(TokenKind::Comma) => Spacing::Either,
        (Role::Control | Role::Alternative, _) => Spacing::Space,
        _ => return None,
    })
}

fn by_kind(left: &Piece<'_>, left_kind: TokenKind, right_kind: TokenKind) -> Spacing {
    use TokenKind::*;
    match (left_kind, right_kind) {
        (Comma | Semicolon, _) => Spacing::Space,
        (Identifier, _) if matches!(left.text, "return" | "case" | "throw") => Spacing::Space,
        (Identifier, OpenParen) if !syntax::is_keyword(left.text) => Spacing::Touching,
        (Identifier | CloseParen | CloseBracket, Dot) | (Dot | ColonColon, Identifier) => Spacing::Touching,
        (CloseBrace | CloseBracket, Identifier) => Spacing::Space,
        _ => Spacing::Either,
    }
}

/// Both `x : T` and `x: T` are usual, so only `x:T` is changed, to the one that is usual for what follows the colon.
fn before_annotation(after_colon: &Piece<'_>) -> Spacing {
    let name = after_colon.text;
    let is_semantic = matches!(name, "register" | "packoffset") || name.starts_with("SV_") || is_in_capitals(name);
    if is_semantic && !after_colon.is_spaced() { Spacing::Space } else { Spacing::Either }
}
