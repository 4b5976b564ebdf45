//! The driver blames the shader for its own faults, and for nothing else.

use capabilities::Stage;
use dawn::{Dawn, Job};

#[test]
#[ignore = "run by cargo xtask external"]
fn dawn_judges_modules_pipelines_and_devices() {
    let half = "enable f16; @compute @workgroup_size(1) fn run() { let x = 1h; }";
    let wide = "@compute @workgroup_size(16, 32) fn run() {}";
    let vertex = "struct In { @location(3) id: vec2<u32>, @location(0) at: vec4<f32> }
        @vertex fn run(input: In) -> @builtin(position) vec4<f32> { return input.at; }";
    let fragment = "struct Out { @location(2) id: u32 }
        @fragment fn run(@location(1) @interpolate(flat) id: u32) -> Out { return Out(id); }";
    let mut requested = Job::pipeline(half, Stage::Compute);
    requested.device.features = Some(vec!["shader-f16".to_owned()]);

    let (jobs, expected): (Vec<Job>, Vec<bool>) = [
        (Job::module("fn run( {"), false),
        (Job::module(half), true),
        (Job::pipeline(half, Stage::Compute), false),
        (Job::module(wide), true),
        (Job::pipeline(wide, Stage::Compute), false),
        (requested, true),
        (Job::pipeline(vertex, Stage::Vertex), true),
        (Job::pipeline(fragment, Stage::Fragment), true),
    ]
    .into_iter()
    .unzip();
    let refusals = Dawn::from_env().unwrap().refusals(&jobs).unwrap();
    assert_eq!(refusals.iter().map(Option::is_none).collect::<Vec<_>>(), expected, "{refusals:#?}");
}
