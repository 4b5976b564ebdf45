//! What a declaration brings in by itself, whatever its body does.

use capabilities::Target;
use capabilities::vulkan::{SpirvUse, StorageClass};
use semantics::binding::Storage;
use semantics::ir::{NodeId, NodeKind};
use semantics::resource::{StageArray, TypeClass};
use semantics::{Def, Known, Scope, Ty};
use syntax::Name;
use syntax::ast::{Attribute, Code, ExprKind, Item, ItemKind, Literal, Modifiers};

use super::Builder;
use super::control::is_placeholder;
use crate::codes;
use crate::needs::interface::stage_array;
use crate::needs::step::{Access, Effect, Operation, Passing, Place, ResourceDeclaration, Step, Varying};
use crate::needs::types;
use crate::requires::declared::argument_text;
use crate::wording::is_operator;

impl Builder<'_> {
    pub(super) fn declaration(&mut self) {
        let (scope, def) = (self.scope, self.def);
        let item = scope.item(def);
        match item.kind {
            ItemKind::Variable => self.variable(),
            ItemKind::Function if !item.has_body => {
                self.prototype(item);
                self.intrinsic_targets(item);
            }
            ItemKind::Function if !def.is_builtin() => {
                self.string_parameters(item);
                self.stage_parameters(item);
                self.outlined_parameters(item);
            }
            ItemKind::Constructor if !def.is_builtin() => {
                self.string_parameters(item);
                let fields = scope.self_type(def).map(|ty| scope.fields(ty)).unwrap_or_default();
                for (field, _) in fields.iter().copied().filter(|(field, _)| scope.item(field.def).value.is_some()) {
                    self.declares(Step::Call(field, Access::Get));
                }
            }
            _ => {}
        }
        // The caller has seen a built-in's parameters and result.
        if def.is_builtin() && crate::requires::is_function(item.kind) {
            let signature = scope.signature(def);
            self.known_types.extend(
                signature.params.iter().map(|param| param.ty).chain([signature.result]).chain(scope.self_type(def)),
            );
        }
    }

    fn string_parameters(&mut self, item: &Item) {
        let is_string = |ty: Ty| ty.class() == Some(TypeClass::String);
        if self.scope.signature(self.def).params.iter().any(|param| is_string(param.ty)) && !is_inlined(item) {
            self.declares(Step::Has(Effect::Operation(Operation::StringParameter)));
        }
    }

    fn outlined_parameters(&mut self, item: &Item) {
        if item.decorations.attribute("noinline").is_none() {
            return;
        }
        let signature = self.scope.signature(self.def);
        let mut types = signature.params.iter().map(|param| param.ty).chain([signature.result]);
        // With no parameter, its result may be a constant, which DXC takes out of it.
        if !signature.params.is_empty()
            && types.any(|ty| ty.is(Known::Vector) || ty.is(Known::Matrix) || ty.is(Known::Texture))
        {
            self.declares(Step::Has(Effect::Operation(Operation::OutlinedAggregate)));
        }
    }

    fn stage_parameters(&mut self, item: &Item) {
        let is_mesh_shader = item.decorations.attribute("outputtopology").is_some();
        for (param, written) in self.scope.signature(self.def).params.iter().zip(&item.params) {
            let operation = match stage_array(&written.decorations, param.ty) {
                _ if is_inlined(item) => continue,
                Some(StageArray::Stream) if !param.direction.writes() => Operation::StreamByValue,
                Some(array) if array.is_mesh_output() && !is_mesh_shader => Operation::MeshOutputParameter,
                _ => continue,
            };
            self.declares(Step::Has(Effect::Operation(operation)));
        }
    }

    /// Only where nothing is left for specialisation or inlining to decide, since that may remove the path.
    pub(super) fn missing_return(&mut self) {
        let is_undecided = |step: &Step| matches!(step, Step::If(..));
        if !self.def.is_builtin()
            && self
                .def
                .body_diagnostics(self.scope.db)
                .iter()
                .any(|diagnostic| diagnostic.code == codes::MISSING_RETURN)
            && !self.may_be_inlined()
            && !self.block.steps.iter().any(|step| step.any(&is_undecided))
        {
            self.declares(Step::Has(Effect::Operation(Operation::MissingReturn)));
        }
    }

    pub(super) fn may_be_inlined(&self) -> bool {
        may_be_inlined(self.scope, self.def)
    }

    fn declares(&mut self, step: Step) {
        self.push_at(Place { site: self.def.name_site(self.scope.db), node: None }, step);
    }

    fn variable(&mut self) {
        let (scope, db, def) = (self.scope, self.scope.db, self.def);
        let ty = scope.type_of(scope.identity(def));
        let declaration = || ResourceDeclaration::new(scope.bindings(def), ty);
        let mut effects = Vec::new();
        match scope.storage(def) {
            storage @ (Storage::Input | Storage::Output) => {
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
            Storage::Private if ty.as_array().is_some() && self.is_computed_array(ty) => {
                effects.push(Effect::Operation(Operation::ComputedArray));
            }
            Storage::SpecializationConstant | Storage::Private | Storage::RayData | Storage::Field => {}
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

    /// The user's function with `__target_intrinsic` for some targets has no code on the others. C++ and CUDA may link
    /// it in.
    fn intrinsic_targets(&mut self, item: &Item) {
        let attributes = &item.decorations.attributes;
        if self.def.is_builtin() || attributes.is_empty() || attributes.iter().any(|it| it.name != "__target_intrinsic")
        {
            return;
        }
        let target_of = |attribute: &Attribute| {
            let name = argument_text(item, *attribute.args.first()?)?;
            Target::ALL.iter().any(|target| name == target.name()).then_some(name)
        };
        if let Some(mut labels) = attributes.iter().map(target_of).collect::<Option<Vec<Name>>>() {
            let has_no_code = |attribute: &&Attribute| {
                attribute
                    .args
                    .get(1)
                    .and_then(|code| argument_text(item, *code))
                    .is_some_and(|code| is_placeholder(&code))
            };
            let unimplemented = attributes.iter().filter(has_no_code).filter_map(target_of).collect();
            let failure = vec![Step::Has(Effect::Operation(Operation::Unimplemented))];
            labels.extend([Name::new("cpp"), Name::new("cuda")]);
            self.declares(Step::Targets(vec![(unimplemented, failure), (labels, Vec::new())]));
        }
    }

    fn prototype(&mut self, item: &Item) {
        let (db, attribute) = (self.scope.db, |name| item.decorations.attribute(name));
        let effect = if let Some(instruction) = attribute("vk_spirv_instruction") {
            if !self.def.is_builtin() && attribute("__target_intrinsic").is_none() {
                self.declares(Step::Has(Effect::Operation(Operation::BoundInstruction)));
            }
            if !self.def.is_builtin()
                && instruction.args.len() == 1
                && let Some(opcode) = integer_argument(&item.code, instruction)
                && let Some(known) = SpirvUse::instruction(&opcode.to_string())
            {
                Some(Effect::Instruction(Name::new(known.name())))
            } else {
                None
            }
        } else if attribute("vk_ext_instruction").is_some() {
            Some(Effect::Operation(Operation::DxcInstruction))
        } else {
            let is_requirement = self.def.parent(db).is_some_and(|parent| parent.kind(db) == ItemKind::Interface);
            let is_passed_on = !is_requirement && attribute("__target_intrinsic").is_none();
            // Most attributes may bind it to an intrinsic.
            let modifiers = item.decorations.modifiers;
            let is_bare =
                item.decorations.attributes.iter().all(|it| it.name == "ForceInline" || it.name == "mutating")
                    && !modifiers.contains(Modifiers::EXPORT);
            let missing =
                if modifiers.contains(Modifiers::EXTERN) { Operation::MissingExport } else { Operation::MissingBody };
            let is_missing = is_bare && !is_requirement && !item.has_errors && !self.def.module.is_incomplete(db);
            match self.def.is_builtin() {
                true => is_passed_on.then_some(Effect::Operation(Operation::PassedOn)),
                false => is_missing.then_some(Effect::Operation(missing)),
            }
        };
        effect.into_iter().for_each(|effect| self.declares(Step::Has(effect)));
    }
}

/// The compiler also inlines a function that hands out a resource, alone or in a struct.
pub(super) fn may_be_inlined(scope: Scope<'_>, function: Def) -> bool {
    let signature = scope.signature(function);
    let written = signature.params.iter().filter(|param| param.direction.writes()).map(|param| param.ty);
    is_inlined(scope.item(function)) || written.chain([signature.result]).any(|ty| types::holds_resource(scope, ty))
}

pub(crate) fn is_inlined(item: &Item) -> bool {
    ["ForceInline", "__unsafeForceInlineEarly"].iter().any(|name| item.decorations.attribute(name).is_some())
}

/// An attribute's first argument, if that is written as a number.
pub(crate) fn integer_argument(code: &Code, attribute: &Attribute) -> Option<u32> {
    match code[*attribute.args.first()?].kind {
        ExprKind::Literal(Literal::Int(value, _)) => value.try_into().ok(),
        _ => None,
    }
}
