//! Makes random renames in a copy of a folder, through the server, and then checks the result under two sets of
//! macros. Every new error must be at a place that a rename announced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};
use syntax::TokenKind;

use super::client::Client;

/// One new name in this many is taken from the same file, so that it may clash.
const CLASH_ODDS: usize = 4;
/// A folder in which too few renames are accepted is given up on.
const TRIES_PER_RENAME: usize = 20;

pub(crate) struct Plan {
    pub(crate) folder: PathBuf,
    /// Relative to the folder, or absolute.
    pub(crate) search_paths: Vec<PathBuf>,
    /// The editor's macros.
    pub(crate) defines: Vec<String>,
    /// What the second check defines, over those. With none, it defines as 1 all that conditions test in vain.
    pub(crate) other_defines: Vec<String>,
    pub(crate) count: usize,
    pub(crate) seed: u64,
}

/// A file relative to the copy, and a line counted from 1.
type Line = (String, u64);

struct Session {
    client: Client,
    copy: PathBuf,
    announced: BTreeSet<Line>,
    times: Vec<Duration>,
    refusals: BTreeMap<String, usize>,
    accepted: usize,
    with_unsure_uses: usize,
    edit_count: usize,
}

pub(crate) fn run(product: &Path, plan: &Plan) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().canonicalize()?;
    let shaders = copy_sources(&plan.folder, &copy)?;
    ensure!(!shaders.is_empty(), "{} has no .slang file", plan.folder.display());
    let first_errors = check(product, &copy, plan, &plan.defines)?;
    let other =
        if plan.other_defines.is_empty() { &undefined_in_conditions(&copy, &shaders)? } else { &plan.other_defines };
    // The first value of a macro wins.
    let second_set = [other.as_slice(), &plan.defines].concat();
    let second_errors = check(product, &copy, plan, &second_set)?;

    let mut session = Session::start(product, &copy, plan)?;
    let mut random = Rng::with_seed(plan.seed);
    for _ in 0..plan.count * TRIES_PER_RENAME {
        if session.accepted == plan.count {
            break;
        }
        session.try_rename(&shaders[random.usize(..shaders.len())], &mut random)?;
    }
    session.report();

    let mut unannounced = 0;
    for (title, defines, before) in [("first", &plan.defines, first_errors), ("second", &second_set, second_errors)] {
        let after = check(product, &copy, plan, defines)?;
        let new = after.iter().filter(|(key, _)| !before.contains_key(key)).collect_vec();
        let silent = new.iter().filter(|((line, _), _)| !session.announced.contains(line)).collect_vec();
        let (old, added) = (before.len(), new.len());
        println!("under the {title} set of macros: {old} errors before, {added} new, {} not announced", silent.len());
        for (((file, line), code), message) in &silent {
            println!("  {file}:{line}: {code}: {message}");
        }
        unannounced += silent.len();
    }
    ensure!(unannounced == 0, "renames did harm; the result is kept in {}", scratch.keep().display());
    Ok(())
}

/// Returns the shaders, relative to the copy.
fn copy_sources(folder: &Path, copy: &Path) -> anyhow::Result<Vec<String>> {
    const COPIED: [&str; 12] =
        ["slang", "slangh", "hlsl", "hlsli", "h", "hpp", "inl", "inc", "fxh", "glsl", "toml", "json"];
    let mut shaders = Vec::new();
    for entry in ignore::Walk::new(folder) {
        let path = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
        let Some(extension) = path.extension().and_then(|it| it.to_str()).filter(|it| COPIED.contains(it)) else {
            continue;
        };
        let relative = path.strip_prefix(folder)?;
        std::fs::create_dir_all(copy.join(relative).parent().context("a file has a folder")?)?;
        std::fs::write(copy.join(relative), std::fs::read(&path)?)?;
        if extension.starts_with("slang") {
            shaders.extend(relative.to_str().map(str::to_owned));
        }
    }
    shaders.sort();
    Ok(shaders)
}

/// The macros that some condition tests and no shader defines, but for those of a C++ host.
fn undefined_in_conditions(copy: &Path, shaders: &[String]) -> anyhow::Result<Vec<String>> {
    let (mut tested, mut defined) = (BTreeSet::new(), BTreeSet::new());
    for shader in shaders {
        let text = String::from_utf8_lossy(&std::fs::read(copy.join(shader))?).into_owned();
        for directive in text.lines().filter_map(|line| line.trim_start().strip_prefix('#')) {
            let lexed = syntax::lex(directive.into());
            let names = lexed.tokens().iter().filter(|token| token.kind == TokenKind::Identifier);
            match names.map(|token| token.text.as_str()).collect_vec().as_slice() {
                ["define", name, ..] => _ = defined.insert(*name),
                ["if" | "elif" | "ifdef" | "ifndef", names @ ..] => tested.extend(names),
                _ => {}
            }
        }
    }
    let free = tested.difference(&defined).filter(|name| **name != "defined" && !name.starts_with("__"));
    Ok(free.map(|name| format!("{name}=1")).collect())
}

/// The messages of the errors, by line and code. No rename moves a line.
fn check(
    product: &Path,
    copy: &Path,
    plan: &Plan,
    defines: &[String],
) -> anyhow::Result<BTreeMap<(Line, String), String>> {
    let mut command = Command::new(product);
    command.current_dir(copy).args(["check", "--format", "json"]);
    for path in &plan.search_paths {
        command.arg("-I").arg(path);
    }
    let output = command.args(defines.iter().map(|define| format!("-D{define}"))).output()?;
    let report: Value = serde_json::from_slice(&output.stdout)
        .with_context(|| format!("`check` failed: {}", String::from_utf8_lossy(&output.stderr)))?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let errors = report["diagnostics"].as_array().into_iter().flatten().filter(|it| it["severity"] == "error");
    let line = |error: &Value| (text(&error["file"]), error["line"].as_u64().unwrap_or_default());
    Ok(errors.map(|error| ((line(error), text(&error["code"])), text(&error["message"]))).collect())
}

