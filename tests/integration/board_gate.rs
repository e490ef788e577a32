//! Git attribution and the review gate, on real repositories.

mod approvals;
mod audit;
mod capability;
mod examples;
mod following;
mod lookups;
mod ranges;
mod reviewers;

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::Witmoot;

const PARSER: &str = "export function parseToken(text) {\n  const [header, payload] = text.split('.');\n  \
                      const claims = JSON.parse(atob(payload));\n  validateExpiry(claims.expiresAt);\n  return claims;\n}\n";
const POLICY: &str = "export function mayDelete(user, document) {\n  return user.id === document.ownerId;\n}\n";

/// A repository on the branch `feature`, off a `main` that has one commit. Its board is the default project's.
struct Repo {
    witmoot: Witmoot,
}

impl Repo {
    fn new() -> Self {
        Self::initialised(&[])
    }

    fn initialised(how: &[&str]) -> Self {
        let repo = Self::empty();
        repo.git(&[&["init", "--initial-branch=main"], how].concat());
        repo.commit("list.txt", &numbered_lines());
        repo.git(&["switch", "--create", "feature"]);
        repo
    }

    fn empty() -> Self {
        Self { witmoot: Witmoot::new().with("WITMOOT_PROJECT", "_default") }
    }

    /// With a board of its own, and only the objects that the branches reach.
    fn cloned(&self, how: &[&str]) -> Self {
        let (clone, url) = (Self::empty(), format!("file://{}", self.witmoot.path("").display()));
        clone.git(&[&["clone", &url, "."], how].concat());
        clone
    }

    #[track_caller]
    fn git(&self, args: &[&str]) -> String {
        let output = git_in(&self.witmoot.path("")).args(args).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    fn stage(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.witmoot.path(path).parent().unwrap()).unwrap();
        self.witmoot.write(path, content);
        self.git(&["--literal-pathspecs", "add", "--force", "--", path]);
    }

    /// Each has a subject of its own, as real commits do.
    fn commit(&self, path: &str, content: &str) -> String {
        self.stage(path, content);
        let subject = format!("Change {}", self.git(&["rev-list", "--all", "--reflog", "--count"]));
        self.git(&["commit", "--message", &subject]);
        self.head()
    }

    fn ai_commit(&self, path: &str, content: &str) -> String {
        self.commit(path, content);
        self.link()
    }

    fn link(&self) -> String {
        self.call("git.link", json!({"agent": "claude"}))["sha"].as_str().unwrap().into()
    }

    fn amend(&self, path: &str, content: impl AsRef<[u8]>) -> String {
        self.stage(path, content);
        self.git(&["commit", "--amend", "--no-edit"]);
        self.head()
    }

    fn advance_main(&self, path: &str, content: &str) {
        self.git(&["switch", "main"]);
        self.commit(path, content);
        self.git(&["switch", "-"]);
    }

    fn rebase(&self) -> String {
        self.advance_main("elsewhere.txt", &self.head());
        self.git(&["rebase", "main"]);
        self.head()
    }

    fn squash(&self) -> String {
        self.git(&["reset", "--soft", "main"]);
        self.git(&["commit", "--message", "All at once"]);
        self.head()
    }

    fn forget_old_commits(&self) {
        self.git(&["reflog", "expire", "--expire=now", "--all"]);
        self.git(&["gc", "--prune=now"]);
    }

    #[track_caller]
    fn call(&self, operation: &str, arguments: Value) -> Value {
        self.witmoot.json(&["call", &format!("board.{operation}"), &arguments.to_string()])
    }

    #[track_caller]
    fn refused(&self, operation: &str, arguments: Value) -> String {
        self.witmoot.refused(&["call", &format!("board.{operation}"), &arguments.to_string()])
    }

    fn review(&self, rev: &str, name: &str, outcome: &str) {
        self.call("gate.review", json!({"rev": rev, "reviewerType": "human", "name": name, "outcome": outcome}));
    }

    fn approve(&self, rev: &str) {
        self.review(rev, "ada", "approved");
    }

    /// Each violation's kind and commit.
    #[track_caller]
    fn violations(&self, policy: Value) -> Vec<String> {
        let result = self.call("gate.check", policy);
        let describe =
            |it: &Value| format!("{} {}", it["kind"].as_str().unwrap(), it["commit"].as_str().unwrap_or("-"));
        let violations: Vec<_> = result["violations"].as_array().unwrap().iter().map(describe).collect();
        assert_eq!(result["ok"], violations.is_empty());
        violations
    }

    /// The gate blocks just these commits of `main..HEAD`, newest first.
    #[track_caller]
    fn assert_blocks(&self, commits: &[&String]) {
        let expected: Vec<_> = commits.iter().map(|commit| format!("unreviewed {commit}")).collect();
        assert_eq!(self.violations(json!({"range": "main..HEAD"})), expected);
    }

    /// As a CI job has it: a fresh clone, and a board with nothing but a bundle of the range.
    fn in_ci(&self) -> Self {
        let (ci, bundle) = (self.cloned(&[]), self.witmoot.path("../bundle.json"));
        ci.git(&["branch", "main", "origin/main"]);
        self.witmoot.ok(&["board", "export", "--range", "main..HEAD", "--out", bundle.to_str().unwrap()]);
        ci.witmoot.ok(&["board", "import", bundle.to_str().unwrap()]);
        ci
    }
}

fn git_in(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(folder);
    git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.invalid", "-c", "core.editor=true"]);
    git
}

fn numbered_lines() -> String {
    (1..=20).map(|number| format!("entry {number}\n")).collect()
}

/// One field of each item.
fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
