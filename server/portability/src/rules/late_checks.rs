//! Values and types that the compiler refuses once it has specialised the code.

use capabilities::Target;
use semantics::resource::ResourceKind;
use semantics::{Known, Scope, Shape, Ty};
use syntax::ast::Scalar;
use syntax::{Code, Severity};

use super::Checker;
use crate::codes;
use crate::needs::reach::Reached;
use crate::needs::step::{Check, Effect, Operation, Selection};
use crate::needs::types::{self, Pointees};
use crate::wording::quoted;

type Fault = (Code, String);

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    let fault = match reached.found.effect {
        Effect::Checked(check, operands) if !operands.has_params() => {
            checked(checker, reached, check, operands.pack_elements())
        }
        Effect::Type(ty) if types::has_odd_shape(ty) => shape(checker, reached, ty),
        Effect::Resource(resource) => contents(checker, reached, resource.ty.without_arrays()),
        Effect::Chosen(ty, Selection::Variable) if checker.target == Target::Metal && is_subpass_input(ty) => {
            Some(stray_subpass_input())
        }
        Effect::Operation(Operation::MissingExport) => return missing_export(checker, reached),
        _ => None,
    };
    if let Some((code, reason)) = fault {
        checker.error(code, reached, reason);
    }
}

/// A host may link in a module that nothing imports. Where nothing is discovered, the named files are all there is.
fn missing_export(checker: &mut Checker<'_>, reached: Reached) {
    let (db, module) = (checker.db, checker.entry_point.def.module);
    let name = reached.found.place.site.def.name(db);
    let defines =
        |module: semantics::ModuleId| module.items(db).any(|(_, item)| item.name.name == name && item.has_body);
    if module.with_dependencies(db).into_iter().any(defines) {
        return;
    }
    let is_whole = module.primary_unit().is_some_and(|unit| !unit.options(db).get(db).discover);
    let severity = if is_whole { Severity::Error } else { Severity::Warning };
    let reason = format!("`{name}` is `extern`, and no module that is imported has its `export`");
    checker.fault(codes::MISSING_BODY, severity, checker.reach.trace(reached), reason);
}

fn checked(checker: &Checker<'_>, reached: Reached, check: Check, operands: &[Ty]) -> Option<Fault> {
    let scope = checker.reach.scope();
    let show = |ty: Ty| quoted(ty.display(checker.db));
    let holds_handles_badly = matches!(checker.target, Target::Spirv | Target::Glsl | Target::Wgsl);
    Some(match (check, operands) {
        (Check::Index, &[index, length, _]) => {
            let (index, length) = (index.as_int()?, length.as_int()?);
            if (0..length).contains(&index) {
                return None;
            }
            (codes::INDEX_OUT_OF_BOUNDS, format!("an array of {length} elements has no element {index}"))
        }
        (Check::Divisor, &[divisor]) if divisor.as_int() == Some(0) => {
            (codes::DIVISION_BY_ZERO, "an integer is divided by a constant that is zero".to_owned())
        }
        (Check::UnknownLength, _) => {
            (codes::LENGTH_OF_UNSIZED_ARRAY, "only the host knows the length of this array".to_owned())
        }
        (Check::BitCast | Check::Reinterpretation, &[from, to]) => bit_cast(checker, check, from, to)?,
        (Check::Alignment, &[value, alignment, address]) => {
            misalignment(checker, value, alignment.as_int()?, address.as_int())?
        }
        (Check::RunTimeUnrolling, _) => (
            codes::LOOP_CANNOT_BE_UNROLLED,
            "`[ForceUnroll]` needs a loop whose end is known at compile time".to_owned(),
        ),
        (Check::Turns, _) => too_many_turns(operands)?,
        (Check::SpecialisedLength, _) if checker.target != Target::Spirv => (
            codes::UNSUPPORTED_ON_TARGET,
            "only on spirv can a specialisation constant give an array its length: use a `static const`".to_owned(),
        ),
        (Check::RunTimeAssertion, _) => {
            (codes::ASSERTION_NOT_CONSTANT, "the condition of a `static_assert` is known only at run time".to_owned())
        }
        (Check::ValueOfNone, _) => (codes::VALUE_OF_NONE, "`value` is read of what is always `none`".to_owned()),
        (Check::GenericNone, &[value]) if holds_handles_badly => {
            let handle = held_handle(scope, value)?;
            let is_read =
                |effect| matches!(effect, Effect::Checked(Check::UntestedValue, it) if it.pack_elements() == [value]);
            checker.reach.uses.iter().find(|other| other.found.is_certain && is_read(other.found.effect))?;
            (codes::RESOURCE_CHOSEN_AT_RUN_TIME, format!("`none` needs a {} that is bound to nothing", show(handle)))
        }
        (Check::Packed, &[ty, interface]) => packing(checker, ty, interface)?,
        (Check::MixedBlock, _) if !matches!(checker.target, Target::Spirv | Target::Glsl) => (
            codes::MIXED_STORAGE_BLOCK,
            "in a `buffer` block, an array with no length must be the only member".to_owned(),
        ),
        (Check::MappedFunction, held) if checker.target == Target::Spirv => mapped_function(scope, held)?,
        (Check::SubpassGlobal, _) if checker.reach.function(reached.visit).def == checker.entry_point.def => {
            return None;
        }
        (Check::SubpassGlobal | Check::SubpassArgument, _) if checker.target == Target::Metal => stray_subpass_input(),
        _ => return None,
    })
}

