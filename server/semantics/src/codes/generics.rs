use syntax::{Example, declare_codes};

declare_codes! {
    subject "generics", "Generics";

    /// An extension's generic arguments come from the type that it is applied to, so its parameters cannot have
    /// defaults.
    EXTENSION_PARAMETER_DEFAULT = Compiler(20104), Error, Example::new(r"
        struct Box<T> {}
        extension<T = int> Box<T> {}
    ");

    /// The generic arguments do not fit the parameters. Check their number, and which are types and which values.
    GENERIC_ARGUMENTS_DO_NOT_FIT = Compiler(30075), Error, Example::new(r"
        struct Row<Key, each T> {}
        void clear() { Row<> row; }
    ");

    /// A constraint in angle brackets can name only the parameters before it. Reorder them, or move the constraint to a
    /// `where` clause.
    CONSTRAINT_USES_LATER_PARAMETER = Compiler(30117), Error, Example::new(r"
        interface IRow<T> {}
        void sum<Row : IRow<T>, T>() {}
    ");

    /// The default of a generic parameter can name only the parameters before it.
    DEFAULT_USES_LATER_PARAMETER = Compiler(30122), Error, Example::new(r"
        struct Map<Key = Value, Value = int> {}
    ");

    /// A `type_param` is a generic parameter of the whole program, so it stands at the top level. Elsewhere, use angle
    /// brackets.
    NESTED_TYPE_PARAM = Compiler(30305), Error, Example::new(r"
        namespace shading { type_param Material; }
    ");

    /// What follows `:` in a constraint must be an interface. To demand one type, write `where T == int`.
    INVALID_BOUND = Compiler(30401), Error, Example::new(r"
        void sum<T : int>() {}
    ");

    /// A constraint limits a generic parameter, or a type that depends on one. Whether any other type conforms is
    /// already settled.
    INVALID_CONSTRAINT_SUBJECT = Compiler(30402), Error, Example::new(r"
        interface IShape {}
        void draw<T>() where int : IShape {}
    ");

    /// An `optional` constraint may not hold, so its members can be used only inside `if (T is I)`.
    UNCHECKED_OPTIONAL_CONSTRAINT = Compiler(30403), Error, Example::new(r"
        interface IShape { void draw(); }
        void show<T>(T value) where optional T : IShape { value.draw(); }
    ");

    /// `==` demands one concrete type, and an interface is not one. To demand that a type conform, use `:`.
    INVALID_EQUALITY_BOUND = Compiler(30404), Error, Example::new(r"
        interface IShape {}
        void draw<T>() where T == IShape {}
    ");

    /// One side of `==` in a constraint must depend on a generic parameter. Otherwise it is always true or always
    /// false.
    EQUALITY_WITHOUT_PARAMETER = Compiler(30405), Error, Example::new(r"
        void sum<T>() where int == float {}
    ");

    /// A generic type needs its arguments wherever it is used as a type.
    MISSING_GENERIC_ARGUMENTS = Compiler(30408), Error, Example::new(r"
        struct Box<T> { T value; }
        void open(Box box) {}
    ");

    /// `__constraint` limits the associated types of an interface. To demand more of `This`, let the interface inherit.
    CONSTRAINT_ON_THIS = Compiler(30427), Error, Example::new(r"
        interface IShape {}
        interface IRound { __constraint This : IShape; }
    ");

    /// The call has more arguments than the generic function has parameters.
    GENERIC_CALL_ARGUMENT_COUNT = Compiler(30438), Error, Example::new(r"
        void store<T>(T value) {}
        void update() { store(1, 2); }
    ");

    /// Nothing in the call's arguments determines a generic parameter. The result type is not used for that. Give it in
    /// angle brackets.
    PARAMETER_NOT_INFERRED = Compiler(30439), Error, Example::new(r"
        void clear<T>() {}
        void update() { clear(); }
    ");

    /// The generic arguments that follow from the call break a constraint of the function.
    INFERRED_ARGUMENT_UNFIT = Compiler(30440), Error, Example::new(r"
        void count<T>(T value) where T == int {}
        void update(float2 position) { count(position); }
    ");

    /// The generic is given fewer arguments than it has parameters without defaults.
    GENERIC_ARGUMENT_COUNT = Compiler(30441), Error, Example::new(r"
        struct Map<Key, Value> {}
        void clear() { Map<int> map; }
    ");

    /// Two arguments of the call demand different things of one generic parameter. Convert one, or give the parameter
    /// in angle brackets.
    CONFLICTING_INFERENCE = Compiler(30442), Error, Example::new(r"
        void add<let N : int>(float a[N], float b[N]) {}
        void update(float two[2], float three[3]) { add(two, three); }
    ");

    /// A generic parameter has the name of one in an enclosing declaration, and hides it. They are different types, so
    /// rename one, or remove the inner one.
    HIDDEN_GENERIC_PARAMETER = Compiler(30515), Warning, Example::new(r"
        struct Box<T> { void put<T>(T value) {} }
    ");

    /// A generic value is an integer, a `bool` or an enum. Pass anything else as an argument, or as a constant of a
    /// type.
    VALUE_PARAMETER_TYPE = Compiler(30624), Error, Example::new(r"
        struct Blur<let radius : float> {}
    ");

    /// A generic value needs a type, as in `let N : int`.
    VALUE_PARAMETER_WITHOUT_TYPE = Compiler(30625), Error, Example::new(r"
        struct Grid<let N> {}
    ");

    /// An extension's generic arguments come from the type that it is applied to, so each parameter must appear in that
    /// type.
    UNUSED_EXTENSION_PARAMETER = Compiler(30855), Error, Example::new(r"
        struct Point {}
        extension<T> Point {}
    ");

    /// `fwd_diff`, `bwd_diff` and their like take a function, and are then called: `fwd_diff(f)(x)`. A variable or a
    /// field of a `functype` cannot be called either: only a parameter can.
    DISPATCH_OF_NON_FUNCTION = Compiler(33070), Error, Example::new(r"
        void slope(float scale) { fwd_diff(scale)(2); }
    ");

    /// A type is used where it must conform to an interface, and it does not. Having the right members is not enough:
    /// declare the conformance, on the type or in an extension.
    DOES_NOT_CONFORM = Compiler(38029), Error, Example::new(r"
        interface IShape {}
        struct Circle {}
        void draw<T : IShape>() {}
        void update() { draw<Circle>(); }
    ");

    /// The constraint `where A(B)` demands that a `B` convert to an `A`, and these generic arguments do not.
    DOES_NOT_CONVERT = Compiler(38043), Error, Example::new(r"
        struct Circle {}
        struct Scaled<T> where float(T) {}
        void update() { Scaled<Circle> scaled; }
    ");

    /// `where To(From) implicit` asks for a conversion that needs no cast, and these types have none.
    DOES_NOT_CONVERT_IMPLICITLY = Compiler(38042), Error, Example::new(r"
        struct Angle { __init(float radians) {} }
        void turn<T>(T amount) where Angle(T) implicit {}
        void update() { turn<float>(1); }
    ");

    /// `__hasDiffTypeInfo` holds for a function, and for a parameter with the same constraint. Other types lack it.
    NO_DIFF_TYPE_INFO = Compiler(30316), Error, Example::new(r"
        void record<F>() where __hasDiffTypeInfo(F) {}
        void update() { record<float>(); }
    ");
}
