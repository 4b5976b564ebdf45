//! How well a name matches what the user has typed.

/// Lower is better. None unless the typed letters occur in order, in either case, the first at the start of a word.
pub(crate) fn rank(typed: &str, name: &str) -> Option<u8> {
    if name.starts_with(typed) {
        return Some(u8::from(name.len() != typed.len() && !typed.is_empty()));
    }
    let first = typed.chars().next()?;
    let (start, _) = initials(name).find(|(_, letter)| letter.eq_ignore_ascii_case(&first))?;
    if name.get(start..start + typed.len()).is_some_and(|run| run.eq_ignore_ascii_case(typed)) {
        return Some(if start == 0 { 2 } else { 3 });
    }
    let is_abbreviation = occurs_in(typed, initials(name).map(|(_, letter)| letter));
    occurs_in(typed, name[start..].chars()).then_some(if is_abbreviation { 4 } else { 5 })
}

fn initials(name: &str) -> impl Iterator<Item = (usize, char)> {
    let pairs = std::iter::once('_').chain(name.chars()).zip(name.char_indices());
    pairs.filter(|(before, (_, letter))| !before.is_alphabetic() || letter.is_uppercase()).map(|(_, initial)| initial)
}

fn occurs_in(typed: &str, mut letters: impl Iterator<Item = char>) -> bool {
    typed.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}
