//! What the compiler checks in the user's code only after it has specialised it and removed what is dead.

use semantics::binding::Storage;
use semantics::ir::{Callee, LocalKind, NodeId, NodeKind};
use semantics::resource::ResourceKind;
use semantics::{Def, Known, Ty};
use syntax::ast::{ItemKind, Literal, Modifiers, Scalar};

use super::{Builder, is_inlined};
use crate::needs::liveness::root;
use crate::needs::step::{Check, Effect, Operation, Place, Step, Value};
use crate::requires::deeper;

/// Operands are followed this far, since variables can make a short text a large expression.
const DEEPEST_OPERAND: u32 = 6;

impl Builder<'_> {
    /// For a GLSL block, or the instance of one.
    pub(super) fn mixed_block(&mut self, def: Def) {
        let scope = self.scope;
        let Some(block) = scope.implicit_buffer(def).filter(|it| it.kind == ResourceKind::StorageBlock) else { return };
        let holder = block.element.and_then(|ty| Some(ty.as_named()?.def)).unwrap_or(def);
        let members = holder.children(scope.db).filter(|member| scope.item(*member).kind == ItemKind::Variable);
        if members.skip(1).any(|member| scope.type_of(scope.identity(member)).is_unsized_array()) {
            let place = Place { site: def.name_site(scope.db), node: None };
            self.push_at(place, Step::Has(Effect::checked(Check::MixedBlock, &[])));
        }
    }

    /// For each live expression.
    pub(super) fn checked(&mut self, node: NodeId) {
        let ir = self.ir;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Index, &[_, index]) if self.liveness.is_constant(index) => self.constant_index(node, index),
            (NodeKind::Operator(operator), _) => self.division(node, &operator),
            (NodeKind::Call(callee), _) if callee.target.def.is_builtin() => self.checked_builtin(node, callee),
            (NodeKind::Call(callee), operands)
                if operands.iter().any(|&operand| is_subpass_input(ir[operand].ty))
                    && !is_inlined(self.scope.item(callee.target.def)) =>
            {
                self.check(node, Check::SubpassArgument, &[]);
            }
            (NodeKind::Variable(input), _) if is_subpass_input(ir[node].ty) && !self.may_be_inlined() => {
                let place = Place { site: input.def.name_site(self.scope.db), node: None };
                self.push_at(place, Step::Has(Effect::checked(Check::SubpassGlobal, &[])));
            }
            (NodeKind::Property(property), &[base])
                if ir[base].ty.is(Known::Optional) && self.scope.name(property.def) == "value" =>
            {
                self.optional_value(node, base);
            }
            (NodeKind::Convert { .. }, &[value])
                if ir[value].kind == NodeKind::Literal(Literal::None) && ir[node].ty.has_params() =>
            {
                self.check(node, Check::GenericNone, &[ir[node].ty.element()]);
            }
            _ => {}
        }
    }

    pub(super) fn check(&mut self, node: NodeId, check: Check, operands: &[Ty]) {
        if !self.may_be_removed(node) {
            self.effect(node, Effect::checked(check, operands));
        }
    }

    /// Whether a condition that the compiler can decide, and our steps do not, comes before the node.
    pub(super) fn may_be_removed(&self, node: NodeId) -> bool {
        let ir = self.ir;
        let is_decidable = |condition: NodeId| self.liveness.is_constant(condition) || self.may_be_inlined();
        let decides = |outer: NodeId| match (ir[outer].kind, ir.operands(outer)) {
            (NodeKind::If | NodeKind::Select | NodeKind::Switch, &[condition, ..]) => {
                !matches!(
                    self.condition(condition),
                    Value::Constant(_) | Value::Is(..) | Value::Result(_) | Value::Not(_)
                ) && ir
                    .descendants(condition)
                    .any(|part| (part == condition || ir[part].ty == Ty::bool()) && is_decidable(part))
            }
            (NodeKind::Operator(operator), &[left, _]) if operator == "&&" || operator == "||" => {
                ir[outer].span.contains(ir[node].anchor) && is_decidable(left)
            }
            (NodeKind::Loop | NodeKind::ForEach(_), _) => {
                ir[outer].span.contains(ir[node].anchor) && self.may_never_run(outer)
            }
            _ => false,
        };
        ir.ids().any(|outer| ir[outer].span.start < ir[node].span.start && decides(outer))
    }

    /// The compiler may find that the loop's first test fails.
    fn may_never_run(&self, node: NodeId) -> bool {
        let ir = self.ir;
        let (NodeKind::Loop, &[_, condition, _, _]) = (ir[node].kind, ir.operands(node)) else { return true };
        match (self.first_test(node), ir[condition].kind, ir.operands(condition)) {
            (Some(enters), ..) => !enters,
            (None, NodeKind::Operator(_), &[_, limit]) => !self.is_run_time(limit),
            _ => true,
        }
    }

    /// It is a shader parameter or a part of one, or a parameter that inlining does not replace.
    pub(super) fn is_run_time(&self, value: NodeId) -> bool {
        let (ir, scope) = (self.ir, self.scope);
        let mut whole = root(ir, self.liveness.source(value));
        if let (NodeKind::Deref, &[block]) = (ir[whole].kind, ir.operands(whole)) {
            whole = block;
        }
        match ir[whole].kind {
            NodeKind::Variable(variable) if !variable.def.is_builtin() => {
                matches!(
                    scope.storage(variable.def),
                    Storage::Uniform | Storage::PushConstant | Storage::BlockMember(_)
                )
            }
            NodeKind::Local(local) => {
                let is_assigned = |user: NodeId| {
                    ir[user].kind == NodeKind::Assign
                        && ir[root(ir, ir.operands(user)[0])].kind == NodeKind::Local(local)
                };
                matches!(ir[local].kind, LocalKind::Param(..))
                    && !ir[local].modifiers.contains(Modifiers::CONSTEXPR)
                    && !self.may_be_inlined()
                    && !ir.ids().any(is_assigned)
            }
            _ => false,
        }
    }

    /// It is run-time data, or is computed from such in a way that the compiler does not see through.
    pub(super) fn varies_at_run_time(&self, value: NodeId) -> bool {
        self.varies_within(value, DEEPEST_OPERAND)
    }

    fn varies_within(&self, value: NodeId, depth: u32) -> bool {
        let (ir, node) = (self.ir, self.liveness.source(value));
        let varies = |operand: NodeId| depth > 0 && self.varies_within(operand, depth - 1);
        let is_nonzero = |operand: NodeId| self.scope.fold(ir, operand).and_then(Ty::as_int).is_some_and(|it| it != 0);
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Convert { .. }, &[operand]) => ir[operand].ty.as_scalar().is_some() && varies(operand),
            (NodeKind::Operator(operator), &[left, right]) => match operator.as_str() {
                "+" => varies(left) || varies(right),
                "&&" | "||" | "," => false,
                ">" | "==" | "!=" if self.liveness.is_constant(right) => varies(left),
                _ if is_nonzero(left) => varies(right),
                _ => is_nonzero(right) && varies(left),
            },
            (NodeKind::Call(callee), operands) if callee.target.def.is_builtin() => {
                let name = self.scope.name(callee.target.def);
                match (name.as_str(), operands) {
                    ("__subscript" | "Load", [resource, ..]) => ir[*resource].ty.is_resource(),
                    ("__init" | "abs" | "clamp" | "max" | "min", _) => operands.iter().copied().any(varies),
                    _ => matches!(name.as_str(), "WaveGetLaneCount" | "WaveGetLaneIndex"),
                }
            }
            (NodeKind::Variable(variable), _)
                if self.scope.storage(variable.def) == Storage::SpecializationConstant =>
            {
                true
            }
            _ => self.is_run_time(node),
        }
    }

    /// For any operator.
    fn division(&mut self, node: NodeId, operator: &str) {
        let ir = self.ir;
        if let ("/" | "%" | "/=" | "%=", &[dividend, divisor]) = (operator, ir.operands(node))
            && ir[dividend].ty.as_scalar().is_some_and(Scalar::is_integer)
            && self.liveness.is_constant(divisor)
            && let Some(divisor) = self.constant(divisor)
            && divisor.as_int().is_none_or(|divisor| divisor == 0)
        {
            self.check(node, Check::Divisor, &[divisor]);
        }
    }

    /// For a scalar that the compiler folds. No step decides its conditions, so it is followed only up to them.
    pub(super) fn folded_divisions(&mut self, node: NodeId) {
        let (ir, operands) = (self.ir, self.ir.operands(node));
        match ir[node].kind {
            NodeKind::Operator(operator) if operator != "&&" && operator != "||" => self.division(node, &operator),
            NodeKind::Convert { .. } => {}
            _ => return,
        }
        operands.iter().for_each(|&operand| deeper(|| self.folded_divisions(operand)));
    }

    fn checked_builtin(&mut self, call: NodeId, callee: Callee) {
        let (ir, scope) = (self.ir, self.scope);
        let item = scope.item(callee.target.def);
        match (item.name.name.as_str(), ir.operands(call)) {
            (operator @ ("/=" | "%="), _) => self.division(call, operator),
            ("bit_cast", &[value]) => self.check(call, Check::BitCast, &[ir[value].ty, ir[call].ty]),
            ("reinterpret", &[value]) => self.check(call, Check::Reinterpretation, &[ir[value].ty, ir[call].ty]),
            // A parameter takes the length of each argument.
            ("getCount", &[array])
                if ir[array].ty.is_unsized_array() && matches!(ir[array].kind, NodeKind::Variable(_)) =>
            {
                self.check(call, Check::UnknownLength, &[]);
            }
            ("MapElement", &[_, function]) => self.check(call, Check::MappedFunction, &self.held_types(function)),
            ("Load", &[buffer, address]) => self.leading_array(call, ir[call].ty, [buffer, address]),
            ("Store", &[buffer, address, value]) => self.leading_array(call, ir[value].ty, [buffer, address]),
            ("LoadAligned", &[buffer, address, alignment]) => {
                self.aligned(call, ir[call].ty, [buffer, address, alignment])
            }
            ("Store", &[buffer, address, value, alignment]) => {
                self.aligned(call, ir[value].ty, [buffer, address, alignment])
            }
            _ => {}
        }
    }

    /// The types of what a lambda captures, or of a callable struct.
    fn held_types(&self, function: NodeId) -> Vec<Ty> {
        let (ir, function) = (self.ir, self.liveness.source(function));
        match ir[function].kind {
            NodeKind::Lambda => ir.captures(function).map(|captured| ir[captured].ty).collect(),
            _ => vec![ir[function].ty],
        }
    }

    /// For an access to a byte buffer. The compiler moves an array at once if it lies at a multiple of its size.
    fn leading_array(&mut self, call: NodeId, mut value: Ty, [buffer, address]: [NodeId; 2]) {
        let scope = self.scope;
        if self.ir[buffer].ty.resource_kind() != Some(ResourceKind::ByteAddressBuffer)
            || scope.natural_layout(value).is_none()
        {
            return;
        }
        while !value.is_builtin()
            && let Some(&(_, first)) = scope.fields(value).first()
        {
            value = first;
        }
        if value.as_array().is_some()
            && let Some((size @ 5.., _)) = scope.natural_layout(value)
            && self.liveness.fold(scope, address).and_then(Ty::as_int).is_some_and(|address| address % size == 0)
        {
            self.effect(call, Effect::Operation(Operation::WholeArrayAccess));
        }
    }

    fn aligned(&mut self, call: NodeId, value: Ty, [buffer, address, alignment]: [NodeId; 3]) {
        if self.ir[buffer].ty.resource_kind() == Some(ResourceKind::ByteAddressBuffer)
            && let Some(alignment) = self.scope.fold(self.ir, alignment)
        {
            let address = self.liveness.fold(self.scope, address).unwrap_or(Ty::error());
            self.check(call, Check::Alignment, &[value, alignment, address]);
        }
    }

    fn optional_value(&mut self, node: NodeId, optional: NodeId) {
        let ir = self.ir;
        let is_only_use = || ir.nodes.iter().filter(|other| other.kind == ir[optional].kind).count() == 1;
        if ir[self.liveness.source(optional)].kind == NodeKind::Literal(Literal::None) && is_only_use() {
            self.check(node, Check::ValueOfNone, &[]);
        } else if matches!(ir[optional].kind, NodeKind::Call(_)) {
            self.check(node, Check::UntestedValue, &[ir[node].ty]);
        }
    }

    /// For a call of `static_assert`.
    pub(super) fn assertion(&mut self, call: NodeId, condition: NodeId) {
        let ir = self.ir;
        if self.def.is_builtin() {
            return self.push(call, Step::Assert(self.condition(condition)));
        }
        let is_comparison = matches!(ir[condition].kind, NodeKind::Operator(it) if it != "&&" && it != "||");
        let operands = if is_comparison { ir.operands(condition) } else { std::slice::from_ref(&condition) };
        if operands.iter().any(|&operand| self.is_run_time(operand)) {
            self.check(call, Check::RunTimeAssertion, &[]);
        } else if !self.may_be_removed(call) {
            self.push(call, Step::Assert(self.condition(condition)));
        }
    }
}

fn is_subpass_input(ty: Ty) -> bool {
    ty.resource_kind() == Some(ResourceKind::SubpassInput)
}
