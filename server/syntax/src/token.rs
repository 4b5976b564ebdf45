//! The tokens of one file.

use std::sync::LazyLock;

use text_size::TextRange;

use crate::Name;
use crate::word::Word;

macro_rules! token_kinds {
    ($($variant:ident $text:literal),* $(,)?) => {
        /// Keywords are contextual, so they are identifiers. `>>`, `>=` and `>>=` are several tokens.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind {
            $($variant,)*
            Identifier,
            Integer,
            Float,
            String,
            Character,
            /// Blanks, a byte order mark, or a backslash that continues the line.
            Space,
            Newline,
            LineComment,
            BlockComment,
            /// A character that the language has no use for.
            Invalid,
            /// What the parser sees past the last token. No list holds one.
            End,
        }

        const PUNCTUATION: &[&str] = &[$($text),*];
    };
}

token_kinds! {
    OpenParen "(", CloseParen ")", OpenBracket "[", CloseBracket "]", OpenBrace "{", CloseBrace "}",
    Semicolon ";", Comma ",", Dot ".", DotDot "..", Ellipsis "...", Colon ":", ColonColon "::", Question "?",
    Arrow "->", FatArrow "=>", At "@", Dollar "$", DollarDollar "$$", Hash "#", HashHash "##",
    Plus "+", Minus "-", Star "*", Slash "/", Percent "%", Bang "!", Tilde "~", Amp "&", Pipe "|", Caret "^",
    PlusPlus "++", MinusMinus "--", AmpAmp "&&", PipePipe "||", Less "<", Greater ">", LessEqual "<=", LessLess "<<",
    EqualEqual "==", BangEqual "!=", Equal "=", PlusEqual "+=", MinusEqual "-=", StarEqual "*=", SlashEqual "/=",
    PercentEqual "%=", AmpEqual "&=", PipeEqual "|=", CaretEqual "^=", LessLessEqual "<<=",
}

/// Indexed by the kind.
pub(crate) static PUNCTUATION_NAMES: LazyLock<Vec<Name>> =
    LazyLock::new(|| PUNCTUATION.iter().map(|text| Name::new(text)).collect());

impl TokenKind {
    /// The spelling of an operator or a punctuation mark.
    pub fn punctuation(self) -> Option<&'static str> {
        PUNCTUATION.get(self as usize).copied()
    }

    pub fn is_comment(self) -> bool {
        matches!(self, TokenKind::LineComment | TokenKind::BlockComment)
    }

    pub fn is_trivia(self) -> bool {
        matches!(self, TokenKind::Space | TokenKind::Newline) || self.is_comment()
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u8 {
        const STARTS_LINE = 1;
        const AFTER_SPACE = 1 << 1;
        /// A `>` that touches a following `>` or `=`.
        const JOINT = 1 << 2;
        /// The lexer recorded a fault, to be reported unless the token is skipped.
        const FAULTY = 1 << 3;
        /// It comes from a macro's replacement, rather than from the file or an argument.
        const REPLACEMENT = 1 << 4;
        /// No file spells it: it was pasted, stringised or predefined.
        const GENERATED = 1 << 5;
        /// It names a macro that was being expanded, so it never expands.
        const INERT = 1 << 6;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawToken {
    pub kind: TokenKind,
    pub range: TextRange,
    /// Without line continuations. Empty for comments and white space.
    pub text: Name,
    pub(crate) word: Word,
    pub(crate) flags: Flags,
    /// The indentation of its line, in columns.
    pub(crate) indent: u8,
}
