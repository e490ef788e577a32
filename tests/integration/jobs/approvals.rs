use serde_json::{Value, json};

use super::{jobs, schedule, serve, worker};
use crate::model_server::eventually;

#[test]
fn a_job_is_held() {
    let witmoot = worker();
    witmoot.ok(&["approvals", "require", "worker.raise"]);
    let _server = serve(&witmoot);
    let request_after_job = || -> Value {
        schedule(&witmoot, &json!({"key": "j", "operation": "worker.raise", "arguments": {"name": "go"}}), &[]);
        eventually("the job to end", || jobs(&witmoot).is_empty());
        witmoot.json(&["approvals", "list", "--all", "--json"])[0].take()
    };
    let has_run = || witmoot.timeline().iter().any(|entry| entry["operations"].to_string().contains("worker.raise"));
    let request = request_after_job();
    assert!(request["state"] == "pending" && !has_run(), "{request}");
    witmoot.ok(&["approvals", "approve", request["id"].as_str().unwrap()]);
    assert!(request_after_job()["state"] == "used" && has_run());
}
