use serde_json::json;

use super::{Office, assert_well_formed, execute, text};
use crate::harness::assert_mentions;
use crate::model_server::{Reply, Request};

fn is_for_a_summary(request: &Request) -> bool {
    request.said_by("system")[0].starts_with("Summarise")
}

#[test]
fn a_long_run_is_compacted_and_keeps_its_task() {
    let office = Office::new(|request| match request.number {
        _ if is_for_a_summary(request) => Reply::text(format!("Gist {}.", request.number)),
        ..20 => execute("return 'x'.repeat(400)"),
        _ => Reply::text("Done."),
    });
    office.hire("ada", json!({"contextTokens": 600}));
    let run = office.start("ada", "Count the sheep", json!({"conversation": "c"}));
    assert_eq!(office.reply(&run), "Done.");
    let summaries = office.events(&run, "summary");
    assert!((2..8).contains(&summaries.len()), "{summaries:?}");
    let latest = text(&summaries.last().unwrap()["text"]);
    assert_mentions(office.last_request().said_by("user")[0], &[latest, "Count the sheep"]);

    let (asked, turns): (Vec<_>, Vec<_>) = office.model.requests().into_iter().partition(is_for_a_summary);
    assert_mentions(asked[1].last().1, &[text(&summaries[0]["text"]), "Called execute"]);
    turns.iter().for_each(assert_well_formed);
    assert!(turns.iter().all(|turn| turn.said_by("tool").len() <= 5));
    let all = office.call("agent.conversation.read", json!({"conversation": "c", "steps": true}));
    assert_eq!(all["messages"].as_array().unwrap().len(), 2 * turns.len());

    office.say("ada", "And the goats?", json!({"conversation": "c"}));
    assert_well_formed(&office.last_request());
    assert_mentions(office.last_request().said_by("user")[0], &["Gist"]);
}

#[test]
fn a_history_that_the_model_finds_too_long_is_compacted_and_one_message_that_is_fails() {
    let office = Office::new(|request| match request.body["messages"].to_string().len() {
        4_000.. => Reply::error(400, "This model's maximum context length is 1000 tokens. Reduce the length."),
        _ if is_for_a_summary(request) => Reply::text("Gist."),
        _ => Reply::text("Noted."),
    });
    office.hire("ada", json!({}));
    for letter in ["a", "b"] {
        assert_eq!(office.say("ada", &letter.repeat(3_000), json!({"conversation": "c"})), "Noted.");
    }
    let said = office.last_request().said_by("user").concat();
    assert!(said.contains("Gist.") && said.contains(&"b".repeat(3_000)) && !said.contains("aaa"));
    assert_eq!(office.wait(&office.start("ada", &"c".repeat(5_000), json!({})))["error"]["code"], "context-length");
}

#[test]
fn a_run_may_see_only_the_last_few_runs() {
    let office = Office::replying([Reply::text("ok")]);
    office.hire("ada", json!({}));
    for (message, history, seen) in
        [("1", None, "1"), ("2", Some(0), "2"), ("3", Some(1), "23"), ("4", Some(9), "1234"), ("5", None, "12345")]
    {
        office.say("ada", message, json!({"conversation": "c", "history": history}));
        assert_eq!(office.last_request().said_by("user").concat(), seen);
    }
}

#[test]
fn the_memory_file_is_added_on_cue_words_and_within_bounds() {
    let office = Office::replying([Reply::text("ok")]);
    office.hire("ada", json!({"allow": []}));
    office.say("ada", "Remember anything?", json!({}));
    let notes = format!("The cat is Miso.\n{}The dog is Tofu.", "filler\n".repeat(10_000));
    office.call("agent.workspace.write", json!({"agent": "ada", "path": "MEMORY.md", "content": notes}));
    for (message, has_cue) in [
        ("Do you REMEMBER my pets?", true),
        ("你还记得我的猫吗", true),
        ("As last\ntime", true),
        ("Say it beforehand", false),
    ] {
        office.say("ada", message, json!({}));
        let request = office.last_request();
        let system = request.said_by("system")[0];
        assert_eq!((system.contains("Miso"), system.contains("Tofu")), (has_cue, has_cue), "{message}");
        assert!(system.len() < 17_000);
    }
}

