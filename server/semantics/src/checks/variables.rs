//! Variables: their types, initialisers and bindings.

use std::fmt::Display;

use syntax::ast::{ExprId, ExprKind, ItemKind, Modifiers, Scalar, StmtKind};
use syntax::{Severity, Span};

use super::contents::own_fields;
use super::{Checker, any_attribute, is_global, word};
use crate::binding::{RegisterFault, Storage};
use crate::codes;
use crate::def::Def;
use crate::ir::{NodeId, NodeKind};
use crate::known::Known;
use crate::lower;
use crate::resource::{RegisterClass, ResourceKind};
use crate::solve::Moment;
use crate::ty::Ty;

pub(super) fn check_header(checker: &mut Checker<'_>) {
    match checker.item.kind {
        ItemKind::Variable => {
            let ty = checker.scope.type_of(checker.scope.identity(checker.def));
            check_type(checker, ty, checker.item.name.span());
            check_pointer(checker, checker.item.decorations.modifiers, checker.item.ty, checker.item.name.span());
            check_elements(checker, ty, checker.item.name.span());
            if !ty.is_builtin() && checker.is_global() && !checker.has(Modifiers::STATIC | Modifiers::GROUPSHARED) {
                super::nesting::check(checker, ty);
            }
            check_storage(checker, ty);
            if ty.is_pack() {
                not_a_parameter(checker, ty, checker.item.name.span());
            }
            if ty.is(Known::Ptr) && checker.bindings().is_coherent() {
                let message = "a pointer cannot be coherent; use `loadCoherent` and `storeCoherent`";
                checker.error(codes::COHERENT_POINTER, checker.def, message);
            }
            check_initialiser(checker);
            check_binding(checker, ty);
            check_bit_field(checker, ty);
        }
        ItemKind::Struct | ItemKind::Class => check_fields(checker),
        ItemKind::EnumCase => {
            let value = checker.ir.root.and_then(|value| checker.scope.fold(checker.ir, value));
            let moment = value.map_or(Moment::Declaration, |value| checker.scope.moment_of(value));
            if let (Some(value), Some(message)) = (checker.ir.root, moment.too_late_for(Moment::Declaration)) {
                let code =
                    if moment == Moment::Instantiation { codes::GENERIC_ENUM_VALUE } else { codes::GENERAL_ERROR };
                checker.error(code, value, message);
            }
            if let Some(value) = checker.ir.root.filter(|value| is_not_constant(checker, *value)) {
                let message = "expected an integer constant that is known at compile time";
                checker.error(codes::GENERAL_ERROR, value, message);
            }
        }
        ItemKind::GlobalTypeParam if checker.parent_kind().is_some() => {
            checker.error(codes::NESTED_TYPE_PARAM, checker.def, "a `type_param` can stand only at the top level")
        }
        ItemKind::Buffer if checker.attribute("cbuffer").is_some() => {
            check_register(checker, &[RegisterClass::B], "cbuffer");
            check_constants(checker, checker.def);
            check_fields(checker);
        }
        _ => {}
    }
}

pub(super) fn check_body(checker: &mut Checker<'_>) {
    for id in checker.ir.ids() {
        let NodeKind::Declare(local) = checker.ir[id].kind else { continue };
        let local = &checker.ir[local];
        let has_value = !checker.ir.operands(id).is_empty();
        // `let` and `var` take any result, `void` included.
        if !(has_value
            && (local.ty.is_void()
                || local.ty.is(Known::Optional) && local.modifiers.intersects(Modifiers::LET | Modifiers::VAR)))
        {
            check_type(checker, local.ty, Span::token(local.token));
            check_elements(checker, local.ty, Span::token(local.token));
        }
        if !has_value && local.ty.is_pack() {
            not_a_parameter(checker, local.ty, Span::token(local.token));
        }
        if !has_value && checker.contents(local.ty).has_unsized {
            let message = format!("the size of `{}` is not known", local.name);
            checker.error(codes::UNSIZED_VARIABLE, Span::token(local.token), message);
        }
    }
    for statement in &checker.code.stmts {
        let StmtKind::Variables(locals) = &statement.kind else { continue };
        for local in locals {
            let modifiers = local.decorations.modifiers;
            check_pointer(checker, modifiers, local.ty, local.name.span());
            if modifiers.contains(Modifiers::STATIC | Modifiers::CONST) && local.value.is_none() {
                let message = format!("the constant `{}` needs a value", local.name.name);
                checker.error(codes::CONSTANT_WITHOUT_VALUE, local.name.span(), message);
            }
        }
    }
}

