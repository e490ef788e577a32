use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use super::{jobs, plan, schedule, serve, talker, wait, watch, worker};
use crate::harness::assert_mentions;
use crate::model_server::{Gate, ModelServer, Reply, eventually};

#[test]
fn two_servers_run_each_job_exactly_once() {
    let model = ModelServer::replying([Reply::text("hi")]);
    let witmoot = talker(&model);
    let _servers = [serve(&witmoot), serve(&witmoot)];
    let plans: Vec<_> = (0..12).map(|n| plan(["talk", "count"][n % 2], &format!("j{n}"), 4, json!({}))).collect();
    let witmoot = witmoot.with("WITMOOT_JOBS_RUN", "false");
    witmoot.result(&format!("for (const plan of {}) await tb.worker.schedule(plan)", json!(plans)));
    for n in 0..12 {
        assert_eq!(watch(&witmoot, &format!("j{n}"), &[]).len(), [9, 5][n % 2]);
    }
    assert_eq!(model.requests().len(), 6 * 4);
    witmoot.ok(&["verify"]);
}

#[test]
fn a_job_whose_host_is_killed_goes_on_in_another() {
    let model = ModelServer::replying([Reply::text("lost").held(&Gate::default()), Reply::text("kept")]);
    let witmoot = talker(&model);
    schedule(&witmoot, &plan("talk", "a", 1, json!({})), &[]);
    let first = serve(&witmoot);
    model.wait_for_requests(1);
    let _second = serve(&witmoot);
    assert_eq!(jobs(&witmoot)[0]["state"], "running");
    drop(first);
    let expected = [json!(["began", 1]), json!(["began", 2]), json!(["reply", "kept"]), json!(["done", null])];
    assert_eq!(watch(&witmoot, "a", &[]), expected);
}

#[test]
fn a_job_that_keeps_killing_its_host_is_given_up() {
    let model = ModelServer::replying([Reply::text("never").held(&Gate::default())]);
    let witmoot = talker(&model);
    schedule(&witmoot, &plan("talk", "a", 1, json!({})), &[]);
    for attempt in 1..=5 {
        let _server = serve(&witmoot);
        model.wait_for_requests(attempt);
    }
    assert_mentions(&wait(&witmoot, "a")[5].to_string(), &["crashed", "died under it 5 times"]);
    assert_eq!(model.requests().len(), 5);
}

#[test]
fn a_command_that_ends_leaves_its_job_to_the_next_or_lets_it_finish() {
    let (gate, never) = (Gate::default(), Gate::default());
    let held = gate.clone();
    let model =
        ModelServer::start(move |request| Reply::text("hi").held(if request.number < 7 { &never } else { &held }));
    let witmoot = talker(&model);
    schedule(&witmoot, &plan("talk", "a", 2, json!({})), &[]);
    let start = |drain: &str| {
        let mut command = witmoot.command(&["mcp"]);
        command.env("WITMOOT_JOBS_DRAIN", drain).spawn().unwrap()
    };
    // More often than a job may kill its host.
    for attempt in 1..=6 {
        let mut server = start("0s");
        model.wait_for_requests(attempt);
        assert!(server.wait().unwrap().success());
    }
    let mut server = start("3m");
    model.wait_for_requests(7);
    drop(server.stdin.take());
    std::thread::sleep(std::time::Duration::from_millis(500));
    gate.open();
    assert!(server.wait().unwrap().success());
    let events = wait(&witmoot, "a");
    assert_eq!(events[6..9], [json!(["began", 7]), json!(["reply", "hi"]), json!(["began", 1])]);
}

#[test]
fn cancelling_stops_a_job_on_another_host() {
    let model = ModelServer::replying([Reply::text("one two").paused(&Gate::default())]);
    let witmoot = talker(&model);
    let _server = serve(&witmoot);
    schedule(&witmoot, &plan("talk", "a", 1, json!({})), &[]);
    model.wait_for_requests(1);
    assert_eq!(witmoot.json(&["call", "worker.cancel", r#"{"key": "a"}"#]), true);
    eventually("the call to be cut off", || witmoot.ok(&["timeline"]).contains("fake:m was cut off"));
    assert_eq!(witmoot.json(&["call", "worker.cancel", r#"{"key": "a"}"#]), false);
    assert_eq!(witmoot.json(&["call", "worker.events", r#"{"id": "a"}"#])["events"].as_array().unwrap().len(), 1);
}

#[test]
fn a_job_that_replaces_one_under_way_runs_after_it() {
    let gate = Gate::default();
    let model = ModelServer::replying([Reply::text("hi").held(&gate)]);
    let witmoot = talker(&model);
    let _servers = [serve(&witmoot), serve(&witmoot)];
    schedule(&witmoot, &plan("talk", "a", 1, json!({})), &[]);
    model.wait_for_requests(1);
    schedule(&witmoot, &plan("talk", "b", 1, json!({"key": "a"})), &[]);
    schedule(&witmoot, &plan("count", "later", 1, json!({})), &[]);
    watch(&witmoot, "later", &[]);
    assert_eq!(model.requests().len(), 1);
    gate.open();
    assert_eq!([watch(&witmoot, "a", &[]).len(), watch(&witmoot, "b", &[]).len()], [3, 3]);
}

#[test]
fn a_server_runs_the_jobs_of_every_project_and_makes_no_store() {
    let witmoot = worker();
    schedule(&witmoot, &plan("count", "a", 2, json!({})), &["--project", "before"]);
    let _server = serve(&witmoot);
    schedule(&witmoot, &plan("count", "a", 2, json!({})), &["--project", "after"]);
    for project in ["before", "after"] {
        assert_eq!(watch(&witmoot, "a", &["--project", project]).len(), 3);
    }
    assert!(!witmoot.store().exists());
}

#[test]
fn a_job_fails_once_its_schedulers_token_is_revoked() {
    let witmoot = worker();
    let token = witmoot.ok(&["token", "create", "ada", "--role", "agent"]);
    let server = serve(&witmoot);
    let plans = ["before", "after"].map(|id| plan("count", id, 1, json!({ "signal": format!("worker/{id}") })));
    let code = format!("for (const plan of {}) await tb.worker.schedule(plan)", json!(plans));
    let params = json!({"name": "witmoot_execute", "arguments": {"code": code}});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string();
    let (mut stream, mut response) = (TcpStream::connect(&server.address).unwrap(), String::new());
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: {}\r\nauthorization: Bearer {}\r\nconnection: close\r\n\
         accept: application/json, text/event-stream\r\ncontent-type: application/json\r\ncontent-length: {}",
        server.address,
        token.trim(),
        body.len()
    );
    write!(stream, "{head}\r\n\r\n{body}").unwrap();
    stream.read_to_string(&mut response).unwrap();
    assert_eq!(jobs(&witmoot).len(), 2, "{response}");

    witmoot.ok(&["call", "worker.raise", r#"{"name": "before"}"#]);
    assert_eq!(watch(&witmoot, "before", &[])[0][1]["by"], "ada");
    witmoot.ok(&["token", "revoke", "ada"]);
    witmoot.ok(&["call", "worker.raise", r#"{"name": "after"}"#]);
    let events = watch(&witmoot, "after", &[]);
    assert_eq!((events.len(), &events[0][1]["code"]), (1, &json!("denied")));
}
