//! What each name in a module refers to, and whether a change keeps that.

use std::collections::{BTreeMap, BTreeSet};

use semantics::ir::{CallSite, Ir, LocalId, LocalKind, NodeKind, Symbol};
use semantics::{Db, Def, ModuleId, Part, Site};
use syntax::ast::ItemKind;
use syntax::{FileId, Location, Name, Preprocessed, Span};

use crate::change::{Harm, Intent, describe};
use crate::splice::Place;
use crate::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Referent {
    Declaration(Place),
    /// Any file may reopen one, so no declaration stands for it.
    Namespace,
    /// Which overload is left open, since a fix may change a type on purpose.
    Builtin,
    File(FileId),
}

/// A name in a macro's definition has one for each invocation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    spelled: Place,
    invoked: Place,
}

struct Binding {
    name: Name,
    /// `T(…)` has two, and so may a name in a header that is included twice.
    referents: BTreeSet<Referent>,
    /// See [`undecided_call`].
    is_guess: bool,
}

/// The call of the function that a token names, if no overload fits or an argument's type is unknown. The IR then
/// refers to an overload that may be the wrong one.
pub fn undecided_call(ir: &Ir, token: u32) -> Option<&CallSite> {
    if !ir.is_partial {
        return None;
    }
    let call = ir.call_sites.iter().filter(|call| call.parenthesis() > token).min_by_key(|call| call.parenthesis())?;
    let has_unknown_argument = ir.nodes.iter().any(|node| node.ty.is_error() && call.span.contains(node.span.start));
    (call.chosen.is_none() || has_unknown_argument).then_some(call)
}

pub(crate) struct Bindings(BTreeMap<Use, Binding>);

impl Bindings {
    /// For a rename, only those of its names, and of paths.
    pub(crate) fn of(version: Version<'_>, module: ModuleId, intent: Intent<'_>) -> Bindings {
        let db = version.db;
        let names = match intent {
            Intent::Rename(names) => Some(names),
            Intent::Rewrite | Intent::Mend(_) => None,
        };
        let mut collector = Collector { version, names, found: BTreeMap::new() };
        for def in module.defs(db) {
            collector.declaration(def);
        }
        for unit in module.units(db) {
            collector.directives(unit.preprocessed(db));
        }
        for import in module.imports(db) {
            let item = import.def.item(db);
            let location =
                item.value.and_then(|path| Site::new(import.def, Part::Header, item.code[path].span).location(db));
            if let (Some(location), Some(file)) = (location, import.file) {
                collector.add(location, location, item.name.name, Referent::File(version.original_file(file)));
            }
        }
        Bindings(collector.found)
    }

    /// Fails at the first name that refers to something else in `after`. `db` is the original.
    pub(crate) fn are_kept_in(&self, after: &Bindings, db: &dyn Db, intent: Intent<'_>) -> Result<(), Harm> {
        for (name_use, old) in &self.0 {
            let is_rewritten = name_use.spelled.is_edited || name_use.invoked.is_edited;
            if is_rewritten && !matches!(intent, Intent::Rename(_)) {
                continue;
            }
            let new = after.0.get(name_use);
            if new.is_some_and(|new| new.referents == old.referents) {
                continue;
            }
            if old.is_guess {
                continue;
            }
            let outcome = match new.and_then(|new| new.referents.difference(&old.referents).next()) {
                Some(Referent::Declaration(place)) => format!("the declaration at {}", describe(db, place.location())),
                Some(Referent::Namespace) => "a namespace".to_owned(),
                Some(Referent::Builtin) => "a built-in".to_owned(),
                Some(Referent::File(file)) => format!("`{}`", db.path(*file)),
                None => "something else".to_owned(),
            };
            let location = name_use.spelled.location();
            let reason = format!("the `{}` at {} would then stand for {outcome}", old.name, describe(db, location));
            return Err(Harm { reason, location: Some(location) });
        }
        Ok(())
    }
}

struct Collector<'a> {
    version: Version<'a>,
    /// None for all.
    names: Option<&'a [Name]>,
    found: BTreeMap<Use, Binding>,
}

/// The tokens of a header or a body.
#[derive(Clone, Copy)]
struct Region<'a> {
    source: &'a Preprocessed,
    /// The token from which its spans count.
    base: u32,
}

impl Region<'_> {
    fn name(self, token: u32) -> Option<Name> {
        Some(self.source.tokens.get(self.base.checked_add(token)? as usize)?.text)
    }
}

