//! Implicit conversions, and what each costs in overload resolution.

use syntax::ast::{ConstraintKind, ExprKind, ItemKind, Literal, Scalar};

use super::{Argument, Call};
use crate::def::DefRef;
use crate::known::Known;
use crate::scope::Scope;
use crate::ty::{Shape, Ty, TyKind, UNSIZED};

/// The compiler's costs for the conversions that no constructor declares.
pub(crate) mod cost {
    pub(crate) const TO_FUNCTION: u32 = 1;
    pub(crate) const SCALAR_TO_VECTOR: u32 = 2;
    pub(crate) const LAYOUT: u32 = 5;
    pub(crate) const REFERENCE: u32 = 5;
    pub(crate) const DEREFERENCE: u32 = 10;
    pub(crate) const UNCONSTRAINED_PARAM: u32 = 20;
    pub(crate) const LITERAL_SAME_SIGN: u32 = 23;
    pub(crate) const TO_UNSIZED: u32 = 30;
    pub(crate) const LITERAL_TO_UNSIGNED: u32 = 32;
    pub(crate) const UPCAST: u32 = 50;
    pub(crate) const LITERAL_TO_SIGNED: u32 = 81;
    pub(crate) const PROMOTION: u32 = 150;
    pub(crate) const PACK: u32 = 500;
    /// From here on a conversion gets a warning.
    pub(crate) const LOSSY: u32 = 500;
    pub(crate) const THROUGH_PLACE: u32 = 800;
    pub(crate) const GENERAL: u32 = 900;
    /// From here on a conversion must be written.
    pub(crate) const EXPLICIT: u32 = 90_000;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Conversion {
    pub(crate) cost: u32,
    pub(crate) via: Option<DefRef>,
}

fn direct(cost: u32) -> Option<Conversion> {
    Some(Conversion { cost, via: None })
}

impl Scope<'_> {
    /// Whether a value converts without a cast.
    pub fn converts_implicitly(self, from: Ty, to: Ty) -> bool {
        self.conversion(from, to).is_some_and(|conversion| conversion.cost < cost::EXPLICIT)
    }

    /// As `conversion`, with the discount for an integer literal that fits.
    pub(crate) fn argument_conversion(self, argument: Argument, to: Ty) -> Option<Conversion> {
        let conversion = self.conversion(argument.ty, to)?;
        let (Some(bits), Some(from), Some(to)) = (argument.literal_bits, argument.ty.as_scalar(), to.as_scalar())
        else {
            return Some(conversion);
        };
        let cost = match (from.is_signed(), to.is_signed()) {
            _ if from == to || !to.is_integer() || u32::from(bits) > to.bits() => conversion.cost,
            (true, false) => cost::LITERAL_TO_UNSIGNED,
            (false, true) => cost::LITERAL_TO_SIGNED,
            _ => cost::LITERAL_SAME_SIGN,
        };
        Some(Conversion { cost, ..conversion })
    }

    /// A conversion that needs a cast is found too, at a prohibitive cost.
    pub(crate) fn conversion(self, from: Ty, to: Ty) -> Option<Conversion> {
        if from == to || from.is_error() || to.is_error() {
            return direct(0);
        }
        let scope = self.widened([from, to]);
        scope.module.caches.conversions.get_or_default((from, to, scope.owner), || {
            scope.structural(from, to).or_else(|| scope.by_constructor(from, to))
        })
    }

