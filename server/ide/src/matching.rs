//! How well a name matches what the user has typed.

/// Lower is better. None unless the typed letters occur in order, in either case, the first at the start of a word.
pub(crate) fn rank(typed: &str, name: &str) -> Option<u8> {
    if name.starts_with(typed) {
        return Some(u8::from(name.len() != typed.len() && !typed.is_empty()));
    }
    let first = typed.chars().next()?;
    let mut previous = '_';
    let (start, _) = name.char_indices().find(|&(_, letter)| {
        let starts_word = !previous.is_alphabetic() || letter.is_uppercase();
        previous = letter;
        starts_word && letter.eq_ignore_ascii_case(&first)
    })?;
    let mut rest = name[start..].chars();
    typed.chars().all(|wanted| rest.any(|letter| letter.eq_ignore_ascii_case(&wanted))).then(|| {
        let is_run = name.get(start..start + typed.len()).is_some_and(|run| run.eq_ignore_ascii_case(typed));
        match (is_run, start) {
            (true, 0) => 2,
            (true, _) => 3,
            (false, _) => 4,
        }
    })
}
