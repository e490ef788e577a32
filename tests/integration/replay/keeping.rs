//! How long recordings are kept, how large they get, and where they go with their store.

use serde_json::Value;

use super::{THINK, assert_repeats, id_of, record, replay, states};
use crate::cluster::Cluster;
use crate::harness::{Witmoot, assert_mentions};

fn on_each_back_end(schema: &str) -> [Witmoot; 2] {
    ["", &Cluster::shared().store_url(schema)].map(|url| Witmoot::new().with("WITMOOT_STORE", url))
}

fn ids(witmoot: &Witmoot) -> Vec<String> {
    let runs: Vec<Value> = serde_json::from_value(witmoot.json(&["runs", "--json"])).unwrap();
    runs.iter().map(|run| run["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_oldest_go_when_they_expire_or_the_project_has_too_many() {
    for witmoot in on_each_back_end("pruned") {
        let witmoot = witmoot.with("WITMOOT_REPLAY_PROJECT_SIZE", "25 KiB");
        let made = [(); 5].map(|()| record(&witmoot, &format!("{THINK} return 'x'.repeat(10_000);")));
        assert_eq!(ids(&witmoot), made[2..]);

        // They are out of sight at once, and out of the store with the next recording.
        let witmoot = witmoot.with("WITMOOT_REPLAY_KEEP", "1ms");
        assert_mentions(&witmoot.refused(&["replay", &made[4]]), &["no recording", "1ms"]);
        record(&witmoot, THINK);
        let witmoot = witmoot.with("WITMOOT_REPLAY_KEEP", "");
        assert!(ids(&witmoot).iter().all(|id| !made.contains(id)), "{:?}", ids(&witmoot));
    }
}

#[test]
fn a_recording_that_reached_its_size_limit_says_so() {
    let witmoot = Witmoot::new().with("WITMOOT_REPLAY_RUN_SIZE", "8 KiB");
    let script = "for (let n = 0; n < 100; n++) await tb.thought.forward({ content: `Step ${n}` });";
    let id = record(&witmoot, script);
    let report = replay(&witmoot, &[&id]);
    assert!(report["verdict"] == "incomplete" && (2..100).contains(&report["calls"].as_u64().unwrap()), "{report}");
    assert_mentions(&witmoot.refused(&["replay", &id]), &["INCOMPLETE", "run-size"]);
    witmoot.write("new.js", script.replace("${n}", "${n * 2}"));
    assert_eq!(replay(&witmoot, &[&id, "--code", "new.js"])["verdict"], "different");

    let large_result = record(&witmoot, &format!("{THINK} return 'x'.repeat(9000);"));
    assert_eq!(replay(&witmoot, &[&large_result])["verdict"], "incomplete");
    let large_code = record(&witmoot, &format!("{THINK} // {}", "x".repeat(9000)));
    assert_mentions(&witmoot.refused(&["replay", &large_code]), &["cannot be replayed", "run-size"]);
    assert_eq!(states(&witmoot), ["incomplete"; 3]);
}

#[test]
fn recording_can_be_turned_off_and_a_bad_setting_is_named() {
    let witmoot = Witmoot::new().with("WITMOOT_REPLAY_RECORD", "false");
    let id = record(&witmoot, THINK);
    assert_eq!(witmoot.timeline()[0]["run"], id);
    assert_mentions(&witmoot.refused(&["replay", &id]), &["turned off"]);
    for (setting, advice) in [
        ("keep = '0s'", "record = false"),
        ("keep = '1M'", "`min` or `month`"),
        ("keep = 7", "7d"),
        ("run-size = '1 GiB'", "64 MiB"),
        ("kep = 1", "`keep`"),
    ] {
        std::fs::write(witmoot.home().join("config.toml"), format!("[replay]\n{setting}")).unwrap();
        assert_mentions(&witmoot.refused(&["exec", "-e", "1"]), &["[replay]", advice]);
    }
}

#[test]
fn the_start_of_an_id_has_to_be_unique() {
    let witmoot = Witmoot::new();
    let mut made = vec![record(&witmoot, THINK)];
    // Seventeen at most, as there are sixteen digits.
    while made.iter().filter(|id| id[..1] == made.last().unwrap()[..1]).count() < 2 {
        made.push(record(&witmoot, THINK));
    }
    let last = made.last().unwrap();
    assert_mentions(&witmoot.refused(&["replay", &last[..1]]), &["more than one", last]);
}

#[test]
fn recordings_go_with_a_backup_to_either_back_end() {
    let [folder, database] = on_each_back_end("carried");
    let replies = [&folder, &database].map(|witmoot| witmoot.reply(&format!("{THINK} return Math.random();")));
    let backups = [&folder, &database].map(|witmoot| {
        witmoot.ok(&["backup", "backup.db"]);
        witmoot.path("backup.db").to_str().unwrap().to_owned()
    });
    for (witmoot, other) in [(&folder, 1), (&database, 0)] {
        witmoot.ok(&["restore", &backups[other]]);
        assert_eq!(ids(witmoot), [id_of(&replies[other])]);
        assert_repeats(witmoot, &replies[other]);
    }
}

#[test]
fn a_schema_from_before_recordings_gains_their_table() {
    let [_, witmoot] = on_each_back_end("older");
    record(&witmoot, THINK);
    Cluster::shared().sql("DROP TABLE older.recordings");
    assert_repeats(&witmoot, &witmoot.reply(THINK));
}
