//! From effects to the SPIR-V capabilities and extensions that the compiler declares for them.

use capabilities::vulkan::{Need, SpirvCapability, StorageClass, Version};
use capabilities::{Atom, Stage, Target};
use semantics::ir::{Ir, NodeId};
use semantics::resource::{AddressSpace, Dimension, ResourceAccess, ResourceKind, Texture, TypeClass};
use semantics::{Db, Def, Known, Shape, Ty};
use syntax::ast::Scalar;

use super::destination::destination;
use super::interface::{group_layout, is_ray_tracing};
use super::liveness::Liveness;
use super::reach::{Reach, Reached};
use super::step::{AtomicOperation, Effect, Operation, Place, ResourceDeclaration, Selection, Varying};

/// The compiler's default, where no profile names one.
const USUAL_VERSION: Version = Version(1, 5);

/// Each need with its cause; none for those of the entry point as a whole.
pub(crate) fn needs(reach: &Reach<'_>) -> Vec<(Need, Option<Reached>)> {
    let version = reach.context.provides.spirv_version().map_or(USUAL_VERSION, |(major, minor)| Version(major, minor));
    let mut emitter = Emitter { reach, db: reach.db, version, cause: None, needs: Vec::new() };
    emitter.entry_point();
    for &reached in &reach.uses {
        emitter.cause = Some(reached);
        emitter.effect(reached.found.effect, reached.found.place);
    }
    emitter.dependent_needs();
    emitter.needs
}

struct Emitter<'a> {
    reach: &'a Reach<'a>,
    db: &'a dyn Db,
    version: Version,
    cause: Option<Reached>,
    needs: Vec<(Need, Option<Reached>)>,
}

