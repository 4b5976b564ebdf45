//! The style in which a file is formatted, and the macros that bear on it.

mod clang_format;
mod editorconfig;

use std::sync::Arc;

use camino::Utf8Path;
pub use clang_format::{ClangFormatFile, ClangLanguage};
use dashmap::DashMap;
use formatter::{Braces, Directives, IndentStyle, Macros, Style};
use rustc_hash::{FxBuildHasher, FxHashSet};
use semantics::{Contents, Db, PathForm, locate};
use syntax::FileId;

use crate::{MAX_INCLUDERS, Project};

/// The widest indentation or tab that any source of settings may ask for.
pub(crate) const MAX_INDENT_WIDTH: usize = 16;

/// What one source of settings says of the style.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StyleLayer {
    pub indent_style: Option<IndentStyle>,
    pub indent_width: Option<usize>,
    pub tab_width: Option<usize>,
    pub braces: Option<Braces>,
}

impl StyleLayer {
    fn over(self, below: StyleLayer) -> StyleLayer {
        StyleLayer {
            indent_style: self.indent_style.or(below.indent_style),
            indent_width: self.indent_width.or(below.indent_width),
            tab_width: self.tab_width.or(below.tab_width),
            braces: self.braces.or(below.braces),
        }
    }

    fn style(self) -> Style {
        let default = Style::default();
        Style {
            indent_style: self.indent_style.unwrap_or(default.indent_style),
            indent_width: self.indent_width.unwrap_or(default.indent_width).clamp(1, MAX_INDENT_WIDTH),
            tab_width: self.tab_width.unwrap_or(default.tab_width).clamp(1, MAX_INDENT_WIDTH),
            braces: self.braces.unwrap_or(default.braces),
        }
    }
}

/// Each file's directives, with the text that they are from. Many files share a header, which is then read once.
#[derive(Default)]
pub(crate) struct DirectivesCache(DashMap<FileId, (Arc<str>, Arc<Directives>), FxBuildHasher>);

impl DirectivesCache {
    fn of(&self, db: &dyn Db, file: FileId) -> Arc<Directives> {
        let Contents::Text(text) = db.contents(file) else { return Arc::default() };
        if let Some(known) = self.0.get(&file)
            && Arc::ptr_eq(&known.0, text)
        {
            return known.1.clone();
        }
        let directives = Arc::new(Directives::of(text));
        self.0.insert(file, (text.clone(), directives.clone()));
        directives
    }
}

impl Project {
    /// The `[format]` table that holds for a file.
    pub fn format_table(&self, db: &dyn Db, path: &Utf8Path) -> Option<StyleLayer> {
        self.settings_file(db, path)?.format
    }

    /// None if a `.clang-format` turns formatting off. The error names a file that cannot be understood.
    pub fn style(&self, db: &dyn Db, path: &Utf8Path, editor: StyleLayer) -> Result<Option<Style>, String> {
        if self.invocation.is_isolated {
            return Ok(Some(Style::default()));
        }
        if let Some(table) = self.format_table(db, path) {
            return Ok(Some(table.style()));
        }
        let files = &*self.host.files;
        let clang_format = match ClangFormatFile::above(files, path)? {
            Some(file) if file.disables_formatting => return Ok(None),
            Some(file) => file.style,
            None => StyleLayer::default(),
        };
        Ok(Some(editorconfig::style(files, path)?.over(clang_format).over(editor).style()))
    }

    /// The macros of the file, of the files that include it, and of all their headers, under any conditions.
    pub fn macros_around(&self, db: &dyn Db, file: FileId) -> Macros {
        let mut pending = self.with_includers(db, file);
        let mut seen: FxHashSet<FileId> = pending.iter().copied().collect();
        let options = self.configuration(db, file).options;
        let mut macros = Macros::default();
        while let Some(file) = pending.pop() {
            let directives = self.directives.of(db, file);
            macros.add(&directives);
            for path in &directives.included_paths {
                if let Some(header) = locate(db, options, file, path, PathForm::Header)
                    && seen.insert(header)
                {
                    pending.push(header);
                }
            }
        }
        macros
    }

    fn with_includers(&self, db: &dyn Db, file: FileId) -> Vec<FileId> {
        let mut files = vec![file];
        if self.invocation.is_isolated {
            return files;
        }
        let Some(tree) = self.host.tree() else { return files };
        let mut next = 0;
        while next < files.len().min(MAX_INCLUDERS) {
            for includer in tree.includers(db.path(files[next])) {
                let includer = db.file(includer);
                if !files.contains(&includer) {
                    files.push(includer);
                }
            }
            next += 1;
        }
        files
    }
}
