//! Replays completion at the names in a folder's shaders, and counts how many uses of built-ins hover explains.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};
use syntax::TokenKind;

use super::client::Client;
use super::typing::position;

const TYPED_LETTERS: usize = 3;
const SHOWN_ITEMS: usize = 3;
const LEAST_RANKED_PERCENT: f64 = 90.0;
const LEAST_EXPLAINED_PERCENT: f64 = 99.0;
const LISTED_MISSES: usize = 25;

/// Bits of a semantic token's modifiers, in the server's legend.
const DECLARATION: u64 = 1;
const DEFAULT_LIBRARY: u64 = 1 << 3;
/// The type of the tokens that dim skipped code.
const COMMENT: u64 = 0;

/// A name that the server resolved.
struct Word {
    range: Range<usize>,
    token_type: u64,
    modifiers: u64,
}

#[derive(Default)]
struct Tally {
    total: usize,
    misses: BTreeMap<String, usize>,
}

impl Tally {
    fn count(&mut self, name: &str, is_hit: bool) {
        self.total += 1;
        if !is_hit {
            *self.misses.entry(name.to_owned()).or_default() += 1;
        }
    }

    /// Prints the result, and returns the percentage of hits.
    fn report(&self, title: &str) -> f64 {
        let hits = self.total - self.misses.values().sum::<usize>();
        let percent = if self.total == 0 { 100.0 } else { 100.0 * hits as f64 / self.total as f64 };
        println!("{title}: {hits} of {} ({percent:.1} %)", self.total);
        let commonest = self.misses.iter().sorted_by_key(|(_, count)| std::cmp::Reverse(**count)).take(LISTED_MISSES);
        if !self.misses.is_empty() {
            println!("  missed: {}", commonest.map(|(name, count)| format!("{name} ({count})")).join(", "));
        }
        percent
    }
}

struct Replay {
    client: Client,
    ranked: Tally,
    declared: Tally,
    explained: Tally,
    /// By name and token type. Members are asked again in each file, as their types differ.
    has_explanation: HashMap<(String, u64), bool>,
}

pub(crate) fn run(product: &Path, folder: &Path, files: Option<usize>, names_per_file: usize) -> anyhow::Result<()> {
    let folder = folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut shaders = crate::name_counts::shaders(&folder);
    ensure!(!shaders.is_empty(), "{} has no shader", folder.display());
    let mut random = Rng::with_seed(0);
    random.shuffle(&mut shaders);

    let capabilities = json!({"general": {"positionEncodings": ["utf-8"]}, "textDocument": {"diagnostic": {}}});
    let mut replay = Replay {
        client: Client::start(&mut Command::new(product), &folder, capabilities)?,
        ranked: Tally::default(),
        declared: Tally::default(),
        explained: Tally::default(),
        has_explanation: HashMap::new(),
    };
    for path in shaders.iter().take(files.unwrap_or(usize::MAX)) {
        let file = path.to_str().context("a path is not UTF-8")?;
        let text = String::from_utf8_lossy(&std::fs::read(path)?).replace(['\r', '\u{feff}'], "");
        replay.client.open_text(file, &text)?;
        let mut words = replay.words(file, &text)?;
        replay.hover_on_builtins(file, &text, &words)?;
        words.retain(|word| word.range.len() > TYPED_LETTERS && text[word.range.clone()].is_ascii());
        random.shuffle(&mut words);
        for word in words.iter().take(names_per_file) {
            replay.complete(file, &text, word)?;
        }
        replay.client.close(file)?;
    }
    let ranked = replay.ranked.report("Uses among the first three items");
    replay.declared.report("Declarations with no items");
    let explained = replay.explained.report("Uses of built-ins that hover explains");
    ensure!(ranked >= LEAST_RANKED_PERCENT, "too few names are ranked well");
    ensure!(explained >= LEAST_EXPLAINED_PERCENT, "too few built-ins are explained");
    Ok(())
}

