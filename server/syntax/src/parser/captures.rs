//! Lets the types that a body declares see the body's aliases and constants.
//!
//! Such types are items, and items never look into bodies. So the few locals that they mention
//! are copied out as items too, beside them.

use rustc_hash::FxHashSet;

use crate::Name;
use crate::ast::{Code, Decorations, ExprKind, Item, ItemId, ItemKind, ItemPlace, Modifiers, StmtKind};

use super::Parser;

fn names(code: &Code) -> impl Iterator<Item = Name> {
    code.exprs.iter().filter_map(|expr| match expr.kind {
        ExprKind::Name(name) => Some(name),
        _ => None,
    })
}

impl Parser<'_> {
    pub(super) fn copy_captured_locals(&mut self) {
        for index in 0..self.tree.items.len() {
            let (Some(body), Some(braces)) = (self.bodies[index].clone(), self.places[index].braces) else { continue };
            let mut mentioned = self.mentioned_below(ItemId(index as u32));
            if mentioned.is_empty() {
                continue;
            }
            // Last first, since each may mention earlier ones.
            for statement in body.code.stmts.iter().rev() {
                let declared = match &statement.kind {
                    StmtKind::Alias { name, ty } => vec![(ItemKind::Alias, *name, Some(*ty), None)],
                    StmtKind::Variables(locals) => {
                        let constant = Modifiers::CONST | Modifiers::CONSTEXPR | Modifiers::LET;
                        let constants =
                            locals.iter().rev().filter(|local| local.decorations.modifiers.intersects(constant));
                        constants.map(|local| (ItemKind::Variable, local.name, local.ty, local.value)).collect()
                    }
                    _ => continue,
                };
                for (kind, name, ty, value) in declared {
                    if !mentioned.remove(&name.name) {
                        continue;
                    }
                    let exprs = body.code.exprs[..ty.max(value).map_or(0, |last| last.0 as usize + 1)].to_vec();
                    let own = exprs.iter().filter(|expr| statement.span.contains(expr.span.start)).cloned().collect();
                    mentioned.extend(names(&Code { exprs: own, stmts: Vec::new() }));
                    let modifiers = if kind == ItemKind::Variable {
                        Modifiers::STATIC | Modifiers::CONST
                    } else {
                        Modifiers::empty()
                    };
                    let id = ItemId(self.tree.items.len() as u32);
                    self.tree.items[index].children.push(id);
                    self.tree.items.push(Item {
                        kind,
                        name,
                        ty,
                        value,
                        parent: Some(ItemId(index as u32)),
                        decorations: Decorations { modifiers, attributes: Vec::new() },
                        code: Code { exprs, stmts: body.code.stmts.clone() },
                        // The original reports the faults.
                        has_errors: true,
                        ..Item::default()
                    });
                    self.places.push(ItemPlace { whole: crate::Span::token(braces.start), braces: None });
                    self.bodies.push(None);
                }
            }
        }
    }

    fn mentioned_below(&self, function: ItemId) -> FxHashSet<Name> {
        let mut mentioned = FxHashSet::default();
        let mut pending = self.tree[function].children.clone();
        while let Some(id) = pending.pop() {
            let body = self.bodies[id.0 as usize].iter().flat_map(|body| names(&body.code));
            mentioned.extend(names(&self.tree[id].code).chain(body));
            pending.extend(&self.tree[id].children);
        }
        mentioned
    }
}
