//! What `register`, `[[vk::binding]]` and their kin ask for a global, on the targets that heed them.

use capabilities::Target;
use semantics::Scope;
use semantics::binding::{Bindings, Register, Storage};
use semantics::resource::RegisterClass;

use super::Global;
use super::allocator::Allocator;
use crate::count::Count;
use crate::kind::{Kind, Start, Usage};
use crate::options::LayoutTarget;
use crate::program::Origin;

pub(super) fn bind(scope: Scope<'_>, target: &LayoutTarget, global: &mut Global, allocator: &mut Allocator) {
    let bindings = scope.bindings(global.def);
    let layout = global.field.layout.clone();
    if bindings.vulkan().is_some() || bindings.registers().next().is_some() {
        allocator.doubt(layout.usage.doubt);
    }
    let mut binder = Binder { target, bindings, usage: &layout.usage, global, allocator };
    if matches!(target.target, Target::Hlsl | Target::Metal) {
        binder.by_registers();
    }
    if (target.has_descriptor_sets() || target.target == Target::Metal) && !binder.by_attributes() {
        binder.by_register_as_descriptor();
    }
}

/// What `[[vk::binding]]` places: a descriptor, or else the whole set of a parameter block.
pub(super) fn vulkan_start(bindings: Bindings<'_>, usage: &Usage) -> Option<Start> {
    let written = bindings.vulkan()?.value;
    if usage.has(Kind::Descriptor) {
        Some(explicit(Kind::Descriptor, written.set.into(), written.index.into()))
    } else {
        usage.has(Kind::Space).then(|| explicit(Kind::Space, Count::ZERO, written.set.into()))
    }
}

pub(super) fn attachment_start(bindings: Bindings<'_>) -> Option<Start> {
    Some(explicit(Kind::InputAttachment, Count::ZERO, bindings.input_attachment()?.value.into()))
}

fn explicit(kind: Kind, space: Count, index: Count) -> Start {
    Start { kind, space, index, is_explicit: true }
}

struct Binder<'a> {
    target: &'a LayoutTarget,
    bindings: Bindings<'a>,
    usage: &'a Usage,
    global: &'a mut Global,
    allocator: &'a mut Allocator,
}

impl Binder<'_> {
    /// A start of a kind that the type does not take binds nothing, but still keeps its space. The first start wins.
    fn take(&mut self, start: Start) {
        self.allocator.note_claim(Origin::Declaration(self.global.def), start, self.usage.least(start.kind));
        if self.global.field.starts.find(start.kind).is_some() {
            return;
        }
        self.allocator.reserve(start, self.usage.least(start.kind));
        if self.usage.has(start.kind) {
            self.global.field.starts.set(start);
        }
    }

    fn registers(&self) -> Vec<Start> {
        let start = |register: Register| {
            Some(explicit(Kind::of_register(register.class)?, register.space.into(), register.index.into()))
        };
        self.bindings.registers().filter_map(|written| start(written.value)).collect()
    }

    fn by_registers(&mut self) {
        if let Some(start) = attachment_start(self.bindings) {
            self.take(start);
        }
        for mut start in self.registers() {
            let is_view = matches!(start.kind, Kind::ShaderResource | Kind::UnorderedAccess);
            if self.target.target == Target::Metal && is_view && !self.usage.has(start.kind) {
                start.kind = Kind::ConstantBuffer;
            }
            self.take(start);
        }
    }

    /// Whether the attributes have the last word, so that `register` is not looked at.
    fn by_attributes(&mut self) -> bool {
        let numbered = [
            (Kind::SpecializationConstant, self.bindings.constant_id()),
            (Kind::VaryingInput, self.bindings.location()),
            (Kind::VaryingOutput, self.bindings.location()),
        ];
        if let Some((kind, written)) = numbered.into_iter().find(|(kind, _)| self.usage.has(*kind)) {
            if let Some(written) = written {
                self.take(explicit(kind, Count::ZERO, written.value.into()));
            }
            return true;
        }
        if self.target.target == Target::Metal {
            return false;
        }
        let attachment = if self.usage.has(Kind::InputAttachment) { attachment_start(self.bindings) } else { None };
        let binding = vulkan_start(self.bindings, self.usage);
        for start in binding.into_iter().chain(attachment) {
            self.take(start);
        }
        binding.is_some() || attachment.is_some()
    }

    /// `register(t3, space1)` is set 1, binding 3, or under `-fvk-t-shift` that binding plus the shift.
    fn by_register_as_descriptor(&mut self) {
        let Some(&register) = self.registers().first() else { return };
        let Some(class) = register.kind.register_class() else { return };
        if self.global.field.layout.ty.as_texture().is_some_and(|texture| texture.is_combined) {
            return;
        }
        if self.register_is_plain_binding() {
            // One binding is set aside, however many the type takes.
            let start = Start { kind: Kind::Descriptor, ..register };
            self.allocator.note_claim(Origin::Declaration(self.global.def), start, Count::ONE);
            self.allocator.reserve(start, Count::ONE);
            if self.usage.has(Kind::Descriptor) {
                self.global.field.starts.set(start);
            } else {
                self.global.reflected_only = Some(start);
            }
        } else if self.register_keeps_its_class(class, register.space) {
            self.take(register);
            if !self.usage.has(register.kind) {
                self.global.reflected_only = Some(Start::at(register.kind, Count::ZERO));
            }
        }
    }

    fn is_unbound_buffer(&self) -> bool {
        matches!(self.global.storage, Storage::PushConstant | Storage::ShaderRecord)
    }

    fn register_is_plain_binding(&self) -> bool {
        self.target.options.shifts.is_empty() && (self.bindings.vulkan().is_none() || self.is_unbound_buffer())
    }

    fn register_keeps_its_class(&self, class: RegisterClass, space: Count) -> bool {
        let is_shifted = space.known().is_some_and(|space| self.target.options.shift(class, space).is_some());
        is_shifted || self.bindings.vulkan().is_some() || self.is_unbound_buffer()
    }
}
