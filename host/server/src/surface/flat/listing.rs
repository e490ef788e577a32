//! An operation as a tool that every client accepts.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};
use witmoot_runtime::{Caller, Offer, Role};

/// Clients cut descriptions at 2,048 characters, without saying so.
const MAX_DESCRIPTION_CHARS: usize = 2_000;

/// Some client or model refuses the whole list for each of these at the top of a schema.
const REFUSED_AT_TOP: [&str; 6] = ["$schema", "oneOf", "anyOf", "allOf", "not", "enum"];

/// It declares no output schema: a client would then refuse a result that had to be cut.
pub(super) fn tool(name: String, offer: &Offer, caller: &Caller) -> Tool {
    let mut entry = offer.entry();
    // Only an upstream server's tool has hints of its own.
    let hints = serde_json::from_value(entry["annotations"].take()).unwrap_or_else(|_| {
        ToolAnnotations::new()
            .read_only(offer.only_reads() || caller.role() == Role::Reader)
            .open_world(!offer.is_self_contained())
    });
    let mut description = entry["description"].as_str().unwrap_or_default().to_owned();
    if let Some((end, _)) = description.char_indices().nth(MAX_DESCRIPTION_CHARS) {
        description.replace_range(end.., "…");
    }
    Tool::new(name, description, portable(entry["inputSchema"].take())).with_title(offer.name()).with_annotations(hints)
}

fn portable(mut schema: Value) -> JsonObject {
    give_items(&mut schema);
    let mut schema = if let Value::Object(schema) = schema { schema } else { JsonObject::new() };
    schema.retain(|key, _| !REFUSED_AT_TOP.contains(&key.as_str()));
    schema.insert("type".to_owned(), "object".into());
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

/// OpenAI's and Google's models refuse an array with no `items`, which is how a tuple is written.
fn give_items(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(give_items),
        Value::Object(keywords) => {
            if keywords.get("type").is_some_and(|kind| kind == "array") {
                keywords.entry("items").or_insert_with(|| json!({}));
            }
            keywords.values_mut().for_each(give_items);
        }
        _ => {}
    }
}
