//! The errors that the compiler reports, with a place in the user's code, only when it generates code.

use capabilities::{Capability, CapabilitySet, EntryPointFit, Stage, Target};
use semantics::ir::NodeKind;
use semantics::resource::ResourceKind;
use semantics::{Scope, Ty, TyKind};
use syntax::ast::{Modifiers, Scalar};
use syntax::{Code, Severity};

use super::Checker;
use crate::codes;
use crate::needs::destination::{Destination, destination};
use crate::needs::interface::{attribute_numbers, is_ray_tracing, numthreads};
use crate::needs::reach::Reached;
use crate::needs::spirv::has_linear_derivatives;
use crate::needs::step::{AtomicOperation, Effect, Operation, Passing, Place, ResourceDeclaration, Selection, Varying};
use crate::needs::summary::is_inlined;
use crate::needs::types::{self, Pointees};
use crate::refusal::Obstacle;
use crate::requires::declared::{argument_text, attribute_site};
use crate::wording::{name_of, quoted};

/// The system values that the compiler translates for both Metal and WGSL.
const COMMON_VALUES: &str = "position coverage depth dispatchthreadid groupid groupindex groupthreadid instanceid \
    vulkaninstanceid isfrontface sampleindex vertexid vulkanvertexid wavelanecount wavelaneindex waveindex target";
/// Those that it knows WGSL to lack, and passes for Metal.
const METAL_VALUES: &str = "clipdistance culldistance depthgreaterequal depthlessequal domainlocation innercoverage \
    outputcontrolpointid pointsize pointcoord primitiveid rendertargetarrayindex stencilref tessfactor viewid \
    viewportarrayindex startvertexlocation startinstancelocation";

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    if let Effect::Requirement(name) = reached.found.effect {
        return requirement(checker, reached, &name);
    }
    let Some((code, reason)) = fault(checker, reached) else { return };
    // The compiler places some of these inside its own modules, or nowhere.
    let is_placed = match code {
        codes::INTEGER_VECTOR_WIDTH
        | codes::NO_REQUESTED_CASE
        | codes::FAILED_ASSERTION
        | codes::UNTRANSLATED_SYSTEM_VALUE
        | codes::SYSTEM_VALUE_NOT_ON_TARGET => reached.found.builtin.is_none(),
        codes::DERIVATIVE_QUADS_GROUP_SIZE | codes::DERIVATIVE_LINES_GROUP_SIZE => {
            checker.target == Target::Spirv
                && reached.found.builtin.is_none_or(|it| is_inlined(it.def.item(checker.db)))
        }
        codes::RESOURCE_CHOSEN_AT_RUN_TIME => !is_return(checker, reached.found.place),
        codes::ARRAY_OF_BUFFERS => reached.found.place.node.is_none(),
        _ => true,
    };
    let fault = checker.error(if is_placed { code } else { codes::UNSUPPORTED_ON_TARGET }, reached, reason);
    fault.obstacle = match reached.found.effect {
        Effect::Varying(Varying { passing: Passing::OutParameter(parameter), .. }) => {
            Some(Obstacle::OutParameter(parameter))
        }
        Effect::Varying(_) => Some(Obstacle::InvalidSemantic(None)),
        Effect::Atomic(..) => Some(Obstacle::Atomic),
        Effect::Type(ty) => Some(Obstacle::Type(ty)),
        _ => None,
    };
}

fn is_return(checker: &Checker<'_>, place: Place) -> bool {
    place.node.is_some_and(|node| place.site.def.ir(checker.db, place.site.part)[node].kind == NodeKind::Return)
}

