use syntax::{Example, declare_codes};

declare_codes! {
    subject "functions", "Functions";

    /// `[NoDiscard]` makes callers use a function's result, and this function has none.
    NO_DISCARD_WITHOUT_RESULT = Compiler(30069), Error, Example::new(r"
        [NoDiscard] void clear() {}
    ");

    /// A parameter needs a type, as in `value : float`.
    PARAMETER_WITHOUT_TYPE = Compiler(30621), Error, Example::new(r"
        func scale(value) {}
    ");

    /// An `out` or `inout` parameter writes to the caller's variable, so it cannot have a default. Add an overload that
    /// lacks it.
    DEFAULT_ON_OUT_PARAMETER = Compiler(30700), Error, Example::new(r"
        void measure(out int width = 1) { width = 0; }
    ");

    /// Arguments can be left out only at the end, so every parameter after one with a default needs one too.
    MISSING_DEFAULT = Compiler(30704), Error, Example::new(r"
        void blur(int radius = 1, float weight) {}
    ");

    /// A `set` accessor takes one parameter, the new value. If it declares none, the value is `newValue`.
    SETTER_PARAMETER_COUNT = Compiler(31108), Error, Example::new(r"
        struct Light
        {
            property float power { get { return 1; } set(float value, int channel) {} }
        }
    ");

    /// The parameter of a `set` accessor must have the type of its property or subscript.
    SETTER_PARAMETER_TYPE = Compiler(31109), Error, Example::new(r"
        struct Light
        {
            property float power { get { return 1; } set(int value) {} }
        }
    ");

    /// `get` and `ref` accessors take no parameters. For an index, declare a `__subscript`.
    GETTER_WITH_PARAMETERS = Compiler(31112), Error, Example::new(r"
        struct Light
        {
            property float power { get(int channel) { return 1; } }
        }
    ");

    /// Among parameters, only textures and images take a memory qualifier such as `readonly`. For a value that must not
    /// change, use `const`.
    QUALIFIER_ON_NON_TEXTURE = Compiler(31206), Error, Example::new(r"
        void scale(readonly float factor) {}
    ").flags("-allow-glsl");

    /// A CUDA kernel has no caller to return a value to. Write its results to a tensor or a buffer.
    KERNEL_WITH_RESULT = Compiler(31213), Error, Example::new(r"
        [CudaKernel] float total() { return 1; }
    ");

    /// A `TorchTensor` is PyTorch's own object, and stays on the host. A kernel, and what it calls, takes a `TensorView`.
    /// A function for the host is marked `[TorchEntryPoint]` or `[CudaHost]`. The compiler reports this only in a module
    /// that has to do with derivatives.
    HOST_TENSOR_ON_DEVICE = Compiler(42001), Error, Example::new(r"
        [Differentiable] float square(float x) { return x * x; }
        [CudaKernel] void fill(TorchTensor<float> values) {}
    ");

    /// A value of an interface is packed into bytes, so a `ref` accessor cannot refer to one, or to anything that
    /// holds one. Write `get` and `set`.
    REFERENCE_TO_INTERFACE = Compiler(52012), Error, Example::new(r"
        interface ILight {}
        struct Scene { ILight stored; property ILight sun { ref { return stored; } } }
    ");
}
