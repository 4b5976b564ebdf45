//! Rename, file moves and code actions, as the protocol carries them.

use serde_json::{Value, json};

use crate::client::{Client, range};
use crate::folder::Folder;

const UNSURE: &str = "struct S { float size; }\n#define GET(s) s.size\n";

fn client(files: &str, capabilities: Value) -> Client {
    Client::with(Folder::new(files), capabilities, json!({}))
}

fn rename(client: &mut Client, file: &str, needle: &str, new_name: &str) -> Value {
    let mut params = client.at(file, needle);
    params["newName"] = json!(new_name);
    let id = client.ask("textDocument/rename", params);
    client.reply(&id)
}

fn next_message(client: &mut Client) -> String {
    let message = client.wait_for(|message| message["method"] == "window/showMessage");
    message["params"]["message"].as_str().unwrap().to_owned()
}

#[test]
fn unsure_uses_are_listed_in_a_message() {
    let client = &mut client(UNSURE, json!({}));
    let changes = rename(client, "main.slang", "size", "area")["result"]["changes"].take();
    assert_eq!(changes[client.uri("main.slang")], json!([{"range": range(0, 17, 0, 21), "newText": "area"}]));
    assert!(next_message(client).contains("main.slang:2"));
}

#[test]
fn unsure_uses_ask_for_confirmation_where_the_editor_can() {
    let capabilities = json!({
        "workspace": {"workspaceEdit": {"documentChanges": true, "changeAnnotationSupport": {}}},
        "textDocument": {"rename": {"honorsChangeAnnotations": true}},
    });
    let edit = rename(&mut client(UNSURE, capabilities), "main.slang", "size", "area")["result"].take();
    let edits = &edit["documentChanges"][0]["edits"];
    assert_eq!((&edits[0]["annotationId"], &edits[1]["range"]), (&Value::Null, &range(1, 17, 1, 21)));
    assert_eq!(edit["changeAnnotations"][edits[1]["annotationId"].as_str().unwrap()]["needsConfirmation"], true);
}

#[test]
fn a_closed_file_that_is_not_utf8_is_left_alone() {
    let folder = Folder::new("int count;");
    folder.write("old.slang", b"import main; /* \x96\x96 */ int b = count;");
    let client = &mut Client::with(folder, json!({}), json!({}));
    let refusal = rename(client, "main.slang", "count", "total")["error"]["message"].take();
    assert!(
        refusal.as_str().unwrap().contains("old.slang:1, which cannot be changed: it is not saved as UTF-8"),
        "{refusal}"
    );
    client.open_with("old.slang", "import main; /* –– */ int b = count;");
    let changes = rename(client, "main.slang", "count", "total")["result"]["changes"].take();
    assert_eq!(changes[client.uri("old.slang")][0]["range"], range(0, 30, 0, 35));
}

#[test]
fn a_header_outside_the_workspace_is_left_alone() {
    let client = &mut client("int count;\n#include \"../a.h\"\n//- ../a.h\n#if X\nint b = count;\n#endif", json!({}));
    let refusal = rename(client, "main.slang", "count", "total")["error"]["message"].take();
    assert!(refusal.as_str().unwrap().contains("it is outside the workspace"), "{refusal}");
}

#[test]
fn a_moved_file_is_imported_from_the_folder_that_served_before() {
    let client = &mut client("//- src/passes/a.slang\nimport util.math;\n//- src/util/math.slang\n", json!({}));
    let files = json!([{"oldUri": client.uri("src/util"), "newUri": client.uri("src/core/util")}]);
    let changes = client.request("workspace/willRenameFiles", json!({"files": files}))["changes"].take();
    assert_eq!(
        changes[client.uri("src/passes/a.slang")],
        json!([{"range": range(0, 7, 0, 16), "newText": "core.util.math"}])
    );
}

#[test]
fn rename_on_an_import_moves_the_file_if_the_editor_can() {
    let files = "import lamp;\n//- lamp.slang\n";
    assert!(rename(&mut client(files, json!({})), "main.slang", "lamp", "light")["error"].is_object());
    let capabilities =
        json!({"workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["rename"]}}});
    let client = &mut client(files, capabilities);
    let changes = rename(client, "main.slang", "lamp", "light")["result"]["documentChanges"].take();
    assert_eq!(changes[0]["edits"][0]["newText"], "light");
    assert_eq!(
        changes[1],
        json!({"kind": "rename", "oldUri": client.uri("lamp.slang"), "newUri": client.uri("light.slang")})
    );
}

#[test]
fn a_rewrite_is_judged_when_it_is_picked_and_a_harmful_fix_is_disabled() {
    let actions = json!({"dataSupport": true, "disabledSupport": true, "resolveSupport": {"properties": ["edit"]}});
    let client = &mut client(
        "float slope(float x) { return ddx(x); }
int g(float x) { return 1; }
int f() { return g(1) + value; }
//- lib.slang
int value; int g(int x) { return 2; }",
        json!({"textDocument": {"codeAction": actions}}),
    );
    let offered = client.request("textDocument/codeAction", client.at("main.slang", "slope"))[0].take();
    assert_eq!(offered["edit"], Value::Null);
    assert!(client.request("codeAction/resolve", offered)["edit"].to_string().contains("[require("));
    // A rename waits for the search of the workspace, which finds the import.
    rename(client, "main.slang", "slope", "other");
    let withheld = client.request("textDocument/codeAction", client.at("main.slang", "value"))[0].take();
    assert!(withheld["disabled"]["reason"].as_str().unwrap().contains("the `g` at main.slang:3"), "{withheld}");
}
