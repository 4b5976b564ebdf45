//! All that a type is: its declaration, extensions, bases and interfaces.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::ast::{ConstraintKind, ExprId, ExprKind, ItemKind, Keyword};

use super::{Bound, Found, Want};
use crate::def::{Def, DefRef, ModuleId};
use crate::known::{Known, scalar_def};
use crate::memo;
use crate::scope::Scope;
use crate::ty::{Ty, TyKind};

/// A type that inherits from itself with ever new arguments has no end of supertypes.
const MAX_FACETS: usize = 1_000;

/// `Next.Item == Item` equates `T.Item` with `T.Next.Item`, `T.Next.Next.Item` and so on for ever.
const MAX_EQUATED_PATH: usize = 3;

/// How many associated types lead to this one: two for `T.Next.Item`.
fn path_length(ty: Ty) -> usize {
    let outer =
        |ty: &Ty| if let TyKind::Associated(associated) = ty.kind() { associated.args.last().copied() } else { None };
    std::iter::successors(outer(&ty), outer).count()
}

/// A declaration whose members a type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facet {
    /// A struct, enum, extension or interface, with all its arguments: an interface's `This` too.
    pub owner: DefRef,
    /// The type that the owner is or extends.
    pub ty: Ty,
    /// The steps of inheritance from the type to `ty`.
    pub depth: u8,
}

#[derive(Default)]
pub(crate) struct Extensions {
    /// By the declaration that they extend; under `None` those of a generic parameter.
    by_target: FxHashMap<Option<Def>, Vec<Def>>,
    pub(super) reach_builtins: bool,
}

thread_local! {
    /// The facets found so far, for each type whose extensions are being tried, with the depth of that
    /// question: an extension's constraints usually ask about the very type that it would extend.
    static UNFINISHED: RefCell<Vec<(Ty, usize, Vec<Facet>)>> = const { RefCell::new(Vec::new()) };
}

struct Unfinished;

impl Drop for Unfinished {
    fn drop(&mut self) {
        UNFINISHED.with_borrow_mut(Vec::pop);
    }
}

impl<'db> Scope<'db> {
    /// Nearest first.
    pub fn facets(self, ty: Ty) -> Arc<[Facet]> {
        let scope = self.widened([ty]);
        scope.module.caches.facets.get((ty, scope.owner), || {
            let so_far = UNFINISHED.with_borrow(|open| open.iter().rfind(|open| open.0 == ty).cloned());
            if let Some((_, depth, facets)) = so_far {
                memo::note_gap(depth);
                return facets.into();
            }
            if UNFINISHED.with_borrow(Vec::len) > 32 { Arc::default() } else { scope.find_facets(ty).into() }
        })
    }

    fn find_facets(self, ty: Ty) -> Vec<Facet> {
        let mut facets = Vec::new();
        self.add_supertypes(ty, vec![(ty, 0)], &mut facets);
        UNFINISHED.with_borrow_mut(|open| open.push((ty, memo::depth() - 1, facets.clone())));
        let _unfinished = Unfinished;

        let mut untried: Vec<(Def, Ty, u8)> = self.extensions_of(None).map(|extension| (extension, ty, 0)).collect();
        let (mut listed, mut deferred) = (0, Vec::new());
        loop {
            for facet in facets[listed..].iter().filter(|facet| self.kind(facet.owner.def) != ItemKind::Extension) {
                let specific =
                    self.extensions_of(Some(facet.owner.def)).map(|extension| (extension, facet.ty, facet.depth));
                untried.splice(0..0, specific);
            }
            listed = facets.len();
            let mut gained_supertypes = false;
            for (extension, target, depth) in untried.drain(..) {
                // A library may extend every type in a hundred ways, each for one interface.
                let is_ruled_out =
                    self.gate(extension).is_some_and(|gate| !facets.iter().any(|facet| facet.owner.def == gate));
                let Some(owner) = (!is_ruled_out).then(|| self.apply_extension(extension, target)).flatten() else {
                    deferred.push((extension, target, depth));
                    continue;
                };
                facets.push(Facet { owner, ty: target, depth });
                let before = facets.len();
                let bases = self.bases(extension).into_iter().map(|base| (self.subst(base, &owner.args), depth + 1));
                self.add_supertypes(ty, bases.collect(), &mut facets);
                gained_supertypes |= facets.len() > before;
                UNFINISHED.with_borrow_mut(|open| open.last_mut().map(|open| open.2.clone_from(&facets)));
            }
            if !gained_supertypes || facets.len() > MAX_FACETS {
                facets.sort_by_key(|facet| facet.depth);
                return facets;
            }
            // Only an extension that constrains the type itself can gain from what was just found.
            untried.extend(deferred.drain(..).filter(|(extension, ..)| !self.item(*extension).constraints.is_empty()));
        }
    }

