//! Operators. Those on scalars, vectors and matrices are applied directly, as the compiler does;
//! the rest are calls.

use syntax::ast::{ExprId, ExprKind, Ident, ItemKind, Scalar};
use syntax::{Span, name};

use super::{At, Base, Functions, Lowerer, Term};
use crate::codes;
use crate::diagnostic::Part;
use crate::ir::{NodeId, NodeKind};
use crate::known::Known;
use crate::solve::{Fixity, Found, Passing, Want};
use crate::ty::{List, Shape, Ty, TyKind};

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Arithmetic,
    Equality,
    Order,
    Bitwise,
    Shift,
}

impl Family {
    fn of(operator: &str) -> Option<Family> {
        Some(match operator {
            "+" | "-" | "*" | "/" | "%" => Family::Arithmetic,
            "==" | "!=" => Family::Equality,
            "<" | "<=" | ">" | ">=" => Family::Order,
            "&" | "|" | "^" => Family::Bitwise,
            "<<" | ">>" => Family::Shift,
            _ => return None,
        })
    }
}

/// Floating point wins, then width, then unsignedness.
fn common_scalar(left: Scalar, right: Scalar) -> Scalar {
    let rank = |scalar: Scalar| (scalar != Scalar::Bool, scalar.is_float(), scalar.bits(), !scalar.is_signed());
    if rank(right) > rank(left) { right } else { left }
}

fn common_shape(left: Shape, right: Shape) -> Option<Shape> {
    match (left, right) {
        (Shape::Scalar, shape) | (shape, Shape::Scalar) => Some(shape),
        (Shape::Matrix { rows, columns, .. }, Shape::Matrix { rows: other_rows, columns: other_columns, .. }) => {
            ((rows, columns) == (other_rows, other_columns)).then_some(left)
        }
        _ => (left == right).then_some(left),
    }
}

