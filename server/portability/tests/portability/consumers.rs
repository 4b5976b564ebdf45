//! Compiles shaders with slangc, and hands the output to the program that would consume it.
//!
//! | Target | Consumer |
//! |---|---|
//! | wgsl | Dawn, with every optional feature: the module, then a pipeline |
//! | hlsl | DXC, with validation, at the profile's shader model or else at 6.6 |
//! | spirv, glsl | spirv-val and glslang, for Vulkan 1.3 |
//! | cuda, cpp | NVRTC, for compute shaders, and g++ |
//! | metal | None |

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use capabilities::{Stage, Target};
use dawn::Dawn;
use dxc::Dxc;
use itertools::Itertools;
use nvrtc::Nvrtc;
use portability::TargetRequest;
use semantics::fixture::Fixture;

use crate::support::slangc_in;

/// Its entry point is `run`. No consumer sees code that was left out, so one that writes to `witness` must still do so
/// in the output.
pub(crate) struct Shader {
    pub(crate) text: String,
    pub(crate) stage: Stage,
    pub(crate) request: TargetRequest,
}

/// The output, or what the first program to refuse it said.
pub(crate) type Outcome = Result<Vec<u8>, String>;

pub(crate) fn judge(shaders: &[&Shader]) -> Vec<Outcome> {
    let mut outcomes = generate_all(shaders);
    let sources = |outcomes: &[Outcome], target: Target| -> Vec<(usize, String)> {
        let of_target = (0..shaders.len()).filter(|&index| shaders[index].request.target == target);
        let source = |index: usize| Some((index, String::from_utf8(outcomes[index].clone().ok()?).unwrap()));
        of_target.filter_map(source).collect()
    };

    // These two are slow to start, so each is asked once.
    let (wgsl, hlsl) = (sources(&outcomes, Target::Wgsl), sources(&outcomes, Target::Hlsl));
    let dawn_jobs = wgsl.iter().map(|(index, code)| dawn_job(shaders[*index], code)).collect_vec();
    let dxc_jobs = hlsl.iter().map(|(index, code)| dxc_job(shaders[*index], code)).collect_vec();
    let of_dawn = Dawn::from_env().unwrap().refusals(&dawn_jobs).unwrap();
    let of_dxc = Dxc::from_env().unwrap().refusals(&dxc_jobs).unwrap();
    for ((index, _), refusal) in wgsl.iter().zip_eq(of_dawn).chain(hlsl.iter().zip_eq(of_dxc)) {
        if let Some(refusal) = refusal {
            outcomes[*index] = Err(refusal);
        }
    }
    outcomes
}

fn dawn_job(shader: &Shader, code: &str) -> dawn::Job {
    dawn::Job { pipeline: Some(shader.stage), ..dawn::Job::module(code) }
}

fn dxc_job(shader: &Shader, code: &str) -> dxc::Job {
    let version = shader.request.profile.and_then(|profile| profile.version().name().strip_prefix("sm_6_"));
    let minor_version = version.map_or(6, |minor| minor.parse().unwrap());
    dxc::Job { code: code.to_owned(), entry_point: "run".to_owned(), stage: shader.stage, minor_version }
}

fn generate_all(shaders: &[&Shader]) -> Vec<Outcome> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(shader) = shaders.get(index) else { return done };
            done.push((index, generate(shader)));
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let done: Vec<(usize, Outcome)> = std::thread::scope(|scope| {
        let workers = (0..threads).map(|_| scope.spawn(work)).collect_vec();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    done.into_iter().sorted_by_key(|(index, _)| *index).map(|(_, outcome)| outcome).collect()
}

/// Also asks the consumers that judge one file at a time.
fn generate(shader: &Shader) -> Outcome {
    static NVRTC: LazyLock<Nvrtc> = LazyLock::new(|| Nvrtc::from_env().unwrap());
    let (request, scratch) = (&shader.request, tempfile::tempdir().unwrap());
    let profile = request.profile.iter().map(|profile| format!("-profile {profile}"));
    let flags =
        profile.chain(request.capabilities.iter().map(|capability| format!("-capability {capability}"))).join(" ");
    let flags = format!("-target {} {flags} -entry run -O0 -o out", request.target);
    let folder = scratch.path();
    let (compiles, messages) = slangc_in(folder, &Fixture::new(&shader.text), &flags);
    if !compiles {
        return Err(messages);
    }

    let code = std::fs::read(folder.join("out")).unwrap();
    let text = String::from_utf8_lossy(&code);
    if shader.text.contains("witness") && !text.contains("witness") {
        return Err("the write to `witness` was left out".to_owned());
    }
    let program = |variable| std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"));
    let refusal = match request.target {
        Target::Spirv => complaint(folder, &program("SPIRV_VAL"), "--target-env vulkan1.3"),
        Target::Glsl => {
            let flags = format!("-V --target-env vulkan1.3 -S {}", glsl_stage(shader.stage));
            complaint(folder, &program("GLSLANG"), &flags)
        }
        Target::Cpp => complaint(folder, "g++", "-std=c++17 -fsyntax-only -x c++"),
        Target::Cuda if Nvrtc::judges(shader.stage) => NVRTC.refusal(&text).unwrap(),
        Target::Cuda | Target::Wgsl | Target::Hlsl | Target::Metal => None,
    };
    refusal.map_or(Ok(code), Err)
}

fn glsl_stage(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vert",
        Stage::Hull => "tesc",
        Stage::Domain => "tese",
        Stage::Geometry => "geom",
        Stage::Fragment => "frag",
        Stage::Compute => "comp",
        Stage::Mesh => "mesh",
        Stage::RayGeneration => "rgen",
        Stage::ClosestHit => "rchit",
        Stage::Intersection => "rint",
        Stage::Miss => "rmiss",
        _ => panic!("no example has asked glslang about the {stage} stage before"),
    }
}

fn complaint(folder: &Path, program: &str, flags: &str) -> Option<String> {
    let output = Command::new(program).current_dir(folder).args(flags.split(' ')).arg("out").output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    if output.status.success() {
        return None;
    }
    Some(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}
