//! What declarations say about their derivatives.

use rustc_hash::FxHashMap;
use syntax::Name;
use syntax::ast::{Attribute, Code, ExprId, ExprKind, Item, ItemKind, Keyword, Modifiers};

use super::contents::own_fields;
use super::{Checker, any_attribute};
use crate::codes;
use crate::db::Db;
use crate::def::{Def, DefRef, ModuleId, Visibility};
use crate::ir::Symbol;
use crate::known::Known;
use crate::resource::TypeClass;
use crate::scope::Scope;
use crate::solve::{Direction, Signature};
use crate::ty::Ty;
use crate::unit::Unit;

/// The directions in which a function can be differentiated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Modes {
    pub(super) forward: bool,
    pub(super) backward: bool,
}

impl Modes {
    const NONE: Modes = Modes { forward: false, backward: false };
    const FORWARD: Modes = Modes { forward: true, backward: false };
    const BACKWARD: Modes = Modes { forward: false, backward: true };
    const BOTH: Modes = Modes { forward: true, backward: true };

    fn of_attributes(item: &Item, modes: fn(&str) -> Modes) -> Modes {
        item.decorations.attributes.iter().map(|attribute| modes(&attribute.name)).fold(Modes::NONE, Modes::union)
    }

    /// Those that the compiler is asked to derive.
    pub(super) fn marked(item: &Item) -> Modes {
        Modes::of_attributes(item, |name| match name {
            "Differentiable" | "BackwardDifferentiable" => Modes::BOTH,
            "ForwardDifferentiable" => Modes::FORWARD,
            _ => Modes::NONE,
        })
    }

    /// Those that the user provides, or may: a derivative elsewhere counts for every function of its target's name.
    pub(super) fn provided(scope: Scope<'_>, def: Def) -> Modes {
        let item = scope.item(def);
        let own = Modes::of_attributes(item, |name| match name {
            "TreatAsDifferentiable" | "MaybeDifferentiable" | "PrimalSubstitute" => Modes::BOTH,
            "ForwardDerivative" | "HasTrivialForwardDerivative" => Modes::FORWARD,
            "BackwardDerivative" => Modes::BACKWARD,
            _ => Modes::NONE,
        });
        let modules = [def.module, scope.module.id].into_iter().chain(scope.module.visible.iter().copied());
        let attached = modules.filter_map(|module| attached(scope.db, module.primary_unit()?).get(&item.name.name));
        attached.fold(own, |all, modes| all.union(*modes))
    }

    /// Never fewer than it has. Built-ins are given the benefit of the doubt.
    pub(super) fn of(scope: Scope<'_>, def: Def) -> Modes {
        let marked = Modes::marked(scope.item(def));
        let is_treated = scope
            .parent(def)
            .is_some_and(|parent| scope.item(parent).decorations.attribute("TreatAsDifferentiable").is_some());
        if def.is_builtin() || is_treated || marked == Modes::BOTH {
            return Modes::BOTH;
        }
        let definition = scope.definition(def);
        marked
            .union(Modes::marked(scope.item(definition)))
            .union(Modes::provided(scope, def))
            .union(Modes::provided(scope, definition))
    }

    fn union(self, other: Modes) -> Modes {
        Modes { forward: self.forward || other.forward, backward: self.backward || other.backward }
    }

    pub(super) fn covers(self, other: Modes) -> bool {
        self.union(other) == self
    }

    pub(super) fn is_none(self) -> bool {
        self == Modes::NONE
    }
}

/// The derivatives that a module attaches to other functions, by the names of those.
#[salsa::tracked(returns(ref))]
fn attached(db: &dyn Db, primary: Unit) -> FxHashMap<Name, Modes> {
    let mut found: FxHashMap<Name, Modes> = FxHashMap::default();
    let mut add = |name: Option<Name>, added: Modes| {
        let modes = found.entry(name.unwrap_or_default()).or_default();
        *modes = modes.union(added);
    };
    for item in ModuleId::of(primary).units(db).flat_map(|unit| &unit.item_tree(db).items) {
        for attribute in &item.decorations.attributes {
            let target = || function_name(&item.code, *attribute.args.first()?);
            match attribute.name.as_str() {
                "ForwardDerivativeOf" => add(target(), Modes::FORWARD),
                "BackwardDerivativeOf" => add(target(), Modes::BACKWARD),
                "PrimalSubstituteOf" => add(target(), Modes::BOTH),
                _ => {}
            }
        }
        if item.kind == ItemKind::FunctionExtension && primary.options(db).get(db).experimental {
            add(item.value.and_then(|target| function_name(&item.code, target)), Modes::BOTH);
        }
    }
    found
}

