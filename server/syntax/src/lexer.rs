//! Splits text into tokens: all of them, which cover every byte, or only those that the preprocessor reads.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;
use text_size::{TextRange, TextSize};

use crate::source::Fault;
use crate::token::{Flags, PUNCTUATION_NAMES};
use crate::word::Word;
use crate::{Name, RawToken, Recent, TokenKind, codes};

const BYTE_ORDER_MARK: &str = "\u{feff}";

thread_local! {
    /// Short words. Each has its letters beside it, since reading those of a name would miss the processor's cache.
    static RECENT: Recent<([u64; 2], Name, Word)> = const { Recent::new() };
}

/// A file's text, which is split when its tokens are first asked for.
#[derive(Debug)]
pub struct Lexed {
    text: Arc<str>,
    all: OnceLock<Vec<RawToken>>,
    /// Nearly half of all tokens are blanks and comments, which a check never reads.
    significant: OnceLock<Arc<Scan>>,
    was_scanned: AtomicBool,
}

#[derive(Debug)]
pub(crate) struct Scan {
    pub(crate) tokens: Vec<RawToken>,
    /// Skipped code is crossed by these.
    pub(crate) directives: Vec<Directive>,
    /// By the start of the token, in order.
    faults: Vec<(TextSize, Fault)>,
}

/// A `#` that starts a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directive {
    pub(crate) token: usize,
    pub(crate) line_start: TextSize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trivia {
    Kept,
    Skipped,
}

impl Lexed {
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// With the blanks and comments.
    pub fn tokens(&self) -> &[RawToken] {
        self.all.get_or_init(|| scan(&self.text, Trivia::Kept).compacted().tokens)
    }

    /// With no blanks or comments, and only those line ends that close a directive.
    ///
    /// Most files are preprocessed once, so the tokens are kept only when they are asked for again.
    pub(crate) fn significant(&self) -> Arc<Scan> {
        if self.was_scanned.swap(true, Ordering::Relaxed) {
            self.significant.get_or_init(|| Arc::new(scan(&self.text, Trivia::Skipped).compacted())).clone()
        } else {
            Arc::new(scan(&self.text, Trivia::Skipped))
        }
    }
}

impl Scan {
    pub(crate) fn fault_at(&self, start: TextSize) -> Option<&Fault> {
        let index = self.faults.binary_search_by_key(&start, |(start, _)| *start).ok()?;
        Some(&self.faults[index].1)
    }

    fn compacted(mut self) -> Scan {
        crate::compact(&mut self.tokens);
        self
    }
}

impl PartialEq for Lexed {
    fn eq(&self, other: &Lexed) -> bool {
        self.text == other.text
    }
}

impl Eq for Lexed {}

pub fn lex(text: Arc<str>) -> Lexed {
    Lexed { text, all: OnceLock::new(), significant: OnceLock::new(), was_scanned: AtomicBool::new(false) }
}

