use serde_json::{Value, json};

use super::{check, run};
use crate::harness::Witmoot;

const SESSION: &str = r#"
    await forward({ content: "It is slow.", sessionTitle: "Export" });
    await branch({ branchId: "batch", content: "Fetch in batches." });
    await revision({ content: "Log counts only." });
    await forward({ content: "Batch it.", thoughtType: "decision_frame", confidence: "high" });
"#;

const AWKWARD: &str = r##"
    await forward({ sessionTitle: "<b>\n# t #", content: '# a\n  b_c _d_ `e`\r\n\n1. [f](g) <i>&lt;\n```\n---' });
    await branch({ branchId: '"] --> end', content: '"]; %%{init}%% direction LR 中' });
"##;

fn export(setup: &str, format: &str) -> String {
    let code = format!("{setup} return (await session.export({{ format: '{format}' }})).content;");
    run(&Witmoot::new(), &code).as_str().unwrap().to_owned()
}

fn from<'a>(document: &'a str, start: &str) -> &'a str {
    &document[document.find(start).unwrap()..]
}

#[test]
fn markdown_shows_every_chain() {
    let markdown = export(SESSION, "markdown");
    assert!(markdown.starts_with("# Export\n"), "{markdown}");
    let expected = [
        "## Main chain",
        "### Thought 1",
        "It is slow.",
        "### Thought 2, decision frame",
        "Batch it.",
        "```json\n{\"confidence\":\"high\"}\n```",
        "## Branch batch, from thought 1",
        "### Thought batch:2",
        "Fetch in batches.",
        "### Thought batch:3 (revises batch:2)",
        "Log counts only.\n",
    ];
    assert_eq!(from(&markdown, "## Main"), expected.join("\n\n"));
}

#[test]
fn markdown_keeps_text_as_text() {
    let markdown = export(AWKWARD, "markdown");
    assert!(markdown.starts_with("# \\<b\\> \\# t \\#\n"), "{markdown}");
    let content = "\\# a  \n&nbsp;&nbsp;b_c \\_d_ \\`e\\`\n\n1\\. \\[f\\](g) \\<i\\>\\&lt;  \n\\`\\`\\`  \n\\---\n";
    assert!(markdown.contains(content), "{markdown}");
    assert!(markdown.contains("## Branch \"\\] --\\> end, from thought 1\n"), "{markdown}");
}

#[test]
fn mermaid_shows_every_chain_and_link() {
    let expected = r#"flowchart TD
  t1["S1 It is slow."]
  t4["S2 Batch it."]
  subgraph b1["Branch batch"]
    t2["S2 Fetch in batches."]
    t3["S3 Log counts only."]
  end
  t1 --> t4
  t1 --> t2
  t3 -. revises .-> t2
  t2 --> t3
"#;
    assert_eq!(export(SESSION, "mermaid"), expected);
}

#[test]
fn mermaid_points_backward_steps_at_their_goal() {
    for goal in ["{}", "{ totalThoughts: 2 }"] {
        let setup = format!("await backward({{ content: 'goal', ...{goal} }}); await backward({{ content: 'step' }});");
        let mermaid = export(&setup, "mermaid");
        assert_eq!(mermaid.lines().skip(3).map(str::trim).collect::<Vec<_>>(), ["t2 -. leads to .-> t1"]);
    }
}

#[test]
fn mermaid_keeps_text_as_text() {
    let expected = r##"subgraph b1["Branch #34;#93; --#62; end"]
    t2["S2 #34;#93;#59; #37;#37;#123;init#125;#37;#37; direction#32;LR 中"]
  end
  t1 --> t2
"##;
    assert_eq!(from(&export(AWKWARD, "mermaid"), "subgraph"), expected);
}

#[test]
fn json_holds_what_get_gives() {
    let code = format!(
        "{SESSION} return [JSON.parse((await session.export({{ format: 'json' }})).content), await session.get()];"
    );
    let both = run(&Witmoot::new(), &code);
    let without_nulls = |value: &Value| {
        let fields = value.as_object().unwrap().clone();
        Value::Object(fields.into_iter().filter(|(_, field)| !field.is_null()).collect())
    };
    let thoughts: Vec<_> = both[1]["thoughts"].as_array().unwrap().iter().map(without_nulls).collect();
    assert_eq!(thoughts.len(), 4);
    assert_eq!(both[0]["thoughts"], json!(thoughts));
    assert_eq!(both[0]["session"], without_nulls(&both[1]["session"]));
}

#[test]
fn a_partial_export_says_that_more_follows() {
    check(
        &format!(
            r#"{SESSION} const parts = (format) => drain(session.export, {{ format, limit: 3 }});
            return [
                (await parts("markdown")).map((part) => part.content.includes("More follows")),
                (await parts("mermaid")).map((part) => [/More follows/, /batch#58;2, in another part/].map((it) => it.test(part.content))),
                (await parts("json")).map((part) => names(JSON.parse(part.content))),
            ];"#
        ),
        json!([[true, false], [[true, false], [false, true]], [["1", "2", "batch:2"], ["batch:3"]]]),
    );
}

#[test]
fn markdown_keeps_fenced_code_as_code() {
    let markdown = export(r"await forward({ content: 'Try:\n```js\nlet a = [1];\n  ```\n```\n# then' });", "markdown");
    assert!(markdown.ends_with("Try:\n\n````js\nlet a = [1];\n  ```\n````\n\n\\# then\n"), "{markdown}");
}
