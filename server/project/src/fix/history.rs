//! From a place in the mended text back to where it came from.

use edits::Splices;
use portability::Edit;
use rustc_hash::FxHashMap;
use syntax::{FileId, Location, TextRange, TextSize};

#[derive(Default)]
pub(super) struct History(FxHashMap<FileId, Vec<Round>>);

/// What one round did to one file.
struct Round {
    splices: Splices,
    /// The title of each edit's fix, by where the edit started.
    titles: FxHashMap<TextSize, String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Origin<'a> {
    Saved(TextSize),
    /// The fix of this title.
    WrittenBy(&'a str),
}

impl History {
    /// Returns `text` with the edits made. Each comes with the title of its fix.
    pub(super) fn apply(&mut self, file: FileId, text: &str, edits: &[(Edit, &String)]) -> String {
        let (result, splices) = Splices::make(text, edits.iter().map(|(edit, _)| edit));
        let titles = edits.iter().map(|(edit, title)| (edit.location.range.start(), title.to_string())).collect();
        self.0.entry(file).or_default().push(Round { splices, titles });
        result
    }

    /// Of the place's start.
    pub(super) fn origin(&self, location: Location) -> Origin<'_> {
        let mut offset = location.range.start();
        for round in self.0.get(&location.file).into_iter().flatten().rev() {
            let place = round.splices.place(location.file, offset);
            if place.is_edited {
                return Origin::WrittenBy(&round.titles[&place.offset]);
            }
            offset = place.offset;
        }
        Origin::Saved(offset)
    }

    /// The same edit, of the saved text.
    pub(super) fn in_original(&self, edit: &Edit) -> Option<Edit> {
        let Origin::Saved(start) = self.origin(edit.location) else { return None };
        let range = TextRange::at(start, edit.location.range.len());
        Some(Edit { location: Location { range, ..edit.location }, text: edit.text.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_are_traced_through_rounds() {
        let at = |start: u32, end: u32| Location { file: FileId(0), range: TextRange::new(start.into(), end.into()) };
        let edit = |start, end, text: &str| Edit { location: at(start, end), text: text.to_owned() };
        let (first, second) = ("first".to_owned(), "second".to_owned());
        let mut history = History::default();
        let text = history.apply(FileId(0), "a b c d", &[(edit(4, 5, ""), &first), (edit(0, 1, "AAA"), &first)]);
        assert_eq!(history.apply(FileId(0), &text, &[(edit(4, 4, "X"), &second)]), "AAA Xb  d");
        let expected =
            [Origin::WrittenBy("first"), Origin::WrittenBy("second"), Origin::Saved(2.into()), Origin::Saved(6.into())];
        assert_eq!([2, 4, 5, 8].map(|offset| history.origin(at(offset, offset))), expected);
    }
}
