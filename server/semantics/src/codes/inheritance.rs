use syntax::declare_codes;

declare_codes! {
    subject "inheritance", "Inheritance and extensions";

    /// An interface can inherit only from interfaces.
    INVALID_INTERFACE_BASE = Compiler(30810), Error;

    /// The bases of a struct are interfaces. Before Slang 2026, the first could be a struct: make that a field.
    INVALID_STRUCT_BASE = Compiler(30811), Error;

    /// What follows the `:` of an enum is an integer type, and then interfaces.
    INVALID_ENUM_BASE = Compiler(30812), Error;

    /// An extension can make a type conform to interfaces, but cannot give it a base type.
    INVALID_EXTENSION_BASE = Compiler(30813), Error;

    /// The bases of a class are one class at most, and interfaces.
    INVALID_CLASS_BASE = Compiler(30814), Error;

    /// Inheritance between structs is deprecated, and Slang 2026 rejects it. Make the base a field, and share behaviour
    /// through an interface.
    STRUCT_INHERITANCE = Compiler(30816), Warning;

    /// A struct has one base struct at most, and it comes before the interfaces.
    STRUCT_BASE_NOT_FIRST = Compiler(30820), Error;

    /// The integer type of an enum comes before its interfaces.
    ENUM_BASE_NOT_FIRST = Compiler(30821), Error;

    /// A class has one base class at most, and it comes before the interfaces.
    CLASS_BASE_NOT_FIRST = Compiler(30822), Error;

    /// The interface is `[sealed]`, so only the types of its own module can conform to it.
    SEALED_BASE = Compiler(30830), Error;

    /// A struct or class of another module can be a base only if it is marked `[open]`.
    BASE_NOT_OPEN = Compiler(30831), Error;

    /// An extension applies to a named type, or to a generic parameter that has a constraint.
    NOT_EXTENSIBLE = Compiler(30850), Error;

    /// A constructor with no parameters says how every value of a type starts, so it must be in the type itself.
    DEFAULT_CONSTRUCTOR_IN_EXTENSION = Compiler(30851), Error;

    /// An interface cannot be extended. To add to every type that conforms, write `extension<T : IShape> T`.
    EXTENSION_OF_INTERFACE = Compiler(30852), Error;

    /// An `extern` field in an extension refers to a field of the type itself, and the type has none of this name.
    EXTERN_MISMATCH = Compiler(31143), Error;

    /// The values of an enum are integers, so its base must be an integer type.
    ENUM_TAG_NOT_INTEGER = Compiler(32000), Error;
}