    fn structural(self, from: Ty, to: Ty) -> Option<Conversion> {
        let plus = |extra: u32, inner: Option<Conversion>| inner.map(|it| Conversion { cost: it.cost + extra, ..it });
        if self.same_type(from, to) {
            return direct(0);
        }
        if let (Some((from, _)), Some((to, length))) = (from.as_array(), to.as_array()) {
            let drops_length = length.as_int() == Some(UNSIZED) && self.same_type(from, to);
            return if drops_length { direct(cost::TO_UNSIZED) } else { None };
        }
        if from.is(Known::NullPtr) && to.is(Known::Ptr)
            || from.is(Known::None) && to.is(Known::Optional)
            || self.enum_tag(from) == Some(to)
        {
            return direct(cost::PROMOTION);
        }
        if let (Some(from), Some(to)) = (from.args_of(Known::Optional), to.args_of(Known::Optional))
            && let Some(inner) = self.conversion(from[0], to[0])
        {
            return direct(inner.cost + 1);
        }
        if let (Some(from), Some(to)) = (from.args_of(Known::Matrix), to.args_of(Known::Matrix))
            && from.iter().zip(to).take(3).all(|(from, to)| self.same_type(*from, *to))
        {
            return direct(cost::LAYOUT);
        }
        if let TyKind::Function { params, result } = *to.kind() {
            let call = self.call_signature(from)?;
            let is_alike =
                self.same_type(call.function_type(), Ty::new(TyKind::Function { params, result: call.result }));
            // A lambda is wrapped in a new function, which can convert its result. A function is passed as it is.
            let fits = match from.kind() {
                TyKind::Function { .. } => is_alike && self.same_type(call.result, result),
                _ => is_alike && self.converts_implicitly(call.result, result),
            };
            return if fits { direct(cost::TO_FUNCTION) } else { None };
        }
        let is_numeric = from.element_scalar().is_some() && to.element_scalar().is_some();
        if !is_numeric && self.conforms(from, to) {
            return direct(cost::UPCAST);
        }
        if let Some(referent) = to.args_of(Known::Ref) {
            return self.conversion(from, referent[0]).and(direct(cost::REFERENCE));
        }
        if let Some(pointee) = self.pointee(from)
            && !from.is(Known::Ptr)
            && !from.is(Known::DescriptorHandle)
        {
            return plus(cost::DEREFERENCE, self.conversion(pointee, to));
        }
        self.declared_conversion(from, to)
    }

    /// `where To(From)`.
    fn declared_conversion(self, from: Ty, to: Ty) -> Option<Conversion> {
        let bounds = self.enclosing().flat_map(|def| self.constraints(def));
        bounds.filter(|bound| bound.subject == from && bound.bound == to).find_map(|bound| match bound.kind {
            ConstraintKind::Converts => direct(cost::EXPLICIT),
            ConstraintKind::ConvertsImplicitly => direct(cost::GENERAL - 1),
            _ => None,
        })
    }

    fn by_constructor(self, from: Ty, to: Ty) -> Option<Conversion> {
        let is_numeric = to.as_scalar().is_some_and(|scalar| scalar != Scalar::Bool);
        if is_numeric && matches!(from.kind(), TyKind::Param(_)) || self.is_interface(to) {
            return None;
        }
        let arguments = [Argument::of(from)];
        let call = Call { is_exact: true, ..Call::new(self.constructors(to), &arguments) };
        let matches = self.try_candidates(&call, &mut |_, _| false).best;
        let best = self.break_ties(&matches).into_iter();
        best.map(|it| Conversion { cost: self.declared_cost(it.target, from), via: Some(it.target) })
            .min_by_key(|it| it.cost)
    }

    fn declared_cost(self, constructor: DefRef, from: Ty) -> u32 {
        let item = self.item(constructor.def);
        if item.kind != ItemKind::Constructor {
            return cost::EXPLICIT;
        }
        let Some(attribute) = item.decorations.attribute("__implicit_conversion") else { return cost::EXPLICIT };
        match attribute.args.first().map(|arg| &item.code[*arg].kind) {
            None => cost::LOSSY,
            Some(ExprKind::Literal(Literal::Int(cost, _))) => (*cost).min(u64::from(cost::EXPLICIT)) as u32,
            // The cost is that of the conversion in the constructor's `where` clause.
            Some(_) => {
                let mut bounds =
                    self.constraints(constructor.def).map(|bound| self.subst_bound(bound, &constructor.args));
                let inner = bounds.find_map(|bound| self.conversion(bound.subject, bound.bound));
                let splat = if from.shape().1 == Shape::Scalar { cost::SCALAR_TO_VECTOR } else { 0 };
                inner.map_or(cost::EXPLICIT, |inner| inner.cost + splat)
            }
        }
    }

    /// How a value of this type is called: a function, a lambda, or a struct with one `operator()`.
    pub(crate) fn call_signature(self, ty: Ty) -> Option<std::sync::Arc<super::Signature>> {
        match *ty.kind() {
            TyKind::Function { params, result } | TyKind::Lambda { params, result } => {
                Some(super::Signature::of_function_type(params, result).into())
            }
            _ => self.members_named(ty, syntax::name!("()")).first().map(|operator| self.signature_of(*operator)),
        }
    }
}
