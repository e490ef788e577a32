//! Which folders are mounted.

use serde_json::{Value, json};

use super::Expect::{Fails, Gives};
use super::{LEVELS, READ_WRITE, Scene, WORKS, run_tool};
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn each_level_adds_one_root() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    let outside = format!("/host{}", scene.real("outside"));
    let (read_host, write_host) = (format!("read {outside}/private"), format!("write {outside}/new x"));
    for level in LEVELS {
        let project = |works| if level == "strict" { Fails("`--sandbox relaxed`") } else { works };
        let host = |works| if level == "unrestricted" { works } else { Fails("`--sandbox unrestricted`") };
        scene.at(level).check(&[
            ("read /workspace/note", Gives("note")),
            ("read note", Gives("note")),
            ("mkdir a/b", WORKS),
            ("write ./a/b/../new x", WORKS),
            ("read /project/readme", project(Gives("hello"))),
            ("write /project/new x", project(WORKS)),
            (&read_host, host(Gives("PRIVATE"))),
            (&write_host, host(WORKS)),
        ]);
        assert_eq!(scene.get("workspace/a/new"), "x");
        assert_eq!([scene.has("project/new"), scene.has("outside/new")], [level != "strict", level == "unrestricted"]);
    }
}

#[test]
fn the_level_follows_a_call_into_another_plugin() {
    let mut scene = Scene::with_intruder("catalog = true");
    let attempt = json!({ "attempt": "ask-files /project/readme" });
    assert_mentions(scene.call("intruder.wait", attempt.clone()).as_str().unwrap(), &["hello"]);
    scene.at("strict").refused("intruder.wait", attempt, &["`--sandbox relaxed`"]);
}

#[test]
fn the_project_is_the_work_tree_itself() {
    let witmoot = Witmoot::new();
    let git = |args: &[&str]| {
        run_tool("git", &[&["-c", "user.name=t", "-c", "user.email=t@example.com"], args].concat(), &witmoot.path(""));
    };
    git(&["init", "main"]);
    git(&["-C", "main", "commit", "--allow-empty", "-m", "Start"]);
    git(&["-C", "main", "worktree", "add", "../side"]);
    std::fs::create_dir(witmoot.path("side/deep")).unwrap();
    let write = ["call", "files.write", r#"{"path": "/project/new", "content": ""}"#];
    assert!(witmoot.command(&write).current_dir(witmoot.path("side/deep")).output().unwrap().status.success());
    assert_eq!([witmoot.path("side/new").exists(), witmoot.path("main/new").exists()], [true, false]);
    assert_mentions(&witmoot.refused(&write), &["not started in a git work tree", "`--project-root DIR`"]);
}

#[test]
fn each_project_and_identity_has_an_empty_workspace_of_its_own() {
    let mut scene = Scene::new(Witmoot::new());
    scene.flags(&["--as", "../ann"]).call("files.write", json!({ "path": ".env", "content": "hers" }));
    let mut listed = |flags| -> Vec<Value> {
        let listing = scene.flags(flags).call("files.list", json!({}));
        listing["entries"].as_array().unwrap().iter().map(|entry| entry["path"].clone()).collect()
    };
    assert_eq!(listed(&["--as", "../ann"]), ["/workspace/.env"]);
    assert!(listed(&["--as", "ann"]).is_empty());
    assert!(listed(&["--as", "../ann", "--project", "other"]).is_empty());
    assert_eq!(scene.witmoot.home().join("workspaces/_default").read_dir().unwrap().count(), 2);
}

#[test]
fn a_folder_that_overlaps_witmoots_own_is_not_mounted() {
    let list = |path| json!({ "path": path });
    for (variable, what) in [("WITMOOT_HOME", "home"), ("WITMOOT_DIR", "store"), ("WITMOOT_CACHE_DIR", "cache")] {
        let mut scene = Scene::new(Witmoot::new().with(variable, "project/app/own"));
        scene.put("project/app/own/keys/key", "key");
        let contains = format!("contains Witmoot's {what}");
        scene.refused("files.list", list("/project"), &[&contains, "`--project-root DIR`"]);
        scene.call("files.list", list("/workspace"));
        scene.at("unrestricted").call("files.list", list("/project"));
        scene.flags(&["--workspace", "project"]).refused("files.list", list("."), &[&contains, "`--workspace DIR`"]);
        let inside = format!("is inside Witmoot's {what}");
        scene.flags(&["--workspace", "project/app/own/keys"]).refused("files.list", list("."), &[&inside]);
    }

    let scene = Scene::new(Witmoot::new().with("WITMOOT_HOME", "project/home"));
    scene.symlink("../outside", "project/home");
    scene.refused("files.list", list("/project"), &["contains Witmoot's home"]);
}

#[test]
fn a_wrong_flag_is_named() {
    let mut scene = Scene::new(Witmoot::new());
    scene.at("loose").refused("files.list", json!({}), &["strict, relaxed, unrestricted"]);
    scene.flags(&["--project-root", "absent"]).refused("files.list", json!({}), &["--project-root", "absent"]);
    scene.flags(&["--workspace", "project/readme"]).refused("files.list", json!({}), &["--workspace", "is a file"]);
}

#[test]
fn an_mcp_client_gets_the_servers_sandbox() {
    use std::io::{BufRead, BufReader, Write};
    let mut scene = Scene::new(Witmoot::new());
    for (level, expected) in [("strict", "`--sandbox relaxed`"), ("relaxed", "note hello")] {
        scene.at(level);
        let mut server = scene.witmoot.command(&scene.args(&["mcp"])).spawn().unwrap();
        let (mut input, mut output) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
        let mut ask = |method: &str, params: Value| {
            writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }))
                .unwrap();
            output.next().unwrap().unwrap()
        };
        let client = json!({ "name": "test", "version": "1" });
        ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }));
        let code = "const read = async (path) => (await tb.files.read({ path })).content;
            `${await read('note')} ${await read('/project/readme')}`";
        assert_mentions(
            &ask("tools/call", json!({ "name": "witmoot_execute", "arguments": { "code": code } })),
            &[expected],
        );
        drop(input);
        server.wait().unwrap();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn reading_the_store_through_host_leaves_it_locked() {
    use std::os::unix::fs::MetadataExt;
    let mut scene = Scene::new(Witmoot::new());
    scene.at("unrestricted").call("thought.forward", json!({ "content": "First" }));
    let store = scene.witmoot.store().canonicalize().unwrap();
    let inode = store.join("store.db").metadata().unwrap().ino();
    let locks = scene.result(&format!(
        "const search = async (path, pattern) => (await tb.files.search({{ path, pattern }})).matches.length;
        await tb.thought.forward({{ content: 'Second' }});
        const before = await search('/host/proc/self/fdinfo', ':{inode} ');
        await search({}, 'anything');
        [before > 0, await search('/host/proc/self/fdinfo', ':{inode} ') > 0]",
        json!(format!("/host{}", store.display()))
    ));
    assert_eq!(locks, json!([true, true]));
}
