use formatter::{IndentStyle, Macros, Refusal, Style};

use crate::{check, check_indents, check_kept, check_with};

#[test]
fn statements_without_braces() {
    check_indents(
        "\
void f()
{
    if (a)
        for (;;)
            if (b)
                x();
            else
                y();
    else if (c)
        [unroll]
        while (d)
            z();
    else
        do
            w();
        while (e);
    defer
        v();
    // Last.
}
",
    );
}

#[test]
fn declarations() {
    check_indents(
        "\
BEGIN_SHARED
__generic<T>
public struct S
    : IFoo
    where T : IBar
{
    /// Its size.
    [mutating]
    static
    int size();
    property int x
    {
        get { return 1; }
    }
    enum E
    {
        A = 1,
        B,
    };
};
END_SHARED
",
    );
}

#[test]
fn continued_lines() {
    check_indents(
        "\
void f(
    int a,
    // Why.
    int b
)
{
    let x = a +
        b
        .length();
    int table[] =
    {
        {
            1, 2
        },
    };
    apply((int i) => {
        return i;
    });
    return spirv_asm {
        %a:$$int = OpIAdd $a  $b;
        result:$$int = OpCopyObject
            %a
    };
}
",
    );
}

#[test]
fn aligned_lines_move_with_what_they_are_aligned_to() {
    check(
        "void f()\n{\n  x=blend(a,\n          b); // One,\n              // two.\n}\n",
        "void f()\n{\n    x = blend(a,\n              b); // One,\n                  // two.\n}\n",
    );
}

#[test]
fn cases_and_namespaces_follow_the_author() {
    check_indents("switch (x)\n{\n// First.\ncase a ? 1 : 2:\n{\n    f();\n}\ndefault:\n    break;\n}\n");
    check("switch (x)\n{\n case 1:\n f();\ncase 2:\n}\n", "switch (x)\n{\n    case 1:\n        f();\n    case 2:\n}\n");
    check_indents("namespace a\n{\nint x;\n}\n");
    check("namespace a\n{\n int x;\nint y;\n}\n", "namespace a\n{\n    int x;\n    int y;\n}\n");
}

#[test]
fn each_branch_starts_from_the_same_depth() {
    check_indents(
        "\
#if A
void f(int a)
{
#elif B
void f()
{
#endif
#if 0
    { {
#endif
    g();
}
",
    );
}

#[test]
fn comments_and_indented_directives_move_with_the_code() {
    check(
        "{\n  /* One\n\n   * two\n   */\n  #pragma x\n  f();\n#pragma y\n}\n",
        "{\n    /* One\n\n     * two\n     */\n    #pragma x\n    f();\n#pragma y\n}\n",
    );
}

#[test]
fn unfinished_code() {
    check_indents("void f()\n{\n    g(a, ;\n    int x = 1\n    h();\n    if (x\n    {\n        y.\n    }\n}\nint z;\n");
    // Where the missing brace belongs is unknown, so nothing after the open one is indented anew.
    check("  int a;\nvoid f() {\n  x=1;\nvoid g()\n{\n}\n", "int a;\nvoid f() {\n  x = 1;\nvoid g()\n{\n}\n");
    check_kept("}\nint a;\n)\n");
}

#[test]
fn tabs_indent_and_spaces_align() {
    let style = Style { indent_style: IndentStyle::Tabs, ..Style::default() };
    check_with(&style, "{\n  call(a,\n       b);\n}\n", "{\n\tcall(a,\n\t     b);\n}\n");
    check_with(&Style { indent_width: 2, ..Style::default() }, "{\n\tf();\n}\n", "{\n  f();\n}\n");
}

#[test]
fn endless_nesting_is_refused() {
    let refusal = formatter::format(&"{\n".repeat(10_000), &Style::default(), &Macros::default());
    assert_eq!(refusal, Err(Refusal::TooDeep { line: 512 }));
    check_kept(&format!("if (a) {{}}\n{}", "else if (a) {}\n".repeat(2_000)));
}
