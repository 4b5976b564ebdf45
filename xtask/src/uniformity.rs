//! Compares our uniformity analysis with Dawn's, on generated shaders.

mod shaders;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;
use capabilities::Target;
use dawn::{Dawn, Job};
use itertools::Itertools;
use portability::{Build, TargetRequest, codes};
use semantics::fixture::Fixture;

use self::shaders::{GLOBALS, Shader};
use crate::toolchain;

/// Loading the compiler costs as much as compiling many shaders, but it frees nothing, and may crash.
const SHADERS_PER_PROCESS: usize = 100;

pub(crate) fn run(count: u64, first_seed: u64) -> anyhow::Result<()> {
    let shaders = (first_seed..first_seed + count).map(Shader::generate).collect_vec();
    let folder = tempfile::tempdir()?;
    let mut compiled = Vec::new();
    for batch in shaders.chunks(SHADERS_PER_PROCESS) {
        compile(batch, folder.path(), &mut compiled)?;
    }
    let jobs = compiled.iter().map(|(_, wgsl)| Job::module(wgsl)).collect_vec();
    let refusals = Dawn { folder: toolchain::dawn()? }.refusals(&jobs)?;

    let (mut judged, mut refused, mut missed, mut false_alarms) = (0, 0, 0, 0);
    for ((shader, _), refusal) in compiled.iter().zip(refusals) {
        if let Some(message) = refusal.as_ref().filter(|message| !message.contains("uniform control flow")) {
            println!("// {} is left out: {}", shader.entry_point, message.lines().next().unwrap_or_default());
            continue;
        }
        judged += 1;
        refused += usize::from(refusal.is_some());
        let (tally, verdict) = match (is_reported(shader), refusal) {
            (false, Some(_)) => (&mut missed, "only Dawn refuses"),
            (true, None) => (&mut false_alarms, "only we refuse"),
            _ => continue,
        };
        *tally += 1;
        println!("// {verdict}:\n{}", shader.text);
    }
    let agreed = judged - missed - false_alarms;
    println!("Dawn judged {judged} of {count} shaders, and refused {refused}.");
    println!("We agree on {agreed}, miss {missed} refusals, and raise {false_alarms} false alarms.");
    ensure!(judged * 100 >= shaders.len() * 95, "over 5 % of the shaders fail for other reasons");
    ensure!(agreed * 100 >= judged * 99, "the agreement is below 99 %");
    ensure!(false_alarms <= missed, "we err on the loud side");
    Ok(())
}

/// Adds the WGSL of each shader that the compiler can compile.
fn compile<'a>(batch: &'a [Shader], folder: &Path, compiled: &mut Vec<(&'a Shader, String)>) -> anyhow::Result<()> {
    let path = |shader: &Shader, extension| folder.join(&shader.entry_point).with_extension(extension);
    for shader in batch {
        std::fs::write(path(shader, "slang"), format!("{GLOBALS}{}", shader.text))?;
    }
    let mut rest = batch;
    while !rest.is_empty() {
        Command::new(std::env::current_exe()?).arg("wgsl").args(rest.iter().map(|it| path(it, "slang"))).status()?;
        let done = rest.iter().take_while(|shader| path(shader, "wgsl").exists()).count();
        for shader in &rest[..done] {
            compiled.push((shader, std::fs::read_to_string(path(shader, "wgsl"))?));
        }
        if let Some(failed) = rest.get(done) {
            println!("// {} is left out: the compiler fails on it", failed.entry_point);
        }
        rest = rest.get(done + 1..).unwrap_or_default();
    }
    Ok(())
}

/// Compiles each file to WGSL beside it, up to the first that fails. Its entry point is named like the file.
pub(crate) fn write_wgsl(files: &[PathBuf]) -> anyhow::Result<()> {
    let compiler = toolchain::compiler()?;
    for file in files {
        let (source, output) = (file.display().to_string(), file.with_extension("wgsl").display().to_string());
        let entry_point = file.file_stem().unwrap_or_default().to_string_lossy();
        let arguments: [&str; 7] = [&source, "-target", "wgsl", "-entry", &entry_point, "-o", &output];
        let (has_succeeded, messages) = compiler.compile(&arguments.map(str::to_owned))?;
        ensure!(has_succeeded, "{messages}");
    }
    Ok(())
}

fn is_reported(shader: &Shader) -> bool {
    let fixture = Fixture::new(&format!("{GLOBALS}{}", shader.text));
    let build = Build { targets: vec![TargetRequest::new(Target::Wgsl)], ..Build::default() };
    let findings = portability::check_module(&fixture.db, fixture.module(), &build, true);
    findings.iter().any(|finding| finding.code == codes::NON_UNIFORM_CONTROL_FLOW)
}
