//! Between byte offsets, and lines and columns.

/// The lines of a text, which end in LF, CRLF or CR. All numbers count from 0.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    is_ascii: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Lines { text, starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect(), is_ascii: text.is_ascii() }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// The end of the text, for a line past the last.
    pub fn start(&self, line: usize) -> usize {
        self.starts.get(line).copied().unwrap_or(self.text.len())
    }

    /// Without its line end.
    pub fn line(&self, line: usize) -> &'a str {
        self.text[self.start(line)..self.start(line + 1)].trim_end_matches(['\n', '\r'])
    }

    /// The line and column, where a character takes `width` columns.
    pub fn position(&self, offset: usize, width: fn(char) -> usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_of(offset);
        let before = &self.text[self.start(line)..offset];
        (line, if self.is_ascii { before.len() } else { before.chars().map(width).sum() })
    }

    /// The inverse of [`Lines::position`]. A column past the end of its line means that end.
    pub fn offset(&self, line: usize, column: usize, width: fn(char) -> usize) -> usize {
        let mut columns = 0;
        let before = self.line(line).chars().take_while(|&character| {
            columns += width(character);
            columns <= column
        });
        self.start(line) + before.map(char::len_utf8).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_each_line_end_and_clamps() {
        let lines = Lines::new("a\r\n😀b\rc\n");
        assert_eq!([0, 1, 2, 3, 9].map(|line| lines.line(line)), ["a", "😀b", "c", "", ""]);
        assert_eq!(lines.position(7, char::len_utf16), (1, 2));
        assert_eq!(lines.position(99, |_| 1), (3, 0));
        assert_eq!([1, 2, 50].map(|column| lines.offset(1, column, char::len_utf16)), [3, 7, 8]);
    }
}
