//! The committed index of the built-in modules, and our front end's verdict on their text.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::ensure;
use capabilities::Target;
use generator::Compiler;
use generator::builtins::{MODULES, index, load, source, text};
use semantics::{Db, ModuleId};
use syntax::ast::ItemKind;
use syntax::{Location, Severity};

use super::GeneratedFile;
use crate::toolchain;

pub(super) fn generate(compiler: &Compiler) -> anyhow::Result<Vec<GeneratedFile>> {
    let index = index(&load(compiler)?)?;
    let file = |name: &str, text| GeneratedFile { path: format!("server/builtins/data/{name}"), text };
    let modules = MODULES.iter().zip(index.records).map(|((name, _), text)| file(&format!("{name}.jsonl"), text));
    Ok(modules.chain([file("sets.txt", index.sets)]).collect())
}

/// Fails if our front end finds an error in the built-in modules, which the compiler accepts.
pub(crate) fn check_modules(print_sets: bool) -> anyhow::Result<()> {
    let db = load(&toolchain::compiler()?)?;
    let mut errors = 0;
    for (name, module) in MODULES {
        let source = source(module);
        let lines = Lines::new(text(module));
        let problems = source.preprocessed.problems.iter().chain(&source.parse.problems);
        let problems = problems.map(|it| (it.severity, it.code, it.location, &it.message));
        let diagnostics = module.diagnostics(&db).into_iter().map(|it| {
            let place = source.parse.places[it.site.def.index as usize];
            let base = match place.braces {
                Some(braces) if it.site.part == semantics::Part::Body => braces.start,
                _ => place.whole.start,
            };
            (it.severity, it.code, source.preprocessed.reported_location(base + it.site.anchor), &it.message)
        });
        for (_, code, location, message) in problems.chain(diagnostics).filter(|it| it.0 == Severity::Error) {
            eprintln!("{name}:{}: {code} {message}", lines.of(location));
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
        use ItemKind::{Accessor, Constructor, Function, FunctionExtension};
        if !matches!(def.kind(db), Function | FunctionExtension | Constructor | Accessor) {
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

/// The offset of each line's end.
struct Lines(Vec<usize>);

impl Lines {
    fn new(text: &str) -> Lines {
        Lines(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    fn of(&self, location: Location) -> usize {
        1 + self.0.partition_point(|&end| end < location.range.start().into())
    }
}
