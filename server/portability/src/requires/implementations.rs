//! Which function of a type meets each requirement of its interfaces.

use semantics::{Def, DefRef, Scope};

use super::is_function;

/// The functions that a type or extension's interfaces require, each with the one that satisfies it.
pub(crate) fn implementations(scope: Scope<'_>, def: Def) -> Vec<(Def, Def)> {
    let db = scope.db;
    let Some(this) = scope.self_type(def) else { return Vec::new() };
    let mut pairs = Vec::new();
    for base in scope.bases(def).iter().filter(|base| scope.is_interface(**base)).filter_map(|base| base.as_named()) {
        let args: Vec<_> = base.args.iter().copied().chain([this]).collect();
        for requirement in base.def.children(db).filter(|member| is_function(member.kind(db))) {
            let own = scope.identity(requirement).args;
            let args = args.iter().chain(own.iter().skip(args.len())).copied().collect();
            if let Some(found) = scope.implementation(DefRef { def: requirement, args })
                && found.def != requirement
            {
                pairs.push((requirement, found.def));
            }
        }
    }
    pairs
}
