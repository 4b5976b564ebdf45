//! Names that several declarations share: a namespace and a struct, or a function of one module and a variable of
//! another. What is done with the name chooses among them.

use syntax::Name;
use syntax::ast::{ExprId, Ident, ItemKind, Modifiers};

use super::{Lowerer, Term};
use crate::codes;
use crate::def::{Def, DefRef};
use crate::diagnostic::Diagnostic;
use crate::module::{is_callable, is_transparent, is_type};
use crate::solve::{Candidates, Want};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Type,
    Callee {
        arguments: usize,
    },
    /// This member of it is named.
    Qualifier(Name),
}

impl Lowerer<'_> {
    pub(super) fn used_as(&mut self, usage: Usage, expr: ExprId, want: Want) -> Term {
        let outer = self.usage.replace((self.span(expr).end, usage));
        let term = self.term(expr, want);
        self.usage = outer;
        term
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
        };
        // A generic type has nothing to ask about until its arguments are known.
        let is_generic_type = |it: &DefRef| is_type(scope.kind(it.def)) && scope.is_unspecialised(*it);
        match own.iter().position(|it| is_generic_type(it) || suits(it)) {
            Some(first @ 1..) if scope.kind(own[0].def) != scope.kind(own[first].def) => found[first..].into(),
            _ => found,
        }
    }

    /// Two modules or namespaces declare a type, a variable of one type, or a variable and a function under this name.
    /// Between variables of different types, and between types that are called or have a member named, the compiler lets
    /// the use decide.
    pub(super) fn report_ambiguous_name(&mut self, found: &[DefRef], name: Ident) {
        let scope = self.scope;
        let [first, others @ ..] = found else { return };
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
                    (ItemKind::Variable, ItemKind::Variable) => scope.type_of(*first) == scope.type_of(**other),
                    (ItemKind::Variable, ItemKind::Function) => {
                        !matches!(self.usage_of(name), Some(Usage::Callee { .. }))
                    }
                    (one, other) if is_type(one) && is_type(other) => self.usage_of(name) == Some(Usage::Type),
                    _ => false,
                }
        };
        if self.is_resolving || !self.used_namespaces.is_empty() || !found.iter().all(is_plain) {
            return;
        }
        if let Some(rival) = others.iter().find(rivals) {
            let error = Diagnostic::error(
                codes::GENERAL_ERROR,
                self.site(name.span()),
                format!("`{}` could mean either of two declarations", name.name),
            );
            self.report(
                error
                    .with_note(first.def.name_site(scope.db), "one")
                    .with_note(rival.def.name_site(scope.db), "the other"),
            );
        }
    }
}
