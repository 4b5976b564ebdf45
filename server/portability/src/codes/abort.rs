use syntax::{Example, declare_codes};

declare_codes! {
    subject "abort", "`abort`";

    /// `abort(format, …)` exists on spirv and glsl. It needs `VK_KHR_shader_abort` and loses the device, and the host
    /// needs `VK_KHR_device_fault` to read the message. Its arguments must be scalars or vectors, which the compiler
    /// checks only when it generates code.
    ///
    /// `abort()` with no message is HLSL's function. The compiler accepts it for every target, but has no code for it
    /// on spirv, glsl, metal or wgsl. That is reported as `unsupported-on-target`.
    ABORT_ARGUMENT_TYPE = Compiler(55211), Error, Example::new(r#"
        struct Cell { uint x; uint y; }

        [shader("compute")]
        [numthreads(8, 8, 1)]
        void run(uint3 id : SV_DispatchThreadID)
        {
            Cell cell = { id.x, id.y };
            abort("bad cell %u", cell);
        }
    "#).flags("-target spirv");

    /// `bwd_diff` cannot be taken of a function that calls `abort` itself. Move the call into a function that is not
    /// differentiable.
    ABORT_IN_BACKWARD_DERIVATIVE = Compiler(55212), Error, Example::new(r#"
        RWStructuredBuffer<float> results;

        [Differentiable]
        float root(float x) { if (x < 0) abort("negative"); return sqrt(x); }

        [shader("compute")] [numthreads(1, 1, 1)]
        void run()
        {
            var x = diffPair(results[0]);
            bwd_diff(root)(x, 1);
            results[0] = x.d;
        }
    "#).flags("-target spirv");
}
