use syntax::declare_codes;

declare_codes! {
    subject "derivatives", "Automatic differentiation";

    /// The `Differential` of a type must have itself as its own `Differential`, so that higher derivatives need no
    /// further types.
    DIFFERENTIAL_NOT_ITS_OWN = Compiler(30096), Error;

    /// The type names its own `Differential`, so each differentiable field must say where its derivative is kept. Add
    /// `[DerivativeMember]`, or `no_diff`.
    FIELD_WITHOUT_DERIVATIVE = Compiler(30121), Error;

    /// `[DerivativeMember]` says where a field's derivative is kept, but the field's type has no derivative.
    DERIVATIVE_MEMBER_TYPE = Compiler(30310), Error;

    /// A type conforms to `IDifferentiable` or to `IDifferentiablePtrType`, and not to both.
    DIFFERENTIABLE_TWO_WAYS = Compiler(30311), Error;

    /// `[TreatAsDifferentiable]` gives an implementation a derivative of zero. Mark the interface's member
    /// `[Differentiable]`.
    TREATED_REQUIREMENT = Compiler(30313), Error;

    /// `[MaybeDifferentiable]` leaves the choice to each implementation, so it is only for the members of an interface.
    MAYBE_DIFFERENTIABLE_OUTSIDE_INTERFACE = Compiler(30314), Error;

    /// Backward differentiation stores the values of each round of a loop, so it needs a bound. Add `[MaxIters(n)]` or
    /// `[ForceUnroll]`.
    UNBOUNDED_DIFFERENTIABLE_LOOP = Compiler(30510), Error;

    /// The function already has a custom derivative of this kind.
    REPEATED_DERIVATIVE = Compiler(31146), Error;

    /// A backward derivative writes each gradient into a pair, so it takes each differentiable input as an
    /// `inout DifferentialPair`.
    DERIVATIVE_PARAMETER_MISMATCH = Compiler(31149), Error;

    /// A member of an interface cannot have a custom derivative or a substitute. Put the attribute on each
    /// implementation.
    REQUIREMENT_WITH_DERIVATIVE = Compiler(31152), Error;

    /// A custom derivative must be a concrete function, and not a member of an interface.
    REQUIREMENT_AS_DERIVATIVE = Compiler(31153), Error;

    /// The derivative of a static method must be static too, since it is called with no instance.
    DERIVATIVE_STATIC_MISMATCH = Compiler(31156), Error;

    /// A substitute is differentiated in place of the original, so it must be at least as differentiable.
    SUBSTITUTE_NOT_DIFFERENTIABLE = Compiler(31158), Error;

    /// Whoever can call a public function must be able to reach its derivative. Import the derivative's module with
    /// `__exported import`.
    DERIVATIVE_NOT_EXPORTED = Compiler(31162), Error;

    /// A plain parameter of a CUDA kernel has no place for its gradient. Mark it `no_diff`, or pass a `DiffTensorView`.
    DIFFERENTIABLE_KERNEL_PARAMETER = Compiler(31214), Error;

    /// `no_diff` marks a call or a subscript as having no derivative. To drop the derivative of any other value, use
    /// `detach`.
    NO_DIFF_WITHOUT_CALL = Compiler(38031), Error;

    /// `no_diff` on a call means something only inside a differentiable function. Remove it, or mark the function
    /// `[Differentiable]`.
    NO_DIFF_OUTSIDE_DIFFERENTIABLE = Compiler(38033), Error;

    /// A `__constref` parameter cannot carry a derivative. Pass it by value, or mark it `no_diff`.
    DIFFERENTIABLE_CONSTREF = Compiler(38034), Error;

    /// `[constref]` passes `this` by reference, which cannot carry a derivative. Remove it, or add `[NoDiffThis]`.
    DIFFERENTIABLE_THIS_REFERENCE = Compiler(38036), Error;

    /// What `bwd_diff` computes cannot be differentiated again. For a higher derivative, nest `fwd_diff`, and apply
    /// `bwd_diff` last.
    BACKWARD_DIFFERENTIATED = Compiler(38037), Error;

    /// The interface demands a differentiable member, and this one lacks a mode of differentiation. Mark it
    /// `[Differentiable]`.
    REQUIREMENT_NOT_DIFFERENTIABLE = Compiler(38110), Error;

    /// A value with a derivative passes through a function that has none, so its gradient would be lost. Make that
    /// function `[Differentiable]`, or put `no_diff` before the call.
    DERIVATIVE_LOST_IN_CALL = Compiler(41022), Error;

    /// The call writes a value with a derivative into a place that cannot hold one. Pass a local variable.
    DERIVATIVE_LOST_IN_ARGUMENT = Compiler(41025), Error;

    /// A value with a derivative is stored where the derivative cannot follow, such as a buffer or a `no_diff` field.
    /// If that is meant, store `detach(value)`.
    DERIVATIVE_LOST_IN_STORE = Compiler(41031), Error;
}
