//! Tests through the public API. Those that are ignored compare with slangc.

mod fixes;
mod incremental;
mod markdown;
mod messages;
mod support;
