// SYNTAX TEST "source.slang" "The preprocessor"

    #include <lib/a.h> // why
//  ^^^^^^^^ keyword.control.directive.slang
//           ^^^^^^^^^ string.quoted.other.include.slang
//                     ^^^^^^ comment.line.double-slash.slang
    #if defined(FAST) && LEVEL > 2
//      ^^^^^^^ keyword.control.directive.slang
//              ^^^^ entity.name.function.preprocessor.slang
//                               ^ constant.numeric.integer.slang
    #  error it isn't "done
//  ^^^^^^^^ keyword.control.directive.slang
//           ^^^^^^^^ string.unquoted.message.slang
    #define JOIN(a, b) \
//          ^^^^ entity.name.function.preprocessor.slang
        float a##b
//      ^^^^^ meta.preprocessor.slang storage.type.primitive.slang
//             ^^ keyword.operator.preprocessor.slang
    float after;
//  ^^^^^ storage.type.primitive.slang - meta.preprocessor.slang