impl Emitter<'_> {
    fn capability(&mut self, name: &str) {
        self.capability_in(name, None);
    }

    fn capability_in(&mut self, name: &str, storage: Option<StorageClass>) {
        let Some(capability) = SpirvCapability::named(name) else { return };
        self.needs.push((Need::Capability(capability, storage), self.cause));
        if capability.core_version().is_none_or(|core| core > self.version) {
            let vendor = &name[name.trim_end_matches(|letter: char| letter.is_ascii_uppercase()).len()..];
            let is_of = |vendor: &str| capability.extensions().find(|it| it.split('_').nth(1) == Some(vendor));
            let extension = is_of(vendor).or_else(|| is_of("KHR")).or_else(|| capability.extensions().next());
            extension.into_iter().for_each(|extension| self.extension(extension));
        }
    }

    fn extension(&mut self, name: &str) {
        self.needs.push((Need::Extension(name.to_owned()), self.cause));
    }

    fn has(&self, name: &str) -> bool {
        let capability = SpirvCapability::named(name);
        self.needs.iter().any(|(need, _)| matches!(need, Need::Capability(it, _) if Some(*it) == capability))
    }

    fn attribute(&self, name: &str) -> bool {
        self.reach.root.item(self.db).decorations.attribute(name).is_some()
    }

    fn entry_point(&mut self) {
        let Some(stage) = self.reach.context.stage else { return };
        self.needs.push((Need::SpirvVersion(self.version), None));
        self.capability("Shader");
        match stage {
            Stage::Geometry => self.capability("Geometry"),
            Stage::Hull | Stage::Domain => self.capability("Tessellation"),
            Stage::Mesh | Stage::Amplification => self.capability("MeshShadingEXT"),
            _ if is_ray_tracing(stage) => self.capability("RayTracingKHR"),
            _ => {}
        }
        if self.attribute("QuadDerivatives") || self.attribute("RequireFullQuads") {
            self.capability("QuadControlKHR");
        }
        if self.attribute("MaximallyReconverges") {
            self.extension("SPV_KHR_maximal_reconvergence");
        }
        let required = crate::requires::requires(self.db, self.reach.root).cell(Target::Spirv, stage);
        if Atom::named("spvShader64BitIndexingEXT").zip(required).is_some_and(|(atom, atoms)| atoms.contains(atom)) {
            self.capability("Shader64BitIndexingEXT");
        }
        if self.reach.context.requests("SPV_KHR_vulkan_memory_model") {
            self.memory_model();
        }
        if self.reach.context.requests("spvBindlessTextureNV") {
            self.capability("BindlessTextureNV");
            self.capability("Int64");
        }
    }

    fn memory_model(&mut self) {
        self.capability("VulkanMemoryModel");
        self.extension("SPV_KHR_vulkan_memory_model");
    }

    /// What the compiler decides once it has seen the whole module.
    fn dependent_needs(&mut self) {
        let (has_memory_model, has_ray_query) = (self.has("VulkanMemoryModel"), self.has("RayQueryKHR"));
        for &reached in &self.reach.uses {
            self.cause = Some(reached);
            match reached.found.effect {
                Effect::Atomic(..) if has_memory_model => self.capability("VulkanMemoryModelDeviceScope"),
                Effect::Resource(resource)
                    if resource.ty.without_arrays().resource_kind() == Some(ResourceKind::AccelerationStructure)
                        && !has_ray_query =>
                {
                    self.capability("RayTracingKHR");
                }
                _ => {}
            }
        }
    }

    fn effect(&mut self, effect: Effect, place: Place) {
        match effect {
            Effect::Type(ty) => self.ty(ty),
            Effect::Stored(scalar, storage) if scalar != Scalar::Bool => {
                // The compiler declares the capability of uniform buffers for storage buffers too.
                let storage = if storage == StorageClass::StorageBuffer { StorageClass::Uniform } else { storage };
                if let Some(capability) = SpirvCapability::for_narrow_storage(scalar.bits(), storage) {
                    self.capability(capability.name());
                }
            }
            Effect::Resource(resource) => self.resource(resource),
            Effect::Atomic(operation, ty) => self.atomic(operation, ty, destination(self.db, place).storage()),
            Effect::Operation(operation) => self.operation(operation, place),
            Effect::Abort(_) => self.capability("AbortKHR"),
            Effect::Varying(varying) if varying.is_used => self.varying(varying),
            Effect::Capability(name) => self.declared_capability(&name),
            Effect::Extension(name) => self.extension(&name),
            Effect::NonUniform(ty) => self.non_uniform(ty),
            // It is put together from two words.
            Effect::Raw(Scalar::Double) => self.capability("Int64"),
            Effect::Chosen(ty, Selection::Variable)
                if ty.resource_kind().is_some_and(ResourceKind::is_storage_buffer) =>
            {
                self.capability("VariablePointersStorageBuffer");
                self.extension("SPV_KHR_variable_pointers");
            }
            _ => {}
        }
    }

    /// Inline SPIR-V gets no extension that it does not declare.
    fn declared_capability(&mut self, name: &str) {
        self.needs.extend(SpirvCapability::named(name).map(|it| (Need::Capability(it, None), self.cause)));
    }

    fn ty(&mut self, ty: Ty) {
        if let Some(scalar) = ty.as_scalar() {
            return self.capability(&format!("{}{}", if scalar.is_float() { "Float" } else { "Int" }, scalar.bits()));
        }
        match ty.class() {
            Some(TypeClass::Pointer) => match ty.as_pointer().map(|pointer| pointer.space) {
                Some(AddressSpace::Device) => {
                    self.capability("PhysicalStorageBufferAddresses");
                    self.extension("SPV_KHR_physical_storage_buffer");
                }
                Some(AddressSpace::GroupShared) => {
                    self.capability("VariablePointers");
                    self.extension("SPV_KHR_variable_pointers");
                }
                _ => {}
            },
            Some(TypeClass::RayQuery) => self.capability("RayQueryKHR"),
            Some(TypeClass::HitObject) if self.reach.context.requests("spvShaderInvocationReorderNV") => {
                self.capability("ShaderInvocationReorderNV")
            }
            Some(TypeClass::HitObject) => self.capability("ShaderInvocationReorderEXT"),
            Some(TypeClass::CooperativeVector) => {
                self.capability("CooperativeVectorNV");
                self.memory_model();
            }
            Some(TypeClass::CooperativeMatrix) => {
                self.capability("CooperativeMatrixKHR");
                self.memory_model();
                match ty.element().class() {
                    Some(TypeClass::BFloat16) => self.capability("BFloat16CooperativeMatrixKHR"),
                    Some(TypeClass::Float8) => self.capability("Float8CooperativeMatrixEXT"),
                    _ => {}
                }
            }
            Some(TypeClass::TensorAddressing) => self.capability("TensorAddressingNV"),
            Some(TypeClass::BFloat16) => self.capability("BFloat16TypeKHR"),
            Some(TypeClass::Float8) => self.capability("Float8EXT"),
            _ => {}
        }
    }

    fn resource(&mut self, declaration: ResourceDeclaration) {
        let Some(resource) = declaration.ty.without_arrays().as_resource() else { return };
        if declaration.ty.is_unsized_array() {
            self.capability("RuntimeDescriptorArray");
        }
        let may_be_fragment = self.reach.context.stage.is_none_or(|stage| stage == Stage::Fragment);
        if resource.access == ResourceAccess::RasterizerOrdered && may_be_fragment {
            self.capability("FragmentShaderPixelInterlockEXT");
        }
        if resource.kind.is_storage_buffer() {
            self.extension("SPV_KHR_storage_buffer_storage_class");
        } else if resource.kind == ResourceKind::SubpassInput {
            self.capability("InputAttachment");
            self.capability("StorageImageReadWithoutFormat");
        } else if let Some(texture) = declaration.texture() {
            self.texture(texture);
        }
    }

    fn texture(&mut self, texture: Texture) {
        let is_storage = texture.is_storage();
        match (texture.dimension, is_storage) {
            (Dimension::One, false) => self.capability("Sampled1D"),
            (Dimension::One, true) => self.capability("Image1D"),
            (Dimension::Buffer, false) => self.capability("SampledBuffer"),
            (Dimension::Buffer, true) => self.capability("ImageBuffer"),
            (Dimension::Cube, true) if texture.is_array => self.capability("ImageCubeArray"),
            (Dimension::Two, true) if texture.is_array && texture.is_multisampled => self.capability("ImageMSArray"),
            _ => {}
        }
        if texture.channels().is_some_and(|(scalar, _)| scalar.is_integer() && scalar.bits() == 64) {
            self.capability("Int64ImageEXT");
            self.capability("Int64");
        }
        if is_storage && texture.is_multisampled {
            self.capability("StorageImageMultisample");
        }
        match texture.effective_format().and_then(|format| format.in_spirv()) {
            Some(format) => {
                format.capabilities().filter(|it| it.name() != "Shader").for_each(|it| self.capability(it.name()))
            }
            None if !is_storage => {}
            None => {
                if texture.access != ResourceAccess::Write {
                    self.capability("StorageImageReadWithoutFormat");
                }
                self.capability("StorageImageWriteWithoutFormat");
            }
        }
    }

    fn non_uniform(&mut self, ty: Ty) {
        if let Some(array) = descriptor_array(ty) {
            self.capability(&format!("{array}ArrayNonUniformIndexing"));
        }
    }

    fn atomic(&mut self, operation: AtomicOperation, ty: Ty, storage: Option<StorageClass>) {
        let kind = match operation {
            AtomicOperation::Add | AtomicOperation::Subtract => Some("Add"),
            AtomicOperation::MinMax => Some("MinMax"),
            _ => None,
        };
        match (ty.element_scalar(), ty.shape().1, kind) {
            (Some(Scalar::Half), Shape::Vector(_), Some(_)) => self.capability_in("AtomicFloat16VectorNV", storage),
            (Some(scalar), Shape::Scalar, Some(kind)) if scalar.is_float() => {
                self.capability_in(&format!("AtomicFloat{}{kind}EXT", scalar.bits()), storage);
            }
            (Some(scalar), ..) if scalar.is_integer() && scalar.bits() == 64 => {
                self.capability_in("Int64Atomics", storage)
            }
            _ => {}
        }
    }

    fn operation(&mut self, operation: Operation, place: Place) {
        match operation {
            Operation::Derivatives if self.reach.context.stage == Some(Stage::Compute) => {
                let is_linear = has_linear_derivatives(self.db, self.reach.root);
                self.capability(if is_linear {
                    "ComputeDerivativeGroupLinearKHR"
                } else {
                    "ComputeDerivativeGroupQuadsKHR"
                });
            }
            Operation::QuadDerivatives => self.capability("QuadControlKHR"),
            Operation::MaximalReconvergence => self.extension("SPV_KHR_maximal_reconvergence"),
            Operation::Interlock => self.capability("FragmentShaderPixelInterlockEXT"),
            Operation::GatherOffset if has_varying_offset(self.db, place) => self.capability("ImageGatherExtended"),
            Operation::PerVertexInput => self.capability("FragmentBarycentricKHR"),
            Operation::NonUniformIndex => self.capability("ShaderNonUniform"),
            Operation::DescriptorHeap => {
                self.capability("DescriptorHeapEXT");
                self.capability("UntypedPointersKHR");
            }
            Operation::BindlessHandle => self.capability("BindlessTextureNV"),
            Operation::MatrixMap => self.capability("CooperativeMatrixPerElementOperationsNV"),
            Operation::CooperativeTraining => self.capability("CooperativeVectorTrainingNV"),
            Operation::PointerComparison => self.capability("Int64"),
            Operation::ElementPointerOffset => {
                self.capability("VariablePointersStorageBuffer");
                self.extension("SPV_KHR_variable_pointers");
            }
            Operation::SharedArgument => {
                self.capability("VariablePointers");
                self.extension("SPV_KHR_variable_pointers");
            }
            Operation::Print => self.extension("SPV_KHR_non_semantic_info"),
            Operation::Discard
                if self.version >= Version(1, 6)
                    || self.reach.context.requests("SPV_EXT_demote_to_helper_invocation") =>
            {
                self.capability("DemoteToHelperInvocation");
            }
            _ => {}
        }
    }

    fn varying(&mut self, varying: Varying) {
        let Some(name) = varying.system_value else { return };
        let stage = self.reach.context.stage;
        let capability = match name.trim_start_matches("sv_") {
            "vertexid" | "instanceid" if stage.is_none_or(|stage| stage == Stage::Vertex) && !varying.is_output => {
                "DrawParameters"
            }
            "drawindex" | "startvertexlocation" | "startinstancelocation" => "DrawParameters",
            "clipdistance" => "ClipDistance",
            "culldistance" => "CullDistance",
            "innercoverage" => "FragmentFullyCoveredEXT",
            "deviceindex" => {
                self.extension("SPV_KHR_device_group");
                "DeviceGroup"
            }
            "primitiveid" if matches!(stage, Some(Stage::Fragment | Stage::Vertex | Stage::Compute)) => "Geometry",
            "rendertargetarrayindex" if self.version >= Version(1, 4) => "ShaderLayer",
            "rendertargetarrayindex" => "Geometry",
            "sampleindex" | "vulkansampleposition" => "SampleRateShading",
            "stencilref" => "StencilExportEXT",
            "viewid" => "MultiView",
            "viewportarrayindex" => "ShaderViewportIndex",
            "barycentrics" => "FragmentBarycentricKHR",
            "fragsize" | "fraginvocationcount" => "FragmentDensityEXT",
            "shadingrate" => "FragmentShadingRateKHR",
            _ => return,
        };
        self.capability(capability);
    }
}

