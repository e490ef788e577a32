//! Records, their indexes, and transactions.

use super::*;

on_every_backend![
    any_text_survives,
    ranges_follow_updates_and_deletions,
    search_finds_current_text_in_any_script,
    a_savepoint_undoes_only_its_own_writes,
    a_refused_write_leaves_the_transaction_usable,
    a_stalled_transaction_does_not_keep_earlier_work_off_the_disk,
    a_writer_gives_up_at_its_deadline,
    increments_from_many_threads_are_serialised,
    a_new_definition_indexes_old_records,
    redaction_follows_text_through_later_versions_and_spares_the_rest,
    a_random_history_matches_a_simple_model,
];

fn any_text_survives(backend: Backend) {
    let fixture = Fixture::on(backend);
    let awkward = "nul\0 quote' \"; DROP TABLE records; -- 😀";
    fixture.put(awkward, json!({"owner": awkward, "rank": 1, "text": awkward}));
    assert_eq!(fixture.body(awkward).unwrap()["text"], awkward);
    assert_eq!(fixture.body("nul"), None);
    assert_eq!(fixture.keys(Range { prefix: Some("nul\0".into()), ..Range::default() }, false), [awkward]);
    assert_eq!(
        fixture.keys(Range { index: Some("rank".into()), equals: vec![text(awkward)], ..Range::default() }, false),
        [awkward]
    );
    assert_eq!(fixture.search(awkward), [awkward]);
    fixture.assert_verifies();
}

fn ranges_follow_updates_and_deletions(backend: Backend) {
    let fixture = Fixture::on(backend);
    for (key, owner, rank) in
        [("a", "ann", 10), ("b", "ann", -1), ("c", "anna", 2), ("d", "ann", 2), ("e", "ann", 2), ("f", "ann", 7)]
    {
        fixture.put(key, json!({"owner": owner, "rank": rank, "tags": [key, "all"]}));
    }
    fixture.put("g", json!({"owner": "ann", "rank": null}));
    fixture.put("b", json!({"owner": "ann", "rank": 3}));
    fixture.change(|transaction| transaction.delete(&fixture.notes, "f").map(drop));

    let of_ann = || Range { index: Some("rank".into()), equals: vec![text("ann")], ..Range::default() };
    let number = |number| Some(Value::Number(number));
    assert_eq!(fixture.keys(of_ann(), false), ["d", "e", "b", "a"]);
    assert_eq!(fixture.keys(of_ann(), true), ["a", "b", "e", "d"]);
    assert_eq!(fixture.keys(Range { min: number(2.0), max: number(3.0), ..of_ann() }, false), ["d", "e", "b"]);
    assert_eq!(
        fixture.keys(Range { equals: vec![], prefix: Some("ann".into()), ..of_ann() }, true),
        ["c", "a", "b", "e", "d"]
    );
    let tagged = Range { index: Some("tag".into()), equals: vec![text("all")], ..Range::default() };
    assert_eq!(fixture.keys(tagged, false), ["a", "c", "d", "e"]);
    assert_eq!(
        fixture.keys(Range { min: Some(text("b")), max: Some(text("g")), ..Range::default() }, true),
        ["g", "e", "d", "c", "b"]
    );
    fixture.assert_verifies();
}

fn search_finds_current_text_in_any_script(backend: Backend) {
    let fixture = Fixture::on(backend);
    fixture.put("old", json!({"text": "Caching the slow queries"}));
    fixture.put("zh", json!({"text": "批次里含有个人数据"}));
    assert_eq!(fixture.search("cached QUERY"), ["old"]);
    assert_eq!(fixture.search("个人数据"), ["zh"]);
    assert_eq!(fixture.search("数个"), [""; 0]);
    assert_eq!(fixture.search("slow OR \"nothing*"), [""; 0]);
    fixture.put("old", json!({"text": "Batching instead"}));
    fixture.put("new", json!({"text": "Caching, still in the backlog"}));
    fixture.assert_verifies();
    fixture.change(|transaction| transaction.delete(&fixture.notes, "new").map(drop));
    assert_eq!((fixture.search("cache").len(), fixture.search("batch").len()), (0, 1));
    fixture.assert_verifies();
}

