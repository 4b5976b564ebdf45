//! Constants that are computed before the shader runs: the operands that a target refuses, and decided comparisons.

use semantics::binding::Storage;
use semantics::ir::{CallStyle, Callee, Ir, NodeId, NodeKind};
use semantics::{Def, Known, Scope, Shape, Ty};
use smallvec::{SmallVec, smallvec};
use syntax::Name;
use syntax::ast::{ItemKind, Literal, Modifiers, Scalar};

use super::Builder;
use crate::needs::liveness::component;
use crate::needs::step::{Access, ConstantFault, Effect, Operation};

/// Constants that are made of other constants are followed this far.
const DEEPEST_CONSTANT: u32 = 8;
/// The search for a call reads at most this many of the constants that one is made of.
const MOST_CONSTANTS: usize = 16;
/// The search for a call reads at most this many of the operands that a value is computed from.
const MOST_OPERANDS: usize = 64;
/// The least magnitude that rounds to infinity as a `half`.
const HALF_OVERFLOW: f64 = 65520.0;
/// Floats that differ by less than this share may be equal to the compiler.
const ROUNDING_MARGIN: f64 = 1e-5;
/// The offsets that every Direct3D, Vulkan and WebGPU device has.
const TEXEL_OFFSETS: std::ops::RangeInclusive<f64> = -8.0..=7.0;

