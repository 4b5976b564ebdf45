//! Packed dot products, and the functions that SPIR-V and GLSL have for `float` but not for `double`.

use capabilities::Target;
use itertools::Itertools;
use semantics::Ty;
use syntax::ast::Scalar;

use super::FixContext;
use super::call::Call;
use super::emulation::Emulation;
use super::plan::Reach;
use crate::finding::Fix;

const TRANSCENDENTALS: &[&str] = &[
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "exp",
    "exp2", "log", "log2", "log10", "pow",
];

pub(super) fn fixes(call: &Call<'_>, context: FixContext<'_>) -> Vec<Fix> {
    let emulation = match call.name {
        _ if !call.is_free() => return Vec::new(),
        "dot4add_u8packed" => packed_dot("uint"),
        "dot4add_i8packed" => packed_dot("int"),
        name if TRANSCENDENTALS.contains(&name) && call.result_element() == Some(Scalar::Double) => in_float(call),
        _ => return Vec::new(),
    };
    emulation.fix(call, context).into_iter().collect()
}

/// Each byte is shifted to the top and back, which extends its sign if `integer` has one.
fn packed_dot(integer: &str) -> Emulation {
    let statements = format!(
        "\
for (uint $shift = 0u; $shift < 32u; $shift += 8u)
    $sum += ({integer}($left << $shift) >> 24) * ({integer}($right << $shift) >> 24);
return $sum;"
    );
    Emulation {
        suffix: "OrShifts",
        means: "shifts and multiplications",
        // Every device that takes SPIR-V 1.6 has the instruction.
        reach: Reach { avoids: Some("DotProductInput4x8BitPacked"), label: Some("spirv_1_6"), ..Reach::default() },
        params: &["left", "right", "sum"],
        statements,
        ..Emulation::default()
    }
}

fn in_float(call: &Call<'_>) -> Emulation {
    let params: &[&str] = if call.name == "atan2" { &["y", "x"] } else { &["x", "y"] };
    let double = call.signature.result;
    let float = Ty::shaped(Ty::scalar(Scalar::Float), double.shape().1);
    let arguments =
        params.iter().take(call.arity()).map(|name| format!("{}(${name})", float.display(call.db))).join(", ");
    Emulation {
        suffix: "OrFloat",
        means: "its `float` form",
        loss: Some("the precision and range of `float`"),
        reach: Reach { mends: &[Target::Glsl, Target::Spirv], ..Reach::default() },
        params,
        statements: format!("return {}({}({arguments}));", double.display(call.db), call.name),
        ..Emulation::default()
    }
}
