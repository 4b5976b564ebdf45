use syntax::{Example, declare_codes};

declare_codes! {
    subject "inline-spirv", "Inline SPIR-V";

    /// Slang drops DXC's `vk::ext_*` attributes, with only a warning that they are unknown (E31000). A capability or
    /// extension that one asks for never reaches the SPIR-V, and neither does one in `[require]`: only `OpCapability`
    /// and `OpExtension` inside `spirv_asm` do. A fix moves them there.
    ///
    /// A function that `vk::ext_instruction` binds to an instruction is left with no body, so calling it is an error. A
    /// fix writes the body.
    DXC_ATTRIBUTE_IGNORED = Rule("dxc-attribute-ignored"), Warning, Example::new(r#"
        [[vk::ext_capability(5055)]]
        [[vk::ext_extension("SPV_KHR_shader_clock")]]
        [shader("compute")]
        [numthreads(1, 1, 1)]
        void run() {}
    "#).flags("-target spirv");

    /// The compiler copies an instruction from `spirv_asm` or `vk::spirv_instruction` into its output without declaring
    /// the capability that the instruction needs. Unless something else that the entry point reaches declares it, the
    /// SPIR-V is invalid. `[require]` does not declare it. A fix adds `OpCapability`, and the extension that goes with
    /// it.
    UNDECLARED_SPIRV_CAPABILITY = Rule("undeclared-spirv-capability"), Error, Example::new(r#"
        RWStructuredBuffer<uint2> stamps;

        [shader("compute")]
        [numthreads(1, 1, 1)]
        void run()
        {
            uint device = 1;
            stamps[0] = spirv_asm { result:$$uint2 = OpReadClockKHR $device };
        }
    "#).flags("-target spirv");
}
