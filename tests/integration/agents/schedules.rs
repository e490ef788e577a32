use std::time::Duration;

use serde_json::{Value, json};

use super::{Office, merged, obedient, text};
use crate::harness::assert_mentions;
use crate::model_server::{Gate, Reply, eventually};

impl Office {
    fn plan(&self, settings: Value) -> Value {
        self.hire("ann", json!({}));
        self.call("schedule.create", merged(json!({"name": "tide", "agent": "ann", "prompt": "Look."}), settings))
    }

    fn tide(&self, operation: &str) -> Value {
        self.call(&format!("schedule.{operation}"), json!({"schedule": "tide"}))
    }

    fn until(&self, status: &str) -> Value {
        eventually(status, || self.tide("get")["status"] == status);
        self.tide("get")
    }

    fn run_once(&self) -> Value {
        let number = self.tide("runNow")["number"].take();
        self.call("schedule.wait", json!({"schedule": "tide", "number": number}))
    }
}

#[test]
fn it_repeats_so_many_times_across_a_crash_and_keeps_a_rolling_archive() {
    let mut office = Office::new(|request| Reply::text(format!("saw {}", request.said_by("user").len())));
    office.plan(json!({"every": "1s", "repeat": 4, "keep": 2, "window": 1}));
    assert_eq!(office.call("schedule.wait", json!({"schedule": "tide", "number": 1}))["status"], "done");
    office.crash_and_restart();
    let finished = office.until("finished");
    assert_eq!((&finished["runs"], &finished["nextAt"]), (&json!(4), &Value::Null));
    let runs = office.tide("runs")["runs"].take();
    let kept: Vec<_> = runs.as_array().unwrap().iter().map(|run| json!([run["number"], run["reply"]])).collect();
    assert_eq!(kept, [json!([4, "saw 2"]), json!([3, "saw 2"])]);
    assert_eq!(office.tide("wait"), Value::Null);
}

#[test]
fn it_never_overlaps_itself_and_skips_what_passed_meanwhile() {
    let gate = Gate::default();
    let held = gate.clone();
    let office = Office::new(move |_| Reply::text("ok").held(&held));
    office.plan(json!({"every": "1s"}));
    office.model.wait_for_requests(1);
    std::thread::sleep(Duration::from_millis(2_200));
    assert_mentions(&office.refused("schedule.runNow", json!({"schedule": "tide"})), &["never overlaps"]);
    assert_eq!(office.tide("pause")["runs"], 1);
    gate.open();
    assert_eq!(office.call("schedule.wait", json!({"schedule": "tide", "number": 1}))["reply"], "ok");
    assert_eq!((office.tide("get")["status"].take(), office.model.requests().len()), (json!("paused"), 1));
}

#[test]
fn three_failures_in_a_row_pause_it() {
    let office = Office::new(|it| if it.number == 3 { Reply::text("ok") } else { Reply::error(400, "bad model") });
    office.plan(json!({"every": "1h"}));
    let statuses: Vec<_> = (0..6).map(|_| (office.run_once(), office.tide("get")["status"].take()).1).collect();
    assert_eq!(statuses, ["active", "active", "active", "active", "active", "paused"]);
    assert_mentions(text(&office.tide("get")["pausedBecause"]), &["3 runs failed", "bad model"]);
    let resumed = office.tide("resume");
    assert!(resumed["failures"] == 0 && resumed["nextAt"].is_string());
}

#[test]
fn a_run_that_takes_too_long_is_stopped() {
    let gate = Gate::default();
    let held = gate.clone();
    let office = Office::new(move |_| Reply::text("late").held(&held));
    office.plan(json!({"every": "1h", "timeoutMs": 300}));
    let run = office.run_once();
    assert_eq!((&run["error"]["code"], office.status(text(&run["runId"]))), (&json!("limit"), json!("stopped")));
    gate.open();
}

#[test]
fn a_self_loop_takes_its_next_prompt_from_the_reply() {
    let office = Office::replying([Reply::text("Read [1].\n[NEXT: read part [2]]\n"), Reply::text("No plan.")]);
    office.plan(json!({"every": "1h", "selfLoop": true}));
    let runs: Vec<_> = (0..3).map(|_| office.run_once()).map(|run| json!([run["prompt"], run["reply"]])).collect();
    assert_eq!(
        json!(runs),
        json!([["Look.", "Read [1]."], ["read part [2]", "No plan."], ["read part [2]", "No plan."]])
    );
    assert_mentions(office.last_request().said_by("system")[0], &["Look.", "[NEXT:"]);
}

#[test]
fn cron_follows_its_time_zone_and_mistakes_are_named() {
    let office = Office::new(obedient);
    let next = office.plan(json!({"cron": "30 9 * * *", "timeZone": "asia/kolkata"}))["nextAt"].take();
    assert!(text(&next).ends_with("T04:00:00.000Z"), "{next}");
    for (cron, time) in [("0 12 15 JAN *", "-01-15T17:00"), ("0 12 15 JUL *", "-07-15T16:00")] {
        let change = json!({"schedule": "tide", "cron": cron, "timeZone": "America/New_York"});
        assert_mentions(text(&office.call("schedule.update", change)["nextAt"]), &[time]);
    }
    assert_eq!(office.call("schedule.update", json!({"schedule": "tide", "every": "Every 90m"}))["cron"], Value::Null);
    for (change, expected) in [
        (json!({"cron": "61 * * * *"}), "cannot be read"),
        (json!({"cron": "0 0 30 2 *"}), "still to come"),
        (json!({"timeZone": "Mars/Olympus"}), "IANA"),
        (json!({"every": "0s"}), "from a second"),
        (json!({"every": "1M"}), "\"min\" or \"month\""),
        (json!({"every": "1h", "cron": "* * * * *"}), "not both"),
    ] {
        assert_mentions(&office.refused("schedule.update", merged(change, json!({"schedule": "tide"}))), &[expected]);
    }
}

#[test]
fn it_runs_a_workflow_and_an_agent_cannot_set_one_going() {
    let office = Office::new(obedient);
    office.draw(json!([{"id": "shout", "kind": "script", "code": "input.toUpperCase()"}]), &["in shout", "shout out"]);
    office.hire("ann", json!({}));
    let script = "await tb.schedule.create({name: 'tide', workflow: 'flow', prompt: 'hello', every: '1s'}); await tb.schedule.resume({schedule: 'tide'})";
    assert_mentions(&office.say("ann", script, json!({})), &["Ask a person"]);
    assert_eq!(office.tide("get")["status"], "paused");
    assert_eq!(office.run_once()["reply"], "HELLO");
    office.tide("delete");
    assert_eq!(office.call("schedule.list", json!({}))["schedules"], json!([]));
}

#[test]
fn missed_times_are_made_up_once_or_skipped() {
    let mut office = Office::new(|_| Reply::text("ok"));
    office.host.kill().unwrap();
    office.witmoot.ok(&["plugin", "set", "schedule", "grace", "1s"]);
    office.plan(json!({"every": "1s", "missed": "skip", "repeat": 1}));
    office.call("schedule.create", json!({"name": "once", "agent": "ann", "prompt": "Look.", "every": "1s"}));
    std::thread::sleep(Duration::from_millis(3_200));
    office.crash_and_restart();
    assert_eq!(office.call("schedule.wait", json!({"schedule": "tide", "number": 1}))["status"], "missed");
    let made_up = office.call("schedule.wait", json!({"schedule": "once", "number": 1}));
    assert_eq!(made_up["status"], "done");
    assert!(text(&office.call("schedule.get", json!({"schedule": "once"}))["nextAt"]) > text(&made_up["startedAt"]));
}
