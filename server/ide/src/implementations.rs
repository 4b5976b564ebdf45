//! Go to implementation: from an interface or a base to its types, and from a requirement to its members.

use semantics::{Def, ModuleId, Scope};
use syntax::TextSize;
use syntax::ast::ItemKind;

use crate::definition::destination;
use crate::family::{self, Identity};
use crate::view::modules;
use crate::{Document, Navigation};

pub(crate) fn implementations(document: Document<'_>, offset: TextSize, roots: &[ModuleId]) -> Option<Navigation> {
    let (db, named) = (document.db, document.named(offset)?);
    let def = named.meanings[0].def()?;
    let is_wanted = |other: Def| Identity::of_def(db, other) == Identity::of_def(db, def);
    let modules = modules(db, [document.module].into_iter().chain(roots.iter().copied()));
    let found: Vec<Def> = if matches!(def.kind(db), ItemKind::Interface | ItemKind::Struct | ItemKind::Class) {
        let derives = |derived: &Def| {
            let scope = Scope::of(db, *derived);
            scope.bases(*derived).iter().any(|base| scope.facets(*base).iter().any(|facet| is_wanted(facet.owner.def)))
        };
        family::derived_types(db, &modules).filter(derives).collect()
    } else {
        let links = family::implementations(db, &modules, def.name(db)).into_iter();
        links.filter(|link| link.is_chosen && is_wanted(link.requirement)).map(|link| link.member).collect()
    };
    Navigation::new(named.range, found.into_iter().filter_map(|def| destination(db, def)))
}
