//! What the operator takes away from one plugin. Each refusal's own advice has to lift it.

use serde_json::json;

use super::Expect::{Fails, Gives};
use super::{READ_WRITE, Scene, WORKS};
use crate::harness::Witmoot;

impl Scene {
    pub(super) fn grant(&self, plugin: &str, flags: &[&str]) {
        self.witmoot.ok(&[&["plugin", "grant", plugin], flags].concat());
    }

    /// The call is refused, and works once the command that its error names has been run.
    #[track_caller]
    pub(super) fn follow_advice(&self, operation: &str, arguments: serde_json::Value) {
        let error = self.witmoot.refused(&self.args(&["call", operation, &arguments.to_string()]));
        let advice = error.split('`').find_map(|part| part.strip_prefix("witmoot ")).expect(&error);
        self.witmoot.ok(&advice.split(' ').collect::<Vec<_>>());
        self.call(operation, arguments);
    }
}

#[test]
fn a_narrowed_plugin_has_only_its_paths() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    scene.put("project/docs-private/plan", "plan");
    scene.symlink("../readme", "project/docs/up");
    scene.grant("intruder", &["--path", "/project/docs"]);
    let narrowed = || Fails("is narrowed to /project/docs;");
    for level in ["relaxed", "unrestricted"] {
        scene.at(level).check(&[
            ("read /project/docs/guide", Gives("guide")),
            ("mkdir /project/docs/new", WORKS),
            ("write /project/docs/new/page x", WORKS),
            ("list /project", Gives("docs")),
            ("read /project/readme", narrowed()),
            ("size /project/absent", narrowed()),
            ("read /project/docs-private/plan", narrowed()),
            ("read /project/docs/../readme", narrowed()),
            ("read /project/app/../docs/guide", narrowed()),
            ("read /project/docs/up", narrowed()),
            ("write /project/docs/up x", narrowed()),
            ("backdate /project", narrowed()),
            ("rename /project/docs/guide /project/guide", narrowed()),
            ("list /workspace", narrowed()),
            ("write /project/docs/.mcp.json x", Fails("read-only")),
        ]);
    }
    scene.check(&[(&format!("read /host{}", scene.real("project/docs/guide")), narrowed())]);
    scene.at("strict").check(&[("read /project/docs/guide", Fails("`--sandbox relaxed`"))]);

    scene.at("relaxed").follow_advice("intruder.wait", json!({ "attempt": "read /project/docs-private/plan" }));
    scene.check(&[("read /project/docs/guide", Gives("guide")), ("read /project/readme", Fails("is narrowed"))]);
}

#[test]
fn a_single_granted_file_can_be_edited() {
    let scene = Scene::new(Witmoot::new());
    scene.grant("files", &["--path", "/project/readme"]);
    scene.call("files.edit", json!({ "path": "/project/readme", "oldText": "hello", "newText": "hi" }));
    assert_eq!(scene.get("project/readme"), "hi");
    scene.refused("files.write", json!({ "path": "/project/new", "content": "" }), &["(denied)", "is narrowed"]);
}

#[test]
fn the_lower_of_the_two_levels_holds() {
    let mut scene = Scene::with_intruder(READ_WRITE);
    scene.grant("intruder", &["--sandbox", "strict"]);
    scene.at("unrestricted").check(&[
        ("read note", Gives("note")),
        ("read /project/readme", Fails("`witmoot plugin grant intruder --sandbox relaxed`")),
        ("list /host", Fails("`witmoot plugin grant intruder --sandbox unrestricted`")),
    ]);
    scene.follow_advice("intruder.wait", json!({ "attempt": "read /project/readme" }));
    scene.at("strict").check(&[("read /project/readme", Fails("start Witmoot with `--sandbox relaxed`"))]);
}

#[test]
fn the_operator_can_take_files_away() {
    let scene = Scene::with_intruder(READ_WRITE);
    scene.witmoot.ok(&["plugin", "deny", "intruder", "--files"]);
    scene.follow_advice("intruder.wait", json!({ "attempt": "read note" }));
    scene.follow_advice("intruder.wait", json!({ "attempt": "write note x" }));
}

#[test]
fn a_plugins_narrowing_binds_the_plugins_that_it_calls() {
    let readme = json!({ "attempt": "ask-files /project/readme" });
    for (narrowing, inside, why) in [
        (["--path", "/project/docs"], "/project/docs/guide", "`intruder` is narrowed to /project/docs;"),
        (["--sandbox", "strict"], "/workspace/note", "`witmoot plugin grant intruder --sandbox relaxed`"),
    ] {
        let scene = Scene::with_intruder("catalog = true");
        scene.grant("intruder", &narrowing);
        scene.call("intruder.wait", json!({ "attempt": format!("ask-files {inside}") }));
        scene.call("files.read", json!({ "path": "/project/readme" }));
        scene.refused("intruder.wait", readme.clone(), &["(denied)", why]);
        scene.follow_advice("intruder.wait", readme.clone());
    }
}

#[test]
fn two_narrowed_plugins_have_only_the_paths_that_both_have() {
    let scene = Scene::with_intruder("catalog = true");
    scene.grant("intruder", &["--path", "/project/docs", "--path", "/workspace"]);
    scene.grant("files", &["--path", "/project"]);
    scene.call("intruder.wait", json!({ "attempt": "ask-files /project/docs/guide" }));
    scene.check(&[
        ("ask-files /project/readme", Fails("`intruder` is narrowed")),
        ("ask-files /workspace/note", Fails("`files` is narrowed")),
    ]);
}
