use std::fmt::Write;

use expect_test::{Expect, expect};
use syntax::ast::{Code, ExprId, ExprKind, ItemId, Parse, StmtKind};
use syntax::{Preprocessed, parse_expression};

use crate::fixture::{parse, problems, text_at};

pub(crate) const SAMPLE: &str = include_str!("sample.slang");

fn dump_item(out: &mut String, parse: &Parse, id: ItemId, depth: usize) {
    let item = &parse.tree[id];
    let show = |id: &ExprId| item.code.display(*id).to_string();
    let optional = |id: Option<ExprId>| id.as_ref().map(show).unwrap_or_default();
    let attributes = item.decorations.attributes.iter().map(|attribute| {
        format!("{}({})", attribute.name, attribute.args.iter().map(show).collect::<Vec<_>>().join(", "))
    });
    let constraints =
        item.constraints.iter().map(|it| format!("{} {:?} {}", show(&it.subject), it.kind, optional(it.bound)));
    let parts: [(_, Vec<String>); 8] = [
        ("modifiers", item.decorations.modifiers.iter_names().map(|(name, _)| name.to_owned()).collect()),
        ("attributes", attributes.collect()),
        ("generics", item.generics.iter().map(|param| param.name.name.to_string()).collect()),
        ("where", constraints.collect()),
        ("params", item.params.iter().map(|param| format!("{}: {}", param.name.name, optional(param.ty))).collect()),
        ("type", item.ty.iter().map(show).collect()),
        ("bases", item.bases.iter().map(show).collect()),
        ("value", item.value.iter().map(show).collect()),
    ];
    write!(out, "{}{:?} {:?}", "  ".repeat(depth), item.kind, item.name.name).unwrap();
    for (label, values) in parts.iter().filter(|(_, values)| !values.is_empty()) {
        write!(out, " {label}[{}]", values.join("; ")).unwrap();
    }
    out.push_str(if item.has_errors { " with errors\n" } else { "\n" });
    item.children.iter().for_each(|&child| dump_item(out, parse, child, depth + 1));
}

#[track_caller]
fn check_items(text: &str, expected: Expect) {
    let ((_, parse), mut out) = (parse(text), String::new());
    parse.tree.roots.iter().for_each(|&id| dump_item(&mut out, &parse, id, 0));
    expected.assert_eq(&(out + &problems(text)));
}

