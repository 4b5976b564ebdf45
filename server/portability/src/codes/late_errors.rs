use syntax::declare_codes;

declare_codes! {
    /// The compiler finds these only when it generates code for a target.
    subject "late-errors", "Errors in code generation";

    /// A local variable has an address only on cpp and cuda. Elsewhere, pass it as `inout`, or keep the data in a
    /// buffer.
    ADDRESS_OF_LOCAL = Compiler(31160), Error;

    /// WGSL has vectors of 32-bit integers only.
    INTEGER_VECTOR_WIDTH = Compiler(38203), Error;

    /// A structured buffer holds plain data, so its elements cannot hold a resource. Hold an index into an array of
    /// resources, or a `DescriptorHandle`.
    RESOURCE_IN_BUFFER = Compiler(38204), Error;

    /// The compiler has no translation of this system value for Metal or WGSL.
    UNTRANSLATED_SYSTEM_VALUE = Compiler(40006), Error;

    /// On spirv, glsl and wgsl, a function with a result must return a value on every path.
    MISSING_RETURN_ON_TARGET = Compiler(41009), Error;

    /// A `__target_switch` has cases for the target, but each needs a capability that the build does not request.
    /// Request one with `-capability`, or add a plain case or a `default`.
    NO_REQUESTED_CASE = Compiler(41011), Error;

    /// A `static_assert` fails, now that its generic arguments and its target are known.
    FAILED_ASSERTION = Compiler(41400), Error;

    /// An atomic operation works on memory that threads share: a buffer, a texture or `groupshared`. On a variable of
    /// one thread, use a plain operation.
    ATOMIC_ON_PRIVATE = Compiler(41403), Error;

    /// The entry point reaches a function that is declared, but has no body in any module of the program.
    MISSING_BODY = Compiler(45001), Error;

    /// In HLSL, a mesh shader makes lines or triangles, and not points.
    MESH_OF_POINTS = Compiler(50060), Error;

    /// A function calls itself, directly or through others, and the target has no stack for that. Use a loop, with an
    /// array as its stack if need be.
    RECURSION = Compiler(55201), Error;

    /// Metal or WGSL has no such system value. For wgsl, `SV_Target` on an `out` parameter is reported under this code
    /// too: return the colour.
    SYSTEM_VALUE_NOT_ON_TARGET = Compiler(55202), Error;

    /// For wgsl, depth and coverage cannot be `out` parameters. Return them, in a struct with the other outputs.
    SYSTEM_VALUE_AS_OUT_PARAMETER = Compiler(55203), Error;

    /// The target has no such atomic or texture operation for this type. Many have a [fallback](fallbacks.md), which
    /// `check --fix` or the editor writes for you.
    OPERATION_NOT_ON_TARGET = Compiler(55204), Error;

    /// Only Vulkan and Metal let a specialisation constant set the size of a group. Elsewhere, use a macro or a
    /// link-time constant.
    SPECIALISED_GROUP_SIZE = Compiler(55205), Error;

    /// On cpp, a function that takes a `String` must be inlined. Mark it `[ForceInline]`.
    STRING_PARAMETER = Compiler(55213), Error;

    /// On spirv, glsl and wgsl, a variable cannot hold one texture or sampler on one path and another on the next. Use
    /// each in its own branch, or index an array of them.
    RESOURCE_CHOSEN_AT_RUN_TIME = Compiler(56004), Error;

    /// Metal and WGSL cannot divide by a matrix. Divide row by row.
    MATRIX_DIVISION = Compiler(56102), Error;

    /// Metal sets each vertex and primitive of a mesh in one call. Build the value in a variable, and assign it as a
    /// whole.
    PARTIAL_MESH_OUTPUT = Compiler(56104), Error;

    /// WGSL has no arrays of buffers. Declare each by itself, or join them in one buffer with offsets.
    ARRAY_OF_BUFFERS = Compiler(56105), Error;
}
