//! The loop's own tools: when each is offered, and how the model is told of it.

use crate::agent::Agent;
use crate::api::agent::ToolStyle;
use crate::event::Event;
use crate::limits::{HELPERS, MOST_SCRIPT_SECONDS, SCRIPT_SECONDS};
use crate::run::{Brief, Origin, Run};
use serde::de::DeserializeOwned;
use witmoot_sdk::serde_json::{self, Map, Value, json};
use witmoot_sdk::text::excerpt;
use witmoot_sdk::{Error, Result, chat};

/// The longest name that providers take.
pub(crate) const NAME_BYTES: usize = 64;

const SEARCH: &str = "Find the operations that `execute` can call, by running JavaScript over a read-only catalog. \
    catalog.find(words) gives the best matches, and catalog.operations all of them. Each has a name, a description \
    and its signature in `typescript`; return only what you need.\n\
    Example: return catalog.find(\"read a file\").slice(0, 3).map(op => op.typescript);";
const EXECUTE: &str = "Run JavaScript in a sandbox, and get what it returns and logs. Call an operation as \
    `await tb.NAME({...})`; `search` gives names and signatures. A failed call throws. There is no fetch, fs or npm, \
    and variables do not last between calls. Your files are in /workspace.\n\
    Example: const page = await tb.files.read({ path: \"notes.md\" }); return page.content;";
const DELEGATE: &str = "Hand work to sub-agents, which have your tools and workspace but see nothing of this \
    conversation, and get their reports. Several tasks, or several calls in one reply, run in parallel.";
const ASK: &str =
    "Ask the person whom you work for, and wait for the answer. Use it only when you cannot go on without.";
const USE_SKILL: &str = "Load the instructions of one of your skills, or a file that they name.";
const CONTACT: &str = "Send a message to a colleague, and wait for the reply. They see nothing of this conversation.";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tool {
    Search,
    Execute,
    Delegate,
    Ask,
    UseSkill,
    Contact,
}

impl Tool {
    pub(crate) const ALL: [Self; 6] =
        [Self::Search, Self::Execute, Self::Delegate, Self::Ask, Self::UseSkill, Self::Contact];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Execute => "execute",
            Self::Delegate => "delegate",
            Self::Ask => "ask",
            Self::UseSkill => "use_skill",
            Self::Contact => "contact",
        }
    }

    pub(crate) fn is_offered(self, agent: &Agent, run: &Run, brief: &Brief) -> bool {
        let (profile, is_own_master) = (&agent.profile, run.origin != Origin::Delegate);
        let has_use = match self {
            Self::Search | Self::Execute => {
                profile.tool_style == ToolStyle::Code && !profile.allow.as_ref().is_some_and(Vec::is_empty)
            }
            Self::Delegate => is_own_master,
            Self::Ask => is_own_master && !run.terms.unattended,
            Self::UseSkill => !profile.skills.is_empty(),
            Self::Contact => brief.contacts_of(run).next().is_some(),
        };
        run.terms.tools && has_use
    }

    pub(crate) fn describe(self, agent: &Agent, run: &Run, brief: &Brief) -> chat::Tool {
        let text = |description: &str| json!({ "type": "string", "description": description });
        let texts =
            |description: &str| json!({ "type": "array", "items": { "type": "string" }, "description": description });
        let (description, properties, required): (String, _, &[&str]) = match self {
            Self::Search => (SEARCH.into(), json!({ "code": text("JavaScript") }), &["code"]),
            Self::Execute => {
                let about = format!("By default {SCRIPT_SECONDS}, and at most {MOST_SCRIPT_SECONDS}");
                let seconds = json!({ "type": "integer", "description": about });
                (EXECUTE.into(), json!({ "code": text("JavaScript"), "timeoutSeconds": seconds }), &["code"])
            }
            Self::Delegate => {
                let tasks = texts(&format!("Instead of task: up to {HELPERS}, each for a sub-agent of its own"));
                let context = text("What each of them needs to know");
                (
                    DELEGATE.into(),
                    json!({ "task": text("Complete in itself"), "tasks": tasks, "context": context }),
                    &[],
                )
            }
            Self::Ask => {
                let properties =
                    json!({ "question": text("Complete in itself"), "options": texts("Answers to suggest") });
                (ASK.into(), properties, &["question"])
            }
            Self::UseSkill => {
                let properties = json!({
                    "skill": { "type": "string", "enum": agent.profile.skills },
                    "file": text("A path within the skill. By default its instructions"),
                    "part": { "type": "integer", "description": "Which part of a long text, from 1" },
                });
                (USE_SKILL.into(), properties, &["skill"])
            }
            Self::Contact => {
                let contacts: Vec<_> = brief.contacts_of(run).map(|(_, contact)| contact).collect();
                let lines: Vec<_> = contacts.iter().map(|it| format!("- {}: {}", it.name, it.description)).collect();
                let names: Vec<_> = contacts.iter().map(|contact| &contact.name).collect();
                let properties =
                    json!({ "name": { "type": "string", "enum": names }, "message": text("Complete in itself") });
                (format!("{CONTACT}\n{}", lines.join("\n")), properties, &["name", "message"])
            }
        };
        let parameters = json!({ "type": "object", "properties": properties, "required": required }).to_string();
        chat::Tool { name: self.name().into(), description, parameters }
    }
}

/// As providers want a tool's name.
pub(crate) fn plain_name(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    if name.is_empty() { "_".into() } else { name.chars().take(NAME_BYTES).map(plain).collect() }
}

/// A call's arguments. Models write nothing at all when a tool needs none.
pub(crate) fn arguments<T: DeserializeOwned>(call: &Event) -> Result<T> {
    let text = if call.text.trim().is_empty() { "{}" } else { &call.text };
    let object: Map<String, Value> = serde_json::from_str(text).map_err(|error| {
        let start = excerpt(text, 200);
        Error::invalid_argument(format!("The arguments are not a valid JSON object ({error}). You wrote: {start}"))
    })?;
    let unfit = |error| Error::invalid_argument(format!("The arguments do not fit {}: {error}.", call.tool()));
    serde_json::from_value(object.into()).map_err(unfit)
}
