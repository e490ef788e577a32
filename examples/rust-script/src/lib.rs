//! A script in Rust. `./just guests` builds it, and this runs it:
//! `witmoot exec target/guests/wasm32-wasip2/release/example_script.wasm`

use witmoot_sdk::script::{self, Failure};
use witmoot_sdk::serde_json::{Value, json};

witmoot_sdk::script!(run);

fn run() -> Result<Value, Failure> {
    let guess: Value = script::call("thought.forward", &json!({ "content": "The parser is the slow part." }))?;
    let correction = json!({ "targetThoughtId": guess["id"], "content": "The profile blames the allocator." });
    script::call("thought.revision", &correction)
}
