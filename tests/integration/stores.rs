//! `--store` and `store copy`, as an operator uses them. The store's own tests hold its contract on each back end.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::cluster::{Cluster, PASSWORD};
use crate::harness::{Witmoot, assert_mentions};

const SAVE: &str = "await tb.probe.notes.save({ key: 'k', text: 'nul \\0 kept' })";

fn local() -> Witmoot {
    Witmoot::new().with("WITMOOT_STORE", "")
}

fn host(url: &str) -> Witmoot {
    Witmoot::new().with("WITMOOT_STORE", url)
}

fn think(content: &str) -> String {
    format!("return (await tb.thought.forward({{ content: '{content}' }})).number")
}

fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let give_up_at = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < give_up_at, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn hosts_with_homes_of_their_own_share_plugins_projects_and_one_chain() {
    let (cluster, url) = (Cluster::shared(), Cluster::shared().store_url("shared"));
    let (first, second) = (host(&url).with_guest("probe", ""), local());
    std::fs::create_dir(second.home()).unwrap();
    std::fs::write(second.home().join("config.toml"), format!("[store]\nurl = '{url}'")).unwrap();

    second.result(SAVE);
    assert_eq!([&first, &second, &first].map(|host| host.result(&think("a \\0 b"))), [1, 2, 3]);
    assert_eq!(first.timeline(), second.timeline());
    for host in [&first, &second, &host(&url)] {
        assert_mentions(&host.ok(&["verify"]), &["4 entries"]);
        host.ok(&["verify", "--system"]);
        assert!(!host.home().join("projects").exists() && !host.home().join("system").exists());
    }

    first.ok(&["plugin", "disable", "probe"]);
    assert_mentions(&second.error(SAVE), &["disabled"]);
    second.ok(&["plugin", "remove", "probe"]);
    assert_eq!(cluster.sql("SELECT count(*) FROM shared.packages"), "0");

    second.ok(&["init", "--project", "other"]);
    let listed = first.json(&["project", "list", "--json"]);
    assert_eq!((&listed[0]["entries"], &listed[1]["name"]), (&json!(4), &json!("other")));
    assert_eq!(listed[0]["store"], format!("postgres://127.0.0.1:{}/postgres?schema=shared", cluster.port));
    first.ok(&["project", "remove", "_default", "--yes"]);
    assert_eq!(second.json(&["project", "list", "--json"]).as_array().unwrap().len(), 1);
    assert_eq!(
        cluster.sql(
            "SELECT count(*) FROM shared.versions v JOIN shared.stores s ON s.number = v.store AND s.name != '_system'"
        ),
        "0"
    );
}

#[test]
fn a_project_and_the_plugins_move_there_and_back() {
    let (url, original) = (Cluster::shared().store_url("moved"), local().with_guest("probe", ""));
    original.result(&format!("{SAVE}; {}", think("first")));
    let copied = original.run(&["store", "copy", "home", &url]);
    assert!(copied.succeeded, "{copied:?}");
    assert_mentions(&copied.stdout, &["Copied 2 entries of _default", "verifies"]);
    assert_mentions(&copied.stderr, &["asks for no token", "--system"]);
    original.ok(&["store", "copy", "home", &url, "--system"]);
    let refusal = original.refused(&["store", "copy", "home", &url]);
    assert!(refusal.contains("is not overwritten") && !refusal.contains(PASSWORD), "{refusal}");

    let team = host(&url);
    assert_eq!(team.timeline(), original.timeline());
    assert_eq!(team.result(&format!("{SAVE}; {}", think("second"))), 2);

    let returned = local();
    returned.ok(&["store", "copy", &url, "folder"]);
    returned.ok(&["store", "copy", "folder", "home"]);
    returned.ok(&["store", "copy", &url, "home", "--system"]);
    assert_eq!(returned.timeline(), team.timeline());
    assert_eq!(returned.result(&format!("{SAVE}; {}", think("third"))), 3);
    returned.ok(&["verify"]);
    assert_mentions(&returned.refused(&["store", "copy", &url, "home", "--project", "absent"]), &["has no store"]);
}

