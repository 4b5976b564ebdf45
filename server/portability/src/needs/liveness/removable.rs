//! The nodes that have no effect but their value.

use semantics::ir::{Callee, Ir, LocalId, LocalKind, NodeId, NodeKind};
use semantics::{Db, DefKey, Scope};
use syntax::ast::{ItemKind, Modifiers};

use super::root;
use crate::needs::primitive::is_pure_operation;

/// A call below these counts as an effect. salsa could not verify a chain of any length.
const DEEPEST_CALL: u8 = 4;

/// The variable of the body that an assignment changes, if it changes nothing else.
pub(crate) fn assigned_variable(scope: Scope<'_>, ir: &Ir, assignment: NodeId) -> Option<LocalId> {
    let target = *ir.operands(assignment).first()?;
    let whole = root(ir, target);
    let NodeKind::Local(local) = ir[whole].kind else { return None };
    let is_assignment = match ir[assignment].kind {
        NodeKind::Assign => true,
        // The compiler keeps an array or a struct in memory, where `+=` counts as a read.
        NodeKind::Call(Callee { target, .. }) if target.def.is_builtin() && ir[whole].ty.element_scalar().is_some() => {
            matches!(
                scope.name(target.def).as_str(),
                "++" | "--" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>="
            )
        }
        _ => false,
    };
    let is_shared = ir[local].modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED);
    let is_copy = matches!(ir[local].kind, LocalKind::Param(..))
        && ir[local].ty.element_scalar().is_some()
        && !ir[local].modifiers.intersects(Modifiers::OUT | Modifiers::INOUT | Modifiers::REF);
    (is_assignment && (ir[local].kind == LocalKind::Variable || is_copy) && !is_shared).then_some(local)
}

/// Whether the compiler drops a node whose value nothing needs.
pub(crate) fn is_removable(scope: Scope<'_>, ir: &Ir, node: NodeId) -> bool {
    use NodeKind::*;
    match ir[node].kind {
        Assign => assigned_variable(scope, ir, node).is_some(),
        Call(callee) if !callee.target.def.is_builtin() => {
            has_no_effect(scope.db, DefKey::new(scope.db, callee.target.def), DEEPEST_CALL)
        }
        Call(_) if assigned_variable(scope, ir, node).is_some() => true,
        Call(callee) => {
            let item = scope.item(callee.target.def);
            let is_marked = ["__readNone", "__NoSideEffect"].iter().any(|it| item.decorations.attribute(it).is_some());
            let only_reads = || {
                item.params.iter().all(|param| {
                    !param.decorations.modifiers.intersects(Modifiers::OUT | Modifiers::INOUT | Modifiers::REF)
                })
            };
            let is_pure = is_marked
                || is_pure_operation(item)
                || matches!(item.kind, ItemKind::Subscript | ItemKind::Constructor);
            is_pure && !ir[node].ty.is_void() && only_reads()
        }
        Keyword(syntax::ast::Keyword::New) => true,
        Convert { via, .. } => via.is_none_or(|via| via.def.is_builtin()),
        Declare(_) | Literal(_) | GenericValue(_) | Local(_) | This | Variable(_) | Field(_) | Swizzle(_) | Index
        | Deref | Operator(_) | Select | Construct | Aggregate | Is(_) | As(_) | Measure(..) => true,
        _ => false,
    }
}

/// Whether a function at most computes its result, as a logging function does when a macro turns it off. The query
/// shields callers from other edits to its body.
#[salsa::tracked(returns(copy))]
fn has_no_effect(db: &dyn Db, key: DefKey, calls_left: u8) -> bool {
    let (def, ir) = (key.def(db), key.def(db).body_ir(db));
    let scope = Scope::of(db, def);
    let is_requirement = def.parent(db).is_some_and(|parent| parent.kind(db) == ItemKind::Interface);
    if def.kind(db) != ItemKind::Function || is_requirement || ir.root.is_none() {
        return false;
    }
    let mut callees = Vec::new();
    for node in ir.ids() {
        use NodeKind::*;
        match ir[node].kind {
            Block | Return | If | Absent | Switch | Case | Break(_) | Continue => {}
            // One with no test may never end.
            Loop if ir[ir.operands(node)[1]].kind != Absent => {}
            Call(callee) if !callee.target.def.is_builtin() => callees.push(callee.target.def),
            _ if is_removable(scope, ir, node) => {}
            _ => return false,
        }
    }
    callees.into_iter().all(|callee| calls_left > 0 && has_no_effect(db, DefKey::new(db, callee), calls_left - 1))
}
