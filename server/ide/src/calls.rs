//! A call whose arguments are being typed, and how well its overloads fit them so far.

use itertools::Itertools;
use semantics::ir::{Ir, NodeKind};
use semantics::{DefRef, Scope, Shape, Ty};
use syntax::ast::{Code, ExprId, ExprKind};
use syntax::{Span, TextSize, TokenKind};

use crate::Document;
use crate::raw::Opener;
use crate::view::View;

pub(crate) struct Call<'db> {
    pub(crate) scope: Scope<'db>,
    pub(crate) overloads: Vec<DefRef>,
    pub(crate) active_argument: usize,
    /// The overload that the checker took, if the call is valid as it stands.
    chosen: Option<DefRef>,
    /// None for an argument whose type is not known yet.
    arguments: Vec<Option<Ty>>,
}

/// How an argument suits a parameter, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Generic,
    Converted,
    Mismatch,
}

impl<'db> Call<'db> {
    /// The call that `opener` starts, with the cursor at `offset`.
    pub(crate) fn at(
        document: Document<'_>,
        view: View<'db>,
        opener: Opener<'_>,
        offset: TextSize,
    ) -> Option<Call<'db>> {
        let db = view.db;
        let token = *view.tokens_where(|token| token.spelling == document.at(opener.token.range)).first()?;
        let region = *view.regions(&[token]).last()?;
        let (scope, open) = (Scope::of(db, region.def), token - region.base);
        let (code, ir) = (region.code(db), region.ir(db));
        let (callee, args) = code.exprs.iter().find_map(|expr| match &expr.kind {
            ExprKind::Call { callee, args, open: own } if *own == open => Some((*callee, args)),
            _ => None,
        })?;
        let (all, chosen) = match ir.call_site_at(open) {
            Some(site) => (site.candidates.clone(), site.chosen),
            // With fewer than two arguments, a construction may be checked as a cast or a zero value.
            None => (scope.constructors(named_type(ir, code, callee)?), None),
        };
        // The tree knows which commas belong to generic arguments.
        let ends = args.iter().map(|arg| region.base + code[*arg].span.end);
        let is_passed =
            |end: &u32| view.kind(*end) == TokenKind::Comma && view.source.spelling(*end).range.end() <= offset;
        Some(Call {
            scope,
            overloads: distinct(scope, &all, chosen),
            active_argument: ends.filter(is_passed).dedup().count(),
            chosen,
            arguments: args.iter().map(|arg| written_type(ir, code[*arg].span)).collect(),
        })
    }

    /// An index into `overloads`.
    pub(crate) fn best_overload(&self) -> Option<usize> {
        self.overloads.iter().position_min_by_key(|overload| {
            let parameters = self.parameters(**overload);
            let fits = self.fits(&parameters).sorted().rev().collect_vec();
            let is_full = self.active_argument >= parameters.len().max(1);
            let is_chosen = self.chosen.is_some_and(|chosen| chosen.def == overload.def);
            let is_settled = is_chosen && self.arguments.iter().all(Option::is_some);
            (is_full, !is_settled, fits)
        })
    }

    /// The types that the active argument may have, in the overloads that the earlier arguments leave.
    pub(crate) fn expected_types(&self) -> Vec<Ty> {
        let mut expected = Vec::new();
        for overload in &self.overloads {
            let parameters = self.parameters(*overload);
            if self.fits(&parameters).take(self.active_argument).all(|fit| fit != Fit::Mismatch) {
                expected.extend(parameters.get(self.active_argument));
            }
        }
        expected
    }

    fn parameters(&self, overload: DefRef) -> Vec<Ty> {
        self.scope.signature_of(overload).params.iter().map(|param| param.ty).collect()
    }

    fn fits(&self, parameters: &[Ty]) -> impl Iterator<Item = Fit> {
        self.arguments.iter().enumerate().map(move |(index, argument)| match (argument, parameters.get(index)) {
            (None, _) => Fit::Exact,
            (Some(_), None) => Fit::Mismatch,
            (Some(argument), Some(parameter)) => fit(self.scope, *argument, *parameter),
        })
    }
}

fn fit(scope: Scope<'_>, argument: Ty, parameter: Ty) -> Fit {
    if argument == parameter {
        return Fit::Exact;
    }
    if !parameter.has_params() {
        return if scope.converts_implicitly(argument, parameter) { Fit::Converted } else { Fit::Mismatch };
    }
    // Generic arguments cannot be inferred from half a call, but the shapes tell most overloads apart.
    match (argument.shape().1, parameter.shape().1) {
        (Shape::Scalar, Shape::Scalar) | (Shape::Vector(_), Shape::Vector(_)) => Fit::Generic,
        (Shape::Matrix { .. }, Shape::Matrix { .. }) => Fit::Generic,
        (Shape::Scalar, _) | (_, Shape::Scalar) => Fit::Converted,
        _ => Fit::Mismatch,
    }
}

/// The type of an expression before its implicit conversions.
fn written_type(ir: &Ir, span: Span) -> Option<Ty> {
    let is_implicit = |kind| matches!(kind, NodeKind::Convert { is_explicit: false, .. } | NodeKind::Absent);
    let node = ir.nodes.iter().rfind(|node| node.span == span && !is_implicit(node.kind))?;
    if node.ty.has_errors() { None } else { Some(node.ty) }
}

fn named_type(ir: &Ir, code: &Code, callee: ExprId) -> Option<Ty> {
    let name = match code[callee].kind {
        ExprKind::Generic { base, .. } => base,
        _ => callee,
    };
    Some(ir.reference_ending(code[name].span)?.ty)
}

/// A prototype and its definition count once.
fn distinct(scope: Scope<'_>, all: &[DefRef], chosen: Option<DefRef>) -> Vec<DefRef> {
    let kept = chosen.iter().chain(all).map(|it| it.def).unique_by(|def| scope.definition(*def)).collect_vec();
    all.iter().filter(|candidate| kept.contains(&candidate.def)).unique_by(|it| it.def).copied().collect()
}
