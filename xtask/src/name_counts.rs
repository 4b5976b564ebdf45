//! Counts how often real shaders spell each built-in and keyword, for the order of completion.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use syntax::TokenKind;
use syntax::ast::ItemId;

use crate::project_root;

const TABLE: &str = "server/ide/data/name-counts.txt";
const HEADER: &str = "# Uses per million words, written by `cargo xtask name-counts`. A dot marks a member.\n";
const LEAST_COUNT: f64 = 10.0;

pub(crate) fn shaders(folder: &Path) -> Vec<PathBuf> {
    let is_shader = |path: &PathBuf| {
        matches!(path.extension().and_then(|extension| extension.to_str()), Some("slang" | "slangh" | "hlsl" | "hlsli"))
    };
    ignore::Walk::new(folder).flatten().map(ignore::DirEntry::into_path).filter(is_shader).sorted().collect()
}

/// Each project weighs the same, whatever its size.
pub(crate) fn write(projects: &[PathBuf]) -> anyhow::Result<()> {
    anyhow::ensure!(!projects.is_empty(), "name the folder of at least one project");
    let mut rates: BTreeMap<String, f64> = BTreeMap::new();
    for project in projects {
        let words = words(project)?;
        for (word, count) in words.iter().counts() {
            *rates.entry(word.clone()).or_default() += 1e6 * count as f64 / (words.len() * projects.len()) as f64;
        }
    }
    let core = &builtins::library().core;
    let names = (0..core.item_count() as u32).map(|index| core.item(ItemId(index)).name.name.as_str());
    let builtins: HashSet<&str> = names.map(|name| name.trim_start_matches("vk_")).collect();
    let mut table = HEADER.to_owned();
    for (word, rate) in rates {
        let name = word.trim_start_matches('.');
        let is_semantic = name.starts_with("SV_") && builtins.contains(name.to_lowercase().as_str());
        if rate >= LEAST_COUNT && (builtins.contains(name) || is_semantic || syntax::is_keyword(&word)) {
            writeln!(table, "{word} {rate:.0}")?;
        }
    }
    Ok(std::fs::write(project_root().join(TABLE), table)?)
}

fn words(project: &Path) -> anyhow::Result<Vec<String>> {
    let mut words = Vec::new();
    for path in shaders(project) {
        let text = String::from_utf8_lossy(&std::fs::read(path)?).into_owned();
        let lexed = syntax::lex(text.as_str().into());
        for (previous, token) in lexed.tokens().iter().tuple_windows() {
            if token.kind == TokenKind::Identifier {
                let is_member = matches!(previous.kind, TokenKind::Dot | TokenKind::ColonColon);
                words.push(format!("{}{}", if is_member { "." } else { "" }, token.text));
            }
        }
    }
    Ok(words)
}
