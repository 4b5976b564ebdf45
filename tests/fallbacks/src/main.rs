//! Executes the proofs on any Vulkan device, in two steps, so that the machine with the device needs no compiler.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use capabilities::Target;
use capabilities::vulkan::{Need, StorageClass};
use devices::Device;
use fallback_proofs::{Form, Gpu, Proof};

xflags::xflags! {
    cmd proofs {
        /// Fix each shader, and compile it into the folder with the compiler that SLANGC names.
        cmd compile {
            required folder: PathBuf
        }
        /// Execute the folder's shaders on the first Vulkan device, and compare with the CPU.
        cmd run {
            required folder: PathBuf
            /// The device's file from `vulkaninfo --json`. What the analyzer reads in it must match the driver.
            optional --profile file: PathBuf
        }
    }
}

fn main() -> anyhow::Result<()> {
    match Proofs::from_env_or_exit().subcommand {
        ProofsCmd::Compile(Compile { folder }) => compile(&folder),
        ProofsCmd::Run(Run { folder, profile }) => {
            let gpu = Gpu::open()?;
            println!("{}", gpu.description());
            let disagreements = profile.map_or(Ok(0), |profile| compare_verdicts(&gpu, &profile))?;
            let failures = disagreements + run(&gpu, &folder)?;
            ensure!(failures == 0, "{failures} failed");
            Ok(())
        }
    }
}

fn module_path(folder: &Path, proof: &Proof, form: Form) -> PathBuf {
    folder.join(format!("{}-{form:?}.spv", proof.name))
}

fn compile(folder: &Path) -> anyhow::Result<()> {
    std::fs::create_dir_all(folder)?;
    for proof in fallback_proofs::all() {
        for form in proof.executed_forms() {
            let compile = |text: String| Proof::compile(&text, Target::Spirv, &[], &module_path(folder, &proof, form));
            proof.text(form).and_then(compile).with_context(|| proof.name.clone())?;
        }
    }
    Ok(())
}

/// Returns how many failed.
fn run(gpu: &Gpu, folder: &Path) -> anyhow::Result<usize> {
    let mut failures = 0;
    for proof in fallback_proofs::all() {
        let Some(check) = &proof.check else { continue };
        for form in proof.executed_forms() {
            let path = module_path(folder, &proof, form);
            let module = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let verdict = match gpu.lacks(&module) {
                Some(capability) => format!("not run: the device lacks {}", capability.name()),
                None => match gpu.run(&module, &proof.initial).and_then(|outcome| check(&outcome)) {
                    Ok(()) => "passed".to_owned(),
                    Err(error) => {
                        failures += 1;
                        format!("FAILED: {error:#}")
                    }
                },
            };
            println!("{} ({form:?}): {verdict}", proof.name);
        }
    }
    Ok(failures)
}

/// Returns on how many capabilities the analyzer and the driver disagree.
fn compare_verdicts(gpu: &Gpu, profile: &Path) -> anyhow::Result<usize> {
    let text = std::fs::read_to_string(profile).with_context(|| format!("cannot read {}", profile.display()))?;
    let device = Device::from_profile(&text)?;
    let mut disagreements = 0;
    for &(capability, driver) in gpu.capabilities() {
        let storage = capability.name().contains("Atomic").then_some(StorageClass::StorageBuffer);
        let analyzer = device.has(&Need::Capability(capability, storage));
        disagreements += usize::from(analyzer != driver);
        println!("{}: the driver says {driver}, the analyzer {analyzer}", capability.name());
    }
    Ok(disagreements)
}
