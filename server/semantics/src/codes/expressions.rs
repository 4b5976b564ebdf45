use syntax::{Example, declare_codes};

declare_codes! {
    subject "expressions", "Expressions and calls";

    /// In a `spirv_asm` block, each id is defined by one instruction only.
    ASSEMBLY_ID_REDEFINED = Compiler(29113), Error, Example::new(r"
        int unknown()
        {
            return spirv_asm { %x:$$int = OpUndef; %x:$$int = OpUndef; result:$$int = OpCopyObject %x };
        }
    ");

    /// No instruction of this `spirv_asm` block defines the id. A Slang variable is named with `$`, not `%`.
    ASSEMBLY_ID_UNDEFINED = Compiler(29114), Error, Example::new(r"
        int copy(int value) { return spirv_asm { result:$$int = OpCopyObject %value }; }
    ");

    /// An integer is divided by a constant zero, which has no result.
    DIVISION_BY_ZERO = Compiler(30002), Error, Example::new(r"
        int share(int total) { return total / 0; }
    ");

    /// The left side cannot be assigned to. It may be a constant, a shader parameter, a read-only resource or a
    /// temporary value. A method can change its object's fields only if it is `[mutating]`.
    NOT_ASSIGNABLE = Compiler(30011), Error, Example::new(r"
        struct Counter
        {
            int count;
            void reset() { count = 0; }
        }
    ");

    /// Only arrays, vectors, matrices, pointers and types with a `__subscript` can be indexed.
    NOT_INDEXABLE = Compiler(30013), Error, Example::new(r"
        struct Light { float power; }
        float first(Light lights) { return lights[0]; }
    ");

    /// The value is not a function. A variable may be hiding a function of the same name, or an operator may be
    /// missing.
    NOT_CALLABLE = Compiler(30016), Error, Example::new(r"
        float area(float scale) { return scale(2); }
    ");

    /// An `out` or `inout` parameter writes to its argument, so that must be something that can be assigned, and of a
    /// type that can take the result.
    ARGUMENT_NOT_ASSIGNABLE = Compiler(30047), Error, Example::new(r"
        void increase(inout int count) { count++; }
        void update() { increase(1); }
    ");

    /// The argument has a memory qualifier, such as `readonly`, that the parameter lacks, so the function could break
    /// it. Give the parameter the same qualifier.
    ARGUMENT_DROPS_QUALIFIER = Compiler(30048), Error, Example::new(r"
        layout(rgba8) readonly uniform image2D source;
        void blur(image2D image) {}
        void update() { blur(source); }
    ").flags("-allow-glsl");

    /// A `[mutating]` method changes its object, so the object must be something that can be assigned. Copy it to a
    /// variable, or make the calling method `[mutating]` too.
    MUTATING_CALL_ON_CONSTANT = Compiler(30050), Error, Example::new(r"
        struct Counter
        {
            int count;
            [mutating] void increase() { count++; }
            void update() { increase(); }
        }
    ");

    /// One variable is passed to two parameters, and the call writes to at least one. The result depends on the order
    /// in which they are copied back. Pass a copy.
    ALIASED_ARGUMENTS = Compiler(30051), Warning, Example::new(r"
        void exchange(inout int a, inout int b) {}
        void update(int count) { exchange(count, count); }
    ");

    /// With a vector as its condition, `?:` evaluates both sides, and a differentiable function does not allow it. Use
    /// `select`.
    VECTOR_CONDITION_IN_DERIVATIVE = Compiler(30055), Error, Example::new(r"
        [Differentiable] float2 positive(float2 x) { return x > 0 ? x : 0; }
    ");

    /// With a vector as its condition, `?:` evaluates both sides. That form is deprecated: use `select`.
    VECTOR_CONDITION_DEPRECATED = Compiler(30056), Warning, Example::new(r"
        float2 positive(float2 x) { return x > 0 ? x : 0; }
    ");

    /// `new` makes an instance of a class. A struct is made by calling its type, as in `Light()`.
    NEW_WITHOUT_CLASS = Compiler(30065), Error, Example::new(r"
        struct Range { float low; float high; }
        void build() { let range = new Range(0, 1); }
    ");

    /// A `[mutating]` method is called on an `in` parameter, whose type cannot be copied. Make the parameter `inout`.
    MUTATES_UNCOPYABLE_PARAMETER = Compiler(30067), Error, Example::new(r"
        [__NonCopyableType] struct Ticket { int uses; [mutating] void punch() { uses++; } }
        void enter(Ticket ticket) { ticket.punch(); }
    ");

    /// A parameter is a copy of its argument, so the caller does not see what a `[mutating]` method does to it. Make it
    /// `inout`, or copy it to a variable to show that this is meant.
    MUTATES_PARAMETER_COPY = Compiler(30068), Warning, Example::new(r"
        struct Random { uint state; [mutating] void advance() { state++; } }
        void skip(Random random) { random.advance(); }
    ");

    /// The function may write any type that conforms to the interface, and a variable of one concrete type cannot hold
    /// them all. Pass a variable of the interface's type, or make the function generic.
    CONCRETE_OUT_ARGUMENT = Compiler(30077), Error, Example::new(r"
        interface IShape {}
        struct Circle : IShape {}
        void replace(inout IShape shape) {}
        void update(Circle circle) { replace(circle); }
    ");

    /// `&` takes the address of something that can be assigned. A constant or a temporary value has none.
    NO_ADDRESS = Compiler(30079), Error, Example::new(r"
        void point()
        {
            const int limit = 1;
            let address = &limit;
        }
    ");

    /// A value of a generic floating-point type cannot be cast to `float`, `half` or `double`, because several
    /// conversions fit. Call its `toFloat()` instead.
    AMBIGUOUS_CONVERSION = Compiler(30080), Error, Example::new(r"
        float narrow<T : __BuiltinFloatingPointType>(T value) { return float(value); }
    ");

    /// `countof` counts the elements of an array, a tuple or a pack. For a size in bytes, use `sizeof`.
    NOT_COUNTABLE = Compiler(30083), Error, Example::new(r"
        int length(int value) { return countof(value); }
    ");

    /// `__floatAsInt` gives the bits of a `half`, a `float` or a `double`, and takes no other type.
    FLOAT_AS_INT_TYPE = Compiler(30084), Error, Example::new(r"
        static const int bits = __floatAsInt(1);
    ");

    /// `__floatAsInt` works at compile time, so it needs a constant. At run time, use `asint`.
    FLOAT_AS_INT_NOT_CONSTANT = Compiler(30085), Error, Example::new(r"
        int bits(float value) { return __floatAsInt(value); }
    ");

    /// `->` reaches a member through a pointer. On any other value, use `.`.
    ARROW_WITHOUT_POINTER = Compiler(30101), Error, Example::new(r"
        struct Light { float power; }
        float brightness(Light light) { return light->power; }
    ");

    /// The memory is `writeonly`, so it cannot be read. Remove the qualifier, or keep the value in a variable.
    READ_OF_WRITEONLY = Compiler(30119), Error, Example::new(r"
        writeonly buffer Results { int total; } results;
        void update() { int total = results.total; }
    ").flags("-allow-glsl");

    /// `GetAttributeAtVertex` reads an input as one vertex wrote it, so that input must be `nointerpolation`. The
    /// compiler checks that only for scalars.
    NOT_PER_VERTEX = Compiler(39027), Error, Example::new(r#"
        [shader("fragment")]
        float4 shade(float depth : DEPTH) : SV_Target { return GetAttributeAtVertex(depth, 0); }
    "#);

    /// A `constexpr` parameter, such as a texel offset, needs its value at compile time, but this operation is done at
    /// run time. Add a varying offset to the coordinates.
    CONSTEXPR_OPERATION = Compiler(40012), Error, Example::new(r"
        Texture2D image;
        uniform int2 shift;
        float4 fetch() { return image.Load(int3(0), shift + 1); }
    ");

    /// A `constexpr` parameter, such as a texel offset, needs its value at compile time. To pass on a parameter, mark
    /// it `constexpr` too.
    CONSTEXPR_ARGUMENT = Compiler(40013), Error, Example::new(r"
        Texture2D image;
        float4 fetch(int2 shift) { return image.Load(int3(0), shift); }
    ");

    /// The comma operator drops its left side, so `(1, 2)` is just 2. The name of a vector type may be missing.
    COMMA_OPERATOR = Compiler(41024), Warning, Example::new(r"
        float2 corner() { return (1.0, 2.0); }
    ");

    /// The shift is by at least as many bits as the value has, and targets differ on what that gives. Convert the value
    /// to a wider type first.
    SHIFT_BEYOND_WIDTH = Compiler(41030), Warning, Example::new(r"
        uint high(uint word) { return word << 32; }
    ");

    /// `__getAddress` takes a variable, a part of one, or what a pointer points to: not a buffer's element, a property
    /// or a computed value. A local variable has an address only on cpp and cuda. Elsewhere, pass it as `inout`, or
    /// keep the data in a buffer.
    ADDRESS_OF_LOCAL = Compiler(31160), Error, Example::new(r#"
        RWStructuredBuffer<int> results;
        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { int total = 1; results[0] = *__getAddress(total); }
    "#).flags("-target spirv");

    /// A class lives on the heap, so it is made with `new`.
    CLASS_WITHOUT_NEW = Compiler(30066), Error, Example::new(r"
        class Counter { int value; __init() { value = 1; } }
        void update() { Counter counter = Counter(); }
    ");

    /// GLSL's `interpolateAt…` functions take a global `in` variable itself, and not a copy of it.
    NOT_A_SHADER_INPUT = Compiler(31208), Error, Example::new(r"
        float sharpen(float shade) { return interpolateAtCentroid(shade); }
    ").flags("-allow-glsl");

    /// `&` and a `__ref` parameter need one place in memory. A swizzle of several elements is none, and neither is a
    /// property without a `ref` accessor. Copy the value to a variable.
    NO_SINGLE_PLACE = Compiler(40008), Error, Example::new(r"
        void clear(__ref float2 pair) { pair = 0; }
        void update(inout float4 color) { clear(color.xy); }
    ");
}
