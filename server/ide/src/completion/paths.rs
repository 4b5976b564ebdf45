//! The next part of an import's or include's path.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

use super::context::PathStyle;
use super::{Distance, List};
use crate::SymbolKind;
use crate::kinds::is_identifier;
use crate::view::View;

pub(super) fn paths(list: &mut List<'_>, view: View<'_>, style: PathStyle, written: &str, files: &[Utf8PathBuf]) {
    let own = view.db.path(list.document.file);
    let is_candidate =
        |file: &&Utf8PathBuf| *file != own && (style == PathStyle::Header || file.extension() == Some("slang"));
    let candidates = files.iter().filter(is_candidate).collect_vec();
    for (index, root) in view.search_roots(list.document.file).into_iter().enumerate() {
        let distance = if index == 0 { Distance::Module } else { Distance::Imported };
        add_entries(list, style, &join(root, written), &candidates, distance);
    }
    if !view.unit.options(view.db).get(view.db).discover {
        return;
    }
    // Discovery looks in the folders above the file, and then for the one file whose path ends as written.
    for (below, above) in own.ancestors().skip(1).tuple_windows() {
        if files.iter().all(|file| file.starts_with(below)) {
            break;
        }
        add_entries(list, style, &join(above, written), &candidates, Distance::Builtin);
    }
    let ends_as_written = |file: &&Utf8PathBuf| file.parent().is_some_and(|folder| folder.ends_with(written));
    let modules = candidates.into_iter().filter(|file| file.extension() == Some("slang")).filter(ends_as_written);
    let counts = modules.filter_map(|file| file.file_name()).counts();
    for (name, _) in counts.into_iter().filter(|(_, count)| *count == 1).sorted() {
        add_file(list, style, name, Distance::Builtin);
    }
}

/// The files and folders that stand directly in `folder`.
fn add_entries(list: &mut List<'_>, style: PathStyle, folder: &Utf8Path, files: &[&Utf8PathBuf], distance: Distance) {
    for relative in files.iter().filter_map(|file| file.strip_prefix(folder).ok()) {
        let Some(first) = relative.iter().next() else { continue };
        if first == relative {
            add_file(list, style, first, distance);
        } else if style == PathStyle::Dotted {
            add_dotted(list, first, SymbolKind::Folder, distance);
        } else {
            list.add(first, SymbolKind::Folder, distance);
        }
    }
}

fn add_file(list: &mut List<'_>, style: PathStyle, name: &str, distance: Distance) {
    if style == PathStyle::Dotted {
        add_dotted(list, name.strip_suffix(".slang").unwrap_or(name), SymbolKind::Module, distance);
    } else {
        list.add(name, SymbolKind::File, distance);
    }
}

fn add_dotted(list: &mut List<'_>, name: &str, kind: SymbolKind, distance: Distance) {
    let label = name.replace('-', "_");
    if is_identifier(&label) {
        list.add(&label, kind, distance);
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
