//! Arithmetic, and the stand-ins for `abort`, `printf` and the clock.

use anyhow::ensure;

use super::{SCRAMBLE, compute, each_result, proof, scramble};
use crate::proof::Proof;
use crate::vulkan::THREADS;

const EVERY_TARGET: &str = "spirv glsl hlsl metal wgsl cuda cpp";

pub(super) fn all() -> Vec<Proof> {
    vec![
        packed_dot("dot4add_u8packed", "uint", i32::from),
        packed_dot("dot4add_i8packed", "int", |byte| i32::from(byte as i8)),
        in_float(),
        Proof { check: each_result(|id, _| if id % 3 == 0 { 1 } else { 2 }), ..abort("abort-return", "`return`") },
        Proof {
            // The flag's buffer takes the first free binding, which is that of `cells`.
            check: Some(Box::new(|outcome| {
                ensure!(outcome.cells[..2] == [1, 0] && outcome.results[..2] == [1, 2], "no flag, or no return");
                Ok(())
            })),
            ..abort("abort-flag", "a flag")
        },
        Proof {
            avoids: Some("ShaderClockKHR"),
            restored_by: Some("spvShaderClockKHR"),
            check: each_result(|_, _| 7),
            ..proof(
                "clock",
                "zero",
                EVERY_TARGET,
                compute("", "results[id] = 7 + $0getRealtimeClock().y + $0getRealtimeClockLow();"),
            )
        },
        proof(
            "fine-derivatives",
            "the plain derivative",
            "spirv glsl hlsl metal wgsl",
            "[shader(\"fragment\")]\nfloat4 run(float2 uv : UV) : SV_Target { return $0ddx_fine(uv).xyxy + $0fwidth_coarse(uv.x); }\n"
                .to_owned(),
        ),
        proof(
            "printf",
            "nothing",
            "wgsl cpp hlsl metal cuda",
            compute("", "$0printf(\"%u\\n\", results[id]++);\n    $0printf(\"done\");"),
        ),
    ]
}

fn packed_dot(name: &str, integer: &str, widen: fn(u8) -> i32) -> Proof {
    let body = format!("results[id] = uint($0{name}(scramble(id), scramble(id + 77), {integer}(id)));");
    let check = each_result(move |id, _| {
        let pairs = scramble(id).to_le_bytes().into_iter().zip(scramble(id + 77).to_le_bytes());
        id.wrapping_add_signed(pairs.map(|(left, right)| widen(left) * widen(right)).sum())
    });
    Proof {
        avoids: Some("DotProductInput4x8BitPacked"),
        restored_by: Some("spirv_1_6"),
        check,
        checks_original: true,
        ..proof(name, "shifts", "spirv glsl hlsl metal wgsl cuda", compute(SCRAMBLE, &body))
    }
}

/// Within the error that Vulkan allows `sin` of a `float`.
fn in_float() -> Proof {
    let body = "double x = double(id) / 4096.0l;\n    results[id] = asuint(float($0sin(x) + $0pow(double2(x + 1.0l), double2(2.0l)).y));";
    Proof {
        device: vec!["Float64"],
        check: Some(Box::new(|outcome| {
            for (id, &bits) in (0..THREADS).zip(&outcome.results) {
                let (x, actual) = (f64::from(id) / 4096.0, f64::from(f32::from_bits(bits)));
                ensure!((actual - x.sin() - (x + 1.0).powi(2)).abs() < 1.0 / 2048.0, "thread {id} gives {actual}");
            }
            Ok(())
        })),
        ..proof("double-functions", "`float` form", "spirv glsl hlsl cuda cpp", compute("", body))
    }
}

/// glslang does not know the GLSL extension that the native path uses, so GLSL is left out.
fn abort(name: &str, title: &'static str) -> Proof {
    let body = "if (id % 3 == 0)\n        $0abort(\"thread %u, turn %u\", id, results[id]++);\n    results[id] += 2;";
    Proof {
        avoids: Some("AbortKHR"),
        restored_by: Some("spvAbort"),
        ..proof(name, title, "spirv hlsl metal wgsl cuda cpp", compute("", body))
    }
}
