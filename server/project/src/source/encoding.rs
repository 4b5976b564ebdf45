//! Between a file's bytes and its text.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// How a file was saved, so that it can be saved the same way again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    charset: &'static encoding_rs::Encoding,
    mark_len: usize,
    /// Some bytes were no text, and became U+FFFD.
    pub is_lossy: bool,
}

/// Reads what slangc reads: UTF-8 and UTF-16, with or without a byte order mark.
pub fn decode(bytes: &[u8]) -> (std::borrow::Cow<'_, str>, Encoding) {
    let (charset, mark_len) = encoding_rs::Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..0x80, 0, ..] => (UTF_16LE, 0),
        [0, 1..0x80, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let (text, is_lossy) = charset.decode_without_bom_handling(&bytes[mark_len..]);
    let text = if is_lossy && charset == UTF_8 { repaired(&bytes[mark_len..]).into() } else { text };
    (text, Encoding { charset, mark_len, is_lossy })
}

/// slangc objects only to a sequence that begins and breaks off. A byte that begins none, such as a Windows-1252
/// dash, passes in a comment, so it does not become U+FFFD.
fn repaired(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        let is_literal = text.ends_with('\'');
        text.extend(
            chunk
                .invalid()
                .first()
                .map(|first| if *first < 0xC0 && !is_literal { '?' } else { char::REPLACEMENT_CHARACTER }),
        );
    }
    text
}

/// `text` in the encoding of `old`. None if that would lose bytes of `old` that are no text.
pub(crate) fn reencode(old: &[u8], text: &str) -> Option<Vec<u8>> {
    let (old_text, encoding) = decode(old);
    if !encoding.is_lossy {
        return Some(encoding.encode(text));
    }
    let visible = |text: &str| text.replace(|character: char| character.is_ascii_whitespace(), "");
    if encoding.charset != UTF_8 || visible(&old_text) != visible(text) {
        return None;
    }
    // Only white space differs, so the other characters pair up with the bytes that they were read from.
    let (mark, body) = old.split_at(encoding.mark_len);
    let mut originals = Vec::new();
    for chunk in body.utf8_chunks() {
        let valid = chunk.valid();
        originals.extend(valid.matches(|character: char| !character.is_ascii_whitespace()).map(str::as_bytes));
        if !chunk.invalid().is_empty() {
            originals.push(chunk.invalid());
        }
    }
    let mut originals = originals.into_iter();
    let mut bytes = mark.to_vec();
    for character in text.chars() {
        if character.is_ascii_whitespace() {
            bytes.push(character as u8);
        } else {
            bytes.extend(originals.next()?);
        }
    }
    Some(bytes)
}

impl Encoding {
    pub const PLAIN: Encoding = Encoding { charset: &encoding_rs::UTF_8_INIT, mark_len: 0, is_lossy: false };

    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = if self.mark_len > 0 { format!("\u{feff}{text}") } else { text.to_owned() };
        if self.charset == UTF_8 {
            return text.into_bytes();
        }
        let to_bytes = if self.charset == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        text.encode_utf16().flat_map(to_bytes).collect()
    }

    /// Where in the file the text after `before` starts.
    pub fn offset_after(self, before: &str) -> usize {
        self.mark_len + if self.charset == UTF_8 { before.len() } else { 2 * before.encode_utf16().count() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_that_are_no_text_survive_a_change_of_white_space_alone() {
        let old = b"x;// caf\xe9 \x96 ? \xc3\xa9\r\n";
        let text = decode(old).0;
        assert_eq!(reencode(old, &text.replace("x;", "  x; ")).unwrap(), b"  x; // caf\xe9 \x96 ? \xc3\xa9\r\n");
        assert_eq!(reencode(old, &text.replace('x', "y")), None);
    }

    #[test]
    fn every_encoding_survives_a_round_trip() {
        let saved: [&[u8]; 6] = [
            b"a\xc3\xa9;",
            b"\xef\xbb\xbfa\xc3\xa9;",
            b"\xff\xfea\0\xe9\0;\0",
            b"\xfe\xff\0a\0\xe9\0;",
            b"a\0\xe9\0;\0",
            b"\0a\0\xe9\0;",
        ];
        for bytes in saved {
            let (text, encoding) = decode(bytes);
            assert_eq!((&*text, encoding.is_lossy), ("aé;", false));
            assert_eq!(encoding.encode(&text), bytes);
            assert_eq!(encoding.offset_after(&text), bytes.len());
        }
    }
}
