//! The modules in which a rename can matter, and the settings of their `#if`s under which to read them.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use edits::{Conditional, Program, Scenario, directives, spells_any, spells_any_within};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::{Db, ModuleId};
use syntax::{FileId, Location, Name};

use super::subject::{Kind, Subject};
use crate::Workspace;
use crate::view::View;

/// A conditional in an import may choose a type, and so a member, without spelling its name. If a rename meets no more
/// conditionals than this, those are tried too.
const FEW_CONDITIONALS: usize = 12;

/// Past this many, a conditional outside function bodies is tried only if it spells a name, or reaches other code.
const MANY_CONDITIONALS: usize = 24;

pub(super) struct Extent<'a> {
    /// Those that spell one of the names, and can see the declaration under some setting.
    pub(super) modules: Vec<ModuleId>,
    /// Each with the modules that it bears on.
    pub(super) scenarios: Vec<(Scenario, Vec<Program<'a>>)>,
}

impl<'a> Extent<'a> {
    /// `homes` are the files known to declare what is renamed, and `names` its old and new spellings.
    pub(super) fn new(
        db: &dyn Db,
        subject: &Subject,
        homes: &[FileId],
        programs: &[Program<'a>],
        names: &[Name],
        workspace: &dyn Workspace,
    ) -> Extent<'a> {
        let programs = programs.iter().copied().unique_by(|program| program.module).collect_vec();
        let all_modules = programs.iter().map(|program| program.module).collect_vec();
        let headers = workspace.files().iter().into_group_map_by(|path| path.file_name().unwrap_or_default());
        let files: FxHashMap<_, _> = all_modules.iter().map(|it| (*it, possible_files(db, *it, &headers))).collect();
        let spells_a_name = |file: &FileId| spells_any(db, *file, names);
        let spelling: FxHashSet<_> = files.values().flatten().copied().unique().filter(spells_a_name).collect();
        let is_home = |module: &ModuleId| files[module].iter().any(|file| homes.contains(file));
        let providers: FxHashSet<_> =
            all_modules.iter().copied().filter(|module| is_home(module) || may_see_anything(db, *module)).collect();

        // For each module of the extent, the files of all that it imports.
        let mut imported = Vec::new();
        for program in programs {
            let module = program.module;
            if !files[&module].iter().any(|file| spelling.contains(file)) {
                continue;
            }
            let dependencies = module.with_dependencies(db);
            let is_in_extent = match subject.kind {
                Kind::Local { .. } => is_home(&module),
                Kind::Macro => true,
                Kind::Member | Kind::Global => dependencies.iter().any(|it| providers.contains(it)),
            };
            if is_in_extent {
                // For a local, `programs` leaves the imports out.
                let their_files: FxHashSet<_> =
                    dependencies[1..].iter().filter_map(|it| files.get(it)).flatten().copied().collect();
                imported.push((program, their_files));
            }
        }
        let modules = imported.iter().map(|(program, _)| program.module).collect_vec();

        let own_files = modules.iter().flat_map(|module| &files[module]).copied().unique().collect_vec();
        let carriers = with_macros_that_spell(db, names, &own_files);
        let bodies = Bodies::of(db, &modules, &carriers);
        let mut conditionals = own_files.iter().flat_map(|file| Conditional::all_in(db, *file)).collect_vec();
        // A header that is not read may be the host's, so it counts only for what it says of the names.
        let read_files: FxHashSet<_> = modules.iter().flat_map(|module| module.files(db)).collect();
        conditionals.retain(|it| {
            let may_matter = it.reaches_out || bodies.may_depend_on(subject, it);
            it.spells_any(db, &carriers) || (may_matter && read_files.contains(&it.location.file))
        });
        if conditionals.len() > MANY_CONDITIONALS {
            let is_near = |it: &Conditional| bodies.around(it.location).is_some();
            conditionals.retain(|it| it.reaches_out || is_near(it) || it.spells_any(db, &carriers));
        }
        let mut seen_by_importers: FxHashSet<_> = FxHashSet::default();
        if matches!(subject.kind, Kind::Member | Kind::Global) {
            let others = imported.iter().flat_map(|(_, files)| files).unique().filter(|it| !own_files.contains(it));
            let others = others.sorted().flat_map(|file| Conditional::all_in(db, *file)).collect_vec();
            let are_few = conditionals.len() + others.len() <= FEW_CONDITIONALS;
            if are_few {
                conditionals.extend(others);
            }
            let outside_bodies = conditionals.iter().filter(|it| bodies.around(it.location).is_none());
            seen_by_importers
                .extend(outside_bodies.filter(|it| are_few || it.spells_any(db, &carriers)).map(|it| it.location));
        }

        let mut scenarios = Vec::new();
        for scenario in Scenario::covering(db, &conditionals, &carriers) {
            let bears_on = |module: &ModuleId, imported_files: &FxHashSet<FileId>| {
                scenario.conditionals.iter().any(|it| {
                    files[module].contains(&it.file)
                        || (seen_by_importers.contains(it) && imported_files.contains(&it.file))
                })
            };
            let concerned = imported.iter().filter(|(it, files)| bears_on(&it.module, files)).map(|it| it.0).collect();
            scenarios.push((scenario, concerned));
        }
        Extent { modules, scenarios }
    }
}

