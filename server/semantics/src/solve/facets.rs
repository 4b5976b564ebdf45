//! All that a type is: its declaration, extensions, bases and interfaces.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use syntax::ast::{ConstraintKind, ExprId, ExprKind, ItemKind, Keyword};

use super::{Bound, Found, Want};
use crate::def::{Def, DefRef, ModuleId};
use crate::diagnostic::Part;
use crate::known::{Known, scalar_def};
use crate::memo::{self, Limit};
use crate::scope::Scope;
use crate::ty::{Ty, TyKind};

/// A type that inherits from itself with ever new arguments has no end of supertypes.
const MAX_FACETS: usize = 1_000;

/// `Next.Item == Item` equates `T.Item` with `T.Next.Item`, `T.Next.Next.Item` and so on for ever.
const MAX_EQUATED_PATH: usize = 3;

/// `extension<T : I> T : J where T.Next : J` asks about `T.Next`, `T.Next.Next` and so on for ever. The compiler
/// accepts it, and finds that it does not apply. So does this: a type at the end of a longer path has no extensions.
const MAX_EXTENDED_PATH: usize = 12;

/// How many associated types lead to this one: two for `T.Next.Item`.
fn path_length(ty: Ty) -> usize {
    let outer =
        |ty: &Ty| if let TyKind::Associated(associated) = ty.kind() { associated.args.last().copied() } else { None };
    std::iter::successors(outer(&ty), outer).count()
}

/// A value of a type past [`MAX_EXTENDED_PATH`] would seem to lack the members of its extensions.
pub(crate) fn note_long_path(ty: Ty) {
    if path_length(ty) > MAX_EXTENDED_PATH {
        memo::note_limit(Limit::AssociatedPath(MAX_EXTENDED_PATH));
    }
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
    /// One of them declares an implicit conversion, which may be free.
    pub(super) add_conversions: bool,
    /// The modules that extend a built-in type, a generic parameter or an interface. Each may change a built-in type.
    extenders: Vec<ModuleId>,
    /// An import with the same `extenders`. Questions about built-ins go to its caches, which its importers share.
    pub(super) shared_with: Option<ModuleId>,
}

/// An extension that may apply to a type or to one of its supertypes.
#[derive(Clone, Copy)]
struct Candidate {
    extension: Def,
    target: Ty,
    depth: u8,
}

impl<'db> Scope<'db> {
    /// Nearest first.
    pub fn facets(self, ty: Ty) -> Arc<[Facet]> {
        let scope = self.widened([ty]);
        scope.module.caches.facets.get_in_steps((ty, scope.owner), || {
            let mut facets = Vec::new();
            scope.add_supertypes(ty, vec![(ty, 0)], &mut facets);
            if path_length(ty) <= MAX_EXTENDED_PATH {
                scope.add_extensions(ty, &mut facets);
            }
            facets.sort_by_key(|facet| facet.depth);
            facets.into()
        })
    }

    /// Adds the extensions that apply, and the supertypes that they give, until there are no more.
    fn add_extensions(self, ty: Ty, facets: &mut Vec<Facet>) {
        // An extension's constraints usually ask about the very type that it would extend.
        let publish = |facets: &[Facet]| memo::set_partial_answer(Arc::<[Facet]>::from(facets));
        publish(facets);

        let tables = self.extension_tables();
        let candidates = |declaration: Option<Def>, target: Ty, depth: u8| {
            let extensions = tables.iter().filter_map(move |table| table.by_target.get(&declaration)).flatten();
            extensions.map(move |&extension| Candidate { extension, target, depth })
        };
        let mut untried: Vec<Candidate> = candidates(None, ty, 0).collect();
        let mut listed = 0;
        loop {
            for facet in &facets[listed..] {
                if self.kind(facet.owner.def) != ItemKind::Extension {
                    let earlier = untried.len();
                    untried.extend(candidates(Some(facet.owner.def), facet.ty, facet.depth));
                    untried.rotate_left(earlier);
                    if self.is_base_struct(facet.ty, facet.depth) {
                        untried.extend(candidates(None, facet.ty, facet.depth));
                    }
                }
            }
            listed = facets.len();
            let mut gained_supertypes = false;
            for candidate in std::mem::take(&mut untried) {
                let Candidate { extension, target, depth } = candidate;
                let Some(owner) = self.try_extension(candidate, facets) else {
                    // Only an extension with constraints can gain from what is found later.
                    if !self.item(extension).constraints.is_empty() {
                        untried.push(candidate);
                    }
                    continue;
                };
                facets.push(Facet { owner, ty: target, depth });
                let before = facets.len();
                if !self.is_base_struct(target, depth) || self.extends_every_type(extension) {
                    let bases = self.bases(extension).into_iter().map(|it| (self.subst(it, &owner.args), depth + 1));
                    self.add_supertypes(ty, bases.collect(), facets);
                }
                gained_supertypes |= facets.len() > before;
                publish(facets);
            }
            if !gained_supertypes {
                return;
            }
            if facets.len() > MAX_FACETS {
                return memo::note_limit(Limit::Supertypes(MAX_FACETS));
            }
        }
    }

    fn try_extension(self, candidate: Candidate, facets: &[Facet]) -> Option<DefRef> {
        // A library may extend every type in a hundred ways, each for one interface.
        if let Some(required) = self.required_interface(candidate.extension)
            && !self.is_base_struct(candidate.target, candidate.depth)
            && !facets.iter().any(|facet| facet.owner.def == required)
        {
            return None;
        }
        self.apply_extension(candidate.extension, candidate.target)
    }

