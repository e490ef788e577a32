//! Recording runs and replaying them.

mod changed_code;
mod erasure;
mod keeping;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions, guest_manifest};
use crate::http_server::Server;

const THINK: &str = "await tb.thought.forward({ content: 'A thought' });";

/// Runs a script that has to leave a recording, and gives its id.
#[track_caller]
fn record(witmoot: &Witmoot, code: &str) -> String {
    id_of(&witmoot.reply(code))
}

#[track_caller]
fn id_of(reply: &Value) -> String {
    reply["runId"].as_str().unwrap_or_else(|| panic!("no runId in {reply}")).to_owned()
}

/// The report of a run's one script. The exit status must agree with it.
#[track_caller]
fn replay(witmoot: &Witmoot, args: &[&str]) -> Value {
    let ran = witmoot.run(&[&["replay", "--json"], args].concat());
    let [report]: [Value; 1] = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("no report: {ran:?}"));
    assert_eq!(ran.succeeded, report["verdict"] == "identical", "{report}");
    report
}

/// The replay has to end as the run did.
#[track_caller]
fn assert_repeats(witmoot: &Witmoot, reply: &Value) -> Value {
    let report = replay(witmoot, &[&id_of(reply)]);
    assert_eq!(report["verdict"], "identical", "{report}");
    match report["ending"]["json"].as_str() {
        Some(json) => assert_eq!(serde_json::from_str::<Value>(json).unwrap(), reply["result"]),
        None => assert_eq!(report["ending"]["message"], reply["error"]),
    }
    report
}

fn states(witmoot: &Witmoot) -> Vec<String> {
    let runs: Vec<Value> = serde_json::from_value(witmoot.json(&["runs", "--json", "-n", "1000"])).unwrap();
    runs.iter().map(|run| run["state"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_run_repeats_after_its_plugin_is_upgraded_and_its_server_is_gone() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 5\r\nconnection: close\r\n\r\nsunny").unwrap();
    });
    let witmoot = Witmoot::new().with_guest("probe", "");
    witmoot.ok(&["plugin", "grant", "web", "--network", &url]);
    let greet = "tb.probe.read({ actions: [{ tag: 'setting', val: 'greeting' }] })";
    let reply = witmoot.reply(&format!(
        "const began = performance.now(), key = crypto.randomUUID();
         const [greeting] = await {greet};
         const {{ text }} = await tb.web.fetch({{ url: `{url}/?at=${{Date.now()}}` }});
         await new Promise((wake) => setTimeout(wake, 20));
         const saved = await tb.probe.notes.save({{ key, text: `${{greeting}}, ${{text}}, ${{Math.random()}}` }});
         console.log(new Date().toISOString(), crypto.getRandomValues(new Uint32Array(2)).join());
         return {{ greeting, text, saved, dice: Math.random(), took: performance.now() - began }};"
    ));
    assert_eq!([&reply["result"]["greeting"], &reply["result"]["text"]], ["hello", "sunny"], "{reply}");
    let (id, entries) = (id_of(&reply), witmoot.timeline());
    assert_eq!(entries.iter().map(|entry| &entry["run"]).collect::<Vec<_>>(), [&json!(id); 3]);

    server.join().unwrap();
    let upgraded = guest_manifest("probe").replace("0.2.0", "0.3.0").replace("\"hello\"", "\"goodbye\"");
    witmoot.install("probe", &upgraded, "tests/guests/probe/wit");
    assert_eq!(witmoot.result(&format!("return {greet}")), json!(["goodbye"]));

    assert_eq!(assert_repeats(&witmoot, &reply)["logs"], reply["logs"]);
    assert_mentions(&witmoot.ok(&["replay", &id[..6].to_uppercase()]), &["Identical", &id, "3 calls", "1 log line"]);
    assert_eq!((witmoot.timeline(), states(&witmoot).len()), (entries.clone(), 1));

    let plugins = &witmoot.json(&["runs", "show", &id, "--json"])["recording"]["plugins"];
    let digest = &entries[2]["operations"][0]["component"];
    assert_eq!(plugins[0], json!({"name": "probe", "version": "0.2.0", "digest": digest}));
    let shown = witmoot.ok(&["runs", "show", &id]);
    assert_mentions(&shown, &["crypto.randomUUID()", "call web.fetch", "sunny", "clock 20", "result {"]);
}

