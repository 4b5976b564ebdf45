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
    outline(
        include_str!("samples/lighting.slang"),
        expect![[r#"
        Macro SQUARE
        Macro COUNT
        Interface IMaterial
          Alias Sample
          Constant lobes int
          Property roughness float
          Method shade (float3 normal, inout uint seed) -> float3
        Enum Kind
          EnumCase Diffuse
          EnumCase Mirror
        Struct Matte
          Alias Sample float2
          Constant lobes int
          Field albedo float3
          Property roughness float
          Constructor __init (float grey)
          Operator __subscript (int i) -> float
          Method shade (float3 normal, inout uint seed) -> float3
        Namespace util
          Function total (float[N] values) -> float
        Extension extension Matte
          Operator operator+ (Matte other) -> Matte
        Variable output RWStructuredBuffer<float4>
        Struct Frame
          Variable view float4x4
          Variable größe uint
        Function light (M material, uint seed) -> float3
        Function main (uint3 id : SV_DispatchThreadID) -> void
    "#]],
    );
}

#[test]
fn outline_leaves_out_headers() {
    outline(
        r#"#include "a.h"
int own;
//- /a.h
int included;"#,
        expect![[r#"
    Variable own int
"#]],
    );
}

#[test]
fn workspace_symbols() {
    symbols(
        "ls",
        "struct LightSample { int lobes; }; int false_; int ls;
//- /b.slang
void loadScene() {}",
        expect![[r#"
    ls ()
    loadScene ()
    LightSample ()
    lobes (LightSample)
"#]],
    );
    symbols(
        "B.x",
        "struct A { int x; }; struct B { int x; }",
        expect![[r#"
        x (B)
    "#]],
    );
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
        expect![[r##"
    Imports "import a;\nimport b;"
    Comment "// One.\n// Two."
    Code "\n{\n#if 0\n  if (a) {\n    b;\n  }\n#else\n  { c; }\n#endif"
    Region "#if 0\n  if (a) {\n    b;\n  }"
    Code " {\n    b;"
    Region "#else\n  { c; }"
"##]],
    );
}

#[test]
fn selection() {
    selections(
        "int a; int f(int b) { return abs(b$0 + 1) * 2; }",
        expect![[r#"
        b
        b + 1
        abs(b + 1)
        abs(b + 1) * 2
        return abs(b + 1) * 2;
        { return abs(b + 1) * 2; }
        int f(int b) { return abs(b + 1) * 2; }
        int a; int f(int b) { return abs(b + 1) * 2; }
    "#]],
    );
}

#[test]
fn document_links() {
    links(
        r#"import a.b; import missing;
#include "c.h"
//- /a/b.slang
//- /c.h
"#,
        expect![[r#"
    a.b /a/b.slang
    "c.h" /c.h
"#]],
    );
}
