//! Constructors that leave a field without a value.

use itertools::Itertools;
use syntax::ast::ItemKind;

use super::Checker;
use super::contents::own_fields;
use crate::cfg::{BlockId, Cfg, Terminator};
use crate::codes;
use crate::dataflow::{Analysis, Slots, solve};
use crate::def::Def;
use crate::ir::{Ir, NodeId, NodeKind};
use crate::known::Known;
use crate::scope::Scope;

/// Finds the fields that no path to a point mentions.
struct Unmentioned<'a> {
    ir: &'a Ir,
    cfg: &'a Cfg,
    /// In order. A field's position is its slot.
    fields: &'a [Def],
}

/// Any mention of a field counts as setting it, and any use of the whole of `this` as setting all.
pub(super) fn check(checker: &mut Checker<'_>, cfg: &Cfg) {
    let (scope, ir) = (checker.scope, checker.ir);
    let Some(owner) = scope.parent(checker.def) else { return };
    if checker.item.kind != ItemKind::Constructor || scope.kind(owner) != ItemKind::Struct {
        return;
    }
    let starts_zeroed =
        scope.self_type(owner).is_some_and(|this| scope.conforms(this, Known::IDefaultInitializable.of(&[])));
    if starts_zeroed || cfg.omits_deferred || ir.ids().any(|node| may_set_everything(ir, node)) {
        return;
    }
    let fields = fields_to_set(scope, owner);
    let solution = solve(cfg, &mut Unmentioned { ir, cfg, fields: &fields });
    for block in cfg.reachable() {
        let (Terminator::Return(statement), Some(state)) = (cfg[block].terminator, solution.after(block)) else {
            continue;
        };
        let unset = (0..fields.len()).filter(|slot| state.get(*slot).is_some());
        let names = unset.map(|slot| format!("`{}`", checker.name_of(fields[slot]))).join(", ");
        if names.is_empty() {
            continue;
        }
        let message = format!("this constructor gives no value to {names}");
        match statement {
            Some(statement) => checker.warning(codes::FIELD_LEFT_UNSET, statement, message),
            None => checker.warning(codes::FIELD_LEFT_UNSET, checker.def, message),
        }
    }
}

fn may_set_everything(ir: &Ir, node: NodeId) -> bool {
    match ir[node].kind {
        NodeKind::Field(_) => false,
        NodeKind::IntrinsicAsm(_) | NodeKind::Keyword(_) => true,
        NodeKind::Return => !ir.operands(node).is_empty(),
        _ => ir.operands(node).iter().any(|operand| ir[*operand].kind == NodeKind::This),
    }
}

fn fields_to_set(scope: Scope<'_>, owner: Def) -> Vec<Def> {
    let mut fields = Vec::new();
    for (field, ty) in own_fields(scope, owner) {
        let item = scope.item(field);
        let is_bit_field = scope.bindings(field).bit_width().is_some();
        if ty.without_arrays().element_scalar().is_some() && item.value.is_none() && !is_bit_field {
            fields.push(field);
        }
    }
    fields
}

impl Analysis for Unmentioned<'_> {
    type State = Slots<()>;

    fn initial(&mut self) -> Slots<()> {
        let mut state = Slots::new(self.fields.len());
        for slot in 0..self.fields.len() {
            state.insert(slot, ());
        }
        state
    }

    fn join(&mut self, _: BlockId, left: &Slots<()>, right: &Slots<()>) -> Slots<()> {
        left.intersection(right, |_, (), ()| ())
    }

    fn transfer(&mut self, block: BlockId, state: &mut Slots<()>) {
        for &node in self.cfg.nodes(block) {
            if let NodeKind::Field(field) = self.ir[node].kind
                && let Ok(slot) = self.fields.binary_search_by_key(&field.def.index, |it| it.index)
                && self.fields[slot] == field.def
            {
                state.remove(slot);
            }
        }
    }
}
