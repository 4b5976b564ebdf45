//! Operators and functions that the compiler gets wrong for some types, in a spelling that it gets right everywhere.

use itertools::Itertools;
use semantics::ir::NodeId;
use semantics::{Shape, Ty};
use syntax::ast::Scalar;

use super::body::{Body, Precedence};
use super::{approximate, exact};
use crate::finding::{Edit, Fix};

/// The wave and quad operations that only move a value between lanes.
const MOVES: [&str; 4] = ["WaveReadLane", "WaveBroadcastLaneAt", "WaveShuffle", "QuadRead"];

/// A use of an operator or a built-in.
struct Operation<'a> {
    body: &'a Body<'a>,
    node: NodeId,
    name: &'static str,
    /// Converted to the types of the parameters.
    operands: &'a [NodeId],
    /// That of the first operand.
    ty: Ty,
    scalar: Scalar,
}

pub(super) fn fix(body: &Body<'_>, node: NodeId) -> Option<Fix> {
    let operands = body.ir.operands(node);
    let ty = body.ir[*operands.first()?].ty;
    let operation = Operation { body, node, name: body.builtin(node)?, operands, ty, scalar: ty.element_scalar()? };
    operation.operator().or_else(|| operation.function()).or_else(|| operation.in_another_type())
}

impl Operation<'_> {
    fn is_scalar(&self) -> bool {
        self.ty.shape().1 == Shape::Scalar
    }

    fn is_matrix(&self) -> bool {
        matches!(self.ty.shape().1, Shape::Matrix { .. })
    }

    /// The first operand's type, with another element.
    fn type_of(&self, scalar: Scalar) -> String {
        Ty::shaped(Ty::scalar(scalar), self.ty.shape().1).display(self.body.db).to_string()
    }

    /// An operand, with its implicit conversion spelled out.
    fn operand(&self, position: usize, least: Precedence) -> Option<String> {
        let (body, ir) = (self.body, self.body.ir);
        let operand = *self.operands.get(position)?;
        if ir[ir.written(operand)].ty == ir[operand].ty {
            return body.operand(operand, least);
        }
        Some(format!("{}({})", ir[operand].ty.display(body.db), body.text(operand)?))
    }

    fn argument(&self, position: usize) -> Option<String> {
        self.operand(position, Precedence::Loose)
    }

    /// For a spelling that repeats its operands, or may skip them.
    fn repeatable(&self, position: usize) -> Option<String> {
        let is_pure = self.body.has_no_effect(*self.operands.get(position)?);
        if is_pure { self.operand(position, Precedence::Postfix) } else { None }
    }

    fn as_operation(&self, title: &str, text: &str) -> Option<Fix> {
        Some(exact(title, vec![self.body.replace_with_operation(self.node, text)?]))
    }

    fn as_call(&self, text: String) -> Option<Vec<Edit>> {
        Some(vec![self.body.expression(self.node)?.edit(text)])
    }

    /// `a ^= b` as `a = value`.
    fn as_assignment(&self, title: &str, value: &str) -> Option<Fix> {
        let text = format!("{} = {value}", self.repeatable(0)?);
        self.body.is_statement(self.node).then_some(exact(title, self.as_call(text)?))
    }

    fn operator(&self) -> Option<Fix> {
        use Precedence::{Postfix, Product, Sum};
        let (name, is_bool) = (self.name, self.scalar == Scalar::Bool);
        match (name, self.operands.len()) {
            ("-", 1) if self.is_matrix() => {
                self.as_operation("Multiply the matrix by -1", &format!("{} * -1", self.operand(0, Product)?))
            }
            ("-", 1) if self.scalar == Scalar::UInt => {
                self.as_operation("Subtract from zero", &format!("0u - {}", self.operand(0, Product)?))
            }
            ("!", 1) if self.scalar.is_integer() => {
                self.as_operation("Compare with zero", &format!("{} == 0", self.operand(0, Sum)?))
            }
            ("^", 2) if is_bool => {
                self.as_operation("Use `!=`", &format!("{} != {}", self.operand(0, Sum)?, self.operand(1, Sum)?))
            }
            ("^=", 2) if is_bool => {
                self.as_assignment("Use `!=`", &format!("{} != {}", self.repeatable(0)?, self.operand(1, Sum)?))
            }
            ("<" | "<=" | ">" | ">=", 2) if is_bool => {
                let ty = self.type_of(Scalar::Int);
                let text = format!("{ty}({}) {name} {ty}({})", self.argument(0)?, self.argument(1)?);
                self.as_operation("Compare the truth values as integers", &text)
            }
            ("%", 2) if self.is_matrix() && self.scalar.is_float() => {
                let ty = self.type_of(self.scalar);
                let whole = |position: usize| match self.body.ir[self.operands[position]].ty == self.ty {
                    true => self.argument(position),
                    false => Some(format!("{ty}({})", self.argument(position)?)),
                };
                Some(exact("Use `fmod`", self.as_call(format!("fmod({}, {})", whole(0)?, whole(1)?))?))
            }
            ("<<" | ">>", 2) if self.is_scalar() => {
                let ty = self.body.ir[self.node].ty.display(self.body.db);
                let text = format!("{ty}({}) {name} {}", self.argument(0)?, self.operand(1, Postfix)?);
                self.as_operation("Shift a vector", &text)
            }
            _ => None,
        }
    }

    fn function(&self) -> Option<Fix> {
        use Precedence::{Postfix, Product};
        let (name, is_integer) = (self.name, self.scalar.is_integer());
        let title = format!("Write `{name}` out");
        match name {
            "dot" if self.is_scalar() => {
                self.as_operation(&title, &format!("{} * {}", self.operand(0, Product)?, self.operand(1, Postfix)?))
            }
            "mad" if is_integer => {
                let [left, right, addend] =
                    [(0, Product), (1, Postfix), (2, Product)].map(|it| self.operand(it.0, it.1));
                self.as_operation(&title, &format!("{} * {} + {}", left?, right?, addend?))
            }
            "select" if self.is_scalar() => {
                let [condition, then, otherwise] = [0, 1, 2].map(|position| self.repeatable(position));
                self.as_operation("Use `?:`", &format!("{} ? {} : {}", condition?, then?, otherwise?))
            }
            "cross" if is_integer => {
                let (left, right) = (self.repeatable(0)?, self.repeatable(1)?);
                self.as_operation(&title, &format!("{left}.yzx * {right}.zxy - {left}.zxy * {right}.yzx"))
            }
            "mul" if is_integer => Some(exact(title, self.as_call(self.integer_product()?)?)),
            "normalize" | "reflect" | "refract" | "faceforward" if self.is_scalar() => {
                // The last argument of `refract` is a ratio.
                let vectors = if name == "refract" { 2 } else { self.operands.len() };
                let widened = |position: usize| match position < vectors {
                    true => Some(format!("{}2({}, 0)", self.scalar.name(), self.argument(position)?)),
                    false => self.argument(position),
                };
                let arguments: Option<Vec<_>> = (0..self.operands.len()).map(widened).collect();
                let edits = self.as_call(format!("{name}({}).x", arguments?.join(", ")))?;
                Some(exact(format!("Call `{name}` with vectors along one axis"), edits))
            }
            "D3DCOLORtoUBYTE4" => {
                Some(exact(title, self.as_call(format!("int4({}.zyxw * 255.001953)", self.operand(0, Postfix)?))?))
            }
            "countbits" if self.scalar.bits() == 64 => {
                let (ty, value) = (self.type_of(Scalar::UInt), self.repeatable(0)?);
                let text = format!("countbits({ty}({value})) + countbits({ty}({value} >> 32))");
                self.as_operation("Count the bits of each half", &text)
            }
            "firstbitlow" if self.scalar.bits() < 32 => {
                let text = format!("firstbitlow({}({}))", self.type_of(Scalar::UInt), self.argument(0)?);
                Some(exact("Find the bit in 32 bits", self.as_call(text)?))
            }
            "acosh" | "asinh" | "atanh" if self.is_matrix() => {
                let (matrix, (rows, _)) = (self.repeatable(0)?, sides(self.ty)?);
                let rows = (0..rows).map(|row| format!("{name}({matrix}[{row}])")).join(", ");
                let edits = self.as_call(format!("{}({rows})", self.type_of(self.scalar)))?;
                Some(exact(format!("Apply `{name}` to each row"), edits))
            }
            "fma" if self.scalar != Scalar::Double => {
                let edits = vec![self.body.callee_name(self.node)?.edit("mad")];
                Some(approximate("Use `mad`", "the product may be rounded before the addition", edits))
            }
            _ => None,
        }
    }

    /// A sum of products for each vector on the left. `dot` of integers would need a feature of the device.
    fn integer_product(&self) -> Option<String> {
        let (body, ir) = (self.body, self.body.ir);
        let (left, right) = (self.repeatable(0)?, self.repeatable(1)?);
        let combined =
            |vector: &str, rows: i64| (0..rows).map(|row| format!("{vector}[{row}] * {right}[{row}]")).join(" + ");
        let parts = match (sides(self.ty), sides(ir[self.operands[1]].ty)) {
            (None, Some((rows, _))) => combined(&left, rows),
            (Some((rows, inner)), _) => (0..rows).map(|row| combined(&format!("{left}[{row}]"), inner)).join(", "),
            (None, None) => return None,
        };
        Some(format!("{}({parts})", ir[self.node].ty.display(body.db)))
    }

    /// Converts the first argument to a type that the target takes there, and the result back.
    fn in_another_type(&self) -> Option<Fix> {
        let name = self.name;
        let moves = MOVES.iter().any(|beginning| name.starts_with(beginning));
        let is_derivative = name.starts_with("ddx") || name.starts_with("ddy");
        let (other, is_exact) = match self.scalar {
            Scalar::Bool if moves => (Scalar::UInt, true),
            // The difference of two halves is rounded once either way.
            Scalar::Half if moves || is_derivative || name.ends_with("Min") || name.ends_with("Max") => {
                (Scalar::Float, true)
            }
            Scalar::Half if name.starts_with("Wave") || name.starts_with("fwidth") => (Scalar::Float, false),
            Scalar::Double if is_derivative || name.starts_with("fwidth") => (Scalar::Float, false),
            Scalar::Int if name.starts_with("WaveActiveBit") => (Scalar::UInt, true),
            scalar if scalar.is_integer() && scalar.bits() < 32 && moves => (Scalar::Int, true),
            _ => return None,
        };
        let (body, wide) = (self.body, self.type_of(other));
        if body.ir[self.node].ty != self.ty {
            return None;
        }
        let (call, argument) = (body.expression(self.node)?, body.expression(self.operands[0])?);
        let inner = call.replacing(argument, &format!("{wide}({})", self.argument(0)?));
        let edits = self.as_call(format!("{}({inner})", self.type_of(self.scalar)))?;
        let action = format!("Call `{name}` with `{}`", other.name());
        Some(if is_exact { exact(action, edits) } else { approximate(&action, "it is rounded differently", edits) })
    }
}

/// The rows and columns of a matrix.
fn sides(ty: Ty) -> Option<(i64, i64)> {
    let Shape::Matrix { rows, columns, .. } = ty.shape().1 else { return None };
    rows.as_int().zip(columns.as_int())
}
