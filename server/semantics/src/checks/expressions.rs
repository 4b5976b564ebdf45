//! Expressions that have a type and yet are not allowed, and uses of what is deprecated.

use syntax::Span;
use syntax::ast::{Attribute, Constraint, ExprKind, Item, ItemKind, Keyword, Literal, Modifiers};

use super::derivatives::Modes;
use super::{Checker, Subject, addresses, existentials, variables};
use crate::binding::Interpolation;
use crate::codes;
use crate::def::{Def, DefRef};
use crate::diagnostic::{Diagnostic, Part};
use crate::ir::{Callee, LocalKind, NodeId, NodeKind, Symbol};
use crate::known::Known;
use crate::ty::{Ty, TyKind};

pub(super) fn check(checker: &mut Checker<'_>) {
    let ir = checker.ir;
    for reference in &ir.references {
        let Symbol::Def(target) = reference.symbol else { continue };
        let item = checker.scope.item(target.def);
        if !item.decorations.attributes.is_empty() && item.kind != ItemKind::Constructor && !reference.ty.is_error() {
            check_retired(checker, target.def, Span::token(reference.token));
        }
    }
    for node in ir.ids().filter(|node| !ir[*node].ty.has_errors()) {
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Call(callee), _) => check_call(checker, node, callee),
            (NodeKind::Lambda, &[body]) => check_captures(checker, node, body),
            (NodeKind::Select, &[_, then, otherwise]) => existentials::check_choice(checker, node, [then, otherwise]),
            (NodeKind::Construct, _) => check_construction(checker, node),
            (NodeKind::Index, &[base, index]) => addresses::check_index(checker, node, base, index),
            (NodeKind::Convert { .. }, &[value]) => check_conversion(checker, node, value),
            (NodeKind::Measure(keyword @ (Keyword::SizeOf | Keyword::AlignOf), ty), _)
                if matches!(ty.kind(), TyKind::Each(_)) =>
            {
                let message =
                    format!("`{}` cannot measure an element of a pack; pass it to a generic function", keyword.text());
                checker.error(codes::SIZE_OF_FUNCTION, node, message);
            }
            (NodeKind::Is(ty), _) => check_test(checker, node, ty),
            (NodeKind::As(ty), _) if checker.scope.is_interface(ty) => {
                checker.error(codes::AS_WITH_INTERFACE, node, "`as` gives a concrete type, not an interface");
            }
            (NodeKind::As(ty), _) => {
                variables::check_optional(checker, ir[node].ty, ir[node].span);
                check_test(checker, node, ty);
            }
            (NodeKind::Keyword(keyword), &[operand]) => check_keyword(checker, node, keyword, operand),
            (NodeKind::Measure(Keyword::CountOf, ty), _) if !is_countable(checker, node, ty) => {
                checker.error(codes::NOT_COUNTABLE, node, "`countof` needs an array, a tuple or a pack");
            }
            (NodeKind::Operator(operator), &[value, amount]) if operator == "<<" => {
                check_shift(checker, node, value, amount)
            }
            (NodeKind::Declare(_) | NodeKind::Return, &[value]) | (NodeKind::Assign, &[_, value]) => {
                if matches!(ir[ir.written(value)].kind, NodeKind::Operator(operator) if operator == ",") {
                    let message = "the comma yields only its right side; is a type's name missing before `(`?";
                    checker.warning(codes::COMMA_OPERATOR, ir.written(value), message);
                }
            }
            _ => {}
        }
    }
}

fn check_constructor_visibility(checker: &mut Checker<'_>, call: NodeId, def: Def) {
    let (scope, ir) = (checker.scope, checker.ir);
    if def.is_builtin() || scope.is_visible(def) {
        return;
    }
    // The compiler would take a visible one that fits less well.
    let count = ir.operands(call).len();
    let may_replace = |other: &DefRef| scope.is_visible(other.def) && scope.signature(other.def).params.len() >= count;
    if !scope.constructors(ir[call].ty).iter().any(may_replace) {
        let subject = format!("this constructor of `{}`", checker.show(ir[call].ty));
        let error = Diagnostic::not_visible(scope, def, &subject, call.site(checker));
        checker.report(error);
    }
}

fn check_retired(checker: &mut Checker<'_>, def: Def, at: Span) {
    let item = checker.scope.item(def);
    let subject = || match item.kind {
        ItemKind::Constructor => "this constructor".to_owned(),
        _ => format!("`{}`", item.name.name),
    };
    if let Some(removal) = item.decorations.attribute("RemovedSince")
        && is_in_force(item, removal, checker.scope.module.language_version)
    {
        let message = format!("{} was removed from this version of the language{}", subject(), advice(item, removal));
        checker.error(codes::REMOVED, at, message);
    } else if let Some(deprecation) = item.decorations.attribute("deprecated") {
        checker.warning(codes::DEPRECATED, at, format!("{} is deprecated{}", subject(), advice(item, deprecation)));
    }
}

