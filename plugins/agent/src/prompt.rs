//! The system prompt: the agent's own, the run's instructions, the skills on offer, and what is remembered.

use crate::agent::Agent;
use crate::limits::{MEMORY_FILE_BYTES, WORKSPACE_FILE_BYTES, clip};
use crate::run::{Origin, Run};
use crate::skill::Skill;
use serde::Deserialize;
use witmoot_sdk::deputy::{self, Bounds};
use witmoot_sdk::serde_json::{self, Value, json};
use witmoot_sdk::text::{excerpt, is_blank};
use witmoot_sdk::{Result, log};

/// Whole words, in any letter case.
const ENGLISH_CUES: [&str; 17] = [
    "remember",
    "remembers",
    "remembered",
    "memory",
    "memories",
    "recall",
    "remind",
    "forget",
    "forgot",
    "earlier",
    "before",
    "previous",
    "previously",
    "history",
    "last time",
    "last week",
    "yesterday",
];
const CHINESE_CUES: [&str; 16] = [
    "记忆", "记住", "记得", "之前", "以前", "上次", "历史", "回忆", "忘记", "昨天", "記憶", "記住", "記得", "歷史",
    "回憶", "忘記",
];
const QUERY_CHARS: usize = 1_000;

const SUB_AGENT: &str = "You are a sub-agent with one task, and nobody to ask. Your last reply is all that the agent \
                         who delegated it will see, so make it complete.";
const READ_ONLY: &str = "In this run you may only read. Operations that change anything are refused.";

pub(crate) fn system(agent: &Agent, run: &Run, instructions: Option<&str>, recalled: Option<String>) -> Result<String> {
    let mut parts = vec![agent.profile.prompt.clone()];
    parts.extend(instructions.map(str::to_owned));
    parts.extend((run.origin == Origin::Delegate).then(|| SUB_AGENT.into()));
    parts.extend((run.terms.tools && run.terms.read_only).then(|| READ_ONLY.into()));
    if run.terms.tools && !agent.profile.skills.is_empty() {
        let line = |name: &String| Ok(format!("\n- {name}: {}", excerpt(&Skill::load(name)?.description, usize::MAX)));
        let lines = agent.profile.skills.iter().map(line).collect::<Result<String>>()?;
        parts.push(format!("You have these skills. When one fits the task, load it with use_skill first.{lines}"));
    }
    parts.extend(recalled);
    parts.retain(|part| !is_blank(part));
    Ok(if parts.is_empty() { format!("You are {}.", agent.profile.name) } else { parts.join("\n\n") })
}

/// What the workspace's MEMORY.md and long-term memory hold for the run's message.
pub(crate) fn recall(agent: &Agent, run: &Run) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Found {
        #[serde(alias = "content")]
        text: String,
    }
    if !run.terms.tools || run.origin == Origin::Delegate {
        return Ok(None);
    }
    // The allow-list is for what the model names. The rest of its bounds hold here too.
    let bounds = Bounds { allow: None, ..agent.bounds(run) };
    let look_up = |operation: &str, arguments: Value| {
        let found = deputy::call(&bounds, operation, &arguments.to_string());
        match found.and_then(|json| Ok(serde_json::from_str::<Found>(&json)?.text)) {
            Err(error) if error.code != "not-found" => {
                log::warn(format!("The run {} goes on without {operation}: {}", run.id, error.message));
                None
            }
            found => found.ok().filter(|text| !is_blank(text)),
        }
    };
    let (message, mut parts) = (run.event(1)?.text, Vec::new());
    if has_cue(&message) {
        let file = json!({ "path": "MEMORY.md", "limit": u32::MAX, "maxBytes": WORKSPACE_FILE_BYTES });
        let framed =
            |text: String| format!("Your notes, from /workspace/MEMORY.md:\n{}", clip(&text, MEMORY_FILE_BYTES));
        parts.extend(look_up("files.read", file).map(framed));
    }
    if agent.profile.memory_tokens > 0 {
        let query = json!({ "query": excerpt(&message, QUERY_CHARS), "maxTokens": agent.profile.memory_tokens });
        parts.extend(look_up("memory.context", query));
    }
    Ok((!parts.is_empty()).then(|| parts.join("\n\n")))
}

fn has_cue(message: &str) -> bool {
    let words: Vec<_> = message.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let words = format!(" {} ", words.join(" ").to_ascii_lowercase());
    ENGLISH_CUES.iter().any(|cue| words.contains(&format!(" {cue} ")))
        || CHINESE_CUES.iter().any(|cue| message.contains(cue))
}
