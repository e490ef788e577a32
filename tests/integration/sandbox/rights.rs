//! Who may read and write, how much, and what the ledger says of it.

use super::Expect::{Fails, Gives};
use super::{LEVELS, READ_WRITE, Scene, WORKS};
use crate::harness::Witmoot;

const CHANGES: [&str; 11] = [
    "write note x",
    "write new x",
    "append note x",
    "grow note 0",
    "backdate note",
    "mkdir folder",
    "rmdir empty",
    "delete note",
    "rename note new",
    "link note new",
    "symlink note new",
];

#[track_caller]
fn assert_reads_but_cannot_write(scene: &Scene, why: &str) {
    std::fs::create_dir_all(scene.witmoot.path("workspace/empty")).unwrap();
    scene.check(&CHANGES.map(|change| (change, Fails(why))));
    scene.check(&[("read note", Gives("note")), ("list .", Gives("empty note"))]);
    assert_eq!(scene.effects(), [""; 0]);
}

#[test]
fn a_plugin_without_the_permission_has_no_files() {
    let mut scene = Scene::with_intruder("");
    for level in LEVELS {
        let attempts = ["read note", "size note", "write new x", "list /workspace", "list /project", "list /host"];
        scene.at(level).check(&attempts.map(|attempt| (attempt, Fails("`files = \"read\"` under [permissions]"))));
    }
}

#[test]
fn the_read_permission_cannot_write() {
    let mut scene = Scene::with_intruder("files = \"read\"");
    for level in LEVELS {
        assert_reads_but_cannot_write(scene.at(level), "`files = \"read-write\"` under [permissions]");
    }
}

#[test]
fn only_an_agents_operation_that_waits_can_write() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    for operation in ["read", "write"] {
        scene.operation = operation;
        assert_reads_but_cannot_write(&scene, "`kind = \"waits\"`");
    }
    scene.operation = "wait";
    assert_reads_but_cannot_write(scene.flags(&["--workspace", "workspace", "--role", "reader"]), "a reader cannot");
    scene.at("strict").check(&[("append note s", WORKS), ("read note", Gives("notes")), ("backdate note", WORKS)]);
}

#[test]
fn a_run_has_one_quota_for_all_that_it_writes() {
    let scene =
        Scene::new(Witmoot::new().with("WITMOOT_LIMIT_FILE_WRITES", "64 KiB").with_guest("intruder", READ_WRITE));
    let over = || Fails("more than 64 KiB to files (the `file-writes` limit)");
    scene.check(&[("fill one 40000", WORKS), ("fill two 40000", over())]);
    scene.check(&[("grow sparse 70000", over()), ("grow sparse 50000", WORKS)]);
    scene.check(&[
        ("leap sparse 70000", over()),
        ("leap sparse 9000000000000000000", over()),
        ("leap sparse 50", WORKS),
    ]);
    scene.check(&[("litter 17", over()), ("mkdir folder", over()), ("symlink one two-again", over())]);
    assert_eq!([scene.has("workspace/empty-15"), scene.has("workspace/empty-16")], [true, false]);
}

#[test]
fn a_plugin_cannot_use_up_the_hosts_descriptors() {
    Scene::with_intruder(READ_WRITE).check(&[("hoard note 128", WORKS), ("hoard note 129", Fails("open at once"))]);
}

#[test]
fn changes_are_on_the_ledger_by_path_and_not_by_content() {
    let scene = Scene::with_intruder(READ_WRITE);
    scene.check(&[
        ("read note", Gives("note")),
        ("write /project/.git/HEAD x", Fails("read-only")),
        ("write new confidential", WORKS),
        ("append note confidential", WORKS),
        ("rename new /project/new", WORKS),
        ("delete /project/new", WORKS),
        ("crash torn", Fails("crashed")),
    ]);
    let expected = [
        ["Creating /workspace/new", "Wrote 12 bytes to /workspace/new"],
        ["Writing /workspace/note", "Wrote 12 bytes to /workspace/note"],
        ["Renaming /workspace/new to /project/new", "Done"],
        ["Deleting /project/new", "Done"],
        ["Creating /workspace/torn", "Wrote 4 bytes to /workspace/torn"],
    ];
    assert_eq!(scene.effects(), expected.concat());
    // The script's own recording has what it wrote, and nothing else does.
    scene.witmoot.ok(&["runs", "erase", "--all", "--yes"]);
    assert!(scene.witmoot.files_holding("confidential").is_empty());
    scene.witmoot.ok(&["verify"]);
}