#[test]
fn an_ordinary_user_needs_only_a_schema_which_no_one_else_can_read() {
    let cluster = Cluster::shared();
    cluster.sql("CREATE USER plain PASSWORD 'pw'; CREATE USER anon");
    let witmoot = host(&cluster.store_url("own").replace(&format!("team:{PASSWORD}"), "plain:pw"));
    assert_mentions(&witmoot.refused(&["init"]), &["permission denied", "CREATE SCHEMA own AUTHORIZATION"]);
    cluster.sql("CREATE SCHEMA own AUTHORIZATION plain");
    witmoot.result(&think("swordfish"));
    assert!(cluster.holds("own", "swordfish"));
    assert_mentions(&witmoot.ok(&["redact", "1"]), &["VACUUM FULL"]);
    assert!(!cluster.holds("own", "swordfish"));
    witmoot.ok(&["verify"]);
    assert_eq!(cluster.sql("SELECT has_schema_privilege('anon', 'own', 'USAGE')"), "f");
}

#[test]
fn mistakes_and_outages_are_explained_without_the_password() {
    let (mut cluster, witmoot) = (Cluster::start(false), local());
    let refused = |url: &str, expected: &[&str]| {
        let refusal = witmoot.refused(&["timeline", "--store", url]);
        assert_mentions(&refusal, expected);
        assert!(!refusal.contains("s3cr3t"), "{refusal}");
    };
    refused(&cluster.url("").replace("postgres:", "mysql:"), &["--store takes", "postgres://"]);
    refused(&cluster.url("").replace("@/pw", "@/pw2"), &["authentication failed", "check the user"]);
    refused(&cluster.url("2"), &["does not exist"]);
    refused(&cluster.url("?colour=red"), &["unknown option"]);
    refused(&cluster.url("?schema=public"), &["Witmoot alone"]);
    refused(&cluster.url("?schema=a%22b"), &["lower-case"]);
    refused(&cluster.url("?connection_limit=0"), &["from 4 to 1000"]);
    assert!(
        !witmoot.refused(&["store", "copy", "home", &cluster.url("").replace("postgres:", "pg:")]).contains("s3cr3t")
    );

    let team = host(&cluster.store_url("witmoot"));
    cluster.stop();
    refused(&cluster.url(""), &["cannot connect to PostgreSQL at 127.0.0.1", "once the database is back"]);
    assert_mentions(&team.refused(&["exec", "-e", &think("lost")]), &["cannot connect to PostgreSQL"]);
    cluster.resume();
    assert_eq!(team.result(&think("kept")), 1);

    std::fs::create_dir_all(witmoot.home()).unwrap();
    std::fs::write(witmoot.home().join("config.toml"), format!("[store]\nurl = {}", cluster.url(""))).unwrap();
    let refusal = witmoot.refused(&["timeline"]);
    assert!(refusal.contains("line 2") && !refusal.contains("s3cr3t"), "{refusal}");
}

#[test]
fn a_store_in_memory_has_the_homes_plugins_and_leaves_nothing_even_when_killed() {
    let witmoot = local().with_guest("probe", "");
    let script = format!("{SAVE}; await tb.files.write({{ path: 'a', content: 'b' }}); {}", think("fleeting"));
    for _ in 0..2 {
        assert_eq!(witmoot.json(&["exec", "--store", "memory", "-e", &script])["result"], 1);
    }
    for kept in ["projects", "workspaces"] {
        assert!(!witmoot.home().join(kept).exists(), "{kept}");
    }

    let project = format!("fleeting-{}", std::process::id());
    let endless = format!("{SAVE}; for (;;) await new Promise((resolve) => setTimeout(resolve, 1000))");
    let args = ["exec", "--store", "memory", "--timeout", "5m", "--project", &project, "-e", &endless];
    let mut running = witmoot.command(&args).spawn().unwrap();
    let is_there = || {
        let folders =
            [Path::new("/dev/shm"), &std::env::temp_dir()].map(|place| place.read_dir().into_iter().flatten());
        folders.into_iter().flatten().flatten().any(|folder| folder.path().join("projects").join(&project).exists())
    };
    eventually("it has a store", is_there);
    running.kill().unwrap();
    running.wait().unwrap();
    eventually("its store is gone", || !is_there());
}
