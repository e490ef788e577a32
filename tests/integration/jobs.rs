//! Jobs, model providers and feeds, through the test plugin `worker`.

mod approvals;
mod chatting;
mod feeds;
mod hosts;
mod providers;
mod scheduling;

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStderr};

use serde_json::{Value, json};

use crate::harness::Witmoot;
use crate::model_server::{ModelServer, eventually};

/// `witmoot serve`, which is killed with SIGKILL when it is dropped.
struct Served {
    child: Child,
    address: String,
    _log: BufReader<ChildStderr>,
}

fn worker() -> Witmoot {
    Witmoot::new().with("WITMOOT_JOBS_DRAIN", "0s").with_guest("worker", "")
}

fn talker(model: &ModelServer) -> Witmoot {
    worker().with_provider("fake", model)
}

/// For `worker.schedule`. The job's key is its feed's id.
fn plan(operation: &str, id: &str, left: u32, more: Value) -> Value {
    let mut plan =
        json!({"key": id, "operation": format!("worker.{operation}"), "arguments": {"id": id, "left": left}});
    plan.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    plan
}

/// Leaves the job for another process to run.
#[track_caller]
fn schedule(witmoot: &Witmoot, plan: &Value, flags: &[&str]) {
    let mut command = witmoot.command(&["call", "worker.schedule", &plan.to_string()]);
    let output = command.args(flags).env("WITMOOT_JOBS_RUN", "false").output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// Each event's kind and data.
fn gist(page: &Value) -> Vec<Value> {
    page["events"].as_array().unwrap().iter().map(|event| json!([event["kind"], event["data"]])).collect()
}

/// Runs jobs until the feed is done.
#[track_caller]
fn wait(witmoot: &Witmoot, id: &str) -> Vec<Value> {
    let page = witmoot.json(&["call", "worker.wait", &json!({ "id": id }).to_string(), "--timeout", "3m"]);
    assert_eq!(page["done"], true, "{page}");
    gist(&page)
}

/// Runs no job itself.
#[track_caller]
fn watch(witmoot: &Witmoot, id: &str, flags: &[&str]) -> Vec<Value> {
    let (arguments, mut page) = (json!({ "id": id, "limit": 1000 }).to_string(), Value::Null);
    eventually(&format!("the feed {id} to be done"), || {
        page = witmoot.json(&[&["call", "worker.events", &arguments], flags].concat());
        page["done"] == true
    });
    gist(&page)
}

fn jobs(witmoot: &Witmoot) -> Vec<Value> {
    serde_json::from_value(witmoot.json(&["job", "list", "--json"])).unwrap()
}

fn serve(witmoot: &Witmoot) -> Served {
    let mut child = witmoot.command(&["serve", "--listen", "127.0.0.1:0"]).spawn().unwrap();
    let (mut log, mut line) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    while !line.contains("http://") {
        line.clear();
        assert_ne!(log.read_line(&mut line).unwrap(), 0, "the server ended");
    }
    let address = line.split_once("http://").unwrap().1.split('/').next().unwrap().to_owned();
    Served { child, address, _log: log }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
