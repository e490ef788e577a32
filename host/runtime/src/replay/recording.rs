//! What a recording holds. Stores keep it as this JSON, so it may only gain.

use serde::{Deserialize, Serialize};

use crate::failure::code;
use crate::secrets::Disclosed;
use crate::{Failure, Program};

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    /// None if it alone was over the size limit.
    pub code: Option<Code>,
    /// The digest of the JavaScript engine.
    pub engine: String,
    pub thoughtbox_catalog: bool,
    /// In hex. All of the script's randomness follows from it.
    pub seed: String,
    pub plugins: Vec<UsedPlugin>,
    /// Whether a secret had to be taken out.
    pub is_masked: bool,
    /// The last one, and no other, is an ending.
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Code {
    Source(String),
    /// Each a path and its source.
    Modules(Vec<(String, String)>),
    /// A compiled script's digest.
    Component(String),
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct UsedPlugin {
    pub name: String,
    pub version: String,
    pub digest: String,
}

/// Arguments, results and answers are JSON text, byte for byte as the script wrote or read it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Event {
    /// It has no outcome if the script was never given one.
    Call {
        operation: String,
        arguments: String,
        outcome: Option<Outcome>,
    },
    Batch {
        calls: Vec<Request>,
        outcome: Option<Outcome>,
    },
    /// The script was given the outcome of the call at this step. Steps count from 1.
    Finished {
        step: usize,
    },
    /// The script waited, and no call finished.
    Idle,
    Catalog {
        question: String,
        answer: Option<String>,
    },
    /// The same reading, `times` times in a row.
    Clock {
        clock: Clock,
        micros: u64,
        times: u64,
    },
    Log {
        level: String,
        text: String,
        by_plugin: bool,
    },
    Result {
        json: String,
    },
    /// The script failed of itself.
    Error {
        message: String,
    },
    /// A limit, or its caller, ended the script.
    Stopped {
        message: String,
    },
    /// The recording reached its size limit, and the run went on.
    Cut,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Request {
    pub operation: String,
    pub arguments: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Result(String),
    /// Of a batch.
    Results(Vec<String>),
    Failure(Fault),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Fault {
    pub code: String,
    pub message: String,
    pub operation: String,
    pub payload: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Clock {
    /// Since 1970.
    Wall,
    /// Since the script first looked.
    Monotonic,
}

impl Code {
    pub(super) fn of(program: &Program) -> Self {
        match program {
            Program::Source(source) => Self::Source(source.clone()),
            Program::Modules(modules) => Self::Modules(modules.clone()),
            Program::Component(bytes) => Self::Component(witmoot_catalog::digest(bytes)),
        }
    }

    /// Returns whether there was a secret.
    pub(super) fn mask(&mut self, secrets: &Disclosed) -> bool {
        let mut mask = Mask { secrets, has_found: false };
        match self {
            Self::Source(source) => mask.text(source),
            Self::Modules(modules) => modules.iter_mut().flat_map(|(a, b)| [a, b]).for_each(|text| mask.text(text)),
            Self::Component(_) => {}
        }
        mask.has_found
    }
}

impl Event {
    pub(super) fn ending(outcome: &Result<String, Failure>) -> Self {
        match outcome {
            Ok(json) => Self::Result { json: json.clone() },
            Err(failure) if [code::FAILED, code::CRASHED].contains(&&*failure.code) => {
                Self::Error { message: failure.to_string() }
            }
            Err(failure) => Self::Stopped { message: failure.to_string() },
        }
    }

    pub(super) fn is_request(&self) -> bool {
        matches!(self, Self::Call { .. } | Self::Batch { .. })
    }

    pub(super) fn is_own_log(&self) -> bool {
        matches!(self, Self::Log { by_plugin: false, .. })
    }

    pub fn is_ending(&self) -> bool {
        matches!(self, Self::Result { .. } | Self::Error { .. } | Self::Stopped { .. } | Self::Cut)
    }

    pub(super) fn outcome(&self) -> Option<&Outcome> {
        if let Self::Call { outcome, .. } | Self::Batch { outcome, .. } = self { outcome.as_ref() } else { None }
    }

    /// The operations that it calls.
    pub(super) fn operations(&self) -> Vec<&str> {
        match self {
            Self::Call { operation, .. } => vec![operation],
            Self::Batch { calls, .. } => calls.iter().map(|call| &*call.operation).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the script did the same in both, whatever it was answered.
    pub(super) fn is_same_deed(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Call { operation: a, arguments: x, .. }, Self::Call { operation: b, arguments: y, .. }) => {
                a == b && is_same_json(x, y)
            }
            (Self::Batch { calls: a, .. }, Self::Batch { calls: b, .. }) => {
                let is_same = |(a, b): (&Request, &Request)| {
                    a.operation == b.operation && is_same_json(&a.arguments, &b.arguments)
                };
                a.len() == b.len() && a.iter().zip(b).all(is_same)
            }
            (Self::Log { level: a, text: x, .. }, Self::Log { level: b, text: y, .. }) => a == b && x == y,
            (Self::Result { json: a }, Self::Result { json: b }) => is_same_json(a, b),
            (Self::Error { message: a }, Self::Error { message: b })
            | (Self::Stopped { message: a }, Self::Stopped { message: b }) => a == b,
            _ => false,
        }
    }

    /// About what it takes, in memory and in the store, without its outcome.
    pub(super) fn size(&self) -> usize {
        let text = match self {
            Self::Call { operation, arguments, .. } => operation.len() + arguments.len(),
            Self::Batch { calls, .. } => {
                calls.iter().map(|call| size_of::<Request>() + call.operation.len() + call.arguments.len()).sum()
            }
            Self::Catalog { question, answer } => question.len() + answer.as_ref().map_or(0, String::len),
            Self::Log { text, .. }
            | Self::Result { json: text }
            | Self::Error { message: text }
            | Self::Stopped { message: text } => text.len(),
            Self::Finished { .. } | Self::Idle | Self::Clock { .. } | Self::Cut => 0,
        };
        EVENT_BYTES + text
    }

    /// Returns whether there was a secret.
    pub(super) fn mask(&mut self, secrets: &Disclosed) -> bool {
        let mut mask = Mask { secrets, has_found: false };
        match self {
            Self::Call { operation, arguments, outcome } => {
                mask.request(operation, arguments);
                mask.outcome(outcome);
            }
            Self::Batch { calls, outcome } => {
                calls.iter_mut().for_each(|call| mask.request(&mut call.operation, &mut call.arguments));
                mask.outcome(outcome);
            }
            Self::Catalog { question, answer } => {
                mask.text(question);
                answer.iter_mut().for_each(|json| mask.json(json));
            }
            Self::Log { text, .. } | Self::Error { message: text } | Self::Stopped { message: text } => mask.text(text),
            Self::Result { json } => mask.json(json),
            Self::Finished { .. } | Self::Idle | Self::Clock { .. } | Self::Cut => {}
        }
        mask.has_found
    }
}

impl Outcome {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Result(json) => json.len(),
            Self::Results(all) => all.iter().map(|json| size_of::<String>() + json.len()).sum(),
            Self::Failure(fault) => fault.message.len() + fault.payload.as_ref().map_or(0, String::len),
        }
    }
}

/// What an event counts for besides its text.
const EVENT_BYTES: usize = 64;

/// The order of an object's fields does not count.
fn is_same_json(a: &str, b: &str) -> bool {
    let parse = serde_json::from_str::<serde_json::Value>;
    a == b || parse(a).is_ok_and(|a| parse(b).is_ok_and(|b| a == b))
}

struct Mask<'a> {
    secrets: &'a Disclosed,
    has_found: bool,
}

impl Mask<'_> {
    fn text(&mut self, text: &mut String) {
        self.apply(text, Disclosed::mask);
    }

    fn json(&mut self, json: &mut String) {
        self.apply(json, Disclosed::mask_json);
    }

    fn request(&mut self, operation: &mut String, arguments: &mut String) {
        self.text(operation);
        self.json(arguments);
    }

    fn outcome(&mut self, outcome: &mut Option<Outcome>) {
        match outcome {
            Some(Outcome::Result(json)) => self.json(json),
            Some(Outcome::Results(all)) => all.iter_mut().for_each(|json| self.json(json)),
            Some(Outcome::Failure(Fault { code, message, operation, payload })) => {
                [code, message, operation].into_iter().for_each(|text| self.text(text));
                payload.iter_mut().for_each(|json| self.json(json));
            }
            None => {}
        }
    }

    fn apply(&mut self, text: &mut String, mask: fn(&Disclosed, String) -> String) {
        if self.secrets.appear_in(text) {
            (*text, self.has_found) = (mask(self.secrets, std::mem::take(text)), true);
        }
    }
}
