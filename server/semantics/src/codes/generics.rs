use syntax::declare_codes;

declare_codes! {
    subject "generics", "Generics";

    /// An extension's generic arguments come from the type that it is applied to, so its parameters cannot have
    /// defaults.
    EXTENSION_PARAMETER_DEFAULT = Compiler(20104), Error;

    /// The generic arguments fit none of the declarations of this name. Check their number, and which are types and
    /// which values.
    GENERIC_ARGUMENTS_DO_NOT_FIT = Compiler(30075), Error;

    /// A constraint in angle brackets can name only the parameters before it. Reorder them, or move the constraint to a
    /// `where` clause.
    CONSTRAINT_USES_LATER_PARAMETER = Compiler(30117), Error;

    /// The default of a generic parameter can name only the parameters before it.
    DEFAULT_USES_LATER_PARAMETER = Compiler(30122), Error;

    /// A `type_param` is a generic parameter of the whole program, so it stands at the top level. Elsewhere, use angle
    /// brackets.
    NESTED_TYPE_PARAM = Compiler(30305), Error;

    /// What follows `:` in a constraint must be an interface. To demand one type, write `where T == int`.
    INVALID_BOUND = Compiler(30401), Error;

    /// A constraint limits a generic parameter, or a type that depends on one. Whether any other type conforms is
    /// already settled.
    INVALID_CONSTRAINT_SUBJECT = Compiler(30402), Error;

    /// An `optional` constraint may not hold, so its members can be used only inside `if (T is I)`.
    UNCHECKED_OPTIONAL_CONSTRAINT = Compiler(30403), Error;

    /// `==` demands one concrete type, and an interface is not one. To demand that a type conform, use `:`.
    INVALID_EQUALITY_BOUND = Compiler(30404), Error;

    /// One side of `==` in a constraint must depend on a generic parameter. Otherwise it is always true or always
    /// false.
    EQUALITY_WITHOUT_PARAMETER = Compiler(30405), Error;

    /// A generic type needs its arguments wherever it is used as a type.
    MISSING_GENERIC_ARGUMENTS = Compiler(30408), Error;

    /// `__constraint` limits the associated types of an interface. To demand more of `This`, let the interface inherit.
    CONSTRAINT_ON_THIS = Compiler(30427), Error;

    /// The call has more or fewer arguments than the generic function has parameters.
    GENERIC_CALL_ARGUMENT_COUNT = Compiler(30438), Error;

    /// Nothing in the call's arguments determines a generic parameter. The result type is not used for that. Give it in
    /// angle brackets.
    PARAMETER_NOT_INFERRED = Compiler(30439), Error;

    /// The generic arguments that follow from the call break a constraint of the function.
    INFERRED_ARGUMENT_UNFIT = Compiler(30440), Error;

    /// The generic is given fewer arguments than it has parameters without defaults.
    GENERIC_ARGUMENT_COUNT = Compiler(30441), Error;

    /// Two arguments of the call demand different things of one generic parameter. Convert one, or give the parameter
    /// in angle brackets.
    CONFLICTING_INFERENCE = Compiler(30442), Error;

    /// A generic parameter has the name of one in an enclosing declaration, and hides it. They are different types, so
    /// rename one, or remove the inner one.
    HIDDEN_GENERIC_PARAMETER = Compiler(30515), Warning;

    /// A generic value is an integer, a `bool` or an enum. Pass anything else as an argument, or as a constant of a
    /// type.
    VALUE_PARAMETER_TYPE = Compiler(30624), Error;

    /// A generic value needs a type, as in `let N : int`.
    VALUE_PARAMETER_WITHOUT_TYPE = Compiler(30625), Error;

    /// An extension's generic arguments come from the type that it is applied to, so each parameter must appear in that
    /// type.
    UNUSED_EXTENSION_PARAMETER = Compiler(30855), Error;

    /// `fwd_diff`, `bwd_diff` and their like take a function, and are then called: `fwd_diff(f)(x)`.
    DISPATCH_OF_NON_FUNCTION = Compiler(33070), Error;

    /// A type is used where it must conform to an interface, and it does not. Having the right members is not enough:
    /// declare the conformance, on the type or in an extension.
    DOES_NOT_CONFORM = Compiler(38029), Error;

    /// The constraint `where A(B)` demands that a `B` convert to an `A`, and these generic arguments do not.
    DOES_NOT_CONVERT = Compiler(38043), Error;
}