fn fault(checker: &Checker<'_>, reached: Reached) -> Option<(Code, String)> {
    use Target::*;
    let culprit = || checker.culprit(reached);
    Some(match (reached.found.effect, checker.target) {
        (Effect::UnrequestedCase(label), _) => {
            let label = quoted(label.trim_start_matches('_'));
            (
                codes::NO_REQUESTED_CASE,
                format!("{} has code only for capabilities that are not requested, such as {label}", culprit()),
            )
        }
        (Effect::FailedAssertion, _) => (codes::FAILED_ASSERTION, failed_assertion(checker, reached)),
        (Effect::Operation(Operation::Unimplemented), _) => {
            (codes::OPERATION_NOT_ON_TARGET, format!("{} has no code for {}", culprit(), subject(checker, reached)))
        }
        (Effect::Operation(Operation::AddressOfLocal), Hlsl | Glsl | Spirv | Metal | Wgsl) => {
            (codes::ADDRESS_OF_LOCAL, "a local variable has no address there".to_owned())
        }
        (Effect::Operation(Operation::MissingReturn), Spirv | Glsl | Wgsl) => {
            (codes::MISSING_RETURN_ON_TARGET, format!("{} must return a value on every path", culprit()))
        }
        (Effect::Operation(Operation::MissingBody), _) => (codes::MISSING_BODY, format!("{} has no body", culprit())),
        (Effect::Operation(Operation::StringParameter), Cpp) => {
            (codes::STRING_PARAMETER, format!("{} takes a `String`, so it must be `[ForceInline]`", culprit()))
        }
        (Effect::Type(ty), Wgsl) if ty.as_scalar().is_none() && ty.element_scalar().is_some_and(Scalar::is_integer) => {
            (
                codes::INTEGER_VECTOR_WIDTH,
                format!("{} uses {}, which does not exist there", culprit(), quoted(ty.display(checker.db))),
            )
        }
        (Effect::Operation(Operation::MatrixDivision), Metal | Wgsl) => {
            (codes::MATRIX_DIVISION, "it has no division by a matrix".to_owned())
        }
        (Effect::Operation(Operation::MeshOutputPart), Metal) => {
            (codes::PARTIAL_MESH_OUTPUT, "a mesh output must be assigned as a whole".to_owned())
        }
        (Effect::Operation(Operation::Derivatives), Spirv | Glsl) if checker.entry_point.stage == Stage::Compute => {
            derivative_group(checker, reached)?
        }
        (Effect::Chosen(ty, Selection::Variable), Spirv | Glsl | Wgsl)
            if matches!(
                ty.resource_kind()?,
                ResourceKind::Texture
                    | ResourceKind::Sampler
                    | ResourceKind::SubpassInput
                    | ResourceKind::AccelerationStructure
            ) =>
        {
            (
                codes::RESOURCE_CHOSEN_AT_RUN_TIME,
                format!("a {} cannot be chosen at run time", quoted(ty.display(checker.db))),
            )
        }
        (Effect::Atomic(operation, ty), Hlsl | Metal) if lacks_atomic(checker.target, operation, ty) => (
            codes::OPERATION_NOT_ON_TARGET,
            format!("{} is not atomic for {} there", culprit(), quoted(ty.display(checker.db))),
        ),
        (Effect::Atomic(..), _) => match destination(checker.db, reached.found.place) {
            Destination::Private => {
                (codes::ATOMIC_ON_PRIVATE, format!("{} works only on buffers, textures and `groupshared`", culprit()))
            }
            Destination::Constant => {
                (codes::ATOMIC_ON_PRIVATE, format!("{} needs memory that the shader can write", culprit()))
            }
            Destination::Image(Some(texture)) if checker.target == Metal && texture.channels()?.1 > 1 => {
                (codes::OPERATION_NOT_ON_TARGET, format!("{} needs a texture of one channel there", culprit()))
            }
            _ => return None,
        },
        (Effect::Resource(resource), Hlsl | Glsl | Spirv | Wgsl) => buffer(checker, resource)?,
        (Effect::Varying(varying), Metal | Wgsl) if !is_ray_tracing(checker.entry_point.stage) => {
            system_value(checker, varying)?
        }
        _ => return None,
    })
}

