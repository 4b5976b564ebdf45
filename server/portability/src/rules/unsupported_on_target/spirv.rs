//! What Vulkan rules out in SPIR-V alone, and what the compiler gets wrong there.

mod hull;

use capabilities::Stage;
use capabilities::vulkan::Need;
use semantics::binding::Interpolation;
use semantics::resource::{ResourceKind, Texture};
use semantics::{Known, Ty};
use syntax::ast::{ItemKind, Scalar};

use super::varyings::{is_matrix, scalar_of};
use super::{Call, Checker, Verdict, as_warning, has_group, lacking, member_offsets, miscompiled, textures, vulkan};
use crate::needs::destination::{Destination, destination};
use crate::needs::interface::{StageVariable, is_ray_tracing, numthreads};
use crate::needs::reach::Reached;
use crate::needs::spirv;
use crate::needs::step::{AtomicOperation, Effect, Operation, Place, Selection};
use crate::needs::summary::is_inlined;
use crate::refusal::Obstacle;

pub(super) fn check(checker: &mut Checker<'_>) {
    vulkan::check(checker);
    member_offsets::check_parameters(checker);
    group_sizes(checker);
    if is_ray_tracing(checker.entry_point.stage) {
        return;
    }
    let variables = checker.signatures().into_iter().flat_map(|signature| &signature.variables);
    for variable in variables.filter(|variable| variable.is_used) {
        checker.judge_declaration(variable.declaration, varying(checker, variable));
    }
    if checker.entry_point.stage == Stage::Hull {
        hull::check(checker);
    }
}

/// The compiler declares the size of a group for each function that has one, whatever the function is.
fn group_sizes(checker: &mut Checker<'_>) {
    let (db, reach, entry_point) = (checker.db, checker.reach, checker.entry_point);
    if !has_group(entry_point.stage) && numthreads(db, entry_point.def).is_some() {
        checker.judge_entry_point(miscompiled(
            Obstacle::Construct,
            "has `[numthreads]`, which is invalid in this stage there: remove it",
        ));
    }
    for visit in (1..reach.visits.len()).filter(|&visit| reach.visits[visit].is_certain) {
        let function = reach.function(visit).def;
        let item = reach.scope().item(function);
        if item.kind == ItemKind::Function
            && function != entry_point.def
            && !is_inlined(item)
            && numthreads(db, function).is_some()
        {
            let predicate = "has `[numthreads]` and is called, which becomes invalid code there under `-entry`: \
                             move its body to a plain function";
            checker.judge_at(
                function.name_site(db),
                &checker.subject(function),
                miscompiled(Obstacle::Construct, predicate),
            );
        }
    }
}

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    let own = match reached.found.effect {
        Effect::Atomic(AtomicOperation::Subtract, ty) if ty.as_scalar().is_some_and(Scalar::is_float) => {
            vulkan::not_atomic(ty.as_scalar()?)
        }
        Effect::Atomic(..) => match destination(checker.db, reached.found.place) {
            Destination::Image(Some(texture)) => vulkan::image_atomic(texture),
            _ => None,
        },
        Effect::Resource(declaration) => declared(declaration.ty, reached.found.place),
        Effect::Chosen(ty, Selection::Variable) if ty.resource_kind() == Some(ResourceKind::ParameterBlock) => {
            lacking(Obstacle::Resource(ty), "chooses between parameter blocks at run time, which is not possible there")
        }
        Effect::Type(ty)
            if matches!(ty.as_scalar(), Some(Scalar::IntPtr | Scalar::UIntPtr)) && reached.found.builtin.is_none() =>
        {
            let predicate = format!("uses `{}`, which has no code there: use 64 bits", ty.display(checker.db));
            miscompiled(Obstacle::Type(ty), predicate)
        }
        Effect::Operation(Operation::StructAddressArgument) => miscompiled(
            Obstacle::OutlinedCall,
            "passes the address of a struct to a function, which becomes invalid code there: use an `inout` parameter",
        ),
        Effect::Operation(Operation::WrittenSharedParameter) => miscompiled(
            Obstacle::OutlinedCall,
            "passes a variable to a `groupshared` parameter that is written, which becomes invalid code there: \
             mark the function `[ForceInline]`",
        ),
        Effect::Operation(Operation::NormalisedOperand) => miscompiled(
            Obstacle::Construct,
            "computes with a `unorm` or `snorm` texel, which is taken for an integer there: leave that word out of the \
             texture's type, and give a writable one a `[format]`",
        ),
        Effect::Operation(Operation::TextureBlock) => {
            miscompiled(Obstacle::Construct, "is in a `tbuffer`, which is given no code there")
        }
        // The optimiser may fold it, unless it is turned off.
        Effect::Operation(Operation::ComputedOffset) => as_warning(miscompiled(
            Obstacle::Construct,
            "computes or converts a texel offset as a whole, which is no constant there with `-O0`: \
             write its components, as in `int2(-1, 0)`",
        )),
        Effect::Operation(Operation::PackOffsets | Operation::VulkanOffsets) => {
            member_offsets::verdict(checker, reached.found.place.site.def)
        }
        Effect::Intrinsic(..) => call(checker.entry_point.stage, Call::of(reached.found.effect)?),
        _ => None,
    };
    vulkan::verdict(checker, reached).or(own)
}