fn not_a_parameter(checker: &mut Checker<'_>, pack: Ty, name: Span) {
    let message = format!("only a parameter can be a pack; use `Tuple<{}>`", checker.show(pack));
    checker.error(codes::PACK_VARIABLE, name, message);
}

/// What holds for the type of any variable or parameter.
pub(super) fn check_type(checker: &mut Checker<'_>, ty: Ty, name: Span) {
    let element = ty.without_arrays();
    if element.is_void() {
        checker.error(codes::VOID_VARIABLE, name, "nothing can have the type `void`");
    } else if element.resource_kind() == Some(ResourceKind::StructuredBuffer)
        && checker.contents(element.element()).has_unaddressable
    {
        let message = "a structured buffer's elements can hold neither a `ParameterBlock` nor an array with no length";
        checker.error(codes::INVALID_BUFFER_ELEMENT, name, message);
    } else {
        check_optional(checker, element, name);
    }
}

pub(super) fn check_optional(checker: &mut Checker<'_>, ty: Ty, at: Span) {
    if ty.is(Known::Optional) && checker.holds(ty.element(), Ty::is_opaque) {
        let message = format!("`{}` cannot be optional, because it is or holds a resource", checker.show(ty.element()));
        checker.error(codes::OPTIONAL_RESOURCE, at, message);
    }
}

/// The compiler does not ask this of a parameter.
fn check_elements(checker: &mut Checker<'_>, ty: Ty, name: Span) {
    if ty.as_array().is_some_and(|(element, _)| checker.contents(element).has_unaddressable) {
        let message = "an array's elements can hold neither a `ParameterBlock` nor an array with no length";
        checker.error(codes::INVALID_ARRAY_ELEMENT, name, message);
    }
}

fn check_pointer(checker: &mut Checker<'_>, modifiers: Modifiers, ty: Option<ExprId>, name: Span) {
    if modifiers.contains(Modifiers::CONSTEXPR)
        && ty.is_some_and(|ty| matches!(checker.code[ty].kind, ExprKind::PointerType(_)))
    {
        checker.error(codes::CONST_POINTER_DECLARATOR, name, "a pointer declared with `*` cannot be constant");
    }
}

fn check_storage(checker: &mut Checker<'_>, ty: Ty) {
    let (def, name) = (checker.def, checker.name());
    let (is_static, is_const) = (checker.has(Modifiers::STATIC), checker.has(Modifiers::CONSTANT));
    let contents = checker.contents(ty);
    match checker.parent_kind() {
        Some(ItemKind::Extension) if checker.has(Modifiers::EXTERN) && !is_static => {}
        Some(ItemKind::Extension | ItemKind::Interface) if !is_static => {
            let message = format!("`{name}` must be `static`: only a struct or class can add to an instance's data");
            checker.error(codes::EXTENSION_FIELD, def, message);
        }
        Some(ItemKind::Interface) if !is_const => {
            checker.error(codes::INTERFACE_VARIABLE, def, "an interface's variable must be `static const`")
        }
        Some(ItemKind::Interface) if ty.as_scalar().is_some_and(Scalar::is_float) => {
            let message = "an interface's constant must be an integer or a `bool`";
            checker.error(codes::INTERFACE_CONSTANT_TYPE, def, message);
        }
        Some(ItemKind::Struct | ItemKind::Class)
            if [Known::Ref, Known::RefParam, Known::OutParam, Known::InOutParam, Known::ConstRefParam]
                .iter()
                .any(|known| ty.is(*known)) =>
        {
            checker.error(codes::REFERENCE_FIELD, def, "a field cannot be a reference")
        }
        _ if checker.has(Modifiers::EXTERN | Modifiers::EXPORT) && is_const != is_static => {
            let message = "an `extern` or `export` variable is either `static const` or neither";
            checker.error(codes::PARTLY_STATIC_CONST, def, message);
        }
        _ if checker.has(Modifiers::STATIC | Modifiers::GROUPSHARED)
            && contents.has_unsized
            && !checker.has(Modifiers::EXTERN) =>
        {
            checker.error(codes::UNSIZED_VARIABLE, def, format!("the size of `{name}` is not known"));
        }
        _ if is_static
            && contents.has_resource
            && checker.is_global()
            && !checker.has(Modifiers::CONSTANT | Modifiers::LET)
            && !is_typed_by_its_value(checker) =>
        {
            let message =
                format!("`{name}` is or holds a resource, so it must be `static const` or a shader parameter");
            checker.error(codes::STATIC_RESOURCE, def, message);
        }
        _ => {}
    }
}