/// Whether a `[RemovedSince]` holds in a version of the language. A negative version stands for all.
fn is_in_force(item: &Item, removal: &Attribute, language_version: u32) -> bool {
    let Some(&since) = removal.args.first() else { return false };
    match &item.code[since].kind {
        ExprKind::Literal(Literal::Int(since, _)) => *since <= u64::from(language_version) || (*since as i64) < 0,
        ExprKind::Prefix { op, .. } => op.name == "-",
        _ => false,
    }
}

/// The attribute's string after a colon, or nothing.
fn advice(item: &Item, attribute: &Attribute) -> String {
    for &argument in &attribute.args {
        if let ExprKind::Literal(Literal::String(text)) = &item.code[argument].kind {
            return format!(": {text}");
        }
    }
    String::new()
}

fn check_call(checker: &mut Checker<'_>, node: NodeId, callee: Callee) {
    let (scope, ir, def) = (checker.scope, checker.ir, callee.target.def);
    let item = scope.item(def);
    let is_guess = || ir.operands(node).iter().any(|operand| ir[ir.written(*operand)].ty.has_errors());
    if item.kind == ItemKind::Constructor && !ir[node].is_implied() && !is_guess() {
        check_retired(checker, def, ir[node].span);
        check_constructor_visibility(checker, node, def);
    }
    if item.kind == ItemKind::Constructor {
        check_construction(checker, node);
    }
    addresses::check_references(checker, node, def);
    existentials::check_call(checker, node, callee);
    check_mutation(checker, node, def);
    if !def.is_builtin() {
        return check_passing(checker, node, def);
    }
    match (item.name.name.as_str(), ir.operands(node)) {
        ("?:", &[condition, _, _]) if ir[ir.written(condition)].ty.shape().1 != crate::Shape::Scalar => {
            let message = "with a vector as its condition `?:` evaluates both sides; use `select`";
            if Modes::marked(checker.item).is_none() {
                checker.warning(codes::VECTOR_CONDITION_DEPRECATED, node, message)
            } else {
                checker.error(codes::VECTOR_CONDITION_IN_DERIVATIVE, node, message)
            }
        }
        ("<<" | "<<=", &[value, amount]) => check_shift(checker, node, value, amount),
        // The compiler checks only the overload for scalars (slang-check-expr.cpp).
        ("GetAttributeAtVertex", &[attribute, _]) if ir[attribute].ty.as_scalar().is_some() => {
            let is_per_vertex = checker.bindings_of(attribute).is_some_and(|input| {
                input.is_interpolated(Interpolation::Flat) || input.is_interpolated(Interpolation::PerVertex)
            });
            if !is_per_vertex {
                let message = "only a whole `nointerpolation` or `pervertex` input can be read at a vertex";
                checker.error(codes::NOT_PER_VERTEX, attribute, message);
            }
        }
        (name, &[input, ..])
            if def.module == crate::ModuleId::GLSL
                && item.decorations.attribute("__GLSLRequireShaderInputParameter").is_some()
                && matches!(
                    ir[checker.whole(input)].kind,
                    NodeKind::Local(_) | NodeKind::Operator(_) | NodeKind::Literal(_)
                ) =>
        {
            checker.error(codes::NOT_A_SHADER_INPUT, node, format!("`{name}` takes a global `in` variable"));
        }
        _ => {}
    }
}

/// The type on the left of `is` or `as`; the error type if that is not plain to see.
pub(super) fn tested_type(checker: &Checker<'_>, test: NodeId) -> Ty {
    let ir = checker.ir;
    if let Some(&value) = ir.operands(test).first() {
        return ir[value].ty;
    }
    match ir.leading_reference(test) {
        Some(reference) if matches!(reference.ty.kind(), TyKind::Param(_)) => reference.ty,
        _ => Ty::error(),
    }
}

fn check_test(checker: &mut Checker<'_>, node: NodeId, wanted: Ty) {
    let (scope, given) = (checker.scope, tested_type(checker, node));
    if given.has_errors() || wanted.has_errors() || scope.conforms(given, wanted) {
        return;
    }
    let is_concrete =
        |ty: Ty| !ty.has_params() && (ty.as_scalar().is_some() || scope.kind_of(ty) == Some(ItemKind::Struct));
    if scope.is_interface(wanted) {
        let message = "`is` tests for an interface only under a `where optional` constraint";
        checker.error(codes::IS_WITH_INTERFACE, node, message);
    } else if is_concrete(given) && is_concrete(wanted) && scope.conforms(wanted, given) {
        let message = "only a value of an interface type can turn out to be something more";
        checker.error(codes::CAST_FROM_CONCRETE_TYPE, node, message);
    } else if is_concrete(given) && is_concrete(wanted) {
        let message = format!("a `{}` is never a `{}`", checker.show(given), checker.show(wanted));
        checker.error(codes::UNRELATED_TYPE_TEST, node, message);
    }
}

