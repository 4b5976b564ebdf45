//! Ports of statements and expressions.

use super::{fragment, port};
use crate::port::Port;
use crate::proofs::{SCRAMBLE, compute};

const GRAPHICS: &str = "spirv glsl hlsl metal wgsl";
const KERNELS: &str = "spirv glsl hlsl metal wgsl cuda";
/// A coordinate that is scaled by 32 reads the second level, and each texel of each level has its own value.
const TEXTURES: &str = "\
[[vk::binding(2)]] Texture2D<float4> colours;
[[vk::binding(3)]] SamplerState nearest;";
const COMBINED: &str = "[[vk::binding(7)]] Sampler2D<float4> combined;";
const IMAGE: &str = "[[vk::binding(6)]] [format(\"rgba32f\")] RWTexture2D<float4> image;";
const SHARED: &str = "groupshared uint sums[64];";

pub(super) fn all() -> Vec<Port> {
    [fragments(), derivatives(), overloads(), atomics(), barriers(), arithmetic(), formulas(), others()]
        .into_iter()
        .flatten()
        .collect()
}

fn fragments() -> Vec<Port> {
    let body = "clip(uv.x - 0.25);
    if (cell % 3 == 0)
        clip(uv - float2(0.5, 0.125));
    else
        uv = uv.yx;
    clip(cell == 7 ? -1 : 1);
    if (cell == 20) { clip(-1); }
    return float4(uv, 1, 1);";
    vec![port("clip", "`discard`", GRAPHICS, fragment("", body))]
}

fn derivatives() -> Vec<Port> {
    let sampled = |name, title, body| port(name, title, GRAPHICS, fragment(TEXTURES, body));
    let helper = "float4 blurred(float2 at)
{
    float4 sum = 0;
    for (int x = -1; x <= 1; x++)
        sum += colours.Sample(nearest, at + float2(x, 0) / 2);
    return sum;
}";
    vec![
        sampled(
            "hoisted-declarations",
            "Compute `texel` before",
            "uv *= 32;
    if (cell % 3 == 0)
    {
        float2 moved = uv + 0.25;
        uint turn = cell + 1;
        float4 texel = colours.Sample(nearest, moved);
        texel.y += turn;
        return texel;
    }
    return -1;",
        ),
        sampled(
            "hoisted-expressions",
            "Compute `coloursSample` before",
            "if (cell % 5 == 0)
        return 3;
    float edge = cell % 3 == 0 ? fwidth(uv.x * uv.y) : 0.5;
    return cell % 2 == 0 ? colours.SampleBias(nearest, uv * 16, 1.0) + edge : ddx(uv * uv).xyxy;",
        ),
        sampled(
            "gradients",
            "`SampleGrad`",
            "float4 sum = 0;
    uv *= 32;
    for (uint tap = 0; tap < cell % 4; tap++)
    {
        float2 at = uv + tap * 0.5;
        sum += colours.Sample(nearest, at, int2(1, 0)) + 2 * colours.Sample(nearest, uv - float2(0, tap) / 2);
    }
    return sum;",
        ),
        port(
            "hoisted-call",
            "Compute `blurredResult` before",
            GRAPHICS,
            fragment(
                &format!("{TEXTURES}\n{helper}"),
                "if (cell % 3 != 0)\n        return blurred(uv * 32);\n    return 1;",
            ),
        ),
    ]
}

