//! What only a store on a server can meet: outages, silent hosts, other hosts, and round trips.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use super::cluster::PASSWORD;
use super::*;

/// Stands between a store and the shared server.
#[derive(Default)]
struct Relay {
    round_trips: AtomicUsize,
    is_silent: AtomicBool,
}

impl Relay {
    fn start(options: &str) -> (Arc<Self>, Fixture) {
        let (relay, listener, server) =
            (Arc::new(Self::default()), TcpListener::bind("127.0.0.1:0").unwrap(), Cluster::shared());
        let url = server.store_url(&format!("s{}", rand::random::<u64>())) + options;
        let url = url.replace(&format!(":{}/", server.port), &format!(":{}/", listener.local_addr().unwrap().port()));
        let shared = relay.clone();
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let (far, is_answered) =
                    (TcpStream::connect(("127.0.0.1", server.port)).unwrap(), Arc::new(AtomicBool::new(true)));
                for (from, to, is_question) in [(&near, &far, true), (&far, &near, false)] {
                    let (relay, is_answered) = (shared.clone(), is_answered.clone());
                    let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    std::thread::spawn(move || relay.carry(from, to, is_question, &is_answered));
                }
            }
        });
        (relay, host_of(&url))
    }

    fn carry(&self, mut from: TcpStream, mut to: TcpStream, is_question: bool, is_answered: &AtomicBool) {
        let mut bytes = vec![0; 1 << 16];
        to.set_nodelay(true).unwrap();
        while let Ok(count @ 1..) = from.read(&mut bytes) {
            if is_answered.swap(!is_question, SeqCst) && is_question {
                self.round_trips.fetch_add(1, SeqCst);
            }
            if !self.is_silent.load(SeqCst) && to.write_all(&bytes[..count]).is_err() {
                break;
            }
        }
        to.shutdown(Shutdown::Both).ok();
    }
}

/// With a home and a pool of its own.
fn host_of(url: &str) -> Fixture {
    Fixture::at(in_database(url), TempDir::new().unwrap())
}

impl Fixture {
    fn another_host(&self) -> Self {
        host_of(&Cluster::shared().store_url(self.schema.as_ref().unwrap()))
    }

    fn try_put(&self, key: &str) -> Result<()> {
        self.store.transact(|transaction| {
            transaction.put(&self.notes, key, "{}").and_then(|()| transaction.finish(Draft::default()))
        })
    }
}

#[test]
fn a_write_takes_two_round_trips_and_one_more_for_a_record_that_it_does_not_know() {
    let (relay, fixture) = Relay::start("&pgbouncer=false");
    // The least of several, as the checkpoint and the text index make theirs now and then.
    let least = |key: &dyn Fn(u32) -> String| {
        let count = |number| {
            let before = relay.round_trips.load(SeqCst);
            fixture.put(&key(number), json!({"owner": "ann", "rank": number, "text": "words"}));
            relay.round_trips.load(SeqCst) - before
        };
        (0..20).map(count).min().unwrap()
    };
    assert_eq!([least(&|_| "same".into()), least(&|number| format!("new {number}"))], [2, 3]);
}

#[test]
fn a_restart_fails_only_the_calls_that_meet_it() {
    let mut cluster = Cluster::start(false);
    let fixture = host_of(&cluster.store_url("witmoot"));
    let fill_pool = || drop([(); 5].map(|()| fixture.store.snapshot().unwrap()));
    fixture.try_put("before").unwrap();
    fill_pool();
    cluster.stop();
    cluster.resume();
    fixture.try_put("unnoticed").unwrap();
    fill_pool();

    cluster.stop();
    let errors = [
        fixture.try_put("lost").err(),
        fixture.store.head().err(),
        fixture.store.verify().err(),
        fixture.location.has_store().err(),
    ];
    for error in errors.map(|error| error.unwrap().to_string()) {
        assert!(error.contains("cannot connect to PostgreSQL at 127.0.0.1") && !error.contains(PASSWORD), "{error}");
    }
    cluster.resume();
    fixture.try_put("after").unwrap();
    assert_eq!(fixture.keys(Range::default(), false), ["after", "before", "unnoticed"]);
    fixture.assert_verifies();
}

