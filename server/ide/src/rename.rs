//! Rename, with the reasons to refuse one.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::{Db, Def, ModuleId, Scope};
use syntax::ast::ItemKind;
use syntax::{FileId, Location, Name, TextRange, TextSize, TokenKind};

use crate::family::{self, Identity};
use crate::kinds::{is_identifier, is_member};
use crate::names::{Meaning, Mention, Named};
use crate::references::{reach, spellings};
use crate::render::container;
use crate::view::View;
use crate::{Document, Edit, Refusal};

macro_rules! refuse {
    ($($argument:tt)*) => { return Err(Refusal(format!($($argument)*))) };
}

pub(crate) fn prepare_rename(document: Document<'_>, offset: TextSize) -> Result<TextRange, Refusal> {
    Ok(renameable(document, offset)?.range)
}

pub(crate) fn rename(
    document: Document<'_>,
    offset: TextSize,
    new_name: &str,
    roots: &[ModuleId],
) -> Result<Vec<Edit>, Refusal> {
    let (db, named) = (document.db, renameable(document, offset)?);
    let meaning = named.meanings[0];
    if !is_identifier(new_name) {
        refuse!("`{new_name}` is not a name: use letters, digits and underscores, and no digit first.");
    }
    if crate::keywords::is_reserved(new_name) {
        refuse!("`{new_name}` is a keyword.");
    }
    let (old, new) = (meaning.name(db), Name::new(new_name));
    if old == new {
        return Ok(Vec::new());
    }
    let modules = reach(&named, roots);
    let defs = meaning.def().map(|def| family::for_rename(db, &modules, def)).unwrap_or_default();
    if let Some(builtin) = defs.iter().find(|def| def.is_builtin()) {
        refuse!("`{old}` implements a requirement of the built-in `{}`.", container(db, *builtin));
    }
    let identities = defs.iter().map(|def| Identity::of_def(db, *def)).chain([Identity::of(db, meaning)]);
    let renaming = Renaming { db, meaning, old, new, family: identities.flatten().collect() };
    defs.iter().try_for_each(|def| renaming.check_siblings(*def))?;
    let views = modules.iter().flat_map(|module| View::all(db, *module)).collect_vec();
    let locations = match meaning {
        Meaning::Macro(..) => renaming.macro_locations(&views)?,
        _ => renaming.locations(&views)?,
    };
    let sorted = locations.into_iter().unique().sorted_by_key(|it| (db.path(it.file), it.range.start()));
    sorted.map(|location| renaming.edit(location)).collect()
}

fn renameable(document: Document<'_>, offset: TextSize) -> Result<Named<'_>, Refusal> {
    let db = document.db;
    let Some(named) = document.named(offset) else { refuse!("There is no name here that could be resolved.") };
    let (meaning, name) = (named.meanings[0], &document.text()[named.range]);
    match meaning {
        Meaning::File(_) => refuse!("This names a file; rename the file instead."),
        Meaning::Def(target) if !is_identifier(&target.def.name(db)) || is_named_by_keyword(target.def.kind(db)) => {
            refuse!("`{name}` is named by the language.")
        }
        Meaning::Macro(..) if meaning.declaration(db).is_none() => {
            refuse!("`{name}` is defined by the settings or by the compiler.")
        }
        _ => {}
    }
    let Some(declaration) = meaning.declaration(db) else { refuse!("`{name}` is built into the language.") };
    if db.text(declaration.file)[declaration.range] != *meaning.name(db) {
        refuse!("A macro builds the name `{name}`, at {}.", place(db, declaration));
    }
    Ok(named)
}

fn is_named_by_keyword(kind: ItemKind) -> bool {
    use ItemKind::*;
    matches!(kind, Constructor | Subscript | Accessor | Extension | FunctionExtension)
}

/// As in `light.slang:12`.
fn place(db: &dyn Db, location: Location) -> String {
    let line = db.text(location.file)[..location.range.start().into()].matches('\n').count() + 1;
    format!("{}:{line}", db.path(location.file).file_name().unwrap_or_default())
}

struct Renaming<'db> {
    db: &'db dyn Db,
    meaning: Meaning,
    old: Name,
    new: Name,
    family: FxHashSet<Identity>,
}

