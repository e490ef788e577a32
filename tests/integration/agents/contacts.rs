use serde_json::{Value, json};

use super::{Office, execute, merged, obedient};
use crate::harness::assert_mentions;
use crate::model_server::{Gate, Reply, Request};

/// Seats named by letters, each with the agent of that name unless `agent` is given.
fn seats(names: &str, agent: Option<&str>) -> Value {
    let seat = |name: String| {
        let (agent, instructions) = (agent.unwrap_or(&name), format!("Seat {name}."));
        json!({"name": name, "description": "A seat", "agent": agent, "conversation": name, "instructions": instructions})
    };
    json!({"contacts": names.chars().map(String::from).map(seat).collect::<Vec<_>>()})
}

/// A message `b>c>REST` is passed on to b as `c>REST`. What is left at the end is a script, or `?` to ask.
fn relay(request: &Request) -> Reply {
    let (role, said) = request.last();
    let line = said.lines().last().unwrap();
    match line.split_once('>').filter(|(name, _)| name.len() == 1) {
        _ if role == "tool" => Reply::text(said),
        Some((name, rest)) => Reply::call("contact", json!({"name": name, "message": rest})),
        None if line == "?" => Reply::call("ask", json!({"question": "Shall I?"})),
        None => execute(line),
    }
}

#[test]
fn seats_of_one_agent_contact_each_other_but_not_in_a_cycle_or_too_deep() {
    let office = Office::new(relay);
    office.hire("ada", json!({}));
    let from_a = merged(seats("abcdefg", Some("ada")), json!({"conversation": "a"}));
    assert_eq!(office.say("ada", "b>c>return 6 * 7", from_a.clone()), "42");
    let to_c = &office.model.requests()[2];
    assert_eq!(to_c.said_by("system"), ["You are ada.\n\nSeat c."]);
    assert_mentions(to_c.last().1, &["From b"]);
    let logged = office.call("agent.conversation.read", json!({"conversation": "c"}));
    assert_eq!(logged["messages"][1]["text"], "42");

    assert_mentions(&office.say("ada", "b>c>a>return 1", from_a.clone()), &["Error (cycle)"]);
    assert_mentions(&office.say("ada", "a>return 1", from_a.clone()), &["no contact \"a\"", "b, c"]);
    assert_mentions(&office.say("ada", "b>c>d>e>f>g>return 1", from_a.clone()), &["at most 5 deep"]);

    let run = office.start("ada", "b>?", from_a);
    assert_eq!(office.wait(&run)["question"]["text"], "Shall I?");
    office.call("agent.answer", json!({"runId": run, "answer": "Do."}));
    assert_eq!(office.reply(&run), "Do.");
}

#[test]
fn read_only_binds_a_run_and_its_contacts_and_sub_agents() {
    const WRITE: &str = "return tb.files.write({path: 'a.txt', content: 'x'})";
    let office = Office::new(|request| match request.last() {
        ("user", "Delegate") => Reply::call("delegate", json!({"task": WRITE})),
        _ => relay(request),
    });
    for name in ["a", "b"] {
        office.hire(name, json!({}));
    }
    let plan = merged(seats("ab", None), json!({"readOnly": true}));
    for message in [WRITE, &format!("b>{WRITE}"), "Delegate", "return tb.agent.chat({agent: 'b', message: 'x'})"] {
        assert_mentions(&office.say("a", message, plan.clone()), &["Error (", "`reader`"]);
    }
    assert_eq!(office.say("a", "b>return (await tb.files.list({})).entries", plan), "[]");
    office.say("a", &format!("b>{WRITE}"), seats("ab", None));
    assert_eq!(office.call("agent.workspace.read", json!({"agent": "b", "path": "a.txt"})), "x");
}

#[test]
fn of_two_seats_that_contact_each_other_at_once_one_is_refused() {
    let gate = Gate::default();
    let held = gate.clone();
    let office = Office::new(move |request| relay(request).held(&held));
    for name in ["a", "b"] {
        office.hire(name, json!({}));
    }
    let runs = [("a", "b>return 1"), ("b", "a>return 1")]
        .map(|(name, message)| office.start(name, message, merged(seats("ab", None), json!({"conversation": name}))));
    office.model.wait_for_requests(2);
    gate.open();
    let mut replies = runs.map(|run| office.reply(&run));
    replies.sort();
    assert_eq!(replies[0], "1");
    assert_mentions(&replies[1], &["Error (deadlock)"]);
}

#[test]
fn a_script_may_wait_for_another_agent_but_not_for_itself_or_in_a_ring() {
    let office = Office::new(obedient);
    for name in ["ada", "bob"] {
        office.hire(name, json!({}));
    }
    let through = |agent: &str, message: &str| {
        let chat = json!({"agent": agent, "message": message});
        format!("const {{runId}} = await tb.agent.chat({chat}); return (await tb.agent.wait({{runId}})).reply")
    };
    assert_eq!(office.say("ada", &through("bob", "return 42"), json!({})), "\"42\"");
    assert_mentions(&office.say("ada", &through("ada", "return 1"), json!({})), &["would deadlock"]);
    assert_mentions(&office.say("ada", &through("bob", &through("ada", "return 1")), json!({})), &["would deadlock"]);
}

#[test]
fn an_agent_that_keeps_messaging_itself_comes_to_an_end() {
    let office = Office::new(|request| match request.last() {
        ("tool", result) => Reply::text(result),
        _ => execute("return tb.agent.chat({agent: 'ada', message: 'again'})"),
    });
    office.hire("ada", json!({}));
    let mut reply = office.say("ada", "again", json!({}));
    for _ in 0..5 {
        reply = office.reply(serde_json::from_str::<Value>(&reply).unwrap()["runId"].as_str().unwrap());
    }
    assert_mentions(&reply, &["at most 5 deep"]);
}