fn overloads() -> Vec<Port> {
    let loads = "uint status;
    int3 at = int3(cell % 3, cell % 2, 0);
    return colours.Load(at, int2(1, 2), status) + 3 * colours.Load(at, int2(0, 0))
        + 5 * colours.Sample(nearest, uv * 32, int2(1, 0), 0.0);";
    let sizes = "uint2 size;
    uint levels;
    combined.GetDimensions(1, size.x, size.y, levels);
    return combined.Load(int3(cell % 4, 1, 0)) + float4(size, levels, 0) + combined.Sample(uv);";
    let gather = "return colours.GatherRed(nearest, uv, int2(0, 1), int2(1, 0), int2(2, 1), int2(-1, 2));";
    let depths = "[[vk::binding(4)]] Texture2D<float> depths;\n[[vk::binding(5)]] SamplerComparisonState less;";
    vec![
        // lavapipe crashes when asked for the residency of a texture that is not sparse.
        Port {
            reference: Some(fragment(TEXTURES, &loads.replace(", status)", ")"))),
            ..port("overloads", "overload of `Load`", GRAPHICS, fragment(TEXTURES, loads))
        },
        port("combined-sampler", "sampler's texture", "spirv hlsl metal wgsl", fragment(COMBINED, sizes)),
        port("combined-sampler-with-glsl", "Emulate `GetDimensions`", GRAPHICS, fragment(COMBINED, sizes)),
        port(
            "combined-offset",
            "no bias",
            GRAPHICS,
            fragment(COMBINED, "return combined.Sample(uv * 32, int2(1, 0));"),
        ),
        port("four-offsets", "each offset", "spirv glsl hlsl", fragment(TEXTURES, gather)),
        port(
            "depth-texture",
            "`DepthTexture2D`",
            GRAPHICS,
            fragment(depths, "return depths.SampleCmp(less, uv, 0.4);"),
        ),
    ]
}

fn atomics() -> Vec<Port> {
    let declarations = format!(
        "{SCRAMBLE}
struct Totals {{ uint count; int least[2]; uint own; }};
[[vk::binding(0)]] RWStructuredBuffer<Totals> cells;
groupshared uint arrived;"
    );
    let typed = "if (id % 64 == 0)
        arrived = 5;
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(arrived, id % 3);
    InterlockedAdd(cells[0].count, 2);
    InterlockedMin(cells[0].least[id % 2], int(scramble(id)));
    InterlockedXor(cells[1].count, scramble(id));
    cells[id].own = id;
    cells[id].own += cells[id].own / 2;
    ++cells[id].own;
    uint old;
    InterlockedExchange(cells[id].own, (id + 1) * 7, old);
    GroupMemoryBarrierWithGroupSync();
    results[id] = arrived * 10000 + old;";
    let raw = "uint old;
    cells.Store(16 + id * 4, id);
    cells.InterlockedAdd(4, id);
    cells.InterlockedMax(16 + id * 4, 100u, old);
    results[id] = old + cells.Load((id + 4) * 4);";
    let buffer = "[[vk::binding(0)]] RWByteAddressBuffer cells;";
    vec![
        port("atomics", "`arrived` with `Atomic`", "spirv glsl hlsl wgsl cuda", compute(&declarations, typed)),
        port("atomics-of-bytes", "`cells` with `Atomic`", "spirv glsl wgsl", compute(buffer, raw)),
    ]
}

/// The originals are undefined. lavapipe runs them as GPUs do, as long as some thread of each wave reaches the barriers.
fn barriers() -> Vec<Port> {
    let early = "uint lane = id % 64 / 2;
    if (id % 4 == 3 || id % 64 == 1)
        return;
    uint own = results[id] + id;
    if (id % 2 == 1)
        return;
    results[id] = 1;
    sums[lane] = own;
    uint stride = 16;
    while (stride > 0)
    {
        GroupMemoryBarrierWithGroupSync();
        if (lane < stride)
            sums[lane] += sums[lane + stride];
        stride /= 2;
    }
    GroupMemoryBarrierWithGroupSync();
    results[id] += sums[0] + own;";
    let branch = "uint lane = id % 64 / 2, seen = 9;
    if (id % 2 == 0)
    {
        uint own = id * 3;
        sums[lane] = own;
        GroupMemoryBarrierWithGroupSync();
        seen = sums[31 - lane] + own;
    }
    results[id] = seen;";
    vec![
        port("early-return", "Return only after", KERNELS, compute(SHARED, early)),
        port("barrier-in-branch", "Split the branch", KERNELS, compute(SHARED, branch)),
    ]
}

/// Each value is computed from `a` and `b`, which are `int3`.
fn value(name: &'static str, title: &'static str, targets: &str, value: &str, by_hand: Option<&str>) -> Port {
    let shader = |value: &str| {
        let body = format!(
            "int3 a = int3(id % 7, id % 5, id % 3) - 2, b = int3(id % 4, id % 11, id % 2) - 1;\n    results[id] = uint({value});"
        );
        compute(SCRAMBLE, &body)
    };
    Port { reference: by_hand.map(shader), ..port(name, title, targets, shader(value)) }
}

