//! Names that several declarations share: a namespace and a struct, or a function of one module and a variable of
//! another. What is done with the name chooses among them.

use syntax::Name;
use syntax::ast::{ExprId, ExprKind, Ident, ItemKind, Modifiers};

use super::{Lowerer, Term};
use crate::codes;
use crate::def::{Def, DefRef};
use crate::diagnostic::Diagnostic;
use crate::ir::NodeId;
use crate::module::{has_this, is_callable, is_transparent, is_type};
use crate::solve::{Candidates, Want};
use crate::ty::Ty;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Type,
    Callee {
        arguments: usize,
    },
    /// This member of it is named.
    Qualifier(Name),
    /// It is all of an initialiser, an assigned value, a condition or the operand of a cast, and must become this type.
    Converted(Ty),
}

impl Lowerer<'_> {
    pub(super) fn used_as(&mut self, usage: Usage, expr: ExprId, want: Want) -> Term {
        let outer = self.usage.replace((self.span(expr).end, usage));
        let term = self.term(expr, want);
        self.usage = outer;
        term
    }

    /// A value that is about to be converted. The type chooses what a bare name means, but not one in parentheses.
    pub(super) fn value_for(&mut self, to: Ty, expr: ExprId) -> NodeId {
        if !matches!(self.code[expr].kind, ExprKind::Name(_)) {
            return self.value(expr);
        }
        let term = self.used_as(Usage::Converted(to), expr, Want::Anything);
        self.expect_value(term, self.span(expr))
    }

    pub(super) fn usage_of(&self, name: Ident) -> Option<Usage> {
        self.usage.filter(|(end, _)| *end == name.token + 1).map(|(_, usage)| usage)
    }

    /// Drops the declarations before the first that suits. The user's hide the built-in ones.
    pub(super) fn suited_to_usage(&self, found: Candidates, name: Ident) -> Candidates {
        let scope = self.scope;
        let own = &found[..found.iter().position(|it| it.def.is_builtin()).unwrap_or(found.len())];
        let is_mixed = own.iter().any(|it| scope.kind(it.def) != scope.kind(own[0].def));
        if !is_mixed {
            return found;
        }
        let Some(usage) = self.usage_of(name) else { return found };
        let takes = |def, count: usize| {
            let params = &scope.signature(def).params;
            params.iter().any(|param| param.ty.is_pack())
                || (params.iter().filter(|param| !param.has_default).count()..=params.len()).contains(&count)
        };
        let suits = |it: &DefRef| match (usage, scope.kind(it.def)) {
            (Usage::Type, kind) => is_type(kind),
            (Usage::Callee { arguments }, kind) if is_callable(kind) => takes(it.def, arguments),
            (Usage::Callee { arguments }, kind) if is_type(kind) => {
                scope.constructors(scope.type_of(*it)).iter().any(|it| takes(it.def, arguments))
            }
            (Usage::Callee { .. }, ItemKind::Namespace) => false,
            (Usage::Callee { .. }, _) => scope.call_signature(scope.type_of(*it)).is_some(),
            (Usage::Qualifier(member), ItemKind::Namespace) => {
                !scope.in_namespace(scope.namespace_path(it.def), member).is_empty()
            }
            (Usage::Qualifier(member), kind) if is_type(kind) => {
                !scope.members_named(scope.type_of(*it), member).is_empty()
            }
            (Usage::Qualifier(_), kind) => !is_callable(kind),
            (Usage::Converted(to), kind) if is_callable(kind) => scope.call_signature(to).is_some(),
            (Usage::Converted(_), kind) => kind == ItemKind::Variable,
        };
        // A generic type has nothing to ask about until its arguments are known.
        let is_generic_type = |it: &DefRef| is_type(scope.kind(it.def)) && scope.is_unspecialised(*it);
        match own.iter().position(|it| is_generic_type(it) || suits(it)) {
            Some(first @ 1..) if scope.kind(own[0].def) != scope.kind(own[first].def) => found[first..].into(),
            _ => found,
        }
    }

    /// What a name means, if the nearest of its several declarations is no function. An ambiguity is reported.
    pub(super) fn choose_among(&mut self, found: &[DefRef], name: Ident) -> DefRef {
        let scope = self.scope;
        let is_member = |it: &DefRef| scope.parent(it.def).is_some_and(|parent| has_this(scope.kind(parent)));
        if !is_member(&found[0]) {
            if let Some(rival) = self.rival_elsewhere(found, name) {
                self.report_ambiguous_name(name, found[0].def, rival);
            }
            return found[0];
        }
        let is_alike = |it: &DefRef| {
            let kind = scope.kind(it.def);
            !is_callable(kind) && is_type(kind) == is_type(scope.kind(found[0].def)) && !scope.is_unspecialised(*it)
        };
        let members: Candidates = found.iter().copied().filter(|it| is_member(it) && is_alike(it)).collect();
        if members.len() < 2 {
            return found[0];
        }
        let best = scope.best_members(&members);
        if let Some(rival) = self.rival_member(&best, name) {
            self.report_ambiguous_name(name, best[0].def, rival);
        }
        best[0]
    }

    /// Two extensions, or two unrelated interfaces, give a type a member of this name. Between values that differ in
    /// more than their scalar type, and between types that are called, the compiler lets the use decide.
    fn rival_member(&self, best: &[DefRef], name: Ident) -> Option<Def> {
        let scope = self.scope;
        let (&first, others) = best.split_first()?;
        let is_rival = |other: &&DefRef| {
            if scope.parent(other.def) == scope.parent(first.def) || first.def.is_builtin() && other.def.is_builtin() {
                false
            } else if is_type(scope.kind(first.def)) {
                !matches!(self.usage_of(name), Some(Usage::Callee { .. }))
            } else {
                self.suit_the_same_uses(first, **other)
            }
        };
        others.iter().find(is_rival).map(|rival| rival.def)
    }

    /// Two modules or namespaces declare a type, a variable, or a variable and a function under this name. Between
    /// variables that differ in more than their scalar type, and between types that are called or have a member named,
    /// the compiler lets the use decide.
    fn rival_elsewhere(&self, found: &[DefRef], name: Ident) -> Option<Def> {
        let scope = self.scope;
        let (first, others) = found.split_first()?;
        let is_block = |parent: Def| is_transparent(scope.item(parent)) && scope.kind(parent) != ItemKind::Enum;
        let block_of = |it: &DefRef| scope.parent(it.def).filter(|parent| is_block(*parent));
        let is_plain = |it: &DefRef| {
            let item = scope.item(it.def);
            !it.def.is_builtin()
                && it.args.is_empty()
                && item.generics.is_empty()
                && scope
                    .parent(it.def)
                    .is_none_or(|parent| scope.kind(parent) == ItemKind::Namespace || is_block(parent))
                && !item.decorations.modifiers.intersects(Modifiers::EXTERN | Modifiers::EXPORT)
        };
        let rivals = |other: &&DefRef| {
            let is_elsewhere = other.def.module != first.def.module
                || block_of(other) != block_of(first)
                || scope.parent(other.def).map(|it| scope.namespace_path(it))
                    != scope.parent(first.def).map(|it| scope.namespace_path(it));
            is_elsewhere
                && match (scope.kind(first.def), scope.kind(other.def)) {
                    (ItemKind::Variable, ItemKind::Variable) => self.suit_the_same_uses(*first, **other),
                    (ItemKind::Variable, ItemKind::Function) => {
                        !matches!(self.usage_of(name), Some(Usage::Callee { .. } | Usage::Converted(_)))
                    }
                    (one, other) if is_type(one) && is_type(other) => self.usage_of(name) == Some(Usage::Type),
                    _ => false,
                }
        };
        if !self.used_namespaces.is_empty() || !found.iter().all(is_plain) {
            return None;
        }
        others.iter().find(rivals).map(|rival| rival.def)
    }

    /// Whether no use of two values could choose between them by converting only one.
    fn suit_the_same_uses(&self, one: DefRef, other: DefRef) -> bool {
        let (one, other) = (self.scope.type_of(one), self.scope.type_of(other));
        one == other || one.as_scalar().is_some() && other.as_scalar().is_some()
    }

    #[cold]
    fn report_ambiguous_name(&mut self, name: Ident, one: Def, other: Def) {
        let message = format!("`{}` could mean either of two declarations", name.name);
        let error = Diagnostic::error(codes::GENERAL_ERROR, self.site(name.span()), message);
        let db = self.scope.db;
        self.report(error.with_note(one.name_site(db), "one").with_note(other.name_site(db), "the other"));
    }
}
