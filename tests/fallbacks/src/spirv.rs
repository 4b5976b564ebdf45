//! Reading a compiled module.

use capabilities::vulkan::SpirvCapability;

const HEADER_WORDS: usize = 5;
const OP_CAPABILITY: u32 = 2 << 16 | 17;

pub(crate) fn words(module: &[u8]) -> Vec<u32> {
    module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// A module starts with them.
pub fn declared_capabilities(module: &[u8]) -> Vec<SpirvCapability> {
    let words = words(module);
    let instructions = words.get(HEADER_WORDS..).unwrap_or_default().as_chunks().0.iter();
    instructions
        .take_while(|[opcode, _]| *opcode == OP_CAPABILITY)
        .filter_map(|[_, id]| SpirvCapability::from_id(*id))
        .collect()
}