fn function_name(code: &Code, mut expr: ExprId) -> Option<Name> {
    loop {
        expr = match &code[expr].kind {
            ExprKind::Name(name) => return Some(*name),
            ExprKind::GlobalName(name) | ExprKind::Member { member: name, .. } => return Some(name.name),
            ExprKind::Generic { base, .. } | ExprKind::Paren(base) => *base,
            ExprKind::Keyword { keyword: Keyword::FwdDiff | Keyword::BwdDiff | Keyword::Apply, args } => {
                *args.first()?
            }
            _ => return None,
        };
    }
}

/// The core module names each derivative that it attaches after its function.
pub(super) fn has_attached_derivative(scope: Scope<'_>, builtin: Def) -> bool {
    scope.parent(builtin).is_none() && is_in_core(&format!("__d_{}", scope.name(builtin)))
}

fn is_in_core(name: &str) -> bool {
    !builtins::library().core.named(name).is_empty()
}

/// Whether a built-in certainly has no derivative.
pub(super) fn builtin_lacks_derivative(scope: Scope<'_>, def: Def) -> bool {
    let item = scope.item(def);
    let name = item.name.name;
    let is_handled_itself = |attribute: &Attribute| {
        ["Differentiable", "Derivative", "__intrinsic_op", "InlineEarly"]
            .iter()
            .any(|word| attribute.name.contains(word))
    };
    let is_handled = |attribute: &Attribute| is_handled_itself(attribute) || attribute.name.contains("Substitute");
    if def.module != ModuleId::CORE || item.decorations.attributes.iter().any(is_handled) {
        return false;
    }
    // A substitute that is not itself differentiable is of no use, as that of `smoothstep` is.
    let has_substitute = || {
        let core = &builtins::library().core;
        let mut substitutes = core.named(&format!("__{name}_impl")).into_iter();
        substitutes.any(|substitute| core.item(substitute).decorations.attributes.iter().any(is_handled_itself))
    };
    let is_bare = match (item.kind, scope.parent(def)) {
        (ItemKind::Function, None) => {
            // Another release may name its derivatives otherwise.
            name.starts_with(char::is_alphabetic)
                && is_in_core("__d_sin")
                && !has_attached_derivative(scope, def)
                && !has_substitute()
        }
        (ItemKind::Function, Some(_)) => scope.self_type(def).is_some_and(|this| this.is(Known::Texture)),
        (ItemKind::Constructor, _) => scope.self_type(def).and_then(Ty::class) == Some(TypeClass::CooperativeVector),
        _ => false,
    };
    is_bare && Modes::provided(scope, def).is_none()
}

pub(super) fn is_differentiable(scope: Scope<'_>, ty: Ty) -> bool {
    !ty.has_errors() && scope.conforms(ty, Known::IDifferentiable.of(&[]))
}

