//! Mutations that mostly keep the syntax, because a body with a syntax error is hardly checked.

use fastrand::Rng;

/// Replaces one word or line of the text with another of its own.
pub(crate) fn transplant(text: &str, random: &mut Rng) -> Option<String> {
    let pieces: Vec<&str> = match random.bool() {
        true => text.lines().collect(),
        false => {
            text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|it| !it.is_empty()).collect()
        }
    };
    let (old, new) = (*random.choice(&pieces)?, *random.choice(&pieces)?);
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    Some(format!("{}{new}{}", &text[..start], &text[start + old.len()..]))
}
