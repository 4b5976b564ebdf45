//! What SPIR-V needs of a Vulkan device. The tables come from Khronos's registries, and are read on first use.
//!
//! - [`SpirvCapability`] is a capability of the SPIR-V specification. [`SpirvUse::find`] says which of them an
//!   instruction, built-in, decoration or other enumerant needs.
//! - A [`Need`] is a capability (with the storage class of an atomic), an extension or a SPIR-V version.
//!   [`Need::enablers`] lists the alternative ways in which Vulkan provides it.
//! - A [`Device`] comes from [`Device::named`] or [`Device::from_profile`]. [`Device::check`] gives a [`Lack`],
//!   which displays as what to enable.
//! - [`write_profile`] writes the Vulkan Profiles file that some needs demand.

mod device;
mod facts;
mod need;
mod read_profile;
mod spirv;
mod version;
mod write_profile;

pub use device::{Device, Lack};
pub use need::{Enabler, Need, Provider, StorageClass};
pub use read_profile::ProfileError;
pub use spirv::{SpirvCapability, SpirvUse};
pub use version::Version;
pub use write_profile::write_profile;
