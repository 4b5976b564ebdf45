//! What a kind of fault is called, and what is said of it.
//!
//! Each code is declared once, with [`declare_codes!`](crate::declare_codes), in the `codes` module of the lowest
//! crate that reports it. Declarations are constant data, which only `explain`, the reference and the tests read.

use std::fmt;

use crate::Severity;

/// Displays as `E36107` or `incompatible-capability`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Code {
    /// The number under which slangc reports the same fault. One that is relayed from slangc may have no declaration.
    Compiler(u32),
    /// A finding of our own, named in kebab case.
    Rule(&'static str),
}

impl Code {
    /// The compiler's code that a user means by `E41012` or `41012`.
    pub fn parse_compiler(text: &str) -> Option<Code> {
        text.strip_prefix('E').unwrap_or(text).parse().ok().map(Code::Compiler)
    }

    /// Whether a user means this code by `text`: `E41012`, `41012` or a rule's name.
    pub fn is_named(self, text: &str) -> bool {
        match self {
            Code::Compiler(_) => Code::parse_compiler(text) == Some(self),
            Code::Rule(name) => name == text,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Code::Compiler(number) => write!(formatter, "E{number:05}"),
            Code::Rule(name) => formatter.write_str(name),
        }
    }
}

/// The codes of one file of declarations, which make one section of the reference.
#[derive(Debug)]
pub struct Subject {
    /// In kebab case, for `explain`.
    pub name: &'static str,
    pub title: &'static str,
    #[doc(hidden)]
    pub comment: &'static str,
    pub declarations: &'static [Declaration],
}

impl Subject {
    /// What holds for all of its codes, in Markdown. It may be empty.
    pub fn introduction(&self) -> String {
        comment_text(self.comment)
    }
}

#[derive(Debug)]
pub struct Declaration {
    pub code: Code,
    /// The severity of its example. Circumstances, flags and settings may give a finding another.
    pub severity: Severity,
    pub example: Example,
    #[doc(hidden)]
    pub constant: &'static str,
    #[doc(hidden)]
    pub comment: &'static str,
}

impl Declaration {
    /// In kebab case, such as `undefined-name`.
    pub fn name(&self) -> String {
        self.constant.to_ascii_lowercase().replace('_', "-")
    }

    /// In Markdown.
    pub fn explanation(&self) -> String {
        comment_text(self.comment)
    }
}

/// The lines of a doc comment, without the space that follows each `///`.
fn comment_text(comment: &str) -> String {
    let lines: Vec<&str> = comment.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    lines.join("\n")
}

/// Files in which `check` finds a code.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub input: Input,
    /// What `check` is given beside the first file.
    pub flags: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Input {
    /// Each line `//- NAME` starts a file. Text before the first is `main.slang`.
    Text(&'static str),
    /// A `main.slang` that cannot be shown, since it passes a limit or is not text. A phrase describes it.
    Generated { description: &'static str, bytes: fn() -> Vec<u8> },
    /// No input is meant to cause it. This names the test that brings it about in another way.
    ProvokedBy(&'static str),
}

impl Example {
    pub const fn new(text: &'static str) -> Example {
        Example { input: Input::Text(text), flags: "" }
    }

    pub const fn generated(description: &'static str, bytes: fn() -> Vec<u8>) -> Example {
        Example { input: Input::Generated { description, bytes }, flags: "" }
    }

    pub const fn provoked_by(test: &'static str) -> Example {
        Example { input: Input::ProvokedBy(test), flags: "" }
    }

    pub const fn flags(self, flags: &'static str) -> Example {
        Example { flags, ..self }
    }
}

/// Defines a constant for each code, and `SUBJECT`, which lists their declarations. A code that lacks an explanation
/// or an example does not compile, and a test runs each example.
///
/// ```text
/// declare_codes! {
///     /// An introduction, if the subject needs one.
///     subject "names", "Names";
///
///     /// The explanation, in Markdown, for a shader programmer.
///     UNDEFINED_NAME = Compiler(30015), Error, Example::new("int next() { return count + 1; }");
/// }
/// ```
#[macro_export]
macro_rules! declare_codes {
    (
        $(#[doc = $introduction:literal])*
        subject $name:literal, $title:literal;
        $(
            $(#[doc = $explanation:literal])+
            $constant:ident = $kind:ident($id:literal), $severity:ident, $example:expr;
        )*
    ) => {
        $(
            $(#[doc = $explanation])*
            pub const $constant: $crate::Code = $crate::Code::$kind($id);
        )*

        pub(super) const SUBJECT: $crate::Subject = $crate::Subject {
            name: $name,
            title: $title,
            comment: concat!($($introduction, "\n"),*),
            declarations: &[$(
                $crate::Declaration {
                    code: $constant,
                    severity: $crate::Severity::$severity,
                    example: $example,
                    constant: stringify!($constant),
                    comment: concat!($($explanation, "\n"),*),
                }
            ),*],
        };
    };
}