fn declared(ty: Ty, place: Place) -> Option<Verdict> {
    let resource = ty.without_arrays().as_resource()?;
    let is_bool_vector = |element: Ty| element.is(Known::Vector) && element.element_scalar() == Some(Scalar::Bool);
    match resource.kind {
        // The compiler flattens those that it splits off from nested arrays of structs.
        _ if place.node.is_none() && ty.as_array().is_some_and(|(element, _)| element.as_array().is_some()) => {
            lacking(Obstacle::ResourceArray(ty), "is an array of arrays of resources, which does not exist there")
        }
        ResourceKind::TextureBuffer => {
            miscompiled(Obstacle::Resource(ty), "is a `tbuffer`, which is given no code there")
        }
        ResourceKind::StructuredBuffer if resource.element.is_some_and(is_bool_vector) => {
            miscompiled(Obstacle::Type(resource.element?), "cannot keep vectors of `bool` there, outside a struct")
        }
        _ => None,
    }
}

fn call(stage: Stage, call: Call) -> Option<Verdict> {
    if let Some(texture) = call.texture() {
        return textures::verdict(call, texture).or_else(|| method(call, texture));
    }
    match call.name {
        "firstbitlow" if call.has_integers_of(&[8, 16]) => call.invalid_for_type(),
        _ if call.is_mistyped_for_integers() => call.invalid_for_type(),
        _ if call.starts_with(&["WaveActiveBit", "WaveMultiPrefixBit"]) && call.has(Scalar::Bool) => {
            call.miscompiled("takes only integers there: convert the `bool` to `uint`")
        }
        "<" | "<=" | ">" | ">=" if call.has(Scalar::Bool) => call.miscompiled("does not apply to `bool` there"),
        _ if call.starts_with(&["ddx", "ddy", "fwidth"]) && (call.has(Scalar::Half) || call.has(Scalar::Double)) => {
            call.lacking("takes only `float` there")
        }
        "QuadAll" | "QuadAny" if !matches!(stage, Stage::Fragment | Stage::Compute) => {
            call.lacking("needs quads of threads, which this stage does not have")
        }
        _ if call.is_group_barrier() && !has_group(stage) && stage != Stage::Hull => {
            call.lacking("needs a group of threads, which this stage does not have")
        }
        _ => None,
    }
}

fn method(call: Call, texture: Texture) -> Option<Verdict> {
    let (scalar, _) = texture.channels()?;
    if call.is_comparison() && scalar.is_integer() {
        call.lacking("cannot compare a texture of integers")
    } else if call.starts_with(&["Gather"]) && scalar.bits() == 16 {
        call.invalid_for_type()
    } else {
        None
    }
}

fn varying(checker: &Checker<'_>, variable: &StageVariable) -> Option<Verdict> {
    let declaration = variable.declaration;
    match variable.system_value() {
        Some("culldistance") if variable.ty.as_array().is_none() => {
            miscompiled(Obstacle::VaryingType(declaration), "is an `SV_CullDistance`, which must be an array there")
        }
        // The compiler wraps it in a struct with the offsets of a buffer.
        None | Some("target") if is_matrix(variable) && scalar_of(checker, variable)?.is_float() => miscompiled(
            Obstacle::CompositeVarying(declaration),
            "passes a matrix between stages, which becomes invalid code there: pass its rows",
        ),
        None if variable.interpolation == Some(Interpolation::Sample) && !has_sample_rate(checker) => miscompiled(
            Obstacle::NeedlessInterpolation(declaration),
            "is marked `sample`, whose capability is declared only beside `SV_SampleIndex`",
        ),
        _ => None,
    }
}

fn has_sample_rate(checker: &Checker<'_>) -> bool {
    let is_it = |need: &Need| matches!(need, Need::Capability(it, _) if it.name() == "SampleRateShading");
    checker.reach.is_partial || spirv::needs(checker.reach).iter().any(|(need, _)| is_it(need))
}
