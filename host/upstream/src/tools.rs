//! A server's list of tools, cut down to what a catalog can hold.

use std::collections::HashSet;
use std::time::Duration;

use rmcp::model::{ClientRequest, ListToolsRequest, PaginatedRequestParams};
use rmcp::{Peer, RoleClient};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::requests::ask;
use crate::{Error, excerpt};

const MAX_TOOLS: usize = 2_000;
const MAX_LISTING_BYTES: usize = 4 << 20;
const MAX_NAME_BYTES: usize = 1_000;
const MAX_DESCRIPTION_CHARS: usize = 4_000;
const MAX_SCHEMA_BYTES: usize = 32 << 10;
const HINTS: [&str; 4] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listing {
    /// Of MCP.
    pub revision: String,
    /// By name.
    pub tools: Vec<Tool>,
    /// How many had no usable name, or found no room.
    pub left_out: usize,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
    pub output_schema: Option<Value>,
    /// What the server says of the tool's effects. Nothing checks it.
    pub hints: Map<String, Value>,
}

/// Each tool is read by itself, so that one bad one does not cost the rest.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    tools: Vec<Value>,
    next_cursor: Option<String>,
}

pub(crate) async fn list(peer: &Peer<RoleClient>, time: Duration) -> Result<Listing, String> {
    let listed = tokio::time::timeout(time, read_pages(peer)).await.unwrap_or(Err(Error::TimedOut(time)));
    listed.map_err(|error| format!("it did not list its tools: {error}"))
}

async fn read_pages(peer: &Peer<RoleClient>) -> Result<Listing, Error> {
    let Some(server) = peer.peer_info() else { return Ok(Listing::default()) };
    let mut listing = Listing { revision: server.protocol_version.to_string(), ..Listing::default() };
    let (mut cursor, mut cursors, mut names, mut bytes) = (None, HashSet::new(), HashSet::new(), 0);
    loop {
        let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
        let page: Page = match ask(peer, ClientRequest::ListToolsRequest(request)).await {
            Err(Error::Failed(_)) if server.capabilities.tools.is_none() => break,
            page => page?,
        };
        for tool in page.tools.into_iter().map(Tool::read) {
            if tool.as_ref().is_some_and(|tool| names.contains(&tool.name)) {
                continue;
            }
            bytes += json!(tool).to_string().len();
            match tool.filter(|_| listing.tools.len() < MAX_TOOLS && bytes <= MAX_LISTING_BYTES) {
                Some(tool) => {
                    names.insert(tool.name.clone());
                    listing.tools.push(tool);
                }
                None => listing.left_out += 1,
            }
        }
        // A server may go round in a circle, or on for ever.
        let has_room = cursors.len() < MAX_TOOLS && listing.left_out < MAX_TOOLS && bytes <= MAX_LISTING_BYTES;
        cursor = page.next_cursor.filter(|next| has_room && cursors.insert(excerpt(next, MAX_NAME_BYTES)));
        if cursor.is_none() {
            break;
        }
    }
    listing.tools.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(listing)
}

impl Tool {
    fn read(mut listed: Value) -> Option<Self> {
        let name = listed["name"].as_str().filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()))?.to_owned();
        let description = listed["description"].as_str().or(listed["title"].as_str()).unwrap_or_default();
        let description = excerpt(description.trim(), MAX_DESCRIPTION_CHARS);
        let hint = |hint: &&str| Some(((*hint).to_owned(), listed["annotations"][hint].as_bool()?.into()));
        let hints = HINTS.iter().filter_map(hint).collect();
        let mut schema = |key: &str| Some(listed[key].take()).filter(Value::is_object).map(fitted);
        let input_schema = schema("inputSchema").unwrap_or_else(|| json!({"type": "object"}));
        Some(Self { name, description, input_schema, output_schema: schema("outputSchema"), hints })
    }
}

/// What is left of a schema accepts all that the whole did. The server checks the rest.
fn fitted(schema: Value) -> Value {
    let fits = |schema: &Value| schema.to_string().len() <= MAX_SCHEMA_BYTES;
    if fits(&schema) {
        return schema;
    }
    let outline = |description_chars: Option<usize>| {
        let properties = schema["properties"].as_object().into_iter().flatten().map(|(name, property)| {
            let kind = property["type"].as_str().map(|kind| ("type", kind.to_owned()));
            let description = property["description"].as_str().zip(description_chars);
            let description = description.map(|(text, chars)| ("description", excerpt(text, chars)));
            (name, kind.into_iter().chain(description).collect::<Value>())
        });
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        json!({"type": "object", "properties": properties.collect::<Value>(), "required": required})
    };
    [Some(200), None].into_iter().map(outline).find(fits).unwrap_or_else(|| json!({"type": "object"}))
}
