//! What each name in a unit stands for. Every feature that starts from a name asks here.

use itertools::Itertools;
use semantics::ir::{LocalId, LocalKind, NodeKind, Symbol};
use semantics::{Db, Def, DefRef, Part, Scope, Ty, Unit};
use syntax::ast::{Decorations, ItemKind};
use syntax::{FileId, Location, MacroId, Name, TextRange, TextSize};

use crate::Document;
use crate::kinds::symbol_kind;
use crate::view::{Region, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Def(DefRef),
    Param(Def, u32),
    Generic(Def, u32),
    Local(Region, LocalId),
    Capability(Name),
    /// A swizzle, or `this`: a value that nothing declares.
    Value(Name),
    Macro(Unit, MacroId),
    File(FileId),
}

/// One token that declares or uses something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mention {
    pub(crate) token: u32,
    pub(crate) region: Region,
    pub(crate) meaning: Meaning,
    /// The type of the value, where the IR has it at hand.
    pub(crate) ty: Option<Ty>,
    pub(crate) is_declaration: bool,
}

/// The name under a cursor.
pub(crate) struct Named<'db> {
    pub(crate) view: View<'db>,
    pub(crate) range: TextRange,
    /// Never empty. `T(…)` means the type, then the constructor; a name in a macro's replacement
    /// means something in each expansion.
    pub(crate) meanings: Vec<Meaning>,
    /// The tokens behind the meanings; none for a macro or a file.
    pub(crate) mentions: Vec<Mention>,
}

impl<'db> Document<'db> {
    pub(crate) fn named(self, offset: TextSize) -> Option<Named<'db>> {
        let (view, raw) = (self.view()?, self.raw_at(offset)?);
        let here = self.at(raw.range);
        let macros = view.macro_mentions().filter(|(location, ..)| *location == here);
        let macros = macros.map(|(_, id, _)| (raw.range, Meaning::Macro(view.unit, id)));
        let links = || self.links().into_iter().filter(|link| link.range.contains_range(raw.range));
        let only = |(range, meaning)| Named { view, range, meanings: vec![meaning], mentions: Vec::new() };
        if let Some(found) = { macros }.next().or_else(|| links().map(|it| (it.range, Meaning::File(it.file))).next()) {
            return Some(only(found));
        }
        let mentions = view.mentions(&view.tokens_where(|token| token.spelling == here));
        let meanings: Vec<_> = mentions.iter().map(|mention| mention.meaning).collect();
        (!meanings.is_empty()).then_some(Named { view, range: raw.range, meanings, mentions })
    }
}

impl Named<'_> {
    /// What is called or used here: for `T(…)`, the constructor if the user wrote it.
    pub(crate) fn callee(&self) -> Meaning {
        let is_constructor = |meaning: &&Meaning| {
            meaning.def().is_some_and(|def| !def.is_builtin() && def.kind(self.view.db) == ItemKind::Constructor)
        };
        *self.meanings.iter().find(is_constructor).unwrap_or(&self.meanings[0])
    }

    /// The type of the value that is named, or the type itself.
    pub(crate) fn ty(&self) -> Option<Ty> {
        let (db, mention) = (self.view.db, self.mentions.first()?);
        let scope = Scope::of(db, mention.region.def);
        let ty = match mention.meaning {
            Meaning::Def(target) if crate::kinds::is_callable(target.def.kind(db)) => {
                Some(scope.signature_of(target).result)
            }
            Meaning::Def(target) => mention.ty.or_else(|| Some(scope.type_of(target))),
            Meaning::Param(def, index) => {
                mention.ty.or_else(|| Some(scope.signature(def).params.get(index as usize)?.ty))
            }
            _ => mention.ty,
        };
        ty.filter(|ty| !ty.is_error())
    }
}

impl Meaning {
    pub(crate) fn def(self) -> Option<Def> {
        match self {
            Meaning::Def(target) => Some(target.def),
            _ => None,
        }
    }

    /// Where its name is spelled in its declaration.
    pub(crate) fn declaration(self, db: &dyn Db) -> Option<Location> {
        match self {
            Meaning::Def(target) => spelled_name(db, target.def),
            Meaning::Param(def, index) => in_header(db, def, def.item(db).params.get(index as usize)?.name.token),
            Meaning::Generic(def, index) => in_header(db, def, def.item(db).generics.get(index as usize)?.name.token),
            Meaning::Local(region, id) => {
                Some(View::of(db, region.def)?.source.spelling(region.base + region.ir(db)[id].token))
            }
            Meaning::Macro(unit, id) => unit.preprocessed(db).macro_definition(id).location,
            Meaning::File(file) => Some(Location { file, range: TextRange::default() }),
            Meaning::Capability(_) | Meaning::Value(_) => None,
        }
    }

    pub(crate) fn name(self, db: &dyn Db) -> Name {
        match self {
            Meaning::Def(target) => target.def.name(db),
            Meaning::Param(def, index) => {
                def.item(db).params.get(index as usize).map(|it| it.name.name).unwrap_or_default()
            }
            Meaning::Generic(def, index) => {
                def.item(db).generics.get(index as usize).map(|it| it.name.name).unwrap_or_default()
            }
            Meaning::Local(region, id) => region.ir(db)[id].name,
            Meaning::Macro(unit, id) => unit.preprocessed(db).macro_definition(id).name,
            Meaning::Capability(name) | Meaning::Value(name) => name,
            Meaning::File(_) => Name::default(),
        }
    }
}

/// Where a declaration's name is written, which may be in a macro's definition.
pub(crate) fn spelled_name(db: &dyn Db, def: Def) -> Option<Location> {
    in_header(db, def, def.item(db).name.token)
}

