//! Arrays of scalars in uniform data, whose elements the compiler widens to whole rows for WGSL.
//!
//! What it reads back from a row has no type. That goes unnoticed only while the value is an operand of one expression.

use semantics::Ty;
use semantics::ir::{CallStyle, Callee, LocalId, NodeId, NodeKind};
use semantics::resource::DataLayout;
use syntax::ast::ItemKind;

use super::{Builder, accesses, is_inlined};
use crate::needs::liveness::root;
use crate::needs::step::{Access, Effect, Operation};

impl Builder<'_> {
    /// For a call.
    pub(super) fn padded_arguments(&mut self, call: NodeId, callee: Callee) {
        for &argument in self.ir.arguments(call) {
            if let Some(element) = self.padded_element(argument)
                && self.stays_a_call(call, callee, self.ir[argument].ty)
            {
                self.effect(element, Effect::Operation(Operation::PaddedElementArgument));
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
        if self.def.is_builtin() || ir[value].ty.as_scalar().is_none() {
            return None;
        }
        let element = self.liveness.source(value);
        let (NodeKind::Index, &[array, _]) = (ir[element].kind, ir.operands(element)) else { return None };
        (ir[element].ty == ir[value].ty && self.is_padded(array)).then_some(element)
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

    /// Whether the generated code needs a variable for the value that a local starts with. It does if that is used
    /// twice, or only after a branch or a store.
    fn keeps_first_value(&self, declaration: NodeId, local: LocalId) -> bool {
        let ir = self.ir;
        let later = || ir.ids().filter(|&node| node > declaration && self.liveness.is_live(node));
        let mentions = later().filter(|&node| ir[node].kind == NodeKind::Local(local));
        let mut uses = mentions.take_while(|&mention| self.access_to(mention) != Access::Set);
        let Some(first) = uses.next() else { return false };
        // In a loop, it may be another turn's value that is used twice.
        let is_loop = |node: NodeId| matches!(ir[node].kind, NodeKind::Loop | NodeKind::DoWhile);
        let may_have_changed = self.liveness.is_changed(local) && self.ancestors(first).any(is_loop);
        if !may_have_changed && self.access_to(first) == Access::Get && uses.next().is_some() {
            return true;
        }
        let follows = |node: &NodeId| ir[*node].span.start >= ir[declaration].span.end;
        let mut statements = later().filter(follows);
        statements.any(|node| self.branches_before(node, first) || node < first && self.is_store_to_memory(node))
    }

    /// Whether a statement takes a branch before a node is evaluated.
    fn branches_before(&self, statement: NodeId, node: NodeId) -> bool {
        let ir = self.ir;
        let condition = match (ir[statement].kind, ir.operands(statement)) {
            (NodeKind::If | NodeKind::Switch, &[condition, ..]) => condition,
            (NodeKind::Loop, &[_, condition, ..]) if self.most_turns(statement).is_none() => condition,
            _ => return false,
        };
        ir[condition].kind != NodeKind::Absent
            && self.liveness.is_live(condition)
            && !self.liveness.is_constant(condition)
            && ir[condition].span.end <= ir[node].span.start
    }

    fn is_store_to_memory(&self, node: NodeId) -> bool {
        let ir = self.ir;
        let (NodeKind::Assign, &[target, _]) = (ir[node].kind, ir.operands(node)) else { return false };
        self.device_memory(root(ir, target)).is_some()
    }

    /// What the expression around a variable's name does with it.
    fn access_to(&self, mention: NodeId) -> Access {
        let ir = self.ir;
        let Some(user) = self.ancestors(mention).next() else { return Access::Get };
        let position = ir.operands(user).iter().position(|&operand| operand == mention);
        match (ir[user].kind, position) {
            (NodeKind::Assign, Some(0)) => Access::Set,
            (NodeKind::Call(callee), Some(position)) => {
                accesses(self.scope, callee).nth(position).unwrap_or(Access::Get)
            }
            _ => Access::Get,
        }
    }
}
