//! What inline SPIR-V declares and uses.

use capabilities::vulkan::{SpirvCapability, SpirvUse};
use semantics::ir::{NodeId, NodeKind};
use syntax::Name;
use syntax::ast::Literal;

use super::Builder;
use crate::needs::step::{Access, Effect, Operation};

/// The instructions of GLSL.std.450 that its specification limits to 16-bit and 32-bit floats.
const NARROW_INSTRUCTIONS: &[&str] = &[
    "Radians", "Degrees", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Acosh",
    "Atanh", "Atan2", "Pow", "Exp", "Log", "Exp2", "Log2",
];

impl Builder<'_> {
    pub(super) fn assembly(&mut self, block: NodeId) {
        if !self.is_for_spirv {
            self.effect(block, Effect::Operation(Operation::InlineSpirv));
        }
        for &instruction in self.ir.operands(block) {
            let NodeKind::AsmInstruction(opcode) = self.ir[instruction].kind else { continue };
            for effect in self.instruction(opcode, self.ir.operands(instruction)) {
                self.effect(instruction, effect);
            }
            for &operand in self.ir.operands(instruction) {
                self.expression(operand, Access::Get);
            }
        }
    }

    fn instruction(&self, opcode: Name, operands: &[NodeId]) -> Vec<Effect> {
        let kinds = || operands.iter().map(|&operand| self.ir[operand].kind);
        let result = operands.iter().map(|&operand| self.ir[operand]).find(|node| node.kind == NodeKind::AsmType);
        let own = match (opcode.as_str(), kinds().next()) {
            ("OpCapability", Some(NodeKind::AsmWord(name))) => Some(Effect::Capability(name)),
            ("OpCapability", Some(NodeKind::Literal(Literal::Int(id, _)))) => {
                SpirvCapability::from_id(id as u32).map(|capability| Effect::Capability(Name::new(capability.name())))
            }
            ("OpExtension", Some(NodeKind::Literal(Literal::String(name)))) => Some(Effect::Extension(name)),
            ("OpExtInst", _) => {
                let is_narrow =
                    |kind| matches!(kind, NodeKind::AsmWord(word) if NARROW_INSTRUCTIONS.contains(&word.as_str()));
                match result {
                    Some(result) if kinds().any(is_narrow) => Some(Effect::Transcendental(result.ty)),
                    _ => None,
                }
            }
            (opcode, _) if takes_derivatives(opcode) => Some(Effect::Operation(Operation::DerivativeInstruction)),
            _ => None,
        };
        let needs_capability = !self.def.is_builtin() && SpirvUse::instruction(&opcode).is_some();
        own.into_iter().chain(needs_capability.then_some(Effect::Instruction(opcode))).collect()
    }
}

fn takes_derivatives(opcode: &str) -> bool {
    opcode.ends_with("ImplicitLod") || ["OpDPd", "OpFwidth", "OpImageQueryLod"].iter().any(|it| opcode.starts_with(it))
}
