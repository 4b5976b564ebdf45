//! The tables that tie SPIR-V to Vulkan devices, from Khronos's registry and Roadmap profiles.

use std::fs;

use anyhow::{Context, ensure};
use itertools::Itertools;
use roxmltree::{Document, Node};
use serde_json::{Value, json};

use super::GeneratedFile;
use crate::toolchain::VULKAN_HEADERS;
use generator::Compiler;

/// What the pinned compiler emits for `abort`, which is newer than the newest packaged registry.
const ENABLES_AFTER_THE_REGISTRY: [&str; 2] = [
    "AbortKHR feature VkPhysicalDeviceShaderAbortFeaturesKHR shaderAbort VK_KHR_shader_abort",
    "SPV_KHR_abort extension VK_KHR_shader_abort",
];

pub(super) fn generate(_: &Compiler) -> anyhow::Result<Vec<GeneratedFile>> {
    let folder = VULKAN_HEADERS.install()?.join("share/vulkan/registry");
    let text = fs::read_to_string(folder.join("vk.xml"))?;
    let registry = Document::parse(&text)?;
    let roadmaps = serde_json::from_slice(&fs::read(folder.join("profiles/VP_KHR_roadmap.json"))?)?;

    let origin = VULKAN_HEADERS.to_string();
    let table = |path: &str, layout, lines| GeneratedFile::table(path.to_owned(), &origin, layout, lines);
    Ok(vec![
        table(
            "server/capabilities/data/vulkan/enables.txt",
            "A SPIR-V capability or extension, then one way to enable it.",
            enables(&registry)?,
        ),
        table(
            "server/devices/data/guarantees.txt",
            "A feature, then the conditions that together make it mandatory.",
            guarantees(&registry),
        ),
        table(
            "server/devices/data/aliases.txt",
            "A feature or property structure, then the one that it was promoted to.",
            aliases(&registry),
        ),
        GeneratedFile {
            path: "server/devices/data/roadmaps.json".to_owned(),
            text: format!("{:#}\n", shader_facts(&roadmaps, &origin)?),
        },
    ])
}

fn elements<'a, 'input>(parent: Node<'a, 'input>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    parent.descendants().filter(move |node| node.has_tag_name(tag))
}

fn enables(registry: &Document<'_>) -> anyhow::Result<Vec<String>> {
    let mut lines = Vec::new();
    for enable in elements(registry.root(), "enable") {
        let name = enable.parent().and_then(|parent| parent.attribute("name")).context("an enable has no subject")?;
        let words = |kind, keys: &[&str]| {
            let values = keys.iter().map(|&key| enable.attribute(key)).collect::<Option<Vec<_>>>()?;
            Some(format!("{name} {kind} {}", values.join(" ")))
        };
        let line = words("version", &["version"])
            .or_else(|| words("extension", &["extension"]))
            .or_else(|| words("feature", &["struct", "feature", "requires"]))
            .or_else(|| words("property", &["property", "member", "value", "requires"]));
        lines.push(line.with_context(|| format!("`{name}` is enabled in an unknown way"))?);
    }
    for line in ENABLES_AFTER_THE_REGISTRY {
        let subject = line.split(' ').next();
        ensure!(lines.iter().all(|known| known.split(' ').next() != subject), "the registry now has this: {line}");
        lines.push(line.to_owned());
    }
    Ok(lines)
}

/// The features that a version or an extension makes mandatory. One of several, or one under a nested condition,
/// guarantees nothing certain, and is left out.
fn guarantees(registry: &Document<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for block in elements(registry.root(), "require") {
        let Some(owner) = block.parent() else { continue };
        let for_vulkan = |node: Node<'_, '_>| {
            node.attribute("api").or(node.attribute("supported")).is_none_or(|apis| apis.split(',').contains(&"vulkan"))
        };
        let depends = block.attribute("depends").unwrap_or_default();
        if !for_vulkan(owner) || !for_vulkan(block) || depends.contains('(') {
            continue;
        }
        let owner = match owner.attribute("number") {
            Some(version) if owner.has_tag_name("feature") => format!("VK_VERSION_{}", version.replace('.', "_")),
            _ => owner.attribute("name").unwrap_or_default().to_owned(),
        };
        let features =
            elements(block, "feature").filter_map(|node| node.attribute("struct").zip(node.attribute("name")));
        for (structure, member) in features.filter(|(_, member)| !member.contains(',')) {
            let line = |condition: &str| format!("{structure}::{member} {owner} {}", condition.replace('+', " "));
            lines.extend(depends.split(',').map(line));
        }
    }
    lines.into_iter().unique().collect()
}

fn aliases(registry: &Document<'_>) -> Vec<String> {
    elements(registry.root(), "type")
        .filter(|node| node.attribute("category") == Some("struct"))
        .filter_map(|node| node.attribute("name").zip(node.attribute("alias")))
        .filter(|(name, _)| {
            name.starts_with("VkPhysicalDevice") && (name.contains("Features") || name.contains("Properties"))
        })
        .map(|(name, alias)| format!("{name} {alias}"))
        .sorted()
        .collect()
}

/// The Roadmap profiles, reduced to extensions, features that are on, flags and upper limits.
fn shader_facts(roadmaps: &Value, origin: &str) -> anyhow::Result<Value> {
    let select = |section: &str, keys: &[&str], reduce: fn(&str, &Value) -> Option<Value>| {
        let entries = roadmaps[section].as_object().with_context(|| format!("the profiles have no {section}"))?;
        let pick = |entry: &Value| -> Value {
            keys.iter().filter_map(|&key| Some((key, reduce(key, entry.get(key)?)?))).collect()
        };
        anyhow::Ok(entries.iter().map(|(name, entry)| (name, pick(entry))).collect::<Value>())
    };
    let block = |key: &str, value: &Value| if key == "extensions" { Some(value.clone()) } else { switched_on(value) };
    let mut facts = json!({
        "$comment": format!("Generated by `cargo xtask generate` from {origin}."),
        "capabilities": select("capabilities", &["extensions", "features", "properties"], block)?,
        "profiles": select("profiles", &["api-version", "capabilities", "profiles"], |_, value| Some(value.clone()))?,
    });
    facts.sort_all_objects();
    Ok(facts)
}

fn is_limit(name: &str, value: &Value) -> bool {
    name.starts_with("max") && (value.is_u64() || value.as_array().is_some_and(|axes| axes.iter().all(Value::is_u64)))
}

fn switched_on(value: &Value) -> Option<Value> {
    match value {
        Value::Bool(true) => Some(value.clone()),
        Value::Array(items) if items.iter().all(Value::is_string) => Some(value.clone()),
        Value::Object(members) => {
            let reduce = |name: &str, value: &Value| {
                if is_limit(name, value) { Some(value.clone()) } else { switched_on(value) }
            };
            let kept = members.iter().filter_map(|(name, value)| Some((name, reduce(name, value)?))).collect_vec();
            (!kept.is_empty()).then(|| kept.into_iter().collect())
        }
        _ => None,
    }
}
