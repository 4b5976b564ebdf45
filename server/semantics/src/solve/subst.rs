//! Putting arguments in for generic parameters, and comparing the results.

use smallvec::SmallVec;
use syntax::ast::{ConstraintKind, ItemKind};

use super::constant::{always_equal, is_polynomial};
use super::{Bound, Parameter, Signature};
use crate::def::DefRef;
use crate::known::Known;
use crate::module::is_type;
use crate::scope::Scope;
use crate::ty::{List, Ty, TyKind};

/// A pack's elements; an abstract pack is its own single element.
pub(crate) fn elements(pack: &Ty) -> &[Ty] {
    match pack.kind() {
        TyKind::Pack(elements) => elements.as_slice(),
        _ => std::slice::from_ref(pack),
    }
}

impl Ty {
    /// A pack, with packs among the elements spliced in.
    pub(crate) fn pack(parts: &[Ty]) -> Ty {
        let flat: List = parts.iter().flat_map(elements).copied().collect();
        match *flat {
            [only] if only.is_pack() => only,
            _ => Ty::new(TyKind::Pack(flat)),
        }
    }

    pub(crate) fn each(pack: Ty) -> Ty {
        match *pack.kind() {
            TyKind::Expand(pattern) => pattern,
            TyKind::Error => pack,
            _ => Ty::new(TyKind::Each(pack)),
        }
    }

    pub(crate) fn expand(pattern: Ty) -> Ty {
        match *pattern.kind() {
            TyKind::Each(pack) => pack,
            TyKind::Error => pattern,
            _ => Ty::new(TyKind::Expand(pattern)),
        }
    }

    /// The elements of a pack; an abstract pack is its own single element.
    pub fn pack_elements(&self) -> &[Ty] {
        elements(self)
    }
}

