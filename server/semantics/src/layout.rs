//! Which units make up a module, and which modules it imports.

use syntax::FileId;
use syntax::ast::{ExprKind, Item, ItemKind, Modifiers};

use crate::db::Db;
use crate::def::{Def, ModuleId};
use crate::memo::with_stack;
use crate::unit::{Unit, discover_file, find_file};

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
pub(crate) struct Layout {
    pub(crate) units: Vec<Unit>,
    pub(crate) imports: Vec<Import>,
}

fn names_a_file(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Import | ItemKind::Include | ItemKind::Implementing)
}

#[salsa::tracked(returns(ref))]
pub(crate) fn layout(db: &dyn Db, primary: Unit) -> Layout {
    let options = primary.options(db);
    let mut layout = Layout { units: vec![primary], imports: Vec::new() };
    let (mut next, mut first) = (0, 0);
    while let Some(&unit) = layout.units.get(next) {
        let items = &unit.item_tree(db).items;
        let references = items.iter().zip(first..).filter(|(item, _)| names_a_file(item));
        for ((item, index), from) in references.zip(spelled_in(db, unit)) {
            let is_glsl = item.kind == ItemKind::Import && item.name.name == "glsl";
            let find = |path: &String| find_file(db, options, Some(*from), path);
            let discover = |path: &String| discover_file(db, options, *from, path);
            let paths = if is_glsl { Vec::new() } else { file_names(item) };
            let file = paths.iter().find_map(find).or_else(|| paths.iter().find_map(discover));
            let named = file.map(|file| Unit::new(db, file, options));
            let module = match item.kind {
                ItemKind::Import if is_glsl => Some(ModuleId::Glsl),
                ItemKind::Import => named.map(ModuleId::Source),
                _ => None,
            };
            if item.kind == ItemKind::Include {
                layout.units.extend(named.filter(|unit| !layout.units.contains(unit)));
            }
            let def = Def { module: ModuleId::Source(primary), index };
            let is_exported = item.decorations.modifiers.contains(Modifiers::EXPORTED);
            layout.imports.push(Import { def, kind: item.kind, file, module, is_exported });
        }
        first += items.len() as u32;
        next += 1;
    }
    layout
}

/// The file in which each reference to a file is written: one in a header is relative to that header.
#[salsa::tracked(returns(ref))]
fn spelled_in(db: &dyn Db, unit: Unit) -> Vec<FileId> {
    let (parse, tokens) = (unit.parsed(db), unit.preprocessed(db));
    let references = parse.tree.items.iter().zip(&parse.places).filter(|(item, _)| names_a_file(item));
    references.map(|(_, place)| tokens.location(place.whole).file).collect()
}

/// The relative paths that a module's name may stand for: `a.b_c` is `a/b_c.slang` or `a/b-c.slang`.
pub(crate) fn file_names(item: &Item) -> Vec<String> {
    let name = item.name.name;
    let is_quoted = item.value.is_some_and(|value| matches!(item.code[value].kind, ExprKind::Literal(_)));
    crate::locate::relative_paths(&name, if is_quoted { crate::PathForm::Quoted } else { crate::PathForm::Dotted })
}

/// Whether the module imports itself, directly or not.
#[salsa::tracked(returns(copy), cycle_result = on_a_cycle)]
pub(crate) fn is_on_cycle(db: &dyn Db, unit: Unit) -> bool {
    for import in &layout(db, unit).imports {
        if let Some(ModuleId::Source(imported)) = import.module {
            with_stack(|| is_on_cycle(db, imported));
        }
    }
    false
}

fn on_a_cycle(_: &dyn Db, _: salsa::Id, _: Unit) -> bool {
    true
}