impl Lowerer<'_> {
    pub(super) fn unary(&mut self, op: Ident, operand: ExprId, span: Span, fixity: Fixity) -> NodeId {
        let operand = self.value(operand);
        self.unary_value(op, operand, span, fixity)
    }

    fn unary_value(&mut self, op: Ident, operand: NodeId, span: Span, fixity: Fixity) -> NodeId {
        let at = At { span, anchor: op.token };
        let ty = self.ty(operand);
        let is_direct = ty.element_scalar().is_some_and(|scalar| match op.name.as_str() {
            "-" => scalar.is_integer() || scalar.is_float(),
            "~" => scalar.is_integer(),
            "!" => scalar == Scalar::Bool,
            _ => false,
        });
        if is_direct {
            return self.node(NodeKind::Operator(op.name), ty, at, &[operand]);
        }
        if op.name == "&"
            && !self.ir[operand].is_place
            && (ty.element_scalar().is_some() || self.scope.kind_of(ty) == Some(ItemKind::Struct) && !ty.is_builtin())
        {
            self.error(codes::NO_ADDRESS, self.at(operand), "only something that can be assigned has an address");
            return self.error_node(at, &[operand]);
        }
        if op.name == "~" && ty.element_scalar().is_some_and(Scalar::is_float) {
            return self.needs_integers(op, ty, at, &[operand]);
        }
        self.declared_operator(op, &[operand], at, fixity)
    }

    fn needs_integers(&mut self, op: Ident, ty: Ty, at: At, operands: &[NodeId]) -> NodeId {
        self.error(codes::GENERAL_ERROR, at, format!("`{}` works on integers, not on `{}`", op.name, self.show(ty)));
        self.error_node(at, operands)
    }

    pub(super) fn binary(&mut self, op: Ident, left: ExprId, right: ExprId, span: Span, want: Want) -> Term {
        let term = self.term(left, if op.name == "&" { want } else { Want::Anything });
        let is_type = matches!(&term, Term::Type(ty) if !ty.is_error() || want == Want::Type)
            || matches!(term, Term::Generic(..));
        // The parser cannot know that `(T) - x` is a cast.
        if is_type
            && matches!(self.code[left].kind, ExprKind::Paren(_))
            && ["+", "-", "*", "&"].contains(&op.name.as_str())
        {
            let ty = self.expect_type(term, self.span(left));
            let operand = self.value(right);
            let operand = self.unary_value(op, operand, Span { start: op.token, ..span }, Fixity::Prefix);
            return Term::Value(self.construct(ty, &[operand], Span::default(), span.into()));
        }
        if is_type && op.name == "&" {
            let parts = [self.expect_type(term, self.span(left)), self.type_at(right)];
            return Term::Type(Ty::new(TyKind::Conjunction(List::new(&parts))));
        }
        let left = self.expect_value(term, self.span(left));
        let right = self.value(right);
        Term::Value(self.binary_values(op, left, right, span))
    }

    pub(super) fn binary_values(&mut self, op: Ident, left: NodeId, right: NodeId, span: Span) -> NodeId {
        let at = At { span, anchor: op.token };
        let (left_type, right_type) = (self.ty(left), self.ty(right));
        if op.name == "," {
            return self.node(NodeKind::Operator(op.name), right_type, at, &[left, right]);
        }
        if (op.name == "&&" || op.name == "||") && left_type.as_scalar().is_some() && right_type.as_scalar().is_some() {
            let operands = [left, right].map(|operand| self.coerce(operand, Ty::bool()));
            return self.node(NodeKind::Operator(op.name), Ty::bool(), at, &operands);
        }
        self.direct_operator(op, left, right, at)
            .unwrap_or_else(|| self.declared_operator(op, &[left, right], at, Fixity::Any))
    }

    fn direct_operator(&mut self, op: Ident, left: NodeId, right: NodeId, at: At) -> Option<NodeId> {
        let family = Family::of(&op.name)?;
        let types = [self.ty(left), self.ty(right)];
        let [(left_element, left_shape), (right_element, right_shape)] = types.map(Ty::shape);
        let scalars = [left_element.as_scalar()?, right_element.as_scalar()?];
        // GLSL multiplies matrices, and compares whole vectors, through its own operators.
        let is_glsl_form = |shape: Shape| {
            matches!(shape, Shape::Matrix { .. }) || family == Family::Equality && shape != Shape::Scalar
        };
        if scalars.contains(&Scalar::Void)
            || self.scope.module.sees_glsl && (is_glsl_form(left_shape) || is_glsl_form(right_shape))
        {
            return None;
        }
        let scalar = common_scalar(scalars[0], scalars[1]);
        if matches!(family, Family::Bitwise | Family::Shift) && scalar.is_float() {
            return Some(self.needs_integers(op, types[usize::from(!scalars[0].is_float())], at, &[left, right]));
        }
        if family == Family::Shift && types[0] != types[1] || scalar == Scalar::Bool && family != Family::Equality {
            return None;
        }
        let shape = common_shape(left_shape, right_shape)?;
        let element = Ty::scalar(scalar);
        let mut widen = |operand: NodeId, own: Ty, shape: Shape| {
            if own == element { operand } else { self.coerce(operand, Ty::shaped(element, shape)) }
        };
        let operands = [widen(left, left_element, left_shape), widen(right, right_element, right_shape)];
        let result = if matches!(family, Family::Equality | Family::Order) { Ty::bool() } else { element };
        let ty = [(left_element, left_shape), (right_element, right_shape)]
            .iter()
            .position(|it| *it == (result, shape))
            .map_or_else(|| Ty::shaped(result, shape), |same| types[same]);
        Some(self.node(NodeKind::Operator(op.name), ty, at, &operands))
    }

    fn declared_operator(&mut self, op: Ident, operands: &[NodeId], at: At, fixity: Fixity) -> NodeId {
        if operands.iter().any(|operand| self.ty(*operand).is_error()) {
            return self.error_node(at, operands);
        }
        let Some(Found::Defs(found)) = self.scope.resolve_name(op.name, Want::Anything, Part::Body) else {
            self.error(codes::UNDEFINED_NAME, at, format!("there is no operator `{}`", op.name));
            return self.error_node(at, operands);
        };
        let scope = self.scope;
        let is_visible = |it: &crate::DefRef| it.def.module == crate::ModuleId::CORE || scope.is_visible(it.def);
        let found =
            if found.iter().all(is_visible) { found } else { found.iter().copied().filter(is_visible).collect() };
        self.call_functions(&Functions::new(found, Base::Bare, op.span()), operands, at, fixity)
    }

    pub(super) fn assign(&mut self, target: ExprId, value: ExprId, at: At) -> NodeId {
        let target = self.value(target);
        let ty = self.ty(target);
        let value = self.converted(value, ty.args_of(Known::Atomic).map_or(ty, |args| args[0]));
        if !self.ir[target].is_place {
            self.report_unchangeable(codes::NOT_ASSIGNABLE, at, target, "this cannot be assigned to".to_owned());
        }
        self.place(NodeKind::Assign, ty, at, &[target, value])
    }

    pub(super) fn conditional(&mut self, operands: [ExprId; 3], at: At) -> NodeId {
        let [condition, then, otherwise] = operands.map(|operand| self.value(operand));
        let (left, right) = (self.ty(then), self.ty(otherwise));
        let scope = self.scope;
        let joined = scope
            .join((left, Passing::Value), (right, Passing::Value))
            .filter(|ty| !matches!(ty.kind(), TyKind::Undecided));
        match joined {
            Some(ty) if self.ty(condition).shape().1 == Shape::Scalar => {
                let operands = [self.coerce(condition, Ty::bool()), self.coerce(then, ty), self.coerce(otherwise, ty)];
                self.node(NodeKind::Select, ty, at, &operands)
            }
            _ => self.declared_operator(
                Ident { name: name!("?:"), token: at.anchor },
                &[condition, then, otherwise],
                at,
                Fixity::Any,
            ),
        }
    }
}
