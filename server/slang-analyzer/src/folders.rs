//! Our places in the user's home.

use std::path::PathBuf;

use anyhow::Context;
use etcetera::BaseStrategy;

const NAME: &str = "slang-analyzer";

/// All that is in it can be made again.
pub(crate) fn cache() -> anyhow::Result<PathBuf> {
    Ok(etcetera::choose_base_strategy().context("this user has no cache folder")?.cache_dir().join(NAME))
}

pub(crate) fn user_settings() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join(NAME).join("config.toml"))
}