impl Replay {
    fn words(&mut self, file: &str, text: &str) -> anyhow::Result<Vec<Word>> {
        let params = json!({"textDocument": {"uri": self.client.uri(file)?}});
        let mut reply = self.client.request("textDocument/semanticTokens/full", params)?;
        let data: Vec<u64> = serde_json::from_value(reply["result"]["data"].take()).context("no semantic tokens")?;
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(index, _)| index + 1)).collect_vec();
        let (mut line, mut column, mut words) = (0, 0, Vec::new());
        for (lines, columns, length, token_type, modifiers) in data.into_iter().tuples() {
            line += lines as usize;
            column = if lines == 0 { column + columns as usize } else { columns as usize };
            let start = line_starts[line] + column;
            if token_type != COMMENT {
                words.push(Word { range: start..start + length as usize, token_type, modifiers });
            }
        }
        // Scalar types are left to the grammar to colour, but are typed like any other name.
        let lexed = syntax::lex(text.into());
        for token in lexed.tokens().iter().filter(|token| token.kind == TokenKind::Identifier) {
            if syntax::ast::Scalar::ALL.iter().any(|scalar| token.text == scalar.name()) {
                words.push(Word { range: token.range.into(), token_type: COMMENT, modifiers: 0 });
            }
        }
        Ok(words)
    }

    fn hover_on_builtins(&mut self, file: &str, text: &str, words: &[Word]) -> anyhow::Result<()> {
        self.has_explanation.retain(|(name, _), _| !name.starts_with('.'));
        for word in words.iter().filter(|word| word.modifiers & DEFAULT_LIBRARY != 0) {
            let dot = if text[..word.range.start].ends_with('.') { "." } else { "" };
            let key = (format!("{dot}{}", &text[word.range.clone()]), word.token_type);
            if !self.has_explanation.contains_key(&key) {
                let reply = self.client.ask("textDocument/hover", file, position(text, word.range.start))?;
                self.has_explanation.insert(key.clone(), is_explained(&reply["result"]));
            }
            self.explained.count(&key.0, self.has_explanation[&key]);
        }
        Ok(())
    }

    /// Cuts the word down to its first letters, asks, and restores it. The rest of the text stays.
    fn complete(&mut self, file: &str, text: &str, word: &Word) -> anyhow::Result<()> {
        let cut = word.range.start + TYPED_LETTERS;
        let (name, cursor) = (&text[word.range.clone()], position(text, cut));
        self.client.edit(file, json!({"start": cursor, "end": position(text, word.range.end)}), "")?;
        let reply = self.client.ask("textDocument/completion", file, cursor.clone())?;
        self.client.edit(file, json!({"start": cursor, "end": cursor}), &text[cut..word.range.end])?;

        let items = reply["result"]["items"].as_array().map_or(&[][..], Vec::as_slice);
        if word.modifiers & DECLARATION != 0 {
            self.declared.count(name, items.is_empty());
        } else {
            let mut labels = items.iter().take(SHOWN_ITEMS).filter_map(|item| item["label"].as_str());
            self.ranked.count(name, labels.any(|label| means(label, name)));
        }
        Ok(())
    }
}

/// An attribute's label includes its `vk::`, and a system value is the same in any case.
fn means(label: &str, name: &str) -> bool {
    label.rsplit("::").next() == Some(name) || (label.starts_with("SV_") && label.eq_ignore_ascii_case(name))
}

/// Whether a paragraph of prose follows the declaration, before the part on availability.
fn is_explained(hover: &Value) -> bool {
    let markdown = hover["contents"]["value"].as_str().unwrap_or_default();
    let Some((_, after_code)) = markdown.split_once("\n```") else { return false };
    let prose = after_code.split("\n---").next().unwrap_or_default();
    prose.lines().any(|line| !line.is_empty() && !line.starts_with("Deprecated"))
}
