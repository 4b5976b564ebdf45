//! Choosing among the declarations that a call may mean.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;
use smallvec::SmallVec;
use syntax::Name;
use syntax::ast::{Code, ExprId, ExprKind, ItemKind, Keyword, Modifiers, Param, Scalar};

use super::inference::{Inference, Passing};
use super::{Bound, Candidates, Signature, cost};
use crate::def::{Def, DefRef};
use crate::known::Known;
use crate::module::is_callable;
use crate::scope::Scope;
use crate::ty::{List, Ty, TyKind};

/// As many as a function has that takes scalars, vectors and matrices.
const MANY_BUILTINS: usize = 3;

/// All of an argument that bears on the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Argument {
    pub(crate) ty: Ty,
    /// For an integer literal, the narrowest width that holds it.
    pub(crate) literal_bits: Option<u8>,
}

impl Argument {
    pub(crate) fn of(ty: Ty) -> Argument {
        Argument { ty, literal_bits: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Fixity {
    #[default]
    Any,
    Prefix,
    Postfix,
}

pub(crate) struct Call<'a> {
    pub(crate) candidates: Candidates,
    pub(crate) arguments: &'a [Argument],
    /// Written between angle brackets.
    pub(crate) generic_arguments: Option<List>,
    pub(crate) fixity: Fixity,
    /// Innermost first, as in `fwd_diff(f)(…)`.
    pub(crate) derivatives: &'a [Keyword],
    /// Instance methods take their receiver as the first argument.
    pub(crate) passes_this: bool,
    /// No argument may be converted.
    pub(crate) is_exact: bool,
}

impl<'a> Call<'a> {
    pub(crate) fn new(candidates: Candidates, arguments: &'a [Argument]) -> Call<'a> {
        let fixity = Fixity::Any;
        Call {
            candidates,
            arguments,
            generic_arguments: None,
            fixity,
            derivatives: &[],
            passes_this: false,
            is_exact: false,
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct CallKey(Candidates, SmallVec<[Argument; 2]>, Option<List>, Fixity);

#[derive(Clone, Debug)]
pub(crate) struct Match {
    pub(crate) target: DefRef,
    pub(crate) signature: Arc<Signature>,
    cost: u32,
}

/// Why a candidate does not apply.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Failure {
    NotGeneric,
    GenericArity,
    Uninferred(Name),
    Conflict(Name, Ty, Ty),
    Unsatisfied(Bound),
    Arity { least: usize, most: usize },
    Fixity,
    Mismatch { index: usize, expected: Ty },
}

impl Failure {
    /// How far the candidate got; only those that got furthest are worth reporting.
    fn progress(self) -> u8 {
        match self {
            Failure::NotGeneric => 0,
            Failure::GenericArity | Failure::Uninferred(_) | Failure::Conflict(..) | Failure::Unsatisfied(_) => 1,
            Failure::Arity { .. } => 2,
            Failure::Fixity => 3,
            Failure::Mismatch { .. } => 4,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    /// The cheapest; `break_ties` finishes the choice from the caller's point of view.
    Viable(Arc<[Match]>),
    Failed(Arc<[(DefRef, Failure)]>),
}

pub(super) struct Trial {
    /// The cheapest.
    pub(super) best: Vec<Match>,
    /// With no reason for those that were passed over.
    failures: Vec<(DefRef, Option<Failure>)>,
}

/// Says whether the argument at an index, an initialiser list or an overloaded name, can have a type.
pub(crate) type Undecided<'a> = dyn FnMut(usize, Ty) -> bool + 'a;

impl Scope<'_> {
    pub(crate) fn resolve(self, call: &Call<'_>, undecided: &mut Undecided<'_>) -> Outcome {
        let types = call.arguments.iter().map(|argument| argument.ty);
        // There is nothing to choose or to infer, so an answer would cost more to keep than to find again.
        let is_plain = matches!(*call.candidates, [only] if !only.def.is_builtin() && !self.is_unspecialised(only));
        if is_plain || !call.derivatives.is_empty() || types.clone().any(|ty| matches!(ty.kind(), TyKind::Undecided)) {
            return self.resolve_uncached(call, undecided);
        }
        let narrowed = self.rivals_of_exact_match(call).map(|candidates| Call { candidates, ..*call });
        let call = narrowed.as_ref().unwrap_or(call);
        let outer = call.candidates.iter().map(|candidate| candidate.args).dedup().flat_map(List::as_slice).copied();
        let mut scope = self
            .widened(types.chain(outer).chain(call.generic_arguments.unwrap_or_default().as_slice().iter().copied()));
        if scope.module.id != self.module.id && !call.candidates.iter().all(|candidate| candidate.def.is_builtin()) {
            scope = Scope { owner: None, ..self };
        }
        let key = CallKey(call.candidates.clone(), call.arguments.into(), call.generic_arguments, call.fixity);
        scope.module.caches.calls.get((key, scope.owner), || scope.resolve_uncached(call, undecided))
    }

    pub(super) fn resolve_uncached(self, call: &Call<'_>, undecided: &mut Undecided<'_>) -> Outcome {
        if let Some(free) = self.free_matches(call, undecided) {
            return Outcome::Viable(free.into());
        }
        let Trial { best, failures } = self.try_candidates(call, undecided);
        if !best.is_empty() {
            return Outcome::Viable(best.into());
        }
        let with_reason = |(candidate, failure): (DefRef, Option<Failure>)| {
            Some((candidate, failure.or_else(|| self.try_candidate(candidate, call, undecided).err())?))
        };
        let failures: Vec<_> = failures.into_iter().filter_map(with_reason).collect();
        let furthest = failures.iter().map(|(_, failure)| failure.progress()).max();
        Outcome::Failed(failures.into_iter().filter(|(_, failure)| Some(failure.progress()) == furthest).collect())
    }

    /// Those of many candidates that cost nothing, if there are any. Most of the others need not be resolved then.
    fn free_matches(self, call: &Call<'_>, undecided: &mut Undecided<'_>) -> Option<Vec<Match>> {
        if call.candidates.len() < MANY_BUILTINS || self.visible_extensions().add_conversions {
            return None;
        }
        let is_hopeful = |candidate: &DefRef| !self.plainly_takes_other_types(*candidate, call);
        let hopeful = Call { candidates: call.candidates.iter().copied().filter(is_hopeful).collect(), ..*call };
        let best = self.try_candidates(&hopeful, undecided).best;
        if best.first()?.cost > 0 {
            return None;
        }
        debug_assert!(
            self.try_candidates(call, undecided).best.iter().map(|it| it.target).eq(best.iter().map(|it| it.target))
        );
        Some(best)
    }

    pub(super) fn try_candidates(self, call: &Call<'_>, undecided: &mut Undecided<'_>) -> Trial {
        let (mut best, mut failures) = (Vec::<Match>::new(), Vec::new());
        for &candidate in call.candidates.iter() {
            if self.has_other_arity(candidate, call) || call.is_exact && self.plainly_takes_other_types(candidate, call)
            {
                failures.push((candidate, None));
                continue;
            }
            match self.try_candidate(candidate, call, undecided) {
                Ok(found) => match best.first().map(|best| found.cost.cmp(&best.cost)) {
                    Some(Ordering::Greater) => {}
                    Some(Ordering::Less) => best = vec![found],
                    _ => best.push(found),
                },
                Err(failure) => failures.push((candidate, Some(failure))),
            }
        }
        Trial { best, failures }
    }

    /// Whether a built-in plainly takes another number of arguments, so that its types need not be resolved.
    fn has_other_arity(self, candidate: DefRef, call: &Call<'_>) -> bool {
        if !candidate.def.is_builtin() || !call.derivatives.is_empty() {
            return false;
        }
        let item = self.item(candidate.def);
        let least = item.params.iter().filter(|param| param.default.is_none()).count();
        let has_packs =
            || item.generics.iter().any(|param| param.is_pack) || candidate.args.iter().any(|it| it.is_pack());
        !(least..=item.params.len()).contains(&call.arguments.len()) && is_callable(item.kind) && !has_packs()
    }

    /// Whether a built-in's header spells out a number, a vector or a matrix where the argument is something else.
    fn plainly_takes_other_types(self, candidate: DefRef, call: &Call<'_>) -> bool {
        if !candidate.def.is_builtin() || !call.derivatives.is_empty() {
            return false;
        }
        let item = self.item(candidate.def);
        let differs = |(param, argument): (&Param, &Argument)| {
            param.ty.is_some_and(|written| is_plainly_another_type(&item.code, written, argument.ty))
        };
        item.params.iter().zip(call.arguments).any(differs)
            && !item.generics.iter().any(|param| param.is_pack)
            && !candidate.args.iter().any(|it| it.is_pack())
    }

    fn try_candidate(
        self,
        candidate: DefRef,
        call: &Call<'_>,
        undecided: &mut Undecided<'_>,
    ) -> Result<Match, Failure> {
        let def = candidate.def;
        let item = self.item(def);
        let is_generic = self.is_unspecialised(candidate);
        if call.generic_arguments.is_some() && !is_generic {
            return Err(Failure::NotGeneric);
        }
        let declared = match call.derivatives {
            [] => self.signature(def),
            derivatives if call.passes_this => {
                Cow::Owned(Arc::new(self.derivative_signature_with_this(def, derivatives)))
            }
            derivatives => Cow::Owned(Arc::new(self.derivative_signature(def, derivatives))),
        };
        let count = call.arguments.len();
        let has_pack = declared.params.iter().any(|param| param.ty.is_pack());
        let check_arity = |signature: &Signature| {
            let (least, most) = (signature.params.iter().filter(|it| !it.has_default).count(), signature.params.len());
            if (least..=most).contains(&count) { Ok(()) } else { Err(Failure::Arity { least, most }) }
        };
        if !has_pack && !is_generic {
            check_arity(&declared)?;
        } else if !has_pack && count > declared.params.len() {
            return Err(Failure::GenericArity);
        }

        let (args, mut total) = match is_generic {
            true => self.infer_arguments(candidate, &declared, call)?,
            false => (candidate.args, 0),
        };
        let signature =
            if args.is_empty() { declared } else { Cow::Owned(Arc::new(self.subst_signature(&declared, &args))) };
        check_arity(&signature)?;
        match call.fixity {
            // Only `++` and `--` have two forms to tell apart.
            Fixity::Prefix if !item.decorations.modifiers.contains(Modifiers::PREFIX) && item.name.name.len() > 1 => {
                return Err(Failure::Fixity);
            }
            Fixity::Postfix if !item.decorations.modifiers.contains(Modifiers::POSTFIX) => return Err(Failure::Fixity),
            _ => {}
        }
        for (index, (argument, param)) in call.arguments.iter().zip(&signature.params).enumerate() {
            let price = match argument.ty.kind() {
                TyKind::Undecided => undecided(index, param.ty).then_some(0),
                _ if call.is_exact => self.same_type(argument.ty, param.ty).then_some(0),
                // The order of a matrix's elements does not tell the user's overloads apart.
                _ if !def.is_builtin() && argument.ty.differs_in_order_alone(param.ty) => Some(0),
                _ => self.argument_conversion(*argument, param.ty).map(|conversion| {
                    let through_place = conversion.via.is_some() && param.direction.writes();
                    conversion.cost + if through_place { cost::THROUGH_PLACE } else { 0 }
                }),
            };
            total += price.ok_or(Failure::Mismatch { index, expected: param.ty })?;
        }
        Ok(Match {
            target: DefRef { def, args },
            signature: signature.into_owned(),
            cost: total + if has_pack { cost::PACK } else { 0 },
        })
    }

    fn infer_arguments(
        self,
        candidate: DefRef,
        signature: &Signature,
        call: &Call<'_>,
    ) -> Result<(List, u32), Failure> {
        let mut known = candidate.args.to_vec();
        if let Some(written) = call.generic_arguments {
            known.extend(self.match_generic_arguments(candidate.def, &written).ok_or(Failure::GenericArity)?);
        }
        let mut inference = Inference::new(self, candidate.def, &known);
        let patterns: SmallVec<[Ty; 8]> = signature.params.iter().map(|param| param.ty).collect();
        let actual: SmallVec<[Ty; 8]> = call.arguments.iter().map(|argument| argument.ty).collect();
        let passing =
            |index: usize| if signature.params[index].direction.writes() { Passing::Place } else { Passing::Value };
        inference.unify_lists(&patterns, &actual, &passing);
        inference.finish()
    }

    /// The arguments for the first of a declaration's parameters, with those for packs grouped.
    /// None if there are too many, or a type stands for a value or the reverse.
    pub(crate) fn match_generic_arguments(self, def: Def, written: &[Ty]) -> Option<Vec<Ty>> {
        let params = &self.item(def).generics;
        let fixed = params.iter().position(|param| param.is_pack).unwrap_or(params.len());
        let (plain, rest) = written.split_at(fixed.min(written.len()));
        let fits = |is_value: bool, arg: &Ty| self.is_value(*arg).is_none_or(|actual| actual == is_value);
        if !params.iter().zip(plain).all(|(param, arg)| fits(param.is_value, arg)) {
            return None;
        }
        let mut args = plain.to_vec();
        if !rest.is_empty() {
            let packs = params.len() - fixed;
            if !rest.len().is_multiple_of(packs)
                || packs == 1 && !rest.iter().all(|arg| fits(params[fixed].is_value, arg))
            {
                return None;
            }
            args.extend(rest.chunks(rest.len() / packs).map(Ty::pack));
        }
        Some(args)
    }

    /// None if it could be either a value or a type.
    pub(crate) fn is_value(self, ty: Ty) -> Option<bool> {
        match *ty.kind() {
            TyKind::Error | TyKind::Query(..) | TyKind::Pack(_) => None,
            TyKind::Int(_) | TyKind::Constant(_) | TyKind::Operation(..) => Some(true),
            TyKind::Param(param) => Some(param.is_value),
            TyKind::Associated(associated) => Some(self.kind(associated.def) == ItemKind::Variable),
            TyKind::Each(inner) | TyKind::Expand(inner) => self.is_value(inner),
            _ => Some(false),
        }
    }

    /// A generic declaration with the written arguments and the defaults of the rest.
    pub(crate) fn specialise(self, generic: DefRef, written: &[Ty]) -> Result<DefRef, Failure> {
        let mut args = generic.args.to_vec();
        let own = self.match_generic_arguments(generic.def, written).ok_or(Failure::GenericArity)?;
        let given = own.len();
        args.extend(own);
        for (position, param) in self.item(generic.def).generics.iter().enumerate().skip(given) {
            let default = self.generic_default(generic.def, position).map(|default| self.subst(default, &args));
            args.push(
                default.or_else(|| param.is_pack.then(|| Ty::pack(&[]))).ok_or(Failure::Uninferred(param.name.name))?,
            );
        }
        Ok(DefRef { args: List::new(&args), ..generic })
    }
}

fn is_plainly_another_type(code: &Code, written: ExprId, ty: Ty) -> bool {
    let is_of_user = ty.as_named().is_some_and(|named| !named.def.is_builtin());
    if !is_of_user && ty.element_scalar().is_none() {
        return false;
    }
    match code[written].kind {
        ExprKind::Name(name) => {
            let named = Scalar::ALL.into_iter().find(|scalar| name == scalar.name());
            named.is_some() && named != ty.as_scalar()
        }
        ExprKind::Generic { base, .. } => match code[base].kind {
            ExprKind::Name(name) if name == "vector" => !ty.is(Known::Vector),
            ExprKind::Name(name) if name == "matrix" => !ty.is(Known::Matrix),
            _ => false,
        },
        _ => false,
    }
}
