use syntax::{Example, declare_codes};

declare_codes! {
    /// These need a target. `slang-analyzer layout` prints the bindings and offsets that they speak of.
    subject "layouts", "Bindings and layout";

    /// Two resources that one entry point uses are bound in the same place, so WebGPU, DXC or Metal refuses it.
    ///
    /// WGSL has two traps. A `Sampler2D` takes two bindings there, its own and the next: leave a gap after it, or
    /// declare a texture and a sampler. And `register(t0)` and `register(u0)` are both binding 0: add
    /// `[[vk::binding]]`, or move the classes apart with `-fvk-t-shift` and its kin.
    ///
    /// Vulkan lets variables share a binding, so SPIR-V and GLSL get only the compiler's warning, E39001.
    BINDING_CLASH = Rule("binding-clash"), Error, Example::new(r#"
        [[vk::binding(0)]] Sampler2D albedo;
        [[vk::binding(1)]] Sampler2D glow;

        [shader("fragment")]
        float4 shade(float2 uv : UV) : SV_Target { return albedo.Sample(uv) + glow.Sample(uv); }
    "#).flags("-target wgsl");

    /// Data that the host writes lies at other offsets, strides or vertex locations on two of the chosen targets, so one
    /// copy of the struct in the host cannot serve both. It is reported once for each struct, at the first field that
    /// moves.
    ///
    /// Its fixes pad or reorder the struct, and the host's copy must follow. None is offered where the program fills
    /// the struct by position, or where the elements of an array or the columns of a matrix differ: use `float4`
    /// elements and four rows there. For vertex inputs the fix numbers the semantics, which is what WGSL follows.
    ///
    /// `groupshared` memory is not compared, nor a field named like `_pad0`, nor a target that takes none of the entry
    /// points. If your host reads every offset from reflection, turn the rule off.
    LAYOUT_DIFFERS = Rule("layout-differs"), Warning, Example::new(r#"
        struct Camera { float time; float3 eye; };
        ConstantBuffer<Camera> camera;
    "#).flags("-target spirv -target hlsl");

    /// A struct in a `.h` or `.hpp` file, or in a file that tests `__cplusplus`, lies otherwise in a buffer than C++
    /// lays it out. The host then writes each field from there on to the wrong place.
    ///
    /// The host's vectors and matrices are taken to be plain arrays of scalars, as GLM's and DirectXMath's `XMFLOAT3`
    /// are, and its `bool` to have one byte. A struct is passed over if a test of `__cplusplus` hides it or one of its
    /// fields, or if its file uses `alignas` or `#pragma pack`.
    HOST_LAYOUT_MISMATCH = Rule("host-layout-mismatch"), Warning, Example::new(r#"
        #include "shared.h"
        StructuredBuffer<Particle> particles;
        //- shared.h
        struct Particle { float3 position; float3 velocity; };
    "#).flags("-target spirv");

    /// The module has one vertex shader and one fragment shader, and an input of the second is not an output of the
    /// first, or is one of another type.
    ///
    /// Direct3D and Metal match them by semantic. Vulkan and WebGPU match them by location, which follows the order of
    /// declaration on Vulkan, and the digits that end the semantics on WebGPU. So a shader that takes only some of the
    /// outputs, or takes them in another order, may get the wrong ones. Use one struct on both sides.
    STAGE_MISMATCH = Rule("stage-mismatch"), Warning, Example::new(r#"
        struct Corner { float4 position : SV_Position; float4 tint : COLOR; float2 uv : UV; };

        [shader("vertex")]
        Corner place(float4 position : POSITION) { return { position, float4(1), position.xy }; }

        [shader("fragment")]
        float4 shade(float2 uv : UV) : SV_Target { return uv.xyxy; }
    "#).flags("-target spirv");

    /// A binding or a location stands on plain data, which has neither. Put the data in a `ConstantBuffer`.
    BOUND_UNIFORM = Compiler(31104), Warning, Example::new(r#"
        [[vk::location(1)]] uniform float4 tint;
    "#).flags("-target spirv");

    /// One parameter has two registers of the same class.
    CONFLICTING_BINDINGS = Compiler(39000), Error, Example::new(r#"
        Texture2D albedo : register(t0) : register(t1);
    "#).flags("-target hlsl");

    /// Two parameters ask for the same binding. An array takes a register for each element. Outside Direct3D, registers
    /// of different classes with the same number overlap too. If the aliasing is meant, put
    /// `[allow("overlappingBindings")]` on both.
    BINDINGS_OVERLAP = Compiler(39001), Warning, Example::new(r#"
        [[vk::binding(0)]] RWStructuredBuffer<float> floats;
        [[vk::binding(0)]] RWStructuredBuffer<uint> words;
    "#).flags("-target spirv");

    /// A register is a letter and a number.
    REGISTER_WITHOUT_INDEX = Compiler(39008), Error, Example::new(r#"
        Texture2D albedo : register(t);
    "#).flags("-target hlsl");

    /// The second argument of `register` is a space, such as `space1`.
    EXPECTED_SPACE = Compiler(39009), Error, Example::new(r#"
        Texture2D albedo : register(t0, set1);
    "#).flags("-target hlsl");

    /// A register's space needs its number.
    SPACE_WITHOUT_INDEX = Compiler(39010), Error, Example::new(r#"
        Texture2D albedo : register(t0, space);
    "#).flags("-target hlsl");

    /// A combined sampler has two registers on Direct3D and one binding on Vulkan, so the compiler derives none from
    /// the other. It gets the next free binding of set 0, whatever its registers say. Add `[[vk::binding]]`.
    REGISTER_ON_COMBINED_SAMPLER = Compiler(39013), Warning, Example::new(r#"
        Sampler2D albedo : register(t1, space2) : register(s1, space2);
    "#).flags("-target spirv");

    /// `register(space1)` gives a parameter block its space, and takes no second argument.
    SPACE_AFTER_SPACE = Compiler(39014), Error, Example::new(r#"
        struct Material { Texture2D albedo; };
        ParameterBlock<Material> material : register(space1, space2);
    "#).flags("-target hlsl");

    /// A parameter block takes a whole set, so its attribute is `[[vk::binding(0, SET)]]`.
    WHOLE_SET_BINDING = Compiler(39015), Error, Example::new(r#"
        struct Material { Texture2D albedo; };
        [[vk::binding(2, 1)]] ParameterBlock<Material> material;
    "#).flags("-target spirv");

    /// A ray generation or intersection shader has no payload, so it has nothing to write to a parameter.
    STAGE_TAKES_NO_OUTPUT = Compiler(39017), Error, Example::new(r#"
        [shader("raygeneration")]
        void launch(out float4 colour : COLOR) { colour = 0; }
    "#).flags("-target spirv");

    /// Only hit shaders take an `in` parameter, their hit attributes. The payload of a miss or callable shader is
    /// `inout`, and what the host sets is `uniform`.
    STAGE_TAKES_NO_INPUT = Compiler(39018), Error, Example::new(r#"
        struct Payload { float4 colour; };

        [shader("miss")]
        void sky(Payload payload) {}
    "#).flags("-target spirv");

    /// A global that is not `static` is a shader parameter: the host sets it, and the shader cannot write it. Write
    /// `uniform` to say that this is meant.
    IMPLICIT_GLOBAL_PARAMETER = Compiler(39019), Warning, Example::new(r#"
        float exposure;
    "#).flags("-target spirv");

    /// Only what passes between stages has a location. A resource takes `[[vk::binding]]`.
    LOCATION_ON_RESOURCE = Compiler(39021), Error, Example::new(r#"
        [[vk::location(1)]] Texture2D albedo;
    "#).flags("-target spirv");

    /// `[[vk::index]]` chooses a source of dual-source blending at a location, so it needs that location.
    INDEX_WITHOUT_LOCATION = Compiler(39022), Warning, Example::new(r#"
        struct Blend { [[vk::index(1)]] float4 colour : SV_Target; };

        [shader("fragment")]
        Blend shade() { return { float4(1) }; }
    "#).flags("-target spirv");

    /// In a struct that passes between stages, either every field has a `[[vk::location]]` or none has. System values
    /// need none.
    MIXED_LOCATIONS = Compiler(39023), Error, Example::new(r#"
        struct Corner { [[vk::location(3)]] float4 tint : COLOR; float2 uv : UV; };

        [shader("fragment")]
        float4 shade(Corner corner) : SV_Target { return corner.tint; }
    "#).flags("-target spirv");

    /// A class has no layout in memory, so the host cannot give a shader one. Make it a `struct`.
    CLASS_IN_PARAMETER = Compiler(39031), Error, Example::new(r#"
        class Light { float4 colour; }
        uniform Light light;

        [shader("fragment")]
        float4 shade() : SV_Target { return 1; }
    "#).flags("-target spirv");

    /// What passes between stages cannot hold a texture, a sampler, a constant buffer or a value of an interface.
    RESOURCE_IN_VARYING = Compiler(39028), Error, Example::new(r#"
        struct Surface { float2 uv : UV; Texture2D albedo; };

        [shader("fragment")]
        float4 shade(Surface surface) : SV_Target { return surface.uv.xyxy; }
    "#).flags("-target spirv");

    /// A `-fvk-*-shift` flag has moved a parameter to a binding that the compiler gave to another, whose class of
    /// registers is not shifted. Choose shifts that keep the classes apart.
    SHIFTED_BINDING_CONFLICT = Compiler(39025), Error, Example::new(r#"
        RWStructuredBuffer<float> heights;
        RWStructuredBuffer<float> slopes;
        Texture2D albedo : register(t0);
    "#).flags("-target spirv -fvk-t-shift 1 all");

    /// Outside Direct3D the compiler takes `register(t3, space1)` for set 1, binding 3, and drops the letter, so `t3`
    /// meets `u3`. Add `[[vk::binding]]`, or move the classes apart with `-fvk-t-shift` and its kin.
    REGISTER_WITHOUT_BINDING = Compiler(39029), Warning, Example::new(r#"
        Texture2D albedo : register(t3);
    "#).flags("-target spirv");

    /// Plain data among the globals goes into one buffer that the compiler makes and binds, so its own binding does
    /// nothing. Put it in a `ConstantBuffer`.
    BINDING_IGNORED_ON_UNIFORM = Compiler(39071), Warning, Example::new(r#"
        [[vk::binding(3)]] uniform float4 tint;
    "#).flags("-target spirv");
}
