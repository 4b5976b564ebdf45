//! Times `format` beside clang-format.

use std::path::Path;
use std::time::Instant;

use anyhow::ensure;
use xshell::{Shell, cmd};

use crate::toolchain;

const RUNS: usize = 5;

/// Each side gets all the files in one run, and writes none. clang-format uses one core, so we are timed on one too.
pub(crate) fn run(product: &Path, folder: &Path) -> anyhow::Result<()> {
    let clang_format = toolchain::CLANG_FORMAT.install()?.join("bin/clang-format");
    let mut files = Vec::new();
    for entry in ignore::Walk::new(std::path::absolute(folder)?) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "slang" || extension == "slangh") {
            files.push(path);
        }
    }
    ensure!(!files.is_empty(), "{} has no Slang files", folder.display());

    let (shell, files) = (Shell::new()?, &files);
    shell.change_dir(folder);
    let style = "--style={BasedOnStyle: Microsoft, ColumnLimit: 0}";
    let sides = [
        cmd!(shell, "{clang_format} {style} {files...}"),
        cmd!(shell, "{product} format --check {files...}"),
        cmd!(shell, "taskset -c 0 {product} format --check {files...}"),
    ];
    let mut fastest = [f64::INFINITY; 3];
    for (side, fastest) in sides.into_iter().zip(&mut fastest) {
        let side = side.quiet().ignore_status();
        for _ in 0..RUNS {
            let start = Instant::now();
            let output = side.output()?;
            *fastest = fastest.min(start.elapsed().as_secs_f64() * 1e3);
            ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
        }
    }
    let [theirs, ours, on_one_core] = fastest;
    println!("{} files: clang-format {theirs:.0} ms, ours {ours:.0} ms, ratio {:.1}", files.len(), theirs / ours);
    println!("on one core: ours {on_one_core:.0} ms, ratio {:.1}", theirs / on_one_core);
    Ok(())
}
