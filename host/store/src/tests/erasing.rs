//! Erasing whole records.

use super::*;

on_every_backend![
    every_version_goes_from_every_file_and_index,
    the_rest_of_an_entry_stays_and_can_still_be_redacted,
    an_erasure_does_not_vouch_for_an_edit,
    what_an_erasure_left_cannot_be_edited,
    one_call_erases_tens_of_thousands,
];

impl Fixture {
    pub(super) fn erase(&self, keys: &[&str]) -> Result<()> {
        let records: Vec<_> = keys.iter().map(|key| (&self.notes, *key)).collect();
        self.store.erase(&records, Draft::default())
    }

    fn summaries(&self) -> Vec<bool> {
        let entries = self.store.snapshot().unwrap().entries_after(0, 100).unwrap();
        entries.iter().map(|recorded| recorded.summary.is_some()).collect()
    }
}

fn every_version_goes_from_every_file_and_index(backend: Backend) {
    let fixture = Fixture::on(backend);
    fixture.put("live", json!({"owner": "ann", "rank": 1, "text": "xyzzy", "tags": ["plugh"]}));
    fixture.put("other", json!({"owner": "ann", "text": "bystander"}));
    fixture.put("gone", json!({"text": "qwfpgj 芝麻开门", "extra": {"zorkmid": 1}}));
    assert_eq!(fixture.search("qwfpgj"), ["gone"]);
    fixture.put("live", json!({"owner": "ann", "rank": 2, "text": "frobozz", "tags": ["plugh"]}));
    fixture.change(|transaction| transaction.delete(&fixture.notes, "gone").map(drop));
    // An index holds text with each byte raised by one.
    let secrets = ["xyzzy", "plugh", "qmvhi", "qwfpgj", "芝麻", "zorkmid", "frobozz"];
    assert_eq!(secrets.map(|secret| fixture.holds(secret)), [true; 7]);

    fixture.erase(&["live", "gone", "never"]).unwrap();
    assert_eq!(secrets.map(|secret| fixture.holds(secret)), [false; 7]);
    assert_eq!(fixture.body("live").unwrap(), json!({"owner": "ann", "rank": 2, "text": "[redacted]", "tags": []}));
    assert_eq!((fixture.body("gone"), fixture.search("bystander")), (None, vec!["other".to_owned()]));
    assert_eq!(fixture.summaries(), [false, true, false, false, false, true]);
    fixture.assert_verifies();

    fixture.erase(&["live", "gone"]).unwrap();
    fixture.erase(&["never"]).unwrap();
    assert_eq!(fixture.summaries().len(), 6);
}

fn the_rest_of_an_entry_stays_and_can_still_be_redacted(backend: Backend) {
    let fixture = Fixture::on(backend);
    let elsewhere = Collection::new("other/notes".into(), Definition::default());
    fixture.change(|transaction| {
        transaction.put(&fixture.notes, "a", r#"{"text": "the same long text"}"#)?;
        transaction.put(&fixture.notes, "b", r#"{"text": "the same long text"}"#)?;
        transaction.put(&elsewhere, "a", r#"{"text": "the same long text"}"#)
    });
    fixture.erase(&["a"]).unwrap();
    let theirs = fixture.store.snapshot().unwrap().records().get(&elsewhere, "a").unwrap().unwrap();
    assert!(theirs.body.contains("the same long text") && !theirs.redacted);
    assert_eq!(fixture.search("same"), ["b"]);
    fixture.assert_verifies();

    assert_eq!(fixture.store.redact(1, &Author::default(), None).unwrap().unwrap().versions, 2);
    assert!(!fixture.holds("same long"));
    fixture.assert_verifies();
}

fn an_erasure_does_not_vouch_for_an_edit(backend: Backend) {
    for edit in [
        "UPDATE versions SET body = replace(body, 'ann', 'eve')",
        "UPDATE versions SET body = replace(body, 'ann', 'eve'), salt = x'00'",
        "UPDATE entries SET summary = 'Something else'",
    ] {
        let fixture = Fixture::on(backend);
        fixture.put("a", json!({"owner": "ann", "text": "words"}));
        fixture.tamper(edit);
        assert!(fixture.erase(&["a"]).unwrap_err().to_string().contains("tampered"), "{edit}");
        assert_eq!(fixture.body("a").unwrap()["text"], "words");
    }
}

fn what_an_erasure_left_cannot_be_edited(backend: Backend) {
    let fixture = Fixture::on(backend);
    fixture.put("a", json!({"owner": "ann", "text": "words"}));
    fixture.erase(&["a"]).unwrap();
    fixture.tamper("UPDATE versions SET body = replace(body, 'ann', 'eve')");
    assert_eq!(fixture.store.verify().unwrap().problems[0], "record 1 of entry 1 has been edited");
}

fn one_call_erases_tens_of_thousands(backend: Backend) {
    let fixture = Fixture::on(backend);
    let keys: Vec<String> = (0..20_000).map(|number| format!("k{number}")).collect();
    fixture
        .change(|transaction| keys.iter().try_for_each(|key| transaction.put(&fixture.notes, key, r#"{"n":"xyzzy"}"#)));
    fixture.erase(&keys.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
    assert!(!fixture.holds("xyzzy"));
    fixture.assert_verifies();
    assert!(fixture.erase(&vec!["k"; 1_000_001]).unwrap_err().to_string().contains("at most 1000000 records"));
}
