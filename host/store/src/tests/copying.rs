//! Backups, copies, and that all back ends give the same answers.

use super::*;

on_every_backend![
    a_copy_has_the_same_entries_and_ranks_alike,
    a_restore_brings_back_a_backup_under_an_open_store,
    a_page_of_large_records_ends_early_and_goes_on,
];

impl Fixture {
    /// More rows than a server is asked for at once, with a redaction, a deletion and text that has no terms.
    fn with_history(self) -> Self {
        self.put("secret", json!({"owner": "ann", "text": "swordfish"}));
        self.change(|transaction| {
            (0..2_100).try_for_each(|n: usize| {
                let words = ["rare ".repeat(n % 97 / 94 * (n % 4)), "common ".repeat(1 + n % 3), "pad ".repeat(n % 5)];
                transaction.put(
                    &self.notes,
                    &format!("k\0{n}"),
                    &json!({"text": words.concat(), "tags": [n % 7]}).to_string(),
                )
            })
        });
        self.put("marks", json!({"text": "?!"}));
        self.change(|transaction| transaction.delete(&self.notes, "k\x001").map(drop));
        self.store.redact(1, &Author::default(), None).unwrap();
        self.store.index_text().unwrap();
        self
    }

    fn entries(&self) -> serde_json::Value {
        json!(self.store.snapshot().unwrap().entries_after(0, 100).unwrap())
    }

    fn ranked(&self, text: &str, matching: Matching) -> Vec<(String, String)> {
        let search = Search { text, matching, offset: 3, limit: 200 };
        let hits = self.store.snapshot().unwrap().records().search(&self.notes, &search).unwrap();
        hits.into_iter().map(|hit| (hit.row.key, format!("{:.9e}", hit.score))).collect()
    }

    fn copy_into(&self, other: &Self) -> Result<Report> {
        self.store.copy_to(&other.location, &witness(&other.dir), || Ok(()))
    }
}

fn a_copy_has_the_same_entries_and_ranks_alike(backend: Backend) {
    let (original, there, back) =
        (Fixture::on(Backend::Sqlite).with_history(), Fixture::on(backend), Fixture::on(Backend::Sqlite));
    original.put_asides("v", &[("marks", b"1")]);
    assert_eq!(original.copy_into(&there).unwrap().head, original.store.head().unwrap().hash);
    assert_eq!(there.copy_into(&back).unwrap().redactions, 1);
    for copy in [&there, &back] {
        assert_eq!((copy.entries(), copy.aside("v", "marks")), (original.entries(), Some(b"1".into())));
        for (text, matching) in [("rare common", Matching::Any), ("rare pad", Matching::All), ("common", Matching::All)]
        {
            let expected = original.ranked(text, matching);
            assert!(expected.len() > 20);
            assert_eq!(copy.ranked(text, matching), expected, "{text}");
        }
    }

    assert!(back.copy_into(&there).unwrap_err().to_string().contains("is not overwritten"));
    there.put("later", json!({"text": "more"}));
    there.assert_verifies();
    there.tamper("UPDATE entries SET summary = 'Edited' WHERE seq = 2");
    let untouched = Fixture::on(backend);
    assert!(there.copy_into(&untouched).unwrap_err().to_string().contains("does not verify"));
    assert_eq!(untouched.store.head().unwrap().seq, 0);
}

fn a_restore_brings_back_a_backup_under_an_open_store(backend: Backend) {
    let fixture = Fixture::on(backend);
    let (file, attic) = (fixture.dir.path().join("backup"), fixture.dir.path().join("attic"));
    fixture.put("a", json!({"text": "before"}));
    assert_eq!(fixture.store.back_up(&file).unwrap(), 1);
    fixture.put("a", json!({"text": "after"}));
    fixture.put("b", json!({"text": "after"}));

    let restored =
        Store::restore(&fixture.location, &witness(&fixture.dir), &file, &attic, &Author::default()).unwrap();
    assert!(restored.replaced.unwrap().is_file());
    assert_eq!((fixture.search("before"), fixture.body("b")), (vec!["a".to_owned()], None));
    fixture.put("a", json!({"text": "anew"}));
    assert_eq!(fixture.store.head().unwrap().seq, 3);
    fixture.assert_verifies();
}

fn a_page_of_large_records_ends_early_and_goes_on(backend: Backend) {
    let fixture = Fixture::on(backend);
    ["a", "b", "c", "d"].iter().for_each(|key| fixture.put(key, json!({"text": "big", "blob": "x".repeat(9 << 20)})));
    fixture.store.index_text().unwrap();
    let mut snapshot = fixture.store.snapshot().unwrap();
    let mut page = |after| {
        let paging = Paging { limit: 10, after, ..Paging::default() };
        snapshot.records().query(&fixture.notes, &Range::default(), &paging).unwrap()
    };
    let first = page(None);
    let second = page(first.next);
    assert_eq!((first.rows.len(), second.rows.len(), &*second.rows[0].key, second.next), (2, 2, "c", None));
    assert!(found(snapshot.records(), &fixture.notes, "big").unwrap_err().to_string().contains("ask for 3"));
    fixture.assert_verifies();
}