pub(super) fn check(checker: &mut Checker<'_>) {
    if checker.item.kind == ItemKind::Struct && !checker.item.bases.is_empty() {
        check_differential(checker);
        check_differentiable_base(checker);
    }
    match checker.item.kind {
        ItemKind::Extension if !checker.item.bases.is_empty() => check_extended_fields(checker),
        ItemKind::FunctionExtension => check_apply(checker),
        _ => {}
    }
    let is_requirement = checker.scope.is_requirement(checker.def);
    for attribute in &checker.item.decorations.attributes {
        match attribute.name.as_str() {
            "MaybeDifferentiable"
                if !checker.def.ancestors(checker.scope.db).any(|def| checker.scope.is_requirement(def)) =>
            {
                let message = "only an interface's member can be `[MaybeDifferentiable]`";
                checker.error(codes::MAYBE_DIFFERENTIABLE_OUTSIDE_INTERFACE, attribute, message);
            }
            "DerivativeMember" if checker.item.kind == ItemKind::Variable => {
                check_derivative_member(checker, attribute)
            }
            "constref" | "__ref"
                if !Modes::marked(checker.item).is_none()
                    && checker.attribute("NoDiffThis").is_none()
                    && checker
                        .scope
                        .self_type(checker.def)
                        .is_some_and(|this| is_differentiable(checker.scope, this)) =>
            {
                let message = "a reference to `this` cannot carry a derivative; add `[NoDiffThis]`";
                checker.error(codes::DIFFERENTIABLE_THIS_REFERENCE, attribute, message);
            }
            "TreatAsDifferentiable" if is_requirement => {
                let message = "an interface's member cannot be `[TreatAsDifferentiable]`";
                checker.error(codes::TREATED_REQUIREMENT, attribute, message);
            }
            "ForwardDerivative" | "BackwardDerivative" | "PrimalSubstitute" if is_requirement => {
                let message = "an interface's member cannot have a custom derivative or substitute";
                checker.error(codes::REQUIREMENT_WITH_DERIVATIVE, attribute, message);
            }
            "ForwardDerivativeOf" | "BackwardDerivativeOf" => check_attached(checker, attribute),
            "ForwardDerivative" | "BackwardDerivative" | "PrimalSubstitute" | "PrimalSubstituteOf" => {
                check_custom(checker, attribute)
            }
            _ => {}
        }
    }
    if !Modes::marked(checker.item).is_none() {
        check_parameters(checker);
    }
}

fn check_apply(checker: &mut Checker<'_>) {
    let extended = checker.item.value.map(|value| &checker.code[value].kind);
    let result = checker.scope.signature(checker.def).result;
    let is_pair = result.args_of(Known::Tuple).is_some_and(|args| args[0].pack_elements().len() == 2);
    if matches!(extended, Some(ExprKind::Keyword { keyword: Keyword::Apply, .. })) && !is_pair && !result.has_errors() {
        let message = "this must return a `Tuple` of the function's result and a context";
        checker.error(codes::APPLY_WITHOUT_CONTEXT, checker.def, message);
    }
}

/// The compiler writes `dzero` and `dadd` from the fields that the struct's own declaration shows to be differentiable.
fn check_extended_fields(checker: &mut Checker<'_>) {
    let scope = checker.scope;
    let Some(this) = scope.self_type(checker.def) else { return };
    let Some(named) = this.as_named().filter(|it| !it.args.is_empty() && it.def.module == checker.def.module) else {
        return;
    };
    let is_written =
        |name: &str| scope.members_named(this, Name::new(name)).iter().any(|it| !scope.is_requirement(it.def));
    if !scope.bases(checker.def).contains(&Known::IDifferentiable.of(&[]))
        || !is_written("Differential")
        || is_written("dzero") && is_written("dadd")
    {
        return;
    }
    for (field, ty) in own_fields(scope, named.def) {
        let decorations = &scope.item(field).decorations;
        if !decorations.modifiers.contains(Modifiers::NO_DIFF)
            && decorations.attribute("DerivativeMember").is_none()
            && !is_differentiable(scope.inside(named.def), ty)
            && is_differentiable(scope, scope.subst(ty, &named.args))
        {
            let message = format!(
                "`{}` is differentiable only in an extension, which must write `dzero` and `dadd`",
                checker.name_of(field)
            );
            checker.error(codes::FIELD_LEFT_OUT_OF_DIFFERENTIAL, field, message);
        }
    }
}

