//! The pieces that the board's commands print results with.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde_json::Value;

use crate::terminal::{self, count};

const SHORT_HASH_CHARS: usize = 12;

#[derive(Args, Clone, Copy)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Format {
    /// Prints a result as JSON, or as the lines that `describe` makes of it.
    pub(super) fn print(self, result: &Value, describe: impl FnOnce(&Value) -> Vec<String>) -> Result<()> {
        if self.json { say(format!("{result:#}")) } else { describe(result).into_iter().try_for_each(say) }
    }

    /// Prints a list as JSON, or as a line for each item.
    pub(super) fn list(self, list: Vec<Value>, if_empty: &str, line: impl Fn(&Value) -> String) -> Result<()> {
        self.print(&list.into(), |list| match items(list) {
            [] => vec![if_empty.to_owned()],
            list => list.iter().map(line).collect(),
        })
    }
}

pub(super) fn say(line: impl AsRef<str>) -> Result<()> {
    Ok(terminal::say(line.as_ref())?)
}

/// Prints a warning, unless it is null.
pub(super) fn warn(warning: &Value) {
    if !warning.is_null() {
        terminal::note(&format!("warning: {}", text(warning)));
    }
}

pub(super) fn status(ok: bool) -> ExitCode {
    if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A field on one line, so that nobody's text can pass for a line of ours. Null is empty.
pub(super) fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace("\r\n", "\n").replace('\t', " ").replace('\n', " ⏎ "),
        Value::Array(list) => list.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// A field after its label, or nothing if it is empty.
pub(super) fn with(label: &str, value: &Value) -> String {
    let text = text(value);
    if text.is_empty() { text } else { format!("{label}{text}") }
}

/// An indented line for each of these fields that is not empty, with its label.
pub(super) fn details(record: &Value, labelled: &[(&str, &str)]) -> Vec<String> {
    let lines = labelled.iter().map(|(label, field)| with(&format!("  {label}: "), &record[*field]));
    lines.filter(|line| !line.is_empty()).collect()
}

/// A heading with an indented line for each item, or nothing if there are none.
pub(super) fn section(heading: &str, list: &Value, line: impl Fn(&Value) -> String) -> Vec<String> {
    let lines = items(list).iter().map(|item| format!("  {}", line(item)));
    items(list).first().map(|_| format!("{heading}:")).into_iter().chain(lines).collect()
}

pub(super) fn short(hash: &Value) -> String {
    text(hash).chars().take(SHORT_HASH_CHARS).collect()
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A number with its noun, whose plural ends in s.
pub(super) fn counted(number: &Value, noun: &str) -> String {
    count(number.as_u64().unwrap_or_default(), noun, &format!("{noun}s"))
}

pub(super) fn event(event: &Value) -> String {
    format!("#{} {} {}: {}", event["seq"], text(&event["at"]), text(&event["actor"]), text(&event["summary"]))
}
