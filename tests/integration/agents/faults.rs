use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::{Office, assert_well_formed, execute, text};
use crate::harness::assert_mentions;
use crate::model_server::{Gate, Reply, eventually};

/// Adds a line to a file, and then takes its time.
const SLOW_EFFECT: &str = "await tb.files.write({path: 'log.txt', content: 'once\\n', append: true});
                           await new Promise(done => setTimeout(done, 500000));";

fn slow_effect_and_another_call() -> Reply {
    Reply::call("execute", json!({"code": SLOW_EFFECT, "timeoutSeconds": 600}))
        .and_call("execute", json!({"code": "return 'next'"}))
}

fn wait_for_the_effect(office: &Office) {
    eventually("the effect", || office.call("agent.workspace.list", json!({"agent": "ada"})) != json!([]));
    eventually("its content", || office.call("agent.workspace.read", json!({"agent": "ada", "path": "log.txt"})) != "");
}

#[test]
fn a_failing_provider_fails_the_run_with_the_cause_and_frees_the_agent() {
    let office = Office::replying([
        Reply::error(400, "that model has been retired"),
        Reply::text("Half of an ans").cut(),
        Reply::text("withheld").ending("content_filter"),
        Reply::text("Fine."),
    ]);
    office.hire("ada", json!({}));
    let runs = ["a", "b", "c", "d"].map(|message| office.start("ada", message, json!({"conversation": "c"})));
    for (run, code) in runs.iter().zip(["model-failed", "model-failed", "filtered"]) {
        let report = office.wait(run);
        assert_eq!(json!([report["status"], report["reply"], report["error"]["code"]]), json!(["failed", null, code]));
    }
    assert_mentions(text(&office.wait(&runs[0])["error"]["message"]), &["retired"]);
    assert_eq!(office.reply(&runs[3]), "Fine.");
    assert_well_formed(&office.last_request());
    assert!(office.last_request().said_by("assistant").is_empty());

    office.hire("bob", json!({"model": "nowhere:m"}));
    assert_eq!(office.wait(&office.start("bob", "Hi", json!({})))["error"]["code"], "model-unavailable");
}

#[test]
fn after_a_crash_a_model_call_is_made_again_but_a_begun_tool_call_is_reported() {
    let (never, is_first) = (Gate::default(), AtomicBool::new(true));
    let mut office = Office::new(move |request| match request.last().0 {
        _ if is_first.swap(false, Ordering::Relaxed) => Reply::text("lost").held(&never),
        "user" => slow_effect_and_another_call(),
        _ => Reply::text("Checked."),
    });
    office.hire("ada", json!({}));
    let run = office.start("ada", "Go", json!({}));
    office.model.wait_for_requests(1);
    office.crash_and_restart();
    wait_for_the_effect(&office);
    office.crash_and_restart();

    assert_eq!(office.reply(&run), "Checked.");
    let outcomes: Vec<_> = office.events(&run, "tool-result").iter().map(|result| result["outcome"].clone()).collect();
    assert_eq!(outcomes, ["unknown", "ok"]);
    assert_mentions(office.last_request().said_by("tool")[0], &["outcome is unknown"]);
    assert_eq!(office.call("agent.workspace.read", json!({"agent": "ada", "path": "log.txt"})), "once\n");
    office.witmoot.ok(&["verify"]);
}

#[test]
fn a_run_stopped_in_a_tool_leaves_a_history_that_can_be_continued() {
    let office = Office::replying([slow_effect_and_another_call(), execute("return 1"), Reply::text("Resumed.")]);
    office.hire("ada", json!({}));
    let run = office.start("ada", "Go", json!({"conversation": "c"}));
    wait_for_the_effect(&office);
    let stopped = office.call("agent.stop", json!({"runId": run}));
    assert_eq!((&stopped["status"], &stopped["error"]), (&json!("stopped"), &json!(null)));
    assert_eq!(office.call("agent.stop", json!({"runId": run})), stopped);

    assert_eq!(office.say("ada", "Go on", json!({"conversation": "c"})), "Resumed.");
    let request = office.last_request();
    assert_well_formed(&request);
    assert_mentions(&request.said_by("tool").join("|"), &["outcome is unknown", "not carried out"]);
}

#[test]
fn a_job_that_runs_out_of_time_fails_its_run_and_frees_the_agent() {
    let never = Gate::default();
    let mut office = Office::new(move |request| match request.last().1 {
        "Hang" => Reply::text("late").held(&never),
        _ => Reply::text("Fine."),
    });
    office.hire("ada", json!({}));
    office.say("ada", "Warm up", json!({}));
    std::fs::write(office.witmoot.home().join("config.toml"), "[limits]\njob-time = \"5s\"\n").unwrap();
    office.crash_and_restart();
    let [hung, next] = ["Hang", "Hi"].map(|message| office.start("ada", message, json!({})));
    assert_eq!(office.wait(&hung)["status"], "failed");
    assert_eq!(office.reply(&next), "Fine.");
}