fn check_derivative_member(checker: &mut Checker<'_>, attribute: &Attribute) {
    let (scope, ty) = (checker.scope, checker.scope.type_of(checker.scope.identity(checker.def)));
    let Some(this) = scope.self_type(checker.def) else {
        return checker.error(codes::DERIVATIVE_MEMBER_OUTSIDE_TYPE, attribute, "only a field has a derivative member");
    };
    if ty.element_scalar().is_some_and(|scalar| !scalar.is_float()) {
        let message = format!("`{}` has no `Differential`", checker.show(ty));
        checker.error(codes::MISSING_REQUIREMENT, checker.def, message);
        let message = format!("`{}` has no derivative", checker.show(ty));
        return checker.error(codes::DERIVATIVE_MEMBER_TYPE, attribute, message);
    }
    let Some(&ExprKind::Member { base, member, .. }) = attribute.args.first().map(|arg| &checker.code[*arg].kind)
    else {
        return;
    };
    let is_users_struct =
        |ty: &Ty| scope.kind_of(*ty) == Some(ItemKind::Struct) && !ty.has_errors() && !ty.is_builtin();
    let Some(differential) = scope.differential(this).filter(is_users_struct) else { return };
    let owner = checker.ir.reference_ending(checker.code[base].span).map(|reference| reference.ty);
    let shown = checker.show(differential);
    if owner.is_some_and(|owner| is_users_struct(&owner) && !owner.has_params() && !scope.conforms(differential, owner))
    {
        let message = format!("the derivative must be a field of `{shown}`");
        return checker.error(codes::DERIVATIVE_MEMBER_OF_ANOTHER_TYPE, attribute, message);
    }
    let Some(&named) = scope.members_named(differential, member.name).first() else {
        return checker.error(
            codes::UNDEFINED_MEMBER,
            member.span(),
            format!("`{shown}` has no member `{}`", member.name),
        );
    };
    let given = scope.type_of(named);
    if ty.element_scalar().is_some()
        && given.element_scalar().is_some()
        && !ty.has_params()
        && ty.shape().1 != given.shape().1
        && !ty.is(Known::Matrix)
    {
        let message = format!("the derivative must be a `{}`, not a `{}`", checker.show(ty), checker.show(given));
        checker.error(codes::TYPE_MISMATCH, attribute, message);
    }
}

/// The function that an attribute names, unless there are several of that name.
fn named_function(checker: &Checker<'_>, attribute: &Attribute) -> Option<DefRef> {
    let (scope, argument) = (checker.scope, *attribute.args.first()?);
    let [only] = scope.lookup(super::word(checker.code, argument)?)[..] else { return None };
    let is_referred =
        checker.ir.references.iter().any(|it| matches!(it.symbol, Symbol::Def(target) if target.def == only.def));
    (is_referred && scope.kind(only.def) == ItemKind::Function).then_some(only)
}

/// The member of an interface that `[ForwardDerivative]` or `[BackwardDerivative]` names, if it names one.
fn named_requirement(checker: &Checker<'_>, attribute: &Attribute) -> Option<Def> {
    if !matches!(attribute.name.as_str(), "ForwardDerivative" | "BackwardDerivative") {
        return None;
    }
    let written = checker.code[*attribute.args.first()?].span;
    let reference = checker.ir.references.iter().find(|reference| reference.token + 1 == written.end)?;
    match reference.symbol {
        Symbol::Def(target) if checker.scope.is_requirement(target.def) => Some(target.def),
        _ => None,
    }
}

