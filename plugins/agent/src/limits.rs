//! What agents, runs and skills may hold and do. `docs/agents.md` states each of these.

use std::borrow::Cow;
use witmoot_sdk::text::excerpt;
use witmoot_sdk::{Error, Result, input};

pub(crate) const NAME_CHARS: usize = 64;
pub(crate) const ID_BYTES: usize = 128;
pub(crate) const DESCRIPTION_BYTES: usize = 4 << 10;
/// For a prompt, and for a run's instructions.
pub(crate) const PROMPT_BYTES: usize = 128 << 10;
/// For a message, an answer, one reply of the model, and the arguments of all its calls.
pub(crate) const MESSAGE_BYTES: usize = 512 << 10;
/// For an agent's patterns, its skills, and a run's contacts.
pub(crate) const LIST_ITEMS: usize = 200;
/// Those who have changed an agent, each of whom bounds its rights.
pub(crate) const EDITORS: usize = 16;

/// Open runs of one agent. Each start and end reads them all.
pub(crate) const LINE: usize = 200;
/// Runs that start runs, by any means.
pub(crate) const DEPTH: u32 = 5;
/// All that one run leads to.
pub(crate) const DESCENDANTS: u64 = 200;
/// Sub-agents of one run at once.
pub(crate) const HELPERS: usize = 16;
pub(crate) const CALLS_IN_A_REPLY: usize = 64;
/// How often in a row the model is asked to go on after an empty or a cut reply.
pub(crate) const NUDGES: u32 = 3;
/// Providers refuse more than 128, and the loop has a few of its own.
pub(crate) const FLAT_TOOLS: usize = 120;
pub(crate) const SCRIPT_SECONDS: u32 = 60;
pub(crate) const MOST_SCRIPT_SECONDS: u32 = 600;
/// What the model sees of one tool's result.
pub(crate) const RESULT_BYTES: usize = 24_000;
pub(crate) const MEMORY_FILE_BYTES: usize = 16_000;
pub(crate) const WORKSPACE_FILE_BYTES: usize = 1 << 20;

pub(crate) const SKILL_FILES: usize = 200;
/// Half of the default `input` limit, which leaves room for JSON's escapes.
pub(crate) const SKILL_BYTES: usize = 2 << 20;

pub(crate) fn check_text(field: &str, text: &str, most_bytes: usize) -> Result<()> {
    input::text(field, text, most_bytes).map(drop)
}

pub(crate) fn check_count(field: &str, count: usize, most: usize) -> Result<()> {
    let refusal = || Error::invalid_argument(format!("{field} has {count} items; the limit is {most}."));
    (count <= most).then_some(()).ok_or_else(refusal)
}

/// Whether it is fit for a key, which stays on the ledger.
pub(crate) fn is_id(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte);
    (1..=ID_BYTES).contains(&text.len()) && text.bytes().all(is_plain)
}

/// A caller's text as an error quotes it.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", excerpt(text, ID_BYTES))
}

/// Keeps both ends of a long text, since errors and conclusions come last.
pub(crate) fn clip(text: &str, most_bytes: usize) -> Cow<'_, str> {
    if text.len() <= most_bytes {
        return text.into();
    }
    let head = text.floor_char_boundary(most_bytes / 2);
    let tail = text.ceil_char_boundary(text.len() - most_bytes / 2);
    format!("{}\n[… {} bytes left out …]\n{}", &text[..head], tail - head, &text[tail..]).into()
}
