//! Atomic additions that a device lacks, built from other atomics.

use capabilities::Target;
use capabilities::vulkan::StorageClass;
use syntax::ast::Scalar;

use super::FixContext;
use super::call::Call;
use super::emulation::Emulation;
use super::paired_half;
use super::plan::Reach;
use crate::finding::Fix;

const SCALAR_HALF: &str = "AtomicFloat16AddEXT";
const PAIRED_HALF: &str = "AtomicFloat16VectorNV";
const STORAGE: Option<StorageClass> = Some(StorageClass::StorageBuffer);

pub(super) fn fixes(call: &Call<'_>, context: FixContext<'_>) -> Vec<Fix> {
    if !call.is_method_of("RWByteAddressBuffer") {
        return plain_float(call).and_then(|emulation| emulation.fix(call, context)).into_iter().collect();
    }
    let emulation = match (call.name, call.arity()) {
        ("InterlockedAddF16", _) => return scalar_half(call, context),
        ("InterlockedAddF16Emulated", _) => half(PAIRED_HALF, None),
        ("InterlockedAddF32", 3) => float("$original = asfloat($found);\nreturn;"),
        ("InterlockedAddF32", _) => float("return;"),
        ("InterlockedAddF64", _) => double(),
        // No pair of additions can report the old value.
        ("InterlockedAdd64" | "InterlockedAddI64", 2) => wide_integer(),
        _ => return Vec::new(),
    };
    emulation.fix(call, context).into_iter().collect()
}

/// The paired atomic where devices have that, and the loop where they have neither kind.
fn scalar_half(call: &Call<'_>, context: FixContext<'_>) -> Vec<Fix> {
    let paired = Reach { avoids: Some(SCALAR_HALF), needs: &[PAIRED_HALF], storage: STORAGE, ..Reach::default() };
    let mut fixes = match paired.plan(context) {
        Some(_) => paired_half::fixes(call),
        None => Vec::new(),
    };
    let is_settled = !fixes.is_empty()
        && !context.build.targets.is_empty()
        && context.build.targets.iter().all(|request| match request.target {
            Target::Spirv => request.device.is_some(),
            target => call.requires().is_available_on(target),
        });
    if !is_settled {
        fixes.extend(half(SCALAR_HALF, Some("spvAtomicFloat16AddEXT")).fix(call, context));
    }
    fixes
}

fn exchange_loop(reach: Reach, statements: String) -> Emulation {
    Emulation {
        suffix: "OrLoop",
        means: "a compare-exchange loop",
        loops_on_exchange: true,
        reach: Reach { storage: STORAGE, ..reach },
        params: &["address", "value", "original"],
        statements,
        ..Emulation::default()
    }
}

/// The sum is taken in `half`, so that packing it does not round again.
fn half(avoids: &'static str, label: Option<&'static str>) -> Emulation {
    let statements = "\
uint $word = $address & ~3u;
uint $shift = ($address & 2u) * 8u;
uint $found = Load($word);
uint $expected;
do
{
    $expected = $found;
    $original = half(unpackHalf2x16ToFloat($expected >> $shift).x);
    uint $sum = packHalf2x16(float2(float($original + $value), 0.0));
    InterlockedCompareExchange($word, $expected, ($expected & ~(0xFFFFu << $shift)) | ($sum << $shift), $found);
} while ($found != $expected);
return;";
    let reach = Reach { mends: &[Target::Glsl, Target::Metal], avoids: Some(avoids), label, ..Reach::default() };
    exchange_loop(reach, statements.to_owned())
}

fn float_addition() -> Reach {
    Reach { avoids: Some("AtomicFloat32AddEXT"), label: Some("spvAtomicFloat32AddEXT"), ..Reach::default() }
}

fn float(ending: &str) -> Emulation {
    let statements = format!(
        "\
uint $found = Load($address);
uint $expected;
do
{{
    $expected = $found;
    InterlockedCompareExchange($address, $expected, asuint(asfloat($expected) + $value), $found);
}} while ($found != $expected);
{ending}"
    );
    exchange_loop(float_addition(), statements)
}

fn double() -> Emulation {
    let statements = "\
uint64_t $found = Load<uint64_t>($address);
uint64_t $expected;
do
{
    $expected = $found;
    $original = bit_cast<double>($expected);
    InterlockedCompareExchangeU64($address, $expected, bit_cast<uint64_t>($original + $value), $found);
} while ($found != $expected);
return;";
    let reach = Reach {
        mends: &[Target::Hlsl, Target::Glsl],
        avoids: Some("AtomicFloat64AddEXT"),
        label: Some("spvAtomicFloat64AddEXT"),
        needs: &["Int64", "Int64Atomics"],
        ..Reach::default()
    };
    exchange_loop(reach, statements.to_owned())
}

fn wide_integer() -> Emulation {
    let statements = "\
uint $low = uint($value);
uint $before;
InterlockedAdd($address, $low, $before);
uint $carry = $before + $low < $low ? 1u : 0u;
InterlockedAdd($address + 4u, uint($value >> 32) + $carry, $before);
return;";
    Emulation {
        suffix: "OrCarry",
        means: "two 32-bit additions",
        loss: Some("the total is right, but a concurrent read may see half of an addition"),
        reach: Reach {
            mends: &[Target::Metal],
            avoids: Some("Int64Atomics"),
            label: Some("spvInt64Atomics"),
            storage: STORAGE,
            ..Reach::default()
        },
        params: &["address", "value"],
        statements: statements.to_owned(),
        ..Emulation::default()
    }
}

/// SPIR-V can exchange a `float` but not compare-exchange it. So a thread takes the total out, puts its sum in, and
/// starts again with whatever another thread put there meanwhile.
fn plain_float(call: &Call<'_>) -> Option<Emulation> {
    let is_addition = call.name == "InterlockedAdd" && call.is_free() && call.arity() == 2;
    if !is_addition || call.signature.params[1].ty.as_scalar() != Some(Scalar::Float) {
        return None;
    }
    let storage = call.storage_of(*call.arguments().first()?)?;
    let is_shared = storage == StorageClass::Workgroup;
    let statements = "\
float $pending = $value;
while ($pending != 0.0)
{
    float $total;
    InterlockedExchange($cell, 0.0, $total);
    InterlockedExchange($cell, $total + $pending, $pending);
}
return;";
    Some(Emulation {
        suffix: "OrExchange",
        means: "a loop of exchanges",
        loss: Some("the total is right, but a concurrent read may see only a part of it"),
        reach: Reach {
            feature: Some(if is_shared { "shaderSharedFloat32Atomics" } else { "shaderBufferFloat32Atomics" }),
            storage: Some(storage),
            ..float_addition()
        },
        params: &["cell", "value"],
        statements: statements.to_owned(),
        ..Emulation::default()
    })
}
