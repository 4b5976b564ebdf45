//! The text and comments of a built-in module. They come from the user's compiler, and are never embedded.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Manual {
    /// A plain name that ends in `.slang`, and differs between releases.
    pub file_name: String,
    pub text: Arc<str>,
    /// One for each item of the index that was made from the same text.
    pub entries: Vec<ManualEntry>,
}

#[derive(Serialize, Deserialize)]
pub struct ManualEntry {
    /// The bounds of its name in the text.
    pub name: (u32, u32),
    pub comment: Option<String>,
}
