use syntax::{Example, declare_codes};

declare_codes! {
    subject "names", "Names";

    /// Nothing in scope has this name. Check its spelling, and that the module that declares it is imported. An import
    /// does not pass on its own imports unless they are `__exported`, and never passes on macros.
    UNDEFINED_NAME = Compiler(30015), Error, Example::new(r"
        int next() { return count + 1; }
    ");

    /// The type or namespace has no member of this name. A value of a generic type has only the members that its
    /// constraints promise. A function has a derivative only if it is `[Differentiable]`.
    UNDEFINED_MEMBER = Compiler(30027), Error, Example::new(r"
        struct Light { float power; }
        float brightness(Light light) { return light.colour; }
    ");

    /// A swizzle or an index such as `._2` names an element that the tuple or matrix does not have.
    UNDEFINED_ELEMENT = Compiler(30052), Error, Example::new(r"
        void split(Tuple<int, int> pair) { let third = pair._2; }
    ");

    /// A type is needed here, but the name stands for something else. A variable hides a type of the same name.
    NOT_A_TYPE = Compiler(30060), Error, Example::new(r"
        static int count;
        void clear() { count total; }
    ");

    /// `using` opens a namespace. To give a type another name, use `typealias`.
    NOT_A_NAMESPACE = Compiler(30061), Error, Example::new(r"
        struct Light {}
        using Light;
    ");

    /// The member belongs to each instance of its type, and there is no instance here. Reach it through a value, or
    /// make it `static`.
    NEEDS_INSTANCE = Compiler(30100), Error, Example::new(r"
        struct Light { float power; }
        float brightness() { return Light.power; }
    ");

    /// A static method belongs to the type and to no instance, so it cannot reach a field or a method through `this`.
    /// Remove `static`, or pass an instance.
    THIS_IN_STATIC_MEMBER = Compiler(30120), Error, Example::new(r"
        struct Light
        {
            float power;
            static float brightness() { return this.power; }
        }
    ");

    /// The scope already has a declaration of this name. Only functions can share one. A header that is included twice
    /// needs `#pragma once`.
    ALREADY_DECLARED = Compiler(30200), Error, Example::new(r"
        static int count;
        static float count;
    ");

    /// Two functions with the same name and parameter types both have a body. The names of parameters do not tell
    /// overloads apart.
    ALREADY_DEFINED = Compiler(30201), Error, Example::new(r"
        int twice(int count) { return count * 2; }
        int twice(int size) { return size + size; }
    ");

    /// Overloads must differ in their parameters. The result type alone does not tell them apart.
    OVERLOAD_BY_RESULT = Compiler(30202), Error, Example::new(r"
        int size(uint level);
        uint size(uint level);
    ");

    /// The declaration is marked as deprecated. The message has its author's advice.
    DEPRECATED = Compiler(31200), Warning, Example::new(r#"
        [deprecated("use fresh")] void stale() {}
        void update() { stale(); }
    "#);

    /// The declaration is marked as removed in the version of the language that this file uses. The message has its
    /// author's advice.
    REMOVED = Compiler(31207), Error, Example::new(r#"
        [RemovedSince(-1, "use fresh")] void stale() {}
        void update() { stale(); }
    "#);

    /// `this` is the instance that a method is called on, so it exists only inside a type.
    THIS_OUTSIDE_TYPE = Compiler(38101), Error, Example::new(r"
        void clear() { let copy = this; }
    ");

    /// `__return_val` names the result of a function only if that result's type cannot be copied. Elsewhere, use
    /// `return`.
    RETURN_VAL_NOT_AVAILABLE = Compiler(38104), Error, Example::new(r"
        int one() { __return_val = 1; return 1; }
    ");
}
