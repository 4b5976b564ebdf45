mod braces;
mod foreign;
mod indentation;
mod kept;
mod properties;
mod spacing;

use formatter::{Macros, Style};

fn formatted_with(style: &Style, text: &str) -> String {
    let mut macros = Macros::default();
    macros.read(text);
    match formatter::format(text, style, &macros) {
        Ok(edits) => formatter::apply(text, &edits),
        Err(refusal) => panic!("{refusal}: {text:?}"),
    }
}

#[track_caller]
fn check_with(style: &Style, before: &str, after: &str) {
    assert_eq!(formatted_with(style, before), after);
    assert_eq!(formatted_with(style, after), after, "a second formatting changes it");
}

#[track_caller]
fn check(before: &str, after: &str) {
    check_with(&Style::default(), before, after);
}

#[track_caller]
fn check_kept(text: &str) {
    check(text, text);
}

/// The text comes back after its indentation is taken out.
#[track_caller]
fn check_indents(text: &str) {
    let flat: String = text.split_inclusive('\n').map(|line| line.trim_start_matches(' ')).collect();
    check(&flat, text);
}
