//! Copying a struct or an array out of a constant buffer part by part, where the compiler fails at the whole.

use semantics::Ty;
use semantics::ir::NodeId;

use super::body::{Body, Precedence};
use super::exact;
use super::style::separator;
use crate::finding::Fix;

/// More statements than these are better written as a loop, by hand.
const MOST_PARTS: usize = 16;

pub(super) fn fix(body: &Body<'_>, assignment: NodeId, [target, value]: [NodeId; 2]) -> Option<Fix> {
    let ir = body.ir;
    // The parts of the target are written one by one, so its place must not rest on what they hold.
    let reads_buffer = |node: NodeId| body.builtin(node) == Some("__subscript") && body.writer(node).is_none();
    if !body.is_statement(assignment)
        || !body.has_no_effect(target)
        || !body.has_no_effect(value)
        || ir.descendants(assignment).any(reads_buffer)
    {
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