fn check_keyword(checker: &mut Checker<'_>, node: NodeId, keyword: Keyword, operand: NodeId) {
    let (scope, ir) = (checker.scope, checker.ir);
    let is_no_call = match ir[operand].kind {
        NodeKind::Local(_)
        | NodeKind::Variable(_)
        | NodeKind::Field(_)
        | NodeKind::Swizzle(_)
        | NodeKind::Literal(_) => true,
        // To the compiler, these three are calls.
        NodeKind::Operator(operator) => !matches!(operator.as_str(), "&&" | "||" | ","),
        _ => false,
    };
    let is_about_derivatives = |def: Def| {
        scope
            .item(def)
            .decorations
            .attributes
            .iter()
            .any(|it| it.name.contains("Differentiable") || it.name.contains("Derivative"))
    };
    match keyword {
        Keyword::NoDiff if is_no_call => checker.error(
            codes::NO_DIFF_WITHOUT_CALL,
            node,
            "`no_diff` applies to a call or a subscript; `detach` drops a value's derivative",
        ),
        Keyword::NoDiff if checker.part == Part::Body && !scope.enclosing().any(is_about_derivatives) => {
            let message = "`no_diff` means nothing outside a differentiable function";
            checker.error(codes::NO_DIFF_OUTSIDE_DIFFERENTIABLE, node, message);
        }
        Keyword::New if scope.kind_of(ir[operand].ty) != Some(ItemKind::Class) && !is_cast(checker, operand) => {
            checker.error(codes::NEW_WITHOUT_CLASS, node, "`new` makes only classes")
        }
        Keyword::GetAddress => addresses::check_address(checker, node, operand),
        Keyword::FloatAsInt if ir[operand].ty.as_scalar().is_some_and(|scalar| !scalar.is_float()) => {
            checker.error(codes::FLOAT_AS_INT_TYPE, node, "`__floatAsInt` needs a `half`, a `float` or a `double`");
        }
        Keyword::FloatAsInt if is_run_time_value(ir[operand].kind) => {
            let message = "`__floatAsInt` needs a constant; `asint` takes any value";
            checker.error(codes::FLOAT_AS_INT_NOT_CONSTANT, node, message);
        }
        _ => {}
    }
}

fn is_countable(checker: &Checker<'_>, measure: NodeId, ty: Ty) -> bool {
    let ir = checker.ir;
    // What a constraint counts has rules of its own.
    let is_subject = |constraint: &Constraint| checker.item.code[constraint.subject].span == ir[measure].span;
    if checker.part == Part::Header && checker.item.constraints.iter().any(is_subject) {
        return true;
    }
    // A pack of values has the type of one of them.
    let may_be_pack = |value: &NodeId| !matches!(ir[*value].kind, NodeKind::Local(_) | NodeKind::Literal(_));
    match ty.kind() {
        TyKind::Scalar(_) => ir.operands(measure).iter().any(may_be_pack),
        TyKind::Named(_) => ty.is(Known::Array) || ty.is(Known::Tuple),
        TyKind::Param(param) => param.is_pack,
        _ => true,
    }
}

fn check_construction(checker: &mut Checker<'_>, node: NodeId) {
    let ir = checker.ir;
    let is_called = !ir[node].ty.is_builtin() && ir[node].anchor != ir[node].span.start;
    let has_constructor = || {
        let mut members = ir[node].ty.as_named().into_iter().flat_map(|class| checker.scope.children(class.def));
        members.any(|member| checker.scope.kind(member) == ItemKind::Constructor)
    };
    if is_called
        && checker.scope.kind_of(ir[node].ty) == Some(ItemKind::Class)
        && has_constructor()
        && !is_cast(checker, node)
        && checker.user(node).is_some_and(|user| ir[user].kind != NodeKind::Keyword(Keyword::New))
    {
        let message = format!("`{}` is a class, so it is made with `new`", checker.show(ir[node].ty));
        checker.error(codes::CLASS_WITHOUT_NEW, node, message);
    }
}

