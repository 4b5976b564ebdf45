//! What a layout depends on, besides the code.

use capabilities::{Capability, Profile, Target};
use semantics::resource::{MatrixOrder, RegisterClass};

use crate::packing::Packing;
use crate::types::TypeLayout;

/// slangc's layout flags.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LayoutOptions {
    /// `-matrix-layout-*`. With none, matrices are column-major, as for slangc.
    pub matrix_order: Option<MatrixOrder>,
    /// `-fvk-use-*-layout`, as the packing of constant buffers that it asks for.
    pub packing: Option<Packing>,
    /// `-fvk-*-shift`, in the order given.
    pub shifts: Vec<Shift>,
    /// `-fvk-bind-globals`: an index and a space.
    pub globals_binding: Option<(u32, u32)>,
    /// `-msvc-style-bitfield-packing`.
    pub msvc_bit_fields: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shift {
    pub class: RegisterClass,
    pub by: u32,
    /// None for `all`.
    pub space: Option<u32>,
}

impl LayoutOptions {
    /// Takes a flag, named without its dash, and as many values as it has. False if it is no layout flag.
    pub fn take_flag(&mut self, flag: &str, values: &mut dyn Iterator<Item = String>) -> Result<bool, String> {
        let mut word = || values.next().ok_or_else(|| format!("`-{flag}` needs two values"));
        let number = |word: String| word.parse().map_err(|_| format!("`-{flag}` takes a number, not `{word}`"));
        match flag {
            "matrix-layout-row-major" => self.matrix_order = Some(MatrixOrder::RowMajor),
            "matrix-layout-column-major" => self.matrix_order = Some(MatrixOrder::ColumnMajor),
            "fvk-use-scalar-layout" | "force-glsl-scalar-layout" => self.packing = Some(Packing::Scalar),
            "fvk-use-c-layout" => self.packing = Some(Packing::C),
            "fvk-use-dx-layout" => self.packing = Some(Packing::D3dConstant),
            "msvc-style-bitfield-packing" => self.msvc_bit_fields = true,
            "fvk-bind-globals" => self.globals_binding = Some((number(word()?)?, number(word()?)?)),
            _ => {
                let class = match flag {
                    "fvk-b-shift" => RegisterClass::B,
                    "fvk-t-shift" => RegisterClass::T,
                    "fvk-u-shift" => RegisterClass::U,
                    "fvk-s-shift" => RegisterClass::S,
                    _ => return Ok(false),
                };
                let by = number(word()?)?;
                let space = word()?;
                let space = if space == "all" { None } else { Some(number(space)?) };
                self.shifts.push(Shift { class, by, space });
            }
        }
        Ok(true)
    }

    /// Takes flags with their values, as they stand on a command line.
    pub fn take_flags(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split_whitespace().map(str::to_owned);
        while let Some(flag) = words.next() {
            if !self.take_flag(flag.trim_start_matches('-'), &mut words)? {
                return Err(format!(
                    "`{flag}` is no layout flag; those are `-matrix-layout-*-major`, `-fvk-use-*-layout`, \
                     `-fvk-*-shift`, `-fvk-bind-globals` and `-msvc-style-bitfield-packing`"
                ));
            }
        }
        Ok(())
    }

    /// The words of a slangc command line that ask for these options.
    pub fn flags(&self) -> Vec<String> {
        let mut words = Vec::new();
        match self.matrix_order {
            Some(MatrixOrder::RowMajor) => words.push("-matrix-layout-row-major".to_owned()),
            Some(MatrixOrder::ColumnMajor) => words.push("-matrix-layout-column-major".to_owned()),
            None => {}
        }
        match self.packing {
            Some(Packing::Scalar) => words.push("-fvk-use-scalar-layout".to_owned()),
            Some(Packing::C) => words.push("-fvk-use-c-layout".to_owned()),
            Some(Packing::D3dConstant) => words.push("-fvk-use-dx-layout".to_owned()),
            _ => {}
        }
        for shift in &self.shifts {
            let space = shift.space.map_or("all".to_owned(), |space| space.to_string());
            words.extend([format!("-fvk-{}-shift", shift.class.prefix()), shift.by.to_string(), space]);
        }
        if let Some((index, space)) = self.globals_binding {
            words.extend(["-fvk-bind-globals".to_owned(), index.to_string(), space.to_string()]);
        }
        if self.msvc_bit_fields {
            words.push("-msvc-style-bitfield-packing".to_owned());
        }
        words
    }

