//! Expressions on vectors that the compiler gets right in another order.

use semantics::ir::{NodeId, NodeKind};
use syntax::Span;

use super::body::Body;
use super::exact;
use crate::finding::Fix;
use crate::needs::liveness::component;

/// On vectors, `&&` and `||` evaluate both operands.
pub(super) fn swapped_tests(body: &Body<'_>, node: NodeId, [first, second]: [NodeId; 2]) -> Option<Fix> {
    if !body.has_no_effect(first) || !body.has_no_effect(second) {
        return None;
    }
    let (first, second) = (body.enclosed(first, node)?, body.enclosed(second, node)?);
    Some(exact("Swap the two tests", vec![first.edit(second.text()), second.edit(first.text())]))
}

/// `v.wzyx.xy` as `v.wz`.
pub(super) fn one_swizzle(body: &Body<'_>, outer: NodeId, inner: NodeId) -> Option<Fix> {
    let ir = body.ir;
    let (NodeKind::Swizzle(picked), NodeKind::Swizzle(offered)) = (ir[outer].kind, ir[inner].kind) else { return None };
    let letters: Option<String> = picked.chars().map(|letter| offered.chars().nth(component(letter)?)).collect();
    let (start, last) = (ir[inner].last_token()?, ir[outer].last_token()?);
    if body.token(start + 1) != "." || last != start + 2 {
        return None;
    }
    let letters = letters?;
    let edit = body.written(Span { start, end: last + 1 })?.edit(letters.as_str());
    Some(exact(format!("Write one swizzle, `{letters}`"), vec![edit]))
}
