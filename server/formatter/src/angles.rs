//! Whether a `<` opens generic arguments. slangc looks the name up; one file's tokens allow only a guess.

use syntax::TokenKind;

use crate::piece::{Piece, next_code};

/// No list of generic arguments is longer, and a chain of comparisons must not take quadratic time.
const MAX_LOOKAHEAD: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Angle {
    Generic,
    Comparison,
    /// As in `a < b && c > d`. The number is the index of the `>`.
    Unsure(usize),
}

/// `less` is the index of a `<` that follows a name.
pub(crate) fn classify(pieces: &[Piece<'_>], less: usize) -> Angle {
    use TokenKind::*;
    let (mut angles, mut brackets) = (1_usize, 0_usize);
    let mut looks_like_expression = pieces[less].is_spaced() && pieces[less + 1].is_spaced();
    for (index, piece) in pieces.iter().enumerate().skip(less + 1).take(MAX_LOOKAHEAD) {
        match piece.token() {
            Some(Semicolon | OpenBrace | CloseBrace) => break,
            Some(OpenParen | OpenBracket) => brackets += 1,
            Some(CloseParen | CloseBracket) if brackets == 0 => break,
            Some(CloseParen | CloseBracket) => brackets -= 1,
            _ if brackets > 0 => {}
            Some(Less) => angles += 1,
            Some(Greater) if angles > 1 => angles -= 1,
            Some(Greater) => {
                let next = next_code(pieces, index).map(|next| &pieces[next]);
                if next.is_some_and(Piece::is_number) {
                    return Angle::Comparison;
                }
                let touches_operand = next.is_some_and(|next| next.is(Identifier) && !next.is_spaced());
                return if looks_like_expression || touches_operand { Angle::Unsure(index) } else { Angle::Generic };
            }
            Some(AmpAmp | PipePipe | Question | LessEqual) => looks_like_expression = true,
            _ => {}
        }
    }
    Angle::Comparison
}
