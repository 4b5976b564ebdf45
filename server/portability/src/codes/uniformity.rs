use syntax::{Example, declare_codes};

declare_codes! {
    subject "uniformity", "Calls that invocations must make together";

    /// A sample with an implicit level, a derivative, a barrier or a wave operation works only if neighbouring
    /// invocations reach it together. WGSL refuses a shader unless its own analysis proves that they do, so it also
    /// refuses some that would work. The notes lead from the call, through the branch, to the value at fault.
    ///
    /// Sample before the branch, or use `SampleLevel` or `SampleGrad`. Before a barrier, put the work under an `if` in
    /// place of returning early.
    ///
    /// On the other targets it is a warning, and only for a barrier that some threads of a group are sure to miss.
    NON_UNIFORM_CONTROL_FLOW = Rule("non-uniform-control-flow"), Error, Example::new(r#"
        Texture2D decal;
        SamplerState smooth;

        [shader("fragment")]
        float4 run(float2 uv : TEXCOORD0) : SV_Target
        {
            if (uv.x > 1)
                return 0;
            return decal.Sample(smooth, uv);
        }
    "#).flags("-target wgsl");
}
