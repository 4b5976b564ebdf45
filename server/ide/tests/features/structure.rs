//! Outline, workspace symbols, folds, selections and links.

use expect_test::{Expect, expect};
use ide::OutlineSymbol;

use crate::project::{Project, lines};

fn outline(text: &str, expected: Expect) {
    fn show(entries: &[OutlineSymbol], indent: &str) -> String {
        let entry = |OutlineSymbol { symbol, children }: &OutlineSymbol| {
            let line = format!("{indent}{:?} {} {}", symbol.kind, symbol.name, symbol.detail);
            format!("{}\n{}", line.trim_end(), show(children, &format!("{indent}  ")))
        };
        entries.iter().map(entry).collect()
    }
    expected.assert_eq(&show(&Project::new(text).document().outline(), ""));
}

fn symbols(query: &str, text: &str, expected: Expect) {
    let project = Project::new(text);
    let found = ide::workspace_symbols(project.db(), &project.roots(), query, 10);
    expected.assert_eq(&lines(found.iter().map(|symbol| format!("{} ({})", symbol.name, symbol.container))));
}

fn folds(text: &str, expected: Expect) {
    let project = Project::new(text);
    let folds = project.document().folding_ranges();
    expected.assert_eq(&lines(folds.iter().map(|fold| format!("{:?} {:?}", fold.kind, &project.text()[fold.range]))));
}

fn selections(text: &str, expected: Expect) {
    let project = Project::new(text);
    let ranges = project.document().selection_ranges(project.offset);
    expected.assert_eq(&lines(ranges.into_iter().map(|range| project.text()[range].to_owned())));
}

fn links(text: &str, expected: Expect) {
    let project = Project::new(text);
    let show = |link: ide::Link| format!("{} {}", &project.text()[link.range], project.db().path(link.file));
    expected.assert_eq(&lines(project.document().links().into_iter().map(show)));
}

#[test]
fn outline_of_the_sample() {
    outline(include_str!("samples/lighting.slang"), expect![[]]);
}

#[test]
fn outline_leaves_out_headers() {
    outline(
        r#"#include "a.h"
int own;
//- /a.h
int included;"#,
        expect![[]],
    );
}

#[test]
fn workspace_symbols() {
    symbols(
        "ls",
        "struct LightSample { int lobes; } int false_; int ls;
//- /b.slang
void loadScene() {}",
        expect![[]],
    );
    symbols("B.x", "struct A { int x; } struct B { int x; }", expect![[]]);
}

#[test]
fn folding() {
    folds(
        "import a;
import b;
// One.
// Two.
void f()
{
#if 0
  if (a) {
    b;
  }
#else
  { c; }
#endif
}",
        expect![[]],
    );
}

#[test]
fn selection() {
    selections("int a; int f(int b) { return abs(b$0 + 1) * 2; }", expect![[]]);
}

#[test]
fn document_links() {
    links(
        r#"import a.b; import missing;
#include "c.h"
//- /a/b.slang
//- /c.h
"#,
        expect![[]],
    );
}
