//! Turns on logs and traces, as the flags and `[telemetry]` say.

use anyhow::Result;
use clap::Args;
use tracing::span::EnteredSpan;
use witmoot_telemetry::{LogFormat, LogLevel, Settings, Telemetry, spans};

use crate::site::Site;

#[derive(Args)]
#[command(next_help_heading = "Logs, on standard error")]
pub(crate) struct LogArgs {
    /// error, warn, info (each request and run) or debug (each call too) [default: warn]
    #[arg(long, value_name = "LEVEL")]
    log_level: Option<LogLevel>,
    /// text or json [default: text]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
    /// Log every MCP message, with its scripts and results
    #[arg(long)]
    log_wire: bool,
}

/// When it is dropped, the command's span ends, and then the last spans are sent.
pub(crate) struct Started {
    _span: Option<EnteredSpan>,
    _telemetry: Telemetry,
}

impl LogArgs {
    pub(crate) fn start(&self, site: &Site) -> Result<Started> {
        let mut settings: Settings = site.config.section("telemetry")?;
        settings.log_level = self.log_level.unwrap_or(settings.log_level);
        settings.log_format = self.log_format.unwrap_or(settings.log_format);
        settings.log_wire |= self.log_wire;
        Ok(Started { _span: None, _telemetry: witmoot_telemetry::start(&settings) })
    }
}

/// For a command that makes one run.
pub(crate) fn start_command(site: &Site, name: &'static str) -> Result<Started> {
    let telemetry = witmoot_telemetry::start(&site.config.section("telemetry")?);
    Ok(Started { _span: spans::is_on().then(|| spans::command(name).entered()), _telemetry: telemetry })
}

/// The other commands read no settings, so that a git hook never waits for a collector.
pub(crate) fn start_plain() -> Started {
    Started { _span: None, _telemetry: witmoot_telemetry::start_plain() }
}
