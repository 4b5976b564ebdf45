//! The `slang-analyzer` binary: the command line, the language server, and the bridge to the user's compiler.
//!
//! Invariants: findings and verdicts come from the crates below, and are only shown here; only `lsp` sees protocol
//! types; only `process` starts a program.

// The server is the only user of the code that follows a changing project.
#![cfg_attr(not(feature = "lsp"), allow(dead_code, unused_imports))]

mod allocator;
mod cli;
mod compiler;
mod folders;
#[cfg(feature = "lsp")]
mod lsp;
mod process;

use std::process::ExitCode;

use project::parallel::STACK_SIZE;

fn main() -> ExitCode {
    stacker::grow(STACK_SIZE, || compiler::child::main().unwrap_or_else(cli::main))
}
