//! Comparisons that the parser took for a generic call, since it could not know that they start with a value.

use syntax::ast::{ExprId, ExprKind, Ident};
use syntax::{Span, name};

use super::call::Nodes;
use super::{Lowerer, OnSuccess, Term};
use crate::solve::Want;

/// Where what was parsed as a call stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    Alone,
    InList,
}

impl Lowerer<'_> {
    /// `a < b > (c)` gives one value. In a list, `a < b, c > (d)` gives one for each part between commas.
    pub(super) fn as_comparisons(
        &mut self,
        callee: ExprId,
        args: &[ExprId],
        span: Span,
        position: Position,
    ) -> Option<Nodes> {
        let (ExprKind::Generic { base, args: middle }, &[last]) = (&self.code[callee].kind, args) else { return None };
        if middle.is_empty() || (middle.len() > 1) != (position == Position::InList) || !self.is_path(*base) {
            return None;
        }
        self.try_quietly(OnSuccess::Keep, |this| {
            let Term::Value(first) = this.term(*base, Want::Anything) else { return None };
            if this.ty(first).is_error() {
                return None;
            }
            let mut parts: Nodes = middle.iter().map(|part| this.value(*part)).collect();
            let (less, greater) = (this.span(*base).end, this.span(callee).end - 1);
            parts[0] = this.binary_values(
                Ident { name: name!("<"), token: less },
                first,
                parts[0],
                Span { end: this.span(middle[0]).end, ..span },
            );
            let (left, right) = (parts.pop()?, this.value(last));
            let start = this.ir[left].span.start;
            parts.push(this.binary_values(
                Ident { name: name!(">"), token: greater },
                left,
                right,
                Span { start, ..span },
            ));
            Some(parts)
        })
    }

    /// A name and its members. Reading anything else twice could take exponential time.
    fn is_path(&self, mut expr: ExprId) -> bool {
        while let ExprKind::Member { base, .. } = self.code[expr].kind {
            expr = base;
        }
        matches!(self.code[expr].kind, ExprKind::Name(_) | ExprKind::This)
    }
}
