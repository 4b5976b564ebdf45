//! `check`: its inputs, statuses and formats.

use expect_test::expect;
use serde_json::{Value, json};

use crate::COUNTER;
use crate::folder::{Folder, utf16};

#[test]
fn the_status_says_whether_there_are_errors() {
    let folder = Folder::new(COUNTER);
    assert_eq!(folder.run("check").status, 0);
    assert_eq!(folder.run("check -target spirv").status, 0);
    assert_eq!(folder.run("check -target spirv --target wgsl").status, 1);
    assert_eq!(folder.run("check main.slang -O2 -g -fvk-use-scalar-layout -entry run -o out.wgsl").status, 1);
}

#[test]
fn what_cannot_run_gets_one_line() {
    let folder = Folder::new(COUNTER);
    folder.assert_refuses(
        "check absent.slang",
        expect!["error: cannot read `absent.slang`: there is no such file or folder"],
    );
    folder.assert_refuses("check -target wgls", expect!["error: unknown target `wgls`; did you mean `wgsl`?"]);
    folder.assert_refuses("check -target", expect!["error: `-target` needs a value"]);
    folder.assert_refuses("check -taget wgsl", expect!["error: unknown flag `-taget`; did you mean `-target`?"]);
    folder.assert_refuses("check -frobnicate", expect!["error: unknown flag `-frobnicate`; `--help` lists the flags"]);
    folder.assert_refuses(
        "check --isolate",
        expect!["error: unexpected argument '--isolate' found; a similar argument exists: '--isolated'"],
    );
    folder.assert_refuses(
        "check --format xml",
        expect![
            "error: invalid value 'xml' for '--format <FORMAT>' [possible values: human, concise, json, sarif, github, summary, markdown]"
        ],
    );
    folder.assert_refuses(
        "check --approximate",
        expect!["error: the following required arguments were not provided: <--fix|--diff>"],
    );
    folder.assert_refuses(
        "check -target spirv -capability spvRayQueryKRH",
        expect!["error: unknown capability `spvRayQueryKRH`; did you mean `spvRayQueryKHR`?"],
    );
    folder
        .assert_refuses("chek", expect!["error: unrecognized subcommand 'chek'; a similar subcommand exists: 'check'"]);
}

