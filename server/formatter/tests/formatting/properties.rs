use formatter::{Braces, IndentStyle, Style};
use syntax::TokenKind;

use crate::formatted_with;

const SAMPLE: &str = include_str!("../../../syntax/tests/suite/sample.slang");

const FRAGMENTS: &str = "if else for while do switch case default return struct enum namespace operator spirv_asm catch \
    a b T float3 LOG R 1 1. .5 1.#INF 0x1 \"s\" 'c' ( ) ( ) [ ] { } { } < > >> >= = == , , ; ; : :: ? . .. + - * & ++ -- ! / \
    => -> $ % # @ \\ \" é /*c*/ /* */ //c";
const LINES: &[&str] =
    &["\n#if A\n", "\n#else\n", "\n#endif\n", "\n #define a(x) #x\n", "// clang-format off\n", "// clang-format on\n"];
const GAPS: &[&str] = &["", "", "", " ", " ", " ", "   ", "\t", "\n", "\n", "\n  ", " \r\n\t", "\n\n      "];

fn random_text(random: &mut fastrand::Rng) -> String {
    let fragments: Vec<_> = FRAGMENTS.split_whitespace().collect();
    let mut text = if random.u8(..8) == 0 { SAMPLE.to_owned() } else { String::new() };
    for _ in 0..random.usize(1..60) {
        let fragment = if random.u8(..40) == 0 { random.choice(LINES) } else { random.choice(&fragments) };
        let insertion = format!("{}{}", random.choice(GAPS).unwrap(), fragment.unwrap());
        let at = if random.bool() { text.len() } else { text.floor_char_boundary(random.usize(..=text.len())) };
        text.insert_str(at, &insertion);
    }
    text
}

/// By the compiler's lexer, not the formatter's own check.
fn tokens(text: &str) -> Vec<(TokenKind, String)> {
    let lexed = syntax::lex(text.into());
    let mut tokens = Vec::new();
    for token in lexed.tokens() {
        let spelling = &text[token.range];
        match token.kind {
            TokenKind::Space | TokenKind::Newline => {}
            kind if kind.is_comment() => tokens.push((kind, spelling.split_whitespace().collect())),
            kind => tokens.push((kind, spelling.to_owned())),
        }
    }
    tokens
}

#[test]
fn any_text_keeps_its_tokens_and_is_stable() {
    for seed in 0..3_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let style = Style {
            indent_style: random.choice([IndentStyle::Spaces, IndentStyle::Tabs]).unwrap(),
            indent_width: random.usize(1..=8),
            tab_width: random.usize(1..=8),
            braces: random.choice([Braces::Allman, Braces::Attach, Braces::Keep]).unwrap(),
        };
        let text = random_text(&mut random);
        let once = formatted_with(&style, &text);
        assert_eq!(tokens(&once), tokens(&text), "seed {seed}");
        assert_eq!(formatted_with(&style, &once), once, "seed {seed}, {style:?}");
    }
}
