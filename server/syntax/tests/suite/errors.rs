use crate::fixture::{parse, problems};

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(problems(text), *expected, "in {text:?}");
    }
}

#[test]
fn one_mistake_gives_one_error() {
    check(&[
        ("void f() { int a = 1\n a = 2; }", "20001:2"),
        ("void f() { g(1, 2;\n g(); }", "20001:1"),
        ("void f() { g(1\n 2,\n 3); }", "20001:2"),
        ("void f() { if (a > 1 {\n g(); } }", "20001:1"),
        ("void f() { for (int i = 0 i < 3; i++) {} }", "20001:1"),
        ("void f() { a = 1 +; }", "20002:1"),
        ("void f() { vector<float, 3 v; }", "20009:1"),
        ("void f() { do {}\n}", "20004:2"),
        ("void f() {\n  if (a)\n    g();\n  }\n  a = 2;\n  return;\n}\nvoid g() {}", "20001:5"),
        ("void f() {\n  if (a) {\n", "20001:3"),
        ("void f(int a {}\nvoid g() {}", "20001:1"),
        ("[numthreads(1, 1, 1)\nvoid f() {}", "20001:2"),
        ("enum E { A\n B }", "20001:2"),
        ("[shader(compute\")]\nvoid f() {}", "10005:1"),
        ("void f<T>()\n wher T == int\n{}", "20001:2"),
        ("SamplerState s { Filter = Linear; };\nint a;", "20001:1"),
        ("void f() { g(\"text);\n g(); }", "10005:1"),
        ("int a;\n}\nint b;", "20001:2"),
    ]);
}

#[test]
fn separate_mistakes_are_all_reported() {
    check(&[("int a\nint b\nvoid f() { g(;\n g(); h(]; }", "20001:2 20001:3 20002:3 20001:4")]);
}

#[test]
fn forms_that_the_compiler_rejects() {
    check(&[
        ("void f();\n{}", "20102:1"),
        ("int operator+;", "20020:1"),
        ("int operator@(int a);", "20008:1"),
        ("const int* p;", "20017:1"),
        ("Buffer<const int> b;\ntypedef const int I;", "20018:1 20018:2"),
        ("void f() { enum E { A };\n typedef enum { B } F; }", "30102:1"),
        ("#if 010 == 10\n#error\n#endif", "10002:1 15900:2"),
        ("int a = ();", "20005:1"),
        ("void f() {\n void g() {} }", "30102:2"),
        ("interface I { struct S {}; }", "30102:1"),
        ("struct S { __subscript(int i) { get; } }", "30901:1"),
        ("interface I { __subscript() -> int { get { return 1; } set; } }", "30318:1"),
        ("void f<each T>() where 2 == countof(T);", "30437:1"),
        ("#language slang 2026\nvolatile int a;", "31230:2"),
        ("layout(binding) int a;", "31217:1"),
        ("void f() { spirv_asm { result : $$int = OpUndef;\n %t : $$int = OpTypeVoid }; }", "29105:2 29101:1"),
    ]);
}

#[test]
fn faulty_literals() {
    check(&[
        ("int a = `1;", "10000:1"),
        ("int a = 'ab';", "10001:1"),
        ("int a = 017, b = 0b12;", "10002:1 10003:1"),
        ("int a = \"\\q\", b = \"\\u12\";", "10007:1 10008:1"),
        ("int a = \"\\U00110000\",\nb = \"\\U00200000\";", "10013:2"),
        ("int a = 18446744073709551616;", "10012:1"),
        ("int a = 1q; float b = 1.5q;", "39999:1 39999:1"),
        ("float a = 1e39, b = 1e-9h;", "40009:1 40010:1"),
        ("int a;\n\\\n", "10011:2"),
        ("#if 0\n` don't\n#endif", ""),
    ]);
}

#[test]
fn faulty_directives() {
    check(&[
        ("#if 1\n", "15000:2"),
        ("#endif", "15001:1"),
        ("#if 1\n#else\n#else\n#endif", "15002:3"),
        ("#frobnicate", "15101:1"),
        ("#ifdef A B\n#endif", "15103:1"),
        ("#if (1\n#endif", "15200:1"),
        ("#if 1 / 0 || UNSET\n#endif", "15202:1 15205:1"),
        ("#language slang 1999", "15207:1"),
        ("#include \"absent\"", "15300:1"),
        ("#include \"a\"\n//- a\n\n#include \"a\"\n", "15302:2"),
        ("#define A\n#define A\n#undef B", "15400:2 15401:3"),
        ("#define A(x, x) ## #y", "15408:1 15405:1 15407:1"),
        ("#define A(x, y) x\nint a = A(1);", "15501:2"),
        ("#error don't", "15900:1"),
        ("#define S(x) #x\nS(a);", "20001:1"),
    ]);
}

#[test]
fn messages_name_what_was_expected_and_found() {
    let message = |text| parse(text).1.problems.remove(0).message;
    assert_eq!(message("int a = 1 b;"), "expected ';', but found 'b'");
    assert_eq!(message("import"), "expected the name of a module, but the file ends");
    assert_eq!(message("\nvoid f() {"), "the '{' on line 2 is never closed: expected '}', but the file ends");
}
