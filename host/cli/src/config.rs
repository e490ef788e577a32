//! `config.toml` in the home, and the variables that override it.

use anyhow::{Context, Error, Result, anyhow};
use serde::Deserialize;
use witmoot_runtime::{Home, Limits};

use crate::input;

const LIMIT_VARIABLE: &str = "WITMOOT_LIMIT_";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    limits: toml::Table,
}

pub(crate) fn limits(home: &Home) -> Result<Limits> {
    let (path, mut limits) = (home.config_file(), Limits::default());
    if path.exists() {
        apply(&input::read_text(&path)?, &mut limits).with_context(|| path.display().to_string())?;
    }
    for (variable, value) in std::env::vars_os().filter(|(_, value)| !value.is_empty()) {
        let variable = variable.to_string_lossy();
        let Some(name) = variable.strip_prefix(LIMIT_VARIABLE) else { continue };
        limits.set(name, &value.to_string_lossy()).map_err(Error::msg).with_context(|| variable.to_string())?;
    }
    Ok(limits)
}

fn apply(text: &str, limits: &mut Limits) -> Result<()> {
    let config: Config = witmoot_catalog::parse_toml(text)?;
    config.limits.iter().try_for_each(|(name, value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        limits.set(name, &text).map_err(|why| anyhow!(why))
    })
}
