//! Whether a type has all that its interfaces require.
//!
//! The compiler bridges a member to a requirement with a call, so any member will do that the requirement's
//! arguments fit and whose result converts.

use rustc_hash::FxHashSet;
use syntax::ast::{ConstraintKind, ExprId, ItemKind, Modifiers};

use super::derivatives::Modes;
use super::inheritance::written_bases;
use super::{Checker, Subject};
use crate::codes;
use crate::def::{Def, DefRef};
use crate::diagnostic::{Diagnostic, Part, Remedy, Site};
use crate::memo::{Limit, note_limit};
use crate::scope::Scope;
use crate::solve::Direction;
use crate::ty::{Ty, TyKind};

/// An interface can inherit from itself with ever new arguments.
const MAX_INTERFACES: usize = 1_000;

/// One interface of one type.
#[derive(Clone, Copy)]
struct Conformance {
    this: Ty,
    interface: Ty,
    /// The base that brought it in.
    written: ExprId,
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let (scope, item) = (checker.scope, checker.item);
    if item.kind == ItemKind::Struct && item.value.is_some() {
        return check_wrapper(checker);
    }
    if !matches!(item.kind, ItemKind::Struct | ItemKind::Class | ItemKind::Enum | ItemKind::Extension) || !item.has_body
    {
        return;
    }
    let Some(this) = scope.self_type(checker.def).filter(|this| !this.has_errors()) else { return };
    let is_uncertain = || {
        scope.module.is_incomplete
            || scope.has_unknown_base(this)
            || scope.is_interface(this)
            || scope.pointee(this).is_some()
    };
    check_overrides(checker, this);
    if item.bases.is_empty() || checker.has(Modifiers::EXTERN) || is_uncertain() {
        return;
    }
    let mut seen = FxHashSet::default();
    for (written, base) in written_bases(checker) {
        let mut pending = vec![base];
        while let Some(interface) = pending.pop() {
            if seen.len() == MAX_INTERFACES {
                return note_limit(Limit::Supertypes(MAX_INTERFACES));
            }
            match *interface.kind() {
                TyKind::Conjunction(parts) => pending.extend(parts.iter()),
                TyKind::Named(named)
                    if scope.is_interface(interface) && !interface.has_errors() && seen.insert(interface) =>
                {
                    let args = named.args.iter().copied().chain([this]).collect();
                    for def in scope.children(named.def).filter(|def| !scope.item(*def).has_errors) {
                        check_requirement(checker, Conformance { this, interface, written }, DefRef { def, args });
                    }
                    pending.extend(scope.bases(named.def).into_iter().map(|base| scope.subst(base, &args)));
                }
                _ => {}
            }
        }
    }
}

/// In `struct S : I = T;` it is `T` that must conform.
fn check_wrapper(checker: &mut Checker<'_>) {
    let scope = checker.scope;
    if scope.module.is_incomplete {
        return;
    }
    let wrapped = scope.written_type(checker.def);
    for (written, base) in written_bases(checker).into_iter().filter(|(_, base)| !scope.conforms(wrapped, *base)) {
        let message = format!("`{}` does not conform to `{}`", checker.show(wrapped), checker.show(base));
        checker.error(codes::DOES_NOT_CONFORM, written, message);
    }
}

fn check_overrides(checker: &mut Checker<'_>, this: Ty) {
    let scope = checker.scope;
    let overrides = |def: &Def| {
        scope.kind(*def) == ItemKind::Function && scope.item(*def).decorations.modifiers.contains(Modifiers::OVERRIDE)
    };
    for member in scope.children(checker.def).filter(overrides) {
        let name = checker.name_of(member);
        let is_required = scope.members_named(this, name).iter().any(|other| scope.is_requirement(other.def));
        if !is_required && checker.item.kind != ItemKind::Extension && !scope.has_unknown_base(this) {
            let message = format!("no interface of `{}` has a `{name}` to override", checker.name());
            checker.error(codes::NOTHING_TO_OVERRIDE, member, message);
        }
    }
}

impl Scope<'_> {
    /// Whether the compiler writes a member for a requirement if the type has none. It writes comparisons and logical
    /// operations for enums alone (`slang-check-decl.cpp`).
    pub fn is_supplied(self, requirement: Def, this: Ty) -> bool {
        let interface = self.parent(requirement).map(|parent| self.item(parent).name.name);
        let is_operation = interface.is_some_and(|name| name == "IComparable" || name == "ILogical");
        let has_operations = this.as_named().map_or(this.as_scalar().is_some(), |named| {
            named.def.is_builtin() || self.kind(named.def) == ItemKind::Enum
        });
        self.item(requirement).decorations.attribute("__builtin_requirement").is_some()
            && self.parent(requirement) != crate::Known::IDifferentiablePtrType.def()
            && (has_operations || !is_operation)
    }
}

