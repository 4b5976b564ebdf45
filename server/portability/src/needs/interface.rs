//! What an entry point's parameters and result bring in.

mod shape;
mod signature;

use capabilities::Stage;
use capabilities::vulkan::StorageClass;
use semantics::binding::Interpolation;
use semantics::{Db, Def, DefKey, DefRef, ModuleId, Scope, Site, Ty};
use syntax::Name;
use syntax::ast::{Attribute, ItemKind};

pub(crate) use self::shape::{holds_data, passed_struct};
pub(crate) use self::signature::{Parameter, Role, Signature, StageVariable, stage_array};
use super::instance::Use;
use super::step::{Effect, Operation, Passing, Place, ResourceDeclaration, Varying};
use super::types;
use crate::refusal::Declaration;
use crate::requires::declared::argument_text;

/// The function that a hull shader names in `[patchconstantfunc]`.
pub(crate) fn patch_function(db: &dyn Db, entry_point: Def) -> Option<Def> {
    let name = attribute_text(db, entry_point, "patchconstantfunc")?;
    entry_point.module.defs(db).find(|def| def.kind(db) == ItemKind::Function && def.name(db) == name)
}

/// The first argument of a function's attribute, as a name or a string.
pub(crate) fn attribute_text(db: &dyn Db, function: Def, attribute: &str) -> Option<Name> {
    let item = function.item(db);
    argument_text(item, *item.decorations.attribute(attribute)?.args.first()?)
}

/// The arguments of a function's attribute, folded and linked. One that is no constant is an error.
pub(crate) fn attribute_numbers(db: &dyn Db, function: Def, attribute: &str) -> Option<Vec<Ty>> {
    let (scope, ir, item) = (Scope::of(db, function), function.header_ir(db), function.item(db));
    let fold = |span| Some(scope.linked_value(scope.fold(ir, ir.node_at(span)?)?));
    let arguments = &item.decorations.attribute(attribute)?.args;
    Some(arguments.iter().map(|&argument| fold(item.code[argument].span).unwrap_or(Ty::error())).collect())
}

/// The first argument of a function's attribute, if it is an integer.
pub(crate) fn attribute_number(db: &dyn Db, function: Def, attribute: &str) -> Option<i64> {
    attribute_numbers(db, function, attribute)?.first()?.as_int()
}

pub(crate) fn numthreads(db: &dyn Db, entry_point: Def) -> Option<&Attribute> {
    let decorations = &entry_point.item(db).decorations;
    decorations.attribute("numthreads").or_else(|| decorations.attribute("NumThreads"))
}

/// The threads of a group along each axis. None if the host, the linker or GLSL's `layout(…) in;` decides.
pub(crate) fn group_size(db: &dyn Db, entry_point: Def) -> Option<[i64; 3]> {
    group_size_of(db, Scope::of(db, entry_point).identity(entry_point))
}

pub(super) fn group_size_of(db: &dyn Db, DefRef { def: entry_point, args }: DefRef) -> Option<[i64; 3]> {
    let mut size = [1; 3];
    match numthreads(db, entry_point) {
        Some(attribute) => {
            for (threads, written) in size.iter_mut().zip(attribute_numbers(db, entry_point, &attribute.name)?) {
                *threads = Scope::of(db, entry_point).subst(written, &args).as_int()?;
            }
        }
        None if group_layout(db, entry_point.module).has_size => return None,
        None => {}
    }
    Some(size)
}

/// What GLSL's `layout(…) in;` says of every compute shader in a module.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GroupLayout {
    pub(crate) has_size: bool,
    pub(crate) is_linear: bool,
}

pub(crate) fn group_layout(db: &dyn Db, module: ModuleId) -> GroupLayout {
    read_group_layout(db, DefKey::new(db, Def { module, index: 0 }))
}

#[salsa::tracked(returns(copy))]
fn read_group_layout(db: &dyn Db, module: DefKey) -> GroupLayout {
    let names = || module.def(db).module.items(db).flat_map(|(_, item)| &item.decorations.attributes).map(|it| it.name);
    GroupLayout {
        has_size: names().any(|name| name.starts_with("local_size_")),
        is_linear: names().any(|name| name == "derivative_group_linearNV"),
    }
}

