//! What the user's code makes of specialisation constants, which only SPIR-V has in full.

use semantics::binding::Storage;
use semantics::ir::{LocalId, NodeId, NodeKind};
use syntax::ast::Modifiers;

use super::Builder;
use crate::needs::liveness::root;
use crate::needs::step::{Check, Effect, Operation, Place, Step};
use crate::needs::types;

impl Builder<'_> {
    /// For an element that is read. The compiler takes apart an array of one thread whose indices are all constant.
    pub(super) fn specialised_length(&mut self, node: NodeId, [array, index]: [NodeId; 2]) {
        let (ir, scope) = (self.ir, self.scope);
        if !types::has_specialised_length(scope, ir[array].ty) {
            return;
        }
        let place = match ir[root(ir, array)].kind {
            NodeKind::Variable(variable) if scope.storage(variable.def) != Storage::Private => {
                Place { site: variable.def.name_site(scope.db), node: None }
            }
            _ if self.liveness.is_constant(index) || self.may_be_inlined() => return,
            NodeKind::Variable(variable) => Place { site: variable.def.name_site(scope.db), node: None },
            NodeKind::Local(local) => {
                self.place(ir.ids().find(|&it| ir[it].kind == NodeKind::Declare(local)).unwrap_or(node))
            }
            _ => return,
        };
        self.push_at(place, Step::Has(Effect::checked(Check::SpecialisedLength, &[])));
    }

    /// For the declaration of a variable that is read.
    pub(super) fn derived_variable(&mut self, node: NodeId, local: LocalId) {
        let (ir, scope) = (self.ir, self.scope);
        let Some(value) = self.liveness.only_value(local) else { return };
        if !ir[local].modifiers.contains(Modifiers::LET)
            && !self.def.is_builtin()
            && ir[local].ty.as_scalar().is_some()
            && scope.fold(ir, value).is_some_and(|value| types::is_derived_constant(scope, value, ir[local].ty))
        {
            self.effect(node, Effect::Operation(Operation::DerivedConstant));
        }
    }

    /// For a scalar that is made of literals and `static const`s.
    pub(super) fn derived_constants(&mut self, node: NodeId) {
        let (ir, scope) = (self.ir, self.scope);
        if self.def.is_builtin() || !self.liveness.is_live(node) {
            return;
        }
        for part in ir.descendants(node) {
            if let NodeKind::Variable(constant) = ir[part].kind
                && scope.value_of(constant).is_some_and(|value| types::is_derived_constant(scope, value, ir[part].ty))
            {
                let place = Place { site: constant.def.name_site(scope.db), node: None };
                self.push_at(place, Step::Has(Effect::Operation(Operation::DerivedConstant)));
            }
        }
    }
}
