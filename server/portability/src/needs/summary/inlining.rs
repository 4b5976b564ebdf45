//! The conditions that the compiler decides by inlining the user's functions.

use semantics::ir::{Callee, LocalKind, NodeId, NodeKind};
use semantics::{Db, DefKey, DefRef, Scope, Ty, TyKind};
use syntax::ast::ItemKind;

use super::{Builder, is_inlined};
use crate::needs::step::{Flags, Value};

impl Builder<'_> {
    /// For a call with no operands.
    pub(super) fn inlined_result(&self, function: DefRef) -> Value {
        let db = self.scope.db;
        if function.def.is_builtin() || !is_inlined(self.scope.item(function.def)) {
            return Value::Unknown;
        }
        match only_result(db, DefKey::new(db, function.def)) {
            Some(value) => Value::Constant(self.scope.subst(value, &function.args)),
            None => Value::Unknown,
        }
    }

    /// None unless the callee is inlined, and is given a constant `bool`.
    pub(super) fn flag_arguments(&self, call: NodeId, callee: Callee) -> Option<Flags> {
        let (ir, def) = (self.ir, callee.target.def);
        if def.is_builtin() || self.scope.kind(def) != ItemKind::Function || !is_inlined(self.scope.item(def)) {
            return None;
        }
        let mut flags = Flags::default();
        for (position, &argument) in (0..).zip(ir.arguments(call)) {
            if ir[argument].ty == Ty::bool()
                && let Some(value) = self.scope.fold(ir, self.liveness.source(argument)).and_then(Ty::as_int)
            {
                flags.set(position, value != 0);
            }
        }
        // After a pack, an argument is not at its parameter's position.
        let is_aligned = callee.target.args.iter().all(|argument| !matches!(argument.kind(), TyKind::Pack(_)));
        (flags != Flags::default() && is_aligned).then_some(flags)
    }

    /// None unless the condition is a `bool` parameter that inlining may decide, or its negation.
    pub(super) fn flag(&self, condition: NodeId) -> Option<Value> {
        let (ir, node) = (self.ir, self.liveness.source(condition));
        if self.def.is_builtin() || ir[node].ty != Ty::bool() {
            return None;
        }
        let (flag, is_negated) = match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Operator(operator), &[operand]) if operator == "!" => (self.liveness.source(operand), true),
            _ => (node, false),
        };
        let NodeKind::Local(local) = ir[flag].kind else { return None };
        let LocalKind::Param(_, position) = ir[local].kind else { return None };
        if !is_inlined(self.scope.item(self.def)) || self.liveness.is_changed(local) {
            return None;
        }
        Some(if is_negated { Value::Not(Box::new(Value::Flag(position))) } else { Value::Flag(position) })
    }
}

/// The constant of a function that only returns one. The query shields callers from other edits to its body.
#[salsa::tracked(returns(copy))]
fn only_result(db: &dyn Db, key: DefKey) -> Option<Ty> {
    let builder = Builder::new(Scope::of(db, key.def(db)), key.def(db));
    let ir = builder.ir;
    let &[statement] = ir.operands(ir.root?) else { return None };
    let (NodeKind::Return, &[value]) = (ir[statement].kind, ir.operands(statement)) else { return None };
    builder.constant(value)
}
