//! The examples that ship with the gate run as they are.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{PARSER, Repo};
use crate::harness::{Witmoot, assert_mentions, repository};

/// Whether a script passed, and all that it printed. It finds this build of `witmoot` on its path.
fn run_shell(witmoot: &Witmoot, script: &str, variables: &[(&str, &str)]) -> (bool, String) {
    let binary = witmoot.command(&[]);
    let folder = Path::new(binary.get_program()).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(witmoot.path("")).envs(variables.iter().copied());
    shell.envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output =
        shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn example(name: &str) -> String {
    fs::read_to_string(repository().join("examples").join(name)).unwrap()
}

#[test]
fn two_agents_go_from_conflict_to_blocked_gate_to_approval() {
    let (passed, text) = run_shell(&Witmoot::new(), &example("two-agents.sh"), &[]);
    assert!(passed, "{text}");
    let mut rest = &text[..];
    for step in ["CONFLICT", "2 violation", "1 violation", "carries work of", "signed by ed25519:"] {
        rest = rest.split_once(step).unwrap_or_else(|| panic!("no {step:?} in its place: {text}")).1;
    }
}

#[test]
fn the_ci_job_passes_only_what_a_listed_reviewer_signed() {
    let (repo, workflow) = (Repo::new(), example("review-gate.yml"));
    repo.advance_main(".github/reviewers", &repo.witmoot.ok(&["key", "new", "ada"]));
    repo.git(&["rebase", "main"]);
    let (base, head) = (repo.head(), repo.ai_commit("parser.js", PARSER));
    repo.git(&["update-ref", "refs/pull/7/head", &head]);
    let run_job = |signing: &[&str]| {
        repo.witmoot.ok(&[&["board", "review", "HEAD", "--by", "human", "--name", "Ada"], signing].concat());
        repo.witmoot.ok(&["board", "export", "--range", "main..HEAD", "--out", "../bundle.json"]);
        repo.git(&["notes", "--ref=board-bundle", "add", "--force", "--file", "../bundle.json", "HEAD"]);
        let ci = repo.cloned(&["--single-branch", "--branch=main"]);
        let variables = [("BASE", &base[..]), ("HEAD", &head), ("NUMBER", "7"), ("RUNNER_TEMP", "..")];
        run_shell(&ci.witmoot, workflow.rsplit_once("run: |").unwrap().1, &variables)
    };
    let (passed, text) = run_job(&[]);
    assert!(!passed);
    assert_mentions(&text, &["that a listed key has signed"]);
    let (passed, text) = run_job(&["--key", "ada"]);
    assert!(passed, "{text}");
}
