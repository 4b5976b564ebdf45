//! Finding installed Python packages by looking at folders. Python is never run.

use std::env;
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

/// The folder of slangpy's Slang modules, which may be in an environment that is kept above `file`.
pub(crate) fn slangpy_folder(file: &Utf8Path) -> Option<Utf8PathBuf> {
    let above = file.as_std_path().ancestors().skip(1);
    let kept = above.flat_map(|folder| [".venv", "venv", "env", ".pixi/envs/default"].map(|name| folder.join(name)));
    let mut folders = python_package_folders(kept.collect()).map(|folder| folder.join("slangpy/slang"));
    folders.find(|folder| folder.is_dir())?.try_into().ok()
}

/// Those of `PYTHONPATH`, the active environment, the `kept` ones, the one that has our wheel, the user's own, and
/// each Python on `PATH`.
pub fn python_package_folders(kept: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
    let listed = |name| variable(name).map(|list| env::split_paths(&list).collect_vec()).unwrap_or_default();

    let active = variable("VIRTUAL_ENV").map(PathBuf::from);
    let conda = variable("CONDA_PREFIX").map(PathBuf::from);
    let own = env::current_exe().ok().and_then(|binary| binary.ancestors().nth(2).map(Path::to_owned));
    let users = env::home_dir().map(|home| home.join(".local"));
    // An interpreter is in its prefix on Windows, and in `bin` elsewhere.
    let on_path = listed("PATH").into_iter().filter_map(|folder| match cfg!(windows) {
        true => folder.join("python.exe").exists().then_some(folder),
        false => folder.join("python3").exists().then(|| folder.parent().map(Path::to_owned))?,
    });
    let prefixes = active.into_iter().chain(kept).chain(conda).chain(own).chain(users).chain(on_path).unique();
    listed("PYTHONPATH").into_iter().chain(prefixes.flat_map(|prefix| package_folders(&prefix)))
}

fn package_folders(prefix: &Path) -> Vec<PathBuf> {
    let libraries = prefix.join("lib").read_dir().into_iter().flatten().flatten();
    let pythons = libraries.filter(|entry| entry.file_name().to_string_lossy().starts_with("python3"));
    let mut folders: Vec<_> = pythons.map(|entry| entry.path()).collect();
    folders.extend(cfg!(windows).then(|| prefix.join("Lib")));
    folders.sort();
    folders.iter().rev().flat_map(|folder| ["site-packages", "dist-packages"].map(|name| folder.join(name))).collect()
}
