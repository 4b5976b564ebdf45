//! Where a file names another, read from its own tokens so that skipped code counts too, and how a path is written.

use camino::{Utf8Component, Utf8Path};
use itertools::Itertools;
use semantics::{Db, PathForm};
use syntax::{FileId, Location, RawToken, TokenKind};

use crate::kinds::is_identifier;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReferenceKind {
    /// An `import`, `__include` or `#include`.
    Use,
    Implementing,
    /// `module name;`, by which a file names itself.
    Module,
}

pub(crate) struct FileReference {
    /// With its quotes or brackets.
    pub(crate) location: Location,
    pub(crate) kind: ReferenceKind,
    pub(crate) path: WrittenPath,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct WrittenPath {
    /// Without quotes or brackets.
    pub(crate) text: String,
    pub(crate) form: PathForm,
}

impl FileReference {
    /// Those whose path no macro builds.
    pub(crate) fn all_in(db: &dyn Db, file: FileId) -> Vec<FileReference> {
        let mut found = Vec::new();
        let mut add = |kind, form, tokens: &[&RawToken]| {
            let range = tokens[0].range.cover(tokens[tokens.len() - 1].range);
            let text = tokens.iter().map(|token| token.text).join("").trim_matches(['"', '<', '>']).to_owned();
            found.push(FileReference { location: Location { file, range }, kind, path: WrittenPath { text, form } });
        };
        for directive in edits::directives(db, file).iter().filter(|directive| directive.name.text == "include") {
            match directive.operands.as_slice() {
                [path] if path.kind == TokenKind::String => add(ReferenceKind::Use, PathForm::Header, &[path]),
                path @ [open, .., close] if open.kind == TokenKind::Less && close.kind == TokenKind::Greater => {
                    add(ReferenceKind::Use, PathForm::AngledHeader, path);
                }
                _ => {}
            }
        }
        let tokens = semantics::lexed(db, file).tokens().iter().filter(|token| !token.kind.is_trivia()).collect_vec();
        for (index, keyword) in tokens.iter().enumerate() {
            let kind = match keyword.text.as_str() {
                "import" | "__import" | "__include" => ReferenceKind::Use,
                "implementing" => ReferenceKind::Implementing,
                "module" => ReferenceKind::Module,
                _ => continue,
            };
            let rest = &tokens[index + 1..];
            let is_in_path =
                |token: &RawToken| matches!(token.kind, TokenKind::Identifier | TokenKind::Dot | TokenKind::String);
            let (path, after) = rest.split_at(rest.iter().take_while(|token| is_in_path(token)).count());
            if after.first().is_none_or(|token| token.kind != TokenKind::Semicolon) {
                continue;
            }
            match path {
                [only] if only.kind == TokenKind::String => add(kind, PathForm::Quoted, path),
                _ if is_dotted_name(path) => add(kind, PathForm::Dotted, path),
                _ => {}
            }
        }
        found
    }
}

fn is_dotted_name(tokens: &[&RawToken]) -> bool {
    let expected = [TokenKind::Identifier, TokenKind::Dot].into_iter().cycle();
    tokens.len() % 2 == 1 && tokens.iter().zip(expected).all(|(token, kind)| token.kind == kind)
}

impl WrittenPath {
    /// A relative path in the given form, or in quotes if only those can hold it.
    pub(crate) fn new(relative: &Utf8Path, form: PathForm) -> Option<WrittenPath> {
        let parts = relative.with_extension("").iter().map(|part| part.replace('-', "_")).collect_vec();
        // A name's underscores stand either all for themselves, or all for hyphens.
        let mixes_separators = relative.as_str().contains('-') && relative.as_str().contains('_');
        if form == PathForm::Dotted && parts.iter().all(|part| is_identifier(part)) && !mixes_separators {
            return Some(WrittenPath { text: parts.join("."), form });
        }
        let text = relative.iter().join("/");
        let form = if form == PathForm::Dotted { PathForm::Quoted } else { form };
        (!text.contains(['"', '\\', '\n', '\r', '>'])).then_some(WrittenPath { text, form })
    }

    pub(crate) fn separators(&self) -> &'static [char] {
        if self.form == PathForm::Dotted { &['.'] } else { &['/', '\\'] }
    }

    /// As it stands in the source.
    pub(crate) fn source(&self) -> String {
        match self.form {
            PathForm::Dotted => self.text.clone(),
            PathForm::Quoted | PathForm::Header => format!("\"{}\"", self.text),
            PathForm::AngledHeader => format!("<{}>", self.text),
        }
    }
}

/// The way from a folder to a file, with `..` where it must climb.
pub(crate) fn path_from(folder: &Utf8Path, file: &Utf8Path) -> Option<camino::Utf8PathBuf> {
    let (climbs, shared) = folder.ancestors().find_position(|above| file.starts_with(above))?;
    let up = std::iter::repeat_n(Utf8Component::ParentDir, climbs);
    Some(up.chain(file.strip_prefix(shared).ok()?.components()).collect())
}
