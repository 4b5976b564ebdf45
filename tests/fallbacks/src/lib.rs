//! Proves each fallback: a small shader is fixed by the analyzer, compiled, validated and executed.
//!
//! Tooling only. Nothing that is shipped depends on this crate.

mod proof;
mod proofs;
mod spirv;
mod vulkan;

pub use proof::{Form, Proof};
pub use proofs::all;
pub use spirv::declared_capabilities;
pub use vulkan::{Gpu, Outcome};
