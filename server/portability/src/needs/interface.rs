//! What an entry point's parameters and result bring in.

mod shape;

use capabilities::Stage;
use capabilities::vulkan::StorageClass;
use rustc_hash::FxHashSet;
use semantics::binding::{Bindings, Interpolation};
use semantics::ir::{LocalId, NodeId, NodeKind};
use semantics::{Db, Def, DefKey, ModuleId, Part, Scope, Site, Ty};
use syntax::Name;
use syntax::ast::{ItemKind, Modifiers};

use self::shape::{holds_data, is_system_value, leaf_fields, passed_struct};
use super::instance::Use;
use super::liveness::Liveness;
use super::step::{Effect, Operation, Passing, Place, ResourceDeclaration, Varying};
use super::types;
use crate::requires::declared::argument_text;

/// A struct that contains itself, or doubles at each level, is looked into this far.
const MOST_VARYINGS: usize = 1024;

/// The function that a hull shader names in `[patchconstantfunc]`.
pub(super) fn patch_function(db: &dyn Db, entry_point: Def) -> Option<Def> {
    let item = entry_point.item(db);
    let name = argument_text(item, *item.decorations.attribute("patchconstantfunc")?.args.first()?)?;
    entry_point.module.defs(db).find(|def| def.kind(db) == ItemKind::Function && def.name(db) == name)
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
    let names =
        || module.def(db).module.defs(db).flat_map(|def| &def.item(db).decorations.attributes).map(|it| it.name);
    GroupLayout {
        has_size: names().any(|name| name.starts_with("local_size_")),
        is_linear: names().any(|name| name == "derivative_group_linearNV"),
    }
}

pub(super) fn uses(db: &dyn Db, function: Def, stage: Stage) -> &[Use] {
    collect(db, Key::new(db, function, stage))
}

#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
struct Key {
    #[returns(copy)]
    function: Def,
    #[returns(copy)]
    stage: Stage,
}

pub(crate) fn is_ray_tracing(stage: Stage) -> bool {
    use Stage::*;
    matches!(stage, RayGeneration | Intersection | AnyHit | ClosestHit | Miss | Callable)
}

#[salsa::tracked(returns(deref))]
fn collect(db: &dyn Db, key: Key) -> Vec<Use> {
    let (def, stage) = (key.function(db), key.stage(db));
    let (scope, item, ir) = (Scope::of(db, def), def.item(db), def.body_ir(db));
    let (signature, liveness) = (scope.signature(def), Liveness::new(scope, ir));
    let mut interface = Interface { scope, stage, is_in_out_parameter: false, uses: Vec::new() };
    let is_read = |index: usize| index < ir.locals.len() && liveness.is_read(LocalId(index as u32));
    let is_uniform = |index: &usize| {
        let ty = signature.params[*index].ty;
        let is_varying = scope.parameter_bindings(def, *index).system_value().is_some();
        let has_no_varyings = stage == Stage::Compute && !is_varying;
        has_no_varyings || item.params[*index].decorations.modifiers.contains(Modifiers::UNIFORM) || ty.is_resource()
    };
    let count = signature.params.len().min(item.params.len());
    let is_data = |index: &usize| !signature.params[*index].ty.is_resource();
    let reads_data = (0..count).filter(is_uniform).filter(is_data).any(is_read);

    for (index, (param, written)) in signature.params.iter().zip(&item.params).enumerate() {
        let site = Site::new(def, Part::Header, written.name.span());
        let bindings = scope.parameter_bindings(def, index);
        // In a parameter that is declared uniform, the semantics of fields mean nothing.
        let is_declared_uniform = written.decorations.modifiers.contains(Modifiers::UNIFORM);
        let fields = if is_declared_uniform { Vec::new() } else { leaf_fields(scope, param.ty) };
        let system_values = fields.iter().filter(|field| is_system_value(db, **field)).count();
        if system_values > 0 && system_values == fields.len() && holds_data(scope, param.ty) {
            interface.add(site, [Effect::Operation(Operation::SystemValueStruct)]);
        }
        if is_uniform(&index) && system_values == 0 {
            let storage = if is_ray_tracing(stage) { StorageClass::StorageBuffer } else { StorageClass::PushConstant };
            let data = types::stored(scope, param.ty, storage).into_iter().filter(|_| reads_data);
            let resource = types::declared(scope, ResourceDeclaration::new(bindings, param.ty));
            interface.add(site, data.chain(resource.into_iter().filter(|_| is_read(index))));
        } else if written.decorations.attribute("payload").is_none() {
            let is_mesh_output =
                ["vertices", "indices", "primitives"].iter().any(|it| written.decorations.attribute(it).is_some());
            if is_mesh_output || param.ty.stage_array().is_some() {
                interface.add(site, [Effect::Operation(Operation::StreamParameter)]);
            }
            let is_output = param.direction.writes() || is_mesh_output;
            let read = match is_read(index) {
                _ if is_output => Read::All,
                true => fields_read(ir, &liveness, LocalId(index as u32)),
                false => Read::Fields(FxHashSet::default()),
            };
            interface.is_in_out_parameter = param.direction.writes();
            interface.varying(site, bindings, param.ty, is_output, &read);
        }
    }
    if !signature.result.is_void() {
        if holds_data(scope, signature.result) {
            interface.add(def.name_site(db), [Effect::Operation(Operation::EntryResult)]);
        }
        interface.is_in_out_parameter = false;
        interface.varying(def.name_site(db), scope.bindings(def), signature.result, true, &Read::All);
    }
    interface.uses
}

