//! Inferring generic arguments from the types at a use, and checking their constraints.

use smallvec::SmallVec;
use syntax::ast::{ConstraintKind, Scalar};

use super::subst::elements;
use super::{Bound, Failure, cost};
use crate::def::{Def, DefRef};
use crate::scope::Scope;
use crate::ty::{List, Shape, Ty, TyKind};

/// How an argument is passed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Passing {
    #[default]
    Value,
    /// It is written to, and so resists conversion.
    Place,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    value: Option<Ty>,
    /// Given by the parent or by the user.
    is_fixed: bool,
    passing: Passing,
    /// A scalar was passed for a vector of this length, which is 1 unless something says otherwise.
    may_be_one: bool,
}

/// The arguments of one declaration, as they are found. Patterns are in terms of its parameters.
pub(super) struct Inference<'db> {
    scope: Scope<'db>,
    def: Def,
    slots: SmallVec<[Slot; 12]>,
    first_own: usize,
    /// The position, and the length of the pack, that an `expand` pattern is being matched at.
    element: Option<(usize, usize)>,
    conflict: Option<Failure>,
}

impl<'db> Inference<'db> {
    /// `known` are the parent's arguments, then any that the user wrote.
    pub(super) fn new(scope: Scope<'db>, def: Def, known: &[Ty]) -> Inference<'db> {
        let first_own = scope.outer_args(def).len();
        let slot = |index| Slot { value: known.get(index).copied(), is_fixed: index < known.len(), ..Slot::default() };
        let slots = (0..first_own + scope.item(def).generics.len()).map(slot).collect();
        Inference { scope, def, slots, first_own, element: None, conflict: None }
    }

    /// Learns what it can. Whether the types then fit is for conversion to say.
    pub(super) fn unify(&mut self, pattern: Ty, actual: Ty, passing: Passing) {
        if !pattern.has_params() {
            return;
        }
        match (*pattern.kind(), *actual.kind()) {
            (_, TyKind::Undecided) => {}
            (TyKind::Param(param), _) => self.bind(usize::from(param.index), actual, passing),
            (_, TyKind::Error) => pattern.kind().children().for_each(|child| self.unify(child, actual, passing)),
            (TyKind::Each(pack), _) => self.bind_element(pack, actual),
            (TyKind::Expand(pattern), TyKind::Pack(parts)) => {
                for (position, part) in parts.iter().enumerate() {
                    self.element = Some((position, parts.len()));
                    self.unify(pattern, *part, passing);
                }
                self.element = None;
            }
            (TyKind::Expand(pattern), _) => self.unify(pattern, Ty::each(actual), passing),
            (TyKind::Pack(patterns), _) => self.unify_lists(&patterns, elements(&actual), &|_| passing),
            (TyKind::Function { params, result }, _) => {
                if let Some(signature) = self.scope.call_signature(actual) {
                    let actual: Vec<Ty> = signature.params.iter().map(|param| param.direction.wrap(param.ty)).collect();
                    self.unify_lists(&params, &actual, &|_| Passing::Value);
                    self.unify(result, signature.result, Passing::Value);
                }
            }
            (TyKind::Named(named), _) => self.unify_named(pattern, named, actual, passing),
            (TyKind::Conjunction(parts), _) => parts.iter().for_each(|part| self.unify(*part, actual, passing)),
            _ => {}
        }
    }

    fn unify_named(&mut self, pattern: Ty, named: DefRef, actual: Ty, passing: Passing) {
        let scope = self.scope;
        if let (Some(_), (element, Shape::Vector(count))) = (actual.as_scalar(), pattern.shape()) {
            if let TyKind::Param(param) = count.kind()
                && let Some(slot) = self.slots.get_mut(usize::from(param.index))
            {
                slot.may_be_one = true;
            }
            return self.unify(element, actual, passing);
        }
        let as_pattern = actual.as_named().filter(|actual| actual.def == named.def).or_else(|| {
            let may_be_supertype = actual.element_scalar().is_none() || scope.is_interface(pattern);
            let facets = may_be_supertype.then(|| scope.facets(actual))?;
            facets.iter().find(|facet| facet.owner.def == named.def).map(|facet| facet.owner)
        });
        if let Some(actual) = as_pattern {
            named
                .args
                .iter()
                .zip(actual.args.iter())
                .for_each(|(pattern, actual)| self.unify(*pattern, *actual, passing));
        } else if let Some(pointee) = scope.pointee(actual)
            && !actual.is(crate::Known::Ptr)
        {
            self.unify(pattern, pointee, passing);
        } else if let Some(&[element, ..]) = pattern.args_of(crate::Known::Ref) {
            self.unify(element, actual, passing);
        }
    }

    /// Packs among the patterns share what the other patterns leave, in equal parts.
    pub(super) fn unify_lists(&mut self, patterns: &[Ty], mut actual: &[Ty], passing: &dyn Fn(usize) -> Passing) {
        let packs = patterns.iter().filter(|pattern| pattern.is_pack()).count();
        let share = actual.len().saturating_sub(patterns.len() - packs).checked_div(packs).unwrap_or(0);
        for (index, pattern) in patterns.iter().enumerate() {
            let taken = if pattern.is_pack() { self.known_length(*pattern).unwrap_or(share) } else { 1 };
            let Some((own, rest)) = actual.split_at_checked(taken) else { return };
            self.unify(*pattern, if pattern.is_pack() { Ty::pack(own) } else { own[0] }, passing(index));
            actual = rest;
        }
    }

    fn known_length(&self, pattern: Ty) -> Option<usize> {
        pattern.walk().find_map(|part| match part.kind() {
            TyKind::Param(param) if param.is_pack => {
                Some(elements(&self.slots.get(usize::from(param.index))?.value?).len())
            }
            _ => None,
        })
    }

    fn bind_element(&mut self, pack: Ty, actual: Ty) {
        let TyKind::Param(param) = pack.kind() else { return };
        let Some((position, length)) = self.element else {
            return self.bind(usize::from(param.index), Ty::expand(actual), Passing::Value);
        };
        let Some(slot) = self.slots.get_mut(usize::from(param.index)).filter(|slot| !slot.is_fixed) else { return };
        let mut parts = slot.value.map_or_else(|| vec![Ty::error(); length], |pack| elements(&pack).to_vec());
        if let Some(part) = parts.get_mut(position).filter(|part| part.is_error()) {
            *part = actual;
        }
        slot.value = Some(Ty::pack(&parts));
    }

    fn bind(&mut self, index: usize, actual: Ty, passing: Passing) {
        let Some(slot) = self.slots.get(index).copied().filter(|slot| !slot.is_fixed) else { return };
        let value = match slot.value {
            None => actual,
            Some(earlier) => self.scope.join((earlier, slot.passing), (actual, passing)).unwrap_or_else(|| {
                let name = self.scope.item(self.def).generics[index.saturating_sub(self.first_own)].name.name;
                self.conflict.get_or_insert(Failure::Conflict(name, earlier, actual));
                earlier
            }),
        };
        self.slots[index] = Slot { value: Some(value), passing: slot.passing.max(passing), ..slot };
    }

    fn args(&self) -> SmallVec<[Ty; 12]> {
        self.slots.iter().map(|slot| slot.value.unwrap_or(Ty::error())).collect()
    }

    fn is_known(&self, ty: Ty) -> bool {
        ty.walk().all(|part| match part.kind() {
            TyKind::Param(param) => self.slots.get(usize::from(param.index)).is_none_or(|slot| slot.value.is_some()),
            _ => true,
        })
    }

    /// All the arguments, and what they add to a candidate's cost.
    pub(super) fn finish(mut self) -> Result<(List, u32), Failure> {
        let (scope, def) = (self.scope, self.def);
        if let Some(conflict) = self.conflict {
            return Err(conflict);
        }
        let bounds: SmallVec<[Bound; 4]> = scope.constraints(def).collect();
        for _ in 0..bounds.len() {
            if self.slots.iter().all(|slot| slot.value.is_some()) {
                break;
            }
            for bound in &bounds {
                if self.is_known(bound.subject) && !self.is_known(bound.bound) {
                    self.unify(bound.bound, scope.subst(bound.subject, &self.args()), Passing::Value);
                } else if bound.kind == ConstraintKind::Equals
                    && self.is_known(bound.bound)
                    && !self.is_known(bound.subject)
                {
                    self.unify(bound.subject, scope.subst(bound.bound, &self.args()), Passing::Value);
                }
            }
        }

        let mut total = 0;
        for (position, (written, own)) in scope.item(def).generics.iter().zip(scope.own_params(def)).enumerate() {
            let index = self.first_own + position;
            let value = self.slots[index].value.or_else(|| self.slots[index].may_be_one.then(|| Ty::int(1)));
            let value = value.or_else(|| Some(scope.subst(scope.generic_default(def, position)?, &self.args())));
            let value = value.or_else(|| written.is_pack.then(|| Ty::pack(&[])));
            self.slots[index].value = Some(value.ok_or(Failure::Uninferred(written.name.name))?);
            if !written.is_value
                && !written.is_pack
                && !bounds.iter().any(|bound| bound.subject.walk().any(|part| part == *own))
            {
                total += cost::UNCONSTRAINED_PARAM;
            }
        }
        for bound in &bounds {
            total += self.promote(*bound);
        }
        let args = self.args();
        for bound in bounds.iter().map(|bound| scope.subst_bound(*bound, &args)) {
            total += scope.satisfaction_cost(bound).ok_or(Failure::Unsatisfied(bound))?;
        }
        Ok((List::new(&args), total))
    }

    /// An inferred scalar that fails its bound becomes the nearest scalar that meets it: `sin(1)` takes a `float`.
    fn promote(&mut self, bound: Bound) -> u32 {
        let scope = self.scope;
        let (ConstraintKind::Conforms, TyKind::Param(param), false) =
            (bound.kind, bound.subject.kind(), bound.is_optional)
        else {
            return 0;
        };
        let interface = scope.subst(bound.bound, &self.args());
        let Some(slot) = self.slots.get_mut(usize::from(param.index)).filter(|slot| !slot.is_fixed) else { return 0 };
        let Some(from) = slot.value.filter(|ty| ty.as_scalar().is_some() && !scope.conforms(*ty, interface)) else {
            return 0;
        };
        // Conformance comes first: scalars have generic constructors, so a conversion may lead back here.
        let conforming = Scalar::ALL.into_iter().map(Ty::scalar).filter(|to| scope.conforms(*to, interface));
        let priced = conforming.filter_map(|to| Some((to, scope.conversion(from, to)?.cost)));
        let allowed = priced.filter(|(_, cost)| *cost < cost::GENERAL);
        let Some((promoted, cost)) = allowed.min_by_key(|(_, cost)| *cost) else { return 0 };
        slot.value = Some(promoted);
        cost
    }
}

impl Scope<'_> {
    /// None if the constraint fails. A conformance costs more the further it is inherited.
    pub(crate) fn satisfaction_cost(self, bound: Bound) -> Option<u32> {
        let Bound { subject, bound: other, .. } = bound;
        let is_open = |ty: Ty| matches!(ty.kind(), TyKind::Query(..) | TyKind::Operation(..) | TyKind::Constant(_));
        let holds = match bound.kind {
            ConstraintKind::Conforms => match self.distance(subject, other) {
                Some(distance) => return Some(u32::from(distance.saturating_sub(1))),
                None => false,
            },
            ConstraintKind::Equals if subject.is_pack() && !other.is_pack() => elements(&subject)
                .iter()
                .all(|part| self.same_type(if part.is_pack() { Ty::each(*part) } else { *part }, other)),
            ConstraintKind::Equals => self.same_type(subject, other) || is_open(subject) || is_open(other),
            ConstraintKind::Converts => self.conversion(subject, other).is_some(),
            ConstraintKind::ConvertsImplicitly => {
                self.conversion(subject, other).is_some_and(|it| it.cost <= cost::GENERAL)
            }
            ConstraintKind::NonEmpty => !elements(&subject).is_empty(),
            ConstraintKind::HasDiffTypeInfo => true,
        };
        if holds { Some(0) } else { bound.is_optional.then_some(cost::PROMOTION) }
    }

