//! Reading and writing texels, in the forms that some target treats apart.
//!
//! The compiler keeps `unorm` and `snorm` as a part of a texel's type, and several of its passes then take the texel for
//! no float. Our types leave those words out, so they are read from the texture's declaration.

use semantics::ir::{CallStyle, LocalKind, NodeId, NodeKind};
use semantics::resource::Dimension;
use semantics::{Known, Ty};
use syntax::ast::{ItemKind, Scalar};

use super::Builder;
use crate::needs::step::{Access, Effect, Operation};
use crate::requires::deeper;

/// The methods that sample, and give the texel's own type.
const FILTERS: [&str; 4] = ["Sample", "SampleBias", "SampleGrad", "SampleLevel"];

impl Builder<'_> {
    /// For a swizzle or an index of `whole`.
    pub(super) fn texel_part(&mut self, node: NodeId, whole: NodeId, access: Access) {
        let ir = self.ir;
        let (NodeKind::Call(callee), &[texture, ..]) = (ir[whole].kind, ir.operands(whole)) else { return };
        if matches!(access, Access::Get | Access::Ref)
            || self.def.is_builtin()
            || !ir[texture].ty.is(Known::Texture)
            || self.scope.kind(callee.target.def) != ItemKind::Subscript
        {
            return;
        }
        let index = ir.operands(node).get(1).copied();
        let is_normalised = self.is_normalised(texture) && ir[whole].ty.is(Known::Vector);
        let operation = match (access, index) {
            (_, None) if is_normalised => Operation::TexelPartUpdate,
            (Access::Set, Some(_)) if is_normalised => return,
            (Access::Set, Some(index)) if self.varies_at_run_time(index) => Operation::TexelPartUpdate,
            (Access::Set, _) => Operation::TexelPart,
            // Several channels go through a copy.
            _ if ir[node].ty.is(Known::Vector) => Operation::TexelPart,
            _ => Operation::TexelPartUpdate,
        };
        self.effect(node, Effect::Operation(operation));
    }

    /// For a write by a subscript or by `Store`.
    pub(super) fn texel_store(&mut self, node: NodeId) {
        let Some(texture) = self.ir.receiver(node).and_then(|whole| self.ir[whole].ty.as_texture()) else { return };
        if self.def.is_builtin() {
            return;
        }
        if texture.is_multisampled {
            self.effect(node, Effect::Operation(Operation::SampleStore));
        } else if texture.is_array && texture.channels() == Some((Scalar::Int, 1)) {
            self.effect(node, Effect::Operation(Operation::IntegerLayerStore));
        }
    }

    /// For a read by a subscript or by `Load`.
    pub(super) fn texel_load(&mut self, node: NodeId) {
        let ir = self.ir;
        let Some(&receiver) = ir.operands(node).first() else { return };
        let Some(texture) = ir[receiver].ty.as_texture().filter(|texture| texture.is_storage()) else { return };
        let Some((scalar, count)) = texture.channels() else { return };
        if texture.dimension == Dimension::Buffer {
            if scalar == Scalar::Half && !self.def.is_builtin() {
                self.effect(node, Effect::Operation(Operation::HalfBufferLoad));
            }
        } else if let NodeKind::Variable(variable) = ir[receiver].kind
            && let Some(format) = self.scope.bindings(variable.def).format()
            && format.value.size() != Some(scalar.bits() / 8 * count)
            && (texture.is_array || scalar != Scalar::Float)
        {
            self.effect(node, Effect::Operation(Operation::ConvertedTexel));
        }
    }

    /// For a call of a built-in.
    pub(super) fn sampled_normalised(&mut self, node: NodeId, method: &str) {
        if (FILTERS.contains(&method) || method.starts_with("SampleCmp"))
            && self.ir.receiver(node).is_some_and(|texture| self.is_normalised(texture))
        {
            self.effect(node, Effect::Operation(Operation::SampledNormalised));
        }
    }

    /// For an operator, which takes its instruction from its first operand.
    pub(super) fn normalised_operand(&mut self, node: NodeId, operator: &str, operands: &[NodeId]) {
        let first = match (operator, operands) {
            // A scalar is not widened to multiply a vector.
            ("*", &[first, _]) if self.ir[first].ty.element_scalar() == Some(Scalar::Float) => self.ir.written(first),
            ("+" | "/" | "<" | "<=" | ">" | ">=" | "==" | "!=", &[first, _]) => first,
            ("-" | "+=" | "-=" | "*=" | "/=" | "++" | "--", &[first, ..]) => first,
            _ => return,
        };
        if self.is_normalised_scalar(first) {
            self.effect(node, Effect::Operation(Operation::NormalisedOperand));
        }
    }

    /// For an assignment.
    pub(super) fn copied_normalised(&mut self, node: NodeId, [target, value]: [NodeId; 2]) {
        if self.ir.callee(target).is_some() && self.is_normalised_scalar(target) && self.is_normalised_scalar(value) {
            self.effect(node, Effect::Operation(Operation::NormalisedCopy));
        }
    }

    /// For a conversion of `value`.
    pub(super) fn converted_normalised(&mut self, node: NodeId, value: NodeId) {
        let is_other_scalar = self.ir[node].ty.as_scalar().is_some_and(|scalar| scalar != Scalar::Float);
        if is_other_scalar && self.is_normalised_scalar(value) {
            self.effect(node, Effect::Operation(Operation::NormalisedOperand));
        }
    }

    /// Whether a value is, unchanged, the texel of a texture of `unorm float` or `snorm float`.
    fn is_normalised_scalar(&self, mut value: NodeId) -> bool {
        let ir = self.ir;
        while ir[value].ty == Ty::scalar(Scalar::Float) {
            value = match (ir[value].kind, ir.operands(value)) {
                (NodeKind::Local(local), _) => {
                    let Some(first) = self.liveness.first_value(local).filter(|&first| first < value) else {
                        return false;
                    };
                    if self.liveness.is_changed(local) {
                        return deeper(|| self.is_normalised_scalar(first)) && !self.may_change_between(first, value);
                    }
                    first
                }
                (NodeKind::Swizzle(_) | NodeKind::Convert { .. }, &[same]) => same,
                (NodeKind::Call(callee), &[operand, ..]) if callee.target.def.is_builtin() => {
                    let item = self.scope.item(callee.target.def);
                    if callee.style == CallStyle::Method {
                        let name = item.name.name.as_str();
                        let reads = item.kind == ItemKind::Subscript || name == "Load" || FILTERS.contains(&name);
                        return reads && self.is_normalised(operand);
                    }
                    if item.kind != ItemKind::Constructor {
                        return false;
                    }
                    operand
                }
                _ => return false,
            };
        }
        false
    }

    /// Whether the local that `read` names may have been changed since it was given its `first` value.
    fn may_change_between(&self, first: NodeId, read: NodeId) -> bool {
        let ir = self.ir;
        // In `v = v * 2` the target comes first, and is changed last.
        let is_over = |target: NodeId| self.ancestors(target).next().is_none_or(|change| change < read);
        let is_change = |node: NodeId| self.liveness.is_target(node) && ir[node].kind == ir[read].kind && is_over(node);
        let is_later_loop = |outer: NodeId| {
            matches!(ir[outer].kind, NodeKind::Loop | NodeKind::DoWhile) && !ir[outer].span.contains(ir[first].anchor)
        };
        (first.0..read.0).map(NodeId).any(is_change) || self.ancestors(read).any(is_later_loop)
    }

    /// Whether a value is a texture whose declaration says `unorm` or `snorm`.
    fn is_normalised(&self, texture: NodeId) -> bool {
        let (ir, mut holder) = (self.ir, texture);
        if self.def.is_builtin() || !ir[texture].ty.is(Known::Texture) {
            return false;
        }
        loop {
            holder = self.liveness.source(holder);
            let bindings = match (ir[holder].kind, ir.operands(holder)) {
                (NodeKind::Index, &[array, _]) => {
                    holder = array;
                    continue;
                }
                (NodeKind::Variable(declared) | NodeKind::Field(declared), _) => self.scope.bindings(declared.def),
                (NodeKind::Local(local), _) if let LocalKind::Param(function, index) = ir[local].kind => {
                    self.scope.parameter_bindings(function, index as usize)
                }
                _ => return false,
            };
            return bindings.norm().is_some();
        }
    }
}
