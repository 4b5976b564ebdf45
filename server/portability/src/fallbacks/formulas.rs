//! Built-ins that some targets lack, though a short formula of others gives the same.

use capabilities::Target::{self, Cpp, Cuda, Glsl, Metal, Spirv, Wgsl};
use syntax::ast::Scalar;

use super::FixContext;
use super::call::Call;
use super::emulation::Emulation;
use super::plan::Reach;
use crate::finding::Fix;

pub(super) fn fixes(call: &Call<'_>, context: FixContext<'_>) -> Vec<Fix> {
    if !call.is_free() || call.result_element().is_none() {
        return Vec::new();
    }
    let emulation = arithmetic(call).or_else(|| derivative(call.name)).or_else(|| vote(call));
    Vec::from_iter(emulation.and_then(|emulation| emulation.fix(call, context)))
}

fn formula(mends: &'static [Target], value: &str) -> Emulation {
    Emulation {
        suffix: "OrFormula",
        means: "its formula",
        reach: Reach { mends, ..Reach::default() },
        params: &["x", "y", "z"],
        statements: format!("return {value};"),
        ..Emulation::default()
    }
}

fn arithmetic(call: &Call<'_>) -> Option<Emulation> {
    let ty = call.signature.result.display(call.db);
    Some(match call.name {
        "fmin" => formula(&[Wgsl], "min($x, $y)"),
        "fmax" => formula(&[Wgsl], "max($x, $y)"),
        "min3" | "fmin3" => formula(&[Wgsl], "min(min($x, $y), $z)"),
        "max3" | "fmax3" => formula(&[Wgsl], "max(max($x, $y), $z)"),
        "median3" | "fmedian3" => formula(&[Wgsl], "max(min($x, $y), min(max($x, $y), $z))"),
        "fdim" => formula(&[Wgsl], &format!("max($x - $y, {ty}(0))")),
        // WGSL rounds a half to the even neighbour.
        "rint" => formula(&[Wgsl], "round($x)"),
        "lit" => formula(&[Wgsl], "float4(1.0, max($x, 0.0), $x < 0.0 || $y <= 0.0 ? 0.0 : pow($y, $z), 1.0)"),
        "dst" => formula(&[Glsl, Spirv, Metal, Wgsl, Cuda, Cpp], &format!("{ty}(1, $x.y * $y.y, $x.z, $y.w)")),
        _ => return None,
    })
}

fn derivative(name: &str) -> Option<Emulation> {
    let plain = name.strip_suffix("_fine").or(name.strip_suffix("_coarse"))?;
    Some(Emulation {
        suffix: "OrPlain",
        means: "the plain derivative",
        loss: Some("the GPU chooses between the fine and the coarse one"),
        ..formula(&[Metal, Wgsl], &format!("{plain}($x)"))
    })
}

fn vote(call: &Call<'_>) -> Option<Emulation> {
    let is_word = call
        .signature
        .params
        .first()?
        .ty
        .as_scalar()
        .is_some_and(|scalar| matches!(scalar, Scalar::Int | Scalar::UInt | Scalar::Float));
    Some(match call.name {
        "WaveActiveCountBits" => formula(&[Wgsl], "WaveActiveSum($x ? 1u : 0u)"),
        "WavePrefixCountBits" => formula(&[Metal, Wgsl], "WavePrefixSum($x ? 1u : 0u)"),
        "WaveActiveAllEqual" if is_word => formula(&[Metal, Wgsl], "WaveActiveAllTrue($x == WaveReadLaneFirst($x))"),
        _ => return None,
    })
}
