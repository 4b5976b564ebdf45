//! Writing a struct, an array or a swizzle part by part, where the compiler fails at the whole.

use semantics::Ty;
use semantics::ir::{NodeId, NodeKind};

use super::body::{Body, Precedence};
use super::exact;
use super::style::as_steps;
use crate::finding::Fix;

/// More statements than these are better written as a loop, by hand.
const MOST_PARTS: usize = 16;

pub(super) fn by_parts(body: &Body<'_>, assignment: NodeId, [target, value]: [NodeId; 2]) -> Option<Fix> {
    let ir = body.ir;
    let is_named = |it: NodeId| matches!(ir[it].kind, NodeKind::Local(_) | NodeKind::Variable(_));
    if !body.is_statement(assignment)
        || !path(body, value).last().is_some_and(is_named)
        || !are_repeatable(body, target, &[target, value])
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
    Some(exact("Copy the parts one by one", vec![as_steps(body, assignment, &steps)?]))
}

/// `rows[i].xy = value;` through a variable. To write the whole row would undo what other threads write to the rest.
pub(super) fn by_components(body: &Body<'_>, swizzle: NodeId, row: NodeId) -> Option<Fix> {
    let (ir, writer) = (body.ir, body.writer(swizzle)?);
    let NodeKind::Swizzle(letters) = ir[swizzle].kind else { return None };
    let is_plain = ir.operands(writer).iter().all(|&operand| body.has_no_effect(operand));
    if !body.is_statement(writer) || !is_plain || !are_repeatable(body, row, &[row]) {
        return None;
    }
    let (statement, place, name) = (body.statement(writer)?, body.expression(swizzle)?, body.fresh_name(&["part"]));
    let declaration = format!("{} {name}", ir[swizzle].ty.display(body.db));
    let mut steps = match ir[writer].kind {
        NodeKind::Assign => vec![statement.replacing(place, &declaration)],
        _ => vec![format!("{declaration} = {};", place.text()), statement.replacing(place, &name)],
    };
    let row = body.operand(row, Precedence::Postfix)?;
    steps.extend(letters.chars().zip("xyzw".chars()).map(|(to, from)| format!("{row}.{to} = {name}.{from};")));
    Some(exact("Write the components one by one", vec![as_steps(body, writer, &steps)?]))
}

/// The result of an operator has a type. The compiler removes `* 1` and `+ 0` too early, but not these.
pub(super) fn typed_element(body: &Body<'_>, element: NodeId) -> Option<Fix> {
    let (scalar, text) = (body.ir[element].ty.as_scalar()?, body.operand(element, Precedence::Postfix)?);
    let (title, twice) = match scalar {
        _ if scalar.is_float() => ("Negate the element twice", format!("-(-{text})")),
        _ if scalar.is_integer() => ("Invert the element's bits twice", format!("~~{text}")),
        _ => return None,
    };
    let edit = body.replace_with_operation(element, &twice)?;
    Some(exact(format!("{title}, which avoids the compiler's fault"), vec![edit]))
}

/// A place, and each value that it is a part of or is reached through.
fn path(body: &Body<'_>, place: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(place), |&part| body.whole(part).or(pointer(body, part)))
}

/// Whether some expressions name the same places after a part of `target` has been written.
fn are_repeatable(body: &Body<'_>, target: NodeId, expressions: &[NodeId]) -> bool {
    let (ir, written) = (body.ir, path(body, target).collect::<Vec<_>>());
    let may_change = |node: NodeId| {
        let is_load = body.builtin(node) == Some("__subscript") || pointer(body, node).is_some();
        let is_variable = matches!(ir[node].kind, NodeKind::Local(_) | NodeKind::Variable(_) | NodeKind::This);
        is_load || is_variable && written.iter().any(|&part| ir[part].kind == ir[node].kind)
    };
    expressions.iter().all(|&expression| {
        body.has_no_effect(expression)
            && !ir.descendants(expression).any(|node| !written.contains(&node) && may_change(node))
    })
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
    let fields = scope.fields(ty).to_vec();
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
