//! The model of resources and binding attributes that the rules and the layouts read.

use semantics::Scope;
use semantics::binding::{Register, Storage, VulkanBinding};
use semantics::fixture::Fixture;
use semantics::resource::{DataLayout, Norm, RegisterClass, ResourceAccess, ResourceKind, SamplerKind};

use crate::support::def;

fn scope(fixture: &Fixture) -> Scope<'_> {
    Scope::of_module(&fixture.db, fixture.module())
}

#[test]
fn each_resource_has_its_kind_access_and_register_class() {
    use RegisterClass::*;
    use ResourceAccess::*;
    use ResourceKind::*;
    let expected = [
        ("Texture2DArray<uint>", Texture, Read, T),
        ("WTexture3D<float>", Texture, Write, U),
        ("RWBuffer<int>", Texture, ReadWrite, U),
        ("SamplerComparisonState", Sampler, Read, S),
        ("SubpassInput<float4>", SubpassInput, Read, T),
        ("RaytracingAccelerationStructure", AccelerationStructure, Read, T),
        ("ConstantBuffer<float4>", ConstantBuffer, Read, B),
        ("TextureBuffer<float4>", TextureBuffer, Read, T),
        ("ParameterBlock<float4>", ParameterBlock, Read, Space),
        ("StructuredBuffer<int>", StructuredBuffer, Read, T),
        ("ConsumeStructuredBuffer<int>", StructuredBuffer, Consume, U),
        ("RasterizerOrderedByteAddressBuffer", ByteAddressBuffer, RasterizerOrdered, U),
    ];
    for (ty, kind, access, class) in expected {
        let fixture = Fixture::new(&format!("{ty} it[2];"));
        let resource = scope(&fixture).declared_resource(def(&fixture, "it")).unwrap();
        assert_eq!((resource.kind, resource.access, resource.register_class()), (kind, access, class), "{ty}");
    }
}

#[test]
fn a_declaration_adds_to_its_type() {
    let fixture = Fixture::new(
        r#"struct P { float x; };
        [[vk::push_constant]] P plain;
        [[vk::push_constant]] ConstantBuffer<P> wrapped;
        ConstantBuffer<P, Std430DataLayout> chosen;
        tbuffer Block { float member; }
        Sampler2DShadow shadow;
        [format("rgba8snorm")] RWTexture2D<snorm float4> image;"#,
    );
    let scope = scope(&fixture);
    let resource = |name| scope.declared_resource(def(&fixture, name)).unwrap();
    assert_eq!(resource("plain"), resource("wrapped"));
    assert_eq!(resource("plain").layout, DataLayout::DefaultPushConstant);
    assert_eq!(resource("chosen").layout, DataLayout::Std430);
    assert_eq!(resource("Block").kind, ResourceKind::TextureBuffer);
    assert_eq!(resource("shadow").sampler, Some(SamplerKind::Comparison));
    assert_eq!(scope.storage(def(&fixture, "member")), Storage::BlockMember(def(&fixture, "Block")));

    let image = def(&fixture, "image");
    let texture = scope.bindings(image).texture(scope.type_of(scope.identity(image))).unwrap();
    assert_eq!((texture.format.unwrap().name(), texture.norm), ("rgba8_snorm", Some(Norm::Signed)));
}

#[test]
fn every_spelling_of_a_binding_reads_alike() {
    let fixture = Fixture::new(
        "enum Slots { First = 2 };
        extern static const int late;
        [[vk::binding(Slots.First + 1, 4)]] Texture2D bracket : register(t7, space2);
        layout(set = 4, binding = 3) Texture2D glsl;
        [[vk::binding(late)]] Texture2D unknown;
        cbuffer Block { float packed : packoffset(c2.z); }
        struct Vertex { float2 uv : TexCoord12; };",
    );
    let bindings = |name| scope(&fixture).bindings(def(&fixture, name));
    let expected = VulkanBinding { index: Some(3), set: Some(4) };
    assert_eq!(bindings("bracket").vulkan().unwrap().value, expected);
    assert_eq!(bindings("glsl").vulkan().unwrap().value, expected);
    assert_eq!(bindings("unknown").vulkan().unwrap().value, VulkanBinding { index: None, set: Some(0) });
    let register = Register { class: RegisterClass::T, index: 7, space: 2 };
    assert_eq!(bindings("bracket").registers().next().unwrap().value, register);
    assert!(bindings("bracket").semantic().is_none());
    assert_eq!(bindings("packed").pack_offset().unwrap().value, Some(40));
    let semantic = bindings("uv").semantic().unwrap().value;
    assert_eq!((semantic.name.as_str(), semantic.index), ("TexCoord", 12));
}
