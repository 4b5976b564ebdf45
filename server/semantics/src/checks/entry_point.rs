//! What each stage asks of an entry point's attributes and signature.

use capabilities::Stage;
use rustc_hash::FxHashSet;
use syntax::Span;
use syntax::ast::{ItemKind, Modifiers, Scalar};

use super::{Checker, any_attribute};
use crate::binding::Bindings;
use crate::codes;
use crate::known::Known;
use crate::memo::{Limit, note_limit};
use crate::resource::{StageArray, TypeClass};
use crate::solve::Signature;
use crate::ty::{Shape, Ty};

/// A generic struct can hold ever new instances of itself.
pub(super) const MAX_TYPES: usize = 4096;
/// Those of a small struct, for which the lists then never grow.
const USUAL_TYPES: usize = 14;

pub(super) fn check(checker: &mut Checker<'_>, stage: Stage) {
    let (def, signature) = (checker.def, checker.scope.signature(checker.def));
    let contents = checker.contents(signature.result);
    if contents.has_resource || contents.has_unsized {
        let message = "an entry point cannot return a resource, or an array with no length";
        checker.error(codes::RETURNS_RESOURCE, def, message);
    } else if signature.result.as_array().is_some() {
        checker.error(codes::RETURNS_ARRAY, def, "an entry point cannot return an array; put it in a struct");
    }
    if !signature.result.has_errors() && signature.params.iter().all(|param| !param.ty.has_errors()) {
        check_stage(checker, stage, &signature);
    }
    check_derivative_group(checker);
    check_varying(checker, stage, signature.result, checker.item.name.span());
    for (index, (written, param)) in checker.item.params.iter().zip(&signature.params).enumerate() {
        let bindings = checker.scope.parameter_bindings(def, index);
        if let Some(ignored) = ignored_placement(bindings) {
            let message = format!("`{ignored}` is ignored on an entry point's parameter");
            checker.warning(codes::IGNORED_BINDING, written.name.span(), message);
        }
        if written.decorations.modifiers.contains(Modifiers::UNIFORM) {
            continue;
        }
        let is_plain = param.ty.element_scalar().is_some() && bindings.semantic().is_none();
        if is_plain && matches!(stage, Stage::Compute | Stage::RayGeneration | Stage::Intersection) {
            let message =
                format!("`{}` has no semantic, so it is taken as `uniform`; say so if that is meant", param.name);
            checker.warning(codes::IMPLICIT_UNIFORM, written.name.span(), message);
        } else if matches!(stage, Stage::Compute | Stage::RayGeneration | Stage::Intersection | Stage::Amplification)
            && bindings.semantic().is_none()
        {
            continue;
        }
        check_varying(checker, stage, param.ty, written.name.span());
    }
}

