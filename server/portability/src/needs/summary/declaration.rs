//! What a declaration brings in by itself, whatever its body does.

use capabilities::vulkan::{SpirvUse, StorageClass};
use semantics::{Db, Def, Ty};
use syntax::Name;
use syntax::ast::{Attribute, Code, Decorations, ExprKind, Item, ItemKind, Literal, Modifiers};

use super::Builder;
use crate::codes;
use crate::needs::step::{Access, Effect, Norm, Operation, Place, Resource, Step, Varying};
use crate::needs::types::{self, Kind};
use crate::requires::declared::argument_text;

/// The attributes by which a global is something other than a uniform parameter.
const OTHER_GLOBALS: &[&str] = &[
    "SpecializationConstant",
    "vk_specialization_constant",
    "vk_constant_id",
    "constant_id",
    "__vulkanRayPayload",
    "__vulkanCallablePayload",
    "__vulkanHitAttributes",
    "__vulkanHitObjectAttributes",
    "rayPayloadEXT",
    "rayPayloadInEXT",
    "hitAttributeEXT",
    "callableDataEXT",
    "callableDataInEXT",
    "hitObjectAttributeNV",
    "shared",
    "taskPayloadSharedEXT",
];

impl Builder<'_> {
    pub(super) fn declaration(&mut self) {
        let (scope, def) = (self.scope, self.def);
        let item = scope.item(def);
        match item.kind {
            ItemKind::Variable => self.variable(item),
            ItemKind::Function if !item.has_body => self.prototype(item),
            ItemKind::Function if !def.is_builtin() => self.string_parameters(item),
            ItemKind::Constructor if !def.is_builtin() => {
                self.string_parameters(item);
                let fields = scope.self_type(def).map(|ty| scope.fields(ty)).unwrap_or_default();
                for (field, _) in fields.into_iter().filter(|(field, _)| scope.item(field.def).value.is_some()) {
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
        let is_string = |ty| Kind::of(self.scope.db, ty) == Some(Kind::String);
        if self.scope.signature(self.def).params.iter().any(|param| is_string(param.ty)) && !is_inlined(item) {
            self.declares(Step::Has(Effect::Operation(Operation::StringParameter)));
        }
    }

    /// Only where nothing is left for specialisation or inlining to decide, since that may remove the path.
    pub(super) fn missing_return(&mut self) {
        let is_undecided = |step: &Step| matches!(step, Step::If(..) | Step::Targets(_) | Step::Stages(_));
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

    /// The compiler also inlines a function that hands out a resource.
    pub(super) fn may_be_inlined(&self) -> bool {
        let (scope, signature) = (self.scope, self.scope.signature(self.def));
        let written = signature.params.iter().filter(|param| param.direction.writes()).map(|param| param.ty);
        is_inlined(scope.item(self.def)) || written.chain([signature.result]).any(|ty| types::is_resource(scope, ty))
    }

    fn declares(&mut self, step: Step) {
        self.push_at(Place { site: self.def.name_site(self.scope.db), node: None }, step);
    }

    fn variable(&mut self, item: &Item) {
        let (scope, db) = (self.scope, self.scope.db);
        let ty = scope.type_of(scope.identity(self.def));
        let modifiers = item.decorations.modifiers;
        let mut effects = Vec::new();
        if modifiers.intersects(Modifiers::IN | Modifiers::OUT) {
            let (system_value, is_output) = (system_value(&item.decorations), modifiers.contains(Modifiers::OUT));
            effects.push(Effect::Varying(Varying { system_value, is_output, is_used: true, passing: None }));
            if !self.def.is_builtin() {
                effects.extend(types::stored(scope, ty, StorageClass::InputOutput));
            }
        } else if self.def.is_builtin() {
            return;
        } else if modifiers.contains(Modifiers::GROUPSHARED) {
            effects.push(Effect::Operation(Operation::GroupShared));
        } else if let Some(buffer) = self.def.parent(db).filter(|parent| parent.kind(db) == ItemKind::Buffer) {
            let is_pushed = is_push_constant(&scope.item(buffer).decorations);
            let storage = if is_pushed { StorageClass::PushConstant } else { StorageClass::Uniform };
            let members = buffer.children(db).filter(|member| member.kind(db) == ItemKind::Variable);
            effects.extend(
                members.flat_map(|member| types::stored(scope, scope.type_of(scope.identity(member)), storage)),
            );
            effects.push(Effect::Resource(resource(item, ty)));
        } else if is_uniform(db, self.def) {
            effects.push(Effect::Resource(resource(item, ty)));
            if is_push_constant(&item.decorations) {
                effects.extend(types::stored(scope, ty, StorageClass::PushConstant));
            } else if !types::is_resource(scope, ty) {
                effects.push(Effect::Operation(Operation::GlobalUniforms));
            }
        }
        effects.into_iter().for_each(|effect| self.declares(Step::Has(effect)));
    }

    fn prototype(&mut self, item: &Item) {
        let (db, attribute) = (self.scope.db, |name| item.decorations.attribute(name));
        let effect = if let Some(instruction) = attribute("vk_spirv_instruction") {
            let opcode = integer_argument(&item.code, instruction).filter(|_| instruction.args.len() == 1);
            let known = opcode.and_then(|opcode| SpirvUse::instruction(&opcode.to_string()));
            known.filter(|_| !self.def.is_builtin()).map(|known| Effect::Instruction(Name::new(known.name())))
        } else if attribute("vk_ext_instruction").is_some() {
            Some(Effect::Operation(Operation::DxcInstruction))
        } else {
            let is_requirement = self.def.parent(db).is_some_and(|parent| parent.kind(db) == ItemKind::Interface);
            let is_passed_on = !is_requirement && attribute("__target_intrinsic").is_none();
            // Any decoration may bind it to an intrinsic, or leave it to the linker.
            let is_bare = item.decorations.attributes.is_empty() && item.decorations.modifiers.is_empty();
            let is_missing = is_bare && !is_requirement && !item.has_errors && !self.def.module.is_incomplete(db);
            match self.def.is_builtin() {
                true => is_passed_on.then_some(Effect::Operation(Operation::PassedOn)),
                false => is_missing.then_some(Effect::Operation(Operation::MissingBody)),
            }
        };
        effect.into_iter().for_each(|effect| self.declares(Step::Has(effect)));
    }
}

/// Whether a variable is a global shader parameter, outside any `cbuffer`.
pub(crate) fn is_uniform(db: &dyn Db, variable: Def) -> bool {
    let item = variable.item(db);
    let is_other = item
        .decorations
        .modifiers
        .intersects(Modifiers::STATIC | Modifiers::GROUPSHARED | Modifiers::IN | Modifiers::OUT)
        || OTHER_GLOBALS.iter().any(|name| item.decorations.attribute(name).is_some())
        || item.value.is_some() && item.decorations.modifiers.contains(Modifiers::CONST);
    item.kind == ItemKind::Variable
        && !is_other
        && variable.parent(db).is_none_or(|it| it.kind(db) == ItemKind::Namespace)
}

pub(crate) fn is_inlined(item: &Item) -> bool {
    ["ForceInline", "__unsafeForceInlineEarly"].iter().any(|name| item.decorations.attribute(name).is_some())
}

fn is_push_constant(decorations: &Decorations) -> bool {
    ["vk_push_constant", "push_constant"].iter().any(|name| decorations.attribute(name).is_some())
}

pub(crate) fn resource(item: &Item, ty: Ty) -> Resource {
    let norm = item.code.exprs.iter().find_map(|expr| match &expr.kind {
        ExprKind::Qualified { keywords, .. } if keywords.iter().any(|it| *it == "unorm") => Some(Norm::Unsigned),
        ExprKind::Qualified { keywords, .. } if keywords.iter().any(|it| *it == "snorm") => Some(Norm::Signed),
        _ => None,
    });
    Resource { norm, ..Resource::declared(item, &item.decorations, ty) }
}

impl Resource {
    /// `decorations` are those of `item`, or of one of its parameters.
    pub(crate) fn declared(item: &Item, decorations: &Decorations, ty: Ty) -> Resource {
        let format = decorations.attributes.iter().find_map(|attribute| match attribute.name.as_str() {
            "format" | "vk_image_format" => argument_text(item, *attribute.args.first()?),
            name => crate::needs::texture::Format::named(name).map(|_| attribute.name),
        });
        Resource { ty, format, is_push_constant: is_push_constant(decorations), norm: None }
    }
}

pub(crate) fn system_value(decorations: &Decorations) -> Option<Name> {
    let names = decorations.semantics().map(|semantic| semantic.name.to_ascii_lowercase());
    names
        .filter(|name| name.starts_with("sv_"))
        .map(|name| Name::new(name.trim_end_matches(|it: char| it.is_ascii_digit())))
        .next()
}

/// An attribute's first argument, if that is written as a number.
pub(crate) fn integer_argument(code: &Code, attribute: &Attribute) -> Option<u32> {
    match code[*attribute.args.first()?].kind {
        ExprKind::Literal(Literal::Int(value, _)) => value.try_into().ok(),
        _ => None,
    }
}
