use serde_json::json;

use super::{Office, assert_well_formed, execute, text};
use crate::harness::assert_mentions;
use crate::model_server::Reply;

#[test]
fn a_chat_is_answered_and_its_conversation_goes_on() {
    let office =
        Office::replying([Reply::text("Hello, 世界.").reasoning("Be kind.").usage(11, 3), Reply::text("Again.")]);
    office.hire("ada", json!({"temperature": 0.5}));
    let started = office.call("agent.chat", json!({"agent": "ada", "message": "Hi"}));
    let (run, conversation) = (text(&started["runId"]), &started["conversation"]);
    let report = office.wait(run);
    assert_eq!((&report["status"], &report["reply"]), (&json!("done"), &json!("Hello, 世界.")));
    assert_eq!((&report["promptTokens"], &report["completionTokens"]), (&json!(11), &json!(3)));
    assert_eq!(office.events(run, "reasoning"), [json!({"text": "Be kind."})]);
    let request = office.last_request();
    assert_eq!((request.said_by("system"), &request.body["temperature"]), (vec!["You are ada."], &json!(0.5)));
    assert_eq!(request.tool_names(), ["search", "execute", "delegate", "ask"]);

    office.say("ada", "More", json!({"conversation": conversation, "instructions": "Chair it.", "tools": false}));
    let request = office.last_request();
    assert_eq!((request.said_by("user"), request.said_by("assistant")), (vec!["Hi", "More"], vec!["Hello, 世界."]));
    assert_eq!((request.said_by("system"), request.tool_names()), (vec!["You are ada.\n\nChair it."], vec![]));

    let listed = &office.call("agent.conversation.list", json!({"agent": "ada"}))["conversations"][0];
    assert_eq!((&listed["id"], &listed["title"], &listed["runs"]), (conversation, &json!("Hi"), &json!(2)));
    let read = office.call("agent.conversation.read", json!({"conversation": conversation}));
    let said: Vec<_> = read["messages"].as_array().unwrap().iter().map(|message| text(&message["text"])).collect();
    assert_eq!(said, ["Hi", "Hello, 世界.", "More", "Again."]);
    office.witmoot.ok(&["verify"]);
}

#[test]
fn the_model_searches_and_executes_and_each_step_is_an_event_and_a_thought() {
    let office = Office::replying([
        Reply::text("Looking.").and_call("search", json!({"code": "return catalog.describe('files.write').kind"})),
        execute("await tb.files.write({path: 'a.txt', content: 'kept'}); console.log('wrote'); return 7"),
        Reply::text("Done."),
    ]);
    office.hire("ada", json!({}));
    let run = office.start("ada", "Write it", json!({}));
    let report = office.wait(&run);
    assert_eq!((&report["reply"], &report["turns"]), (&json!("Done."), &json!(3)));
    let request = office.last_request();
    assert_well_formed(&request);
    assert_eq!(request.said_by("tool"), ["\"waits\"", "7\n\nLogs:\nwrote"]);
    assert_eq!(office.call("agent.workspace.read", json!({"agent": "ada", "path": "a.txt"})), "kept");
    assert_eq!(office.call("agent.workspace.list", json!({"agent": "ada"})), json!(["/workspace/a.txt"]));

    let page = |after: u32| office.call("agent.events", json!({"id": run, "after": after, "limit": 5}));
    let (first, second) = (page(0), page(5));
    assert_eq!((&first["done"], &second["done"]), (&json!(false), &json!(true)));
    let events = [&first, &second].into_iter().flat_map(|page| page["events"].as_array().unwrap());
    let kinds: Vec<_> = events.map(|event| text(&event["kind"])).collect();
    assert_eq!(kinds.join(" "), "message status message tool-call tool-result tool-call tool-result message status");

    let session = office.call("thought.session.get", json!({"sessionId": report["sessionId"]}));
    assert_mentions(&session.to_string(), &["Looking.", "Called search", "Called execute", "conclusion", "completed"]);
}

