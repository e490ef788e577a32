//! Ranking by words, filters, and when records were used. None of it needs a model.

use serde_json::json;

use super::{ranker, script};
use crate::harness::{Witmoot, assert_mentions, guest_manifest};
use crate::trust::server::Server;

#[test]
fn scores_are_bm25_of_the_filters_records_alone() {
    let witmoot = ranker();
    let ask = script("return words([['caches', 2], 'cold', '\"*'], [['ann'], ['work', 'home']])");
    assert_eq!(witmoot.result(&ask), json!({"hits": [], "records": 0, "frequencies": [0, 0, 0]}));
    witmoot.result(&script(
        "await put([['a', 'Cache the cache', 'ann', 'work'], ['b', 'The cache is cold', 'ann', 'home'],
            ['c', 'Tea time', 'ann', 'work', 'home'], ['d', 'cold cache', 'ann']])",
    ));
    let ranking = witmoot.result(&ask);
    let bm25 = |having: f64, count: f64, length: f64| {
        (1.0 + (3.0 - having + 0.5) / (having + 0.5)).ln() * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / 3.0))
    };
    let expected =
        [("b", 2.0 * bm25(2.0, 1.0, 4.0) + bm25(1.0, 1.0, 4.0), 0b11), ("a", 2.0 * bm25(2.0, 2.0, 3.0), 0b1)];
    assert_eq!((&ranking["records"], &ranking["frequencies"]), (&json!(3), &json!([2, 1, 0])));
    assert_eq!(ranking["hits"].as_array().unwrap().len(), expected.len());
    for (hit, (key, score, words)) in ranking["hits"].as_array().unwrap().iter().zip(expected) {
        assert_eq!((&hit["key"], &hit["words"]), (&json!(key), &json!(words)));
        assert!((hit["score"].as_f64().unwrap() - score).abs() < 1e-4, "{hit} should score {score}");
    }

    witmoot.result(&script("await put([['e', 'cache cache cold', 'bob', 'work'], ['f', 'cold']])"));
    assert_eq!(witmoot.result(&ask), ranking);
    let counts = "return Promise.all([[], [[]], [['ann']], [['bob', 'home']], [['nobody']]].map((filter) => tb.ranker.count({ filter })))";
    assert_eq!(witmoot.result(counts), json!([6, 0, 4, 3, 0]));
}

#[test]
fn a_word_of_several_terms_needs_them_all() {
    let found = ranker().result(&script(
        "await put([['a', '他们保护个人数据'], ['b', '数据库很慢'], ['c', 'Acme Corp OR x'], ['d', 'Acme']]);
         const found = [];
         for (const word of ['个人数据', '数据', '慢', 'acme corp', 'OR']) found.push((await keys(words([word]))).sort());
         return found",
    ));
    assert_eq!(found, json!([["a"], ["a", "b"], ["b"], ["c"], ["c"]]));
}

#[test]
fn an_index_that_followed_changes_equals_one_made_afresh() {
    let witmoot = ranker();
    let (mut server, ask) = (Server::start(&witmoot), script("return words(['cache', 'tea', '茶', '绿茶'], [['x']])"));
    let mut last = server.run(&ask);
    for change in [
        "await put([['b', 'cache', 'x'], ['a', 'cache tea', 'x']])",
        "await put([['c', 'tea, tea and 绿茶', 'x']])",
        "await put([['a', 'no more of that cache', 'x']])",
        "await put([['b', 'cache', 'y']])",
        "await put([['b', 'cache', 'x', 'x']])",
        "await tb.ranker.delete({ key: 'c' })",
        "await tb.ranker.delete({ key: 'a' }); await put([['a', 'tea', 'x'], ['c', '茶', 'x']])",
    ] {
        witmoot.result(&script(change));
        let now = server.run(&ask);
        assert_ne!(now, last, "{change}");
        assert_eq!(now, witmoot.result(&ask), "{change}");
        last = now;
    }
    witmoot.ok(&["call", "ranker.erase", r#"{"key": "a"}"#]);
    assert_eq!(server.run(&script("return keys(words(['tea']))")), json!([]));
}

#[test]
fn an_index_outlives_a_restore_and_a_new_definition() {
    let witmoot = ranker();
    let (mut server, ask) = (Server::start(&witmoot), script("return keys(words(['tea'], [['x']]))"));
    witmoot.result(&script("await put([['a', 'tea', 'x']])"));
    witmoot.ok(&["backup", "one.db"]);
    witmoot.result(&script("await put([['b', 'tea', 'x']])"));
    assert_eq!(server.run(&ask), json!(["b", "a"]));
    witmoot.ok(&["restore", "one.db"]);
    witmoot.result(&script("await put([['c', 'tea', 'x'], ['d', 'x', 'tea']])"));
    assert_eq!(server.run(&ask), json!(["c", "a"]));

    let swapped =
        guest_manifest("ranker").replace("1.0.0", "1.1.0").replace("text = [\"text\"]", "text = [\"labels\"]");
    witmoot.install(
        "ranker",
        &swapped.replace("labels = [\"labels\"]", "labels = [\"text\"]"),
        "tests/guests/ranker/wit",
    );
    assert_eq!(server.run(&ask), json!(["d"]));
}

#[test]
fn use_is_remembered_off_the_ledger() {
    let witmoot = ranker();
    witmoot.result(&script("await put([['a', 'tea'], ['b', 'tea']])"));
    let (entries, before) = (witmoot.timeline().len(), jiff::Timestamp::now().as_millisecond());
    let ask = "return tb.ranker.lastTouched({ keys: ['a', 'b'] })";
    let times = witmoot.result(&format!("await tb.ranker.touch({{ keys: ['a', 'absent'] }}); {ask}"));
    assert!(times[0].as_i64().unwrap() >= before && times[1].is_null(), "{times}");
    assert_eq!(witmoot.result(ask), times);
    assert_eq!(witmoot.timeline().len(), entries);
    witmoot.ok(&["verify"]);
    witmoot.result(&script("await tb.ranker.delete({ key: 'a' }); await put([['a', 'tea']])"));
    assert_eq!(witmoot.result(ask), json!([null, null]));
}

#[test]
fn what_cannot_be_done_is_refused_with_its_reason() {
    let witmoot = ranker();
    for (code, expected) in [
        ("await meaning('tea')", &["model-unavailable", "witmoot model pull"][..]),
        ("await words(Array(65).fill('tea'))", &["at most 64 words"]),
        ("await tb.ranker.byWords({ words: [], filter: [], limit: 1001 })", &["at most 1000 hits"]),
        ("await words([], Array(257).fill([]))", &["at most 256 lists"]),
        ("await tb.ranker.embed({ texts: Array(1001).fill('') })", &["at most 1000 texts"]),
        ("await tb.ranker.touch({ keys: Array(1001).fill('a') })", &["at most 1000 keys"]),
        ("await tb.ranker.countInWrite()", &["denied", "inside a write"]),
    ] {
        assert_mentions(&witmoot.error(&script(code)), expected);
    }
    let bare = Witmoot::new();
    let manifest = guest_manifest("ranker").replace("embed = true", "").replace("labels = [\"labels\"]", "");
    bare.install("ranker", &manifest, "tests/guests/ranker/wit");
    for code in ["await meaning('tea')", "await tb.ranker.embed({ texts: ['tea'] })"] {
        assert_mentions(&bare.error(&script(code)), &["denied", "embed = true"]);
    }
    assert_mentions(&bare.error(&script("await words([], [['x']])")), &["`labels = [...]`", "[collections.notes]"]);
}
