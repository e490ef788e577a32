//! Verifying from the mark, and while others write.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::*;

on_every_backend![
    only_a_verification_that_passes_moves_the_mark,
    damage_after_the_mark_and_a_cut_tail_are_noticed,
    a_checkpoint_cannot_pass_for_the_mark,
    an_erasure_sends_verification_back_to_the_start,
    writers_and_erasers_cause_no_false_break,
    a_connection_that_has_verified_before_sees_the_text_index_as_it_is_now,
    a_transaction_sees_the_links_of_entries_that_await_its_commit,
];

impl Fixture {
    fn with_notes(self, count: u32) -> Self {
        (0..count).for_each(|_| self.put(&rand::random::<u64>().to_string(), json!({"owner": "ann", "rank": 1})));
        self.store.flush();
        self
    }

    /// How many entries it passed over, and how many there are.
    fn recent(&self) -> Option<(u64, u64)> {
        self.store.verify_recent().unwrap().map(|report| (report.passed_over, report.entries))
    }

    fn signed_file(&self, extension: &str) -> std::path::PathBuf {
        let mut files = self.dir.path().join("checkpoints").read_dir().unwrap().map(|file| file.unwrap().path());
        files.find(|file| file.extension().unwrap() == extension).unwrap()
    }
}

fn only_a_verification_that_passes_moves_the_mark(backend: Backend) {
    let fixture = Fixture::on(backend).with_notes(3);
    assert_eq!(fixture.recent(), None);
    fixture.assert_verifies();
    let fixture = fixture.with_notes(2);
    assert_eq!([fixture.recent(), fixture.recent()], [Some((3, 5)), Some((5, 5))]);

    fixture.tamper("UPDATE entries SET summary = 'Edited' WHERE seq = 2");
    assert_eq!(fixture.recent(), Some((5, 5)));
    assert_eq!(fixture.store.verify().unwrap().broken_at, Some(2));
    assert_eq!(fixture.recent(), None);
}

fn damage_after_the_mark_and_a_cut_tail_are_noticed(backend: Backend) {
    let cut = |seq| {
        format!(
            "DELETE FROM entries WHERE seq >= {seq}; DELETE FROM versions WHERE id >> 20 >= {seq};
             DELETE FROM index_rows WHERE key IN (SELECT key FROM records WHERE origin >> 20 >= {seq});
             DELETE FROM records WHERE origin >> 20 >= {seq}"
        )
    };
    for (edit, broken_at) in [
        ("UPDATE versions SET body = replace(body, 'ann', 'eve') WHERE id >> 20 = 4", Some(4)),
        ("UPDATE entries SET body = replace(body, 'false', 'true') WHERE seq = 5", Some(5)),
        ("UPDATE entries SET summary = NULL, salt = NULL WHERE seq = 4", Some(4)),
        ("DELETE FROM entries WHERE seq = 4", Some(4)),
        ("DELETE FROM records WHERE origin >> 20 = 5", Some(5)),
        ("INSERT INTO versions VALUES (9 << 20, 1, 'k', 0, x'00', '{}')", None),
        (&cut(5), Some(5)),
        (&cut(4), Some(4)),
        (&cut(2), Some(2)),
    ] {
        let fixture = Fixture::on(backend).with_notes(3);
        fixture.assert_verifies();
        let fixture = fixture.with_notes(2);
        fixture.tamper(edit);
        assert_eq!(fixture.recent(), None, "{edit}");
        let report = fixture.store.verify().unwrap();
        assert_eq!((report.problems.is_empty(), report.broken_at), (false, broken_at), "{edit}");
    }
}

fn a_checkpoint_cannot_pass_for_the_mark(backend: Backend) {
    let fixture = Fixture::on(backend).with_notes(2);
    fixture.assert_verifies();
    let fixture = fixture.with_notes(1);
    std::fs::copy(fixture.signed_file("json"), fixture.signed_file("verified")).unwrap();
    assert_eq!(fixture.recent(), None);
    fixture.assert_verifies();
    assert_eq!(fixture.recent(), Some((3, 3)));
}

fn an_erasure_sends_verification_back_to_the_start(backend: Backend) {
    let fixture = Fixture::on(backend);
    fixture.put("a", json!({"text": "words"}));
    fixture.assert_verifies();
    fixture.erase(&["a"]).unwrap();
    assert_eq!(fixture.recent(), None);
    fixture.assert_verifies();
    assert_eq!(fixture.recent(), Some((2, 2)));
}

fn writers_and_erasers_cause_no_false_break(backend: Backend) {
    let (fixture, done) = (Fixture::on(backend), AtomicBool::new(false));
    let checker = fixture.open_again();
    std::thread::scope(|threads| {
        let verifying = threads.spawn(|| {
            while !done.load(Relaxed) {
                assert_eq!(checker.verify().unwrap().problems, [""; 0]);
                checker.verify_recent().unwrap();
            }
        });
        let writing = threads.spawn(|| {
            for number in 0..300 {
                let key = format!("k{}", number % 7);
                fixture.put(&key, json!({"owner": "ann", "rank": number, "text": format!("w{number}")}));
                (number % 100 == 50).then(|| fixture.erase(&[&key]).unwrap());
            }
        });
        let written = writing.join();
        done.store(true, Relaxed);
        written.and(verifying.join()).unwrap();
    });
}

fn a_connection_that_has_verified_before_sees_the_text_index_as_it_is_now(backend: Backend) {
    let fixture = Fixture::on(backend);
    let checker = fixture.open_again();
    for round in 0..5 {
        fixture.put("k", json!({"owner": "ann", "rank": round, "text": format!("w{round}")}));
        fixture.store.index_text().unwrap();
        assert_eq!(checker.verify().unwrap().problems, [""; 0]);
        fixture.erase(&["k"]).unwrap();
    }
}

fn a_transaction_sees_the_links_of_entries_that_await_its_commit(backend: Backend) {
    let fixture = Fixture::on(backend);
    fixture.store.begin(soon()).unwrap().finish(Draft::default()).unwrap();
    let [first, second] =
        fixture.store.transact(|transaction| Ok([transaction.link(1)?, transaction.link(2)?])).unwrap();
    assert_eq!(first.unwrap().hash, fixture.store.verify().unwrap().head);
    assert!(second.is_none());
}