/// A module's files, and those that a skipped `#include` may name.
fn possible_files(db: &dyn Db, module: ModuleId, by_name: &HashMap<&str, Vec<&Utf8PathBuf>>) -> Vec<FileId> {
    let mut files = module.files(db).collect_vec();
    for skipped in View::all(db, module).flat_map(|view| &view.source.inactive) {
        let lines = db.text(skipped.file)[skipped.range].lines().filter(|line| line.contains("include"));
        for path in lines.filter_map(|line| line.split(['"', '<', '>']).nth(1)) {
            let Some(name) = Utf8Path::new(path).file_name() else { continue };
            files.extend(by_name.get(name).into_iter().flatten().map(|path| db.file(path)));
        }
    }
    files.into_iter().unique().collect()
}

/// What it imports is not known in full: an import is missing or skipped, or it is a header with no includer.
fn may_see_anything(db: &dyn Db, module: ModuleId) -> bool {
    let is_header =
        module.primary_unit().is_some_and(|unit| !matches!(db.path(unit.file(db)).extension(), Some("slang" | "hlsl")));
    let skips_an_import = View::all(db, module).flat_map(|view| &view.source.inactive).any(|skipped| {
        let text = &db.text(skipped.file)[skipped.range];
        text.contains("import") || text.contains("__include")
    });
    is_header || skips_an_import || module.is_incomplete(db)
}

/// The names, and the macros through whose expansion they may appear.
fn with_macros_that_spell(db: &dyn Db, names: &[Name], files: &[FileId]) -> Vec<Name> {
    let mut users = FxHashMap::<Name, Vec<Name>>::default();
    for directive in files.iter().flat_map(|file| directives(db, *file)) {
        for token in directive.free_tokens() {
            users.entry(token.text).or_default().push(directive.operands[0].text);
        }
    }
    let mut carriers = names.to_vec();
    let mut next = 0;
    while let Some(name) = carriers.get(next) {
        carriers.extend(users.remove(name).unwrap_or_default());
        next += 1;
    }
    carriers.into_iter().unique().collect()
}

/// The function bodies of some modules, by file.
struct Bodies(FxHashMap<FileId, Vec<Body>>);

struct Body {
    location: Location,
    spells_a_name: bool,
}

impl Bodies {
    fn of(db: &dyn Db, modules: &[ModuleId], names: &[Name]) -> Bodies {
        let mut bodies = FxHashMap::<_, Vec<_>>::default();
        for view in modules.iter().flat_map(|module| View::all(db, *module)) {
            for (def, place) in view.defs() {
                let (Some(braces), Some(_)) = (place.braces, def.body(db)) else { continue };
                let location = view.source.location(braces);
                let spells_a_name = spells_any_within(db, location, names);
                bodies.entry(location.file).or_default().push(Body { location, spells_a_name });
            }
        }
        Bodies(bodies)
    }

    fn around(&self, location: Location) -> Option<&Body> {
        self.0.get(&location.file)?.iter().find(|body| body.location.range.contains_range(location.range))
    }

    /// Whether a conditional that spells none of the names may yet decide what one of them means, as by choosing the
    /// type before a dot.
    fn may_depend_on(&self, subject: &Subject, conditional: &Conditional) -> bool {
        let Location { file, range } = conditional.location;
        match subject.kind {
            Kind::Macro => false,
            Kind::Local { owner } => owner.file == file && owner.range.intersect(range).is_some(),
            Kind::Member | Kind::Global => self.around(conditional.location).is_none_or(|body| body.spells_a_name),
        }
    }
}
