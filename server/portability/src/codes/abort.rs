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
}
