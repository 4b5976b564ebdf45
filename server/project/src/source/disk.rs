//! Reading and writing files, and remembering enough to notice that they changed.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::time::SystemTime;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use semantics::Contents;

use super::{Encoding, decode};

const MAX_FILE_MIB: u64 = 64;

/// Differs when a file or a folder's listing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(Option<(SystemTime, u64)>);

impl Stamp {
    pub fn of(path: &Utf8Path) -> Stamp {
        Stamp::new(&fs::metadata(path))
    }

    fn new(metadata: &io::Result<fs::Metadata>) -> Stamp {
        Stamp(metadata.as_ref().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len()))))
    }
}

#[derive(Default)]
pub struct Disk {
    /// Of each path that was read or found missing.
    stamps: DashMap<Utf8PathBuf, Stamp, FxBuildHasher>,
    /// Of the files that are not plain UTF-8.
    encodings: DashMap<Utf8PathBuf, Encoding, FxBuildHasher>,
    canonical_folders: DashMap<Utf8PathBuf, Utf8PathBuf, FxBuildHasher>,
}

impl Disk {
    pub fn read(&self, path: &Utf8Path) -> Contents {
        let metadata = fs::metadata(path);
        self.stamps.insert(path.to_owned(), Stamp::new(&metadata));
        match metadata {
            Ok(metadata) if !metadata.is_dir() => match read_regular(path, &metadata) {
                Ok(bytes) => self.decode(path, &bytes),
                Err(error) => Contents::Unreadable(error.to_string().into()),
            },
            _ => Contents::Missing,
        }
    }

    /// Takes `bytes` as what is saved at `path`.
    pub fn decode(&self, path: &Utf8Path, bytes: &[u8]) -> Contents {
        let (text, encoding) = decode(bytes);
        if encoding == Encoding::PLAIN {
            self.encodings.remove(path);
        } else {
            self.encodings.insert(path.to_owned(), encoding);
        }
        Contents::Text(text.into())
    }

    pub fn encoding(&self, path: &Utf8Path) -> Encoding {
        self.encodings.get(path).map_or(Encoding::PLAIN, |encoding| *encoding)
    }

    /// The files in which some bytes were no text.
    pub fn lossy_files(&self) -> Vec<Utf8PathBuf> {
        self.encodings.iter().filter(|entry| entry.is_lossy).map(|entry| entry.key().clone()).collect()
    }

    /// The paths that changed since they were read, or since the last call.
    pub fn take_changed(&self) -> Vec<Utf8PathBuf> {
        let known: Vec<_> = self.stamps.iter().map(|entry| entry.key().clone()).collect();
        let has_changed = |path: &Utf8PathBuf| {
            let now = Stamp::of(path);
            self.stamps.insert(path.clone(), now) != Some(now)
        };
        known.into_iter().filter(has_changed).collect()
    }

    /// Resolves the links among an absolute path's folders. A link to a file keeps its own name, so that its
    /// imports are sought beside the link, as slangc seeks them.
    pub fn canonical(&self, path: &Utf8Path) -> Utf8PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return self.canonical_folder(path) };
        let path = self.canonical_folder(folder).join(name);
        let ignores_case = cfg!(any(windows, target_os = "macos"));
        if ignores_case && !path.is_symlink() { real_path(&path).unwrap_or(path) } else { path }
    }

    pub fn canonical_folder(&self, folder: &Utf8Path) -> Utf8PathBuf {
        if let Some(known) = self.canonical_folders.get(folder) {
            return known.clone();
        }
        let existing = folder.ancestors().find_map(|ancestor| Some((ancestor, real_path(ancestor)?)));
        let Some((ancestor, mut canonical)) = existing else { return folder.to_owned() };
        for component in folder.components().skip(ancestor.components().count()) {
            match component {
                Utf8Component::ParentDir => drop(canonical.pop()),
                _ => canonical.push(component),
            }
        }
        self.canonical_folders.insert(folder.to_owned(), canonical.clone());
        canonical
    }
}

fn real_path(path: &Utf8Path) -> Option<Utf8PathBuf> {
    dunce::canonicalize(path).ok()?.try_into().ok()
}

pub fn read_bytes(path: &Utf8Path) -> io::Result<Vec<u8>> {
    read_regular(path, &fs::metadata(path)?)
}

/// Looks before it opens, since opening a pipe blocks, and a device may never end.
fn read_regular(path: &Utf8Path, metadata: &fs::Metadata) -> io::Result<Vec<u8>> {
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_MIB << 20 {
        return Err(io::Error::other(format!("it is larger than the limit of {MAX_FILE_MIB} MiB")));
    }
    fs::read(path)
}

/// Replaces a file in one step, and keeps its permissions and the links to it.
pub fn replace_file(path: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let permissions = fs::metadata(&path)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