#[test]
fn a_person_sees_the_chain_of_calls() {
    let run = Folder::new(COUNTER).run("check -target wgsl");
    expect![[r#"
        error[E36107]: `run` cannot run on wgsl: it calls `InterlockedAdd`
         --> main.slang:4:6
          |
        2 | void bump() { InterlockedAdd(counts[0], 1); }
          |               -------------- 2. `bump` calls `InterlockedAdd`
        3 | [shader("compute")] [numthreads(1, 1, 1)]
        4 | void run() { bump(); }
          |      ^^^     ---- 1. `run` calls `bump`
          |
          = fix: Declare `counts` with `Atomic`, and use its methods
          = in the editor: Skip the statement that calls `InterlockedAdd` on wgsl

        Checked 1 file for wgsl: 1 error. `--fix` mends 1.
    "#]]
    .assert_eq(&(run.stdout + &run.stderr));
}

#[test]
fn one_line_formats() {
    let folder = Folder::new(&format!("//- a,b.slang\n{COUNTER}"));
    let outputs =
        ["concise", "github"].map(|format| folder.run(&format!("check -target wgsl --format {format}")).stdout);
    expect![[r#"
        a,b.slang:4:6: error[E36107]: `run` cannot run on wgsl: it calls `InterlockedAdd`
        ::error title=E36107,file=a%2Cb.slang,line=4,endLine=4,col=6,endColumn=9::`run` cannot run on wgsl: it calls `InterlockedAdd`%0Aa,b.slang:4:14: `run` calls `bump`%0Aa,b.slang:2:15: `bump` calls `InterlockedAdd`
    "#]].assert_eq(&outputs.concat());
}

#[test]
fn json_places_count_characters_from_one() {
    let report = Folder::new("void f() { /* é */ absent; }").json("check");
    let finding = &report["diagnostics"][0];
    let keys = ["code", "file", "line", "column", "end_line", "end_column", "entry_point", "targets", "fixes"];
    assert_eq!(json!(keys.map(|key| &finding[key])), json!(["E30015", "main.slang", 1, 20, 1, 26, null, [], []]));
    assert_eq!(report["version"], 1);
}

#[test]
fn a_fault_in_a_flag_has_no_place() {
    let report = Folder::new(COUNTER).json("check -target spirv -capability hlsl_nvapi");
    let finding = report["diagnostics"][0].as_object().unwrap();
    assert_eq!(
        [&finding["code"], &finding["file"], &finding["line"]],
        [&json!("incompatible-capability"), &Value::Null, &Value::Null]
    );
}

#[test]
fn sarif_has_rules_places_and_the_chain() {
    let run = Folder::new(&format!("//- a b.slang\n{COUNTER}")).run("check -target wgsl --format sarif");
    let log: Value = serde_json::from_str(&run.stdout).unwrap();
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!((rules.len(), &rules[0]["id"]), (1, &json!("E36107")));
    assert!(rules[0]["help"]["text"].as_str().unwrap().contains("__target_switch"));
    let result = &log["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!((&place["artifactLocation"]["uri"], &place["region"]["startLine"]), (&json!("a%20b.slang"), &json!(4)));
    assert_eq!(result["relatedLocations"][1]["physicalLocation"]["region"]["startLine"], 2);
}

#[test]
fn what_many_files_share_is_reported_once_in_order() {
    let user = "import shared;\n#include \"common.h\"\n";
    let folder = Folder::new(&format!(
        "//- b.slang\n{user}//- a.slang\n{user}//- shared.slang\nint s = absent;\n//- common.h\nint c = absent;\n"
    ));
    let expected = ["common.h:1 error E30015", "shared.slang:1 error E30015"];
    for arguments in ["", "a.slang", "b.slang a.slang ./a.slang shared.slang --isolated"] {
        assert_eq!(folder.findings(arguments), expected);
    }
}

#[test]
fn stdin_replaces_a_files_text() {
    let folder = Folder::new("//- lib/a.slang\nbroken\n//- lib/b.slang\nint b() { return 1; }\n");
    let run =
        folder.run_with_input("check - --stdin-filename lib/a.slang --isolated", "import b;\nint a() { return b(); }");
    assert_eq!((run.status, run.stdout.as_str()), (0, ""));
}

#[test]
fn an_entry_point_need_only_be_in_one_of_the_files() {
    let folder = Folder::new(&format!("{COUNTER}//- other.slang\nvoid helper() {{}}\n"));
    assert_eq!(folder.findings("-entry run -target wgsl"), ["main.slang:4 error E36107"]);
    assert_eq!(folder.findings("-entry absent"), ["main.slang:1 error E38000"]);
}

#[test]
fn an_entry_point_is_not_found_by_a_name_that_another_declaration_has() {
    let folder = Folder::new("[shader(\"compute\")] [numthreads(1, 1, 1)] void step() {}\n");
    assert_eq!(folder.findings("-entry step"), ["main.slang:1 error E38000"]);
    assert_eq!(folder.findings("-target spirv"), [""; 0]);
}

#[test]
fn an_entry_points_name_can_be_a_reserved_word_of_one_target() {
    let kernel = |name| Folder::new(&format!("[shader(\"compute\")] [numthreads(1, 1, 1)] void {name}() {{}}\n"));
    for (name, refusing, taking) in
        [("filter", "wgsl", "metal"), ("kernel", "metal", "wgsl"), ("union", "hlsl", "glsl")]
    {
        let folder = kernel(name);
        assert_eq!(folder.findings(&format!("-target {refusing}")), ["main.slang:1 error unsupported-on-target"]);
        assert_eq!(folder.findings(&format!("-target {taking}")), [""; 0]);
    }
}

#[test]
fn in_an_hlsl_file_a_loops_variable_outlives_the_loop() {
    let text = "RWStructuredBuffer<int> o;
void twice() { for (int i = 0; i < 2; i++) o[i] = 1;
    for (int i = 0; i < 2; i++) o[i] = 2; }
void braced() { for (int i = 0; i < 2; i++) o[i] = 1; { for (int i = 0; i < 2; i++) o[i] = 2; } }
void after() { for (int i = 0; i < 2; i++) o[i] = 1; int i = 3; }
void before() { int i = 3; for (int i = 0; i < 2; i++) o[i] = 1; }
";
    let folder = Folder::new("");
    folder.write("loops.hlsl", text);
    let expected = ["loops.hlsl:2 error E39999", "loops.hlsl:5 error E30200", "loops.hlsl:6 error E30200"];
    assert_eq!(folder.findings("loops.hlsl"), expected);
    folder.write("loops.slang", text);
    assert_eq!(folder.findings("loops.slang"), [""; 0]);
}

#[test]
fn files_as_people_save_them_give_the_same_findings() {
    let text = format!("// é\n{COUNTER}");
    let folder = Folder::new(&text);
    let outputs =
        || ["human", "concise"].map(|format| folder.run(&format!("check -target wgsl --format {format}")).stdout);
    let expected = outputs();
    let crlf = text.replace('\n', "\r\n");
    for saved in [format!("\u{feff}{text}").into_bytes(), utf16(&crlf), crlf.into_bytes(), text.trim_end().into()] {
        folder.write("main.slang", saved);
        assert_eq!(outputs(), expected);
    }
}

#[test]
fn text_that_is_not_unicode_is_named_and_the_rest_is_checked() {
    let folder = Folder::new("import legacy;\nint a = value + absent;\n");
    folder.write("legacy.slang", b"static const int value = 1; // it\x92s\n// caf\xe9\n");
    assert_eq!(folder.findings(""), ["legacy.slang:2 error E10006", "main.slang:2 error E30015"]);
}

#[test]
fn a_shaders_text_cannot_command_the_terminal_or_the_workflow() {
    let folder = Folder::new("#error \"\x1b[2J \u{9b}2J %0A::stop-commands::x\"\n");
    for format in ["human", "concise", "github"] {
        let stdout = folder.run(&format!("check --format {format}")).stdout;
        assert!(stdout.contains("stop-commands") && !stdout.contains(['\x1b', '\u{9b}']), "{stdout}");
    }
    assert!(folder.run("check --format github").stdout.contains("%250A"));
}

#[test]
fn a_closed_stdout_leaves_the_status() {
    let folder = Folder::new("");
    let mut child = folder.command("check - --format json").spawn().unwrap();
    drop(child.stdout.take());
    drop(child.stdin.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn a_huge_file_is_refused_unread() {
    let folder = Folder::new("import huge;\n");
    std::fs::File::create(folder.path.join("huge.slang")).unwrap().set_len(65 << 20).unwrap();
    folder.assert_refuses(
        "check huge.slang",
        expect!["error: cannot read `huge.slang`: it is larger than the limit of 64 MiB"],
    );
    assert_eq!(folder.findings("main.slang"), ["huge.slang:1 error E00001"]);
}

#[cfg(unix)]
#[test]
fn pipes_and_loops_of_links_are_harmless() {
    let folder = Folder::new("#include \"pipe.slang\"\n");
    assert!(std::process::Command::new("mkfifo").arg(folder.path.join("pipe.slang")).status().unwrap().success());
    std::os::unix::fs::symlink(".", folder.path.join("loop")).unwrap();
    std::os::unix::fs::symlink("self.slang", folder.path.join("self.slang")).unwrap();
    assert_eq!(folder.findings(". loop/loop/main.slang"), ["pipe.slang:1 error E00001"]);
    folder.assert_refuses("check pipe.slang", expect!["error: cannot read `pipe.slang`: it is not a regular file"]);
}

#[test]
fn the_example_shows_two_passes_that_miss_targets() {
    let output =
        Folder::new("").command("check examples/exposure --format concise").current_dir(crate::repository()).output();
    expect![[r#"
        examples/exposure/shaders/passes/glare.slang:16:6: error[E36107]: `glare` cannot run on metal or web: it calls `InterlockedAddF16`
        examples/exposure/shaders/passes/meter.slang:10:6: error[E36107]: `meter` cannot run on web: it calls `InterlockedAdd`
    "#]].assert_eq(&String::from_utf8(output.unwrap().stdout).unwrap());
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Folder::new("").run(&format!("completions {shell}")).stdout.contains("stdin-filename"));
    }
}
