//! What `[require]` and `[shader]` declare.

use capabilities::{Capability, CapabilitySet, Stage};
use semantics::{Db, Def, DefKey, ModuleId, Part, Site};
use syntax::Name;
use syntax::ast::{Attribute, AttributeStyle, ExprId, ExprKind, Item, ItemKind, Literal};

pub(crate) fn require_attributes(item: &Item) -> impl Iterator<Item = &Attribute> {
    let attributes = item.decorations.attributes.iter();
    attributes.filter(|attribute| attribute.style == AttributeStyle::Bracket && attribute.name == "require")
}

pub(crate) fn shader_attribute(item: &Item) -> Option<&Attribute> {
    item.decorations.attribute("shader").or_else(|| item.decorations.attribute("Shader"))
}

pub(crate) fn attribute_site(def: Def, attribute: &Attribute) -> Site {
    Site { anchor: attribute.name_span.start, ..Site::new(def, Part::Header, attribute.span) }
}

pub(crate) fn argument_name(item: &Item, argument: ExprId) -> Option<Name> {
    match item.code[argument].kind {
        ExprKind::Name(name) => Some(name),
        _ => None,
    }
}

/// An argument that is written in quotes, or as a bare name.
pub(crate) fn argument_text(item: &Item, argument: ExprId) -> Option<Name> {
    match item.code[argument].kind {
        ExprKind::Name(text) | ExprKind::Literal(Literal::String(text)) => Some(text),
        _ => None,
    }
}

/// The text between the quotes of `[shader("…")]`.
pub(crate) fn shader_argument(item: &Item) -> Option<Name> {
    match item.code[*shader_attribute(item)?.args.first()?].kind {
        ExprKind::Literal(Literal::String(text)) => Some(text),
        _ => None,
    }
}

pub(crate) fn shader_stage(item: &Item) -> Option<Stage> {
    Capability::named(&shader_argument(item)?)?.entry_point_stage()
}

/// Arguments that name no capability count for nothing.
pub(crate) fn attribute_set(item: &Item, attribute: &Attribute) -> CapabilitySet {
    let capability = |&argument: &ExprId| Capability::named(&argument_name(item, argument)?);
    CapabilitySet::all_of(attribute.args.iter().filter_map(capability))
}

/// The union of a declaration's own `[require]` attributes; invalid if the first is.
pub(crate) fn own_require(item: &Item) -> CapabilitySet {
    let sets = require_attributes(item).map(|attribute| attribute_set(item, attribute));
    sets.reduce(CapabilitySet::union).unwrap_or_default()
}

pub(crate) fn declared(db: &dyn Db, def: Def) -> CapabilitySet {
    declared_with(db, def, own_require(def.item(db)))
}

/// The declared set, if the declaration's own `[require]` attributes came to `own`.
pub(crate) fn declared_with(db: &dyn Db, def: Def, own: CapabilitySet) -> CapabilitySet {
    let item = def.item(db);
    let wide_indexing =
        item.decorations.attribute("Shader64BitIndexing").and_then(|_| Capability::named("spvShader64BitIndexingEXT"));
    // A union leaves out an invalid side.
    let mut set = CapabilitySet::EMPTY.union(own).union(CapabilitySet::all_of(wide_indexing));
    for outer in enclosing(db, def) {
        // A type has already been joined with what encloses it.
        if is_type(outer.kind(db)) {
            set = set.soft_join(declared(db, outer));
            break;
        }
        set = set.soft_join(own_require(outer.item(db)));
    }
    match shader_stage(item) {
        Some(stage) if !set.is_empty() => set.join(stage.set()),
        _ => set,
    }
}

/// The declarations whose attributes apply to `def` too, innermost first: its parents, then `module name;`.
pub(crate) fn enclosing(db: &dyn Db, def: Def) -> impl Iterator<Item = Def> {
    let header = std::iter::once_with(move || module_header(db, def.module)).flatten();
    def.ancestors(db).skip(1).chain(header.filter(move |header| *header != def))
}

fn is_type(kind: ItemKind) -> bool {
    kind == ItemKind::Extension || is_aggregate(kind)
}

pub(crate) fn is_aggregate(kind: ItemKind) -> bool {
    matches!(kind, ItemKind::Struct | ItemKind::Class | ItemKind::Interface | ItemKind::Enum)
}

fn module_header(db: &dyn Db, module: ModuleId) -> Option<Def> {
    #[salsa::tracked(returns(copy))]
    fn module_header(db: &dyn Db, key: DefKey) -> Option<Def> {
        let module = key.def(db).module;
        module.defs(db).next().filter(|def| def.kind(db) == ItemKind::Module)
    }
    module.primary_unit()?;
    module_header(db, super::schedule::key(db, module))
}