fn check_initialiser(checker: &mut Checker<'_>) {
    let (def, name) = (checker.def, checker.name());
    let is_constant = checker.has(Modifiers::STATIC) && checker.has(Modifiers::CONSTANT);
    let is_requirement = checker.scope.is_requirement(def);
    let Some(value) = checker.ir.root else {
        if is_constant && !is_requirement && !checker.has(Modifiers::EXTERN) {
            checker.error(codes::CONSTANT_WITHOUT_VALUE, def, format!("the constant `{name}` needs a value"));
        }
        return;
    };
    let is_parameter = checker.has(Modifiers::CONSTANT | Modifiers::UNIFORM)
        && !checker.has(Modifiers::STATIC)
        && checker.bindings().specialization_constant().is_none();
    let (code, message) = if is_requirement {
        (codes::INITIALISER_NOT_ALLOWED, "an interface's constant takes its value from each type that conforms".into())
    } else if checker.has(Modifiers::GROUPSHARED) {
        (codes::INITIALISER_NOT_ALLOWED, "a `groupshared` variable cannot have an initialiser".into())
    } else if checker.is_global() && is_parameter && !checker.scope.module.is_glsl {
        let message = format!("`{name}` is a shader parameter, which the host sets; a constant is `static const`");
        return checker.error(codes::GLOBAL_CONST_WITHOUT_STATIC, def, message);
    } else if checker.is_global()
        && is_constant
        && !checker.ir.is_partial
        && checker.ir.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
        && checker.scope.fold(checker.ir, value).is_none()
        && (needs_running(checker, value) || reads_specialisation_constant(checker, value))
    {
        (codes::CONSTANT_NOT_KNOWN, format!("the value of the constant `{name}` is not known at compile time"))
    } else {
        return;
    };
    if !is_typed_by_its_value(checker) {
        checker.error(code, def, message);
    }
}

/// As with `var`, or an array with no length. The compiler is then done with the variable before most of its checks.
fn is_typed_by_its_value(checker: &Checker<'_>) -> bool {
    checker.item.value.is_some() && lower::complete_type(checker.scope.inside(checker.def)).is_none()
}

pub(super) fn is_not_constant(checker: &Checker<'_>, value: NodeId) -> bool {
    !checker.ir.is_partial && checker.scope.fold_at_once(checker.ir, value).is_none()
}

/// The compiler computes only integers and `bool`s from one.
fn reads_specialisation_constant(checker: &Checker<'_>, value: NodeId) -> bool {
    let (scope, ir) = (checker.scope, checker.ir);
    let is_specialised = |def: Def| scope.bindings(def).specialization_constant().is_some();
    let reads_one = |node: NodeId| match ir[node].kind {
        NodeKind::Variable(it) => is_specialised(it.def) && !it.def.has(scope.db, Modifiers::STATIC),
        _ => false,
    };
    let is_measured = |node: NodeId| matches!(ir[node].kind, NodeKind::Measure(..));
    !is_specialised(checker.def) && ir.descendants(value).any(reads_one) && !ir.descendants(value).any(is_measured)
}