    /// The type that two uses of one parameter agree on.
    pub(crate) fn join(self, (left, left_passing): (Ty, Passing), (right, right_passing): (Ty, Passing)) -> Option<Ty> {
        if left.is_error() {
            return Some(right);
        }
        if self.same_type(left, right) {
            return Some(left);
        }
        let price = |from: Ty, to: Ty, passing: Passing| {
            self.conversion(from, to)
                .map_or(u32::MAX, |it| it.cost + if passing == Passing::Place { cost::THROUGH_PLACE } else { 0 })
        };
        if left.as_scalar().is_some() && right.as_scalar().is_some() {
            return Some(if price(right, left, right_passing) > price(left, right, left_passing) {
                right
            } else {
                left
            });
        }
        let ((left_element, left_shape), (right_element, right_shape)) = (left.shape(), right.shape());
        let shape = match (left_shape, right_shape) {
            (Shape::Vector(_), Shape::Vector(_)) if left_shape == right_shape => Some(left_shape),
            (Shape::Vector(_), Shape::Scalar) if right.as_scalar().is_some() => Some(left_shape),
            (Shape::Scalar, Shape::Vector(_)) if left.as_scalar().is_some() => Some(right_shape),
            _ => None,
        };
        if let Some(shape) = shape {
            return Some(Ty::shaped(self.join((left_element, left_passing), (right_element, right_passing))?, shape));
        }
        if let (TyKind::Pack(left), TyKind::Pack(right)) = (left.kind(), right.kind()) {
            if left.len() != right.len() {
                return None;
            }
            let parts = left.iter().zip(right.iter()).map(|(a, b)| self.join((*a, left_passing), (*b, right_passing)));
            return parts.collect::<Option<Vec<_>>>().map(|parts| Ty::pack(&parts));
        }
        [(left, right), (right, left)]
            .into_iter()
            .find(|(a, b)| self.is_interface(*a) && self.conforms(*b, *a))
            .map(|(interface, _)| interface)
    }