fn has_default(scope: Scope<'_>, requirement: Def) -> bool {
    match scope.kind(requirement) {
        ItemKind::Property | ItemKind::Subscript => {
            scope.children(requirement).any(|accessor| scope.item(accessor).has_body)
        }
        _ => scope.item(requirement).has_body,
    }
}

fn check_requirement(checker: &mut Checker<'_>, conformance: Conformance, requirement: DefRef) {
    let (scope, this) = (checker.scope, conformance.this);
    let item = scope.item(requirement.def);
    let mut members = scope.members_named(this, item.name.name).to_vec();
    members.retain(|member| !scope.is_requirement(member.def));
    let is_synthesised = scope.is_supplied(requirement.def, this)
        || item.kind == ItemKind::Subscript && this.as_named().is_some_and(|named| named.def.is_builtin());
    let is_doubtful = members.iter().any(|member| scope.item(member.def).has_errors);
    if is_doubtful || !members.is_empty() && has_several_associated(scope, conformance) {
        return;
    }
    let is_met = match (item.kind, &members[..]) {
        (ItemKind::InterfaceConstraint, _) => return check_bounds(checker, conformance, requirement),
        (ItemKind::Constructor, _) => is_synthesised || constructs(scope, this, requirement),
        (ItemKind::Empty | ItemKind::AssociatedFunction, _) => true,
        (_, []) => is_synthesised || has_default(scope, requirement.def),
        (ItemKind::AssociatedType, [member, ..]) if crate::module::is_type(scope.kind(member.def)) => {
            return check_bounds(checker, conformance, requirement);
        }
        (ItemKind::AssociatedType, _) => false,
        (ItemKind::Variable, _) => members.iter().any(|member| stands_for_constant(scope, *member, requirement)),
        (ItemKind::Property, _) => members.iter().any(|member| stands_for_property(scope, *member, requirement)),
        (ItemKind::Subscript, _) => {
            let can_write = !has_setter(scope, requirement.def) || members.iter().any(|it| has_setter(scope, it.def));
            is_synthesised
                || can_write && scope.implementation(requirement).is_some()
                || has_default(scope, requirement.def)
        }
        (ItemKind::Function, _) => return check_method(checker, conformance, requirement, &members),
        _ => true,
    };
    if !is_met {
        unmet(checker, conformance, requirement, &members, "");
    }
}

/// The type conforms to one generic interface many times, and has an associated type for each.
fn has_several_associated(scope: Scope<'_>, conformance: Conformance) -> bool {
    let Some(interface) = conformance.interface.as_named().filter(|named| !named.args.is_empty()) else { return false };
    scope.children(interface.def).any(|def| scope.kind(def) == ItemKind::AssociatedType)
        && scope.facets(conformance.this).iter().filter(|facet| facet.owner.def == interface.def).count() > 1
}

fn unmet(checker: &mut Checker<'_>, conformance: Conformance, requirement: DefRef, members: &[DefRef], reason: &str) {
    let (this, interface) = (checker.show(conformance.this), checker.show(conformance.interface));
    let wanted = checker.scope.display_signature(requirement);
    let error = match members {
        [only] if only.def.module == checker.def.module => Diagnostic::error(
            codes::REQUIREMENT_MISMATCH,
            only.def.site(checker),
            format!("this does not match `{wanted}`, which `{interface}` requires{reason}"),
        ),
        _ => Diagnostic {
            remedy: Some(Remedy::Implement(requirement)),
            ..Diagnostic::error(
                codes::MISSING_REQUIREMENT,
                conformance.written.site(checker),
                format!("`{this}` lacks `{wanted}`, which `{interface}` requires"),
            )
        },
    };
    report(checker, error, requirement);
}

fn report(checker: &mut Checker<'_>, error: Diagnostic, requirement: DefRef) {
    checker.report(error.with_note(requirement.def.site(checker), "the requirement"));
}