/// It reads a variable, or calls a function that is not marked as pure.
fn needs_running(checker: &Checker<'_>, value: NodeId) -> bool {
    let (scope, ir) = (checker.scope, checker.ir);
    let mut pending = vec![value];
    while let Some(node) = pending.pop() {
        match ir[node].kind {
            NodeKind::Variable(target) if scope.kind(target.def) == ItemKind::Variable && !target.def.is_builtin() => {
                let decorations = &scope.item(target.def).decorations;
                let is_in_buffer =
                    scope.parent(target.def).is_some_and(|parent| scope.kind(parent) == ItemKind::Buffer);
                let is_constant = decorations.modifiers.intersects(Modifiers::CONSTANT | Modifiers::LET)
                    && scope.storage(target.def) != Storage::Uniform;
                if (is_global(scope, target.def) || is_in_buffer)
                    && !is_constant
                    && scope.bindings(target.def).specialization_constant().is_none()
                {
                    return true;
                }
            }
            NodeKind::Call(callee) => {
                let item = scope.item(callee.target.def);
                let is_pure =
                    any_attribute(&item.decorations, &["__readNone", "__intrinsic_op", "__target_intrinsic"]).is_some();
                // The compiler's parser takes it for a part of a literal.
                let is_sign = callee.target.def.is_builtin() && item.decorations.modifiers.contains(Modifiers::PREFIX);
                if matches!(item.kind, ItemKind::Function | ItemKind::Subscript) && !is_pure && !is_sign {
                    return true;
                }
                // The compiler does not look at a receiver.
                pending.extend(ir.arguments(node));
            }
            NodeKind::Measure(..) | NodeKind::Lambda | NodeKind::Keyword(_) | NodeKind::Select => {}
            _ => pending.extend(ir.operands(node)),
        }
    }
    false
}

fn check_binding(checker: &mut Checker<'_>, ty: Ty) {
    let (scope, bindings) = (checker.scope, checker.bindings());
    let (specialised, pushed) = (bindings.specialization_constant(), bindings.push_constant());
    if let Some(attribute) = specialised
        && scope.kind_of(ty) == Some(ItemKind::Struct)
    {
        let message = "a specialisation constant must be a scalar or an enum";
        checker.error(codes::SPECIALISATION_CONSTANT_TYPE, attribute.site, message);
    } else if specialised.is_some() && pushed.is_some() {
        let message = "a variable cannot be both a push constant and a specialisation constant";
        checker.error(codes::PUSH_AND_SPECIALISATION_CONSTANT, checker.def, message);
    } else if specialised.or(pushed).is_some() && checker.has(Modifiers::STATIC) {
        let message = "the host sets this variable, so it cannot be `static`";
        checker.error(codes::STATIC_HOST_VARIABLE, checker.def, message);
    }
    check_register(checker, &register_classes(ty.without_arrays()), ty.display(scope.db));
    if let Some(element) = ty.args_of(Known::ConstantBuffer).and_then(|args| args[0].as_named()) {
        check_constants(checker, element.def);
    }
}

/// `classes` are those that the declaration may be bound in; if there are none, any will do.
fn check_register(checker: &mut Checker<'_>, classes: &[RegisterClass], what: impl Display) {
    let bindings = checker.bindings();
    if let Some(offset) = bindings.pack_offset()
        && offset.value.is_none()
    {
        checker.error(codes::UNKNOWN_REGISTER_CLASS, offset.site, "`packoffset` takes a `c` register");
    }
    if let Some(component) = bindings.pack_component()
        && !component.value.starts_with(['x', 'y', 'z', 'w'])
    {
        checker.error(codes::PACKOFFSET_COMPONENT, component.site, "expected `x`, `y`, `z` or `w`");
    }
    let Some(expected) = classes.first() else { return };
    // `slang-check-decl.cpp` looks at the first letter alone, so `space1` passes for a sampler's register.
    let fits = |written: RegisterClass| classes.iter().any(|class| written.prefix().starts_with(class.prefix()));
    let misfits = bindings.registers().filter(|register| !fits(register.value.class)).map(|register| register.site);
    let unknown = bindings.register_faults().into_iter().filter(|fault| fault.value == RegisterFault::UnknownClass);
    for site in misfits.chain(unknown.map(|fault| fault.site)) {
        checker.error(
            codes::WRONG_REGISTER_CLASS,
            site,
            format!("a `{what}` goes in a `{}` register", expected.prefix()),
        );
    }
}

