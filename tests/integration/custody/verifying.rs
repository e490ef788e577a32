use rusqlite::Connection;
use serde_json::{Value, json};

use super::{Custody, READ, WAIT, WRITE};
use crate::harness::assert_mentions;

impl Custody {
    fn note(&self, count: u32) {
        self.via(WAIT).run(&format!("for (let n = 0; n < {count}; n++) collection('notes').put(`k${{n}}`, {{ n }})"));
    }

    fn verdict(&self, whole: bool) -> Value {
        self.via(READ).with(&["--role", "reader"]).run(&format!("return ledger.verify({whole})"))
    }

    fn tamper(&self, edit: &str) {
        Connection::open(self.0.store().join("store.db")).unwrap().execute_batch(edit).unwrap();
    }
}

fn intact(checked_from: u64, entries: u64) -> Value {
    json!({"ok": true, "entries": entries, "checkedFrom": checked_from, "brokenAt": null, "problems": []})
}

#[test]
fn an_entry_is_what_the_timeline_shows() {
    let custody = Custody::new();
    custody.note(2);
    let shown = &custody.0.timeline()[1];
    let link = json!({"number": 2, "hash": shown["hash"], "prev": shown["prev"], "time": shown["time"]});
    for operation in [READ, WRITE, WAIT] {
        let links = custody.via(operation).run("return [0, 2, 2, 3, 2n ** 64n - 1n].map((n) => ledger.entry(n))");
        assert_eq!(links, json!([null, link, link, null, null]));
    }
}

#[test]
fn a_quick_verification_starts_where_the_last_one_passed() {
    let custody = Custody::new();
    custody.note(3);
    assert_eq!([custody.verdict(false), custody.verdict(false)], [intact(1, 3), intact(4, 3)]);
    custody.note(2);
    assert_eq!([custody.verdict(false), custody.verdict(true)], [intact(4, 5), intact(1, 5)]);

    custody.tamper("UPDATE versions SET body = '{}' WHERE id = 2 << 20");
    assert_eq!(custody.verdict(false), intact(6, 5));
    let problems = ["record 1 of entry 2 has been edited"];
    let broken = json!({"ok": false, "entries": 5, "checkedFrom": 1, "brokenAt": 2, "problems": problems});
    assert_eq!([custody.verdict(true), custody.verdict(false)], [broken.clone(), broken]);
}

#[test]
fn a_quick_verification_exposes_a_cut_tail_and_a_lost_or_replaced_store() {
    let custody = Custody::new();
    custody.note(3);
    assert_eq!(custody.verdict(false), intact(1, 3));
    custody.note(1);
    custody.tamper("DELETE FROM entries WHERE seq = 4; DELETE FROM versions WHERE id >> 20 = 4; UPDATE records SET version = origin");
    assert_mentions(&custody.verdict(false).to_string(), &["\"ok\":false", "\"brokenAt\":4", "cut short"]);

    let custody = Custody::new();
    custody.note(1);
    assert_eq!(custody.verdict(false), intact(1, 1));
    std::fs::remove_dir_all(custody.0.store()).unwrap();
    assert_mentions(&custody.verdict(false).to_string(), &["\"ok\":false", "the store is gone"]);
    custody.note(2);
    assert_mentions(&custody.verdict(false).to_string(), &["\"ok\":false", "has taken the place"]);
}

#[test]
fn the_ledger_is_not_verified_inside_a_write() {
    let custody = Custody::new();
    assert_mentions(&custody.via(WRITE).refusal("ledger.verify(false)"), &["denied", "inside a write"]);
    let nested =
        "return catalog.call('kit.infallible', { code: 'try { ledger.verify(true) } catch (e) { return e.code }' })";
    assert_eq!(custody.via(WRITE).run(nested), "denied");
    assert_eq!(custody.via(WAIT).run("collection('notes').put('a', {}); return ledger.verify(true)"), intact(1, 1));
}

#[test]
fn verifying_stops_the_clock_but_not_for_ever() {
    let custody = Custody::new();
    custody.via(WRITE).run("for (let n = 0; n < 300; n++) collection('notes').put(`k${n}`, { text: `word ${n}` })");
    let hurried = custody.via(READ).with(&["--timeout", "1s"]);
    let outlasting = "for (const end = Date.now() + 1100; Date.now() < end; ) ledger.verify(true); return true";
    assert_eq!(hurried.run(outlasting), true);
    assert_mentions(&hurried.attempt("for (;;) ledger.verify(true)").stderr, &["timed out after 1s"]);
}

#[test]
fn reading_makes_no_store() {
    let custody = Custody::new();
    let look = "const own = collection('notes');
        return [own.get('a'), own.count(), own.search('x'), ledger.lastNumber(), ledger.entry(1), ledger.verify(true)]";
    for operation in [READ, WAIT] {
        assert_eq!(custody.via(operation).run(look), json!([null, 0, [], 0, null, intact(1, 0)]));
    }
    assert_eq!(
        custody.via(WAIT).run("erase([{ collection: 'notes', key: 'a' }]); return ledger.wait(0, 30)"),
        json!(null)
    );
    assert!(!custody.0.store().exists());
}
