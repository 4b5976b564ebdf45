//! The database, and the files that are its only inputs.

use std::sync::{Arc, RwLock};

use camino::{Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use salsa::{Durability, Setter};
use syntax::FileId;

use crate::frozen::{Entry, Frozen};
use crate::sharing::Sharing;
use crate::unit::Unit;

/// What the host knows of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    Text(Arc<str>),
    Missing,
    /// It exists, but cannot be analysed, for this reason.
    Unreadable(Arc<str>),
}

/// The host's files. Each path is read once, when first needed; after that the host reports changes
/// through [`Database::set_contents`].
pub trait FileSystem: Send + Sync + std::panic::RefUnwindSafe {
    fn read(&self, path: &Utf8Path) -> Contents;

    /// The one spelling of an absolute path, which need not exist.
    fn canonical(&self, path: &Utf8Path) -> Utf8PathBuf;

    /// The file that `from` means by a relative path which no search path has. When the answers may have changed,
    /// the host calls [`Database::tree_changed`].
    fn discover(&self, _from: &Utf8Path, _path: &str) -> Option<Utf8PathBuf> {
        None
    }
}

/// Stands for all that [`FileSystem::discover`] knows, so that only the queries that asked it are run again.
#[salsa::input(singleton)]
struct FileTree {
    #[returns(copy)]
    changes: u64,
}

#[salsa::input]
pub(crate) struct SourceFile {
    #[returns(ref)]
    pub(crate) path: Utf8PathBuf,
    #[returns(ref)]
    pub(crate) contents: Contents,
    /// Kept apart from the contents, so that resolving an import does not depend on its text.
    #[returns(copy)]
    exists: bool,
}

/// Gives files their ids. A database shares it with its forks.
struct Catalogue {
    system: Arc<dyn FileSystem>,
    /// Under the canonical path, and under every other spelling that was asked for. Text hashes faster than a path.
    ids: DashMap<String, FileId, FxBuildHasher>,
    /// By id: each file's canonical path, and the contents that its input starts with.
    entries: RwLock<Vec<(Utf8PathBuf, Contents)>>,
}

pub struct Files {
    catalogue: Arc<Catalogue>,
    /// By id. Each is made when it is first read.
    inputs: RwLock<Vec<Option<SourceFile>>>,
    /// Set by [`Database::freeze`].
    pub(crate) frozen: Option<Frozen>,
}

#[salsa::db]
pub trait Db: salsa::Database {
    fn files(&self) -> &Files;
    fn sharing(&self) -> &Sharing;
}

impl dyn Db + '_ {
    /// The file at an absolute path, whether or not it exists.
    pub fn file(&self, path: &Utf8Path) -> FileId {
        let Catalogue { system, ids, entries } = &*self.files().catalogue;
        if let Some(id) = ids.get(path.as_str()) {
            return *id;
        }
        let canonical = system.canonical(path);
        let id = *ids.entry(canonical.to_string()).or_insert_with(|| {
            let contents = system.read(&canonical);
            let mut entries = entries.write().expect("no writer panics");
            entries.push((canonical, contents));
            FileId(entries.len() as u32 - 1)
        });
        ids.insert(path.to_string(), id);
        id
    }

    /// The file at a path, if anything has asked for it.
    pub fn known_file(&self, path: &Utf8Path) -> Option<FileId> {
        let Catalogue { system, ids, .. } = &*self.files().catalogue;
        ids.get(system.canonical(path).as_str()).map(|id| *id)
    }

    /// Every file that anything has asked for, whether or not it exists.
    pub fn known_files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files().catalogue.entries.read().expect("no writer panics").len() as u32).map(FileId)
    }

    pub fn file_system(&self) -> Arc<dyn FileSystem> {
        self.files().catalogue.system.clone()
    }

    /// None unless the files are frozen, and the unit's module has been built.
    #[inline]
    pub(crate) fn frozen(&self, primary: Unit) -> Option<&Entry> {
        self.files().frozen.as_ref()?.get(primary)
    }

    pub(crate) fn discover(&self, from: FileId, path: &str) -> Option<FileId> {
        FileTree::get(self).changes(self);
        let found = self.files().catalogue.system.discover(self.path(from), path)?;
        Some(self.file(&found)).filter(|file| self.exists(*file))
    }

    pub(crate) fn input(&self, file: FileId) -> SourceFile {
        let known = self.files().inputs.read().expect("no writer panics").get(file.0 as usize).copied();
        known.flatten().unwrap_or_else(|| self.input_with(file, Durability::MEDIUM))
    }

    /// A file is durable until it is first written, so a keystroke revalidates nothing that reads only other files.
    fn input_with(&self, file: FileId, durability: Durability) -> SourceFile {
        let (files, index) = (self.files(), file.0 as usize);
        let (path, contents) = files.catalogue.entries.read().expect("no writer panics")[index].clone();
        let mut inputs = files.inputs.write().expect("no writer panics");
        if inputs.len() <= index {
            inputs.resize(index + 1, None);
        }
        *inputs[index].get_or_insert_with(|| {
            let exists = contents != Contents::Missing;
            let builder = SourceFile::builder(path, contents, exists);
            if files.frozen.is_some() {
                builder.durability(Durability::NEVER_CHANGE).new(self)
            } else {
                builder.durability(Durability::HIGH).contents_durability(durability).new(self)
            }
        })
    }

    pub fn path(&self, file: FileId) -> &Utf8Path {
        self.input(file).path(self)
    }

    pub fn exists(&self, file: FileId) -> bool {
        self.input(file).exists(self)
    }

    pub fn contents(&self, file: FileId) -> &Contents {
        self.input(file).contents(self)
    }

    /// Empty for a file that is missing or unreadable.
    pub fn text(&self, file: FileId) -> &str {
        match self.contents(file) {
            Contents::Text(text) => text,
            Contents::Missing | Contents::Unreadable(_) => "",
        }
    }
}