impl Builder<'_> {
    /// For a call of a built-in, or an operator.
    pub(super) fn constant_operands(&mut self, node: NodeId, name: Name, operands: &[NodeId]) {
        if let Some(fault) = self.operand_fault(&name, operands) {
            self.constant_fault(node, name, fault);
        }
        // A gather may take any offset.
        if let Some(offset) = self.texel_offset(&name, operands)
            && !name.starts_with("Gather")
            && self.liveness.is_constant(offset)
            && self.is_computed_vector(offset)
        {
            self.effect(node, Effect::Operation(Operation::ComputedOffset));
        }
    }

    /// For a scalar that the compiler folds.
    pub(super) fn folded_constant(&mut self, node: NodeId) {
        let ir = self.ir;
        let Some(scalar) = ir[node].ty.as_scalar() else { return };
        if self.def.is_builtin() || !scalar.is_float() || !self.liveness.is_live(node) {
            return;
        }
        if scalar == Scalar::Half && self.has_component(node, |value| value.abs() >= HALF_OVERFLOW) {
            self.constant_fault(node, Name::new("half"), ConstantFault::NotFinite);
        }
        for part in ir.descendants(node) {
            if let NodeKind::Variable(constant) = ir[part].kind
                && self.keeps_initialiser(constant.def)
            {
                self.call(part, constant, Access::Get);
            }
        }
    }

    /// Whether a value rests on a function that the compiler does not fold, as `uint(log2(64))` does.
    pub(super) fn is_left_to_the_target(&self, value: NodeId) -> bool {
        let (ir, mut pending) = (self.ir, vec![value]);
        let is_zero = |factor: &NodeId| self.constant(*factor).and_then(Ty::as_int) == Some(0);
        for _ in 0..MOST_OPERANDS {
            let Some(part) = pending.pop().map(|part| self.liveness.source(part)) else { break };
            match ir[part].kind {
                NodeKind::Call(callee) if stays_a_call(self.scope, callee) => return true,
                NodeKind::Variable(constant) if self.keeps_initialiser(constant.def) => return true,
                // A product with zero is folded, whatever its other factor.
                NodeKind::Operator(operator) if operator == "*" && ir.operands(part).iter().any(is_zero) => {}
                NodeKind::Call(_) | NodeKind::Convert { .. } | NodeKind::Operator(_) => {
                    pending.extend(ir.operands(part))
                }
                _ => {}
            }
        }
        false
    }

    /// The compiler folds no function such as `sqrt`, so the target computes a constant that rests on one.
    fn keeps_initialiser(&self, constant: Def) -> bool {
        let db = self.scope.db;
        let (mut constants, mut next): (SmallVec<[Def; 4]>, usize) = (smallvec![constant], 0);
        while let Some(&constant) = constants.get(next).filter(|_| next < MOST_CONSTANTS) {
            next += 1;
            if constant.is_builtin() {
                continue;
            }
            let nodes = &constant.header_ir(db).nodes;
            // A call may be in the arm of a `?:` that is not taken.
            if nodes.iter().any(|node| node.kind == NodeKind::Select) {
                continue;
            }
            for node in nodes {
                match node.kind {
                    NodeKind::Call(callee) if stays_a_call(self.scope, callee) => return true,
                    NodeKind::Variable(other) if !constants.contains(&other.def) => constants.push(other.def),
                    _ => {}
                }
            }
        }
        false
    }

    /// Constants are often guarded by a test of themselves, which the compiler decides, and we may not.
    fn constant_fault(&mut self, node: NodeId, name: Name, fault: ConstantFault) {
        let ir = self.ir;
        let is_decided_branch = |outer: NodeId| {
            matches!(ir[outer].kind, NodeKind::If | NodeKind::Select)
                && self.liveness.is_constant(ir.operands(outer)[0])
        };
        if !ir.ids().any(|outer| is_decided_branch(outer) && ir[outer].span.start < ir[node].span.start) {
            self.effect(node, Effect::Constant(name, fault));
        }
    }

    /// The domains are those that the WGSL specification gives for const-expressions.
    fn operand_fault(&self, name: &str, operands: &[NodeId]) -> Option<ConstantFault> {
        use ConstantFault::*;
        let overflows = |result: f64| !(result as f32).is_finite();
        let (fault, holds) = match (name, operands) {
            ("asfloat", &[bits]) if self.ir[bits].ty.element_scalar().is_some_and(Scalar::is_integer) => {
                (NotFinite, self.has_component(bits, |bits| !f32::from_bits(bits as i64 as u32).is_finite()))
            }
            ("exp", &[power]) => (NotFinite, self.has_component(power, |power| overflows(power.exp()))),
            ("exp2", &[power]) => (NotFinite, self.has_component(power, |power| overflows(power.exp2()))),
            ("sinh" | "cosh", &[value]) => (NotFinite, self.has_component(value, |value| overflows(value.cosh()))),
            ("fmod", &[dividend, divisor]) => {
                (OutOfDomain, self.has_pair(dividend, divisor, |_, divisor| divisor == 0.0))
            }
            ("sqrt", &[value]) => (OutOfDomain, self.has_component(value, |value| value < 0.0)),
            ("log" | "log2" | "log10", &[value]) => (OutOfDomain, self.has_component(value, |value| value <= 0.0)),
            ("acos" | "asin", &[value]) => (OutOfDomain, self.has_component(value, |value| value.abs() > 1.0)),
            ("acosh", &[value]) => (OutOfDomain, self.has_component(value, |value| value < 1.0)),
            ("atanh", &[value]) => (OutOfDomain, self.has_component(value, |value| value.abs() >= 1.0)),
            ("normalize", &[vector]) => (OutOfDomain, self.components(vector)?.iter().all(|value| *value == 0.0)),
            ("pow", &[base, power]) => {
                let is_undefined =
                    |base: f64, power: f64| base < 0.0 || base == 0.0 && power == 0.0 || overflows(base.powf(power));
                (OutOfDomain, self.has_pair(base, power, is_undefined))
            }
            // The compiler folds only scalars.
            ("/" | "%", &[dividend, divisor])
                if [dividend, divisor].iter().any(|&it| self.ir[it].ty.is(Known::Vector)) =>
            {
                let is_decided =
                    self.ir[divisor].ty.element_scalar()?.is_integer() || self.components(dividend).is_some();
                (OutOfDomain, is_decided && self.has_component(divisor, |value| value == 0.0))
            }
            ("clamp", &[_, low, high]) => (ReversedBounds, self.has_pair(low, high, |low, high| low > high)),
            ("smoothstep", &[low, high, _]) => (EqualBounds, self.has_pair(low, high, |low, high| low == high)),
            ("<<" | ">>" | "<<=" | ">>=", &[value, count]) if !self.liveness.is_constant(value) => {
                let bits = f64::from(self.ir[value].ty.element_scalar()?.bits());
                (WideShift, self.has_component(count, |count| !(0.0..bits).contains(&count)))
            }
            _ => {
                let offset = self.texel_offset(name, operands)?;
                (WideOffset, self.has_component(offset, |offset| !TEXEL_OFFSETS.contains(&offset)))
            }
        };
        holds.then_some(fault)
    }

    fn texel_offset(&self, method: &str, operands: &[NodeId]) -> Option<NodeId> {
        let [texture, _, rest @ ..] = operands else { return None };
        let texture = self.ir[*texture].ty.as_texture()?;
        // A multisampled texture takes the index of a sample there.
        let is_load_at_offset = method == "Load" && !texture.is_multisampled;
        if !(method.starts_with("Sample") || method.starts_with("Gather") || is_load_at_offset) {
            return None;
        }
        rest.iter().copied().rfind(|&operand| self.ir[operand].ty.element_scalar() == Some(Scalar::Int))
    }

    /// Whether a constant comes from an operation on a whole vector, which the compiler does not fold.
    fn is_computed_vector(&self, constant: NodeId) -> bool {
        let (mut ir, mut value) = (self.ir, constant);
        while let Some(stored) = self.liveness.value_of(value) {
            value = stored;
        }
        if let NodeKind::Variable(variable) = ir[value].kind {
            ir = variable.def.header_ir(self.scope.db);
            let Some(initialiser) = ir.root else { return false };
            value = initialiser;
        }
        let is_vector = |node: NodeId| ir[node].ty.is(Known::Vector);
        match (ir[value].kind, ir.operands(value)) {
            (NodeKind::Operator(_), _) => is_vector(value),
            (NodeKind::Convert { .. } | NodeKind::Call(_), &[from]) => {
                ir[from].ty != ir[value].ty && ir[from].ty.as_scalar() != ir[value].ty.element_scalar()
            }
            _ => false,
        }
    }

    /// The result of comparing constants that are no integers, or are parts of vectors.
    pub(super) fn constant_comparison(&self, node: NodeId, operator: &str) -> Option<bool> {
        let &[left, right] = self.ir.operands(node) else { return None };
        let (left, right) = (self.single_value(left)?, self.single_value(right)?);
        // The compiler rounds at other steps than we do.
        if left != right && (left - right).abs() < left.abs() * ROUNDING_MARGIN {
            return None;
        }
        Some(match operator {
            "<" => left < right,
            "<=" => left <= right,
            ">" => left > right,
            ">=" => left >= right,
            "==" => left == right,
            "!=" => left != right,
            _ => return None,
        })
    }

    fn single_value(&self, node: NodeId) -> Option<f64> {
        let ir = self.ir;
        if !matches!(ir[node].ty.as_scalar()?, Scalar::Float | Scalar::Int | Scalar::UInt) {
            return None;
        }
        let (NodeKind::Swizzle(name), &[vector]) = (ir[node].kind, ir.operands(node)) else {
            return self.components(node)?.first().copied();
        };
        match self.components(vector)?.as_slice() {
            &[all] => Some(all),
            // A part that stands for several components is listed once.
            values if ir[vector].ty.shape().1 != Shape::Vector(Ty::int(values.len() as i64)) => None,
            values => values.get(component(name.chars().next()?)?).copied(),
        }
    }

    fn has_component(&self, node: NodeId, test: impl Fn(f64) -> bool) -> bool {
        self.components(node).is_some_and(|values| values.into_iter().any(test))
    }

    fn has_pair(&self, first: NodeId, second: NodeId, test: impl Fn(f64, f64) -> bool) -> bool {
        let (Some(first), Some(second)) = (self.components(first), self.components(second)) else { return false };
        pairs(&first, &second).any(|(first, second)| test(first, second))
    }

    pub(super) fn components(&self, node: NodeId) -> Option<Vec<f64>> {
        if !self.liveness.is_constant(node) {
            return None;
        }
        if let Some(number) = self.liveness.fold(self.scope, node).and_then(Ty::as_int) {
            return Some(vec![number as f64]);
        }
        let value_of = |read| self.liveness.value_of(read);
        Folder { scope: self.scope, ir: self.ir, value_of: &value_of }.components(node, 0)
    }
}

