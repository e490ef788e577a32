use std::fs;

use serde_json::json;

use super::{Office, call};
use crate::harness::{Witmoot, assert_mentions};
use crate::model_server::Reply;

#[test]
fn a_skill_is_loaded_on_demand_and_only_by_an_agent_that_has_it() {
    let calls = Reply::call("use_skill", json!({"skill": "pdf"}))
        .and_call("use_skill", json!({"skill": "pdf", "file": "docs/long.md"}))
        .and_call("use_skill", json!({"skill": "pdf", "file": "docs/long.md", "part": 2}))
        .and_call("use_skill", json!({"skill": "pdf", "file": "../other/SKILL.md"}))
        .and_call("use_skill", json!({"skill": "other"}))
        .and_call("execute", json!({"code": "return tb.agent.skill.get({name: 'other'})"}));
    let office = Office::replying([calls, Reply::text("Done.")]);
    let files = json!([{"path": "docs/long.md", "text": format!("{}END", "界".repeat(10_000))}]);
    let text = "---\nname: pdf\ndescription: >\n  Fills in\n  forms.\n---\nUse a pen.";
    office.call("agent.skill.add", json!({"text": text, "files": files}));
    office.call("agent.skill.add", json!({"name": "other", "text": "Not for ada."}));
    office.hire("ada", json!({"skills": ["PDF"]}));
    office.say("ada", "Fill it in", json!({}));

    let request = office.last_request();
    let (system, results) = (request.said_by("system")[0], request.said_by("tool"));
    assert!(system.ends_with("- pdf: Fills in forms.") && !system.contains("pen"), "{system}");
    assert_mentions(results[0], &["Use a pen.", "docs/long.md"]);
    assert_mentions(results[1], &["part 1 of 2"]);
    assert_eq!((results[1].to_owned() + results[2]).matches('界').count(), 10_000);
    assert_mentions(results[3], &["has no file"]);
    results[4..].iter().for_each(|result| assert_mentions(result, &["not among your skills"]));
    assert_mentions(&office.witmoot.refused(&["skill", "remove", "pdf"]), &["ada", "agent.update"]);
}

#[test]
fn skills_are_added_from_folders_however_they_were_saved() {
    let witmoot = Witmoot::new();
    for folder in ["windows/refs", "plain", "empty"] {
        fs::create_dir_all(witmoot.path(folder)).unwrap();
    }
    let windows = "\u{feff}---\r\nname: review\r\ndescription: Use when: code is ready\r\n---\r\nRead it twice.\r\n";
    witmoot.write("windows/SKILL.md", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    witmoot.write("windows/refs/list.md", "A checklist");
    witmoot.write("windows/logo.png", b"\x89PNG\0\xff");
    witmoot.write("windows/.env", "KEY=1");
    witmoot.write("private.txt", "not part of it");
    #[cfg(unix)]
    std::os::unix::fs::symlink(witmoot.path("private.txt"), witmoot.path("windows/link.md")).unwrap();
    witmoot.write("plain/SKILL.md", "# Keeps notes\n\n---\nBe brief.");

    let added = witmoot.run(&["skill", "add", "windows", "plain/SKILL.md"]);
    assert_mentions(&added.stderr, &["logo.png: It is not text", ".env"]);
    let listed = witmoot.json(&["skill", "list", "--json"]);
    let shown = |index: usize| json!([listed[index]["name"], listed[index]["description"], listed[index]["files"]]);
    assert_eq!(shown(0), json!(["plain", "Keeps notes", []]));
    assert_eq!(shown(1), json!(["review", "Use when: code is ready", ["refs/list.md"]]));
    assert_eq!(call(&witmoot, "agent.skill.get", json!({"name": "review"}))["text"], "Read it twice.");

    assert_mentions(&witmoot.refused(&["skill", "add", "empty"]), &["needs a SKILL.md"]);
    witmoot.ok(&["skill", "remove", "review"]);
    assert!(!witmoot.ok(&["skill", "list"]).contains("review"));
}

#[test]
fn a_folder_of_skills_is_added_whole_and_front_matter_must_end() {
    let witmoot = Witmoot::new();
    for folder in ["all/one", "all/two", "open"] {
        fs::create_dir_all(witmoot.path(folder)).unwrap();
    }
    witmoot.write("all/one/SKILL.md", "\n---\ndescription: The first\n---\nDo it.");
    witmoot.write("all/two/SKILL.md", "The second");
    witmoot.write("open/SKILL.md", "---\nname: open\nDo it.");
    witmoot.ok(&["skill", "add", "all"]);
    let listed = witmoot.json(&["skill", "list", "--json"]);
    assert_eq!(json!([listed[0]["description"], listed[1]["description"]]), json!(["The first", "The second"]));
    assert_mentions(&witmoot.refused(&["skill", "add", "open"]), &["front matter has no end"]);
}
