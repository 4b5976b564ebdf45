//! The rules by which data lies in memory, and which of them each kind of memory follows.

use capabilities::Target;
use semantics::resource::DataLayout;
use syntax::ast::Scalar;

use crate::count::Count;
use crate::options::LayoutTarget;

pub(crate) const POINTER_BYTES: u64 = 8;
/// A `float4`: the unit of Direct3D's constant buffers, and of std140.
const ROW_BYTES: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Packing {
    Std140,
    Std430,
    /// Everything is aligned as its scalars are, and a struct has no padding at its end.
    Scalar,
    /// As C++ lays out scalars and arrays of them.
    C,
    D3dConstant,
    /// As C, but a `bool` has four bytes.
    D3dStructured,
    Metal,
    Cuda,
}

/// What a piece of memory is to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BlockKind {
    Constant,
    /// A `tbuffer`.
    Texture,
    /// One element of a structured buffer.
    Structured,
    /// A GLSL `buffer` block.
    Storage,
    PushConstant,
    ShaderRecord,
    /// A parameter block on Metal.
    Argument,
    /// The globals or an entry point's parameters on CUDA and the CPU.
    Kernel,
    /// What a pointer points at.
    Pointee,
    GroupShared,
}

/// A size and an alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub(crate) size: Count,
    pub(crate) alignment: Count,
}

impl Extent {
    pub(crate) const EMPTY: Extent = Extent::new(0, 1);

    pub(crate) const fn new(size: u64, alignment: u64) -> Extent {
        Extent { size: Count::Known(size), alignment: Count::Known(alignment) }
    }
}

impl BlockKind {
    pub fn name(self) -> &'static str {
        match self {
            BlockKind::Constant => "constant buffer",
            BlockKind::Texture => "texture buffer",
            BlockKind::Structured => "structured buffer",
            BlockKind::Storage => "storage buffer",
            BlockKind::PushConstant => "push constants",
            BlockKind::ShaderRecord => "shader record",
            BlockKind::Argument => "argument buffer",
            BlockKind::Kernel => "kernel parameters",
            BlockKind::Pointee => "behind a pointer",
            BlockKind::GroupShared => "groupshared",
        }
    }
}

