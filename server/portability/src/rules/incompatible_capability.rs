//! A capability that is requested for the wrong target. It is found in the request alone, by `check_request`.

use super::Rule;

pub(super) const RULE: Rule = Rule {
    name: "incompatible-capability",
    compiler_codes: &[],
    explanation: "\
A capability is requested for a target that it cannot belong to, and the compiler ignores it without a word. A SPIR-V
extension that is requested for glsl is dropped too, which is a warning. In a settings file, a fix moves the
capability to the targets that can have it.",
    example: r#"[shader("compute")]
[numthreads(1, 1, 1)]
void run() {}
"#,
    flags: "-target metal -capability hlsl_nvapi",
};
