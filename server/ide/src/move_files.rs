//! Keeps `import`, `#include`, `__include`, `module` and `implementing` right when files or folders move.

use camino::{Utf8Path, Utf8PathBuf};
use edits::{Change, Draft, Gate, Intent, Move, Program, describe};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::{CompileOptions, Db, Options, PathForm, locate};
use syntax::{FileId, Location, TextRange, TextSize};

use crate::data::refuse;
use crate::file_references::{FileReference, ReferenceKind, WrittenPath, path_from};
use crate::kinds::is_identifier;
use crate::{Document, Edit, Refusal, Rename, Workspace};

/// The moves are the editor's, and will be made whatever the answer. So all that can be mended is, and the notes say
/// what cannot.
pub(crate) fn follow_moves(db: &dyn Db, moves: &[Move], workspace: &dyn Workspace) -> Rename {
    let programs = workspace.programs();
    let (edits, mut problems) = Mover::new(db, moves).edits(&programs, workspace);
    if problems.is_empty() {
        problems.extend(judge(db, &programs, &edits, moves).err());
    }
    let notes = problems.into_iter().map(|problem| format!("The move needs more work: {problem}.")).collect();
    Rename { edits, notes, ..Rename::default() }
}

fn judge(db: &dyn Db, programs: &[Program<'_>], edits: &[Edit], moves: &[Move]) -> Result<(), String> {
    let change = Change { edits, moves, intent: Intent::Rename(&[]) };
    Gate::new(db, programs).judge_change(change).map_err(|harm| harm.reason)
}

/// A file's or a folder's name within a path.
pub(crate) struct PathPart<'a> {
    /// Without an extension.
    pub(crate) range: TextRange,
    /// The file or folder.
    path: Utf8PathBuf,
    /// None for a folder.
    extension: Option<String>,
    reference: FileReference,
    document: Document<'a>,
}