fn variant(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

/// The statements of the last body, children first, each with the first line of its text.
fn statements(unit: &Preprocessed, parse: &Parse) -> String {
    let index = parse.bodies.iter().rposition(Option::is_some).unwrap();
    let base = parse.places[index].braces.unwrap().start;
    let line = |stmt: &syntax::ast::Stmt| {
        let text = text_at(unit, unit.location(stmt.span.shifted(base)));
        format!("{} `{}`\n", variant(&stmt.kind), text.lines().next().unwrap_or_default())
    };
    parse.bodies[index].as_ref().unwrap().code.stmts.iter().map(line).collect()
}

/// The expression, with each operator's operands in square brackets.
fn shape(code: &Code, id: ExprId) -> String {
    match &code[id].kind {
        ExprKind::Binary { op, left, right } => format!("[{} {} {}]", shape(code, *left), op.name, shape(code, *right)),
        ExprKind::Assign { target, value, .. } => format!("[{} = {}]", shape(code, *target), shape(code, *value)),
        ExprKind::Cast { ty, operand } => format!("cast[{}, {}]", code.display(*ty), shape(code, *operand)),
        _ => code.display(id).to_string(),
    }
}

#[track_caller]
fn check_shape(expression: &str, expected: &str) {
    let text = format!("struct S {{}}; int g<int N>();\nvoid f<T>(int a, int b) {{ return {expression}; }}");
    assert_eq!(problems(&text), "");
    let body = parse(&text).1.bodies.pop().flatten().unwrap();
    let StmtKind::Return(Some(value)) = body.code.stmts[0].kind else { panic!("no return value") };
    assert_eq!(shape(&body.code, value), expected);
}

#[test]
fn declarations() {
    check_items(
        SAMPLE,
        expect![[r#"
            Module "lighting" value[lighting]
            Import "scene.lights" value[scene.lights]
            Include "shadow/maps" value["shadow/maps"]
            Variable "target" attributes[vk_binding(0, 1); register(u0, space1)] type[RWTexture2D<unorm float>]
            Variable "weights" modifiers[STATIC; CONST] type[float[3][2]] value[{{1, 2, 3}, {4, 5, 6}}]
            Variable "scale" modifiers[STATIC; CONST] type[float]
            Buffer "Frame" attributes[cbuffer(); register(b0)]
              Variable "time" attributes[packoffset(c0.x)] type[float]
            Enum "Mode" modifiers[CLASS] bases[uint]
              EnumCase "Off"
              EnumCase "On" value[1 << 2]
            Struct "__anonymous_1"
              Variable "bits" attributes[(3)] type[int]
            Alias "Packed" type[__anonymous_1]
            Interface "IShape" generics[T] where[T Conforms IFloat] bases[IBase]
              AssociatedType "Hit" bases[IDefault]
              Property "area" type[T]
                Accessor "get"
              Function "bounds" params[scale: T] type[T]
            Struct "Grid" generics[T; N; Rest] where[countof(Rest) Equals N; T Conforms IFloat; T Conforms IInteger; int ConvertsImplicitly T] bases[IShape<T>]
              Constructor "__init" params[first: T]
              Subscript "__subscript" params[i: int] type[T]
                Accessor "get"
                Accessor "set" attributes[mutating()] params[v: T]
              Function ">>=" params[by: int] type[Grid<T, N>]
              Variable "cells" type[vector<vector<T, N>, (N > 1 ? 2 : 1)>]
            Namespace "a"
              Namespace "b"
                Extension "extension" generics[T] type[Grid<T>] bases[IBase]
                  Alias "Cell" generics[U] type[Ptr<U>]
            Using "" value[a::b]
            Function "fast" attributes[__target_intrinsic(hlsl, "f($0)"); SV_Target()] type[float]
              Struct "Pair"
                Variable "x" type[int]
        "#]],
    );
}

#[test]
fn bodies() {
    let (unit, parse) = parse(SAMPLE);
    expect![[r#"
        Item `struct Pair { int x; } pair = { 1 };`
        Variables `struct Pair { int x; } pair = { 1 };`
        Sequence `struct Pair { int x; } pair = { 1 };`
        Return `v * 2`
        Variables `let twice = (int v) => v * 2;`
        Variables `int i = 0, j = 1;`
        Break `break outer;`
        Continue `continue;`
        If `if (!i) continue;`
        If `if (i > j) break outer; else if (!i) continue;`
        Block `{ if (i > j) break outer; else if (!i) continue; }`
        For `for (int i = 0, j = 1; i < 2; i++) { if (i > j) break outer; else if (!i) continue; }`
        Labelled `outer: [unroll] for (int i = 0, j = 1; i < 2; i++) { if (i > j) break outer; else if (!i) continue; }`
        Discard `discard;`
        IfLet `if (let hit = shape as Sphere) discard;`
        Case `case 'a':`
        Default `default:`
        Break `break;`
        Block `{ case 'a': default: break; }`
        Switch `switch (pair.x) { case 'a': default: break; }`
        Throw `throw (Error)try risky<3>(R"x(raw)x" "\n");`
        Block `{ throw (Error)try risky<3>(R"x(raw)x" "\n"); }`
        Expr `done();`
        Defer `defer done();`
        Block `{ defer done(); }`
        Catch `do { throw (Error)try risky<3>(R"x(raw)x" "\n"); } catch (e : Error) { defer done(); }`
        Expr `k >>= SCALE(1.f, sizeof(int), 2);`
        While `while (k >= 0x1p3) k >>= SCALE(1.f, sizeof(int), 2);`
        CompileTimeFor `$for (k in Range(0, 4)) while (k >= 0x1p3) k >>= SCALE(1.f, sizeof(int), 2);`
        IntrinsicAsm `__intrinsic_asm "f";`
        Block `__intrinsic_asm "f";`
        Return `return spirv_asm { OpCapability Shader; %v : $$float = OpLoad &time A|B; result : $$float = OpCopyObject %v };`
        Block `return spirv_asm { OpCapability Shader; %v : $$float = OpLoad &time A|B; result : $$float = OpCopyObject %v };`
        TargetSwitch `__target_switch {`
        Block `{`
    "#]].assert_eq(&statements(&unit, &parse));
}

#[test]
fn glsl_blocks() {
    check_items(
        "#version 450
        precision highp float;
        layout(local_size_x = 8) in;
        layout(std430, binding = 1) readonly buffer Data { float values[]; } data[2];
        uniform Frame { float time; };
        out gl_PerVertex { vec4 gl_Position; };
        flat in int id;
        shared float tile[8];",
        expect![[r#"
            Empty "" modifiers[IN] attributes[local_size_x(8)]
            Struct "__block_Data_data"
              Variable "values" type[float[]]
            Variable "data" attributes[std430(); binding(1); readonly(); buffer()] type[__block_Data_data[2]]
            Buffer "Frame" modifiers[UNIFORM]
              Variable "time" type[float]
            Variable "id" modifiers[IN] attributes[flat()] type[int]
            Variable "tile" modifiers[GROUPSHARED] type[float[8]]
        "#]],
    );
}

#[test]
fn unusual_declarations() {
    check_items(
        "syntax tagged : TagModifier;
        tagged float gain <string label = \"Gain\";> = 1;
        struct Later;
        extern struct Chosen : IShape = Sphere;
        struct { int a; } first, second;
        enum { A, B }
        int (*table[2])[3];
        void unnamed(int, out float[2]);
        attribute_syntax [Tag(level : int = 0)] : TagAttribute;
        struct module {}; module named_like_keywords;",
        expect![[r#"
            Syntax "tagged" bases[TagModifier]
            Variable "gain" attributes[tagged()] type[float] value[1]
            Struct "Later"
            Struct "Chosen" modifiers[EXTERN] bases[IShape] value[Sphere]
            Struct "__anonymous_1"
              Variable "a" type[int]
            Variable "first" type[__anonymous_1]
            Variable "second" type[__anonymous_1]
            Enum "__anonymous_2" attributes[UnscopedEnum()]
              EnumCase "A"
              EnumCase "B"
            Variable "table" type[int[3]*[2]]
            Function "unnamed" params[: int; : float[2]] type[void]
            AttributeSyntax "Tag" params[level: int] bases[TagAttribute]
            Struct "module"
            Variable "named_like_keywords" type[module]
        "#]],
    );
}

#[test]
fn half_typed_code_keeps_its_neighbours() {
    let (unit, parse) = parse("void f(S s) {\n  s.\n  int a = g(1,\n  return s.\n}");
    expect![[r#"
        Expr `s.`
        Variables `int a = g(1,`
        Return `return s.`
        Block `{`
    "#]]
    .assert_eq(&statements(&unit, &parse));
    assert!(parse.bodies[0].as_ref().unwrap().has_errors && !parse.tree.items[0].has_errors);
    check_items(
        "import\nfloat\nvoid f(int a,) {}\nstruct S { int a\n int b; }\n[shader(",
        expect![[r#"
        Import "" with errors
        Empty "" type[float] with errors
        Function "f" params[a: int] type[void]
        Struct "S"
          Variable "a" type[int] with errors
          Variable "b" type[int]
        Empty "" attributes[shader()] with errors
        20001:2 20001:5 20002:6"#]],
    );
}

#[test]
fn an_unclosed_brace_spares_the_next_function() {
    check_items(
        "void f() {\n    if (a) {\n        b();\n}\n\nvoid g() {\n}\n",
        expect![[r#"
        Function "f" type[void]
        Function "g" type[void]
        20001:2"#]],
    );
    check_items(
        "namespace n {\nstruct S {\n    void f() {\n\n    int g();\n};\n}\n",
        expect![[r#"
        Namespace "n"
          Struct "S"
            Function "f" type[void]
            Function "g" type[int]
        20001:3"#]],
    );
}

#[test]
fn operators_bind_as_in_c() {
    check_shape("a = b += 1 + 2 * 3 << 4", "[a = [b += [[1 + [2 * 3]] << 4]]]");
    check_shape("a - b - 1 >= 2 | 3 && 4, 5", "[[[[[[a - b] - 1] >= 2] | 3] && 4] , 5]");
    check_shape("a >>= b >> 1 > 2", "[a >>= [[b >> 1] > 2]]");
}

#[test]
fn names_settle_angle_brackets() {
    check_shape("a < b > (1)", "[[a < b] > (1)]");
    check_shape("g < b > (1)", "g<b>(1)");
    check_shape("imported<vector<T, 2>>(1)", "imported<vector<T, 2>>(1)");
    check_shape("a.x < b && b > (1)", "[[a.x < b] && [b > (1)]]");
    check_shape("a.x < b >> (1)", "[a.x < [b >> (1)]]");
    check_shape("g < a && b > 0", "[[g < a] && [b > 0]]");
}

#[test]
fn names_settle_casts() {
    check_shape("(T)-a", "cast[T, -a]");
    check_shape("(float)(a) + (S)1", "[cast[float, (a)] + cast[S, 1]]");
    check_shape("(a)-b", "[(a) - b]");
    check_shape("(Imported)-b", "[(Imported) - b]");
    check_shape("(Imported<int>*)&b", "cast[Imported<int>*, &b]");
}

#[test]
fn modifiers_are_names_too() {
    assert_eq!(problems("void f(point V sample) { int line = sample.x; line++; indices[0] = (point) + set; }"), "");
}

#[test]
fn literals_are_typed_by_suffix_and_size() {
    check_shape("2147483647, 2147483648", "[2147483647 , 2147483648ll]");
    check_shape("-2147483648, 0x80000000", "[-2147483648 , 2147483648u]");
    check_shape("0b11uz, '\\n'", "[3uz , 10u]");
    check_shape("0x1.8p1lf, 1e2h", "[3.0l , 100.0h]");
    check_shape("1.#INF, \"\\x41\\u00e9\" \"\\0\"", "[1.#INF , \"Aé\\000\"]");
}

#[test]
fn displayed_expressions_parse_back() {
    for text in [
        "Texture<unorm vector<T, (N > 1 ? 2 : 1)>, A | B>.Element[2]*",
        "functype(int, expand each T) -> ::Result",
        "IA<int> & IB",
        "- -a++ + (int)-b->c * sizeof(T, Layout)",
        "x is T ? {1u, 2.5h, \"a\\\"\"} : (none, true)",
        "fwd_diff(S::f<3>)(this.x, (int v) => v)",
    ] {
        let mut code = Code::default();
        let id = parse_expression(text, &mut code).unwrap();
        assert_eq!(code.display(id).to_string(), text);
    }
    let mut code = Code::default();
    assert_eq!(parse_expression("a +", &mut code), None);
    assert_eq!(code, Code::default());
    let id = parse_expression("true", &mut code).unwrap();
    assert!(matches!(code[id].kind, ExprKind::Literal(_)));
}

#[test]
fn an_edit_in_a_body_changes_that_body_alone() {
    let unit = |body| format!("struct {{ void f() {{ {body} }} int x; }} s;\nvoid g() {{ h(1); }}\nstruct {{}} t;");
    let before = parse(&unit("return;")).1;
    for body in ["int a = 1; /* more */ h(a, 2);", "h(s."] {
        let after = parse(&unit(body)).1;
        assert_eq!(before.tree, after.tree);
        let changed: Vec<_> = (0..before.bodies.len()).filter(|&id| before.bodies[id] != after.bodies[id]).collect();
        assert_eq!(changed, [1]);
    }
}
