//! What a file is analysed with: its settings, and the module that it belongs to. This crate is internal.
//!
//! The editor and the command line get their findings through the same [`Project`], so they cannot disagree.
//!
//! Invariants: files are read only through [`ProjectFiles`], and a user's are changed only by [`mod@write`]; nothing is
//! printed, and no program is run.

pub mod baseline;
mod batch;
mod discovery;
mod disk;
mod editor_device;
mod editor_targets;
mod files;
pub mod fix;
mod formatting;
mod host_macros;
mod linked_names;
mod misspelt_path;
pub mod parallel;
pub mod portions;
mod review;
mod separate_files;
pub mod settings;
pub mod source;
mod summary;
mod suppression;
#[cfg(test)]
mod tests;
mod tree;
pub mod variants;
pub mod write;

use std::sync::{Arc, Mutex, OnceLock};

pub use batch::{Batch, Task};
use camino::{Utf8Path, Utf8PathBuf};
use dashmap::{DashMap, DashSet};
pub use discovery::Host;
pub use disk::{Disk, ModuleReader, canonicalize, python_package_folders, read_bytes};
pub use files::{EntryKind, Metadata, ProjectFiles, Root};
pub use formatting::{ClangFormatFile, ClangLanguage, StyleLayer};
pub use host_macros::missing_macro;
use itertools::Itertools;
use portability::{Build, Finding, Role, codes};
use rustc_hash::{FxBuildHasher, FxHashSet};
use semantics::{Contents, Db, ModuleId, Options, Unit};
pub use summary::{CommonCause, TargetSummary};
pub use suppression::UnusedSuppressions;
use syntax::ast::ItemKind;
use syntax::{FileId, Location, Severity};
pub use tree::{Tree, is_header, is_source};

use crate::settings::{Layer, RuleLevel, SETTINGS_FILE, SLANGD_FILE, SettingsFile, SlangdSettings};

/// How many files are tried as a header's includer.
const MAX_INCLUDERS: usize = 64;

/// What does not come from the project's files.
#[derive(Clone, Default, PartialEq)]
pub struct Invocation {
    pub flags: Layer,
    /// No settings file is read, and nothing is discovered.
    pub is_isolated: bool,
    pub editor: SlangdSettings,
    /// The editor's workspace folders.
    pub folders: Vec<Utf8PathBuf>,
    /// The same, under the editor's names for them.
    pub named_folders: Vec<(String, Utf8PathBuf)>,
}

impl Invocation {
    /// Whether the flags are the only settings, so that every file has the same.
    fn is_all_flags(&self) -> bool {
        self.is_isolated && self.editor == SlangdSettings::default()
    }
}

/// Settings files are read once: after one changes, take [`Project::reloaded`].
pub struct Project {
    pub host: Arc<Host>,
    pub invocation: Invocation,
    settings_files: DashMap<FileId, Loaded<SettingsFile>, FxBuildHasher>,
    slangd_files: DashMap<FileId, Loaded<SlangdSettings>, FxBuildHasher>,
    /// What each settings file last said, which holds while it is being retyped.
    last_valid: Arc<DashMap<FileId, Arc<SettingsFile>, FxBuildHasher>>,
    configurations: DashMap<FileId, Arc<Configuration>, FxBuildHasher>,
    /// Most files have the same layers as some other.
    shared_configurations: Mutex<Vec<(Vec<Layer>, Arc<Configuration>)>>,
    directives: formatting::DirectivesCache,
    editor_device: OnceLock<editor_device::EditorDevice>,
    spaces: variants::Spaces,
    /// Those that the settings have asked for, whether or not they exist.
    device_files: DashSet<FileId, FxBuildHasher>,
    /// Kept only for a command, since the editor's text does not stand still.
    used_suppressions: Arc<OnceLock<suppression::Used>>,
}

type Loaded<T> = Result<Arc<T>, Box<Finding>>;

/// The settings of one file.
#[derive(Clone)]
pub struct Configuration {
    pub options: Options,
    pub build: Build,
    pub variants: Option<variants::Variants>,
    levels: Vec<RuleLevel>,
}

/// The point of view from which a file is analysed.
#[derive(Clone)]
pub struct Context {
    pub module: ModuleId,
    /// The module's primary file: the file itself, or one that includes it.
    pub root: FileId,
    pub configuration: Arc<Configuration>,
}

