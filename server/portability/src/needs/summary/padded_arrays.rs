//! Arrays of scalars in uniform data, whose elements the compiler widens to whole rows for WGSL.
//!
//! What it reads back from a row has no type. That goes unnoticed only while the value is an operand of one expression.

use semantics::Ty;
use semantics::ir::{CallStyle, Callee, LocalId, NodeId, NodeKind};
use semantics::resource::DataLayout;
use syntax::ast::ItemKind;

use super::{Builder, is_inlined};
use crate::needs::liveness::is_removable;
use crate::needs::step::{Effect, Operation};

impl Builder<'_> {
    /// For a call.
    pub(super) fn padded_arguments(&mut self, call: NodeId, callee: Callee) {
        for &argument in self.ir.arguments(call) {
            if let Some(element) = self.padded_element(argument)
                && self.stays_a_call(call, callee, self.ir[argument].ty)
            {
                // The compiler asks for the arguments' types whenever it wants to move or drop a call. For one with
                // effects, that depends on the code around it.
                let is_certain = callee.target.def.is_builtin() || is_removable(self.scope, self.ir, call);
                let operation =
                    if is_certain { Operation::PaddedElementArgument } else { Operation::PaddedElementOfEffect };
                self.effect(element, Effect::Operation(operation));
            }
        }
    }

    /// For a call of a synthesised constructor.
    pub(super) fn padded_fields(&mut self, values: &[NodeId]) {
        for &value in values {
            if let Some(element) = self.padded_element(value) {
                self.effect(element, Effect::Operation(Operation::PaddedElementArgument));
            }
        }
    }

    /// For the declaration of a variable.
    pub(super) fn padded_variable(&mut self, declaration: NodeId, local: LocalId, value: NodeId) {
        if let Some(element) = self.padded_element(value)
            && self.keeps_first_value(declaration, local)
        {
            self.effect(element, Effect::Operation(Operation::PaddedElementVariable));
        }
    }

    /// The element that a value is, unconverted.
    fn padded_element(&self, value: NodeId) -> Option<NodeId> {
        let ir = self.ir;
        if self.def.is_builtin() {
            return None;
        }
        let element = self.liveness.source(value);
        let (NodeKind::Index, &[array, _]) = (ir[element].kind, ir.operands(element)) else { return None };
        let ty = ir[element].ty;
        let is_scalar = ty.as_scalar().is_some() || self.scope.enum_tag(ty).is_some();
        (is_scalar && ty == ir[value].ty && self.is_padded(array)).then_some(element)
    }

    fn is_padded(&self, array: NodeId) -> bool {
        let ir = self.ir;
        if ir[array].ty.as_array().is_none() || self.uniform_buffer(array).is_none() {
            return false;
        }
        let whole = self.whole(array);
        let buffer = if ir[whole].kind == NodeKind::Deref { ir.operands(whole)[0] } else { whole };
        ir[buffer].ty.as_resource().is_none_or(|it| matches!(it.layout, DataLayout::Default | DataLayout::Std140))
    }

    /// False where the compiler may put an expression in the call's place.
    fn stays_a_call(&self, call: NodeId, callee: Callee, argument: Ty) -> bool {
        let (function, result) = (callee.target.def, self.ir[call].ty);
        let item = self.scope.item(function);
        if item.decorations.attribute("__intrinsic_op").is_some() {
            return false;
        }
        if !function.is_builtin() {
            return !is_inlined(item);
        }
        let name = item.name.name;
        match name.as_str() {
            _ if callee.style != CallStyle::Free => name.starts_with("Sample"),
            _ if item.kind != ItemKind::Function || !name.starts_with(char::is_lowercase) || result.is_void() => false,
            "bit_cast" | "detach" | "length" => false,
            "countbits" => result == argument,
            "asfloat" | "asint" | "asuint" => result != argument,
            _ => true,
        }
    }
}
