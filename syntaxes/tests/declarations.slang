// SYNTAX TEST "source.slang" "Declarations"

    import lib.color;
//  ^^^^^^ keyword.control.import.slang
//         ^^^^^^^^^ entity.name.namespace.slang
    __include "parts/a.slang";
//  ^^^^^^^^^ keyword.control.import.slang
//            ^^^^^^^^^^^^^^^ string.quoted.double.slang
    namespace post.bloom {}
//            ^^^^^^^^^^ entity.name.namespace.slang
    public struct Lamp<T> : ILight where T : IFloat
//  ^^^^^^ storage.modifier.slang
//         ^^^^^^ storage.type.slang
//                ^^^^ entity.name.type.slang
//                                 ^^^^^ keyword.other.slang
    enum class Mode { Off }
//  ^^^^^^^^^^ storage.type.slang
//             ^^^^ entity.name.type.slang
    property power : float { get { return this.watts; } set; }
//  ^^^^^^^^ storage.type.slang
//                           ^^^ storage.type.accessor.slang
//                                        ^^^^ variable.language.this.slang
//                                             ^^^^^ variable.other.member.slang
//                                                      ^^^ storage.type.accessor.slang
    func shade(n : float3x3) -> uint16_t4;
//       ^^^^^ entity.name.function.slang
//                 ^^^^^^^^ storage.type.primitive.slang
//                              ^^^^^^^^^ storage.type.primitive.slang
    Lamp<half> größe = make<half>(COUNT);
//  ^^^^ entity.name.type.slang
//             ^^^^^ variable.other.slang
//                     ^^^^ entity.name.function.slang
//                                ^^^^^ variable.other.constant.slang
    RWTexture2DArray<float4> image : register(u0);
//  ^^^^^^^^^^^^^^^^ support.type.slang
//                                   ^^^^^^^^ storage.modifier.layout.slang
    float4 paint(sample float2 uv : TEXCOORD0) : SV_Target
//               ^^^^^^ storage.modifier.slang
//                                  ^^^^^^^^^ support.variable.semantic.slang
//                                               ^^^^^^^^^ support.variable.semantic.slang

    // Most keywords are also valid names.
    let sample = module + point.line + set(vector);
//      ^^^^^^ variable.other.slang
//               ^^^^^^ variable.other.slang
//                        ^^^^^ variable.other.slang
//                              ^^^^ variable.other.member.slang
//                                     ^^^ entity.name.function.slang
//                                         ^^^^^^ variable.other.slang
