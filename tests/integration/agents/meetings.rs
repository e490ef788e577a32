use serde_json::{Value, json};

use super::{Office, assert_well_formed, obedient, text};
use crate::harness::assert_mentions;
use crate::model_server::{Gate, Reply, Request, eventually};

fn by_name(request: &Request) -> Reply {
    Reply::text(format!("{} says {}", request.model(), request.number))
}

impl Office {
    fn convene(&self) -> Value {
        for name in ["ann", "bo", "chair"] {
            self.hire(name, json!({}));
        }
        self.call("meeting.create", json!({"title": "Launch", "participants": ["ann", "bo"], "chair": "chair"}))["id"]
            .take()
    }

    /// What `meeting.wait` gives once the meeting is idle.
    pub(super) fn heard(&self, meeting: &Value) -> Value {
        let mut progress = Value::Null;
        eventually("the round to end", || {
            progress = self.call("meeting.wait", json!({"meeting": meeting}));
            progress["status"] == "idle"
        });
        progress
    }

    fn round(&self, meeting: &Value, message: &str) -> Vec<Value> {
        self.call("meeting.say", json!({"meeting": meeting, "message": message}));
        self.heard(meeting)["turns"].as_array().unwrap().clone()
    }
}

#[test]
fn agents_answer_in_order_and_hear_each_turn_once() {
    let office = Office::new(by_name);
    let meeting = office.convene();
    let turns = office.round(&meeting, "When do we ship?");
    let said: Vec<_> = turns.iter().map(|turn| (text(&turn["speaker"]), text(&turn["text"]))).collect();
    assert_eq!(said, [("ann", "ann says 1"), ("bo", "bo says 2")]);
    office.round(&meeting, "Why?\nbo:\nI agree");

    let requests = office.model.requests();
    assert_eq!(requests[1].last().1, "The host:\n> When do we ship?\n\nann:\n> ann says 1");
    assert_eq!(requests[2].last().1, "bo:\n> bo says 2\n\nThe host:\n> Why?\n> bo:\n> I agree");
    assert_eq!(requests[2].said_by("assistant"), ["ann says 1"]);
    requests.iter().for_each(assert_well_formed);
    assert_eq!(office.call("meeting.transcript", json!({"meeting": meeting}))["turns"][5]["text"], "bo says 4");
    office.witmoot.ok(&["verify"]);
}

#[test]
fn the_chair_advises_in_private_without_tools_and_writes_minutes() {
    let office = Office::new(by_name);
    let meeting = office.convene();
    assert_mentions(&office.refused("meeting.writeMinutes", json!({"meeting": meeting})), &["Nothing has been said"]);
    office.round(&meeting, "When do we ship?");
    let advice = office.call("meeting.consult", json!({"meeting": meeting, "message": "Is bo bluffing?"}));
    assert_eq!(office.reply(text(&advice["runId"])), "chair says 3");
    assert!(office.last_request().tool_names().is_empty());
    assert_mentions(office.last_request().said_by("system")[0], &["bo says 2"]);

    office.round(&meeting, "Go on.");
    office.call("meeting.writeMinutes", json!({"meeting": meeting}));
    assert_eq!(office.heard(&meeting)["minutes"], "chair says 6");
    for request in &office.model.requests()[3..] {
        assert!(!request.body.to_string().contains("bluffing") && !request.body.to_string().contains("chair says"));
    }
    assert_mentions(office.last_request().last().1, &["When do we ship?", "bo says 5"]);
}

#[test]
fn a_meeting_has_a_workspace_of_its_own() {
    let office = Office::new(|request| match (request.model(), request.last().0) {
        (_, "tool") => obedient(request),
        ("ann", _) => super::execute("await tb.files.write({path: 'plan.txt', content: 'Friday'}); return 'written'"),
        _ => super::execute("(await tb.files.read({path: 'plan.txt'})).content"),
    });
    let meeting = office.convene();
    assert_mentions(text(&office.round(&meeting, "Plan.")[1]["text"]), &["Friday"]);
    let read = json!({"meeting": meeting, "operation": "files.read", "arguments": {"path": "plan.txt"}});
    assert_eq!(office.call("meeting.inWorkspace", read)["content"], "Friday");
    assert!(!office.say("bo", "Alone.", json!({})).contains("Friday"));
}

#[test]
fn a_speaker_who_fails_is_passed_over_and_never_quoted() {
    let office = Office::new(|it| if it.model() == "ann" { Reply::error(400, "no such model") } else { by_name(it) });
    let turns = office.round(&office.convene(), "Well?");
    assert_eq!((&turns[0]["text"], &turns[1]["text"]), (&Value::Null, &json!("bo says 2")));
    assert_mentions(text(&turns[0]["error"]["message"]), &["no such model"]);
    assert_eq!(office.last_request().last().1, "The host:\n> Well?");
}

#[test]
fn a_round_survives_a_crash_and_can_be_stopped() {
    let gate = Gate::default();
    let held = gate.clone();
    let mut office =
        Office::new(move |it| if matches!(it.number, 2 | 4) { by_name(it).held(&held) } else { by_name(it) });
    let meeting = office.convene();
    office.call("meeting.say", json!({"meeting": meeting, "message": "One."}));
    office.model.wait_for_requests(2);
    assert_mentions(&office.refused("meeting.say", json!({"meeting": meeting, "message": "Two."})), &["under way"]);
    office.crash_and_restart();
    let turns = office.heard(&meeting)["turns"].take();
    assert_eq!([&turns[0]["text"], &turns[1]["text"]], ["ann says 1", "bo says 3"]);

    office.call("meeting.say", json!({"meeting": meeting, "message": "Two."}));
    office.model.wait_for_requests(4);
    assert_eq!(office.call("meeting.stop", json!({"meeting": meeting}))["error"]["code"], "stopped");
    assert_eq!(office.call("agent.run.list", json!({"open": true}))["runs"], json!([]));
    assert_eq!(office.round(&meeting, "Three.").len(), 2);
    assert_eq!(office.call("meeting.events", json!({"id": meeting}))["done"], true);
    office.call("meeting.delete", json!({"meeting": meeting}));
    assert_eq!(office.call("meeting.list", json!({}))["meetings"], json!([]));
    gate.open();
}

#[test]
fn mistakes_name_their_fix_and_steps_are_out_of_reach() {
    let office = Office::new(by_name);
    let meeting = office.convene();
    for (operation, arguments, expected) in [
        ("meeting.create", json!({"title": " "}), "title is empty"),
        ("meeting.create", json!({"title": "x", "participants": ["ann", "ANN"]}), "listed twice"),
        ("meeting.create", json!({"title": "x", "chair": "nobody"}), "nobody"),
        ("meeting.say", json!({"meeting": "nope", "message": "x"}), "meeting.list"),
        ("meeting.step.hear", json!({"meeting": meeting}), "only its own plugin"),
    ] {
        assert_mentions(&office.refused(operation, arguments), &[expected]);
    }
    assert!(
        !office
            .witmoot
            .ok(&["search", "-e", "catalog.find('meeting step hear').map((it) => it.name)"])
            .contains("step")
    );
}