impl Collector<'_> {
    fn wants(&self, name: Name) -> bool {
        self.names.is_none_or(|names| names.contains(&name))
    }

    fn wants_any(&self, source: &Preprocessed, span: Span) -> bool {
        let tokens = source.tokens.get(span.start as usize..span.end as usize).unwrap_or_default();
        tokens.iter().any(|token| self.wants(token.text))
    }

    fn add(&mut self, spelled: Location, invoked: Location, name: Name, referent: Referent) -> &mut Binding {
        let name_use = Use { spelled: self.version.place(spelled), invoked: self.version.place(invoked) };
        let unbound = || Binding { name, referents: BTreeSet::new(), is_guess: false };
        let binding = self.found.entry(name_use).or_insert_with(unbound);
        binding.referents.insert(referent);
        binding
    }

    fn add_token(&mut self, region: Region<'_>, token: u32, referent: Referent) -> Option<&mut Binding> {
        let name = region.name(token).filter(|name| self.wants(*name))?;
        let token = region.base + token;
        Some(self.add(region.source.spelling(token), region.source.location(Span::token(token)), name, referent))
    }

    fn directives(&mut self, source: &Preprocessed) {
        for macro_use in &source.macro_uses {
            let definition = source.macro_definition(macro_use.definition);
            if self.wants(definition.name) {
                let place = definition.location.map(|location| self.version.place(location));
                let referent = place.map_or(Referent::Builtin, Referent::Declaration);
                self.add(macro_use.location, macro_use.location, definition.name, referent);
            }
        }
        for include in &source.includes {
            if let Some(file) = include.file {
                let referent = Referent::File(self.version.original_file(file));
                self.add(include.location, include.location, include.path, referent);
            }
        }
    }

    fn declaration(&mut self, def: Def) {
        let db = self.version.db;
        let (Some((unit, _)), Some(place)) = (def.origin(db), def.place(db)) else { return };
        let source = unit.preprocessed(db);
        if !self.wants_any(source, place.whole) {
            return;
        }
        let header = Region { source, base: place.whole.start };
        let item = def.item(db);
        let params = item.params.iter().map(|param| param.name);
        let generics = item.generics.iter().map(|param| param.name);
        for declared in [item.name].into_iter().chain(params).chain(generics) {
            self.declared_name(header, declared.name, declared.token);
        }
        self.uses(header, def.header_ir(db));
        if let (Some(braces), Some(_)) = (place.braces, def.body(db)) {
            self.uses(Region { source, base: braces.start }, def.body_ir(db));
        }
    }

    /// A declared name refers to itself, so it is missed if a macro takes it. One that is generated has no token.
    fn declared_name(&mut self, region: Region<'_>, name: Name, token: u32) {
        if region.name(token) == Some(name) {
            self.add_token(region, token, self.declared_at(region, token));
        }
    }

    fn uses(&mut self, region: Region<'_>, ir: &Ir) {
        for local in ir.locals.iter().filter(|local| matches!(local.kind, LocalKind::Variable | LocalKind::Alias)) {
            self.declared_name(region, local.name, local.token);
        }
        for reference in &ir.references {
            if !region.name(reference.token).is_some_and(|name| self.wants(name)) {
                continue;
            }
            let is_call = matches!(reference.symbol, Symbol::Def(target)
                if matches!(target.def.kind(self.version.db), ItemKind::Function | ItemKind::Constructor));
            let referent = self.referent(region, ir, reference.symbol).unwrap_or(Referent::Builtin);
            if let Some(binding) = self.add_token(region, reference.token, referent) {
                binding.is_guess |= is_call && undecided_call(ir, reference.token).is_some();
            }
        }
        for node in &ir.nodes {
            let Some(last) = node.last_token() else { continue };
            if matches!(node.kind, NodeKind::Swizzle(name) if region.name(last) == Some(name)) {
                self.add_token(region, last, Referent::Builtin);
            }
        }
    }

    /// None for what no source declares.
    fn referent(&self, region: Region<'_>, ir: &Ir, symbol: Symbol) -> Option<Referent> {
        let db = self.version.db;
        match symbol {
            Symbol::Def(target) if target.def.kind(db) == ItemKind::Namespace => Some(Referent::Namespace),
            Symbol::Def(target) => self.declared_in_header(target.def, target.def.item(db).name.token),
            Symbol::GenericParam(def, index) => {
                self.declared_in_header(def, def.item(db).generics.get(index as usize)?.name.token)
            }
            Symbol::Local(id) => self.local(region, ir, id),
            Symbol::Capability(_) => None,
        }
    }

    fn local(&self, region: Region<'_>, ir: &Ir, id: LocalId) -> Option<Referent> {
        match ir[id].kind {
            LocalKind::Param(def, index) => {
                self.declared_in_header(def, def.item(self.version.db).params.get(index as usize)?.name.token)
            }
            LocalKind::Variable | LocalKind::Alias => Some(self.declared_at(region, ir[id].token)),
            LocalKind::Implicit => None,
        }
    }

    fn declared_in_header(&self, def: Def, token: u32) -> Option<Referent> {
        let db = self.version.db;
        let source = def.origin(db)?.0.preprocessed(db);
        Some(self.declared_at(Region { source, base: def.place(db)?.whole.start }, token))
    }

    fn declared_at(&self, region: Region<'_>, token: u32) -> Referent {
        Referent::Declaration(self.version.place(region.source.spelling(region.base + token)))
    }
}
