//! The layout of a type, in which every offset and index counts from the type's own start.

use std::sync::Arc;

use semantics::resource::MatrixOrder;
use semantics::{Def, Ty};
use syntax::Name;
use syntax::ast::Scalar;

use crate::count::{Assumption, Count};
use crate::kind::{Starts, Usage};
use crate::packing::{BlockKind, Extent, Packing};

#[derive(Clone, Debug)]
pub struct TypeLayout {
    /// `void` for the members of a `cbuffer`, and for the parameters that the compiler gathers into a buffer.
    pub ty: Ty,
    /// Zero if it takes no bytes, as a texture does where it is bound.
    pub size: Count,
    pub alignment: Count,
    pub form: Form,
    /// Of itself or any part.
    pub assumes: Option<Assumption>,
    /// For a scalar, vector or matrix that passes between stages.
    pub varying: Option<Varying>,
    pub(crate) usage: Usage,
    /// It has bytes, and all of them are of pointers.
    pub(crate) is_all_pointers: bool,
    /// How many of its fields, at any depth, take registers. In an array with no length each gets its own space.
    pub(crate) register_fields: Count,
}

#[derive(Clone, Debug)]
pub enum Form {
    Scalar(Number),
    Vector {
        element: Number,
        length: u64,
    },
    /// `stride` is from one row to the next, or from one column to the next, as `order` says.
    Matrix {
        element: Number,
        rows: u64,
        columns: u64,
        order: MatrixOrder,
        stride: Count,
    },
    Array {
        element: Arc<TypeLayout>,
        length: Count,
        stride: Count,
    },
    /// In order of declaration, which explicit offsets can make differ from that in memory.
    Struct(Vec<Field>),
    /// What it points at is laid out on demand, since it may hold the pointer.
    Pointer {
        pointee: Ty,
        packing: Packing,
    },
    Buffer(Buffer),
    /// A texture, a sampler or anything else that has no parts.
    Opaque,
}

/// A scalar as it is stored. A `bool` takes one byte or four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub scalar: Scalar,
    pub bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// `$base` for the struct that is inherited, and `$bit_field_backing_N` for a run of bit fields.
    pub name: Name,
    /// The first of a run of bit fields. None for a base, a parameter or a part of a built-in type.
    pub def: Option<Def>,
    pub offset: Count,
    /// The unused bytes just before it.
    pub padding: Count,
    pub layout: Arc<TypeLayout>,
    pub(crate) starts: Starts,
    /// An array of registers with no length gets one of the struct's spaces to itself.
    pub(crate) own_space: Option<Count>,
}

/// A resource whose contents have a type.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub kind: BlockKind,
    pub packing: Packing,
    pub element: Arc<TypeLayout>,
    /// What the buffer itself takes. The resources among its contents come after that.
    pub(crate) own: Usage,
    /// It is a parameter block with a space, in which it and its contents count from zero.
    pub(crate) has_space: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Varying {
    pub is_input: bool,
    pub is_output: bool,
    /// Its name as written, and its index. A semantic on a struct or array numbers all that it holds.
    pub semantic: Option<(Name, u32)>,
}

impl TypeLayout {
    pub(crate) fn new(ty: Ty, extent: Extent, form: Form) -> TypeLayout {
        TypeLayout {
            ty,
            size: extent.size,
            alignment: extent.alignment,
            form,
            assumes: None,
            varying: None,
            usage: Usage::default(),
            is_all_pointers: false,
            register_fields: Count::ZERO,
        }
    }

    /// A type that takes slots and no bytes.
    pub(crate) fn of_slots(ty: Ty, usage: Usage) -> TypeLayout {
        let register_fields = if usage.has_registers() { Count::ONE } else { Count::ZERO };
        TypeLayout { usage, register_fields, ..TypeLayout::new(ty, Extent::EMPTY, Form::Opaque) }
    }

    pub(crate) fn extent(&self) -> Extent {
        Extent { size: self.size, alignment: self.alignment }
    }

    pub fn has_bytes(&self) -> bool {
        !self.size.is_zero()
    }

    /// Its size with the padding at its end: the distance between the elements of a structured buffer.
    pub fn stride(&self) -> Count {
        self.size.aligned(self.alignment)
    }

    /// None unless it is a struct.
    pub fn fields(&self) -> &[Field] {
        match &self.form {
            Form::Struct(fields) => fields,
            _ => &[],
        }
    }

    /// The element of the innermost array, or itself.
    pub fn without_arrays(&self) -> &TypeLayout {
        let mut layout = self;
        while let Form::Array { element, .. } = &layout.form {
            layout = element;
        }
        layout
    }
}

impl Field {
    pub(crate) fn new(name: Name, def: Option<Def>, layout: Arc<TypeLayout>) -> Field {
        Field {
            name,
            def,
            offset: Count::ZERO,
            padding: Count::ZERO,
            layout,
            starts: Starts::default(),
            own_space: None,
        }
    }
}
