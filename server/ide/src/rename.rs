//! Rename: find what is meant, survey its uses under each setting of the `#if`s, and put the edits before the gate.

mod extent;
mod macros;
mod subject;
mod survey;
mod unsure;

use edits::{Change, Gate, Harm, Intent, describe};
use itertools::Itertools;
use semantics::{Db, Def, DefRef, ModuleId, Scope};
use syntax::{Location, Name, TextRange, TextSize};

use self::extent::Extent;
use self::subject::{Kind, Subject};
use self::survey::Survey;
use crate::data::refuse;
use crate::kinds::{is_identifier, is_member};
use crate::names::Meaning;
use crate::{Document, Edit, Refusal, Rename, Workspace, move_files};

pub(crate) fn prepare_rename(document: Document<'_>, offset: TextSize) -> Result<TextRange, Refusal> {
    if let Some(part) = move_files::PathPart::at(document, offset) {
        return Ok(part.range);
    }
    let subject = Subject::at(document, offset)?;
    Ok(without_quotes(document.db, subject.token).range)
}

pub(crate) fn rename(
    document: Document<'_>,
    offset: TextSize,
    new_name: &str,
    workspace: &dyn Workspace,
) -> Result<Rename, Refusal> {
    if let Some(part) = move_files::PathPart::at(document, offset) {
        return part.rename(new_name, workspace);
    }
    let (db, subject) = (document.db, Subject::at(document, offset)?);
    if !is_identifier(new_name) {
        refuse!("`{new_name}` is not a name: use letters, digits and underscores, and no digit first.");
    }
    if crate::keywords::is_reserved(new_name) {
        refuse!("`{new_name}` is a keyword.");
    }
    if subject.name == new_name {
        return Ok(Rename::default());
    }
    let renaming = Renaming { db, subject: &subject, new: Name::new(new_name), workspace };
    renaming.run(document)
}

struct Renaming<'a> {
    db: &'a dyn Db,
    subject: &'a Subject,
    new: Name,
    workspace: &'a dyn Workspace,
}

