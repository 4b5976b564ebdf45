//! Declarations that are more visible than what they belong to, or than the types that they use.

use rustc_hash::FxHashSet;
use syntax::ast::{ItemKind, Modifiers};

use super::Checker;
use crate::codes;
use crate::def::{Def, Visibility};
use crate::module::{has_this, is_callable};
use crate::ty::Ty;

pub(super) fn check(checker: &mut Checker<'_>) {
    let (scope, def, kind) = (checker.scope, checker.def, checker.item.kind);
    if scope.module.is_legacy() || scope.enclosing().skip(1).any(|outer| is_callable(scope.kind(outer))) {
        return;
    }
    if kind == ItemKind::Namespace && checker.has(Modifiers::INTERNAL) {
        return checker.error(codes::VISIBILITY_NOT_ALLOWED, def, "a namespace is always public");
    }
    if kind == ItemKind::Module && checker.has(Modifiers::INTERNAL | Modifiers::PRIVATE) {
        return checker.error(codes::VISIBILITY_NOT_ALLOWED, def, "a module can be marked only `public`");
    }
    if checker.has(Modifiers::PRIVATE)
        && kind != ItemKind::FunctionExtension
        && (checker.is_global() || scope.is_requirement(def))
    {
        return checker.error(codes::PRIVATE_OUTSIDE_TYPE, def, "only a member of a struct or class can be `private`");
    }
    let own = scope.module.visibility(def);
    let used: Vec<Ty> = match kind {
        _ if own == Visibility::Private => return,
        ItemKind::Variable | ItemKind::Property | ItemKind::Alias => vec![scope.type_of(scope.identity(def))],
        ItemKind::Function | ItemKind::Subscript | ItemKind::Constructor => {
            let signature = scope.signature(def);
            signature.params.iter().map(|param| param.ty).chain([signature.result]).collect()
        }
        _ => return,
    };
    if let Some(hidden) = less_visible(checker, used, own) {
        let message = format!(
            "`{}` is {}, but it uses `{}`, which is not",
            checker.name(),
            describe(own),
            checker.name_of(hidden)
        );
        return checker.error(codes::EXPOSES_HIDDEN_TYPE, def, message);
    }
    let container =
        scope.parent(def).filter(|parent| has_this(scope.kind(*parent)) || scope.kind(*parent) == ItemKind::Buffer);
    if let Some(container) = container.filter(|container| scope.module.visibility(*container) < own) {
        let message = format!("`{}` is {}, but `{}` is not", checker.name(), describe(own), checker.name_of(container));
        checker.error(codes::MORE_VISIBLE_THAN_PARENT, def, message);
    }
}

fn describe(visibility: Visibility) -> &'static str {
    if visibility == Visibility::Public { "public" } else { "visible in the whole module" }
}

fn less_visible(checker: &Checker<'_>, mut pending: Vec<Ty>, least: Visibility) -> Option<Def> {
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        let Some(named) = ty.as_named() else { continue };
        if ty.is_builtin() || !seen.insert(ty) {
            continue;
        }
        if !named.def.is_builtin() && checker.scope.module_of(named.def).visibility(named.def) < least {
            return Some(named.def);
        }
        pending.extend(named.args.iter());
    }
    None
}