    pub(super) fn extends_every_type(self, extension: Def) -> bool {
        matches!(self.written_type(extension).kind(), TyKind::Param(_))
    }

    /// An interface that a type must have for an extension of a generic parameter to apply to it.
    fn required_interface(self, extension: Def) -> Option<Def> {
        self.rare_facts(extension).required_interface.get_or(None, || {
            if !self.extends_every_type(extension) {
                return None;
            }
            let target = self.written_type(extension);
            let is_required =
                |it: &Bound| it.kind == ConstraintKind::Conforms && it.subject == target && !it.is_optional;
            self.constraints(extension).filter(is_required).find_map(|it| Some(it.bound.as_named()?.def))
        })
    }

    /// Adds `pending` and their supertypes, breadth first.
    fn add_supertypes(self, this: Ty, mut pending: Vec<(Ty, u8)>, facets: &mut Vec<Facet>) {
        let mut next = 0;
        while let Some(&(ty, depth)) = pending.get(next) {
            if next == MAX_FACETS {
                return memo::note_limit(Limit::Supertypes(MAX_FACETS));
            }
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
            } else if self.is_base_struct(ty, depth) {
                bases.retain(|base| !self.is_interface(*base));
            }
            pending.extend(bases.into_iter().map(|base| (self.subst(base, &owner.args), above)));
        }
    }

    /// A struct has the members of the struct that it inherits from. Of that one's interfaces, it has only those that an
    /// extension of every type gives.
    pub(super) fn is_base_struct(self, supertype: Ty, depth: u8) -> bool {
        depth > 0 && self.kind_of(supertype) == Some(ItemKind::Struct)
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
                let constraints = self.guarded(("constraints", ty), || self.interface_constraints(associated));
                let longest = path_length(ty).max(MAX_EQUATED_PATH);
                let is_near = |bound: &Bound| path_length(bound.subject).max(path_length(bound.bound)) <= longest;
                constraints.into_iter().flatten().filter(is_near).for_each(&mut consider);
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
        let outer = self.enclosing().filter(|def| ty.has_params() && Some(*def) != declarer);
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

    /// All the extensions that this module sees, the built-in ones first.
    fn extension_tables(self) -> SmallVec<[Cow<'db, Arc<Extensions>>; 3]> {
        let mut tables: SmallVec<_> = smallvec![Scope::of_module(self.db, ModuleId::CORE).own_extensions()];
        if self.module.sees_glsl {
            tables.push(Scope::of_module(self.db, ModuleId::GLSL).own_extensions());
        }
        tables.push(self.visible_extensions());
        tables
    }

    fn own_extensions(self) -> Cow<'db, Arc<Extensions>> {
        let table = self.module.caches.own_extensions.lend(|| {
            let mut table = Extensions::default();
            for extension in self.module.extensions() {
                if let Some(target) = self.inside(extension).extended_declaration() {
                    table.by_target.entry(target).or_default().push(extension);
                }
            }
            Arc::new(table)
        });
        table.unwrap_or_default()
    }

    /// The user's extensions that this module sees.
    pub(super) fn visible_extensions(self) -> Cow<'db, Arc<Extensions>> {
        let table = self.module.caches.visible_extensions.lend(|| {
            let mut table = Extensions::default();
            for id in [self.module.id].iter().chain(&self.module.visible).filter(|id| !id.is_builtin()) {
                for (target, extensions) in &Scope::of_module(self.db, *id).own_extensions().by_target {
                    table.by_target.entry(*target).or_default().extend(extensions);
                    table.reach_builtins |= target.is_none_or(Def::is_builtin);
                    let converts =
                        |member: Def| self.item(member).decorations.attribute("__implicit_conversion").is_some();
                    table.add_conversions |= extensions.iter().flat_map(|it| self.children(*it)).any(converts);
                    let is_interface = target.is_some_and(|def| self.kind(def) == ItemKind::Interface);
                    if (is_interface || target.is_none_or(Def::is_builtin)) && !table.extenders.contains(id) {
                        table.extenders.push(*id);
                    }
                }
            }
            let sees_the_same = |id: &&ModuleId| {
                let import = Scope::of_module(self.db, **id);
                import.module.sees_glsl == self.module.sees_glsl
                    && import.visible_extensions().extenders == table.extenders
            };
            table.shared_with =
                table.extenders.first().filter(|id| **id != self.module.id).filter(sees_the_same).copied();
            Arc::new(table)
        });
        table.unwrap_or_default()
    }

    /// The declaration that the owner extends, or `Some(None)` for an abstract type.
    /// Its arguments are not resolved: there are hundreds of built-in extensions.
    fn extended_declaration(self) -> Option<Option<Def>> {
        let mut scope = self;
        let mut aliases = Vec::new();
        loop {
            let item = scope.item(scope.owner?);
            let written = item.ty?;
            let head = match item.code[written].kind {
                ExprKind::Generic { base, .. } => base,
                _ => written,
            };
            let ExprKind::Name(name) = item.code[head].kind else {
                return match *crate::lower::header_type(scope, written).kind() {
                    TyKind::Named(named) => Some(Some(named.def)),
                    TyKind::Scalar(scalar) => Some(scalar_def(scalar)),
                    TyKind::Error => None,
                    _ => Some(None),
                };
            };
            let Found::Defs(found) = scope.resolve_name(name, Want::Type, Part::Header)? else { return Some(None) };
            let def = found[0].def;
            if scope.kind(def) != ItemKind::Alias {
                return Some(Some(def));
            }
            if aliases.contains(&def) {
                return None;
            }
            aliases.push(def);
            scope = scope.inside(def);
        }
    }
}
