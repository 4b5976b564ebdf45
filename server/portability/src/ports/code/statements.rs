//! Forms of statement that the compiler gets wrong on some target.

use semantics::Ty;
use semantics::ir::{NodeId, NodeKind};
use syntax::Span;
use syntax::ast::{Literal, Scalar};

use super::body::Body;
use super::style::as_steps;
use super::{approximate, copies, exact, vectors};
use crate::finding::Fix;

pub(super) fn fix(body: &Body<'_>, node: NodeId) -> Option<Fix> {
    let ir = body.ir;
    match (ir[node].kind, ir.operands(node)) {
        (NodeKind::Switch, &[value, _]) if ir[value].ty == Ty::bool() => integer_switch(body, node, value),
        (NodeKind::Declare(local), _) if ir[local].is_precise => {
            let keyword = body.spellings("precise").take_while(|&token| token < ir[local].token).last()?;
            let (keyword, next) = (body.written(Span::token(keyword))?, body.written(Span::token(keyword + 1))?);
            let edits = vec![body.cover(keyword, next.start())?.edit("")];
            Some(approximate("Remove `precise`", "the compiler may reorder or fuse its arithmetic", edits))
        }
        (NodeKind::Operator(_) | NodeKind::Call(_), &[first, second])
            if matches!(body.builtin(node), Some("&&" | "||" | "and" | "or")) =>
        {
            vectors::swapped_tests(body, node, [first, second])
        }
        (NodeKind::Swizzle(_), &[inner]) if matches!(ir[inner].kind, NodeKind::Swizzle(_)) => {
            vectors::one_swizzle(body, node, inner)
        }
        (NodeKind::Swizzle(_), &[row]) if ir[row].kind == NodeKind::Index => copies::by_components(body, node, row),
        (NodeKind::Loop, _) => without_unrolling(body, node),
        (NodeKind::Assign, &[target, value]) => copies::by_parts(body, node, [target, value]),
        (NodeKind::Index, &[_, index]) if ir[ir.written(index)].ty == Ty::bool() => {
            converted_index(body, index, Scalar::Int)
        }
        (NodeKind::Index, &[_, index]) if ir[index].ty.as_scalar().is_some_and(|scalar| scalar.bits() == 64) => {
            converted_index(body, index, Scalar::UInt)
        }
        (NodeKind::Swizzle(_) | NodeKind::Index, &[texel, ..]) if body.texture(texel).is_some() => {
            whole_texel(body, texel)
        }
        (NodeKind::Index, &[buffers, index]) if ir[buffers].ty.is_unsized_array() && ir[node].ty.is_resource() => {
            let index = body.expression(index)?;
            let edit = index.edit(format!("NonUniformResourceIndex({})", index.text()));
            Some(exact("Mark the index with `NonUniformResourceIndex`", vec![edit]))
        }
        _ => None,
    }
}

/// Every index that is within bounds keeps its value.
fn converted_index(body: &Body<'_>, index: NodeId, scalar: Scalar) -> Option<Fix> {
    let (index, name) = (body.expression(index)?, scalar.name());
    Some(exact(format!("Convert the index to `{name}`"), vec![index.edit(format!("{name}({})", index.text()))]))
}

fn integer_switch(body: &Body<'_>, switch: NodeId, value: NodeId) -> Option<Fix> {
    let (ir, value) = (body.ir, body.expression(value)?);
    let mut edits = vec![value.edit(format!("int({})", value.text()))];
    let owner = |case: NodeId| body.ancestors(case).find(|&outer| ir[outer].kind == NodeKind::Switch);
    for case in ir.descendants(switch).filter(|&node| ir[node].kind == NodeKind::Case && owner(node) == Some(switch)) {
        if let &[label] = ir.operands(case)
            && let NodeKind::Literal(Literal::Bool(truth)) = ir[label].kind
        {
            edits.push(body.expression(label)?.edit(u8::from(truth).to_string()));
        }
    }
    Some(exact("Switch on an integer", edits))
}

/// `[unroll]` is a hint, so no result changes without it.
fn without_unrolling(body: &Body<'_>, node: NodeId) -> Option<Fix> {
    let keyword = body.ir[node].span.start;
    let name = body.spellings("unroll").take_while(|&token| token < keyword).last()?;
    let close = (name + 1..keyword).find(|&token| body.token(token) == "]")?;
    let is_alone = body.token(name - 1) == "[" && close + 1 == keyword && (name..close).all(|it| body.token(it) != ",");
    if !is_alone {
        return None;
    }
    let attribute = body.cover(body.written(Span::token(name - 1))?, body.written(Span::token(keyword))?.start())?;
    Some(exact("Remove `[unroll]`", vec![attribute.edit("")]))
}

/// `image[p].x = v;` as a read, that assignment, and a write. The compiler does the same where it gets it right.
fn whole_texel(body: &Body<'_>, texel: NodeId) -> Option<Fix> {
    let (ir, writer) = (body.ir, body.writer(texel)?);
    let is_plain = ir.operands(writer).iter().all(|&operand| body.has_no_effect(operand));
    if !body.is_statement(writer) || !is_plain {
        return None;
    }
    let (statement, place, name) = (body.statement(writer)?, body.expression(texel)?, body.fresh_name(&["texel"]));
    let steps = [
        format!("{} {name} = {};", ir[texel].ty.display(body.db), place.text()),
        statement.replacing(place, &name),
        format!("{} = {name};", place.text()),
    ];
    Some(exact("Write the whole texel", vec![as_steps(body, writer, &steps)?]))
}
