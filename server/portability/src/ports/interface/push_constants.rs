//! Push constants as a uniform buffer.

use itertools::Itertools;
use layout::{Kind, Origin};
use semantics::Scope;
use syntax::ast::{ItemKind, Modifiers};

use super::declared::Declared;
use super::slots::Slots;
use crate::finding::{Fix, FixKind};
use crate::ports::Case;
use crate::refusal::Declaration;

/// Every WebGPU and Vulkan device has so many.
const SETS: u64 = 4;

/// The buffer changes from draw to draw, so it gets a set of its own if one is left. No other binding moves.
pub(super) fn fix(case: Case<'_>, slots: &Slots) -> Option<Fix> {
    let db = case.db;
    let is_pushed = |def: &semantics::Def| Scope::of(db, *def).bindings(*def).push_constant().is_some();
    let block = case.refusal.site.def.ancestors(db).find(is_pushed)?;
    let declared = Declared::new(db, Declaration::Global(block));

    let globals = slots.programs().next()?.variables.iter().filter(|variable| variable.parent.is_none());
    let globals = globals.filter_map(|it| if let Origin::Declaration(def) = it.origin { Some(def) } else { None });
    let position = globals.filter(is_pushed).unique().position(|def| def == block)? as u64;
    let (set, index) = match slots.next_set() {
        set if set < SETS => (set, position),
        _ => (0, slots.next_index(Kind::Descriptor, 0)? + position),
    };

    let bindings = declared.bindings();
    if bindings.vulkan().is_some() {
        return None;
    }
    let site = bindings.push_constant()?.site;
    let mut edits = vec![match declared.replacing_attribute(site, &format!("vk::binding({index}, {set})")) {
        Some(edit) => edit,
        None if declared.token(site.span.end) == Some("]") => return None,
        None => declared.written(site.span)?.edit(format!("set = {set}, binding = {index}")),
    }];
    let scope = Scope::of(db, block);
    let is_glsl_block = declared.attribute_at(site)?.style == syntax::ast::AttributeStyle::Layout;
    if block.kind(db) == ItemKind::Variable && !is_glsl_block && !scope.type_of(scope.identity(block)).is_resource() {
        let ty = scope.type_of(scope.identity(block));
        if ty.as_array().is_some() || block.has(db, Modifiers::STATIC) {
            return None;
        }
        let written = declared.covering(declared.type_span()?)?;
        // A struct that is declared in place cannot be a generic argument.
        if written.text().contains('{') {
            return None;
        }
        edits.push(written.edit(format!("ConstantBuffer<{}>", written.text())));
    }

    let name = declared.name();
    let step = format!(
        "bind `{name}` as a uniform buffer at set {set}, binding {index}, instead of pushing it; `layout` lists its offsets"
    );
    let title = format!("Make `{name}` a uniform buffer (the host must bind it)");
    Some(Fix { title, kind: FixKind::NeedsHost(step), edits })
}
