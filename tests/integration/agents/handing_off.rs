use serde_json::json;

use super::{Office, assert_well_formed, text};
use crate::harness::assert_mentions;
use crate::model_server::{Gate, Reply, Request};

fn is_sub_agent(request: &Request) -> bool {
    request.said_by("system")[0].contains("sub-agent")
}

#[test]
fn sub_agents_work_at_the_same_time_and_their_reports_come_back_in_order() {
    let gate = Gate::default();
    let held = gate.clone();
    let office = Office::new(move |request| match request.last() {
        (_, "doomed") => Reply::error(400, "out of luck").held(&held),
        (_, task) if is_sub_agent(request) => Reply::text(format!("did {task}")).held(&held),
        ("user", _) => Reply::call("delegate", json!({"tasks": ["one", "two"], "context": "ctx"}))
            .and_call("delegate", json!({"task": "three"}))
            .and_call("delegate", json!({"task": "doomed"}))
            .and_call("delegate", json!({"tasks": vec!["many"; 17]})),
        _ => Reply::text("All in."),
    });
    office.hire("ada", json!({}));
    let run = office.start("ada", "Split the secret job", json!({}));
    office.model.wait_for_requests(5);
    assert_eq!((office.status(&run), office.model.most_at_once()), (json!("waiting"), 4));
    let sub = office.last_request();
    assert_eq!((sub.tool_names(), sub.messages().len()), (vec!["search", "execute"], 2));

    gate.open();
    assert_eq!(office.reply(&run), "All in.");
    let request = office.last_request();
    assert_well_formed(&request);
    let results = request.said_by("tool");
    assert_eq!(
        results[..2],
        ["## Task 1\ndid one\n\nContext:\nctx\n\n## Task 2\ndid two\n\nContext:\nctx", "did three"]
    );
    assert_mentions(results[2], &["Error (model-failed)", "out of luck"]);
    assert_mentions(results[3], &["the limit is 16"]);
    let first = &office.events(&run, "sub-agent")[0]["runId"];
    assert_eq!(office.wait(text(first))["parentId"], *run);
}

#[test]
fn stopping_a_run_stops_its_sub_agents() {
    let never = Gate::default();
    let office = Office::new(move |request| match request.last().1 {
        "Split" => Reply::call("delegate", json!({"tasks": ["one", "two"]})),
        _ if is_sub_agent(request) => Reply::text("late").held(&never),
        _ => Reply::text("Free."),
    });
    office.hire("ada", json!({}));
    let [run, next] = ["Split", "Hi"].map(|message| office.start("ada", message, json!({})));
    office.model.wait_for_requests(3);
    assert_eq!(office.status(&next), "queued");
    office.call("agent.stop", json!({"runId": run}));
    let subs: Vec<_> = office.events(&run, "sub-agent").iter().map(|sub| office.status(text(&sub["runId"]))).collect();
    assert_eq!(subs, ["stopped", "stopped"]);
    assert_eq!(office.reply(&next), "Free.");
}

#[test]
fn a_question_outlasts_a_restart_and_leaves_the_agent_free_but_not_the_conversation() {
    let mut office = Office::new(|request| match request.last() {
        ("user", "Paint it") => Reply::call("ask", json!({"question": "Which colour?", "options": ["red", "blue"]})),
        (_, said) => Reply::text(format!("re {said}")),
    });
    office.hire("ada", json!({}));
    let [run, behind] = ["Paint it", "Then dry it"].map(|it| office.start("ada", it, json!({"conversation": "c"})));
    let asking = office.wait(&run);
    assert_eq!(asking["status"], "asking");
    assert_eq!(asking["question"], json!({"runId": run, "text": "Which colour?", "options": ["red", "blue"]}));
    assert_eq!(office.say("ada", "Other", json!({})), "re Other");
    assert_eq!(office.status(&behind), "queued");

    office.crash_and_restart();
    office.call("agent.answer", json!({"runId": run, "answer": "blue"}));
    assert_eq!([office.reply(&run), office.reply(&behind)], ["re blue", "re Then dry it"]);
    assert_mentions(&office.refused("agent.answer", json!({"runId": run, "answer": "red"})), &["no question", "done"]);
}