fn arithmetic() -> Vec<Port> {
    let same = |name, title, text| value(name, title, KERNELS, text, None);
    let by_hand = |name, title, text, other| value(name, title, KERNELS, text, Some(other));
    let on = |name, title, targets, text| value(name, title, targets, text, None);
    vec![
        same("negated-uint", "from zero", "3 * -id + (id & -(id + 1))"),
        same("bool-xor", "`!=`", "(a.x > 0) ^ (b.y > 3) && a.y > 0"),
        by_hand("bool-order", "as integers", "(a.x > 0) < (b.y > 3)", "a.x <= 0 && b.y > 3"),
        same("negated-matrix", "by -1", "100 + (-float2x2(a.xy, b.xy))[id % 2][1]"),
        on("matrix-remainder", "`fmod`", GRAPHICS, "(float2x2(a.xy + 9, b.xy + 9) % float2x2(2, 3, 4, 5))[id % 2][1]"),
        on("scalar-dot", "`dot` out", GRAPHICS, "200 / (50 + dot(float(a.x) + 1, float(b.y)))"),
        on("scalar-reflect", "one axis", GRAPHICS, "20 + reflect(float(a.x), 1.0) + normalize(b.y + 0.5)"),
        by_hand("integer-mad", "`mad` out", "2 * mad(a.x + 1, b.y - 2, a.z)", "2 * ((a.x + 1) * (b.y - 2) + a.z)"),
        by_hand("integer-cross", "`cross` out", "cross(a, b).y", "a.z * b.x - a.x * b.z"),
        by_hand("integer-not", "with zero", "(!a).y", "a.y == 0"),
        on(
            "integer-product",
            "`mul` out",
            GRAPHICS,
            "mul(int2x3(a, b), a).y + mul(a.xy, int2x3(a, b)).z + mul(int2x2(a.xy, b.xy), int2x3(b, a))[1][2]",
        ),
        on(
            "matrix-select",
            "`?:`",
            GRAPHICS,
            "9 + select(id % 3 == 0, float2x2(a.xy, b.xy), float2x2(b.xy, a.xy))[id % 2][1]",
        ),
        on("vector-range", "Swap", GRAPHICS, "int(all(a > -2 && a < 3)) + 2 * int(any(or((b >= 7), b < 0)))"),
        on("packed-colour", "`D3DCOLORtoUBYTE4` out", GRAPHICS, "D3DCOLORtoUBYTE4(float4(a + 2, 1) / 7).z"),
        on("vector-shift", "Shift a vector", "spirv glsl hlsl", "(id << uint2(b.xy + 1)).y"),
        value(
            "narrow-firstbitlow",
            "in 32 bits",
            "spirv glsl hlsl cuda",
            "firstbitlow(uint16_t(id << 6))",
            Some("firstbitlow(id << 6 & 0xFFFF)"),
        ),
        on("matrix-asinh", "each row", "spirv hlsl", "1000 * asinh(float2x2(a.xy + 2, b.xy + 1))[id % 2][1]"),
        on("wave-of-bool", "with `uint`", "spirv hlsl wgsl", "WaveReadLaneFirst(id / 64 % 3 == 1)"),
        on("wave-of-half", "with `float`", "spirv hlsl wgsl", "WaveReadLaneFirst(half(id / 64))"),
        on("wave-of-signed-bits", "with `uint`", "spirv hlsl", "WaveActiveBitOr(int(id) - 900 & -3)"),
        Port {
            reference: Some(fragment("", "return half(ddx(float(half(uv.x * uv.y))));")),
            ..port("half-derivative", "with `float`", "spirv hlsl wgsl", fragment("", "return ddx(half(uv.x * uv.y));"))
        },
    ]
}

