use syntax::{FileId, Level, Preprocessed, Span, TextSize};

use crate::fixture::{preprocess, preprocess_with, problems, text_at};

fn spell(unit: &Preprocessed) -> String {
    unit.tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(text: &str, expected: &str) {
    let unit = preprocess(text);
    assert_eq!(unit.problems, []);
    assert_eq!(spell(&unit), expected);
}

fn index_of(unit: &Preprocessed, text: &str) -> u32 {
    unit.tokens.iter().position(|token| token.text == text).unwrap() as u32
}

#[test]
fn expansion() {
    check("#define A A + B\n#define B A\nA", "A + A");
    check("#define F(x) x * x\n#define G F\nG\n(F(2)) F", "2 * 2 * 2 * 2 F");
    check("#define F(a, rest...) a(rest)\n#define E() e\nF(f) F(g, 1, (2, 3)) E()", "f ( ) g ( 1 , ( 2 , 3 ) ) e");
    check("#define P (x) \\\n y\nP lo\\\nng", "( x ) y long");
}

#[test]
fn pasting_and_stringising() {
    check("#define N 1\n#define C(a, b) p a##b##_ q\nC(N, 2) C(, x) C(,)", "p N2_ q p x_ q p _ q");
    check("#define S(x) #x\n#define T(x) S(x)\nS(a  >> \"b\") T(__LINE__)", r#""a >> \"b\"" "3""#);
}

#[test]
fn conditions() {
    check("#if 1 + 2 * 3 == 7 && 8 >> 1 >= 4 && 10 == 0xA\na\n#elif 1\nb\n#else\nc\n#endif", "a");
    check("#define D defined(D)\n#if !D\n#if 1\na\n#else\n#endif\n#elif defined __SLANG__\nb\n#endif", "b");
}

#[test]
fn predefined_macros() {
    let unit = preprocess_with("__SLANG__ __HLSL__ N __FILE__\n#line 40\n__LINE__", &[("N".into(), "1+2".into())]);
    assert_eq!(spell(&unit), "1 0 1 + 2 \"main.slang\" 40");
    assert_eq!(text_at(&unit, unit.location(Span::token(3))), "N");
}

#[test]
fn includes_and_inactive_lines() {
    let unit = preprocess(
        "#include \"a.h\"\n#include <a.h>\n#include \"b\"\n#include \"b\"\n#ifndef A\nskipped\n  #endif\n\
         //- a.h\n#ifndef A\n#define A\na\n#endif\n//- b\n#pragma once\nb",
    );
    assert_eq!(spell(&unit), "a b");
    assert_eq!(unit.files, [0, 1, 2].map(FileId));
    assert_eq!(text_at(&unit, unit.includes[1].location), "<a.h>");
    assert_eq!(unit.inactive.iter().map(|&lines| text_at(&unit, lines)).collect::<Vec<_>>(), ["skipped\n"]);
    let definitions = unit.macro_uses.iter().map(|used| unit.macro_definition(used.definition).location.unwrap().file);
    assert_eq!(definitions.collect::<Vec<_>>(), [FileId(1); 2]);
}

#[test]
fn locations_are_what_the_user_sees() {
    let text = "#define ONE one\n#define ADD(a, b) a plus b\nx = ADD(p * ONE, q) + y";
    let unit = preprocess(text);
    let seen = |first, last| {
        text_at(&unit, unit.location(Span { start: index_of(&unit, first), end: index_of(&unit, last) + 1 }))
    };
    assert_eq!(seen("p", "one"), "p * ONE");
    assert_eq!(seen("p", "q"), "ADD(p * ONE, q)");
    assert_eq!(seen("q", "y"), "ADD(p * ONE, q) + y");
    assert_eq!(text_at(&unit, unit.reported_location(index_of(&unit, "plus"))), "plus");
    assert!(unit.location(Span { start: 99, end: 100 }).range.is_empty());

    let offset = |part| TextSize::new(text.rfind(part).unwrap() as u32);
    assert_eq!(unit.tokens_at(FileId(0), offset("plus")).collect::<Vec<_>>(), [index_of(&unit, "plus")]);
    assert_eq!(unit.token_before(FileId(0), offset("y")), Some(index_of(&unit, "+")));
}

#[test]
fn warning_levels() {
    let unit = preprocess(
        "a\n#pragma warning(push)\n#pragma warning(disable: 1; error: 2 3)\nb\n#pragma warning(pop)\n\
         #pragma warning(suppress: 3)\nc\nd",
    );
    let levels = |number| [0, 1, 2, 3].map(|token| unit.warning_level(syntax::Code::Compiler(number), token));
    assert_eq!(levels(1), [None, Some(Level::Disabled), None, None]);
    assert_eq!(levels(3), [None, Some(Level::Error), Some(Level::Disabled), None]);
    assert_eq!(problems("#pragma warning(disable: 15205 20103)\n#if UNSET\n#endif\nint class;"), "");
}

#[test]
fn doc_comments() {
    let text = "// Apart.\n\n/// First.\n///   Second.\na; ///< After.\nb; // Aside.\nc;\n/** One\n * two. */ d";
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let unit = preprocess(&text);
        let docs = ["a", "b", "c", "d"].map(|name| unit.doc_comment(index_of(&unit, name)).unwrap_or_default());
        assert_eq!(docs, ["First.\n  Second.", "", "", "One\ntwo."]);
        assert_eq!(unit.trailing_doc_comment(0).as_deref(), Some("After."));
        assert_eq!(unit.trailing_doc_comment(index_of(&unit, "b")), None);
    }
}
