//! The keywords that people write. The parser knows more, which only the built-in modules use.

pub(crate) const DECLARATION: &[&str] = &[
    "__include",
    "__init",
    "__subscript",
    "associatedtype",
    "cbuffer",
    "centroid",
    "class",
    "column_major",
    "const",
    "enum",
    "export",
    "extension",
    "extern",
    "func",
    "get",
    "globallycoherent",
    "groupshared",
    "implementing",
    "import",
    "in",
    "inline",
    "inout",
    "interface",
    "internal",
    "let",
    "module",
    "namespace",
    "no_diff",
    "nointerpolation",
    "noperspective",
    "out",
    "override",
    "precise",
    "private",
    "property",
    "public",
    "row_major",
    "set",
    "static",
    "struct",
    "This",
    "throws",
    "typealias",
    "typedef",
    "uniform",
    "using",
    "var",
    "where",
];

pub(crate) const STATEMENT: &[&str] = &[
    "__stage_switch",
    "__target_switch",
    "break",
    "case",
    "catch",
    "const",
    "continue",
    "default",
    "defer",
    "discard",
    "do",
    "else",
    "for",
    "if",
    "let",
    "return",
    "static",
    "struct",
    "switch",
    "This",
    "throw",
    "typealias",
    "typedef",
    "var",
    "while",
];

pub(crate) const EXPRESSION: &[&str] = &[
    "alignof",
    "as",
    "bwd_diff",
    "countof",
    "each",
    "expand",
    "false",
    "fwd_diff",
    "is",
    "no_diff",
    "none",
    "nullptr",
    "sizeof",
    "spirv_asm",
    "this",
    "true",
    "try",
];

/// The next word is the name that is declared.
pub(crate) const INTRODUCERS: &[&str] = &[
    "associatedtype",
    "cbuffer",
    "class",
    "enum",
    "func",
    "interface",
    "let",
    "module",
    "namespace",
    "property",
    "struct",
    "tbuffer",
    "type_param",
    "typealias",
    "var",
];

/// A type may follow these, though they are not keywords.
pub(crate) const TYPE_PREFIXES: &[&str] = &["dyn", "optional", "some", "unsigned"];

pub(crate) const DIRECTIVES: &[&str] = &[
    "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "language", "line", "pragma",
    "undef", "warning",
];

/// Whether a declaration of that name could not be used everywhere. Most keywords are valid names.
pub(crate) fn is_reserved(word: &str) -> bool {
    const ALSO: &[&str] = &["class", "enum", "in", "inout", "interface", "operator", "out", "uniform"];
    [STATEMENT, EXPRESSION, ALSO].iter().any(|words| words.contains(&word))
}