impl Context {
    /// All that is found in its module and in what that imports, before any is suppressed or reworded.
    pub fn program_findings(&self, db: &dyn Db) -> Vec<Finding> {
        let build = &self.configuration.build;
        let modules = self.module.with_dependencies(db).into_iter();
        modules.flat_map(|module| portability::check_module(db, module, build, Role::of(module, self.module))).collect()
    }
}

impl Project {
    pub fn new(host: Arc<Host>, invocation: Invocation) -> Project {
        Project {
            host,
            invocation,
            settings_files: DashMap::default(),
            slangd_files: DashMap::default(),
            last_valid: Arc::default(),
            configurations: DashMap::default(),
            shared_configurations: Mutex::default(),
            directives: formatting::DirectivesCache::default(),
            editor_device: OnceLock::new(),
            spaces: variants::Spaces::default(),
            device_files: DashSet::default(),
            used_suppressions: Arc::default(),
        }
    }

    pub fn reloaded(&self, invocation: Invocation) -> Project {
        Project { last_valid: self.last_valid.clone(), ..Project::new(self.host.clone(), invocation) }
    }

    /// The same project, for a [fork](semantics::Database::fork) of its database.
    fn fork(&self) -> Project {
        Project {
            settings_files: self.settings_files.clone(),
            slangd_files: self.slangd_files.clone(),
            used_suppressions: self.used_suppressions.clone(),
            ..self.reloaded(self.invocation.clone())
        }
    }

    pub fn configuration(&self, db: &dyn Db, file: FileId) -> Arc<Configuration> {
        if let Some(known) = self.configurations.get(&file) {
            return known.clone();
        }
        let shared = || self.shared_configurations.lock().expect("nothing panics while it is held");
        if self.invocation.is_all_flags()
            && let Some((_, only)) = shared().first()
        {
            return only.clone();
        }
        let layers = self.layers(db, db.path(file)).into_iter().map(|(_, layer)| layer).collect_vec();
        let known = shared().iter().rev().find(|(others, _)| *others == layers).map(|(_, known)| known.clone());
        let configuration = known.unwrap_or_else(|| {
            let configuration = self.configuration_of(db, layers.clone());
            shared().push((layers, configuration.clone()));
            configuration
        });
        self.configurations.insert(file, configuration.clone());
        configuration
    }

    fn configuration_of(&self, db: &dyn Db, layers: Vec<Layer>) -> Arc<Configuration> {
        let mut layer = layers.into_iter().fold(Layer::default(), Layer::over);
        let folders = layer.search_paths.iter().map(|folder| self.host.files.canonical_folder(folder));
        layer.search_paths = folders.unique().collect();
        self.apply_editor_device(db, layer.targets.as_deref_mut().unwrap_or_default());

        let options = Options::new(db, layer.compile_options());
        let levels = std::mem::take(&mut layer.levels);
        let configuration = Configuration { options, build: layer.build(), variants: None, levels };
        Arc::new(self.with_variants(db, configuration, &layer))
    }

    /// They hold options, which do not outlast [`semantics::Database::forget_results`].
    pub fn forget_configurations(&self) {
        self.configurations.clear();
        self.shared_configurations.lock().expect("nothing panics while it is held").clear();
    }

    /// What each source says of a file, under the source's name. The first wins.
    pub fn layers(&self, db: &dyn Db, path: &Utf8Path) -> Vec<(&'static str, Layer)> {
        let Invocation { flags, is_isolated, editor, folders, named_folders } = &self.invocation;
        let settings = self.settings_file(db, path);
        let workspace = folders.iter().filter(|folder| path.starts_with(folder)).max().or(folders.first());

        let targets = self.editor_targets(settings.as_deref(), path);
        let of_settings = settings.as_ref().map(|settings| settings.layer(path));

        let mut flags = Layer { discover: is_isolated.then_some(false), ..flags.clone() };
        if let Some(requests) = &mut flags.targets {
            let named = settings.as_deref().map_or(&[][..], SettingsFile::targets);
            let active = of_settings.as_ref().and_then(|layer| layer.targets.as_deref()).unwrap_or_default();
            *requests = requests.iter().filter_map(|it| settings::over_named_target(it, named, active)).collect();
        }
        let layers = [
            ("the command line", Some(flags)),
            ("the editor", Some(Layer { targets, ..Layer::default() })),
            (SETTINGS_FILE, of_settings),
            (SLANGD_FILE, self.slangd_file(db, path).map(|(folder, settings)| settings.layer(folder, named_folders))),
            (
                "the editor",
                workspace.map(Utf8PathBuf::as_path).or(path.parent()).map(|folder| editor.layer(folder, named_folders)),
            ),
        ];
        layers.into_iter().filter_map(|(source, layer)| Some((source, layer?))).collect()
    }

