//! What is erased from a store is erased from its recordings, and secrets never get there.

use std::path::PathBuf;

use serde_json::json;

use super::{THINK, assert_repeats, id_of, record, replay, states};
use crate::cluster::Cluster;
use crate::harness::{Witmoot, assert_mentions};

const NONE: [PathBuf; 0] = [];
const NOTE: &str = "await tb.vars.set({ name: 'n', value: Math.random() });";

fn on_sqlite() -> Witmoot {
    Witmoot::new().with("WITMOOT_STORE", "")
}

/// `holds` looks for text in all that the store has.
fn check_redaction(witmoot: &Witmoot, holds: impl Fn(&str) -> bool) {
    let earlier = witmoot.reply(THINK);
    let session =
        witmoot.reply("await tb.thought.forward({ content: 'The code is ' + 'zanzi' + 'bar' });")["sessionId"].clone();
    let read = format!("const all = JSON.stringify(await tb.thought.session.get({{ sessionId: {session} }}));");
    // It only reads the text, and returns it in a form that no search would find.
    let reader = witmoot.reply(&format!("{NOTE} {read} return [...all].reverse().join('');"));
    assert_mentions(reader["result"].as_str().unwrap(), &["rabiznaz"]);
    record(witmoot, &format!("{NOTE} // Pasted: the code is zanzibar"));
    let unrelated = witmoot.reply(NOTE);
    assert!(holds("zanzibar") && holds("rabiznaz"));

    witmoot.ok(&["redact", "2"]);
    assert!(!holds("zanzibar") && !holds("rabiznaz") && !holds("zanzi"));
    assert_eq!(states(witmoot), ["complete", "erased", "erased", "erased", "complete"]);
    assert_mentions(&witmoot.refused(&["replay", &id_of(&reader)]), &["cannot be replayed", "erased"]);
    for reply in [earlier, unrelated, witmoot.reply(&format!("{NOTE} {read} return all;"))] {
        assert_repeats(witmoot, &reply);
    }
    witmoot.ok(&["verify"]);
}

#[test]
fn redaction_takes_every_recording_that_could_hold_the_text() {
    let witmoot = on_sqlite();
    check_redaction(&witmoot, |text| !witmoot.files_holding(text).is_empty());
}

#[test]
fn it_does_so_on_postgres_too() {
    let witmoot = Witmoot::new().with("WITMOOT_STORE", &Cluster::shared().store_url("recorded"));
    check_redaction(&witmoot, |text| Cluster::shared().holds("recorded", text));
}

#[test]
fn forgetting_takes_the_recordings_that_read_a_memory_and_that_of_its_own_run() {
    let witmoot = on_sqlite();
    let stored = witmoot.json(&["call", "memory.store", r#"{"value": "Pin zebra"}"#]);
    let get = format!("const seen = await tb.memory.get({{ id: {} }});", stored["id"]);
    witmoot.result(&format!("{NOTE} {get} return btoa(seen.value);"));
    assert_ne!(witmoot.files_holding("UGluIHplYnJh"), NONE);

    // This one still has the text in hand when it is erased.
    witmoot.result(&format!("{get} await tb.memory.forget({{ id: seen.id }}); return seen;"));
    assert_eq!([witmoot.files_holding("zebra"), witmoot.files_holding("UGluIHplYnJh")], [NONE; 2]);
    assert_eq!(states(&witmoot), ["erased", "erased"]);
}

#[test]
fn a_run_that_is_under_way_in_another_process_loses_its_recording() {
    let witmoot = on_sqlite();
    let session = witmoot.json(&["call", "thought.forward", r#"{"content": "zanzibar"}"#])["sessionId"].clone();
    let script = format!(
        "const read = async () => JSON.stringify(await tb.thought.session.get({{ sessionId: {session} }}));
         const seen = await read(); {NOTE}
         while ((await read()) === seen) await new Promise((wake) => setTimeout(wake, 50));
         return seen;"
    );
    let running = witmoot.command(&["exec", "--timeout", "5m", "-e", &script]).spawn().unwrap();
    let give_up_at = std::time::Instant::now() + std::time::Duration::from_secs(240);
    while witmoot.timeline().len() < 2 {
        assert!(std::time::Instant::now() < give_up_at);
    }
    witmoot.ok(&["redact", "1"]);
    assert_mentions(&String::from_utf8(running.wait_with_output().unwrap().stdout).unwrap(), &["zanzibar"]);
    assert_eq!((witmoot.files_holding("zanzibar"), states(&witmoot)), (vec![], vec!["erased".to_owned()]));
}

#[test]
fn nothing_of_a_callers_shared_store_is_kept_in_a_project() {
    let witmoot = on_sqlite();
    let share = "const { id } = await tb.knowledge.entity.create({ name: 'Zanzibar', type: 'Concept' });
                 await tb.knowledge.shared.copy({ id });";
    witmoot.ok(&["exec", "--project", "other", "-e", share]);
    let reply = witmoot.reply(&format!("{NOTE} return tb.knowledge.shared.list();"));
    assert_mentions(&reply["result"].to_string(), &["Zanzibar"]);
    assert_eq!((witmoot.files_holding("zanzibar"), states(&witmoot)), (vec![], vec!["private".to_owned()]));
    assert_mentions(&witmoot.refused(&["replay", &id_of(&reply)]), &["shared store"]);
}

#[test]
fn the_operator_erases_one_recording_or_all_and_the_ledger_says_so() {
    let witmoot = on_sqlite();
    let [first, _] = ["zanzibar", "timbuktu"].map(|word| record(&witmoot, &format!("{NOTE} return '{word}';")));
    assert_mentions(&witmoot.ok(&["runs", "erase", &first]), &["1 recording"]);
    assert_eq!((witmoot.files_holding("zanzibar"), states(&witmoot).join(" ")), (vec![], "erased complete".into()));
    assert_mentions(&witmoot.refused(&["runs", "erase", "--all"]), &["--yes"]);
    witmoot.ok(&["runs", "erase", "--all", "--yes"]);
    assert_eq!(witmoot.files_holding("timbuktu"), NONE);
    assert_eq!(witmoot.timeline()[3]["operations"], json!([{"name": "witmoot.runs.erase"}]));
    witmoot.ok(&["verify"]);
}

#[test]
fn a_secret_is_masked_wherever_a_script_had_it() {
    let witmoot = on_sqlite();
    assert!(witmoot.run_with_input(&["secret", "set", "TOKEN"], br#"hunter2"swordfish"#).succeeded);
    let reply = witmoot.reply(
        r#"const typed = 'hunter2"swordfish';
           await tb.files.write({ path: 'key', content: typed });
           const read = await tb.files.read({ path: 'key' });
           console.log(typed, read);
           await tb.batch([{ op: 'thought.session.search', args: { query: typed } }]).catch(() => {});
           await tb.thought.session.get({ sessionId: typed }).catch(() => {});
           return { [typed]: JSON.stringify(read) };"#,
    );
    assert_mentions(&reply["result"].to_string(), &["swordfish"]);
    assert_eq!([witmoot.files_holding("hunter2"), witmoot.files_holding("swordfish")], [NONE; 2]);
    let report = replay(&witmoot, &[&id_of(&reply)]);
    assert_eq!([&report["verdict"], &report["isMasked"]], [&json!("identical"), &json!(true)], "{report}");
}