/// A clone is a snapshot for another thread; a write waits until all clones are dropped.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    files: Arc<Files>,
    sharing: Arc<Sharing>,
    log: Option<Arc<EventLog>>,
    /// The size of the copies when [`Database::collect_garbage`] first looked. They are taken to be in use.
    copies_in_use: Option<usize>,
}

type EventLog = dyn Fn(salsa::Event) + Send + Sync;

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn files(&self) -> &Files {
        &self.files
    }

    fn sharing(&self) -> &Sharing {
        &self.sharing
    }
}

impl Database {
    pub fn new(system: Arc<dyn FileSystem>) -> Database {
        Database::with_events(system, None)
    }

    /// Reports salsa's events, by which tests see which queries ran.
    pub fn with_events(system: Arc<dyn FileSystem>, log: Option<Box<EventLog>>) -> Database {
        let catalogue = Catalogue { system, ids: DashMap::default(), entries: RwLock::default() };
        Database::empty(Arc::new(catalogue), None, log.map(Arc::from))
    }

    fn empty(catalogue: Arc<Catalogue>, frozen: Option<Frozen>, log: Option<Arc<EventLog>>) -> Database {
        let durability = if frozen.is_some() { Durability::NEVER_CHANGE } else { Durability::HIGH };
        let files = Arc::new(Files { catalogue, inputs: RwLock::default(), frozen });
        let callback = log.clone().map(|log| Box::new(move |event| log(event)) as Box<EventLog>);
        let storage = salsa::Storage::new(callback);
        let db = Database { storage, files, sharing: Arc::default(), log, copies_in_use: None };
        _ = FileTree::builder(0).durability(durability).new(&db);
        db
    }

    /// A database with the same files under the same ids, and with no results. This one must be frozen, since a change
    /// would reach only one of the two.
    pub fn fork(&self) -> Database {
        assert!(self.is_frozen(), "only a frozen database has forks");
        Database::empty(self.files.catalogue.clone(), Some(Frozen::of_fork()), self.log.clone())
    }

    pub fn is_frozen(&self) -> bool {
        self.files.frozen.is_some()
    }

    /// Forgets every result, once those for earlier options have grown to half of what is in use. Returns whether it did.
    ///
    /// salsa frees a result only when its key is reused, which durable keys never are. Starting again frees them all,
    /// and costs at most a few times the work that made the garbage.
    #[must_use]
    pub fn collect_garbage(&mut self) -> bool {
        let size = self.sharing.size(self);
        if size.files == 0 {
            return false;
        }
        let copies_in_use = *self.copies_in_use.get_or_insert(size.copies);
        if size.copies.saturating_sub(copies_in_use) <= (size.files + copies_in_use) / 2 {
            return false;
        }
        self.forget_results();
        true
    }

    /// Drops every result. Files and their ids stay. Every `Options`, `Unit` and `Def` from before is then invalid.
    pub fn forget_results(&mut self) {
        self.start_afresh(self.is_frozen().then(Frozen::new));
    }

    /// Promises that no file will change, so that salsa need not record what each result rests on. A later change
    /// panics. The results so far are dropped, as by [`Database::forget_results`].
    pub fn freeze(&mut self) {
        self.start_afresh(Some(Frozen::new()));
    }

    fn start_afresh(&mut self, frozen: Option<Frozen>) {
        salsa::Database::trigger_cancellation(self);
        let inputs = self.files.inputs.read().expect("no writer panics").clone();
        let catalogue = self.files.catalogue.clone();
        for ((_, contents), input) in catalogue.entries.write().expect("no writer panics").iter_mut().zip(inputs) {
            if let Some(input) = input {
                *contents = input.contents(self).clone();
            }
        }
        *self = Database::empty(catalogue, frozen, self.log.clone());
    }

    pub fn tree_changed(&mut self) {
        let tree = FileTree::get(self);
        let changes = tree.changes(self) + 1;
        tree.set_changes(self).with_durability(Durability::HIGH).to(changes);
    }

    pub fn upcast(&self) -> &dyn Db {
        self
    }

    pub fn set_contents(&mut self, path: &Utf8Path, contents: Contents) -> FileId {
        let file = self.upcast().file(path);
        let input = self.upcast().input_with(file, Durability::LOW);
        let exists = contents != Contents::Missing;
        if input.exists(self) != exists {
            input.set_exists(self).with_durability(Durability::HIGH).to(exists);
        }
        if *input.contents(self) != contents {
            input.set_contents(self).with_durability(Durability::LOW).to(contents);
        }
        file
    }
}
