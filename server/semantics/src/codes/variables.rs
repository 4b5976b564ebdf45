use syntax::{Example, declare_codes};

declare_codes! {
    subject "variables", "Variables and initialisers";

    /// The elements of an array can hold neither a `ParameterBlock` nor an array with no length, since each element
    /// needs a known size and place.
    INVALID_ARRAY_ELEMENT = Compiler(30028), Error, Example::new(r"
        struct Samples { int count; float values[]; }
        uniform Samples channels[2];
    ");

    /// A field holds a value, and cannot be a reference. Use a pointer.
    REFERENCE_FIELD = Compiler(30030), Error, Example::new(r"
        struct View { Ref<float> value; }
    ");

    /// The elements of a structured buffer can hold neither a `ParameterBlock` nor an array with no length, since they
    /// need a fixed stride.
    INVALID_BUFFER_ELEMENT = Compiler(30031), Error, Example::new(r"
        struct Samples { int count; float values[]; }
        StructuredBuffer<Samples> channels;
    ");

    /// A `static` global cannot be, or hold, a resource. Remove `static` to make it a shader parameter, or make it
    /// `static const`.
    STATIC_RESOURCE = Compiler(30076), Error, Example::new(r"
        static Texture2D albedo;
    ");

    /// Coherence belongs to each access through a pointer, and not to the pointer. Use `loadCoherent` and
    /// `storeCoherent`.
    COHERENT_POINTER = Compiler(30078), Error, Example::new(r"
        globallycoherent int* counts;
    ");

    /// This type cannot be made from a list in braces, or cast from zero. A resource has no default, and a struct with
    /// a constructor or with hidden fields must be made by a constructor.
    NO_INITIALISER_LIST = Compiler(30513), Error, Example::new(r"
        void filter() { SamplerState state = {}; }
    ");

    /// `{}` gives a value of an interface type that holds nothing, and Slang 2026 rejects it. Give it a concrete value,
    /// or use `Optional`.
    VECTOR_INITIALISER_DEPRECATED = Compiler(30521), Warning, Example::new(r"
        interface IShape {}
        void draw() { IShape shape = {}; }
    ");

    /// The list has more values than the type has elements.
    TOO_MANY_INITIALISERS = Compiler(30523), Error, Example::new(r"
        static float weights[2] = { 1, 2, 3 };
    ");

    /// From Slang 2026 on, an interface type has no default value. Give it a concrete value, or use `Optional`.
    VECTOR_INITIALISER_REMOVED = Compiler(30524), Error, Example::new(r"
        interface IShape {}
        void draw() { IShape shape = {}; }
    ").flags("-std 2026");

    /// `var` and `let` take their type from the initialiser. With none, write the type: `var total : float`.
    VARIABLE_WITHOUT_TYPE = Compiler(30620), Error, Example::new(r"
        void sum() { var total; }
    ");

    /// This variable cannot have an initialiser. Write to `groupshared` memory in the shader, before a barrier. An
    /// interface's constant gets its value from each type that conforms.
    INITIALISER_NOT_ALLOWED = Compiler(30623), Error, Example::new(r"
        groupshared int total = 0;
    ");

    /// `Optional` cannot hold a resource, or a type that holds one. Pass a flag beside it, or use a `DescriptorHandle`.
    OPTIONAL_RESOURCE = Compiler(30902), Error, Example::new(r"
        void shade(Optional<Texture2D> albedo) {}
    ");

    /// A constant buffer has a fixed size, so an array in it needs a length. For data of any length, use a structured
    /// buffer.
    UNSIZED_IN_CONSTANT_BUFFER = Compiler(31215), Error, Example::new(r"
        cbuffer Lights { float powers[]; }
    ");

    /// A specialisation constant is one scalar or enum. Declare one for each component.
    SPECIALISATION_CONSTANT_TYPE = Compiler(31218), Error, Example::new(r"
        [vk::constant_id(0)] const float2 scale = 1;
    ");

    /// The host sets push constants and specialisation constants, so they cannot be `static`.
    STATIC_HOST_VARIABLE = Compiler(31219), Error, Example::new(r"
        [vk::constant_id(0)] static const int samples = 4;
    ");

    /// A specialisation constant is fixed when the pipeline is made, and a push constant is set for each draw. A
    /// variable cannot be both.
    PUSH_AND_SPECIALISATION_CONSTANT = Compiler(31220), Error, Example::new(r"
        [vk::push_constant] [vk::constant_id(0)] const int samples = 4;
    ");

    /// The register's letter does not suit the resource: `t` is for what is only read, `u` for what is written, `s` for
    /// samplers and `b` for constant buffers.
    WRONG_REGISTER_CLASS = Compiler(31222), Error, Example::new(r"
        Texture2D albedo : register(u0);
    ");

    /// A link-time constant is `extern static const`, or `export static const`. It cannot be only one of `static` and
    /// `const`.
    PARTLY_STATIC_CONST = Compiler(31223), Error, Example::new(r"
        extern const int samples;
    ");

    /// A global that is `const` but not `static` is a shader parameter, which the host sets, so its initialiser would
    /// be lost. Write `static const`.
    GLOBAL_CONST_WITHOUT_STATIC = Compiler(31224), Error, Example::new(r"
        const float gravity = 9.8;
    ");

    /// A `static const` variable needs a value. If another module gives it one, mark it `extern`.
    CONSTANT_WITHOUT_VALUE = Compiler(31225), Error, Example::new(r"
        static const int samples;
    ");

    /// A global `static const` is worked out at compile time, so it cannot read a shader parameter or call a function,
    /// apart from pure built-ins such as `sqrt`. Compute it in a function. The compiler does not check an array with no
    /// length, or a `var`.
    CONSTANT_NOT_KNOWN = Compiler(31226), Error, Example::new(r"
        uniform int level;
        static const int doubled = level * 2;
    ");

    /// A bit field cannot have more bits than its type.
    BIT_FIELD_TOO_WIDE = Compiler(31300), Error, Example::new(r"
        struct Flags { uint8_t mode : 9; }
    ");

    /// A bit field must have an integer type.
    BIT_FIELD_NOT_INTEGER = Compiler(31301), Error, Example::new(r"
        struct Flags { float weight : 4; }
    ");

    /// An extension or an interface cannot add to the data of an instance. Use a property, or a `static` variable.
    EXTENSION_FIELD = Compiler(31400), Error, Example::new(r"
        struct Point { int x; }
        extension Point { int y; }
    ");

    /// `register` takes a `b`, `t`, `u` or `s` register or a space, and `packoffset` takes a `c` register.
    UNKNOWN_REGISTER_CLASS = Compiler(39007), Error, Example::new(r"
        cbuffer Frame { float time : packoffset(b0); }
    ");

    /// Each field of a `[raypayload]` struct must say which stages read or write it.
    PAYLOAD_FIELD_WITHOUT_ACCESS = Compiler(40000), Error, Example::new(r"
        [raypayload] struct Hit { float distance; }
    ");

    /// The stages that can read or write a ray payload are `caller`, `anyhit`, `closesthit` and `miss`.
    UNKNOWN_PAYLOAD_STAGE = Compiler(40001), Error, Example::new(r"
        [raypayload] struct Hit { float distance : read(caller) : write(fragment); }
    ");

    /// `packoffset` names one component of a row: `x`, `y`, `z` or `w`.
    PACKOFFSET_COMPONENT = Compiler(39011), Error, Example::new(r#"
        cbuffer Frame { float time : packoffset(c0.r); }
    "#);

    /// Inside a type, `row_major` and `column_major` apply to a matrix only.
    ORDER_WITHOUT_MATRIX = Compiler(39026), Error, Example::new(r#"
        typedef row_major float4 Row;
    "#);

    /// A variable with no initialiser is made by the constructor that needs no argument, and there are several. Give
    /// it an initialiser, or remove a default.
    AMBIGUOUS_DEFAULT_CONSTRUCTOR = Compiler(30622), Error, Example::new(r"
        struct Light { __init(int count = 1) {} __init(float range = 2) {} }
        void update() { Light light; }
    ");
}
