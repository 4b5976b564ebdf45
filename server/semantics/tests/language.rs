//! Runs the `slang` blocks of the Markdown pages under `language/`. Comments are assertions:
//!
//! - `// error: E30015`, `// warning: E30081`: a finding on this line. Any other error fails, and so does
//!   the same warning on another line.
//! - `// type: float3`: the type of the variable declared on this line.
//! - `// value: 4`: the value of the constant declared on this line.
//! - `// calls: int f(int a)`: the signature of the outermost call on this line.
//!
//! `-allow-glsl`, `-experimental-feature` and `-std 2026` may follow `slang` on the fence, and a line
//! `//- /path.slang` starts another file.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use semantics::fixture::{Fixture, NoFiles};
use semantics::ir::{LocalKind, NodeKind};
use semantics::{CompileOptions, Database, Db, Part, Scope, Site};
use syntax::{Code, FileId, Location, Severity, Span};

struct Example {
    title: String,
    flags: Vec<String>,
    fixture: Fixture,
}

/// A file, a line, and what is claimed or observed there.
type Claim = (FileId, usize, String);

fn examples_in(folder: &Path, found: &mut Vec<Example>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            examples_in(&path, found);
            continue;
        }
        let page = std::fs::read_to_string(&path).unwrap();
        for (start, fence) in page.match_indices("```slang") {
            let (flags, text) = page[start + fence.len()..].split("```").next().unwrap().split_once('\n').unwrap();
            let flags: Vec<String> = flags.split_whitespace().map(String::from).collect();
            let has = |flag: &str| flags.iter().any(|it| it == flag);
            let options = CompileOptions {
                allow_glsl: has("-allow-glsl"),
                experimental: has("-experimental-feature"),
                language_version: flags.iter().find_map(|word| word.parse().ok()),
                ..CompileOptions::default()
            };
            let title = format!("{}:{}", path.display(), page[..start].lines().count() + 1);
            found.push(Example {
                title,
                flags,
                fixture: Fixture::with(Database::new(Arc::new(NoFiles)), options, text),
            });
        }
    }
}

fn examples() -> Vec<Example> {
    let mut found = Vec::new();
    examples_in(Path::new("tests/language"), &mut found);
    assert!(!found.is_empty());
    found
}

fn claim(db: &dyn Db, location: Location, text: String) -> Claim {
    (location.file, db.text(location.file)[..location.range.start().into()].matches('\n').count() + 1, text)
}

/// The stage that a function's `[shader]` names.
fn stage(db: &dyn Db, def: semantics::Def) -> Option<capabilities::Stage> {
    let item = def.item(db);
    match item.code[*item.decorations.attribute("shader")?.args.first()?].kind {
        syntax::ast::ExprKind::Literal(syntax::ast::Literal::String(name)) => capabilities::Stage::named(&name),
        _ => None,
    }
}

impl Example {
    fn expected(&self) -> BTreeSet<Claim> {
        let mut claims = BTreeSet::new();
        for &file in &self.fixture.files {
            for (number, line) in (1..).zip(self.fixture.db.upcast().text(file).lines()) {
                for (kind, rest) in line.split("// ").skip(1).filter_map(|comment| comment.trim().split_once(": ")) {
                    match kind {
                        "error" | "warning" => {
                            claims.extend(rest.split_whitespace().map(|code| (file, number, format!("{kind}: {code}"))))
                        }
                        "type" | "value" | "calls" => _ = claims.insert((file, number, format!("{kind}: {rest}"))),
                        _ => {}
                    }
                }
            }
        }
        claims
    }

