//! Hover.

use expect_test::{Expect, expect};

use crate::project::Project;

fn check(text: &str, expected: Expect) {
    let project = Project::new(text);
    expected
        .assert_eq(&project.document().hover(project.offset).map_or_else(String::new, |hover| hover.markdown + "\n"));
}

#[test]
fn function_names_the_call_behind_each_limit() {
    check(
        "
//targets wgsl
RWByteAddressBuffer sums;
void add(half value) { half old; sums.InterlockedAddF16(0, value, old); }
/// Adds the slope.
/// @param[in] value What to differentiate.
void accu$0mulate(float value) { add(half(ddx(value))); }",
        expect![[]],
    );
}

#[test]
fn builtin_at_a_call() {
    check("float3 f(float3 v) { return WaveActive$0Sum(v); }", expect![[]]);
    check("Texture2D t; SamplerState s; float4 f() { return t.Sam$0ple(s, float2(0)); }", expect![[]]);
}

#[test]
fn function_without_limits() {
    check("T pi$0ck<T : IComparable>(T a, T b, bool first = true) { return first ? a : b; }", expect![[]]);
}

#[test]
fn limit_from_a_statement_or_attribute() {
    check("void cut() { discard; } void f$0() { cut(); }", expect![[]]);
    check("[require(spirv, spirv_1_4)] void f$0() {}", expect![[]]);
}

#[test]
fn partial_answer() {
    check("void f$0() { unknown(); }", expect![[]]);
}

#[test]
fn capability() {
    check("[require(spvAtomicFloat16$0AddEXT)] void f() {}", expect![[]]);
}

#[test]
fn variables() {
    check("void f() { let v = float3(1); v$0; }", expect![[]]);
    check("void f(inout uint3 id) { id.x$0y; }", expect![[]]);
    check("void f(uint3 i$0d : SV_DispatchThreadID) {}", expect![[]]);
    check(
        "struct Box<T> { T item; ///< The contents.
}; void f(Box<half> b) { b.it$0em; }",
        expect![[]],
    );
}

#[test]
fn constants() {
    check("static const uint A = 3; static const uint B$0 = A << 2;", expect![[]]);
    check("static const float P$0I = 3.14;", expect![[]]);
    check("enum E { A = 4, B } E e = E.B$0;", expect![[]]);
    check("void f() { const int n$0 = 2 + 3; }", expect![[]]);
}

#[test]
fn types() {
    check("interface I {} struct S<T> : I {} S$0<int> s;", expect![[]]);
    check("interface I {} void f<T : I>(T$0 t) {}", expect![[]]);
    check("typedef float3 Colour; Col$0our c;", expect![[]]);
    check("struct S { __init(int a) {} } S s = S$0(1);", expect![[]]);
}

#[test]
fn macros() {
    check(
        "#define TWICE(x) (2 * x)
int a = TW$0ICE(4);",
        expect![[]],
    );
    check(
        "#define N 4
#if N$0 > 2
#endif",
        expect![[]],
    );
    check(
        "#define ID(x) x
int a; int b = ID(a$0);",
        expect![[]],
    );
}

#[test]
fn attributes_and_semantics() {
    check("[numth$0reads(1, 1, 1)] void f() {}", expect![[]]);
    check("float4 f() : SV_Tar$0get0 { return 0; }", expect![[]]);
}

#[test]
fn comments_stay_text() {
    check(
        "/// [run](command:x) <img src=x> a*b*c snake_case `a<b>`
/// # ` [x](y)
/// ```
/// f([1]);
struct S$0 {}",
        expect![[]],
    );
}

#[test]
fn nothing_in_a_comment() {
    check("int a; // a$0", expect![[]]);
}