fn check_custom(checker: &mut Checker<'_>, attribute: &Attribute) {
    let (scope, def) = (checker.scope, checker.def);
    if let Some(requirement) = named_requirement(checker, attribute) {
        let message =
            format!("`{}` is an interface's member, so it cannot be a derivative", checker.name_of(requirement));
        return checker.error(codes::REQUIREMENT_AS_DERIVATIVE, attribute, message);
    }
    if attribute.name.ends_with("Derivative")
        && attribute.args.iter().any(|arg| matches!(checker.code[*arg].kind, ExprKind::Literal(_)))
    {
        return checker.error(codes::DERIVATIVE_NOT_A_NAME, attribute, "expected the name of a function");
    }
    let Some(other) = named_function(checker, attribute) else { return };
    let name = checker.name_of(other.def);
    let is_static = |def: Def| scope.module_of(def).is_static(def);
    let is_hidden = || {
        let is_imported = other.def.module != def.module && !other.def.is_builtin();
        let mut exported = def.module.imports(scope.db).iter().filter(|import| import.is_exported);
        is_imported && def.visibility(scope.db) == Visibility::Public && exported.next().is_none()
    };
    if attribute.name.starts_with("Primal") {
        // The compiler lets `[PrimalSubstitute]` name a function that is not differentiable (slang-check-decl.cpp).
        let is_substitute = attribute.name == "PrimalSubstituteOf";
        if is_substitute && Modes::of(scope, def).is_none() && !Modes::marked(scope.item(other.def)).is_none() {
            let message = format!("`{name}` is differentiable, so its substitute must be too");
            checker.error(codes::SUBSTITUTE_NOT_DIFFERENTIABLE, attribute, message);
        } else if is_static(def) && is_static(other.def) {
            check_substitute(checker, attribute, other.def);
        }
    } else if is_static(def) && !is_static(other.def) {
        let message = format!("`{name}` must be `static`, like the function that it is the derivative of");
        checker.error(codes::DERIVATIVE_STATIC_MISMATCH, attribute, message);
    } else if !is_static(def)
        && !other.def.is_builtin()
        && super::is_global(scope, other.def)
        && scope.self_type(def).is_some_and(|this| scope.pair(this).is_none())
        && scope.identity(other.def).args.is_empty()
        && scope.derivative_signature(def, &[direction(attribute)]).params.len() == scope.item(other.def).params.len()
    {
        let message = format!("`{name}` must be a member of the same type as the method that it is the derivative of");
        checker.error(codes::DERIVATIVE_OF_ANOTHER_THIS, attribute, message);
    } else if is_hidden() {
        let message = format!("this function is public, so the module of `{name}` needs an `__exported import`");
        checker.error(codes::DERIVATIVE_NOT_EXPORTED, attribute, message);
    } else {
        check_signature(checker, attribute, def, other.def);
    }
}

fn direction(attribute: &Attribute) -> Keyword {
    if attribute.name.starts_with("Forward") { Keyword::FwdDiff } else { Keyword::BwdDiff }
}

fn check_substitute(checker: &mut Checker<'_>, attribute: &Attribute, other: Def) {
    let (own, others) = (checker.scope.signature(checker.def), checker.scope.signature(other));
    let is_fixed = own.params.iter().chain(&others.params).all(|param| !param.has_default && !param.ty.is_pack());
    if is_fixed && own.params.len() != others.params.len() {
        let message = format!("`{}` and `{}` must take the same parameters", checker.name(), checker.name_of(other));
        checker.error(codes::GENERAL_ERROR, attribute, message);
    }
}

/// `[ForwardDerivativeOf(f)]` and its like.
fn check_attached(checker: &mut Checker<'_>, attribute: &Attribute) {
    let Some(DefRef { def: primal, .. }) = named_function(checker, attribute) else { return };
    if primal.is_builtin() {
        return;
    }
    let own = attribute.name.trim_end_matches("Of");
    if checker.scope.item(primal).decorations.attribute(own).is_some() {
        let message = format!("`{}` already has a `[{own}]`", checker.name_of(primal));
        checker.error(codes::REPEATED_DERIVATIVE, attribute, message);
    } else {
        check_signature(checker, attribute, primal, checker.def);
    }
}

fn has_derivative_of_this(scope: Scope<'_>, function: Def) -> bool {
    !scope.module_of(function).is_static(function)
        && scope.self_type(function).is_some_and(|this| scope.pair(this).is_some())
        && scope.item(function).decorations.attribute("NoDiffThis").is_none()
}