/// How much of an input is read.
enum Read {
    All,
    Fields(FxHashSet<Name>),
}

fn fields_read(ir: &semantics::ir::Ir, liveness: &Liveness<'_>, param: LocalId) -> Read {
    let is_param = |node: &NodeId| ir[*node].kind == NodeKind::Local(param);
    let mut names = FxHashSet::default();
    for user in ir.ids().filter(|&node| liveness.is_live(node) && ir.operands(node).iter().any(is_param)) {
        let NodeKind::Field(field) = ir[user].kind else { return Read::All };
        names.insert(field.def.name(liveness.db()));
    }
    Read::Fields(names)
}

struct Interface<'db> {
    scope: Scope<'db>,
    stage: Stage,
    is_in_out_parameter: bool,
    uses: Vec<Use>,
}

impl Interface<'_> {
    fn add(&mut self, site: Site, effects: impl IntoIterator<Item = Effect>) {
        let place = Place { site, node: None };
        self.uses.extend(effects.into_iter().map(|effect| Use { effect, place, builtin: None, is_certain: true }));
    }

    fn varying(&mut self, site: Site, bindings: Bindings<'_>, ty: Ty, is_output: bool, read: &Read) {
        let (scope, db) = (self.scope, self.scope.db);
        let is_used = !matches!(read, Read::Fields(names) if names.is_empty());
        let mut pending = vec![(site, bindings, ty, is_used, read)];
        for count in 0..MOST_VARYINGS {
            let Some((site, bindings, ty, is_used, read)) = pending.pop() else { break };
            let system_value = bindings.system_value();
            if let Some(inner) = passed_struct(scope, ty)
                && system_value.is_none()
                && !is_ray_tracing(self.stage)
            {
                for (field, ty) in scope.fields(inner).into_iter().rev() {
                    let is_used =
                        is_used && !matches!(read, Read::Fields(names) if !names.contains(&field.def.name(db)));
                    pending.push((field.def.name_site(db), scope.bindings(field.def), ty, is_used, &Read::All));
                }
                continue;
            }
            if ty.is_resource() {
                continue;
            }
            let passing = Some(Passing {
                ty,
                is_field: count > 0,
                is_out_parameter: self.is_in_out_parameter,
                is_flat: bindings.is_interpolated(Interpolation::Flat),
                is_per_sample: bindings.is_interpolated(Interpolation::Sample),
            });
            self.add(site, [Effect::Varying(Varying { system_value, is_output, is_used, passing })]);
            if is_used && is_ray_tracing(self.stage) {
                self.add(site, types::notable_parts(scope, ty).iter().copied().map(Effect::Type));
            } else if is_used && system_value.is_none_or(|name| name == "sv_target") {
                self.add(site, types::stored(scope, ty, StorageClass::InputOutput));
            }
            if is_used && bindings.is_interpolated(Interpolation::PerVertex) {
                self.add(site, [Effect::Operation(Operation::PerVertexInput)]);
            }
        }
    }
}
