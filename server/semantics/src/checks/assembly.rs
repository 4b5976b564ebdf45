//! The ids of a `spirv_asm` block.

use rustc_hash::FxHashSet;

use super::Checker;
use crate::codes;
use crate::ir::{NodeId, NodeKind};

/// An instruction's result is its first operand, or follows its type.
const RESULT_POSITIONS: usize = 2;

pub(super) fn check(checker: &mut Checker<'_>) {
    let ir = checker.ir;
    for block in ir.ids().filter(|node| ir[*node].kind == NodeKind::SpirvAsm) {
        check_block(checker, block);
    }
}

fn check_block(checker: &mut Checker<'_>, block: NodeId) {
    let ir = checker.ir;
    let id = |operand: &NodeId| match ir[*operand].kind {
        NodeKind::AsmId(name) => Some((*operand, name)),
        _ => None,
    };
    let instructions = ir.operands(block).iter().map(|instruction| ir.operands(*instruction));
    let leading = instructions.clone().flat_map(|operands| operands.iter().take(RESULT_POSITIONS));
    let may_be_defined: FxHashSet<_> = leading.filter_map(id).map(|(_, name)| name).collect();
    let mut defined = FxHashSet::default();
    for operands in instructions {
        if let [ty, result, ..] = operands
            && ir[*ty].kind == NodeKind::AsmType
            && let Some((result, name)) = id(result)
            && !defined.insert(name)
        {
            checker.error(codes::ASSEMBLY_ID_REDEFINED, result, format!("`%{name}` is already defined"));
        }
        for (operand, name) in operands.iter().filter_map(id).filter(|(_, name)| !may_be_defined.contains(name)) {
            checker.error(codes::ASSEMBLY_ID_UNDEFINED, operand, format!("nothing defines `%{name}`"));
        }
    }
}
