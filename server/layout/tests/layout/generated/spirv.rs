//! Reads offsets and bindings from a SPIR-V module's decorations.

use std::collections::BTreeMap;

use layout::Kind;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass};

use super::{Memory, Slots, own_name};

struct Reader {
    module: Module,
    blocks: BTreeMap<String, Memory>,
}

impl Reader {
    fn new(code: &[u8]) -> Reader {
        Reader { module: rspirv::dr::load_bytes(code).unwrap(), blocks: BTreeMap::new() }
    }

    fn definition(&self, id: u32) -> Instruction {
        self.module.types_global_values.iter().find(|it| it.result_id == Some(id)).unwrap().clone()
    }

    /// What follows the id, and the member's number if there is one, in the instructions that are about them.
    fn about(instructions: &[Instruction], id: u32, member: Option<u32>) -> impl Iterator<Item = &[Operand]> {
        let subject: Vec<_> = std::iter::once(Operand::IdRef(id)).chain(member.map(Operand::LiteralBit32)).collect();
        instructions.iter().filter_map(move |instruction| instruction.operands.strip_prefix(subject.as_slice()))
    }

    fn name(&self, id: u32, member: Option<u32>) -> Option<String> {
        Reader::about(&self.module.debug_names, id, member).find_map(|rest| match rest {
            [Operand::LiteralString(name)] => own_name(name),
            _ => None,
        })
    }

    /// Zero for a decoration that has no number.
    fn decoration(&self, id: u32, member: Option<u32>, wanted: Decoration) -> Option<u64> {
        Reader::about(&self.module.annotations, id, member).find_map(|rest| match rest {
            [Operand::Decoration(found), Operand::LiteralBit32(value)] if *found == wanted => Some((*value).into()),
            [Operand::Decoration(found)] if *found == wanted => Some(0),
            _ => None,
        })
    }

    /// Each with its name and storage class.
    fn variables(&self) -> Vec<(Instruction, String, StorageClass)> {
        let variables = self.module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable);
        let named = |it: &Instruction| {
            Some((it.clone(), self.name(it.result_id?, None)?, it.operands[0].unwrap_storage_class()))
        };
        variables.filter_map(named).collect()
    }

    /// `member` is the struct and the number of the member that the type is of, which has a matrix's decorations.
    fn add(&mut self, memory: &mut Memory, id: u32, offset: u64, member: Option<(u32, u32)>) {
        let ty = self.definition(id);
        let inner = || ty.operands[0].unwrap_id_ref();
        let number = |instruction: &Instruction, position: usize| {
            u64::from(instruction.operands[position].unwrap_literal_bit32())
        };
        match ty.class.opcode {
            Op::TypeStruct => {
                for (index, field) in (0..).zip(&ty.operands) {
                    let offset = offset + self.decoration(id, Some(index), Decoration::Offset).unwrap();
                    memory.fields.extend(self.name(id, Some(index)).map(|name| (name, offset)));
                    self.add(memory, field.unwrap_id_ref(), offset, Some((id, index)));
                }
            }
            Op::TypeArray => {
                let stride = self.decoration(id, None, Decoration::ArrayStride).unwrap();
                for index in 0..number(&self.definition(ty.operands[1].unwrap_id_ref()), 0) {
                    self.add(memory, inner(), offset + index * stride, member);
                }
            }
            Op::TypeRuntimeArray => {
                memory.stride = self.decoration(id, None, Decoration::ArrayStride);
                self.add(memory, inner(), offset, member);
            }
            Op::TypeMatrix => {
                let (owner, index) = member.unwrap();
                let stride = self.decoration(owner, Some(index), Decoration::MatrixStride).unwrap();
                let is_row_major = self.decoration(owner, Some(index), Decoration::RowMajor).is_some();
                for (column, row) in itertools::iproduct!(0..number(&ty, 1), 0..number(&self.definition(inner()), 1)) {
                    memory.scalars.insert(
                        offset + if is_row_major { row * stride + column * 4 } else { column * stride + row * 4 },
                    );
                }
            }
            Op::TypeVector => {
                let bytes = number(&self.definition(inner()), 0) / 8;
                memory.scalars.extend((0..number(&ty, 1)).map(|index| offset + index * bytes));
            }
            Op::TypePointer => {
                memory.scalars.insert(offset);
                let mut pointee =
                    Memory { stride: self.decoration(id, None, Decoration::ArrayStride), ..Memory::default() };
                self.add(&mut pointee, ty.operands[1].unwrap_id_ref(), 0, None);
                self.blocks.extend(
                    member.and_then(|(owner, index)| self.name(owner, Some(index))).map(|name| (name, pointee)),
                );
            }
            _ => _ = memory.scalars.insert(offset),
        }
    }
}

/// By the name of the buffer or pointer.
pub(super) fn memory(code: &[u8]) -> BTreeMap<String, Memory> {
    let mut reader = Reader::new(code);
    for (variable, name, class) in reader.variables() {
        if matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant) {
            let (mut memory, pointer) = (Memory::default(), reader.definition(variable.result_type.unwrap()));
            reader.add(&mut memory, pointer.operands[1].unwrap_id_ref(), 0, None);
            reader.blocks.insert(name, memory);
        }
    }
    reader.blocks
}

pub(super) fn slots(code: &[u8]) -> Slots {
    let reader = Reader::new(code);
    let mut slots = Slots::new();
    for (variable, name, class) in reader.variables() {
        let decoration = |wanted| reader.decoration(variable.result_id.unwrap(), None, wanted);
        if let Some(index) = decoration(Decoration::Binding) {
            slots.insert((name, Kind::Descriptor, decoration(Decoration::DescriptorSet).unwrap_or(0), index));
        } else if let Some(location) = decoration(Decoration::Location) {
            slots.insert((
                name,
                if class == StorageClass::Input { Kind::VaryingInput } else { Kind::VaryingOutput },
                0,
                location,
            ));
        }
    }
    slots
}
