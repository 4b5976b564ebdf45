//! The types that would suit the expression that is being typed.

use semantics::{Def, Scope, Ty};
use syntax::{RawToken, TextSize, TokenKind};

use crate::Document;
use crate::calls::Call;
use crate::kinds::is_callable;
use crate::raw::{backwards, openers};
use crate::view::View;

/// `start` is that of the word at the cursor, and `owner` the declaration around it.
pub(super) fn types(document: Document<'_>, view: View<'_>, owner: Option<Def>, start: TextSize) -> Vec<Ty> {
    let before = document.raw_before(start).unwrap_or_default();
    let mut tokens = backwards(before);
    let mut previous = tokens.next();
    // In `x = a.b.c`, it is `c` that must suit `x`.
    while previous.is_some_and(|token| matches!(token.kind, TokenKind::Dot | TokenKind::ColonColon)) {
        previous = tokens.nth(1);
    }
    let mut types = match previous.map_or("", |token| token.text.as_str()) {
        "=" | "+=" | "-=" | "*=" | "/=" | "|=" | "&=" | "==" | "!=" => {
            Vec::from_iter(tokens.next().and_then(|left| named_type(document, left)))
        }
        "return" => Vec::from_iter(owner.and_then(|owner| result_type(view, owner))),
        "(" | "," => argument_types(document, view, before, start).unwrap_or_default(),
        _ => Vec::new(),
    };
    types.retain(|ty| !ty.has_errors());
    types
}

fn named_type(document: Document<'_>, token: &RawToken) -> Option<Ty> {
    if token.kind != TokenKind::Identifier {
        return None;
    }
    document.named(token.range.start())?.ty()
}

fn result_type(view: View<'_>, owner: Def) -> Option<Ty> {
    is_callable(owner.kind(view.db)).then(|| Scope::of(view.db, owner).signature(owner).result)
}

fn argument_types(document: Document<'_>, view: View<'_>, before: &[RawToken], start: TextSize) -> Option<Vec<Ty>> {
    let opener = openers(before).next()?;
    Some(Call::at(document, view, opener, start)?.expected_types())
}