/// The compiler folds only its own operations, and what it has inlined before it folds.
pub(super) fn stays_a_call(scope: Scope<'_>, callee: Callee) -> bool {
    let (function, item) = (callee.target.def, scope.item(callee.target.def));
    let is_operator = !item.name.name.starts_with(|first: char| first.is_ascii_alphabetic());
    item.kind == ItemKind::Function
        && (callee.style == CallStyle::Free || !function.is_builtin())
        && !is_operator
        && ["__intrinsic_op", "__unsafeForceInlineEarly"].iter().all(|name| item.decorations.attribute(name).is_none())
}

/// Whether an expression that reads no local is this one number.
pub(super) fn is_number(scope: Scope<'_>, ir: &Ir, node: NodeId, number: f64) -> bool {
    Folder { scope, ir, value_of: &|_| None }.components(node, 0).is_some_and(|values| values == [number])
}

/// A single value stands for itself in each component.
fn pairs(first: &[f64], second: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    first.iter().copied().cycle().zip(second.iter().copied().cycle()).take(first.len().max(second.len()))
}

struct Folder<'a> {
    scope: Scope<'a>,
    ir: &'a Ir,
    value_of: &'a dyn Fn(NodeId) -> Option<NodeId>,
}

impl Folder<'_> {
    /// None unless all are finite: the compiler writes the others as calls, which are no constants.
    fn components(&self, node: NodeId, depth: u32) -> Option<Vec<f64>> {
        let (ir, scalar) = (self.ir, self.ir[node].ty.element_scalar()?);
        if let Some(value) = self.scope.fold(ir, node) {
            return Some(vec![value.as_int()? as f64]);
        }
        if depth == DEEPEST_CONSTANT {
            return None;
        }
        let operands =
            || ir.operands(node).iter().map(|&it| self.components(it, depth + 1)).collect::<Option<Vec<_>>>();
        let values = match ir[node].kind {
            NodeKind::Literal(Literal::Float(value, _)) => vec![value],
            NodeKind::Local(_) => self.components((self.value_of)(node)?, depth + 1)?,
            NodeKind::Variable(variable) if self.scope.storage(variable.def) == Storage::SpecializationConstant => {
                return None;
            }
            NodeKind::Variable(variable) if !variable.def.has(self.scope.db, Modifiers::EXTERN) => {
                let ir = variable.def.header_ir(self.scope.db);
                Folder { scope: self.scope, ir, value_of: &|_| None }.components(ir.root?, depth + 1)?
            }
            NodeKind::Convert { .. } => operands()?.concat(),
            NodeKind::Call(callee) if callee.target.def.kind(self.scope.db) == ItemKind::Constructor => {
                operands()?.concat()
            }
            NodeKind::Operator(operator) => arithmetic(&operator, &operands()?, scalar)?,
            _ => return None,
        };
        let held = |value: f64| if scalar.is_float() { f64::from(value as f32) } else { value.trunc() };
        let values: Vec<f64> = values.into_iter().map(held).collect();
        (!values.is_empty() && values.iter().all(|value| value.is_finite())).then_some(values)
    }
}

fn arithmetic(operator: &str, operands: &[Vec<f64>], scalar: Scalar) -> Option<Vec<f64>> {
    let apply: fn(f64, f64) -> f64 = match (operator, operands) {
        ("-", [values]) if scalar.is_float() || scalar.is_signed() => {
            return Some(values.iter().map(|value| -value).collect());
        }
        _ if !scalar.is_float() => return None,
        ("+", _) => |left, right| left + right,
        ("-", _) => |left, right| left - right,
        ("*", _) => |left, right| left * right,
        ("/", _) => |left, right| left / right,
        _ => return None,
    };
    let [left, right] = operands else { return None };
    Some(pairs(left, right).map(|(left, right)| apply(left, right)).collect())
}
