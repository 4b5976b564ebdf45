//! What the server holds after many changes of a macro.

use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use serde_json::json;

use super::client::Client;
use super::program::MAIN;

const LINES: usize = 2_400;
const CHANGES: usize = 100;
const MAX_GROWTH: f64 = 2.0;

pub(crate) fn run(product: &Path) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join(MAIN), program())?;
    let mut client = Client::start(&mut Command::new(product), folder.path(), json!({}))?;
    client.open(MAIN)?;

    set_macro(&mut client, 0)?;
    let first = client.peak_memory_mib()?;
    for change in 1..=CHANGES {
        set_macro(&mut client, change)?;
    }
    let last = client.peak_memory_mib()?;
    println!("Peak memory after {CHANGES} changes of a macro: {last:.1} / {first:.1} MiB = {:.2}", last / first);
    ensure!(last <= MAX_GROWTH * first, "the server's memory grew more than {MAX_GROWTH} times");
    Ok(())
}

/// Each value is a name that nothing declares, so the finding for it shows that the whole file was checked again.
fn set_macro(client: &mut Client, change: usize) -> anyhow::Result<()> {
    let value = format!("undeclared{change}x");
    let settings = json!({"slang": {"predefinedMacros": [format!("PROBE={value}")]}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}))?;
    client.await_diagnostic(&value)
}

fn program() -> String {
    let shape = |index: usize| {
        format!(
            "struct Shape{index} {{ float3 centre; float radius; }};
float distance{index}(Shape{index} shape, float3 point)
{{
    float3 offset = normalize(point - shape.centre) * {index};
    return max(length(offset) - shape.radius, dot(offset, point));
}}
"
        )
    };
    let shapes: String = (0..LINES / shape(0).lines().count()).map(shape).collect();
    format!("{shapes}float probe() {{ return PROBE; }}\n")
}