fn check_bounds(checker: &mut Checker<'_>, conformance: Conformance, requirement: DefRef) {
    let scope = checker.scope;
    let subject = (scope.kind(requirement.def) == ItemKind::AssociatedType).then(|| scope.type_of(requirement));
    let inherited = scope
        .bases(requirement.def)
        .into_iter()
        .filter_map(|base| Some((subject?, scope.subst(base, &requirement.args))));
    let written = scope.constraints(requirement.def).map(|bound| scope.subst_bound(bound, &requirement.args));
    let unsatisfied = written.filter(|bound| !bound.is_optional && scope.satisfaction_cost(*bound).is_none());
    let mut faults = inherited
        .filter(|(ty, bound)| !scope.conforms(*ty, *bound))
        .chain(unsatisfied.map(|bound| (bound.subject, bound.bound)));
    if let Some((ty, bound)) = faults.find(|(ty, bound)| !ty.has_errors() && !bound.has_errors()) {
        let message = format!(
            "`{}` requires that `{}` be a `{}`",
            checker.show(conformance.interface),
            checker.show(ty),
            checker.show(bound)
        );
        report(
            checker,
            Diagnostic::error(codes::DOES_NOT_CONFORM, conformance.written.site(checker), message),
            requirement,
        );
    }
}

fn constructs(scope: Scope<'_>, this: Ty, requirement: DefRef) -> bool {
    let signature = scope.signature_of(requirement);
    let is_plain_struct =
        this.as_named().is_some_and(|named| !named.def.is_builtin() && scope.kind(named.def) == ItemKind::Struct);
    // A constructor that the compiler synthesises meets no requirement.
    let is_written = |chosen: DefRef| scope.kind(chosen.def) == ItemKind::Constructor;
    // A call `S(s)` is a mere conversion, so it does not show whether a constructor takes the type itself.
    let takes_own_type = |constructor: &DefRef| {
        let params = &scope.signature_of(*constructor).params;
        let is_generic = !scope.item(constructor.def).generics.is_empty();
        is_written(*constructor) && (is_generic || params.iter().any(|param| scope.converts_implicitly(this, param.ty)))
    };
    if is_plain_struct && signature.params.iter().any(|param| param.ty == this) {
        return scope.constructors(this).iter().any(takes_own_type);
    }
    // For one without parameters the compiler writes an empty one, provided that the struct declares any.
    !is_plain_struct
        || signature.params.is_empty() && scope.declares_constructor(this)
        || signature.params.iter().any(|param| param.ty.has_errors())
        || scope.implementation(requirement).is_some_and(is_written)
}

fn stands_for_constant(scope: Scope<'_>, member: DefRef, requirement: DefRef) -> bool {
    let (item, constant) = (scope.item(member.def), Modifiers::CONSTANT);
    item.kind == ItemKind::Variable
        && scope.module_of(member.def).is_static(member.def)
        && item.decorations.modifiers.intersects(constant)
        && scope.same_type(scope.type_of(member), scope.type_of(requirement))
}

fn has_setter(scope: Scope<'_>, storage: Def) -> bool {
    scope.children(storage).any(|accessor| scope.name(accessor) != "get")
}

fn stands_for_property(scope: Scope<'_>, member: DefRef, requirement: DefRef) -> bool {
    let writes = |def: Def| has_setter(scope, def);
    let is_constant = scope.item(member.def).decorations.modifiers.contains(Modifiers::CONST);
    let converts = || scope.converts_implicitly(scope.type_of(member), scope.type_of(requirement));
    has_default(scope, requirement.def)
        || match scope.kind(member.def) {
            ItemKind::Property => converts() && (writes(member.def) || !writes(requirement.def)),
            ItemKind::Function => false,
            _ => converts() && !(is_constant && writes(requirement.def)),
        }
}

