//! Which units make up a module, and which modules it imports.

use rustc_hash::FxHashSet;
use syntax::FileId;
use syntax::ast::{ExprKind, Item, ItemId, ItemKind, Modifiers};

use crate::db::Db;
use crate::def::{Def, ModuleId};
use crate::locate::{PathForm, locate};
use crate::memo::with_stack;
use crate::options::Options;
use crate::sharing::{options_for_imports, representative};
use crate::unit::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Import {
    /// The `import`, `__include` or `implementing` declaration.
    pub def: Def,
    pub kind: ItemKind,
    /// None if it was not found, and for a built-in module.
    pub file: Option<FileId>,
    /// What an `import` names.
    pub module: Option<ModuleId>,
    pub is_exported: bool,
}

impl Import {
    pub fn is_missing(&self) -> bool {
        self.file.is_none() && self.module.is_none()
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Composition {
    pub(crate) units: Vec<Unit>,
    pub(crate) imports: Vec<Import>,
}

/// An `import`, `__include` or `implementing` declaration of a unit.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    item: ItemId,
    pub(crate) kind: ItemKind,
    pub(crate) file: Option<FileId>,
}

crate::query!(pub(crate) fn composition(Unit) -> Composition = compose);

fn compose(db: &dyn Db, primary: Unit) -> Composition {
    let options = options_for_imports(db, primary);
    let units = module_units(db, primary);
    let mut imports = Vec::new();
    let mut first = 0;
    for &unit in &units {
        let tree = unit.item_tree(db);
        for &Reference { item, kind, file } in references(db, unit) {
            let module = match (kind, file) {
                _ if imports_glsl(&tree[item]) => Some(ModuleId::GLSL),
                (ItemKind::Import, Some(file)) => Some(ModuleId::of(Unit::new(db, file, options))),
                _ => None,
            };
            let def = Def { module: ModuleId::of(primary), index: first + item.0 };
            let is_exported = tree[item].decorations.modifiers.contains(Modifiers::EXPORTED);
            imports.push(Import { def, kind, file, module, is_exported });
        }
        first += tree.items.len() as u32;
    }
    Composition { units, imports }
}

/// The primary unit, then those that it `__include`s, directly or not. All have the same options.
pub(crate) fn module_units(db: &dyn Db, primary: Unit) -> Vec<Unit> {
    let mut units = vec![primary];
    let mut next = 0;
    while let Some(&unit) = units.get(next) {
        for reference in references(db, unit) {
            let (ItemKind::Include, Some(file)) = (reference.kind, reference.file) else { continue };
            let included = Unit::with_all_macros(db, file, primary.options(db));
            if !units.contains(&included) {
                units.push(included);
            }
        }
        next += 1;
    }
    units
}

/// Parses a file and all that it imports, the last import first. Queries take the first one first, so two threads that
/// need the same program share the work if one starts here.
pub fn read_ahead(db: &dyn Db, file: FileId, options: Options) {
    let (mut pending, mut seen) = (vec![file], FxHashSet::from_iter([file]));
    while let Some(file) = pending.pop() {
        let references = references(db, Unit::with_all_macros(db, file, options));
        pending.extend(references.iter().filter_map(|reference| reference.file).filter(|file| seen.insert(*file)));
    }
}

pub(crate) fn references(db: &dyn Db, unit: Unit) -> &[Reference] {
    resolve_references(db, representative(db, unit))
}

crate::query!(fn resolve_references(Unit) -> Vec<Reference> = locate_references);

fn locate_references(db: &dyn Db, unit: Unit) -> Vec<Reference> {
    let (tree, options) = (unit.item_tree(db), unit.options(db));
    let mut references = Vec::new();
    for &(item, from) in spelled_in(db, unit) {
        let written = &tree[item];
        let file = if imports_glsl(written) {
            None
        } else {
            locate(db, options, from, &written.name.name, path_form(written))
        };
        references.push(Reference { item, kind: written.kind, file });
    }
    references
}

fn imports_glsl(item: &Item) -> bool {
    item.kind == ItemKind::Import && item.name.name == "glsl"
}

crate::query! {
    /// Each reference to a file, with the file in which it is written: one in a header is relative to that header.
    fn spelled_in(Unit) -> Vec<(ItemId, FileId)> = find_references
}

fn find_references(db: &dyn Db, unit: Unit) -> Vec<(ItemId, FileId)> {
    let (parse, tokens) = (unit.parsed(db), unit.preprocessed(db));
    let mut references = Vec::new();
    for (index, (item, place)) in parse.tree.items.iter().zip(&parse.places).enumerate() {
        if matches!(item.kind, ItemKind::Import | ItemKind::Include | ItemKind::Implementing) {
            references.push((ItemId(index as u32), tokens.location(place.whole).file));
        }
    }
    references
}

pub(crate) fn path_form(item: &Item) -> PathForm {
    let is_quoted = item.value.is_some_and(|value| matches!(item.code[value].kind, ExprKind::Literal(_)));
    if is_quoted { PathForm::Quoted } else { PathForm::Dotted }
}

/// Whether an imported module leads back to its importer.
pub(crate) fn closes_cycle(db: &dyn Db, importer: Unit, imported: Unit) -> bool {
    // The two may be on different cycles. The search that tells is left for programs that have any.
    is_on_cycle(db, importer)
        && is_on_cycle(db, imported)
        && ModuleId::of(imported).with_dependencies(db).contains(&ModuleId::of(importer))
}

/// Whether the module imports itself, directly or not.
#[salsa::tracked(returns(copy), cycle_result = on_a_cycle)]
fn is_on_cycle(db: &dyn Db, unit: Unit) -> bool {
    for import in &composition(db, unit).imports {
        if let Some(imported) = import.module.and_then(ModuleId::primary_unit) {
            with_stack(|| is_on_cycle(db, imported));
        }
    }
    false
}

fn on_a_cycle(_: &dyn Db, _: salsa::Id, _: Unit) -> bool {
    true
}
