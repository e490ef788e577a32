//! What a cell's last run left.

use crate::cell_api::{self, Failure, Status};
use crate::limits;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use witmoot_sdk::host::log::Level;
use witmoot_sdk::scripts::Outcome;
use witmoot_sdk::{Collection, caller, serde_json, time};

pub(crate) const OUTPUTS: Collection<Output> = Collection::new("outputs");

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Output {
    /// `Dependencies::basis` of the cells that ran.
    pub basis: u64,
    stdout: String,
    stderr: String,
    /// JSON as text, so that redaction erases a number too.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    truncated: bool,
    ran_by: String,
    ran_micros: u64,
    pub duration_ms: u32,
}

impl Output {
    pub(crate) fn new(outcome: Outcome, basis: u64, ran_micros: u64, duration_ms: u32) -> Self {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        for line in &outcome.lines {
            let stream = if matches!(line.level, Level::Warn | Level::Error) { &mut stderr } else { &mut stdout };
            stream.extend([&line.text, "\n"]);
        }
        let mut error = outcome.failure.map(|failure| Failure { code: failure.code, message: failure.message });
        let mut value = outcome.value.filter(|json| json != "null");
        let mut truncated = value.take_if(|json| json.len() > limits::OUTPUT_BYTES).is_some();
        for text in [&mut stdout, &mut stderr].into_iter().chain(error.as_mut().map(|error| &mut error.message)) {
            truncated |= text.len() > limits::OUTPUT_BYTES;
            text.truncate(text.floor_char_boundary(limits::OUTPUT_BYTES));
        }
        let ran_by = caller::current().identity;
        Self { basis, stdout, stderr, value, error, truncated, ran_by, ran_micros, duration_ms }
    }

    /// `basis` is the cell's now, or none if the cell is gone.
    pub(crate) fn view(self, cell_id: &str, basis: Option<u64>) -> cell_api::Output {
        cell_api::Output {
            cell_id: cell_id.to_owned(),
            status: if self.error.is_some() { Status::Failed } else { Status::Completed },
            stdout: self.stdout,
            stderr: self.stderr,
            // What redaction leaves is not JSON.
            value: self.value.filter(|json| serde_json::from_str::<IgnoredAny>(json).is_ok()),
            error: self.error,
            truncated: self.truncated,
            stale: basis != Some(self.basis),
            ran_by: self.ran_by,
            ran_at: time::iso(self.ran_micros),
            duration_ms: self.duration_ms,
        }
    }
}

impl cell_api::Output {
    pub(crate) fn bytes(&self) -> usize {
        let message = self.error.as_ref().map(|error| &error.message);
        [&self.stdout, &self.stderr].into_iter().chain(&self.value).chain(message).map(String::len).sum()
    }
}
