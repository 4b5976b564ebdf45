use syntax::{Example, declare_codes};

declare_codes! {
    subject "inheritance", "Inheritance and extensions";

    /// An interface can inherit only from interfaces.
    INVALID_INTERFACE_BASE = Compiler(30810), Error, Example::new(r"
        struct Shape {}
        interface IRound : Shape {}
    ");

    /// The bases of a struct are interfaces. Before Slang 2026, the first could be a struct: make that a field.
    INVALID_STRUCT_BASE = Compiler(30811), Error, Example::new(r"
        struct Shape {}
        struct Circle : Shape {}
    ").flags("-std 2026");

    /// What follows the `:` of an enum is an integer type, and then interfaces.
    INVALID_ENUM_BASE = Compiler(30812), Error, Example::new(r"
        enum Mode { Off }
        enum Filter : Mode { Point }
    ");

    /// An extension can make a type conform to interfaces, but cannot give it a base type.
    INVALID_EXTENSION_BASE = Compiler(30813), Error, Example::new(r"
        struct Shape {}
        struct Circle {}
        extension Circle : Shape {}
    ");

    /// The bases of a class are one class at most, and interfaces.
    INVALID_CLASS_BASE = Compiler(30814), Error, Example::new(r"
        struct Shape {}
        class Circle : Shape {}
    ");

    /// Inheritance between structs is deprecated, and Slang 2026 rejects it. Make the base a field, and share behaviour
    /// through an interface.
    STRUCT_INHERITANCE = Compiler(30816), Warning, Example::new(r"
        struct Shape {}
        struct Circle : Shape {}
    ");

    /// A struct has one base struct at most, and it comes before the interfaces.
    STRUCT_BASE_NOT_FIRST = Compiler(30820), Error, Example::new(r"
        interface IRound {}
        struct Shape {}
        struct Circle : IRound, Shape {}
    ");

    /// The integer type of an enum comes before its interfaces.
    ENUM_BASE_NOT_FIRST = Compiler(30821), Error, Example::new(r"
        interface INamed {}
        enum Mode : INamed, uint { Off }
    ");

    /// A class has one base class at most, and it comes before the interfaces.
    CLASS_BASE_NOT_FIRST = Compiler(30822), Error, Example::new(r"
        interface IRound {}
        class Shape {}
        class Circle : IRound, Shape {}
    ");

    /// The interface is `[sealed]`, so only the types of its own module can conform to it.
    SEALED_BASE = Compiler(30830), Error, Example::new(r"
        import shapes;
        struct Circle : IShape {}
        //- shapes.slang
        [sealed] interface IShape {}
    ");

    /// A struct or class of another module can be a base only if it is marked `[open]`.
    BASE_NOT_OPEN = Compiler(30831), Error, Example::new(r"
        import shapes;
        struct Circle : Shape {}
        //- shapes.slang
        struct Shape {}
    ");

    /// An extension applies to a named type, or to a generic parameter that has a constraint.
    NOT_EXTENSIBLE = Compiler(30850), Error, Example::new(r"
        extension<T> T {}
    ");

    /// A constructor with no parameters says how every value of a type starts, so it must be in the type itself.
    DEFAULT_CONSTRUCTOR_IN_EXTENSION = Compiler(30851), Error, Example::new(r"
        struct Point { int x; }
        extension Point { __init() { x = 0; } }
    ");

    /// An interface cannot be extended. To add to every type that conforms, write `extension<T : IShape> T`.
    EXTENSION_OF_INTERFACE = Compiler(30852), Error, Example::new(r"
        interface IShape {}
        extension IShape { void draw() {} }
    ");

    /// An `extern` field in an extension refers to a field of the type itself, and the type has none of this name.
    EXTERN_MISMATCH = Compiler(31143), Error, Example::new(r"
        struct Point { float x; }
        extension Point { extern float y; }
    ");

    /// The values of an enum are integers, so its base must be an integer type.
    ENUM_TAG_NOT_INTEGER = Compiler(32000), Error, Example::new(r"
        enum Ratio : float { Half }
    ");
}
