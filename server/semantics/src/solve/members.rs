//! The members of types.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::ast::ItemKind;
use syntax::{Name, name};

use super::{Candidates, Facet};
use crate::def::{Def, DefRef, Visibility};
use crate::module::{declares_name, has_this, is_callable, is_transparent};
use crate::scope::Scope;
use crate::ty::{Ty, TyKind};

/// Where there are more, most are overloads of a few names.
const USUAL_MEMBERS: usize = 28;

impl<'db> Scope<'db> {
    /// A declaration's own members, with the cases of its unscoped enums.
    pub(super) fn member_table(self, owner: Def) -> &'db FxHashMap<Name, SmallVec<[Def; 1]>> {
        self.rare_facts(owner).members.get_or_init(|| {
            let mut table: FxHashMap<Name, SmallVec<[Def; 1]>> = FxHashMap::default();
            let module = self.module_of(owner);
            table.reserve(module.item(owner.index).children.len().min(USUAL_MEMBERS));
            let mut add = |def: Def| {
                let (kind, name) = module.kind_and_name(def.index);
                if declares_name(kind) {
                    table.entry(name).or_default().push(def);
                }
                kind
            };
            for child in module.children(owner) {
                if !is_callable(add(child)) && is_transparent(module.item(child.index)) {
                    module.children(child).for_each(|lifted| _ = add(lifted));
                }
            }
            table
        })
    }

    /// The members of a name that a declaration itself holds.
    pub fn own_members_named(self, owner: Def, name: Name) -> &'db [Def] {
        self.member_table(owner).get(&name).map_or(&[], SmallVec::as_slice)
    }

    pub(crate) fn has_member(self, ty: Ty, name: Name) -> bool {
        self.facets(ty).iter().any(|facet| self.member_table(facet.owner.def).contains_key(&name))
    }

    /// Nearest first, each with the arguments of its parent. Nothing is dereferenced.
    pub fn members_named(self, ty: Ty, name: Name) -> Candidates {
        // The field of a plain struct costs less to find than to remember.
        if !ty.is_builtin()
            && let [Facet { owner, .. }] = *self.facets(ty)
            && let &[def] = self.own_members_named(owner.def, name)
        {
            return [DefRef { def, ..owner }][..].into();
        }
        let scope = self.widened([ty]);
        scope.module.caches.members.get((ty, name, scope.owner), || {
            let mut found = SmallVec::<[DefRef; 2]>::new();
            for facet in scope.facets(ty).iter() {
                let defs = scope.member_table(facet.owner.def).get(&name).into_iter().flatten();
                found.extend(defs.map(|def| DefRef { def: *def, args: facet.owner.args }));
            }
            // What a type declares goes before the requirement that it meets.
            found.sort_by_key(|member| scope.is_requirement(member.def));
            found.as_slice().into()
        })
    }

    /// Every member that a value of the type has, through pointers and buffers too.
    pub fn members(self, ty: Ty) -> Vec<DefRef> {
        let mut found = Vec::new();
        for ty in std::iter::successors(Some(ty), |ty| self.pointee(*ty)) {
            if self.primal_of(ty).is_some() {
                found.extend(self.fields(ty).iter().map(|(field, _)| *field));
            }
            for facet in self.facets(ty).iter() {
                let mut defs: Vec<Def> = self.member_table(facet.owner.def).values().flatten().copied().collect();
                defs.sort_by_key(|def| def.index);
                found.extend(defs.into_iter().map(|def| DefRef { def, args: facet.owner.args }));
            }
        }
        found
    }

    /// Constructors are not inherited, except by abstract types from their bounds, and one without parameters that
    /// an interface requires. The struct itself stands for its synthesised constructor.
    pub fn constructors(self, ty: Ty) -> Candidates {
        let scope = self.widened([ty]);
        scope.module.caches.constructors.get((ty, scope.owner), || {
            let is_abstract = !matches!(ty.kind(), TyKind::Named(_) | TyKind::Scalar(_))
                || matches!(scope.kind_of(ty), Some(ItemKind::Enum | ItemKind::GlobalTypeParam))
                || ty
                    .as_named()
                    .is_some_and(|named| scope.kind(named.def) == ItemKind::Struct && !scope.item(named.def).has_body);
            let mut found = Vec::new();
            for facet in scope.facets(ty).iter() {
                let is_own = is_abstract || facet.depth == 0;
                if !is_own && facet.owner.def.is_builtin() {
                    continue;
                }
                for &def in scope.own_members_named(facet.owner.def, name!("__init")) {
                    if is_own || scope.is_requirement(def) && scope.item(def).params.is_empty() {
                        found.push(DefRef { def, args: facet.owner.args });
                    }
                }
            }
            found.extend(ty.as_named().filter(|named| scope.has_synthesised_constructor(named.def)));
            found.as_slice().into()
        })
    }

    pub(crate) fn has_synthesised_constructor(self, def: Def) -> bool {
        let item = self.item(def);
        matches!(item.kind, ItemKind::Struct | ItemKind::Class)
            && !self.member_table(def).contains_key(&name!("__init"))
            && item.decorations.attribute("__builtin_type").is_none()
            && !(def.is_builtin() && Ty::new(TyKind::Named(self.identity(def))).is_opaque())
    }

    /// Whether the type is a struct that declares a constructor.
    pub fn declares_constructor(self, ty: Ty) -> bool {
        ty.as_named().is_some_and(|named| {
            self.kind(named.def) == ItemKind::Struct && self.member_table(named.def).contains_key(&name!("__init"))
        })
    }

    /// Whether code in this scope may name the declaration.
    pub fn is_visible(self, def: Def) -> bool {
        if def.module == crate::ModuleId::CORE && self.item(def).decorations.modifiers.is_empty() {
            return true;
        }
        match self.module_of(def).visibility(def) {
            Visibility::Public => true,
            Visibility::Internal => def.module == self.module.id,
            Visibility::Private => {
                let Some(container) = self.parent(def) else { return def.module == self.module.id };
                let declaration =
                    |def: Def| self.self_type(def).map(|ty| ty.as_named().map_or(Err(ty), |named| Ok(named.def)));
                let shares_type = |def: Def| has_this(self.kind(def)) && declaration(def) == declaration(container);
                let shares_namespace = |def: Def| {
                    self.kind(container) == ItemKind::Namespace
                        && self.item(def).name.name == self.item(container).name.name
                };
                self.enclosing().any(|def| def == container || shares_type(def) || shares_namespace(def))
            }
        }
    }
}
