use syntax::{Example, declare_codes};

declare_codes! {
    subject "flow", "Control flow";

    /// No path reaches this statement, since a `return`, `break` or `continue` comes before it.
    UNREACHABLE_CODE = Compiler(41000), Warning, Example::new(r"
        int next(int count)
        {
            return count;
            count++;
        }
    ");

    /// Some path reaches the end of the function without returning a value. On spirv, glsl and wgsl, that is an error
    /// (E41009) once an entry point calls it.
    MISSING_RETURN = Compiler(41010), Warning, Example::new(r"
        int sign(int x) { if (x > 0) return 1; }
    ");

    /// An `out` parameter starts with no value, whatever the caller passed. To read the caller's value, make it
    /// `inout`.
    OUT_PARAMETER_READ_UNSET = Compiler(41015), Warning, Example::new(r"
        void increase(out int count) { count = count + 1; }
    ");

    /// The variable is read before anything gives it a value. Slang does not set variables to zero.
    VARIABLE_READ_UNSET = Compiler(41016), Warning, Example::new(r"
        int add(int count)
        {
            int total;
            return total + count;
        }
    ");

    /// The function can return without writing to an `out` parameter, and the caller's variable then holds anything.
    /// Write it on every path, or make it `inout`.
    OUT_PARAMETER_LEFT_UNSET = Compiler(41018), Warning, Example::new(r"
        void measure(out int width) {}
    ");

    /// The constructor can return without giving each field a value. Set the field, or give it a default where it is
    /// declared.
    FIELD_LEFT_UNSET = Compiler(41020), Warning, Example::new(r"
        struct Range
        {
            int low;
            int high;
            __init() { low = 0; }
        }
    ");

    /// The variable has a value on some of the paths that lead here, but not on all. Give it one where it is declared.
    VARIABLE_MAY_BE_UNSET = Compiler(41035), Warning, Example::new(r"
        int sum(int count)
        {
            int last;
            for (int i = 0; i < 4; i++) { if (i > 0) count += last; last = i; }
            return count;
        }
    ");
}
