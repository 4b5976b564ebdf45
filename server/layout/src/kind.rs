//! The kinds of slot that a parameter can take.

use capabilities::Target;
use semantics::resource::RegisterClass;
use smallvec::SmallVec;

use crate::count::{Count, Dependency};

/// Each kind is numbered apart from the others, in each space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// A `b` register, or a Metal buffer.
    ConstantBuffer,
    /// A `t` register, or a Metal texture.
    ShaderResource,
    /// A `u` register.
    UnorderedAccess,
    /// An `s` register, or a Metal sampler.
    Sampler,
    /// A binding of a Vulkan set or a WebGPU group.
    Descriptor,
    PushConstant,
    ShaderRecord,
    SpecializationConstant,
    InputAttachment,
    VaryingInput,
    VaryingOutput,
    /// A whole space or set. No [`Binding`] has this kind: it shows as the space of others.
    Space,
}

impl Kind {
    /// What slangc's reflection calls it.
    pub fn name(self) -> &'static str {
        match self {
            Kind::ConstantBuffer => "constantBuffer",
            Kind::ShaderResource => "shaderResource",
            Kind::UnorderedAccess => "unorderedAccess",
            Kind::Sampler => "samplerState",
            Kind::Descriptor => "descriptorTableSlot",
            Kind::PushConstant => "pushConstantBuffer",
            Kind::ShaderRecord => "shaderRecord",
            Kind::SpecializationConstant => "specializationConstant",
            Kind::InputAttachment => "inputAttachmentIndex",
            Kind::VaryingInput => "varyingInput",
            Kind::VaryingOutput => "varyingOutput",
            Kind::Space => "subElementRegisterSpace",
        }
    }

    pub fn is_in_a_space(self) -> bool {
        self == Kind::Descriptor || self.register_class().is_some()
    }

    pub fn is_varying(self) -> bool {
        matches!(self, Kind::VaryingInput | Kind::VaryingOutput)
    }

    pub fn register_class(self) -> Option<RegisterClass> {
        match self {
            Kind::ConstantBuffer => Some(RegisterClass::B),
            Kind::ShaderResource => Some(RegisterClass::T),
            Kind::UnorderedAccess => Some(RegisterClass::U),
            Kind::Sampler => Some(RegisterClass::S),
            _ => None,
        }
    }

    pub(crate) fn of_register(class: RegisterClass) -> Option<Kind> {
        match class {
            RegisterClass::B => Some(Kind::ConstantBuffer),
            RegisterClass::T => Some(Kind::ShaderResource),
            RegisterClass::U => Some(Kind::UnorderedAccess),
            RegisterClass::S => Some(Kind::Sampler),
            RegisterClass::Space => Some(Kind::Space),
            RegisterClass::C => None,
        }
    }
}

/// A run of slots that one variable takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub kind: Kind,
    /// It differs from `kind` for a descriptor that is numbered by its register class, under `-fvk-*-shift`.
    pub reflected_kind: Kind,
    /// For an output's location, its `[[vk::index]]`.
    pub space: Count,
    pub index: Count,
    /// An array takes a register for each element, but only one descriptor binding.
    pub count: Count,
    /// An attribute or `register` placed it, or the parameter that holds it.
    pub is_explicit: bool,
}

impl Binding {
    /// In the words of the target's API.
    pub fn describe(&self, target: Target) -> String {
        let Binding { space, index, .. } = *self;
        let indices = |prefix: &str| match (index, self.count) {
            (Count::Known(first), Count::Known(count @ 2..)) => {
                format!("{prefix}{first}-{prefix}{}", first.saturating_add(count - 1))
            }
            (_, Count::Unbounded) => format!("{prefix}{index}.."),
            _ => format!("{prefix}{index}"),
        };
        let register = |letter: &str| match space {
            Count::ZERO => indices(letter),
            _ => format!("{}, space{space}", indices(letter)),
        };
        match (self.kind, target) {
            (Kind::ConstantBuffer, Target::Metal) => format!("buffer({})", indices("")),
            (Kind::ShaderResource, Target::Metal) => format!("texture({})", indices("")),
            (Kind::Sampler, Target::Metal) => format!("sampler({})", indices("")),
            (Kind::ConstantBuffer, _) => register("b"),
            (Kind::ShaderResource, _) => register("t"),
            (Kind::UnorderedAccess, _) => register("u"),
            (Kind::Sampler, _) => register("s"),
            (Kind::Descriptor, Target::Wgsl) => format!("group {space}, binding {}", indices("")),
            (Kind::Descriptor, _) => format!("set {space}, binding {}", indices("")),
            (Kind::PushConstant, _) => "push constants".to_owned(),
            (Kind::ShaderRecord, _) => "shader record".to_owned(),
            (Kind::SpecializationConstant, _) => format!("constant id {}", indices("")),
            (Kind::InputAttachment, _) => format!("attachment {}", indices("")),
            (Kind::VaryingInput | Kind::VaryingOutput, _) if space.is_zero() => format!("location {}", indices("")),
            (Kind::VaryingInput | Kind::VaryingOutput, _) => format!("location {}, index {space}", indices("")),
            (Kind::Space, _) => format!("space{index}"),
        }
    }
}