impl Renaming<'_> {
    fn is_renamed(&self, meaning: Meaning) -> bool {
        Identity::of(self.db, meaning).is_some_and(|identity| self.family.contains(&identity))
    }

    fn clash(&self, other: Meaning) -> Result<(), Refusal> {
        match other.declaration(self.db) {
            Some(location) => refuse!("`{}` would clash with the one at {}.", self.new, place(self.db, location)),
            None => refuse!("`{}` would clash with a built-in of that name.", self.new),
        }
    }

    fn edit(&self, location: Location) -> Result<Edit, Refusal> {
        if self.db.text(location.file)[location.range] == *self.old {
            return Ok(Edit { location, text: self.new.to_string() });
        }
        match self.new.strip_suffix("Attribute") {
            Some(short) => Ok(Edit { location, text: short.to_owned() }),
            None => refuse!("`{}` is used as an attribute, so its name must end in `Attribute`.", self.old),
        }
    }

    /// Every definition of the name is renamed, since conditions choose among them.
    fn macro_locations(&self, views: &[View<'_>]) -> Result<Vec<Location>, Refusal> {
        let mut locations = Vec::new();
        for view in views.iter().filter(|view| view.macros_named(self.old).any(|it| self.is_renamed(it.1))) {
            if let Some(token) = view.source.tokens.iter().find(|token| token.text == self.new) {
                refuse!("`{}` is already used at {}.", self.new, place(self.db, token.spelling));
            }
            view.macros_named(self.new).try_for_each(|(_, other, _)| self.clash(other))?;
            let plain: FxHashSet<_> =
                view.source.tokens.iter().filter(|it| it.text == self.old).map(|it| it.spelling).collect();
            let spelled = view.source.files.iter().flat_map(|file| self.spelled_in(*file));
            locations.extend(spelled.filter(|location| !plain.contains(location)));
        }
        Ok(locations)
    }

    fn locations(&self, views: &[View<'_>]) -> Result<Vec<Location>, Refusal> {
        let (mut renamed, mut others) = (Vec::new(), FxHashSet::default());
        let names = spellings(self.db, self.meaning);
        for view in views {
            let count = renamed.len();
            for mention in view.mentions_of(&names) {
                let location = view.source.spelling(mention.token);
                if self.is_renamed(mention.meaning) {
                    self.check_mention(*view, mention)?;
                    renamed.push(location);
                } else if mention.meaning.def().is_none_or(|def| def.kind(self.db) != ItemKind::Constructor) {
                    others.insert(location);
                }
            }
            if renamed.len() > count {
                view.macros_named(self.new).try_for_each(|(_, other, _)| self.clash(other))?;
            }
            view.mentions_of(&[self.new]).into_iter().try_for_each(|mention| self.check_capture(*view, mention))?;
        }
        if let Some(shared) = renamed.iter().find(|location| others.contains(location)) {
            refuse!(
                "The `{}` at {} also stands for something else, where it is expanded or included again.",
                self.old,
                place(self.db, *shared)
            );
        }
        // Skipped code has no meaning, but where all other uses of the name agree, it can only mean the same.
        let extent = self.extent();
        let is_within =
            |it: &Location| extent.is_none_or(|all| all.file == it.file && all.range.contains_range(it.range));
        if !others.iter().any(is_within) {
            let skipped = views.iter().flat_map(|view| &view.source.inactive).unique().into_group_map_by(|it| it.file);
            for (file, ranges) in skipped {
                let is_skipped = |location: &Location| ranges.iter().any(|it| it.range.contains_range(location.range));
                renamed.extend(self.spelled_in(file).filter(is_skipped).filter(is_within));
            }
        }
        Ok(renamed)
    }

    /// The text outside which a local name cannot be used.
    fn extent(&self) -> Option<Location> {
        let def = match self.meaning {
            Meaning::Local(region, _) => region.def,
            Meaning::Param(def, _) | Meaning::Generic(def, _) => def,
            _ => return None,
        };
        Some(View::of(self.db, def)?.source.location(def.place(self.db)?.whole))
    }

    fn spelled_in(&self, file: FileId) -> impl Iterator<Item = Location> {
        let tokens = semantics::lexed(self.db, file).tokens().iter();
        let named = tokens.filter(|token| token.kind == TokenKind::Identifier && token.text == self.old);
        named.map(move |token| Location { file, range: token.range })
    }

    fn check_siblings(&self, def: Def) -> Result<(), Refusal> {
        let scope = Scope::of(self.db, def);
        let owner = def.parent(self.db).filter(|_| is_member(self.db, def)).and_then(|parent| scope.self_type(parent));
        let siblings = owner.map_or_else(|| scope.lookup(self.new), |ty| scope.members_named(ty, self.new).to_vec());
        siblings.into_iter().try_for_each(|sibling| self.clash(Meaning::Def(sibling)))
    }

    /// Under the new name, a renamed token must still mean what it does.
    fn check_mention(&self, view: View<'_>, mention: Mention) -> Result<(), Refusal> {
        let db = self.db;
        if view.is_built(mention.token) {
            refuse!("A macro builds the name `{}`, at {}.", self.old, place(db, view.source.spelling(mention.token)));
        }
        if view.is_qualified(mention.token) {
            return Ok(());
        }
        let mut nearer = crate::locals::in_scope(db, mention.region, mention.token).into_iter();
        if let Some(other) = nearer.find(|other| other.name(db) == self.new) {
            return self.clash(other);
        }
        let Some(def) = mention.meaning.def() else { return Ok(()) };
        let found = Scope::of(db, mention.region.def).lookup(self.new).into_iter();
        let mut hiding = found.filter(|other| is_member(db, other.def) || !is_member(db, def));
        hiding.try_for_each(|other| self.clash(Meaning::Def(other)))
    }

    /// A token that already has the new name must not come to mean what is renamed.
    fn check_capture(&self, view: View<'_>, mention: Mention) -> Result<(), Refusal> {
        let db = self.db;
        let is_visible = match self.meaning {
            _ if view.is_qualified(mention.token) => false,
            Meaning::Def(_) => {
                let visible = || Scope::of(db, mention.region.def).lookup(self.old).into_iter();
                mention.meaning.def().is_some() && visible().any(|found| self.is_renamed(Meaning::Def(found)))
            }
            _ => crate::locals::in_scope(db, mention.region, mention.token).into_iter().any(|it| self.is_renamed(it)),
        };
        if is_visible { self.clash(mention.meaning) } else { Ok(()) }
    }
}
