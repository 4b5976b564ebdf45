//! From the path in an `import` or an include to its file.

use syntax::FileId;

use crate::Options;
use crate::db::Db;
use crate::unit::{discover_file, find_file};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathForm {
    /// `import a.b;`
    Dotted,
    /// `import "a/b";`
    Quoted,
    /// `#include "a/b.h"`
    Header,
    /// `#include <a/b.h>`
    AngledHeader,
}

/// The file that `from` means by a path, which is given without its quotes or brackets.
pub fn locate(db: &dyn Db, options: Options, from: FileId, path: &str, form: PathForm) -> Option<FileId> {
    let paths = relative_paths(path, form);
    let beside = if form == PathForm::AngledHeader { None } else { Some(from) };
    let found = paths.iter().find_map(|path| find_file(db, options, beside, path));
    found.or_else(|| paths.iter().find_map(|path| discover_file(db, options, from, path)))
}

/// The relative paths that a name may stand for: `a.b_c` is `a/b_c.slang` or `a/b-c.slang`.
pub(crate) fn relative_paths(name: &str, form: PathForm) -> Vec<String> {
    let path = match form {
        PathForm::Header | PathForm::AngledHeader => return vec![name.to_owned()],
        _ if name.is_empty() => return Vec::new(),
        PathForm::Quoted if name.ends_with(".slang") => return vec![name.to_owned()],
        PathForm::Quoted => format!("{name}.slang"),
        PathForm::Dotted => format!("{}.slang", name.replace('.', "/")),
    };
    let hyphenated = path.contains('_').then(|| path.replace('_', "-"));
    std::iter::once(path).chain(hyphenated).collect()
}
