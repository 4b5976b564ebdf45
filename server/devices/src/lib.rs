//! What a device has, on each graphics API, and what a host must request of one.
//!
//! - A [`Device`] is a set of features and limits, under the API's own names. [`Device::parse`] reads what the user
//!   writes: a class of devices or a Vulkan Profiles file, and additions to it.
//! - [`Requirements`] are the [`Feature`]s and amounts that some shaders take. They are printed for the host.
//!
//! Invariants: no I/O, and no knowledge of shaders. Each table names its source. Internal to slang-analyzer.

mod api;
mod description;
mod device;
mod direct3d;
mod facts;
mod metal;
mod requirements;
mod spelling;
mod vulkan;
mod webgpu;

pub use api::{Api, Feature};
pub use device::{Device, DeviceError, Lack};
pub use requirements::Requirements;
pub use spelling::ProfileFiles;
