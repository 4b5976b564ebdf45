//! Rename. Each result is checked for errors.

use expect_test::{Expect, expect};

use crate::project::{Project, lines, spliced};

fn check(new_name: &str, text: &str, expected: Expect) {
    let mut project = Project::new(text);
    match project.document().rename(project.offset, new_name, &project) {
        Ok(rename) => {
            assert_eq!(rename.unsure, []);
            expected.assert_eq(&project.apply(&rename.edits));
        }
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
fn local_in_a_module_with_imports() {
    check(
        "b",
        "import lib; int f(int a$0) { return a; }\n//- /lib.slang\nint a;",
        expect![[r#"
    //- /main.slang
    import lib; int f(int b) { return b; }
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
        expect!["`b` cannot be used: the `a` at main.slang:2 would then stand for the declaration at main.slang:2."],
    );
    check(
        "b",
        "int b;
int f() { int a$0 = 1; return b; }",
        expect!["`b` cannot be used: the `b` at main.slang:2 would then stand for the declaration at main.slang:2."],
    );
    check(
        "abs",
        "struct S { int a$0; int f() { return abs(1); } }",
        expect![
            "`abs` cannot be used: the `abs` at main.slang:1 would then stand for the declaration at main.slang:1."
        ],
    );
    check(
        "B",
        "#define B 1
int a$0;",
        expect!["`B` cannot be used: the `a` at main.slang:2 would then stand for the declaration at main.slang:1."],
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

#[test]
fn skipped_code_is_resolved_and_not_matched_by_spelling() {
    check(
        "b",
        "int a$0;
#if 0
int c = a;
void f(int a) { a = 1; }
#endif",
        expect![[r#"
    //- /main.slang
    int b;
    #if 0
    int c = b;
    void f(int a) { a = 1; }
    #endif
"#]],
    );
    check(
        "size",
        "struct S { float len$0gth; float include; }
float f(S s, float3 v) {
#if MODE == FAST && defined(DEBUG)
return s.length + length(v);
#endif
return 0; }",
        expect![[r#"
    //- /main.slang
    struct S { float size; float include; }
    float f(S s, float3 v) {
    #if MODE == FAST && defined(DEBUG)
    return s.size + length(v);
    #endif
    return 0; }
"#]],
    );
}

#[test]
fn a_macro_turns_on_all_the_code_that_it_guards() {
    check(
        "glow",
        "import lamp;
#if LIT
float f(Lamp lamp) { return lamp.li$0ght.power; }
#endif
//- /lamp.slang
struct Light { float power; }
struct Lamp {
#if LIT
Light light;
#endif
}",
        expect![[r#"
    //- /lamp.slang
    struct Light { float power; }
    struct Lamp {
    #if LIT
    Light glow;
    #endif
    }
    //- /main.slang
    import lamp;
    #if LIT
    float f(Lamp lamp) { return lamp.glow.power; }
    #endif
"#]],
    );
}

#[test]
fn a_use_ties_together_what_it_means_under_each_setting() {
    check(
        "w",
        "struct A { float wei$0ght; }
struct B { float weight; }
#ifdef X
typedef B T;
#else
typedef A T;
#endif
float f(T t) { return t.weight; }",
        expect![[r#"
    //- /main.slang
    struct A { float w; }
    struct B { float w; }
    #ifdef X
    typedef B T;
    #else
    typedef A T;
    #endif
    float f(T t) { return t.w; }
"#]],
    );
}

#[test]
fn reaches_a_skipped_header_and_a_dropped_argument() {
    check(
        "b",
        "static int a$0;
#ifdef DEBUG
#include \"debug.h\"
#define CHECK(x) report(x)
#else
#define CHECK(x)
#endif
void f() { CHECK(a); }
//- /debug.h
void report(int value) { a = value; }",
        expect![[r#"
    //- /debug.h
    void report(int value) { b = value; }
    //- /main.slang
    static int b;
    #ifdef DEBUG
    #include "debug.h"
    #define CHECK(x) report(x)
    #else
    #define CHECK(x)
    #endif
    void f() { CHECK(b); }
"#]],
    );
}

#[test]
fn lists_the_uses_that_stay_unsure() {
    let project = Project::new(
        "import absent;
struct S { float si$0ze;
#ifdef __cplusplus
float half() const { return size / 2; }
#endif
}
#define GET(s) s.size
#define OWN(size) size
float f(Unknown u, float size) { return u.size + size; }",
    );
    let rename = project.document().rename(project.offset, "area", &project).unwrap();
    assert_eq!(rename.edits.len(), 1);
    expect![[r#"
        /main.slang: float half() const { return «size» / 2; }
        /main.slang: #define GET(s) s.«size»
        /main.slang: float f(Unknown u, float size) { return u.«size» + size; }
    "#]]
    .assert_eq(&lines(rename.unsure.iter().map(|unsure| project.show(unsure.location))));
}

#[test]
fn follows_a_patch_function() {
    let project = Project::new(
        "void con$0stants() {}\n[shader(\"hull\")] [patchconstantfunc(\"constants\")] void main() { printf(\"constants\"); }",
    );
    let rename = project.document().rename(project.offset, "factors", &project).unwrap();
    let text = spliced(project.text(), rename.edits.into_iter().map(|edit| (edit.location.range, edit.text)));
    assert_eq!(text.matches("factors").count(), 2);
    assert!(text.contains("[patchconstantfunc(\"factors\")]"), "{text}");
}

#[test]
fn refuses_captures() {
    check(
        "b",
        "int a$0() { return 1; }\n//- /user.slang\nimport main;\nstatic int b = a();",
        expect!["`b` would clash with the one at user.slang:2."],
    );
    check(
        "v",
        "static float k$0 = 2;\n#define SCALE(v) ((v) * k)\nfloat f() { return SCALE(3); }",
        expect!["`v` cannot be used: the `k` at main.slang:2 would then stand for something else."],
    );
    check(
        "r",
        "extension float3 { property float l$0um { get { return 7; } } }\nfloat f(float3 v) { return v.lum; }",
        expect!["`r` cannot be used: the `lum` at main.slang:2 would then stand for a built-in."],
    );
    check(
        "b",
        "static int a$0;\nint f() {\n#ifdef DEBUG\nint b = 1;\n#endif\nreturn a; }",
        expect![
            "`b` cannot be used: under other macros, the `a` at main.slang:6 would then stand for the declaration at main.slang:4."
        ],
    );
}

#[test]
fn refuses_to_change_a_protected_file() {
    check(
        "b",
        "int a$0;\n#include \"outside/use.h\"\n//- /outside/use.h\nint c = a;",
        expect!["`a` also stands at use.h:1, which cannot be changed: it is outside the workspace."],
    );
}

#[test]
fn a_macro_is_not_its_namesakes() {
    check(
        "M",
        "#define inc$0lude(x) x
#define OTHER(include) include
#ifdef X
#include \"absent.h\"
int include = include(1);
#endif",
        expect![[r#"
    //- /main.slang
    #define M(x) x
    #define OTHER(include) include
    #ifdef X
    #include "absent.h"
    int include = M(1);
    #endif
"#]],
    );
}
