//! What a module declares that takes slots or memory. None of it depends on the target, so it is read once for all.

use std::collections::VecDeque;

use itertools::Itertools;
use semantics::binding::Storage;
use semantics::resource::Resource;
use semantics::{Db, Def, DefKey, ModuleId, Scope, Ty};
use syntax::Name;
use syntax::ast::ItemKind;

#[derive(Debug, PartialEq)]
pub(crate) struct Declarations {
    /// In the compiler's order.
    pub(crate) parameters: Vec<Declaration>,
    pub(crate) group_shared: Vec<Declaration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Declaration {
    pub(crate) def: Def,
    pub(crate) name: Name,
    pub(crate) storage: Storage,
    /// None for a `cbuffer`, or another block whose members are globals.
    pub(crate) ty: Option<Ty>,
    pub(crate) implicit_buffer: Option<Resource>,
}

pub(crate) fn declarations(db: &dyn Db, module: ModuleId) -> &Declarations {
    read_declarations(db, DefKey::new(db, Def { module, index: 0 }))
}

semantics::query!(fn read_declarations(DefKey) -> Declarations = find_declarations);

fn find_declarations(db: &dyn Db, module: DefKey) -> Declarations {
    let module = module.def(db).module;
    let scope = Scope::of_module(db, module);
    let declaration = |def: Def| Declaration {
        def,
        name: scope.name(def),
        storage: scope.storage(def),
        ty: (scope.kind(def) == ItemKind::Variable).then(|| scope.type_of(scope.identity(def))),
        implicit_buffer: scope.implicit_buffer(def),
    };
    let is_parameter = |def: &Def| {
        let storage = scope.storage(*def);
        storage.is_parameter() || matches!(storage, Storage::Input | Storage::Output)
    };
    let is_shared = |def: &Def| scope.kind(*def) == ItemKind::Variable && scope.storage(*def) == Storage::GroupShared;
    Declarations {
        parameters: variables_in_order(scope, module).into_iter().filter(is_parameter).map(declaration).collect(),
        group_shared: module.defs(db).filter(is_shared).map(declaration).collect(),
    }
}

/// Breadth first: the primary file's, then its namespaces', then each `__include`d file's, and so on.
fn variables_in_order(scope: Scope<'_>, module: ModuleId) -> Vec<Def> {
    let db = scope.db;
    let top_level = module.defs(db).filter(|def| scope.parent(*def).is_none());
    let by_file = top_level.chunk_by(|def| scope.origin(*def).map(|(unit, _)| unit));
    let mut files = by_file.into_iter().map(|(_, defs)| defs.collect_vec()).collect::<VecDeque<_>>();
    let mut containers = VecDeque::from_iter(files.pop_front());
    let mut variables = Vec::new();
    while let Some(members) = containers.pop_front() {
        variables
            .extend(members.iter().filter(|def| matches!(scope.kind(**def), ItemKind::Variable | ItemKind::Buffer)));
        // A namespace that is opened again is still one container.
        let namespaces = members.iter().filter(|def| scope.kind(**def) == ItemKind::Namespace);
        let by_name = namespaces.into_group_map_by(|def| scope.name(**def));
        for parts in by_name.into_values().sorted_by_key(|parts| parts[0].index) {
            containers.push_back(parts.iter().flat_map(|part| part.children(db)).collect());
        }
        containers.append(&mut files);
    }
    variables
}
