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
        expect![[]],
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
        expect![[]],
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
        expect![[]],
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
        expect![[]],
    );
}

#[test]
fn macro_uses() {
    check(
        "#define N$0 1
#ifdef N
int a = N;
#endif",
        expect![[]],
    );
}

#[test]
fn reopened_namespace() {
    check(
        "namespace n$0 { int a; }
namespace n { int b; }
int c = n::b;",
        expect![[]],
    );
}
