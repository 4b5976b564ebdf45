//! Definitions, types, implementations and calls.

use expect_test::{Expect, expect};
use ide::{Calls, Destination, Navigation};

use crate::project::{Project, lines, marked_line};

fn show(project: &Project, navigation: Option<Navigation>) -> String {
    lines(navigation.into_iter().flat_map(|it| it.destinations).map(|destination| match destination {
        Destination::Source(location) => project.show(location),
        Destination::Builtin { text, range, .. } => format!("built in: {}", marked_line(&text, range)),
    }))
}

fn definition(text: &str, expected: Expect) {
    let project = Project::new(text);
    expected.assert_eq(&show(&project, project.document().definition(project.offset)));
}

fn type_definition(text: &str, expected: Expect) {
    let project = Project::new(text);
    expected.assert_eq(&show(&project, project.document().type_definition(project.offset)));
}

fn implementations(text: &str, expected: Expect) {
    let project = Project::new(text);
    expected.assert_eq(&show(&project, project.document().implementations(project.offset, &project.roots())));
}

fn calls(text: &str, expected: Expect) {
    let project = Project::new(text);
    let show =
        |arrow, calls: Calls| format!("{arrow} {}{} x{}", calls.other.name, calls.other.detail, calls.ranges.len());
    let incoming =
        project.document().incoming_calls(project.offset, &project.roots()).into_iter().map(|it| show("from", it));
    let outgoing = project.document().outgoing_calls(project.offset).into_iter().map(|it| show("to", it));
    expected.assert_eq(&lines(incoming.chain(outgoing)));
}

#[test]
fn overload_in_an_import() {
    definition(
        "import lib; void g() { f$0(1.5); }
//- /lib.slang
void f(int a) {}
void f(float a) {}",
        expect![[r#"
    /lib.slang: void «f»(float a) {}
"#]],
    );
}

#[test]
fn prototype_leads_to_the_body() {
    definition(
        "void f();
void g() { f$0(); }
void f() {}",
        expect![[r#"
    /main.slang: void «f»() {}
"#]],
    );
}

#[test]
fn locals_and_parameters() {
    definition(
        "void f(int a) { { float a; a$0; } }",
        expect![[r#"
        /main.slang: void f(int a) { { float «a»; a; } }
    "#]],
    );
    definition(
        "void f(int a) { { float a; } a$0; }",
        expect![[r#"
        /main.slang: void f(int «a») { { float a; } a; }
    "#]],
    );
    definition(
        "T$0 f<T>(T a) { return a; }",
        expect![[r#"
        /main.slang: T f<«T»>(T a) { return a; }
    "#]],
    );
}

#[test]
fn through_macros() {
    definition(
        "#define LOAD int load() { return 0; }
struct S { LOAD };
int f(S s) { return s.lo$0ad(); }",
        expect![[r#"
    /main.slang: #define LOAD int «load»() { return 0; }
"#]],
    );
    definition(
        "#define GET gl$0obal
int global;
int f() { return GET; }",
        expect![[r#"
    /main.slang: int «global»;
"#]],
    );
    definition(
        r#"#include "a.h"
int b = ON$0E;
//- /a.h
#define ONE 1"#,
        expect![[r#"
    /a.h: #define «ONE» 1
"#]],
    );
    definition(
        "#define DECLARE(n) int n##Count;
DECLARE(light)
int a = lightC$0ount;",
        expect![[r#"
    /main.slang: «DECLARE(light)»
"#]],
    );
}

#[test]
fn files() {
    definition(
        "import a.b$0;
//- /a/b.slang
int x;",
        expect![[r#"
    /a/b.slang: «»int x;
"#]],
    );
    definition(
        r#"#include "a$0.h"
//- /a.h
int x;"#,
        expect![[r#"
    /a.h: «»int x;
"#]],
    );
}

#[test]
fn header_sees_its_includer() {
    definition(
        r#"int early;
#include "a.h"
//- /a.h
int late = ear$0ly;"#,
        expect![[r#"
    /main.slang: int «early»;
"#]],
    );
}

#[test]
fn builtins() {
    definition(
        "float f() { return sat$0urate(1.5); }",
        expect![[r#"
        built in: T «saturate»<T>(T x) where T : __BuiltinFloatingPointType;
    "#]],
    );
    definition(
        "RWByteAddressBuffer b; void f() { b.Interlocked$0Or(0, 1); }",
        expect![[r#"
        built in: void «InterlockedOr»(UINT dest, UINT value);
    "#]],
    );
}

#[test]
fn types_of_values() {
    type_definition(
        "struct Light {}
StructuredBuffer<Light> lig$0hts;",
        expect![[r#"
    /main.slang: struct «Light» {}
"#]],
    );
    type_definition(
        "struct S {}
S make(); void f() { let s$0 = make(); }",
        expect![[r#"
    /main.slang: struct «S» {}
"#]],
    );
}

#[test]
fn conforming_types_and_members() {
    implementations(
        "interface I$0 {}
interface J : I {}
struct A : J {}
struct B {}
extension B : I {}",
        expect![[r#"
    /main.slang: interface «J» : I {}
    /main.slang: struct «A» : J {}
    /main.slang: «extension» B : I {}
"#]],
    );
    implementations(
        "interface I { void f$0(int a); }
//- /b.slang
import main;
struct A : I {
void f(int a) {}
void f() {}
}",
        expect![[r#"
    /b.slang: void «f»(int a) {}
"#]],
    );
}

#[test]
fn call_hierarchy() {
    calls(
        "void leaf$0() {}
#define RUN void run() { leaf(); }
struct A { RUN }; struct B { RUN };",
        expect![[r#"
    from run() -> void x1
    from run() -> void x1
"#]],
    );
    calls(
        "void leaf() {}
void mid$0dle() { leaf(); leaf(); abs(1); }
//- /b.slang
import main;
void top(int a) { middle(); }",
        expect![[r#"
    from top(int a) -> void x1
    to leaf() -> void x2
"#]],
    );
    calls(
        "interface I { void f(); } struct S : I { void f$0() {} }
void g<T : I>(T t) { t.f(); }",
        expect![[r#"
    from g(T t) -> void x1
"#]],
    );
}
