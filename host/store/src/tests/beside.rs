//! What is beside the ledger: asides, postings, changes and leases.

use super::*;

on_every_backend![
    asides_go_with_their_record_and_with_its_text,
    changes_and_postings_follow_the_records,
    a_lease_has_one_holder_at_a_time,
];

impl Fixture {
    pub(super) fn put_asides(&self, space: &str, values: &[(&str, &[u8])]) {
        let epoch = self.store.snapshot().unwrap().records().epoch().unwrap();
        assert!(self.store.put_asides(&self.notes, space, epoch, values).unwrap());
    }

    pub(super) fn aside(&self, space: &str, key: &str) -> Option<Vec<u8>> {
        self.store.snapshot().unwrap().records().aside(&self.notes, space, key).unwrap()
    }

    /// The keys whose asides were put since `cursor`, which it moves.
    fn new_asides(&self, space: &str, cursor: &mut u64) -> Vec<String> {
        let (mut snapshot, mut keys) = (self.store.snapshot().unwrap(), Vec::new());
        *cursor =
            snapshot.records().follow_asides(&self.notes, space, *cursor, |key, _| keys.push(key.to_owned())).unwrap();
        keys.sort();
        keys
    }
}

fn asides_go_with_their_record_and_with_its_text(backend: Backend) {
    let (fixture, mut cursor) = (Fixture::on(backend), 0);
    ["a", "b", "c"].iter().for_each(|key| fixture.put(key, json!({"text": "words"})));
    fixture.put_asides("v1", &[("a", b"0"), ("a", b"\0\xff"), ("b", b"2"), ("c", b"3"), ("absent", b"4")]);
    fixture.put_asides("v2", &[("c", b"5")]);
    assert_eq!(fixture.new_asides("v1", &mut cursor), ["a", "b", "c"]);
    assert_eq!((fixture.aside("v1", "a").unwrap(), fixture.store.head().unwrap().seq), (b"\0\xff".into(), 3));
    fixture.put_asides("v1", &[("b", b"6")]);
    assert_eq!(fixture.new_asides("v1", &mut cursor), ["b"]);
    assert_eq!(fixture.new_asides("v1", &mut cursor), [""; 0]);

    let epoch = fixture.store.snapshot().unwrap().records().epoch().unwrap();
    fixture.change(|transaction| transaction.delete(&fixture.notes, "a").map(drop));
    fixture.erase(&["b"]).unwrap();
    assert!(!fixture.store.put_asides(&fixture.notes, "v1", epoch, &[("b", b"stale")]).unwrap());
    assert_eq!(fixture.new_asides("v1", &mut 0), ["c"]);
    fixture.store.drop_asides(&fixture.notes, "v", "v2").unwrap();
    assert_eq!([fixture.aside("v1", "c"), fixture.aside("v2", "c")], [None, Some(b"5".into())]);
}

fn changes_and_postings_follow_the_records(backend: Backend) {
    let fixture = Fixture::on(backend);
    let follow = |cursor| {
        let mut seen = std::collections::BTreeMap::new();
        let visit = |key: &str, current: Option<Current>| {
            seen.insert(key.to_owned(), current.map(|current| current.origin));
        };
        let cursor = fixture.store.snapshot().unwrap().records().follow(&fixture.notes, cursor, visit).unwrap();
        (Vec::from_iter(seen), cursor)
    };
    ["a", "b", "c"].iter().for_each(|key| fixture.put(key, json!({"text": "tick tock"})));
    let (first, cursor) = follow(0);
    let [a, c] = [0, 2].map(|index| first[index].1.unwrap());
    fixture.store.index_text().unwrap();

    fixture.put("a", json!({"text": "tick, ticks"}));
    fixture.change(|transaction| transaction.delete(&fixture.notes, "b").map(drop));
    let (changed, cursor) = follow(cursor);
    assert_eq!(changed, [("a".into(), Some(a)), ("b".into(), None)]);
    assert_eq!(follow(cursor), (Vec::new(), cursor));
    let postings = |term| fixture.store.snapshot().unwrap().records().postings(&fixture.notes, term).unwrap();
    assert_eq!([postings("tick"), postings("tock"), postings("")], [vec![(a, 2), (c, 1)], vec![(c, 1)], vec![]]);
}

fn a_lease_has_one_holder_at_a_time(backend: Backend) {
    let fixture = Fixture::on(backend);
    let (other, held) = (fixture.open_again(), fixture.store.try_lease("job").unwrap().unwrap());
    assert!(held.is_held());
    assert!(fixture.store.try_lease("job").unwrap().is_none() && other.try_lease("job").unwrap().is_none());
    assert!(other.try_lease("another").unwrap().is_some());
    drop(held);
    assert!(other.try_lease("job").unwrap().is_some());
}
