use serde_json::{Value, json};

use super::{Office, execute, text};
use crate::harness::assert_mentions;
use crate::model_server::{Reply, Request};

const WRITE: &str = "await tb.files.write({path: 'draft.txt', content: 'v1'}); await tb.vars.set({name: 'n', value: 1}); return 'wrote'";

/// Does what the last line says: `contact TITLE MESSAGE`, `write`, or nothing. Then it replies with the result.
fn seated(request: &Request) -> Reply {
    let (role, message) = request.last();
    let order = message.lines().last().unwrap_or_default().trim_start_matches("> ");
    match order.splitn(3, ' ').collect::<Vec<_>>()[..] {
        _ if role == "tool" => Reply::text(message),
        ["contact", name, message] => Reply::call("contact", json!({"name": name, "message": message})),
        ["write"] => execute(WRITE),
        _ => Reply::text("noted"),
    }
}

impl Office {
    /// One agent holds both seats.
    fn staffed() -> Self {
        let office = Self::new(seated);
        office.hire("ann", json!({}));
        office.call("studio.create", json!({"name": "Press", "chair": "ann"}));
        for (title, role) in [("Writer", "Write boldly."), ("Editor", "Cut hard.")] {
            let duty = format!("{title}'s duty");
            office.call(
                "studio.seat.add",
                json!({"studio": "Press", "title": title, "agent": "ann", "role": role, "duty": duty}),
            );
        }
        office
    }

    fn tell(&self, seat: &str, message: &str) -> String {
        self.reply(text(
            &self.call("studio.seat.chat", json!({"studio": "Press", "seat": seat, "message": message}))["runId"],
        ))
    }

    fn in_room(&self, room: &Value, message: &str) -> String {
        self.call("studio.room.say", json!({"room": room, "message": message}));
        text(&self.heard(room)["turns"][0]["text"]).to_owned()
    }

    fn has_draft(&self) -> bool {
        let read = json!({"studio": "Press", "operation": "files.read", "arguments": {"path": "draft.txt"}});
        self.witmoot.run(&["call", "studio.inWorkspace", &read.to_string()]).succeeded
    }
}

#[test]
fn one_agent_holds_two_seats_with_separate_histories() {
    let office = Office::staffed();
    office.tell("writer", "The password is swordfish.");
    office.tell("Editor", "Hello.");
    let editor = office.last_request();
    assert_mentions(editor.said_by("system")[0], &["You are ann.", "Cut hard.", "Editor's duty"]);
    assert!(!editor.body.to_string().contains("swordfish"));

    office.hire("bo", json!({}));
    office.call("studio.seat.update", json!({"studio": "Press", "seat": "Writer", "agent": "bo"}));
    office.tell("Writer", "Remind me.");
    assert_eq!(office.last_request().model(), "bo");
    assert_mentions(office.last_request().said_by("user")[0], &["swordfish"]);

    let room = office.call("studio.room.create", json!({"studio": "Press", "topic": "Issue one"}))["id"].take();
    let before = office.model.requests().len();
    office.in_room(&room, "Ideas?");
    let in_room = &office.model.requests()[before..];
    assert_eq!(in_room.iter().map(Request::model).collect::<Vec<_>>(), ["bo", "ann"]);
    assert!(in_room.iter().all(|request| !request.body.to_string().contains("swordfish")));
    assert_eq!(
        office.reply(text(&office.call("meeting.consult", json!({"meeting": room, "message": "So?"}))["runId"])),
        "noted"
    );
}

#[test]
fn a_plan_room_is_read_only_also_through_contact() {
    let office = Office::staffed();
    let room = json!({"studio": "Press", "topic": "Outline", "seats": ["Writer"], "mode": "plan"});
    let room = office.call("studio.room.create", room)["id"].take();
    for order in ["write", "contact Editor write"] {
        assert_mentions(&office.in_room(&room, order), &["denied", "reader"]);
        assert!(!office.has_draft());
    }
    office.call("studio.room.update", json!({"room": room, "mode": "build"}));
    assert_mentions(&office.in_room(&room, "contact Editor write"), &["wrote"]);
    assert!(office.has_draft());
    office.witmoot.ok(&["verify"]);
}

#[test]
fn seats_that_contact_each_other_in_a_ring_are_refused() {
    let office = Office::staffed();
    assert_mentions(&office.tell("Writer", "contact Editor contact Writer hello"), &["cycle"]);
    assert_eq!(office.call("agent.run.list", json!({"open": true}))["runs"], json!([]));
}

#[test]
fn seats_and_rooms_stay_consistent() {
    let office = Office::staffed();
    let room =
        office.call("studio.room.create", json!({"studio": "Press", "topic": "Solo", "seats": ["Editor"]}))["id"]
            .take();
    let twin = json!({"studio": "Press", "title": "EDITOR", "agent": "ann"});
    assert_mentions(&office.refused("studio.seat.add", twin), &["Choose another title"]);
    assert_mentions(&office.refused("studio.create", json!({"name": "Press"})), &["Choose another name"]);
    office.call("studio.seat.remove", json!({"studio": "Press", "seat": "Editor"}));
    assert_mentions(&office.refused("studio.room.say", json!({"room": room, "message": "x"})), &["no seats"]);
    office.call("studio.delete", json!({"studio": "Press"}));
    assert_eq!(office.call("meeting.list", json!({}))["meetings"], json!([]));
}
