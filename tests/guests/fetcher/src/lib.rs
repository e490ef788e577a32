//! A script in Rust that imports `wasi:http`. The workspace's file `address` says what to request.

use witmoot_sdk::serde_json::{Value, json};
use witmoot_sdk::{http, script};

witmoot_sdk::script!(run);

fn run() -> Result<u16, String> {
    let file: Value = script::call("files.read", &json!({ "path": "address" }))?;
    Ok(http::get(format!("http://{}", file["content"].as_str().expect("the file's text"))).send()?.status)
}
