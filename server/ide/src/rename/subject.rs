//! What the cursor asks to rename, even in code that the preprocessor skips.

use edits::{Conditional, Draft, Scenario, describe};
use itertools::Itertools;
use semantics::{Db, Def};
use syntax::ast::ItemKind;
use syntax::{Location, Name, TextSize};

use crate::data::refuse;
use crate::kinds::{is_identifier, is_member};
use crate::names::{Meaning, Named};
use crate::references::spellings;
use crate::view::View;
use crate::{Document, Refusal};

pub(super) struct Subject {
    /// Under the cursor.
    pub(super) token: Location,
    pub(super) declaration: Location,
    pub(super) name: Name,
    /// The texts of the tokens that can stand for it.
    pub(super) spellings: Vec<Name>,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Macro,
    /// A variable or parameter, which can be named only in this declaration.
    Local {
        owner: Location,
    },
    Member,
    /// At the top level, or in a namespace.
    Global,
}

impl Subject {
    pub(super) fn at(document: Document<'_>, offset: TextSize) -> Result<Subject, Refusal> {
        if let Some(named) = document.named(offset) {
            return Subject::of(document, &named);
        }
        match Subject::in_skipped_code(document, offset) {
            Some(subject) => subject,
            None => refuse!("There is no name here that could be resolved."),
        }
    }

    fn in_skipped_code(document: Document<'_>, offset: TextSize) -> Option<Result<Subject, Refusal>> {
        let (db, token) = (document.db, document.at(document.raw_at(offset)?.range));
        let conditionals = Conditional::all_in(db, document.file).into_iter();
        let around = conditionals.filter(|it| it.location.range.contains_range(token.range)).collect_vec();
        let mut draft = Draft::new(db, &[]);
        for scenario in Scenario::covering(db, &around, &[]) {
            draft.set_edits(&scenario.edits);
            let (here, module) = (draft.location(token), draft.module(document.program()));
            let turned_on = Document { db: draft.db(), file: here.file, module, ..document };
            match turned_on.named(here.range.start()).map(|named| Subject::of(turned_on, &named)) {
                Some(Ok(subject)) => return subject.in_original(&draft).map(Ok),
                Some(Err(refusal)) => return Some(Err(refusal)),
                None => {}
            }
        }
        None
    }

    fn in_original(self, draft: &Draft<'_>) -> Option<Subject> {
        let kind = match self.kind {
            Kind::Local { owner } => Kind::Local { owner: draft.original_location(owner)? },
            other => other,
        };
        let (token, declaration) = (draft.original_location(self.token)?, draft.original_location(self.declaration)?);
        Some(Subject { token, declaration, kind, ..self })
    }

    fn of(document: Document<'_>, named: &Named<'_>) -> Result<Subject, Refusal> {
        let (db, meaning) = (document.db, named.meanings[0]);
        let (written, name) = (&document.text()[named.range], meaning.name(db));
        let kind = match meaning {
            Meaning::File(_) => refuse!("A macro builds this path: move the file instead."),
            Meaning::Def(target) if !is_identifier(&name) || is_named_by_keyword(target.def.kind(db)) => {
                refuse!("`{written}` is named by the language.")
            }
            Meaning::Def(target) if is_member(db, target.def) => Some(Kind::Member),
            Meaning::Def(_) => Some(Kind::Global),
            Meaning::Macro(..) if meaning.declaration(db).is_none() => {
                refuse!("`{written}` is defined by the settings or by the compiler.")
            }
            Meaning::Macro(..) => Some(Kind::Macro),
            Meaning::Local(region, _) => local_of(db, region.def),
            Meaning::Param(owner, _) | Meaning::Generic(owner, _) => local_of(db, owner),
            Meaning::Capability(_) | Meaning::Value(_) => None,
        };
        let (Some(kind), Some(declaration)) = (kind, meaning.declaration(db)) else {
            refuse!("`{written}` is built into the language.")
        };
        if db.text(declaration.file)[declaration.range] != *name {
            refuse!("A macro builds the name `{name}`, at {}.", describe(db, declaration));
        }
        Ok(Subject { token: document.at(named.range), declaration, name, spellings: spellings(db, meaning), kind })
    }
}

fn local_of(db: &dyn Db, owner: Def) -> Option<Kind> {
    Some(Kind::Local { owner: View::of(db, owner)?.source.location(owner.place(db)?.whole) })
}

fn is_named_by_keyword(kind: ItemKind) -> bool {
    use ItemKind::*;
    matches!(kind, Constructor | Subscript | Accessor | Extension | FunctionExtension)
}