#[test]
fn long_term_memory_is_recalled_within_the_agents_budget() {
    let office = Office::replying([Reply::text("ok")]);
    let items: Vec<_> =
        (0..40).map(|n| json!({"value": format!("The staging database {n} listens on port {}.", 6000 + n)})).collect();
    office.call("memory.storeMany", json!({"items": items}));
    let recalled = [("none", 0), ("some", 150), ("more", 1_000)].map(|(name, tokens)| {
        office.hire(name, json!({"memoryTokens": tokens}));
        office.say(name, "Which port does the staging database listen on?", json!({}));
        office.last_request().said_by("system")[0].matches("listens on port").count()
    });
    assert!(recalled[0] == 0 && 0 < recalled[1] && recalled[1] < recalled[2], "{recalled:?}");
}

#[test]
fn all_free_text_can_be_redacted_and_the_conversation_goes_on() {
    let office = Office::replying([
        Reply::text("zebra-said").and_call("execute", json!({"code": "return 'zebra-code'"})).reasoning("zebra-mused"),
        Reply::call("ask", json!({"question": "zebra-asked", "options": ["zebra-option"]})),
        Reply::text("zebra-replied"),
        Reply::text("Still here."),
    ]);
    office.call(
        "agent.skill.add",
        json!({"name": "s", "text": "zebra-skill", "files": [{"path": "zebra.md", "text": "zebra"}]}),
    );
    let agent = office.hire("ada", json!({"prompt": "zebra-prompt", "skills": ["s"]}));
    let contact = json!({"name": "zebra-seat", "description": "zebra-duty", "agent": "ada", "conversation": "other"});
    let run = office.start(
        "ada",
        "zebra-message",
        json!({"conversation": "c", "instructions": "zebra-role", "contacts": [contact]}),
    );
    office.wait(&run);
    office.call("agent.answer", json!({"runId": run, "answer": "zebra-answer"}));
    office.reply(&run);

    for entry in office.witmoot.json(&["timeline", "--json", "--limit", "1000"]).as_array().unwrap() {
        office.witmoot.ok(&["redact", &entry["seq"].to_string()]);
    }
    assert_eq!(office.witmoot.files_holding("zebra"), Vec::<std::path::PathBuf>::new());
    assert_eq!(office.reply(&run), "[redacted]");
    assert_eq!(office.events(&run, "tool-result").len(), 2);
    assert_eq!(office.say(text(&agent["id"]), "Hello?", json!({"conversation": "c"})), "Still here.");
    assert_well_formed(&office.last_request());
    office.witmoot.ok(&["verify"]);
}

#[test]
fn an_agent_does_not_recall_the_memories_of_another() {
    let office = Office::replying([Reply::text("ok")]);
    let id = office.hire("bo", json!({}))["id"].clone();
    let owners = [("apples", json!(null)), ("pears", json!("bo")), ("plums", id), ("figs", json!("cy"))];
    for (fruit, agent) in owners {
        office.call("memory.store", json!({"value": format!("The orchard grows {fruit}."), "key": {"agent": agent}}));
    }
    office.say("bo", "The orchard grows what?", json!({}));
    let request = office.last_request();
    let recalled = ["apples", "pears", "plums", "figs"].map(|fruit| request.said_by("system")[0].contains(fruit));
    assert_eq!(recalled, [true, true, true, false]);
}

#[test]
fn a_memory_file_in_utf16_is_read() {
    let office = Office::replying([Reply::text("ok")]);
    let agent = office.hire("ada", json!({}));
    office.call("agent.workspace.write", json!({"agent": "ada", "path": "MEMORY.md", "content": "To be replaced"}));
    let workspaces = office.witmoot.home().join("workspaces/_default/_named/agent");
    let file = workspaces.join(agent["id"].as_str().unwrap()).join("MEMORY.md");
    let notes: Vec<_> = "\u{feff}猫 is Miso.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(file, notes).unwrap();
    office.say("ada", "Remember my cat?", json!({}));
    assert!(office.last_request().said_by("system")[0].contains("MEMORY.md:\n猫 is Miso."));
}
