//! One unit of a module: the bridge between offsets, expanded tokens and declarations.

use camino::Utf8Path;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::{Db, Def, ModuleId, Part, Scope, Unit};
use syntax::ast::{Code, ItemId, ItemPlace};
use syntax::{FileId, Location, Name, Preprocessed, Span, TextRange, TextSize, TokenKind};

use crate::Document;

#[derive(Clone, Copy)]
pub(crate) struct View<'db> {
    pub(crate) db: &'db dyn Db,
    pub(crate) module: ModuleId,
    pub(crate) unit: Unit,
    pub(crate) source: &'db Preprocessed,
}

/// The header or the body of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub(crate) def: Def,
    pub(crate) part: Part,
    /// The token from which its spans count.
    pub(crate) base: u32,
}

impl Region {
    pub(crate) fn ir(self, db: &dyn Db) -> &semantics::ir::Ir {
        self.def.ir(db, self.part)
    }

    pub(crate) fn code(self, db: &dyn Db) -> &Code {
        match (self.part, self.def.body(db)) {
            (Part::Body, Some(body)) => &body.code,
            _ => &self.def.item(db).code,
        }
    }
}

impl<'db> Document<'db> {
    /// The unit that reads this file; none if its module does not.
    pub(crate) fn view(self) -> Option<View<'db>> {
        let own = self.module.units(self.db).find(|unit| unit.file(self.db) == self.file);
        let own = own.map(|unit| View::new(self.db, self.module, unit));
        own.or_else(|| View::all(self.db, self.module).find(|view| view.source.files.contains(&self.file)))
    }

    pub(crate) fn text(self) -> &'db str {
        self.db.text(self.file)
    }

    pub(crate) fn at(self, range: TextRange) -> Location {
        Location { file: self.file, range }
    }

    /// The range of a location in this file.
    pub(crate) fn own(self, location: Location) -> Option<TextRange> {
        (location.file == self.file).then_some(location.range)
    }
}

/// The roots and all that they import, each once.
pub(crate) fn modules(db: &dyn Db, roots: impl IntoIterator<Item = ModuleId>) -> Vec<ModuleId> {
    let mut seen = FxHashSet::default();
    let mut found: Vec<_> = roots.into_iter().filter(|root| seen.insert(*root)).collect();
    let mut next = 0;
    while let Some(module) = found.get(next) {
        let imported = module.imports(db).iter().filter_map(|import| import.module);
        found.extend(imported.filter(|module| module.builtin().is_none() && seen.insert(*module)));
        next += 1;
    }
    found
}

impl<'db> View<'db> {
    pub(crate) fn new(db: &'db dyn Db, module: ModuleId, unit: Unit) -> View<'db> {
        View { db, module, unit, source: unit.preprocessed(db) }
    }

    pub(crate) fn all(db: &'db dyn Db, module: ModuleId) -> impl Iterator<Item = View<'db>> {
        module.units(db).map(move |unit| View::new(db, module, unit))
    }

    /// None for a built-in.
    pub(crate) fn of(db: &'db dyn Db, def: Def) -> Option<View<'db>> {
        Some(View::new(db, def.module, def.origin(db)?.0))
    }

    /// Parents come first.
    pub(crate) fn defs(self) -> impl Iterator<Item = (Def, ItemPlace)> + use<'db> {
        let first = self.module.def(self.db, self.unit, ItemId(0));
        let places = (0..).zip(&self.unit.parsed(self.db).places);
        places.filter_map(move |(index, place)| Some((Def { index: first?.index + index, ..first? }, *place)))
    }

    /// The headers and bodies that hold any of the tokens, which are in order.
    pub(crate) fn regions(self, tokens: &[u32]) -> Vec<Region> {
        let count = |span: Span| {
            tokens
                .partition_point(|token| *token < span.end)
                .saturating_sub(tokens.partition_point(|it| *it < span.start))
        };
        let mut regions = Vec::new();
        for (def, place) in self.defs().filter(|(_, place)| count(place.whole) > 0) {
            let in_braces = place.braces.map_or(0, count);
            if count(place.whole) > in_braces {
                regions.push(Region { def, part: Part::Header, base: place.whole.start });
            }
            if let Some(braces) = place.braces
                && in_braces > 0
                && def.body(self.db).is_some()
            {
                regions.push(Region { def, part: Part::Body, base: braces.start });
            }
        }
        regions
    }

    /// The tokens that are spelled in a range of a file, or touch it.
    pub(crate) fn tokens_in(self, file: FileId, range: TextRange) -> Vec<u32> {
        self.tokens_where(|token| token.spelling.file == file && token.spelling.range.intersect(range).is_some())
    }

    pub(crate) fn tokens_where(self, accepts: impl Fn(&syntax::Token) -> bool) -> Vec<u32> {
        (0..).zip(&self.source.tokens).filter(|(_, token)| accepts(token)).map(|(index, _)| index).collect()
    }

    pub(crate) fn kind(self, token: u32) -> TokenKind {
        self.source.tokens.get(token as usize).map_or(TokenKind::End, |token| token.kind)
    }

    pub(crate) fn name(self, token: u32) -> Name {
        self.source.tokens.get(token as usize).map(|token| token.text).unwrap_or_default()
    }

    /// Whether a macro built the token, so that its place spells something else.
    pub(crate) fn is_built(self, token: u32) -> bool {
        let location = self.source.spelling(token);
        self.db.text(location.file)[location.range] != *self.name(token)
    }

    /// The innermost declaration that goes on after a token.
    pub(crate) fn owner_after(self, token: u32) -> Option<(Def, ItemPlace)> {
        let has_ended = |place: &ItemPlace| {
            let closer = if place.braces.is_some() { TokenKind::CloseBrace } else { TokenKind::Semicolon };
            let is_closing = |span: Span| token + 1 == span.end && self.kind(token) == closer;
            is_closing(place.whole) || place.braces.is_some_and(|braces| is_closing(braces) || token >= braces.end)
        };
        self.defs().filter(|(_, place)| place.whole.contains(token) && !has_ended(place)).last()
    }

    /// The folders in which a file's imports and includes are sought, in order. The last are those in which the
    /// host has discovered some.
    pub(crate) fn search_roots(self, file: FileId) -> Vec<&'db Utf8Path> {
        let db = self.db;
        let configured = self.unit.options(db).get(db).search_paths.iter().map(|path| path.as_path());
        let imports = self.module.imports(db).iter().map(|import| (import.def.name(db), import.file));
        let named = imports.chain(self.source.includes.iter().map(|include| (include.path, include.file)));
        let discovered = named.filter(|(name, _)| !name.contains("..")).filter_map(|(name, file)| {
            let path = db.path(file?);
            let is_dotted = !name.contains('/') && path.file_name() != Some(&name);
            path.ancestors().nth(name.split(if is_dotted { '.' } else { '/' }).count())
        });
        db.path(file).parent().into_iter().chain(configured).chain(discovered).unique().collect()
    }

    pub(crate) fn scope(self, owner: Option<Def>) -> Scope<'db> {
        owner.map_or_else(|| Scope::of_module(self.db, self.module), |def| Scope::of(self.db, def))
    }
}

pub(crate) fn line_start(text: &str, offset: TextSize) -> TextSize {
    TextSize::new(text[..offset.into()].rfind(['\n', '\r']).map_or(0, |index| index + 1) as u32)
}
