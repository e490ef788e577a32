//! Where the stores are, as `--store` and its like say. No error repeats the value, which may hold a password.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use witmoot_runtime::Storage;
use witmoot_store::{Database, Endpoint, Scratch};

use crate::config::Config;
use crate::site::{Site, variable};

pub(crate) const HOME: &str = "home";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    url: Option<String>,
}

pub(crate) fn chosen(flag: Option<String>, config: &Config) -> Result<Storage> {
    let (source, value) = match (flag, variable("WITMOOT_STORE")) {
        (Some(value), _) => ("--store", value),
        (None, Some(value)) => ("WITMOOT_STORE", value),
        (None, None) => ("`url` in [store]", config.section::<Settings>("store")?.url.unwrap_or(HOME.into())),
    };
    Ok(match value.trim() {
        HOME => Storage::Folders,
        "memory" => Storage::Memory(Scratch::new()?.into()),
        url if Endpoint::is_url(url) => Storage::Postgres(Database::new(url).context(source)?),
        _ => {
            bail!("{source} takes a URL that starts with postgres://, `memory` or `{HOME}`; WITMOOT_DIR names a folder")
        }
    })
}

/// For a command that tells another program how to start this one. A URL is not handed on, as it may hold a password.
pub(crate) fn warn_unless_configured(site: &Site) -> Result<()> {
    if let Some(database) = site.home.database()
        && site.config.section::<Settings>("store")?.url.is_none()
    {
        let file = site.home.config_file();
        tracing::warn!(
            "what is set up here will use {database} only if that is `url` under [store] in {}",
            file.display()
        );
    }
    Ok(())
}
