use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::harness::{Witmoot, assert_mentions};

/// Each finding of one check, as `STATUS: MESSAGE => FIX`. The exit status must agree with the report.
#[track_caller]
fn findings(witmoot: &Witmoot, check: &str) -> String {
    let ran = witmoot.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("no report: {ran:?}"));
    let all = report["findings"].as_array().unwrap();
    assert_eq!(ran.succeeded, all.iter().all(|finding| finding["status"] != "failed"), "{report}");
    assert_eq!(report["ok"], ran.succeeded);
    assert!(all.iter().all(|finding| (finding["status"] == "ok") == finding["fix"].is_null()), "{report}");
    let line = |finding: &Value| {
        let [status, message, fix] = ["status", "message", "fix"].map(|key| finding[key].as_str().unwrap_or_default());
        format!("{status}: {message} => {fix}\n")
    };
    all.iter().filter(|finding| finding["check"] == check).map(line).collect()
}

fn used() -> Witmoot {
    let witmoot = Witmoot::new();
    witmoot.ok(&["call", "thought.forward", r#"{"content":"First"}"#]);
    witmoot
}

#[test]
fn a_new_installation_is_sound_and_doctor_leaves_it_untouched() {
    let witmoot = Witmoot::new();
    assert_mentions(
        &witmoot.ok(&["doctor"]),
        &["a script ran", "plugins load", "thought", "git version", "0 failures"],
    );
    assert!(!witmoot.home().exists());
}

#[test]
fn doctor_finds_a_home_that_others_can_reach() {
    let witmoot = used();
    let set_mode = |name: &str, mode| fs::set_permissions(witmoot.home().join(name), Permissions::from_mode(mode));
    assert_mentions(&findings(&witmoot, "home"), &["ok: "]);
    set_mode("", 0o755).unwrap();
    assert_mentions(&findings(&witmoot, "home"), &["warning: ", "chmod go-rwx"]);
    set_mode("keys", 0o755).unwrap();
    assert_mentions(&findings(&witmoot, "home"), &["failed: ", "/keys"]);
    set_mode("", 0o777).unwrap();
    assert_mentions(&findings(&witmoot, "home"), &["failed: other users can write"]);
}

#[test]
fn doctor_reports_every_bad_section_at_once() {
    let witmoot = used().with("WITMOOT_LIMIT_TIME", "soon");
    fs::write(witmoot.home().join("config.toml"), "[telemetry]\nlog-levle = 'info'\n").unwrap();
    assert_mentions(&findings(&witmoot, "settings"), &["WITMOOT_LIMIT_TIME", "log-levle"]);
    fs::write(witmoot.home().join("config.toml"), "[telemetry").unwrap();
    assert_eq!(findings(&witmoot, "settings").matches("failed: ").count(), 1);
}

#[test]
fn doctor_verifies_every_project_and_misses_a_store_that_is_gone() {
    let witmoot = used();
    witmoot.ok(&["call", "thought.forward", r#"{"content":"Second"}"#, "--project", "shop"]);
    assert_mentions(&findings(&witmoot, "store"), &["ok: _default verifies, with 1 entry", "ok: shop verifies"]);
    fs::remove_dir_all(witmoot.home().join("checkpoints")).unwrap();
    assert_mentions(&findings(&witmoot, "store"), &["failed: shop does not verify", "witmoot verify --project shop"]);

    let witmoot = used();
    fs::remove_dir_all(witmoot.store()).unwrap();
    assert_mentions(&findings(&witmoot, "store"), &["failed: ", "the store is gone"]);
}

#[test]
fn doctor_finds_a_plugin_whose_file_has_changed() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    assert_mentions(&findings(&witmoot, "plugins"), &["ok: ", "probe"]);
    for file in fs::read_dir(witmoot.home().join("plugins")).unwrap() {
        fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    assert_mentions(&findings(&witmoot, "plugins"), &["failed: ", "witmoot plugin remove probe"]);
}

#[test]
fn doctor_finds_limits_that_no_script_can_run_under() {
    assert_mentions(&findings(&Witmoot::new().with("WITMOOT_LIMIT_INPUT", "8"), "engine"), &["failed: ", "`input`"]);
}

#[test]
fn what_not_everyone_needs_is_only_a_warning() {
    let unused = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let collector = format!("http://ada:swordfish@{}", unused.local_addr().unwrap());
    let witmoot = Witmoot::new().with("PATH", "/none").with("WITMOOT_BWRAP", "/none/bwrap");
    let witmoot = witmoot.with("WITMOOT_TELEMETRY_OTLP_ENDPOINT", &collector);
    assert_mentions(&findings(&witmoot, "traces"), &["ok: "]);
    drop(unused);
    let report = witmoot.ok(&["doctor"]);
    assert_mentions(&report, &["install git", "install bubblewrap", "start the collector", "0 failures, 3 warnings"]);
    assert!(!report.contains("swordfish"), "{report}");
}

#[test]
fn doctor_says_when_the_server_would_let_nobody_in() {
    let witmoot = Witmoot::new().with("WITMOOT_SERVER_LISTEN", "0.0.0.0:1731");
    assert_mentions(&findings(&witmoot, "tokens"), &["failed: ", "witmoot token create"]);
    witmoot.ok(&["token", "create", "ada", "--expires", "1d"]);
    assert_mentions(&findings(&witmoot, "tokens"), &["ok: 1 is live", "warning: ada expires within a week"]);
    witmoot.ok(&["token", "revoke", "ada"]);
    assert_mentions(&findings(&witmoot, "tokens"), &["warning: all have expired or been revoked"]);
    let witmoot = witmoot.with("WITMOOT_SERVER_TLS_CERT", "gone.pem").with("WITMOOT_SERVER_TLS_KEY", "gone.pem");
    assert_mentions(&findings(&witmoot, "settings"), &["failed: ", "gone.pem"]);
}

#[test]
fn doctor_misses_what_an_upstream_server_needs() {
    let witmoot = Witmoot::new();
    witmoot.run_with_input(&["secret", "set", "KEY"], b"a long enough value");
    let program = witmoot.path("server");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_witmoot"), &program).unwrap();
    let home = format!("WITMOOT_HOME={}", witmoot.path("other").display());
    let add = ["upstream", "add", "peer", "--secret", "KEY", "--env", &home, "--env", "WITMOOT_CACHE_DIR", "--"];
    witmoot.ok(&[&add[..], &[program.to_str().unwrap(), "mcp"]].concat());
    assert_mentions(&findings(&witmoot, "upstreams"), &["ok: peer"]);
    fs::remove_file(program).unwrap();
    assert_mentions(&findings(&witmoot, "upstreams"), &["failed: ", "cannot be found", "upstream disable peer"]);
    witmoot.ok(&["secret", "remove", "KEY"]);
    assert_mentions(&findings(&witmoot, "upstreams"), &["failed: ", "witmoot secret set KEY"]);
}

#[test]
fn doctor_misses_a_model_or_a_key_that_is_named() {
    let witmoot = Witmoot::new().with("WITMOOT_EMBED_MODEL", "absent").with("WITMOOT_MODELS_DEFAULT", "other:large");
    assert_mentions(&findings(&witmoot, "embedding"), &["failed: ", "witmoot model pull"]);
    witmoot.run_with_input(&["secret", "set", "KEY"], b"a long enough value");
    witmoot.ok(&["provider", "add", "local", "--base-url", "http://127.0.0.1:1/v1", "--key-secret", "KEY"]);
    assert_mentions(&findings(&witmoot, "providers"), &["ok: local", "witmoot provider add other"]);
    witmoot.ok(&["secret", "remove", "KEY"]);
    assert_mentions(&findings(&witmoot, "providers"), &["failed: the key of local", "witmoot secret set KEY"]);
}
