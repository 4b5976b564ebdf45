//! Copying a struct or an array part by part, where the compiler fails at the whole.

use semantics::Ty;
use semantics::ir::{NodeId, NodeKind};

use super::body::{Body, Precedence};
use super::exact;
use super::style::separator;
use crate::finding::Fix;

/// More statements than these are better written as a loop, by hand.
const MOST_PARTS: usize = 16;

pub(super) fn fix(body: &Body<'_>, assignment: NodeId, [target, value]: [NodeId; 2]) -> Option<Fix> {
    let ir = body.ir;
    if !body.is_statement(assignment) || !is_repeatable(body, [target, value]) {
        return None;
    }
    let mut paths = Vec::new();
    add_parts(body, ir[target].ty, "", &mut paths)?;
    if paths == [""] {
        return None;
    }
    let (to, from) = (body.operand(target, Precedence::Postfix)?, body.operand(value, Precedence::Postfix)?);
    let steps: Vec<_> = paths.iter().map(|path| format!("{to}{path} = {from}{path};")).collect();
    let statement = body.statement(assignment)?;
    let text = match body.is_in_block(assignment) {
        true => steps.join(&separator(statement)),
        false => format!("{{ {} }}", steps.join(" ")),
    };
    Some(exact("Copy the parts one by one", vec![statement.edit(text)]))
}

/// Whether both sides name the same places after a part of the target has been written.
fn is_repeatable(body: &Body<'_>, [target, value]: [NodeId; 2]) -> bool {
    let ir = body.ir;
    let path = |place: NodeId| std::iter::successors(Some(place), |&part| body.whole(part).or(pointer(body, part)));
    let written: Vec<NodeId> = path(target).collect();
    let may_change = |node: NodeId| {
        let is_load = body.builtin(node) == Some("__subscript") || pointer(body, node).is_some();
        let is_variable = matches!(ir[node].kind, NodeKind::Local(_) | NodeKind::Variable(_) | NodeKind::This);
        is_load || is_variable && written.iter().any(|&part| ir[part].kind == ir[node].kind)
    };
    let is_named =
        path(value).last().is_some_and(|it| matches!(ir[it].kind, NodeKind::Local(_) | NodeKind::Variable(_)));
    let mut read = ir.descendants(target).chain(ir.descendants(value)).filter(|node| !written.contains(node));
    is_named && body.has_no_effect(target) && body.has_no_effect(value) && !read.any(may_change)
}

/// The pointer that a node goes through, as `*p` and `p.field` do.
fn pointer(body: &Body<'_>, node: NodeId) -> Option<NodeId> {
    let operand = *body.ir.operands(node).first()?;
    let is_step = body.ir[node].kind == NodeKind::Deref || body.builtin(node) == Some("*");
    (is_step && body.ir[operand].ty.as_pointer().is_some()).then_some(operand)
}

/// The paths to the scalars, vectors and matrices in a value. None if there are too many, or one is out of reach.
fn add_parts(body: &Body<'_>, ty: Ty, path: &str, paths: &mut Vec<String>) -> Option<()> {
    let (db, scope) = (body.db, body.scope);
    if ty.element_scalar().is_some() || scope.enum_tag(ty).is_some() {
        paths.push(path.to_owned());
        return (paths.len() <= MOST_PARTS).then_some(());
    }
    if let Some((element, length)) = ty.as_array() {
        return (0..length.as_int()?)
            .try_for_each(|index| add_parts(body, element, &format!("{path}[{index}]"), paths));
    }
    let fields = scope.fields(ty);
    if ty.is_builtin() || fields.is_empty() || scope.base_struct(ty).is_some() {
        return None;
    }
    for (field, ty) in fields {
        if !scope.is_visible(field.def) {
            return None;
        }
        add_parts(body, ty, &format!("{path}.{}", field.def.name(db)), paths)?;
    }
    Some(())
}
