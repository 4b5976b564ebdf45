use syntax::{Example, declare_codes};

declare_codes! {
    subject "build", "Flags of the build";

    /// The requested capability needs a later version of the target than the requested profile. Raise the profile, or
    /// drop one of the two.
    CAPABILITY_BEYOND_PROFILE = Compiler(46), Error, Example::new(r#"
        [shader("compute")] [numthreads(1, 1, 1)]
        void run() {}
    "#).flags("-target spirv -profile spirv_1_3 -capability spirv_1_6");

    /// No function has the name that `-entry` gives, or another declaration has it too, as the built-in `step` does. A
    /// function in a namespace is named with its path, as in `passes::blur`.
    ENTRY_POINT_NOT_FOUND = Compiler(38000), Error, Example::new(r"
        void sharpen() {}
    ").flags("-entry blur -stage compute");

    /// A generic entry point has no code until its arguments are known. Give them as in `-entry 'run<Blur>'`, with
    /// `-specialize` after the `-entry`, or with `specialize` under `[[entry-points]]`.
    UNSPECIALISED_ENTRY_POINT = Compiler(38014), Error, Example::new(r#"
        [shader("compute")] [numthreads(1, 1, 1)]
        void run<int N>() {}
    "#).flags("-target spirv -entry run");

    /// An entry point takes one `-specialize` for each generic parameter, and then one for each parameter whose type is
    /// an interface.
    SPECIALISATION_COUNT = Compiler(38025), Error, Example::new(r#"
        [shader("compute")] [numthreads(1, 1, 1)]
        void run<int N>() {}
    "#).flags("-target spirv -entry run -specialize 1 -specialize 2");

    /// `-conformance` names a type or an interface that no checked module has.
    CONFORMANCE_NOT_FOUND = Compiler(72), Error, Example::new(r#"
        interface ILight {}

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() {}
    "#).flags("-target spirv -entry run -conformance Sun:ILight");

    /// The type that `-conformance` names does not conform to its interface.
    FALSE_CONFORMANCE = Compiler(73), Error, Example::new(r#"
        interface ILight {}
        struct Sun {}

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() {}
    "#).flags("-target spirv -entry run -conformance Sun:ILight");

    /// A value is given for an `extern` constant or struct that does not exist. A name in the settings must be declared
    /// `extern` in some file of the project, and one after `-extern` in a module that is checked.
    UNKNOWN_EXTERN = Rule("unknown-extern"), Error, Example::new(r"
        extern static const bool isPrecise;
    ").flags("-extern isPresice=true");

    /// `[[variants]]` gives values to a macro that no file of the project mentions, so they are all the same program. It
    /// may be misspelt.
    UNREAD_VARIANT_MACRO = Rule("unread-variant-macro"), Warning, Example::new(r"
        #ifdef USE_FOG
        #endif
        //- slang-analyzer.toml
        [[variants]]
        macros.USE_FGO = [0, 1]
    ");

    /// `-stage` or the profile names another stage than the function's `[shader]` attribute does. The flag wins.
    STAGE_OVERRIDDEN = Compiler(38006), Warning, Example::new(r#"
        [shader("vertex")]
        void run() {}
    "#).flags("-entry run -stage fragment");

    /// Nothing says which stage the entry point is for. Add `[shader("…")]` to it, or `-stage` after its `-entry`.
    MISSING_STAGE = Compiler(38007), Error, Example::new(r"
        void run() {}
    ").flags("-entry run");

    /// A function looks like an entry point, but nothing marks it as one, so it is checked against no target. Add
    /// `[shader("…")]` to it, or name it under `[[entry-points]]` in `slang-analyzer.toml`. Only the editor gives this
    /// hint: for a `main`, and for a function such as `psMain` whose semantics belong to a stage.
    UNMARKED_ENTRY_POINT = Rule("unmarked-entry-point"), Note,
        Example::provoked_by("a_main_that_nothing_marks_gets_a_hint_and_a_fix");

    /// A capability is requested for a target that it cannot belong to, and the compiler ignores it without a word. A
    /// SPIR-V extension that is requested for glsl is dropped too, which is a warning. In a settings file, a fix moves
    /// the capability to the targets that can have it.
    INCOMPATIBLE_CAPABILITY = Rule("incompatible-capability"), Error, Example::new(r#"
        [shader("compute")]
        [numthreads(1, 1, 1)]
        void run() {}
    "#).flags("-target metal -capability hlsl_nvapi");

    /// The import leads to a `.slang-module`, and its source is nowhere to be found. Your own Slang compiler can read its
    /// declarations, but not what its functions need on a target, so the verdict on an entry point that calls one is
    /// unknown. Without a compiler, no name that the module might declare is reported either. Add its source's folder to
    /// the search paths, or let `check --verify` ask the compiler.
    OPAQUE_MODULE = Rule("opaque-module"), Note, Example::new(r"
        import noise;
        float grain(float x) { return hash(x); }
        //- noise.slang-module
        (the bytes that slangc wrote)
    ");
}
