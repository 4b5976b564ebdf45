//! Units: a root file, its textual includes and the options that it is read under.

use std::sync::Arc;

use syntax::ast::{ItemKind, ItemTree, Parse};
use syntax::{Delimiters, FileId, Lexed, Name, ParseOptions, Preprocessed};

use crate::db::{Contents, Db, SourceFile};
use crate::locate::{PathForm, locate};
use crate::options::Options;
use crate::sharing::{narrowed, representative};

/// A file that is compiled by itself, imported or `__include`d. Macros never leave it.
// SAFETY: with `revisions = usize::MAX` salsa frees no key while its database lives, and none is kept longer.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug, constructor = with_all_macros)]
pub struct Unit {
    #[returns(copy)]
    pub file: FileId,
    /// They lack the macros that its module does not read, so they serve for no other file, and no other text.
    #[returns(copy)]
    pub options: Options,
}

impl Unit {
    /// The file as the primary unit of a module. It keeps only the macros that the module and its imports read, so
    /// options that agree on those give the same unit, and share all its analysis.
    ///
    /// An edit may change what is read: ask again after each one.
    pub fn new(db: &dyn Db, file: FileId, options: Options) -> Unit {
        narrowed(db, file, options)
    }

    pub fn preprocessed(self, db: &dyn Db) -> &Arc<Preprocessed> {
        match db.frozen(self) {
            Some(entry) => &entry.preprocessed,
            None => preprocess(db, representative(db, self)),
        }
    }

    /// Changes with every edit: queries that should outlive edits read items and bodies through a `Def`.
    pub fn parsed(self, db: &dyn Db) -> &Arc<Parse> {
        match db.frozen(self) {
            Some(entry) => &entry.parsed,
            None => parse(db, representative(db, self)),
        }
    }

    pub fn item_tree(self, db: &dyn Db) -> &Arc<ItemTree> {
        item_tree(db, self)
    }

    pub fn is_glsl(self, db: &dyn Db) -> bool {
        self.item_tree(db).is_glsl || allows_glsl(db, self)
    }
}

fn allows_glsl(db: &dyn Db, unit: Unit) -> bool {
    const GLSL_EXTENSIONS: &[&str] = &[
        "glsl", "vert", "frag", "geom", "tesc", "tese", "comp", "mesh", "task", "rgen", "rint", "rahit", "rchit",
        "rmiss", "rcall",
    ];
    unit.options(db).get(db).allow_glsl
        || db.path(unit.file(db)).extension().is_some_and(|extension| GLSL_EXTENSIONS.contains(&extension))
}

/// A file's lossless tokens.
pub fn lexed(db: &dyn Db, file: FileId) -> &Arc<Lexed> {
    lex(db, db.input(file))
}

#[salsa::tracked(returns(ref), no_eq)]
fn lex(db: &dyn Db, file: SourceFile) -> Arc<Lexed> {
    Arc::new(syntax::lex(match file.contents(db) {
        Contents::Text(text) => text.clone(),
        Contents::Missing | Contents::Unreadable(_) => Arc::from(""),
    }))
}

#[salsa::tracked(returns(ref), no_eq)]
pub(crate) fn preprocess(db: &dyn Db, unit: Unit) -> Arc<Preprocessed> {
    let (file, options) = (unit.file(db), unit.options(db));
    let preprocessed = syntax::preprocess(file, lexed(db, file), &options.get(db).defines, &Headers { db, options });
    db.sharing().note_reading(db, unit, &preprocessed);
    Arc::new(preprocessed)
}

#[salsa::tracked(returns(ref), no_eq)]
fn parse(db: &dyn Db, unit: Unit) -> Arc<Parse> {
    let options = ParseOptions {
        language_version: unit.options(db).get(db).language_version,
        allow_glsl: allows_glsl(db, unit),
        is_builtin_type: &is_builtin_type,
    };
    Arc::new(syntax::parse(preprocess(db, unit), &options))
}

crate::query! {
    /// The firewall between an edit in a body and everything that depends on declarations.
    fn item_tree(Unit) -> Arc<ItemTree> = parsed_tree
}

fn parsed_tree(db: &dyn Db, unit: Unit) -> Arc<ItemTree> {
    unit.parsed(db).tree.clone()
}

fn is_builtin_type(name: Name) -> bool {
    let core = &builtins::library().core;
    let is_type = |kind| matches!(kind, ItemKind::Struct | ItemKind::Alias | ItemKind::Enum | ItemKind::Interface);
    core.named(&name).first().is_some_and(|id| is_type(core.kind(*id)))
}

struct Headers<'db> {
    db: &'db dyn Db,
    options: Options,
}

impl syntax::Includes for Headers<'_> {
    fn resolve(&self, from: FileId, path: &str, delimiters: Delimiters) -> Option<(FileId, Arc<Lexed>)> {
        let form = match delimiters {
            Delimiters::Quotes => PathForm::Header,
            Delimiters::Angles => PathForm::AngledHeader,
        };
        let file = locate(self.db, self.options, from, path, form)?;
        Some((file, lexed(self.db, file).clone()))
    }

    fn path(&self, file: FileId) -> String {
        self.db.path(file).to_string()
    }
}
