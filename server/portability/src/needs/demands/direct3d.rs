//! What Direct3D 12 leaves optional, and the limits of its tiers of resource binding.

use capabilities::Stage;
use layout::Kind;
use semantics::Ty;
use semantics::resource::{ResourceAccess, Texture, TypeClass};
use syntax::ast::Scalar;

use super::measures::{Measures, under};
use super::{Amount, Cause, Demands, Shader};
use crate::needs::destination::{Destination, destination};
use crate::needs::interface::is_ray_tracing;
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Operation, ResourceDeclaration, Varying};

/// By minor version.
pub(crate) const SHADER_MODELS: [&str; 11] = [
    "D3D_SHADER_MODEL_6_0",
    "D3D_SHADER_MODEL_6_1",
    "D3D_SHADER_MODEL_6_2",
    "D3D_SHADER_MODEL_6_3",
    "D3D_SHADER_MODEL_6_4",
    "D3D_SHADER_MODEL_6_5",
    "D3D_SHADER_MODEL_6_6",
    "D3D_SHADER_MODEL_6_7",
    "D3D_SHADER_MODEL_6_8",
    "D3D_SHADER_MODEL_6_9",
    "D3D_SHADER_MODEL_6_10",
];

pub(super) fn demands(shader: &Shader<'_>, demands: &mut Demands) {
    let stage = shader.reach.context.stage;
    for &reached in &shader.reach.uses {
        let cause = Cause::Use(reached);
        match reached.found.effect {
            Effect::Type(ty) => value(shader, ty, cause, demands),
            Effect::Resource(declaration) => resource(stage, declaration, cause, demands),
            Effect::Atomic(_, ty) if ty.as_scalar().is_some_and(|it| it.is_integer() && it.bits() == 64) => {
                wide_atomic(shader, reached, demands);
            }
            Effect::Varying(varying) if varying.is_used => system_value(varying, cause, demands),
            Effect::Operation(Operation::PerVertexInput) => demands.add("BarycentricsSupported", "", cause),
            Effect::Intrinsic(name, operands) if name == "Load" => {
                let texture = operands.walk().find_map(Ty::as_texture);
                if texture.is_some_and(has_additional_format) {
                    demands.add("TypedUAVLoadAdditionalFormats", "for this format", cause);
                }
            }
            _ => {}
        }
    }
    for call in shader.builtin_calls().filter(|call| call.is_on_wave()) {
        demands.add("WaveOps", "", call.cause);
    }
    let Some(stage) = stage else { return };
    match stage {
        Stage::Mesh | Stage::Amplification => demands.add("D3D12_MESH_SHADER_TIER_1", "", Cause::EntryPoint),
        Stage::Node => demands.add("D3D12_WORK_GRAPHS_TIER_1_0", "", Cause::EntryPoint),
        _ if is_ray_tracing(stage) => demands.add("D3D12_RAYTRACING_TIER_1_0", "", Cause::EntryPoint),
        _ => {}
    }
    if let Some(model) = minor_version(shader).and_then(|minor| SHADER_MODELS.get(minor)) {
        demands.add(model, "for its profile", Cause::EntryPoint);
    }
}

/// Of Shader Model 6, if the profile names that.
fn minor_version(shader: &Shader<'_>) -> Option<usize> {
    shader.request.profile?.version().name().strip_prefix("sm_6_")?.parse().ok()
}

fn value(shader: &Shader<'_>, ty: Ty, cause: Cause, demands: &mut Demands) {
    match ty.as_scalar() {
        Some(Scalar::Double) => demands.add("DoublePrecisionFloatShaderOps", "for `double`", cause),
        Some(scalar) if scalar.bits() == 64 => demands.add("Int64ShaderOps", "for 64-bit integers", cause),
        // Before Shader Model 6.2, `half` is `float`.
        Some(scalar) if scalar.bits() == 16 && minor_version(shader).is_none_or(|minor| minor >= 2) => {
            demands.add("Native16BitShaderOpsSupported", "for 16-bit types", cause);
        }
        None if ty.class() == Some(TypeClass::RayQuery) => {
            demands.add("D3D12_RAYTRACING_TIER_1_1", "for `RayQuery`", cause)
        }
        _ => {}
    }
}

fn resource(stage: Option<Stage>, declaration: ResourceDeclaration, cause: Cause, demands: &mut Demands) {
    let Some(resource) = declaration.ty.without_arrays().as_resource() else { return };
    match resource.access {
        ResourceAccess::RasterizerOrdered => demands.add("ROVsSupported", "", cause),
        ResourceAccess::Feedback => demands.add("D3D12_SAMPLER_FEEDBACK_TIER_0_9", "", cause),
        _ => {}
    }
    let is_writable = resource.access != ResourceAccess::Read;
    if is_writable && matches!(stage, Some(Stage::Vertex | Stage::Hull | Stage::Domain | Stage::Geometry)) {
        demands.add("UAVsAtEveryStage", "to be writable in this stage", cause);
    }
    if is_writable && declaration.texture().is_some_and(|texture| texture.is_multisampled) {
        demands.add("WriteableMSAATexturesSupported", "", cause);
    }
    if declaration.ty.is_unsized_array() {
        demands.add("D3D12_RESOURCE_BINDING_TIER_2", "as an unbounded array", cause);
    }
}

/// Every device loads from a writable texture of one 32-bit channel.
fn has_additional_format(texture: Texture) -> bool {
    texture.is_storage() && texture.channels().is_some_and(|(_, channels)| channels > 1)
}

fn wide_atomic(shader: &Shader<'_>, reached: Reached, demands: &mut Demands) {
    match destination(shader.reach.db, reached.found.place) {
        Destination::Shared => demands.add("AtomicInt64OnGroupSharedSupported", "", Cause::Use(reached)),
        Destination::Image(_) => demands.add("AtomicInt64OnTypedResourceSupported", "", Cause::Use(reached)),
        _ => {}
    }
}

fn system_value(varying: Varying, cause: Cause, demands: &mut Demands) {
    let Some(name) = varying.system_value else { return };
    let feature = match name.trim_start_matches("sv_") {
        "stencilref" => "PSSpecifiedStencilRefSupported",
        "barycentrics" => "BarycentricsSupported",
        "viewid" => "D3D12_VIEW_INSTANCING_TIER_1",
        "shadingrate" => "D3D12_VARIABLE_SHADING_RATE_TIER_2",
        "innercoverage" => "D3D12_CONSERVATIVE_RASTERIZATION_TIER_3",
        _ => return,
    };
    demands.add(feature, "for its semantic", cause);
}

pub(super) fn amounts(measures: &Measures<'_>) -> Vec<Option<Amount>> {
    let limits = [
        ("D3D12_COMMONSHADER_CONSTANT_BUFFER_API_SLOT_COUNT", Kind::ConstantBuffer, "constant buffers"),
        ("D3D12_COMMONSHADER_INPUT_RESOURCE_SLOT_COUNT", Kind::ShaderResource, "read-only resources"),
        ("D3D12_COMMONSHADER_SAMPLER_SLOT_COUNT", Kind::Sampler, "samplers"),
        ("D3D12_UAV_SLOT_COUNT", Kind::UnorderedAccess, "writable resources"),
    ];
    limits.map(|(limit, kind, unit)| under(limit, measures.slots_taken(kind), unit)).into()
}
