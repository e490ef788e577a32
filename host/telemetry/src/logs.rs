//! Logs go to standard error, since standard output may be the MCP channel.

use std::io::{IsTerminal, stderr};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::{Layer, Registry, fmt};

use crate::{LogFormat, Settings, wire};

/// What a command tells its user, whatever the log level.
const NOTE_TARGET: &str = "command";

static IS_JSON: AtomicBool = AtomicBool::new(false);

pub(crate) fn layer(settings: &Settings) -> impl Layer<Registry> + use<> {
    // Libraries warn of their peers' mistakes, which are not ours to log, and their debug lines quote requests.
    let mut ours = Targets::new().with_target("witmoot", settings.log_level.0);
    if settings.log_wire {
        ours = ours.with_target(wire::TARGET, LevelFilter::DEBUG);
    }
    // If standard error is closed there is nobody to tell, and the default is to panic in trying.
    let lines = fmt::layer().with_writer(stderr).log_internal_errors(false);
    let lines = match settings.log_format {
        LogFormat::Json => {
            IS_JSON.store(true, Relaxed);
            ours = ours.with_target(NOTE_TARGET, LevelFilter::INFO);
            lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed()
        }
        LogFormat::Text if stderr().is_terminal() => lines.with_target(false).without_time().boxed(),
        LogFormat::Text => lines.with_target(false).boxed(),
    };
    lines.with_filter(ours)
}

/// When logs are JSON, so is all else on standard error. Returns false, having written nothing, when they are not.
pub fn note_as_json(text: &str) -> bool {
    if !IS_JSON.load(Relaxed) {
        return false;
    } else if let Some(error) = text.strip_prefix("error: ") {
        tracing::error!(target: NOTE_TARGET, "{error}");
    } else if let Some(warning) = text.strip_prefix("warning: ") {
        tracing::warn!(target: NOTE_TARGET, "{warning}");
    } else {
        tracing::info!(target: NOTE_TARGET, "{text}");
    }
    true
}
