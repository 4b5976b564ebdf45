use syntax::{Example, declare_codes};

declare_codes! {
    subject "derivatives", "Automatic differentiation";

    /// The `Differential` of a type must have itself as its own `Differential`, so that higher derivatives need no
    /// further types.
    DIFFERENTIAL_NOT_ITS_OWN = Compiler(30096), Error, Example::new(r"
        struct Second : IDifferentiable { float x; }
        struct First : IDifferentiable { typealias Differential = Second; [DerivativeMember(Second.x)] float x; }
        struct Value : IDifferentiable { typealias Differential = First; [DerivativeMember(First.x)] float x; }
    ");

    /// The type names its own `Differential`, so each differentiable field must say where its derivative is kept. Add
    /// `[DerivativeMember]`, or `no_diff`.
    FIELD_WITHOUT_DERIVATIVE = Compiler(30121), Error, Example::new(r"
        struct Slope : IDifferentiable { float dx; }
        struct Point : IDifferentiable
        {
            typealias Differential = Slope;
            float x;
        }
    ");

    /// `[DerivativeMember]` says where a field's derivative is kept, but the field's type has no derivative.
    DERIVATIVE_MEMBER_TYPE = Compiler(30310), Error, Example::new(r"
        struct Slope : IDifferentiable { float dx; }
        struct Point : IDifferentiable
        {
            typealias Differential = Slope;
            [DerivativeMember(Slope.dx)] int index;
        }
    ");

    /// A type conforms to `IDifferentiable` or to `IDifferentiablePtrType`, and not to both.
    DIFFERENTIABLE_TWO_WAYS = Compiler(30311), Error, Example::new(r"
        struct Weights : IDifferentiable, IDifferentiablePtrType { typealias Differential = Weights; }
    ");

    /// `[TreatAsDifferentiable]` gives an implementation a derivative of zero. Mark the interface's member
    /// `[Differentiable]`.
    TREATED_REQUIREMENT = Compiler(30313), Error, Example::new(r"
        interface ILayer { [TreatAsDifferentiable] float apply(float x); }
    ");

    /// `[MaybeDifferentiable]` leaves the choice to each implementation, so it is only for the members of an interface.
    MAYBE_DIFFERENTIABLE_OUTSIDE_INTERFACE = Compiler(30314), Error, Example::new(r"
        [MaybeDifferentiable] float apply(float x) { return x; }
    ");

    /// Backward differentiation stores the values of each round of a loop, so it needs a bound. Add `[MaxIters(n)]` or
    /// `[ForceUnroll]`.
    UNBOUNDED_DIFFERENTIABLE_LOOP = Compiler(30510), Error, Example::new(r"
        [Differentiable] float power(float x, int count)
        {
            for (int i = 0; i < count; i++) x *= x;
            return x;
        }
    ");

    /// The function already has a custom derivative of this kind.
    REPEATED_DERIVATIVE = Compiler(31146), Error, Example::new(r"
        DifferentialPair<float> first(DifferentialPair<float> x) { return x; }
        [ForwardDerivative(first)] float copy(float x) { return x; }
        [ForwardDerivativeOf(copy)] DifferentialPair<float> second(DifferentialPair<float> x) { return x; }
    ");

    /// A backward derivative writes each gradient into a pair, so it takes each differentiable input as an
    /// `inout DifferentialPair`.
    DERIVATIVE_PARAMETER_MISMATCH = Compiler(31149), Error, Example::new(r"
        void backward(DifferentialPair<float> x, float gradient) {}
        [BackwardDerivative(backward)] float copy(float x) { return x; }
    ");

    /// A member of an interface cannot have a custom derivative or a substitute. Put the attribute on each
    /// implementation.
    REQUIREMENT_WITH_DERIVATIVE = Compiler(31152), Error, Example::new(r"
        DifferentialPair<float> forward(DifferentialPair<float> x) { return x; }
        interface ILayer { [ForwardDerivative(forward)] static float apply(float x); }
    ");

    /// A custom derivative must be a concrete function, and not a member of an interface.
    REQUIREMENT_AS_DERIVATIVE = Compiler(31153), Error, Example::new(r"
        interface ILayer { static DifferentialPair<float> forward(DifferentialPair<float> x); }
        [ForwardDerivative(ILayer.forward)] float apply(float x) { return x; }
    ");

    /// The derivative of a static method must be static too, since it is called with no instance. So must that of a
    /// method of a differentiable struct, which takes the pair of `this` first.
    DERIVATIVE_STATIC_MISMATCH = Compiler(31156), Error, Example::new(r"
        struct Curve
        {
            [ForwardDerivative(forward)] static float at(float x) { return x; }
            DifferentialPair<float> forward(DifferentialPair<float> x) { return x; }
        }
    ");

    /// The derivative of a generic function takes the same generic parameters, a pair for each differentiable
    /// parameter, and, going backward, the derivative of the result.
    GENERIC_DERIVATIVE_MISMATCH = Compiler(31150), Error, Example::new(r"
        [BackwardDerivative(sameBack)] T same<T : IFloat>(T x) { return x; }
        void sameBack<T : IFloat>(inout DifferentialPair<T> x) {}
    ");

    /// A substitute is differentiated in place of the original, so it must be at least as differentiable.
    SUBSTITUTE_NOT_DIFFERENTIABLE = Compiler(31158), Error, Example::new(r"
        [Differentiable] float copy(float x) { return x; }
        [PrimalSubstituteOf(copy)] float plain(float x) { return x; }
    ");

    /// Whoever can call a public function must be able to reach its derivative. Import the derivative's module with
    /// `__exported import`.
    DERIVATIVE_NOT_EXPORTED = Compiler(31162), Error, Example::new(r"
        module main;
        import slopes;
        [ForwardDerivative(forward)] public float copy(float x) { return x; }
        //- slopes.slang
        module slopes;
        public DifferentialPair<float> forward(DifferentialPair<float> x) { return x; }
    ");

    /// A plain parameter of a CUDA kernel has no place for its gradient. Mark it `no_diff`, or pass a `DiffTensorView`.
    DIFFERENTIABLE_KERNEL_PARAMETER = Compiler(31214), Error, Example::new(r"
        [CudaKernel] [Differentiable] void scale(float factor) {}
    ");

    /// `no_diff` marks a call or a subscript as having no derivative. To drop the derivative of any other value, use
    /// `detach`.
    NO_DIFF_WITHOUT_CALL = Compiler(38031), Error, Example::new(r"
        [Differentiable] float frozen(float x) { return no_diff x; }
    ");

    /// `no_diff` on a call means something only inside a differentiable function. Remove it, or mark the function
    /// `[Differentiable]`.
    NO_DIFF_OUTSIDE_DIFFERENTIABLE = Compiler(38033), Error, Example::new(r"
        float plain(float x) { return x; }
        float twice(float x) { return 2 * no_diff plain(x); }
    ");

    /// A `__constref` parameter cannot carry a derivative. Pass it by value, or mark it `no_diff`.
    DIFFERENTIABLE_CONSTREF = Compiler(38034), Error, Example::new(r"
        [Differentiable] float copy(__constref float x) { return x; }
    ");

    /// `[constref]` passes `this` by reference, which cannot carry a derivative. Remove it, or add `[NoDiffThis]`.
    DIFFERENTIABLE_THIS_REFERENCE = Compiler(38036), Error, Example::new(r"
        struct Point : IDifferentiable
        {
            float x;
            [constref] [Differentiable] float get() { return x; }
        }
    ");

    /// What `bwd_diff` computes cannot be differentiated again. For a higher derivative, nest `fwd_diff`, and apply
    /// `bwd_diff` last.
    BACKWARD_DIFFERENTIATED = Compiler(38037), Error, Example::new(r"
        [Differentiable] float square(float x) { return x * x; }
        [Differentiable] float slope(float x)
        {
            var pair = diffPair(x);
            bwd_diff(square)(pair, 1.0);
            return pair.d;
        }
    ");

    /// The interface demands a differentiable member, and this one lacks a mode of differentiation. Mark it
    /// `[Differentiable]`.
    REQUIREMENT_NOT_DIFFERENTIABLE = Compiler(38110), Error, Example::new(r"
        interface ILayer { [Differentiable] float apply(float x); }
        struct Identity : ILayer { [ForwardDifferentiable] float apply(float x) { return x; } }
    ");

    /// A value with a derivative passes through a function that has none, so its gradient would be lost. Make that
    /// function `[Differentiable]`, or put `no_diff` before the call.
    DERIVATIVE_LOST_IN_CALL = Compiler(41022), Error, Example::new(r"
        float plain(float x) { return x; }
        [Differentiable] float twice(float x) { return 2 * plain(x); }
    ");

    /// The call writes a value with a derivative into a place that cannot hold one. Pass a local variable.
    DERIVATIVE_LOST_IN_ARGUMENT = Compiler(41025), Error, Example::new(r"
        struct Plain { float value; }
        [Differentiable] void square(inout float x) { x *= x; }
        [Differentiable] void update()
        {
            Plain plain = {};
            square(plain.value);
        }
    ");

    /// A value with a derivative is stored where the derivative cannot follow, such as a buffer or a `no_diff` field.
    /// If that is meant, store `detach(value)`.
    DERIVATIVE_LOST_IN_STORE = Compiler(41031), Error, Example::new(r"
        RWStructuredBuffer<float> losses;
        [Differentiable] void record(float x) { losses[0] = x * x; }
    ");

    /// In a differentiable function, a value goes into a struct that is not `IDifferentiable`, and what comes out of
    /// the struct reaches a result. The gradient along that path is zero, and slangc does not say so.
    ///
    /// Make the struct `IDifferentiable`. If the loss is meant, say so with `detach` on the value that goes in or
    /// comes out, or with `no_diff` on the call, the variable, the field or the result.
    LOST_GRADIENT = Rule("lost-gradient"), Warning, Example::new(r"
        struct Hit { float distance; }
        [Differentiable] float fade(float depth)
        {
            Hit hit = { depth * 2 };
            return exp(-hit.distance);
        }
    ");

    /// An extension makes a generic struct differentiable, but the struct itself does not know this field to be so.
    /// The `dzero` and `dadd` that the compiler writes would leave it out. Write them, or mark the field `no_diff`.
    FIELD_LEFT_OUT_OF_DIFFERENTIAL = Compiler(30125), Error, Example::new(r"
        struct Sample<T> { T weight; }
        extension Sample<float> : IDifferentiable { typealias Differential = Sample<float>; }
    ");

    /// An extension of `__apply` returns a tuple of two: the function's result, and what the backward pass needs.
    APPLY_WITHOUT_CONTEXT = Compiler(30127), Error, Example::new(r"
        float square(float x) { return x * x; }
        __func_extension __apply(square)(float x) -> float { return x * x; }
    ").flags("-experimental-feature");

    /// `[DerivativeMember]` names a field of the struct's own `Differential`, and this is a member of another type.
    DERIVATIVE_MEMBER_OF_ANOTHER_TYPE = Compiler(31130), Error, Example::new(r"
        struct Slope : IDifferentiable { float rise; }
        struct Step { float rise; }
        struct Ramp : IDifferentiable
        {
            typealias Differential = Slope;
            [DerivativeMember(Step.rise)] float height;
        }
    ");

    /// Only a field can have a `[DerivativeMember]`.
    DERIVATIVE_MEMBER_OUTSIDE_TYPE = Compiler(31132), Error, Example::new(r"
        static float slope;
        [DerivativeMember(slope)] static float height;
    ");

    /// The attribute takes the name of the function that is the derivative, without quotes.
    DERIVATIVE_NOT_A_NAME = Compiler(31148), Error, Example::new(r#"
        [ForwardDerivative("slope")] float height(float x) { return x; }
    "#);

    /// The derivative of a method is a member of the same type, and not a free function.
    DERIVATIVE_OF_ANOTHER_THIS = Compiler(31154), Error, Example::new(r"
        DifferentialPair<float> slope(DifferentialPair<float> x) { return x; }
        struct Ramp { [ForwardDerivative(slope)] float height(float x) { return x; } }
    ");
}
