//! Metrics, traces and logs. Each costs one load of a flag until it has been turned on.
//!
//! Labels and span attributes hold names, counts and the host's own codes. Only the `wire` log sees what callers send.

mod export;
mod logs;
pub mod metrics;
mod settings;
pub mod spans;
pub mod wire;

use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::prelude::*;

pub use crate::export::collector;
pub use crate::logs::note_as_json;
pub use crate::settings::{LogFormat, LogLevel, Settings};

/// Sends the spans that are still waiting when it is dropped.
pub struct Telemetry(Option<SdkTracerProvider>);

/// Starts the process's logs and, if a collector is named, its traces. Call it once, outside any async runtime.
pub fn start(settings: &Settings) -> Telemetry {
    let (provider, problem) = match export::provider(settings) {
        Ok(provider) => (provider, None),
        Err(problem) => (None, Some(problem)),
    };
    tracing_subscriber::registry().with(logs::layer(settings)).with(provider.as_ref().map(spans::layer)).init();
    // The `OTEL_` variables may have been set for some other program, so they never keep this one from running.
    if let Some(problem) = problem {
        tracing::warn!("no traces are sent: {problem:#}");
    }
    Telemetry(provider)
}

/// Only warnings, as text.
pub fn start_plain() -> Telemetry {
    tracing_subscriber::registry().with(logs::layer(&Settings::default())).init();
    Telemetry(None)
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        self.0.iter().for_each(export::finish);
    }
}