fn check_method(checker: &mut Checker<'_>, conformance: Conformance, requirement: DefRef, members: &[DefRef]) {
    let scope = checker.scope;
    let (item, wanted) = (scope.item(requirement.def), scope.signature_of(requirement));
    let is_static = |def: Def| scope.module_of(def).is_static(def);
    let is_unknown = |target: &DefRef| {
        let signature = scope.signature_of(*target);
        let has_equations = scope.item(target.def).constraints.iter().any(|it| it.kind != ConstraintKind::Conforms);
        scope.kind(target.def) != ItemKind::Function || has_equations || signature.function_type().has_errors()
    };
    // An instance method can meet a static requirement, whose first argument is then its receiver.
    let takes_receiver = is_static(requirement.def)
        && wanted.params.first().is_some_and(|first| first.ty == conformance.this)
        && !members.iter().any(|member| is_static(member.def));
    let is_enum_operator = scope.kind_of(conformance.this) == Some(ItemKind::Enum) && requirement.def.is_builtin();
    if members.iter().chain([&requirement]).any(is_unknown) || takes_receiver || is_enum_operator {
        return;
    }
    let Some(chosen) = scope.implementation(requirement) else {
        if !item.has_body {
            unmet(checker, conformance, requirement, members, "");
        }
        return;
    };
    let types = |target: DefRef| scope.signature_of(target).params.iter().map(|param| param.ty).collect::<Vec<_>>();
    let has_twin = members
        .iter()
        .any(|other| other.def != chosen.def && (types(*other) == types(chosen) || !item.generics.is_empty()));
    if has_twin || chosen.def.module != checker.def.module {
        return;
    }
    let (member, given) = (scope.item(chosen.def), scope.signature_of(chosen));
    let mutates = |decorations: &syntax::ast::Decorations| decorations.attribute("mutating").is_some();
    let fits = |given: Direction, wanted: Direction| {
        given == wanted || !given.writes() && !wanted.writes() || wanted == Direction::InOut
    };
    let misdirected =
        given.params.iter().zip(&wanted.params).position(|(given, wanted)| !fits(given.direction, wanted.direction));
    let has_wrong_result = item.generics.is_empty() && !scope.converts_implicitly(given.result, wanted.result);
    let reason = if is_static(requirement.def) && !is_static(chosen.def) {
        Some(": it must be `static`")
    } else if mutates(&member.decorations)
        && !mutates(&item.decorations)
        && item.decorations.attribute("__ref").is_none()
    {
        Some(": it cannot be `[mutating]`")
    } else if let (Some(given), Some(wanted)) = (scope.error_type(chosen), scope.error_type(requirement))
        && !given.has_params()
        && !wanted.has_params()
        && !scope.same_type(given, wanted)
    {
        Some(": it throws another type")
    } else if !item.generics.is_empty() && given.result.is_void() && !wanted.result.is_void() {
        Some(": it must return a value")
    } else if !item.generics.is_empty() && misdirected.is_some() {
        Some(": a parameter is passed in another direction")
    } else {
        (member.throws.is_some() && item.throws.is_none()).then_some(": it cannot throw")
    };
    let (name, interface) = (member.name.name, checker.show(conformance.interface));
    if item.has_body {
        let is_own = scope.parent(chosen.def) == Some(checker.def);
        let is_match = reason.is_none()
            && misdirected.is_none()
            && !has_wrong_result
            && item.generics.len() == member.generics.len();
        if is_own && is_match && !member.decorations.modifiers.contains(Modifiers::OVERRIDE) {
            let message = format!("`{name}` replaces the default in `{interface}`, so it must be marked `override`");
            report(checker, Diagnostic::error(codes::MISSING_OVERRIDE, chosen.def.site(checker), message), requirement);
        }
    } else if let Some(reason) = reason {
        unmet(checker, conformance, requirement, members, reason);
    } else if has_wrong_result {
        let message = format!(
            "`{interface}` requires that `{name}` return `{}`, not `{}`",
            checker.show(wanted.result),
            checker.show(given.result)
        );
        report(
            checker,
            Diagnostic::error(codes::REQUIREMENT_RESULT_MISMATCH, chosen.def.site(checker), message),
            requirement,
        );
    } else if let Some(position) = misdirected
        && let Some(param) = member.params.get(position)
        && item.generics.is_empty()
    {
        let message = format!("`{}` is not passed in the direction that `{interface}` requires", param.name.name);
        report(
            checker,
            Diagnostic::error(
                codes::REQUIREMENT_DIRECTION_MISMATCH,
                Site::new(chosen.def, Part::Header, param.name.span()),
                message,
            ),
            requirement,
        );
    } else if !Modes::of(scope, chosen.def).covers(Modes::marked(item)) {
        let is_exact = given.function_type() == wanted.function_type()
            && is_static(chosen.def) == is_static(requirement.def)
            && (is_static(chosen.def)
                || !Modes::of(scope, chosen.def).is_none()
                || super::derivatives::is_differentiable(scope, conformance.interface));
        let message = format!("`{interface}` requires that `{name}` be differentiable");
        report(
            checker,
            Diagnostic::error(
                if is_exact { codes::REQUIREMENT_NOT_DIFFERENTIABLE } else { codes::REQUIREMENT_MISMATCH },
                chosen.def.site(checker),
                message,
            ),
            requirement,
        );
    }
}
