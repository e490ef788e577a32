use std::fs;

use serde_json::json;

use super::call;
use crate::harness::{Witmoot, assert_mentions};

fn put(witmoot: &Witmoot, path: &str, content: impl ToString) {
    let path = witmoot.path("4torm/data").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content.to_string()).unwrap();
}

#[test]
fn agents_come_over_with_their_skills_files_and_memories_but_without_keys() {
    let witmoot = Witmoot::new();
    let config = json!({
        "rolePrompt": "A stale copy", "temperature": 0.3, "skills": ["code-review", "gone"], "sandboxLevel": "unrestricted",
        "tools": ["read_file", "run_command", "use_skill", "mcp:github:search"],
    });
    let registry = json!({
        "agent-1": {"id": "agent-1", "name": "代码助手", "role": "码农", "description": "", "model": "pvd_a1:big", "config": config},
        "agent-2": {"name": "代码助手", "config": {"toolMode": "selected", "sandboxLevel": "strict"}},
        "agent-3": {"name": 3},
        "../agent-4": {},
    });
    put(&witmoot, "agents/registry.json", format!("\u{feff}{registry}"));
    put(&witmoot, "agents/agent-1/.workspace/role-prompt.md", "你很认真。\r\n");
    put(&witmoot, "agents/agent-1/.workspace/MEMORY.md", "The cat is Miso.");
    put(&witmoot, "agents/agent-1/memory/tabs.md", "The team indents with tabs.");
    put(&witmoot, "skills/code-review/SKILL.md", "# Review\nRead it twice.");
    put(&witmoot, "skills/code-review/config.json", json!({"name": "Code Review", "description": "代码审查"}));
    put(&witmoot, "skills/code-review/executors/lint.js", "export default () => {}");
    let provider = json!({"id": "pvd_a1", "baseUrl": "http://localhost:1234/v1", "apiKey": "sk-kept-there"});
    put(&witmoot, "providers.json", json!({"providers": [provider]}));

    let report = witmoot.json(&["import", "4torm", "4torm", "--json"]);
    assert_eq!(report["added"], 5, "{report}");
    let changes =
        ["mcp:github:search", "gone", "now relaxed", "代码助手 2", "no model", "plugin grant shell --command"];
    assert_mentions(&report["repaired"].to_string(), &changes);
    let advice = "witmoot provider add pvd_a1 --base-url http://localhost:1234/v1";
    assert_mentions(&report["skipped"].to_string(), &["executors", "agent-3", "../agent-4", advice]);
    assert!(!report.to_string().contains("sk-kept") && witmoot.files_holding("sk-kept").is_empty());
    witmoot.ok(&advice.split(' ').skip(1).collect::<Vec<_>>());

    let shown = |name: &str| {
        let agent = call(&witmoot, "agent.get", json!({"agent": name}));
        json!(["model", "prompt", "allow", "skills", "sandbox", "temperature"].map(|field| &agent[field]))
    };
    assert_eq!(
        shown("代码助手"),
        json!(["pvd_a1:big", "你很认真。", ["files.read", "shell.run"], ["code-review"], "relaxed", 0.3])
    );
    assert_eq!(shown("代码助手 2"), json!(["none:none", "", [], [], "strict", 0.7]));
    assert_eq!(call(&witmoot, "agent.skill.get", json!({"name": "code-review"}))["skill"]["description"], "代码审查");
    assert_mentions(&call(&witmoot, "memory.recall", json!({"query": "indents"})).to_string(), &["with tabs"]);

    let notes = json!({"agent": "代码助手", "path": "MEMORY.md"});
    assert_eq!(call(&witmoot, "agent.workspace.read", notes.clone()), "The cat is Miso.");
    call(&witmoot, "agent.workspace.write", super::merged(notes.clone(), json!({"content": "Newer"})));
    let again = witmoot.json(&["import", "4torm", "4torm/data", "--json"]);
    assert_eq!((&again["added"], &again["present"]), (&json!(0), &json!(5)));
    assert_eq!(call(&witmoot, "agent.workspace.read", notes), "Newer");
    assert!(!again.to_string().contains("differs"), "{again}");

    put(&witmoot, "agents/agent-1/.workspace/role-prompt.md", "Mended.");
    put(&witmoot, "skills/gone/SKILL.md", "Back again.");
    let mended = witmoot.json(&["import", "4torm", "4torm", "--json"]).to_string();
    assert_mentions(&mended, &["differs from its source", "the prompt and the skill gone with agent.update"]);
}

#[test]
fn a_folder_that_is_not_4torms_is_refused() {
    let witmoot = Witmoot::new();
    assert_mentions(&witmoot.refused(&["import", "4torm", "."]), &["has no agents/registry.json"]);
    put(&witmoot, "agents/registry.json", "[1, 2");
    assert_mentions(&witmoot.refused(&["import", "4torm", "4torm"]), &["not 4torm's registry"]);
    witmoot.write("4torm/data/agents/registry.json", b"{\"a\": {\"name\": \"\xb4\xfa\xc2\xeb\"}}");
    assert_mentions(&witmoot.refused(&["import", "4torm", "4torm"]), &["save it as UTF-8"]);
}
