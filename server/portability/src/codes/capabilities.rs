use syntax::{Example, declare_codes};

declare_codes! {
    subject "capabilities", "Capabilities";

    /// A case of `__target_switch` or `__stage_switch` is labelled with a target, a stage or a capability, and there is
    /// none of this name.
    UNKNOWN_CASE_LABEL = Compiler(29110), Error, Example::new(r"
        void flush() { __target_switch { case vulkan: break; } }
    ");

    /// `__target_switch` selects by target. To select by stage, use `__stage_switch`.
    STAGE_IN_TARGET_SWITCH = Compiler(29115), Error, Example::new(r"
        void flush() { __target_switch { case vertex: break; } }
    ");

    /// `__stage_switch` selects by stage. To select by target, use `__target_switch`.
    UNKNOWN_STAGE_LABEL = Compiler(31100), Error, Example::new(r"
        void flush() { __stage_switch { case metal: break; } }
    ");

    /// The declaration uses things that share no target and stage, so it can run nowhere. Put each under its own case
    /// of a `__target_switch`.
    CONFLICTING_USE = Compiler(36100), Error, Example::new(r"
        [require(metal)] void apple() {}
        [require(wgsl)] void web() {}
        void both() { apple(); web(); }
    ");

    /// The statement cannot run on any target and stage that the rest of the function, or the label of its case,
    /// allows.
    CONFLICTING_STATEMENT = Compiler(36101), Error, Example::new(r"
        [require(compute)] void reduce() {}
        void cull() { reduce(); discard; }
    ");

    /// Two parts of one case of a `__target_switch` share no target and stage, so the case can run nowhere.
    CONFLICT_WITH_CASE = Compiler(36102), Error, Example::new(r"
        [require(cuda)] void launch() {}
        [require(metal)] void apple() {}
        void update() { __target_switch { case cuda: launch(); apple(); } }
    ");

    /// The function uses more than its `[require]` declares, so its callers would be misled. Add the capability to the
    /// attribute, or avoid the call. In a file that starts with `module`, only public functions are checked.
    UNDECLARED_CAPABILITY = Compiler(36104), Error, Example::new(r"
        [require(hlsl, sm_6_6)] void modern() {}
        [require(hlsl, sm_6_0)] void old() { modern(); }
    ");

    /// No capability or stage has this name. The editor completes the names inside `[require]`.
    UNKNOWN_CAPABILITY = Compiler(36105), Error, Example::new(r"
        [require(spriv)] void shade() {}
    ");

    /// `[require]` takes the names of capabilities, with no quotes.
    NOT_A_CAPABILITY = Compiler(36106), Error, Example::new(r#"
        [require("spirv")] void shade() {}
    "#);

    /// The entry point uses something that the target, or its stage there, does not have. The notes follow the calls
    /// down to the cause, and `caps` shows where each function can run.
    ///
    /// To port it, put the call under a case of `__target_switch`, with other code for this target. Many built-ins have
    /// a fallback, which `check --fix` or the editor writes for you.
    UNAVAILABLE_ON_TARGET = Compiler(36107), Error, Example::new(r#"
        RWStructuredBuffer<uint> counts;

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { InterlockedAdd(counts[0], 1); }
    "#).flags("-target wgsl");

    /// The declaration claims a target that something it depends on does not have: a function that it calls, or the
    /// interface's member that it implements.
    TARGETS_DIFFER = Compiler(36108), Error, Example::new(r"
        [require(hlsl)] void direct() {}
        [require(hlsl)] [require(metal)] void portable() { direct(); }
    ");

    /// A case of `__target_switch` belongs to one target, but this capability stands for something on several. Name the
    /// target, or a capability of that target alone.
    CASE_OF_SEVERAL_TARGETS = Compiler(36109), Error, Example::new(r"
        void flush() { __target_switch { case sm_6_5: break; } }
    ");

    /// The member needs more than the interface's member declares, so a caller through the interface would be misled.
    /// Add the capability to the interface.
    IMPLEMENTATION_REQUIRES_MORE = Compiler(36110), Error, Example::new(r"
        module main;
        [require(hlsl, sm_6_6)] void modern() {}
        interface IPass { [require(hlsl)] void run(); }
        struct Blur : IPass { void run() { modern(); } }
    ");

    /// The capabilities in one `[require]` must all hold at once, and these cannot. For alternatives, write one
    /// attribute for each.
    CONTRADICTORY_REQUIRE = Compiler(36111), Error, Example::new(r"
        [require(metal, wgsl)] void shade() {}
    ");

    /// The profile is for another stage than the entry point's. Use one that names no stage, such as `sm_6_0`.
    PROFILE_STAGE_MISMATCH = Compiler(36112), Warning, Example::new(r#"
        [shader("compute")] [numthreads(1, 1, 1)]
        void run() {}
    "#).flags("-target spirv -profile ps_6_0 -entry run");

    /// A capability whose name starts with `_` is internal to the compiler, and may change in any release. Use the
    /// public one.
    INTERNAL_CAPABILITY = Compiler(36113), Warning, Example::new(r"
        [require(_sm_6_5)] void shade() {}
    ");

    /// The type requires more than its base or interface does, so it could not stand in for that everywhere.
    SUBTYPE_REQUIRES_MORE = Compiler(36114), Error, Example::new(r"
        [require(hlsl)] interface IPass {}
        [require(hlsl, sm_6_6)] struct Blur : IPass {}
    ");

    /// `[shader]` takes one stage, and this name stands for several. Write one entry point for each.
    SEVERAL_STAGES = Compiler(36116), Error, Example::new(r#"
        [shader("compute_fragment")] void run() {}
    "#);

    /// The declaration claims a stage that something it depends on does not have. Add the stages that it can run in to
    /// its `[require]`.
    STAGES_DIFFER = Compiler(36117), Error, Example::new(r"
        [require(metal)] void cull() { discard; }
    ");

    /// The type lacks a target or a stage that its base or interface has, so it could not stand in for that everywhere.
    SUBTYPE_LESS_AVAILABLE = Compiler(36118), Error, Example::new(r"
        [require(hlsl)] [require(metal)] interface IPass {}
        [require(metal)] struct Blur : IPass {}
    ");

    /// The member lacks a target or a stage that the interface's member has, so it could not be called through the
    /// interface everywhere.
    IMPLEMENTATION_LESS_AVAILABLE = Compiler(36119), Error, Example::new(r"
        module main;
        interface IPass { [require(hlsl)] [require(metal)] void run(); }
        struct Blur : IPass { [require(hlsl)] void run() {} }
    ");

    /// Of the cases for one target, the compiler takes the most demanding that the build allows. Neither of these
    /// includes the other, so it could not choose. Nest a second `__target_switch`.
    AMBIGUOUS_CASES = Compiler(36120), Error, Example::new(r"
        void flush() { __target_switch { case _sm_6_6: break; case hlsl_nvapi: break; } }
    ");

    /// The entry point needs more than the profile and capabilities of the build, so the compiler raises them, and the
    /// output may not load where you expect. Raise the profile, add `-capability`, or declare the need with `[require]`
    /// on the entry point. A `__requireCapability` is reported in the same way.
    PROFILE_RAISED = Compiler(41012), Warning, Example::new(r#"
        [require(hlsl, sm_6_6)] void modern() {}

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { modern(); }
    "#).flags("-target hlsl -profile sm_6_0");

    /// The entry point needs more than the profile and capabilities of the build, and `-restrictive-capability-check`
    /// forbids the compiler to raise them. Raise the profile, add `-capability`, or avoid the call.
    PROFILE_EXCEEDED = Compiler(41013), Error, Example::new(r#"
        [require(hlsl, sm_6_6)] void modern() {}

        [shader("compute")] [numthreads(1, 1, 1)]
        void run() { modern(); }
    "#).flags("-target hlsl -profile sm_6_0 -restrictive-capability-check");
}