#[test]
fn a_server_that_falls_silent_is_given_up_on() {
    let (relay, fixture) = Relay::start("&socket_timeout=4&connect_timeout=4");
    relay.is_silent.store(true, SeqCst);
    assert!(fixture.try_put("lost").unwrap_err().to_string().contains("did not answer within 4 s"));
    relay.is_silent.store(false, SeqCst);
    assert_eq!(fixture.store.head().unwrap().seq, 0);
}

#[test]
fn a_commit_is_in_doubt_only_if_it_may_have_happened() {
    let fixture = Fixture::on(Backend::Postgres);
    let schema = fixture.schema.as_ref().unwrap();
    for (timing, is_in_doubt) in [("IMMEDIATE", false), ("DEFERRED", true)] {
        Cluster::shared().sql(&format!(
            "SET search_path = {schema}; CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql
             AS $$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); RETURN NULL; END $$;
             CREATE CONSTRAINT TRIGGER die AFTER INSERT ON entries DEFERRABLE INITIALLY {timing} FOR EACH ROW EXECUTE FUNCTION die()"
        ));
        let error = fixture.try_put("k").unwrap_err();
        assert_eq!(matches!(error, Error::InDoubt(_)), is_in_doubt, "{error}");
        Cluster::shared().sql(&format!("DROP FUNCTION {schema}.die CASCADE"));
    }
    fixture.try_put("other").unwrap();
    assert_eq!(fixture.keys(Range::default(), false), ["other"]);
    fixture.assert_verifies();
}

#[test]
fn a_silent_host_loses_the_lock_and_its_leases_and_a_slow_one_keeps_them() {
    let ((relay, silent), slow) = (Relay::start("&socket_timeout=8&connect_timeout=4"), Fixture::on(Backend::Postgres));
    let Location::Postgres(database, _) = &silent.location else { unreachable!() };
    let other = host_of(&Cluster::shared().store_url(database.to_string().rsplit('=').next().unwrap()));
    let leases = [&slow, &silent].map(|host| host.store.try_lease("job").unwrap().unwrap());
    let [mut thinking, mut cut_off] = [&slow, &silent].map(|host| {
        let mut transaction = host.store.begin(soon()).unwrap();
        transaction.put(&host.notes, "held", "{}").unwrap();
        transaction
    });
    relay.is_silent.store(true, SeqCst);
    // Its connection stays open, as that of a process that has been suspended does.
    other.try_put("next").unwrap();
    let give_up_at = soon();
    while other.store.try_lease("job").unwrap().is_none() {
        assert!(Instant::now() < give_up_at);
        std::thread::sleep(Duration::from_millis(200));
    }
    assert_eq!(leases.each_ref().map(Lease::is_held), [true, false]);
    relay.is_silent.store(false, SeqCst);
    assert!(cut_off.finish(Draft::default()).and_then(|()| cut_off.receipt().wait()).is_err());
    assert_eq!(other.keys(Range::default(), false), ["next"]);

    assert!(slow.another_host().store.try_lease("job").unwrap().is_none());
    thinking.finish(Draft::default()).unwrap();
    thinking.receipt().wait().unwrap();
}

#[test]
fn snapshots_leave_connections_for_writers_and_the_pool_has_a_bound() {
    let url = Cluster::shared().store_url(&format!("s{}", rand::random::<u64>()));
    drop(host_of(&url));
    let fixture = host_of(&(url + "&connection_limit=4&socket_timeout=4"));
    let snapshot_elsewhere =
        || std::thread::scope(|threads| threads.spawn(|| fixture.store.snapshot()).join().unwrap());
    let mut held =
        vec![snapshot_elsewhere().unwrap(), snapshot_elsewhere().unwrap(), fixture.store.snapshot().unwrap()];
    fixture.try_put("k").unwrap();
    assert!(snapshot_elsewhere().err().unwrap().to_string().contains("raise connection_limit"));
    held.push(fixture.store.snapshot().unwrap());
    drop(held);
    let Location::Postgres(database, _) = &fixture.location else { unreachable!() };
    fixture.store.flush();
    assert!(matches!(database.pool_use(), PoolUse { busy: 0, idle: 4, size: 4 }));
}

