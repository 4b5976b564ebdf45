//! Exposing a declaration that its user cannot see.

use portability::Fix;
use semantics::{Db, Def, Visibility};
use syntax::{Location, TextRange, TokenKind};

use crate::Edit;
use crate::view::View;

pub(super) fn fix(db: &dyn Db, def: Def) -> Option<Fix> {
    // A member may not be more visible than its type.
    let word = match def.parent(db).map_or(Visibility::Public, |parent| parent.visibility(db)) {
        Visibility::Public => "public",
        Visibility::Internal if def.visibility(db) == Visibility::Private => "internal",
        Visibility::Internal | Visibility::Private => return None,
    };
    let (view, start) = (View::of(db, def)?, def.place(db)?.whole.start);
    let mut depth = 0;
    let is_outside_attributes = |token: &u32| {
        let kind = view.kind(*token);
        depth += i32::from(kind == TokenKind::OpenBracket) - i32::from(kind == TokenKind::CloseBracket);
        depth == 0 && kind != TokenKind::CloseBracket
    };
    let words: Vec<u32> = (start..=start + def.name_site(db).span.start).filter(is_outside_attributes).collect();
    let written = words.iter().find(|token| matches!(view.name(**token).as_str(), "private" | "internal"));
    let token = *written.or(words.first())?;
    if view.source.tokens.get(token as usize)?.is_from_replacement() {
        return None;
    }
    let location = view.source.spelling(token);
    let edit = match written {
        Some(_) => Edit { location, text: word.to_owned() },
        None => {
            let location = Location { range: TextRange::empty(location.range.start()), ..location };
            Edit { location, text: format!("{word} ") }
        }
    };
    Some(Fix { title: format!("Make `{}` {word}", def.name(db)), exact: false, edits: vec![edit] })
}
