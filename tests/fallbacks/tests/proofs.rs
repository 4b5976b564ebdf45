//! Each proof through the analyzer, the compiler, the validators and lavapipe.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use capabilities::Target;
use capabilities::vulkan::SpirvCapability;
use dawn::{Dawn, Job};
use fallback_proofs::{Form, Gpu, Proof, declared_capabilities};

/// Reports every proof that fails. `PROOF` narrows them by name.
fn for_each_proof(test: impl Fn(&Proof, &Path) -> anyhow::Result<()>) {
    let (folder, filter) = (tempfile::tempdir().unwrap(), std::env::var("PROOF").unwrap_or_default());
    let proofs: Vec<_> = fallback_proofs::all().into_iter().filter(|proof| proof.name.contains(&filter)).collect();
    assert!(!proofs.is_empty(), "no proof is named like {filter}");
    let failure =
        |proof: &Proof| Some(format!("{}: {:#}", proof.name, test(proof, &folder.path().join("shader.out")).err()?));
    let failures: Vec<_> = proofs.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn the_analyzer_finds_no_error_after_a_fallback() {
    for_each_proof(|proof, _| {
        let errors = proof.errors(&proof.text(Form::Fixed)?)?;
        ensure!(errors.is_empty(), "{errors:#?}");
        Ok(())
    });
}

#[test]
#[ignore = "run by cargo xtask external"]
fn fallbacks_compile_to_valid_code() {
    for_each_proof(|proof, output| {
        let text = proof.text(Form::Fixed)?;
        for &target in &proof.targets {
            let code = Proof::compile(&text, target, &[], output)?;
            match target {
                Target::Spirv => validate("SPIRV_VAL", &["--target-env", "vulkan1.3"], output)?,
                Target::Glsl => {
                    let stage = if proof.is_fragment() { "frag" } else { "comp" };
                    validate(
                        "GLSLANG",
                        &["-V", "--target-env", "vulkan1.3", "-S", stage, "-o", "glslang.spv"],
                        output,
                    )?;
                }
                Target::Wgsl => validate_wgsl(str::from_utf8(&code)?)?,
                Target::Hlsl | Target::Metal | Target::Cuda | Target::Cpp => {}
            }
        }
        Ok(())
    });
}

#[test]
#[ignore = "run by cargo xtask external"]
fn fallbacks_drop_the_capability_unless_the_build_requests_it() {
    for_each_proof(|proof, output| {
        let Some(name) = proof.avoids else { return Ok(()) };
        let capability = SpirvCapability::named(name).context("an unknown capability")?;
        let declares = |form, flags: &[&str]| {
            let module = Proof::compile(&proof.text(form)?, Target::Spirv, flags, output)?;
            anyhow::Ok(declared_capabilities(&module).contains(&capability))
        };
        ensure!(declares(Form::Original, &[])?, "the original does not declare {name}");
        ensure!(!declares(Form::Fixed, &[])?, "{name} is still declared");
        if let Some(label) = proof.restored_by {
            ensure!(declares(Form::Fixed, &["-capability", label])?, "{label} does not select the native path");
        }
        Ok(())
    });
}

#[test]
#[ignore = "run by cargo xtask external"]
fn fallbacks_compute_what_the_cpu_does() {
    assert!(std::env::var_os("VK_DRIVER_FILES").is_some(), "VK_DRIVER_FILES must name lavapipe");
    let gpu = Gpu::open().unwrap();
    for_each_proof(|proof, output| {
        let Some(check) = &proof.check else { return Ok(()) };
        for form in proof.executed_forms() {
            let module = Proof::compile(&proof.text(form)?, Target::Spirv, &[], output)?;
            // Originals only confirm the checks. Paired fp16 atomics take an NVIDIA GPU.
            match gpu.lacks(&module).map(SpirvCapability::name) {
                Some(name) => {
                    ensure!(form == Form::Original || name == "AtomicFloat16VectorNV", "lavapipe lacks {name}")
                }
                None => check(&gpu.run(&module, &proof.initial)?).with_context(|| format!("{form:?}"))?,
            }
        }
        Ok(())
    });
}

fn validate(variable: &str, flags: &[&str], file: &Path) -> anyhow::Result<()> {
    let mut command = Command::new(std::env::var_os(variable).with_context(|| format!("{variable} is not set"))?);
    let output = command.current_dir(file.parent().unwrap()).args(flags).arg(file).output()?;
    let messages = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "{variable}: {}", String::from_utf8_lossy(&messages));
    Ok(())
}

fn validate_wgsl(code: &str) -> anyhow::Result<()> {
    let refusal = Dawn::from_env()?.refusals(&[Job::module(code)])?.remove(0);
    ensure!(refusal.is_none(), "Dawn: {}", refusal.unwrap_or_default());
    Ok(())
}