pub(crate) fn signature(db: &dyn Db, function: Def, stage: Stage) -> &Signature {
    signature_of(db, Scope::of(db, function).identity(function), stage)
}

pub(super) fn signature_of(db: &dyn Db, function: DefRef, stage: Stage) -> &Signature {
    read_signature(db, Key::new(db, function, stage))
}

semantics::query!(fn read_signature(Key) -> Signature = build_signature);

fn build_signature(db: &dyn Db, key: Key) -> Signature {
    Signature::new(db, key.function(db), key.stage(db))
}

pub(crate) fn uses(db: &dyn Db, function: Def, stage: Stage) -> &[Use] {
    with_uses(db, Scope::of(db, function).identity(function), stage).1
}

/// The signature, and what it brings in.
pub(super) fn with_uses(db: &dyn Db, function: DefRef, stage: Stage) -> (&Signature, &[Use]) {
    let key = Key::new(db, function, stage);
    (read_signature(db, key), collect(db, key))
}

// SAFETY: with `revisions = usize::MAX` salsa never frees a key, so none can outlive its slot.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
struct Key {
    #[returns(copy)]
    function: DefRef,
    #[returns(copy)]
    stage: Stage,
}

pub(crate) fn is_ray_tracing(stage: Stage) -> bool {
    use Stage::*;
    matches!(stage, RayGeneration | Intersection | AnyHit | ClosestHit | Miss | Callable)
}

semantics::query!(fn collect(Key) -> Vec<Use> = collect_uses);

fn collect_uses(db: &dyn Db, key: Key) -> Vec<Use> {
    let (function, stage) = (key.function(db).def, key.stage(db));
    let (scope, signature) = (Scope::of(db, function), read_signature(db, key));
    let mut uses = Vec::with_capacity(signature.variables.len());
    let mut add = |site: Site, effects: Vec<Effect>| {
        let place = Place { site, node: None };
        uses.extend(effects.into_iter().map(|effect| Use { effect, place, builtin: None, is_certain: true }));
    };

    // The data of all uniform parameters is gathered into one block.
    let uniforms = || signature.parameters.iter().filter(|parameter| parameter.role == Role::Uniform);
    let reads_data = uniforms().any(|parameter| parameter.is_used && !parameter.ty.is_resource());
    let storage = if is_ray_tracing(stage) { StorageClass::StorageBuffer } else { StorageClass::PushConstant };
    for parameter in uniforms() {
        if reads_data {
            add(parameter.site, types::stored(scope, parameter.ty, storage));
        }
        if let (true, Declaration::Parameter(_, index)) = (parameter.is_used, parameter.declaration) {
            let declaration = ResourceDeclaration::new(scope.parameter_bindings(function, index), parameter.ty);
            add(parameter.site, types::declared(scope, declaration));
        }
    }
    for variable in &signature.variables {
        add(variable.site, effects_of(scope, stage, signature.parameter_of(variable), variable));
    }
    uses
}

fn effects_of(scope: Scope<'_>, stage: Stage, parameter: &Parameter, variable: &StageVariable) -> Vec<Effect> {
    let passing = match variable.declaration {
        Declaration::Parameter(..) if parameter.direction.writes() => Passing::OutParameter(variable.declaration),
        Declaration::Result(_) => Passing::Result,
        _ => Passing::Signature,
    };
    let StageVariable { system_value_name: system_value, is_output, is_used, ty, .. } = *variable;
    let mut effects = vec![Effect::Varying(Varying { system_value, is_output, is_used, passing })];
    if !is_used {
        return effects;
    }
    if is_ray_tracing(stage) {
        effects.extend(types::notable_parts(scope, ty).iter().copied().map(Effect::Type));
    } else if variable.has_location() {
        effects.extend(types::stored(scope, ty, StorageClass::InputOutput));
    }
    if variable.interpolation == Some(Interpolation::PerVertex) {
        effects.push(Effect::Operation(Operation::PerVertexInput));
    }
    effects
}
