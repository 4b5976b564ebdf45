//! From a requirement or a prototype to the declaration that does the work.

use syntax::ast::{ConstraintKind, ItemKind};

use super::{Argument, Bound, Call, Outcome};
use crate::def::{Def, DefRef};
use crate::module::is_callable;
use crate::scope::Scope;
use crate::ty::{List, Ty};

impl Scope<'_> {
    /// The member of a requirement's `This` that meets it. None if `This` is abstract, or if the
    /// requirement is met by its default or by something that the compiler synthesises.
    ///
    /// As in the compiler, any method that can be called with the requirement's parameters will do.
    pub fn implementation(self, requirement: DefRef) -> Option<DefRef> {
        if !self.is_requirement(requirement.def) {
            return None;
        }
        let item = self.item(requirement.def);
        let outer = self.outer_args(requirement.def).len();
        let this = *requirement.args.get(outer.checked_sub(1)?)?;
        let members = match item.kind {
            ItemKind::Constructor => self.constructors(this),
            _ => self.members_named(self.wrapped_type(this).unwrap_or(this), item.name.name),
        };
        let mut declared = members.iter().copied().filter(|member| !self.is_requirement(member.def));
        if !is_callable(item.kind) {
            return declared.next();
        }
        let own = if self.is_unspecialised(requirement) {
            self.own_params(requirement.def)
        } else {
            &requirement.args[outer..]
        };
        let args: List = requirement.args[..outer].iter().chain(own).copied().collect();
        let scope = if self.is_unspecialised(requirement) { self.assuming(requirement.def) } else { self };
        let arguments: Vec<Argument> =
            scope.signature_of(DefRef { args, ..requirement }).params.iter().map(|it| Argument::of(it.ty)).collect();
        let candidates: super::Candidates = declared
            .filter(|it| {
                is_callable(self.kind(it.def)) || it.def == this.as_named().map_or(requirement.def, |named| named.def)
            })
            .collect();
        let attempt = |generic_arguments| {
            let call = Call { generic_arguments, ..Call::new(candidates.clone(), &arguments) };
            match scope.resolve_uncached(&call, &mut |_, _| false) {
                Outcome::Viable(matches) => Some(scope.break_ties(&matches)[0].target),
                Outcome::Failed(_) => None,
            }
        };
        let written: List = own.iter().flat_map(Ty::pack_elements).copied().collect();
        let chosen = (!own.is_empty()).then(|| attempt(Some(written))).flatten().or_else(|| attempt(None));
        chosen.or_else(|| candidates.iter().find_map(|candidate| self.matches_generically(*candidate, requirement)))
    }

    /// A generic requirement's bounds may name its interface's parameters, so they hold only once put in the terms of
    /// the member that would meet it. Gives that member with its own parameters for arguments.
    fn matches_generically(self, member: DefRef, requirement: DefRef) -> Option<DefRef> {
        let kinds = |def: Def| self.item(def).generics.iter().map(|param| (param.is_value, param.is_pack));
        if !self.is_unspecialised(requirement) || !kinds(member.def).eq(kinds(requirement.def)) {
            return None;
        }
        let (inside, own) = (self.inside(member.def), self.own_params(member.def));
        let applied = |target: DefRef| DefRef { args: target.args.iter().chain(own).copied().collect(), ..target };
        let (member, requirement) = (applied(member), applied(requirement));
        let bounds =
            |target: DefRef| self.constraints(target.def).map(move |bound| self.subst_bound(bound, &target.args));
        let is_granted = |needed: Bound| {
            needed.kind != ConstraintKind::Conforms
                || needed.is_optional
                || !own.contains(&needed.subject)
                || bounds(requirement)
                    .any(|granted| granted.subject == needed.subject && inside.conforms(granted.bound, needed.bound))
        };
        let (given, wanted) = (inside.signature_of(member), inside.signature_of(requirement));
        let takes = given.params.len() == wanted.params.len()
            && wanted
                .params
                .iter()
                .zip(&given.params)
                .all(|(wanted, given)| inside.converts_implicitly(wanted.ty, given.ty));
        (takes && bounds(member).all(is_granted)).then_some(member)
    }

    /// This scope, if it has constraints of its own to keep; otherwise with those of `def`.
    fn assuming(self, def: Def) -> Self {
        let has_constraints = self.enclosing().any(|def| !self.item(def).constraints.is_empty());
        if has_constraints { self } else { Scope { owner: Some(def), ..self } }
    }

    /// The declaration with the body, for a function that is declared more than once.
    pub fn definition(self, def: Def) -> Def {
        if def.is_builtin() {
            return def;
        }
        let item = self.item(def);
        if item.has_body || item.kind != ItemKind::Function {
            return def;
        }
        let mut others = self.inside(def).lookup(item.name.name).into_iter().map(|other| other.def);
        others.find(|other| self.item(*other).has_body && self.redeclares(def, *other)).unwrap_or(def)
    }

    /// Whether two functions of one name and scope have the same parameters.
    pub fn redeclares(self, left: Def, right: Def) -> bool {
        let (a, b) = (self.item(left), self.item(right));
        let scope_of = |def: Def| match self.parent(def) {
            Some(parent) if self.kind(parent) != ItemKind::Namespace => Err(parent),
            parent => Ok(parent.map(|parent| self.namespace_path(parent))),
        };
        let fixity = syntax::ast::Modifiers::PREFIX | syntax::ast::Modifiers::POSTFIX;
        let is_alike = a.kind == b.kind
            && a.params.len() == b.params.len()
            && a.generics
                .iter()
                .map(|it| (it.is_value, it.is_pack))
                .eq(b.generics.iter().map(|it| (it.is_value, it.is_pack)))
            && a.decorations.modifiers & fixity == b.decorations.modifiers & fixity
            && scope_of(left) == scope_of(right);
        if !is_alike {
            return false;
        }
        let args = self.identity(left).args;
        let shape = |def: Def| {
            let params = self.subst_signature(&self.signature(def), &args).params;
            let bounds = self.constraints(def).map(|bound| self.subst_bound(bound, &args));
            (params.iter().map(|it| (it.ty, it.direction.writes())).collect::<Vec<_>>(), bounds.collect::<Vec<_>>())
        };
        let (left, right) = (shape(left), shape(right));
        left == right && !left.0.iter().any(|(ty, _)| ty.has_errors())
    }
}
