use syntax::declare_codes;

declare_codes! {
    subject "expressions", "Expressions and calls";

    /// In a `spirv_asm` block, each id is defined by one instruction only.
    ASSEMBLY_ID_REDEFINED = Compiler(29113), Error;

    /// No instruction of this `spirv_asm` block defines the id. A Slang variable is named with `$`, not `%`.
    ASSEMBLY_ID_UNDEFINED = Compiler(29114), Error;

    /// An integer is divided by a constant zero, which has no result.
    DIVISION_BY_ZERO = Compiler(30002), Error;

    /// The left side cannot be assigned to. It may be a constant, a shader parameter, a read-only resource or a
    /// temporary value. A method can change its object's fields only if it is `[mutating]`.
    NOT_ASSIGNABLE = Compiler(30011), Error;

    /// Only arrays, vectors, matrices, pointers and types with a `__subscript` can be indexed.
    NOT_INDEXABLE = Compiler(30013), Error;

    /// The value is not a function. A variable may be hiding a function of the same name, or an operator may be
    /// missing.
    NOT_CALLABLE = Compiler(30016), Error;

    /// An `out` or `inout` parameter writes to its argument, so that must be something that can be assigned, and of a
    /// type that can take the result.
    ARGUMENT_NOT_ASSIGNABLE = Compiler(30047), Error;

    /// The argument has a memory qualifier, such as `readonly`, that the parameter lacks, so the function could break
    /// it. Give the parameter the same qualifier.
    ARGUMENT_DROPS_QUALIFIER = Compiler(30048), Error;

    /// A `[mutating]` method changes its object, so the object must be something that can be assigned. Copy it to a
    /// variable, or make the calling method `[mutating]` too.
    MUTATING_CALL_ON_CONSTANT = Compiler(30050), Error;

    /// One variable is passed to two parameters, and the call writes to at least one. The result depends on the order
    /// in which they are copied back. Pass a copy.
    ALIASED_ARGUMENTS = Compiler(30051), Warning;

    /// With a vector as its condition, `?:` evaluates both sides, and a differentiable function does not allow it. Use
    /// `select`.
    VECTOR_CONDITION_IN_DERIVATIVE = Compiler(30055), Error;

    /// With a vector as its condition, `?:` evaluates both sides. That form is deprecated: use `select`.
    VECTOR_CONDITION_DEPRECATED = Compiler(30056), Warning;

    /// `new` makes an instance of a class. A struct is made by calling its type, as in `Light()`.
    NEW_WITHOUT_CLASS = Compiler(30065), Error;

    /// A `[mutating]` method is called on an `in` parameter, whose type cannot be copied. Make the parameter `inout`.
    MUTATES_UNCOPYABLE_PARAMETER = Compiler(30067), Error;

    /// A parameter is a copy of its argument, so the caller does not see what a `[mutating]` method does to it. Make it
    /// `inout`, or copy it to a variable to show that this is meant.
    MUTATES_PARAMETER_COPY = Compiler(30068), Warning;

    /// The function may write any type that conforms to the interface, and a variable of one concrete type cannot hold
    /// them all. Pass a variable of the interface's type, or make the function generic.
    CONCRETE_OUT_ARGUMENT = Compiler(30077), Error;

    /// `&` takes the address of something that can be assigned. A constant or a temporary value has none.
    NO_ADDRESS = Compiler(30079), Error;

    /// `countof` counts the elements of an array, a tuple or a pack. For a size in bytes, use `sizeof`.
    NOT_COUNTABLE = Compiler(30083), Error;

    /// `__floatAsInt` gives the bits of a `half`, a `float` or a `double`, and takes no other type.
    FLOAT_AS_INT_TYPE = Compiler(30084), Error;

    /// `__floatAsInt` works at compile time, so it needs a constant. At run time, use `asint`.
    FLOAT_AS_INT_NOT_CONSTANT = Compiler(30085), Error;

    /// `->` reaches a member through a pointer. On any other value, use `.`.
    ARROW_WITHOUT_POINTER = Compiler(30101), Error;

    /// The memory is `writeonly`, so it cannot be read. Remove the qualifier, or keep the value in a variable.
    READ_OF_WRITEONLY = Compiler(30119), Error;

    /// `GetAttributeAtVertex` reads an input as one vertex wrote it, so that input must be `nointerpolation`.
    NOT_PER_VERTEX = Compiler(39027), Error;

    /// A `constexpr` parameter, such as a texel offset, needs its value at compile time, but this operation is done at
    /// run time. Add a varying offset to the coordinates.
    CONSTEXPR_OPERATION = Compiler(40012), Error;

    /// A `constexpr` parameter, such as a texel offset, needs its value at compile time. To pass on a parameter, mark
    /// it `constexpr` too.
    CONSTEXPR_ARGUMENT = Compiler(40013), Error;

    /// The comma operator drops its left side, so `(1, 2)` is just 2. The name of a vector type may be missing.
    COMMA_OPERATOR = Compiler(41024), Warning;

    /// The shift is by at least as many bits as the value has, and targets differ on what that gives. Convert the value
    /// to a wider type first.
    SHIFT_BEYOND_WIDTH = Compiler(41030), Warning;
}
