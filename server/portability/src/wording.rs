//! Phrases that several messages share.

use std::fmt::{Display, Write};

use capabilities::{Atom, AtomSet, CapabilitySet, StageSet, Target};
use itertools::Itertools;
use semantics::{Db, Def};
use smallvec::SmallVec;
use syntax::ast::ItemKind;

#[cold]
pub(crate) fn quoted(text: impl Display) -> String {
    // `format!` would start with no room, and grow twice.
    let mut quoted = String::with_capacity(32);
    _ = write!(quoted, "`{text}`");
    quoted
}

/// Each once, in order. For a handful, where a table would cost more than it saves.
pub(crate) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// "a, b or c".
pub(crate) fn either(items: impl IntoIterator<Item = impl Display>) -> String {
    list(items, "or")
}

/// "a, b and c".
pub(crate) fn all(items: impl IntoIterator<Item = impl Display>) -> String {
    list(items, "and")
}

fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    match items.into_iter().collect::<SmallVec<[_; 4]>>().as_slice() {
        [] => String::new(),
        [only] => only.to_string(),
        [most @ .., last] => format!("{} {conjunction} {last}", most.iter().format(", ")),
    }
}

/// What a user calls a declaration, also one that only a keyword names.
pub fn name_of(db: &dyn Db, def: Def) -> String {
    let item = def.item(db);
    let name = item.name.name;
    let parent = || def.parent(db).map(|parent| name_of(db, parent)).unwrap_or_default();
    match item.kind {
        ItemKind::Extension => item.ty.map_or_else(|| name.to_string(), |target| item.code.display(target).to_string()),
        ItemKind::Constructor | ItemKind::Accessor => format!("{}.{name}", parent()),
        ItemKind::Subscript => format!("{}[]", parent()),
        ItemKind::Function if is_operator(&name) => format!("operator{name}"),
        _ if def.is_builtin() => written_name(&name).to_owned(),
        _ => name.as_str().to_owned(),
    }
}

pub(crate) fn is_operator(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_punctuation() && first != '_')
}

/// What shaders write for a built-in that they reach only through another name.
fn written_name(internal: &str) -> &str {
    match internal {
        "__ShapeBuffer" => "Buffer",
        "__SubpassImpl" => "SubpassInput",
        "__ResourceDescriptorHeapType" => "ResourceDescriptorHeap",
        "__SamplerDescriptorHeapType" => "SamplerDescriptorHeap",
        _ => internal,
    }
}

/// With the namespaces and types around it, as in `fast::run`.
pub fn qualified_name(db: &dyn Db, def: Def) -> String {
    if def.parent(db).is_none() {
        return name_of(db, def);
    }
    let names = def.ancestors(db).map(|def| name_of(db, def)).collect_vec();
    names.iter().rev().join("::")
}

/// The capabilities to request in order to have these atoms.
pub(crate) fn atom_names(target: Atom, atoms: AtomSet) -> String {
    match Target::from_atom(target).map(|target| atoms.names(target)).filter(|names| !names.is_empty()) {
        Some(names) => all(names.iter().map(quoted)),
        None => all(atoms.strongest().iter().map(|atom| quoted(atom.name()))),
    }
}

/// Where a set has cells: "only on hlsl and glsl", "only in the fragment stage".
pub(crate) fn availability(set: CapabilitySet) -> String {
    if set.is_invalid() {
        return "nowhere".to_owned();
    }
    let targets = set.targets().collect_vec();
    let stages = targets.iter().fold(StageSet::EMPTY, |stages, &target| stages | set.stages(target));
    if targets.is_empty() {
        return format!("only on {}", all(set.groups().iter().map(|group| group.target.name()).unique()));
    }
    match (targets.len() == Target::ALL.len(), stages == StageSet::ALL) {
        (true, true) => "everywhere".to_owned(),
        (false, true) => format!("only on {}", all(targets)),
        (true, false) => format!("only in {stages}"),
        (false, false) => format!("only on {}, in {stages}", all(targets)),
    }
}
