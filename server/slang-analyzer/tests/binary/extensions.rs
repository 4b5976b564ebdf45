//! The requests behind an editor's status item and portability view.

use serde_json::{Value, json};

use crate::COUNTER;
use crate::client::Client;

/// A line for each entry point, as in `run: spirv runs, wgsl fails`.
fn verdicts(matrix: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let row = |row: &Value| {
        let cell = |cell: &Value| format!("{} {}", text(&cell["target"]["name"]), text(&cell["verdict"]));
        let cells: Vec<_> = row["cells"].as_array().unwrap().iter().map(cell).collect();
        format!("{}: {}", text(&row["name"]), cells.join(", "))
    };
    matrix["entryPoints"].as_array().unwrap().iter().map(row).collect()
}

fn project(settings: &str, more: &str) -> Client {
    Client::new(&format!("//- slang-analyzer.toml\n{settings}\n//- a.slang\n{COUNTER}{more}"))
}

#[test]
fn the_editor_switches_between_the_projects_targets_and_plain_ones() {
    let mut client = project("[targets.web]\ntarget = 'wgsl'\n[targets.metal]", "");
    let names = |list: &Value| list.as_array().unwrap().iter().map(|it| it["name"].clone()).collect::<Value>();
    let targets = client.request("slang-analyzer/targets", client.document("a.slang"));
    assert_eq!(targets["active"][0], json!({"name": "web", "target": "wgsl", "device": null}));
    assert_eq!(names(&targets["active"]), json!(["web", "metal"]));
    assert_eq!(names(&targets["available"]), json!(["web", "metal", "hlsl", "glsl", "spirv", "wgsl", "cuda", "cpp"]));

    client.open("a.slang");
    client.await_codes("a.slang", &["E36107"]);
    client.settings = json!({"slang-analyzer": {"targets": ["metal", "spirv"]}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    client.await_codes("a.slang", &[]);
    let targets = client.request("slang-analyzer/targets", client.document("a.slang"));
    assert_eq!(names(&targets["active"]), json!(["metal", "spirv"]));
}

#[test]
fn the_editor_chooses_the_device_and_hears_of_a_wrong_one() {
    let mut client = project("[targets.spirv]\ndevice = 'vulkan-1.3'\n[targets.metal]", "");
    client.open("a.slang");
    client.await_codes("a.slang", &[]);
    client.settings = json!({"slang-analyzer": {"device": "missing.json"}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    client.await_codes("a.slang", &["invalid-settings"]);

    client.settings = json!({"slang-analyzer": {"device": "roadmap-2024"}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    client.await_codes("a.slang", &[]);
    let active = client.request("slang-analyzer/targets", client.document("a.slang"))["active"].take();
    assert_eq!([&active[0]["device"], &active[1]["device"]], [&json!("roadmap-2024"), &Value::Null]);
}

#[test]
fn a_cell_leads_to_the_cause_and_its_fix() {
    let mut client = project("[targets.spirv]\n[targets.wgsl]", "");
    let matrix = client.request("slang-analyzer/portability", json!({}));
    assert_eq!(verdicts(&matrix), ["run: spirv runs, wgsl fails"]);
    let problem = &matrix["entryPoints"][0]["cells"][1]["problems"][0];
    let cause = problem["chain"].as_array().unwrap().iter().rfind(|step| !step["location"].is_null()).unwrap();
    assert_eq!(cause["location"]["range"]["start"], client.at("a.slang", "InterlockedAdd")["position"]);
    assert!(problem["fixes"][0]["edit"]["changes"][client.uri("a.slang")].is_array(), "{problem:#}");
}

#[test]
fn two_requests_for_one_target_are_judged_apart() {
    let settings =
        "[targets.old]\ntarget = 'hlsl'\nprofile = 'sm_5_0'\n[targets.new]\ntarget = 'hlsl'\nprofile = 'sm_6_6'";
    let wave = "[numthreads(1, 1, 1)] void wave() { counts[0] = WaveGetLaneIndex(); }";
    let matrix = project(settings, wave).request("slang-analyzer/portability", json!({}));
    assert_eq!(verdicts(&matrix), ["run: old runs, new runs", "wave: old warns, new runs"]);
}

#[test]
fn with_no_target_set_every_target_is_judged() {
    let shader = "[require(spirv)] void only() {} [numthreads(1, 1, 1)] void run() { only(); }";
    let matrix = Client::new(shader).request("slang-analyzer/portability", json!({}));
    assert_eq!(
        verdicts(&matrix),
        ["run: hlsl fails, glsl fails, spirv runs, metal fails, wgsl fails, cuda fails, cpp fails"]
    );
}

#[test]
fn broken_code_is_not_said_to_run_and_excluded_files_are_left_out() {
    let entry = "[numthreads(1, 1, 1)] void other() { missing(); }";
    let mut client =
        project("exclude = ['c.slang']\n[targets.spirv]", &format!("//- b.slang\n{entry}\n//- c.slang\n{entry}"));
    let matrix = client.request("slang-analyzer/portability", json!({}));
    assert_eq!(verdicts(&matrix), ["run: spirv runs", "other: spirv unknown"]);
    let matrix = client.request("slang-analyzer/portability", client.document("b.slang"));
    assert_eq!(verdicts(&matrix), ["other: spirv unknown"]);
}

#[test]
fn the_layout_at_a_position_is_drawn_and_its_hints_are_off_until_asked_for() {
    let shader = "struct Camera { float time; float3 eye; };\nConstantBuffer<Camera> camera;\n";
    let mut client =
        Client::new(&format!("//- slang-analyzer.toml\n[targets.spirv]\n[targets.hlsl]\n//- a.slang\n{shader}"));
    client.open("a.slang");
    client.await_codes("a.slang", &["layout-differs"]);
    let mut params = client.document("a.slang");
    params["position"] = json!({"line": 0, "character": 36});
    let drawing = client.request("slang-analyzer/layout", params.clone());
    let columns = &drawing["uses"][0]["columns"];
    assert_eq!(
        (&drawing["name"], &columns[0]["targets"], &columns[0]["size"]),
        (&json!("Camera"), &json!(["spirv"]), &json!(32))
    );
    assert_eq!(columns[0]["runs"][1], json!({"offset": 4, "size": 12, "value": null}));
    let eye = &columns[1]["runs"][1];
    assert_eq!((&eye["offset"], &eye["value"]["type"]), (&json!(4), &json!("float3")));
    assert_eq!((&eye["value"]["isSelected"], &eye["value"]["differs"]), (&json!(true), &json!(true)));

    params["range"] = json!({"start": {"line": 0, "character": 0}, "end": {"line": 2, "character": 0}});
    assert_eq!(client.request("textDocument/inlayHint", params.clone()), json!([]));
    client.settings = json!({"slang-analyzer": {"targets": ["spirv"], "inlayHints": {"bindings": true}}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    client.await_codes("a.slang", &[]);
    assert_eq!(client.request("textDocument/inlayHint", params)[0]["label"], "set 0, binding 0");
}
