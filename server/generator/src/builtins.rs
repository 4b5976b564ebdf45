//! The index of the built-in modules: their declarations, with the capability sets and the steps that we infer.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, ensure};
use builtins::{BuiltinModule, Library, Manual, ManualEntry, Record, Source};
use capabilities::CapabilitySet;
use itertools::Itertools;
use semantics::fixture::NoFiles;
use semantics::{Database, Db, Def, ModuleId};
use syntax::ast::{Attribute, ExprId, ExprKind, Item, ItemId, ItemKind, Literal, Modifiers};
use syntax::{FileId, Includes, Lexed, Name, ParseOptions};

use crate::Compiler;

pub const MODULES: [(&str, ModuleId); 2] = [("core", ModuleId::CORE), ("glsl", ModuleId::GLSL)];

/// The index in its reviewable form, which `builtins::pack` takes.
pub struct Index {
    /// For each of [`MODULES`], a JSON line for each declaration.
    pub records: Vec<String>,
    pub sets: String,
}

/// `db` is from [`load`].
pub fn index(db: &dyn Db) -> anyhow::Result<Index> {
    let mut sets = BTreeMap::new();
    let mut records = Vec::new();
    let mut steps = portability::builtin_steps(db)?;
    for (_, module) in MODULES {
        let mut text = String::new();
        for (def, depth) in declarations(db, module) {
            let mut record = Record { steps: steps.remove(&def).unwrap_or_default(), ..record(def.item(db), depth) };
            let set = portability::requires(db, def);
            if !set.is_empty() {
                let key = key(set);
                ensure!(*sets.entry(key.clone()).or_insert(set) == set, "two sets have the key {key}");
                record.requires = Some(key);
            }
            record.to_item().map_err(anyhow::Error::msg).with_context(|| format!("cannot record `{}`", record.name))?;
            text += &(serde_json::to_string(&record)? + "\n");
        }
        records.push(text);
    }
    Ok(Index { records, sets: sets.iter().map(|(key, set)| format!("{key} {set}\n")).collect() })
}

/// A module's text and comments, for the user's own machine alone.
pub fn manual(db: &dyn Db, module: ModuleId, name: &str, version: &str) -> Manual {
    let Source { preprocessed, parse } = source(module);
    let entry = |(def, _): (Def, usize)| {
        let start = parse.places[def.index as usize].whole.start;
        let name = preprocessed.reported_location(start + def.item(db).name.token).range;
        ManualEntry {
            name: (name.start().into(), name.end().into()),
            comment: preprocessed.doc_comment(start).and_then(prose),
        }
    };
    let version = version.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "-");
    let entries = declarations(db, module).into_iter().map(entry).collect();
    Manual { file_name: format!("{name}-{version}.slang"), text: text(module).into(), entries }
}

/// Without the lines that only steer the making of Slang's reference pages.
fn prose(comment: String) -> Option<String> {
    let steers = |line: &str| {
        let command = line.trim_start().strip_prefix('@').map(str::trim_start);
        command.is_some_and(|it| ["category", "hidden", "public", "internal"].iter().any(|word| it.starts_with(word)))
    };
    Some(comment.lines().filter(|line| !steers(line)).join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}

pub fn text(module: ModuleId) -> &'static str {
    source(module).preprocessed.source(FileId(0)).map_or("", |lexed| &**lexed.text())
}

/// Makes the modules' text the library of this process, in place of the embedded index.
pub fn load(compiler: &Compiler) -> anyhow::Result<Database> {
    let core = parse(&compiler.builtin_module("core")?, &|_| false);
    let is_type = |id: &ItemId| {
        matches!(core.item(*id).kind, ItemKind::Struct | ItemKind::Alias | ItemKind::Enum | ItemKind::Interface)
    };
    let glsl = parse(&compiler.builtin_module("glsl")?, &|name| core.named(&name).first().is_some_and(is_type));
    ensure!(builtins::install(Library { core, glsl }), "the embedded index is already in use");
    Ok(Database::new(Arc::new(NoFiles)))
}

fn parse(text: &str, is_builtin_type: &dyn Fn(Name) -> bool) -> BuiltinModule {
    struct NoIncludes;
    impl Includes for NoIncludes {
        fn resolve(&self, _: FileId, _: &str, _: syntax::Delimiters) -> Option<(FileId, Arc<Lexed>)> {
            None
        }

        fn path(&self, _: FileId) -> String {
            String::new()
        }
    }
    let preprocessed = syntax::preprocess(FileId(0), &Arc::new(syntax::lex(text.into())), &[], &NoIncludes);
    let parse =
        syntax::parse(&preprocessed, &ParseOptions { language_version: None, allow_glsl: false, is_builtin_type });
    BuiltinModule::from_source(Source { preprocessed, parse })
}

pub fn source(module: ModuleId) -> &'static Source {
    module.builtin().and_then(BuiltinModule::source).expect("`load` installed the modules' text")
}

/// Each with its depth, members after their parent. What a function's body declares is left out.
fn declarations(db: &dyn Db, module: ModuleId) -> Vec<(Def, usize)> {
    let tree = &source(module).parse.tree;
    let mut pending: Vec<_> = tree.roots.iter().rev().map(|&id| (id, 0)).collect();
    let mut found = Vec::new();
    while let Some((id, depth)) = pending.pop() {
        let def = Def { module, index: id.0 };
        found.push((def, depth));
        if def.body(db).is_none() {
            pending.extend(tree[id].children.iter().rev().map(|&child| (child, depth + 1)));
        }
    }
    found
}

/// The facts of a declaration: no prose, no target code and no initialiser that runs.
fn record(item: &Item, depth: usize) -> Record {
    let is_text = |argument: &ExprId| matches!(item.code[*argument].kind, ExprKind::Literal(Literal::String(_)));
    let keep = |attribute: &Attribute| match attribute.name.as_str() {
        "__target_intrinsic" => Some(attribute.args.iter().copied().take(1).collect()),
        "deprecated" | "RemovedSince" | "RequirePrelude" => {
            Some(attribute.args.iter().copied().filter(|argument| !is_text(argument)).collect())
        }
        _ => Some(attribute.args.clone()),
    };
    let mut record = Record::new(item, depth, keep);
    if item.kind == ItemKind::Variable && !item.decorations.modifiers.intersects(Modifiers::CONST | Modifiers::LET) {
        record.value = None;
    }
    record
}

/// FNV-1a of the set's canonical text, so that a key changes only with its set.
fn key(set: CapabilitySet) -> String {
    let hash =
        set.to_string().bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}
