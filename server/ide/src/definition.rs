//! Go to definition, and to the definition of a value's type.

use itertools::Itertools;
use semantics::{Db, Def, Scope, TyKind};
use syntax::TextSize;
use syntax::ast::ItemKind;

use crate::names::{Meaning, spelled_name};
use crate::{Destination, Document, Navigation, builtin_text};

pub(crate) fn definition(document: Document<'_>, offset: TextSize) -> Option<Navigation> {
    let (db, named) = (document.db, document.named(offset)?);
    let callee = named.callee();
    let is_constructor = |meaning: &Meaning| meaning.def().is_some_and(|def| def.kind(db) == ItemKind::Constructor);
    let others = named.meanings.iter().copied().filter(|it| !is_constructor(&callee) && !is_constructor(it));
    let destinations = [callee].into_iter().chain(others).filter_map(|meaning| match meaning {
        Meaning::Def(target) if target.def.kind(db) == ItemKind::Function && !target.def.is_builtin() => {
            destination(db, Scope::of(db, target.def).definition(target.def))
        }
        Meaning::Def(target) => destination(db, target.def),
        _ => meaning.declaration(db).map(Destination::Source),
    });
    Navigation::new(named.range, destinations)
}

pub(crate) fn type_definition(document: Document<'_>, offset: TextSize) -> Option<Navigation> {
    let (db, named) = (document.db, document.named(offset)?);
    let parts = named.ty()?.walk().filter_map(|ty| match *ty.kind() {
        TyKind::Named(it) | TyKind::Associated(it) => Some((it.def, None)),
        TyKind::Scalar(scalar) => Some((semantics::scalar_def(scalar)?, None)),
        TyKind::Param(param) => {
            let index = param.owner.item(db).generics.iter().position(|it| it.name.name == param.name);
            Some((param.owner, index))
        }
        _ => None,
    });
    // Of `StructuredBuffer<Light>`, the user wants `Light`.
    let (builtin, own): (Vec<_>, Vec<_>) = parts.partition(|(def, _)| def.is_builtin());
    let shown = if own.is_empty() { builtin.get(..1)? } else { &own };
    let destinations = shown.iter().filter_map(|&(def, generic)| match generic {
        Some(index) => Meaning::Generic(def, index as u32).declaration(db).map(Destination::Source),
        None => destination(db, def),
    });
    Navigation::new(named.range, destinations)
}

pub(crate) fn destination(db: &dyn Db, def: Def) -> Option<Destination> {
    if def.is_builtin() { builtin_text::destination(db, def) } else { spelled_name(db, def).map(Destination::Source) }
}

impl Navigation {
    pub(crate) fn new(origin: syntax::TextRange, all: impl IntoIterator<Item = Destination>) -> Option<Navigation> {
        let destinations = all.into_iter().unique().collect_vec();
        (!destinations.is_empty()).then_some(Navigation { origin, destinations })
    }
}
