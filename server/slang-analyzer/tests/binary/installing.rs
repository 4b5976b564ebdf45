//! The ways to install that docs/installing.md gives, and the workflows.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use crate::outside::{Home, exit_with, program, succeed};
use crate::repository;

/// Optimising would take many minutes, and changes nothing that these tests see.
const UNOPTIMISED: [&str; 2] = ["--config", "profile.dev.package.\"*\".opt-level=0"];

/// Builds in a folder of its own, so that the binary which other tests are running stays as it is.
fn build(command: &mut Command) {
    // Each build takes its binary from the same place.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("installing");
    // Cargo takes a git checkout to be unchanged, and would reuse our crates as another source or commit had them.
    let mut clean = Command::new(env!("CARGO"));
    succeed(clean.current_dir(repository()).args(["clean", "--workspace"]).env("CARGO_TARGET_DIR", &target));
    succeed(command.args(UNOPTIMISED).env("CARGO_TARGET_DIR", target).env("CARGO_INCREMENTAL", "0"));
}

fn assert_finds_the_examples_fault(command: &mut Command) {
    let said = exit_with(1, command);
    assert!(said.contains("`glare` cannot run on metal or web"), "{said}");
}

fn cargo_install(source: &[&str]) {
    let home = Home::new();
    let mut install = Command::new(env!("CARGO"));
    install.current_dir(home.path()).args(["install", "--locked", "--debug", "--root"]).arg(home.path());
    build(install.args(source));
    assert_finds_the_examples_fault(home.command("slang-analyzer", &[&home.path().join("bin")]).arg("check"));
}

#[test]
#[ignore = "run by cargo xtask external"]
fn cargo_installs_from_the_checkout() {
    cargo_install(&["--path", env!("CARGO_MANIFEST_DIR")]);
}

#[test]
#[ignore = "run by cargo xtask external"]
fn cargo_installs_from_a_git_url() {
    cargo_install(&["--git", &format!("file://{}", repository().display()), "slang-analyzer"]);
}

#[test]
#[ignore = "run by cargo xtask external"]
fn the_wheel_checks_a_shader_and_serves_the_pre_commit_hook() {
    let home = Home::new();
    let (wheels, environment) = (home.path().join("wheels"), home.path().join("venv"));
    let mut maturin = Command::new(program("MATURIN"));
    build(maturin.current_dir(repository()).args(["build", "--profile", "dev", "--out"]).arg(&wheels));

    let bin = environment.join("bin");
    succeed(Command::new("python3").args(["-m", "venv"]).arg(&environment));
    succeed(
        Command::new(bin.join("pip")).args(["install", "--no-index", "slang-analyzer", "--find-links"]).arg(wheels),
    );
    assert_finds_the_examples_fault(home.command("slang-analyzer", &[&bin]).arg("check"));

    succeed(home.command("git", &[]).arg("init"));
    succeed(home.command("git", &[]).args(["add", "."]));
    let mut pre_commit = home.command(program("PRE_COMMIT"), &[&bin]);
    assert_finds_the_examples_fault(pre_commit.arg("try-repo").arg(repository()).arg("slang-analyzer-installed"));
}

#[test]
#[ignore = "run by cargo xtask external"]
fn the_workflows_pass_actionlint() {
    let folders = [".github/workflows", "examples/github-actions"].map(|folder| repository().join(folder));
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    succeed(Command::new(program("ACTIONLINT")).arg("-shellcheck").arg(program("SHELLCHECK")).args(files));
}

#[test]
fn the_extension_has_the_servers_version() {
    let manifest = fs::read_to_string(repository().join("editors/vscode/package.json")).unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&manifest).unwrap()["version"], env!("CARGO_PKG_VERSION"));
}