    /// An interface that a type must have for an extension of a generic parameter to apply to it.
    fn gate(self, extension: Def) -> Option<Def> {
        let gate = self.facts(extension).gate.get(|| {
            let target = self.written_type(extension).filter(|target| matches!(target.kind(), TyKind::Param(_)))?;
            let is_gate = |it: &Bound| it.kind == ConstraintKind::Conforms && it.subject == target && !it.is_optional;
            self.constraints(extension).filter(is_gate).find_map(|it| Some(it.bound.as_named()?.def))
        });
        gate.flatten()
    }

    /// Adds `pending` and their supertypes, breadth first.
    fn add_supertypes(self, this: Ty, mut pending: Vec<(Ty, u8)>, facets: &mut Vec<Facet>) {
        let mut next = 0;
        while let Some(&(ty, depth)) = pending.get(next).filter(|_| next < MAX_FACETS) {
            next += 1;
            if pending[..next - 1].iter().any(|seen| seen.0 == ty) || facets.iter().any(|facet| facet.ty == ty) {
                continue;
            }
            let above = depth.saturating_add(1).min(u8::MAX - 1);
            let mut owner = match *ty.kind() {
                TyKind::Named(named) => named,
                TyKind::Scalar(scalar) => {
                    let Some(def) = scalar_def(scalar) else { continue };
                    DefRef { def, args: Default::default() }
                }
                TyKind::Conjunction(parts) => {
                    pending.extend(parts.iter().map(|part| (*part, depth)));
                    continue;
                }
                TyKind::Function { params, result } | TyKind::Lambda { params, result } => {
                    let args = [result, Ty::pack(&params)];
                    pending.extend([Known::IFunc, Known::IDifferentiableFunc].map(|known| (known.of(&args), above)));
                    continue;
                }
                _ => {
                    let bounds = self.bounds_on(ty).into_iter();
                    pending.extend(
                        bounds.map(|(kind, bound)| (bound, if kind == ConstraintKind::Equals { depth } else { above })),
                    );
                    continue;
                }
            };
            let kind = self.kind(owner.def);
            if kind == ItemKind::Interface {
                owner.args = owner.args.iter().copied().chain([this]).collect();
            }
            facets.push(Facet { owner, ty, depth });
            if depth == 0 && kind != ItemKind::Interface {
                let assumed = self.bounds_on(ty).into_iter().filter(|bound| bound.0 == ConstraintKind::Conforms);
                pending.extend(assumed.map(|(_, bound)| (bound, above)));
            }
            let mut bases = self.bases(owner.def);
            if kind == ItemKind::Enum {
                bases.retain(|base| self.is_interface(*base));
                bases.push(Known::IEnum.of(&[]));
            }
            pending.extend(bases.into_iter().map(|base| (self.subst(base, &owner.args), above)));
        }
    }

