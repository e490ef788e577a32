//! A script in Rust that makes plain WASI calls. The workspace's file `address` says where to connect.

use std::net::{TcpListener, TcpStream, UdpSocket};
use std::{env, fs};

use witmoot_sdk::script::{self, Failure};
use witmoot_sdk::serde_json::{Value, json};

witmoot_sdk::script!(run);

fn run() -> Result<Value, Failure> {
    let file: Value = script::call("files.read", &json!({ "path": "address" }))?;
    let address = file["content"].as_str().expect("the file's text");
    let attempts = [
        ("read", fs::read("/workspace/address").is_ok()),
        ("write", fs::write("/workspace/new", "").is_ok()),
        ("list", ["/", ".", "/workspace", "/project", "/host"].iter().any(|root| fs::read_dir(root).is_ok())),
        ("environment", env::vars().count() + env::args().count() > 0),
        ("listen", TcpListener::bind("127.0.0.1:0").is_ok() || UdpSocket::bind("127.0.0.1:0").is_ok()),
        ("connect", TcpStream::connect(address).is_ok()),
    ];
    let worked: Vec<_> = attempts.iter().filter_map(|(name, worked)| worked.then_some(name)).collect();
    Ok(json!({ "address": address, "worked": worked }))
}
