//! The built-ins' explanations, with no compiler installed.

use crate::project::Project;

#[test]
fn entries_name_real_builtins_and_their_parameters() {
    let faults = ide::glossary_faults(Project::new("int a;").db());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn hover_explains_each_kind() {
    for (text, words) in [
        ("float f() { return le$0rp(0.0, 1.0, 0.5); }", "- `s`: 0 gives `x`"),
        ("Texture2D t; float4 f() { return t.Lo$0ad(int3(0)); }", "Reads one texel"),
        ("RWStructured$0Buffer<int> b;", "read and write"),
        ("flo$0at3 v;", "A vector of 3 `float` values."),
        ("ha$0lf2x4 m;", "with 2 rows of 4 columns"),
        ("[numt$0hreads(1, 1, 1)] void f() {}", "threads in each group"),
        ("void f(uint i : SV_Group$0Index) {}", "within its group"),
    ] {
        let project = Project::new(text);
        let hover = project.document().hover(project.offset).unwrap().markdown;
        assert!(hover.contains(words), "{text}\n{hover}");
    }
}

#[test]
fn completion_explains_each_kind() {
    for text in ["void f() { satur$0 }", "[numt$0", "float4 f() : SV_Tar$0", "struct S { float2 uv : TEXC$0 }"] {
        let project = Project::new(text);
        let items = project.document().completions(project.offset, None, &[]).unwrap().items;
        assert!(items[0].documentation.is_some(), "{text}");
    }
}

#[test]
fn signature_help_explains_the_parameter() {
    let project = Project::new("float f() { return lerp(0.0, 1.0, $0); }");
    let help = project.document().signature_help(project.offset).unwrap();
    let signature = &help.signatures[help.active_signature];
    assert_eq!(signature.parameter_documentation[2].as_deref(), Some("0 gives `x`, and 1 gives `y`"));
    assert_eq!(signature.documentation.as_deref(), Some("Blends linearly between two values."));
}