impl<'a> PathPart<'a> {
    pub(crate) fn at(document: Document<'a>, offset: TextSize) -> Option<PathPart<'a>> {
        let db = document.db;
        let mut references = FileReference::all_in(db, document.file).into_iter();
        let reference = references.find(|reference| reference.location.range.contains_inclusive(offset))?;
        let found =
            locate(db, document.view()?.unit.options(db), document.file, &reference.path.text, reference.path.form);
        let own_module = document.module.primary_unit()?.file(db);
        let file = match reference.kind {
            ReferenceKind::Use => found?,
            ReferenceKind::Implementing => found.unwrap_or(own_module),
            ReferenceKind::Module => own_module,
        };

        let parts = parts(db, &reference);
        let (mut range, mut path) = (*parts.last()?, db.path(file));
        let mut extension = Some(path.extension().unwrap_or_default().to_owned());
        for (&part, folder) in parts.iter().rev().zip(path.ancestors()).skip(1) {
            if part.contains_inclusive(offset) && is_same_name(&document.text()[part], folder.file_name()?) {
                (range, path, extension) = (part, folder, None);
            }
        }
        Some(PathPart { range, path: path.to_owned(), extension, reference, document })
    }

    pub(crate) fn rename(self, new_name: &str, workspace: &dyn Workspace) -> Result<Rename, Refusal> {
        let db = self.document.db;
        let moves = vec![Move { from: self.path.clone(), to: self.new_path(new_name)? }];
        let Move { from, to } = &moves[0];
        if from == to {
            return Ok(Rename::default());
        }
        if db.exists(db.file(to)) || workspace.files().iter().any(|file| file.starts_with(to)) {
            refuse!("`{}` exists already.", to.file_name().unwrap_or_default());
        }
        if let Some(reason) = workspace.protection(db.file(from)) {
            refuse!("`{}` cannot be renamed: {reason}.", from.file_name().unwrap_or_default());
        }
        let programs = self.document.programs(workspace);
        let (mut edits, problems) = Mover::new(db, &moves).edits(&programs, workspace);
        // A module may have had another name than its file.
        if self.reference.kind == ReferenceKind::Module && edits.iter().all(|it| it.location != self.reference.location)
        {
            edits.push(with_last_part(&self.reference, to.file_stem().unwrap_or_default()));
        }
        if let Some(problem) = problems.into_iter().next().or_else(|| judge(db, &programs, &edits, &moves).err()) {
            refuse!("`{new_name}` cannot be used: {problem}.");
        }
        Ok(Rename { edits, moves, ..Rename::default() })
    }

    fn new_path(&self, new_name: &str) -> Result<Utf8PathBuf, Refusal> {
        let extension =
            self.extension.as_deref().filter(|it| !it.is_empty()).map(|it| format!(".{it}")).unwrap_or_default();
        let mut name = new_name.strip_suffix(&extension).unwrap_or(new_name).to_owned();
        let is_allowed = |letter: char| letter.is_alphanumeric() || "_-+. ".contains(letter);
        if name.trim_matches(['.', ' ']) != name || name.is_empty() || !name.chars().all(is_allowed) {
            refuse!(
                "`{new_name}` is not a plain name for a file or folder. To move one elsewhere, use the editor's file tree."
            );
        }
        if self.reference.path.form == PathForm::Dotted && self.path.file_name().is_some_and(|old| old.contains('-')) {
            name = name.replace('_', "-");
        }
        Ok(self.path.with_file_name(name + &extension))
    }
}

/// The names in a path, the last without its extension.
fn parts(db: &dyn Db, reference: &FileReference) -> Vec<TextRange> {
    let Location { file, range } = reference.location;
    let mut parts = Vec::new();
    let mut start = range.start();
    for piece in db.text(file)[range].split(reference.path.separators()) {
        let is_padding = |letter: char| letter.is_whitespace() || "\"<>".contains(letter);
        let skipped = TextSize::of(piece) - TextSize::of(piece.trim_start_matches(is_padding));
        parts.push(TextRange::at(start + skipped, TextSize::of(piece.trim_matches(is_padding))));
        start += TextSize::of(piece) + TextSize::new(1);
    }
    if let Some(last) = parts.last_mut() {
        let stem = Utf8Path::new(&db.text(file)[*last]).file_stem().unwrap_or_default();
        *last = TextRange::at(last.start(), TextSize::of(stem));
    }
    parts
}

fn is_same_name(written: &str, on_disk: &str) -> bool {
    written.replace('-', "_").eq_ignore_ascii_case(&on_disk.replace('-', "_"))
}

fn last_part(path: &WrittenPath) -> &str {
    let last = path.text.rsplit(path.separators()).next().unwrap_or_default();
    last.strip_suffix(".slang").unwrap_or(last)
}

/// Gives a module's name a new end, where it is only a name, and leads to no file.
fn with_last_part(reference: &FileReference, stem: &str) -> Edit {
    let path = &reference.path;
    let (before, after) = path.text.rsplit_once(last_part(path)).unwrap_or_default();
    let name = stem.replace('-', "_");
    let renamed = match path.form {
        PathForm::Dotted if is_identifier(&name) => WrittenPath { text: format!("{before}{name}"), form: path.form },
        PathForm::Dotted => WrittenPath { text: stem.to_owned(), form: PathForm::Quoted },
        _ => WrittenPath { text: format!("{before}{stem}{after}"), form: path.form },
    };
    Edit { location: reference.location, text: renamed.source() }
}

struct Mover<'a> {
    db: &'a dyn Db,
    /// With the moves made.
    draft: Draft<'a>,
}

/// A file to look through, as part of a module.
#[derive(Clone, Copy)]
struct Referrer {
    file: FileId,
    options: Options,
    primary_file: FileId,
}

