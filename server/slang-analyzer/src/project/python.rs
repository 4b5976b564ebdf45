//! Finding an installed slangpy by looking at folders. Python is never run.

use std::env;
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};

/// The folder of slangpy's Slang modules: in the active environment, else in one kept above `file`, else with the
/// user's packages or a Python on `PATH`.
pub(super) fn slangpy_folder(file: &Utf8Path) -> Option<Utf8PathBuf> {
    let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
    let listed = |name| variable(name).map(|list| env::split_paths(&list).collect::<Vec<_>>()).unwrap_or_default();

    let active = variable("VIRTUAL_ENV").map(PathBuf::from);
    let kept = file
        .as_std_path()
        .ancestors()
        .skip(1)
        .flat_map(|folder| [".venv", "venv", "env", ".pixi/envs/default"].map(|name| folder.join(name)));
    let conda = variable("CONDA_PREFIX").map(PathBuf::from);
    let users = env::home_dir().map(|home| home.join(".local"));
    // An interpreter is in its prefix on Windows, and in `bin` elsewhere.
    let on_path = listed("PATH").into_iter().flat_map(|folder| [folder.join(".."), folder]);
    let prefixes = active.into_iter().chain(kept).chain(conda).chain(users).chain(on_path);

    let packages = listed("PYTHONPATH").into_iter().chain(prefixes.flat_map(|prefix| package_folders(&prefix)));
    packages.map(|folder| folder.join("slangpy/slang")).find(|folder| folder.is_dir())?.try_into().ok()
}

fn package_folders(prefix: &Path) -> Vec<PathBuf> {
    let libraries = prefix.join("lib").read_dir().into_iter().flatten().flatten();
    let pythons = libraries.filter(|entry| entry.file_name().to_string_lossy().starts_with("python3"));
    let mut folders: Vec<_> = pythons.map(|entry| entry.path()).chain([prefix.join("Lib")]).collect();
    folders.sort();
    folders.iter().rev().flat_map(|folder| ["site-packages", "dist-packages"].map(|name| folder.join(name))).collect()
}
