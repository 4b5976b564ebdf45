//! The checks take lane `n` of a wave to be the thread whose id leaves the remainder `n`, as it is in a
//! one-dimensional group on every driver tried.

use super::{SCRAMBLE, compute, each_result, proof, scramble};
use crate::proof::Proof;

const SHUFFLES: &[&str] = &["GroupNonUniform", "GroupNonUniformShuffle", "GroupNonUniformBallot"];
const EVERY_GPU: &str = "spirv glsl hlsl metal wgsl cuda";

/// Names in Slang, and the same operation here with its identity.
type Operation = (&'static str, fn(u32, u32) -> u32, u32);
const SUM: Operation = ("Sum", u32::wrapping_add, 0);
const PRODUCT: Operation = ("Product", u32::wrapping_mul, 1);
const AND: Operation = ("BitAnd", |a, b| a & b, !0);
const OR: Operation = ("BitOr", |a, b| a | b, 0);
const XOR: Operation = ("BitXor", |a, b| a ^ b, 0);
const MIN: Operation = ("Min", u32::min, !0);
const MAX: Operation = ("Max", u32::max, 0);

pub(super) fn all() -> Vec<Proof> {
    let rotate = ["GroupNonUniformRotateKHR", "spvGroupNonUniformRotateKHR"];
    let quad = ["GroupNonUniformQuad", "spvGroupNonUniformQuad"];
    let mut proofs = vec![
        matching(),
        whole_wave(),
        read("WaveRotate", ", 3", rotate, EVERY_GPU, |id, lanes| id - id % lanes + (id + 3) % lanes),
        read("WaveClusteredRotate", ", 3, 4", rotate, EVERY_GPU, |id, _| id - id % 4 + (id + 3) % 4),
        read("QuadReadAcrossX", "", quad, "spirv glsl", |id, _| id ^ 1),
        read("QuadReadAcrossY", "", quad, "spirv", |id, _| id ^ 2),
        read("QuadReadAcrossDiagonal", "", quad, "spirv", |id, _| id ^ 3),
        read("QuadReadLaneAt", ", 2", quad, "spirv", |id, _| id & !3 | 2),
        vote("QuadAny", "scramble(id) % 5 == 0", |id| (0..4).any(|lane| scramble(id & !3 | lane).is_multiple_of(5))),
        vote("QuadAll", "scramble(id) % 5 != 0", |id| (0..4).all(|lane| !scramble(id & !3 | lane).is_multiple_of(5))),
        vector_sum(),
        single_lane(),
    ];
    proofs.extend([SUM, PRODUCT, AND, OR, XOR, MIN, MAX].map(|it| reduction("WaveActive", it, |_, _| true)));
    proofs.push(reduction("WavePrefix", SUM, |other, own| other < own));
    proofs.push(reduction("WaveMulti", MAX, |other, own| other % 3 == own % 3));
    proofs.extend(
        [SUM, AND].map(|it| reduction("WaveMultiPrefix", it, |other, own| other % 3 == own % 3 && other < own)),
    );
    proofs.push(reduction("WaveMultiPrefixInclusive", SUM, |other, own| other % 3 == own % 3 && other <= own));
    proofs
}

fn wave(name: &str, title: &'static str, [avoids, label]: [&'static str; 2], targets: &str, body: &str) -> Proof {
    Proof {
        device: SHUFFLES.to_vec(),
        avoids: Some(avoids),
        restored_by: Some(label),
        checks_original: true,
        ..proof(name, title, targets, compute(SCRAMBLE, body))
    }
}

/// The threads of `id`'s wave that pass `if (id % 5 != 1)`.
fn active(id: u32, lanes: u32) -> impl Iterator<Item = u32> {
    (id - id % lanes..).take(lanes as usize).filter(|other| other % 5 != 1)
}

const PARTITIONED: [&str; 2] = ["GroupNonUniformPartitionedNV", "spvGroupNonUniformPartitionedNV"];
const ARITHMETIC: [&str; 2] = ["GroupNonUniformArithmetic", "spvGroupNonUniformArithmetic"];

