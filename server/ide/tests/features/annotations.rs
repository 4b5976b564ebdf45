//! What an editor draws on the text: diagnostics, colours, hints and lenses.

use expect_test::{Expect, expect};
use ide::{InlayHintOptions, TextRange};

use crate::project::{Project, lines, spliced};

fn diagnostics(text: &str, expected: Expect) {
    let project = Project::new(text);
    let show = |finding: portability::Finding| format!("{} {}", finding.code, project.show(finding.location.unwrap()));
    expected.assert_eq(&lines(project.document().diagnostics().into_iter().map(show)));
}

fn colours(text: &str, expected: Expect) {
    let project = Project::new(text);
    let marks = project.document().semantic_tokens(None).into_iter().map(|token| {
        let kind = token.kind.map_or("dim".to_owned(), |kind| format!("{kind:?}"));
        (
            token.range,
            format!("«{kind}{} {}»", if token.is_declaration { "!" } else { "" }, &project.text()[token.range]),
        )
    });
    expected.assert_eq(&spliced(project.text(), marks));
}

fn hints(text: &str, expected: Expect) {
    let project = Project::new(text);
    let options = InlayHintOptions { deduced_types: true, parameter_names: true, ..InlayHintOptions::default() };
    let hints = project.document().inlay_hints(project.whole(), options).into_iter();
    expected.assert_eq(&spliced(
        project.text(),
        hints.map(|hint| (TextRange::empty(hint.offset), format!("«{}»", hint.label))),
    ));
}

fn lenses(text: &str, expected: Expect) {
    let project = Project::new(text);
    expected.assert_eq(&lines(project.document().code_lenses().into_iter().flat_map(|lens| {
        let reasons =
            lens.reasons.into_iter().map(|(location, reason)| format!("{reason}\n  {}", project.show(location)));
        [lens.title].into_iter().chain(reasons)
    })));
}

#[test]
fn header_errors_show_once_on_the_include() {
    diagnostics(
        r#"#include "a.h"
int c = three;
//- /a.h
int a = one; int b = two;"#,
        expect![[r#"
    E30015 /main.slang: #include «"a.h"»
    E30015 /main.slang: int c = «three»;
"#]],
    );
    diagnostics(
        r#"#include "a.h"
int c = three;
//- /a.h
$0int a = one;"#,
        expect![[r#"
    E30015 /a.h: int a = «one»;
"#]],
    );
}

#[test]
fn names_by_kind() {
    colours(
        "#define N 2
struct S<T> { T a[N]; }
enum E { A }
[ForceInline] E f(S<E> s) { let v = s.a[0]; return E.A; }",
        expect![[r#"
    #define «Macro! N» 2
    struct «Struct! S»<«TypeParameter! T»> { «TypeParameter T» «Field! a»[«Macro N»]; }
    enum «Enum! E» { «EnumCase! A» }
    [«Attribute ForceInline»] «Enum E» «Function! f»(«Struct S»<«Enum E»> «Parameter! s») { let «Variable! v» = «Parameter s».«Field a»[0]; return «Enum E».«EnumCase A»; }"#]],
    );
}

#[test]
fn dimmed_code() {
    colours(
        "//targets spirv metal
void f() {
#if 0
  f();
#endif
__target_switch {
case hlsl: f();
case spirv: break;
default: break;
}
}",
        expect![[r#"
    void «Function! f»() {
    #if 0
      «dim f();»
    #endif
    __target_switch {
    «dim case hlsl: f();»
    case «Capability spirv»: break;
    default: break;
    }
    }"#]],
    );
}

#[test]
fn deduced_types_and_parameter_names() {
    hints(
        "float f(float gain, int count) { let v = float2(gain, 1); var w : int; return f(gain, 2) + max(1, 2); }",
        expect![
            "float f(float gain, int count) { let v«: float2» = float2(gain, 1); var w : int; return f(gain, «count:»2) + max(1, 2); }"
        ],
    );
}

#[test]
fn where_entry_points_run() {
    lenses(
        r#"//targets spirv wgsl metal
RaytracingAccelerationStructure scene;
void trace() { RayQuery<0> query; query.Proceed(); }
[shader("compute")] [numthreads(1, 1, 1)] void a() { trace(); }
[shader("vertex")] float4 b() : SV_Position { return 0; }"#,
        expect![[r#"
    compute: runs on spirv, metal; not on wgsl
    Not on wgsl: it calls `Proceed`
      /main.slang: void trace() { RayQuery<0> query; query.«Proceed»(); }
    vertex: runs on spirv, wgsl, metal
"#]],
    );
}
