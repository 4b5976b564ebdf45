//! Changing the type of a variable or a field, which takes knowing every use of it.

use semantics::ir::{NodeId, NodeKind};
use semantics::{Db, Def, Part, Site};
use syntax::Span;
use syntax::ast::ItemKind;

use super::Case;
use super::body::Body;
use crate::fallbacks::is_read_by_host;
use crate::fixes::source::Written;

/// The array or buffer of which a node is an element.
pub(super) fn container(body: &Body<'_>, node: NodeId) -> Option<NodeId> {
    let whole = body.whole(node)?;
    let ty = body.ir[whole].ty;
    let is_element = match body.ir[node].kind {
        NodeKind::Index => ty.as_array().is_some(),
        NodeKind::Deref => ty.as_pointer().is_none(),
        NodeKind::Call(_) => body.builtin(node).is_some() && ty.is_resource() && ty.as_texture().is_none(),
        _ => false,
    };
    is_element.then_some(whole)
}

/// The user's variable or field that a node is, or is an element of.
pub(super) fn holder(body: &Body<'_>, node: NodeId) -> Option<Def> {
    let base = std::iter::successors(Some(node), |&part| container(body, part)).last()?;
    let (NodeKind::Variable(holder) | NodeKind::Field(holder)) = body.ir[base].kind else { return None };
    (!holder.def.is_builtin()).then_some(holder.def)
}

/// The variable or field that the target refuses.
pub(super) fn refused_variable(case: Case<'_>) -> Option<Def> {
    let site = case.refusal.site;
    match case.refusal.node {
        Some(node) if site.part == Part::Body => holder(&Body::of(case.db, site.def)?, node),
        Some(_) => None,
        None => (site.def.kind(case.db) == ItemKind::Variable).then_some(site.def),
    }
}

/// The innermost element that is taken from a node, or else the node.
pub(super) fn element(body: &Body<'_>, mut node: NodeId) -> NodeId {
    while let Some(part) = body.parent(node).filter(|&part| container(body, part) == Some(node)) {
        node = part;
    }
    node
}

/// Every declaration of the program.
pub(super) fn declarations(case: Case<'_>) -> impl Iterator<Item = Def> {
    case.module.with_dependencies(case.db).into_iter().flat_map(move |module| module.defs(case.db))
}

/// Each function that uses a variable, a field or a function, with those uses. None if there may be others: outside a
/// function, in code with errors, or in text that the preprocessor skips.
pub(super) fn uses(case: Case<'_>, holder: Def) -> Option<Vec<(Body<'_>, Vec<NodeId>)>> {
    let (db, name) = (case.db, holder.name(case.db));
    let is_use = |kind| match kind {
        NodeKind::Variable(used) | NodeKind::Field(used) => used.def == holder,
        NodeKind::Call(callee) | NodeKind::Function(callee) => callee.target.def == holder,
        _ => false,
    };
    let units = case.module.with_dependencies(db).into_iter().flat_map(|module| module.units(db));
    for region in units.flat_map(|unit| &unit.preprocessed(db).inactive) {
        let text = &db.text(region.file)[region.range];
        let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        if text.contains(name.as_str()) && words.any(|word| name == word) {
            return None;
        }
    }
    let mut found = Vec::new();
    for def in declarations(case).filter(|&def| def != holder && tokens(db, def).any(|token| name == token)) {
        if def.header_ir(db).nodes.iter().any(|node| is_use(node.kind)) {
            return None;
        }
        if def.body(db).is_some() {
            let body = Body::of(db, def)?;
            let nodes: Vec<_> = body.nodes().filter(|&node| is_use(body.ir[node].kind)).collect();
            found.push((body, nodes));
        }
    }
    Some(found)
}

fn tokens(db: &dyn Db, def: Def) -> impl Iterator<Item = &'static str> {
    let place = def.origin(db).zip(def.place(db));
    let tokens = place.and_then(|((unit, _), place)| {
        unit.preprocessed(db).tokens.get(place.whole.start as usize..place.whole.end as usize)
    });
    tokens.unwrap_or_default().iter().map(|token| token.text.as_str())
}

/// The first word in the written type of a variable or a field that passes a test, with its generic arguments. None if
/// another declarator shares the type, if the variable has an initialiser, or if the host's C++ may read the field.
pub(super) fn type_name(db: &dyn Db, holder: Def, is_wanted: impl Fn(&str) -> bool) -> Option<Written<'_>> {
    let (item, whole) = (holder.item(db), holder.place(db)?.whole);
    let shares_type = |other: Def| {
        other != holder
            && other.origin(db).map(|it| it.0) == holder.origin(db).map(|it| it.0)
            && other.parent(db) == holder.parent(db)
            && other.place(db).is_some_and(|place| place.whole.start < whole.end && whole.start < place.whole.end)
    };
    let is_field = holder.parent(db).is_some_and(|parent| parent.kind(db) == ItemKind::Struct);
    if item.value.is_some() || holder.module.defs(db).any(shares_type) {
        return None;
    }
    let written = word_in_type(db, Site::new(holder, Part::Header, item.code[item.ty?].span), is_wanted)?;
    let is_shared = is_field && is_read_by_host(db, written.location.file);
    (!is_shared).then_some(written)
}

/// The first word of a type in a header that passes a test, with its generic arguments.
pub(super) fn word_in_type(db: &dyn Db, ty: Site, is_wanted: impl Fn(&str) -> bool) -> Option<Written<'_>> {
    let words: Vec<_> = tokens(db, ty.def).take(ty.span.end as usize).collect();
    let start = (ty.span.start as usize..words.len()).find(|&index| is_wanted(words[index]))?;
    let mut end = start + 1;
    if words.get(end) == Some(&"<") {
        end = words.iter().rposition(|word| word.starts_with('>'))? + 1;
    }
    Written::at(db, Site::new(ty.def, Part::Header, Span { start: start as u32, end: end as u32 }))
}
