//! The compiler gathers all global parameters into one struct for CUDA, so even an unused one needs a type there.

use rustc_hash::FxHashSet;
use semantics::binding::Storage;
use semantics::resource::{ResourceAccess, ResourceKind, SamplerKind};
use semantics::{Db, Def, DefKey, Known, Scope, Ty};
use syntax::ast::ItemKind;

use crate::needs::types::{self, Pointees};
use crate::refusal::{Declaration, Obstacle};
use crate::rules::Checker;
use crate::rules::unsupported_on_target::lacking;

pub(super) fn check(checker: &mut Checker<'_>) {
    // A use of such a parameter is then reported, which says more.
    if !checker.unavailable.is_empty() {
        return;
    }
    let db = checker.db;
    for module in checker.entry_point.def.module.with_dependencies(db) {
        let parameters = without_a_type(db, DefKey::new(db, Def { module, index: 0 }));
        if parameters.is_empty() || !needs_the_struct(checker) {
            continue;
        }
        for &(parameter, ty) in parameters {
            let predicate = format!("holds a `{}`, which cannot be declared there, even if unused", ty.display(db));
            checker.judge_declaration(Declaration::Global(parameter), lacking(Obstacle::Resource(ty), predicate));
        }
    }
}

/// What is done with a missing type may be given no code, so that does not count.
fn needs_the_struct(checker: &Checker<'_>) -> bool {
    let (scope, mut used) = (checker.reach.scope(), checker.reach.variables());
    used.any(|(def, ty)| !def.is_builtin() && is_parameter(scope, def) && !is_missing(ty.without_arrays()))
}

fn is_parameter(scope: Scope<'_>, variable: Def) -> bool {
    let storage = scope.storage(variable);
    storage.is_parameter() || matches!(storage, Storage::BlockMember(_))
}

semantics::query!(fn without_a_type(DefKey) -> Vec<(Def, Ty)> = find_parameters);

/// A module's global parameters that hold a type which CUDA lacks, each with that type.
fn find_parameters(db: &dyn Db, module: DefKey) -> Vec<(Def, Ty)> {
    let module = module.def(db).module;
    let (scope, mut found) = (Scope::of_module(db, module), Vec::new());
    for (def, item) in module.items(db) {
        if item.kind == ItemKind::Variable && is_parameter(scope, def) {
            found.extend(missing_part(scope, scope.type_of(scope.identity(def))).map(|ty| (def, ty)));
        }
    }
    found
}

fn missing_part(scope: Scope<'_>, whole: Ty) -> Option<Ty> {
    let (mut pending, mut seen) = (vec![whole], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if types::is_ordinary_number(ty) || !types::is_bounded(ty) {
            continue;
        }
        let parts = types::parts(scope, ty, Pointees::Included);
        // It may be empty.
        if parts.iter().any(|part| part.is(Known::Conditional)) {
            continue;
        }
        for part in parts {
            if is_missing(part) {
                return Some(part);
            }
            let is_handle = part.is(Known::DescriptorHandle);
            let inner = if is_handle { Some(part.element()) } else { part.as_resource().and_then(|it| it.element) };
            pending.extend(inner.filter(|inner| seen.insert(*inner)));
        }
    }
    None
}

fn is_missing(ty: Ty) -> bool {
    let Some(resource) = ty.as_resource() else { return false };
    match resource.kind {
        ResourceKind::Sampler => resource.sampler == Some(SamplerKind::Comparison),
        ResourceKind::Texture => {
            resource.access == ResourceAccess::Feedback || ty.as_texture().is_some_and(|it| it.is_multisampled)
        }
        ResourceKind::StructuredBuffer | ResourceKind::ByteAddressBuffer => {
            resource.access == ResourceAccess::RasterizerOrdered
        }
        ResourceKind::SubpassInput | ResourceKind::TextureBuffer => true,
        _ => false,
    }
}
