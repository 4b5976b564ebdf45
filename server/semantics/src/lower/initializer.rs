//! Initialiser lists: a call of a constructor, or else C's filling of a type piece by piece.

use syntax::Span;
use syntax::ast::ItemKind;

use super::call::Nodes;
use super::{At, Base, Functions, Lowerer, OnSuccess};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{NodeId, NodeKind};
use crate::known::Known;
use crate::memo::{Limit, note_limit, with_stack};
use crate::solve::{Fixity, Moment, Outcome};
use crate::ty::{Shape, Ty, TyKind, UNSIZED};

/// A struct that contains itself could be descended into for ever.
const MAX_NESTING: usize = 64;

/// What a type is filled from.
enum Pieces {
    /// The count is none if it is not known yet, or is that of the list.
    Repeated(Ty, Option<i64>),
    Listed(Vec<Ty>),
}

impl Lowerer<'_> {
    pub(super) fn initialize(&mut self, ty: Ty, elements: &[NodeId], at: At) -> NodeId {
        if ty.is_error() {
            let elements: Nodes = elements.iter().map(|element| self.coerce(*element, ty)).collect();
            return self.error_node(at, &elements);
        }
        if elements.is_empty() && self.scope.starts_zeroed(ty) {
            let written = self.try_quietly(OnSuccess::Keep, |this| this.initialize_by_constructor(ty, elements, at));
            return written.unwrap_or_else(|| self.node(NodeKind::Aggregate, ty, at, &[]));
        }
        if let Some(reason) = self.why_no_list(ty, elements) {
            let message = format!("a `{}` cannot be made from a list of values: {reason}", self.show(ty));
            self.error(codes::NO_INITIALISER_LIST, at, message);
            return self.node(NodeKind::Error, ty, at, &[]);
        }
        if elements.is_empty() && self.scope.is_interface(ty) {
            let message =
                format!("there is no default `{}`; give a value, or leave out the initialiser", self.show(ty));
            self.report(match self.scope.module.language_version {
                2026.. => Diagnostic::error(codes::VECTOR_INITIALISER_REMOVED, self.site(at), message),
                _ => Diagnostic::warning(codes::VECTOR_INITIALISER_DEPRECATED, self.site(at), message),
            });
        }
        if let Some(node) = with_stack(|| self.initialize_by_constructor(ty, elements, at)) {
            return node;
        }
        if let Some((_, length)) = ty.as_array()
            && !elements.is_empty()
            && self.scope.moment_of(length) != Moment::Declaration
            && !self.def.is_builtin()
        {
            let message = format!("the length of `{}` is not known yet, so only `{{}}` can fill it", self.show(ty));
            self.error(codes::TOO_MANY_INITIALISERS, at, message);
            return self.node(NodeKind::Error, ty, at, elements);
        }
        let mut rest = elements;
        let node = self.fill(ty, &mut rest, at, 0);
        if !rest.is_empty() && !ty.has_errors() {
            let used = elements.len() - rest.len();
            let message = format!("`{}` takes {used} of these {} values", self.show(ty), elements.len());
            self.error(codes::TOO_MANY_INITIALISERS, at, message);
        }
        node
    }

    pub(super) fn why_no_list(&self, ty: Ty, elements: &[NodeId]) -> Option<&'static str> {
        let scope = self.scope;
        if ty.is_opaque() {
            return elements.is_empty().then_some("only the host can bind a resource");
        }
        let named =
            ty.as_named().filter(|named| !named.def.is_builtin() && scope.kind(named.def) == ItemKind::Struct)?;
        if scope.is_plain_data(ty) || scope.constructors(ty).iter().any(|it| it.def != named.def) {
            return None;
        }
        if let Some(base) = scope.base_struct(ty) {
            return scope.declares_constructor(base).then_some("its base has a constructor, so it needs one too");
        }
        let fields = scope.fields(ty);
        let is_hidden = |field: crate::Def| {
            scope.module_of(field).visibility(field) < scope.module_of(field).visibility(named.def)
                && scope.item(field).value.is_none()
        };
        fields
            .iter()
            .all(|(field, ty)| is_hidden(field.def) && ty.element_scalar().is_some())
            .then_some("its fields are less visible than it is")
    }

    fn initialize_by_constructor(&mut self, ty: Ty, elements: &[NodeId], at: At) -> Option<NodeId> {
        let scope = self.scope;
        let is_plain = |element: &NodeId| self.ty(*element).as_scalar().is_some();
        let is_numeric = ty.shape().1 != Shape::Scalar || ty.as_scalar().is_some();
        if ty.as_array().is_some()
            || is_numeric && elements.len() != 1 && elements.iter().all(is_plain)
            || scope.enum_tag(ty).unwrap_or(ty).as_scalar().is_some()
        {
            return None;
        }
        let functions = Functions::new(scope.constructors(ty), Base::Bare, Span::default());
        let outcome = self.resolve_call(&functions, elements, Fixity::Any);
        let own = ty.as_named().filter(|named| !named.def.is_builtin() && scope.kind(named.def) == ItemKind::Struct);
        let has_constructor = scope.declares_constructor(ty) && (own.is_some() || ty.is(Known::DifferentialPair));
        let is_failed = matches!(outcome, Outcome::Failed(_));
        let call = |this: &mut Self| this.complete_call(&functions, outcome, elements, at, Some(ty));
        match (has_constructor, is_failed) {
            (true, _) => Some(call(self)),
            (false, true) if own.is_some() && !scope.is_plain_data(ty) => Some(call(self)),
            (false, true) => None,
            (false, false) => {
                // The compiler does not warn of the conversions that a synthesised constructor's list needs.
                let earlier = self.ir.diagnostics.len();
                let node = self.try_quietly(OnSuccess::Keep, |this| Some(call(this)));
                self.ir.diagnostics.truncate(earlier);
                node
            }
        }
    }

    /// The call that initialises a variable that has no initialiser, if its struct can be made from nothing.
    pub(super) fn default_construct(&mut self, ty: Ty, span: Span) -> Option<NodeId> {
        let scope = self.scope;
        if scope.kind_of(ty) != Some(ItemKind::Struct) || ty.shape().1 != Shape::Scalar {
            return None;
        }
        let takes_nothing = |constructor: &crate::DefRef| scope.needs_no_arguments(*constructor);
        let functions = Functions::new(
            scope.constructors(ty).iter().copied().filter(takes_nothing).collect(),
            Base::Bare,
            Span::default(),
        );
        if functions.candidates.is_empty() {
            return None;
        }
        let outcome = self.resolve_call(&functions, &[], Fixity::Any);
        if let Outcome::Viable(matches) = &outcome
            && self.is_ambiguous(&scope.break_ties(matches))
        {
            let message = format!("several constructors of `{}` need no argument; give an initialiser", self.show(ty));
            self.error(codes::AMBIGUOUS_DEFAULT_CONSTRUCTOR, Span::token(span.start), message);
            return None;
        }
        self.try_quietly(OnSuccess::Keep, |this| {
            Some(this.complete_call(&functions, outcome, &[], span.into(), Some(ty)))
        })
    }

    /// None for a type that is taken whole.
    fn pieces(&self, ty: Ty) -> Option<Pieces> {
        let scope = self.scope;
        let count = |count: Ty| count.as_int().filter(|count| *count != UNSIZED);
        Some(match (ty.as_array(), ty.shape()) {
            (Some((element, length)), _) | (_, (element, Shape::Vector(length))) => {
                Pieces::Repeated(element, count(length))
            }
            (_, (element, Shape::Matrix { rows, columns, .. })) => {
                Pieces::Repeated(Ty::shaped(element, Shape::Vector(columns)), count(rows))
            }
            _ if ty.is(Known::Tuple) => Pieces::Listed(ty.as_named()?.args[0].pack_elements().to_vec()),
            _ if scope.kind_of(ty) == Some(ItemKind::Struct) || scope.primal_of(ty).is_some() => {
                let fields = scope.fields(ty);
                let base = scope.base_struct(ty);
                let inherited = base.map_or(0, |base| scope.fields(base).len());
                let pieces: Vec<Ty> =
                    base.into_iter().chain(fields.iter().skip(inherited).map(|(_, ty)| *ty)).collect();
                if pieces.is_empty() && ty.as_named().is_some_and(|named| named.def.is_builtin()) {
                    return None;
                }
                Pieces::Listed(pieces)
            }
            _ => return None,
        })
    }

    /// Fills all of `ty` from the front of `rest`.
    fn fill(&mut self, ty: Ty, rest: &mut &[NodeId], at: At, nesting: usize) -> NodeId {
        let mut operands = Vec::new();
        let mut filled = ty;
        match self.pieces(ty) {
            Some(_) if nesting == MAX_NESTING => {
                note_limit(Limit::NestedInitialiser(MAX_NESTING));
                operands.extend(rest.split_off_first());
            }
            Some(Pieces::Repeated(element, count)) => {
                while !rest.is_empty() && count.is_none_or(|count| (operands.len() as i64) < count) {
                    let before = rest.len();
                    operands.push(self.take(element, rest, at, nesting));
                    if rest.len() == before {
                        break;
                    }
                }
                if ty.as_array().is_some_and(|(_, length)| length.as_int() == Some(UNSIZED)) {
                    filled = Ty::array(element, Ty::int(operands.len() as i64));
                }
            }
            Some(Pieces::Listed(pieces)) => {
                for piece in pieces {
                    if !rest.is_empty() {
                        operands.push(self.take(piece, rest, at, nesting));
                    }
                }
            }
            None => operands.extend(rest.split_off_first().map(|only| self.coerce(*only, ty))),
        }
        self.node(NodeKind::Aggregate, filled, at, &operands)
    }

    /// One piece: the next element if it fits, else as many as the piece's own pieces take.
    fn take(&mut self, ty: Ty, rest: &mut &[NodeId], at: At, nesting: usize) -> NodeId {
        let from = self.ty(rest[0]);
        let fits = matches!(from.kind(), TyKind::Undecided | TyKind::Error)
            || from == ty
            || self.pieces(ty).is_none()
            || self.pieces(from).is_some() && self.scope.converts_implicitly(from, ty);
        match fits.then(|| rest.split_off_first()).flatten() {
            Some(element) => self.coerce(*element, ty),
            None => self.fill(ty, rest, at, nesting + 1),
        }
    }
}
