use serde_json::json;

use super::{Office, call, merged, text};
use crate::harness::{Witmoot, assert_mentions};
use crate::model_server::{Gate, Reply};

#[test]
fn an_agent_is_created_changed_listed_and_deleted() {
    let witmoot = Witmoot::new();
    let new = json!({"name": " 代码 Helper ", "model": "local:qwen3:8b", "prompt": "Help.", "allow": ["files.*"]});
    let created = witmoot.run(&["call", "agent.create", &new.to_string()]);
    assert_mentions(&created.stderr, &["no provider local", "witmoot provider add"]);

    let changed = call(&witmoot, "agent.update", json!({"agent": "代码 helper", "name": "Ada", "temperature": 0.3}));
    assert_eq!((&changed["prompt"], &changed["allow"]), (&json!("Help."), &json!(["files.*"])));
    assert_eq!(call(&witmoot, "agent.get", json!({"agent": changed["id"]})), changed);
    assert_eq!(call(&witmoot, "agent.list", json!({}))["agents"], json!([changed]));
    assert_mentions(&witmoot.refused(&["call", "agent.get", r#"{"agent":"Bob"}"#]), &["no agent", "Ada"]);

    call(&witmoot, "agent.delete", json!({"agent": "ada"}));
    assert_eq!(call(&witmoot, "agent.list", json!({}))["agents"], json!([]));
}

#[test]
fn bad_input_is_refused_with_its_cause_and_stores_nothing() {
    let witmoot = Witmoot::new();
    let ada = json!({"name": "Ada", "model": "local:m", "prompt": "Help."});
    call(&witmoot, "agent.create", ada.clone());
    let create = |more| ("agent.create", merged(merged(ada.clone(), json!({"name": "Bob"})), more));
    let start = |more| ("agent.run.start", merged(json!({"agent": "Ada", "message": "Hi"}), more));
    let contact = json!({"name": "x", "description": "", "agent": "Ada", "conversation": "x"});
    let cases = [
        (create(json!({"name": "ADA"})), "already"),
        (create(json!({"name": " "})), "name is empty"),
        (create(json!({"name": "a\nb"})), "one line"),
        (create(json!({"model": "gpt"})), "PROVIDER:MODEL"),
        (create(json!({"allow": ["files"]})), "files.*"),
        (create(json!({"skills": ["juggling"]})), "no skill \"juggling\""),
        (create(json!({"temperature": 7})), "from 0 to 2"),
        (create(json!({"maxTurns": 0})), "maxTurns is 0"),
        (start(json!({"message": "\u{200b}"})), "message is empty"),
        (start(json!({"conversation": "my secret plans"})), "letters, digits"),
        (start(json!({"contacts": [contact, contact]})), "Two contacts"),
        (("agent.wait", json!({"runId": ""})), "no run"),
        (("agent.conversation.read", json!({"conversation": "none"})), "no conversation"),
        (("agent.step.drive", json!({"runId": "x"})), "only its own plugin"),
    ];
    let calls: Vec<_> = cases.iter().map(|(call, _)| call).collect();
    let script = format!(
        "const said = [];
         for (const [name, input] of {}) said.push(await tb.call(name, input).then(() => 'passed', e => `${{e}}`));
         return said;",
        json!(calls)
    );
    let errors = witmoot.result(&script);
    cases.iter().enumerate().for_each(|(index, (_, cause))| assert_mentions(text(&errors[index]), &[cause]));
    assert_eq!(call(&witmoot, "agent.list", json!({}))["agents"].as_array().unwrap().len(), 1);
    assert_eq!(call(&witmoot, "agent.run.list", json!({}))["runs"], json!([]));
}

#[test]
fn one_run_drives_an_agent_at_a_time_and_the_others_queue_in_order() {
    let gate = Gate::default();
    let held = gate.clone();
    let office = Office::new(move |request| Reply::text(format!("re {}", request.last().1)).held(&held));
    office.hire("ada", json!({}));
    let runs = [("one", "a"), ("two", "b"), ("three", "a"), ("four", "a")]
        .map(|(message, conversation)| office.start("ada", message, json!({"conversation": conversation})));
    office.model.wait_for_requests(1);
    assert_eq!(runs.each_ref().map(|run| office.status(run)), ["running", "queued", "queued", "queued"]);
    assert_eq!(office.call("agent.wait", json!({"runId": runs[1], "timeoutMs": 1}))["status"], "queued");
    assert_eq!(office.call("agent.stop", json!({"runId": runs[2]}))["status"], "stopped");
    let open = office.call("agent.run.list", json!({"agent": "ada", "open": true}));
    assert_eq!(open["runs"].as_array().unwrap().len(), 3);
    let (mut paged, mut after) = (Vec::new(), json!(null));
    for _ in 0..3 {
        let page = office.call("agent.run.list", json!({"open": true, "limit": 1, "after": after}));
        paged.push(page["runs"][0]["runId"].as_str().unwrap().to_owned());
        after = page["next"].clone();
    }
    assert_eq!((paged, after), ([3, 1, 0].map(|index| runs[index].clone()).to_vec(), json!(null)));
    assert!(office.refused("agent.run.list", json!({"open": true, "after": "x"})).contains("after must be"));

    gate.open();
    assert_eq!(office.reply(&runs[3]), "re four");
    let requests = office.model.requests();
    let seen: Vec<_> = requests.iter().map(|request| request.said_by("user")).collect();
    assert_eq!(seen, [vec!["one"], vec!["two"], vec!["one", "four"]]);
    assert_eq!(office.model.most_at_once(), 1);
}

#[test]
fn two_agents_take_turns_in_one_conversation_and_a_deleted_one_gives_up_its_turn() {
    let never = Gate::default();
    let office = Office::new(move |request| match request.model() {
        "ada" => Reply::text("late").held(&never),
        _ => Reply::text("here"),
    });
    for name in ["ada", "bob"] {
        office.hire(name, json!({}));
    }
    let [first, second] = ["ada", "bob"].map(|name| office.start(name, name, json!({"conversation": "seat"})));
    office.model.wait_for_requests(1);
    assert_eq!(office.status(&second), "queued");

    office.call("agent.delete", json!({"agent": "ada"}));
    assert_eq!((office.status(&first), office.reply(&second)), (json!("stopped"), "here".into()));
    assert_mentions(office.last_request().last().1, &["ada", "left unfinished", "bob"]);
}

#[test]
fn settings_that_will_not_work_are_warned_of() {
    let witmoot = Witmoot::new();
    let warnings = |settings| {
        let agent = merged(json!({"model": "local:m", "prompt": "Help."}), settings);
        let ran = witmoot.run(&["call", "agent.create", &agent.to_string()]);
        assert!(ran.succeeded, "{ran:?}");
        ran.stderr
    };
    let narrow = warnings(json!({"name": "a", "toolStyle": "flat", "allow": ["file.*", "files.*"]}));
    assert_mentions(&narrow, &["allow has file.*"]);
    assert!(["files.*", "at most", "sandbox"].iter().all(|words| !narrow.contains(words)), "{narrow}");
    let wide = warnings(json!({"name": "b", "toolStyle": "flat", "sandbox": "unrestricted"}));
    assert_mentions(&wide, &["at most 120", "yours is relaxed", "agent.update"]);
}
