//! Rename. Each result is checked for errors.

use expect_test::{Expect, expect};

use crate::project::Project;

fn check(new_name: &str, text: &str, expected: Expect) {
    let mut project = Project::new(text);
    match project.document().rename(project.offset, new_name, &project.roots()) {
        Ok(edits) => expected.assert_eq(&project.apply(&edits)),
        Err(refusal) => expected.assert_eq(&refusal.0),
    }
}

#[test]
fn overloads_requirements_and_implementations() {
    check(
        "area",
        "
interface IShape { float size(); }
struct Square : IShape { float si$0ze() { return size(1); } float size(float k) { return k; } }
struct Unrelated { float size() { return 0; } }
//- /b.slang
import main;
struct Disc { float size() { return 3; } }
extension Disc : IShape {}
float f<T : IShape>(T t, Unrelated u) { return t.size() + u.size(); }",
        expect![[r#"
    //- /b.slang
    import main;
    struct Disc { float area() { return 3; } }
    extension Disc : IShape {}
    float f<T : IShape>(T t, Unrelated u) { return t.area() + u.size(); }
    //- /main.slang
    interface IShape { float area(); }
    struct Square : IShape { float area() { return area(1); } float area(float k) { return k; } }
    struct Unrelated { float size() { return 0; } }
"#]],
    );
}

#[test]
fn type_with_its_constructor_calls() {
    check(
        "T",
        "struct S$0 { __init(int a) {} }
S s = S(1);",
        expect![[r#"
    //- /main.slang
    struct T { __init(int a) {} }
    T s = T(1);
"#]],
    );
}

#[test]
fn field_in_macros() {
    check(
        "length",
        "#define GET(s) s.size
#define ID(x) x
struct S { int si$0ze; }
int f(S s) { return GET(s) + ID(s.size); }",
        expect![[r#"
    //- /main.slang
    #define GET(s) s.length
    #define ID(x) x
    struct S { int length; }
    int f(S s) { return GET(s) + ID(s.length); }
"#]],
    );
}

#[test]
fn skipped_code() {
    check(
        "b",
        "int a$0;
#if 0
int c = a;
#endif",
        expect![[r#"
    //- /main.slang
    int b;
    #if 0
    int c = b;
    #endif
"#]],
    );
    check(
        "b",
        "int a$0; void f(int a) {}
#if 0
int c = a;
#endif",
        expect![[r#"
    //- /main.slang
    int b; void f(int a) {}
    #if 0
    int c = a;
    #endif
"#]],
    );
}

#[test]
fn macro_name() {
    check(
        "M",
        "#ifdef X
#define N 1
#else
#define N$0 2
#endif
int a = N;",
        expect![[r#"
    //- /main.slang
    #ifdef X
    #define M 1
    #else
    #define M 2
    #endif
    int a = M;
"#]],
    );
}

#[test]
fn attribute_struct() {
    check(
        "MarkAttribute",
        "[__AttributeUsage(_AttributeTargets.Function)] struct Tag$0Attribute {}
[Tag] void f() {}",
        expect![[r#"
    //- /main.slang
    [__AttributeUsage(_AttributeTargets.Function)] struct MarkAttribute {}
    [Mark] void f() {}
"#]],
    );
}

#[test]
fn refuses_what_is_no_name() {
    check("1a", "int a$0;", expect!["`1a` is not a name: use letters, digits and underscores, and no digit first."]);
    check("for", "int a$0;", expect!["`for` is a keyword."]);
}

#[test]
fn refuses_builtins() {
    check("b", "float a = si$0n(1.0);", expect!["`sin` is built into the language."]);
    check(
        "same",
        "struct S : IComparable { bool equ$0als(S o) { return true; } }",
        expect!["`equals` implements a requirement of the built-in `IComparable`."],
    );
}

#[test]
fn refuses_clashes() {
    check("b", "struct S { int a$0; int b; }", expect!["`b` would clash with the one at main.slang:1."]);
    check(
        "b",
        "int a$0;
int f(int b) { return a; }",
        expect!["`b` would clash with the one at main.slang:2."],
    );
    check(
        "b",
        "int b;
int f() { int a$0 = 1; return b; }",
        expect!["`b` would clash with the one at main.slang:1."],
    );
    check(
        "abs",
        "struct S { int a$0; int f() { return abs(1); } }",
        expect!["`abs` would clash with a built-in of that name."],
    );
    check(
        "B",
        "#define B 1
int a$0;",
        expect!["`B` would clash with the one at main.slang:1."],
    );
}

#[test]
fn refuses_names_that_macros_build() {
    check(
        "b",
        "#define GET(n) n##Count
int light$0Count;
int a = GET(light);",
        expect!["A macro builds the name `lightCount`, at main.slang:3."],
    );
    check(
        "y",
        "#define X(v) v.x
struct A { int x$0; }; struct B { int x; }
int f(A a, B b) { return X(a) + X(b); }",
        expect!["The `x` at main.slang:1 also stands for something else, where it is expanded or included again."],
    );
}
