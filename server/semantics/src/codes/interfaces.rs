use syntax::{Example, declare_codes};

declare_codes! {
    subject "interfaces", "Interfaces";

    /// A variable in an interface must be `static const`. To demand data of each instance, declare a property.
    INTERFACE_VARIABLE = Compiler(30303), Error, Example::new(r"
        interface IGrid { static int size; }
    ");

    /// A constant that an interface demands is an integer or a `bool`. For another type, declare a static method.
    INTERFACE_CONSTANT_TYPE = Compiler(30306), Error, Example::new(r"
        interface IBlur { static const float radius; }
    ");

    /// `override` marks a type's own version of an interface's default. A member of an interface cannot have it.
    OVERRIDE_IN_INTERFACE = Compiler(30312), Error, Example::new(r"
        interface IShape { float area(); }
        interface IRound : IShape { override float area() { return 3; } }
    ");

    /// Methods of an interface can have a default body, but its properties and constructors cannot.
    REQUIREMENT_WITH_BODY = Compiler(30317), Error, Example::new(r"
        interface IShape { __init() {} }
    ");

    /// The interface has a default for this method, so a type's own version must be marked `override`.
    MISSING_OVERRIDE = Compiler(30853), Error, Example::new(r"
        interface ILight { float power() { return 1; } }
        struct Lamp : ILight { float power() { return 2; } }
    ");

    /// The member is marked `override`, but no interface of its type has one like it. Check its name and its
    /// parameters.
    NOTHING_TO_OVERRIDE = Compiler(30854), Error, Example::new(r"
        interface ILight { float power() { return 1; } }
        struct Lamp : ILight { override float range() { return 2; } }
    ");

    /// A COM interface is a fixed table of methods, so it cannot have an associated type.
    COM_ASSOCIATED_TYPE = Compiler(31122), Error, Example::new(r#"
        [COM("111702C2-2FD7-46F9-A318-DFCEE5D86E5A")]
        interface IStream { associatedtype Item; }
    "#);

    /// COM objects are passed by reference, so only a class can conform to a COM interface.
    COM_NEEDS_CLASS = Compiler(31124), Error, Example::new(r#"
        [COM("111702C2-2FD7-46F9-A318-DFCEE5D86E5A")]
        interface IStream {}
        struct File : IStream {}
    "#);

    /// An interface that inherits from a COM interface must be marked `[COM]` too.
    COM_BASE_OF_PLAIN_INTERFACE = Compiler(31126), Error, Example::new(r#"
        [COM("111702C2-2FD7-46F9-A318-DFCEE5D86E5A")]
        interface IStream {}
        interface IFile : IStream {}
    "#);

    /// A `dyn` interface is dispatched at run time, so it cannot be generic.
    GENERIC_DYN_INTERFACE = Compiler(33072), Error, Example::new(r"
        dyn interface IShape<T> {}
    ").flags("-std 2026");

    /// A `dyn` interface is dispatched at run time, so it cannot have an associated type.
    DYN_ASSOCIATED_TYPE = Compiler(33073), Error, Example::new(r"
        dyn interface IShape { associatedtype Part; }
    ").flags("-std 2026");

    /// A `dyn` interface is dispatched at run time, so its methods cannot be generic.
    DYN_GENERIC_METHOD = Compiler(33074), Error, Example::new(r"
        dyn interface IShape { void draw<T>(); }
    ").flags("-std 2026");

    /// The methods of a `dyn` interface cannot be `[mutating]`. Return the changed value.
    DYN_MUTATING_METHOD = Compiler(33075), Error, Example::new(r"
        dyn interface IShape { [mutating] void grow(); }
    ").flags("-std 2026");

    /// The methods of a `dyn` interface cannot be differentiable.
    DYN_DIFFERENTIABLE_METHOD = Compiler(33076), Error, Example::new(r"
        dyn interface IShape { [Differentiable] float area(float scale); }
    ").flags("-std 2026");

    /// A `dyn` interface can inherit only from other `dyn` interfaces.
    DYN_WITH_PLAIN_BASE = Compiler(33077), Error, Example::new(r"
        interface IShape {}
        dyn interface IRound : IShape {}
    ").flags("-std 2026");

    /// A type must declare a `dyn` interface itself. An extension cannot add one.
    DYN_BY_EXTENSION = Compiler(33078), Error, Example::new(r"
        dyn interface IShape {}
        struct Circle {}
        extension Circle : IShape {}
    ").flags("-std 2026");

    /// A value of a `dyn` interface is packed into a fixed size, so a type that conforms cannot hold an array with no
    /// length.
    DYN_TYPE_UNSIZED = Compiler(33079), Error, Example::new(r"
        dyn interface IShape {}
        struct Polygon : IShape { float2 corners[]; }
    ").flags("-std 2026");

    /// A value of a `dyn` interface is packed as plain data, so a type that conforms cannot hold a resource. Hold an
    /// index or a `DescriptorHandle`.
    DYN_TYPE_WITH_RESOURCE = Compiler(33080), Error, Example::new(r"
        dyn interface IShape {}
        struct Sprite : IShape { Texture2D image; }
    ").flags("-std 2026");

    /// A value of a `dyn` interface is copied when it is packed, so every field of a type that conforms must be one
    /// that can be copied.
    DYN_TYPE_UNCOPYABLE = Compiler(33081), Error, Example::new(r"
        [__NonCopyableType] struct Ticket {}
        dyn interface IShape {}
        struct Circle : IShape { Ticket ticket; }
    ").flags("-std 2026");

    /// A generic type cannot conform to a `dyn` interface.
    DYN_TYPE_GENERIC = Compiler(33082), Error, Example::new(r"
        dyn interface IShape {}
        struct Circle<T> : IShape {}
    ").flags("-std 2026");

    /// The type declares an interface, but lacks a member that the interface demands. In the editor, a quick fix adds
    /// the missing ones.
    MISSING_REQUIREMENT = Compiler(38100), Error, Example::new(r"
        interface IShape { float area(); }
        struct Square : IShape {}
    ");

    /// A member has the name that an interface demands, but cannot stand in for the requirement. Compare the
    /// parameters, and marks such as `static`, `[mutating]` and `[Differentiable]`.
    REQUIREMENT_MISMATCH = Compiler(38105), Error, Example::new(r"
        interface IShape { float area(); }
        struct Square : IShape { float area(int precision) { return 1; } }
    ");

    /// The result type is not the one that the interface demands, or that a custom derivative must have.
    REQUIREMENT_RESULT_MISMATCH = Compiler(38106), Error, Example::new(r"
        interface IShape { float area(); }
        struct Square : IShape { float3 area() { return 1; } }
    ");

    /// A parameter is `in`, `out` or `inout` where the interface's is not.
    REQUIREMENT_DIRECTION_MISMATCH = Compiler(38108), Error, Example::new(r"
        interface ITank { void fill(int amount); }
        struct Barrel : ITank { void fill(out int amount) { amount = 0; } }
    ");
}
