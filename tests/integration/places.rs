//! Projects, the home and the compile cache.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Witmoot, assert_mentions};

/// Writes a thought from a folder, and returns its number: 1 in a project that had none.
fn think_in(witmoot: &Witmoot, folder: &str, args: &[&str]) -> Value {
    let number = &["exec", "-e", "(await tb.thought.forward({ content: 'Here' })).number"];
    let output = command_in(witmoot, folder, &[number, args].concat());
    serde_json::from_slice::<Value>(&output).unwrap()["result"].take()
}

fn command_in(witmoot: &Witmoot, folder: &str, args: &[&str]) -> Vec<u8> {
    fs::create_dir_all(witmoot.path(folder)).unwrap();
    let output = witmoot.command(args).current_dir(witmoot.path(folder)).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

fn git(folder: &Path, args: &[&str]) -> String {
    let output = Command::new("git")
        .args(["-c", "user.name=t", "-c", "user.email=t@example.com"])
        .args(args)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_repository_and_its_worktrees_are_one_project() {
    let witmoot = Witmoot::new();
    git(&witmoot.path(""), &["init", "repo"]);
    git(&witmoot.path("repo"), &["commit", "--allow-empty", "-m", "Start"]);
    git(&witmoot.path("repo"), &["worktree", "add", "../sibling"]);
    git(&witmoot.path(""), &["init", "other/repo"]);
    let numbers = ["repo", "repo/deep/er", "sibling", "other/repo", "."].map(|folder| think_in(&witmoot, folder, &[]));
    assert_eq!(numbers, [1, 2, 3, 1, 1]);
    assert_eq!(git(&witmoot.path("repo"), &["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn init_makes_a_folder_a_project_and_writes_nothing_in_it() {
    let witmoot = Witmoot::new();
    assert_eq!(think_in(&witmoot, "笔记 1/sub", &[]), 1);
    command_in(&witmoot, "笔记 1", &["init"]);
    assert_eq!(think_in(&witmoot, "笔记 1/sub", &[]), 1);
    command_in(&witmoot, "笔记 1", &["init"]);
    assert_eq!(think_in(&witmoot, "笔记 1", &[]), 2);
    assert_eq!(think_in(&witmoot, "笔记 1", &["--project", "_default"]), 2);
    assert_eq!(fs::read_dir(witmoot.path("笔记 1")).unwrap().count(), 1);

    let projects = witmoot.json(&["project", "list", "--json"]);
    let name = projects[1]["name"].as_str().unwrap();
    assert!(name.starts_with("笔记-1-") && projects[1]["folder"].as_str().unwrap().ends_with("笔记 1"), "{projects}");
    assert_mentions(&witmoot.refused(&["project", "remove", name]), &["--yes"]);
    witmoot.ok(&["project", "remove", name, "--yes"]);
    assert_eq!(think_in(&witmoot, "笔记 1", &[]), 3);
}

#[test]
fn a_name_cannot_lead_out_of_the_home() {
    let witmoot = Witmoot::new();
    for name in ["..", "../keys", "/tmp", "a/b", "_system"] {
        assert_mentions(&witmoot.refused(&["init", "--project", name]), &["project"]);
        witmoot.refused(&["project", "remove", name, "--yes"]);
    }
    assert!(!witmoot.home().exists());
}

#[test]
fn a_variable_names_the_store_outright() {
    let witmoot = Witmoot::new().with("WITMOOT_DIR", "elsewhere");
    assert_eq!(think_in(&witmoot, ".", &[]), 1);
    assert!(witmoot.path("elsewhere/store.db").is_file() && !witmoot.home().join("projects").exists());
    witmoot.ok(&["verify"]);
}

#[cfg(unix)]
#[test]
fn the_home_is_private_and_a_cache_that_others_could_write_is_not_used() {
    use std::os::unix::fs::PermissionsExt;
    let witmoot = Witmoot::new().with("WITMOOT_CACHE_DIR", "cache");
    fs::create_dir(witmoot.path("cache")).unwrap();
    fs::set_permissions(witmoot.path("cache"), fs::Permissions::from_mode(0o777)).unwrap();
    let ran = witmoot.run(&["call", "thought.forward", r#"{"content": "x"}"#]);
    assert!(ran.succeeded && ran.stderr.contains("another user could write there"), "{ran:?}");
    assert_eq!(fs::read_dir(witmoot.path("cache")).unwrap().count(), 0);
    for path in ["", "keys/host.key", "projects/_default/store.db"] {
        assert_eq!(fs::metadata(witmoot.home().join(path)).unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
}

#[test]
fn damaged_compiled_code_is_compiled_again() {
    let witmoot = Witmoot::new().with("WITMOOT_CACHE_DIR", "cache");
    witmoot.ok(&["call", "thought.session.list"]);
    let files = fs::read_dir(witmoot.path("cache")).unwrap().map(|entry| entry.unwrap().path());
    let [compiled] = &files.filter(|file| file.extension().unwrap() == "cwasm").collect::<Vec<_>>()[..] else {
        panic!("only the plugin that was called should have been compiled");
    };
    let (good, mut damaged) = (fs::read(compiled).unwrap(), fs::read(compiled).unwrap());
    damaged[10_000..good.len() / 2].fill(0xCC);
    fs::write(compiled, damaged).unwrap();
    witmoot.ok(&["call", "thought.session.list"]);
    assert!(fs::read(compiled).unwrap() == good);
}
