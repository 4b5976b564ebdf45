//! The comment that documents a declaration.

use semantics::{Db, Def};

use crate::view::View;
use crate::{builtin_text, family};

/// The comment above a declaration or after it, or else that of its prototype or definition.
pub(crate) fn documentation(db: &dyn Db, def: Def) -> Option<String> {
    if def.is_builtin() {
        return builtin_text::documentation(db, def);
    }
    if let Some(comment) = own_comment(db, def) {
        return Some(comment);
    }
    family::redeclarations(db, def).into_iter().find_map(|other| own_comment(db, other))
}

fn own_comment(db: &dyn Db, def: Def) -> Option<String> {
    let source = View::of(db, def)?.source;
    let whole = def.place(db)?.whole;
    source.doc_comment(whole.start).or_else(|| source.trailing_doc_comment(whole.end.checked_sub(1)?))
}
