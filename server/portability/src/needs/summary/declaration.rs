//! What a function brings in by itself, whatever its body does.

use capabilities::Target;
use capabilities::vulkan::SpirvUse;
use semantics::resource::{StageArray, TypeClass};
use semantics::{Def, Direction, Known, Scope, Ty};
use syntax::Name;
use syntax::ast::{Attribute, Code, ExprKind, Item, ItemKind, Literal, Modifiers};

use super::Builder;
use super::control::is_placeholder;
use crate::codes;
use crate::needs::interface::stage_array;
use crate::needs::step::{Access, Effect, Operation, Place, Step};
use crate::needs::types;
use crate::requires::declared::argument_text;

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
                self.shared_parameters(item);
                self.class_parameters(item);
                self.query_parameters(item);
            }
            ItemKind::Accessor if item.name.name == "ref" && !def.is_builtin() && !is_inlined(item) => {
                self.declares(Step::Has(Effect::Operation(Operation::ReferenceAccessor)));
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

    fn class_parameters(&mut self, item: &Item) {
        let (scope, def) = (self.scope, self.def);
        let is_class = |ty: Ty| !ty.is_builtin() && scope.kind_of(ty) == Some(ItemKind::Class);
        let is_method = !item.decorations.modifiers.contains(Modifiers::STATIC)
            && scope.parent(def).is_some_and(|parent| scope.kind(parent) == ItemKind::Class);
        if (is_method || scope.signature(def).params.iter().any(|param| is_class(param.ty))) && !is_inlined(item) {
            self.declares(Step::Has(Effect::Operation(Operation::ClassParameter)));
        }
    }

    fn query_parameters(&mut self, item: &Item) {
        let is_filled = |ty: Ty, direction| direction == Direction::Out && ty.class() == Some(TypeClass::RayQuery);
        if self.scope.signature(self.def).params.iter().any(|it| is_filled(it.ty, it.direction)) && !is_inlined(item) {
            self.declares(Step::Has(Effect::Operation(Operation::QueryOutParameter)));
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

    fn shared_parameters(&mut self, item: &Item) {
        for (param, written) in self.scope.signature(self.def).params.iter().zip(&item.params) {
            let is_refused = match param.direction {
                Direction::Out | Direction::InOut => true,
                Direction::In => param.ty.element_scalar().is_some(),
                Direction::Ref | Direction::ConstRef => false,
            };
            if written.decorations.modifiers.contains(Modifiers::GROUPSHARED) && is_refused && !is_inlined(item) {
                return self.declares(Step::Has(Effect::Operation(Operation::SharedParameter)));
            }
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

    pub(super) fn declares(&mut self, step: Step) {
        self.push_at(Place { site: self.def.name_site(self.scope.db), node: None }, step);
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
