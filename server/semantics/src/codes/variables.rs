use syntax::declare_codes;

declare_codes! {
    subject "variables", "Variables and initialisers";

    /// The elements of an array can hold neither a `ParameterBlock` nor an array with no length, since each element
    /// needs a known size and place.
    INVALID_ARRAY_ELEMENT = Compiler(30028), Error;

    /// A field holds a value, and cannot be a reference. Use a pointer.
    REFERENCE_FIELD = Compiler(30030), Error;

    /// The elements of a structured buffer can hold neither a `ParameterBlock` nor an array with no length, since they
    /// need a fixed stride.
    INVALID_BUFFER_ELEMENT = Compiler(30031), Error;

    /// A `static` global cannot be, or hold, a resource. Remove `static` to make it a shader parameter, or make it
    /// `static const`.
    STATIC_RESOURCE = Compiler(30076), Error;

    /// Coherence belongs to each access through a pointer, and not to the pointer. Use `loadCoherent` and
    /// `storeCoherent`.
    COHERENT_POINTER = Compiler(30078), Error;

    /// This type cannot be made from a list in braces, or cast from zero. A resource has no default, and a struct with
    /// a constructor or with hidden fields must be made by a constructor.
    NO_INITIALISER_LIST = Compiler(30513), Error;

    /// `{}` gives a value of an interface type that holds nothing, and Slang 2026 rejects it. Give it a concrete value,
    /// or use `Optional`.
    VECTOR_INITIALISER_DEPRECATED = Compiler(30521), Warning;

    /// The list has more values than the type has elements.
    TOO_MANY_INITIALISERS = Compiler(30523), Error;

    /// From Slang 2026 on, an interface type has no default value. Give it a concrete value, or use `Optional`.
    VECTOR_INITIALISER_REMOVED = Compiler(30524), Error;

    /// `var` and `let` take their type from the initialiser. With none, write the type: `var total : float`.
    VARIABLE_WITHOUT_TYPE = Compiler(30620), Error;

    /// This variable cannot have an initialiser. Write to `groupshared` memory in the shader, before a barrier. An
    /// interface's constant gets its value from each type that conforms.
    INITIALISER_NOT_ALLOWED = Compiler(30623), Error;

    /// `Optional` cannot hold a resource, or a type that holds one. Pass a flag beside it, or use a `DescriptorHandle`.
    OPTIONAL_RESOURCE = Compiler(30902), Error;

    /// A constant buffer has a fixed size, so an array in it needs a length. For data of any length, use a structured
    /// buffer.
    UNSIZED_IN_CONSTANT_BUFFER = Compiler(31215), Error;

    /// A specialisation constant is one scalar or enum. Declare one for each component.
    SPECIALISATION_CONSTANT_TYPE = Compiler(31218), Error;

    /// The host sets push constants and specialisation constants, so they cannot be `static`.
    STATIC_HOST_VARIABLE = Compiler(31219), Error;

    /// A specialisation constant is fixed when the pipeline is made, and a push constant is set for each draw. A
    /// variable cannot be both.
    PUSH_AND_SPECIALISATION_CONSTANT = Compiler(31220), Error;

    /// The register's letter does not suit the resource: `t` is for what is only read, `u` for what is written, `s` for
    /// samplers and `b` for constant buffers.
    WRONG_REGISTER_CLASS = Compiler(31222), Error;

    /// A link-time constant is `extern static const`, or `export static const`. It cannot be only one of `static` and
    /// `const`.
    PARTLY_STATIC_CONST = Compiler(31223), Error;

    /// A global that is `const` but not `static` is a shader parameter, which the host sets, so its initialiser would
    /// be lost. Write `static const`.
    GLOBAL_CONST_WITHOUT_STATIC = Compiler(31224), Error;

    /// A `static const` variable needs a value. If another module gives it one, mark it `extern`.
    CONSTANT_WITHOUT_VALUE = Compiler(31225), Error;

    /// A global `static const` is worked out at compile time, so it cannot read a shader parameter or call a function.
    /// Compute it in a function.
    CONSTANT_NOT_KNOWN = Compiler(31226), Error;

    /// A bit field cannot have more bits than its type.
    BIT_FIELD_TOO_WIDE = Compiler(31300), Error;

    /// A bit field must have an integer type.
    BIT_FIELD_NOT_INTEGER = Compiler(31301), Error;

    /// An extension or an interface cannot add to the data of an instance. Use a property, or a `static` variable.
    EXTENSION_FIELD = Compiler(31400), Error;

    /// `packoffset` places a field in a constant buffer by its `c` register, as in `packoffset(c1.y)`.
    PACKOFFSET_REGISTER = Compiler(39007), Error;

    /// Each field of a `[raypayload]` struct must say which stages read or write it.
    PAYLOAD_FIELD_WITHOUT_ACCESS = Compiler(40000), Error;

    /// The stages that can read or write a ray payload are `caller`, `anyhit`, `closesthit` and `miss`.
    UNKNOWN_PAYLOAD_STAGE = Compiler(40001), Error;
}
