//! Completion.

use expect_test::{Expect, expect};

use crate::project::{Project, lines};

/// Shows the best few items.
fn check(count: usize, text: &str, expected: Expect) {
    let project = Project::new(text);
    let items =
        project.document().completions(project.offset, None, &project.paths()).into_iter().flat_map(|it| it.items);
    let show = |item: ide::Completion| format!("{} {:?} {}", item.label, item.kind, item.detail).trim_end().to_owned();
    expected.assert_eq(&lines(items.take(count).map(show)));
}

#[test]
fn trigger_that_starts_nothing() {
    let project = Project::new("int f(bool b) { return b ? 1 :$0 }");
    assert_eq!(project.document().completions(project.offset, Some(':'), &[]), None);
    assert!(project.document().completions(project.offset, None, &[]).is_some());
}

#[test]
fn nearest_names_first() {
    check(
        5,
        "int zzGlobal; struct S { int zzField; void f(int zzParam) { { int zzGone; } int zzLocal; zz$0
int zzLater; } }",
        expect![[r#"
    zzLocal Variable int
    zzParam Parameter int zzParam
    zzField Field int S.zzField
    zzGlobal Variable int zzGlobal
"#]],
    );
    check(
        2,
        "void f(int a) { float b; $0",
        expect![[r#"
        b Variable float
        a Parameter int a
    "#]],
    );
}

#[test]
fn builtins_keywords_and_macros() {
    check(
        2,
        "void f() { smooths$0 }",
        expect![[r#"
        smoothstep Function T smoothstep<T>(T min, T max, T x) where T : __BuiltinFloatingPointType (1 of 3)
    "#]],
    );
    check(
        1,
        "void f() { retu$0 }",
        expect![[r#"
        return Keyword
    "#]],
    );
    check(
        1,
        "groupsh$0",
        expect![[r#"
        groupshared Keyword
    "#]],
    );
    check(
        1,
        "#define LIMIT 4
#if LIM$0",
        expect![[r#"
    LIMIT Macro #define LIMIT 4
"#]],
    );
    check(
        2,
        "#ifn$0",
        expect![[r#"
        ifndef Keyword
    "#]],
    );
}

#[test]
fn members_before_the_next_statement() {
    check(
        9,
        "struct S { int a; private int hidden; static int count; void f() {} void f(int b) {} }
extension S { property p : int { get { return a; } } }
int g(ConstantBuffer<S> s) { s.$0
return 1; }",
        expect![[r#"
    a Field int S.a
    f Method void S.f() (1 of 2)
    p Property property S.p : int
"#]],
    );
}

#[test]
fn static_members() {
    check(
        2,
        "enum E { A, B }; void f() { E.$0 }",
        expect![[r#"
        A EnumCase E.A
        B EnumCase E.B
    "#]],
    );
    check(
        9,
        "namespace n { struct S {}; int a; } void f() { n::$0 }",
        expect![[r#"
        S Struct struct n.S
        a Variable int n.a
    "#]],
    );
}

#[test]
fn swizzles() {
    check(
        6,
        "void f() { let v = float2(1); v.$0 }",
        expect![[r#"
        x Field float
        y Field float
        xy Field float2
        r Field float
        g Field float
        rg Field float2
    "#]],
    );
    check(
        1,
        "void f(half3 v) { v.zy$0 }",
        expect![[r#"
        zy Field half2
    "#]],
    );
    check(
        2,
        "void f(float2x2 m) { m._m1$0 }",
        expect![[r#"
        _m10 Field float
        _m11 Field float
    "#]],
    );
}

#[test]
fn unavailable_goes_last() {
    check(
        9,
        "//targets spirv wgsl
[require(spirv)] void zzA() {} void zzB() {} void f() { zz$0 }",
        expect![[r#"
    zzB Function void zzB()
    zzA Function void zzA(); not on wgsl
"#]],
    );
    check(
        1,
        "//targets spirv wgsl
void f() { TraceRa$0 }",
        expect![[r#"
    TraceRay Function void TraceRay<payload_t>(RaytracingAccelerationStructure AccelerationStructure, uint RayFlags, uint InstanceInclusionMask, uint RayContributionToHitGroupIndex, uint MultiplierForGeometryContributionToHitGroupIndex, uint MissShaderIndex, RayDesc Ray, inout payload_t Payload); not on wgsl
"#]],
    );
}

#[test]
fn attributes() {
    check(
        1,
        "[numt$0
void f() {}",
        expect![[r#"
    numthreads Attribute [numthreads(int x, int y = 1, int z = 1)]
"#]],
    );
    check(
        1,
        "[[vk::bin$0]] int a;",
        expect![[r#"
        vk::binding Attribute [vk::binding(int binding, int set = 0)]
    "#]],
    );
    check(
        1,
        "void f(int index) { int a[2]; a[ind$0] }",
        expect![[r#"
        index Parameter int index
    "#]],
    );
}

#[test]
fn semantics() {
    check(
        3,
        "void f(uint3 id : SV_Gr$0) {}",
        expect![[r#"
        SV_GroupID Semantic uint, uint2, uint3
        SV_GroupIndex Semantic uint
        SV_GroupThreadID Semantic uint, uint2, uint3
    "#]],
    );
    check(
        1,
        "interface SV_I {} struct S : SV_$0",
        expect![[r#"
        SV_I Interface interface SV_I
    "#]],
    );
}

#[test]
fn capabilities() {
    check(
        2,
        "[require(spirv, spvRayQ$0)] void f() {}",
        expect![[r#"
        spvRayQueryKHR Capability
        spvRayQueryPositionFetchKHR Capability
    "#]],
    );
    check(
        1,
        "void f() { __target_switch { case met$0 } }",
        expect![[r#"
        metal Capability
    "#]],
    );
    check(
        1,
        r#"[shader("fr$0")] void f() {}"#,
        expect![[r#"
        fragment Capability
    "#]],
    );
}

#[test]
fn paths() {
    check(
        9,
        "import $0
//- /a/b-c.slang
//- /d.slang
//- /e.h
",
        expect![[r#"
    a Folder
    d Module
"#]],
    );
    check(
        9,
        "import a.$0
//- /a/b-c.slang
",
        expect![[r#"
    b_c Module
"#]],
    );
    check(
        9,
        r#"#include "a/$0"
//- /a/b.h
"#,
        expect![[r#"
    b.h File
"#]],
    );
}

#[test]
fn nothing_in_comments_strings_and_numbers() {
    check(1, "// a$0", expect![[r#""#]]);
    check(1, r#"void f() { printf("a$0"); }"#, expect![[r#""#]]);
    check(1, "float a = 1.$0", expect![[r#""#]]);
}

#[test]
fn members_in_a_body_that_is_neither_closed_nor_indented() {
    let text = "struct Lamp { float power; }\nfloat f(Lamp lamp)\n{\nreturn lamp.$0\n";
    check(1, text, expect!["power Field float Lamp.power\n"]);
}

#[test]
fn a_macro_of_the_host_that_the_file_does_not_read_yet() {
    let mut project = Project::new("int f() { return ZZ_$0; }");
    project.build.macros.push(("ZZ_LIGHTS".to_owned(), "4".to_owned()));
    let items = project.document().completions(project.offset, None, &[]).unwrap().items;
    assert_eq!((items[0].label.as_str(), items[0].detail.as_str()), ("ZZ_LIGHTS", "#define ZZ_LIGHTS 4"));
}