    /// Each observation, with the message if it is a finding.
    fn observed(&self) -> Vec<(Claim, String)> {
        let db = self.fixture.db.upcast();
        let mut seen = Vec::new();
        let mut finding = |severity: Severity, code: Code, location: Location, message: &str| {
            let text = format!("{}: {code}", format!("{severity:?}").to_lowercase());
            seen.push((claim(db, location, text), message.to_owned()));
        };
        for module in self.fixture.module().with_dependencies(db) {
            for problem in
                module.units(db).flat_map(|unit| unit.preprocessed(db).problems.iter().chain(&unit.parsed(db).problems))
            {
                finding(problem.severity, problem.code, problem.location, &problem.message);
            }
            let entry_points = module.defs(db).filter_map(|def| Some(def.entry_point_diagnostics(db, stage(db, def)?)));
            for it in module.diagnostics(db).into_iter().chain(entry_points.flatten()) {
                finding(it.severity, it.code, it.site.reported_location(db).unwrap(), &it.message);
            }
        }
        for def in self.fixture.module().defs(db) {
            let (ir, scope) = (def.body_ir(db), Scope::of(db, def));
            let mut observe = |token: u32, text: String| {
                let location = Site::new(def, Part::Body, Span::token(token)).location(db).unwrap();
                seen.push((claim(db, location, text), String::new()));
            };
            for local in ir.locals.iter().filter(|local| local.kind == LocalKind::Variable) {
                observe(local.token, format!("type: {}", local.ty.display(db)));
                local.value.inspect(|value| observe(local.token, format!("value: {}", value.display(db))));
            }
            for node in &ir.nodes {
                if let NodeKind::Call(callee) = node.kind {
                    observe(node.anchor, format!("calls: {}", scope.display_signature(callee.target)));
                }
            }
        }
        seen
    }

    fn faults(&self) -> Vec<String> {
        let (expected, observed) = (self.expected(), self.observed());
        let on_line = |wanted: &Claim| {
            observed
                .iter()
                .filter(|(it, _)| (it.0, it.1) == (wanted.0, wanted.1))
                .map(|(it, _)| &it.2)
                .collect::<Vec<_>>()
        };
        let missing = expected.iter().filter(|wanted| !observed.iter().any(|(it, _)| it == *wanted));
        let missing = missing.map(|wanted| format!("line {}: no `{}`, but {:?}", wanted.1, wanted.2, on_line(wanted)));
        let is_tested = |text: &str| text.starts_with("warning") && expected.iter().any(|wanted| wanted.2 == text);
        let unexpected =
            observed.iter().filter(|(it, _)| (it.2.starts_with("error") || is_tested(&it.2)) && !expected.contains(it));
        let unexpected = unexpected.map(|(it, message)| format!("line {}: unexpected {}: {message}", it.1, it.2));
        missing.chain(unexpected).map(|fault| format!("{}: {fault}", self.title)).collect()
    }

    /// The compiler may stop at an earlier phase, so it must report some of the expected errors, or none if none is.
    fn disagreement(&self, slangc: &str) -> Option<String> {
        let (db, folder) = (self.fixture.db.upcast(), tempfile::tempdir().unwrap());
        let path = |file: FileId| folder.path().join(&db.path(file).as_str()[1..]);
        for &file in &self.fixture.files {
            std::fs::create_dir_all(path(file).parent().unwrap()).unwrap();
            std::fs::write(path(file), db.text(file)).unwrap();
        }
        let mut command = Command::new(slangc);
        command
            .arg(path(self.fixture.files[0]))
            .args(&self.flags)
            .args(["-no-codegen", "-enable-machine-readable-diagnostics"]);
        let output = String::from_utf8(command.output().unwrap().stderr).unwrap();
        let rows = output.lines().map(|row| row.split('\t').collect::<Vec<_>>());
        let theirs: Vec<String> = rows
            .filter(|row| row.len() > 3 && row[1].contains("error"))
            .map(|row| format!("{} error: {}", row[3], row[0]))
            .collect();
        let ours: Vec<String> = self
            .expected()
            .iter()
            .filter(|it| it.2.starts_with("error"))
            .map(|it| format!("{} {}", it.1, it.2))
            .collect();
        let agrees = theirs.first().map_or(ours.is_empty(), |first| ours.contains(first));
        (!agrees).then(|| format!("{}: slangc reports {theirs:?}, not {ours:?}", self.title))
    }
}

#[test]
fn examples_hold() {
    let faults: Vec<String> = examples().iter().flat_map(Example::faults).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
#[ignore = "run by cargo xtask external"]
fn the_compiler_agrees_with_the_examples() {
    let slangc = std::env::var("SLANGC").expect("SLANGC names the compiler");
    let faults: Vec<String> = examples().iter().filter_map(|example| example.disagreement(&slangc)).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
