use syntax::declare_codes;

declare_codes! {
    subject "interfaces", "Interfaces";

    /// A variable in an interface must be `static const`. To demand data of each instance, declare a property.
    INTERFACE_VARIABLE = Compiler(30303), Error;

    /// A constant that an interface demands is an integer or a `bool`. For another type, declare a static method.
    INTERFACE_CONSTANT_TYPE = Compiler(30306), Error;

    /// `override` marks a type's own version of an interface's default. A member of an interface cannot have it.
    OVERRIDE_IN_INTERFACE = Compiler(30312), Error;

    /// Methods of an interface can have a default body, but its properties and constructors cannot.
    REQUIREMENT_WITH_BODY = Compiler(30317), Error;

    /// The interface has a default for this method, so a type's own version must be marked `override`.
    MISSING_OVERRIDE = Compiler(30853), Error;

    /// The member is marked `override`, but no interface of its type has one like it. Check its name and its
    /// parameters.
    NOTHING_TO_OVERRIDE = Compiler(30854), Error;

    /// A COM interface is a fixed table of methods, so it cannot have an associated type.
    COM_ASSOCIATED_TYPE = Compiler(31122), Error;

    /// COM objects are passed by reference, so only a class can conform to a COM interface.
    COM_NEEDS_CLASS = Compiler(31124), Error;

    /// An interface that inherits from a COM interface must be marked `[COM]` too.
    COM_BASE_OF_PLAIN_INTERFACE = Compiler(31126), Error;

    /// A `dyn` interface is dispatched at run time, so it cannot be generic.
    GENERIC_DYN_INTERFACE = Compiler(33072), Error;

    /// A `dyn` interface is dispatched at run time, so it cannot have an associated type.
    DYN_ASSOCIATED_TYPE = Compiler(33073), Error;

    /// A `dyn` interface is dispatched at run time, so its methods cannot be generic.
    DYN_GENERIC_METHOD = Compiler(33074), Error;

    /// The methods of a `dyn` interface cannot be `[mutating]`. Return the changed value.
    DYN_MUTATING_METHOD = Compiler(33075), Error;

    /// The methods of a `dyn` interface cannot be differentiable.
    DYN_DIFFERENTIABLE_METHOD = Compiler(33076), Error;

    /// A `dyn` interface can inherit only from other `dyn` interfaces.
    DYN_WITH_PLAIN_BASE = Compiler(33077), Error;

    /// A type must declare a `dyn` interface itself. An extension cannot add one.
    DYN_BY_EXTENSION = Compiler(33078), Error;

    /// A value of a `dyn` interface is packed into a fixed size, so a type that conforms cannot hold an array with no
    /// length.
    DYN_TYPE_UNSIZED = Compiler(33079), Error;

    /// A value of a `dyn` interface is packed as plain data, so a type that conforms cannot hold a resource. Hold an
    /// index or a `DescriptorHandle`.
    DYN_TYPE_WITH_RESOURCE = Compiler(33080), Error;

    /// A value of a `dyn` interface is copied when it is packed, so every field of a type that conforms must be one
    /// that can be copied.
    DYN_TYPE_UNCOPYABLE = Compiler(33081), Error;

    /// A generic type cannot conform to a `dyn` interface.
    DYN_TYPE_GENERIC = Compiler(33082), Error;

    /// The type declares an interface, but lacks a member that the interface demands. In the editor, a quick fix adds
    /// the missing ones.
    MISSING_REQUIREMENT = Compiler(38100), Error;

    /// A member has the name that an interface demands, but cannot stand in for the requirement. Compare the
    /// parameters, and marks such as `static`, `[mutating]` and `[Differentiable]`.
    REQUIREMENT_MISMATCH = Compiler(38105), Error;

    /// The result type is not the one that the interface demands, or that a custom derivative must have.
    REQUIREMENT_RESULT_MISMATCH = Compiler(38106), Error;

    /// A parameter is `in`, `out` or `inout` where the interface's is not.
    REQUIREMENT_DIRECTION_MISMATCH = Compiler(38108), Error;
}
