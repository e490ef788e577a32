//! An agent's own folder, for those who look after the agent.

use crate::Plugin;
use crate::agent::Agent;
use crate::api::workspace::Guest;
use crate::limits::WORKSPACE_FILE_BYTES;
use crate::owner::refuse_in_background;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use witmoot_sdk::deputy::{self, Bounds, Level};
use witmoot_sdk::input::at_most_bytes;
use witmoot_sdk::serde_json::{self, Value, json};
use witmoot_sdk::{Error, Result};

impl Guest for Plugin {
    fn read(agent: String, path: String) -> Result<String> {
        #[derive(Deserialize)]
        struct Page {
            content: String,
            size: usize,
        }
        let request = json!({ "path": path, "limit": u32::MAX, "maxBytes": WORKSPACE_FILE_BYTES });
        let Page { content, size } = call(&agent, "files.read", &request)?;
        let refusal =
            || Error::new("limit", format!("The file takes {size} bytes; the limit is {WORKSPACE_FILE_BYTES}."));
        (size <= WORKSPACE_FILE_BYTES).then_some(content).ok_or_else(refusal)
    }

    fn write(agent: String, path: String, content: String) -> Result<()> {
        at_most_bytes("content", &content, WORKSPACE_FILE_BYTES)?;
        call::<IgnoredAny>(&agent, "files.write", &json!({ "path": path, "content": content })).map(drop)
    }

    fn list(agent: String) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Listing {
            entries: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            path: String,
            kind: String,
        }
        let listing: Listing = call(&agent, "files.list", &json!({ "glob": "**", "limit": 1000 }))?;
        Ok(listing.entries.into_iter().filter(|entry| entry.kind == "file").map(|entry| entry.path).collect())
    }
}

fn call<T: DeserializeOwned>(agent: &str, operation: &str, arguments: &Value) -> Result<T> {
    Ok(serde_json::from_str(&call_in(agent, operation, &arguments.to_string())?)?)
}

pub(crate) fn call_in(agent: &str, operation: &str, arguments: &str) -> Result<String> {
    refuse_in_background("reach into an agent's workspace")?;
    let workspace = Some(Agent::load_own(agent)?.workspace());
    let bounds = Bounds { sandbox: Some(Level::Strict), workspace, ..Bounds::default() };
    deputy::call(&bounds, operation, arguments)
}
