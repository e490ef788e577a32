use serde_json::json;
use sha2::{Digest, Sha256};

use super::{in_repository, run};

const VERIFY: &str = "return (await evidence.verify({})).findings.map((it) => `${it.status} ${it.ref}`);";

#[test]
fn a_later_check_tells_which_files_changed_or_went() {
    let (witmoot, large) = (in_repository(), "0123456789".repeat(300_001));
    for (name, content) in [("large.log", large.as_str()), ("changed.log", "a"), ("gone.log", "b"), ("空.log", "")] {
        witmoot.write(name, content);
    }
    std::fs::create_dir(witmoot.path("folder")).unwrap();
    let absolute = witmoot.path("").canonicalize().unwrap().join("changed.log");
    let refs = json!(["./large.log", absolute, "gone.log", "空.log", "folder", "https://example.com//run/1"]);
    let attach = format!(
        "for (const ref of {refs}) await evidence.attach({{ ref }});
        await evidence.add({{ evidence: {{ ref: 'large.log' }}, sha256: 'AB'.repeat(32) }});
        return (await evidence.list({{}})).evidence[0].sha256;"
    );
    assert_eq!(run(&witmoot, "claude", &attach), hex::encode(Sha256::digest(&large)));

    witmoot.write("changed.log", "b");
    std::fs::remove_file(witmoot.path("gone.log")).unwrap();
    let expected = [
        "ok large.log",
        "changed changed.log",
        "missing gone.log",
        "ok 空.log",
        "unhashed folder",
        "unhashed https://example.com//run/1",
        "changed large.log",
    ];
    assert_eq!(run(&witmoot, "codex", VERIFY), json!(expected));
}

#[test]
fn a_file_larger_than_the_plugins_memory_is_hashed() {
    let witmoot = in_repository();
    std::fs::File::create(witmoot.path("huge.log")).unwrap().set_len(80 << 20).unwrap();
    run(&witmoot, "claude", "await board.note({ text: 'Makes the home' });");
    std::fs::write(witmoot.home().join("config.toml"), "[limits]\nmemory = \"64 MiB\"\n").unwrap();
    let hash = run(&witmoot, "claude --timeout 5m", "return (await evidence.attach({ ref: 'huge.log' })).sha256;");
    assert_eq!(hash, "33a3a11d54de8ede604c243cedfde1ef4b534d5ea3279c9dd57df314045c23df");
}

#[test]
fn only_what_the_sandbox_shows_is_hashed() {
    let witmoot = in_repository();
    for name in [".env", "inside.log", "../outside.log"] {
        witmoot.write(name, "text");
    }
    let outside = witmoot.path("../outside.log").canonicalize().unwrap();
    std::os::unix::fs::symlink(&outside, witmoot.path("link")).unwrap();
    let refs = json!(["inside.log", ".env", "../outside.log", "link", outside]);
    let attach = format!(
        "return (await Promise.all({refs}.map((ref) => evidence.attach({{ ref }})))).map((it) => !!it.sha256);"
    );
    assert_eq!(run(&witmoot, "claude --sandbox strict", &attach), json!([false, false, false, false, false]));
    assert_eq!(run(&witmoot, "claude", &attach), json!([true, false, false, false, false]));
    assert_eq!(run(&witmoot, "claude --sandbox unrestricted", &attach)[4], true);
}
