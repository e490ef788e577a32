//! Linking, and asking who wrote what.

use serde_json::{Value, json};

use super::{PARSER, POLICY, Repo, each};
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn a_line_leads_to_its_session_across_a_rebase_and_a_rename() {
    let repo = Repo::new();
    let via = json!({"provider": "anthropic", "model": "opus", "cli": "claude-code"});
    let session = repo.call("session.start", json!({"agent": "claude", "via": via}))["id"].clone();
    repo.call("file.changed", json!({"agent": "claude", "path": "src/策略 é.js"}));
    let original = repo.ai_commit("src/策略 é.js", PARSER);
    repo.call("decision.add", json!({"agent": "claude", "title": "Parse once", "relatedCommits": [&original[..7]]}));
    let rebased = repo.rebase();
    repo.git(&["mv", "src/策略 é.js", "token.js"]);
    repo.git(&["commit", "--message", "Rename"]);
    repo.witmoot.write("token.js", format!("// Not committed.\n{PARSER}").replace('\n', "\r\n"));

    let story = repo.call("git.blame", json!({"file": "token.js", "line": 2}));
    assert_eq!(
        [&story["sha"], &story["gitAuthor"], &story["session"]["id"]],
        [&json!(rebased), &json!("Dev"), &session]
    );
    assert_eq!(each(&story["attributions"], "commit"), json!([original]));
    assert_eq!(each(&story["decisions"], "title"), json!(["Parse once"]));
    assert_eq!(story["sessionTimeline"][0]["kind"], "session-start");
    for (file, line, why) in [
        ("token.js", 1, "not committed"),
        ("token.js", 99, "no line 99"),
        ("token.js", 0, "from 1"),
        ("none.js", 1, "no file"),
    ] {
        assert_mentions(&repo.refused("git.blame", json!({"file": file, "line": line})), &[why]);
    }

    let who = repo.call("git.who", json!({"file": repo.witmoot.path("token.js").canonicalize().unwrap()}));
    assert_eq!((&who["gitAuthors"], each(&who["attributions"], "actor")), (&json!(["Dev"]), json!(["claude"])));
    assert_eq!(each(&who["sessions"], "sessionId"), json!([session]));
    assert_eq!(each(&repo.call("git.explain", json!({"rev": rebased}))["decisions"], "title"), json!(["Parse once"]));
    let trailers = [
        "Blackboard-Attribution: ai claude opus via claude-code".into(),
        format!("Blackboard-Session: {}", session.as_str().unwrap()),
    ];
    assert_eq!(repo.call("git.trailers", json!({"rev": rebased})), json!(trailers));
    for query in ["claude", "claude-code", "anthropic", "opus"] {
        assert_eq!(each(&repo.call("git.commits", json!({"query": query}))["commits"], "commit"), json!([original]));
    }
}

#[test]
fn a_subfolder_and_a_sibling_worktree_share_the_board() {
    let repo = Repo { witmoot: Witmoot::new() };
    repo.git(&["init", "--initial-branch=main"]);
    repo.commit("src/parser.js", PARSER);
    repo.git(&["worktree", "add", "../sibling"]);
    let run_in = |folder: &str, args: &[&str]| {
        let output = repo.witmoot.command(args).current_dir(repo.witmoot.path(folder)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let root = repo.head();
    repo.commit("policy.js", POLICY);
    assert_eq!(run_in("../sibling/src", &["call", "board.git.link", r#"{"agent":"codex"}"#])["sha"], root);
    assert_eq!(
        each(&run_in("src", &["board", "who", "parser.js", "--json"])["attributions"], "actor"),
        json!(["codex"])
    );
    repo.call("task.claim", json!({"agent": "claude", "key": "parser"}));
    let claim = run_in("../sibling", &["call", "board.task.claim", r#"{"agent":"codex","key":"parser"}"#]);
    assert_eq!(claim["conflict"], "claude");
}

#[test]
fn any_name_is_only_a_file() {
    let repo = Repo::new();
    let names = [" lead.txt", "*.txt", "--output=x", ":(glob)**", "line\nbreak \"q\".txt"];
    let commits = names.map(|name| repo.ai_commit(name, &format!("{name}\n")));
    for (name, commit) in names.iter().zip(commits) {
        let who = repo.call("git.who", json!({"file": name}));
        assert_eq!(
            (each(&who["attributions"], "file"), each(&who["attributions"], "commit")),
            (json!([name]), json!([commit]))
        );
        assert_eq!(
            each(&repo.call("git.blame", json!({"file": name, "line": 1}))["attributions"], "file"),
            json!([name])
        );
    }
    assert_mentions(&repo.refused("git.who", json!({"file": "../home"})), &["inside the repository"]);
}

#[test]
fn linking_again_or_wrongly_writes_nothing() {
    let repo = Repo::new();
    repo.stage("policy.js", POLICY);
    repo.commit("parser.js", PARSER);
    assert_eq!(repo.call("git.link", json!({"files": ["./policy.js", "list.txt"]}))["files"], json!(["policy.js"]));
    let linked = repo.call("git.link", json!({}));
    assert_eq!([&linked["count"], &linked["added"]], [2, 1]);
    let entries = repo.witmoot.timeline().len();
    assert_eq!(repo.call("git.link", json!({}))["added"], 0);
    for operation in ["git.link", "git.attribute", "gate.review", "git.explain", "git.trailers"] {
        assert_mentions(&repo.refused(operation, json!({"rev": "nowhere"})), &["names no commit"]);
    }
    assert_mentions(&repo.refused("git.attribute", json!({"rev": "HEAD", "file": "list.txt"})), &["did not change"]);
    assert_eq!(repo.witmoot.timeline().len(), entries);
}

#[test]
fn reports_count_each_agents_work_and_lists_are_paged() {
    let repo = Repo::new();
    let (first, second) = (repo.ai_commit("parser.js", PARSER), repo.ai_commit("policy.js", POLICY));
    repo.call("git.attribute", json!({"rev": first, "file": "parser.js", "agent": "codex"}));
    repo.call("git.attribute", json!({"rev": second, "actorType": "human", "name": "ada"}));
    repo.call("file.changed", json!({"agent": "codex", "path": "./policy.js"}));
    let pages = |operation: &str, mut arguments: Value, field: &str| {
        arguments["limit"] = 1.into();
        let page = repo.call(operation, arguments.clone());
        arguments["after"] = page["next"].clone();
        let last = repo.call(operation, arguments);
        assert_eq!(last["next"], Value::Null);
        json!([page[field][0], last[field][0]])
    };
    assert_eq!(pages("git.joint", json!({"a": "claude", "b": "codex"}), "files"), json!(["parser.js", "policy.js"]));
    assert_eq!(each(&pages("gate.unreviewed", json!({}), "commits"), "commit"), json!([second, first]));
    assert_eq!(each(&pages("git.commits", json!({"query": "claude"}), "commits"), "commit"), json!([second, first]));
    assert_eq!(
        each(&repo.call("git.who", json!({"file": "policy.js"}))["attributions"], "actor"),
        json!(["ada", "claude"])
    );

    repo.approve(&first);
    let report = repo.call("gate.report", json!({}));
    assert_eq!(
        (&report["attributions"], &report["reviewCoverage"]),
        (&json!({"total": 4, "ai": 3, "human": 1}), &json!(0.5))
    );
    let claude = json!({"agent": "claude", "actorType": "ai", "attributions": 2, "commits": 2, "files": 2});
    assert_eq!(report["perAgent"][0], claude);
}