    /// The nearest `slang-analyzer.toml` above a file.
    pub fn settings_file(&self, db: &dyn Db, path: &Utf8Path) -> Option<Arc<SettingsFile>> {
        let file = self.nearest(db, path, SETTINGS_FILE)?;
        let load = || {
            let read_device = |path: &Utf8Path| self.read_device_file(db, path);
            let settings = Arc::new(SettingsFile::load(db, &*self.host.files, &read_device, readable(db, file)?)?);
            self.last_valid.insert(file, settings.clone());
            Ok(settings)
        };
        let loaded = self.settings_files.entry(file).or_insert_with(load).clone();
        loaded.ok().or_else(|| Some(self.last_valid.get(&file)?.clone()))
    }

    /// The nearest `slangdconfig.json` above a file, with its folder.
    pub fn slangd_file<'db>(&self, db: &'db dyn Db, path: &Utf8Path) -> Option<(&'db Utf8Path, Arc<SlangdSettings>)> {
        let file = self.nearest(db, path, SLANGD_FILE)?;
        let load = || SlangdSettings::load(db, readable(db, file)?).map(Arc::new);
        let loaded = self.slangd_files.entry(file).or_insert_with(load).clone();
        Some((db.path(file).parent()?, loaded.ok()?))
    }

    fn read_device_file(&self, db: &dyn Db, path: &Utf8Path) -> Contents {
        let file = db.file(path);
        self.device_files.insert(file);
        db.contents(file).clone()
    }

    /// Whether a change to this file calls for [`Project::reloaded`].
    pub fn takes_settings_from(&self, db: &dyn Db, file: FileId) -> bool {
        is_settings_file(db.path(file)) || self.device_files.contains(&file)
    }

    /// Whether a device's files were read in vain, so that a new file beside them might help.
    pub fn may_lack_device_file(&self) -> bool {
        let has_fault = self.editor_device.get().is_some_and(Result::is_err)
            || self.settings_files.iter().any(|entry| entry.value().is_err());
        has_fault && !self.device_files.is_empty()
    }

    fn nearest(&self, db: &dyn Db, path: &Utf8Path, name: &str) -> Option<FileId> {
        if self.invocation.is_isolated {
            return None;
        }
        path.ancestors().skip(1).map(|folder| db.file(&folder.join(name))).find(|file| db.exists(*file))
    }

    /// Whether the nearest settings file lists the path under `exclude`.
    pub fn excludes(&self, db: &dyn Db, path: &Utf8Path) -> bool {
        self.settings_file(db, path).is_some_and(|settings| settings.excludes(path))
    }

    /// The shaders that a command takes from a folder, in order, and why some of its entries could not be listed.
    pub fn sources_in(&self, db: &dyn Db, folder: &Utf8Path) -> (Vec<Utf8PathBuf>, Vec<String>) {
        let (mut paths, mut faults) = (Vec::new(), Vec::new());
        for entry in self.host.files.walk(&Root::whole(folder)) {
            match entry {
                Ok((path, EntryKind::File)) if is_source(&path) && !self.excludes(db, &path) => paths.push(path),
                Ok(_) => {}
                Err(fault) => faults.push(fault),
            }
        }
        paths.sort_unstable();
        (paths, faults)
    }

    /// What is wrong in the settings files that have been read.
    pub fn settings_findings(&self, db: &dyn Db) -> Vec<Finding> {
        let mut findings = Vec::new();
        let loaded = self.settings_files.iter().map(|entry| (*entry.key(), entry.value().clone())).collect_vec();
        for (file, settings) in loaded {
            match settings {
                Ok(settings) => findings.extend(self.wanted(db, file, settings.findings.clone())),
                Err(fault) => findings.push(*settings::with_respelling(db, fault)),
            }
        }
        for entry in &self.slangd_files {
            match entry.value() {
                Ok(settings) => findings.extend(settings.misspelt_keys(db, *entry.key())),
                Err(fault) => findings.push(*fault.clone()),
            }
        }
        findings
    }

    /// The file as the primary file of a module.
    pub fn alone(&self, db: &dyn Db, file: FileId) -> Context {
        let configuration = self.configuration(db, file);
        Context { module: ModuleId::of(Unit::new(db, file, configuration.options)), root: file, configuration }
    }

    /// A header, an `implementing` fragment, or any file that lacks names by itself is analysed as part of a module
    /// that includes it, if there is one.
    pub fn context(&self, db: &dyn Db, file: FileId) -> Context {
        let alone = self.alone(db, file);
        let path = db.path(file);
        let is_never_included = || self.host.scanned_tree().is_some_and(|tree| tree.includers(path).is_empty());
        if self.invocation.is_isolated || is_never_included() {
            return alone;
        }
        if is_header(path) || is_fragment(db, alone.module) || lacks_names(db, alone.module) {
            return self.includer(db, file).unwrap_or(alone);
        }
        alone
    }

    /// Climbs from includer to includer. The tree knows them by file name only, so each is asked what it includes.
    fn includer(&self, db: &dyn Db, file: FileId) -> Option<Context> {
        let tree = self.host.tree()?;
        let mut queue = vec![db.path(file)];
        let mut seen = FxHashSet::from_iter([db.path(file)]);
        let mut best = None;
        for index in 0..MAX_INCLUDERS {
            let Some(&path) = queue.get(index) else { break };
            let nearest_first = tree.includers(path).iter().sorted_by_key(|other| tree::distance(path, other));
            queue.extend(nearest_first.map(Utf8PathBuf::as_path).filter(|other| seen.insert(other)));
            if index == 0 {
                continue;
            }
            // It may be included in only some variants.
            let candidates = self.alone(db, db.file(path)).in_each_variant(db);
            if let Some(candidate) = candidates.into_iter().find(|it| it.module.files(db).contains(&file)) {
                let is_whole = !is_header(path) && !is_fragment(db, candidate.module);
                if is_whole && (tree.includers(path).is_empty() || !lacks_names(db, candidate.module)) {
                    return Some(candidate);
                }
                best = Some(candidate);
            }
        }
        best
    }
}

