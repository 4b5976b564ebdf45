//! Saving several files, all or none.
//!
//! Each is written in place. A new file renamed over the old would part it from its hard links, and lose its owner,
//! access list and extended attributes.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use camino::{Utf8Path, Utf8PathBuf};

use super::FileChange;
use super::protection::{Protection, is_read_only};
use crate::disk::read_bytes;

/// With both lists empty, every file is as it was.
#[derive(Debug)]
pub struct SaveError {
    pub path: Utf8PathBuf,
    pub cause: io::Error,
    /// These could not be put back, and have their new contents.
    pub changed: Vec<Utf8PathBuf>,
    /// These could not be put back, and have neither their old contents nor their new.
    pub damaged: Vec<Utf8PathBuf>,
}

/// Writes nothing unless every file can be written and still has its old contents. A failure after that is undone.
pub fn save(changes: &[FileChange]) -> Result<(), SaveError> {
    save_with(changes, overwrite)
}

fn save_with(
    changes: &[FileChange],
    mut overwrite: impl FnMut(&Utf8Path, &[u8]) -> io::Result<()>,
) -> Result<(), SaveError> {
    let changes: Vec<_> = changes.iter().filter(|change| !change.is_empty()).collect();
    for change in &changes {
        check(change).map_err(|cause| SaveError::new(change, cause))?;
    }
    let mut touched = Vec::new();
    for change in changes {
        // Two paths may lead to one file, which the first has changed by now.
        let result = match read_bytes(&change.path) {
            Ok(current) if current == change.new => Ok(()),
            Ok(current) if current == change.old => {
                touched.push(change);
                overwrite(&change.path, &change.new)
            }
            Ok(_) => Err(stale()),
            Err(cause) => Err(cause),
        };
        if let Err(cause) = result {
            let mut error = SaveError::new(change, cause);
            for change in touched {
                if overwrite(&change.path, &change.old).is_err() {
                    error.note_state_of(change);
                }
            }
            return Err(error);
        }
    }
    Ok(())
}

impl SaveError {
    fn new(change: &FileChange, cause: io::Error) -> SaveError {
        SaveError { path: change.path.clone(), cause, changed: Vec::new(), damaged: Vec::new() }
    }

    fn note_state_of(&mut self, change: &FileChange) {
        match read_bytes(&change.path) {
            Ok(current) if current == change.old => {}
            Ok(current) if current == change.new => self.changed.push(change.path.clone()),
            _ => self.damaged.push(change.path.clone()),
        }
    }
}

fn check(change: &FileChange) -> io::Result<()> {
    if read_bytes(&change.path)? != change.old {
        return Err(stale());
    }
    if is_read_only(&change.path) {
        return Err(io::Error::other(Protection::ReadOnly.to_string()));
    }
    File::options().write(true).open(&change.path)?;
    Ok(())
}

fn stale() -> io::Error {
    io::Error::other("it has changed since it was read")
}

/// The file is never empty on the way, and it grows first, so that a full disk shows before an old byte is lost.
fn overwrite(path: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let old_len = file.seek(SeekFrom::End(0))?;
    let (head, tail) = bytes.split_at(bytes.len().min(old_len as usize));
    file.write_all(tail)?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(bytes.len() as u64)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Files named `a`, `b` and so on, each to be changed from `old` to one of the texts.
    fn prepare(texts: &[&str]) -> (tempfile::TempDir, Vec<FileChange>) {
        let folder = tempfile::tempdir().unwrap();
        let mut changes = Vec::new();
        for (name, text) in ('a'..).zip(texts) {
            let path = Utf8PathBuf::try_from(folder.path().join(name.to_string())).unwrap();
            fs::write(&path, "old").unwrap();
            changes.push(FileChange::new(&path, b"old".to_vec(), text).unwrap());
        }
        (folder, changes)
    }

    fn contents(changes: &[FileChange]) -> Vec<String> {
        changes.iter().map(|change| fs::read_to_string(&change.path).unwrap()).collect()
    }

    #[test]
    fn files_grow_and_shrink() {
        let (_folder, changes) = prepare(&["longer than before", "o", "old"]);
        save(&changes).unwrap();
        assert_eq!(contents(&changes), ["longer than before", "o", "old"]);
    }

    #[test]
    fn a_file_that_changed_meanwhile_stops_them_all() {
        let (_folder, changes) = prepare(&["new", "new"]);
        fs::write(&changes[1].path, "the user's").unwrap();
        assert_eq!(save(&changes).unwrap_err().path, changes[1].path);
        assert_eq!(contents(&changes), ["old", "the user's"]);
    }

    #[test]
    fn a_failure_half_way_is_undone() {
        let (_folder, changes) = prepare(&["new", "too long"]);
        let full_disk = |path: &Utf8Path, bytes: &[u8]| {
            overwrite(path, &bytes[..bytes.len().min(5)])?;
            if bytes.len() > 5 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
        };
        let error = save_with(&changes, full_disk).unwrap_err();
        assert!(error.changed.is_empty() && error.damaged.is_empty());
        assert_eq!(contents(&changes), ["old", "old"]);
    }

    #[test]
    fn what_cannot_be_undone_is_named() {
        let (_folder, changes) = prepare(&["new", "new", "new"]);
        let mut writes = 0;
        let lost_disk = |path: &Utf8Path, bytes: &[u8]| {
            writes += 1;
            match writes {
                1 => return overwrite(path, bytes),
                2 => overwrite(path, &bytes[..1])?,
                _ => {}
            }
            Err(io::ErrorKind::NotConnected.into())
        };
        let error = save_with(&changes, lost_disk).unwrap_err();
        assert_eq!((error.changed, error.damaged), (vec![changes[0].path.clone()], vec![changes[1].path.clone()]));
        assert_eq!(contents(&changes), ["new", "n", "old"]);
    }

    #[test]
    fn two_names_of_a_file_must_agree() {
        for (second, expected) in [("new", "new"), ("other", "old")] {
            let (_folder, changes) = prepare(&["new", second]);
            fs::remove_file(&changes[1].path).unwrap();
            fs::hard_link(&changes[0].path, &changes[1].path).unwrap();
            assert_eq!(save(&changes).is_ok(), second == "new");
            assert_eq!(contents(&changes), [expected, expected]);
        }
    }
}