/// What SPIR-V's capabilities call an array of such resources.
pub(super) fn descriptor_array(ty: Ty) -> Option<&'static str> {
    use ResourceKind::*;
    let texture = ty.without_arrays().as_texture().map(|it| (it.dimension == Dimension::Buffer, it.is_storage()));
    Some(match (texture, ty.resource_kind()) {
        (Some((true, true)), _) => "StorageTexelBuffer",
        (Some((true, false)), _) => "UniformTexelBuffer",
        (Some((false, true)), _) => "StorageImage",
        (Some((false, false)), _) | (_, Some(Sampler)) => "SampledImage",
        (_, Some(StructuredBuffer | ByteAddressBuffer | StorageBlock)) => "StorageBuffer",
        (_, Some(ConstantBuffer | TextureBuffer | ParameterBlock)) => "UniformBuffer",
        (_, Some(SubpassInput)) => "InputAttachment",
        _ => return None,
    })
}

/// By the entry point's attribute, or by GLSL's `layout(…) in;`.
pub(crate) fn has_linear_derivatives(db: &dyn Db, entry_point: Def) -> bool {
    entry_point.item(db).decorations.attribute("DerivativeGroupLinear").is_some()
        || group_layout(db, entry_point.module).is_linear
}

fn operands(db: &dyn Db, place: Place) -> (&Ir, &[NodeId]) {
    let ir = place.site.def.ir(db, place.site.part);
    (ir, place.node.map_or(&[], |node| ir.operands(node)))
}

/// Whether a texture operation is given an offset, its vector of signed integers, that is not a constant.
pub(crate) fn has_varying_offset(db: &dyn Db, place: Place) -> bool {
    let (ir, operands) = operands(db, place);
    let liveness = Liveness::of(db, place.site.def, place.site.part);
    let is_offset = |node: NodeId| ir[node].ty.is(Known::Vector) && ir[node].ty.element_scalar() == Some(Scalar::Int);
    operands.iter().any(|&operand| is_offset(operand) && !liveness.is_constant(operand))
}
