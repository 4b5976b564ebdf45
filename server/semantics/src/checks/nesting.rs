//! Shader parameters whose structs nest deeper than the compiler follows (`slang-check-shader.cpp`).

use syntax::ast::ItemKind;

use super::{Checker, Subject};
use crate::codes;
use crate::def::Def;
use crate::known::Known;
use crate::ty::Ty;

/// It is also how deep calls may nest in one expression.
pub(super) const MAX_NESTING: usize = 128;

pub(super) fn check_parameters(checker: &mut Checker<'_>) {
    for param in &checker.scope.signature(checker.def).params {
        check(checker, param.ty);
    }
}

pub(super) fn check(checker: &mut Checker<'_>, ty: Ty) {
    if let Err(field) = height(checker, ty, checker.def, &mut Vec::new()) {
        let message = format!("`{}` nests structs deeper than the compiler's limit of {MAX_NESTING}", checker.name());
        // A module's findings stand in its own files.
        let culprit = if field.module == checker.def.module { field } else { checker.def };
        let site = culprit.site(checker);
        checker.error(codes::TYPE_SIZE_LIMIT, site, message);
    }
}

/// The error is the declaration at which the limit is met. `around` holds the types that lead to `holder`.
fn height(checker: &mut Checker<'_>, ty: Ty, holder: Def, around: &mut Vec<Ty>) -> Result<usize, Def> {
    if around.len() == MAX_NESTING {
        return Err(holder);
    }
    let (scope, ty) = (checker.scope, ty.without_arrays());
    // A type that contains itself is reported as that.
    if ty.is_builtin() || around.contains(&ty) {
        return Ok(0);
    }
    if let Some(&known) = checker.found.heights.get(&ty)
        && around.len() + known < MAX_NESTING
    {
        return Ok(known);
    }
    let parts: Vec<(Def, Ty)> = if ty.is(Known::ConstantBuffer) || ty.is(Known::ParameterBlock) {
        vec![(holder, ty.element())]
    } else if ty.as_named().is_some_and(|it| !it.def.is_builtin() && scope.kind(it.def) == ItemKind::Struct) {
        scope.fields(ty).iter().copied().map(|(field, ty)| (field.def, ty)).collect()
    } else {
        return Ok(0);
    };
    around.push(ty);
    let mut highest = 0;
    for (field, part) in parts {
        highest = highest.max(1 + height(checker, part, field, around)?);
    }
    around.pop();
    checker.found.heights.insert(ty, highest);
    Ok(highest)
}
