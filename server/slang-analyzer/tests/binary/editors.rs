//! Real editors.

use std::process::Command;

#[test]
#[ignore = "run by cargo xtask external"]
fn neovim_shows_the_hover_and_the_diagnostic_and_applies_the_fp16_action() {
    let editor = std::env::var_os("NVIM").expect("NVIM names the editor");
    let state = tempfile::tempdir().unwrap();
    let output = Command::new(editor)
        .args(["--clean", "--headless", "-n", "-l", "../session.lua"])
        .current_dir(crate::repository().join("tests/neovim/project"))
        .env("SERVER", crate::BINARY)
        .env("XDG_STATE_HOME", state.path())
        // To Neovim, this is the address of an editor that it runs inside.
        .env_remove("NVIM")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("session passed"), "{said}");
}
