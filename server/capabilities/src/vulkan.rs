//! What SPIR-V needs of a Vulkan device. The tables come from Khronos's registries, and are read on first use.
//!
//! - [`SpirvCapability`] is a capability of the SPIR-V specification. [`SpirvUse::find`] says which of them an
//!   instruction, built-in, decoration or other enumerant needs.
//! - A [`Need`] is a capability (with the storage class of an atomic), an extension or a SPIR-V version.
//!   [`Need::enablers`] lists the alternative ways in which Vulkan provides it.

mod need;
mod spirv;
mod version;

pub use need::{Enabler, Need, Provider, StorageClass};
pub use spirv::{SpirvCapability, SpirvUse};
pub use version::Version;
