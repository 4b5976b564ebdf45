use formatter::{Braces, Style};

use crate::{check, check_kept, check_with};

const ATTACHED: &str = "void f() {\n    if (a) { // Why.\n        g();\n    } else {\n        h();\n    }\n}\n";
const ALLMAN: &str =
    "void f()\n{\n    if (a)\n    { // Why.\n        g();\n    }\n    else\n    {\n        h();\n    }\n}\n";

#[test]
fn each_style() {
    check(ATTACHED, ALLMAN);
    check_with(&Style { braces: Braces::Attach, ..Style::default() }, ALLMAN, ATTACHED);
    for text in [ATTACHED, ALLMAN] {
        check_with(&Style { braces: Braces::Keep, ..Style::default() }, text, text);
    }
}

#[test]
fn short_blocks_and_lists_stay() {
    check_kept("int f() { return 1; }\nvoid g() {}\nint a[] = {\n    1\n};\n");
}

#[test]
fn a_brace_joins_no_comment_and_no_directive() {
    let text = "void f() // Why.\n{\n}\n#if A\nvoid g()\n#endif\n{\n    x();\n    {\n    }\n}\n";
    check_with(&Style { braces: Braces::Attach, ..Style::default() }, text, text);
}

#[test]
fn new_lines_end_as_the_others_do() {
    check("void f() {  \r\nx();\r\n}", "void f()\r\n{\r\n    x();\r\n}\r\n");
}
