//! What a global or a static variable brings in, by its storage, its type and its first value.

use capabilities::vulkan::StorageClass;
use semantics::binding::Storage;
use semantics::ir::{NodeId, NodeKind};
use semantics::resource::TypeClass;
use semantics::{Def, Scope, Ty};
use syntax::ast::{ItemKind, Modifiers};

use super::{Builder, is_inlined};
use crate::needs::step::{Effect, Operation, Passing, Place, ResourceDeclaration, Step, Varying};
use crate::needs::types;
use crate::wording::is_operator;

impl Builder<'_> {
    pub(super) fn variable(&mut self) {
        let (scope, db, def) = (self.scope, self.scope.db, self.def);
        let ty = scope.type_of(scope.identity(def));
        let declaration = || ResourceDeclaration::new(scope.bindings(def), ty);
        let (storage, mut effects) = (scope.storage(def), Vec::new());
        if !def.is_builtin() {
            let modifiers = scope.item(def).decorations.modifiers;
            effects.extend(resource_variable(modifiers, ty).map(Effect::Operation));
            effects.extend(coherence(scope, def, storage, ty).map(Effect::Operation));
        }
        match storage {
            Storage::Input | Storage::Output => {
                let (system_value, is_output) = (scope.bindings(def).system_value(), storage == Storage::Output);
                effects.push(Effect::Varying(Varying {
                    system_value,
                    is_output,
                    is_used: true,
                    passing: Passing::Global,
                }));
                if !def.is_builtin() {
                    effects.extend(types::stored(scope, ty, StorageClass::InputOutput));
                }
            }
            _ if def.is_builtin() => {}
            Storage::GroupShared => effects.push(Effect::Operation(Operation::GroupShared)),
            Storage::BlockMember(block) => {
                let is_pushed = scope.storage(block) == Storage::PushConstant;
                let storage = if is_pushed { StorageClass::PushConstant } else { StorageClass::Uniform };
                for member in block.children(db).filter(|member| member.kind(db) == ItemKind::Variable) {
                    let ty = scope.type_of(scope.identity(member));
                    effects.extend(types::stored(scope, ty, storage));
                    effects.extend(types::stage_structs(scope, ty).iter().copied().map(Effect::StageStruct));
                    if scope.bindings(member).semantic().is_some() {
                        effects.push(Effect::Operation(Operation::BlockSemantics));
                    }
                }
                if block.children(db).any(|member| scope.bindings(member).pack_offset().is_some()) {
                    let place = Place { site: block.name_site(db), node: None };
                    self.push_at(place, Step::Has(Effect::Operation(Operation::PackOffsets)));
                }
                let has_offsets = |member: Def| {
                    scope.bindings(member).offset().is_some()
                        || types::holds_offsets(scope, scope.type_of(scope.identity(member)))
                };
                if block.children(db).any(has_offsets) {
                    self.vulkan_offsets(block);
                }
                if scope.item(block).decorations.attribute("tbuffer").is_some() {
                    effects.push(Effect::Operation(Operation::TextureBlock));
                }
                self.mixed_block(block);
                let is_push_constant = is_pushed && !ty.is_resource();
                effects.push(Effect::Resource(ResourceDeclaration { is_push_constant, ..declaration() }));
            }
            Storage::PushConstant => {
                effects.push(Effect::Resource(ResourceDeclaration { is_push_constant: true, ..declaration() }));
            }
            Storage::Uniform | Storage::ShaderRecord => {
                effects.push(Effect::Resource(declaration()));
                if !ty.is_resource() {
                    effects.push(Effect::Operation(Operation::GlobalUniforms));
                    self.mixed_block(def);
                }
            }
            Storage::SpecializationConstant if scope.item(def).value.is_none() => {
                effects.push(Effect::Operation(Operation::ConstantWithoutDefault));
            }
            Storage::SpecializationConstant => effects.extend(self.dependent_default(ty).map(Effect::Operation)),
            Storage::Private if ty.as_array().is_some() && self.is_computed_array(ty) => {
                effects.push(Effect::Operation(Operation::ComputedArray));
            }
            Storage::Private | Storage::RayData | Storage::Field => {}
        }
        for effect in effects {
            if let Effect::Resource(resource) = effect
                && let Some((contents, _)) = types::contents(resource)
                && types::holds_offsets(scope, contents)
            {
                self.vulkan_offsets(def);
            }
            self.declares(Step::Has(effect));
        }
    }

    /// For a specialisation constant: how its default rests on another one, if it does.
    fn dependent_default(&self, ty: Ty) -> Option<Operation> {
        let (scope, ir) = (self.scope, self.ir);
        let value = ir.root?;
        let is_specialised = |part: NodeId| match ir[part].kind {
            NodeKind::Variable(it) if scope.storage(it.def) == Storage::SpecializationConstant => true,
            NodeKind::Variable(it) => scope.value_of(it).is_some_and(|value| types::is_specialised(scope, value)),
            _ => false,
        };
        if !ir.descendants(value).any(is_specialised) {
            return None;
        }
        let is_alias = match ir[value].kind {
            NodeKind::Variable(it) => {
                !scope.value_of(it).is_some_and(|value| types::is_derived_constant(scope, value, ty))
            }
            _ => false,
        };
        Some(match ty.as_scalar()? {
            _ if is_alias => Operation::AliasedDefault,
            scalar if scalar.is_float() => Operation::DerivedFloatDefault,
            _ => Operation::DerivedDefault,
        })
    }

    /// For a `static` array: whether it may change, and the compiler cannot write its first value as one flat list.
    fn is_computed_array(&self, ty: Ty) -> bool {
        let (scope, ir) = (self.scope, self.def.header_ir(self.scope.db));
        let (Some(value), Some((element, _))) = (ir.root, ty.as_array()) else { return false };
        let is_constant = |def: Def| scope.item(def).decorations.modifiers.intersects(Modifiers::CONSTANT);
        if is_constant(self.def) || types::holds_resource(scope, ty) {
            return false;
        }
        let is_struct = !element.is_builtin() && scope.kind_of(element) == Some(ItemKind::Struct);
        let is_nested = ir[value].kind == NodeKind::Aggregate && (is_struct || element.as_array().is_some());
        let is_computed = |part: NodeId| match ir[part].kind {
            NodeKind::Call(callee) => {
                let item = scope.item(callee.target.def);
                let may_fold = is_operator(&item.name.name)
                    || is_inlined(item) && (!callee.target.def.is_builtin() || ir.operands(part).is_empty());
                item.kind == ItemKind::Function && !may_fold
            }
            NodeKind::Variable(it) => scope.kind(it.def) == ItemKind::Variable && !is_constant(it.def),
            // The compiler folds only scalars.
            NodeKind::Operator(_) => ir[part].ty.as_scalar().is_none(),
            _ => false,
        };
        is_nested || ir.descendants(value).any(is_computed)
    }

    fn vulkan_offsets(&mut self, buffer: Def) {
        let place = Place { site: buffer.name_site(self.scope.db), node: None };
        self.push_at(place, Step::Has(Effect::Operation(Operation::VulkanOffsets)));
    }
}

