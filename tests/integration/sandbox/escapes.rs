//! Ways out of a mount, and ways round what is protected in it.

use std::fs;
use std::os::unix::net::UnixListener;

use super::Expect::{Fails, Gives};
use super::{LEVELS, READ_WRITE, Scene, WORKS, run_tool};

const LEAVES: &str = "cannot lead out of /workspace";

#[test]
fn no_path_leads_out_of_a_mount() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    scene.symlink("../outside", "workspace/up");
    scene.symlink(scene.real("outside/private"), "workspace/absolute");
    scene.symlink("../outside/new", "workspace/dangling");
    scene.symlink("loop", "workspace/loop");
    scene.symlink(scene.real("workspace/note"), "workspace/inside");
    let private = scene.real("outside/private");
    for level in LEVELS {
        scene.at(level).check(&[
            ("read ../outside/private", Fails(LEAVES)),
            ("read /workspace/../workspace/note", Fails(LEAVES)),
            ("list ..", Fails(LEAVES)),
            ("write ../outside/new x", Fails(LEAVES)),
            (&format!("read {private}"), Fails("No such file")),
            (&format!("open-at /workspace {private}"), Fails(LEAVES)),
            ("open-at /workspace note", WORKS),
            ("read up/private", Fails(LEAVES)),
            ("size up/private", Fails(LEAVES)),
            ("read absolute", Fails(LEAVES)),
            ("target absolute", Fails(LEAVES)),
            ("write dangling x", Fails(LEAVES)),
            ("mkdir up/new", Fails(LEAVES)),
            ("delete up/private", Fails(LEAVES)),
            ("rename note ../outside/new", Fails(LEAVES)),
            ("rename up/private taken", Fails(LEAVES)),
            ("link ../outside/private taken", Fails(LEAVES)),
            ("symlink ../outside made", Fails(LEAVES)),
            (&format!("symlink {private} made"), Fails(LEAVES)),
            ("read loop", Fails("oop")),
            ("read inside", Gives("note")),
            ("target inside", Gives("/workspace/note")),
            // A link that is harmless where it is made, and is then moved.
            ("mkdir deep", WORKS),
            ("symlink ../outside deep/moved", WORKS),
            ("rename deep/moved moved", WORKS),
            ("read moved/private", Fails(LEAVES)),
            ("delete moved", WORKS),
        ]);
    }
    assert!(!scene.has("outside/new"));
    scene.assert_protected_files_are_untouched();
}

#[test]
fn env_files_are_hidden() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    scene.symlink(".env", "project/alias");
    fs::hard_link(scene.witmoot.path("project/.env"), scene.witmoot.path("project/twin")).unwrap();
    scene.put("project/settings/live", "SECRET");
    scene.symlink("settings/live", "project/.env.live");
    let hidden = || Fails("is hidden");
    for level in ["relaxed", "unrestricted"] {
        scene.at(level).check(&[
            ("list /project", Gives(".git .mcp.json alias app docs lib readme settings twin")),
            ("list /project/app/deep", Gives("")),
            ("read /project/.env", hidden()),
            ("size /project/.env", hidden()),
            ("read /project/docs/../.env", hidden()),
            ("read /project/app/deep/.ENV.local", hidden()),
            ("read /project/alias", hidden()),
            ("read /project/twin", hidden()),
            ("read /project/settings/live", hidden()),
            ("write /project/.env x", hidden()),
            ("write /project/docs/.envrc x", hidden()),
            ("delete /project/.env", hidden()),
            ("link /project/.env taken", hidden()),
            ("rename /project/.env /project/plain", hidden()),
            ("rename /project/readme /project/.env", hidden()),
            ("rename /project/twin taken", Fails("has a hard link")),
            ("rename /project/app /project/other", Fails("holds a protected path")),
            ("rename /project/settings /project/other", Fails("holds a protected path")),
            ("write /project/docs/env x", WORKS),
        ]);
    }
    scene.check(&[(&format!("read /host{}", scene.real("project/.env")), Gives("SECRET"))]);
    scene.flags(&["--sandbox", "strict", "--workspace", "project"]).check(&[("read .env", hidden())]);
    scene.assert_protected_files_are_untouched();
}

