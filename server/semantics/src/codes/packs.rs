use syntax::{Example, declare_codes};

declare_codes! {
    subject "packs", "Packs";

    /// `each` takes one element at a time from a pack or a tuple, and this is neither.
    EACH_WITHOUT_PACK = Compiler(30103), Error, Example::new(r"
        void use(int value) {}
        void update(int count) { expand use(each count); }
    ");

    /// `each` stands for one element at a time, so it needs an `expand` around it to repeat the expression.
    EACH_OUTSIDE_EXPAND = Compiler(30104), Error, Example::new(r"
        void use<T>(T value) {}
        void useAll<each T>(expand each T values) { use(each values); }
    ");

    /// `expand` repeats an expression for each element of a pack, which an `each` inside it must name.
    EXPAND_WITHOUT_EACH = Compiler(30105), Error, Example::new(r"
        void use(int value) {}
        void update() { expand use(1); }
    ");

    /// Only a parameter can be a pack. To keep its values in a variable or a field, use a `Tuple`.
    PACK_VARIABLE = Compiler(30106), Error, Example::new(r"
        void keep<each T>(T values) { T copy; }
    ");

    /// A pack of parameters cannot be `out` or `inout`. Pass a `Tuple`.
    WRITTEN_PACK_PARAMETER = Compiler(30107), Error, Example::new(r"
        void clear<each T>(inout T values) {}
    ");

    /// `__first`, `__last` and their like work on a pack or a tuple.
    QUERY_WITHOUT_PACK = Compiler(30410), Error, Example::new(r"
        void update(int count) { __first(count); }
    ");

    /// `__first` and `__last` need an element, and this pack has none.
    QUERY_OF_EMPTY_PACK = Compiler(30411), Error, Example::new(r"
        void update() { __first(makeTuple()); }
    ");

    /// `nonempty` takes a pack that this declaration introduces with `each`.
    NONEMPTY_WITHOUT_PACK = Compiler(30413), Error, Example::new(r"
        void sum<each T>() where nonempty(int) {}
    ");

    /// The generic demands a pack that is not empty, and is given no element.
    EMPTY_PACK_ARGUMENT = Compiler(30414), Error, Example::new(r"
        struct Row<each T> where nonempty(T) {}
        void update() { Row<> row; }
    ");

    /// `nonempty` cannot be `optional`. Add an overload for the empty pack.
    OPTIONAL_NONEMPTY = Compiler(30415), Error, Example::new(r"
        void sum<each T>() where optional nonempty(T) {}
    ");

    /// `nonempty` names the pack of an enclosing declaration. Put the constraint on that declaration.
    NONEMPTY_OF_OUTER_PACK = Compiler(30416), Error, Example::new(r"
        struct Row<each T>
        {
            void sum<U>() where nonempty(T) {}
        }
    ");

    /// A constraint with `countof` takes a pack that this declaration introduces with `each`.
    LENGTH_WITHOUT_PACK = Compiler(30430), Error, Example::new(r"
        void sum<T>() where countof(T) == 2 {}
    ");

    /// A constraint with `countof` names the pack of an enclosing declaration. Put the constraint on that declaration.
    LENGTH_OF_OUTER_PACK = Compiler(30431), Error, Example::new(r"
        struct Row<each T>
        {
            void sum<U>() where countof(T) == 2 {}
        }
    ");

    /// The pack has another length than a `countof` constraint demands.
    PACK_LENGTH_MISMATCH = Compiler(30433), Error, Example::new(r"
        void pair<each T>(T values) where countof(T) == 2 {}
        void update() { pair(1, 2, 3); }
    ");

    /// A constraint on the length of a pack cannot be `optional`.
    OPTIONAL_PACK_LENGTH = Compiler(30434), Error, Example::new(r"
        void sum<each T>() where optional countof(T) == 2 {}
    ");

    /// A pack takes all the remaining generic arguments, so plain parameters must come before it.
    PARAMETER_AFTER_PACK = Compiler(30522), Error, Example::new(r"
        struct Row<each T, Key> {}
    ");
}