/// The type that a built-in is called on, or its generic arguments.
fn subject(checker: &Checker<'_>, reached: Reached) -> String {
    let own_type = reached.found.builtin.and_then(|builtin| {
        let scope = Scope::of(checker.db, builtin.def);
        let first = || builtin.args.first().copied().filter(|first| first.as_int().is_none());
        scope.self_type(builtin.def).map(|ty| checker.reach.scope().subst(ty, &builtin.args)).or_else(first)
    });
    own_type.map_or_else(|| format!("the {} stage", checker.entry_point.stage), |ty| quoted(ty.display(checker.db)))
}

fn failed_assertion(checker: &Checker<'_>, reached: Reached) -> String {
    if reached.found.builtin.is_some() {
        return format!("{} is not supported for {}", checker.culprit(reached), subject(checker, reached));
    }
    let place = reached.found.place;
    let ir = place.site.def.ir(checker.db, place.site.part);
    let text = place.node.into_iter().flat_map(|call| ir.operands(call).last()).find_map(|&text| {
        match ir[ir.written(text)].kind {
            NodeKind::Literal(syntax::ast::Literal::String(text)) => Some(format!(": {:?}", text.as_str())),
            _ => None,
        }
    });
    format!("a static assertion in {} fails{}", quoted(name_of(checker.db, place.site.def)), text.unwrap_or_default())
}

fn requirement(checker: &mut Checker<'_>, reached: Reached, name: &str) {
    let required = CapabilitySet::all_of(Capability::named(name));
    let fit = checker.request.provides().check_late_requirement(checker.entry_point.stage, required);
    if fit == EntryPointFit::Fits || required.is_empty() || checker.build.ignore_capabilities {
        return;
    }
    let (code, severity) = if checker.build.restrictive_capability_check {
        (codes::PROFILE_EXCEEDED, Severity::Error)
    } else {
        (codes::PROFILE_RAISED, Severity::Warning)
    };
    let reason = format!("{} requires `{name}`, which is not requested", checker.culprit(reached));
    let (trace, entry_point) = (checker.reach.trace(reached), checker.entry_point.def.name_site(checker.db));
    let fault = checker.fault(code, severity, trace, reason);
    fault.notes.push((std::mem::replace(&mut fault.trace.site, entry_point), format!("`{name}` is required here")));
}

fn lacks_atomic(target: Target, operation: AtomicOperation, ty: Ty) -> bool {
    use AtomicOperation::*;
    match (target, operation) {
        (Target::Hlsl, Add | Subtract) => ty.as_scalar() == Some(Scalar::Float),
        (Target::Metal, Load | Exchange | CompareExchange | MinMax) => ty.as_scalar().is_some_and(Scalar::is_float),
        _ => false,
    }
}

fn buffer(checker: &Checker<'_>, resource: ResourceDeclaration) -> Option<(Code, String)> {
    let (db, ty) = (checker.db, resource.ty.without_arrays());
    let kind = ty.resource_kind().filter(|kind| kind.is_storage_buffer())?;
    let contents = types::parts(checker.reach.scope(), ty.element(), Pointees::Excluded);
    if kind == ResourceKind::StructuredBuffer
        && let Some(held) = contents.iter().find(|part| part.resource_kind().is_some())
    {
        return Some((
            codes::RESOURCE_IN_BUFFER,
            format!("a structured buffer cannot hold a {}", quoted(held.display(db))),
        ));
    }
    let is_bounded_array = ty != resource.ty && !resource.ty.is_unsized_array();
    (checker.target == Target::Wgsl && is_bounded_array)
        .then(|| (codes::ARRAY_OF_BUFFERS, "it has no arrays of buffers".to_owned()))
}

