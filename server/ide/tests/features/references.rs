//! References and highlights.

use expect_test::{Expect, expect};

use crate::project::{Project, lines};

fn check(text: &str, expected: Expect) {
    let project = Project::new(text);
    let mut found = project.document().references(project.offset, &project.roots());
    expected.assert_eq(&lines(found.iter().map(|it| format!("{:?} {}", it.role, project.show(it.location)))));
    found.retain(|occurrence| occurrence.location.file == project.file);
    assert_eq!(project.document().highlights(project.offset), found);
}

#[test]
fn reads_and_writes() {
    check(
        "void set(out float v) { v = 0; }
void f(float2 a$0) {
a.x = 1;
a += 2;
set(a.y);
float2 b = a;
}",
        expect![[r#"
    Declaration /main.slang: void f(float2 «a») {
    Write /main.slang: «a».x = 1;
    Write /main.slang: «a» += 2;
    Write /main.slang: set(«a».y);
    Read /main.slang: float2 b = «a»;
"#]],
    );
}

#[test]
fn one_overload_across_modules() {
    check(
        "void f$0(int a) {}
void f(bool a) {}
//- /b.slang
import main;
void g() { f(1); f(true); }",
        expect![[r#"
    Read /b.slang: void g() { «f»(1); f(true); }
    Declaration /main.slang: void «f»(int a) {}
"#]],
    );
}

#[test]
fn header_in_two_modules() {
    check(
        r#"#include "a.h"
int a = sha$0red_;
//- /b.slang
#include "a.h"
int b = shared_;
//- /a.h
int shared_;"#,
        expect![[r#"
    Declaration /a.h: int «shared_»;
    Read /b.slang: int b = «shared_»;
    Read /main.slang: int a = «shared_»;
"#]],
    );
}

#[test]
fn requirement_and_implementation() {
    check(
        "interface I { void f(); }
void g(I i) { i.f$0(); }
//- /b.slang
import main;
struct S : I { void f() {} }",
        expect![[r#"
    Declaration /b.slang: struct S : I { void «f»() {} }
    Declaration /main.slang: interface I { void «f»(); }
    Read /main.slang: void g(I i) { i.«f»(); }
"#]],
    );
}

#[test]
fn macro_uses() {
    check(
        "#define N$0 1
#ifdef N
int a = N;
#endif",
        expect![[r#"
    Declaration /main.slang: #define «N» 1
    Read /main.slang: #ifdef «N»
    Read /main.slang: int a = «N»;
"#]],
    );
}

#[test]
fn importers_of_a_file() {
    check(
        "import li$0b;
//- /b.slang
__exported import lib;
//- /lib.slang
",
        expect![[r#"
    Read /b.slang: __exported import «lib»;
    Read /main.slang: import «lib»;
"#]],
    );
}

#[test]
fn reopened_namespace() {
    check(
        "namespace n$0 { int a; }
namespace n { int b; }
int c = n::b;",
        expect![[r#"
    Declaration /main.slang: namespace «n» { int a; }
    Declaration /main.slang: namespace «n» { int b; }
    Read /main.slang: int c = «n»::b;
"#]],
    );
}
