//! What goes into a run, and what comes out.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde::Serialize;
use serde_json::value::RawValue;
use witmoot_store::Draft;

use crate::Caller;

/// One script to run.
pub struct RunRequest {
    pub caller: Caller,
    /// A project by name, in place of the host's own.
    pub project: Option<String>,
    pub mode: Mode,
    pub program: Program,
    /// The model that plugins may ask during this run.
    pub model: Option<Arc<dyn Model>>,
    pub dialect: Dialect,
    /// Whether the reply should list the ledger entries that the run makes.
    pub list_written: bool,
}

impl RunRequest {
    pub fn new(caller: Caller, mode: Mode, program: Program) -> Self {
        Self { caller, project: None, mode, program, model: None, dialect: Dialect::Native, list_written: false }
    }
}

/// The shape of a script's global `catalog`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Native,
    Thoughtbox,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The script may call operations.
    Execute,
    /// The script may only read the catalog.
    Search,
}

pub enum Program {
    /// JavaScript or TypeScript.
    Source(String),
    /// ES modules, each a path and its source. The first is run.
    Modules(Vec<(String, String)>),
    /// A component of the `script` world.
    Component(Vec<u8>),
}

impl Program {
    pub(crate) fn source_bytes(&self) -> usize {
        match self {
            Self::Source(source) => source.len(),
            Self::Modules(modules) => modules.iter().map(|(path, source)| path.len() + source.len()).sum(),
            Self::Component(_) => 0,
        }
    }
}

/// How a run ended. Everything that it reports is on disk.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub result: Option<Box<RawValue>>,
    pub logs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    pub duration_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// What the run's ledger entries have as `run`, if it made any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip)]
    pub written: Vec<Written>,
}

/// A ledger entry that a run made.
#[derive(Debug)]
pub struct Written {
    pub operations: Vec<String>,
    pub summary: String,
}

impl Written {
    pub(crate) fn of(draft: &Draft) -> Self {
        Self {
            operations: draft.operations.iter().map(|step| step.name.clone()).collect(),
            summary: draft.summary.clone(),
        }
    }
}

impl Reply {
    /// The reply to a request that was refused before it ran.
    pub fn refusal(error: impl Into<String>) -> Self {
        Self { error: Some(error.into()), ..Self::default() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a reply holds only text, numbers and checked JSON")
    }
}

/// A language model, such as an MCP client's.
pub trait Model: Send + Sync {
    /// Fails with a sentence that says why there is no answer.
    fn ask(&self, question: Question) -> BoxFuture<'static, Result<Answer, String>>;
}

pub struct Question {
    pub system: Option<String>,
    pub prompt: String,
    pub max_tokens: u32,
}

pub struct Answer {
    pub text: String,
    pub model: String,
}

/// How a call to one operation ended. Everything that it reports is on disk.
pub struct Called {
    /// The result as JSON, whole.
    pub outcome: Result<String, crate::Failure>,
    pub logs: Vec<String>,
}