impl Session {
    fn start(product: &Path, copy: &Path, plan: &Plan) -> anyhow::Result<Session> {
        let capabilities = json!({
            "general": {"positionEncodings": ["utf-8"]},
            "workspace": {"workspaceEdit": {"documentChanges": true, "changeAnnotationSupport": {}}},
            "textDocument": {"rename": {"honorsChangeAnnotations": true}},
        });
        let mut client = Client::start(&mut Command::new(product), copy, capabilities)?;
        let search_paths = plan.search_paths.iter().map(|path| copy.join(path)).collect_vec();
        let settings = json!({"slang": {"predefinedMacros": plan.defines, "additionalSearchPaths": search_paths}});
        client.notify("workspace/didChangeConfiguration", json!({"settings": settings}))?;
        Ok(Session {
            client,
            copy: copy.to_owned(),
            announced: BTreeSet::new(),
            times: Vec::new(),
            refusals: BTreeMap::new(),
            accepted: 0,
            with_unsure_uses: 0,
            edit_count: 0,
        })
    }

    /// Any word will do, skipped or not, if the server takes it for a name.
    fn try_rename(&mut self, file: &str, random: &mut Rng) -> anyhow::Result<()> {
        let bytes = std::fs::read(self.copy.join(file))?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}');
        let lexed = syntax::lex(text.into());
        let words = lexed.tokens().iter().filter(|token| token.kind == TokenKind::Identifier).collect_vec();
        let (Some(word), Some(other)) = (random.choice(&words), random.choice(&words)) else { return Ok(()) };
        let position = super::typing::position(text, word.range.start().into());
        let fresh = format!("{}_{}", word.text, self.accepted);
        let new_name = if random.usize(..CLASH_ODDS) == 0 { other.text.as_str() } else { &fresh };
        let is_path = text[..word.range.start().into()].rsplit('\n').next().is_some_and(names_a_file);
        if is_path || self.client.ask("textDocument/prepareRename", file, position.clone())?["result"].is_null() {
            return Ok(());
        }

        let params =
            json!({"textDocument": {"uri": self.client.uri(file)?}, "position": position, "newName": new_name});
        let start = Instant::now();
        let reply = self.client.request("textDocument/rename", params)?;
        self.times.push(start.elapsed());
        match reply["error"]["message"].as_str() {
            Some(reason) => {
                ensure!(reply["error"]["code"] == -32803, "renaming `{}` in {file} failed: {reason}", word.text);
                let kind = if new_name == fresh { format!("{file}: {reason}") } else { "for a name in use".to_owned() };
                *self.refusals.entry(kind).or_default() += 1;
                Ok(())
            }
            None => self.apply(&reply["result"]),
        }
    }

    /// Makes the edits that need no confirmation, and notes the places of the others.
    fn apply(&mut self, edit: &Value) -> anyhow::Result<()> {
        let plain = edit["changes"].as_object().into_iter().flatten().map(|(uri, edits)| (uri.as_str(), edits));
        let documents = edit["documentChanges"].as_array().into_iter().flatten();
        let annotated = documents.filter_map(|it| Some((it["textDocument"]["uri"].as_str()?, &it["edits"])));
        let mut changed = Vec::new();
        for (uri, edits) in plain.chain(annotated) {
            let path = url::Url::parse(uri)?.to_file_path().ok().context("an edit of no file")?;
            let file = path.strip_prefix(&self.copy).context("an edit outside the workspace")?;
            let saved = std::fs::read_to_string(&path)?;
            let text = saved.trim_start_matches('\u{feff}');
            let mut lines = text.split('\n').map(str::to_owned).collect_vec();
            for edit in edits.as_array().into_iter().flatten().rev() {
                let number = |end: &str, key: &str| edit["range"][end][key].as_u64().unwrap_or_default() as usize;
                let line = number("start", "line");
                if edit.get("annotationId").is_some() {
                    self.announced.insert((file.to_string_lossy().replace('\\', "/"), line as u64 + 1));
                } else {
                    let columns = number("start", "character")..number("end", "character");
                    lines[line].replace_range(columns, edit["newText"].as_str().unwrap_or_default());
                    self.edit_count += 1;
                }
            }
            std::fs::write(&path, lines.join("\n"))?;
            changed.push(json!({"uri": uri, "type": 2}));
        }
        self.accepted += usize::from(!changed.is_empty());
        self.with_unsure_uses += usize::from(edit.get("changeAnnotations").is_some());
        self.client.notify("workspace/didChangeWatchedFiles", json!({"changes": changed}))
    }

    fn report(&mut self) {
        let Session { accepted, edit_count, with_unsure_uses, .. } = *self;
        let lines = self.announced.len();
        println!(
            "{accepted} renames made {edit_count} edits; {with_unsure_uses} announced unsure uses, on {lines} lines"
        );
        for (reason, count) in &self.refusals {
            println!("{count} refused {reason}");
        }
        self.times.sort();
        if let Some(slowest) = self.times.last() {
            let (median, high) = (self.times[self.times.len() / 2], self.times[self.times.len() * 95 / 100]);
            println!(
                "a rename takes {median:.0?} at the median, {high:.0?} at the 95th percentile, {slowest:.0?} at most"
            );
        }
    }
}

fn names_a_file(start_of_line: &str) -> bool {
    start_of_line
        .split_whitespace()
        .any(|word| matches!(word, "import" | "module" | "implementing" | "__include" | "#include"))
}
