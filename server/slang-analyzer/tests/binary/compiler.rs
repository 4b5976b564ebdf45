//! The user's own compiler.

#[cfg(unix)]
mod mock;
mod real;

use serde_json::{Value, json};

use crate::client::Client;

/// The parameters of `generatedCode`, at the first `needle` in `main.slang`.
fn output_params(client: &Client, needle: &str, kind: &str, target: Option<&str>) -> Value {
    let at = client.at("main.slang", needle);
    json!({"textDocument": at["textDocument"], "position": at["position"], "kind": kind, "target": target})
}

/// The whole reply, which has a result or an error.
fn output(client: &mut Client, needle: &str, kind: &str, target: Option<&str>) -> Value {
    let id = client.ask("slang-analyzer/generatedCode", output_params(client, needle, kind, target));
    client.reply(&id)
}

fn next_message(client: &mut Client) -> String {
    let message = client.wait_for(|message| message["method"] == "window/showMessage");
    message["params"]["message"].as_str().unwrap().to_owned()
}

#[test]
fn our_own_ir_needs_no_compiler_and_follows_unsaved_edits() {
    let mut client = Client::new(crate::COUNTER);
    client.open_with("main.slang", &crate::COUNTER.replace("[0], 1)", "[0], 7)"));
    let ir = output(&mut client, "run", "analyzerIr", None)["result"].take();
    assert_eq!(ir["title"], "run.analyzer-ir.txt");
    expect_test::expect![[r#"
        void run()  // main.slang
            4 Block
                Call bump

        void bump()  // main.slang
            2 Block
                Call InterlockedAdd
                  Call RWStructuredBuffer<uint>.__subscript<int> : uint
                    Variable counts : RWStructuredBuffer<uint>
                    Literal 0 : int
                  Literal 7 : int
    "#]]
    .assert_eq(ir["text"].as_str().unwrap());

    let refusal = output(&mut client, "run", "code", None)["error"]["message"].take();
    assert!(refusal.as_str().unwrap().starts_with("no Slang compiler was found on the PATH"), "{refusal}");
}
