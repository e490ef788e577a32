//! Script and condition nodes.

use witmoot_sdk::deputy::{self, Bounds};
use witmoot_sdk::scripts::Program;
use witmoot_sdk::serde_json::{self, Value, json};
use witmoot_sdk::text::excerpt;
use witmoot_sdk::{Error, Result, catalog, input, jobs};

use crate::api::workflow::{Branch, Kind, Node};
use crate::engine::Progress;
use crate::run::{ENVELOPE_BYTES, Run};

/// A script may have done part of its work, so only a person has it run again.
pub(crate) const INTERRUPTED: &str = "interrupted";
const TIMEOUT_MS: u32 = 10 * 60 * 1000;

pub(crate) fn evaluate(run: &Run, node: &Node) -> Result<()> {
    let mut arguments = run.step_arguments(node);
    match value_of(run, node) {
        Ok(value) => arguments["value"] = value,
        Err(Error { code, message }) => {
            arguments["fault"] = json!({ "code": code, "message": excerpt(&message, 4_000) })
        }
    }
    catalog::call::<Value>("workflow.step.finish", &arguments).map(drop)
}

pub(crate) fn outcome(run: &Run, node: &Node, json: &str) -> Result<Progress> {
    match (node.kind, serde_json::from_str(json)?) {
        (Kind::Condition, Value::Bool(holds)) => {
            Ok(Progress::Done(run.input(node)?, Some(if holds { Branch::True } else { Branch::False })))
        }
        (Kind::Condition, _) => Err(Error::new(
            "failed",
            format!("A condition must give true or false, and this gave {}.", excerpt(json, 80)),
        )),
        (_, Value::Null) => Ok(Progress::Done(run.input(node)?, None)),
        (_, Value::String(text)) => Ok(Progress::Done(text, None)),
        _ => Ok(Progress::Done(json.to_owned(), None)),
    }
}

fn value_of(run: &Run, node: &Node) -> Result<Value> {
    let read_only = node.kind == Kind::Condition;
    if !read_only && jobs::current().is_some_and(|attempt| attempt.number > 1) {
        return Err(Error::new(
            INTERRUPTED,
            "Witmoot stopped while the script was running, so some of its calls may have been made. See `witmoot \
             timeline`; workflow.run.resume runs it again.",
        ));
    }
    // On the code's own first line, so that its errors' line numbers hold.
    let globals = json!({ "input": run.input(node)?, "inputs": run.inputs(node)? });
    let source = format!("Object.assign(globalThis, {globals}); {}", node.code.as_deref().unwrap_or_default());
    let outcome =
        deputy::run(&Bounds { read_only, ..Bounds::default() }, &Program::Script(source), false, Some(TIMEOUT_MS))?;
    let json = outcome.failure.map_or(Ok(outcome.value), Err)?.unwrap_or_else(|| "null".into());
    input::at_most_bytes("The script's result", &json, ENVELOPE_BYTES)?;
    Ok(serde_json::from_str(&json)?)
}
