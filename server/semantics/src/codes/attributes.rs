use syntax::declare_codes;

declare_codes! {
    subject "attributes", "Modifiers and attributes";

    /// In GLSL's `layout(…)`, the `offset` of an atomic counter is within a binding, so it needs a `binding` too.
    OFFSET_WITHOUT_BINDING = Compiler(20016), Error;

    /// Slang has no attribute of this name, and ignores it. Case matters. To declare an attribute of your own, mark a
    /// struct with `[__AttributeUsage]`.
    UNKNOWN_ATTRIBUTE = Compiler(31000), Warning;

    /// The attribute is given fewer arguments than it needs.
    MISSING_ATTRIBUTE_ARGUMENT = Compiler(31001), Error;

    /// The attribute does not apply to this kind of declaration or statement.
    MISPLACED_ATTRIBUTE = Compiler(31002), Error;

    /// The attribute takes exactly one string, in quotes.
    ATTRIBUTE_NEEDS_ONE_STRING = Compiler(31005), Error;

    /// No image format has this name. Formats are spelt as in GLSL: `rgba8`, `rg16f`, `r32ui`.
    UNKNOWN_IMAGE_FORMAT = Compiler(31101), Error;

    /// A thread group has at least one thread on each axis. Write 1 for an axis that is not used.
    EMPTY_THREAD_GROUP = Compiler(31102), Error;

    /// The size of a wave is a power of two from 4 to 128.
    INVALID_WAVE_SIZE = Compiler(31103), Error;

    /// `[anyValueSize]` sets aside room for any type that conforms, and this is more than the compiler allows. Keep
    /// large data in a buffer, and hold its index.
    ANY_VALUE_TOO_LARGE = Compiler(31121), Error;

    /// `[COM]` takes a GUID: 32 hexadecimal digits, which hyphens may group.
    MALFORMED_GUID = Compiler(31123), Error;

    /// A struct that declares an attribute cannot be generic.
    GENERIC_ATTRIBUTE = Compiler(31125), Error;

    /// The modifier does not apply to this kind of declaration. `groupshared`, for one, is only for globals.
    MISPLACED_MODIFIER = Compiler(31201), Error;

    /// `[RemovedSince]` takes a version of the language, such as 2026, or -1 for every version.
    INVALID_ATTRIBUTE_VERSION = Compiler(31209), Error;

    /// `layout(…)` has no qualifier of this name.
    UNKNOWN_LAYOUT_QUALIFIER = Compiler(31216), Error;

    /// The attribute's argument is a string, so it needs quotes.
    ATTRIBUTE_NEEDS_STRING = Compiler(33071), Error;
}
