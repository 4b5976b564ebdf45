//! Constructors that leave a field without a value.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use syntax::ast::{AttributeStyle, ItemKind};

use super::Checker;
use super::contents::{innermost, own_fields};
use crate::codes;
use crate::ir::NodeKind;
use crate::known::Known;

/// Any mention of a field counts as setting it, and any use of the whole of `this` as setting all.
pub(super) fn check(checker: &mut Checker<'_>) {
    let (scope, ir) = (checker.scope, checker.ir);
    let is_struct =
        |owner: &crate::Def| checker.item.kind == ItemKind::Constructor && scope.kind(*owner) == ItemKind::Struct;
    let Some(owner) = scope.parent(checker.def).filter(is_struct) else { return };
    let mut mentioned = FxHashSet::default();
    for node in ir.ids() {
        match ir[node].kind {
            NodeKind::Field(field) => _ = mentioned.insert(field.def),
            NodeKind::IntrinsicAsm(_) | NodeKind::Keyword(_) => return,
            NodeKind::Return if !ir.operands(node).is_empty() => return,
            _ if ir.operands(node).iter().any(|operand| ir[*operand].kind == NodeKind::This) => return,
            _ => {}
        }
    }
    let starts_zeroed =
        scope.self_type(owner).is_some_and(|this| scope.conforms(this, Known::IDefaultInitializable.of(&[])));
    let unset = own_fields(scope, owner).filter(|(field, ty)| {
        let item = scope.item(*field);
        let is_bit_field = item.decorations.attributes.iter().any(|it| it.style == AttributeStyle::BitWidth);
        innermost(*ty).element_scalar().is_some() && item.value.is_none() && !is_bit_field && !mentioned.contains(field)
    });
    let names = unset.map(|(field, _)| format!("`{}`", checker.name_of(field))).join(", ");
    if !names.is_empty() && !starts_zeroed {
        let message = format!("this constructor gives no value to {names}");
        match ir.ids().find(|node| ir[*node].kind == NodeKind::Return) {
            Some(exit) => checker.warning(codes::FIELD_LEFT_UNSET, exit, message),
            None => checker.warning(codes::FIELD_LEFT_UNSET, checker.def, message),
        }
    }
}