impl Renaming<'_> {
    fn run(&self, document: Document<'_>) -> Result<Rename, Refusal> {
        let (db, subject) = (self.db, self.subject);
        let (programs, modules) = if let Kind::Local { .. } = subject.kind {
            let programs = self.programs_with_the_function(document);
            (programs.clone(), programs)
        } else {
            let programs = document.programs(self.workspace);
            let modules = edits::Program::with_imports(db, &programs);
            (programs, modules)
        };
        let names = self.names();

        let mut survey = Survey::new(db, subject);
        survey.read_as_configured(&modules);
        let extent = Extent::new(db, subject, &survey.homes(), &modules, &names, self.workspace);
        let mut gate = Gate::new(db, &programs);
        survey.read_scenarios(&extent, &mut gate);

        let (tokens, unsure) = if subject.kind == Kind::Macro {
            (macros::tokens(&survey, self.new)?, Vec::new())
        } else {
            let family = survey.family()?;
            family.defs.iter().try_for_each(|def| self.check_siblings(*def))?;
            extent.modules.iter().try_for_each(|module| self.check_importer(*module, &family.defs))?;
            let unsure = unsure::uses(&survey, &family, &extent);
            (family.tokens, unsure)
        };
        let tokens = tokens.into_iter().sorted_by_key(|token| (db.path(token.file), token.range.start()));
        let edits: Vec<_> = tokens.map(|token| self.edit(token)).try_collect()?;
        self.check_files(&edits)?;

        let harmful = |harm: Harm| Refusal(format!("`{}` cannot be used: {}.", self.new, harm.reason));
        gate.judge_change(Change { edits: &edits, moves: &[], intent: Intent::Rename(&names) }).map_err(harmful)?;
        // A macro's new name is spelled nowhere in its units, which holds under any setting.
        if subject.kind != Kind::Macro {
            for (scenario, modules) in &extent.scenarios {
                gate.judge_rename_in(scenario, modules, &edits, &names).map_err(|harm| {
                    Refusal(format!("`{}` cannot be used: under other macros, {}.", self.new, harm.reason))
                })?;
            }
        }
        let unsure = unsure.into_iter().map(|(token, reason)| {
            let is_protected = self.workspace.protection(token.file).is_some();
            let edit = if is_protected { None } else { self.edit(token).ok() };
            crate::UnsureUse { location: token, reason, edit }
        });
        Ok(Rename { edits, moves: Vec::new(), unsure: unsure.collect(), notes: self.notes(document) })
    }

    /// A header's function is compiled in each module that includes it, and nothing else sees its locals.
    fn programs_with_the_function<'a>(&'a self, document: Document<'a>) -> Vec<edits::Program<'a>> {
        let mut programs = document.programs(self.workspace);
        let file = self.subject.declaration.file;
        programs.retain(|program| program.module.files(self.db).contains(&file));
        programs
    }

    /// Every spelling, old and new.
    fn names(&self) -> Vec<Name> {
        let short = self.new.strip_suffix("Attribute").map(Name::new);
        self.subject.spellings.iter().copied().chain([self.new]).chain(short).collect()
    }

    fn edit(&self, token: Location) -> Result<Edit, Refusal> {
        let (location, old) = (without_quotes(self.db, token), self.subject.name);
        let written = &self.db.text(location.file)[location.range];
        if old == written {
            return Ok(Edit { location, text: self.new.to_string() });
        }
        if old.strip_suffix("Attribute") != Some(written) {
            refuse!("A macro builds the name `{old}`, at {}.", describe(self.db, location));
        }
        match self.new.strip_suffix("Attribute") {
            Some(short) => Ok(Edit { location, text: short.to_owned() }),
            None => refuse!("`{old}` is used as an attribute, so its name must end in `Attribute`."),
        }
    }

    fn check_files(&self, edits: &[Edit]) -> Result<(), Refusal> {
        for edit in edits.iter().unique_by(|edit| edit.location.file) {
            if let Some(reason) = self.workspace.protection(edit.location.file) {
                let place = describe(self.db, edit.location);
                refuse!("`{}` also stands at {place}, which cannot be changed: {reason}.", self.subject.name);
            }
        }
        Ok(())
    }

    /// Sharing a name with a sibling may add no error today, but is never what the user means.
    fn check_siblings(&self, def: Def) -> Result<(), Refusal> {
        let (db, new) = (self.db, self.new);
        let scope = Scope::of(db, def);
        let siblings = match def.parent(db).and_then(|parent| scope.self_type(parent)) {
            Some(owner) if is_member(db, def) => scope.members_named(owner, new).to_vec(),
            _ => scope.lookup(new),
        };
        self.clash(&siblings)
    }

    /// A module that sees what is renamed must not see another declaration of the new name beside it.
    fn check_importer(&self, module: ModuleId, renamed: &[Def]) -> Result<(), Refusal> {
        let scope = Scope::of_module(self.db, module);
        if scope.lookup(self.subject.name).iter().any(|found| renamed.contains(&found.def)) {
            return self.clash(&scope.lookup(self.new));
        }
        Ok(())
    }

    fn clash(&self, siblings: &[DefRef]) -> Result<(), Refusal> {
        let (db, new) = (self.db, self.new);
        let Some(&sibling) = siblings.first() else { return Ok(()) };
        match Meaning::Def(sibling).declaration(db) {
            Some(location) => refuse!("`{new}` would clash with the one at {}.", describe(db, location)),
            None => refuse!("`{new}` would clash with a built-in of that name."),
        }
    }

    fn notes(&self, document: Document<'_>) -> Vec<String> {
        let old = self.subject.name;
        let is_entry_point = document.build.extra_entry_points.iter().any(|entry_point| *old == *entry_point.name);
        if self.subject.kind != Kind::Global || !is_entry_point {
            return Vec::new();
        }
        vec![format!("The settings name `{old}` as an entry point: change it there too.")]
    }
}

/// An attribute may name a function in a string.
fn without_quotes(db: &dyn Db, token: Location) -> Location {
    let text = &db.text(token.file)[token.range];
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => {
            Location { range: TextRange::at(token.range.start() + TextSize::new(1), TextSize::of(inner)), ..token }
        }
        None => token,
    }
}
