//! Find references, and highlights: the same search in one file.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::ir::{Ir, NodeId, NodeKind};
use semantics::{Db, ModuleId};
use syntax::ast::{ItemKind, Modifiers};
use syntax::{Location, Name, TextSize};

use crate::family::{self, Identity};
use crate::names::{Meaning, Mention, Named};
use crate::view::{View, modules};
use crate::{Document, Occurrence, Role};

pub(crate) fn references(document: Document<'_>, offset: TextSize, roots: &[ModuleId]) -> Vec<Occurrence> {
    let Some(named) = document.named(offset) else { return Vec::new() };
    let modules = reach(&named, roots);
    let views = modules.iter().flat_map(|module| View::all(document.db, *module));
    occurrences(&named, &modules, views)
}

pub(crate) fn highlights(document: Document<'_>, offset: TextSize) -> Vec<Occurrence> {
    let Some(named) = document.named(offset) else { return Vec::new() };
    let mut found = occurrences(&named, &[], [named.view]);
    found.retain(|occurrence| occurrence.location.file == document.file);
    found
}

/// The modules in which the name can be used.
pub(crate) fn reach(named: &Named<'_>, roots: &[ModuleId]) -> Vec<ModuleId> {
    match named.meanings[0] {
        Meaning::Local(..) | Meaning::Param(..) | Meaning::Generic(..) => vec![named.view.module],
        _ => modules(named.view.db, [named.view.module].into_iter().chain(roots.iter().copied())),
    }
}

/// How uses spell it: a constructor goes by its type, `[Tag]` stands for `TagAttribute`, and `[patchconstantfunc]`
/// names a function in a string.
pub(crate) fn spellings(db: &dyn Db, meaning: Meaning) -> Vec<Name> {
    let name = meaning.name(db);
    let other = meaning.def().and_then(|def| match def.kind(db) {
        ItemKind::Constructor => Some(def.parent(db)?.name(db)),
        ItemKind::Function => Some(Name::new(&format!("\"{name}\""))),
        ItemKind::Struct => name.strip_suffix("Attribute").map(Name::new),
        _ => None,
    });
    [name].into_iter().chain(other).collect()
}

impl View<'_> {
    pub(crate) fn mentions_of(self, names: &[Name]) -> Vec<Mention> {
        let tokens = self.tokens_where(|token| names.contains(&token.text));
        if tokens.is_empty() { Vec::new() } else { self.mentions(&tokens) }
    }

    /// The definitions and uses of the macros of a name, with whether each is a definition.
    pub(crate) fn macros_named(self, name: Name) -> impl Iterator<Item = (Location, Meaning, bool)> {
        let named = self.macro_mentions().filter(move |(_, id, _)| self.source.macro_definition(*id).name == name);
        named.map(move |(location, id, is_definition)| (location, Meaning::Macro(self.unit, id), is_definition))
    }
}

fn occurrences<'db>(
    named: &Named<'db>,
    modules: &[ModuleId],
    views: impl IntoIterator<Item = View<'db>>,
) -> Vec<Occurrence> {
    let (db, meaning) = (named.view.db, named.meanings[0]);
    let family: FxHashSet<Identity> = match meaning.def() {
        Some(def) => family::for_references(db, modules, def),
        None => Identity::of(db, meaning).into_iter().collect(),
    };
    let is_wanted = |meaning| Identity::of(db, meaning).is_some_and(|identity| family.contains(&identity));
    let mut names = spellings(db, meaning);
    names.extend(named.mentions.first().map(|mention| named.view.name(mention.token)));
    let mut found = Vec::new();
    for view in views {
        if let Meaning::File(file) = meaning {
            let links = view.links().filter(|(_, named)| *named == file);
            found.extend(links.map(|(location, _)| Occurrence { location, role: Role::Read }));
            continue;
        }
        if let Meaning::Macro(..) = meaning {
            let wanted = view.macros_named(names[0]).filter(|(_, meaning, _)| is_wanted(*meaning));
            let role = |is_definition| if is_definition { Role::Declaration } else { Role::Read };
            found.extend(wanted.map(|(location, _, defines)| Occurrence { location, role: role(defines) }));
            continue;
        }
        let mentions = view.mentions_of(&names).into_iter().filter(|mention| is_wanted(mention.meaning));
        for (region, mentions) in &mentions.chunk_by(|mention| mention.region) {
            let written = written_tokens(db, region.ir(db));
            found.extend(mentions.map(|mention| Occurrence {
                location: view.source.spelling(mention.token),
                role: match mention.is_declaration {
                    true => Role::Declaration,
                    false if written.contains(&(mention.token - region.base)) => Role::Write,
                    false => Role::Read,
                },
            }));
        }
    }
    found.sort_by_key(|it| (db.path(it.location.file), it.location.range.start(), it.role));
    found.dedup_by_key(|occurrence| occurrence.location);
    found
}

/// The names of what is assigned to, or passed as `out`.
fn written_tokens(db: &dyn Db, ir: &Ir) -> FxHashSet<u32> {
    let mut targets: Vec<NodeId> = Vec::new();
    for id in ir.ids() {
        match ir[id].kind {
            NodeKind::Assign => targets.extend(ir.operands(id).first()),
            NodeKind::Call(callee) => {
                let args = ir.arguments(id).iter();
                let pairs = args.zip(&callee.target.def.item(db).params);
                let writes = Modifiers::OUT | Modifiers::INOUT | Modifiers::REF;
                targets
                    .extend(pairs.filter(|(_, param)| param.decorations.modifiers.intersects(writes)).map(|it| it.0));
            }
            _ => {}
        }
    }
    let name = |mut node: NodeId| {
        while let (NodeKind::Swizzle(_) | NodeKind::Index | NodeKind::Convert { .. }, [base, ..]) =
            (ir[node].kind, ir.operands(node))
        {
            node = *base;
        }
        ir[node].last_token()
    };
    targets.into_iter().filter_map(name).collect()
}
