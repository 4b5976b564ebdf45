// SYNTAX TEST "source.slang" "Literals and comments"

    x = 1.5h + .5e-3f + 2. + 0xFFu + 0b10 + 7ull + 1.xxx + v2;
//      ^^^^ constant.numeric.float.slang
//             ^^^^^^ constant.numeric.float.slang
//                      ^^ constant.numeric.float.slang
//                           ^^^^^ constant.numeric.hex.slang
//                                   ^^^^ constant.numeric.binary.slang
//                                          ^^^^ constant.numeric.integer.slang
//                                                 ^ constant.numeric.integer.slang
//                                                   ^^^ variable.other.member.slang
//                                                         ^^ variable.other.slang
    printf("a\"// %d\n", '\t');
//           ^^ constant.character.escape.slang
//             ^^^^^ string.quoted.double.slang - comment.line.double-slash.slang
//                       ^^^^ string.quoted.single.slang
    s = R"end(a ")" b)end" + t;
//            ^^^^^^^ string.quoted.other.raw.slang
//                           ^ variable.other.slang - string.quoted.other.raw.slang
    s = "still being typed
    int next; /* a */ int last; // b
//  ^^^ storage.type.primitive.slang - string.quoted.double.slang
//            ^^^^^^^ comment.block.slang
//                    ^^^ storage.type.primitive.slang
//                              ^^^^ comment.line.double-slash.slang
    /** Said. */ /**/ int x; /// Said.
//  ^^^^^^^^^^^^ comment.block.documentation.slang
//                    ^^^ storage.type.primitive.slang
//                           ^^^^^^^^^ comment.line.documentation.slang
