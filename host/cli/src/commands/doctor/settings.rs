//! Reads every section of the configuration, as no other one command does.

use anyhow::Result;
use witmoot_runtime::{JobSettings, ModelSettings};

use super::report::Finding;
use crate::http_setup::HttpArgs;
use crate::site::{RunArgs, Site};

pub(super) fn problems(site: &Site) -> Vec<Finding> {
    let config = &site.config;
    let sections: [Result<()>; _] = [
        config.limits().map(drop),
        server_needs_a_token(site).map(drop),
        config.section::<witmoot_embed::Settings>("embed").map(drop),
        config.section::<JobSettings>("jobs").map(drop),
        config.section::<ModelSettings>("models").map(drop),
        config.section::<witmoot_runtime::ReplaySettings>("replay").map(drop),
        config.section::<witmoot_telemetry::Settings>("telemetry").map(drop),
    ];
    let mut errors: Vec<_> = sections.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect();
    // A file that cannot be parsed fails each section in the same words.
    errors.dedup();
    errors.into_iter().map(|error| Finding::failed(error, "correct or remove that setting")).collect()
}

pub(super) fn server_needs_a_token(site: &Site) -> Result<bool> {
    HttpArgs::default().setup(site, &RunArgs::default())?.needs_a_token()
}

/// Names the variables, and not their values, which may be passwords.
pub(super) fn summary(site: &Site) -> Finding {
    let file = site.home.config_file();
    let source = if file.exists() { file.display().to_string() } else { "the defaults".into() };
    let set =
        std::env::vars_os().filter(|(_, value)| !value.is_empty()).filter_map(|(name, _)| name.into_string().ok());
    let mut names: Vec<_> = set.filter(|name| name.starts_with("WITMOOT_") || name.starts_with("OTEL_")).collect();
    names.sort();
    Finding::ok(if names.is_empty() { source } else { format!("{source}, with {}", names.join(", ")) })
}
