//! Which of Vulkan's rules for offsets and strides a piece of memory keeps ("Offset and Stride Assignment").

use layout::{Count, Form, TypeLayout};
use semantics::resource::MatrixOrder;

/// The size of a `float4`. A vector must not straddle a multiple of it.
const ROW_BYTES: u64 = 16;

/// The first rules under which memory is valid. Each takes all that the one before it takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Leniency {
    /// Those of Vulkan 1.0 for uniform buffers, as std140.
    Extended,
    /// Those for all other memory, as std430.
    Base,
    /// Every value is aligned as its scalars are.
    Scalar,
}

#[derive(Clone, Copy)]
struct Rules {
    /// Arrays, matrices and structs are aligned to a multiple of this.
    least_alignment: u64,
    /// A vector may lie wherever its scalars may, if it straddles no row.
    is_relaxed: bool,
}

/// The contents of a buffer, as the generated code declares them.
#[derive(Clone, Copy)]
pub(super) enum Contents<'a> {
    Single(&'a TypeLayout),
    /// The element of a structured buffer.
    Repeated(&'a TypeLayout),
}

impl Contents<'_> {
    pub(super) fn leniency(self) -> Leniency {
        if self.keeps(Rules { least_alignment: ROW_BYTES, is_relaxed: true }) {
            Leniency::Extended
        } else if self.keeps(Rules { least_alignment: 1, is_relaxed: true }) {
            Leniency::Base
        } else {
            Leniency::Scalar
        }
    }

    /// Whether a vector lies off its own alignment, which Vulkan 1.1 first allows.
    pub(super) fn is_relaxed(self) -> bool {
        self.leniency() != Leniency::Scalar && !self.keeps(Rules { least_alignment: 1, is_relaxed: false })
    }

    fn keeps(self, rules: Rules) -> bool {
        match self {
            Contents::Single(layout) => rules.allow(layout, 0),
            Contents::Repeated(layout) => rules.allow_elements(layout, layout.stride(), Count::Unbounded, 0),
        }
    }
}

impl Rules {
    /// A number that is not known breaks no rule.
    fn allow(self, layout: &TypeLayout, offset: u64) -> bool {
        if let (Form::Vector { element, length }, true) = (&layout.form, self.is_relaxed) {
            let bytes = element.bytes * length;
            return offset.is_multiple_of(element.bytes.max(1))
                && (offset.is_multiple_of(ROW_BYTES) || offset % ROW_BYTES + bytes <= ROW_BYTES);
        }
        let alignment = self.alignment(layout);
        offset.is_multiple_of(alignment)
            && match &layout.form {
                Form::Matrix { stride, .. } => stride.known().is_none_or(|stride| stride.is_multiple_of(alignment)),
                Form::Array { element, length, stride } => self.allow_elements(element, *stride, *length, offset),
                Form::Struct(_) => self.allow_fields(layout, offset),
                _ => true,
            }
    }

    /// Where an element lies within a row repeats itself within as many elements as a row has bytes.
    fn allow_elements(self, element: &TypeLayout, stride: Count, length: Count, offset: u64) -> bool {
        let Some(stride) = stride.known() else { return true };
        let distinct =
            if stride.is_multiple_of(ROW_BYTES) { 1 } else { length.known().unwrap_or(ROW_BYTES).min(ROW_BYTES) };
        stride.is_multiple_of(self.alignment(element).max(self.least_alignment))
            && (0..distinct).all(|index| self.allow(element, offset.saturating_add(stride.saturating_mul(index))))
    }

    /// Nothing may lie in the padding that ends a struct, an array or a matrix.
    fn allow_fields(self, layout: &TypeLayout, offset: u64) -> bool {
        let mut padding = 0..0;
        for field in layout.fields().iter().filter(|field| field.layout.has_bytes()) {
            let Some(start) = field.offset.known() else { break };
            if padding.contains(&start) || !self.allow(&field.layout, offset.saturating_add(start)) {
                return false;
            }
            let is_composite = matches!(field.layout.form, Form::Struct(_) | Form::Array { .. } | Form::Matrix { .. });
            if let (true, Some(size)) = (is_composite, field.layout.size.known()) {
                let end = start.saturating_add(size);
                padding = end..end.checked_next_multiple_of(self.alignment(&field.layout)).unwrap_or(end);
            }
        }
        true
    }

    fn alignment(self, layout: &TypeLayout) -> u64 {
        let of_vector = |bytes: u64, length: u64| bytes * length.next_power_of_two().min(4);
        let alignment = match &layout.form {
            Form::Scalar(number) => number.bytes,
            Form::Vector { element, length } => of_vector(element.bytes, *length),
            Form::Matrix { element, rows, columns, order, .. } => {
                let length = if *order == MatrixOrder::RowMajor { columns } else { rows };
                of_vector(element.bytes, *length).max(self.least_alignment)
            }
            Form::Array { element, .. } => self.alignment(element).max(self.least_alignment),
            Form::Struct(fields) => {
                let data = fields.iter().filter(|field| field.layout.has_bytes());
                data.map(|field| self.alignment(&field.layout)).fold(self.least_alignment, u64::max)
            }
            Form::Pointer { .. } => size_of::<u64>() as u64,
            Form::Buffer(_) | Form::Opaque => 1,
        };
        alignment.max(1)
    }
}
