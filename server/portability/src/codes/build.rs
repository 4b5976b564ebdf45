use syntax::{Example, declare_codes};

declare_codes! {
    subject "build", "Flags of the build";

    /// The requested capability needs a later version of the target than the requested profile. Raise the profile, or
    /// drop one of the two.
    CAPABILITY_BEYOND_PROFILE = Compiler(46), Error, Example::new(r#"
        [shader("compute")] [numthreads(1, 1, 1)]
        void run() {}
    "#).flags("-target spirv -profile spirv_1_3 -capability spirv_1_6");

    /// No function has the name that `-entry` gives. One in a namespace is named with its path, as in `passes::blur`.
    ENTRY_POINT_NOT_FOUND = Compiler(38000), Error, Example::new(r"
        void sharpen() {}
    ").flags("-entry blur -stage compute");

    /// `-stage` or the profile names another stage than the function's `[shader]` attribute does. The flag wins.
    STAGE_OVERRIDDEN = Compiler(38006), Warning, Example::new(r#"
        [shader("vertex")]
        void run() {}
    "#).flags("-entry run -stage fragment");

    /// Nothing says which stage the entry point is for. Add `[shader("…")]` to it, or `-stage` after its `-entry`.
    MISSING_STAGE = Compiler(38007), Error, Example::new(r"
        void run() {}
    ").flags("-entry run");

    /// A capability is requested for a target that it cannot belong to, and the compiler ignores it without a word. A
    /// SPIR-V extension that is requested for glsl is dropped too, which is a warning. In a settings file, a fix moves
    /// the capability to the targets that can have it.
    INCOMPATIBLE_CAPABILITY = Rule("incompatible-capability"), Error, Example::new(r#"
        [shader("compute")]
        [numthreads(1, 1, 1)]
        void run() {}
    "#).flags("-target metal -capability hlsl_nvapi");
}
