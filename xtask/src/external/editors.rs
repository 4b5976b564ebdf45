//! What the tests of the editors and of the packages need.

use anyhow::Context;
use xshell::{Shell, cmd};

use crate::toolchain::{self, CondaPackage};

/// The variable that names each to the tests, its package and version, and its path in the package.
const PROGRAMS: [(&str, &str, &str, &str); 7] = [
    ("ACTIONLINT", "actionlint", "1.7.12", "bin/actionlint"),
    ("CODE_SERVER", "code-server", "4.114.0", ""),
    ("HELIX", "helix", "25.07.1", "bin/hx"),
    ("MATURIN", "maturin", "1.12.6", "bin/maturin"),
    ("PRE_COMMIT", "pre-commit", "4.7.0", "bin/pre-commit"),
    ("SHELLCHECK", "shellcheck", "0.11.0", "bin/shellcheck"),
    ("TMUX_PROGRAM", "tmux", "3.6a", "bin/tmux"),
];

pub(super) fn install(shell: &Shell) -> anyhow::Result<()> {
    for (variable, name, version, path) in PROGRAMS {
        shell.set_var(variable, CondaPackage { name, version }.install()?.join(path));
    }
    shell.set_var("CHROMIUM", chromium(shell)?);
    let _extension = shell.push_dir("editors/vscode");
    cmd!(shell, "npm ci --ignore-scripts").run().context("the extension's tests need Node.js 20 or later, with npm")
}

/// The one that `CHROMIUM` names, else the one on the `PATH`, else Debian's.
fn chromium(shell: &Shell) -> anyhow::Result<String> {
    let find = || shell.var("CHROMIUM").or_else(|_| cmd!(shell, "sh -c 'command -v chromium'").quiet().read());
    if find().is_err() {
        toolchain::install_debian_packages(shell, &["chromium", "fonts-dejavu-core"])
            .context("apt-get could not install Chromium: install it, or set CHROMIUM to its path")?;
    }
    Ok(find()?)
}
