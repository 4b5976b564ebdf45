//! The marks of a stage's inputs and outputs, which the compiler also writes on fields that are neither.
//!
//! Each semantic becomes `@location(0)` there, and each mode `@interpolate`, which needs a location.

use itertools::Itertools;
use semantics::binding::{Interpolation, Storage};
use semantics::{Def, Known, Scope, Ty};
use syntax::ast::{ItemKind, Scalar};

use crate::needs::interface::{Parameter, Role, passed_struct};
use crate::needs::types::{self, Pointees};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, miscompiled};

/// The keyword, for the modes that become `@interpolate` by themselves.
pub(super) fn interpolate_keyword(interpolation: Interpolation) -> Option<&'static str> {
    match interpolation {
        Interpolation::Flat => Some("nointerpolation"),
        Interpolation::Linear => Some("linear"),
        Interpolation::NoPerspective => Some("noperspective"),
        Interpolation::Centroid | Interpolation::Sample | Interpolation::PerVertex => None,
    }
}

/// For a struct that the generated code keeps whole.
pub(super) fn kept(checker: &Checker<'_>, ty: Ty) -> Option<Verdict> {
    let scope = checker.reach.scope();
    // An output's marks are right. Nested structs are flattened into one, which takes their marks.
    let is_mended = |parameter: &Parameter| {
        parameter.direction.writes()
            || scope.fields(parameter.ty).iter().any(|(_, ty)| passed_struct(scope, *ty).is_some())
    };
    let mut is_input = false;
    for parameter in checker.signature().parameters.iter().filter(|parameter| parameter.role != Role::Uniform) {
        if types::parts(scope, parameter.ty, Pointees::Excluded).contains(&ty) {
            if is_mended(parameter) {
                return None;
            }
            is_input = true;
        }
    }
    let fields = scope.fields(ty).iter().copied().map(|(field, ty)| (field.def, ty)).collect_vec();
    // An input's semantics move to the entry point's own parameters.
    let (located, others): (Vec<_>, Vec<_>) =
        fields.into_iter().partition(|(field, _)| !is_input && scope.bindings(*field).semantic().is_some());
    let keyword =
        others.iter().find_map(|(field, _)| interpolate_keyword(scope.bindings(*field).interpolation()?.value));
    let fault = match keyword {
        Some(keyword) => format!("whose `{keyword}` is allowed only between stages there"),
        None if have_invalid_locations(&located) => "whose semantics become invalid locations there".to_owned(),
        None => return None,
    };
    let advice = if is_input { "read only its fields, or inline what takes it" } else { "use a struct without them" };
    miscompiled(Obstacle::StageStruct(ty), format!("keeps a whole `{}`, {fault}: {advice}", ty.display(checker.db)))
}

/// For a member of a `cbuffer`, or a loose global, which the compiler gathers with the others.
pub(super) fn block_member(scope: Scope<'_>, variable: Def) -> Option<Verdict> {
    let storage = scope.storage(variable);
    let is_member = |def: &Def| scope.kind(*def) == ItemKind::Variable && scope.storage(*def) == storage;
    let members = variable.module.defs(scope.db).filter(is_member);
    let members = members.filter(|&member| scope.bindings(member).semantic().is_some());
    let located =
        members.map(|member| (member, scope.type_of(scope.identity(member)))).filter(|(_, ty)| !ty.is_resource());
    if !have_invalid_locations(&located.collect_vec()) {
        return None;
    }
    let predicate = match storage {
        Storage::BlockMember(_) => "lies in a block whose semantics become invalid locations there: remove them",
        _ => "has a semantic, which becomes an invalid location there: remove it",
    };
    miscompiled(Obstacle::Construct, predicate)
}

fn have_invalid_locations(fields: &[(Def, Ty)]) -> bool {
    match fields {
        [] => false,
        [(_, ty)] => ty.is(Known::Matrix) || ty.element_scalar().is_none_or(|scalar| scalar == Scalar::Bool),
        _ => true,
    }
}
