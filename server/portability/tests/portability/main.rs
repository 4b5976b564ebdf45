//! Tests through the public API. Those that are ignored compare with slangc.

mod fallbacks;
mod fixes;
mod incremental;
mod markdown;
mod messages;
mod support;
