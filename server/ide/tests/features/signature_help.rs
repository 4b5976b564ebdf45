//! Signature help.

use expect_test::{Expect, expect};

use crate::project::{Project, lines, marked_line};

/// The active signature has its active parameter marked.
fn check(text: &str, expected: Expect) {
    let project = Project::new(text);
    let Some(help) = project.document().signature_help(project.offset) else { return expected.assert_eq("") };
    expected.assert_eq(&lines(help.signatures.iter().enumerate().map(|(index, signature)| {
        match signature.parameters.get(help.active_parameter).filter(|_| index == help.active_signature) {
            Some(range) => marked_line(&signature.label, *range),
            None => signature.label.clone(),
        }
    })));
}

#[test]
fn unfinished_call() {
    check(
        "void f(int a) {} void f(int a, out float b) {}
void g() { f(1, $0
}",
        expect![[r#"
    void f(int a)
    void f(int a, «out float b»)
"#]],
    );
}

#[test]
fn commas_of_generic_arguments() {
    check(
        "void f(int2 a, int b, int c) {}
void g() { f(vector<int, 2>(1, 2), ($03), 4); }",
        expect![[r#"
    void f(int2 a, «int b», int c)
"#]],
    );
}

#[test]
fn method_of_a_generic_type() {
    check(
        "struct Box<T> { void put(T item) {} }; void g(Box<half> b) { b.put($0) }",
        expect![[r#"
        void Box<half>.put(«half item»)
    "#]],
    );
}

#[test]
fn synthesised_constructor() {
    check(
        "struct S { int a; float b; }; S s = S(1, $0);",
        expect![[r#"
        S(int a, «float b»)
    "#]],
    );
}

#[test]
fn macro_and_attribute() {
    check(
        "#define MIX(a, b) a
int x = MIX(1, $02);",
        expect![[r#"
    MIX(a, «b»)
"#]],
    );
    check(
        "[numthreads(1, $0)] void f() {}",
        expect![[r#"
        numthreads(int x, «int y = 1», int z = 1)
    "#]],
    );
}

#[test]
fn after_the_call() {
    check("void f(int a) {} void g() { f(1)$0; }", expect![[r#""#]]);
}

#[test]
fn overload_that_fits_the_arguments_so_far() {
    for (call, active) in [
        ("f(s, $0", "void f(S a, int b, int c)"),
        ("f(v, $0)", "void f(float3 a, int b, int c)"),
        ("f(1, $0)", "void f(int a, int b, int c)"),
        ("lerp(v, $0)", "(vector<T, N> x"),
    ] {
        let project = Project::new(&format!(
            "struct S {{}}; void f(float3 a, int b, int c) {{}} void f(int a, int b, int c) {{}} void f(S a, int b, int c) {{}}
            void g(S s, float3 v) {{ {call}; }}"
        ));
        let help = project.document().signature_help(project.offset).unwrap();
        let label = &help.signatures[help.active_signature].label;
        assert!(label.replace(", ", ",").contains(&active.replace(", ", ",")), "{call}: {label}");
    }
}