/// The fields of a constant buffer.
fn check_constants(checker: &mut Checker<'_>, owner: crate::Def) {
    let is_open_ended = |(field, ty): &(crate::Def, Ty)| {
        field.module == checker.def.module && ty.is_unsized_array() && ty.without_arrays().element_scalar().is_some()
    };
    if let Some((field, _)) = own_fields(checker.scope, owner).last().filter(is_open_ended) {
        let message = format!("`{}` is in a constant buffer, so it needs a length", checker.name_of(field));
        checker.error(codes::UNSIZED_IN_CONSTANT_BUFFER, field, message);
    }
}

/// Empty if the compiler checks none.
fn register_classes(ty: Ty) -> Vec<RegisterClass> {
    let Some(resource) = ty.as_resource() else { return Vec::new() };
    if !ty.is_opaque() || resource.kind == ResourceKind::TextureBuffer {
        return Vec::new();
    }
    match resource.register_class() {
        class if !resource.is_combined() => vec![class],
        RegisterClass::T => vec![RegisterClass::T, RegisterClass::S],
        _ => Vec::new(),
    }
}

fn check_bit_field(checker: &mut Checker<'_>, ty: Ty) {
    let Some(width) = checker.bindings().bit_width().and_then(|width| width.value) else { return };
    match ty.as_scalar() {
        Some(scalar) if scalar.is_integer() && width > scalar.bits() => {
            let message = format!("`{}` has only {} bits", scalar.name(), scalar.bits());
            checker.error(codes::BIT_FIELD_TOO_WIDE, checker.def, message);
        }
        Some(scalar) if scalar.is_integer() => {}
        _ if ty.has_errors() => {}
        _ => checker.error(
            codes::BIT_FIELD_NOT_INTEGER,
            checker.def,
            format!("a bit field must be an integer, not a `{}`", checker.show(ty)),
        ),
    }
}

fn check_fields(checker: &mut Checker<'_>) {
    let scope = checker.scope;
    let fields: Vec<_> = own_fields(scope, checker.def).collect();
    for &(field, ty) in fields.iter().rev().skip(1) {
        if ty.is_unsized_array() || checker.contents(ty).has_unsized {
            let message =
                format!("the size of `{}` is not known, so it must be the last field", checker.name_of(field));
            checker.error(codes::UNSIZED_FIELD_NOT_LAST, field, message);
        }
    }
    if checker.has(Modifiers::EXPORT)
        && let Some(&(field, _)) = fields.iter().find(|(_, ty)| checker.contents(*ty).has_incomplete)
    {
        let message =
            format!("`{}` cannot be exported: the type of `{}` is `extern`", checker.name(), checker.name_of(field));
        checker.error(codes::EXPORTS_INCOMPLETE_TYPE, checker.def, message);
    }
    if checker.attribute("raypayload").is_none() {
        return;
    }
    for (field, _) in fields {
        let item = scope.item(field);
        let mut accesses =
            item.decorations.semantics().filter(|it| matches!(it.name.as_str(), "read" | "write")).peekable();
        if accesses.peek().is_none() {
            let message = "a ray payload's field needs `: read(…)` or `: write(…)`";
            checker.error(codes::PAYLOAD_FIELD_WITHOUT_ACCESS, field, message);
        }
        for stage in accesses.flat_map(|access| &access.args) {
            if word(&item.code, *stage)
                .is_some_and(|stage| !matches!(stage.as_str(), "caller" | "anyhit" | "closesthit" | "miss"))
            {
                let site = crate::Site::new(field, crate::Part::Header, item.code[*stage].span);
                let message = "expected `caller`, `anyhit`, `closesthit` or `miss`";
                checker.error(codes::UNKNOWN_PAYLOAD_STAGE, site, message);
            }
        }
    }
}
