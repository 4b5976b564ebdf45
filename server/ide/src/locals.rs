//! The names that are nearer than any declaration: locals, parameters and generic parameters.

use semantics::Db;
use semantics::ir::{LocalId, LocalKind};

use crate::names::Meaning;
use crate::view::Region;

/// Those that can be named at a token, innermost first.
pub(crate) fn in_scope(db: &dyn Db, region: Region, token: u32) -> Vec<Meaning> {
    let locals = (0..region.ir(db).locals.len() as u32).rev().map(|id| (LocalId(id), &region.ir(db)[LocalId(id)]));
    let visible = locals.filter_map(|(id, local)| match local.kind {
        LocalKind::Param(..) => None,
        LocalKind::Implicit => Some(Meaning::Value(local.name)),
        _ => local.scope.shifted(region.base).contains(token).then_some(Meaning::Local(region, id)),
    });
    let declared = region.def.ancestors(db).flat_map(|def| {
        let item = def.item(db);
        let params = (0..item.params.len() as u32).map(move |index| Meaning::Param(def, index));
        params.chain((0..item.generics.len() as u32).map(move |index| Meaning::Generic(def, index)))
    });
    visible.chain(declared).collect()
}
