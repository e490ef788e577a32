//! A session that was recorded with Octopus Blackboard, played again. The wording is ours, and the outcomes the same.

use serde_json::{Value, json};

use super::{Demo, Ended, copy_old_board, end, fixture};
use crate::harness::assert_mentions;

const FIRST: &str = "30fbe70eaa59";
const SECOND: &str = "4d3643f951ee";
const EVENTS: &str = r#"{"events": [
    {"type": "file", "path": "src/policy.ts", "change": "modified"},
    {"type": "decision", "title": "Deny by default"},
    {"type": "note", "text": "ingested"}
]}"#;

/// What our output must mention, for each command of the transcript in turn.
const OUTCOMES: &[(&str, &[&str])] = &[
    ("claude session start", &["agent: claude", "branch: feature"]),
    ("codex session start", &["agent: codex", "branch: feature"]),
    ("claude task add", &["#1 parser"]),
    ("claude claim", &["claimed by claude"]),
    ("codex claim", &["warning:", "claimed by claude, codex"]),
    ("claude assign", &["#1 parser", "assigned to codex"]),
    ("claude progress", &["#1 parser [in-progress, 40%]"]),
    ("claude file", &["src/auth.ts as added"]),
    ("codex file", &["1 change", "claude", "src/auth.ts as modified"]),
    ("claude note", &["#11 note by claude"]),
    ("claude link", &[FIRST, "claude, with 2 files"]),
    ("claude decision", &["#13"]),
    ("claude evidence", &["7b01e2c3e1d3"]),
    ("claude risk", &["high, task parser"]),
    ("claude message codex", &["#16 message to codex"]),
    ("claude message all", &["#17 message to all"]),
    ("claude redact", &["#17"]),
    ("claude handoff", &["handoff to codex"]),
    ("codex inbox", &["to all: [redacted]", "Try an empty token", "task #1", "Parser is ready", "Keep v1 tokens?"]),
    ("codex link", &[SECOND, "codex, with 2 files"]),
    ("codex attribute", &["4d3643f951ee test.log: human reviewer"]),
    ("codex review", &["30fbe70eaa59 by ai codex: approved"]),
    ("bb check", &["2 violations", "unreviewed 4d3643f951ee", "unreviewed 30fbe70eaa59"]),
    ("bb review HEAD~1", &["30fbe70eaa59 by human reviewer: approved"]),
    ("bb review HEAD", &["4d3643f951ee by human reviewer: changes-requested"]),
    ("bb check", &["1 violation,", "unreviewed 4d3643f951ee"]),
    ("bb review HEAD", &["4d3643f951ee by human reviewer: approved"]),
    ("bb check", &["OK", "2 commits"]),
    ("codex ingest", &["1 file", "1 decision", "1 note"]),
    ("codex claim docs", &["#2 docs [claimed"]),
    ("codex release", &["#2 docs [open"]),
    ("codex task status", &["#2 docs [blocked"]),
    ("codex done", &["#1 parser [done, 40%]"]),
    ("claude prune", &["0 messages, 0 evidence records and 0 file changes"]),
    ("bb trailers", &["Blackboard-Attribution: ai claude claude-opus-4-8 via claude-code\nBlackboard-Session: "]),
    (
        "bb explain",
        &[
            "add auth",
            "src/auth.ts: ai claude on claude-opus-4-8",
            "src/策略 é.md: ai claude on claude-opus-4-8",
            "ai codex: approved",
            "human reviewer: approved",
            "Parse once",
            "blackboard: produced by claude-code (claude-opus-4-8), session ",
        ],
    ),
    ("bb blame", &[FIRST, "Dev", "claude on feature", "[redacted: PII]", "Parse once", "to codex: Parser is ready"]),
    ("bb joint", &["src/auth.ts\n"]),
    (
        "bb report",
        &[
            "100% (2 of 2",
            "Unreviewed: 0 commits",
            "5 (4 AI, 1 human)",
            "2 (2 open)",
            "Open risks: 1",
            "claude (ai): 1 commit, 2 files, 2 attributions",
            "codex (ai): 1 commit, 2 files, 2 attributions",
            "reviewer (human): 1 commit, 1 file, 1 attribution",
        ],
    ),
    ("claude export", &["5 attribution", "4 review"]),
    ("bb --board ../demo-ci import", &["5 attribution", "4 review", "2 session", "1 decision"]),
    ("bb --board ../demo-ci import", &["0 attribution", "0 review", "0 session", "0 decision"]),
    ("bb --board ../demo-ci check", &["OK", "2 commits"]),
    ("claude sync push", &["5 attribution", "4 review", "2 session", "1 decision"]),
    ("claude sign", &["#34"]),
    ("codex session stop", &["Session stopped"]),
    ("claude session stop", &["Session stopped"]),
    ("bb anchor --out", &["36:"]),
    ("git notes", &["blackboard: produced by codex-cli (gpt-5), session "]),
    ("bb anchor --git-note", &["36:"]),
    ("git notes", &["blackboard-anchor 36:"]),
    (
        "bb verify",
        &[
            "intact, with 36 events",
            "Signed through #36",
            "#34 trusted, by claude",
            "#35 trusted, by codex",
            "#36 trusted, by claude",
            "anchor holds, through #36",
        ],
    ),
    ("bb evidence-verify", &["ok       test.log"]),
];

