//! The database's view of the files, and where a file is sought when no search path has it.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use dashmap::DashMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use semantics::{Contents, FileSystem};

use crate::files::{ProjectFiles, Root};
use crate::source::relative;
use crate::tree::Tree;

pub struct Host {
    pub files: Arc<dyn ProjectFiles>,
    tree: RwLock<Option<Arc<Tree>>>,
    /// The command line scans these when it first needs a tree. The server scans in the background instead.
    roots_on_demand: OnceLock<Vec<Root>>,
    /// The files that each import or include could mean, by the file that holds it and the path that it names.
    candidates: DashMap<(Utf8PathBuf, String), Vec<Utf8PathBuf>, FxBuildHasher>,
    libraries: OnceLock<Vec<Utf8PathBuf>>,
}

// A panic leaves each of the caches whole.
impl std::panic::RefUnwindSafe for Host {}

impl Host {
    pub fn new(files: Arc<dyn ProjectFiles>) -> Host {
        Host {
            files,
            tree: RwLock::default(),
            roots_on_demand: OnceLock::new(),
            candidates: DashMap::default(),
            libraries: OnceLock::new(),
        }
    }

    pub fn scan_on_demand(&self, roots: Vec<Root>) {
        self.roots_on_demand.get_or_init(|| roots);
    }

    pub fn roots_on_demand(&self) -> &[Root] {
        self.roots_on_demand.get().map_or(&[], Vec::as_slice)
    }

    /// The database must be told, through `tree_changed`.
    pub fn set_tree(&self, tree: Arc<Tree>) {
        *self.tree.write().unwrap_or_else(PoisonError::into_inner) = Some(tree);
    }

    /// The tree, if having it costs nothing.
    pub fn scanned_tree(&self) -> Option<Arc<Tree>> {
        self.tree.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn tree(&self) -> Option<Arc<Tree>> {
        self.scanned_tree().or_else(|| {
            let roots = self.roots_on_demand.get()?;
            let mut tree = self.tree.write().unwrap_or_else(PoisonError::into_inner);
            Some(tree.get_or_insert_with(|| Arc::new(Tree::scan(self.files.clone(), roots.clone()))).clone())
        })
    }

    /// For each path named in `from` that could be several files, those files.
    pub(crate) fn ambiguities(&self, from: &Utf8Path) -> Vec<Vec<Utf8PathBuf>> {
        let ambiguous = self.candidates.iter().filter(|entry| entry.key().0 == from && entry.len() > 1);
        ambiguous.map(|entry| entry.value().clone()).sorted().collect()
    }

    /// The search paths that would find what has been discovered in the project.
    pub fn inferred_search_paths(&self) -> Vec<Utf8PathBuf> {
        let search_path = |(_, path): &(_, String), files: &[Utf8PathBuf]| match files {
            [file] => file.ancestors().nth(Utf8Path::new(path).components().count()).map(Utf8Path::to_owned),
            _ => None,
        };
        self.candidates.iter().filter_map(|entry| search_path(entry.key(), entry.value())).sorted().dedup().collect()
    }

    /// The folders of installed modules, if an import has been sought there.
    pub fn libraries(&self) -> &[Utf8PathBuf] {
        self.libraries.get().map_or(&[], Vec::as_slice)
    }

    /// The path as a user who stands in its root would write it.
    pub(crate) fn display(&self, path: &Utf8Path) -> String {
        let tree = self.tree();
        let mut roots = tree.iter().flat_map(|tree| &tree.roots).map(|root| &root.folder);
        roots.find(|root| path.starts_with(root)).map_or_else(|| path.to_string(), |root| relative(path, root))
    }

    /// The likeliest kind of candidate that there is: below a folder that is above `from`, else in the same root,
    /// else in any.
    fn seek(&self, from: &Utf8Path, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        let scanned = self.scanned_tree();
        let roots = scanned.as_ref().map_or(self.roots_on_demand(), |tree| &tree.roots);
        let root = roots.iter().map(|root| &root.folder).filter(|root| from.starts_with(root)).min();
        let is_inside = |path: &Utf8Path| root.is_some_and(|root| path.starts_with(root));

        // Above the project, a bare file name is too weak a sign.
        let has_folder = path.components().count() > 1;
        let above = from.ancestors().skip(2).take_while(|folder| has_folder || is_inside(folder));
        let (near, outside): (Vec<_>, Vec<_>) = above
            .map(|folder| folder.join(path))
            .filter(|file| file != from && self.files.is_file(file))
            .partition(|f| is_inside(f));
        if !near.is_empty() {
            return near;
        }
        let tree = self.tree();
        let named = tree.iter().flat_map(|tree| tree.named_like(path.as_str()));
        let (inside, elsewhere): (Vec<_>, Vec<_>) = named
            .filter(|file| *file != from && file.ends_with(path))
            .map(Utf8Path::to_owned)
            .partition(|f| is_inside(f));
        [inside, elsewhere, outside].into_iter().find(|files| !files.is_empty()).unwrap_or_default()
    }
}

impl FileSystem for Host {
    fn read(&self, path: &Utf8Path) -> Contents {
        self.files.read(path)
    }

    fn canonical(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.files.canonical(path)
    }

    fn discover(&self, from: &Utf8Path, path: &str) -> Option<Utf8PathBuf> {
        let parts = Utf8Path::new(path).components().filter(|part| *part != Utf8Component::CurDir);
        let path: Utf8PathBuf = parts.collect();
        if !path.components().all(|part| matches!(part, Utf8Component::Normal(_))) {
            return None;
        }
        let files = self.seek(from, &path);
        let key = (from.to_owned(), path.to_string());
        if files.is_empty() {
            self.candidates.remove(&key);
            let libraries = self.libraries.get_or_init(|| self.files.libraries(from));
            return libraries.iter().map(|library| library.join(&path)).find(|file| self.files.is_file(file));
        }
        self.candidates.insert(key, files.clone());
        files.into_iter().exactly_one().ok()
    }
}
