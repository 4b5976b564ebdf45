//! WebGPU. The limits are the specification's defaults, as Dawn reports them for a core and a compatibility device.
//! The features are `GPUFeatureName` of the working group's `@webgpu/types`.

use crate::api::{Class, Tables};

pub(crate) const CORE: &str = "webgpu";

pub(crate) static TABLES: Tables = Tables {
    classes: &[
        Class { name: CORE, builds_on: None, adds: "core-features-and-limits" },
        Class { name: "webgpu-compatibility", builds_on: None, adds: "" },
    ],
    limits: "
        maxTextureDimension1D=4096 maxTextureDimension2D=4096 maxTextureDimension3D=2048 maxTextureArrayLayers=256
        maxBindGroups=4 maxBindGroupsPlusVertexBuffers=24 maxBindingsPerBindGroup=1000 maxImmediateSize=64
        maxDynamicUniformBuffersPerPipelineLayout=8 maxDynamicStorageBuffersPerPipelineLayout=4
        maxSampledTexturesPerShaderStage=16 maxSamplersPerShaderStage=16 maxUniformBuffersPerShaderStage=12
        maxStorageBuffersPerShaderStage=8 maxStorageBuffersInVertexStage=0 maxStorageBuffersInFragmentStage=4
        maxStorageTexturesPerShaderStage=4 maxStorageTexturesInVertexStage=0 maxStorageTexturesInFragmentStage=4
        maxUniformBufferBindingSize=16384 maxStorageBufferBindingSize=134217728 maxBufferSize=268435456
        minUniformBufferOffsetAlignment=256 minStorageBufferOffsetAlignment=256
        maxVertexBuffers=8 maxVertexAttributes=16 maxVertexBufferArrayStride=2048 maxInterStageShaderVariables=15
        maxColorAttachments=4 maxColorAttachmentBytesPerSample=32
        maxComputeWorkgroupStorageSize=16384 maxComputeInvocationsPerWorkgroup=128
        maxComputeWorkgroupSizeX=128 maxComputeWorkgroupSizeY=128 maxComputeWorkgroupSizeZ=64
        maxComputeWorkgroupsPerDimension=65535",
    optional: "
        shader-f16 subgroups subgroup-size-control clip-distances dual-source-blending primitive-index
        atomic-vec2u-min-max bgra8unorm-storage float32-filterable float32-blendable depth-clip-control
        depth32float-stencil8 timestamp-query indirect-first-instance texture-component-swizzle
        texture-compression-bc texture-compression-bc-sliced-3d texture-compression-etc2 texture-compression-astc
        texture-compression-astc-sliced-3d texture-compression-unaligned",
    implications: &[
        // On a core device, the limits of one stage follow those of all stages.
        (
            "core-features-and-limits",
            "maxTextureDimension1D=8192 maxTextureDimension2D=8192 maxUniformBufferBindingSize=65536
            maxStorageBuffersInVertexStage=any maxStorageBuffersInFragmentStage=any
            maxStorageTexturesInVertexStage=any maxStorageTexturesInFragmentStage=any
            maxInterStageShaderVariables=16 maxColorAttachments=8
            maxComputeInvocationsPerWorkgroup=256 maxComputeWorkgroupSizeX=256 maxComputeWorkgroupSizeY=256",
        ),
        ("texture-formats-tier2", "texture-formats-tier1"),
        ("texture-formats-tier1", "rg11b10ufloat-renderable"),
    ],
};