/// These fallbacks are taken on wgsl and not on SPIR-V, so it is Dawn's run that is compared with the built-in.
fn formulas() -> Vec<Port> {
    let formula = |name, text| value(name, "its formula", GRAPHICS, text, None);
    let on_waves = |name, text| value(name, "its formula", "spirv hlsl metal wgsl", text, None);
    vec![
        formula(
            "three-operands",
            "1000 + max3(a.x, a.y, b.y) + 10 * min3(a, b, a.zxy).y + 100 * median3(a.x, b.y, a.z)",
        ),
        formula(
            "float-extremes",
            "1000 + fmax(a.x, b.y + 0.0) + 10 * fmin3(a.x, 0.5, b.x) + 100 * fmedian3(a.x, 1.5, b.y)",
        ),
        formula("fdim", "fdim(float3(a), float3(b)).x + 10 * fdim(float(b.y), 2.0)"),
        formula("rint", "20 + rint(b.y * 0.5) + 100 * rint(a.x * 0.25 + 1.0)"),
        formula("lit", "dot(lit(a.x, b.y > 3 ? 1.0 : 0.0, 3.0), float4(1, 10, 100, 1000))"),
        value(
            "dst",
            "its formula",
            GRAPHICS,
            "500 + dot(dst(float4(a, 5), float4(b, 7)), 1)",
            Some("508 + a.y * b.y + a.z"),
        ),
        on_waves("wave-counts", "WaveActiveCountBits(a.x > 0) + 100 * WavePrefixCountBits(b.y > 2)"),
        on_waves("wave-equality", "int(WaveActiveAllEqual(id / 64)) + 2 * int(WaveActiveAllEqual(id / 64 % 2 * id))"),
    ]
}

fn others() -> Vec<Port> {
    let stores = "uint2 size;
    image.GetDimensions(size.x, size.y);
    image[int2(id % size.x, id / size.x)] = float4(id, size, 1);";
    let parts = "uint2 at = uint2(id % 64, id / 64);
    image[at] = id;
    image[at].y = 3;
    if (id % 2 == 0)
        image[at].zw += 0.5;";
    let switch = "switch (id % 3 == 1) { case true: results[id] = 4; break; case false: results[id] = id; break; }";
    let flags =
        "struct Cell { uint count; bool isOdd; bool2 ends; };\n[[vk::binding(0)]] RWStructuredBuffer<Cell> cells;";
    let tests = "cells[id].isOdd = id % 2 == 1;
    cells[id].ends = bool2(id % 3 == 0, true);
    bool both = cells[id].isOdd && cells[id].ends.x;
    if (cells[id].isOdd)
        cells[id].count = 7;
    results[id] = int(both) + 2 * int(!cells[id].isOdd) + (all(cells[id].ends) ? 4 : 8);";
    vec![
        port("write-only-texture", "write-only", KERNELS, compute(IMAGE, stores)),
        port("part-of-a-texel", "whole texel", "spirv hlsl metal cuda", compute(IMAGE, parts)),
        Port {
            reference: Some(compute("", "results[id] = id % 3 == 1 ? 4 : id;")),
            ..port("bool-switch", "on an integer", KERNELS, compute("", switch))
        },
        Port {
            reference: Some(compute("", "results[id] = id % 3 == 1 ? 4 : id;")),
            ..port("bool-index", "the index", KERNELS, compute("", "results[id] = uint2(id, 4)[id % 3 == 1];"))
        },
        port(
            "open-unrolling",
            "`[unroll]`",
            "spirv hlsl",
            compute("", "[unroll] for (uint i = id - 1; i <= id + 1; i++) results[id] += i;"),
        ),
        port(
            "part-of-a-row",
            "one by one",
            KERNELS,
            compute(
                "[[vk::binding(0)]] RWStructuredBuffer<float2x4> cells;",
                "if (id < 64)\n        cells[id][1].zx = float2(id, 3);\n    if (id < 32)\n        cells[id][1].xy += 2;",
            ),
        ),
        Port {
            reference: Some(compute("", "results[id] = 10 * id + 3;")),
            ..port(
                "nested-swizzle",
                "one swizzle",
                KERNELS,
                compute(
                    "",
                    "uint4 all = 0;\n    all.wzy.zx = uint2(id, 3);\n    results[id] = 10 * all.y + all.w + all.z;",
                ),
            )
        },
        port("bool-in-a-buffer", "as `uint`", "spirv glsl hlsl wgsl", compute(flags, tests)),
    ]
}