#[test]
fn blackboards_transcript_has_the_same_outcomes() {
    let demo = Demo::new();
    let log = demo.git(&["show", "HEAD:test.log"]);
    demo.git(&["reset", "--quiet", "--hard", FIRST]);
    demo.write("test.log", &log);
    demo.write("../events.json", EVENTS);

    let transcript = std::fs::read_to_string(fixture("transcript.txt")).unwrap();
    let steps: Vec<&str> = transcript.strip_prefix("$ ").unwrap().split("\n$ ").collect();
    assert_eq!(steps.len(), OUTCOMES.len());
    for (step, (start, mentions)) in steps.into_iter().zip(OUTCOMES) {
        assert!(step.starts_with(start), "{step} should be {start}");
        // The note's text has a line break in it.
        let line = step.split_once(if *start == "claude note" { "\n#" } else { "\n" }).unwrap().0;
        if *start == "codex link" {
            demo.git(&["reset", "--quiet", "--hard", SECOND]);
        }
        let ended = play(&demo, line);
        assert!(step.trim_end().ends_with(&format!("[exit {}]", ended.code)), "{step}\n=> {ended:?}");
        let warnings = ended.stderr.lines().filter(|line| line.starts_with("warning:")).count();
        assert_eq!(warnings, step.matches('⚠').count(), "{step}\n=> {ended:?}");
        assert_mentions(&(ended.stdout + &ended.stderr), mentions);
    }

    let timeline = demo.json(&["timeline", "--limit", "100"]);
    let outline = |event: &Value| json!([event["seq"], event["actor"], event["kind"], event["refTable"]]);
    assert_eq!(timeline.as_array().unwrap().iter().map(outline).collect::<Vec<_>>(), blackboards_timeline(&demo));
    assert_eq!(timeline[10]["summary"], "escapes: \" \\ / tab\t nl\n ctl\u{1} del\u{7f} ls\u{2028} 中文 🐙");
    assert_eq!(demo.json(&["task", "show", "1"])["task"]["project"], "api");
    assert_eq!(demo.ok(&["joint", "claude", "codex"]), "src/auth.ts\n");
    assert_mentions(&demo.ok(&["verify", "--against", "anchor.json"]), &["anchor holds, through #36"]);
}

fn play(demo: &Demo, line: &str) -> Ended {
    let (who, rest) = line.split_once(' ').unwrap();
    let words = unquoted(rest);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let identity = match who {
        "git" => return Ended { code: 0, stdout: demo.git(&words), stderr: String::new() },
        "claude" => vec![who, "anthropic", "claude-opus-4-8", "claude-code"],
        "codex" => vec![who, "openai", "gpt-5", "codex-cli"],
        _ => Vec::new(),
    };
    let names = ["OCTOBOARD_AGENT", "OCTOBOARD_PROVIDER", "OCTOBOARD_MODEL", "OCTOBOARD_CLI"];
    end(demo.command(&words).envs(names.into_iter().zip(identity)))
}

/// The transcript shows no quotes. A text runs from its place among the arguments to the next flag.
fn unquoted(line: &str) -> Vec<String> {
    let before_text = match line.split(' ').next().unwrap() {
        "note" | "decision" | "risk" => 1,
        "message" | "handoff" => 2,
        _ => line.len(),
    };
    let mut parts = line.split(" --");
    let mut words: Vec<String> = parts.next().unwrap().splitn(before_text + 1, ' ').map(str::to_owned).collect();
    for flag in parts {
        let most = if flag.starts_with("ref=") { usize::MAX } else { 2 };
        words.extend(format!("--{flag}").splitn(most, ' ').map(str::to_owned));
    }
    words
}

fn blackboards_timeline(demo: &Demo) -> Vec<Value> {
    let folder = demo.path("../recorded");
    copy_old_board(&folder);
    let database = rusqlite::Connection::open(folder.join("board.db")).unwrap();
    let mut select = database.prepare("SELECT seq, actor, kind, ref_table FROM timeline ORDER BY seq").unwrap();
    let rows = select.query_map([], |row| <(i64, String, String, Option<String>)>::try_from(row)).unwrap();
    rows.map(|row| json!(row.unwrap())).collect()
}