#[test]
fn mistakes_go_back_to_the_model_and_long_results_are_cut() {
    let calls = Reply::call("execute", r#"{"code": "return 1"#)
        .and_call("execute", json!({"script": "return 1"}))
        .and_call("rm -rf", "{}")
        .and_call("contact", json!({"name": "bob", "message": "hi"}))
        .and_call("delegate", "")
        .and_call("execute", json!({"code": "throw new Error('boom')"}))
        .and_call("execute", json!({"code": "for (;;);", "timeoutSeconds": 1}))
        .and_call("execute", json!({"code": "return 'A' + '界'.repeat(100000) + 'Z'"}));
    let office = Office::replying([calls, Reply::text("Sorry.")]);
    office.hire("ada", json!({}));
    assert_eq!(office.say("ada", "Try", json!({})), "Sorry.");

    let request = office.last_request();
    assert_well_formed(&request);
    let results = request.said_by("tool");
    let causes = [
        "not a valid JSON",
        "missing field `code`",
        "no tool rm_-rf",
        "no tool contact",
        "Give a task",
        "boom",
        "timed out",
    ];
    causes.iter().zip(&results).for_each(|(cause, result)| assert_mentions(result, &["Error (", cause]));
    assert_mentions(results[7], &["\"A界", "bytes left out", "界Z\""]);
    assert!(results[7].len() < 25_000);
}

#[test]
fn flat_tools_are_the_allowed_operations() {
    let calls = Reply::call("files_write", json!({"path": "a.txt", "content": "flat"}))
        .and_call("files_read", json!({"path": "a.txt"}))
        .and_call("files_read", json!({"file": "a.txt"}))
        .and_call("execute", json!({"code": "return 1"}));
    let office = Office::replying([calls, Reply::text("Done.")]);
    office.hire("ada", json!({"toolStyle": "flat", "allow": ["files.read", "files.write"]}));
    office.say("ada", "Go", json!({"unattended": true}));
    let request = office.last_request();
    assert_eq!(request.tool_names(), ["files_read", "files_write", "delegate"]);
    assert_eq!(request.body["tools"][0]["function"]["parameters"]["required"], json!(["path"]));
    let results = request.said_by("tool");
    assert_mentions(results[1], &[r#""content":"flat""#]);
    assert_mentions(results[2], &["Error (invalid-argument)"]);
    assert_mentions(results[3], &["no tool execute"]);

    office.hire("bob", json!({"toolStyle": "flat"}));
    let report = office.wait(&office.start("bob", "Go", json!({})));
    assert_mentions(text(&report["error"]["message"]), &["at most 120", "allow"]);
}

#[test]
fn turns_are_bounded_and_empty_or_cut_replies_are_followed_up() {
    let office = Office::new(|request| match (request.model(), request.said_by("assistant").len()) {
        ("restless", _) => Reply::call("nothing", "{}"),
        ("mute", _) => Reply::text(" "),
        ("endless", _) => Reply::text("la ").ending("length"),
        (_, 0) => Reply::text("First half, ").and_call("execute", json!({"code": "return 1"})).ending("length"),
        _ => Reply::text("second half."),
    });
    let [restless, mute, endless, wordy] = ["restless", "mute", "endless", "wordy"].map(|name| {
        office.hire(name, json!({"maxTurns": 5}));
        office.start(name, "Go", json!({}))
    });
    let outcome = |run: &str| {
        let report = office.wait(run);
        json!([report["status"], report["reply"], report["error"]["code"], report["turns"], report["truncated"]])
    };
    assert_eq!(outcome(&restless), json!(["failed", null, "limit", 5, false]));
    assert_eq!(outcome(&mute), json!(["failed", null, "empty-reply", 4, false]));
    assert_eq!(outcome(&endless), json!(["done", "la la la la ", null, 4, true]));
    assert_eq!(outcome(&wordy), json!(["done", "First half, second half.", null, 2, false]));
    assert!(office.events(&wordy, "tool-call").is_empty());
    office.model.requests().iter().for_each(assert_well_formed);
}

#[test]
fn common_slips_of_callers_and_models_are_met() {
    let office = Office::replying([
        Reply::call("delegate", json!({"tasks": [{"task": "one"}]})),
        Reply::text("<think>Oh well.</think>\nDone."),
    ]);
    office.hire("ada", json!({}));
    let started = office.call("agent.chat", json!({"agent": "ada", "message": "Go"}));
    let run = text(&started["runId"]);
    assert_eq!(office.reply(run), "Done.");
    assert_eq!(office.call("agent.wait", started.clone())["reply"], "Done.");
    assert_eq!(office.events(run, "reasoning"), [json!({"text": "Oh well."})]);
    assert_mentions(office.last_request().said_by("tool")[0], &["`tasks` is a list of strings"]);
}
