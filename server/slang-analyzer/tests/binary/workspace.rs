//! The server following a project as it changes.

use serde_json::{Value, json};

use crate::COUNTER;
use crate::client::{Client, range};
use crate::folder::Folder;

const MAIN: &str = "main.slang";
const SETTINGS: &str = "slang-analyzer.toml";
const USER: &str = "import util;\nint a = one;\n";
const UTIL: &str = "static const int one = 1;\n";

#[test]
fn an_edit_to_an_import_updates_its_importer_until_it_is_closed() {
    let mut client = Client::new(&format!("{USER}//- lib/util.slang\n{UTIL}"));
    client.open(MAIN);
    assert_eq!(client.diagnostics(MAIN), [] as [Value; 0]);
    client.open("lib/util.slang");
    client.edit("lib/util.slang", range(0, 17, 0, 20), "uno");
    client.await_codes(MAIN, &["E30015"]);
    client.notify("textDocument/didClose", client.document("lib/util.slang"));
    client.await_codes(MAIN, &[]);
}

#[test]
fn closing_a_document_clears_its_diagnostics() {
    let mut client = Client::new("int a = absent;");
    client.open(MAIN);
    client.await_codes(MAIN, &["E30015"]);
    client.notify("textDocument/didClose", client.document(MAIN));
    client.await_codes(MAIN, &[]);
}

#[test]
fn changes_on_disk_are_seen_whether_or_not_the_client_reports_them() {
    for is_watching in [true, false] {
        let mut client = Client::new(USER);
        client.open(MAIN);
        client.await_codes(MAIN, &["E00001"]);
        let steps: [(_, _, &[&str]); 3] = [(1, Some(UTIL), &[]), (2, Some(""), &["E30015"]), (3, None, &["E00001"])];
        for (kind, text, codes) in steps {
            match text {
                Some(text) => client.folder.write("lib/util.slang", text),
                None => std::fs::remove_dir_all(client.folder.path.join("lib")).unwrap(),
            }
            if is_watching {
                let changes = json!([{"uri": client.uri("lib/util.slang"), "type": kind}]);
                client.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
            }
            client.await_codes(MAIN, codes);
        }
    }
}

#[test]
fn the_settings_file_has_diagnostics_and_a_fix_and_outlives_a_typo() {
    let settings = "[targets.wgsl]\ncapabilities = [\"hlsl_nvapi\"]\n[targets.hlsl]\n";
    let mut client = Client::new(&format!("{COUNTER}//- {SETTINGS}\n{settings}"));
    client.open(MAIN);
    client.await_codes(MAIN, &["E36107"]);
    assert_eq!(client.diagnostics(SETTINGS)[0]["range"], range(1, 16, 1, 28));

    client.open(SETTINGS);
    let actions = client.request("textDocument/codeAction", client.at(SETTINGS, "nvapi"));
    assert_eq!(actions[0]["title"], "Move `hlsl_nvapi` to `hlsl`");
    let edit = &actions[0]["edit"]["changes"][client.uri(SETTINGS)][0];
    client.edit(SETTINGS, edit["range"].clone(), edit["newText"].as_str().unwrap());
    client.await_codes(SETTINGS, &[]);

    client.edit(SETTINGS, Value::Null, "[targets.");
    client.await_codes(SETTINGS, &["invalid-settings"]);
    assert!(client.request("textDocument/diagnostic", client.document(MAIN)).to_string().contains("E36107"));
    client.edit(SETTINGS, Value::Null, "[targets.hlsl]");
    client.await_codes(MAIN, &[]);
}

#[test]
fn the_editors_settings_apply_from_the_start_and_when_they_change() {
    let folder = Folder::new(&format!(
        "{COUNTER}import util;\nstatic int a = one + TWO;\n//- a/util.slang\n{UTIL}//- b/util.slang\n"
    ));
    let slang =
        json!({"predefinedMacros": ["TWO=2"], "additionalSearchPaths": ["${workspaceFolder}/a"], "format": null});
    let mut client = Client::with(folder, json!({"workspace": {"configuration": true}}), json!({"slang": slang}));
    client.open(MAIN);
    assert_eq!(client.diagnostics(MAIN), [] as [Value; 0]);
    client.settings["slang-analyzer"] = json!({"targets": ["wgsl"]});
    client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    client.await_codes(MAIN, &["E36107"]);
}

#[test]
fn a_header_is_read_through_its_includer() {
    let mut client = Client::new("typealias Real = half;\n#include \"part.slangh\"\n//- part.slangh\nReal value;\n");
    client.open("part.slangh");
    assert_eq!(client.diagnostics("part.slangh"), [] as [Value; 0]);
    assert_eq!(client.request("textDocument/definition", client.at("part.slangh", "Real"))[0]["uri"], client.uri(MAIN));
}

#[test]
fn what_a_header_suppresses_stays_out_of_its_includer() {
    let mut client = Client::new("#include \"part.h\"\n//- part.h\nint a = absent; // slang-analyzer: ignore\n");
    client.open(MAIN);
    assert_eq!(client.diagnostics(MAIN), [] as [Value; 0]);
}

#[test]
fn an_untitled_buffer_sees_the_workspace() {
    let mut client = Client::new(&format!("//- lib/util.slang\n{UTIL}"));
    client.open_with("untitled:Untitled-1", &format!("{USER}int b = absent;"));
    client.await_codes("untitled:Untitled-1", &["E30015"]);
}

#[test]
fn workspace_folders_come_and_go() {
    let other = Folder::new(&format!("//- lib/util.slang\n{UTIL}"));
    let uri = tower_lsp::lsp_types::Url::from_file_path(&other.path).unwrap();
    let folders = json!([{"uri": uri, "name": "other"}]);
    let mut client = Client::new(USER);
    client.open(MAIN);
    client.await_codes(MAIN, &["E00001"]);
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": folders, "removed": []}}));
    client.await_codes(MAIN, &[]);
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": [], "removed": folders}}));
    client.await_codes(MAIN, &["E00001"]);
}

#[test]
fn a_file_outside_the_workspace_has_its_own_project() {
    let other = Folder::new(&format!("{USER}int b = absent;\n//- lib/util.slang\n{UTIL}"));
    let uri = tower_lsp::lsp_types::Url::from_file_path(other.path.join(MAIN)).unwrap();
    let mut client = Client::new("");
    client.open_with(uri.as_str(), &other.text(MAIN));
    assert_eq!(client.diagnostics(uri.as_str())[0]["code"], "E30015");
}

#[test]
fn a_client_that_pulls_is_told_when_to_pull_again() {
    let capabilities =
        json!({"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": true}}});
    let mut client = Client::with(Folder::new(COUNTER), capabilities, json!({}));
    assert_eq!(client.capabilities["diagnosticProvider"]["interFileDependencies"], true);
    client.open(MAIN);
    assert_eq!(client.request("textDocument/diagnostic", client.document(MAIN))["items"], json!([]));
    client.notify("workspace/didChangeConfiguration", json!({"settings": {"slang-analyzer.targets": ["wgsl"]}}));
    client.wait_for(|message| message["method"] == "workspace/diagnostic/refresh");
    assert_eq!(client.request("textDocument/diagnostic", client.document(MAIN))["items"][0]["code"], "E36107");
}
