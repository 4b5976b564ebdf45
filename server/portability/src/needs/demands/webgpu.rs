//! WebGPU's optional features, the restrictions of its compatibility mode, and its limits.

use capabilities::Stage;
use layout::{BlockKind, Kind};
use semantics::binding::Interpolation;
use semantics::resource::{Dimension, Texture};
use syntax::ast::Scalar;

use super::measures::{Descriptor, Measures, under};
use super::{Amount, Cause, Demands, Shader};
use crate::needs::interface::signature;
use crate::needs::step::Effect;
use crate::needs::wgsl::{StorageFormat, Support};

/// All that compatibility mode lacks is this one feature.
const CORE: &str = "core-features-and-limits";
/// Each variable of a workgroup counts as a multiple of this.
const SHARED_GRANULE: u64 = 16;
/// The inputs of a fragment shader that count as variables between stages.
const COUNTED_INPUTS: [&str; 3] = ["isfrontface", "sampleindex", "coverage"];

pub(super) fn demands(shader: &Shader<'_>, demands: &mut Demands) {
    for &reached in &shader.reach.uses {
        let cause = Cause::Use(reached);
        match reached.found.effect {
            Effect::Type(ty) if ty.as_scalar() == Some(Scalar::Half) => demands.add("shader-f16", "for `half`", cause),
            Effect::Resource(declaration) => {
                if let Some(declared) = declaration.texture() {
                    texture(declared, cause, demands);
                }
            }
            Effect::Intrinsic(name, operands) if matches!(name.as_str(), "Load" | "__subscript") => {
                let mut textures = operands.walk().filter_map(|operand| operand.as_texture());
                if textures.any(|texture| texture.is_depth) {
                    demands.add(CORE, "for a depth texture", cause);
                }
            }
            _ => {}
        }
    }
    for call in shader.builtin_calls().filter(|call| call.is_on_wave()) {
        demands.add("subgroups", "", call.cause);
    }
    if let Some(stage @ (Stage::Vertex | Stage::Fragment)) = shader.reach.context.stage {
        varyings(shader, stage, demands);
    }
}

fn texture(texture: Texture, cause: Cause, demands: &mut Demands) {
    if texture.dimension == Dimension::Cube && texture.is_array {
        demands.add(CORE, "as an array of cubes", cause);
    }
    if !texture.is_storage() {
        return;
    }
    let format = StorageFormat::of(texture);
    if let Support::WithFeature(feature) = format.support(texture.access) {
        demands.add(feature, "for its format and access", cause);
    }
    if format.name.starts_with("rg32") {
        demands.add(CORE, "for its format", cause);
    }
}

fn varyings(shader: &Shader<'_>, stage: Stage, demands: &mut Demands) {
    for variable in &signature(shader.reach.db, shader.reach.root, stage).variables {
        let cause = Cause::Declaration(variable.site);
        let is_between_stages = variable.is_output == (stage == Stage::Vertex);
        match (variable.system_value(), variable.interpolation) {
            (Some("sampleindex" | "coverage"), _) => demands.add(CORE, "for its semantic", cause),
            // Compatibility mode takes `flat` only with `either`, which the compiler never writes.
            (None, Some(Interpolation::Flat | Interpolation::NoPerspective | Interpolation::Sample))
                if is_between_stages =>
            {
                demands.add(CORE, "for its interpolation", cause);
            }
            _ => {}
        }
    }
}

pub(super) fn amounts(measures: &Measures<'_>) -> Vec<Option<Amount>> {
    let storage_buffers = |limit| under(limit, measures.descriptors(Descriptor::StorageBuffer), "storage buffers");
    let storage_textures = |limit| under(limit, measures.descriptors(Descriptor::StorageTexture), "storage textures");
    let mut amounts = vec![
        under("maxBindGroups", measures.sets(), "bind groups"),
        under("maxBindingsPerBindGroup", measures.end_of_slots(Kind::Descriptor), "bindings in one group"),
        under(
            "maxUniformBufferBindingSize",
            measures.largest_block(BlockKind::Constant),
            "bytes in one uniform buffer",
        ),
        under(
            "maxStorageBufferBindingSize",
            measures.largest_block(BlockKind::Structured),
            "bytes in one storage buffer",
        ),
        under("maxSamplersPerShaderStage", measures.descriptors(Descriptor::Sampler), "samplers"),
        under("maxSampledTexturesPerShaderStage", measures.descriptors(Descriptor::SampledTexture), "sampled textures"),
        under("maxUniformBuffersPerShaderStage", measures.descriptors(Descriptor::UniformBuffer), "uniform buffers"),
        storage_buffers("maxStorageBuffersPerShaderStage"),
        storage_textures("maxStorageTexturesPerShaderStage"),
    ];
    let between_stages = |measure| under("maxInterStageShaderVariables", measure, "variables between stages");
    match measures.stage {
        Stage::Vertex => amounts.extend([
            storage_buffers("maxStorageBuffersInVertexStage"),
            storage_textures("maxStorageTexturesInVertexStage"),
            under("maxVertexAttributes", measures.end_of_locations(Kind::VaryingInput), "locations of input"),
            between_stages(measures.end_of_locations(Kind::VaryingOutput)),
        ]),
        Stage::Fragment => {
            let inputs = measures.signature().variables.iter().filter(|variable| !variable.is_output);
            let built_in = inputs.filter(|input| input.system_value().is_some_and(|it| COUNTED_INPUTS.contains(&it)));
            let built_in = built_in.count() as u64;
            let taken =
                measures.locations_taken(Kind::VaryingInput).map(|it| it.map(|own| own.saturating_add(built_in)));
            let most = taken.into_iter().chain(measures.end_of_locations(Kind::VaryingInput)).max_by_key(|it| it.value);
            amounts.extend([
                storage_buffers("maxStorageBuffersInFragmentStage"),
                storage_textures("maxStorageTexturesInFragmentStage"),
                between_stages(most),
                under("maxColorAttachments", measures.end_of_locations(Kind::VaryingOutput), "attachments"),
            ]);
        }
        Stage::Compute => {
            let axes = ["maxComputeWorkgroupSizeX", "maxComputeWorkgroupSizeY", "maxComputeWorkgroupSizeZ"];
            amounts.extend(measures.group("maxComputeInvocationsPerWorkgroup", Some(axes)));
            let shared = measures.shared_memory(SHARED_GRANULE);
            amounts.push(under("maxComputeWorkgroupStorageSize", shared, "bytes of `groupshared` memory"));
        }
        _ => {}
    }
    amounts
}