fn mapped_function(scope: Scope<'_>, held: &[Ty]) -> Option<Fault> {
    if held.iter().any(|&ty| types::holds_resource(scope, ty)) {
        let reason = "the function of `MapElement` cannot hold a resource: name a global one in it";
        return Some((codes::RESOURCE_IN_MAPPED_FUNCTION, reason.to_owned()));
    }
    let mut parts = held.iter().flat_map(|&ty| types::parts(scope, ty, Pointees::Excluded));
    let is_data = |part: Ty| part.element_scalar().is_some() || part.is(Known::Ptr) || part.is(Known::DescriptorHandle);
    parts.any(is_data).then(|| {
        let reason =
            "slangc writes invalid code if the function of `MapElement` holds a value: use a `static` variable";
        (codes::UNSUPPORTED_ON_TARGET, reason.to_owned())
    })
}

fn too_many_turns(operands: &[Ty]) -> Option<Fault> {
    let numbers: Vec<i128> = operands.iter().map(|it| it.as_int().map(i128::from)).collect::<Option<_>>()?;
    let &[first, limit, step, includes_limit, most] = numbers.as_slice() else { return None };
    let distance = (limit - first) * step.signum() + includes_limit;
    let turns = (distance + step.abs() - 1) / step.abs();
    let reason = || format!("the loop has {turns} turns, and its `[ForceUnroll]` allows {most}");
    (turns > most).then(|| (codes::LOOP_CANNOT_BE_UNROLLED, reason()))
}

fn is_subpass_input(ty: Ty) -> bool {
    ty.resource_kind() == Some(ResourceKind::SubpassInput)
}

fn stray_subpass_input() -> Fault {
    let reason = "a `SubpassInput` can be read only by the entry point and by what is `[ForceInline]`";
    (codes::SUBPASS_INPUT_OUTSIDE_ENTRY_POINT, reason.to_owned())
}

fn is_long_vector(ty: Ty) -> bool {
    matches!(ty.shape().1, Shape::Vector(length) if length.as_int() > Some(4))
}

fn is_handle(ty: Ty) -> bool {
    matches!(ty.resource_kind(), Some(ResourceKind::Texture | ResourceKind::Sampler))
}

fn held_handle(scope: Scope<'_>, ty: Ty) -> Option<Ty> {
    types::parts(scope, ty, Pointees::Excluded).into_iter().find(|part| is_handle(*part))
}

/// The one scalar width of all that a value holds, so that no padding is in question.
fn uniform_width(scope: Scope<'_>, ty: Ty) -> Option<u32> {
    let parts = types::parts(scope, ty, Pointees::Excluded);
    let mut widths = parts.into_iter().filter_map(Ty::as_scalar).map(Scalar::bits);
    let first = widths.next()?;
    widths.all(|width| width == first).then_some(first)
}

fn bit_cast(checker: &Checker<'_>, check: Check, from: Ty, to: Ty) -> Option<Fault> {
    let scope = checker.reach.scope();
    let widths = [uniform_width(scope, from)?, uniform_width(scope, to)?];
    let ((from_size, _), (to_size, _)) = (scope.natural_layout(from)?, scope.natural_layout(to)?);
    let (from, to) = (quoted(from.display(checker.db)), quoted(to.display(checker.db)));
    if check == Check::BitCast && from_size != to_size {
        return Some((
            codes::BIT_CAST_SIZES_DIFFER,
            format!("`bit_cast` from {from} of {from_size} bytes to {to} of {to_size}"),
        ));
    }
    let splits_words = widths.contains(&16) && widths.iter().any(|width| *width > 16);
    (checker.target == Target::Wgsl && splits_words).then(|| {
        let reason = format!("slangc turns {from} into {to} through 16-bit integers, which do not exist there");
        (codes::UNSUPPORTED_ON_TARGET, reason)
    })
}

