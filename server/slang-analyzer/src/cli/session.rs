//! One run's database, project and named files.

use std::io::Read;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use anyhow::{Context, bail};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use portability::{Finding, NamedEntryPoint, TargetRequest, codes};
use project::fix::{Applicability, Fixer};
use project::settings::SETTINGS_FILE;
use project::{Batch, Disk, Host, Invocation, Project, Root, is_header, is_source, portions};
use semantics::{Contents, Database, is_precompiled};
use syntax::FileId;

use super::Inputs;
use super::progress::Counter;
use super::report::Sources;
use super::slangc_flags::SlangcFlags;
use crate::compiler::PrecompiledModules;

const MAX_STDIN_BYTES: u64 = 64 << 20;

pub(super) struct Session {
    /// Never dropped: the process is about to end, which frees it faster.
    pub(super) db: ManuallyDrop<Database>,
    pub(super) project: Project,
    pub(super) working_folder: Utf8PathBuf,
    /// The files that were named, and those found in the folders that were.
    pub(super) paths: Vec<Utf8PathBuf>,
    /// The files and the folders that were named.
    pub(super) files: Vec<Utf8PathBuf>,
    pub(super) folders: Vec<Utf8PathBuf>,
    /// From `-entry`.
    pub(super) entry_points: Vec<NamedEntryPoint>,
    /// The bytes that `-` stood for.
    pub(super) stdin: Option<Vec<u8>>,
    disk: Arc<Disk>,
    progress: Counter,
}

impl Session {
    pub(super) fn open(inputs: &Inputs, flags: SlangcFlags) -> anyhow::Result<Session> {
        let precompiled = PrecompiledModules::default();
        let disk = Arc::new(precompiled.disk());
        let host = Arc::new(Host::new(disk.clone()));
        let working_folder = std::env::current_dir().context("cannot find the working folder")?;
        let working_folder = host.files.canonical_folder(&Utf8PathBuf::try_from(working_folder)?);
        let SlangcFlags { mut layer, targets, entry_points, notes, .. } = flags;
        // As with `-r`, a precompiled module on the command line is there to be imported.
        let modules = inputs.paths.iter().filter(|path| is_precompiled(path));
        layer.search_paths.extend(modules.filter_map(|path| path.parent().map(Utf8Path::to_owned)));
        layer.search_paths.iter_mut().for_each(|path| *path = working_folder.join(&*path));
        let invocation = Invocation { flags: layer, is_isolated: inputs.isolated, ..Invocation::default() };
        let folder_of = |path: &Utf8PathBuf| {
            let path = working_folder.join(path);
            if is_source(&path) || is_precompiled(&path) { path.parent().map(Utf8Path::to_owned) } else { Some(path) }
        };
        let folders = inputs
            .paths
            .iter()
            .filter_map(folder_of)
            .dedup()
            .unique()
            .map(|it| host.files.canonical_folder(&it))
            .collect();
        precompiled.set_invocation(Invocation { folders, ..invocation.clone() });
        let db = ManuallyDrop::new(Database::new(host.clone()));
        let project = Project::new(host, invocation);
        let mut session = Session {
            db,
            project,
            working_folder,
            paths: Vec::new(),
            files: Vec::new(),
            folders: Vec::new(),
            entry_points,
            stdin: None,
            disk,
            progress: Counter::new(),
        };

        let mut named = inputs.paths.iter().map(Utf8PathBuf::as_path).unique_by(|path| path.as_str()).collect_vec();
        match (named.is_empty(), &inputs.stdin_filename) {
            (true, None) => named.push(".".into()),
            (true, Some(_)) => named.push("-".into()),
            (false, Some(_)) if !named.contains(&"-".into()) => bail!("`--stdin-filename` needs `-` among the paths"),
            (false, _) => {}
        }
        session.read_ahead(&named);
        let mut folders = Vec::new();
        for path in named {
            folders.push(match path.as_str() {
                "-" => session.add_stdin(inputs.stdin_filename.as_deref().unwrap_or("stdin.slang".into()))?,
                _ if !session.has_text(path) && path.is_dir() => session.add_folder(path)?,
                _ => session.add_file(path)?,
            });
        }
        session.paths = std::mem::take(&mut session.paths).into_iter().unique_by(|path| path.to_string()).collect();
        session.project.host.scan_on_demand(session.roots_above(&folders));
        session.check_settings()?;
        session.project.invocation.flags.targets = targets.requests(&session.named_targets())?;
        for note in notes {
            super::log(&format!("note: {}", super::report::printable(&note)));
        }
        Ok(session)
    }

    /// Refuses a `--variant` that does not exist, and more variants than can be checked.
    pub(super) fn check_variants(&self) -> anyhow::Result<()> {
        let too_many = self.batch().too_many_variants();
        if let Some(fault) = self.project.variant_fault() {
            bail!(fault);
        }
        match too_many.and_then(|finding| Some((finding.location?, finding.message))) {
            Some((location, message)) => bail!("{}: {message}", self.sources().place(location)),
            None => Ok(()),
        }
    }

