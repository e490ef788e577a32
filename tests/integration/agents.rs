//! Resident agents, run by a real server against a scripted model.

mod approvals;
mod contacts;
mod faults;
mod handing_off;
mod history;
mod importing;
mod managing;
mod meetings;
mod rights;
mod schedules;
mod skills;
mod studios;
mod turns;
mod workflows;

use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::harness::Witmoot;
use crate::model_server::{ModelServer, Reply, Request, eventually};

/// A home whose provider is `fake`, with a server to run its jobs.
struct Office {
    witmoot: Witmoot,
    model: ModelServer,
    host: Child,
}

impl Office {
    fn new(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::around(ModelServer::start(answer))
    }

    fn replying(replies: impl Into<Vec<Reply>>) -> Self {
        Self::around(ModelServer::replying(replies))
    }

    fn around(model: ModelServer) -> Self {
        let witmoot = Witmoot::new().with("WITMOOT_MODELS_AT_ONCE", "8").with("WITMOOT_MODELS_RETRIES", "0");
        // Otherwise a command that is slow to end may take a job from the server, and leave it half done.
        let witmoot = witmoot.with("WITMOOT_JOBS_RUN", "false").with_provider("fake", &model);
        Self { host: serve(&witmoot, &[]), witmoot, model }
    }

    fn crash_and_restart(&mut self) {
        self.restart_with(&[]);
    }

    fn restart_with(&mut self, flags: &[&str]) {
        self.host.kill().unwrap();
        self.host.wait().unwrap();
        self.host = serve(&self.witmoot, flags);
    }

    #[track_caller]
    fn call(&self, operation: &str, arguments: Value) -> Value {
        call(&self.witmoot, operation, arguments)
    }

    #[track_caller]
    fn refused(&self, operation: &str, arguments: Value) -> String {
        self.witmoot.refused(&["call", operation, &arguments.to_string()])
    }

    /// Its model has its name, so that a script can tell who is asking.
    #[track_caller]
    fn hire(&self, name: &str, settings: Value) -> Value {
        let agent = json!({"name": name, "model": format!("fake:{name}"), "prompt": format!("You are {name}.")});
        self.call("agent.create", merged(agent, settings))
    }

    /// Returns the run's id.
    #[track_caller]
    fn start(&self, agent: &str, message: &str, more: Value) -> String {
        let started = self.call("agent.run.start", merged(json!({"agent": agent, "message": message}), more));
        text(&started["runId"]).to_owned()
    }

    /// The run's report, once it has ended or has a question.
    #[track_caller]
    fn wait(&self, run: &str) -> Value {
        let mut report = Value::Null;
        eventually("the run to settle", || {
            report = self.call("agent.wait", json!({"runId": run}));
            !report["endedAt"].is_null() || !report["question"].is_null()
        });
        report
    }

    /// The reply of a run that must succeed.
    #[track_caller]
    fn reply(&self, run: &str) -> String {
        let report = self.wait(run);
        assert_eq!(report["status"], "done", "{report}");
        text(&report["reply"]).to_owned()
    }

    #[track_caller]
    fn say(&self, agent: &str, message: &str, more: Value) -> String {
        self.reply(&self.start(agent, message, more))
    }

    fn status(&self, run: &str) -> Value {
        self.call("agent.run.get", json!({"runId": run}))["status"].take()
    }

    /// The data of the run's events of one kind.
    fn events(&self, run: &str, kind: &str) -> Vec<Value> {
        let page = self.call("agent.events", json!({"id": run, "limit": 1000}));
        let events = page["events"].as_array().unwrap().iter();
        events.filter(|event| event["kind"] == kind).map(|event| event["data"].clone()).collect()
    }

    fn last_request(&self) -> Request {
        self.model.requests().pop().unwrap()
    }
}

impl Drop for Office {
    fn drop(&mut self) {
        self.host.kill().and_then(|()| self.host.wait()).ok();
    }
}

fn serve(witmoot: &Witmoot, flags: &[&str]) -> Child {
    let mut command = witmoot.command(&["serve", "--listen", "127.0.0.1:0"]);
    command.args(flags).env("WITMOOT_JOBS_RUN", "true").stderr(Stdio::null()).spawn().unwrap()
}

#[track_caller]
fn call(witmoot: &Witmoot, operation: &str, arguments: Value) -> Value {
    witmoot.json(&["call", operation, &arguments.to_string()])
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(serde_json::from_value::<serde_json::Map<_, _>>(more).unwrap());
    object
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}"))
}

fn execute(code: &str) -> Reply {
    Reply::call("execute", json!({"code": code}))
}

/// A model that runs the last line of each message as a script, and replies with the result.
fn obedient(request: &Request) -> Reply {
    match request.last() {
        ("tool", result) => Reply::text(result),
        (_, message) => execute(message.lines().last().unwrap()),
    }
}

/// As strict providers demand: each call is answered, in order, before anyone else speaks.
#[track_caller]
fn assert_well_formed(request: &Request) {
    let (mut open, mut previous) = (Vec::new(), "");
    assert_eq!(request.messages()[1]["role"], "user");
    for message in request.messages() {
        let role = text(&message["role"]);
        if role == "tool" {
            assert_eq!(open.remove(0), &message["tool_call_id"]);
        } else {
            assert!(open.is_empty() && role != previous, "{}", request.body);
        }
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            assert!(serde_json::from_str::<Value>(text(&call["function"]["arguments"])).unwrap().is_object());
            open.push(&call["id"]);
        }
        previous = role;
    }
    assert!(open.is_empty(), "{}", request.body);
}
