//! Settings that will not work as they stand. They are not refused, as a provider or a plugin may come later.

use crate::api::agent::{Profile, Sandbox, ToolStyle};
use crate::limits::FLAT_TOOLS;
use witmoot_sdk::deputy::{self, Bounds};
use witmoot_sdk::serde_json::{self, Value};
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Result, chat, log};

pub(crate) fn give(profile: &Profile) -> Result<()> {
    let provider = profile.model.split(':').next().unwrap_or_default();
    if !chat::providers()?.iter().any(|known| known == provider) {
        log::warn(format!("There is no provider {provider} yet. An operator adds it with `witmoot provider add`."));
    }
    for pattern in profile.allow.iter().flatten() {
        if count_operations(Some(vec![pattern.clone()])) == Some(0) {
            log::warn(format!("allow has {pattern}, which matches no operation that the agent could call."));
        }
    }
    if profile.tool_style == ToolStyle::Flat
        && let Some(count) = count_operations(profile.allow.clone()).filter(|count| *count > FLAT_TOOLS)
    {
        log::warn(format!(
            "The agent may call {count} operations, and a model takes at most {FLAT_TOOLS} as tools, so its runs will \
             fail. Narrow its `allow`, or set its toolStyle to `code`."
        ));
    }
    if let Some(own) = callers_level().filter(|own| (*own as u8) < profile.sandbox as u8) {
        let (own, wanted) = (spelling(own), spelling(profile.sandbox));
        log::warn(format!(
            "Its sandbox is {wanted}, but yours is {own}, so it gets only {own}. To raise that, call agent.update \
             under the same name as a less confined caller."
        ));
    }
    Ok(())
}

fn count_operations(allow: Option<Vec<String>>) -> Option<usize> {
    deputy::operations(&Bounds { allow, ..Bounds::default() }).ok().map(|operations| operations.len())
}

/// Only the mandate tells it.
fn callers_level() -> Option<Sandbox> {
    let mut rights: Value = serde_json::from_str(&deputy::mandate()).ok()?;
    serde_json::from_value(rights.get_mut("level")?.take()).ok()
}