impl Scope<'_> {
    /// Parameters beyond the arguments given stay as they are.
    #[inline]
    pub fn subst(self, ty: Ty, args: &[Ty]) -> Ty {
        if ty.has_params() { self.subst_element(ty, args, None) } else { ty }
    }

    pub fn subst_ref(self, target: DefRef, args: &[Ty]) -> DefRef {
        DefRef { args: target.args.iter().map(|arg| self.subst(*arg, args)).collect(), ..target }
    }

    pub(crate) fn subst_bound(self, bound: Bound, args: &[Ty]) -> Bound {
        Bound { subject: self.subst(bound.subject, args), bound: self.subst(bound.bound, args), ..bound }
    }

    pub(crate) fn subst_signature(self, signature: &Signature, args: &[Ty]) -> Signature {
        let mut params = Vec::with_capacity(signature.params.len());
        for param in &signature.params {
            params.extend(elements(&self.subst(param.ty, args)).iter().map(|ty| Parameter { ty: *ty, ..*param }));
        }
        Signature { params: params.into(), result: self.subst(signature.result, args) }
    }

    /// `element` is the position that an enclosing `expand` has reached.
    fn subst_element(self, ty: Ty, args: &[Ty], element: Option<usize>) -> Ty {
        if !ty.has_params() && element.is_none() {
            return ty;
        }
        let one = |ty: Ty| self.subst_element(ty, args, element);
        let all = |list: List| list.iter().map(|ty| one(*ty)).collect::<List>();
        let spliced = |list: List| all(list).iter().flat_map(elements).copied().collect();
        let reference = |target: DefRef| DefRef { args: all(target.args), ..target };
        match *ty.kind() {
            TyKind::Error | TyKind::Scalar(_) | TyKind::Int(_) | TyKind::Undecided => ty,
            TyKind::Param(param) => args.get(usize::from(param.index)).copied().unwrap_or(ty),
            TyKind::Named(named) => Ty::new(TyKind::Named(reference(named))),
            TyKind::Associated(associated) => self.reduce_associated(reference(associated)),
            TyKind::Constant(constant) => Ty::new(TyKind::Constant(reference(constant))),
            TyKind::Conjunction(parts) => Ty::new(TyKind::Conjunction(all(parts))),
            TyKind::Function { params, result } => {
                Ty::new(TyKind::Function { params: spliced(params), result: one(result) })
            }
            TyKind::Lambda { params, result } => {
                Ty::new(TyKind::Lambda { params: spliced(params), result: one(result) })
            }
            TyKind::Pack(parts) => Ty::pack(&all(parts)),
            TyKind::Operation(operator, operands) => super::constant::operation(operator, &all(operands)),
            TyKind::Query(keyword, operands) => self.query(keyword, &all(operands)),
            TyKind::Each(pack) => match (self.subst(pack, args), element) {
                (pack, Some(position)) if matches!(pack.kind(), TyKind::Pack(_)) => match elements(&pack).get(position)
                {
                    Some(part) if part.is_pack() => Ty::each(*part),
                    part => part.copied().unwrap_or(Ty::error()),
                },
                (pack, _) => Ty::each(pack),
            },
            TyKind::Expand(pattern) => self.expand(pattern, args),
        }
    }

    /// `expand pattern`, unrolled if the packs in it are known.
    pub(crate) fn expand(self, pattern: Ty, args: &[Ty]) -> Ty {
        let captured = pattern.walk().find_map(|part| match *part.kind() {
            TyKind::Each(pack) => Some(self.subst(pack, args)),
            _ => None,
        });
        let Some(TyKind::Pack(parts)) = captured.map(Ty::kind) else {
            return Ty::expand(self.subst(pattern, args));
        };
        let instance = |(position, part): (usize, &Ty)| {
            let ty = self.subst_element(pattern, args, Some(position));
            if part.is_pack() { Ty::expand(ty) } else { ty }
        };
        Ty::pack(&parts.iter().enumerate().map(instance).collect::<SmallVec<[Ty; 8]>>())
    }

    /// An associated type or constant: what the conforming type declares for it, if that is known.
    pub(crate) fn reduce_associated(self, associated: DefRef) -> Ty {
        let unreduced = || Ty::new(TyKind::Associated(associated));
        let this_index = self.outer_args(associated.def).len().wrapping_sub(1);
        let Some(&base) = associated.args.get(this_index) else { return unreduced() };
        if base.is_error() {
            return base;
        }
        let name = self.item(associated.def).name.name;
        let is_differential = name == "Differential" && associated.def.is_builtin();
        match *base.kind() {
            TyKind::Associated(inner) if is_differential && inner.def == associated.def => return base,
            TyKind::Named(_) | TyKind::Scalar(_) if !self.is_interface(base) => {}
            // An extension of every type that meets a bound may declare it for a parameter.
            TyKind::Param(param) if param.name != "This" => {}
            _ => return unreduced(),
        }
        let reduce = || {
            let declared =
                self.members_named(base, name).iter().copied().find(|member| !self.is_requirement(member.def));
            match declared {
                Some(member) if is_type(self.kind(member.def)) => Some(self.type_of(member)),
                Some(member) => self.value_of(member),
                None if name == "__Tag" => self.enum_tag(base),
                None if is_differential && self.is_own_differential(base) => Some(base),
                None => self.wrapped_type(base).map(|inner| {
                    let replace = |(index, arg): (usize, &Ty)| if index == this_index { inner } else { *arg };
                    self.reduce_associated(DefRef {
                        args: associated.args.iter().enumerate().map(replace).collect(),
                        ..associated
                    })
                }),
            }
        };
        match self.guarded(("associated", associated), reduce) {
            Some(reduced) => reduced.unwrap_or_else(unreduced),
            None if base.as_named().is_none() => unreduced(),
            None if is_differential => base,
            None => Ty::error(),
        }
    }

    /// The `T` of `struct S : I = T;`.
    pub(crate) fn wrapped_type(self, ty: Ty) -> Option<Ty> {
        let named = ty.as_named().filter(|named| self.kind(named.def) == ItemKind::Struct)?;
        self.item(named.def).value?;
        Some(self.subst(self.written_type(named.def), &named.args))
    }

    /// Equality that gives errors, and values that cannot be compared yet, the benefit of the doubt.
    pub fn same_type(self, left: Ty, right: Ty) -> bool {
        if left == right {
            return true;
        }
        let is_opaque_value =
            |ty: Ty| matches!(ty.kind(), TyKind::Operation(..) | TyKind::Query(..) | TyKind::Constant(_));
        let pairwise = || {
            let (mut left, mut right) = (left.kind().children(), right.kind().children());
            left.by_ref().all(|left| right.next().is_some_and(|right| self.same_type(left, right)))
                && right.next().is_none()
        };
        let is_alike = match (*left.kind(), *right.kind()) {
            (TyKind::Error, _) | (_, TyKind::Error) => true,
            (TyKind::Named(a), TyKind::Named(b)) | (TyKind::Associated(a), TyKind::Associated(b)) => {
                a.def == b.def && pairwise()
            }
            (TyKind::Function { .. }, TyKind::Function { .. })
            | (TyKind::Pack(_), TyKind::Pack(_))
            | (TyKind::Each(_), TyKind::Each(_))
            | (TyKind::Expand(_), TyKind::Expand(_))
            | (TyKind::Conjunction(_), TyKind::Conjunction(_)) => pairwise(),
            (TyKind::Operation(..), TyKind::Int(_)) | (TyKind::Int(_), TyKind::Operation(..)) => {
                always_equal(left, right)
            }
            (TyKind::Operation(..), _) | (_, TyKind::Operation(..)) if is_polynomial(left) && is_polynomial(right) => {
                always_equal(left, right)
            }
            (TyKind::Operation(..), TyKind::Param(_)) => left.walk().any(|part| part == right),
            (TyKind::Param(_), TyKind::Operation(..)) => right.walk().any(|part| part == left),
            _ => is_opaque_value(left) && is_opaque_value(right),
        };
        is_alike || self.declared_equal(left, right) || self.declared_equal(right, left)
    }

    /// Whether a `where` clause in force equates an abstract type with another.
    fn declared_equal(self, subject: Ty, other: Ty) -> bool {
        if !matches!(subject.kind(), TyKind::Param(_) | TyKind::Associated(_) | TyKind::Each(_)) {
            return false;
        }
        for (kind, equal) in self.bounds_on(subject) {
            if kind != ConstraintKind::Equals {
                continue;
            }
            let key = ("equal", subject, equal, other);
            if equal == other || self.guarded(key, || self.same_type(equal, other)) == Some(true) {
                return true;
            }
        }
        false
    }

    /// What a value of this type stands for when its members are named: the `T` of `Ptr<T>`, `ConstantBuffer<T>`
    /// and their like.
    pub fn pointee(self, ty: Ty) -> Option<Ty> {
        use Known::*;
        let named = ty.as_named().filter(|named| named.def.is_builtin())?;
        let wrappers = [Ptr, Ref, ConstantBuffer, ParameterBlock, TextureBuffer, StorageBlock, DescriptorHandle];
        wrappers.iter().any(|known| known.def() == Some(named.def)).then(|| named.args[0])
    }
}