/// The signature that a derivative must have, and the one that it has, both in the terms of the function's generic
/// parameters. None where the two cannot be set side by side.
fn signatures(scope: Scope<'_>, primal: Def, derivative: Def, direction: Keyword) -> Option<(Signature, Signature)> {
    let kinds = |def: Def| scope.item(def).generics.iter().map(|param| (param.is_value, param.is_pack));
    // The signature of a subscript's accessor lacks the indices.
    let has_indices = scope.parent(primal).is_some_and(|parent| scope.kind(parent) == ItemKind::Subscript);
    if has_indices || scope.outer_args(primal) != scope.outer_args(derivative) || !kinds(primal).eq(kinds(derivative)) {
        return None;
    }
    let this = |def: Def| if scope.module_of(def).is_static(def) { None } else { scope.self_type(def) };
    let has_pair = has_derivative_of_this(scope, primal);
    let are_siblings = scope.parent(primal) == scope.parent(derivative);
    let wanted = if has_pair && are_siblings {
        scope.derivative_signature_with_this(primal, &[direction])
    } else if !has_pair && (are_siblings || this(primal) == this(derivative)) {
        scope.derivative_signature(primal, &[direction])
    } else {
        return None;
    };
    let given = scope.subst_signature(&scope.signature(derivative), &scope.identity(primal).args);
    let is_known = |signature: &Signature| {
        !signature.function_type().has_errors()
            && signature.params.iter().all(|param| !param.has_default && !param.ty.is_pack())
    };
    (is_known(&wanted) && is_known(&given) && !scope.module.is_incomplete).then_some((wanted, given))
}

fn check_signature(checker: &mut Checker<'_>, attribute: &Attribute, primal: Def, derivative: Def) {
    let (scope, direction) = (checker.scope.inside(primal), direction(attribute));
    let Some((wanted, given)) = signatures(scope, primal, derivative, direction) else { return };
    let name = checker.name_of(derivative);
    if wanted.params.len() != given.params.len() {
        let is_generic = !scope.item(primal).generics.is_empty() && checker.def == primal;
        let code = if is_generic { codes::GENERIC_DERIVATIVE_MISMATCH } else { codes::GENERAL_ERROR };
        let first = if has_derivative_of_this(scope, primal) { ", with the pair of `this` first" } else { "" };
        let (primal, count) = (checker.name_of(primal), wanted.params.len());
        let noun = if count == 1 { "parameter" } else { "parameters" };
        let message = format!("as the derivative of `{primal}`, `{name}` must take {count} {noun}{first}");
        return checker.error(code, attribute, message);
    }
    for (wanted, given) in wanted.params.iter().zip(&given.params) {
        if !scope.converts_implicitly(wanted.ty, given.ty) && !scope.converts_implicitly(given.ty, wanted.ty) {
            let message = format!(
                "`{}` of `{name}` must be a `{}`, not a `{}`",
                given.name,
                checker.show(wanted.ty),
                checker.show(given.ty)
            );
            return checker.error(codes::TYPE_MISMATCH, attribute, message);
        } else if checker.def == primal && wanted.direction == Direction::InOut && given.direction == Direction::In {
            let message = format!("`{}` of `{name}` must be `inout`", given.name);
            return checker.error(codes::DERIVATIVE_PARAMETER_MISMATCH, attribute, message);
        } else if checker.def == primal
            && wanted.name.is_empty()
            && wanted.direction == Direction::In
            && given.direction.writes()
        {
            let message = format!("`{}` of `{name}` is only read, so it must be `in`", given.name);
            return checker.error(codes::DERIVATIVE_PARAMETER_MISMATCH, attribute, message);
        }
    }
    if checker.def == primal
        && has_derivative_of_this(scope, primal)
        && !scope.module_of(derivative).is_static(derivative)
    {
        let message = format!("`{name}` takes the pair of `this` as a parameter, so it must be `static`");
        return checker.error(codes::DERIVATIVE_STATIC_MISMATCH, attribute, message);
    }
    if direction == Keyword::FwdDiff
        && wanted.result.is(Known::DifferentialPair)
        && given.result.element_scalar().is_some()
    {
        let message = format!("as a forward derivative, `{name}` must return `{}`", checker.show(wanted.result));
        checker.error(codes::REQUIREMENT_RESULT_MISMATCH, derivative, message);
    }
}

