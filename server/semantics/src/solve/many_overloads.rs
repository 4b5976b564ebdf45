//! An index over the overloads of a name that has very many, as generated code may. Without it each call would look at
//! them all, and fill the caches with a conversion for every pair of their types.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use syntax::ast::ItemKind;

use super::{Call, Candidates, Fixity};
use crate::def::DefRef;
use crate::scope::Scope;
use crate::ty::{Ty, TyKind};

const FEW_OVERLOADS: usize = 64;

/// A name's candidates are cached, so each call has the same list. Holding it keeps its address from being reused.
pub(super) struct ByAddress(Candidates);

impl PartialEq for ByAddress {
    fn eq(&self, other: &ByAddress) -> bool {
        std::ptr::eq(&*self.0, &*other.0)
    }
}

impl Eq for ByAddress {}

impl Hash for ByAddress {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0.as_ptr(), state);
    }
}

pub(super) struct OverloadIndex {
    /// Positions among the candidates, by the type of the first parameter. None stands for any that is not plain.
    by_first_parameter: FxHashMap<Option<Ty>, Vec<usize>>,
    /// All are functions, with one parent and one visibility.
    is_uniform: bool,
}

fn is_plain(ty: Ty) -> bool {
    !ty.has_errors() && !ty.has_params() && !matches!(ty.kind(), TyKind::Undecided)
}

impl Scope<'_> {
    /// Whether there are very many, and each is a function that can be seen from here.
    pub(crate) fn are_many_visible_functions(self, candidates: &Candidates) -> bool {
        candidates.len() > FEW_OVERLOADS
            && self
                .overload_index(candidates)
                .is_some_and(|index| index.is_uniform && self.is_visible(candidates[0].def))
    }

    /// Where one of very many overloads takes the arguments as they are, the candidates that can cost as little.
    pub(super) fn rivals_of_exact_match(self, call: &Call<'_>) -> Option<Candidates> {
        let index = self.overload_index(&call.candidates)?;
        if call.generic_arguments.is_some()
            || call.fixity != Fixity::Any
            || !call.arguments.iter().all(|argument| is_plain(argument.ty))
        {
            return None;
        }
        let keys = [Some(call.arguments.first()?.ty), None];
        let positions = keys.iter().filter_map(|key| index.by_first_parameter.get(key)).kmerge();
        let (mut rivals, mut has_exact_match) = (Vec::new(), false);
        for candidate in positions.map(|&position| call.candidates[position]) {
            let signature = self.signature(candidate.def);
            let pairs = || signature.params.iter().zip(call.arguments);
            if pairs().any(|(param, argument)| param.ty != argument.ty && is_plain(param.ty)) {
                continue;
            }
            has_exact_match |= signature.params.len() == call.arguments.len()
                && !self.is_unspecialised(candidate)
                && pairs().all(|(param, argument)| param.ty == argument.ty);
            rivals.push(candidate);
        }
        has_exact_match.then(|| rivals.as_slice().into())
    }

    fn overload_index(self, candidates: &Candidates) -> Option<Arc<OverloadIndex>> {
        if candidates.len() <= FEW_OVERLOADS || candidates[0].def.is_builtin() {
            return None;
        }
        let build = || {
            let mut by_first_parameter = FxHashMap::<_, Vec<usize>>::default();
            for (position, candidate) in candidates.iter().enumerate() {
                let first = self.signature(candidate.def).params.first().map(|param| param.ty);
                by_first_parameter.entry(first.filter(|ty| is_plain(*ty))).or_default().push(position);
            }
            let place = |&DefRef { def, .. }| (def.module, self.parent(def), self.module_of(def).visibility(def));
            let is_uniform = candidates.iter().all(|it| self.kind(it.def) == ItemKind::Function)
                && candidates.iter().map(place).all_equal();
            Arc::new(OverloadIndex { by_first_parameter, is_uniform })
        };
        Some(self.module.caches.overload_indices.get(ByAddress(candidates.clone()), build))
    }
}
