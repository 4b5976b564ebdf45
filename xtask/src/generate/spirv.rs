//! The tables of SPIR-V capabilities, and of what needs them, from Khronos's grammar.

use std::fs;

use anyhow::Context;
use itertools::Itertools;
use serde::Deserialize;

use super::GeneratedFile;
use crate::toolchain::SPIRV_HEADERS;
use generator::Compiler;

#[derive(Deserialize)]
struct Grammar {
    instructions: Vec<Entry>,
    #[serde(default)]
    operand_kinds: Vec<OperandKind>,
}

#[derive(Deserialize)]
struct OperandKind {
    kind: String,
    #[serde(default)]
    enumerants: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(alias = "opname", alias = "enumerant")]
    name: String,
    aliases: Vec<String>,
    #[serde(alias = "opcode")]
    value: serde_json::Value,
    capabilities: Vec<String>,
    extensions: Vec<String>,
    version: Option<String>,
}

impl Entry {
    fn line(&self) -> String {
        let list = |names: &[String]| if names.is_empty() { "-".to_owned() } else { names.join(",") };
        let names = [&self.name].into_iter().chain(&self.aliases).join(",");
        let value = self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned);
        let version = self.version.as_deref().map_or("1.0", |version| if version == "None" { "-" } else { version });
        format!("{names} {value} {version} {} {}", list(&self.capabilities), list(&self.extensions))
    }

    fn has_conditions(&self) -> bool {
        !self.capabilities.is_empty()
            || !self.extensions.is_empty()
            || self.version.as_ref().is_some_and(|v| v != "1.0")
    }
}

pub(super) fn generate(_: &Compiler) -> anyhow::Result<Vec<GeneratedFile>> {
    let folder = SPIRV_HEADERS.install()?.join("include/spirv/unified1");
    let read = |name| anyhow::Ok(serde_json::from_slice::<Grammar>(&fs::read(folder.join(name))?)?);
    let (core, glsl) = (read("spirv.core.grammar.json")?, read("extinst.glsl.std.450.grammar.json")?);

    let (capabilities, operands): (Vec<_>, Vec<_>) =
        core.operand_kinds.iter().partition(|kind| kind.kind == "Capability");
    let capabilities = &capabilities.first().context("the grammar has no capabilities")?.enumerants;
    let uses = [("Op", &core.instructions), ("GLSL.std.450", &glsl.instructions)]
        .into_iter()
        .chain(operands.iter().map(|kind| (kind.kind.as_str(), &kind.enumerants)))
        .flat_map(|(kind, entries)| {
            entries.iter().filter(|entry| entry.has_conditions()).map(move |entry| format!("{kind} {}", entry.line()))
        });

    let origin = SPIRV_HEADERS.to_string();
    Ok(vec![
        GeneratedFile::table(
            "server/capabilities/data/spirv/capabilities.txt".to_owned(),
            &origin,
            "Names, id, core version, implied capabilities, extensions.",
            capabilities.iter().map(Entry::line),
        ),
        GeneratedFile::table(
            "server/capabilities/data/spirv/uses.txt".to_owned(),
            &origin,
            "Kind, names, value, core version, capabilities (any one enables it), extensions.",
            uses,
        ),
    ])
}
