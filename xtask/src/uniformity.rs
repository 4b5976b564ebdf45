//! Compares our uniformity analysis with Dawn's, on generated shaders.

mod shaders;

use std::path::Path;

use anyhow::ensure;
use capabilities::Target;
use dawn::{Dawn, Job};
use itertools::Itertools;
use portability::{Build, TargetRequest, codes};
use semantics::fixture::Fixture;

use self::shaders::{GLOBALS, Shader};
use crate::toolchain;

/// Starting slangc costs as much as compiling many shaders.
const SHADERS_PER_RUN: usize = 50;

pub(crate) fn run(count: u64, first_seed: u64) -> anyhow::Result<()> {
    let shaders = (first_seed..first_seed + count).map(Shader::generate).collect_vec();
    let folder = tempfile::tempdir()?;
    let mut compiled = Vec::new();
    for batch in shaders.chunks(SHADERS_PER_RUN) {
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

/// Adds the WGSL of each shader that slangc can compile.
fn compile<'a>(batch: &'a [Shader], folder: &Path, compiled: &mut Vec<(&'a Shader, String)>) -> anyhow::Result<()> {
    let source = folder.join("shaders.slang");
    std::fs::write(&source, GLOBALS.to_owned() + &batch.iter().map(|shader| &shader.text).join(""))?;
    let output = |shader: &Shader| folder.join(&shader.entry_point).with_extension("wgsl");
    let mut slangc = std::process::Command::new(toolchain::slangc()?);
    slangc.arg(&source).args(["-target", "wgsl"]);
    for shader in batch {
        slangc.args(["-entry", &shader.entry_point, "-o"]).arg(output(shader));
    }
    let outcome = slangc.output()?;
    match batch {
        _ if outcome.status.success() => {
            for shader in batch {
                compiled.push((shader, std::fs::read_to_string(output(shader))?));
            }
        }
        [shader] => {
            let messages = String::from_utf8_lossy(&outcome.stderr);
            let error = messages.lines().find(|line| line.contains("error")).unwrap_or("slangc crashed");
            println!("// {} is left out: {error}", shader.entry_point);
        }
        _ => {
            let (first, second) = batch.split_at(batch.len() / 2);
            compile(first, folder, compiled)?;
            compile(second, folder, compiled)?;
        }
    }
    Ok(())
}

fn is_reported(shader: &Shader) -> bool {
    let fixture = Fixture::new(&format!("{GLOBALS}{}", shader.text));
    let build = Build { targets: vec![TargetRequest::new(Target::Wgsl)], ..Build::default() };
    let findings = portability::check_module(&fixture.db, fixture.module(), &build, true);
    findings.iter().any(|finding| finding.code == codes::NON_UNIFORM_CONTROL_FLOW)
}
