//! Expressions that name types, and generic arguments.

use syntax::ast::{Decorations, ExprId, ItemKind, Keyword, Literal, Modifiers, Scalar};
use syntax::{Name, Span};

use super::coerce::Advice;
use super::{Lowerer, Spelling, Term, Usage};
use crate::binding::matrix_order;
use crate::codes;
use crate::def::{Def, DefRef};
use crate::diagnostic::Diagnostic;
use crate::ir::{NodeId, NodeKind, Symbol};
use crate::known::Known;
use crate::resource::MatrixOrder;
use crate::solve::{Direction, Failure, Moment, Want, divides_by_zero};
use crate::ty::{List, Ty, TyKind};

impl Lowerer<'_> {
    pub(super) fn type_at(&mut self, expr: ExprId) -> Ty {
        let term = self.used_as(Usage::Type, expr, Want::Type);
        self.expect_type(term, self.span(expr))
    }

    /// The type of a variable or parameter, which the declaration's `row_major` is a part of.
    pub(super) fn decorated_type(&mut self, expr: ExprId, decorations: &Decorations) -> Ty {
        self.type_at(expr).with_matrix_order(matrix_order(decorations))
    }

    /// In a `typedef`, `row_major` belongs to the type's name, and so reaches the elements of an array too.
    pub(super) fn alias_target(&mut self, expr: ExprId, decorations: &Decorations) -> Ty {
        let ty = self.type_at(expr);
        let Some(order) = matrix_order(decorations) else { return ty };
        let lengths: Vec<Ty> = ty.array_lengths().collect();
        lengths.into_iter().rfold(self.ordered_matrix(ty.without_arrays(), order, expr), Ty::array)
    }

    pub(super) fn qualified_type(&mut self, expr: ExprId, modifiers: Modifiers, keywords: &[Name]) -> Ty {
        let mut ty = self.type_at(expr);
        if let Some(order) = keywords.iter().find_map(|keyword| MatrixOrder::named(keyword)) {
            ty = self.ordered_matrix(ty, order, expr);
        }
        Direction::of(modifiers).wrap(ty)
    }

    fn ordered_matrix(&mut self, ty: Ty, order: MatrixOrder, expr: ExprId) -> Ty {
        if !ty.is(Known::Matrix) && !ty.has_errors() {
            let message = format!("`{}` is no matrix, so it cannot be `{}`", self.show(ty), order.keyword());
            self.error(codes::ORDER_WITHOUT_MATRIX, self.span(expr), message);
        }
        ty.with_matrix_order(Some(order))
    }

    pub(super) fn expect_type(&mut self, term: Term, span: Span) -> Ty {
        let what = match term {
            Term::Type(ty) => return ty,
            Term::Generic(candidates, name) => return self.specialise_type(&candidates, None, name, span),
            Term::Value(node) if self.ty(node).is_error() => return Ty::error(),
            Term::Value(node) if let NodeKind::Field(variable) | NodeKind::Variable(variable) = self.ir[node].kind => {
                format!("the variable `{}`, which hides any outer type of that name", self.scope.name(variable.def))
            }
            Term::Value(node) => format!("a value of type `{}`", self.show(self.ty(node))),
            Term::Namespace(_) => "a namespace".to_owned(),
            // In `IForwardDifferentiable<f>` and `extension f`, a function stands for its own type.
            Term::Functions(_) if self.scope.kind(self.def) == ItemKind::Extension => return Ty::error(),
            Term::Functions(_) => "a function".to_owned(),
        };
        self.error(codes::NOT_A_TYPE, span, format!("expected a type, but this is {what}"));
        Ty::error()
    }

    pub(super) fn pointer_type(&mut self, pointee: ExprId) -> Ty {
        let span = self.span(pointee);
        let pointee = self.type_at(pointee);
        self.reject_class(pointee, span);
        self.pointer_to(pointee)
    }

    fn reject_class(&mut self, pointee: Ty, span: Span) {
        if !pointee.is_builtin() && self.scope.kind_of(pointee) == Some(ItemKind::Class) {
            let message = format!("`{}` is a class, so nothing can point to it; use `NativeRef`", self.show(pointee));
            self.error(codes::POINTER_TO_CLASS, span, message);
        }
    }

    pub(super) fn pointer_to(&self, pointee: Ty) -> Ty {
        let pointer = Known::Ptr
            .def()
            .and_then(|def| self.scope.specialise(DefRef { def, args: List::default() }, &[pointee]).ok());
        pointer.map_or(Ty::error(), |pointer| Ty::new(TyKind::Named(pointer)))
    }

    pub(super) fn generic(&mut self, base: ExprId, args: &[ExprId], span: Span, want: Want) -> Term {
        let base_span = self.span(base);
        let base = self.term(base, want);
        let generic = match &base {
            Term::Generic(candidates, _) => Some(candidates[0].def),
            Term::Functions(functions) if functions.candidates.len() == 1 => Some(functions.candidates[0].def),
            _ => None,
        };
        let params = generic.map_or(&[][..], |def| &self.scope.item(def).generics);
        let mut written = Vec::new();
        for (position, arg) in args.iter().enumerate() {
            let is_type = params.get(position).or(params.last()).is_some_and(|param| !param.is_value);
            let first_node = self.ir.nodes.len();
            let want = if is_type { Want::Type } else { Want::Anything };
            let argument = self.generic_argument(*arg, want);
            if !is_type {
                self.require_known_by(Moment::Linking, argument, self.span(*arg));
            }
            written.extend(argument.pack_elements());
            if let Some(generic) = generic
                && !is_type
                && position < params.len()
                && self.ir.nodes.len() > first_node
            {
                self.check_enum_argument(generic, position, NodeId(self.ir.nodes.len() as u32 - 1));
            }
        }
        match base {
            Term::Generic(candidates, name) => {
                Term::Type(self.specialise_type(&candidates, Some(&written), name, span))
            }
            Term::Functions(functions) => {
                Term::Functions(super::Functions { generic_arguments: Some(List::new(&written)), ..functions })
            }
            Term::Type(ty) if ty.is_error() => Term::error(),
            Term::Value(node) if self.ty(node).is_error() => Term::error(),
            _ => {
                let message = "this is not generic, so it takes no arguments in angle brackets";
                self.error(codes::GENERAL_ERROR, base_span, message);
                Term::error()
            }
        }
    }

    /// A number does not stand for a case of an enum.
    fn check_enum_argument(&mut self, generic: crate::Def, position: usize, argument: NodeId) {
        if !self.is_resolving && matches!(self.ir[argument].kind, NodeKind::Literal(Literal::Int(..))) {
            let ty = self.scope.value_parameter_type(generic, position);
            if self.scope.enum_tag(ty).is_some() {
                self.mismatch(argument, ty, Advice::Cast);
            }
        }
    }

    /// A type, or the value of a constant.
    pub(super) fn generic_argument(&mut self, expr: ExprId, want: Want) -> Ty {
        let term = if want == Want::Type { self.used_as(Usage::Type, expr, want) } else { self.term(expr, want) };
        match term {
            Term::Value(node) => self.constant(node),
            Term::Functions(functions) => {
                let node = self.expect_value(Term::Functions(functions), self.span(expr));
                Some(self.ty(node)).filter(|ty| !matches!(ty.kind(), TyKind::Undecided)).unwrap_or(Ty::error())
            }
            term => self.expect_type(term, self.span(expr)),
        }
    }

    pub(super) fn constant(&mut self, node: NodeId) -> Ty {
        let (code, message) = match self.scope.fold_at_once(&self.ir, node) {
            Some(value) if divides_by_zero(value) => (codes::DIVISION_BY_ZERO, "this divides an integer by zero"),
            Some(value) if !self.names_let(node) && !self.is_element_of_query(node) => return value,
            _ => (codes::GENERAL_ERROR, "expected an integer constant that is known at compile time"),
        };
        self.error(code, self.at(node), message);
        Ty::error()
    }

    pub(super) fn require_known_by(&mut self, latest: Moment, value: Ty, span: Span) {
        if let Some(message) = self.scope.moment_of(value).too_late_for(latest) {
            self.error(codes::GENERAL_ERROR, span, message);
        }
    }

    /// The compiler folds `each` only of a pack's own name.
    fn is_element_of_query(&self, node: NodeId) -> bool {
        let is_query = |pack: &NodeId| matches!(self.ir[*pack].kind, NodeKind::GenericValue(pack) if matches!(pack.kind(), TyKind::Query(..)));
        self.ir[node].kind == NodeKind::Keyword(Keyword::Each) && self.ir.operands(node).iter().any(is_query)
    }

    /// A specialisation constant that is no integer, in what should be an array's length.
    fn float_constant_in(&self, length: NodeId) -> Option<Def> {
        self.ir.descendants(length).find_map(|node| match self.ir[node].kind {
            NodeKind::Variable(constant) if self.ty(node).as_scalar().is_some_and(Scalar::is_float) => {
                self.scope.bindings(constant.def).specialization_constant().and(Some(constant.def))
            }
            _ => None,
        })
    }

    /// The compiler folds what is `const`, but not what is only `let`.
    fn names_let(&self, node: NodeId) -> bool {
        let is_let = |modifiers: Modifiers| {
            modifiers & (Modifiers::LET | Modifiers::CONST | Modifiers::CONSTEXPR) == Modifiers::LET
        };
        match self.ir[self.ir.written(node)].kind {
            NodeKind::Local(local) => is_let(self.ir[local].modifiers),
            NodeKind::Variable(variable) => is_let(self.scope.item(variable.def).decorations.modifiers),
            _ => false,
        }
    }

    pub(super) fn array_length(&mut self, expr: ExprId) -> Ty {
        let node = self.value(expr);
        if self.ir[node].kind == NodeKind::Operator(syntax::name!(",")) {
            self.error(codes::GENERAL_ERROR, self.at(node), "each dimension of an array needs brackets of its own");
            return Ty::error();
        }
        if let Some(constant) = self.float_constant_in(node) {
            let message =
                format!("`{}` gives an array its length, so it must be an integer", self.scope.name(constant));
            let error = Diagnostic::error(codes::LENGTH_OF_FLOAT_CONSTANT, constant.name_site(self.db()), message);
            self.report(error.with_note(self.site(self.span(expr)), "the length"));
            return Ty::error();
        }
        let length = self.constant(node);
        if length.as_int().is_some_and(|length| length < 0) {
            self.error(codes::NEGATIVE_ARRAY_LENGTH, self.span(expr), "an array's length cannot be negative");
            return Ty::error();
        }
        length
    }

    fn specialise_type(&mut self, candidates: &[DefRef], written: Option<&[Ty]>, name: Span, span: Span) -> Ty {
        let scope = self.scope;
        let has_defaults =
            |it: &&DefRef| written.is_some() || scope.item(it.def).generics.iter().all(|param| param.default.is_some());
        let attempts = candidates
            .iter()
            .filter(has_defaults)
            .map(|candidate| scope.specialise(*candidate, written.unwrap_or_default()));
        let fitting: smallvec::SmallVec<[DefRef; 1]> = attempts.filter_map(Result::ok).collect();
        let unmet = |target: DefRef| {
            let mut bounds = scope.constraints(target.def).map(|bound| scope.subst_bound(bound, &target.args));
            bounds.find(|bound| scope.satisfaction_cost(*bound).is_none())
        };
        let chosen = if fitting.len() > 1 { fitting.iter().find(|it| unmet(**it).is_none()) } else { None };
        let Some(&target) = chosen.or(fitting.first()) else {
            self.refer(name.start, Symbol::Def(candidates[0]), Ty::error());
            let shown = scope.display_signature(candidates[0]);
            match written {
                None => {
                    self.error(codes::MISSING_GENERIC_ARGUMENTS, span, format!("`{shown}` needs its generic arguments"))
                }
                Some(written) if written.iter().any(|arg| arg.is_error()) => {}
                Some(written) => self.misfit_generic_arguments(candidates[0], written, span),
            }
            return Ty::error();
        };
        let ty = scope.type_of(target);
        if ty.is_error()
            && !target.args.iter().any(|arg| arg.has_errors())
            && scope.kind(target.def) == ItemKind::Struct
        {
            let message = format!("this type has more than the limit of {} parts", crate::ty::MAX_SIZE);
            self.error(codes::TYPE_SIZE_LIMIT, span, message);
        }
        self.refer(name.start, Symbol::Def(target), ty);
        if let Some(bound) = (!self.is_resolving).then(|| unmet(target)).flatten() {
            self.generic_failure(target, Failure::Unsatisfied(bound), span.into(), Spelling::Explicit);
        } else {
            self.check_proofs(target, span.into(), Spelling::Explicit);
        }
        if ty.is(Known::Ptr) {
            self.reject_class(ty.element(), span);
        }
        ty
    }
}
