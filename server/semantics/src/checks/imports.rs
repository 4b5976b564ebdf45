//! References to other files that lead nowhere, in a circle, or to the wrong sort of file.

use syntax::ast::ItemKind;
use syntax::{Code, Missing, Name};

use crate::codes;
use crate::composition::{Import, path_form};
use crate::db::Db;
use crate::def::{Def, ModuleId};
use crate::diagnostic::{Diagnostic, Part, Site};
use crate::locate::relative_paths;
use crate::unit::Unit;

crate::query!(pub(super) fn check(Unit) -> Vec<Diagnostic> = check_imports);

fn check_imports(db: &dyn Db, primary: Unit) -> Vec<Diagnostic> {
    let module = ModuleId::of(primary);
    let site = |def: Def| {
        let item = def.item(db);
        Site::new(def, Part::Header, item.value.map_or(item.name.span(), |name| item.code[name].span))
    };
    let mut diagnostics = Vec::new();
    for import in module.imports(db) {
        let item = import.def.item(db);
        if import.is_missing()
            && import.kind != ItemKind::Implementing
            && !item.has_errors
            && let Some(path) = relative_paths(&item.name.name, path_form(item)).first()
        {
            let message = format!("cannot find `{path}` beside this file or in the search paths");
            let error = Diagnostic::error(codes::MISSING_FILE, site(import.def), message);
            diagnostics.push(error.lacking(Missing::File(Name::new(path))));
        }
        diagnostics.extend(other_version(db, module, import));
        if let Some((code, message)) = wrong_file(db, primary, import) {
            diagnostics.push(Diagnostic::error(code, site(import.def), message));
        }
    }
    for &import in &module.data(db).cyclic_imports {
        let message = format!("`{}` imports this module, directly or not", import.name(db));
        diagnostics.push(Diagnostic::error(codes::CIRCULAR_IMPORT, site(import), message));
    }
    diagnostics
}

fn other_version(db: &dyn Db, module: ModuleId, import: &Import) -> Option<Diagnostic> {
    if import.kind != ItemKind::Include {
        return None;
    }
    let part = module.units(db).skip(1).find(|unit| Some(unit.file(db)) == import.file)?;
    let (tree, own) = (part.item_tree(db), module.language_version(db));
    // Whether a module without a directive counts as 2018 or 2025 depends on how much of it the compiler has seen.
    let declared = tree.language_version.filter(|declared| *declared != own && own.max(*declared) >= 2026)?;
    let first = module.def(db, part, *tree.roots.first()?)?;
    let message = format!("this file is in Slang {declared}, and its module in Slang {own}");
    Some(Diagnostic::error(
        codes::MIXED_LANGUAGE_VERSIONS,
        Site::new(first, Part::Header, syntax::Span::token(0)),
        message,
    ))
}

/// A module has one primary file, and each file that it includes begins with `implementing`.
fn wrong_file(db: &dyn Db, primary: Unit, import: &Import) -> Option<(Code, String)> {
    let name = import.def.name(db);
    if import.kind == ItemKind::Implementing && import.def.origin(db)?.0 == primary {
        return Some((
            codes::MISPLACED_DECLARATION,
            format!("this file is a part of `{name}`: compile or import that module instead"),
        ));
    }
    let included = import.file.filter(|file| import.kind == ItemKind::Include && *file != primary.file(db))?;
    let first = |unit: Unit| unit.item_tree(db).items.first();
    let header = first(Unit::with_all_macros(db, included, primary.options(db))).filter(|item| !item.has_errors)?;
    let own = first(primary).filter(|item| item.kind == ItemKind::Module);
    match header.kind {
        ItemKind::Module => Some((codes::INCLUDED_MODULE, format!("`{name}` is a module of its own: use `import`"))),
        ItemKind::Implementing => {
            let (theirs, own) = (header.name.name, own?.name.name);
            let stems = [own.as_str(), db.path(primary.file(db)).as_str()].map(stem);
            (!stems.contains(&stem(&theirs)))
                .then(|| (codes::PART_OF_ANOTHER_MODULE, format!("`{name}` is a part of `{theirs}`, not of `{own}`")))
        }
        _ => Some((
            codes::INCLUDED_WITHOUT_IMPLEMENTING,
            format!("`{name}` must begin with `implementing` to be included"),
        )),
    }
}

/// What all the spellings of a module's name have in common.
fn stem(name: &str) -> String {
    let last = name.trim_end_matches(".slang").rsplit(['/', '\\', '.']).next();
    last.unwrap_or_default().replace('-', "_").to_lowercase()
}
