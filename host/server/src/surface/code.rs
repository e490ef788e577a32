//! The default surface: one tool that searches the catalog, and one that runs scripts.
//!
//! Clients cut descriptions at 2,048 characters, and some reject any schema but a flat object of strings.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};
use witmoot_runtime::{Limits, Mode, Program};

use super::ScriptCall;

/// A search tool and an execute tool.
pub(super) struct Pair {
    pub search: &'static str,
    pub execute: &'static str,
    pub search_description: &'static str,
    pub execute_description: &'static str,
}

pub(super) const PAIR: Pair = Pair {
    search: "witmoot_search",
    execute: "witmoot_execute",
    search_description: include_str!("search.txt"),
    execute_description: include_str!("execute.txt"),
};

const CODE: (&str, &str) = ("code", "JavaScript: a body with `return`, an async function, or an expression.");
const CONTEXT: (&str, &str) = (
    "context",
    "Optional. Calls with the same label share a current session, also after a reconnect. \
     Give parallel tasks different labels.",
);
const COMPONENT: (&str, &str) =
    ("component", "Optional. A WebAssembly component of the `script` world, in base64, to run if `code` is empty.");

impl Pair {
    pub(super) fn instructions(&self) -> String {
        format!(
            "Witmoot keeps your reasoning on a tamper-evident ledger that outlasts this conversation, and runs its \
             plugins' operations. Both tools take JavaScript. Look operations up with {}, then call them as \
             tb.<name>({{...}}) with {}. Put several calls in one script, and return only what you need.",
            self.search, self.execute
        )
    }

    pub(super) fn tools(&self, limits: &Limits) -> Vec<Tool> {
        let search = Tool::new(self.search, self.search_description.trim_end(), schema(&[]))
            .with_title("Search Witmoot's operations")
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false));
        let description = format!(
            "{}A run may take {:?}. Results are cut at {} characters.",
            self.execute_description, limits.time, limits.result
        );
        let parameters = schema(if limits.component == 0 { &[CONTEXT] } else { &[CONTEXT, COMPONENT] });
        vec![search, Tool::new(self.execute, description, parameters).with_title("Run a script in Witmoot")]
    }

    pub(super) fn call(&self, tool: &str, arguments: JsonObject) -> Option<Result<ScriptCall, String>> {
        match tool {
            _ if tool == self.search => Some(search(tool, arguments)),
            _ if tool == self.execute => Some(execute(tool, arguments)),
            _ => None,
        }
    }
}

fn search(tool: &str, arguments: JsonObject) -> Result<ScriptCall, String> {
    let [code] = strings(tool, arguments, [CODE.0])?;
    let code = code.ok_or(r#"`code` is missing or empty; try {"code": "catalog.find('branch')"}"#)?;
    Ok(ScriptCall { mode: Mode::Search, program: Program::Source(code), context: None })
}

fn execute(tool: &str, arguments: JsonObject) -> Result<ScriptCall, String> {
    let [code, context, component] = strings(tool, arguments, [CODE.0, CONTEXT.0, COMPONENT.0])?;
    let program = match (code, component) {
        (Some(code), None) => Program::Source(code),
        (None, Some(component)) => Program::Component(decode(component)?),
        (Some(_), Some(_)) => return Err("give `code` or `component`, not both".to_owned()),
        (None, None) => {
            return Err(r#"`code` is missing or empty; try {"code": "tb.thought.forward({content: 'Hi'})"}"#.to_owned());
        }
    };
    Ok(ScriptCall { mode: Mode::Execute, program, context })
}

/// The arguments called `names`. Models fill in parameters that they do not need with null or "": those are `None`.
fn strings<const N: usize>(tool: &str, arguments: JsonObject, names: [&str; N]) -> Result<[Option<String>; N], String> {
    let mut values = [const { None }; N];
    for (name, value) in arguments {
        let Some(position) = names.iter().position(|known| *known == name) else {
            return Err(format!("{tool} has no parameter `{name:.100}`; it takes `{}`", names.join("`, `")));
        };
        values[position] = match value {
            Value::String(text) => Some(text).filter(|text| !text.is_empty()),
            Value::Null => None,
            _ => return Err(format!("`{name}` must be a string")),
        };
    }
    Ok(values)
}

/// Takes what the `base64` command prints, line breaks included, with or without padding.
fn decode(component: String) -> Result<Vec<u8>, String> {
    let mut text = component.into_bytes();
    text.retain(|byte| !byte.is_ascii_whitespace());
    while text.pop_if(|byte| *byte == b'=').is_some() {}
    STANDARD_NO_PAD.decode(text).map_err(|error| format!("`component` is not base64: {error}"))
}

/// A flat object of `code` and other strings, each given as its name and description.
fn schema(optional: &[(&str, &str)]) -> JsonObject {
    let properties = ([&CODE].into_iter().chain(optional))
        .map(|&(name, description)| (name.to_owned(), json!({ "type": "string", "description": description })));
    let mut schema = JsonObject::new();
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), properties.collect::<JsonObject>().into());
    schema.insert("required".to_owned(), json!([CODE.0]));
    schema
}
