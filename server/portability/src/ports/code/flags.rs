//! A `bool` in a buffer, as the `uint` that the graphics APIs store for it.

use capabilities::Target;
use itertools::Itertools;
use semantics::ir::{NodeId, NodeKind};
use semantics::{Def, Scope, Ty};
use syntax::ast::{ItemKind, Scalar};

use super::body::Body;
use super::holder::{element, type_name, uses};
use super::{Case, approximate, exact, joined};
use crate::finding::{Edit, Fix, FixKind};
use crate::wording::{all, quoted};

pub(super) fn fix(case: Case<'_>) -> Option<Fix> {
    let (db, parameter) = (case.db, case.refusal.site.def);
    if parameter.kind(db) != ItemKind::Variable {
        return None;
    }
    let flags = flags_in(case, parameter);
    let (mut declarations, mut edits) = (Vec::new(), Vec::new());
    for &flag in &flags {
        let written = type_name(db, flag, |word| matches!(word, "bool" | "bool2" | "bool3" | "bool4"))?;
        declarations.push(written.edit(written.text().replacen("bool", "uint", 1)));
        for (body, nodes) in uses(case, flag)? {
            for node in nodes {
                edits.extend(converted(&body, element(&body, node))?);
            }
        }
    }
    declarations.first()?;
    declarations.extend(joined(edits)?);

    let names = all(flags.iter().map(|flag| quoted(flag.name(db))));
    let action = format!("Store {names} as `uint`");
    let has_byte_bools = |target: Target| matches!(target, Target::Metal | Target::Cuda | Target::Cpp);
    if !case.build.targets.iter().any(|request| has_byte_bools(request.target)) {
        return Some(exact(action, declarations));
    }
    let fix = approximate(&action, "a `bool` has one byte on Metal, CUDA and C++", declarations);
    Some(Fix { kind: FixKind::NeedsHost(format!("write {names} as 32-bit integers on every target")), ..fix })
}

/// The variables and fields of a parameter, itself included, whose types name a `bool`.
fn flags_in(case: Case<'_>, parameter: Def) -> Vec<Def> {
    let (db, mut seen, mut flags) = (case.db, vec![parameter], Vec::new());
    let mut next = 0;
    while let Some(&holder) = seen.get(next) {
        let scope = Scope::of(db, holder);
        let ty = scope.type_of(scope.identity(holder));
        if ty.walk().contains(&Ty::bool()) {
            flags.push(holder);
        }
        let structs = ty.walk().filter(|part| part.as_named().is_some_and(|named| !named.def.is_builtin()));
        for (field, _) in structs.flat_map(|part| scope.fields(part).to_vec()) {
            if !seen.contains(&field.def) {
                seen.push(field.def);
            }
        }
        next += 1;
    }
    flags
}

/// What keeps a use meaning the same. None for one that takes a whole array, or a reference.
fn converted(body: &Body<'_>, mut place: NodeId) -> Option<Vec<Edit>> {
    let ir = body.ir;
    if ir[place].ty.element_scalar() != Some(Scalar::Bool) {
        return matches!(body.builtin(body.parent(place)?)?, "GetDimensions" | "getCount").then(Vec::new);
    }
    let mut user = body.parent(place)?;
    if matches!(ir[user].kind, NodeKind::Swizzle(_) | NodeKind::Index) && body.whole(user) == Some(place) {
        (place, user) = (user, body.parent(user)?);
    }
    if let Some(writer) = body.writer(place) {
        // The value is converted to 0 or 1.
        return (ir[writer].kind == NodeKind::Assign && body.is_statement(writer)).then(Vec::new);
    }
    let is_tested = matches!(ir[user].kind, NodeKind::If | NodeKind::Loop | NodeKind::DoWhile);
    Some(match body.builtin(user) {
        _ if is_tested && body.condition(user) == Some(place) => Vec::new(),
        Some("!") => vec![body.replace_with_operation(user, &format!("{} == 0", body.text(place)?))?],
        Some("&&" | "||") => vec![body.expression(place)?.end().edit(" != 0")],
        _ => vec![body.replace_with_operation(place, &format!("{} != 0", body.text(place)?))?],
    })
}