fn scan(text: &str, trivia: Trivia) -> Scan {
    let mut lexer = Lexer { text, position: 0, continuation_end: 0, fault: None };
    let (punctuation, empty) = (PUNCTUATION_NAMES.as_slice(), Name::default());
    let mut tokens = Vec::with_capacity(text.len() / if trivia == Trivia::Kept { 2 } else { 3 });
    let (mut directives, mut faults) = (Vec::new(), Vec::new());
    let mut flags = Flags::STARTS_LINE | Flags::AFTER_SPACE;
    let (mut indent, mut line_start, mut is_in_directive) = (0, TextSize::new(0), false);
    while let Some(&first) = text.as_bytes().get(lexer.position) {
        // The commonest token of all.
        if first == b' ' && trivia == Trivia::Skipped && !flags.contains(Flags::STARTS_LINE) {
            flags |= Flags::AFTER_SPACE;
            lexer.position += 1;
            continue;
        }
        let start = lexer.position;
        let kind = lexer.token(first);
        let range = TextRange::at(TextSize::new(start as u32), TextSize::new((lexer.position - start) as u32));
        let mut token = RawToken { kind, range, text: empty, word: Word::Plain, flags, indent };
        match kind {
            TokenKind::Newline => {
                (flags, indent, line_start) = (Flags::STARTS_LINE | Flags::AFTER_SPACE, 0, range.end());
                if !std::mem::take(&mut is_in_directive) && trivia == Trivia::Skipped {
                    continue;
                }
            }
            TokenKind::Space | TokenKind::LineComment | TokenKind::BlockComment => {
                if kind == TokenKind::Space && flags.contains(Flags::STARTS_LINE) {
                    indent = indent.saturating_add(columns(&text.as_bytes()[start..lexer.position]));
                }
                if first != b'\\' {
                    flags |= Flags::AFTER_SPACE;
                }
                if trivia == Trivia::Skipped {
                    continue;
                }
            }
            _ if (kind as usize) < punctuation.len() => {
                token.text = punctuation[kind as usize];
                if kind == TokenKind::Greater && matches!(lexer.peek(), b'>' | b'=') {
                    token.flags |= Flags::JOINT;
                } else if kind == TokenKind::Hash && flags.contains(Flags::STARTS_LINE) {
                    directives.push(Directive { token: tokens.len(), line_start });
                    is_in_directive = true;
                }
                flags = Flags::empty();
            }
            _ => {
                let spelling = &text.as_bytes()[start..lexer.position];
                (token.text, token.word) = if lexer.continuation_end > start {
                    intern(&without_continuations(&text[range]))
                } else if kind != TokenKind::Identifier && spelling.len() > 4 {
                    // Long numbers seldom repeat, and a table of weights has a million.
                    (Name::new(&text[range]), Word::Plain)
                } else {
                    intern_word(text, range)
                };
                if lexer.fault.is_some() {
                    token.flags |= Flags::FAULTY;
                    faults.extend(lexer.fault.take().map(|fault| (range.start(), fault)));
                }
                flags = Flags::empty();
            }
        }
        tokens.push(token);
    }
    Scan { tokens, directives, faults }
}

fn columns(blanks: &[u8]) -> u8 {
    if blanks == BYTE_ORDER_MARK.as_bytes() {
        return 0;
    }
    blanks.iter().fold(0, |columns: u8, byte| columns.saturating_add(if *byte == b'\t' { 4 } else { 1 }))
}

/// A word of up to 15 bytes fits in one number with its length, and is looked for among the recent ones by that.
fn intern_word(text: &str, range: TextRange) -> (Name, Word) {
    let (rest, length) = (&text.as_bytes()[range.start().into()..], u32::from(range.len()));
    let (Some(&window), 1..16) = (rest.first_chunk(), length) else { return intern(&text[range]) };
    // The shift drops the text after the word, and leaves the lowest byte free for the length.
    let letters = u128::from_le_bytes(window) << (128 - 8 * length) | u128::from(length);
    let key = [letters as u64, (letters >> 64) as u64];
    let look_up = || {
        let (name, word) = intern(&text[range]);
        (key, name, word)
    };
    let hash = FxBuildHasher.hash_one(letters.swap_bytes());
    let (_, name, word) = RECENT.with(|recent| recent.get(hash, |(known, ..)| known == key, look_up));
    (name, word)
}

fn intern(text: &str) -> (Name, Word) {
    (Name::new(text), Word::of(text))
}

fn without_continuations(text: &str) -> String {
    text.replace("\\\r\n", "").replace("\\\n", "").replace("\\\r", "")
}

fn is_identifier_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

struct Lexer<'a> {
    text: &'a str,
    position: usize,
    /// Of the last backslash and line end that a token has spanned.
    continuation_end: usize,
    fault: Option<Fault>,
}