fn in_header(db: &dyn Db, def: Def, token: u32) -> Option<Location> {
    Some(View::of(db, def)?.source.spelling(def.place(db)?.whole.start + token))
}

impl<'db> View<'db> {
    /// The mentions among some tokens, which are in order. So is the result.
    pub(crate) fn mentions(self, tokens: &[u32]) -> Vec<Mention> {
        let mut found = Vec::new();
        for region in self.regions(tokens) {
            let mut collector = Collector { view: self, region, tokens, found: &mut found };
            if region.part == Part::Header {
                collector.declarations();
            }
            collector.uses();
        }
        found.sort_by_key(|mention| mention.token);
        found
    }

    /// Each definition and use of a macro, with whether it is the definition.
    pub(crate) fn macro_mentions(self) -> impl Iterator<Item = (Location, MacroId, bool)> + use<'db> {
        let defined = (0..).zip(&self.source.macros).filter_map(|(id, it)| Some((it.location?, MacroId(id), true)));
        defined.chain(self.source.macro_uses.iter().map(|used| (used.location, used.definition, false)))
    }
}

struct Collector<'a, 'db> {
    view: View<'db>,
    region: Region,
    tokens: &'a [u32],
    found: &'a mut Vec<Mention>,
}

impl Collector<'_, '_> {
    fn wants(&self, token: u32) -> bool {
        self.tokens.binary_search(&(self.region.base + token)).is_ok()
    }

    fn mention(&self, token: u32, meaning: Meaning, ty: Option<Ty>) -> Option<Mention> {
        let (region, is_declaration) = (self.region, false);
        self.wants(token).then(|| Mention { token: region.base + token, region, meaning, ty, is_declaration })
    }

    fn add_use(&mut self, token: u32, meaning: Meaning, ty: Option<Ty>) {
        self.found.extend(self.mention(token, meaning, ty));
    }

    /// Skips a name that is missing or generated, and so stands on another token.
    fn declare(&mut self, name: Name, token: u32, meaning: Meaning, ty: Option<Ty>) {
        let spelled = self.view.name(self.region.base + token);
        if spelled == name || (spelled == "operator" && !name.is_empty()) {
            let mention = self.mention(token, meaning, ty);
            self.found.extend(mention.map(|mention| Mention { is_declaration: true, ..mention }));
        }
    }

    fn declarations(&mut self) {
        let (db, def) = (self.view.db, self.region.def);
        let item = def.item(db);
        if self.wants(item.name.token) && symbol_kind(db, def).is_some() {
            self.declare(item.name.name, item.name.token, Meaning::Def(Scope::of(db, def).identity(def)), None);
        }
        for (index, param) in (0..).zip(&item.params) {
            self.declare(param.name.name, param.name.token, Meaning::Param(def, index), None);
            self.semantics(&param.decorations);
        }
        for (index, param) in (0..).zip(&item.generics) {
            self.declare(param.name.name, param.name.token, Meaning::Generic(def, index), None);
        }
        self.semantics(&item.decorations);
        self.patch_function();
    }

    /// The function that a hull shader names in a string.
    fn patch_function(&mut self) {
        let (db, def) = (self.view.db, self.region.def);
        let item = def.item(db);
        let Some(&argument) = item.decorations.attribute("patchconstantfunc").and_then(|it| it.args.first()) else {
            return;
        };
        let token = item.code[argument].span.start;
        let name = Name::new(self.view.name(self.region.base + token).trim_matches('"'));
        let mut found = Scope::of(db, def).lookup(name).into_iter();
        if let Some(function) = found.find(|it| it.def.kind(db) == ItemKind::Function) {
            self.add_use(token, Meaning::Def(function), None);
        }
    }

    fn uses(&mut self) {
        let (db, region) = (self.view.db, self.region);
        let ir = region.ir(db);
        let local = |id: LocalId| match ir[id].kind {
            LocalKind::Param(def, index) => Meaning::Param(def, index),
            LocalKind::Implicit => Meaning::Value(ir[id].name),
            LocalKind::Variable | LocalKind::Alias => Meaning::Local(region, id),
        };
        for (id, declared) in (0..).map(LocalId).zip(&ir.locals) {
            if matches!(local(id), Meaning::Local(..)) {
                self.declare(declared.name, declared.token, local(id), Some(declared.ty));
            }
        }
        for reference in &ir.references {
            let meaning = match reference.symbol {
                Symbol::Def(target) => Meaning::Def(target),
                Symbol::Local(id) => local(id),
                Symbol::GenericParam(def, index) => Meaning::Generic(def, index),
                Symbol::Capability(name) => Meaning::Capability(name),
            };
            self.add_use(reference.token, meaning, Some(reference.ty));
        }
        for node in ir.nodes.iter().filter(|node| matches!(node.kind, NodeKind::Swizzle(_) | NodeKind::This)) {
            let Some(token) = node.last_token() else { continue };
            let name = self.view.name(region.base + token);
            if node.kind == NodeKind::Swizzle(name) || name == "this" {
                self.add_use(token, Meaning::Value(name), Some(node.ty));
            }
        }
    }

    /// System values are declared in lower case, and without their index.
    fn semantics(&mut self, decorations: &Decorations) {
        for semantic in decorations.semantics().filter(|semantic| self.wants(semantic.name_span.start)).collect_vec() {
            let scope = Scope::of(self.view.db, self.region.def);
            let name = semantic.name.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_lowercase();
            if let Some(def) = scope.builtin_syntax(&name, ItemKind::Semantic) {
                self.add_use(semantic.name_span.start, Meaning::Def(scope.identity(def)), None);
            }
        }
    }
}