fn a_savepoint_undoes_only_its_own_writes(backend: Backend) {
    let fixture = Fixture::on(backend);
    fixture.change(|transaction| {
        transaction.put(&fixture.notes, "kept", r#"{"text": "word"}"#)?;
        let savepoint = transaction.savepoint();
        transaction.put(&fixture.notes, "undone", r#"{"text": "word"}"#)?;
        // Searching applies the outer write's text too, inside this savepoint.
        assert_eq!(transaction.read(|records| found(records, &fixture.notes, "word"))?.len(), 2);
        transaction.undo_to(savepoint)
    });
    assert_eq!(fixture.search("word"), ["kept"]);
    assert_eq!(fixture.store.snapshot().unwrap().entries_after(0, 10).unwrap()[0].entry.changes.len(), 1);
    fixture.assert_verifies();
}

fn a_refused_write_leaves_the_transaction_usable(backend: Backend) {
    let fixture = Fixture::on(backend);
    let many: Vec<u32> = (0..1001).collect();
    fixture.change(|transaction| {
        for (key, body, expected) in [
            ("k", "[1]".to_owned(), "JSON object"),
            ("k", format!("{{\"deep\": {}{}}}", "[".repeat(200), "]".repeat(200)), "recursion limit"),
            ("k", r#"{"half": "\ud83d"}"#.into(), "JSON object"),
            ("", "{}".into(), "1 to 512 bytes"),
            ("k", json!({"tags": many}).to_string(), "at most 1000 values"),
            ("k", json!({"tags": ["x".repeat(3000)]}).to_string(), "shorten `tags`"),
            ("k", json!({"text": "x".repeat(16 << 20)}).to_string(), "split it"),
        ] {
            let refusal = transaction.put(&fixture.notes, key, &body).unwrap_err();
            assert!(matches!(&refusal, Error::Invalid(why) if why.contains(expected)), "{refusal}");
        }
        transaction.put(&fixture.notes, "k", "{}")
    });
    assert_eq!(fixture.store.verify().unwrap().records, 1);
    fixture.assert_verifies();
}

fn a_stalled_transaction_does_not_keep_earlier_work_off_the_disk(backend: Backend) {
    let fixture = Fixture::on(backend);
    // The two share a commit unless this thread loses the processor between them.
    let (first, mut stalled) = loop {
        let mut first = fixture.store.begin(soon()).unwrap();
        first.put(&fixture.notes, "first", "{}").unwrap();
        first.finish(Draft::default()).unwrap();
        let receipt = first.receipt();
        drop(first);
        let mut stalled = fixture.store.begin(soon()).unwrap();
        if stalled.put(&fixture.notes, "stalled", "{}").is_ok() && stalled.receipt().shares_fate_with(&receipt) {
            break (receipt, stalled);
        }
    };
    first.wait().unwrap();
    let elsewhere = fixture.open_again();
    assert!(elsewhere.snapshot().unwrap().records().get(&fixture.notes, "first").unwrap().is_some());
    assert!(matches!(stalled.finish(Draft::default()), Err(Error::Interrupted)));
    assert_eq!(fixture.body("stalled"), None);

    stalled.restart(soon()).unwrap();
    stalled.put(&fixture.notes, "stalled", "{}").unwrap();
    stalled.finish(Draft::default()).unwrap();
    let receipt = stalled.receipt();
    drop(stalled);
    receipt.wait().unwrap();
    assert!(fixture.body("stalled").is_some());
    fixture.assert_verifies();
}

fn a_writer_gives_up_at_its_deadline(backend: Backend) {
    let fixture = Fixture::on(backend);
    let _holder = fixture.store.begin(soon()).unwrap();
    for store in [&fixture.store, &fixture.open_again()] {
        assert!(matches!(store.begin(Instant::now() + Duration::from_millis(20)), Err(Error::Busy)));
    }
}

fn increments_from_many_threads_are_serialised(backend: Backend) {
    let fixture = Fixture::on(backend);
    let (other, notes) = (fixture.open_again(), &fixture.notes);
    let increment = |transaction: &mut Transaction| {
        let row = transaction.read(|mut records| records.get(notes, "n"))?;
        let count =
            row.map_or(0, |row| serde_json::from_str::<serde_json::Value>(&row.body).unwrap()["n"].as_u64().unwrap());
        transaction.put(notes, "n", &json!({"n": count + 1}).to_string())?;
        transaction.finish(Draft::default())
    };
    std::thread::scope(|threads| {
        for store in [&fixture.store, &other].repeat(4) {
            threads.spawn(move || (0..50).for_each(|_| store.transact(increment).unwrap()));
        }
    });
    assert_eq!(fixture.body("n").unwrap()["n"], 400);
    fixture.assert_verifies();
}

fn a_new_definition_indexes_old_records(backend: Backend) {
    let mut fixture = Fixture::on(backend);
    fixture.put("a", json!({"colour": "red", "title": "Apples"}));
    fixture.notes = collection(json!({"structural": [], "text": ["title"], "indexes": {"colour": ["colour"]}}));
    assert!(matches!(fixture.store.snapshot().unwrap().records().get(&fixture.notes, "a"), Err(Error::Redefined)));
    fixture.store.redefine(&fixture.notes).unwrap();
    assert_eq!(fixture.keys(Range { index: Some("colour".into()), ..Range::default() }, false), ["a"]);
    assert_eq!(fixture.search("apple"), ["a"]);
    fixture.assert_verifies();
}

fn redaction_follows_text_through_later_versions_and_spares_the_rest(backend: Backend) {
    let fixture = Fixture::on(backend);
    fixture.put("a", json!({"owner": "ann", "rank": 1, "title": "Plan"}));
    fixture.put("a", json!({"owner": "ann", "rank": 1, "title": "Plan", "text": "swordfish"}));
    fixture.put("a", json!({"owner": "ann", "rank": 2, "title": "Plan", "text": "swordfish"}));
    assert_eq!(fixture.store.redact(2, &Author::default(), None).unwrap().unwrap().versions, 2);
    assert_eq!(fixture.body("a").unwrap(), json!({"owner": "ann", "rank": 2, "title": "Plan", "text": "[redacted]"}));
    assert_eq!(fixture.search("swordfish"), [""; 0]);
    fixture.assert_verifies();

    assert_eq!(fixture.store.redact(1, &Author::default(), None).unwrap().unwrap().versions, 3);
    assert_eq!(fixture.store.redact(1, &Author::default(), None).unwrap().map(|again| again.seq), None);
    assert_eq!(fixture.body("a").unwrap()["title"], "[redacted]");
    fixture.assert_verifies();
}

/// Writes, deletions, queries and undone work in every order, against a map.
fn a_random_history_matches_a_simple_model(backend: Backend) {
    use rand::{RngExt, SeedableRng};
    let (fixture, mut random) = (Fixture::on(backend), rand::rngs::StdRng::seed_from_u64(7));
    let (notes, other) = (&fixture.notes, fixture.open_again());
    let mut model = std::collections::BTreeMap::<String, u32>::new();
    for _ in 0..300 {
        let steps: Vec<(u32, String, u32)> = (0..8)
            .map(|_| (random.random_range(0..8), format!("k{}", random.random_range(0..5)), random.random_range(0..3)))
            .collect();
        let (store, keeps) = (if random.random_bool(0.2) { &other } else { &fixture.store }, random.random_bool(0.8));
        let work = |transaction: &mut Transaction| {
            let (mut now, mut saved) = (model.clone(), Vec::new());
            for (step, key, word) in steps.iter().cloned() {
                match step {
                    0..=2 => {
                        transaction.put(
                            notes,
                            &key,
                            &json!({"text": format!("w{word}"), "tags": [word]}).to_string(),
                        )?;
                        now.insert(key, word);
                    }
                    3 => assert_eq!(transaction.delete(notes, &key)?, now.remove(&key).is_some()),
                    4 => saved.push((transaction.savepoint(), now.clone())),
                    5 => {
                        let Some((savepoint, then)) = saved.pop() else { continue };
                        transaction.undo_to(savepoint)?;
                        now = then;
                    }
                    6 => assert_eq!(
                        transaction.read(|mut records| records.get(notes, &key))?.is_some(),
                        now.contains_key(&key)
                    ),
                    _ => {
                        let expected = now.values().filter(|known| **known == word).count();
                        let range = Range {
                            index: Some("tag".into()),
                            equals: vec![Value::Number(word.into())],
                            ..Range::default()
                        };
                        assert_eq!(transaction.read(|mut records| records.count(notes, &range))?, expected as u64);
                        assert_eq!(
                            transaction.read(|records| found(records, notes, &format!("w{word}")))?.len(),
                            expected
                        );
                    }
                }
            }
            if keeps { transaction.finish(Draft::default()).map(|()| now) } else { Ok(model.clone()) }
        };
        // Not waiting for the disk, so that transactions share commits.
        let mut transaction = store.begin(soon()).unwrap();
        model = work(&mut transaction)
            .or_else(|_| transaction.restart(soon()).and_then(|()| work(&mut transaction)))
            .unwrap();
    }
    [&fixture.store, &other].into_iter().for_each(Store::flush);
    assert_eq!(fixture.keys(Range::default(), false), model.into_keys().collect::<Vec<_>>());
    fixture.assert_verifies();
}
