use syntax::ast::Code;
use syntax::{Span, lex};

use crate::fixture::{parse, problems};
use crate::trees::SAMPLE;

/// Spans stay inside their item, and problems inside their file.
fn check_invariants(text: &str) {
    let lexed = lex(text.into());
    assert_eq!(lexed.tokens().iter().map(|token| &text[token.range]).collect::<String>(), text);

    let (unit, parse) = parse(text);
    let check_spans = |code: &Code, whole: Span| {
        for span in code.exprs.iter().map(|expr| expr.span).chain(code.stmts.iter().map(|stmt| stmt.span)) {
            assert!(span.start <= span.end && whole.start + span.end <= whole.end, "{span:?} in {text:?}");
            assert!(text.get(std::ops::Range::<usize>::from(unit.location(span.shifted(whole.start)).range)).is_some());
        }
    };
    for (index, item) in parse.tree.items.iter().enumerate() {
        assert!(item.children.iter().all(|&child| child.0 as usize > index && parse.tree[child].parent.is_some()));
        check_spans(&item.code, parse.places[index].whole);
        if let Some(body) = &parse.bodies[index] {
            check_spans(&body.code, parse.places[index].braces.unwrap());
        }
    }
    assert!(
        unit.problems
            .iter()
            .chain(&parse.problems)
            .all(|problem| usize::from(problem.location.range.end()) <= text.len())
    );
}

#[test]
fn every_prefix_gives_a_tree() {
    (0..=SAMPLE.len()).for_each(|length| check_invariants(&SAMPLE[..length]));
}

#[test]
fn random_edits_give_a_tree() {
    let mut random = fastrand::Rng::with_seed(7);
    let noise =
        ["", "", "", "{", "}", "(", ")", "<", ">", "[", "\"", "'", "\\\n", "\\", "\n#", "é", "/*", ";", "\r", "\0"];
    for _ in 0..2000 {
        let mut text = SAMPLE.to_owned();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..40));
            let from = random.usize(..SAMPLE.len() - 30);
            let insertion =
                if random.bool() { &SAMPLE[from..from + random.usize(..30)] } else { random.choice(noise).unwrap() };
            text.replace_range(start..end, insertion);
        }
        check_invariants(&text);
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    assert_eq!(parse(&format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))).1, parse(SAMPLE).1);
}

#[test]
fn words_that_begin_alike_stay_apart() {
    let words: Vec<String> = (1..40).flat_map(|length| ["a".repeat(length), "a".repeat(length) + "é"]).collect();
    let text = [words.join(" "), words.join("+")].join(" ") + " a";
    for token in lex(text.as_str().into()).tokens().iter().filter(|token| !token.kind.is_trivia()) {
        assert_eq!(token.text.as_str(), &text[token.range]);
    }
}

fn with_server_stack(test: fn()) {
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_one_error() {
    with_server_stack(|| {
        for (before, open, close, after) in [
            ("int a = ", "(", ")", ";"),
            ("int a = ", "- ", "", ";"),
            ("int a = ", "() => { return ", "; }", ";"),
            ("void f() { ", "if (a) ", "", "; }"),
            ("", "A<", ">", " a;"),
            ("", "struct S { ", "};", ""),
            ("namespace ", "a.", "", " {}"),
        ] {
            let text = format!("{before}{}x{}{after}", open.repeat(5000), close.repeat(5000));
            assert_eq!(problems(&text), "20002:1", "with {open:?}");
        }
        assert_eq!(problems(&format!("#if {}1\n#endif", "(".repeat(5000))), "15201:1");
        assert_eq!(problems(&format!("#define F(x) x\nint a = 1 {}{};", "F(".repeat(300), ")".repeat(300))), "15502:2");
    });
}

#[test]
fn long_chains_are_not_nesting() {
    let (sum, mut code) = (format!("1{}", " + b.c".repeat(20_000)), Code::default());
    let id = syntax::parse_expression(&sum, &mut code).unwrap();
    assert_eq!(code.display(id).to_string(), sum);
    assert_eq!(problems(&format!("void f() {{ if (a) {{}}{} }}", " else if (a) {}".repeat(5000))), "");
    assert_eq!(problems(&format!("int a = f({}0);", "b < c, ".repeat(5000))), "");
}

#[test]
fn runaway_macros_and_includes_stop() {
    let doubling: String = (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    assert_eq!(
        crate::fixture::preprocess(&format!("#define M0\n{doubling}M40")).problems[0].code,
        syntax::codes::MACRO_EXPANSION_LIMIT
    );
    let chain: String = (0..300).map(|level| format!("#include \"{level}\"\n//- {level}\n")).collect();
    assert_eq!(problems(&chain), "15300:1");
}
