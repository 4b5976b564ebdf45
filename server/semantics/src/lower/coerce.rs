//! Applying implicit conversions.

use syntax::ast::{Literal, Scalar};

use super::{Lowerer, OnSuccess};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{NodeId, NodeKind};
use crate::known::Known;
use crate::solve::{cost, shape_fault};
use crate::ty::{Ty, TyKind};

/// What the message of a type mismatch suggests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Advice {
    Cast,
    Nothing,
}

impl Lowerer<'_> {
    pub(super) fn coerce(&mut self, value: NodeId, to: Ty) -> NodeId {
        let from = self.ty(value);
        if from == to || from.is_error() {
            return value;
        }
        if matches!(from.kind(), TyKind::Undecided) {
            return self.decide(value, to);
        }
        if to.is_error() {
            return value;
        }
        let at = self.at(value);
        let conversion = match self.ir[value].kind {
            NodeKind::Literal(Literal::String(_)) if to.is(Known::NativeString) => {
                return self.node(self.ir[value].kind, to, at, &[]);
            }
            _ => self.scope.argument_conversion(self.argument(value), to),
        };
        match conversion {
            Some(conversion) if conversion.cost < cost::EXPLICIT => {
                self.warn_of_loss(value, to, conversion.cost);
                self.place_if(
                    self.ir[value].is_place,
                    NodeKind::Convert { via: conversion.via, is_explicit: false },
                    to,
                    at,
                    &[value],
                )
            }
            _ => {
                let advice = if conversion.is_some() { Advice::Cast } else { Advice::Nothing };
                self.mismatch(value, to, advice);
                self.node(NodeKind::Error, to, at, &[value])
            }
        }
    }

    pub(super) fn mismatch(&mut self, value: NodeId, to: Ty, advice: Advice) {
        let from = self.ty(value);
        let unsound_shape = |part: Ty| match *part.kind() {
            TyKind::Query(keyword, operands) => shape_fault(keyword, &operands),
            _ => None,
        };
        if let Some((code, message)) = from.walk().chain(to.walk()).find_map(unsound_shape) {
            self.error(code, self.at(value), message);
        } else if !from.has_errors() && !to.has_errors() {
            let advice = match advice {
                Advice::Cast => "; a cast would convert it",
                Advice::Nothing => "",
            };
            let message = format!("expected `{}`, but this is `{}`{advice}", self.show(to), self.show(from));
            self.error(codes::TYPE_MISMATCH, self.at(value), message);
        }
    }

    /// A constant is judged by its value, and fits an integer type that has its bits, whatever their sign.
    fn warn_of_loss(&mut self, value: NodeId, to: Ty, conversion_cost: u32) {
        let (from, is_lossy) = (self.ty(value), conversion_cost >= cost::LOSSY);
        let integer_bits = |ty: Ty| ty.as_scalar().filter(|scalar| scalar.is_integer()).map(Scalar::bits);
        let is_narrowed = integer_bits(from).zip(integer_bits(to)).is_some_and(|(from, to)| from > to);
        if self.is_resolving || !is_lossy && !is_narrowed {
            return;
        }
        let (code, message) = match (self.scope.fold(&self.ir, value).and_then(Ty::as_int), integer_bits(to)) {
            (Some(constant), Some(bits)) if (-1 << (bits - 1)..1 << bits).contains(&i128::from(constant)) => return,
            (Some(constant), Some(_)) => {
                (codes::CONSTANT_DOES_NOT_FIT, format!("`{}` cannot hold {constant}", self.show(to)))
            }
            (Some(constant), None) if to.as_scalar() == Some(Scalar::Half) && constant.unsigned_abs() <= 2048 => return,
            _ if !is_lossy => return,
            _ => {
                let (from, to) = (self.show(from), self.show(to));
                (
                    codes::LOSSY_CONVERSION,
                    format!("`{from}` is converted to `{to}` without a cast, which may lose information"),
                )
            }
        };
        self.report(Diagnostic::warning(code, self.site(self.at(value)), message));
    }

    /// Gives an initialiser list or an overloaded name the type that its use asks for.
    fn decide(&mut self, value: NodeId, to: Ty) -> NodeId {
        let at = self.at(value);
        if self.ir[value].kind == NodeKind::Aggregate {
            let elements = super::call::Nodes::from_slice(self.ir.operands(value));
            return self.initialize(to, &elements, at);
        }
        if matches!(self.ir[value].kind, NodeKind::Local(_)) {
            self.mismatch(value, to, Advice::Nothing);
        }
        let functions = match self.undecided.get(&value) {
            Some(functions) if !to.is_error() => functions.clone(),
            _ => return self.error_node(at, &[]),
        };
        for target in self.specialised_functions(&functions) {
            let attempt = |this: &mut Self| {
                let function = this.function_value(&functions, target, at.span);
                Some(this.coerce(function, to))
            };
            if let Some(node) = self.try_quietly(OnSuccess::Keep, attempt) {
                return node;
            }
        }
        let name = self.scope.item(functions.candidates[0].def).name.name;
        let message = format!("expected `{}`, but no single function `{name}` has that type", self.show(to));
        let code = if functions.candidates.len() == 1 { codes::TYPE_MISMATCH } else { codes::GENERAL_ERROR };
        self.error(code, at, message);
        self.error_node(at, &[])
    }

    /// For a value whose use gives no type to choose an overload by.
    pub(super) fn reject_overloaded(&mut self, value: NodeId) {
        let Some(functions) = self.undecided.get(&value) else { return };
        if matches!(self.ty(value).kind(), TyKind::Undecided) && self.specialised_functions(functions).len() > 1 {
            let name = self.scope.name(functions.candidates[0].def);
            self.error(
                codes::GENERAL_ERROR,
                self.at(value),
                format!("`{name}` could mean any of its overloads; is a call missing?"),
            );
        }
    }

    /// A variable's type and initialiser. The initialiser gives the type if none is written, and an array's length.
    pub(super) fn initialised(
        &mut self,
        written: Option<Ty>,
        value: Option<syntax::ast::ExprId>,
    ) -> (Ty, Option<NodeId>) {
        let Some(value) = value else { return (written.unwrap_or(Ty::error()), None) };
        let Some(ty) = written else {
            let value = self.value(value);
            self.reject_overloaded(value);
            // The compiler lets a local be a bare list, and objects to its uses.
            let is_list = self.part == crate::Part::Body && self.ir[value].kind == NodeKind::Aggregate;
            let is_decided = is_list || !matches!(self.ty(value).kind(), TyKind::Undecided);
            let value = if is_decided { value } else { self.coerce(value, Ty::error()) };
            return (self.ty(value), Some(value));
        };
        let value = self.converted(value, ty);
        let is_unsized = ty.as_array().is_some_and(|(_, length)| length.as_int() == Some(crate::UNSIZED));
        let given = self.ty(self.ir.written(value));
        (if is_unsized && given.as_array().is_some() { given } else { ty }, Some(value))
    }
}