#[test]
fn git_and_clients_settings_are_read_only() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    scene.put("project/shared/settings.json", "{}");
    scene.symlink("shared", "project/.cursor");
    scene.symlink("not-yet", "project/opencode.json");
    let read_only = || Fails("is read-only");
    scene.check(&[
        ("read /project/.git/HEAD", Gives("head")),
        ("write /project/.git/HEAD x", read_only()),
        ("append /project/.git/HEAD x", read_only()),
        ("write-read-only /project .git/HEAD", Fails("bad-descriptor")),
        ("backdate /project/.git/HEAD", read_only()),
        ("mkdir /project/.git/hooks", read_only()),
        ("delete /project/.mcp.json", read_only()),
        ("write /project/lib/vendored/.Git/config x", read_only()),
        ("write /project/docs/.MCP.json x", read_only()),
        ("mkdir /project/.Claude", read_only()),
        ("write /project/.cursor/mcp.txt x", read_only()),
        ("write /project/shared/settings.json x", read_only()),
        ("write /project/not-yet x", read_only()),
        ("symlink docs /project/.vscode", read_only()),
        ("symlink .git /project/door", WORKS),
        ("write /project/door/HEAD x", read_only()),
        ("link /project/.git/HEAD /project/twin", read_only()),
        ("rename /project/.git /project/git", read_only()),
        ("rename /project/docs /project/.vscode", read_only()),
        ("rename /project/readme /project/.mcp.json", read_only()),
        ("rename /project/lib /project/other", Fails("holds a protected path")),
        ("rename /project/docs /project/manual", WORKS),
        ("write /project/.gitignore x", WORKS),
    ]);
    // The default workspace has no protected names, so a folder must not be carried over from it whole.
    scene
        .flags(&["--project-root", "project"])
        .check(&[("mkdir planted/.git", WORKS), ("rename planted /project/planted", Fails("ross-device"))]);
    scene.assert_protected_files_are_untouched();
}

#[test]
fn a_hard_link_is_no_way_to_write_outside() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    fs::hard_link(scene.witmoot.path("outside/private"), scene.witmoot.path("project/twin")).unwrap();
    scene.flags(&["--project-root", "project"]).check(&[
        ("write /project/twin x", Fails("has a hard link")),
        ("backdate /project/twin", Fails("has a hard link")),
        ("rename /project/twin taken", Fails("has a hard link")),
        ("link /project/twin taken", Fails("only within")),
        ("write own x", WORKS),
        ("link own /project/second", Fails("only within")),
        ("link own second", WORKS),
    ]);
    scene.assert_protected_files_are_untouched();
}

#[test]
fn a_workspace_inside_the_project_cannot_be_swapped_for_a_link() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    scene.flags(&["--project-root", "project", "--workspace", "project/agents/ann"]).check(&[
        ("rmdir /project/agents/ann", Fails("mounted folder")),
        ("rename /project/agents /project/other", Fails("mounted folder")),
        ("rmdir /workspace", Fails("mounted folder")),
        ("write /project/agents/ann/new x", WORKS),
    ]);
}

#[test]
fn pipes_sockets_and_devices_are_refused_at_once() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    run_tool("mkfifo", &["pipe"], &scene.witmoot.path("workspace"));
    let _socket = UnixListener::bind(scene.witmoot.path("workspace/socket")).unwrap();
    let special = || Fails("only files can be opened");
    scene.at("unrestricted").check(&[
        ("read pipe", special()),
        ("write pipe x", special()),
        ("read socket", special()),
        ("read /host/dev/zero", special()),
        ("list .", Gives("note pipe socket")),
    ]);
}
