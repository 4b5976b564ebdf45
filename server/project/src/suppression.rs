//! Comments that silence findings: `// slang-analyzer: ignore[CODE, …]` and `// slang-analyzer: ignore-file[CODE, …]`.

use std::ops::Range;

use portability::Code;
use syntax::TextRange;

use crate::source::Lines;

const MARKER: &str = "slang-analyzer:";

pub(crate) struct Suppressions<'a>(Vec<Suppression<'a>>);

struct Suppression<'a> {
    bytes: Range<usize>,
    /// Separated by commas. None for every code.
    codes: Option<&'a str>,
}

impl<'a> Suppressions<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut markers = memchr::memmem::find_iter(text.as_bytes(), MARKER).peekable();
        if markers.peek().is_none() {
            return Suppressions(Vec::new());
        }
        let lines = Lines::new(text);
        Suppressions(markers.filter_map(|offset| parse(&lines, offset)).collect())
    }

    pub(crate) fn covers(&self, code: Code, range: TextRange) -> bool {
        self.0.iter().any(|Suppression { bytes, codes }| {
            bytes.contains(&range.start().into())
                && codes.is_none_or(|codes| codes.split(',').any(|name| code.is_named(name.trim())))
        })
    }
}

fn parse<'a>(lines: &Lines<'a>, offset: usize) -> Option<Suppression<'a>> {
    let line = lines.line_of(offset);
    let (before, after) = lines.line(line).split_at(offset - lines.start(line));
    let code = ["//", "/*", "#"].iter().find_map(|opener| before.trim_end().strip_suffix(opener))?;
    let is_in_string = code.matches('"').count() % 2 == 1;
    if is_in_string {
        return None;
    }
    let command = after[MARKER.len()..].trim_start().strip_prefix("ignore")?;

    let (bytes, rest) = match command.strip_prefix("-file") {
        Some(rest) => (0..usize::MAX, rest),
        None if code.trim().is_empty() => (lines.start(line)..lines.start(declaration_line(lines, line) + 1), command),
        None => (lines.start(line)..lines.start(line + 1), command),
    };
    let codes = match rest.trim_start().strip_prefix('[') {
        Some(listed) => Some(listed.split_once(']')?.0),
        None if rest.is_empty() || rest.starts_with([' ', '*']) => None,
        None => return None,
    };
    Some(Suppression { bytes, codes })
}

/// The line that a comment on a line of its own speaks of: the next, past other comments and attributes.
fn declaration_line(lines: &Lines<'_>, comment: usize) -> usize {
    let leads_up = |line: &str| line.starts_with("//") || (line.starts_with('[') && line.ends_with(']'));
    (comment + 1..).find(|&line| !leads_up(lines.line(line).trim())).unwrap_or(comment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_covers_its_line_the_next_or_the_file() {
        let covers = |text: &str| {
            let at = TextRange::empty((text.find('@').unwrap() as u32).into());
            Suppressions::new(text).covers(portability::codes::UNAVAILABLE_ON_TARGET, at)
        };
        assert!(covers("@ // slang-analyzer: ignore[E30015, E36107] because"));
        assert!(covers("// slang-analyzer: ignore\r\n[shader(\"compute\")]\r\n@"));
        assert!(covers("@\n/* slang-analyzer: ignore-file[36107] */"));
        assert!(!covers("@ // slang-analyzer: ignore[E30015]"));
        assert!(!covers("a; // slang-analyzer: ignore\n@"));
        assert!(!covers("// slang-analyzer: ignore\na;\n@"));
        assert!(!covers("@ // slang-analyzer: ignored"));
        assert!(!covers("@ \"// slang-analyzer: ignore \""));
    }
}
