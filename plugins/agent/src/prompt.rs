//! The system prompt: the agent's own, the run's instructions, the skills on offer, and what is remembered.

use crate::agent::Agent;
use crate::limits::{MEMORY_FILE_BYTES, WORKSPACE_FILE_BYTES, clip};
use crate::run::{Origin, Run};
use crate::skill::Skill;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use witmoot_sdk::deputy::{self, Bounds};
use witmoot_sdk::serde_json::{self, Value, json};
use witmoot_sdk::text::{excerpt, is_blank};
use witmoot_sdk::{Error, Result, log};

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
    let look_up = |operation: &str, arguments: Value, decode: fn(String) -> Result<String>| {
        let found = deputy::call(&bounds, operation, &arguments.to_string());
        match found.and_then(|json| decode(serde_json::from_str::<Found>(&json)?.text)) {
            Err(error) if error.code != "not-found" => {
                log::warn(format!("The run {} goes on without {operation}: {}", run.id, error.message));
                None
            }
            found => found.ok().filter(|text| !is_blank(text)),
        }
    };
    let (message, mut parts) = (run.event(1)?.text, Vec::new());
    if has_cue(&message) {
        let file =
            json!({ "path": "MEMORY.md", "encoding": "base64", "maxBytes": WORKSPACE_FILE_BYTES.div_ceil(3) * 4 });
        let framed =
            |text: String| format!("Your notes, from /workspace/MEMORY.md:\n{}", clip(&text, MEMORY_FILE_BYTES));
        parts.extend(look_up("files.read", file, decode_notes).map(framed));
    }
    if agent.profile.memory_tokens > 0 {
        let query = json!({
            "query": excerpt(&message, QUERY_CHARS),
            "agents": [agent.profile.name, agent.profile.id],
            "maxTokens": agent.profile.memory_tokens,
        });
        parts.extend(look_up("memory.context", query, Ok));
    }
    Ok((!parts.is_empty()).then(|| parts.join("\n\n")))
}

/// People edit the file too, and some editors save UTF-16.
fn decode_notes(base64: String) -> Result<String> {
    let not_text = || Error::invalid_argument("MEMORY.md is not text in UTF-8 or UTF-16.");
    let bytes = BASE64_STANDARD.decode(base64).map_err(|_| not_text())?;
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes[..] {
        [0xFF, 0xFE, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] => utf16(u16::from_be_bytes),
        // A long file may have been cut within its last character.
        _ if bytes.contains(&0) || str::from_utf8(&bytes).is_err_and(|fault| fault.error_len().is_some()) => {
            return Err(not_text());
        }
        _ => String::from_utf8_lossy(&bytes).into_owned(),
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn has_cue(message: &str) -> bool {
    let words: Vec<_> = message.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let words = format!(" {} ", words.join(" ").to_ascii_lowercase());
    ENGLISH_CUES.iter().any(|cue| words.contains(&format!(" {cue} ")))
        || CHINESE_CUES.iter().any(|cue| message.contains(cue))
}