impl<'a> Mover<'a> {
    fn new(db: &'a dyn Db, moves: &[Move]) -> Mover<'a> {
        Mover { db, draft: Draft::new(db, moves) }
    }

    /// The edits, and a clause for each reference that cannot be mended.
    fn edits(&self, programs: &[Program<'_>], workspace: &dyn Workspace) -> (Vec<Edit>, Vec<String>) {
        let db = self.db;
        let mut pending = Vec::new();
        for Program { module, .. } in Program::with_imports(db, programs) {
            let Some(unit) = module.primary_unit() else { continue };
            let (options, primary_file) = (unit.options(db), unit.file(db));
            pending.extend(module.files(db).map(|file| Referrer { file, options, primary_file }));
        }
        pending.reverse();
        let (mut edits, mut problems) = (Vec::new(), Vec::new());
        let mut seen = FxHashSet::default();
        let mut reached = Vec::new();
        while let Some(referrer) = pending.pop().or_else(|| reached.pop()) {
            if !seen.insert(referrer.file) {
                continue;
            }
            for reference in FileReference::all_in(db, referrer.file) {
                let target = locate(db, referrer.options, referrer.file, &reference.path.text, reference.path.form);
                // Skipped code may be the only way to a file.
                reached.extend(target.map(|file| Referrer { file, ..referrer }));
                let place = || describe(db, reference.location);
                match (self.mend(referrer, &reference, target), workspace.protection(referrer.file)) {
                    (Mending::Needless, _) => {}
                    (Mending::Edit(edit), None) => edits.push(edit),
                    (Mending::Edit(_), Some(reason)) => {
                        problems.push(format!("{} cannot be changed, as {reason}", place()))
                    }
                    (Mending::Impossible, _) => problems.push(format!("no path leads from {} to its file", place())),
                }
            }
        }
        (edits, problems)
    }

    fn mend(&self, referrer: Referrer, reference: &FileReference, target: Option<FileId>) -> Mending {
        match (reference.kind, target) {
            (ReferenceKind::Module, _) | (ReferenceKind::Implementing, None) => {
                let old = self.db.path(referrer.primary_file);
                let new = self.draft.moved(old);
                let (old, new) = (old.file_stem().unwrap_or_default(), new.file_stem().unwrap_or_default());
                if old == new || !is_same_name(last_part(&reference.path), old) {
                    return Mending::Needless;
                }
                Mending::Edit(with_last_part(reference, new))
            }
            (_, Some(target)) => self.redirect(referrer, reference, target),
            (_, None) => Mending::Needless,
        }
    }

    fn redirect(&self, referrer: Referrer, reference: &FileReference, target: FileId) -> Mending {
        let (db, draft, old) = (self.db, self.draft.db(), &reference.path);
        let base = base_folder(db, referrer.file, old, target);
        // Discovery would find a file wherever it moves, but the compiler knows only the folder that served so far.
        let configured = referrer.options.get(db).search_paths.iter().map(Utf8PathBuf::as_path);
        let own_folder = db.path(referrer.file).parent();
        let discovered = base.filter(|base| Some(*base) != own_folder);
        let search_paths = configured.chain(discovered).map(|folder| self.draft.moved(folder)).unique().collect_vec();
        let options =
            CompileOptions { search_paths: search_paths.clone(), discover: false, ..CompileOptions::default() };
        let options = Options::new(draft, options);

        let (from, target) = (self.draft.file(referrer.file), self.draft.file(target));
        let leads_there = |path: &WrittenPath| locate(draft, options, from, &path.text, path.form) == Some(target);
        if leads_there(old) {
            return Mending::Needless;
        }
        let (folder, path) = (draft.path(from).parent(), draft.path(target));
        let same_base = discovered.map(|base| self.draft.moved(base));
        let roots = same_base.as_deref().into_iter().chain(folder).chain(search_paths.iter().map(Utf8PathBuf::as_path));
        let below = roots.filter_map(|root| path.strip_prefix(root).ok().map(Utf8Path::to_owned));
        let relatives = below.chain(folder.and_then(|folder| path_from(folder, path)));
        let forms = [old.form, if old.form == PathForm::AngledHeader { PathForm::Header } else { old.form }];
        let candidates = relatives.cartesian_product(forms).filter_map(|(relative, form)| like(old, &relative, form));
        match { candidates }.find(leads_there) {
            Some(new) => Mending::Edit(Edit { location: reference.location, text: new.source() }),
            None => Mending::Impossible,
        }
    }
}

enum Mending {
    Needless,
    Edit(Edit),
    Impossible,
}

/// The folder from which a path was followed to its file.
fn base_folder<'db>(db: &'db dyn Db, from: FileId, path: &WrittenPath, target: FileId) -> Option<&'db Utf8Path> {
    let parts = path.text.split(path.separators()).filter(|part| !matches!(*part, "" | ".")).collect_vec();
    if parts.contains(&"..") { db.path(from).parent() } else { db.path(target).ancestors().nth(parts.len()) }
}

/// A path to write in place of `old`, which has the extension only if that had it.
fn like(old: &WrittenPath, relative: &Utf8Path, form: PathForm) -> Option<WrittenPath> {
    let mut new = WrittenPath::new(relative, form)?;
    if old.form == PathForm::Quoted && !old.text.ends_with(".slang") {
        new.text = new.text.strip_suffix(".slang")?.to_owned();
    }
    Some(new)
}
