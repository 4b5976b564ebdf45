use syntax::{Example, declare_codes};

declare_codes! {
    subject "devices", "What a device lacks";

    /// The SPIR-V that the compiler will generate declares a capability or an extension, or has a version, that the
    /// device of `--device` does not guarantee. The pipeline would fail to load there. The message names the Vulkan
    /// feature, extension or version that provides it.
    ///
    /// A call is reported at each of its places. A type or a declaration is reported once for each entry point. It is
    /// only a warning where the compiler may yet remove the cause, as behind a link-time constant or one of several
    /// implementations of an interface.
    DEVICE_LACKS_FEATURE = Rule("device-lacks-feature"), Error, Example::new(r#"
        RWByteAddressBuffer weights;

        [shader("compute")]
        [numthreads(64, 1, 1)]
        void run(uint3 id : SV_DispatchThreadID)
        {
            weights.InterlockedAddF32(id.x * 4, 0.25);
        }
    "#).flags("-target spirv --device roadmap-2024");
}
