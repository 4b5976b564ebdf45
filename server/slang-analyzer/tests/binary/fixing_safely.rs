//! What `--fix` must not break: other programs, other people's files, and what a file is besides its text.

use std::fs;
use std::process::Command;

use expect_test::expect;

use crate::folder::{Folder, utf16};

const FIX: &str = "check -target metal --fix";
const HELPER: &str = "[ForceInline]";

/// A function that Metal cannot run without a helper.
fn function(name: &str) -> String {
    format!("uint {name}(uint x) {{ return WaveMatch(x).x; }}\n")
}

fn shader(head: &str, value: &str) -> String {
    let entry_point = "[shader(\"compute\")] [numthreads(1, 1, 1)]\nvoid main()";
    format!("{head}\nRWStructuredBuffer<uint> o;\n{entry_point} {{ o[0] = {value}; }}\n")
}

fn helpers<const N: usize>(folder: &Folder, names: [&str; N]) -> [usize; N] {
    names.map(|name| folder.text(name).matches(HELPER).count())
}

#[test]
fn a_helper_goes_into_the_file_that_the_others_read() {
    for (library, head) in [("lib.slangh", "#include \"lib.slangh\""), ("lib.slang", "import lib;")] {
        for value in ["peers(1) + WaveMatch(2u).x", "WaveMatch(2u).x + peers(1)"] {
            let folder = Folder::new(&shader(head, value));
            folder.write(library, function("peers"));
            let run = folder.run(FIX);
            assert!(run.stderr.starts_with("Applied 2 fixes to 2 files."), "{}", run.stderr);
            assert_eq!(helpers(&folder, ["main.slang", library]), [0, 1], "{head} {value}");
            folder.assert_clean("-target metal");
        }
    }
}

#[test]
fn modules_that_meet_in_a_program_still_compile() {
    let folder = Folder::new(&shader("import a; import b;", "a(1) + b(2) + WaveMatch(3u).x"));
    folder.write("a.slang", function("a"));
    folder.write("b.slang", function("b"));
    assert_eq!(folder.run(FIX).status, 0);
    folder.assert_clean("-target metal");
}

#[test]
fn a_helper_that_its_module_hides_is_not_called_from_another() {
    let folder = Folder::new(&shader("import lib;", "WaveMatch(2u).x + peers(1)"));
    folder.write("lib.slang", format!("module lib;\npublic {}", function("peers")));
    assert_eq!(folder.run(FIX).status, 0);
    assert_eq!(helpers(&folder, ["main.slang", "lib.slang"]), [1, 1]);
}

#[test]
fn a_fix_is_judged_in_programs_that_were_not_named() {
    let folder = Folder::new(&shader("#include \"lib.slangh\"", "WaveMatch(2u).x"));
    folder.write("lib.slangh", function("peers"));
    folder.write("other.slang", shader("#include \"lib.slangh\"", "peers(1)"));
    for named in ["main.slang", "other.slang"] {
        assert_eq!(folder.run(&format!("{FIX} {named}")).status, 0);
    }
    folder.assert_clean("-target metal");
}

#[test]
fn a_header_does_not_borrow_its_includers_helper() {
    let folder = Folder::new(&shader("", "WaveMatch(2u).x"));
    folder.run(FIX);
    let mended = folder.text("main.slang").replace("o[0] = ", "o[0] = peers(1) + ");
    folder.write("main.slang", format!("#include \"lib.slangh\"\n{mended}"));
    folder.write("lib.slangh", function("peers"));
    folder.write("other.slang", shader("#include \"lib.slangh\"", "peers(1)"));
    assert_eq!(folder.run(&format!("{FIX} main.slang")).status, 0);
    folder.assert_clean("-target metal");
}

#[test]
fn the_host_does_not_see_a_helper_in_a_shared_header() {
    let folder = Folder::new(&shader("#include \"shared.h\"", "peers(1)"));
    let header = format!("#ifndef SHARED\n#define SHARED\n#ifndef __cplusplus\n{}#endif\n#endif\n", function("peers"));
    folder.write("shared.h", header);
    assert_eq!(folder.run(FIX).status, 0);
    let mended = folder.text("shared.h");
    assert!(mended.contains("#endif\n\n#ifndef __cplusplus\n// `WaveMatch`"), "{mended}");
    assert!(mended.ends_with("}\n#endif\n\n#endif\n"), "{mended}");
}

#[test]
fn an_entry_point_may_need_many_rounds() {
    let folder = Folder::new(&shader("", &["WaveMatch(1u).x"; 40].join(" + ")));
    assert!(folder.run(FIX).stderr.starts_with("Applied 40 fixes to 1 file."));
}

