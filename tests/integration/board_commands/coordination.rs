//! Tasks, mail, risks, claims on files, sessions and the timeline.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::{Demo, column, succeed};
use crate::harness::assert_mentions;

#[test]
fn eight_writers_lose_nothing_on_a_new_board() {
    let demo = &Demo::new();
    let write = |writer: usize| {
        let note = |number| demo.ok(&["--as", &format!("agent-{writer}"), "note", &format!("{writer}/{number}")]);
        (0..10).map(note).collect::<Vec<_>>()
    };
    let replies: Vec<String> = std::thread::scope(|scope| {
        let writers: Vec<_> = (0..8).map(|writer| scope.spawn(move || write(writer))).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });

    let timeline = demo.json(&["timeline", "--limit", "1000"]);
    assert_eq!(column(&timeline, "seq"), json!((1..=80).collect::<Vec<_>>()));
    let events = timeline.as_array().unwrap();
    let reply_to = |event: &Value| format!("#{} note by {}\n", event["seq"], event["actor"].as_str().unwrap());
    assert_eq!(events.iter().map(reply_to).collect::<BTreeSet<_>>(), BTreeSet::from_iter(replies));
    assert_eq!(events.iter().map(|event| event["summary"].as_str()).collect::<BTreeSet<_>>().len(), 80);
    assert_mentions(&demo.ok(&["verify"]), &["intact, with 80 events"]);
}

#[test]
fn mail_leaves_the_inbox_once_it_is_read_or_accepted() {
    let demo = Demo::new();
    demo.ok(&["message", "bo", "first"]);
    demo.ok(&["message", "all", "second"]);
    demo.ok(&["handoff", "bo", "over to you", "--question", "why?", "how?", "--file", "a.ts", "--file", "b.ts"]);
    let inbox = demo.json(&["--as", "bo", "inbox"]);
    assert_eq!(column(&inbox["messages"], "body"), json!(["second", "first"]));
    assert_eq!(inbox["handoffs"][0]["openQuestions"], json!(["why?", "how?"]));
    assert_eq!(inbox["handoffs"][0]["relatedFiles"], json!(["a.ts", "b.ts"]));

    let (message, handoff) =
        (inbox["messages"][1]["id"].as_str().unwrap(), inbox["handoffs"][0]["id"].as_str().unwrap());
    assert_mentions(&demo.ok(&["--as", "bo", "inbox"]), &[message, handoff]);
    assert_eq!(demo.ok(&["--as", "bo", "mark-read", message]), "Marked 1 message as read.\n");
    assert_eq!(column(&demo.json(&["--as", "bo", "status"])["unreadMessages"], "body"), json!(["second"]));
    assert_eq!(demo.ok(&["--as", "bo", "mark-read"]), "Marked 1 message as read.\n");
    demo.ok(&["--as", "bo", "accept", handoff]);

    assert_eq!(demo.ok(&["--as", "bo", "inbox"]), "Your inbox is empty.\n");
    assert_mentions(&demo.ok(&["--as", "bo", "inbox", "--all"]), &["first", "second", "over to you", "accepted"]);
    assert_eq!(column(&demo.json(&["--as", "bo", "handoffs"]), "accepted"), json!([true]));
    assert_eq!(column(&demo.json(&["--as", "cy", "inbox"])["messages"], "body"), json!(["second"]));
}

#[test]
fn a_closed_risk_leaves_the_status() {
    let demo = Demo::new();
    demo.ok(&["risk", "Slow", "--severity", "LOW"]);
    demo.ok(&["risk", "Leaky"]);
    let risks = demo.json(&["risks"]);
    assert_eq!(column(&risks, "severity"), json!(["medium", "low"]));
    demo.ok(&["close-risk", risks[0]["id"].as_str().unwrap(), "--mitigated"]);
    assert_eq!(column(&demo.json(&["status"])["openRisks"], "title"), json!(["Slow"]));
    assert_eq!(column(&demo.json(&["risks", "--status", "mitigated"]), "title"), json!(["Leaky"]));
}

#[test]
fn claimed_files_warn_others_until_they_are_released() {
    let demo = Demo::new();
    demo.ok(&["--as", "al", "claim-files", "src/**", "--ttl", "600", "--reason", "renaming"]);
    assert_mentions(&demo.run(&["--as", "bo", "file", "src/auth.ts"]).stderr, &["warning:", "src/**", "al"]);
    assert_mentions(&demo.run(&["--as", "bo", "claim-files", "src/*.ts"]).stderr, &["warning:", "src/**"]);
    assert_eq!(column(&demo.json(&["file-claims", "src/a.md"]), "agent"), json!(["al"]));

    demo.ok(&["--as", "al", "renew-files", "--ttl", "7200"]);
    assert_eq!(column(&demo.json(&["file-claims"]), "ttlSeconds"), json!([7200, 3600]));
    assert_eq!(demo.ok(&["--as", "al", "release-files"]), "Released src/**\n");
    assert_eq!(demo.run(&["--as", "bo", "file", "src/auth.ts"]).stderr, "");
}

#[test]
fn project_is_the_tasks_after_task_add_and_the_stores_before() {
    let demo = Demo::new();
    demo.ok(&["task", "add", "here", "--project=api"]);
    demo.ok(&["--project", "shop", "task", "add", "there", "--project", "web"]);
    demo.ok(&["--project", "shop", "task", "add", "add"]);
    let projects = |cards: Value| column(&column(&cards, "task"), "project");
    assert_eq!(projects(demo.json(&["tasks"])), json!(["api"]));
    assert_eq!(projects(demo.json(&["tasks", "--project", "shop"])), json!(["web", null]));
}

