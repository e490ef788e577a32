use std::fmt;

use crate::limits::Limit;

/// Why a call or a run failed.
#[derive(Clone, Debug)]
pub struct Failure {
    /// A stable word to branch on. The host's own are in [`code`]; plugins add theirs.
    pub code: String,
    pub message: String,
    /// The operation that was named, or nothing if the run itself failed.
    pub operation: String,
    /// The operation's own error value, as JSON.
    pub payload: Option<String>,
    pub(crate) limit: Option<Limit>,
}

pub(crate) mod code {
    pub(crate) const UNKNOWN_OPERATION: &str = "unknown-operation";
    pub(crate) const INVALID_ARGUMENT: &str = "invalid-argument";
    pub(crate) const NOT_FOUND: &str = "not-found";
    pub(crate) const DENIED: &str = "denied";
    pub(crate) const LIMIT: &str = "limit";
    pub(crate) const BUSY: &str = "busy";
    pub(crate) const CANCELLED: &str = "cancelled";
    /// An operation returned an error that names no code.
    pub(crate) const FAILED: &str = "failed";
    /// A guest trapped, broke its contract, or cannot be loaded.
    pub(crate) const CRASHED: &str = "crashed";
    pub(crate) const STORE_FAILED: &str = "store-failed";
    pub(crate) const MODEL_UNAVAILABLE: &str = "model-unavailable";
    pub(crate) const MODEL_FAILED: &str = "model-failed";
    pub(crate) const CONTEXT_LENGTH: &str = "context-length";
    pub(crate) const BUDGET: &str = "budget";
}

impl Failure {
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), operation: String::new(), payload: None, limit: None }
    }

    pub(crate) fn of(mut self, operation: &str) -> Self {
        operation.clone_into(&mut self.operation);
        self
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.operation.as_str() {
            "" => f.write_str(&self.message),
            operation => write!(f, "{operation} failed ({}): {}", self.code, self.message),
        }
    }
}

impl std::error::Error for Failure {}

impl From<witmoot_store::Error> for Failure {
    fn from(error: witmoot_store::Error) -> Self {
        use witmoot_store::Error;
        let code = match error {
            Error::Invalid(_) => code::INVALID_ARGUMENT,
            Error::Busy | Error::Interrupted | Error::Redefined => code::BUSY,
            Error::Fault(_) | Error::InDoubt(_) | Error::NewerFormat(_) => code::STORE_FAILED,
        };
        if code == code::STORE_FAILED {
            crate::observe::store_failed();
        }
        Self::new(code, error.to_string())
    }
}

/// The start of a guest's text, for quoting in a message.
pub(crate) fn excerpt(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
