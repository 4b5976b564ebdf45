//! The index of the built-in modules: their declarations, with the capability sets and the steps that we infer.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, ensure};
use builtins::{BuiltinModule, Library, Record, Source};
use capabilities::{CapabilitySet, Target};
use semantics::fixture::NoFiles;
use semantics::{Database, Db, Def, ModuleId};
use syntax::ast::{Attribute, ExprId, ExprKind, Item, ItemId, ItemKind, Literal, Modifiers};
use syntax::{FileId, Includes, Lexed, Location, Name, ParseOptions, Severity};

use super::GeneratedFile;
use crate::toolchain::Compiler;

const FOLDER: &str = "server/builtins/data";
const MODULES: [(&str, ModuleId); 2] = [("core", ModuleId::Core), ("glsl", ModuleId::Glsl)];

pub(super) fn generate(compiler: &Compiler) -> anyhow::Result<Vec<GeneratedFile>> {
    let db = load(compiler)?;
    let mut sets = BTreeMap::new();
    let mut files = Vec::new();
    let mut steps = portability::builtin_steps(&db)?;
    for (name, module) in MODULES {
        let mut text = String::new();
        for (def, depth) in declarations(&db, module) {
            let mut record = Record { steps: steps.remove(&def).unwrap_or_default(), ..record(def.item(&db), depth) };
            let set = portability::requires(&db, def);
            if !set.is_empty() {
                let key = key(set);
                ensure!(*sets.entry(key.clone()).or_insert(set) == set, "two sets have the key {key}");
                record.requires = Some(key);
            }
            record.to_item().map_err(anyhow::Error::msg).with_context(|| format!("cannot record `{}`", record.name))?;
            text += &(serde_json::to_string(&record)? + "\n");
        }
        files.push(GeneratedFile { path: format!("{FOLDER}/{name}.jsonl"), text });
    }
    let text = sets.iter().map(|(key, set)| format!("{key} {set}\n")).collect();
    files.push(GeneratedFile { path: format!("{FOLDER}/sets.txt"), text });
    Ok(files)
}

/// Fails if our front end finds an error in the built-in modules, which the compiler accepts.
pub(crate) fn check_modules(print_sets: bool) -> anyhow::Result<()> {
    let db = load(&Compiler::load()?)?;
    let mut errors = 0;
    for (name, module) in MODULES {
        let source = source(module);
        let lines = Lines::new(source);
        let problems = source.preprocessed.problems.iter().chain(&source.parse.problems);
        let problems = problems.map(|it| (it.severity, it.code, it.location, &it.message));
        let diagnostics = module.diagnostics(&db).into_iter().map(|it| {
            let place = source.parse.places[it.site.def.index as usize];
            let base = place.braces.filter(|_| it.site.part == semantics::Part::Body).unwrap_or(place.whole).start;
            (it.severity, it.code, source.preprocessed.reported_location(base + it.site.anchor), &it.message)
        });
        for (_, code, location, message) in problems.chain(diagnostics).filter(|it| it.0 == Severity::Error) {
            eprintln!("{name}:{}: E{code:05} {message}", lines.of(location));
            errors += 1;
        }
        if print_sets {
            write_sets(&db, name, module, &lines)?;
        }
    }
    ensure!(errors == 0, "{errors} errors in the built-in modules");
    Ok(())
}

/// One JSON line for each function, with `targets` as in `slang-analyzer caps --format json`.
fn write_sets(db: &dyn Db, name: &str, module: ModuleId, lines: &Lines) -> anyhow::Result<()> {
    let (source, mut output) = (source(module), std::io::stdout().lock());
    for def in module.defs(db) {
        if !matches!(def.kind(db), ItemKind::Function | ItemKind::Constructor | ItemKind::Accessor) {
            continue;
        }
        let set = portability::requires(db, def);
        let on = |target: Target| (target, set.requires(target).map(|groups| BTreeMap::from([("requires", groups)])));
        let token = source.parse.places[def.index as usize].whole.start + def.item(db).name.token;
        let line = lines.of(source.preprocessed.reported_location(token));
        let targets = BTreeMap::from(Target::ALL.map(on));
        writeln!(
            output,
            "{}",
            serde_json::json!({"name": def.name(db), "file": name, "line": line, "targets": targets})
        )?;
    }
    Ok(())
}

/// Makes the modules' text the library of this process, in place of the embedded index.
fn load(compiler: &Compiler) -> anyhow::Result<Database> {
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
        fn resolve(&self, _: FileId, _: &str, _: bool) -> Option<(FileId, Arc<Lexed>)> {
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

fn source(module: ModuleId) -> &'static Source {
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

/// The offset of each line's end.
struct Lines(Vec<usize>);

impl Lines {
    fn new(source: &Source) -> Lines {
        let text = source.preprocessed.source(FileId(0)).map_or("", |lexed| &**lexed.text());
        Lines(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    fn of(&self, location: Location) -> usize {
        1 + self.0.partition_point(|&end| end < location.range.start().into())
    }
}