impl Lexer<'_> {
    /// Zero past the end.
    fn byte(&self, position: usize) -> u8 {
        self.text.as_bytes().get(position).copied().unwrap_or(0)
    }

    fn past_continuations(&self, mut position: usize) -> usize {
        while self.byte(position) == b'\\' {
            position += match (self.byte(position + 1), self.byte(position + 2)) {
                (b'\r', b'\n') => 3,
                (b'\r' | b'\n', _) => 2,
                _ => break,
            };
        }
        position
    }

    fn peek(&self) -> u8 {
        match self.byte(self.position) {
            b'\\' => self.byte(self.past_continuations(self.position)),
            plain => plain,
        }
    }

    fn peek_second(&self) -> u8 {
        self.byte(self.past_continuations(self.past_continuations(self.position) + 1))
    }

    fn bump(&mut self) -> Option<u8> {
        let next = self.past_continuations(self.position);
        if next != self.position {
            self.continuation_end = next;
        }
        self.position = self.text.len().min(next + 1);
        self.text.as_bytes().get(next).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.peek() == byte && self.bump().is_some()
    }

    /// It knows nothing of line continuations.
    fn skip_while(&mut self, accepts: impl Fn(u8) -> bool) {
        let (bytes, mut end) = (self.text.as_bytes(), self.position);
        while end < bytes.len() && accepts(bytes[end]) {
            end += 1;
        }
        self.position = end;
    }

    fn eat_while(&mut self, accepts: impl Fn(u8) -> bool) {
        loop {
            self.skip_while(|byte| byte != b'\\' && accepts(byte));
            if self.byte(self.position) != b'\\' || !accepts(self.peek()) || self.bump().is_none() {
                return;
            }
        }
    }

    /// The first kind whose byte follows, or else `alone`.
    fn longest(&mut self, alone: TokenKind, longer: &[(u8, TokenKind)]) -> TokenKind {
        longer.iter().find(|(byte, _)| self.eat(*byte)).map_or(alone, |(_, kind)| *kind)
    }

    fn token(&mut self, first: u8) -> TokenKind {
        use TokenKind::*;
        let start = self.position;
        self.position += 1;
        match first {
            b' ' | b'\t' => {
                self.skip_while(|byte| matches!(byte, b' ' | b'\t'));
                Space
            }
            b'\n' => Newline,
            b'\r' => {
                self.position += usize::from(self.byte(self.position) == b'\n');
                Newline
            }
            b'\\' if self.past_continuations(start) != start => {
                self.position = self.past_continuations(start);
                if self.position < self.text.len() {
                    return Space;
                }
                self.fault =
                    Some(Fault::error(codes::BACKSLASH_AT_END, "this backslash continues the line, but the file ends"));
                Invalid
            }
            0xef if start == 0 && self.text.starts_with(BYTE_ORDER_MARK) => {
                self.position = BYTE_ORDER_MARK.len();
                Space
            }
            b'R' if self.eat(b'"') => self.raw_string(),
            b'0'..=b'9' => self.number(first),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => {
                self.skip_while(is_identifier_byte);
                if self.byte(self.position) == b'\\' {
                    self.eat_while(is_identifier_byte);
                }
                Identifier
            }
            b'"' => self.quoted(first, String),
            b'\'' => self.quoted(first, Character),
            b'.' if self.peek().is_ascii_digit() => self.number(first),
            b'.' if self.eat(b'.') => self.longest(DotDot, &[(b'.', Ellipsis)]),
            b'.' => Dot,
            b'/' if self.eat(b'/') => {
                let rest = &self.text.as_bytes()[self.position..];
                self.position += memchr::memchr3(b'\r', b'\n', b'\\', rest).unwrap_or(rest.len());
                self.eat_while(|byte| !matches!(byte, b'\r' | b'\n'));
                LineComment
            }
            b'/' if self.eat(b'*') => {
                let rest = &self.text.as_bytes()[self.position..];
                self.position += memchr::memmem::find(rest, b"*/").map_or(rest.len(), |end| end + 2);
                BlockComment
            }
            b'/' => self.longest(Slash, &[(b'=', SlashEqual)]),
            b'+' => self.longest(Plus, &[(b'+', PlusPlus), (b'=', PlusEqual)]),
            b'-' => self.longest(Minus, &[(b'-', MinusMinus), (b'=', MinusEqual), (b'>', Arrow)]),
            b'*' => self.longest(Star, &[(b'=', StarEqual)]),
            b'%' => self.longest(Percent, &[(b'=', PercentEqual)]),
            b'&' => self.longest(Amp, &[(b'&', AmpAmp), (b'=', AmpEqual)]),
            b'|' => self.longest(Pipe, &[(b'|', PipePipe), (b'=', PipeEqual)]),
            b'^' => self.longest(Caret, &[(b'=', CaretEqual)]),
            b'<' if self.eat(b'<') => self.longest(LessLess, &[(b'=', LessLessEqual)]),
            b'<' => self.longest(Less, &[(b'=', LessEqual)]),
            b'=' => self.longest(Equal, &[(b'=', EqualEqual), (b'>', FatArrow)]),
            b'!' => self.longest(Bang, &[(b'=', BangEqual)]),
            b'#' => self.longest(Hash, &[(b'#', HashHash)]),
            b':' => self.longest(Colon, &[(b':', ColonColon)]),
            b'$' => self.longest(Dollar, &[(b'$', DollarDollar)]),
            b'>' => Greater,
            b'~' => Tilde,
            b';' => Semicolon,
            b',' => Comma,
            b'?' => Question,
            b'@' => At,
            b'(' => OpenParen,
            b')' => CloseParen,
            b'[' => OpenBracket,
            b']' => CloseBracket,
            b'{' => OpenBrace,
            b'}' => CloseBrace,
            _ => {
                let character = char::from(first).escape_default();
                self.fault = Some(Fault::error(
                    codes::STRAY_CHARACTER,
                    format!("the character '{character}' cannot appear here"),
                ));
                Invalid
            }
        }
    }

    fn number(&mut self, first: u8) -> TokenKind {
        let radix = match (first, self.peek()) {
            (b'0', b'x' | b'X') => 16,
            (b'0', b'b' | b'B') => 2,
            (b'0', b'0'..=b'9') => 8,
            _ => 10,
        };
        match radix {
            2 | 16 => _ = self.bump(),
            8 => self.fault = Some(Fault::warning(codes::OCTAL_LITERAL, "a leading zero makes this number octal")),
            _ => {}
        }
        let mut is_float = first == b'.';
        self.digits(radix);
        // `1.xxx` and `1.rrr` are swizzles of an integer.
        if !is_float && self.peek() == b'.' && !matches!(self.peek_second(), b'x' | b'r') {
            is_float = true;
            self.bump();
            self.digits(radix);
        }
        if self.text[self.position..].starts_with("#INF") {
            is_float = true;
            self.position += "#INF".len();
        } else if matches!((radix, self.peek()), (10, b'e' | b'E') | (16, b'p' | b'P')) {
            is_float = true;
            self.bump();
            _ = self.eat(b'+') || self.eat(b'-');
        }
        self.eat_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_float { TokenKind::Float } else { TokenKind::Integer }
    }

    fn digits(&mut self, radix: u32) {
        while let Some(digit) = char::from(self.peek()).to_digit(radix.max(10)) {
            if digit >= radix {
                self.fault =
                    Some(Fault::error(codes::DIGIT_OUTSIDE_BASE, format!("{digit} is not a digit in base {radix}")));
            }
            self.bump();
        }
    }

    fn quoted(&mut self, quote: u8, kind: TokenKind) -> TokenKind {
        loop {
            if matches!(self.peek(), b'\r' | b'\n') {
                self.fault = Some(Fault::error(codes::LINE_ENDS_IN_LITERAL, "the line ends before the closing quote"));
                return kind;
            }
            match self.bump() {
                None => return self.unterminated(kind),
                Some(b'\\') => _ = self.eat(quote) || self.eat(b'\\'),
                Some(byte) if byte == quote => return kind,
                Some(_) => {}
            }
        }
    }

    fn raw_string(&mut self) -> TokenKind {
        let rest = &self.text[self.position..];
        let delimiter = &rest[..rest.find(['(', '"']).unwrap_or(rest.len())];
        if rest[delimiter.len()..].starts_with('"') {
            self.fault = Some(Fault::error(
                codes::MALFORMED_RAW_STRING,
                "a raw string needs parentheses inside its quotes: R\"(text)\"",
            ));
            self.position += delimiter.len() + 1;
            return TokenKind::String;
        }
        let closer = format!("){delimiter}\"");
        let Some(end) = rest.find(&closer) else { return self.unterminated(TokenKind::String) };
        self.position += end + closer.len();
        TokenKind::String
    }

    fn unterminated(&mut self, kind: TokenKind) -> TokenKind {
        self.position = self.text.len();
        self.fault = Some(Fault::error(codes::FILE_ENDS_IN_LITERAL, "the file ends before the closing quote"));
        kind
    }
}
