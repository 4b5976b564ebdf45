//! Who calls a function, and what it calls.

use semantics::ir::NodeKind;
use semantics::{Db, Def, ModuleId, Part, Scope, Site};
use syntax::ast::ItemKind;
use syntax::{Location, TextSize};

use crate::family::{self, Identity};
use crate::kinds::is_callable;
use crate::names::spelled_name;
use crate::references::{reach, spellings};
use crate::view::View;
use crate::{Calls, Document, Symbol};

pub(crate) fn item(document: Document<'_>, offset: TextSize) -> Option<Symbol> {
    symbol(document.db, function(document, offset)?)
}

pub(crate) fn incoming(document: Document<'_>, offset: TextSize, roots: &[ModuleId]) -> Vec<Calls> {
    let db = document.db;
    let Some((def, named)) = function(document, offset).zip(document.named(offset)) else { return Vec::new() };
    let modules = reach(&named, roots);
    let family = family::for_references(db, &modules, def);
    let mut names = spellings(db, named.callee());
    names.extend((def.kind(db) == ItemKind::Subscript).then(|| syntax::name!("[")));
    let mut groups = Vec::new();
    for view in modules.iter().flat_map(|module| View::all(db, *module)) {
        for region in view.regions(&view.tokens_where(|token| names.contains(&token.text))) {
            let is_wanted = |callee: Def| Identity::of_def(db, callee).is_some_and(|it| family.contains(&it));
            for (_, location) in calls(db, region.def, region.part).filter(|(callee, _)| is_wanted(*callee)) {
                add(&mut groups, symbol(db, region.def), location);
            }
        }
    }
    groups
}

pub(crate) fn outgoing(document: Document<'_>, offset: TextSize) -> Vec<Calls> {
    let db = document.db;
    let Some(def) = function(document, offset) else { return Vec::new() };
    let bodies = [def].into_iter().chain(def.children(db).filter(|child| child.kind(db) == ItemKind::Accessor));
    let mut groups = Vec::new();
    for (callee, location) in bodies.flat_map(|body| calls(db, body, Part::Body)) {
        if !callee.is_builtin() {
            add(&mut groups, symbol(db, Scope::of(db, callee).definition(callee)), location);
        }
    }
    groups
}

/// What a macro declares stands in that macro's definition, where its name can be asked about again.
fn symbol(db: &dyn Db, def: Def) -> Option<Symbol> {
    let (symbol, Location { file, range }) = (crate::symbol::symbol(db, def)?, spelled_name(db, def)?);
    let is_spelled = (file, range) == (symbol.file, symbol.name_range);
    Some(if is_spelled { symbol } else { Symbol { file, range, name_range: range, ..symbol } })
}

fn function(document: Document<'_>, offset: TextSize) -> Option<Def> {
    let (db, def) = (document.db, document.named(offset)?.callee().def()?);
    let has_code = is_callable(def.kind(db)) || matches!(def.kind(db), ItemKind::Property | ItemKind::Accessor);
    (has_code && !def.is_builtin()).then(|| Scope::of(db, def).definition(def))
}

fn calls(db: &dyn Db, def: Def, part: Part) -> impl Iterator<Item = (Def, Location)> {
    def.ir(db, part).nodes.iter().filter_map(move |node| {
        let (callee, span) = match node.kind {
            NodeKind::Call(it) | NodeKind::DerivativeCall(_, it) | NodeKind::Function(it) => {
                (it.target.def, it.written_name().unwrap_or(node.span))
            }
            NodeKind::Property(property) => (property.def, syntax::Span::token(node.anchor)),
            NodeKind::Convert { via: Some(constructor), .. } => (constructor.def, node.span),
            _ => return None,
        };
        let (site, source) = (Site::new(def, part, span), View::of(db, def)?.source);
        let own = spelled_name(db, def)?;
        // In a function that a macro declares, the calls are in the macro too.
        let is_in_macro = def.name_location(db) != Some(own);
        let location = if is_in_macro { source.spelling(site.base(db)? + span.start) } else { site.location(db)? };
        (location.file == own.file).then_some((callee, location))
    })
}

fn add(groups: &mut Vec<Calls>, other: Option<Symbol>, call: Location) {
    let Some(other) = other else { return };
    match groups.iter_mut().find(|group| group.other == other) {
        Some(group) if group.ranges.contains(&call.range) => {}
        Some(group) => group.ranges.push(call.range),
        None => groups.push(Calls { other, ranges: vec![call.range] }),
    }
}