#[test]
fn each_host_vouches_for_what_it_has_seen() {
    let first = Fixture::on(Backend::Postgres);
    let (file, attic) = (first.dir.path().join("backup"), first.dir.path().join("attic"));
    first.put("a", json!({}));
    first.store.back_up(&file).unwrap();
    first.put("b", json!({}));
    let second = first.another_host();
    assert_eq!(second.store.verify().unwrap().checkpoint, Some(2));
    second.assert_verifies();

    Store::restore(&first.location, &witness(&first.dir), &file, &attic, &Author::default()).unwrap();
    first.assert_verifies();
    assert!(second.store.verify().unwrap().problems[0].contains("cut short or rewritten"));
    second.store.adopt(&Author::default()).unwrap();
    second.assert_verifies();

    first.location.remove_store(&witness(&first.dir)).unwrap();
    assert!(second.try_put("c").unwrap_err().to_string().contains("has been removed"));
    assert!(second.store.is_gone() && !second.location.has_store().unwrap());
    assert!(!first.holds("test/notes"));
}

#[test]
fn an_edit_to_what_ranking_rests_on_is_noticed() {
    for edit in [
        "UPDATE collections SET terms = 9",
        "UPDATE postings SET length = 9 WHERE term = 'two'",
        "DELETE FROM postings WHERE term = 'two'",
    ] {
        let fixture = Fixture::on(Backend::Postgres);
        fixture.put("a", json!({"text": "two words"}));
        fixture.store.index_text().unwrap();
        fixture.tamper(edit);
        assert!(fixture.store.verify().unwrap().problems[0].contains("--reindex"), "{edit}");
        fixture.store.reindex().unwrap();
        fixture.assert_verifies();
    }
}

#[test]
fn sslmode_means_what_it_does_to_libpq() {
    let (cluster, stranger) = (Cluster::start(true), Cluster::start(true));
    let connect = |query: &str| in_database(&cluster.url(&format!("?connect_timeout=60&{query}"))).has_store();
    let (right, wrong) = (cluster.authority(), stranger.authority());
    for query in ["", "sslmode=require", &format!("sslmode=verify-full&sslrootcert={right}")] {
        assert!(!connect(query).unwrap(), "{query}");
    }
    for query in ["sslmode=verify-ca", "sslrootcert=system", &format!("sslmode=require&sslrootcert={wrong}")] {
        assert!(connect(query).unwrap_err().to_string().contains("sslrootcert=FILE"), "{query}");
    }
    assert!(connect("sslmode=disable").unwrap_err().to_string().contains("no encryption"));
}

#[test]
fn statements_are_prepared_only_where_nothing_stands_in_between() {
    for (fixture, expected) in [(Fixture::on(Backend::Postgres), true), (Relay::start("").1, false)] {
        let Location::Postgres(database, _) = &fixture.location else { unreachable!() };
        let address = database.to_string();
        Cluster::shared().sql(&format!(
            "SET search_path = {}; CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql
             AS $$ BEGIN RAISE 'prepared: %', EXISTS (SELECT FROM pg_prepared_statements)::text; END $$;
             CREATE TRIGGER tell AFTER INSERT ON entries EXECUTE FUNCTION tell()",
            address.rsplit('=').next().unwrap()
        ));
        let told = fixture.try_put("k").unwrap_err().to_string();
        assert!(told.ends_with(&format!("prepared: {expected}")), "{told}");
    }
}

#[test]
fn changing_the_records_of_a_page_takes_no_round_trip_for_each() {
    let (relay, fixture) = Relay::start("&pgbouncer=false");
    let (notes, body) = (&fixture.notes, r#"{"text": "word", "tags": ["all"]}"#);
    fixture.change(|transaction| (0..1_000).try_for_each(|key| transaction.put(notes, &key.to_string(), body)));
    let before = relay.round_trips.load(SeqCst);
    fixture.change(|transaction| {
        let range = Range { index: Some("tag".into()), ..Range::default() };
        let paging = Paging { limit: 1_000, ..Paging::default() };
        let page = transaction.read(|mut records| records.query(notes, &range, &paging))?;
        page.rows.iter().try_for_each(|row| transaction.put(notes, &row.key, r#"{"text": "other"}"#))
    });
    assert!(relay.round_trips.load(SeqCst) - before < 200);
    assert_eq!((fixture.search("word").len(), fixture.search("other").len()), (0, 10));
    fixture.assert_verifies();
}
