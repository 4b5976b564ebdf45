//! The next part of an import's or include's path.

use camino::{Utf8Path, Utf8PathBuf};

use super::context::PathStyle;
use super::{Distance, List};
use crate::SymbolKind;
use crate::kinds::is_identifier;
use crate::view::View;

pub(super) fn paths(list: &mut List<'_>, view: View<'_>, style: PathStyle, written: &str, files: &[Utf8PathBuf]) {
    let own = view.db.path(list.document.file);
    let is_candidate =
        |file: &&Utf8PathBuf| *file != own && (style == PathStyle::Header || file.extension() == Some("slang"));
    for (index, root) in view.search_roots(list.document.file).into_iter().enumerate() {
        let folder = join(root, written);
        let distance = if index == 0 { Distance::Module } else { Distance::Imported };
        for relative in files.iter().filter(is_candidate).filter_map(|file| file.strip_prefix(&folder).ok()) {
            let Some(first) = relative.iter().next() else { continue };
            let is_file = first == relative;
            match (style, is_file) {
                (PathStyle::Dotted, _) => {
                    let label = first.strip_suffix(".slang").filter(|_| is_file).unwrap_or(first).replace('-', "_");
                    if is_identifier(&label) {
                        list.add(&label, if is_file { SymbolKind::Module } else { SymbolKind::Folder }, distance);
                    }
                }
                (_, true) => _ = list.add(first, SymbolKind::File, distance),
                (_, false) => _ = list.add(first, SymbolKind::Folder, distance),
            }
        }
    }
}

fn join(root: &Utf8Path, written: &str) -> Utf8PathBuf {
    let mut folder = root.to_owned();
    for part in written.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || !folder.pop() {
            folder.push(part);
        }
    }
    folder
}
