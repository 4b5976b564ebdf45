use crate::{Example, declare_codes};

declare_codes! {
    subject "text", "Characters and literals";

    /// This character means nothing in Slang outside a comment or a string. Text that is pasted from a web page often
    /// brings curly quotes or odd spaces with it.
    STRAY_CHARACTER = Compiler(10000), Error, Example::new(r"
        static int count = `1;
    ");

    /// Single quotes hold exactly one character. A string takes double quotes.
    CHARACTER_LITERAL_LENGTH = Compiler(10001), Error, Example::new(r"
        static int letter = 'ab';
    ");

    /// An integer that starts with `0` is octal, so `010` is eight. Drop the zero, or write `0x` for hexadecimal.
    OCTAL_LITERAL = Compiler(10002), Warning, Example::new(r"
        static int count = 010;
    ");

    /// The number has a digit that its base lacks: octal has 0 to 7, and binary has 0 and 1.
    DIGIT_OUTSIDE_BASE = Compiler(10003), Error, Example::new(r"
        static int mask = 0b102;
    ");

    /// The file ends inside a string or a character literal. Add the closing quote, which for a raw string is `)"`.
    FILE_ENDS_IN_LITERAL = Compiler(10004), Error, Example::new(r#"
        static const String title = R"(never
    "#);

    /// A string or a character literal must close on the line on which it opens. For a line break inside it, write
    /// `\n`.
    LINE_ENDS_IN_LITERAL = Compiler(10005), Error, Example::new(r#"
        [deprecated("use fresh)]
        void stale() {}
    "#);

    /// The file has bytes that are not valid in its encoding. Save it as UTF-8.
    INVALID_TEXT = Compiler(10006), Error,
        Example::generated("a file that is saved in Latin-1, with `é` in a name", || b"static int caf\xe9 = 1;\n".to_vec());

    /// A backslash in a string starts an escape, such as `\n`, and this is not one. Write `\\` for the backslash
    /// itself.
    UNKNOWN_ESCAPE = Compiler(10007), Error, Example::new(r#"
        static const String folder = "textures\quads";
    "#);

    /// `\u` takes exactly four hexadecimal digits, and `\U` exactly eight.
    ESCAPE_DIGIT_COUNT = Compiler(10008), Error, Example::new(r#"
        static const String degree = "\ub0";
    "#);

    /// In a string, an octal or `\x` escape stands for one byte, so its value is 255 at most. For a Unicode character,
    /// use `\u`.
    ESCAPE_BEYOND_BYTE = Compiler(10009), Error, Example::new(r#"
        static const String arrow = "\x2192";
    "#);

    /// A raw string has parentheses inside its quotes, as in `R"(text)"`. A delimiter may stand between each quote and
    /// its parenthesis.
    MALFORMED_RAW_STRING = Compiler(10010), Error, Example::new(r#"
        static const String title = R"plain";
    "#);

    /// A backslash at the end of a line joins the next line to it, but the file has no next line.
    BACKSLASH_AT_END = Compiler(10011), Error, Example::new(r"
        static int count; \
    ");

    /// No integer type has more than 64 bits. For a greater number, write a floating-point literal.
    INTEGER_BEYOND_64_BITS = Compiler(10012), Error, Example::new(r"
        static uint64_t big = 18446744073709551616;
    ");

    /// The escape names a code point that UTF-8 cannot encode. The last character in Unicode is U+10FFFF.
    ESCAPE_BEYOND_UNICODE = Compiler(10013), Error, Example::new(r#"
        static const String mark = "\U00200000";
    "#);

    /// A decimal integer with no suffix is signed, but this one does not fit in `int64_t`, so it is taken as
    /// `uint64_t`. Add the suffix `ull` to say so.
    INTEGER_BECOMES_UNSIGNED = Compiler(40004), Warning, Example::new(r"
        static uint64_t big = 18446744073709551615;
    ");

    /// The number is too large for its type, and becomes infinity. A literal is a `float` unless its suffix says
    /// otherwise: `h` for `half`, `l` for `double`.
    FLOAT_BECOMES_INFINITY = Compiler(40009), Warning, Example::new(r"
        static float far = 1e39;
    ");

    /// The number is too close to zero for its type, and becomes zero. Use a larger number, or a wider type.
    FLOAT_BECOMES_ZERO = Compiler(40010), Warning, Example::new(r"
        static half epsilon = 1e-9h;
    ");
}
