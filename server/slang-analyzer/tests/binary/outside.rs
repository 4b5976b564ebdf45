//! What the tests of outside programs share.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The program that `cargo xtask external` names in an environment variable.
pub(crate) fn program(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set: run `cargo xtask external`")).into()
}

pub(crate) fn succeed(command: &mut Command) -> String {
    exit_with(0, command)
}

/// Returns all that the command printed.
pub(crate) fn exit_with(code: i32, command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{command:?} said:\n{said}");
    said
}

/// A new user's home, outside the checkout, with a copy of the example project in it.
pub(crate) struct Home(tempfile::TempDir);

impl Home {
    pub(crate) fn new() -> Home {
        let home = Home(tempfile::tempdir().unwrap());
        let example = crate::repository().join("examples/exposure");
        for file in ignore::Walk::new(&example).map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
            let copy = home.project().join(file.strip_prefix(&example).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(file, copy).unwrap();
        }
        home
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn project(&self) -> PathBuf {
        self.path().join("exposure")
    }

    /// Runs in the project, for a user who has installed only what is in the folders `installed`.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>, installed: &[&Path]) -> Command {
        let path = std::env::join_paths(installed.iter().chain(&["/usr/bin", "/bin"].map(Path::new))).unwrap();
        let mut command = Command::new(program);
        command
            .current_dir(self.project())
            .env_clear()
            .env("HOME", self.path())
            .env("PATH", path)
            .env("LANG", "C.UTF-8");
        command
    }
}
