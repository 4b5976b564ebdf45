//! A tenth of `cargo xtask uniformity`.

#[test]
#[ignore = "run by cargo xtask external"]
fn dawn_agrees_on_the_uniformity_of_generated_shaders() {
    let mut xtask = std::process::Command::new(env!("CARGO_BIN_EXE_xtask"));
    assert!(xtask.args(["uniformity", "--count", "200"]).status().unwrap().success());
}
