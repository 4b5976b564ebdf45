//! The calls that an expression makes, the declarations that it uses and the types that it has.

use semantics::ir::{CallStyle, Callee, NodeId, NodeKind};
use semantics::{DefRef, Known, List, Ty};
use syntax::Name;
use syntax::ast::{ItemKind, Keyword};

use super::variables::resource_variable;
use super::{Builder, RECENT_VARIABLES, accesses};
use crate::needs::primitive::is_builtin_named;
use crate::needs::step::{Access, Direction, Effect, Operation, ResourceDeclaration, Step};
use crate::needs::{index, term, types};
use crate::requires::deeper;

impl Builder<'_> {
    pub(super) fn operands(&mut self, node: NodeId) {
        self.ir.operands(node).iter().for_each(|&operand| self.expression(operand, Access::Get));
    }

    pub(super) fn expression(&mut self, node: NodeId, access: Access) {
        let is_folded = self.liveness.is_constant(node) && self.ir[node].ty.as_scalar().is_some();
        match self.ir[node].kind {
            NodeKind::Literal(_) if is_folded => self.folded_constant(node),
            _ if is_folded => {
                self.folded_constant(node);
                self.derived_constants(node);
                if !self.def.is_builtin() {
                    self.folded_divisions(node);
                }
            }
            NodeKind::Lambda => self.statement(node),
            // It has no operands, and does nothing but give its type.
            NodeKind::Local(_) if types::is_ordinary_number(self.ir[node].ty) && !self.ir[node].ty.has_params() => {}
            _ if self.liveness.is_live(node) => deeper(|| self.live_expression(node, access)),
            _ => deeper(|| self.operands(node)),
        }
    }

    fn live_expression(&mut self, node: NodeId, access: Access) {
        let (ir, ty) = (self.ir, self.ir[node].ty);
        let of_whole = if access == Access::Set { Access::Update } else { access };
        if !self.def.is_builtin() {
            self.pointer_access(node, access);
            self.checked(node);
        }
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Declare(local), values) => {
                self.operands(node);
                if !self.liveness.folds_away(local) {
                    self.typed(node, self.liveness.only_value(local).unwrap_or(node), ir[local].ty);
                    if ir[local].is_precise {
                        self.effect(node, Effect::Operation(Operation::PreciseVariable));
                    }
                }
                if let Some(operation) = resource_variable(ir[local].modifiers, ir[local].ty)
                    && !self.def.is_builtin()
                {
                    self.effect(node, Effect::Operation(operation));
                }
                self.derived_variable(node, local);
                self.copied_value(node);
                self.copied_query(node);
                match values {
                    [] => self.field_initialisers(node, ir[local].ty, 0),
                    &[value, ..] => {
                        self.local_constant_vector(local, value);
                        self.padded_variable(node, local, value);
                    }
                }
            }
            (NodeKind::Variable(variable), _) => {
                self.used_variable(node, variable);
                self.constant_vector(node);
            }
            (NodeKind::Field(field), &[base]) => {
                self.expression(base, of_whole);
                self.changed_struct(node, access);
                if !self.def.is_builtin() && (ty.has_params() || ty.is_resource()) {
                    let declaration =
                        ResourceDeclaration::new(self.scope.bindings(field.def), self.split_off(base, ty));
                    self.effect(node, Effect::Resource(declaration));
                    self.array_element(node, node);
                }
            }
            (NodeKind::Property(property), operands) => {
                operands.iter().for_each(|&base| self.expression(base, self.receiver_access(base, access)));
                self.call(node, property, access);
            }
            (NodeKind::Swizzle(_), &[base]) => {
                self.expression(base, of_whole);
                self.texel_part(node, base, access);
                self.swizzled_store(node, base, access);
            }
            (NodeKind::Index, &[base, index]) => {
                self.expression(base, of_whole);
                self.expression(index, Access::Get);
                self.texel_part(node, base, access);
                if access != Access::Set {
                    self.specialised_length(node, [base, index]);
                }
                self.index_type(node, index);
                self.indexed(node, index);
                self.array_element(node, node);
                self.possible_choice(node);
                self.large_variable(node, [base, index]);
                self.computed_table(node, [base, index]);
            }
            (NodeKind::Deref, &[base]) => {
                self.expression(base, Access::Get);
                self.opened_handle(node, base);
            }
            (NodeKind::Assign, &[target, value]) => {
                if matches!(ir[target].kind, NodeKind::Local(local) if self.liveness.folds_away(local)) {
                    return self.expression(value, Access::Get);
                }
                self.expression(value, Access::Get);
                self.expression(target, Access::Set);
                self.assigned_struct(node, target);
                self.copied_value(node);
                self.copied_query(node);
                self.copied_normalised(node, [target, value]);
                self.possible_choice(node);
            }
            (NodeKind::Select, &[condition, then, otherwise]) => self.select(node, [condition, then, otherwise]),
            (NodeKind::Call(callee), _) => self.invocation(node, callee, access),
            (NodeKind::Function(callee), _) => {
                self.operands(node);
                self.call(node, callee.target, Access::Get);
            }
            (NodeKind::DerivativeCall(keyword, callee), _) => {
                self.operands(node);
                let direction = if keyword == Keyword::FwdDiff { Direction::Forward } else { Direction::Backward };
                let step = Step::Derivative(callee.target, direction);
                self.push(node, if self.def.is_builtin() { Step::Call(callee.target, Access::Get) } else { step });
            }
            (NodeKind::Convert { via, .. }, &[value]) => {
                self.operands(node);
                if self.scope.is_interface(ty) && !self.def.is_builtin() {
                    self.effect(node, Effect::Erased(ir[value].ty));
                }
                self.typed_resource(node, value);
                self.converted_constant(node, value);
                self.converted_normalised(node, value);
                if ir[value].ty.is(Known::Ptr) && ty == Ty::bool() && !self.def.is_builtin() {
                    self.effect(node, Effect::Operation(Operation::PointerComparison));
                }
                if ir[value].ty.args_of(Known::DescriptorHandle).is_some_and(|args| args[0] == ty) {
                    self.opened_handle(node, value);
                } else if let Some(via) = via {
                    self.call(node, via, Access::Get);
                    if !ir[value].ty.is_resource() {
                        self.buffer_index(node, value);
                    }
                }
            }
            (NodeKind::Construct | NodeKind::Aggregate, given) => {
                self.operands(node);
                self.field_initialisers(node, ty, given.len());
                if ir[node].kind == NodeKind::Construct && !given.is_empty() {
                    self.constructed_struct(node);
                    self.padded_fields(given);
                    self.passed_values(node, given.iter().copied());
                }
            }
            (NodeKind::Operator(operator), &[left, right]) if self.may_be_cut_short(operator, left) => {
                let evaluate = |this: &mut Self| this.expression(right, Access::Get);
                if operator == "&&" { self.branch(left, evaluate, |_| ()) } else { self.branch(left, |_| (), evaluate) }
            }
            (NodeKind::Operator(operator), operands) => {
                self.operands(node);
                self.operator(node, &operator, operands);
                self.intrinsic(node, operator, operands);
            }
            (NodeKind::Keyword(Keyword::GetAddress), &[place]) => {
                self.expression(place, Access::Ref);
                if !self.def.is_builtin() && self.is_in_local(place) {
                    self.effect(node, Effect::Operation(Operation::AddressOfLocal));
                }
            }
            (NodeKind::Keyword(Keyword::New), _) => {
                self.operands(node);
                self.effect(node, Effect::Operation(Operation::NewObject));
            }
            (NodeKind::SpirvAsm, _) => self.assembly(node),
            (NodeKind::Is(_) | NodeKind::Measure(..), _) => return,
            _ => self.operands(node),
        }
        self.typed(node, node, ty);
    }

    fn used_variable(&mut self, node: NodeId, variable: DefRef) {
        if !variable.def.is_builtin() && variable.args.is_empty() && self.scope.item(variable.def).value.is_none() {
            let recent = &mut self.block.variables;
            if recent.contains(&variable.def) {
                return;
            }
            recent.truncate(RECENT_VARIABLES - 1);
            recent.insert(0, variable.def);
        }
        self.call(node, variable, Access::Get);
    }

    /// Whether specialisation may decide a `&&` or a `||` by its left operand.
    fn may_be_cut_short(&self, operator: Name, left: NodeId) -> bool {
        matches!(operator.as_str(), "&&" | "||")
            && !self.def.is_builtin()
            && self.ir[left].ty == Ty::bool()
            && self.liveness.is_constant(left)
    }

    /// A setter changes its receiver, unless that is a resource or a pointer.
    fn receiver_access(&self, receiver: NodeId, access: Access) -> Access {
        let ty = self.ir[receiver].ty;
        let is_handle = ty.is(Known::Ptr) || ty.is_resource();
        if access == Access::Get || is_handle { Access::Get } else { Access::Update }
    }

    /// Whether they appear in the generated code with their own types. A conversion, a cast of bits or a
    /// store to a byte buffer folds them.
    fn keeps_constant_operands(&self, callee: Callee) -> bool {
        let item = self.scope.item(callee.target.def);
        let is_operation = item.decorations.attribute("__intrinsic_op").is_some();
        match item.kind {
            _ if !callee.target.def.is_builtin() => !is_operation,
            _ if self.def.is_builtin() => false,
            ItemKind::Subscript => true,
            ItemKind::Function if callee.style == CallStyle::Free => {
                !is_operation || matches!(item.name.name.as_str(), "<<" | ">>")
            }
            _ => false,
        }
    }

    fn invocation(&mut self, node: NodeId, callee: Callee, access: Access) {
        let (ir, operands, def) = (self.ir, self.ir.operands(node), callee.target.def);
        if let (true, [condition, ..]) = (is_builtin_named(self.scope, def, "static_assert"), operands) {
            return self.assertion(node, *condition);
        }
        let item = self.scope.item(def);
        let is_subscript = item.kind == ItemKind::Subscript;
        for (position, (&operand, own)) in operands.iter().zip(accesses(self.scope, callee)).enumerate() {
            let is_receiver = is_subscript && position == 0 && callee.style == CallStyle::Method;
            self.expression(operand, if is_receiver { self.receiver_access(operand, access) } else { own });
            if self.liveness.is_constant(operand) && self.keeps_constant_operands(callee) {
                self.ty(operand, ir[operand].ty);
            }
        }
        match self.flag_arguments(node, callee) {
            Some(flags) => self.push(node, Step::Inlined(callee.target, flags)),
            None => self.call(node, callee.target, if is_subscript { access } else { Access::Get }),
        }
        if def.is_builtin() {
            self.intrinsic(node, item.name.name, operands);
            self.sampled_normalised(node, &item.name.name);
        } else {
            self.aliased_arguments(node, callee);
            self.shared_arguments(node, callee);
            self.atomic_arguments(node, callee);
            self.passed_structs(node, callee);
            self.passed_addresses(node, callee);
        }
        self.copied_arguments(node, callee);
        self.padded_arguments(node, callee);
        if def.is_builtin() && (is_subscript && access != Access::Get || item.name.name == "Store") {
            self.texel_store(node);
        }
        if def.is_builtin() && (is_subscript && access != Access::Set || item.name.name == "Load") {
            self.texel_load(node);
        }
        if let (ItemKind::Constructor, true, &[value]) = (item.kind, def.is_builtin(), operands) {
            self.converted_constant(node, value);
            self.converted_normalised(node, value);
        }
        match operands {
            [_, index] if is_subscript => self.indexed(node, *index),
            [handle] if def.is_builtin() && ir[*handle].ty.is(Known::DescriptorHandle) => self.indexed(node, *handle),
            [value] if def.is_builtin() && ir[node].ty.is_resource() => self.typed_resource(node, *value),
            _ if def.is_builtin() => self.operator(node, &item.name.name, operands),
            _ => {}
        }
    }

    pub(super) fn call(&mut self, node: NodeId, target: DefRef, access: Access) {
        let (db, def) = (self.scope.db, target.def);
        let is_requirement = self.scope.parent(def).is_some_and(|it| self.scope.kind(it) == ItemKind::Interface);
        let is_silent = if is_requirement {
            self.is_arithmetic(target)
        } else {
            index::is_inert(def)
                && (!matches!(def.kind(db), ItemKind::Subscript | ItemKind::Property)
                    || def.children(db).all(index::is_inert))
        };
        if is_silent {
            return;
        }
        let is_direct = !self.def.is_builtin() && !is_requirement && self.is_settled(target);
        self.push(node, if is_direct { Step::Direct(target) } else { Step::Call(target, access) });
    }

    /// Whether no argument, link or accessor is still to be chosen for it.
    fn is_settled(&self, target: DefRef) -> bool {
        let is_final = |ty: &Ty| ty.is_builtin() && !ty.has_params() && types::is_bounded(*ty);
        target.args.iter().all(is_final)
            && !self.scope.is_unspecialised(target)
            && !matches!(self.scope.kind(target.def), ItemKind::Subscript | ItemKind::Property)
    }

    /// Whether only the built-in scalars can meet a requirement, which they do by the compiler's own operations.
    fn is_arithmetic(&self, requirement: DefRef) -> bool {
        let own = self.scope.own_params(requirement.def).len();
        let this = requirement.args.len().checked_sub(own + 1).map(|position| requirement.args[position]);
        let is_sealed = |ty: Ty| {
            ty.as_named()
                .is_some_and(|it| it.def.is_builtin() && self.scope.item(it.def).name.name.starts_with("__Builtin"))
        };
        requirement.def.is_builtin()
            && this.is_some_and(|this| self.scope.facets(this).iter().any(|facet| is_sealed(facet.ty)))
    }

    pub(super) fn ty(&mut self, node: NodeId, ty: Ty) {
        if types::is_ordinary_number(ty) && !ty.has_params() || self.known_types.contains(&ty) {
            return;
        }
        let is_notable = match self.def.is_builtin() {
            true => types::is_notable_in_builtin(ty),
            false => ty.has_params() || !types::notable_parts(self.scope, ty).is_empty(),
        };
        if !is_notable {
            self.known_types.insert(ty);
        } else if self.block.types.insert(ty) {
            self.effect(node, Effect::Type(ty));
        }
    }

    pub(super) fn field_initialisers(&mut self, node: NodeId, ty: Ty, given: usize) {
        if ty.as_named().is_none_or(|named| named.def.is_builtin()) {
            return;
        }
        for (field, _) in self.scope.fields(ty).iter().copied().skip(given) {
            if self.scope.item(field.def).value.is_some() {
                self.push(node, Step::Call(field, Access::Get));
            }
        }
    }

    fn select(&mut self, node: NodeId, [condition, then, otherwise]: [NodeId; 3]) {
        self.branch(
            condition,
            |this| this.expression(then, Access::Get),
            |this| this.expression(otherwise, Access::Get),
        );
        self.possible_choice(node);
    }

    /// Using a `DescriptorHandle` as its resource calls a built-in that fetches it.
    fn opened_handle(&mut self, node: NodeId, handle: NodeId) {
        let Some(&[ty, ..]) = self.ir[handle].ty.args_of(Known::DescriptorHandle) else { return };
        if let Some(def) = term::find("getDescriptorFromHandle") {
            self.call(node, DefRef { def, args: List::new(&[ty]) }, Access::Get);
        }
        self.indexed(node, handle);
    }
}