fn matching() -> Proof {
    let body = "if (id % 5 != 1)\n        results[id] = $0WaveMatch(scramble(id) % 3).x;";
    let check = each_result(|id, lanes| {
        let same = active(id, lanes).filter(|&other| scramble(other) % 3 == scramble(id) % 3);
        if id % 5 == 1 { 0 } else { same.filter_map(|other| 1u32.checked_shl(other % lanes)).sum() }
    });
    Proof { check, ..wave("WaveMatch", "shuffles", PARTITIONED, "spirv glsl hlsl metal cuda", body) }
}

/// WGSL takes a wave operation only where every lane reaches it.
fn whole_wave() -> Proof {
    let body = "uint4 same = $0WaveMatch(id % 3);\n    results[id] = $0WaveMultiPrefixSum(id, same) + $0WaveMultiMax(id, same);";
    let check = each_result(|id, lanes| {
        let same = || (id - id % lanes..).take(lanes as usize).filter(|other| other % 3 == id % 3);
        same().filter(|other| *other < id).sum::<u32>() + same().max().unwrap_or(id)
    });
    Proof { check, ..wave("WaveMatch-whole-wave", "shuffles", PARTITIONED, "spirv glsl metal wgsl", body) }
}

fn read(name: &str, more: &str, native: [&'static str; 2], targets: &str, source: fn(u32, u32) -> u32) -> Proof {
    let body = format!("results[id] = 1 + $0{name}(scramble(id){more});");
    let check = each_result(move |id, lanes| scramble(source(id, lanes)).wrapping_add(1));
    Proof { check, ..wave(name, "a shuffle", native, targets, &body) }
}

fn vote(name: &str, condition: &str, expected: fn(u32) -> bool) -> Proof {
    let body = format!("results[id] = $0{name}({condition}) ? 1 : 0;");
    Proof {
        device: vec!["GroupNonUniform", "GroupNonUniformQuad"],
        check: each_result(move |id, _| expected(id).into()),
        // The native form sets an execution mode that only fragment shaders may have.
        checks_original: false,
        ..wave(name, "across the quad", ["QuadControlKHR", "spvQuadControlKHR"], EVERY_GPU, &body)
    }
}

/// In divergent control flow. A mask groups the threads by `id % 3`.
fn reduction(family: &str, (operation, combine, identity): Operation, counts: fn(u32, u32) -> bool) -> Proof {
    let name = format!("{family}{operation}");
    let has_mask = family.starts_with("WaveMulti");
    let mask = "uint4 groups[] = { WaveActiveBallot(id % 3 == 0), WaveActiveBallot(id % 3 == 1), WaveActiveBallot(id % 3 == 2) };";
    let (mask, argument) = if has_mask { (mask, ", groups[id % 3]") } else { ("", "") };
    let body = format!(
        "if (id % 5 != 1)\n    {{\n        {mask}\n        results[id] = $0{name}(scramble(id) | 1{argument});\n    }}"
    );
    let check = each_result(move |id, lanes| {
        let values = active(id, lanes).filter(|&other| counts(other, id)).map(|other| scramble(other) | 1);
        if id % 5 == 1 { 0 } else { values.fold(identity, combine) }
    });
    let (native, targets) = if has_mask { (PARTITIONED, "spirv glsl metal") } else { (ARITHMETIC, "spirv") };
    Proof { check, ..wave(&name, "shuffles", native, targets, &body) }
}

fn vector_sum() -> Proof {
    let body = "float2 sum = $0WaveActiveSum(float2(id % 7, 0.5));\n    results[id] = uint(sum.x + sum.y) + $0WaveActiveSum(1u);";
    let check =
        each_result(|id, lanes| (0..lanes).map(|lane| (id - id % lanes + lane) % 7).sum::<u32>() + lanes / 2 + lanes);
    Proof { check, ..wave("WaveActiveSum-overloads", "shuffles", ARITHMETIC, EVERY_GPU, body) }
}

fn single_lane() -> Proof {
    let body = "if ($0WaveIsFirstLane() && $0WaveActiveAnyTrue(id > 2) && $0WaveActiveAllEqual(id))
        results[$0WaveGetLaneIndex()] = $0WaveActiveSum(id) + $0WavePrefixProduct(id) + $0WaveGetLaneCount()
            + $0WaveReadLaneAt(id, 0) + $0WaveActiveBallot(true).x + $0WaveActiveCountBits(true);";
    proof("wave-of-one-lane", "one lane", "cpp cuda hlsl", compute("", body))
}