#[test]
fn overlapping_calls_and_timers_finish_in_the_recorded_order_and_nothing_is_reached() {
    let (witmoot, server) = (Witmoot::new().with_guest("probe", ""), Server::answering("200 OK", "hi"));
    witmoot.ok(&["plugin", "grant", "web", "--network", &server.url]);
    let reply = witmoot.reply(&format!(
        "const order = [], pause = () => Math.floor(Math.random() * 120);
         const ticks = setInterval(() => order.push('tick'), 7);
         await Promise.all([...Array(8).keys()].flatMap((n) => [
           tb.probe.wait({{ actions: [{{ tag: 'sleep', val: pause() }}] }}).then(() => order.push(`call ${{n}}`)),
           new Promise((wake) => setTimeout(wake, pause())).then(() => order.push(`timer ${{n}}`)),
         ]).concat(tb.web.fetch({{ url: '{}' }}).then(() => order.push('fetch'))));
         clearInterval(ticks);
         let looks = 0;
         for (const end = Date.now() + 30; Date.now() < end; ) looks++;
         return {{ order, looks }};",
        server.url
    ));
    assert!(reply["result"]["order"].as_array().unwrap().len() > 17, "{reply}");
    assert_repeats(&witmoot, &reply);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn batches_failures_and_the_catalog_repeat_after_their_plugin_is_removed() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let script = "
        const saved = await tb.batch(['a', 'b'].map((key) => ({ op: 'probe.notes.save', args: { key, text: 'x' } })));
        const caught = ({ code, message, operation, payload }) => [code, message, operation, payload];
        const failures = await Promise.all([
          tb.probe.values.failInMood({ mood: 'calm' }).catch(caught),
          tb.probe.nothing().catch(caught),
          tb.probe.write({ actions: [{ tag: 'log', val: 'from the plugin' }, { tag: 'panic' }] }).catch(caught),
        ]);
        console.warn(catalog.describe('probe.notes.save').name, catalog.find('save a note')[0].name);
        const seen = { saved, failures, operations: catalog.operations.length };";
    let replies =
        ["return seen", "throw new Error(JSON.stringify(seen))"].map(|end| witmoot.reply(&format!("{script}{end}")));
    assert_eq!(replies[0]["result"]["failures"][1][0], "unknown-operation", "{}", replies[0]);

    witmoot.ok(&["plugin", "remove", "probe"]);
    for reply in &replies {
        let report = assert_repeats(&witmoot, reply);
        assert_eq!([&report["calls"], &report["lines"]], [5, 1]);
    }
    assert_mentions(&witmoot.ok(&["runs", "show", &id_of(&replies[0])]), &["[probe] from the plugin", "batch probe"]);
}

#[test]
fn a_run_that_a_limit_stopped_repeats_up_to_there() {
    for (limit, value, rest, said) in [
        ("TIME", "3s", "for (;;);", "timed out"),
        ("CALLS", "5", "for (;;) await tb.thought.session.list();", "more than 5 calls"),
        ("LOGS", "1 KiB", "for (;;) console.log(Math.random());", "logged more than"),
        ("MEMORY", "32 MiB", "for (const all = []; ; ) all.push(new Array(1e5).fill(1));", "memory"),
    ] {
        let witmoot = Witmoot::new().with(&format!("WITMOOT_LIMIT_{limit}"), value);
        let reply = witmoot.reply(&format!("{THINK} {rest}"));
        assert_mentions(reply["error"].as_str().unwrap(), &[said]);
        let witmoot = witmoot.with(&format!("WITMOOT_LIMIT_{limit}"), "");
        assert_eq!(assert_repeats(&witmoot, &reply)["ending"]["type"], "stopped");
    }
}

