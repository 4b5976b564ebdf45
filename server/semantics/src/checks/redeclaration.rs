//! Two declarations of one name in one scope.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::Name;
use syntax::ast::{ExprKind, Ident, Item, ItemKind, Modifiers, Param};

use super::any_attribute;
use crate::codes;
use crate::db::Db;
use crate::def::{Def, ModuleId};
use crate::diagnostic::{Diagnostic, Part, Site};
use crate::module::{declares_name, is_callable};
use crate::scope::Scope;
use crate::ty::{List, Ty};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Container {
    /// Each file of a module is a scope of its own here, though a namespace may be opened in it many times.
    Namespace(Option<crate::Unit>, Name),
    Declaration(Def),
}

pub(super) fn check(db: &dyn Db, module: ModuleId, found: &mut Vec<Diagnostic>) {
    let scope = Scope::of_module(db, module);
    let mut first: FxHashMap<(Container, Name), Def> = FxHashMap::default();
    first.reserve(scope.module.item_count() as usize);
    let mut overloads: FxHashMap<(Container, Name, List), SmallVec<[Def; 1]>> = FxHashMap::default();
    let mut buffers: FxHashMap<(Container, Name), Def> = FxHashMap::default();
    for def in module.defs(db) {
        let item = scope.item(def);
        let name = item.name.name;
        // GLSL's blocks may share a name, as an input and an output do.
        let is_buffer = item.kind == ItemKind::Buffer && !scope.module.sees_glsl;
        if item.has_errors || !(declares_name(item.kind) || is_buffer) || name.is_empty() {
            continue;
        }
        found.extend(repeated(def, item.params.iter().map(|param| param.name)));
        found.extend(repeated(def, item.generics.iter().map(|param| param.name)));
        let unit = scope.origin(def).map(|(unit, _)| unit);
        let container = match scope.parent(def) {
            None => Container::Namespace(unit, Name::default()),
            Some(parent) if scope.kind(parent) == ItemKind::Namespace => {
                Container::Namespace(unit, scope.namespace_path(parent))
            }
            // The types of one body may stand in different blocks.
            Some(parent) if is_callable(scope.kind(parent)) || scope.kind(parent) == ItemKind::Accessor => continue,
            Some(parent) => Container::Declaration(parent),
        };
        if is_buffer {
            found.extend(buffers.insert((container, name), def).map(|earlier| repeated_buffer(db, earlier, def)));
            continue;
        }
        let earlier = *first.entry((container, name)).or_insert(def);
        let is_allowed = match item.kind {
            // The compiler compares neither with what came before.
            ItemKind::Namespace | ItemKind::Property => true,
            kind => is_callable(kind) && kind == scope.kind(earlier),
        };
        if earlier != def && !is_allowed {
            let error =
                Diagnostic::error(codes::ALREADY_DECLARED, def.name_site(db), format!("`{name}` is already declared"));
            found.push(error.with_note(earlier.name_site(db), "the earlier declaration"));
        } else if item.kind == ItemKind::Function {
            let signature = scope.signature(def);
            let key = signature
                .params
                .iter()
                .map(|param| if param.ty.has_params() { Ty::void() } else { param.ty })
                .collect();
            let alike = overloads.entry((container, name, key)).or_default();
            found.extend(alike.iter().find_map(|earlier| conflict(scope, *earlier, def)));
            alike.push(def);
        }
    }
}

/// The compiler declares a struct for each, and first fails where the earlier one uses its own.
fn repeated_buffer(db: &dyn Db, earlier: Def, later: Def) -> Diagnostic {
    let message = format!("there are two buffers called `{}`; rename one", earlier.name(db));
    Diagnostic::error(codes::GENERAL_ERROR, earlier.name_site(db), message).with_note(later.name_site(db), "the other")
}

fn repeated(def: Def, names: impl ExactSizeIterator<Item = Ident>) -> Option<Diagnostic> {
    if names.len() < 2 {
        return None;
    }
    let name =
        itertools::Itertools::duplicates_by(names.filter(|name| !name.name.is_empty()), |name| name.name).next()?;
    Some(Diagnostic::error(
        codes::ALREADY_DECLARED,
        Site::new(def, Part::Header, name.span()),
        format!("there is already a parameter `{}`", name.name),
    ))
}

fn conflict(scope: Scope<'_>, earlier: Def, later: Def) -> Option<Diagnostic> {
    let (old, new) = (scope.item(earlier), scope.item(later));
    let is_special = |item: &Item| {
        item.decorations.modifiers.contains(Modifiers::EXTERN)
            || any_attribute(&item.decorations, &["__specialized_for_target", "__target_intrinsic"]).is_some()
    };
    if is_special(old)
        || is_special(new)
        || !scope.redeclares(earlier, later)
        || fine_print(scope, earlier) != fine_print(scope, later)
    {
        return None;
    }
    let old_result = scope.subst(scope.signature(earlier).result, &scope.identity(later).args);
    let (name, new_result) = (new.name.name, scope.signature(later).result);
    let (code, message) =
        if !scope.same_type(old_result, new_result) && !old_result.has_errors() && !new_result.has_errors() {
            (codes::OVERLOAD_BY_RESULT, format!("`{name}` was declared with these parameters and another result"))
        } else if old.has_body && new.has_body {
            (codes::ALREADY_DEFINED, format!("`{name}` is already defined with these parameters"))
        } else {
            return None;
        };
    let error = Diagnostic::error(code, later.name_site(scope.db), message);
    Some(error.with_note(earlier.name_site(scope.db), "the earlier declaration"))
}

/// What tells two overloads apart though our types leave it out: `unorm`, references and the types of generic values.
fn fine_print(scope: Scope<'_>, def: Def) -> impl PartialEq {
    let item = scope.item(def);
    let passing = |param: &Param| param.decorations.modifiers & (Modifiers::REF | Modifiers::CONSTREF);
    let qualifiers = item.code.exprs.iter().filter_map(|expr| match &expr.kind {
        ExprKind::Qualified { keywords, .. } => Some(keywords.clone()),
        _ => None,
    });
    let values = (0..item.generics.len())
        .filter(|position| item.generics[*position].is_value)
        .map(|position| scope.value_parameter_type(def, position));
    (item.params.iter().map(passing).collect::<Vec<_>>(), qualifiers.collect::<Vec<_>>(), values.collect::<Vec<_>>())
}