fn ignored_placement(bindings: Bindings<'_>) -> Option<&'static str> {
    if bindings.registers().next().is_some() {
        Some("register")
    } else if bindings.pack_offset().is_some() {
        Some("packoffset")
    } else {
        bindings.push_constant().and(Some("vk::push_constant"))
    }
}

fn check_stage(checker: &mut Checker<'_>, stage: Stage, signature: &Signature) {
    let (scope, def) = (checker.scope, checker.def);
    let takes = |array| signature.params.iter().any(|param| param.ty.stage_array() == Some(array));
    match stage {
        Stage::Geometry => {
            if !takes(StageArray::Stream) {
                let message = "a geometry shader needs a `PointStream`, `LineStream` or `TriangleStream` parameter";
                checker.error(codes::MISSING_OUTPUT_STREAM, def, message);
            }
            if checker.attribute("maxvertexcount").is_none() {
                checker.error(codes::MISSING_MAX_VERTEX_COUNT, def, "a geometry shader needs `[maxvertexcount]`");
            }
        }
        Stage::Mesh => {
            if checker.attribute("outputtopology").is_none() {
                checker.error(codes::MISSING_OUTPUT_TOPOLOGY, def, "a mesh shader needs `[outputtopology]`");
            }
            if !takes(StageArray::Vertices) || !takes(StageArray::Indices) {
                let message = "a mesh shader needs outputs for both vertices and indices";
                checker.error(codes::MISSING_MESH_OUTPUTS, def, message);
            }
        }
        Stage::Node => {
            let launch = checker.attribute("NodeLaunch");
            let is_thread = launch
                .and_then(|it| checker.string(*it.args.first()?))
                .is_some_and(|mode| mode.eq_ignore_ascii_case("thread"));
            match (launch, any_attribute(&checker.item.decorations, &["numthreads", "NumThreads"])) {
                (None, _) => checker.error(codes::MISSING_NODE_LAUNCH, def, "a node shader needs `[NodeLaunch]`"),
                (_, Some(threads)) if is_thread => checker.error(
                    codes::THREAD_NODE_WITH_GROUP,
                    threads,
                    "a node that is launched by thread has no `[numthreads]`",
                ),
                _ => {}
            }
        }
        Stage::Hull => {
            let Some(&written) = checker.attribute("patchconstantfunc").and_then(|it| it.args.first()) else { return };
            let Some(name) = checker.string(written).filter(|name| !name.contains(['.', ':', '<'])) else { return };
            let found = scope.lookup(name);
            let functions = found.iter().filter(|it| scope.kind(it.def) == ItemKind::Function).count();
            let message = match functions {
                0 if !scope.module.is_incomplete => format!("there is no function `{name}`"),
                0 | 1 => return,
                _ => format!("several functions are named `{name}`, and this one needs a name of its own"),
            };
            checker.error(codes::UNKNOWN_PATCH_FUNCTION, written, message);
        }
        _ => {}
    }
}

fn check_derivative_group(checker: &mut Checker<'_>) {
    let Some(threads) = any_attribute(&checker.item.decorations, &["numthreads", "NumThreads"]) else { return };
    let (is_quad, is_linear) =
        (checker.attribute("DerivativeGroupQuad").is_some(), checker.attribute("DerivativeGroupLinear").is_some());
    let size = |axis: usize| threads.args.get(axis).map_or(Some(1), |size| checker.integer(*size));
    let (Some(x), Some(y), Some(z)) = (size(0), size(1), size(2)) else { return };
    if is_quad && is_linear {
        let message = "derivatives are taken either in quads or in lines, not both";
        checker.error(codes::TWO_DERIVATIVE_GROUPS, checker.def, message);
    } else if is_quad && (x % 2 != 0 || y % 2 != 0) {
        let message = "derivatives in quads need an even number of threads in x and in y";
        checker.error(codes::DERIVATIVE_QUADS_GROUP_SIZE, checker.def, message);
    } else if is_linear && x.wrapping_mul(y).wrapping_mul(z) % 4 != 0 {
        let message = "derivatives in lines need a multiple of four threads";
        checker.error(codes::DERIVATIVE_LINES_GROUP_SIZE, checker.def, message);
    }
}

fn check_varying(checker: &mut Checker<'_>, stage: Stage, ty: Ty, at: Span) {
    let scope = checker.scope;
    let (mut pending, mut seen) = (Vec::with_capacity(USUAL_TYPES), FxHashSet::default());
    seen.reserve(USUAL_TYPES);
    pending.push(ty);
    while let Some(ty) = pending.pop().map(Ty::without_arrays) {
        if seen.len() == MAX_TYPES {
            return note_limit(Limit::ParameterTypes(MAX_TYPES));
        }
        if ty.has_errors() || !seen.insert(ty) {
            continue;
        }
        if let Some(reason) = why_not_varying(stage, ty) {
            let message = format!("`{}` cannot pass between stages: {reason}", checker.show(ty));
            return checker.error(codes::INVALID_VARYING_TYPE, at, message);
        }
        match ty.stage_array() {
            Some(array) if array.is_output() => pending.push(ty.element()),
            None if !ty.is_builtin() => pending.extend(scope.fields(ty).iter().copied().map(|(_, ty)| ty)),
            _ => {}
        }
    }
}

fn why_not_varying(stage: Stage, ty: Ty) -> Option<&'static str> {
    use Stage::*;
    let is_rasterised = matches!(stage, Vertex | Hull | Domain | Geometry | Fragment | Mesh);
    let is_outside =
        |count: Ty, range: std::ops::RangeInclusive<i64>| count.as_int().is_some_and(|count| !range.contains(&count));
    let is_index = |ty: Ty| match ty.shape() {
        (element, Shape::Vector(count)) => element.as_scalar() == Some(Scalar::UInt) && !is_outside(count, 2..=3),
        _ => ty.as_scalar() == Some(Scalar::UInt),
    };
    let is_cooperative = matches!(ty.class(), Some(TypeClass::CooperativeVector | TypeClass::CooperativeMatrix));
    Some(match (ty.stage_array(), ty.shape().1) {
        (Some(StageArray::Stream), _) if stage != Geometry => "only a geometry shader has streams",
        (Some(array), _) if array.is_mesh_output() && stage != Mesh => "only a mesh shader has such outputs",
        (Some(StageArray::Indices), _) if !is_index(ty.element()) => "indices are `uint`, `uint2` or `uint3`",
        (_, Shape::Matrix { rows, columns, .. })
            if is_rasterised && (is_outside(rows, 1..=4) || is_outside(columns, 1..=4)) =>
        {
            "a matrix has from one to four rows and columns"
        }
        _ if [Known::DifferentialPair, Known::DifferentialPtrPair, Known::Atomic].iter().any(|known| ty.is(*known))
            || is_rasterised && is_cooperative =>
        {
            "it is not plain data"
        }
        _ => return None,
    })
}
