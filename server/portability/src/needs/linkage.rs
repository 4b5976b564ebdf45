//! What a program's `extern` declarations come to, for the instances that use them.

use semantics::{Db, Def, DefKey, ModuleId, Scope, Ty, Unit};
use syntax::ast::{ItemKind, Modifiers};

/// A wrapper struct may stand for another, or for itself.
const MOST_WRAPPERS: usize = 16;

/// What is assumed of the constants that neither the build nor an `export` settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OpenConstants {
    /// Each has its default, as for slangc. Code behind one that has none is uncertain.
    Defaults,
    /// The code for each of their values is generated.
    AnyValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Definition {
    Known(Ty),
    Any,
}

// SAFETY: with `revisions = usize::MAX` salsa never frees a key, so none can outlive its slot.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub(crate) struct Linkage {
    #[returns(ref)]
    definitions: Vec<(Def, Definition)>,
}

#[derive(PartialEq)]
struct Linkages {
    with_defaults: Option<Linkage>,
    with_any_value: Option<Linkage>,
}

impl Linkage {
    pub(crate) fn of(db: &dyn Db, root: ModuleId, constants: OpenConstants) -> Option<Linkage> {
        if !root.may_have_externs(db) {
            return None;
        }
        let linkages = linkages(db, root.primary_unit()?);
        match constants {
            OpenConstants::Defaults => linkages.with_defaults,
            OpenConstants::AnyValue => linkages.with_any_value,
        }
    }

    pub(crate) fn definition(self, db: &dyn Db, def: Def) -> Option<Definition> {
        self.definitions(db).iter().find(|(declaration, _)| *declaration == def).map(|(_, definition)| *definition)
    }
}

/// A type or a value, with all that is known put in for the `extern` declarations in it.
pub(crate) fn linked_in(scope: Scope<'_>, linkage: Option<Linkage>, ty: Ty) -> Ty {
    let Some(linkage) = linkage else { return ty };
    scope.with_definitions(ty, &|def| match linkage.definition(scope.db, def)? {
        Definition::Known(ty) => Some(ty),
        Definition::Any => None,
    })
}

fn key(db: &dyn Db, module: ModuleId) -> DefKey {
    DefKey::new(db, Def { module, index: 0 })
}

/// The `extern` constants and structs of a module and of all that it imports.
pub fn externs(db: &dyn Db, root: ModuleId) -> &[Def] {
    if root.may_have_externs(db) { externs_of_program(db, key(db, root)) } else { &[] }
}

#[salsa::tracked(returns(deref))]
fn externs_of_program(db: &dyn Db, root: DefKey) -> Vec<Def> {
    let modules = root.def(db).module.with_dependencies(db);
    modules.into_iter().flat_map(|module| externs_of_module(db, key(db, module))).copied().collect()
}

#[salsa::tracked(returns(deref))]
fn externs_of_module(db: &dyn Db, module: DefKey) -> Vec<Def> {
    let module = module.def(db).module;
    let scope = Scope::of_module(db, module);
    let is_extern = |def: &Def| {
        let item = scope.item(*def);
        let modifiers = item.decorations.modifiers;
        modifiers.contains(Modifiers::EXTERN)
            && (item.kind == ItemKind::Struct
                || item.kind == ItemKind::Variable && modifiers.contains(Modifiers::CONST))
    };
    module.defs(db).filter(is_extern).collect()
}

#[salsa::tracked(returns(ref))]
fn linkages(db: &dyn Db, primary: Unit) -> Linkages {
    let module = ModuleId::of(primary);
    let scope = Scope::of_module(db, module);
    let (mut with_defaults, mut with_any_value) = (Vec::new(), Vec::new());
    for &def in externs(db, module) {
        let known = linked(scope, def).map(|ty| (def, Definition::Known(ty)));
        with_defaults.extend(known);
        let is_open = def.kind(db) == ItemKind::Variable && !scope.is_settled(def);
        with_any_value.extend(if is_open { Some((def, Definition::Any)) } else { known });
    }
    let intern = |definitions: Vec<_>| (!definitions.is_empty()).then(|| Linkage::new(db, definitions));
    Linkages { with_defaults: intern(with_defaults), with_any_value: intern(with_any_value) }
}

fn linked(scope: Scope<'_>, def: Def) -> Option<Ty> {
    let declared = scope.identity(def);
    if scope.item(def).kind == ItemKind::Variable {
        return Some(scope.linked_value(scope.value_of(declared)?)).filter(|value| value.as_int().is_some());
    }
    (0..MOST_WRAPPERS).try_fold(scope.type_of(declared), |ty, _| scope.linked_type(ty))
}
