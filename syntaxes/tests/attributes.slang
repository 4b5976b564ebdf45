// SYNTAX TEST "source.slang" "Attributes, switches and inline SPIR-V"

    [shader("compute")] [numthreads(8, SIZE, 1)] void run();
//   ^^^^^^ entity.other.attribute-name.slang
//          ^^^^^^^^^ string.quoted.double.slang
//                       ^^^^^^^^^^ entity.other.attribute-name.slang
//                                     ^^^^ variable.other.constant.slang
//                                                    ^^^ entity.name.function.slang - meta.attribute.slang
    [[vk::binding(0, 1)]] Texture2D albedo;
//    ^^^^^^^^^^^ entity.other.attribute-name.slang
//                        ^^^^^^^^^ support.type.slang - meta.attribute.slang
    [require(spirv, spvGroupNonUniform), ForceInline]
//                  ^^^^^^^^^^^^^^^^^^ support.constant.capability.slang
//                                       ^^^^^^^^^^^ entity.other.attribute-name.slang
    void f([vk::location(0)] int a) { [unroll] for (;;) grid[row][column] = 0; }
//          ^^^^^^^^^^^^ entity.other.attribute-name.slang
//                                     ^^^^^^ entity.other.attribute-name.slang
//                                                           ^^^ variable.other.slang - meta.attribute.slang
//                                                                ^^^^^^ variable.other.slang - meta.attribute.slang
    __target_switch { case hlsl: discard; }
//  ^^^^^^^^^^^^^^^ keyword.control.slang
//                               ^^^^^^^ keyword.control.slang
    return spirv_asm {
//         ^^^^^^^^^ keyword.other.assembly.slang
        result:$$float = OpFAdd $a %sum
//      ^^^^^^ variable.language.slang
//             ^^^^^^^ entity.name.type.slang
//                       ^^^^^^ support.function.instruction.slang
//                                 ^^^^ variable.other.slang
    }; int after;
//     ^^^ storage.type.primitive.slang - meta.assembly.slang

    // An attribute that is still being typed ends with the statement.
    [numthreads(8, ; int after;
//                   ^^^ storage.type.primitive.slang - meta.attribute.slang