/// For a global, a static member or a local. The compiler splits a struct, and drops the parts that are not used.
pub(super) fn resource_variable(modifiers: Modifiers, ty: Ty) -> Option<Operation> {
    let operation = if modifiers.contains(Modifiers::GROUPSHARED) {
        Operation::SharedResource
    } else if modifiers.contains(Modifiers::STATIC) && !modifiers.intersects(Modifiers::CONSTANT) {
        Operation::StaticResource
    } else {
        return None;
    };
    if operation == Operation::StaticResource && ty.class() == Some(TypeClass::RayQuery) {
        return Some(Operation::CopiedQuery);
    }
    (ty.is_resource() && !types::is_block(ty)).then_some(operation)
}

/// A resource's own mark is in its [`ResourceDeclaration`].
fn coherence(scope: Scope<'_>, variable: Def, storage: Storage, ty: Ty) -> Option<Operation> {
    if let Some((contents, _)) = types::contents(ResourceDeclaration::of_type(ty)) {
        return types::holds_coherent_data(scope, contents).then_some(Operation::CoherentField);
    }
    if !scope.bindings(variable).is_coherent() || types::holds_resource(scope, ty) {
        return None;
    }
    match storage {
        Storage::Private if variable.has(scope.db, Modifiers::CONSTANT) => None,
        Storage::Private | Storage::GroupShared => Some(Operation::CoherentVariable),
        Storage::BlockMember(block) if scope.item(block).decorations.attribute("cbuffer").is_none() => None,
        Storage::Uniform if scope.implicit_buffer(variable).is_some() => None,
        Storage::Uniform | Storage::BlockMember(_) => Some(Operation::CoherentField),
        _ => None,
    }
}
