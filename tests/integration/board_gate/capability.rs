//! What the host's `git` capability does not do, whatever the repository or the caller says.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use super::{PARSER, POLICY, Repo, git_in};
use crate::harness::assert_mentions;

fn write_program(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

impl Repo {
    /// Puts a script before the real git, which it may end by running.
    fn with_git_in(self, folder: &str, body: &str) -> Self {
        let (folder, path) = (self.witmoot.path(folder), std::env::var("PATH").unwrap());
        write_program(&folder.join("git"), &format!("PATH='{path}'\n{body}\nexec git \"$@\""));
        Self { witmoot: self.witmoot.with("PATH", &format!("{}:{path}", folder.canonicalize().unwrap().display())) }
    }
}

#[test]
fn git_is_refused_without_all_of_the_project() {
    let repo = Repo::new();
    let strict = repo.witmoot.refused(&["call", "--sandbox", "strict", "board.git.link", "{}"]);
    assert_mentions(&strict, &["denied", "--sandbox relaxed"]);
    repo.commit("src/parser.js", PARSER);
    let below = repo.witmoot.refused(&["call", "--project-root", "src", "board.git.link", "{}"]);
    assert_mentions(&below, &["not the root of a git work tree"]);
    repo.witmoot.ok(&["plugin", "grant", "board", "--path", "/project/src"]);
    assert_mentions(&repo.refused("git.explain", json!({})), &["denied", "narrowed"]);
}

#[test]
fn a_revision_is_never_an_option_or_a_file() {
    let repo = Repo::new();
    for rev in ["--output=../written", "-h", "HEAD:list.txt", ":/Change", "HEAD\n--all", "^HEAD", "main..HEAD", ""] {
        assert_mentions(&repo.refused("git.explain", json!({"rev": rev})), &["revision"]);
    }
    assert!(!repo.witmoot.path("../written").exists());
}

#[test]
fn nothing_in_the_repository_or_the_environment_runs_a_program_or_changes_an_answer() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    repo.approve("HEAD");
    repo.ai_commit("policy.js", POLICY);
    let unreviewed = repo.rebase();
    let (witness, program) = (repo.witmoot.path("../ran"), repo.witmoot.path("../hooks/reference-transaction"));
    let tell = format!("touch '{}'", witness.display());
    write_program(&program, &tell);
    write_program(&repo.witmoot.path(".git/hooks/reference-transaction"), &tell);
    let (run, main) = (program.to_str().unwrap(), repo.git(&["rev-parse", "main"]));

    fs::create_dir_all(repo.witmoot.path(".git/info")).unwrap();
    for file in [".gitattributes", ".git/info/attributes"] {
        repo.witmoot.write(file, "* diff=odd filter=odd merge=odd\n*.js -diff\n");
    }
    repo.witmoot.write(".mailmap", "Somebody <dev@example.invalid>\n");
    repo.witmoot.write("ignored", format!("{unreviewed}\n"));
    repo.git(&["-c", "core.hooksPath=/dev/null", "replace", &unreviewed, &main]);
    repo.witmoot.write(".git/info/grafts", format!("{main} {unreviewed}\n"));
    repo.witmoot.write(".git/shallow", format!("{unreviewed}\n"));
    for key in ["diff.external", "diff.odd.textconv", "filter.odd.clean", "core.pager", "gpg.program", "core.fsmonitor"]
    {
        repo.git(&["config", key, run]);
    }
    repo.git(&["config", "blame.ignoreRevsFile", "ignored"]);
    repo.git(&["config", "core.bigFileThreshold", "1"]);
    repo.git(&["config", "core.hooksPath", program.parent().unwrap().to_str().unwrap()]);
    let witmoot = repo.witmoot.with("GIT_DIR", "/nowhere").with("GIT_EXTERNAL_DIFF", run).with("GIT_DIFF_OPTS", "-u0");
    let repo =
        Repo { witmoot: witmoot.with("GIT_TRACE", witness.to_str().unwrap()) }.with_git_in("node_modules/.bin", &tell);

    repo.assert_blocks(&[&unreviewed]);
    assert_eq!(repo.call("gate.check", json!({"range": "main..HEAD~"}))["checked"], 1);
    let story = repo.call("git.blame", json!({"file": "policy.js", "line": 1}));
    assert_eq!([&story["sha"], &story["gitAuthor"]], [&unreviewed[..], "Dev"]);
    assert_eq!(repo.call("git.who", json!({"file": "policy.js"}))["gitAuthors"], json!(["Dev"]));
    assert_eq!(repo.call("git.linkWithNote", json!({}))["files"], json!(["policy.js"]));
    repo.git(&["config", "hook.odd.event", "reference-transaction"]);
    assert_mentions(&repo.refused("gate.anchorInNote", json!({})), &["hook"]);
    assert!(!witness.exists());
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let repo = Repo::new();
    repo.commit("parser.js", PARSER);
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    let partial = repo.cloned(&["--filter=blob:none", "--no-checkout"]);
    let before = partial.git(&["count-objects", "--verbose"]);
    assert_mentions(&partial.refused("git.link", json!({})), &["partial clone"]);
    partial.refused("git.link", json!({"rev": "1".repeat(40)}));
    assert_eq!(partial.git(&["count-objects", "--verbose"]), before);
}

