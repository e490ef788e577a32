use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{gist, jobs, plan, schedule, talker, wait, worker};
use crate::harness::{Witmoot, assert_mentions, guest_manifest};
use crate::model_server::{Gate, ModelServer, Reply};

#[test]
fn a_chain_of_jobs_runs_inside_the_script_that_waits_for_it() {
    let (witmoot, plan) = (worker().with("WITMOOT_AGENT", "ada"), plan("count", "a", 3, json!({})));
    let page = witmoot.result(&format!("await tb.worker.schedule({plan}); return tb.worker.wait({{id: 'a'}})"));
    let counted = |left| json!(["counted", {"left": left, "by": "ada"}]);
    assert_eq!(gist(&page), [counted(3), counted(2), counted(1), json!(["done", null])]);
    assert_eq!(jobs(&witmoot), [] as [Value; 0]);
    // One entry schedules, and each job has its beginning and its own.
    assert_eq!(witmoot.timeline().len(), 1 + 2 * 3);
    witmoot.ok(&["verify"]);
}

#[test]
fn a_job_runs_as_its_scheduler_in_a_later_command() {
    let witmoot = worker();
    schedule(&witmoot, &plan("count", "a", 1, json!({})), &["--as", "ada"]);
    assert_mentions(&witmoot.ok(&["job", "list"]), &["worker/a", "worker.count", "as ada", "due since", "0 attempts"]);
    assert_eq!(wait(&witmoot, "a")[0][1]["by"], "ada");
}

#[test]
fn a_job_commits_with_the_operation_that_schedules_it() {
    let witmoot = worker();
    witmoot.refused(&["call", "worker.schedule", &plan("count", "a", 1, json!({"regret": true})).to_string()]);
    assert_mentions(&witmoot.ok(&["job", "list"]), &["has no jobs"]);
}

#[test]
fn a_job_waits_for_its_time_or_its_signal() {
    let witmoot = worker();
    schedule(&witmoot, &plan("count", "raised", 1, json!({"signal": "worker/go", "inMs": 3_600_000})), &[]);
    schedule(&witmoot, &plan("count", "deaf", 1, json!({"signal": "other/go"})), &[]);
    let began = Instant::now();
    schedule(&witmoot, &plan("count", "timed", 1, json!({"inMs": 1_500})), &[]);
    wait(&witmoot, "timed");
    assert!(began.elapsed() >= Duration::from_millis(1_500));
    assert_eq!(jobs(&witmoot).len(), 2);

    witmoot.ok(&["call", "worker.raise", r#"{"name": "go"}"#]);
    wait(&witmoot, "raised");
    assert_mentions(&witmoot.ok(&["job", "list"]), &["worker/deaf", "waits for other/go"]);
    assert_mentions(&witmoot.refused(&["job", "cancel", "deaf"]), &["has no job", "witmoot job list"]);
    witmoot.ok(&["job", "cancel", "worker/deaf"]);
    assert_eq!(jobs(&witmoot).len(), 0);
}

#[test]
fn a_job_that_fails_or_runs_out_of_time_is_reported_once() {
    let model = ModelServer::replying([Reply::text("late").held(&Gate::default())]);
    let witmoot = talker(&model);
    schedule(&witmoot, &plan("count", "a", 0, json!({})), &[]);
    let failed = json!({"key": "a", "code": "conflict", "message": "there is nothing left"});
    assert_eq!(wait(&witmoot, "a"), [json!(["failed", failed])]);

    schedule(&witmoot, &plan("talk", "b", 1, json!({})), &[]);
    let witmoot = witmoot.with("WITMOOT_LIMIT_JOB_TIME", "1s");
    assert_mentions(&wait(&witmoot, "b").last().unwrap().to_string(), &["failed", "time"]);
    assert_eq!(jobs(&witmoot).len(), 0);
}

#[test]
fn a_job_outlasts_the_time_limit_of_a_run() {
    let model = ModelServer::replying([Reply::text("slow").after(Duration::from_secs(3))]);
    let witmoot = talker(&model).with("WITMOOT_LIMIT_TIME", "2s");
    schedule(&witmoot, &plan("talk", "a", 1, json!({})), &[]);
    let _server = super::serve(&witmoot);
    assert_eq!(super::watch(&witmoot, "a", &["--timeout", "1m"])[1], json!(["reply", "slow"]));
}

#[test]
fn jobs_are_bounded_and_take_no_sandbox_from_callers() {
    let model = ModelServer::replying([Reply::text("hi").after(Duration::from_millis(300))]);
    let witmoot = talker(&model).with("WITMOOT_JOBS_AT_ONCE", "2").with("WITMOOT_JOBS_PENDING", "5");
    let witmoot = witmoot.with("WITMOOT_LIMIT_RUNS", "1").with("WITMOOT_MODELS_AT_ONCE", "9");
    let ids = ["a", "b", "c", "d", "e"];
    ids.iter().for_each(|id| schedule(&witmoot, &plan("talk", id, 1, json!({})), &[]));
    let refusal = witmoot.refused(&["call", "worker.schedule", &plan("talk", "f", 1, json!({})).to_string()]);
    assert_mentions(&refusal, &["has 5 jobs", "`pending` under [jobs]"]);
    schedule(&witmoot, &plan("talk", "e", 1, json!({})), &[]);

    witmoot.result(&format!("for (const id of {ids:?}) await tb.worker.wait({{id}})"));
    assert_eq!((model.requests().len(), model.most_at_once()), (5, 2));
}

#[test]
fn a_bad_job_is_refused_when_it_is_scheduled() {
    let witmoot = worker();
    for (more, expected) in [
        (json!({"operation": "thought.forward"}), "its own plugin's operations"),
        (json!({"operation": "worker.nothing"}), "there is no operation"),
        (json!({"arguments": {"id": "a"}}), "`left`"),
        (json!({"arguments": {"id": "x".repeat(70_000), "left": 1}}), "at most 65536 bytes"),
        (json!({"key": ""}), "1 to 256 bytes"),
        (json!({"signal": "go"}), "PLUGIN/NAME"),
        (json!({"timeoutMs": 0}), "cannot be 0"),
    ] {
        assert_mentions(
            &witmoot.refused(&["call", "worker.schedule", &plan("count", "a", 1, more).to_string()]),
            &[expected],
        );
    }
    assert_mentions(&witmoot.refused(&["call", "worker.count", r#"{"id": "a", "left": 1}"#]), &["only its own plugin"]);
}

#[test]
fn scheduling_takes_the_jobs_permission() {
    let witmoot = Witmoot::new();
    witmoot.install("worker", &guest_manifest("worker").replace("jobs = true", ""), "tests/guests/worker/wit");
    let refusal = witmoot.refused(&["call", "worker.schedule", &plan("count", "a", 1, json!({})).to_string()]);
    assert_mentions(&refusal, &["jobs = true"]);
}

#[test]
fn the_jobs_of_a_disabled_plugin_wait_for_it() {
    let witmoot = worker();
    schedule(&witmoot, &plan("count", "a", 1, json!({})), &[]);
    witmoot.ok(&["plugin", "disable", "worker"]);
    let _server = super::serve(&witmoot);
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(jobs(&witmoot)[0]["attempts"], 0);
    witmoot.ok(&["plugin", "enable", "worker"]);
    assert_eq!(super::watch(&witmoot, "a", &[])[0][0], "counted");
}
