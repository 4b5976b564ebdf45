use formatter::{Directives, Macros, Style};

use crate::{check, check_kept};

#[test]
fn aligned_declarations_and_comments() {
    check_kept("float3 position = 0;    // Where.\n\n// More.\nuint   id       = 1;\nfloat4 color    = 2;\n");
    check("a=1;   // One.\nbcd=f(2,3);\n", "a = 1;   // One.\nbcd = f(2, 3);\n");
    check("a=1;        // One.\nbcd=f(2,3); // Two.\n", "a = 1;         // One.\nbcd = f(2, 3); // Two.\n");
}

#[test]
fn tables_of_numbers() {
    check_kept("float2 corners[] = {\n    float2( 1,-1),\n    float2(-1, 1),\n};\n");
    check_kept("int weights[] = {\n    1,  20,   3,\n    4,   5, 600\n};\n");
    check_kept("a[0] = float2( 1, -1);\na[1] = float2(-1,  1);\n");
    check("f( 1,2 );\nf( 3,4 );\n", "f(1, 2);\nf(3, 4);\n");
}

#[test]
fn directives_and_macro_bodies() {
    check_kept("#include \"b.h\"\n#include <a.h>\n#  define  F( x )  x+1 \\\n  +2\n#define G (y)\n");
}

#[test]
fn stringified_arguments() {
    let macros = "#define name(x) #x\n#define show(x) printf(name(x))\n#define twice(x) x + x\n";
    check(&format!("{macros}show(a+f(b,c));twice(a+b);\n"), &format!("{macros}show(a+f(b,c)); twice(a + b);\n"));
    // Capitals mark a macro that no file in sight defines, but not a function.
    check("int GGX(int a,int b);\nx=GGX(1,2)+CHECK(1,2);\n", "int GGX(int a, int b);\nx = GGX(1, 2) + CHECK(1,2);\n");
}

#[test]
fn stringifying_macros_of_a_header() {
    let text = "#if A\n#include \"log.h\"\n#else\n#include <quiet.h>\n#endif\nshow(a+b);\n";
    assert_eq!(Directives::of(text).included_paths, ["log.h", "quiet.h"]);
    let mut macros = Macros::default();
    macros.read("#define show(x) name(x)\n");
    macros.read("#if A\n#define name(x) #x\n#endif\n");
    assert_eq!(formatter::format(text, &Style::default(), &macros), Ok(Vec::new()));
}

#[test]
fn code_between_off_and_on() {
    for (off, on) in [
        ("// slang-analyzer: format off", "// slang-analyzer: format on"),
        ("/* clang-format off */", "/* clang-format on */"),
        ("// clang-format off: a table", "// clang-format on"),
    ] {
        check(
            &format!("a=1;\n{off}\n if(b) {{\n}}  \n {on}\nc=2;\n"),
            &format!("a = 1;\n{off}\n if(b) {{\n}}  \n {on}\nc = 2;\n"),
        );
    }
}

#[test]
fn backslashes_and_marks() {
    check_kept("\u{feff}int a; // Not continued \\ \nint \\\n  b;\n\n\nlet s = R\"(\n  x=1  \n)\";\n");
}
