use serde_json::json;

use super::run;
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn an_agent_erases_every_trace_of_a_memory_and_its_earlier_wordings() {
    let witmoot = Witmoot::new();
    let script = r#"
        const key = { user: "zebrauser", session: "zebrasession" };
        const id = await keep("Pin is zebraold", { key, query: "zebraquery", tags: ["zebratag"], links: ["entity:T:zebralink"] });
        await keep("Pin of another", { key: { user: "v" } });
        await recalled("pin", { key });
        return (await M.supersede({ id, value: "Pin is zebranew", reason: "zebrareason" })).id;"#;
    let id = run(&witmoot, script);
    assert!(!witmoot.files_holding("zebra").is_empty());
    let request = json!({ "id": id }).to_string();
    assert_mentions(&witmoot.refused(&["call", "memory.forget", &request, "--role", "reader"]), &["agent"]);

    let forgotten = witmoot.json(&["call", "memory.forget", &request, "--role", "agent"]);
    assert_eq!(forgotten["ids"].as_array().unwrap().len(), 2);
    assert_eq!(witmoot.files_holding("zebra"), [] as [std::path::PathBuf; 0]);
    witmoot.ok(&["verify"]);
    assert_mentions(&witmoot.refused(&["call", "memory.restore", &request]), &["no memory"]);
    let script = r#"
        const { archived } = await M.sweep({ idleDays: 0 }), { total, superseded } = await M.stats({});
        return [archived, total, superseded, await recalled("pin redacted", { key: { user: "zebrauser" }, includeArchived: true })];"#;
    assert_eq!(run(&witmoot, script), json!([1, 0, 0, []]));
}

#[test]
fn forgetting_a_key_reaches_every_tier_and_state_and_no_other_user() {
    let witmoot = Witmoot::new();
    let script = r#"
        const [wrong, old] = await keepAll(["zebra one", "zebra two", "zebra three"], { key: { user: "u", session: 1 } });
        await M.invalidate({ id: wrong });
        await M.archive({ id: old });
        const key = { user: "u", task: "t" };
        await keep("zebra cleared", { key, tier: "working" });
        await M.clear({ key });
        await keep("zebra working", { key, tier: "working" });
        await keep("Stays", { key: { user: "v", session: 1 } });
        return [(await M.forget({ key: { user: "u" } })).ids.length, values(await M.list({}))];"#;
    assert_eq!(run(&witmoot, script), json!([5, ["Stays"]]));
    assert!(witmoot.files_holding("zebra").is_empty());
}

#[test]
fn a_forgotten_id_is_not_used_again_or_recalled_as_a_neighbour() {
    let script = r#"
        const key = { session: "s" }, [, id] = await keepAll(["First", "Second"], { key });
        await M.forget({ id });
        await M.forget({ ids: [id] });
        return [(await keep("Second", { key })) === id, await recalled("first")];"#;
    assert_eq!(run(&Witmoot::new(), script), json!([false, ["First", "Second"]]));
}