impl Packing {
    pub fn name(self) -> &'static str {
        match self {
            Packing::Std140 => "std140",
            Packing::Std430 => "std430",
            Packing::Scalar => "scalar",
            Packing::C => "c",
            Packing::D3dConstant => "cbuffer",
            Packing::D3dStructured => "d3d",
            Packing::Metal => "metal",
            Packing::Cuda => "cuda",
        }
    }

    /// The packing of a kind of memory, whose type may name a data layout.
    pub fn of(target: &LayoutTarget, kind: BlockKind, written: DataLayout) -> Packing {
        use BlockKind::*;
        let kind = if written == DataLayout::DefaultPushConstant { PushConstant } else { kind };
        match (target.target, kind) {
            (Target::Cpp, _) => Packing::C,
            (Target::Cuda, _) => Packing::Cuda,
            (Target::Metal, Structured | Storage | Pointee) => Packing::C,
            (Target::Metal, _) => Packing::Metal,
            (Target::Hlsl, Structured | Storage | Pointee | GroupShared) => Packing::D3dStructured,
            (Target::Hlsl, _) => Packing::D3dConstant,
            // Vulkan and WebGPU both count shared memory against their limits as if it were a storage buffer.
            (_, GroupShared) => Packing::Std430,
            (Target::Wgsl, _) => Packing::on_wgsl(kind, written),
            (Target::Glsl, _) => Packing::on_glsl(target.options.packing, kind, written),
            (Target::Spirv, _) => Packing::on_spirv(target.options.packing, kind, written),
        }
    }

    fn written(layout: DataLayout) -> Option<Packing> {
        match layout {
            DataLayout::Std140 => Some(Packing::Std140),
            DataLayout::Std430 => Some(Packing::Std430),
            DataLayout::Scalar => Some(Packing::Scalar),
            DataLayout::C => Some(Packing::C),
            DataLayout::Default | DataLayout::DefaultPushConstant | DataLayout::Unknown => None,
        }
    }

    fn standard(kind: BlockKind) -> Packing {
        match kind {
            BlockKind::Constant | BlockKind::Texture | BlockKind::ShaderRecord => Packing::Std140,
            _ => Packing::Std430,
        }
    }

    fn on_spirv(flag: Option<Packing>, kind: BlockKind, written: DataLayout) -> Packing {
        let is_constant = !matches!(kind, BlockKind::Structured | BlockKind::Storage | BlockKind::Pointee);
        match (Packing::written(written), flag) {
            // A buffer's own layout wins over a flag, but a pointer's does not.
            (Some(written), _) if kind != BlockKind::Pointee || flag.is_none() => written,
            (_, Some(Packing::D3dConstant)) if !is_constant => Packing::Scalar,
            (_, Some(flag)) => flag,
            (_, None) if kind == BlockKind::Pointee => Packing::Scalar,
            (_, None) => Packing::standard(kind),
        }
    }

    /// GLSL text can only name a layout, and has no name for those of Direct3D and C (`slang-emit-glsl.cpp`).
    fn on_glsl(flag: Option<Packing>, kind: BlockKind, written: DataLayout) -> Packing {
        match (Packing::written(written), flag) {
            _ if kind == BlockKind::Pointee => Packing::Std430,
            (Some(written @ (Packing::Std140 | Packing::Std430 | Packing::Scalar)), _) => written,
            (_, Some(Packing::Scalar)) => Packing::Scalar,
            _ => Packing::standard(kind),
        }
    }

    /// WGSL cannot pack more tightly than its own rules do, which are those of std430.
    fn on_wgsl(kind: BlockKind, written: DataLayout) -> Packing {
        match Packing::written(written) {
            Some(Packing::Std140) => Packing::Std140,
            Some(_) => Packing::Std430,
            None => Packing::standard(kind),
        }
    }

    pub(crate) fn scalar_bytes(self, scalar: Scalar) -> u64 {
        match scalar {
            Scalar::Void => 0,
            Scalar::Bool if matches!(self, Packing::C | Packing::Metal | Packing::Cuda) => 1,
            Scalar::Int8 | Scalar::UInt8 => 1,
            Scalar::Int16 | Scalar::UInt16 | Scalar::Half => 2,
            Scalar::Bool | Scalar::Int | Scalar::UInt | Scalar::Float => 4,
            Scalar::Int64 | Scalar::UInt64 | Scalar::Double => 8,
            Scalar::IntPtr | Scalar::UIntPtr => POINTER_BYTES,
        }
    }

    pub(crate) fn vector(self, scalar: Scalar, length: u64) -> Extent {
        let element = self.scalar_bytes(scalar);
        let size = element * length;
        if size == 0 {
            return Extent::EMPTY;
        }
        match self {
            Packing::Scalar | Packing::C | Packing::D3dConstant | Packing::D3dStructured => Extent::new(size, element),
            Packing::Std140 | Packing::Std430 => Extent::new(size, size.next_power_of_two()),
            Packing::Metal => Extent::new(size.next_power_of_two(), size.next_power_of_two()),
            // These are pairs of `__half2`.
            Packing::Cuda if scalar == Scalar::Half && length >= 3 => Extent::new(size.next_multiple_of(4), 4),
            Packing::Cuda if length == 3 => Extent::new(size, element),
            Packing::Cuda => Extent::new(size, size.min(ROW_BYTES)),
        }
    }

    /// The array's extent, and its stride. A matrix is an array of vectors.
    pub(crate) fn array(self, element: Extent, length: Count) -> (Extent, Count) {
        let alignment = element.alignment.max(self.least_aggregate_alignment());
        let stride = element.size.aligned(alignment);
        let size = match self {
            _ if length.is_zero() => Count::ZERO,
            Packing::Std140 | Packing::Std430 => stride * length,
            _ => stride * length.less(Count::ONE) + element.size,
        };
        (Extent { size, alignment }, stride)
    }

    /// The least alignment of an array or struct.
    pub(crate) fn least_aggregate_alignment(self) -> Count {
        match self {
            Packing::Std140 | Packing::D3dConstant => Count::Known(ROW_BYTES),
            _ => Count::ONE,
        }
    }

    /// Where a field goes, if the one before it ends at `end`.
    pub(crate) fn offset_after(self, end: Count, field: Extent) -> Count {
        let offset = end.aligned(field.alignment);
        if self != Packing::D3dConstant {
            return offset;
        }
        match (offset, field.size) {
            (Count::Known(offset), _) if offset % ROW_BYTES == 0 => Count::Known(offset),
            (Count::Known(offset), Count::Known(size)) if size <= ROW_BYTES - offset % ROW_BYTES => {
                Count::Known(offset)
            }
            (_, unknown @ Count::Unknown(_)) => unknown,
            _ => offset.aligned(Count::Known(ROW_BYTES)),
        }
    }

    /// Whether a struct's size counts the padding at its end.
    pub(crate) fn pads_structs(self) -> bool {
        !matches!(self, Packing::Scalar | Packing::D3dConstant | Packing::D3dStructured)
    }
}

/// The extent and stride of a matrix in a `cbuffer`. DXC differs from slangc's reflection in two ways: a lone vector
/// starts no new row, and the last vector is given four bytes for each component, even of 16 bits.
pub(crate) fn dxc_matrix(scalar: Scalar, vectors: u64, length: u64) -> (Extent, Count) {
    let vector = Packing::D3dConstant.vector(scalar, length);
    let last = vector.size.max(Count::Known(4 * length));
    if vectors == 1 {
        return (Extent { size: last, ..vector }, vector.size);
    }
    let (extent, stride) = Packing::D3dConstant.array(vector, Count::Known(vectors));
    (Extent { size: extent.size.less(vector.size) + last, ..extent }, stride)
}