    pub(super) fn batch(&self) -> Batch<'_> {
        let Session { db, project, paths, entry_points, progress, .. } = self;
        Batch { db, project, paths, entry_points, progress }
    }

    /// The findings are only to be shown.
    pub(super) fn check_in_portions(&mut self) -> Vec<Finding> {
        // Each `-entry` is sought in all the files.
        if !self.entry_points.is_empty() {
            return self.batch().check();
        }
        portions::check(&mut self.db, &self.project, &self.paths, &self.progress, portions::Sizes::USUAL)
    }

    pub(super) fn fixer(&mut self, applicability: Applicability) -> Fixer<'_> {
        let Session { db, project, paths, entry_points, progress, .. } = self;
        Fixer { db, project, paths, entry_points, progress, applicability }
    }

    pub(super) fn sources(&self) -> Sources<'_> {
        Sources::new(self.db.upcast(), &*self.disk, &self.working_folder)
    }

    /// Files are added one by one, for a fixed order of errors, but a shell's glob may name thousands.
    fn read_ahead(&self, named: &[&Utf8Path]) {
        let sources = named.iter().filter(|path| is_source(path)).map(|path| self.working_folder.join(path));
        self.batch().map("Reading", &sources.collect_vec(), |db, path| _ = db.contents(db.file(path)));
    }

    /// Whether [`Session::read_ahead`] found a file there, which spares asking the system again.
    fn has_text(&self, named: &Utf8Path) -> bool {
        let db = self.db.upcast();
        is_source(named) && matches!(db.contents(db.file(&self.working_folder.join(named))), Contents::Text(_))
    }

    /// Returns the file's folder, as the other two do.
    fn add_file(&mut self, named: &Utf8Path) -> anyhow::Result<Utf8PathBuf> {
        let db = self.db.upcast();
        let file = db.file(&self.working_folder.join(named));
        match db.contents(file) {
            Contents::Text(_) => Ok(self.add(file)),
            Contents::Unreadable(_) if is_precompiled(named) => Ok(self.add(file)),
            Contents::Missing => bail!("cannot read `{named}`: there is no such file or folder"),
            Contents::Unreadable(reason) => bail!("cannot read `{named}`: {reason}"),
        }
    }

    fn add_stdin(&mut self, named: &Utf8Path) -> anyhow::Result<Utf8PathBuf> {
        let mut bytes = Vec::new();
        std::io::stdin().take(MAX_STDIN_BYTES + 1).read_to_end(&mut bytes).context("cannot read stdin")?;
        if bytes.len() as u64 > MAX_STDIN_BYTES {
            bail!("cannot read stdin: it is larger than the limit of {} MiB", MAX_STDIN_BYTES >> 20);
        }
        // The database reads the saved file first, whose encoding must not be the one that is remembered.
        let file = self.db.upcast().file(&self.working_folder.join(named));
        let path = self.db.upcast().path(file).to_owned();
        self.db.set_contents(&path, self.disk.decode(&path, &bytes));
        self.stdin = Some(bytes);
        Ok(self.add(file))
    }

    fn add(&mut self, file: FileId) -> Utf8PathBuf {
        let path = self.db.upcast().path(file);
        self.paths.push(path.to_owned());
        self.files.push(path.to_owned());
        path.parent().unwrap_or(path).to_owned()
    }

    fn add_folder(&mut self, named: &Utf8Path) -> anyhow::Result<Utf8PathBuf> {
        let folder = self.project.host.files.canonical_folder(&self.working_folder.join(named));
        folder.read_dir().with_context(|| format!("cannot read `{named}`"))?;
        let (mut paths, faults) = self.project.sources_in(self.db.upcast(), &folder);
        for fault in faults {
            super::log(&format!("warning: {}", super::report::printable(&fault)));
        }
        if self.project.invocation.is_isolated {
            paths.retain(|path| !is_header(path));
        }
        self.paths.extend(paths);
        self.folders.push(folder.clone());
        Ok(folder)
    }

    /// Where the project that holds a folder starts: at its settings file or repository, else where the user stands.
    pub(super) fn root_above(&self, folder: &Utf8Path) -> Root {
        let unmarked = if folder.starts_with(&self.working_folder) { &self.working_folder } else { folder };
        Root::marked_above(&*self.disk, folder).unwrap_or_else(|| Root::whole(unmarked))
    }

    /// As [`Session::root_above`] for each folder, with each root once.
    fn roots_above(&self, folders: &[Utf8PathBuf]) -> Vec<Root> {
        // A shell's glob may name hundreds of neighbours, and those that start no project share their parent's root.
        let start = |folder: &Utf8PathBuf| match folder.parent() {
            Some(parent) if parent.starts_with(&self.working_folder) && !Root::is_marked(&*self.disk, folder) => {
                parent.to_owned()
            }
            _ => folder.clone(),
        };
        let starts = folders.iter().dedup().map(start).dedup().unique();
        starts.map(|folder| self.root_above(&folder)).unique().collect()
    }

    /// The targets of all the settings files that apply to what was named.
    fn named_targets(&self) -> Vec<TargetRequest> {
        let in_folders = self.folders.iter().map(|folder| folder.join(SETTINGS_FILE));
        let paths = in_folders.chain(self.paths.iter().unique_by(|path| path.parent()).cloned());
        let settings = paths.filter_map(|path| self.project.settings_file(self.db.upcast(), &path));
        settings
            .unique_by(|settings| settings.folder.clone())
            .flat_map(|settings| settings.targets().to_vec())
            .collect()
    }

    fn check_settings(&self) -> anyhow::Result<()> {
        let db = self.db.upcast();
        for path in self.paths.iter().unique_by(|path| path.parent()) {
            self.project.settings_file(db, path);
            self.project.slangd_file(db, path);
        }
        let findings = self.project.settings_findings(db);
        let sources = self.sources();
        let broken = findings
            .iter()
            .filter(|finding| finding.code == codes::INVALID_SETTINGS && finding.severity == syntax::Severity::Error);
        match broken.filter_map(|finding| Some((sources.place(finding.location?), &finding.message))).min() {
            Some((place, message)) => bail!("{place}: {message}"),
            None => Ok(()),
        }
    }
}