#[test]
fn files_that_are_not_ours_are_named_and_left_alone() {
    let folder = Folder::new(
        "//- slang-analyzer.toml\nexclude = [\"vendor\"]\n//- vendor/slang-analyzer.toml\n//- .gitignore\nbuild/\n",
    );
    let libraries = ["../outside/a", "build/b", "locked/c", "node_modules/d", "vendor/e"];
    for (index, library) in libraries.iter().enumerate() {
        folder.write(&format!("{library}.slang"), function("peers"));
        folder.write(&format!("{index}.slang"), shader(&format!("import \"{library}.slang\";"), "peers(1)"));
    }
    let locked = folder.path.join("locked/c.slang");
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&locked, permissions).unwrap();
    folder.write("own.slang", shader("", "WaveMatch(2u).x"));

    assert!(folder.run("check -target metal").stderr.ends_with("`--fix` mends 1.\n"));
    let run = folder.run(&format!("{FIX} . build/b.slang"));
    expect![[r#"
        note: `../outside/a.slang` is left as it is: it is outside the project
        note: `build/b.slang` is left as it is: an ignore file names it
        note: `locked/c.slang` is left as it is: it is read-only
        note: `node_modules/d.slang` is left as it is: it is part of an installed package
        note: `vendor/e.slang` is left as it is: the settings exclude it
        Applied 1 fix to 1 file.
        Checked 9 files for metal: 5 errors.
    "#]]
    .assert_eq(&run.stderr);
    for library in libraries {
        assert_eq!(folder.text(&format!("{library}.slang")), function("peers"));
    }
}

#[cfg(unix)]
#[test]
fn no_link_is_followed_out_of_the_project() {
    use std::os::unix::fs::symlink;

    let folder = Folder::new(&shader("import linked.lib;", "peers(1)"));
    let outside = shader("", "WaveMatch(2u).x");
    folder.write("../outside/shader.slang", &outside);
    folder.write("../outside/lib.slang", function("peers"));
    symlink("../outside/shader.slang", folder.path.join("link.slang")).unwrap();
    symlink("../outside", folder.path.join("linked")).unwrap();
    let run = folder.run(FIX);
    assert!(run.stderr.contains("`link.slang` is left as it is: it is a link to a file outside"), "{}", run.stderr);
    assert_eq!((folder.text("link.slang"), folder.text("linked/lib.slang")), (outside, function("peers")));
}

#[cfg(unix)]
#[test]
fn a_file_stays_the_same_file_under_all_its_names() {
    use std::os::unix::fs::{MetadataExt, symlink};

    let folder = Folder::new(&shader("", "WaveMatch(2u).x"));
    let main = folder.path.join("main.slang");
    fs::hard_link(&main, folder.path.join("hard.slang")).unwrap();
    symlink(&main, folder.path.join("soft.slang")).unwrap();
    let inode = main.metadata().unwrap().ino();
    let run = folder.run(FIX);
    assert!(run.stderr.starts_with("Applied 1 fix to 2 files."), "{}", run.stderr);
    assert_eq!(helpers(&folder, ["main.slang", "hard.slang", "soft.slang"]), [1, 1, 1]);
    assert_eq!(main.metadata().unwrap().ino(), inode);
}

#[test]
#[ignore = "run by cargo xtask external"]
fn git_applies_the_diff_to_files_however_they_are_saved() {
    let text = shader("// é", "WaveMatch(2u).x");
    let files = [
        ("marked.slang", format!("\u{feff}{}", text.replace('\n', " ").replace("// é", "")).into_bytes()),
        ("sub folder/windows.slang", text.replace('\n', "\r\n").into_bytes()),
        ("wide.slang", utf16(&text)),
    ];
    let [patched, fixed] = [Folder::new(""), Folder::new("")];
    for (name, bytes) in &files {
        patched.write(name, bytes);
        fixed.write(name, bytes);
    }
    fixed.run(FIX);
    let diff = patched.command("check -target metal --diff").output().unwrap();
    patched.write("../fixes.patch", diff.stdout);
    let applied = Command::new("git").args(["apply", "../fixes.patch"]).current_dir(&patched.path).output().unwrap();
    assert!(applied.status.success(), "{}", String::from_utf8_lossy(&applied.stderr));
    for (name, bytes) in &files {
        assert!(fixed.read(name) != *bytes && patched.read(name) == fixed.read(name), "{name}");
    }
}
