//! Finds a program's global parameters, in the compiler's order.

use std::collections::VecDeque;
use std::sync::Arc;

use capabilities::Target;
use itertools::Itertools;
use semantics::binding::Storage;
use semantics::resource::{DataLayout, Resource};
use semantics::{Db, Def, ModuleId, Ty};
use syntax::ast::ItemKind;

use super::unbound;
use crate::kind::{Kind, Start};
use crate::measure::{Contents, Data, Measurer, Rules};
use crate::packing::{BlockKind, Packing};
use crate::types::{Field, TypeLayout};

pub(crate) struct Global {
    pub(crate) def: Def,
    pub(crate) storage: Storage,
    pub(crate) field: Field,
    /// See [`crate::Variable::reflected_only`].
    pub(crate) reflected_only: Option<Start>,
}

impl Global {
    /// If nothing does, the first parameter block gets space 0.
    pub(super) fn needs_default_space(&self) -> bool {
        let usage = &self.field.layout.usage;
        let is_outside = |kind| matches!(kind, Kind::Space | Kind::PushConstant | Kind::SpecializationConstant);
        usage.mentions_interface
            || usage.doubt.is_some()
            || unbound(usage, &self.field.starts).any(|(kind, _)| !is_outside(kind))
    }
}

pub(super) fn collect(measurer: &mut Measurer<'_>, modules: &[ModuleId]) -> Vec<Global> {
    let db = measurer.scope.db;
    let mut globals = Vec::new();
    for def in modules.iter().flat_map(|module| variables_in_order(db, *module)) {
        let storage = measurer.scope.storage(def);
        if let Some(layout) = measure(measurer, def, storage) {
            let field = Field::new(def.name(db), Some(def), layout);
            globals.push(Global { def, storage, field, reflected_only: None });
        }
    }
    globals
}

/// Breadth first: the primary file's, then its namespaces', then each `__include`d file's, and so on.
fn variables_in_order(db: &dyn Db, module: ModuleId) -> Vec<Def> {
    let top_level = module.defs(db).filter(|def| def.parent(db).is_none());
    let by_file = top_level.chunk_by(|def| def.origin(db).map(|(unit, _)| unit));
    let mut files = by_file.into_iter().map(|(_, defs)| defs.collect_vec()).collect::<VecDeque<_>>();
    let mut containers = VecDeque::from_iter(files.pop_front());
    let mut variables = Vec::new();
    while let Some(members) = containers.pop_front() {
        variables.extend(members.iter().filter(|def| matches!(def.kind(db), ItemKind::Variable | ItemKind::Buffer)));
        // A namespace that is opened again is still one container.
        let namespaces = members.iter().filter(|def| def.kind(db) == ItemKind::Namespace);
        let by_name = namespaces.into_group_map_by(|def| def.name(db));
        for parts in by_name.into_values().sorted_by_key(|parts| parts[0].index) {
            containers.push_back(parts.iter().flat_map(|part| part.children(db)).collect());
        }
        containers.append(&mut files);
    }
    variables
}

/// None if it is no parameter.
fn measure(measurer: &mut Measurer<'_>, def: Def, storage: Storage) -> Option<Arc<TypeLayout>> {
    let (scope, target) = (measurer.scope, measurer.target);
    let data = match storage {
        Storage::Uniform | Storage::PushConstant | Storage::ShaderRecord => Data::Bytes,
        Storage::SpecializationConstant | Storage::Input | Storage::Output if target.is_kernel_language() => {
            Data::Bytes
        }
        Storage::SpecializationConstant if target.target == Target::Hlsl => Data::Bytes,
        Storage::SpecializationConstant => Data::Slots(Kind::SpecializationConstant),
        Storage::Input => Data::Slots(Kind::VaryingInput),
        Storage::Output => Data::Slots(Kind::VaryingOutput),
        Storage::GroupShared | Storage::Private | Storage::RayData | Storage::BlockMember(_) | Storage::Field => {
            return None;
        }
    };
    let rules = Rules { data, ..measurer.rules(Packing::of(target, BlockKind::Constant, DataLayout::Default)) };
    let constants = match storage {
        Storage::PushConstant => BlockKind::PushConstant,
        Storage::ShaderRecord => BlockKind::ShaderRecord,
        _ => BlockKind::Constant,
    };
    let implicit = scope.implicit_buffer(def);
    if def.kind(scope.db) == ItemKind::Buffer {
        return Some(Arc::new(match implicit {
            Some(buffer) => measurer.declared_resource(Ty::void(), buffer, Contents::Block(def), constants, rules),
            None => measurer.block_members(def, rules),
        }));
    }
    let ty = scope.type_of(scope.identity(def));
    Some(match (implicit, ty.as_resource()) {
        (Some(buffer), _) => Arc::new(implicit_buffers(measurer, ty, buffer, constants, rules)),
        (None, Some(resource)) if constants != BlockKind::Constant => {
            let contents = Contents::Type(resource.element.unwrap_or(Ty::error()));
            Arc::new(measurer.declared_resource(ty, resource, contents, constants, rules))
        }
        (None, _) => measurer.measure(ty, rules),
    })
}

/// A variable that stands for a buffer of its type. An array of GLSL blocks is an array of buffers.
fn implicit_buffers(
    measurer: &mut Measurer<'_>,
    ty: Ty,
    buffer: Resource,
    constants: BlockKind,
    rules: Rules,
) -> TypeLayout {
    match ty.as_array() {
        Some((element, length)) if buffer.element != Some(ty) => {
            let element = Arc::new(implicit_buffers(measurer, element, buffer, constants, rules));
            measurer.array(ty, element, measurer.length(length).0, rules.packing)
        }
        _ => measurer.declared_resource(ty, buffer, Contents::Type(ty), constants, rules),
    }
}
