use crate::{Example, declare_codes};

declare_codes! {
    subject "preprocessor", "Preprocessor";

    /// An `#if`, `#ifdef` or `#ifndef` has no `#endif`. Each must close in the file in which it opens.
    UNCLOSED_IF = Compiler(15000), Error, Example::new(r"
        #ifdef USE_FOG
        static float density;
    ");

    /// An `#elif`, `#else` or `#endif` has no `#if` before it. Look for an earlier `#endif` that closes too soon.
    DIRECTIVE_OUTSIDE_IF = Compiler(15001), Error, Example::new(r"
        static float density;
        #endif
    ");

    /// `#else` is the last branch, so neither `#elif` nor another `#else` can follow it.
    BRANCH_AFTER_ELSE = Compiler(15002), Error, Example::new(r"
        #ifdef USE_FOG
        #else
        #else
        #endif
    ");

    /// A line that starts with `#` must go on with the name of a directive, such as `define`.
    MISSING_DIRECTIVE = Compiler(15100), Error, Example::new(r#"
        #"common.h"
    "#);

    /// The preprocessor has no such directive. Check its spelling: `#elif`, for one, is not `#elseif`.
    UNKNOWN_DIRECTIVE = Compiler(15101), Error, Example::new(r"
        #defien USE_FOG 1
    ");

    /// The directive lacks what it works on: a macro's name, or for `#include` a path in quotes or angle brackets.
    MISSING_DIRECTIVE_OPERAND = Compiler(15102), Error, Example::new(r"
        #include common
    ");

    /// The line goes on after the directive is complete. `#ifdef` tests one name; for more, write
    /// `#if defined(A) && defined(B)`.
    TEXT_AFTER_DIRECTIVE = Compiler(15103), Error, Example::new(r"
        #ifdef USE_FOG USE_SKY
        #endif
    ");

    /// `#line` takes a number, which a file name in quotes may follow, or the word `default`.
    MALFORMED_LINE_DIRECTIVE = Compiler(15104), Error, Example::new(r"
        #line first
    ");

    /// A parenthesis in the condition of an `#if` or `#elif` is never closed.
    UNCLOSED_CONDITION = Compiler(15200), Error, Example::new(r"
        #if (1 + 2
        #endif
    ");

    /// A condition is made of integers, macros, `defined` and operators, and an operand is missing here. A macro that
    /// is defined as nothing leaves such a gap.
    MALFORMED_CONDITION = Compiler(15201), Error, Example::new(r"
        #define QUALITY
        #if QUALITY > 1
        #endif
    ");

    /// The condition divides by zero, or takes a remainder by zero. A name that is not defined counts as zero.
    CONDITION_DIVIDES_BY_ZERO = Compiler(15202), Error, Example::new(r"
        #define TILES 0
        #if 64 / TILES
        #endif
    ");

    /// `defined` takes one name, with or without parentheses.
    MALFORMED_DEFINED = Compiler(15203), Error, Example::new(r"
        #if defined(1)
        #endif
    ");

    /// An `#elif` with no condition acts as `#else`. Write `#else`, or add the condition.
    ELIF_WITHOUT_CONDITION = Compiler(15204), Warning, Example::new(r"
        #ifdef USE_FOG
        #elif
        #endif
    ");

    /// The condition uses a name that is not a macro, which counts as 0. Define it, or test it with `defined`. If the
    /// host program defines it, pass `-D`, or set it under `[macros]` in the settings.
    UNDEFINED_IN_CONDITION = Compiler(15205), Warning, Example::new(r"
        #if USE_FOG
        #endif
    ");

    /// `#language` and `#version` need the number of a version, as in `#language slang 2026`.
    MISSING_VERSION = Compiler(15206), Error, Example::new(r"
        #language
    ");

    /// The language has no such version. Slang's are 2018, 2025 and 2026.
    UNKNOWN_VERSION = Compiler(15207), Error, Example::new(r"
        #language slang 1999
    ");

    /// `#language` names `slang` or `glsl`, and then a version.
    UNKNOWN_LANGUAGE = Compiler(15208), Error, Example::new(r"
        #language wgsl 2026
    ");

    /// No file has the path that `#include` gives. It is sought beside the including file, and then in the folders of
    /// `-I`. Includes that nest too deep, or are too many, are reported under this code too.
    MISSING_HEADER = Compiler(15300), Error, Example::new(r#"
        #include "absent.h"
    "#);

    /// A header includes itself, directly or through others. Break the circle, or start the header with `#pragma once`.
    CIRCULAR_HEADER = Compiler(15302), Error, Example::new(r#"
        #include "lights.h"
        //- lights.h
        #include "lights.h"
    "#);

    /// The macro is already defined, and the new definition replaces the old. Put `#undef` before it, or `#ifndef`
    /// around it to keep a value from `-D`.
    MACRO_REDEFINED = Compiler(15400), Warning, Example::new(r"
        #define SAMPLES 4
        #define SAMPLES 8
    ");

    /// `#undef` names no macro, so it does nothing. Check the spelling.
    UNDEF_OF_UNKNOWN_MACRO = Compiler(15401), Warning, Example::new(r"
        #undef SAMPLES
    ");

    /// A macro's parameters are names with commas between them. If the parenthesis is meant to start the macro's value,
    /// put a space before it.
    MALFORMED_MACRO_PARAMETERS = Compiler(15403), Error, Example::new(r"
        #define AREA(4 * 4)
    ");

    /// The preprocessor itself defines `__LINE__` and `__FILE__`. Choose another name.
    BUILTIN_MACRO_REDEFINED = Compiler(15404), Warning, Example::new(r"
        #define __LINE__ 1
    ");

    /// `##` joins the tokens on its two sides, so a macro cannot start with it.
    PASTE_AT_START = Compiler(15405), Error, Example::new(r"
        #define SUFFIXED(name) ## name
    ");

    /// `##` joins the tokens on its two sides, so a macro cannot end with it.
    PASTE_AT_END = Compiler(15406), Error, Example::new(r"
        #define PREFIXED(name) name ##
    ");

    /// In a macro with parameters, `#` turns an argument into a string, so a parameter's name must follow it.
    STRINGIZE_WITHOUT_PARAMETER = Compiler(15407), Error, Example::new(r"
        #define QUOTED(text) #name
    ");

    /// Two parameters of a macro have the same name.
    REPEATED_MACRO_PARAMETER = Compiler(15408), Error, Example::new(r"
        #define SUM(a, a) (a + a)
    ");

    /// `...` takes all the remaining arguments, so it must be the macro's last parameter.
    ELLIPSIS_NOT_LAST = Compiler(15409), Error, Example::new(r"
        #define LOG(..., level) level
    ");

    /// The file ends inside the arguments of a macro. Add the closing parenthesis.
    UNCLOSED_MACRO_ARGUMENTS = Compiler(15500), Warning, Example::new(r"
        #define IGNORE(text)
        IGNORE(never closed
    ");

    /// The macro is given more or fewer arguments than it has parameters. Only parentheses protect a comma, so
    /// `vector<float, 3>` counts as two arguments.
    MACRO_ARGUMENT_COUNT = Compiler(15501), Error, Example::new(r"
        #define SUM(a, b) (a + b)
        static int total = SUM(1);
    ");

    /// Macros expand to more tokens, or nest deeper, than the limit that the message names. The usual cause is a chain
    /// of macros, each of which uses the next several times.
    MACRO_EXPANSION_LIMIT = Compiler(15502), Error,
        Example::generated("a macro that doubles another, forty times over", doubling_macros);

    /// `##` must give one token, but its two sides do not make one. Often it is not needed, as before a `.` or an
    /// operator.
    PASTE_NOT_ONE_TOKEN = Compiler(15503), Warning, Example::new(r"
        #define NEGATED(value) - ## value
        static int depth = NEGATED(1);
    ");

    /// `#pragma` needs a name after it, such as `once` or `warning`.
    MISSING_PRAGMA = Compiler(15600), Error, Example::new(r"
        #pragma
    ");

    /// Slang does not know this `#pragma`, and ignores it. For matrix order, use `row_major` or `column_major`, or the
    /// compiler's flags.
    UNKNOWN_PRAGMA = Compiler(15601), Warning, Example::new(r"
        #pragma pack_matrix(row_major)
    ");

    /// `#pragma warning(pop)` restores what a `push` saved, and there is none before it.
    POP_WITHOUT_PUSH = Compiler(15611), Warning, Example::new(r"
        #pragma warning(pop)
    ");

    /// `#pragma warning(push)` has no `pop`, so the changes after it hold to the end of the file.
    PUSH_WITHOUT_POP = Compiler(15612), Warning, Example::new(r"
        #pragma warning(push)
    ");

    /// The actions of `#pragma warning` are `disable`, `default`, `error`, `once`, `suppress`, `push` and `pop`.
    UNKNOWN_WARNING_ACTION = Compiler(15613), Warning, Example::new(r"
        #pragma warning(ignore : 30081)
    ");

    /// The preprocessor reached an `#error`, whose text says what the author wants. Often that is a macro, which `-D`
    /// or `[macros]` in the settings can define.
    ERROR_DIRECTIVE = Compiler(15900), Error, Example::new(r"
        #ifndef TILE_SIZE
        #error define TILE_SIZE
        #endif
    ");

    /// The preprocessor reached a `#warning`, whose text is the author's.
    WARNING_DIRECTIVE = Compiler(15901), Warning, Example::new(r"
        #warning this header will go away
    ");
}

fn doubling_macros() -> Vec<u8> {
    let macros: String = (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    format!("#define M0\n{macros}M40\n").into_bytes()
}
