use syntax::declare_codes;

declare_codes! {
    subject "types", "Types and conversions";

    /// `void` has no values, so no variable, field or parameter can have that type.
    VOID_VARIABLE = Compiler(30009), Error;

    /// The value's type is not the one that is needed, and does not convert to it by itself. Unlike HLSL, Slang does
    /// not cut a vector short: use a swizzle, a constructor or a cast.
    TYPE_MISMATCH = Compiler(30019), Error;

    /// The length of an array cannot be negative.
    NEGATIVE_ARRAY_LENGTH = Compiler(30025), Error;

    /// An array with no length runs to the end of its buffer, so it must be the last field. So must a struct that ends
    /// in one.
    UNSIZED_FIELD_NOT_LAST = Compiler(30070), Error;

    /// A local or static variable needs a size. Give the array a length, or an initialiser from which to take it.
    UNSIZED_VARIABLE = Compiler(30071), Error;

    /// A value whose size is not known cannot be passed. Pass a pointer to it, or the buffer that holds it.
    UNSIZED_PARAMETER = Compiler(30072), Error;

    /// A value is converted without a cast to a type that may not hold it, as from `float` to `int`. Write the cast if
    /// that is meant.
    LOSSY_CONVERSION = Compiler(30081), Warning;

    /// The second argument of `sizeof` or `alignof` is a data layout, such as `Std430DataLayout` or `ScalarDataLayout`.
    NOT_A_DATA_LAYOUT = Compiler(30086), Error;

    /// `sizeof` and `alignof` measure a type or a value. A function has no size; a call may be missing.
    SIZE_OF_FUNCTION = Compiler(30099), Error;

    /// `is` and `as` find out what a value of an interface type really is. A value of a struct type is never anything
    /// more than that.
    CAST_FROM_CONCRETE_TYPE = Compiler(30300), Error;

    /// `is` tests for a concrete type. It tests for an interface only where the generic has the constraint
    /// `where optional T : I`.
    IS_WITH_INTERFACE = Compiler(30301), Error;

    /// `as` gives a concrete type. A value that conforms to an interface converts to it with no cast.
    AS_WITH_INTERFACE = Compiler(30302), Error;

    /// The two types are unrelated, so the test can never succeed.
    UNRELATED_TYPE_TEST = Compiler(30304), Error;

    /// A value of a class is a reference already, and nothing can point to it. Use `NativeRef`.
    POINTER_TO_CLASS = Compiler(30400), Error;

    /// A struct cannot hold a structured buffer of itself. Keep the nodes in one buffer, and link them by index or by
    /// pointer.
    RECURSIVE_BUFFER_ELEMENT = Compiler(38205), Error;

    /// A type has more parts than the limit that the message names. The usual cause is a generic that uses itself with
    /// ever larger arguments.
    TYPE_SIZE_LIMIT = Compiler(39997), Error;

    /// A constant of a generic type depends on the same constant with other arguments, and so on without end. Compute
    /// it with a loop.
    ENDLESS_CONSTANT = Compiler(39998), Error;

    /// Working out this type needs the type itself, as with two aliases that name each other.
    CIRCULAR_TYPE = Compiler(40002), Error;

    /// The constant does not fit in the type that it is converted to, so it wraps around. Use a wider type, or a cast
    /// if that is meant.
    CONSTANT_DOES_NOT_FIT = Compiler(40016), Warning;

    /// A struct that holds itself, directly or through others, would have no end. Hold a pointer or an index.
    TYPE_CONTAINS_ITSELF = Compiler(41001), Error;
}