    /// What an abstract type is declared to conform to, or to equal.
    pub(super) fn bounds_on(self, ty: Ty) -> SmallVec<[(ConstraintKind, Ty); 4]> {
        let mut found = SmallVec::new();
        let mut consider = |bound: Bound| match bound.kind {
            ConstraintKind::Conforms | ConstraintKind::Equals if bound.subject == ty => {
                found.push((bound.kind, bound.bound))
            }
            ConstraintKind::Equals if bound.bound == ty => found.push((bound.kind, bound.subject)),
            _ => {}
        };
        let conforms_to = |bound| Bound { kind: ConstraintKind::Conforms, subject: ty, bound, is_optional: false };
        let mut declarer = None;
        match *ty.kind() {
            TyKind::Param(param) if param.name == "This" && self.kind(param.owner) == ItemKind::Interface => {
                consider(conforms_to(self.type_of(self.identity(param.owner))));
            }
            TyKind::Param(param) => declarer = Some(param.owner),
            TyKind::Associated(associated) => {
                self.bases(associated.def)
                    .into_iter()
                    .for_each(|base| consider(conforms_to(self.subst(base, &associated.args))));
                let constraints = memo::unless_open((ty, "constraints"), || self.interface_constraints(associated));
                let longest = path_length(ty).max(MAX_EQUATED_PATH);
                let is_near = |bound: &Bound| path_length(bound.subject).max(path_length(bound.bound)) <= longest;
                constraints.into_iter().flat_map(|(bounds, _)| bounds).filter(is_near).for_each(&mut consider);
            }
            TyKind::Each(pack) => found.extend(self.bounds_on(pack)),
            TyKind::Named(_) if ty.has_params() => {}
            TyKind::Expand(pattern) => {
                return self.facets(pattern).iter().map(|facet| (ConstraintKind::Conforms, facet.ty)).collect();
            }
            TyKind::Query(Keyword::First | Keyword::Last | Keyword::TrimFirst | Keyword::TrimLast, packs) => {
                return self.bounds_on(packs[0]);
            }
            TyKind::Query(Keyword::PackBranch, parts) if parts.len() == 3 => {
                let shared = self
                    .facets(parts[1])
                    .iter()
                    .map(|facet| facet.ty)
                    .filter(|it| self.conforms(parts[2], *it))
                    .collect::<Vec<_>>();
                return shared.into_iter().map(|ty| (ConstraintKind::Conforms, ty)).collect();
            }
            _ => return found,
        }
        let is_param = matches!(ty.kind(), TyKind::Param(_));
        let outer = self.enclosing().filter(|def| Some(*def) != declarer && ty.has_params());
        for def in declarer.into_iter().chain(outer) {
            let item = self.item(def);
            // Resolving `T.A : I` needs the bounds of `T`, so it must not be needed for them.
            let may_apply = |side: ExprId| match item.code[side].kind {
                ExprKind::Member { .. } => matches!(ty.kind(), TyKind::Associated(_)),
                ExprKind::Generic { .. } | ExprKind::Index { .. } => !is_param,
                _ => ty.as_named().is_none(),
            };
            for (index, written) in item.constraints.iter().enumerate() {
                let is_equality = written.kind == ConstraintKind::Equals;
                let applies = may_apply(written.subject) || is_equality && written.bound.is_some_and(may_apply);
                let Some(bound) = applies.then(|| self.constraint(def, index)).flatten() else {
                    continue;
                };
                match bound.kind {
                    ConstraintKind::Conforms | ConstraintKind::Equals if bound.subject == ty => {
                        found.push((bound.kind, bound.bound))
                    }
                    ConstraintKind::Conforms if is_param && bound.subject == Ty::each(ty) => {
                        found.push((bound.kind, bound.bound))
                    }
                    ConstraintKind::Equals if bound.bound == ty => found.push((bound.kind, bound.subject)),
                    _ => {}
                }
            }
        }
        found
    }

    /// The constraints that interfaces put on an associated type, and on those that it is reached through.
    fn interface_constraints(self, associated: DefRef) -> Vec<Bound> {
        let mut bounds = Vec::new();
        let mut step = Some(associated);
        while let Some(this) = step.and_then(|associated| associated.args.last().copied()) {
            for facet in self.facets(this).iter().filter(|facet| self.kind(facet.owner.def) == ItemKind::Interface) {
                let constrains =
                    |def: &Def| matches!(self.kind(*def), ItemKind::InterfaceConstraint | ItemKind::AssociatedType);
                let written = self.children(facet.owner.def).filter(constrains).flat_map(|def| self.constraints(def));
                bounds.extend(written.map(|bound| self.subst_bound(bound, &facet.owner.args)));
            }
            step = match *this.kind() {
                TyKind::Associated(outer) => Some(outer),
                _ => None,
            };
        }
        bounds
    }

    /// Whether `ty` is, inherits from or conforms to `supertype`.
    pub fn conforms(self, ty: Ty, supertype: Ty) -> bool {
        self.distance(ty, supertype).is_some()
    }

    /// The steps of inheritance between the two.
    pub(crate) fn distance(self, ty: Ty, supertype: Ty) -> Option<u8> {
        if ty == supertype || ty.is_error() || supertype.is_error() {
            return Some(0);
        }
        match (*ty.kind(), *supertype.kind()) {
            (TyKind::Pack(parts), _) => {
                parts.iter().try_fold(0, |most, part| Some(most.max(self.distance(*part, supertype)?)))
            }
            (_, TyKind::Conjunction(parts)) => {
                parts.iter().try_fold(0, |most, part| Some(most.max(self.distance(ty, *part)?)))
            }
            (_, TyKind::Named(named)) => {
                let facets = self.facets(ty);
                let found =
                    facets.iter().find(|facet| facet.owner.def == named.def && self.same_type(facet.ty, supertype));
                found.map(|facet| facet.depth).or_else(|| self.conforms_unwritten(ty, named).then_some(1))
            }
            (TyKind::Param(_) | TyKind::Associated(_), _) => {
                self.bounds_on(ty).iter().any(|bound| bound.1 == supertype).then_some(1)
            }
            _ => None,
        }
    }

