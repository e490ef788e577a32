//! A plugin for tests of jobs, chat and feeds.

#![allow(clippy::too_many_arguments, reason = "the bindings flatten a record into its fields")]

use bindings::Plan;
use witmoot_sdk::chat::{self, Message, Request, Speaker, Tool};
use witmoot_sdk::feed::{EventPage, EventsRequest, Feed};
use witmoot_sdk::jobs::{self, Job};
use witmoot_sdk::serde_json::{self, Value, json};
use witmoot_sdk::{Error, Result, caller, time};

witmoot_sdk::plugin!(Worker);
struct Worker;

const EVENTS: Feed = Feed::new("events");

impl bindings::Guest for Worker {
    fn schedule(Plan { key, operation, arguments, in_ms, signal, timeout_ms, regret }: Plan) -> Result<()> {
        let (at, on_failure) = (in_ms.map(|ms| time::now_micros() / 1000 + ms), Some("worker.failed".into()));
        jobs::schedule(&Job { key, operation, arguments, at, signal, timeout_ms, on_failure })?;
        if regret == Some(true) { Err(Error::conflict("it thought better of it")) } else { Ok(()) }
    }

    fn cancel(key: String) -> Result<bool> {
        jobs::cancel(&key)
    }

    fn raise(name: String) -> Result<()> {
        jobs::raise(&name)
    }

    fn events(request: EventsRequest) -> Result<EventPage> {
        let all = EVENTS.page(&EventsRequest { id: request.id.clone(), after: None, limit: Some(1_000) }, false)?;
        EVENTS.page(&request, all.events.last().is_some_and(|last| matches!(&*last.kind, "done" | "failed")))
    }

    fn wait(id: String) -> Result<EventPage> {
        let read = || Self::events(EventsRequest { id: id.clone(), after: None, limit: Some(1_000) });
        jobs::wait_until(None, read, |page| page.done)
    }

    fn complete(model: String, budget: Option<String>) -> Result<String> {
        let reply = chat::complete(&Request { budget, ..request(model) })?;
        let calls: Vec<_> = reply.tool_calls.iter().map(|call| json!([call.name, call.arguments])).collect();
        let (ending, tokens) = (format!("{:?}", reply.ending), [reply.prompt_tokens, reply.completion_tokens]);
        let (content, reasoning) = (reply.content, reply.reasoning);
        Ok(json!({"content": content, "reasoning": reasoning, "calls": calls, "ending": ending, "tokens": tokens})
            .to_string())
    }

    fn count(id: String, left: u32) -> Result<()> {
        EVENTS.append(&id, "counted", json!({ "left": left, "by": caller::current().identity }))?;
        go_on("worker.count", &id, left)
    }

    fn talk(id: String, left: u32) -> Result<()> {
        EVENTS.append(&id, "began", jobs::current().map(|attempt| attempt.number))?;
        let reply = chat::complete(&Request { feed: Some(id.clone()), ..request("fake:m".into()) })?;
        EVENTS.append(&id, "reply", reply.content)?;
        go_on("worker.talk", &id, left)
    }

    fn failed(key: String, arguments: String, code: String, message: String) -> Result<()> {
        let arguments: Value = serde_json::from_str(&arguments)?;
        let id = arguments["id"].as_str().unwrap_or_default();
        EVENTS.append(id, "failed", json!({ "key": key, "code": code, "message": message }))
    }
}

fn go_on(operation: &str, id: &str, left: u32) -> Result<()> {
    match (left, jobs::current()) {
        (0, _) | (_, None) => Err(Error::conflict("there is nothing left")),
        (1, _) => EVENTS.append(id, "done", ()),
        (_, Some(current)) => jobs::schedule(&Job::new(current.key, operation, &json!({"id": id, "left": left - 1}))?),
    }
}

fn request(model: String) -> Request {
    let message =
        Message { speaker: Speaker::User, content: "Hello".into(), tool_calls: Vec::new(), tool_call_id: None };
    let tool = Tool { name: "look".into(), description: "Looks".into(), parameters: r#"{"type":"object"}"#.into() };
    let (messages, tools) = (vec![message], vec![tool]);
    Request { model, messages, tools, temperature: Some(0.7), max_tokens: Some(50), feed: None, budget: None }
}
