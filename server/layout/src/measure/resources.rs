//! What a resource takes: slots on a target that binds it, or the bytes of its handle.

use std::sync::Arc;

use capabilities::Target;
use semantics::resource::{DataLayout, RegisterClass, Resource, ResourceAccess, ResourceKind};
use semantics::{Def, Ty};

use super::{Data, Measurer, Rules, Within, unknown_type};
use crate::count::{Count, Dependency};
use crate::kind::{Kind, Usage};
use crate::packing::{BlockKind, Extent, POINTER_BYTES, Packing};
use crate::types::{Buffer, Form, TypeLayout};

/// What a buffer holds.
#[derive(Clone, Copy)]
pub(crate) enum Contents {
    Type(Ty),
    /// The members of a `cbuffer` or the like.
    Block(Def),
}

impl Measurer<'_> {
    pub(super) fn resource(&mut self, ty: Ty, resource: Resource, rules: Rules) -> TypeLayout {
        let contents = Contents::Type(resource.element.unwrap_or(Ty::error()));
        self.declared_resource(ty, resource, contents, BlockKind::Constant, rules)
    }

    /// `constants` is what a constant buffer is declared as: one, push constants or a shader record.
    pub(crate) fn declared_resource(
        &mut self,
        ty: Ty,
        resource: Resource,
        contents: Contents,
        constants: BlockKind,
        rules: Rules,
    ) -> TypeLayout {
        let kind = match resource.kind {
            ResourceKind::ConstantBuffer if self.target.has_descriptor_sets() => constants,
            ResourceKind::ParameterBlock if self.target.target == Target::Metal => BlockKind::Argument,
            ResourceKind::ConstantBuffer | ResourceKind::ParameterBlock => BlockKind::Constant,
            ResourceKind::TextureBuffer => BlockKind::Texture,
            ResourceKind::StructuredBuffer => BlockKind::Structured,
            ResourceKind::StorageBlock => BlockKind::Storage,
            _ => return self.handle(ty, resource, rules.within),
        };
        let within = match self.target.target {
            Target::Metal if kind == BlockKind::Argument => Within::ArgumentBuffer,
            Target::Wgsl if kind != BlockKind::Constant || resource.kind == ResourceKind::ParameterBlock => {
                Within::VulkanBlock
            }
            Target::Wgsl => rules.within,
            _ => Within::Program,
        };
        self.tells_glsl_from_spirv |= resource.layout == DataLayout::C;
        let packing = Packing::of(self.target, kind, resource.layout);
        let inner = Rules { packing, within, data: Data::Bytes, ..rules };
        let holds_only_data = matches!(kind, BlockKind::Structured | BlockKind::Storage);
        let element = match contents {
            _ if resource.layout == DataLayout::Unknown => Arc::new(unknown_type(ty, Dependency::Type(ty))),
            Contents::Block(block) => Arc::new(self.block_members(block, inner)),
            Contents::Type(element) if holds_only_data => self.measure(element, inner),
            Contents::Type(element) => self.block_contents(element, inner),
        };
        let buffer = Buffer { kind, packing, element, own: Usage::default(), has_space: false };
        if holds_only_data {
            return self.data_buffer(self.handle(ty, resource, rules.within), buffer);
        }
        let may_have_space = resource.kind == ResourceKind::ParameterBlock && self.target.has_spaces;
        let has_space = may_have_space && needs_a_space(&buffer.element);
        self.parameter_group(ty, Buffer { has_space, ..buffer }, rules.within)
    }

    fn data_buffer(&self, mut handle: TypeLayout, buffer: Buffer) -> TypeLayout {
        if buffer.kind == BlockKind::Structured {
            handle.usage.mentions_interface = buffer.element.usage.mentions_interface;
            handle.usage.holds_interface = buffer.element.usage.holds_interface;
        }
        let (own, assumes) = (handle.usage.clone(), buffer.element.assumes);
        TypeLayout { form: Form::Buffer(Buffer { own, ..buffer }), assumes, ..handle }
    }

    /// A buffer whose contents may be resources as well as data. It is bound only if there is data.
    fn parameter_group(&self, ty: Ty, mut buffer: Buffer, within: Within) -> TypeLayout {
        let element = &buffer.element;
        let is_address = self.target.is_kernel_language() || within == Within::ArgumentBuffer;
        let has_data = self.target.sees_data_in(element) || element.usage.holds_interface;
        if !is_address && (has_data || self.target.target == Target::Metal) {
            let kind = match buffer.kind {
                BlockKind::PushConstant => Kind::PushConstant,
                BlockKind::ShaderRecord => Kind::ShaderRecord,
                BlockKind::Texture => self.slot_kind(Kind::ShaderResource),
                _ => self.slot_kind(Kind::ConstantBuffer),
            };
            buffer.own.add(kind, Count::ONE);
        }

        let mut usage = Usage::default();
        if buffer.has_space {
            usage.add(Kind::Space, Count::ONE + element.usage.get(Kind::Space));
            usage.mentions_interface = element.usage.mentions_interface;
        } else {
            usage.inherit(&element.usage);
            buffer.own.iter().chain(element.usage.iter()).for_each(|(kind, count)| usage.add(kind, count));
        }
        let extent = if is_address { Extent::new(POINTER_BYTES, POINTER_BYTES) } else { Extent::EMPTY };
        let (assumes, slots) = (element.assumes, TypeLayout::of_slots(ty, usage));
        TypeLayout { size: extent.size, alignment: extent.alignment, form: Form::Buffer(buffer), assumes, ..slots }
    }

    /// The kind that stands for a class of registers on this target.
    pub(crate) fn slot_kind(&self, register: Kind) -> Kind {
        let is_shifted = register.register_class().is_some_and(|class| self.target.options.shifts_class(class));
        if self.target.has_descriptor_sets() && !is_shifted { Kind::Descriptor } else { register }
    }

    fn handle(&self, ty: Ty, resource: Resource, within: Within) -> TypeLayout {
        let is_combined = resource.is_combined();
        let has_counter = matches!(resource.access, ResourceAccess::Append | ResourceAccess::Consume);
        let is_buffer = resource.kind.is_storage_buffer();
        let words = |count: u64| TypeLayout::new(ty, Extent::new(count * POINTER_BYTES, POINTER_BYTES), Form::Opaque);
        if resource.kind == ResourceKind::Dynamic {
            return TypeLayout::of_slots(ty, Usage::of(Kind::Descriptor, Count::ONE));
        }

        let register = match resource.register_class() {
            RegisterClass::S => Kind::Sampler,
            // `readonly` does not change a GLSL block's register.
            RegisterClass::T if resource.kind != ResourceKind::StorageBlock => Kind::ShaderResource,
            _ => Kind::UnorderedAccess,
        };
        let slots: &[Kind] = match self.target.target {
            // A buffer is an address and a count, and a counter is a second buffer.
            Target::Cuda | Target::Cpp if is_buffer => return words(if has_counter { 4 } else { 2 }),
            Target::Cpp if is_combined => return words(2),
            Target::Cuda | Target::Cpp => return words(1),
            Target::Metal if within == Within::ArgumentBuffer => {
                let usage = Usage::of(Kind::ConstantBuffer, Count::Known(has_counter.into()));
                return TypeLayout { usage, ..words(if is_combined || has_counter { 2 } else { 1 }) };
            }
            // slangc sets the counter's buffer aside twice (`slang-type-layout.cpp`).
            Target::Metal if has_counter => &[Kind::ConstantBuffer; 3],
            Target::Metal if is_buffer || resource.kind == ResourceKind::AccelerationStructure => {
                &[Kind::ConstantBuffer]
            }
            Target::Metal if is_combined => &[Kind::ShaderResource, Kind::Sampler],
            Target::Metal if register == Kind::UnorderedAccess => &[Kind::ShaderResource],
            Target::Hlsl if is_combined => &[register, Kind::Sampler],
            Target::Metal | Target::Hlsl => &[register],
            Target::Wgsl if is_combined && within == Within::Program => &[Kind::Descriptor; 2],
            _ if is_combined || resource.kind == ResourceKind::AtomicCounter => &[Kind::Descriptor],
            _ if has_counter => &[self.slot_kind(register); 2],
            _ => &[self.slot_kind(register)],
        };
        let mut usage = Usage::default();
        slots.iter().for_each(|kind| usage.add(*kind, Count::ONE));
        if resource.kind == ResourceKind::SubpassInput {
            usage.add(Kind::InputAttachment, Count::ONE);
        }
        TypeLayout::of_slots(ty, usage)
    }
}

/// A parameter block that holds nothing but other blocks needs none.
fn needs_a_space(element: &TypeLayout) -> bool {
    element.has_bytes() || element.usage.mentions_interface || element.usage.iter().any(|(kind, _)| kind != Kind::Space)
}
