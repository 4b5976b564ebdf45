use syntax::{Example, declare_codes};

declare_codes! {
    subject "statements", "Statements";

    /// `break` leaves a loop or a `switch`, and there is none around it. To leave a function, use `return`.
    BREAK_OUTSIDE_LOOP = Compiler(30003), Error, Example::new(r"
        void stop() { break; }
    ");

    /// `continue` starts the next round of a loop, and there is none around it.
    CONTINUE_OUTSIDE_LOOP = Compiler(30004), Error, Example::new(r"
        void skip() { continue; }
    ");

    /// The function has a result, so each `return` needs a value.
    RETURN_WITHOUT_VALUE = Compiler(30006), Error, Example::new(r"
        float depth() { return; }
    ");

    /// `break` can name only the label of a statement that it stands in.
    UNKNOWN_LABEL = Compiler(30053), Error, Example::new(r"
        void search() { for (;;) { break outer; } }
    ");

    /// `break` can name only the label of a loop or a `switch`.
    LABEL_NOT_BREAKABLE = Compiler(30054), Error, Example::new(r"
        void search() { outer: { break outer; } }
    ");

    /// The condition is an assignment. To compare, write `==`. If the assignment is meant, put it in parentheses of its
    /// own.
    ASSIGNMENT_AS_CONDITION = Compiler(30057), Error, Example::new(r"
        void finish(bool done) { if (done = true) {} }
    ");

    /// The statement compares, and drops the result. To assign, write `=`.
    UNUSED_COMPARISON = Compiler(30058), Warning, Example::new(r"
        void reset(inout int count) { count == 0; }
    ");

    /// The function is marked `[NoDiscard]`, so its result must be used.
    DISCARDED_RESULT = Compiler(30059), Error, Example::new(r"
        [NoDiscard] bool reserve() { return true; }
        void update() { reserve(); }
    ");

    /// `try` goes directly before a call of a function that throws.
    TRY_WITHOUT_CALL = Compiler(30090), Error, Example::new(r"
        enum Fault { Empty }
        int load(int value) throws Fault { return try value; }
    ");

    /// The function that is called does not throw, so it needs no `try`.
    TRY_WITHOUT_THROW = Compiler(30091), Error, Example::new(r"
        enum Fault { Empty }
        void clear() {}
        void load() throws Fault { try clear(); }
    ");

    /// Nothing handles the error of this call. Put it in `do { … } catch`, or declare that the caller `throws`.
    TRY_NOT_HANDLED = Compiler(30093), Error, Example::new(r"
        enum Fault { Empty }
        void load() throws Fault { throw Fault.Empty; }
        void update() { try load(); }
    ");

    /// A call of a function that throws must be marked with `try`.
    MISSING_TRY = Compiler(30094), Error, Example::new(r"
        enum Fault { Empty }
        void load() throws Fault { throw Fault.Empty; }
        void update() throws Fault { load(); }
    ");

    /// The call throws another type of error than the caller does. Catch it, and throw the caller's own.
    TRY_ERROR_MISMATCH = Compiler(30095), Error, Example::new(r"
        enum Fault { Empty }
        enum Overflow { Full }
        void load() throws Fault { throw Fault.Empty; }
        void update() throws Overflow { try load(); }
    ");

    /// A deferred block runs while its scope is being left, so `break` cannot jump out of it.
    BREAK_LEAVES_DEFER = Compiler(30108), Error, Example::new(r"
        void search() { for (;;) { defer { break; } } }
    ");

    /// A deferred block runs while its scope is being left, so `continue` cannot jump out of it.
    CONTINUE_LEAVES_DEFER = Compiler(30109), Error, Example::new(r"
        void search() { for (;;) { defer { continue; } } }
    ");

    /// A deferred block runs while its scope is being left, so it cannot `return`.
    RETURN_LEAVES_DEFER = Compiler(30110), Error, Example::new(r"
        void update() { defer { return; } }
    ");

    /// A lambda takes its result type from its `return` statements, so they must all give the same type.
    LAMBDA_RESULTS_DIFFER = Compiler(30111), Error, Example::new(r"
        void update() { let sign = (int x) => { if (x > 0) return 1.0; return 0; }; }
    ");

    /// A lambda copies the variables that it uses, and this one's type cannot be copied. Pass it as a parameter.
    UNCOPYABLE_CAPTURE = Compiler(30112), Error, Example::new(r"
        [__NonCopyableType] struct Ticket { int number; }
        void enter(Ticket ticket) { let read = () => ticket.number; }
    ");

    /// An error cannot leave a deferred block. Catch it inside the block.
    THROW_LEAVES_DEFER = Compiler(30113), Error, Example::new(r"
        enum Fault { Empty }
        void load() throws Fault { defer { throw Fault.Empty; } }
    ");

    /// The error of this call would leave a deferred block. Catch it inside the block.
    TRY_LEAVES_DEFER = Compiler(30114), Error, Example::new(r"
        enum Fault { Empty }
        void flush() throws Fault { throw Fault.Empty; }
        void load() throws Fault { defer { try flush(); } }
    ");

    /// Nothing handles this `throw`. Put it in `do { … } catch`, or declare that the function `throws`.
    THROW_NOT_HANDLED = Compiler(30115), Error, Example::new(r"
        enum Fault { Empty }
        void load() { throw Fault.Empty; }
    ");

    /// The value that is thrown is not of the type that the function declares after `throws`.
    THROW_ERROR_MISMATCH = Compiler(30116), Error, Example::new(r"
        enum Fault { Empty }
        enum Overflow { Full }
        void load() throws Fault { throw Overflow.Full; }
    ");

    /// The loop declares and tests one variable, but steps another. That is a common slip in nested loops.
    LOOP_STEPS_ANOTHER_VARIABLE = Compiler(30507), Warning, Example::new(r"
        void scan(int y) { for (int x = 0; x < 4; y++) {} }
    ");

    /// The loop declares and steps one variable, but tests another. That is a common slip in nested loops.
    LOOP_TESTS_ANOTHER_VARIABLE = Compiler(30508), Warning, Example::new(r"
        void scan(int y) { for (int x = 0; y < 4; x++) {} }
    ");

    /// The step takes the variable away from the bound that it is tested against, so the loop ends only when it wraps
    /// around.
    LOOP_STEPS_AWAY = Compiler(30511), Warning, Example::new(r"
        void scan() { for (int x = 0; x < 4; x--) {} }
    ");

    /// The step leaves the loop's variable as it is, so the condition never changes.
    LOOP_STEP_IS_ZERO = Compiler(30512), Warning, Example::new(r"
        void scan() { for (int x = 0; x < 4; x += 0) {} }
    ");

    /// The condition is false from the start, so the body never runs. The comparison may be the wrong way round.
    LOOP_NEVER_RUNS = Compiler(30514), Warning, Example::new(r"
        void scan() { for (int x = 4; x < 0; x++) {} }
    ");

    /// A `switch` has one `default` at most.
    REPEATED_DEFAULT = Compiler(30602), Error, Example::new(r"
        void choose(int mode) { switch (mode) { default: break; default: break; } }
    ");

    /// Two cases of a `switch` have the same value, perhaps under different names.
    REPEATED_CASE = Compiler(30605), Error, Example::new(r"
        void choose(int mode) { switch (mode) { case 1: break; case 1: break; } }
    ");
}
