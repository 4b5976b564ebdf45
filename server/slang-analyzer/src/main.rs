//! The `slang-analyzer` binary: the command line, the language server, and the bridge to the user's compiler.
//!
//! Invariants: all I/O is here and no analysis is; only `lsp` sees protocol types; the editor and `check` get
//! their findings through the same `project`, so they cannot disagree.

// The server is the only user of the code that follows a changing project.
#![cfg_attr(not(feature = "lsp"), allow(dead_code, unused_imports))]

mod cli;
mod compiler;
mod folders;
#[cfg(feature = "lsp")]
mod lsp;
mod process;

use std::any::Any;
use std::process::ExitCode;

/// For each thread that runs queries. Only the pages that are touched cost memory.
const STACK_SIZE: usize = 64 << 20;

/// Analysis makes many small allocations, on every core at once.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    stacker::grow(STACK_SIZE, || compiler::child::main().unwrap_or_else(cli::main))
}

fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a query that it needed failed")
}
