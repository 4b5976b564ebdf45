use syntax::declare_codes;

declare_codes! {
    subject "analyzer", "Faults outside the shader";

    /// A settings file cannot be understood.
    INVALID_SETTINGS = Rule("invalid-settings"), Error;

    /// slangc was asked to confirm the findings, and gave no answer.
    COMPILER_FAILED = Rule("compiler-failed"), Error;

    /// slang-analyzer failed on this file. That is a bug, whatever the file holds.
    INTERNAL_ERROR = Rule("internal-error"), Error;
}
