//! New statements and names, laid out as those around them are.

use itertools::Itertools;
use semantics::ir::LocalKind;
use syntax::{Location, Name, TextRange, TextSize};

use semantics::ir::NodeId;

use super::body::Body;
use crate::finding::Edit;
use crate::fixes::source::Written;

/// Whether most of a file's lines that start with one of these words, or all of them if there are none, keep their
/// opening brace rather than leave it to the next line.
pub(crate) fn attaches_braces(text: &str, keywords: &[&str]) -> bool {
    let mut lead = 0;
    for (line, next) in text.lines().map(str::trim).tuple_windows() {
        let vote = i32::from(line.len() > 1 && line.ends_with('{')) - i32::from(next == "{");
        let first_word = || line.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
        if vote != 0 && (keywords.is_empty() || keywords.contains(&first_word())) {
            lead += vote;
        }
    }
    lead > 0
}

/// Moves each opening brace that has a line to itself to the end of the line before.
pub(crate) fn with_attached_braces(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        match lines.last_mut() {
            Some(last) if line.trim() == "{" => last.push_str(" {"),
            _ => lines.push(line.to_owned()),
        }
    }
    lines.join("\n")
}

/// Text whose later lines were indented by `from`, with those indented by `to`.
pub(super) fn reindented(text: &str, from: &str, to: &str) -> String {
    let mut lines = text.split_inclusive('\n');
    let mut result = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        match line.strip_prefix(from) {
            Some(rest) if !line.trim().is_empty() => result.extend([to, rest]),
            _ => result.push_str(line),
        }
    }
    result
}

/// The text of `whole` once the edits within it are made. They are in order.
pub(super) fn spliced(whole: Written<'_>, edits: &[Edit]) -> String {
    let mut text = whole.text().to_owned();
    for edit in edits.iter().rev() {
        let range = edit.location.range - whole.location.range.start();
        text.replace_range(std::ops::Range::<usize>::from(range), &edit.text);
    }
    text
}

pub(super) fn starts_line(written: Written<'_>) -> bool {
    written.before().trim().is_empty()
}

/// What separates a statement from one that is put before or after it.
pub(super) fn separator(statement: Written<'_>) -> String {
    if starts_line(statement) { format!("{}{}", statement.line_end(), statement.indentation()) } else { " ".to_owned() }
}

/// Puts several statements in the place of one, with braces unless that stands in a block.
pub(super) fn as_steps(body: &Body<'_>, node: NodeId, steps: &[String]) -> Option<Edit> {
    let statement = body.statement(node)?;
    Some(statement.edit(match body.is_in_block(node) {
        true => steps.join(&separator(statement)),
        false => format!("{{ {} }}", steps.join(" ")),
    }))
}

impl<'db> Body<'db> {
    /// A statement with the `//` comments directly above it.
    pub(super) fn with_leading_comments(&self, statement: Written<'db>) -> Written<'db> {
        if !starts_line(statement) {
            return statement;
        }
        let Location { file, range } = statement.location;
        let mut start = usize::from(range.start());
        let mut line_start = start - statement.before().len();
        for line in self.db.text(file)[..line_start].split_inclusive('\n').rev() {
            let comment = line.trim_start();
            if !comment.starts_with("//") {
                break;
            }
            start = line_start - comment.len();
            line_start -= line.len();
        }
        Written::of(self.db, Location { file, range: TextRange::new(TextSize::new(start as u32), range.end()) })
    }

    /// Removes a statement, and its lines if it has them to itself.
    pub(super) fn remove(&self, statement: Written<'db>) -> Edit {
        let is_alone = starts_line(statement) && statement.after().trim().is_empty();
        if is_alone { statement.whole_lines() } else { statement }.edit("")
    }

    /// A block in the place of `statements`, which it holds.
    pub(super) fn wrapped(&self, header: &str, statements: Written<'db>) -> String {
        let (outer, line_end, text) = (statements.indentation(), statements.line_end(), statements.text());
        if !starts_line(statements) && !text.contains("//") {
            return format!("{header} {{ {text} }}");
        }
        let is_attached = attaches_braces(self.db.text(statements.location.file), &["if", "for", "while"]);
        let gap = if is_attached { " ".to_owned() } else { format!("{line_end}{outer}") };
        let indent = if outer.starts_with('\t') { "\t" } else { statements.indent() };
        format!("{header}{gap}{{{line_end}{outer}{indent}{}{line_end}{outer}}}", reindented(text, "", indent))
    }

    /// A name of these lower-case words that means nothing yet in the function.
    pub(super) fn fresh_name(&self, words: &[&str]) -> String {
        let names =
            self.ir.locals.iter().filter(|local| local.kind != LocalKind::Alias).map(|local| local.name.as_str());
        let is_snake = |name: &&str| name.contains('_') && !name.contains(char::is_uppercase);
        let is_camel = |name: &&str| name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase);
        let stem = if names.clone().filter(is_snake).count() > names.clone().filter(is_camel).count() {
            words.join("_")
        } else {
            words
                .iter()
                .take(1)
                .map(|word| word.to_string())
                .chain(words.iter().skip(1).map(|word| capitalised(word)))
                .collect()
        };
        let is_free = |name: &String| {
            names.clone().all(|own| own != name.as_str())
                && self.spellings(name).next().is_none()
                && self.scope.lookup(Name::new(name)).is_empty()
                && self.unit.macros.iter().all(|it| it.name != name.as_str())
        };
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or(stem)
    }
}

pub(super) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The words of a name, in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = '_';
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push('_');
        }
        spaced.extend(letter.to_lowercase());
        previous = letter;
    }
    spaced.split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