fn check_parameters(checker: &mut Checker<'_>) {
    let scope = checker.scope;
    let is_kernel = any_attribute(&checker.item.decorations, &["CudaKernel", "CUDAKernel"]).is_some();
    for (written, param) in checker.item.params.iter().zip(&scope.signature(checker.def).params) {
        let is_restricted = is_kernel || param.direction == Direction::ConstRef;
        if is_restricted && !param.no_diff && is_differentiable(scope, param.ty) {
            let (code, what) = if is_kernel {
                (codes::DIFFERENTIABLE_KERNEL_PARAMETER, "a kernel's parameter")
            } else {
                (codes::DIFFERENTIABLE_CONSTREF, "a `__constref` parameter")
            };
            checker.error(code, written.name.span(), format!("{what} cannot carry a derivative; mark it `no_diff`"));
        }
    }
}

/// A struct that names its own `Differential` must say where each field's derivative goes.
fn check_differential(checker: &mut Checker<'_>) {
    let scope = checker.scope;
    let is_named = scope.children(checker.def).any(|member| checker.name_of(member) == "Differential");
    let Some(this) = scope.self_type(checker.def).filter(|this| is_named && is_differentiable(scope, *this)) else {
        return;
    };
    if scope.conforms(this, Known::IDifferentiablePtrType.of(&[])) {
        let message = "a type is differentiable either as a value or as a pointer, not both";
        return checker.error(codes::DIFFERENTIABLE_TWO_WAYS, checker.def, message);
    }
    match scope.differential(this) {
        Some(differential) if differential == this => return check_own_differential(checker, this),
        Some(differential) if !differential.has_errors() => {
            if let Some(second) = scope.differential(differential)
                && !differential.has_params()
                && !scope.same_type(second, differential)
                && let Some(&written) = checker.item.bases.first()
            {
                let message =
                    format!("a differential must be its own differential, and `{}` is not", checker.show(differential));
                return checker.error(codes::DIFFERENTIAL_NOT_ITS_OWN, written, message);
            }
        }
        _ => return,
    }
    for (field, ty) in own_fields(scope, checker.def) {
        let decorations = &scope.item(field).decorations;
        if !decorations.modifiers.contains(Modifiers::NO_DIFF)
            && decorations.attribute("DerivativeMember").is_none()
            && is_differentiable(scope, ty)
        {
            checker.error(
                codes::FIELD_WITHOUT_DERIVATIVE,
                field,
                format!(
                    "`{}` needs `no_diff`, or a `[DerivativeMember]` that names its derivative",
                    checker.name_of(field)
                ),
            );
        }
    }
}

/// The constructor that the compiler writes for the struct stores its base's derivative nowhere.
fn check_differentiable_base(checker: &mut Checker<'_>) {
    let (scope, def) = (checker.scope, checker.def);
    let Some(base) = scope.bases(def).into_iter().find(|base| scope.kind_of(*base) == Some(ItemKind::Struct)) else {
        return;
    };
    if scope.has_synthesised_constructor(def)
        && !scope.declares_constructor(base)
        && is_differentiable(scope, base)
        && scope.self_type(def).is_some_and(|this| is_differentiable(scope, this))
    {
        let message = format!("the derivative of the base `{}` would be lost; make it a field", checker.show(base));
        checker.error(codes::DERIVATIVE_LOST_IN_STORE, def, message);
    }
}

/// The compiler writes `dzero` and `dadd` field by field, which needs each field to be its own differential.
fn check_own_differential(checker: &mut Checker<'_>, this: Ty) {
    let scope = checker.scope;
    let is_written =
        |name: &str| scope.members_named(this, Name::new(name)).iter().any(|it| !scope.is_requirement(it.def));
    if is_written("dzero") || is_written("dadd") {
        return;
    }
    for (field, ty) in own_fields(scope, checker.def) {
        if matches!(ty.kind(), crate::TyKind::Param(_))
            && !scope.item(field).decorations.modifiers.contains(Modifiers::NO_DIFF)
            && scope.differential(ty).is_some_and(|differential| !scope.same_type(differential, ty))
        {
            let ty = checker.show(ty);
            let message = format!("a struct that is its own differential needs `where {ty}.Differential == {ty}`");
            checker.error(codes::TYPE_MISMATCH, field, message);
        }
    }
}