    /// Conformances that the compiler grants without a declaration.
    fn conforms_unwritten(self, ty: Ty, interface: DefRef) -> bool {
        let is = |known: Known| known.def() == Some(interface.def);
        let is_function = matches!(ty.kind(), TyKind::Function { .. });
        is_function && (is(Known::IForwardDifferentiable) || is(Known::IBackwardDifferentiable))
            || self.kind(interface.def) == ItemKind::Interface && self.has_unknown_base(ty)
    }

    /// A base or bound of the type did not resolve, so it may have any member or conformance.
    pub(crate) fn has_unknown_base(self, ty: Ty) -> bool {
        let is_unknown = |facet: &Facet| {
            !facet.owner.def.is_builtin() && self.bases(facet.owner.def).iter().any(|base| base.is_error())
        };
        !ty.is_builtin()
            && (self.facets(ty).iter().any(is_unknown) || self.bounds_on(ty).iter().any(|bound| bound.1.is_error()))
    }

    fn extensions_of(self, target: Option<Def>) -> impl Iterator<Item = Def> + use<> {
        let glsl = self.module.sees_glsl.then_some(ModuleId::Glsl);
        let builtin = [ModuleId::Core].into_iter().chain(glsl).map(|id| Scope::of_module(self.db, id).own_extensions());
        let tables = builtin.filter(|_| target.is_none_or(Def::is_builtin)).chain([self.visible_extensions()]);
        tables
            .flat_map(|table| table.by_target.get(&target).cloned().unwrap_or_default())
            .collect::<Vec<_>>()
            .into_iter()
    }

    fn own_extensions(self) -> Arc<Extensions> {
        let table = self.module.caches.own_extensions.get(|| {
            let mut table = Extensions::default();
            for extension in self.module.extensions() {
                let written = self.item(extension).ty;
                if let Some(target) = written.and_then(|written| self.inside(extension).head(written, 0)) {
                    table.by_target.entry(target).or_default().push(extension);
                }
            }
            Arc::new(table)
        });
        table.unwrap_or_default()
    }

    /// The user's extensions that this module sees.
    pub(super) fn visible_extensions(self) -> Arc<Extensions> {
        let table = self.module.caches.visible_extensions.get(|| {
            let mut table = Extensions::default();
            for id in [self.module.id].iter().chain(&self.module.visible).filter(|id| id.builtin().is_none()) {
                for (target, extensions) in &Scope::of_module(self.db, *id).own_extensions().by_target {
                    table.by_target.entry(*target).or_default().extend(extensions);
                    table.reach_builtins |= target.is_none_or(Def::is_builtin);
                }
            }
            Arc::new(table)
        });
        table.unwrap_or_default()
    }

    /// The declaration that a type in the owner's header names, or `Some(None)` for an abstract type.
    /// Its arguments are not resolved: there are hundreds of built-in extensions.
    fn head(self, expr: ExprId, aliases: usize) -> Option<Option<Def>> {
        let item = self.item(self.owner?);
        match item.code[expr].kind {
            ExprKind::Generic { base, .. } if matches!(item.code[base].kind, ExprKind::Name(_)) => {
                self.head(base, aliases)
            }
            ExprKind::Name(name) => match self.resolve_name(name, Want::Type, true)? {
                Found::Type(_) => Some(None),
                Found::Defs(found) if self.kind(found[0].def) != ItemKind::Alias => Some(Some(found[0].def)),
                Found::Defs(found) if aliases < 32 => {
                    self.inside(found[0].def).head(self.item(found[0].def).ty?, aliases + 1)
                }
                Found::Defs(_) => None,
            },
            _ => match *crate::lower::header_type(self, expr).kind() {
                TyKind::Named(named) => Some(Some(named.def)),
                TyKind::Scalar(scalar) => Some(scalar_def(scalar)),
                TyKind::Error => None,
                _ => Some(None),
            },
        }
    }
}