fn misalignment(checker: &Checker<'_>, value: Ty, alignment: i64, address: Option<i64>) -> Option<Fault> {
    // Zero promises nothing.
    if alignment <= 0 {
        return None;
    }
    if alignment.count_ones() != 1 {
        return Some((codes::ALIGNMENT_NOT_POWER_OF_TWO, format!("an alignment is a power of two, not {alignment}")));
    }
    if let Some((_, least)) = checker.reach.scope().natural_layout(value)
        && alignment < least
    {
        let value = quoted(value.display(checker.db));
        return Some((codes::ALIGNMENT_TOO_SMALL, format!("{value} needs an alignment of {least}, not {alignment}")));
    }
    let address = address.filter(|address| address % alignment != 0)?;
    Some((codes::UNSUPPORTED_ON_TARGET, format!("the address {address} is no multiple of its alignment, {alignment}")))
}

fn packing(checker: &Checker<'_>, ty: Ty, interface: Ty) -> Option<Fault> {
    let scope = checker.reach.scope();
    let parts = types::parts(scope, ty, Pointees::Excluded);
    let [name, shown] = [ty, interface].map(|ty| quoted(ty.display(checker.db)));
    if parts.contains(&interface) {
        return Some((
            codes::CONFORMANCE_HOLDS_ITSELF,
            format!("{name} is passed as {shown} and holds one, so it has no size"),
        ));
    }
    if let (Some(room), Some((size, _))) = (scope.any_value_size(interface), scope.natural_layout(ty))
        && size > i64::from(room)
    {
        return Some((
            codes::TOO_LARGE_FOR_INTERFACE,
            format!("{name} takes {size} bytes, and {shown} has room for {room}"),
        ));
    }
    let handles_are_data = matches!(checker.target, Target::Metal | Target::Cuda | Target::Cpp);
    let resource = parts.into_iter().find(|part| part.resource_kind().is_some())?;
    (!handles_are_data).then(|| {
        let reason = format!(
            "{name} holds a {}, so it cannot be chosen at run time as {shown}",
            quoted(resource.display(checker.db))
        );
        (codes::RESOURCE_IN_DYNAMIC_VALUE, reason)
    })
}

fn shape(checker: &Checker<'_>, reached: Reached, ty: Ty) -> Option<Fault> {
    let shown = quoted(ty.display(checker.db));
    let (element, shape) = ty.shape();
    match shape {
        _ if types::has_odd_element(ty) && checker.reach.scope().enum_tag(element).is_none() => {
            Some((codes::UNSUPPORTED_ON_TARGET, format!("the elements of {shown} are no numbers: use an array")))
        }
        // In a body, the compiler may take a long vector apart before it looks.
        Shape::Vector(_) if is_long_vector(ty) && reached.found.place.node.is_none() => {
            Some((codes::VECTOR_TOO_LONG, format!("{shown} has more than the four elements that a vector can have")))
        }
        // Matrices of other elements become arrays.
        Shape::Matrix { .. }
            if checker.target != Target::Hlsl && ty.element_scalar()?.is_float() && checker.unavailable.is_empty() =>
        {
            Some((
                codes::UNSUPPORTED_ON_TARGET,
                format!("it has no matrix of one row or column, such as {shown}; use a vector"),
            ))
        }
        _ => None,
    }
}

fn contents(checker: &Checker<'_>, reached: Reached, ty: Ty) -> Option<Fault> {
    let scope = checker.reach.scope();
    match (ty.resource_kind()?, checker.target) {
        (ResourceKind::ParameterBlock, Target::Metal) => {
            let parts = types::parts(scope, ty.element(), Pointees::Excluded);
            if parts.iter().any(|part| is_subpass_input(*part)) {
                return Some((
                    codes::SUBPASS_INPUT_IN_BLOCK,
                    "a `ParameterBlock` cannot hold a `SubpassInput`".to_owned(),
                ));
            }
            parts.iter().find(|part| part.is(Known::ConstantBuffer) && held_handle(scope, part.element()).is_some())?;
            let reason = "a `ConstantBuffer` in a `ParameterBlock` cannot hold a resource";
            Some((codes::RESOURCE_IN_NESTED_BUFFER, reason.to_owned()))
        }
        (ResourceKind::StructuredBuffer, _) if types::has_odd_shape(ty.element()) && ty.element().is(Known::Vector) => {
            shape(checker, reached, ty.element())
        }
        _ => None,
    }
}
