//! Changes as a unified diff that `git apply` and `patch -p1` take.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};

use super::FileChange;
use crate::disk::real_path;
use crate::source::{decode, relative};

const CONTEXT_LINES: usize = 3;

pub struct Patch<'a> {
    /// Where its paths start: the working folder, or the nearest above that has all the files, as git takes no `..`.
    pub folder: Utf8PathBuf,
    /// Under the paths that links lead to, as git patches no file through a link.
    files: Vec<(Utf8PathBuf, &'a FileChange)>,
}

impl<'a> Patch<'a> {
    pub fn new(changes: &'a [FileChange], working_folder: &Utf8Path) -> Patch<'a> {
        let files = changes
            .iter()
            .filter(|change| !change.is_empty())
            .map(|change| (real_path(&change.path).unwrap_or_else(|| change.path.clone()), change))
            .unique_by(|(path, _)| path.clone())
            .collect_vec();
        let has_all = |folder: &&Utf8Path| files.iter().all(|(path, _)| path.starts_with(folder));
        let folder = working_folder.ancestors().find(has_all).unwrap_or(working_folder).to_owned();
        Patch { folder, files }
    }

    /// For a program: it has the files' own bytes, whatever their encodings.
    pub fn bytes(&self) -> Vec<u8> {
        let mut patch = Vec::new();
        for (path, change) in &self.files {
            write_diff(&mut patch, &relative(path, &self.folder), &change.old, &change.new);
        }
        patch
    }

    /// For a person: it has the files' text.
    pub fn text(&self) -> String {
        let mut patch = Vec::new();
        for (path, change) in &self.files {
            let (old, new) = (decode(&change.old).0, decode(&change.new).0);
            write_diff(&mut patch, &relative(path, &self.folder), old.as_bytes(), new.as_bytes());
        }
        String::from_utf8_lossy(&patch).into_owned()
    }
}

fn write_diff(patch: &mut Vec<u8>, name: &str, old: &[u8], new: &[u8]) {
    patch.extend(format!("--- {}\n+++ {}\n", quoted(&format!("a/{name}")), quoted(&format!("b/{name}"))).bytes());
    let (old, new) = (lines(old), lines(new));
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        patch.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            patch.push(match change.tag() {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            });
            let line: &[u8] = change.value();
            patch.extend(line);
            if !line.ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

/// As git counts them: only the byte 0x0A ends one.
fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').collect()
}

/// As git writes a name in a header: as a C string if it must, and else with a tab to end one that has spaces.
fn quoted(name: &str) -> String {
    if !name.contains(|character: char| character.is_control() || matches!(character, '"' | '\\')) {
        return if name.contains(' ') { format!("{name}\t") } else { name.to_owned() };
    }
    let escaped = name.bytes().map(|byte| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.format(""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patch(path: &str, old: &[u8], text: &str) -> Vec<u8> {
        let changes = [FileChange::new(path.into(), old.to_vec(), text).unwrap()];
        Patch::new(&changes, "/no/such/folder".into()).bytes()
    }

    #[test]
    fn lines_keep_their_bytes() {
        assert_eq!(
            patch("/no/such/folder/a b", b"\xef\xbb\xbfx\ry\r\nz", "x\ry\r\nz\r\n"),
            b"--- a/a b\t\n+++ b/a b\t\n@@ -1,2 +1,2 @@\n \xef\xbb\xbfx\ry\r\n-z\n\\ No newline at end of file\n+z\r\n"
        );
    }

    #[test]
    fn paths_never_climb_and_are_quoted() {
        assert!(patch("/no/such/lib/a\n\"", b"x\n", "y\n").starts_with(b"--- \"a/lib/a\\012\\\"\"\n"));
    }
}