    /// The extension with its arguments, if it extends the type.
    pub(super) fn apply_extension(self, extension: Def, ty: Ty) -> Option<DefRef> {
        let target = self.written_type(extension);
        if target.is_error() || plainly_differ(target, ty) {
            return None;
        }
        if self.item(extension).generics.is_empty() {
            return self.same_type(target, ty).then(|| self.identity(extension));
        }
        let mut inference = Inference::new(self, extension, &self.outer_args(extension));
        inference.unify(target, ty, Passing::Value);
        let fits = |args: &[Ty]| self.same_type(self.subst(target, args), ty);
        if !fits(&inference.args()) {
            return None;
        }
        inference.slots.iter_mut().for_each(|slot| slot.is_fixed = slot.value.is_some());
        let (args, _) = inference.finish().ok()?;
        fits(&args).then_some(DefRef { def: extension, args })
    }
}

/// Whether two instances of one generic type have different numbers or plain types for some argument. This rules out
/// most of the many extensions of textures and vectors, with no inference.
fn plainly_differ(left: Ty, right: Ty) -> bool {
    let (Some(left), Some(right)) = (left.as_named(), right.as_named()) else { return false };
    let is_plain = |ty: &Ty| match ty.kind() {
        TyKind::Int(_) | TyKind::Scalar(_) => true,
        TyKind::Named(named) => named.args.is_empty(),
        _ => false,
    };
    let mut pairs = left.args.iter().zip(right.args.iter());
    left.def == right.def && pairs.any(|(left, right)| left != right && is_plain(left) && is_plain(right))
}
