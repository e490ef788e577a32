//! A script in Rust: it chains thoughts, logs, and meets a failure.

use witmoot_sdk::script::{self, Failure};
use witmoot_sdk::serde_json::{Value, json};

witmoot_sdk::script!(run);

fn run() -> Result<Value, Failure> {
    let first: Value = script::call("thought.forward", &json!({ "content": "Measure first." }))?;
    let rest: Vec<Value> = script::batch(&[
        ("thought.branch", json!({ "parentThoughtId": first["id"], "branchId": "guess", "content": "Or guess." })),
        ("thought.revision", json!({ "targetThoughtId": 1, "content": "Measure twice." })),
    ])?;
    println!("wrote {} thoughts", 1 + rest.len());
    let failure = script::call::<Value>("thought.forwards", &json!({})).err().map(|failure| failure.code);
    Ok(json!({ "numbers": [first["number"], rest[0]["number"], rest[1]["number"]], "failure": failure }))
}
