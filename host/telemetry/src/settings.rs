//! `[telemetry]` in the configuration file.

use std::str::FromStr;

use serde::Deserialize;
use tracing::level_filters::LevelFilter;
use url::Url;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub log_level: LogLevel,
    pub log_format: LogFormat,
    /// Whether every MCP message is logged, arguments and results included.
    pub log_wire: bool,
    pub(crate) otlp_endpoint: Option<Endpoint>,
    pub(crate) service_name: Option<String>,
    pub(crate) sample_ratio: Option<Ratio>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct LogLevel(pub(crate) LevelFilter);

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(try_from = "String")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

/// Where spans are posted.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Endpoint(pub(crate) Url);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Ratio(pub(crate) f64);

impl Default for LogLevel {
    fn default() -> Self {
        Self(LevelFilter::WARN)
    }
}

impl FromStr for LogLevel {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match &*name.trim().to_lowercase() {
            "error" => Ok(Self(LevelFilter::ERROR)),
            "warn" | "warning" => Ok(Self(LevelFilter::WARN)),
            "info" => Ok(Self(LevelFilter::INFO)),
            "debug" => Ok(Self(LevelFilter::DEBUG)),
            _ => Err(format!("{name:?} is not a log level; use error, warn, info or debug")),
        }
    }
}

impl FromStr for LogFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match &*name.trim().to_lowercase() {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err(format!("{name:?} is not a log format; use text or json")),
        }
    }
}

impl TryFrom<String> for LogLevel {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl TryFrom<String> for LogFormat {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl Endpoint {
    const PATH: &str = "/v1/traces";

    /// An address that is used as it stands. It may hold a password, so the error does not quote it.
    pub(crate) fn exactly(address: &str) -> Result<Self, String> {
        let url = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or_else(|| "a collector's address is a URL, such as http://localhost:4318".into())
    }
}

/// From a collector's address, with or without the path of its traces.
impl TryFrom<String> for Endpoint {
    type Error = String;

    fn try_from(address: String) -> Result<Self, String> {
        let Self(mut url) = Self::exactly(&address)?;
        let path = format!("{}{}", url.path().trim_end_matches('/').trim_end_matches(Self::PATH), Self::PATH);
        url.set_path(&path);
        Ok(Self(url))
    }
}

impl TryFrom<f64> for Ratio {
    type Error = String;

    fn try_from(ratio: f64) -> Result<Self, String> {
        if (0.0..=1.0).contains(&ratio) { Ok(Self(ratio)) } else { Err(format!("{ratio} is not from 0 to 1")) }
    }
}
