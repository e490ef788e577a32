//! Finding sessions, wherever a version of Thoughtbox put them.

use serde_json::json;

use super::{SESSIONS, check_remarks, counts, import, manifest, node, put, put_session, put_thought, run, time};
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn every_project_partition_and_old_layout_is_found() {
    let witmoot = Witmoot::new();
    let places = [
        "projects/00000000-0000-4000-a000-000000000002/sessions/2025-03/month",
        "projects/_default/sessions/2025-W09/week",
        "projects/商店/sessions/2025-03-01/day",
        "projects/shop/sessions/unpartitioned",
        "sessions/2025-03/old",
        "sessions/older",
        "2025-03/oldest",
        "0a1b2c3d-0000-4000-a000-000000000009",
    ];
    for place in places {
        put(&witmoot, &format!("{place}/manifest.json"), manifest(place));
        put(&witmoot, &format!("{place}/001.json"), node(1, json!({})));
    }
    let report = import(&witmoot);
    assert_eq!((counts(&report), &report["skipped"], &report["repaired"]), ([16, 0], &json!([]), &json!([])));
    for place in places {
        let found =
            witmoot.json(&["call", "thought.session.get", &json!({"sessionId": place.rsplit('/').next()}).to_string()]);
        assert_eq!(
            (&found["session"]["title"], &found["thoughts"][0]["content"]),
            (&json!(place), &json!("Thought 1"))
        );
    }
}

#[test]
fn thoughts_keep_the_order_of_their_times_then_of_their_numbers() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 0);
    for number in [998, 999, 1000, 1001] {
        put_thought(&witmoot, "s", number, json!({"timestamp": time(10)}));
    }
    put_thought(&witmoot, "s", 5, json!({"timestamp": time(30)}));
    for (branch, number, second) in [("arch-one/p1", 1002, 21), ("arch-one", 1002, 22), ("arch-one/p1", 1003, 23)] {
        put_thought(
            &witmoot,
            "s",
            number,
            json!({"branchId": branch, "branchFromThought": 999, "timestamp": time(second)}),
        );
    }
    check_remarks(&import(&witmoot)["repaired"], &[]);
    assert_eq!(
        run(
            &witmoot,
            r#"return (await inOrder("s")).map((it) => [short(it.id), short(it.parentThoughtId)].join(" ").trim())"#
        ),
        json!(["998", "999", "1000", "1001", "arch-one/p1:1002 999", "arch-one:1002 999", "arch-one/p1:1003 999", "5"])
    );
}

#[test]
fn a_manifest_that_is_damaged_missing_or_behind_loses_no_thought() {
    let witmoot = Witmoot::new();
    for id in ["cut", "missing", "doubled", "stale"] {
        put_thought(&witmoot, id, 5, json!({"thought": "## Why is it slow? Nobody knows."}));
        put_thought(&witmoot, id, 6, json!({}));
    }
    put(&witmoot, &format!("{SESSIONS}/cut/manifest.json"), &manifest("Cut")[..60]);
    put(&witmoot, &format!("{SESSIONS}/doubled/manifest.json"), manifest("Doubled") + "\"\n  }\n}");
    let stale = manifest("Stale").replace(r#""thoughtFiles": []"#, r#""thoughtFiles": ["004.json", "005.json"]"#);
    put(&witmoot, &format!("{SESSIONS}/stale/manifest.json"), stale);
    put(&witmoot, &format!("{SESSIONS}/stale/007.json.tmp"), node(7, json!({})));

    let report = import(&witmoot);
    check_remarks(
        &report["repaired"],
        &[
            ("cut/manifest.json", "not a JSON object"),
            ("missing/manifest.json", "missing"),
            ("doubled/manifest.json", "after the end"),
        ],
    );
    check_remarks(&report["skipped"], &[("stale/004.json", "no such file"), ("007.json.tmp", "did not finish")]);
    let sessions = run(
        &witmoot,
        r#"const found = await Promise.all(["cut", "missing", "doubled", "stale"].map(summary));
        return found.map((it) => [it.title, it.thoughtCount, it.createdAt, it.updatedAt]);"#,
    );
    let derived = json!(["Why is it slow?", 2, time(5), time(6)]);
    assert_eq!(sessions, json!([derived, derived, ["Doubled", 2, time(0), time(6)], ["Stale", 2, time(0), time(6)]]));
}

#[test]
fn an_audit_or_a_closing_thought_means_closed() {
    let witmoot = Witmoot::new();
    ["open", "audited", "ended"].iter().for_each(|id| put_session(&witmoot, id, 1));
    put(&witmoot, &format!("{SESSIONS}/audited/audit-manifest.json"), "{}");
    put_thought(&witmoot, "ended", 2, json!({"nextThoughtNeeded": false}));
    import(&witmoot);
    let statuses = run(
        &witmoot,
        r#"return (await Promise.all(["open", "audited", "ended"].map(summary))).map((it) => it.status)"#,
    );
    assert_eq!(statuses, json!(["active", "completed", "completed"]));
}

#[test]
fn aliases_become_tags_and_the_rest_is_listed_with_its_reason() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 1);
    put(&witmoot, "projects/_default/aliases.json", r#"{"latency": "s", "lost": "gone"}"#);
    let others = [
        ("config.json", "settings"),
        ("claims.db", "tb.claims"),
        ("claims.db-wal", "tb.claims"),
        ("runbooks.db", "tb.runbook"),
        ("merges.db", "tb.merge"),
        ("protocol-events.db", "tb.theseus"),
        ("projects/_default/memory/memory.db", "index of graph.jsonl"),
        ("notebooks/n.meta.json", "is missing"),
        ("notes.txt", "no data under this name"),
    ];
    others.iter().chain(&[(".DS_Store", "")]).for_each(|(name, _)| put(&witmoot, name, "{}"));
    let report = import(&witmoot);
    check_remarks(&report["skipped"], &[&others[..], &[("aliases.json", "\"lost\" names no session")]].concat());
    check_remarks(&report["repaired"], &[("aliases.json", "\"latency\" is now a tag")]);
    assert_eq!(
        run(&witmoot, r#"return (await session.list({ tags: ["latency"] })).sessions.map((it) => it.id)"#),
        json!(["s"])
    );
    assert_eq!(counts(&import(&witmoot)), [0, 3]);
}

#[test]
fn what_is_not_thoughtbox_data_is_refused_and_nothing_is_written() {
    let witmoot = Witmoot::new();
    put(&witmoot, "config.json", r#"{"theme": "dark"}"#);
    put(&witmoot, "projects/site/public/manifest.json", r#"{"name": "site"}"#);
    put(&witmoot, "extension/manifest.json", r#"{"name": "extension"}"#);
    let refusal = |dir| witmoot.refused(&["import", "thoughtbox", dir]);
    assert_mentions(&refusal("source"), &["holds no Thoughtbox data", "~/.thoughtbox"]);
    assert_mentions(&refusal("source/config.json"), &["is not a folder"]);
    assert_mentions(&refusal("nowhere"), &["cannot open nowhere"]);
    assert!(!witmoot.store().exists());

    put(&witmoot, "config.json", r#"{"installId": "1"}"#);
    assert_eq!(counts(&import(&witmoot)), [0, 0]);
}

#[test]
fn a_home_inside_the_source_is_refused() {
    let witmoot = Witmoot::new().with("WITMOOT_HOME", "source/witmoot");
    put_session(&witmoot, "s", 1);
    assert_mentions(&witmoot.refused(&["import", "thoughtbox", "source"]), &["inside the folder to import"]);
    assert!(!witmoot.path("source/witmoot").exists());
}
