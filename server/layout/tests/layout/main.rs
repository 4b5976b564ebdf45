//! The layout of small programs, and of random ones as the compiler generates them.

mod bindings;
mod generated;
mod host;
mod incremental;
mod memory;
mod sharing;
mod support;
mod varyings;