#[test]
fn only_the_notes_ref_moves_and_racing_notes_are_all_kept() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    repo.git(&["symbolic-ref", "refs/notes/blackboard", "refs/heads/main"]);
    let branches = repo.git(&["show-ref", "--heads"]);
    let link = |agent: usize| repo.call("git.linkWithNote", json!({"agent": format!("agent-{agent}")}));
    std::thread::scope(|scope| (0..6).for_each(|agent| drop(scope.spawn(move || link(agent)))));
    assert_eq!(repo.git(&["notes", "--ref=blackboard", "show"]).lines().count(), 6);
    assert_eq!(repo.git(&["show-ref", "--heads"]), branches);
    assert_eq!(repo.git(&["for-each-ref"]).lines().count(), 3);
    assert_mentions(&repo.witmoot.refused(&["call", "--role", "reader", "board.gate.anchorInNote", "{}"]), &["denied"]);
}

#[test]
fn a_hidden_files_lines_leave_no_hashes() {
    let repo = Repo::new();
    let lists = [".env", "settings"].map(|name| {
        repo.commit(name, "DATABASE_PASSWORD=correct-horse\n");
        let attribution = repo.call("git.attribute", json!({"rev": "HEAD"}));
        attribution["hunk"].as_str().unwrap().split('.').filter(|marks| !marks.is_empty()).count()
    });
    assert_eq!(lists, [2, 4]);
}

#[test]
fn a_stored_remote_has_no_credentials() {
    let repo = Repo::new();
    repo.git(&["remote", "add", "origin", "https://ada:hunter2@example.invalid/a.git"]);
    let session = repo.call("session.start", json!({}));
    assert_eq!([&session["repository"], &session["gitBranch"]], ["https://example.invalid/a.git", "feature"]);
    assert!(repo.witmoot.files_holding("hunter2").is_empty());
}

#[test]
fn a_sha256_repository_works() {
    let repo = Repo::initialised(&["--object-format=sha256"]);
    assert_eq!(repo.call("git.linkWithNote", json!({"actorType": "human"}))["files"], json!(["list.txt"]));
    repo.ai_commit("parser.js", PARSER);
    repo.assert_blocks(&[&repo.rebase()]);
}

#[test]
fn a_commit_too_large_to_read_by_line_is_known_by_its_files() {
    let repo = Repo::new();
    repo.ai_commit("data.csv", &"1\n".repeat(500_001));
    repo.approve("HEAD");
    repo.commit("parser.js", PARSER);
    repo.rebase();
    repo.assert_blocks(&[]);
    repo.assert_blocks(&[&repo.squash()]);
}

#[test]
fn the_end_of_a_run_ends_git() {
    let repo = Repo::new();
    repo.call("git.explain", json!({}));
    let pid_file = repo.witmoot.path("../pid");
    let repo = repo.with_git_in("../bin", &format!("echo $$ > '{}'; exec sleep 600", pid_file.display()));
    assert_mentions(&repo.witmoot.refused(&["call", "--timeout", "3s", "board.git.explain", "{}"]), &["timed out"]);
    let status = format!("/proc/{}/status", fs::read_to_string(pid_file).unwrap().trim());
    let has_ended = || fs::read_to_string(&status).ok().is_none_or(|status| status.contains("zombie"));
    let mut polls = (0..500).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(20)));
    assert!(polls.any(|_| has_ended()));
}

#[test]
fn checking_a_thousand_commits_starts_few_processes() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    let mut import =
        git_in(&repo.witmoot.path("")).args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
    let (mut stream, start) = (import.stdin.take().unwrap(), repo.head());
    for number in 1..1_000 {
        let from = if number == 1 { format!("from {start}\n") } else { String::new() };
        let merge = if number % 100 == 0 { format!("merge {start}\n") } else { String::new() };
        let header = format!("commit refs/heads/feature\ncommitter Dev <dev@example.invalid> {number} +0000\ndata 0\n");
        writeln!(
            stream,
            "{header}{from}{merge}M 644 inline {}.js\ndata <<END\nregisterTheHandler({number});\nEND",
            number % 50
        )
        .unwrap();
    }
    drop(stream);
    assert!(import.wait().unwrap().success());
    let log = repo.witmoot.path("../log");
    let repo = repo.with_git_in("../bin", &format!("echo >> '{}'", log.display()));
    let result = repo.call("gate.check", json!({"range": "main..HEAD"}));
    assert_eq!((&result["checked"], super::each(&result["violations"], "commit")), (&json!(1_000), json!([start])));
    assert!((1..30).contains(&fs::read(log).unwrap().len()));
}