/// How many slots of each kind a type takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    /// In order of first use, which is the order in which spaces are handed out. None is zero.
    counts: SmallVec<[(Kind, Count); 2]>,
    /// It holds a type that is not known, which may take any slots.
    pub(crate) doubt: Option<Dependency>,
    /// It holds a value of an interface type, however deep. slangc then keeps space 0 for it.
    pub(crate) mentions_interface: bool,
    /// It holds one outside of any parameter block with a space. slangc then binds a constant buffer for it.
    pub(crate) holds_interface: bool,
}

impl Usage {
    pub(crate) fn of(kind: Kind, count: Count) -> Usage {
        let mut usage = Usage::default();
        usage.add(kind, count);
        usage
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Kind, Count)> {
        self.counts.iter().copied()
    }

    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.iter().any(|(used, _)| used == kind)
    }

    pub(crate) fn has_registers(&self) -> bool {
        self.iter().any(|(kind, _)| kind.register_class().is_some())
    }

    /// Without what an unknown type may add.
    pub(crate) fn least(&self, kind: Kind) -> Count {
        self.iter().find(|(used, _)| *used == kind).map_or(Count::ZERO, |(_, count)| count)
    }

    pub(crate) fn get(&self, kind: Kind) -> Count {
        self.doubt.map_or_else(|| self.least(kind), Count::Unknown)
    }

    pub(crate) fn add(&mut self, kind: Kind, count: Count) {
        self.set(kind, self.least(kind) + count);
    }

    pub(crate) fn set(&mut self, kind: Kind, count: Count) {
        match self.counts.iter_mut().find(|(used, _)| *used == kind) {
            Some((_, old)) => *old = count,
            None if count.is_zero() => {}
            None => self.counts.push((kind, count)),
        }
    }

    /// Takes over all but the counts of a part's usage.
    pub(crate) fn inherit(&mut self, part: &Usage) {
        self.doubt = self.doubt.or(part.doubt);
        self.mentions_interface |= part.mentions_interface;
        self.holds_interface |= part.holds_interface;
    }
}

/// The first slot of one kind that a variable takes: relative in a field, absolute in a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Start {
    pub(crate) kind: Kind,
    pub(crate) space: Count,
    pub(crate) index: Count,
    pub(crate) is_explicit: bool,
}

impl Start {
    pub(crate) fn at(kind: Kind, index: Count) -> Start {
        Start { kind, space: Count::ZERO, index, is_explicit: false }
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Starts(SmallVec<[Start; 1]>);

/// A derived one would copy the elements one by one.
impl Clone for Starts {
    #[inline]
    fn clone(&self) -> Starts {
        Starts(match *self.0 {
            [] => SmallVec::new(),
            [only] => SmallVec::from_buf([only]),
            _ => SmallVec::from_slice(&self.0),
        })
    }
}

impl Starts {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Start> {
        self.0.iter().copied()
    }

    pub(crate) fn find(&self, kind: Kind) -> Option<Start> {
        self.iter().find(|start| start.kind == kind)
    }

    pub(crate) fn get(&self, kind: Kind) -> Start {
        self.find(kind).unwrap_or(Start::at(kind, Count::ZERO))
    }

    pub(crate) fn set(&mut self, start: Start) {
        match self.0.iter_mut().find(|old| old.kind == start.kind) {
            Some(old) => *old = start,
            None => self.0.push(start),
        }
    }
}