fn system_value(checker: &Checker<'_>, varying: Varying) -> Option<(Code, String)> {
    let (target, name) = (checker.target, varying.system_value?);
    let is_out_parameter = matches!(varying.passing, Passing::OutParameter(_)) && varying.is_output;
    let is_in = |list: &str| list.split_ascii_whitespace().any(|it| Some(it) == name.strip_prefix("sv_"));
    let code = match target {
        Target::Wgsl if is_out_parameter && is_in("target depth coverage") => {
            let reason = format!("`{}` cannot be an `out` parameter: return it", name.to_uppercase());
            return Some((
                if name == "sv_target" {
                    codes::SYSTEM_VALUE_NOT_ON_TARGET
                } else {
                    codes::SYSTEM_VALUE_AS_OUT_PARAMETER
                },
                reason,
            ));
        }
        Target::Wgsl if name == "sv_target" && !varying.is_output && varying.passing == Passing::Signature => {
            codes::SYSTEM_VALUE_NOT_ON_TARGET
        }
        // The compiler drops its semantic.
        _ if varying.passing == Passing::Result && checker.entry_point.stage == Stage::Fragment => return None,
        _ if is_in(COMMON_VALUES) => return None,
        Target::Metal if is_in(METAL_VALUES) || is_in("barycentrics quadlaneindex cullprimitive") => return None,
        _ if is_in(METAL_VALUES) || is_in("gsinstanceid") => codes::SYSTEM_VALUE_NOT_ON_TARGET,
        _ => codes::UNTRANSLATED_SYSTEM_VALUE,
    };
    Some((code, format!("it has no system value `{}`", name.to_uppercase())))
}

fn derivative_group(checker: &Checker<'_>, reached: Reached) -> Option<(Code, String)> {
    let [x, y, z] = checker.reach.group_size()?;
    let (code, demand) = match has_linear_derivatives(checker.db, checker.entry_point.def) {
        true if (x % 4) * (y % 4) * (z % 4) % 4 != 0 => {
            (codes::DERIVATIVE_LINES_GROUP_SIZE, "a multiple of 4 threads in a group")
        }
        false if x % 2 != 0 || y % 2 != 0 => {
            (codes::DERIVATIVE_QUADS_GROUP_SIZE, "an even number of threads in x and in y")
        }
        _ => return None,
    };
    Some((code, format!("{} takes derivatives, which needs {demand}", checker.culprit(reached))))
}

pub(super) fn check_recursion(checker: &mut Checker<'_>) {
    let Some((trace, function)) = checker.reach.recursion() else { return };
    // For cpp the compiler fails internally.
    let code = if checker.target == Target::Cpp { codes::UNSUPPORTED_ON_TARGET } else { codes::RECURSION };
    checker.fault(code, Severity::Error, trace, format!("{} is recursive", checker.subject(function)));
}

pub(super) fn check_attributes(checker: &mut Checker<'_>) {
    let (db, def) = (checker.db, checker.entry_point.def);
    let is_specialised =
        |count: &Ty| matches!(count.kind(), TyKind::Constant(it) if !it.def.has(db, Modifiers::EXTERN));
    if let (Target::Hlsl | Target::Wgsl | Target::Cpp, Some(attribute)) = (checker.target, numthreads(db, def))
        && attribute_numbers(db, def, &attribute.name).is_some_and(|size| size.iter().any(is_specialised))
    {
        let site = if checker.target == Target::Cpp { def.name_site(db) } else { attribute_site(def, attribute) };
        checker.error_at(
            codes::SPECIALISED_GROUP_SIZE,
            site,
            "the size of a group cannot be a specialisation constant".to_owned(),
        );
    }
    let item = checker.reach.scope().item(def);
    if let (Target::Hlsl, Stage::Mesh, Some(attribute)) =
        (checker.target, checker.entry_point.stage, item.decorations.attribute("outputtopology"))
        && attribute
            .args
            .first()
            .and_then(|&argument| argument_text(item, argument))
            .is_some_and(|name| name == "point")
    {
        checker.error_at(
            codes::MESH_OF_POINTS,
            attribute_site(def, attribute),
            "a mesh cannot be made of points".to_owned(),
        );
    }
}
