//! One spelling for each meaning of a call's arguments.

use serde_json::value::RawValue;
use wasmtime::component::Val;
use witmoot_catalog::Function;

use super::from_json::Members;
use super::imported_call;
use crate::{Failure, Limits};

/// What is nested deeper stays as it was spelt.
const MAX_DEPTH: usize = 64;

/// Parameters as JSON: the function's fields in their own order, and all others by name.
pub(crate) fn canonical(function: &Function, parameters: &[Val], limits: &Limits) -> Result<String, Failure> {
    let (json, is_in_order) = match parameters {
        [Val::String(json)] if function.foreign.is_some() => (json.clone(), false),
        _ => (imported_call(function, parameters, limits)?, true),
    };
    let Ok(value) = serde_json::from_str(&json) else { return Ok(json) };
    let mut text = String::with_capacity(json.len());
    write(&mut text, value, is_in_order, MAX_DEPTH);
    Ok(text)
}

/// Free-form JSON reaches its plugin untouched. So nothing is lost that a reader of it could tell apart: a long
/// number keeps its digits, and a repeated name its repeats.
fn write(text: &mut String, value: &RawValue, is_in_order: bool, depth: usize) {
    let json = value.get();
    if depth == 0 {
        text.push_str(json);
    } else if let Ok(Members(mut members)) = serde_json::from_str(json) {
        if !is_in_order {
            members.sort_by(|a, b| a.0.cmp(&b.0));
        }
        text.push('{');
        for (index, (name, member)) in members.into_iter().enumerate() {
            text.extend([if index == 0 { "" } else { "," }, &quoted(&name), ":"]);
            write(text, member, false, depth - 1);
        }
        text.push('}');
    } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) {
        text.push('[');
        for (index, item) in items.into_iter().enumerate() {
            text.push_str(if index == 0 { "" } else { "," });
            write(text, item, false, depth - 1);
        }
        text.push(']');
    } else if let Ok(string) = serde_json::from_str::<String>(json) {
        text.push_str(&quoted(&string));
    } else if json.contains('.') && json.bytes().all(|byte| matches!(byte, b'-' | b'.' | b'0'..=b'9')) {
        text.push_str(json.trim_end_matches('0').trim_end_matches('.'));
    } else {
        text.push_str(json);
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
