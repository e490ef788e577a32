//! Which records are embedded, and when. The endpoint sees each text that is.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::json;

use super::{configure, counting_letters, eventually, inputs, script, times_sent, with_endpoint};
use crate::distribution::server::{Request, Stream, hang, reply};
use crate::harness::Witmoot;
use crate::trust::server::Server;

/// How many vectors the store holds, and of how many models.
fn stored(witmoot: &Witmoot) -> (u32, u32) {
    let database = rusqlite::Connection::open(witmoot.store().join("store.db")).unwrap();
    let sql = "SELECT count(*), count(DISTINCT space) FROM asides WHERE space LIKE 'vectors/%'";
    database.query_row(sql, [], |row| row.try_into()).unwrap()
}

#[test]
fn a_text_is_embedded_once_and_only_when_it_is_needed() {
    let (witmoot, endpoint) = with_endpoint(counting_letters);
    witmoot.result(&script("await put([['a', 'aaa', 'x'], ['b', 'bbb', 'x'], ['c', 'ccc', 'y']])"));
    let (entries, ask) = (witmoot.timeline().len(), script("return keys(meaning('aab', [['x']]))"));
    assert_eq!(witmoot.result(&ask), json!(["a", "b"]));
    assert_eq!(witmoot.timeline().len(), entries);
    witmoot.result(&script("await put([['a', 'aaa', 'x', 'new'], ['b', 'aaab', 'x']])"));
    assert_eq!(witmoot.result(&ask), json!(["b", "a"]));
    assert_eq!(["aaa", "bbb", "aaab", "ccc"].map(|text| times_sent(&endpoint, text)), [1, 1, 1, 0]);

    assert_eq!(stored(&witmoot), (2, 1));
    witmoot.ok(&["call", "ranker.erase", r#"{"key": "b"}"#]);
    assert_eq!((stored(&witmoot), witmoot.result(&ask)), ((1, 1), json!(["a"])));
    witmoot.ok(&["verify"]);
}

#[test]
fn servers_catch_up_by_themselves_and_share_the_work() {
    let (witmoot, endpoint) = with_endpoint(counting_letters);
    let put = |from| {
        script(&format!(
            "await put(Array.from({{ length: 100 }}, (_, n) => [`${{n + {from}}}`, `note ${{n + {from}}}`]))"
        ))
    };
    witmoot.result(&put(0));
    let _servers = [Server::start(&witmoot), Server::start(&witmoot)];
    eventually(|| stored(&witmoot) == (100, 1));
    witmoot.result(&put(100));
    eventually(|| stored(&witmoot) == (200, 1));
    assert_eq!(endpoint.requests().iter().flat_map(inputs).count(), 200);
}

#[test]
fn a_new_model_embeds_everything_again_and_the_old_vectors_go() {
    let (witmoot, endpoint) = with_endpoint(counting_letters);
    witmoot.result(&script("await put([['a', 'aaa', 'x'], ['b', 'bbb', 'y']]); await meaning('a')"));
    configure(&witmoot, &endpoint, "model = 'newer'\ndocument-prefix = 'z '\nquery-prefix = 'q '");
    let ranking = witmoot.result(&script("return meaning('a', [['x']])"));
    assert_eq!((&ranking["model"], stored(&witmoot)), (&json!("newer"), (3, 2)));
    assert!((ranking["hits"][0]["score"].as_f64().unwrap() - 3.0 / 20_f64.sqrt()).abs() < 0.01, "{ranking}");
    let _server = Server::start(&witmoot);
    eventually(|| stored(&witmoot) == (2, 1));
    assert_eq!(["z aaa", "z bbb"].map(|text| times_sent(&endpoint, text)), [1, 1]);
}

#[test]
fn one_bad_text_holds_up_no_other() {
    let (witmoot, _endpoint) = with_endpoint(counting_letters);
    let found = witmoot.result(&script(
        "await put([['a', 'aaa'], ['bad', 'poison'], ['b', 'abb'], ['no letters', '123'], ['c', 'ccc']]);
         const ranking = await meaning('a');
         await put([['bad', 'aab']]);
         return [await keys(ranking), ranking.pending, await keys(words(['123'])), await keys(meaning('a'))]",
    ));
    assert_eq!(found, json!([["a", "b", "c"], 2, ["no letters"], ["a", "bad", "b", "c"]]));
}

#[test]
fn an_outage_loses_nothing() {
    let is_down = Arc::new(AtomicBool::new(false));
    let is_refusing = is_down.clone();
    let (witmoot, _endpoint) =
        with_endpoint(move |request: &Request, stream: &mut dyn Stream| match is_refusing.load(SeqCst) {
            true => reply(stream, 500, &[], b""),
            false => counting_letters(request, stream),
        });
    let mut server = Server::start(&witmoot);
    server.run(&script("await put([['a', 'aaa']]); await meaning('a')"));
    is_down.store(true, SeqCst);
    let during = server.run(&script(
        "await put([['b', 'abb']]);
         const known = await meaning('a');
         return [await keys(known), known.pending, await meaning('new').catch((error) => error.code)]",
    ));
    assert_eq!(during, json!([["a"], 1, "model-failed"]));
    is_down.store(false, SeqCst);
    eventually(|| stored(&witmoot) == (2, 1));
    assert_eq!(server.run(&script("return keys(meaning('b'))")), json!(["b", "a"]));
}

#[test]
fn a_search_waits_only_half_of_its_time() {
    let (witmoot, _endpoint) =
        with_endpoint(|request: &Request, stream: &mut dyn Stream| match inputs(request) == ["slow"] {
            true => hang(stream),
            false => counting_letters(request, stream),
        });
    witmoot.result(&script("await put([['a', 'aaa']]); await meaning('a'); await put([['b', 'slow']])"));
    let ranking = &witmoot.json(&["exec", "--timeout", "6s", "-e", &script("return meaning('a')")])["result"];
    assert_eq!((&ranking["hits"][0]["key"], &ranking["pending"]), (&json!("a"), &json!(1)));
}
