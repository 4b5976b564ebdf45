//! The types and signatures of automatic differentiation.

use syntax::ast::{ExprId, ExprKind, ItemKind, Keyword, Modifiers};
use syntax::name;

use super::{Direction, Parameter, Signature};
use crate::def::{Def, DefRef};
use crate::ir::Symbol;
use crate::known::Known;
use crate::scope::Scope;
use crate::ty::{Ty, TyKind};

impl Scope<'_> {
    /// `T.Differential`, if `T` is differentiable as a value or as a pointer.
    pub fn differential(self, ty: Ty) -> Option<Ty> {
        if ty.is_error() {
            return Some(ty);
        }
        self.pair(ty)?;
        if ty.is_pack() {
            return Some(Ty::expand(self.differential(Ty::each(ty))?));
        }
        let members = self.members_named(ty, name!("Differential"));
        members.first().map(|member| self.type_of(*member))
    }

    /// The nearest base struct that has a `Differential`. A struct inherits that member, though not the interface.
    pub(crate) fn differentiable_base(self, ty: Ty) -> Option<Ty> {
        let facets = self.facets(ty);
        let mut bases = facets.iter().filter(|facet| self.is_base_struct(facet.ty, facet.depth)).map(|facet| facet.ty);
        bases.find(|&base| self.differential(base).is_some())
    }

    /// The type that holds a value together with its derivative.
    pub fn pair(self, ty: Ty) -> Option<Ty> {
        if ty.is_pack() {
            return Some(Ty::expand(self.pair(Ty::each(ty))?));
        }
        let kinds = [
            (Known::IDifferentiable, Known::DifferentialPair),
            (Known::IDifferentiablePtrType, Known::DifferentialPtrPair),
        ];
        kinds.iter().find(|(interface, _)| self.conforms(ty, interface.of(&[]))).map(|(_, pair)| pair.of(&[ty]))
    }

    /// The struct whose synthesised `Differential` this is.
    pub fn primal_of(self, ty: Ty) -> Option<Ty> {
        let TyKind::Associated(associated) = ty.kind() else { return None };
        let primal = *associated.args.last()?;
        let is_differential = associated.def.is_builtin() && self.item(associated.def).name.name == "Differential";
        (is_differential && self.kind_of(primal) == Some(ItemKind::Struct)).then_some(primal)
    }

    /// The fields of a synthesised `Differential`, each as the field that it is the derivative of.
    pub(super) fn differential_fields(self, primal: Ty) -> Vec<(DefRef, Ty)> {
        let fields = self.fields(primal);
        let differentiable = fields.iter().copied().filter(|(field, _)| !self.is_no_diff(field.def));
        differentiable.filter_map(|(field, ty)| Some((field, self.differential(ty)?))).collect()
    }

    /// A struct that declares no `Differential` is its own, if each of its fields is.
    pub(super) fn is_own_differential(self, ty: Ty) -> bool {
        let Some(named) = ty.as_named().filter(|named| self.kind(named.def) == ItemKind::Struct) else { return false };
        let inside = self.inside(named.def);
        inside.module.caches.own_differentials.get(named.def, || {
            let fields = inside.fields(Ty::new(TyKind::Named(inside.identity(named.def))));
            self.item(named.def).has_body
                && fields.iter().all(|(field, ty)| !self.is_no_diff(field.def) && inside.differential(*ty) == Some(*ty))
        })
    }

    fn is_no_diff(self, def: Def) -> bool {
        self.item(def).decorations.modifiers.contains(Modifiers::NO_DIFF)
    }

    /// The signature of `fwd_diff(f)` or `bwd_diff(f)`, applied innermost first.
    pub(crate) fn derivative_signature(self, def: Def, derivatives: &[Keyword]) -> Signature {
        self.differentiated(def, Signature::clone(&self.signature(def)), derivatives)
    }

    /// As [`Scope::derivative_signature`], for `fwd_diff(Type.method)`, which takes the instance first.
    pub(crate) fn derivative_signature_with_this(self, def: Def, derivatives: &[Keyword]) -> Signature {
        let (scope, item) = (self.inside(def), self.item(def));
        let mut signature = Signature::clone(&self.signature(def));
        if !scope.module.is_static(def)
            && let Some(this) = scope.self_type(def)
        {
            let direction =
                if item.decorations.attribute("mutating").is_some() { Direction::InOut } else { Direction::In };
            let no_diff = item.decorations.attribute("NoDiffThis").is_some();
            let this = Parameter { name: name!("this"), no_diff, ..Parameter::unnamed(this, direction) };
            signature.params = std::iter::once(this).chain(signature.params).collect();
        }
        self.differentiated(def, signature, derivatives)
    }

    /// A derivative has no default arguments.
    fn differentiated(self, def: Def, mut signature: Signature, derivatives: &[Keyword]) -> Signature {
        let scope = self.inside(def);
        signature.params.iter_mut().for_each(|param| param.has_default = false);
        derivatives.iter().fold(signature, |signature, derivative| match derivative {
            Keyword::FwdDiff => scope.forward(def, &signature),
            Keyword::BwdDiff => scope.backward(def, &signature),
            _ => Signature { result: Ty::error(), ..signature },
        })
    }

    fn forward(self, function: Def, primal: &Signature) -> Signature {
        let paired = |ty: Ty, no_diff: bool| if no_diff { ty } else { self.pair(ty).unwrap_or(ty) };
        let params = primal.params.iter().map(|param| Parameter { ty: paired(param.ty, param.no_diff), ..*param });
        Signature { params: params.collect(), result: paired(primal.result, self.is_no_diff(function)) }
    }

    fn backward(self, function: Def, primal: &Signature) -> Signature {
        let reversed = |param: &Parameter| {
            let pair = if param.no_diff { None } else { self.pair(param.ty) };
            let (ty, direction) = match (pair, param.direction) {
                (Some(pair), _) if pair.is(Known::DifferentialPtrPair) => (pair, Direction::In),
                (Some(_), Direction::Out) => (self.differential(param.ty)?, Direction::In),
                (Some(pair), _) => (pair, Direction::InOut),
                (None, Direction::Out) => return None,
                (None, Direction::InOut) => (param.ty, Direction::In),
                (None, direction) => (param.ty, direction),
            };
            Some(Parameter { ty, direction, ..*param })
        };
        let seed = if self.is_no_diff(function) { None } else { self.differential(primal.result) };
        let params =
            primal.params.iter().filter_map(reversed).chain(seed.map(|ty| Parameter::unnamed(ty, Direction::In)));
        Signature { params: params.collect(), result: Ty::void() }
    }

    /// Whether `fwd_diff` or `bwd_diff` applies to the function. Built-ins are taken on trust.
    pub(crate) fn has_derivative(self, def: Def, direction: Keyword) -> bool {
        let grants = |name: &str| {
            let is_about_derivatives =
                ["Differentiable", "Derivative", "PrimalSubstitute"].iter().any(|word| name.contains(word));
            let other_way = if direction == Keyword::FwdDiff { "BackwardDerivative" } else { "Forward" };
            is_about_derivatives && !name.starts_with(other_way)
        };
        let is_marked =
            |def: Def| self.item(def).decorations.attributes.iter().any(|attribute| grants(&attribute.name));
        let names_it = |attached: Def| {
            let item = self.item(attached);
            let is_enabled = item.kind != ItemKind::FunctionExtension
                || attached.module.primary_unit().is_none_or(|unit| unit.options(self.db).get(self.db).experimental);
            let mut named = item
                .decorations
                .attributes
                .iter()
                .filter(|it| it.name.ends_with("Of") && grants(&it.name))
                .flat_map(|it| &it.args)
                .chain(&item.value);
            // What names an accessor refers to its subscript.
            let function = if self.kind(def) == ItemKind::Accessor { self.parent(def).unwrap_or(def) } else { def };
            is_enabled
                && named.any(|named| {
                    self.named_function(attached, *named).is_some_and(|it| self.name(it) == self.name(function))
                })
        };
        def.is_builtin()
            || !matches!(self.kind(def), ItemKind::Function | ItemKind::Accessor)
            || [def, self.definition(def)].into_iter().chain(self.parent(def)).any(is_marked)
            || self.attached_derivatives().any(names_it)
    }

    /// The visible declarations that give another function a derivative.
    fn attached_derivatives(self) -> impl Iterator<Item = Def> {
        let modules = [self.module.id].into_iter().chain(self.module.visible.iter().copied());
        modules.flat_map(move |id| id.data(self.db).derivatives.iter().copied())
    }

    /// The user's own derivatives of a function, forward for `FwdDiff` and otherwise backward.
    pub fn derivatives(self, def: Def, direction: Keyword) -> Vec<Def> {
        let (own, of) = match direction {
            Keyword::FwdDiff => ("ForwardDerivative", "ForwardDerivativeOf"),
            _ => ("BackwardDerivative", "BackwardDerivativeOf"),
        };
        let argument = |def: Def, name: &str| self.item(def).decorations.attribute(name)?.args.first().copied();
        let extended = |extension: Def| {
            let item = self.item(extension);
            item.value.filter(
                |value| matches!(item.code[*value].kind, ExprKind::Keyword { keyword, .. } if keyword == direction),
            )
        };
        let attached = self.attached_derivatives().filter(|derivative| {
            let named = argument(*derivative, of).or_else(|| extended(*derivative));
            named.and_then(|named| self.named_function(*derivative, named)) == Some(def)
        });
        argument(def, own).and_then(|named| self.named_function(def, named)).into_iter().chain(attached).collect()
    }

    /// The function that an expression in a header names.
    fn named_function(self, header: Def, expr: ExprId) -> Option<Def> {
        let span = self.item(header).code[expr].span;
        header.header_ir(self.db).references_in(span).rev().find_map(|reference| match reference.symbol {
            Symbol::Def(target) if crate::module::is_callable(self.kind(target.def)) => Some(target.def),
            _ => None,
        })
    }
}