pub fn is_settings_file(path: &Utf8Path) -> bool {
    matches!(path.file_name(), Some(SETTINGS_FILE | SLANGD_FILE))
}

pub fn start_of(file: FileId) -> Location {
    Location { file, range: Default::default() }
}

/// The finding for a file that exists and cannot be read. A precompiled module is only opaque then.
pub fn unreadable(db: &dyn Db, file: FileId) -> Option<Finding> {
    let Contents::Unreadable(reason) = db.contents(file) else { return None };
    if semantics::is_precompiled(db.path(file)) {
        return None;
    }
    let message = format!("cannot read this file: {reason}");
    Some(Finding::new(codes::MISSING_FILE, Severity::Error, message, Some(start_of(file))))
}

/// The finding for a file whose analysis panicked.
pub fn internal_error(file: FileId, panic: &str) -> Finding {
    let message = format!("slang-analyzer failed on this file, through a fault of its own: {panic}");
    Finding::new(codes::INTERNAL_ERROR, Severity::Error, message, Some(start_of(file)))
}

fn readable(db: &dyn Db, file: FileId) -> Result<FileId, Box<Finding>> {
    let fault = unreadable(db, file).map(|finding| Finding { code: codes::INVALID_SETTINGS, ..finding });
    fault.map_or(Ok(file), |fault| Err(Box::new(fault)))
}

fn is_fragment(db: &dyn Db, module: ModuleId) -> bool {
    module.primary_unit().is_some_and(|unit| {
        let tree = unit.item_tree(db);
        tree.roots.iter().any(|&item| tree[item].kind == ItemKind::Implementing)
    })
}

fn lacks_names(db: &dyn Db, module: ModuleId) -> bool {
    module.diagnostics(db).iter().any(|diagnostic| diagnostic.code == codes::UNDEFINED_NAME)
}