#[test]
fn a_compiled_script_repeats_from_the_cache_or_its_file() {
    let witmoot = Witmoot::new();
    witmoot.write("script.js", format!("{THINK} return [Date.now(), Math.random(), crypto.randomUUID()];"));
    witmoot.ok(&["script", "build", "script.js", "-o", "script.wasm"]);
    let reply = witmoot.json(&["exec", "script.wasm", "--timeout", "5m"]);
    assert_repeats(&witmoot, &reply);
    let (id, digest) = (id_of(&reply), witmoot_catalog::digest(&std::fs::read(witmoot.path("script.wasm")).unwrap()));
    assert_eq!(replay(&witmoot, &[&id, "--code", "script.wasm"])["verdict"], "identical");

    let empty_cache = witmoot.path("cache");
    let witmoot = witmoot.with("WITMOOT_CACHE_DIR", empty_cache.to_str().unwrap());
    assert_mentions(&witmoot.refused(&["replay", &id]), &[&digest, "--code"]);
}

#[test]
fn each_script_that_a_plugin_starts_has_a_recording_of_its_own() {
    let witmoot = Witmoot::new();
    let notebook = witmoot.result(
        "const { id: notebookId } = await tb.notebook.document.create({ title: 'Dice' });
         const add = (filename, content) => tb.notebook.cell.add({ notebookId, kind: 'code', filename, content });
         await add('dice.js', 'export const roll = () => `Rolled ${Math.random()}`;');
         await add('play.js', 'import { roll } from \"./dice.js\"; await tb.thought.forward({ content: roll() });');
         return notebookId;",
    );
    let request = json!({"notebookId": notebook, "cellId": "play.js"}).to_string();
    let id =
        record(&witmoot, &format!("await tb.notebook.cell.run({request}); await tb.notebook.cell.run({request});"));
    let reports: Vec<Value> = serde_json::from_value(witmoot.json(&["replay", &id, "--json"])).unwrap();
    let replayed: Vec<_> = reports.iter().map(|report| json!([report["id"], report["calls"]])).collect();
    assert_eq!(replayed, [json!([id, 2]), json!([format!("{id}.1"), 1]), json!([format!("{id}.2"), 1])]);
    assert_mentions(&witmoot.refused(&["replay", &format!("{id}.3")]), &["no recording", "inside that run number 2"]);

    // A single call has no script of its own, and the cell's stands for it.
    witmoot.ok(&["call", "notebook.cell.run", &request]);
    let id = witmoot.timeline().pop().unwrap()["run"].as_str().unwrap().to_owned();
    let code = witmoot.ok(&["runs", "show", &id, "--code"]);
    witmoot.write("cell.js", code.replace("roll() }", "roll() + '!' }"));
    let report = replay(&witmoot, &[&id, "--code", "cell.js"]);
    assert_mentions(report["difference"]["replayed"]["arguments"].as_str().unwrap(), &["Rolled 0.", "!"]);
}

#[test]
fn reads_and_single_calls_leave_no_recording() {
    let witmoot = Witmoot::new();
    assert_mentions(&witmoot.ok(&["runs"]), &["no recordings"]);
    assert!(!witmoot.store().exists());
    witmoot.ok(&["call", "thought.forward", r#"{"content": "Alone"}"#]);
    assert_eq!(witmoot.reply("return tb.thought.session.list()").get("runId"), None);
    assert_eq!(states(&witmoot), [""; 0]);
    let id = witmoot.timeline()[0]["run"].as_str().unwrap().to_owned();
    assert_mentions(&witmoot.refused(&["replay", &id]), &["no recording", "single calls", "7 days"]);
    for bad in ["", "zz", "../1", "0123456789abcdef0"] {
        assert_mentions(&witmoot.refused(&["replay", bad]), &["is no run's id"]);
    }
}