    /// These options, with those of `below` where they say nothing.
    pub fn over(&self, below: &LayoutOptions) -> LayoutOptions {
        LayoutOptions {
            matrix_order: self.matrix_order.or(below.matrix_order),
            packing: self.packing.or(below.packing),
            shifts: [below.shifts.as_slice(), &self.shifts].concat(),
            globals_binding: self.globals_binding.or(below.globals_binding),
            msvc_bit_fields: self.msvc_bit_fields || below.msvc_bit_fields,
        }
    }

    pub(crate) fn shifts_class(&self, class: RegisterClass) -> bool {
        self.shifts.iter().any(|shift| shift.class == class)
    }

    /// A shift for the space itself wins over one for all spaces.
    pub fn shift(&self, class: RegisterClass, space: u64) -> Option<u32> {
        let last_for = |space: Option<u64>| {
            self.shifts.iter().rfind(|shift| shift.class == class && shift.space.map(u64::from) == space)
        };
        last_for(Some(space)).or_else(|| last_for(None)).map(|shift| shift.by)
    }
}

/// A target, with all of its settings that move something.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LayoutTarget {
    pub target: Target,
    pub options: LayoutOptions,
    /// A parameter block gets a space or set of its own.
    pub(crate) has_spaces: bool,
    /// A `DescriptorHandle` is one 64-bit number, not two of 32 bits.
    pub(crate) has_wide_handles: bool,
}

impl LayoutTarget {
    pub fn new(
        target: Target,
        profile: Option<Profile>,
        capabilities: &[Capability],
        options: LayoutOptions,
    ) -> LayoutTarget {
        let has_spaces = match target {
            // With no profile, slangc binds as for shader model 5.0.
            Target::Hlsl => profile.is_some_and(has_register_spaces),
            Target::Glsl | Target::Spirv | Target::Wgsl => true,
            Target::Metal | Target::Cuda | Target::Cpp => false,
        };
        let has_wide_handles =
            target == Target::Spirv && capabilities.iter().any(|it| it.name() == "spvBindlessTextureNV");
        LayoutTarget { target, options, has_spaces, has_wide_handles }
    }

    /// With no profile and no flag.
    pub fn plain(target: Target) -> LayoutTarget {
        LayoutTarget::new(target, None, &[], LayoutOptions::default())
    }

    pub fn matrix_order(&self) -> MatrixOrder {
        self.options.matrix_order.unwrap_or(MatrixOrder::ColumnMajor)
    }

    /// Whether slangc sees data that needs a constant buffer. Under Direct3D's rules it counts no pointer.
    pub(crate) fn sees_data_in(&self, layout: &TypeLayout) -> bool {
        let overlooks_pointers = self.is_khronos() && self.options.packing == Some(Packing::D3dConstant);
        layout.has_bytes() && !(overlooks_pointers && layout.is_all_pointers)
    }

    pub(crate) fn is_khronos(&self) -> bool {
        matches!(self.target, Target::Glsl | Target::Spirv)
    }

    /// GLSL or SPIR-V, with none of the settings that the two obey differently.
    pub(crate) fn is_plain_vulkan(&self) -> bool {
        self.is_khronos() && self.options.packing.is_none() && !self.has_wide_handles
    }

    /// Resources of all types share the bindings of a set.
    pub fn has_descriptor_sets(&self) -> bool {
        self.is_khronos() || self.target == Target::Wgsl
    }

    /// Varyings are matched by number there, and not by semantic.
    pub fn has_locations(&self) -> bool {
        self.has_descriptor_sets() || self.target == Target::Metal
    }

    /// Resources are not bound: their handles are data like any other.
    pub fn is_kernel_language(&self) -> bool {
        matches!(self.target, Target::Cuda | Target::Cpp)
    }
}

fn has_register_spaces(profile: Profile) -> bool {
    profile.version().name().strip_prefix("sm_").is_some_and(|model| model >= "5_1")
}
