//! `bitfieldInsert` and `bitfieldExtract`, which the compiler spells out with shifts and masks, and too few brackets.

use semantics::ir::{NodeId, NodeKind};

use super::Builder;
use crate::needs::primitive::is_builtin_named;
use crate::needs::step::{Effect, Operation};
use crate::wording::is_operator;

impl Builder<'_> {
    /// For a call of a built-in, or an operator.
    pub(super) fn bit_fields(&mut self, node: NodeId, name: &str, operands: &[NodeId]) {
        match (name, operands) {
            ("bitfieldInsert", &[_, _, offset, count]) => self.shift_operands(node, [offset, count]),
            ("bitfieldExtract", &[value, _, count]) => self.shift_operands(node, [value, count]),
            ("|" | "|=" | ",", _) => {}
            (_, &[left, right]) if is_operator(name) => {
                for operand in [left, right] {
                    // A signed result is converted, which brackets it.
                    if let NodeKind::Call(callee) = self.ir[operand].kind
                        && self.ir[operand].ty.element_scalar().is_some_and(|scalar| !scalar.is_signed())
                        && is_builtin_named(self.scope, callee.target.def, "bitfieldInsert")
                    {
                        self.effect(operand, Effect::Operation(Operation::BitFieldOperand));
                    }
                }
            }
            _ => {}
        }
    }

    fn shift_operands(&mut self, call: NodeId, arguments: [NodeId; 2]) {
        for argument in arguments {
            let (NodeKind::Operator(operator), [_, _]) = (self.ir[argument].kind, self.ir.operands(argument)) else {
                continue;
            };
            let operation = match operator.as_str() {
                _ if self.liveness.is_constant(argument) => continue,
                "+" | "-" | "*" | "/" | "%" => Operation::BitFieldOfSum,
                "&" | "|" | "^" => Operation::BitFieldOfMask,
                _ => continue,
            };
            self.effect(call, Effect::Operation(operation));
        }
    }
}
