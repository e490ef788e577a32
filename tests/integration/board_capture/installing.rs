//! Installing hooks beside those that exist, and taking them out again.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::hooks::{claude_writes, commit, hooked};
use super::{git, in_repository};
use crate::harness::{Witmoot, assert_mentions};

const SETTINGS: &str = ".claude/settings.local.json";
const IN_SHELL: &str = "#!/usr/bin/env bash\nset -eu\nbasename \"$0\" >> ../ran\nexit 0\n";
const IN_PERL: &str = "#!/usr/bin/perl\nopen my $f, '>>', '../ran'; print $f $0 =~ s{.*/}{}r, \"\\n\";\n";

fn executable(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// The hook runs once under its own name beside ours, and is as it was afterwards.
#[track_caller]
fn check_beside(witmoot: &Witmoot, hook: &Path) {
    let (root, before) = (witmoot.path(""), (fs::read(hook).unwrap(), hook.is_symlink()));
    witmoot.ok(&["board", "hooks", "install"]);
    let installed = fs::read(hook).unwrap();
    witmoot.ok(&["board", "hooks", "install"]);
    assert_eq!(fs::read(hook).unwrap(), installed);

    claude_writes(&root, "cart.ts", "export const total = sum(prices);\n");
    assert_eq!(commit(witmoot, &root), ["claude-code cart.ts"]);
    assert_eq!(fs::read_to_string(witmoot.path("../ran")).unwrap(), "post-commit\n");

    assert_eq!(witmoot.ok(&["board", "hooks", "uninstall"]), "Removed the hooks.\n");
    assert_eq!((fs::read(hook).unwrap(), hook.is_symlink()), before);
    assert_eq!(witmoot.ok(&["board", "hooks", "uninstall"]), "No hooks were installed.\n");
}

#[test]
fn a_hook_in_any_language_goes_on_running() {
    for text in [IN_SHELL, IN_PERL] {
        let witmoot = in_repository();
        let hook = witmoot.path(".git/hooks/post-commit");
        executable(&hook, text);
        check_beside(&witmoot, &hook);
    }
}

#[test]
fn a_linked_hook_is_not_written_through() {
    let witmoot = in_repository();
    let hook = witmoot.path(".git/hooks/post-commit");
    executable(&witmoot.path("scripts/hook"), IN_SHELL);
    fs::create_dir_all(hook.parent().unwrap()).unwrap();
    symlink("../../scripts/hook", &hook).unwrap();
    check_beside(&witmoot, &hook);
    assert_eq!(git(&witmoot.path(""), &["show", "HEAD:scripts/hook"]).stdout, IN_SHELL.as_bytes());
}

#[test]
fn a_committed_hooks_folder_learns_nothing_of_this_machine() {
    let witmoot = in_repository();
    let hook = witmoot.path(".githooks/post-commit");
    executable(&hook, IN_SHELL);
    git(&witmoot.path(""), &["config", "core.hooksPath", ".githooks"]);
    check_beside(&witmoot, &hook);
    let committed = String::from_utf8(git(&witmoot.path(""), &["show", "HEAD:.githooks/post-commit"]).stdout).unwrap();
    assert!(committed.contains("witmoot") && !committed.contains(witmoot.home().to_str().unwrap()), "{committed}");
}

#[test]
fn every_work_tree_gets_the_hooks_and_git_sees_no_change() {
    let witmoot = in_repository();
    let other = witmoot.path("../it's other");
    git(&witmoot.path(""), &["worktree", "add", "-b", "other", other.to_str().unwrap()]);
    assert!(witmoot.command(&["board", "hooks", "install"]).current_dir(&other).output().unwrap().status.success());
    for tree in [witmoot.path(""), other] {
        assert!(tree.join(SETTINGS).is_file());
        assert_eq!(git(&tree, &["status", "--porcelain"]).stdout, b"");
    }
}

#[test]
fn claude_codes_settings_keep_all_else() {
    let witmoot = in_repository();
    let before = r#"{
    "permissions": { "allow": ["Bash(ls:*)"] },
    "hooks": {
        "PostToolUse": [
            { "matcher": "Edit", "hooks": [{ "type": "command", "command": "prettier" }] }
        ]
    }
}
"#;
    fs::create_dir(witmoot.path(".claude")).unwrap();
    witmoot.write(SETTINGS, before);
    witmoot.ok(&["board", "hooks", "install"]);
    witmoot.ok(&["board", "hooks", "install", "--agent", "pair programmer"]);
    let settings = || fs::read_to_string(witmoot.path(SETTINGS)).unwrap();
    assert_eq!(settings().matches("hooks claude-code").count(), 2);
    claude_writes(&witmoot.path(""), "cart.ts", "export const total = sum(prices);\n");
    assert_eq!(commit(&witmoot, &witmoot.path("")), ["pair programmer cart.ts"]);
    witmoot.ok(&["board", "hooks", "uninstall"]);
    assert_eq!(settings(), before);
}

#[test]
fn nothing_is_installed_unless_all_can_be() {
    assert_mentions(&Witmoot::new().refused(&["board", "hooks", "install"]), &["not in a git repository"]);
    let witmoot = in_repository();
    fs::create_dir(witmoot.path(".claude")).unwrap();
    for damaged in ["{ \"hooks\": ", "{ \"hooks\": { \"PostToolUse\": 1 } }", "{ \"hooks\": \"none\" }"] {
        witmoot.write(SETTINGS, damaged);
        assert_mentions(&witmoot.refused(&["board", "hooks", "install"]), &[SETTINGS, "left as it is"]);
        assert_eq!(fs::read_to_string(witmoot.path(SETTINGS)).unwrap(), damaged);
        assert!(!witmoot.path(".git/hooks/post-commit").exists());
    }
}

#[test]
fn a_commit_makes_no_store() {
    let (witmoot, root) = hooked();
    git(&root, &["commit", "--allow-empty", "-m", "Nothing"]);
    assert!(!witmoot.home().join("projects").exists());
    witmoot.ok(&["board", "hooks", "uninstall"]);
    assert!(!root.join(".git/hooks/post-commit").exists());
}
