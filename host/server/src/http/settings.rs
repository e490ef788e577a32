//! What the operator says about the HTTP server.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use witmoot_runtime::Role;
use witmoot_runtime::sandbox::Level;

use super::console::ConsoleFiles;
use super::oidc::OidcSettings;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct HttpSetup {
    pub server: ServerSettings,
    pub oidc: OidcSettings,
    /// The value of `WITMOOT_OPERATOR_TOKEN`.
    pub operator_token: Option<String>,
    /// No token has more than these on this server.
    pub highest_role: Option<Role>,
    pub highest_level: Option<Level>,
    /// The pattern of the only operations that its routes beside MCP offer.
    pub only: Option<&'static str>,
    pub console: ConsoleFiles,
}

/// `[server]` in the configuration file.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ServerSettings {
    pub listen: String,
    pub tls_cert: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
    /// Where clients find the server, if that is a proxy.
    pub public_url: Option<String>,
    pub allowed_hosts: Vec<String>,
    pub allowed_origins: Vec<String>,
    pub requests_per_minute: Option<NonZeroU32>,
    pub concurrent_requests: Option<NonZeroU32>,
    /// How long a connection may take to send a request's head, or pause in its body.
    pub idle_timeout: String,
    pub console: bool,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:1731".into(),
            tls_cert: None,
            tls_key: None,
            public_url: None,
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            requests_per_minute: None,
            concurrent_requests: None,
            // Above the minute for which load balancers keep a connection, so that it is they who close it.
            idle_timeout: "90s".into(),
            console: true,
        }
    }
}

pub(super) fn duration(setting: &str, text: &str) -> Result<Duration> {
    let duration = witmoot_catalog::parse_duration(text).with_context(|| setting.to_owned())?;
    ensure!(!duration.is_zero() && duration <= DAY, "{setting}: give a time above zero, and of at most a day");
    Ok(duration)
}
