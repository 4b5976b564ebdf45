//! Where a variable lives, and the buffer that its declaration implies.

use syntax::ast::{ItemKind, Modifiers};

use crate::def::Def;
use crate::resource::{DataLayout, Resource, ResourceAccess, ResourceKind};
use crate::scope::Scope;
use crate::ty::Ty;

/// What makes a global the payload or the attributes of a ray.
const RAY_DATA: &[&str] = &[
    "__vulkanRayPayload",
    "__vulkanCallablePayload",
    "__vulkanHitAttributes",
    "__vulkanHitObjectAttributes",
    "rayPayloadEXT",
    "rayPayloadNV",
    "rayPayloadInEXT",
    "rayPayloadInNV",
    "hitAttributeEXT",
    "callableDataEXT",
    "callableDataInEXT",
    "hitObjectAttributeNV",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// A global shader parameter: a resource, a block, or data in the implicit global buffer.
    Uniform,
    PushConstant,
    ShaderRecord,
    SpecializationConstant,
    /// GLSL's global `in`.
    Input,
    /// GLSL's global `out`.
    Output,
    GroupShared,
    /// A `static` variable or a constant, which no host sees.
    Private,
    RayData,
    /// A member of this `cbuffer`, or of this GLSL block with no instance name.
    BlockMember(Def),
    /// An instance's field.
    Field,
}

impl Storage {
    /// The host gives the variable its value.
    pub fn is_parameter(self) -> bool {
        matches!(
            self,
            Storage::Uniform | Storage::PushConstant | Storage::ShaderRecord | Storage::SpecializationConstant
        )
    }
}

impl Scope<'_> {
    /// Of a variable, or of a `cbuffer` or another block.
    pub fn storage(self, def: Def) -> Storage {
        let item = self.item(def);
        let has = |modifiers| item.decorations.modifiers.intersects(modifiers);
        let has_keyword = |name: &str| item.decorations.attribute(name).is_some();
        if has(Modifiers::GROUPSHARED) {
            return Storage::GroupShared;
        }
        if has(Modifiers::STATIC) || has_keyword("__global") {
            return Storage::Private;
        }
        match self.parent(def).map(|parent| (parent, self.kind(parent))) {
            None | Some((_, ItemKind::Namespace)) => {}
            Some((block, ItemKind::Buffer)) => return Storage::BlockMember(block),
            Some(_) => return Storage::Field,
        }
        let bindings = self.bindings(def);
        if has(Modifiers::OUT) {
            Storage::Output
        } else if has(Modifiers::IN) {
            Storage::Input
        } else if bindings.specialization_constant().is_some() {
            Storage::SpecializationConstant
        } else if bindings.push_constant().is_some() {
            Storage::PushConstant
        } else if bindings.shader_record().is_some() {
            Storage::ShaderRecord
        } else if !item.decorations.attributes.is_empty() && RAY_DATA.iter().any(|name| has_keyword(name)) {
            Storage::RayData
        } else if item.decorations.modifiers.intersects(Modifiers::CONSTANT) && item.value.is_some() {
            Storage::Private
        } else {
            Storage::Uniform
        }
    }

    /// The buffer that the compiler wraps around a declaration whose type names none: a `cbuffer`, a `tbuffer`, a
    /// GLSL block, or `[[vk::push_constant]] P p;`. A block with no instance name has no element type; its children
    /// are its contents. An array of blocks is an array of such buffers.
    pub fn implicit_buffer(self, def: Def) -> Option<Resource> {
        let ty = match self.kind(def) {
            ItemKind::Variable => Some(self.type_of(self.identity(def))),
            ItemKind::Buffer => None,
            _ => return None,
        };
        if ty.is_none_or(|ty| self.is_block_type(ty.without_arrays())) {
            let block = Resource { element: ty.map(Ty::without_arrays), ..self.block(def)? };
            return Some(self.with_push_constant_layout(def, block));
        }
        if self.storage(def) != Storage::PushConstant || ty?.resource_kind() == Some(ResourceKind::ConstantBuffer) {
            return None;
        }
        Some(
            self.with_push_constant_layout(
                def,
                Resource { element: ty, ..Resource::new(ResourceKind::ConstantBuffer) },
            ),
        )
    }

    /// The resource that a variable or block declares, or declares an array of, with all that its attributes change.
    pub fn declared_resource(self, def: Def) -> Option<Resource> {
        if let Some(buffer) = self.implicit_buffer(def) {
            return Some(buffer);
        }
        let resource = self.type_of(self.identity(def)).without_arrays().as_resource()?;
        Some(self.with_push_constant_layout(def, resource))
    }

    /// The parser makes a struct of the members of a block that has an instance name.
    pub fn is_block_type(self, ty: Ty) -> bool {
        ty.as_named().is_some_and(|named| self.item(named.def).name.name.starts_with("__block_"))
    }

    /// None for GLSL's blocks of inputs and outputs.
    fn block(self, def: Def) -> Option<Resource> {
        let decorations = &self.item(def).decorations;
        let has_keyword = |name| decorations.attribute(name).is_some();
        if has_keyword("tbuffer") {
            return Some(Resource::new(ResourceKind::TextureBuffer));
        }
        let written = self.bindings(def).data_layout().map(|layout| layout.value);
        if has_keyword("buffer") {
            return Some(Resource {
                access: if has_keyword("readonly") { ResourceAccess::Read } else { ResourceAccess::ReadWrite },
                layout: written.unwrap_or(DataLayout::Default),
                ..Resource::new(ResourceKind::StorageBlock)
            });
        }
        if !has_keyword("cbuffer") && !decorations.modifiers.contains(Modifiers::UNIFORM) {
            return None;
        }
        let is_glsl = def.origin(self.db).is_some_and(|(unit, _)| unit.is_glsl(self.db));
        let layout = if is_glsl { written.unwrap_or(DataLayout::Std140) } else { DataLayout::Default };
        Some(Resource { layout, ..Resource::new(ResourceKind::ConstantBuffer) })
    }

    fn with_push_constant_layout(self, def: Def, resource: Resource) -> Resource {
        let has_default_layout =
            resource.kind == ResourceKind::ConstantBuffer && resource.layout == DataLayout::Default;
        if has_default_layout && self.storage(def) == Storage::PushConstant {
            return Resource { layout: DataLayout::DefaultPushConstant, ..resource };
        }
        resource
    }
}
