use formatter::{Edit, Macros, Refusal, apply, harmless_edits};

/// Each edit replaces the first `old` after `context`.
fn mended(text: &str, edits: &[(&str, &str, &str)]) -> Result<String, Refusal> {
    let edit = |&(context, old, new): &(&str, &str, &str)| {
        let start = text.find(&format!("{context}{old}")).unwrap() + context.len();
        Edit { range: start..start + old.len(), text: new.to_owned() }
    };
    Ok(apply(text, &harmless_edits(text, edits.iter().map(edit).collect(), &Macros::default())?))
}

#[test]
fn only_harmless_edits_are_taken() {
    let text = "#include \"b.h\"\nfloat f() : SV_Target { return 1.#INF+CHECK(a+b); }";
    let edits = [
        ("\"", "b.h", "a.h"),
        ("h\"", "\n", " "),
        ("f()", " ", "\n"),
        ("Target", " ", "\n"),
        ("1.", "", "\n"),
        ("INF", "", " "),
        ("(a", "", " "),
    ];
    let expected = "#include \"b.h\"\nfloat f() : SV_Target\n{ return 1.#INF +CHECK(a+b); }";
    assert_eq!(mended(text, &edits).unwrap(), expected);
}

#[test]
fn edits_that_join_tokens_are_refused() {
    assert_eq!(mended("int a;\nx = a - -b;", &[("a -", " ", "")]), Err(Refusal::ChangesMeaning { line: 2 }));
}