fn check_conversion(checker: &mut Checker<'_>, node: NodeId, value: NodeId) {
    let ir = checker.ir;
    match (ir[value].ty.kind(), ir[node].ty.kind()) {
        (TyKind::Lambda { .. }, TyKind::Function { .. }) => {
            let lambda = existentials::first_value(checker, value);
            let is_captured = |used: NodeId| match ir[used].kind {
                NodeKind::Local(local) => {
                    !ir.declares(lambda, local) && !ir[local].modifiers.contains(Modifiers::STATIC)
                }
                kind => kind == NodeKind::This,
            };
            if ir[lambda].kind == NodeKind::Lambda && ir.descendants(lambda).any(is_captured) {
                let message = "a lambda that captures something is no plain function; take it as an `IFunc`";
                checker.error(codes::TYPE_MISMATCH, value, message);
            }
        }
        _ if ir[value].kind == NodeKind::Literal(Literal::None) && ir[node].ty.is(Known::Optional) => {
            // A declaration that spells the type out has been reported.
            let is_argument =
                checker.user(node).and_then(|call| ir.callee(call)).is_some_and(|it| !it.target.args.is_empty());
            if is_argument {
                variables::check_optional(checker, ir[node].ty, ir[node].span);
            }
        }
        _ => {}
    }
}

/// The compiler takes `T(value)` for a cast, and never looks at a `new` before it (slang-check-overload.cpp).
fn is_cast(checker: &Checker<'_>, node: NodeId) -> bool {
    checker.ir.operands(node).len() == 1
}

/// Even a local that is `const` counts as one.
fn is_run_time_value(kind: NodeKind) -> bool {
    match kind {
        NodeKind::Local(_) => true,
        NodeKind::Call(callee) => !callee.target.def.is_builtin(),
        _ => false,
    }
}

/// The width is that of the value as it is written, before any promotion.
fn check_shift(checker: &mut Checker<'_>, node: NodeId, value: NodeId, amount: NodeId) {
    let ir = checker.ir;
    let Some(scalar) = ir[ir.written(value)].ty.element_scalar() else { return };
    let NodeKind::Literal(Literal::Int(amount, _)) = ir[ir.written(amount)].kind else { return };
    let bits = scalar.bits();
    // The compiler has folded a shift of constants by the time that it looks (slang-ir-operator-shift-overflow.cpp).
    if scalar.is_integer() && amount >= u64::from(bits) && checker.scope.fold(ir, ir.written(value)).is_none() {
        checker.warning(codes::SHIFT_BEYOND_WIDTH, node, format!("this shifts a value of {bits} bits by {amount}"));
    }
}

/// Changes that the caller is likely not to see as it expects.
fn check_passing(checker: &mut Checker<'_>, call: NodeId, callee: Def) {
    let (ir, signature) = (checker.ir, checker.scope.signature(callee));
    let is_operator = checker.name_of(callee).ends_with('=');
    let mut passed = rustc_hash::FxHashMap::default();
    for ((_, argument), param) in checker.arguments(call).zip(&signature.params) {
        let NodeKind::Local(local) = ir[argument].kind else { continue };
        let writes = param.direction.writes();
        if let Some((first, first_writes)) = passed.insert(local, (argument, writes))
            && (writes || first_writes)
            && !is_operator
        {
            let message = format!("`{}` is passed twice, and the call writes to it", ir[local].name);
            checker.warning(codes::ALIASED_ARGUMENTS, first, message);
        }
    }
}

fn check_mutation(checker: &mut Checker<'_>, call: NodeId, callee: Def) {
    let ir = checker.ir;
    if let Some(receiver) = checker.receiver(call)
        && let NodeKind::Local(local) = ir[checker.whole(receiver)].kind
        && matches!(ir[local].kind, LocalKind::Param(..))
        && ir[local].is_mutable
        && !crate::Direction::of(ir[local].modifiers).writes()
        && !matches!(checker.scope.kind_of(ir[local].ty), Some(ItemKind::Class | ItemKind::Interface))
        && checker.scope.item(callee).decorations.attribute("mutating").is_some()
    {
        let message = format!("this changes a copy: the caller sees it only if `{}` is `inout`", ir[local].name);
        if !checker.is_copyable(ir[local].ty) {
            checker.error(codes::MUTATES_UNCOPYABLE_PARAMETER, call, message);
        } else if !callee.is_builtin() {
            checker.warning(codes::MUTATES_PARAMETER_COPY, call, message);
        }
    }
}

fn check_captures(checker: &mut Checker<'_>, lambda: NodeId, body: NodeId) {
    let ir = checker.ir;
    let is_captured = |node: &NodeId| match ir[*node].kind {
        NodeKind::Local(local) => !ir.declares(lambda, local),
        _ => false,
    };
    if let Some(node) = ir.descendants(body).filter(is_captured).find(|node| !checker.is_copyable(ir[*node].ty)) {
        let message =
            format!("a lambda copies what it captures, and a `{}` cannot be copied", checker.show(ir[node].ty));
        checker.error(codes::UNCOPYABLE_CAPTURE, node, message);
    }
}
