//! Reads offsets from WGSL, as naga lays it out.

use std::collections::BTreeMap;

use naga::{ArraySize, Handle, Module, Type, TypeInner, VectorSize};

use super::{Memory, own_name};

/// By the name of the buffer.
pub(super) fn memory(code: &[u8]) -> BTreeMap<String, Memory> {
    let module = naga::front::wgsl::parse_str(str::from_utf8(code).unwrap()).unwrap();
    let mut blocks = BTreeMap::new();
    for (_, variable) in module.global_variables.iter() {
        let mut memory = Memory::default();
        add(&module, &mut memory, variable.ty, 0);
        blocks.extend(variable.name.as_deref().and_then(own_name).map(|name| (name, memory)));
    }
    blocks
}

/// Every scalar has four bytes.
fn add(module: &Module, memory: &mut Memory, ty: Handle<Type>, offset: u64) {
    match module.types[ty].inner {
        TypeInner::Struct { ref members, .. } => {
            for member in members {
                let offset = offset + u64::from(member.offset);
                memory.fields.extend(member.name.as_deref().and_then(own_name).map(|name| (name, offset)));
                add(module, memory, member.ty, offset);
            }
        }
        TypeInner::Array { base, size: ArraySize::Constant(length), stride } => {
            (0..length.get()).for_each(|index| add(module, memory, base, offset + u64::from(index * stride)));
        }
        TypeInner::Array { base, stride, .. } => {
            memory.stride = Some(stride.into());
            add(module, memory, base, offset);
        }
        TypeInner::Matrix { columns, rows, .. } => {
            let stride = if rows == VectorSize::Bi { 8 } else { 16 };
            for (column, row) in itertools::iproduct!(0..columns as u64, 0..rows as u64) {
                memory.scalars.insert(offset + column * stride + row * 4);
            }
        }
        TypeInner::Vector { size, .. } => memory.scalars.extend((0..size as u64).map(|index| offset + index * 4)),
        _ => _ = memory.scalars.insert(offset),
    }
}