#[test]
fn progress_is_kept_within_its_range() {
    let demo = Demo::new();
    demo.ok(&["task", "add", "parser"]);
    assert_eq!(demo.ok(&["progress", "#1", "-5"]), "#1 parser [open, 0%]\n");
    assert_eq!(demo.ok(&["progress", "parser", "250"]), "#1 parser [done, 100%]\n");
    assert_eq!(demo.json(&["tasks", "--status", "open"]), json!([]));
}

#[test]
fn flags_and_variables_say_who_writes_and_in_which_session() {
    let demo = Demo::new();
    let variables =
        [("AGENT", "al"), ("MODEL", "small"), ("AGENT_KIND", "editor"), ("VERSION", "1.2"), ("PROVIDER", "acme")]
            .map(|(name, value)| (format!("OCTOBOARD_{name}"), value));
    let started = succeed(demo.command(&["session", "start", "--model", "large"]).envs(variables.clone())).stdout;
    let first = started.lines().next().unwrap().strip_prefix("Session started: ").unwrap();
    let agent = &demo.json(&["status"])["agents"][0];
    let described = ["name", "model", "provider", "kind", "cli", "version"].map(|field| agent[field].clone());
    assert_eq!(described, ["al", "large", "acme", "editor", "editor", "1.2"]);

    let second = demo.json(&["--as", "al", "session", "start"]);
    succeed(demo.command(&["note", "in the first"]).envs(variables.clone()).env("OCTOBOARD_SESSION", first));
    demo.ok(&["--as", "al", "note", "in the second"]);
    demo.ok(&["--as", "al", "session", "heartbeat"]);
    assert_eq!(succeed(demo.command(&["--as", "bo", "note", "outside"]).envs(variables)).stdout, "#5 note by bo\n");

    assert_eq!(column(&demo.json(&["timeline", "--session", first]), "seq"), json!([1, 3]));
    let shown = demo.json(&["session", "show", second["id"].as_str().unwrap()]);
    assert_eq!((&shown["session"]["agentName"], column(&shown["timeline"], "seq")), (&json!("al"), json!([2, 4])));
    assert_eq!(column(&demo.json(&["session", "list"]), "id"), json!([second["id"], first]));
}

#[test]
fn lists_are_whole_beyond_one_page() {
    let demo = Demo::new();
    let fill = "for (let i = 1; i <= 1005; i++) await tb.board.task.define({ key: `task-${i}` })";
    succeed(demo.witmoot.command(&["exec", "--timeout", "10m", "-e", fill]).current_dir(demo.path("")));
    assert_eq!(demo.ok(&["tasks"]).lines().count(), 1005);
    assert_eq!(demo.ok(&["watch", "--once"]).lines().count(), 1005);
    assert_eq!(column(&demo.json(&["timeline", "--limit", "1002"]), "seq"), json!((4..=1005).collect::<Vec<_>>()));
    assert_eq!(demo.ok(&["timeline"]).lines().count(), 30);
}

#[test]
fn watch_prints_what_is_addressed_to_an_agent_from_now_on() {
    for has_history in [false, true] {
        let demo = Demo::new();
        has_history.then(|| demo.ok(&["message", "bo", "too early"]));
        let mut watcher = demo.command(&["watch", "--for", "bo", "--interval", "50", "--json"]).spawn().unwrap();
        let ready = BufReader::new(watcher.stderr.as_mut().unwrap()).lines().next();
        demo.ok(&["note", "for nobody"]);
        demo.ok(&["handoff", "bo", "for bo"]);
        let line = BufReader::new(watcher.stdout.as_mut().unwrap()).lines().next();
        watcher.kill().unwrap();
        watcher.wait().unwrap();

        assert_mentions(&ready.unwrap().unwrap(), &["Watching"]);
        assert_eq!(serde_json::from_str::<Value>(&line.unwrap().unwrap()).unwrap()["kind"], "handoff");
        assert_eq!(demo.ok(&["watch", "--once", "--for", "bo"]).lines().count(), 1 + usize::from(has_history));
    }
}

#[test]
fn nobodys_text_can_steer_the_terminal_or_forge_a_line() {
    let demo = Demo::new();
    let text = "a\u{1b}[2J\u{9b}\u{202e}\rb\nOK: forged 中文";
    demo.ok(&["note", text]);
    demo.ok(&["message", "all", text]);
    demo.ok(&["handoff", "bo", "summary", "--context", text, "--question", text]);
    for command in [&["status"][..], &["timeline"], &["timeline", "--json"], &["inbox"], &["watch", "--once"]] {
        let printed = demo.ok(&[&["--as", "bo"], command].concat());
        assert!(!printed.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']), "{printed:?}");
        assert!(printed.contains("OK: forged 中文") && !printed.contains("\nOK: forged"), "{printed:?}");
    }
    assert_eq!(demo.json(&["timeline"])[0]["summary"], text);
}

#[test]
fn status_says_that_it_checked_from_the_checkpoint() {
    let demo = Demo::new();
    demo.ok(&["note", "one"]);
    assert_mentions(&demo.ok(&["status"]), &["intact, with 1 event", "from the last verified checkpoint"]);
}

#[test]
fn prune_erases_what_is_older() {
    let demo = Demo::new();
    demo.ok(&["message", "bo", "old"]);
    demo.ok(&["file", "a.ts"]);
    demo.ok(&["file", "b.ts"]);
    let pruned = demo.ok(&["prune", "--before", "2999-01-01"]);
    assert_eq!(pruned, "Erased 1 message, 0 evidence records and 2 file changes.\n");
    assert_eq!(demo.ok(&["--as", "bo", "inbox", "--all"]), "Your inbox is empty.\n");
}
