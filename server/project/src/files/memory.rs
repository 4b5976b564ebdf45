//! A file system in memory, for tests.

use std::collections::BTreeMap;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use semantics::fixture::NoFiles;
use semantics::{Contents, FileSystem};

use super::{EntryKind, Metadata, ProjectFiles, Root};
use crate::source::Encoding;

/// It has no links and no ignore files. Installed modules are in `/installed`.
pub(crate) struct MemoryFiles(BTreeMap<Utf8PathBuf, Arc<str>>);

impl MemoryFiles {
    /// Reading a file with this text panics, in place of a bug in the analysis.
    pub(crate) const PANICS: &str = "<panics>";

    /// Each line `//- /path` starts a file.
    pub(crate) fn new(text: &str) -> MemoryFiles {
        let files = text.split("//- ").skip(1).map(|section| section.split_once('\n').expect("a path ends its line"));
        MemoryFiles(files.map(|(path, text)| (path.into(), text.into())).collect())
    }
}

impl FileSystem for MemoryFiles {
    fn read(&self, path: &Utf8Path) -> Contents {
        let Some(text) = self.0.get(path) else { return Contents::Missing };
        assert_ne!(&**text, MemoryFiles::PANICS);
        Contents::Text(text.clone())
    }

    fn canonical(&self, path: &Utf8Path) -> Utf8PathBuf {
        NoFiles.canonical(path)
    }
}

impl ProjectFiles for MemoryFiles {
    fn metadata(&self, path: &Utf8Path) -> Option<Metadata> {
        let (found, text) = self.0.iter().find(|(file, _)| file.starts_with(path))?;
        let kind = if found == path { EntryKind::File } else { EntryKind::Folder };
        Some(Metadata { kind, modified: None, len: text.len() as u64 })
    }

    fn canonical_folder(&self, folder: &Utf8Path) -> Utf8PathBuf {
        self.canonical(folder)
    }

    fn walk(&self, root: &Root) -> Box<dyn Iterator<Item = Result<(Utf8PathBuf, EntryKind), String>>> {
        let mut entries = Vec::new();
        for path in self.0.keys() {
            if path.parent() == Some(&root.folder) || (root.is_recursive && path.starts_with(&root.folder)) {
                entries.push(Ok((path.clone(), EntryKind::File)));
            }
        }
        Box::new(entries.into_iter())
    }

    fn peek(&self, path: &Utf8Path) -> Option<String> {
        self.0.get(path).map(|text| text.to_string())
    }

    fn encoding(&self, _: &Utf8Path) -> Encoding {
        Encoding::PLAIN
    }

    fn libraries(&self, _: &Utf8Path) -> Vec<Utf8PathBuf> {
        vec!["/installed".into()]
    }
}
